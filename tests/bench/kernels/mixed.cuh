// Stencils, scans, sorts, filters, fractals, activation functions and tiles.

KERNEL(insulated_plate, 50, 50, 20, 20) {
  int x = blockIdx.x * 20 + threadIdx.x, y = blockIdx.y * 20 + threadIdx.y, i = y * 1000 + x;
  float here = a[i], flow = 0;
  if (x > 0) flow += b[i - 1] * (a[i - 1] - here);
  if (x < 999) flow += b[i + 1] * (a[i + 1] - here);
  if (y > 0) flow += b[i - 1000] * (a[i - 1000] - here);
  if (y < 999) flow += b[i + 1000] * (a[i + 1000] - here);
  c[i] = here + 0.2f * flow;
}

KERNEL(four_steps_at_once, 8192, 1, 136, 1) {
  __shared__ double line[2][136];
  int t = threadIdx.x, i = blockIdx.x * 128 + t;
  line[0][t] = line[1][t] = a[i];
  for (int step = 0; step < 4; ++step) {
    __syncthreads();
    if (t > 0 && t < 135) line[1 - step % 2][t] = 0.5 * line[step % 2][t] + 0.25 * (line[step % 2][t - 1] + line[step % 2][t + 1]);
  }
  if (t >= 4 && t < 132) c[i] = line[0][t];
}

KERNEL(box_27, 4, 1024, 32, 4) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y % 32 * 4 + threadIdx.y, z = blockIdx.y / 32;
  float sum = 0;
  for (int dz = 0; dz < 3; ++dz)
    for (int dy = 0; dy < 3; ++dy)
      for (int dx = 0; dx < 3; ++dx) sum += a[((z + dz) * 130 + y + dy) * 130 + x + dx];
  c[(z * 128 + y) * 128 + x] = sum / 27;
}

KERNEL(sklansky_scan, 4096, 1, 128, 1) {
  __shared__ int sums[256];
  unsigned t = threadIdx.x, first = blockIdx.x * 256;
  sums[t] = a[first + t] * 8, sums[128 + t] = a[first + 128 + t] * 8;
  for (unsigned span = 1; span < 256; span *= 2) {
    __syncthreads();
    unsigned middle = t / span * 2 * span + span;
    sums[middle + t % span] += sums[middle - 1];
  }
  __syncthreads();
  c[first + t] = sums[t], c[first + 128 + t] = sums[128 + t];
}

KERNEL(running_products, 4096, 1, 100, 1) {
  __shared__ float products[100];
  int t = threadIdx.x, i = blockIdx.x * 100 + t;
  float own = 0.99f + 0.02f * a[i];
  for (int reach = 1; reach < 100; reach *= 2) {
    products[t] = own;
    __syncthreads();
    if (t >= reach) own *= products[t - reach];
    __syncthreads();
  }
  c[i] = own;
}

KERNEL(cocktail_sort, 1024, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, keys[9];
  for (int k = 0; k < 9; ++k) keys[k] = b[k * 131072 + i] * 1000;
  for (int low = 0, high = 8; low < high; ++low, --high) {
    for (int k = low; k < high; ++k)
      if (keys[k] > keys[k + 1]) { int key = keys[k]; keys[k] = keys[k + 1], keys[k + 1] = key; }
    for (int k = high - 1; k > low; --k)
      if (keys[k - 1] > keys[k]) { int key = keys[k]; keys[k] = keys[k - 1], keys[k - 1] = key; }
  }
  c[i] = keys[(int)(a[i] * 9)];
}

KERNEL(keys_and_values, 1024, 1, 128, 1) {
  __shared__ float keys[128];
  __shared__ int values[128];
  unsigned t = threadIdx.x;
  keys[t] = b[blockIdx.x * 128 + t], values[t] = t;
  for (unsigned size = 2; size <= 128; size *= 2)
    for (unsigned reach = size / 2; reach; reach /= 2) {
      __syncthreads();
      unsigned other = reach == size / 2 ? t ^ (size - 1) : t ^ reach;
      if (other > t && keys[t] > keys[other]) {
        float key = keys[t];
        int value = values[t];
        keys[t] = keys[other], values[t] = values[other], keys[other] = key, values[other] = value;
      }
    }
  __syncthreads();
  c[blockIdx.x * 128 + t] = keys[t] + a[values[t]];
}

KERNEL(edge_keeping_blur, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, count = 0;
  float middle = a[(y + 2) * 1028 + x + 2], sum = 0;
  for (int dy = 0; dy < 5; ++dy)
    for (int dx = 0; dx < 5; ++dx) {
      float value = a[(y + dy) * 1028 + x + dx];
      if (fabsf(value - middle) < 0.2f) sum += value, ++count;
    }
  c[y * 1024 + x] = sum / count;
}

KERNEL(binary_patterns, 60, 135, 32, 8) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = (y + 1) * 1922 + x + 1, code = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx || dy) code = code * 2 + (image[i + dy * 1922 + dx] > image[i]);
  c[y * 1920 + x] = b[code];
}

KERNEL(taps_in_halves, 4096, 1, 224, 1) {
  __shared__ short line[256];
  int t = threadIdx.x, first = blockIdx.x * 224;
  for (int k = t; k < 256; k += 224) STORE_HALF(a[first + k], k, line);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 15; ++k) sum += LOAD_HALF(t + k, line) * b[k];
  c[first + t] = sum;
}

