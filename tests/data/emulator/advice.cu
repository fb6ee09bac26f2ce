// argv[1] picks a mistake, and any second argument its correct twin.
// A case's name in brackets marks the line of its finding.
#include <cfloat>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

__global__ void fill(float* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = i;  // [count] [guarded] [reset] [freed]
}
__global__ void fill_too_far(float* v, int n) {
  int i = threadIdx.x;
  if (i <= n) v[i] = i;  // [one_past]
}
__global__ void stage(float* v) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = 1;  // [shared_count]
  __syncthreads();
  if (threadIdx.x == 0) *v = staged[1];
}
__global__ void far_rows(char* v, int stride) {
  int at = blockIdx.x * stride;
  v[at] = 1;  // [overflow]
}
__global__ void shift(float* v, unsigned by) { v[threadIdx.x - by] = 1; }  // [underflow]
__global__ void rows_by_elements(float* image, size_t pitch) {
  image[threadIdx.y * pitch + threadIdx.x] = 1;  // [pitch]
}
__global__ void rows_by_bytes(float* image, size_t pitch) {
  ((float*)((char*)image + threadIdx.y * pitch))[threadIdx.x] = 1;  // [last_row]
}
template <int SIDE>
__global__ void tiles(float* v, int row) {
  __shared__ float tile[SIDE][SIDE + 1];
  tile[row][threadIdx.x + 2] = 1;  // [tile]
  __syncthreads();
  *v = tile[row][2];
}
__global__ void matrix(float m[][10], int row) { m[row][3] = 1; }  // [matrix]
__device__ float table[64];
__global__ void bump(float* v) { v[threadIdx.x] += 1; }                       // [symbol]
__global__ void first_of_row(float** rows) { rows[threadIdx.x][0] = 1; }      // [rows]
struct View {
  int n;
  float* data;
};
__global__ void through(View view) { view.data[0] = 1; }  // [by_value]
struct Shape {
  __host__ __device__ virtual float area() { return 1; }
};
__global__ void measure(Shape* shape, float* v) { *v = shape->area(); }  // [virtual]
__global__ void build(Shape* shape) { new (shape) Shape; }
struct Array {
  float* data;
  explicit Array(int n) { cudaMalloc(&data, n * sizeof(float)); }
  ~Array() { cudaFree(data); }  // [one_copy]
};
__global__ void clear(Array a) { a.data[threadIdx.x] = 0; }  // [shallow]
__global__ void hungry(float* v, int rounds) {
  float kept[100];
#pragma unroll
  for (int i = 0; i < 100; i++) kept[i] = v[i];
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < 100; i++) kept[i] = kept[i] * kept[(i + 37) % 100] + 1;
  }
  if (threadIdx.x > 0) return;
#pragma unroll
  for (int i = 0; i < 100; i++) v[100 + i] = kept[i];
}

float global[10];
std::vector<float> early(10);

static void fetch(float* into, float* v, int count) {
  cudaMemcpy(into, v, count * sizeof(float), cudaMemcpyDeviceToHost);  // [local] [global] [malloc] [new] [vector] [early]
}

