__global__ void add_ten(const float* in, float* out, int n) {
  int i = threadIdx.x;
  out[i] = in[i] + 10;
}