KERNEL(celtic, 40, 40, 12, 12) {
  int px = blockIdx.x * 12 + threadIdx.x, py = blockIdx.y * 12 + threadIdx.y, turn = 0;
  double real = px / 160.0 - 2 + a[0] * 1e-3, imaginary = py / 160.0 - 1.5, x = 0, y = 0;
  for (; turn < 100 && x * x + y * y < 4; ++turn) {
    double next = x * x - y * y;
    y = 2 * x * y + imaginary, x = (next < 0 ? -next : next) + real;
  }
  c[py * 480 + px] = turn;
}

KERNEL(orbit_traps, 32, 32, 16, 16) {
  int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y;
  float x = px / 170.f - 1.5f, y = py / 170.f - 1.5f, nearest = 1, real = a[0] * 0.01f - 0.4f;
  for (int turn = 0; turn < 120; ++turn) {
    float next = x * x - y * y + real;
    y = 2 * x * y + 0.3f, x = next;
    if (x * x + y * y > 16) break;
    nearest = fminf(nearest, fabsf(x - 0.25f) + fabsf(y));
  }
  c[py * 512 + px] = nearest;
}

KERNEL(scaled_elu, 10000, 1, 300, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 2999990) return;
  float x = 4 * a[i] - 2;
  if (x > 0) c[i] = 1.0507f * x;
  else c[i] = 1.7581f * (expf(x) - 1) + 2;
}

KERNEL(log_sigmoid_slopes, 512, 1, 256, 1) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1 << 21; i += gridDim.x * blockDim.x) {
    float x = 8 * a[i] - 4, small = expf(-fabsf(x));
    c[i] = b[i] * (x < 0 ? 1 : small) / (1 + small) + logf(1 + small);
  }
}

KERNEL(softsign_pairs, 8192, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 pair = ((GLOBAL const float2*)a)[i];
  pair.x = pair.x / (1 + fabsf(pair.x - 0.5f)), pair.y = pair.y / (1 + fabsf(pair.y - 0.5f));
  ((GLOBAL float2*)c)[i] = pair;
}

KERNEL(tiles_of_three, 8, 8, 16, 16) {
  __shared__ float left[48][16];
  __shared__ float right[16][48];
  int x = threadIdx.x, y = threadIdx.y;
  float sums[3][3] = {{0}};
  for (int first = 0; first < 384; first += 16) {
    for (int k = 0; k < 3; ++k) {
      left[y + 16 * k][x] = a[(blockIdx.y * 48 + y + 16 * k) * 384 + first + x];
      right[y][x + 16 * k] = b[(first + y) * 384 + blockIdx.x * 48 + x + 16 * k];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int row = 0; row < 3; ++row)
        for (int column = 0; column < 3; ++column) sums[row][column] += left[3 * y + row][k] * right[k][3 * x + column];
    __syncthreads();
  }
  for (int row = 0; row < 3; ++row)
    for (int column = 0; column < 3; ++column)
      c[(blockIdx.y * 48 + 3 * y + row) * 384 + blockIdx.x * 48 + 3 * x + column] = sums[row][column];
}

KERNEL(shortest_paths, 8, 16, 32, 4) {
  int column = blockIdx.x * 32 + threadIdx.x, row = (blockIdx.y * 4 + threadIdx.y) * 4;
  float best[4] = {9, 9, 9, 9};
  for (int k = 0; k < 256; ++k)
    for (int own = 0; own < 4; ++own) best[own] = fminf(best[own], a[(row + own) * 256 + k] + b[k * 256 + column]);
  for (int own = 0; own < 4; ++own) c[(row + own) * 256 + column] = best[own];
}

KERNEL(joint_counts, 512, 1, 192, 1) {
  __shared__ int counts[256];
  for (int k = threadIdx.x; k < 256; k += 192) counts[k] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 192 + threadIdx.x; i < 3000000; i += 512 * 192)
    if (a[i] > 0.1f) atomicAdd(counts + (int)(a[i] * 16) * 16 + (int)(b[i] * 16), 1);
  __syncthreads();
  for (int k = threadIdx.x; k < 256; k += 192) c[blockIdx.x * 256 + k] = counts[k] * k;
}

KERNEL(distances_by_warps, 4096, 1, 96, 1) {
  SHUFFLES(96);
  int lane = threadIdx.x % 32, row = blockIdx.x * 3 + threadIdx.x / 32;
  float sum = 0;
  for (int k = lane; k < 200; k += 32) sum += fabsf(a[row * 200 + k] - b[k]);
  for (int reach = 16; reach; reach /= 2) ADD_FROM_LANE(sum, reach);
  if (lane == 0) c[row] = sum;
}

KERNEL(warped_image, 64, 128, 16, 8) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * 1024 + x;
  int from_x = x + (int)(b[2 * i] * 16) - 8, from_y = y + (int)(b[2 * i + 1] * 16) - 8;
  c[i] = from_x >= 0 && from_x < 1024 && from_y >= 0 && from_y < 1024 ? a[from_y * 1024 + from_x] : 0;
}
