__global__ void reverse(float* data, int n) {
  __shared__ float copy[256];
  int i = threadIdx.x;
  copy[i] = data[i];
  data[i] = copy[i];  // Which element belongs here, and is it ready?
}
