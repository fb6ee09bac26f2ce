__global__ void spread(const int* temps, int* out, int cities, int days) {
  int city = blockIdx.x * blockDim.x + threadIdx.x;
  if (city >= cities) return;
  int low = 1000, high = -1000;
  for (int day = 0; day < days; day++) {
    int t = temps[city * days + day];
    if (t > high)
      high = t;
    if (t < low)
      low = t;
  }
  out[city] = high - low;
}
