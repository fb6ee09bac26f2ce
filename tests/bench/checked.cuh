// Kernels that are hard on the checker: they work in place, scatter, and write as their data says.

KERNEL(scale_in_place, 32768, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = 0.5f * c[i] + a[i];
}

KERNEL(odd_stencil, 125, 125, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * 1999 + x;
  if (x > 0 && x < 1998 && y > 0 && y < 1998) c[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - 1999] + a[i + 1999]);
}

KERNEL(plain_transpose, 128, 128, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  c[x * 2048 + y] = a[y * 2048 + x];
}

KERNEL(move_particles, 4096, 1, 256, 1) {
  int i = (blockIdx.x * blockDim.x + threadIdx.x) * 6;
  for (int axis = 0; axis < 3; ++axis) c[i + axis] += 0.1f * a[i + 3 + axis];
}

KERNEL(warp_scan, 8192, 1, 256, 1) {
  __shared__ float totals[8];
  int t = threadIdx.x, lane = t % 32, i = blockIdx.x * 256 + t;
  float sum = a[i];
  for (int reach = 1; reach < 32; reach *= 2) {
    float before = __shfl_up_sync(~0u, sum, reach);
    if (lane >= reach) sum += before;
  }
  if (lane == 31) totals[t / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < t / 32; ++warp) sum += totals[warp];
  c[i] = sum;
}

KERNEL(odd_even_sort, 512, 1, 128, 1) {
  __shared__ float keys[256];
  int t = threadIdx.x, first = blockIdx.x * 256;
  keys[t] = a[first + t], keys[t + 128] = a[first + t + 128];
  for (int round = 0; round < 256; ++round) {
    __syncthreads();
    int at = 2 * t + round % 2;
    if (at + 1 < 256 && keys[at] > keys[at + 1]) {
      float low = keys[at + 1];
      keys[at + 1] = keys[at], keys[at] = low;
    }
  }
  __syncthreads();
  c[first + t] = keys[t], c[first + t + 128] = keys[t + 128];
}

KERNEL(exchange_step, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ 1024;
  if (other > i && c[i] + a[i] > c[other] + a[other]) c[i] = a[other], c[other] = a[i];
}

KERNEL(private_bins, 256, 1, 256, 1) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < 1 << 22; i += 256 * 256) atomicAdd(&bins[int(a[i] * 256)], 1);
  __syncthreads();
  atomicAdd(&c[threadIdx.x], bins[threadIdx.x]);
}

KERNEL(global_bins, 8192, 1, 256, 1) {
  atomicAdd(&c[int(a[blockIdx.x * blockDim.x + threadIdx.x] * 1024)], 1.f);
}

KERNEL(random_gather, 8192, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = a[(i * 2654435761u + int(b[i] * 1024)) % (1 << 23)];
}

KERNEL(random_scatter, 8192, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i * 2654435761u % (1 << 21)] = a[i];
}

KERNEL(keep_large, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (a[i] > b[i]) c[i] = a[i];
}
