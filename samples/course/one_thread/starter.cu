__global__ void twice(const float* in, float* out, int n) {
  // This does the first element. Make it do all n.
  out[0] = 2 * in[0];
}
