// Wrong: nothing makes a thread wait for the one that writes its element.
__global__ void reverse(float* data, int n) {
  __shared__ float copy[256];
  int i = threadIdx.x;
  copy[i] = data[i];
  data[i] = copy[n - 1 - i];
}
