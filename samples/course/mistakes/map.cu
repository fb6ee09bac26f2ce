// Wrong: blockIdx.x is the same for all of these threads.
__global__ void square(const float* in, float* out) {
  int i = blockIdx.x;
  out[i] = in[i] * in[i];
}