int main(int argc, char** argv) {
  auto is = [&](const char* name) { return !strcmp(argv[1], name); };
  const bool right = argc > 2;
  const int n = 1000, ten = right ? 10 : 11;
  std::vector<float> host(n);
  float *v, *other = nullptr;
  cudaMalloc(&v, n * sizeof(float));
  cudaMemset(v, 0, n * sizeof(float));

  if (is("count") || is("copy_count")) {
    if (right) cudaMalloc(&other, n * sizeof(float));
    if (!right) cudaMalloc(&other, n);
    if (is("count")) fill<<<4, 256>>>(other, n);
    else cudaMemcpy(other, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);  // [copy_count]
  } else if (is("short_copy")) {
    if (right) cudaMemcpy(host.data(), v, n / 4 * sizeof(float), cudaMemcpyDeviceToHost);
    if (!right) cudaMemcpy(host.data(), v, n, cudaMemcpyDeviceToHost);  // [short_copy]
  } else if (is("shared_count")) {
    if (right) stage<<<1, 64, 64 * sizeof(float)>>>(v);
    if (!right) stage<<<1, 64, 64>>>(v);
  } else if (is("guarded")) {
    fill<<<5, 256>>>(v, right ? n : 1200);
  } else if (is("one_past")) {
    fill_too_far<<<1, 1024>>>(v, n - right);
  } else if (is("overflow")) {
    char* big;
    cudaMalloc(&big, 3300000000ul);
    far_rows<<<4 - right, 1>>>(big, 1000000000);
    cudaFree(big);
  } else if (is("underflow")) {
    shift<<<1, 4>>>(v, !right);
  } else if (is("pitch") || is("last_row")) {
    size_t pitch;
    cudaMallocPitch(&other, &pitch, 8 * sizeof(float), 8);
    if (is("pitch") && !right) rows_by_elements<<<1, dim3(8, 8)>>>(other, pitch);
    else rows_by_bytes<<<1, dim3(8, 9 - right)>>>(other, pitch);
  } else if (is("tile")) {
    tiles<16><<<1, 1>>>(v, 16 - right);
  } else if (is("matrix")) {
    matrix<<<1, 1>>>((float(*)[10])v, 100 - right);
  } else if (is("symbol") || is("symbol_copy")) {
    float* address = table;
    if (right) cudaGetSymbolAddress((void**)&address, table);
    if (is("symbol")) bump<<<1, 64>>>(address);
    else cudaMemcpy(address, host.data(), 4, cudaMemcpyHostToDevice);  // [symbol_copy]
  } else if (is("rows")) {
    float *base = right ? v : host.data(), *rows[2] = {base, base + 500};
    cudaMalloc(&other, sizeof rows);
    cudaMemcpy(other, rows, sizeof rows, cudaMemcpyHostToDevice);
    first_of_row<<<1, 2>>>((float**)other);
  } else if (is("by_value")) {
    through<<<1, 1>>>(View{n, right ? v : host.data()});
  } else if (is("virtual")) {
    Shape shape;
    cudaMalloc(&other, sizeof shape);
    cudaMemcpy(other, &shape, sizeof shape, cudaMemcpyHostToDevice);
    if (right) build<<<1, 1>>>((Shape*)other);
    measure<<<1, 1>>>((Shape*)other, v);
  } else if (is("shallow") || is("one_copy")) {
    Array a(32);
    if (right) fill<<<1, 32>>>(a.data, 32);
    if (!right) clear<<<1, 32>>>(a);  // [first launch]
    if (!right && is("shallow")) clear<<<1, 32>>>(a);
  } else if (is("freed")) {
    if (!right) cudaFree(v);  // [the free]
    fill<<<1, 1>>>(v, n);
  } else if (is("reset")) {
    cudaDeviceReset();  // [the reset]
    if (right) cudaMalloc(&v, 4);
    fill<<<1, 1>>>(v, n);
  } else if (is("swapped") || is("too_many")) {
    if (right) fill<<<2000, 64>>>(v, n);
    if (!right) fill<<<is("swapped") ? 64 : 1, 2000>>>(v, n);  // [swapped] [too_many]
  } else if (is("registers")) {
    cudaFuncAttributes hunger;
    int small, large;
    cudaFuncGetAttributes(&hunger, hungry);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&small, hungry, 128, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&large, hungry, 1024, 0);
    printf("%d %d %d %d\n", hunger.numRegs, hunger.maxThreadsPerBlock, small, large);
    hungry<<<1, hunger.maxThreadsPerBlock + !right>>>(v, 1);  // [registers]
  } else if (is("pointer_size")) {
    int answer = 0;
    if (right) cudaMemcpy(&answer, v, sizeof(answer), cudaMemcpyDeviceToHost);
    if (!right) cudaMemcpy(&answer, v, sizeof(v), cudaMemcpyDeviceToHost);  // [pointer_size]
  } else if (is("address_of")) {
    float* data = host.data();
    if (right) cudaMemcpy(v, data, 40, cudaMemcpyHostToDevice);
    if (!right) cudaMemcpy(v, &data, 40, cudaMemcpyHostToDevice);  // [address_of]
  } else if (is("local")) {
    float grid[2][5];
    fetch(grid[0], v, ten);
  } else if (is("global")) {
    fetch(global + 1, v, ten - 1);
  } else if (is("malloc")) {
    fetch((float*)realloc(malloc(4), 40), v, ten);
  } else if (is("new")) {
    fetch(new float[10], v, ten);
  } else if (is("vector")) {
    for (int size = 1; size < 99; size++) fetch((float*)std::string(size * 4, 'x').data(), v, size);
    fetch(std::vector<float>(10).data(), v, ten);
  } else if (is("early")) {
    fetch(early.data(), v, ten);
  } else if (is("memset")) {
    int* counts = (int*)v;
    cudaMemset(counts, 0x7f, 40);
    cudaMemset(counts, 63, 40);
    cudaMemset(counts, 0x3f3f3f3f, 40);
    cudaMemset(counts, -1, 40);
    cudaMemset(counts, 0xAB, 40);
    cudaMemset(v, 0.0f, 40);
    char* flags = (char*)v;
    cudaMemset(flags, 1, 40);
    if (!right) cudaMemset(v, 1.0f, 40);          // [float]
    if (!right) cudaMemset(v, 0.5, 40);           // [half]
    if (!right) cudaMemset(counts, 1, 40);        // [int]
    if (!right) cudaMemset(counts, INT_MAX, 40);  // [largest]
  }
  cudaDeviceSynchronize();
  cudaFree(v);
  cudaFree(other);
}
