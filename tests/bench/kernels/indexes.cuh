// The many ways in which an index is made: signs, quotients, mirrors, choices and several axes.

KERNEL(mirrored_edges, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = -2; k <= 2; ++k) {
    int at = x + k < 0 ? -(x + k) : x + k;
    sum += a[y * 1024 + (at > 1023 ? 2046 - at : at)];
  }
  c[y * 1024 + x] = sum;
}

KERNEL(zero_padding, 60, 68, 32, 16) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= 1900 || y >= 1080) return;
  float sum = 0;
  for (int j = -1; j <= 1; ++j)
    for (int i = -1; i <= 1; ++i)
      if (x + i >= 0 && x + i < 1900 && y + j >= 0 && y + j < 1080) sum += a[(y + j) * 1900 + x + i] * b[4 + 3 * j + i];
  c[y * 1900 + x] = sum;
}

KERNEL(channel_bias, 12544, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, channel = i / 3136 % 64;
  c[i] = fmaxf(a[i] * b[channel] + b[64 + channel] - 0.5f, 0.f);
}

KERNEL(doubled_image, 128, 128, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  c[y * 2048 + x] = a[y / 2 * 1024 + x / 2];
}

KERNEL(channels_last, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, channel = i % 8, pixel = i / 8 % 65536, image = i / 8 / 65536;
  c[i] = a[(image * 8 + channel) * 65536 + pixel];
}

KERNEL(chessboard, 64, 128, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * 2048 + x;
  if ((x + y) % 2 == 0) c[i] = a[i] + b[i];
  else c[i] = a[i] - b[i];
}

KERNEL(ring_neighbours, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  c[i] = a[i == 0 ? n - 1 : i - 1] - 2 * a[i] + a[i == n - 1 ? 0 : i + 1];
}

KERNEL(lower_triangle, 64, 64, 16, 16) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (column <= row) c[row * (row + 1) / 2 + column] = a[row * 1024 + column] * b[column];
}

KERNEL(global_bitonic, 8192, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ gridDim.x / 1024;
  float mine = a[i], its = a[other];
  c[i] = ((i & 64) == 0) == (other > i) ? fminf(mine, its) : 2 * fmaxf(mine, its);
}

KERNEL(brent_kung, 4096, 1, 128, 1) {
  __shared__ float sums[256];
  int t = threadIdx.x, first = blockIdx.x * 256;
  sums[t] = a[first + t], sums[128 + t] = a[first + 128 + t];
  for (int stride = 1; stride <= blockDim.x; stride *= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * stride - 1;
    if (at < 256) sums[at] += sums[at - stride];
  }
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * stride - 1;
    if (at + stride < 256) sums[at + stride] += sums[at];
  }
  __syncthreads();
  c[first + t] = sums[t], c[first + 128 + t] = sums[128 + t];
}

KERNEL(flat_tiles, 16, 16, 256, 1) {
  __shared__ float left[32][8], right[8][32];
  int t = threadIdx.x, row = t / 16 * 2, column = t % 16 * 2;
  float sums[2][2] = {{0, 0}, {0, 0}};
  for (int k = 0; k < 256; k += 8) {
    left[t / 8][t % 8] = a[(blockIdx.y * 32 + t / 8) * 256 + k + t % 8];
    right[t / 32][t % 32] = b[(k + t / 32) * 512 + blockIdx.x * 32 + t % 32];
    __syncthreads();
    for (int m = 0; m < 8; ++m)
      for (int y = 0; y < 2; ++y)
        for (int x = 0; x < 2; ++x) sums[y][x] += left[row + y][m] * right[m][column + x];
    __syncthreads();
  }
  for (int y = 0; y < 2; ++y)
    for (int x = 0; x < 2; ++x) c[(blockIdx.y * 32 + row + y) * 512 + blockIdx.x * 32 + column + x] = sums[y][x];
}

KERNEL(grid_stride_silu, 120, 1, 256, 1) {
  for (unsigned long i = blockIdx.x * blockDim.x + threadIdx.x; i < 3000000; i += gridDim.x * blockDim.x)
    c[i] = b[i] * a[i] / (1 + expf(-a[i]));
}

KERNEL(image_patches, 4608, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % 512, y = i / 512 % 256, tap = i / 512 / 256;
  int u = x + tap % 3 - 1, v = y + tap / 3 - 1;
  c[i] = u >= 0 && u < 512 && v >= 0 && v < 256 ? a[v * 512 + u] : 0;
}

KERNEL(halo_by_loop, 64, 64, 16, 16) {
  __shared__ float tile[18][18];
  int x = threadIdx.x, y = threadIdx.y;
  for (int i = y * 16 + x; i < 18 * 18; i += 256) tile[i / 18][i % 18] = a[(blockIdx.y * 16 + i / 18) * 1026 + blockIdx.x * 16 + i % 18];
  __syncthreads();
  c[(blockIdx.y * 16 + y) * 1024 + blockIdx.x * 16 + x] = tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2];
}

KERNEL(rotary_pairs, 8192, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, pair = i % 32, position = i / 256 % 512;
  float p = a[2 * i], q = a[2 * i + 1], s = b[position * 64 + 2 * pair], t = b[position * 64 + 2 * pair + 1];
  c[2 * i] = p * s - q * t, c[2 * i + 1] = p * t + q * s;
}

KERNEL(band_matrix, 4096, 1, 256, 1) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int column = max(row - 2, 0); column <= min(row + 2, (1 << 20) - 1); ++column) sum += a[((column - row + 2) << 20) + row] * b[column];
  c[row] = sum;
}

KERNEL(flipped_bytes, 120, 135, 16, 8) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  GLOBAL const unsigned char* pixel = (GLOBAL const unsigned char*)a + 3 * (y * 1920 + 1919 - x);
  c[y * 1920 + x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / 256;
}

KERNEL(chunk_per_thread, 1024, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = 2000000, each = (n - 1) / (gridDim.x * blockDim.x) + 1;
  float sum = 0;
  for (int at = i * each; at < min(i * each + each, n); ++at) sum += a[at] * b[at];
  c[i] = sum;
}

KERNEL(distance_bands, 64, 64, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  c[y * 2048 + x] = a[y * 2048 + x] * b[(int)abs(x - y)];
}

KERNEL(average_pool, 4096, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, side = gridDim.x / 32, x = i % side, y = i / side % side, plane = i / (side * side);
  GLOBAL const float* corner = a + (plane * 2 * side + 2 * y) * 2 * side + 2 * x;
  c[i] = (corner[0] + corner[1] + corner[2 * side] + corner[2 * side + 1]) / 4;
}
