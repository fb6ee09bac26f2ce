// Pieces of small projects, many with a loop whose length the data decide.

KERNEL(red_black, 32, 256, 32, 4) {
  int y = blockIdx.y * 4 + threadIdx.y + 1, x = 2 * (blockIdx.x * 32 + threadIdx.x) + 1 + y % 2, i = y * 2052 + x;
  c[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - 2052] + a[i + 2052] - b[i]);
}
KERNEL(periodic_rows, 100, 100, 20, 10) {
  int x = blockIdx.x * 20 + threadIdx.x, y = blockIdx.y * 10 + threadIdx.y;
  int left = (x + 1999) % 2000, right = (x + 1) % 2000, up = (y + 999) % 1000, down = (y + 1) % 1000;
  c[y * 2000 + x] = a[y * 2000 + left] + a[y * 2000 + right] + a[up * 2000 + x] + a[down * 2000 + x] - 3 * a[y * 2000 + x];
}
KERNEL(serial_scan, 512, 1, 128, 1) {
  int start = (blockIdx.x * blockDim.x + threadIdx.x) * 32;
  float sum = 0;
  for (int k = 0; k < 32; ++k) c[start + k] = sum += a[start + k];
}
KERNEL(exclusive_counts, 4096, 1, 192, 1) {
  __shared__ int counts[192];
  int t = threadIdx.x, i = blockIdx.x * 192 + t, own = a[i] > 0.6f;
  counts[t] = own;
  for (int reach = 1; reach < 192; reach *= 2) {
    __syncthreads();
    int earlier = t >= reach ? counts[t - reach] : 0;
    __syncthreads();
    counts[t] += earlier;
  }
  c[i] = counts[t] - own;
}
KERNEL(bubble_sort, 512, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 4 + (int)(b[i] * 8);
  float keys[12];
  for (int k = 0; k < count; ++k) keys[k] = a[k * 65536 + i];
  for (int end = count - 1; end > 0; --end)
    for (int k = 0; k < end; ++k)
      if (keys[k] > keys[k + 1]) { float key = keys[k]; keys[k] = keys[k + 1], keys[k + 1] = key; }
  c[i] = keys[count / 2];
}
KERNEL(serial_merge, 512, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, p = i * 8, q = i * 8, end = i * 8 + 8;
  for (int k = 0; k < 16; ++k) c[i * 16 + k] = q == end || (p < end && a[p] <= b[q]) ? a[p++] : b[q++];
}
KERNEL(grey_to_colour, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = a[i];
  c[3 * i] = fminf(3 * v, 1.f), c[3 * i + 1] = fmaxf(2 * v - 1, 0.f), c[3 * i + 2] = 1 - v;
}
KERNEL(colour_blur, 40, 45, 32, 16) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, sums[3] = {0, 0, 0}, count = 0;
  for (int v = y - 1; v <= y + 1; ++v)
    for (int u = x - 1; u <= x + 1; ++u)
      if (u >= 0 && u < 1280 && v >= 0 && v < 720) {
        for (int k = 0; k < 3; ++k) sums[k] += image[(v * 1280 + u) * 3 + k];
        ++count;
      }
  c[y * 1280 + x] = sums[0] / count + sums[1] / count + sums[2] / count;
}
KERNEL(rotated_image, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  int u = (int)(0.875f * (x - 512) - 0.5f * (y - 512)) + 512, v = (int)(0.5f * (x - 512) + 0.875f * (y - 512)) + 512;
  if (u >= 0 && u < 1024 && v >= 0 && v < 1024) c[y * 1024 + x] = a[v * 1024 + u];
}
KERNEL(smooth_escape, 50, 50, 14, 14) {
  float cx = (blockIdx.x * 14 + threadIdx.x) / 256.f - 2, cy = (blockIdx.y * 14 + threadIdx.y) / 256.f - 1.4f, x = 0, y = 0;
  int turn = 0;
  while (turn < 100 && x * x + y * y < 64) { float next = x * x - y * y + cx; y = 2 * x * y + cy, x = next, ++turn; }
  c[(blockIdx.y * 14 + threadIdx.y) * 700 + blockIdx.x * 14 + threadIdx.x] = turn == 100 ? 0 : turn - logf(logf(x * x + y * y));
}
KERNEL(plain_sigmoid, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = 1 / (1 + expf(-a[i]));
}
KERNEL(biased_relu, 4, 4096, 250, 1) {
  int column = blockIdx.x * 250 + threadIdx.x, i = blockIdx.y * 1000 + column;
  c[i] = fmaxf(a[i] + b[column] - 1, 0.f);
}
KERNEL(dropout, 8192, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, state = i * 747796405u + 2891336453u;
  state = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
  c[i] = ((state >> 22) ^ state) % 10 < 3 ? 0 : a[i] / 0.7f;
}
KERNEL(row_maxima, 128, 1, 64, 1) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
  for (int k = 1; k < 500; ++k) if (a[row * 500 + k] > a[row * 500 + best]) best = k;
  c[row] = best;
}
KERNEL(tiles_of_doubles, 8, 8, 8, 8) {
  int x = (blockIdx.x * 8 + threadIdx.x) * 4, y = (blockIdx.y * 8 + threadIdx.y) * 4;
  double sums[4][4] = {{0}};
  for (int k = 0; k < 256; ++k)
    for (int v = 0; v < 4; ++v)
      for (int u = 0; u < 4; ++u) sums[v][u] += (double)a[(y + v) * 256 + k] * b[k * 256 + x + u];
  for (int v = 0; v < 4; ++v)
    for (int u = 0; u < 4; ++u) c[(y + v) * 256 + x + u] = sums[v][u];
}
KERNEL(padded_sparse, 2048, 1, 128, 1) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 12; ++k) {
    float value = a[k * 262144 + row];
    if (value > 0.25f) sum += value * b[row + (int)(value * 300)];
  }
  c[row] = sum;
}
KERNEL(frontier_step, 4096, 1, 256, 1) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (a[node] > 0.2f) return;
  for (int edge = 0; edge < (int)(b[node] * 8); ++edge) c[(node + (int)(b[node * 4 + edge] * 4096)) & (1 << 20) - 1] = 1;
}
KERNEL(grid_of_counts, 4096, 1, 256, 1) {
  __shared__ int counts[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[(int)(a[i] * 16) * 16 + (int)(b[i] * 16)], 1);
  __syncthreads();
  c[i] = counts[threadIdx.x] * threadIdx.x;
}
KERNEL(half_row_sums, 4096, 1, 64, 1) {
  __shared__ short row[256];
  SHUFFLES(64);
  for (int k = threadIdx.x; k < 256; k += 64) STORE_HALF(a[blockIdx.x * 256 + k], k, row);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += LOAD_HALF(threadIdx.x * 4 + k, row);
  for (int mask = 16; mask > 0; mask /= 2) ADD_FROM_LANE(sum, mask);
  if (threadIdx.x % 32 == 0) c[blockIdx.x * 2 + threadIdx.x / 32] = sum;
}
KERNEL(find_word, 16384, 1, 256, 1) {
  GLOBAL const unsigned char* text = (GLOBAL const unsigned char*)a;
  GLOBAL const unsigned char* word = text + 4002;
  int i = blockIdx.x * blockDim.x + threadIdx.x, length = 0;
  while (length < 8 && text[i + length] == word[length]) ++length;
  if (length >= 2) c[i] = length;
}
