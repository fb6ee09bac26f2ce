// Wrong: the guard lets one thread too many through.
__global__ void add_ten(const float* in, float* out, int n) {
  int i = threadIdx.x;
  if (i <= n) out[i] = in[i] + 10;
}
