__global__ void square(const float* in, float* out) {
  // Which element belongs to this thread?
}
