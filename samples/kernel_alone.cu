// A kernel needs no main. Put the cursor in one and press F5, F4 or F9:
// a form guesses its launch, and Enter runs it. The answers are kept in
// NAME.launch.toml, beside this file.
//
// To check one kernel against the other, open softmax_block.launch.toml
// and give `out` this:
//     expect = { kernel = "softmax_thread<float>" }

// One thread for each row.
template <typename T>
__global__ void softmax_thread(const T* in, T* out, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    T sum = 0;
    for (int c = 0; c < columns; c++) sum += exp(in[row * columns + c]);
    for (int c = 0; c < columns; c++) out[row * columns + c] = exp(in[row * columns + c]) / sum;
}

constexpr int THREADS = 128;

// One block for each row, so that neighbouring threads read neighbouring numbers.
__global__ void softmax_block(const float* in, float* out, int rows, int columns) {
    __shared__ float sums[THREADS];
    int row = blockIdx.x, t = threadIdx.x;
    if (row >= rows) return;
    sums[t] = 0;
    for (int c = t; c < columns; c += THREADS) sums[t] += expf(in[row * columns + c]);
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) sums[t] += sums[t + half];
    }
    __syncthreads();
    for (int c = t; c < columns; c += THREADS) {
        out[row * columns + c] = expf(in[row * columns + c]) / sums[0];
    }
}
