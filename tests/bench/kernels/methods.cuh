// Well-known methods: heaps, merges, scans, advection, ranks and checksums.

KERNEL(shallow_water, 32, 128, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * 1024 + x;
  int west = x == 0 ? i : i - 1, east = x == 1023 ? i : i + 1, north = y == 0 ? i : i - 1024, south = y == 1023 ? i : i + 1024;
  c[i] = 0.25f * (a[west] + a[east] + a[north] + a[south]) - 0.05f * (b[east] - b[west] + b[south] - b[north]) + 1;
}

KERNEL(seven_in_a_row, 6000, 1, 200, 1) {
  __shared__ double row[206];
  int t = threadIdx.x, i = blockIdx.x * 200 + t;
  row[t] = a[i];
  if (t < 6) row[200 + t] = a[i + 200];
  __syncthreads();
  c[i] = (row[t] + row[t + 6]) / 90 - 0.15 * (row[t + 1] + row[t + 5]) + 1.5 * (row[t + 2] + row[t + 4]) - 0.7 * row[t + 3];
}

KERNEL(advected_dye, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * 1024 + x;
  float from = fminf(fmaxf(x - 6 * (b[i] - 0.5f), 0.f), 1022.f), part = from - (int)from;
  c[i] = (1 - part) * a[y * 1024 + (int)from] + part * a[y * 1024 + (int)from + 1];
}

KERNEL(suffix_minima, 8192, 1, 128, 1) {
  __shared__ float least[128];
  int t = threadIdx.x;
  float own = a[blockIdx.x * 128 + t];
  for (int reach = 1; reach < 128; reach *= 2) {
    least[t] = own;
    __syncthreads();
    if (t + reach < 128) own = fminf(own, least[t + reach]);
    __syncthreads();
  }
  c[blockIdx.x * 128 + t] = own;
}

KERNEL(flag_positions, 2048, 1, 256, 1) {
  __shared__ int counts[512];
  int t = threadIdx.x, first = blockIdx.x * 512, offset = 1;
  counts[t] = a[first + t] > 0.5f, counts[t + 256] = a[first + t + 256] > 0.5f;
  for (int active = 256; active > 0; active /= 2, offset *= 2) {
    __syncthreads();
    if (t < active) counts[offset * (2 * t + 2) - 1] += counts[offset * (2 * t + 1) - 1];
  }
  if (t == 0) counts[511] = 0;
  for (int active = 1; active < 512; active *= 2) {
    offset /= 2;
    __syncthreads();
    if (t < active) {
      int left = offset * (2 * t + 1) - 1, right = left + offset, kept = counts[left];
      counts[left] = counts[right], counts[right] += kept;
    }
  }
  __syncthreads();
  c[first + t] = counts[t], c[first + t + 256] = counts[t + 256];
}

KERNEL(comb_sort, 1024, 1, 96, 1) {
  __shared__ float keys[192];
  int t = threadIdx.x, first = blockIdx.x * 192;
  keys[t] = b[first + t], keys[t + 96] = b[first + t + 96];
  for (int pass = 0; pass < 48; ++pass) {
    int gap = pass < 16 ? 48 >> pass / 4 : 1, low = t / gap * 2 * gap + t % gap + pass % 2 * gap;
    __syncthreads();
    if (low + gap < 192 && keys[low] > keys[low + gap]) {
      float key = keys[low];
      keys[low] = keys[low + gap], keys[low + gap] = key;
    }
  }
  __syncthreads();
  c[first + t] = keys[t] * t, c[first + t + 96] = keys[t + 96];
}

KERNEL(heap_of_eight, 256, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float heap[8];
  for (int k = 0; k < 8; ++k) heap[k] = 0;
  for (int k = 0; k < 32; ++k) {
    float key = a[k * 32768 + i];
    if (key <= heap[0]) continue;
    int place = 0;
    for (int child = 1; child < 8; child = 2 * place + 1) {
      if (child < 7 && heap[child + 1] < heap[child]) ++child;
      if (heap[child] >= key) break;
      heap[place] = heap[child], place = child;
    }
    heap[place] = key;
  }
  c[i] = heap[0];
}

KERNEL(merge_path, 4096, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, first = i / 512 * 512, rank = i % 512;
  int low = max(0, rank - 256), high = min(rank, 256);
  while (low < high) {
    int middle = (low + high) / 2;
    if (a[first + middle] + middle <= a[first + 256 + rank - 1 - middle] + (rank - 1 - middle)) low = middle + 1;
    else high = middle;
  }
  c[i] = low;
}

KERNEL(kuwahara_bytes, 40, 45, 24, 12) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)b;
  int x = blockIdx.x * 24 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, calmest = 1 << 30, mean = 0;
  for (int corner = 0; corner < 4; ++corner) {
    int sum = 0, squares = 0;
    for (int k = 0; k < 9; ++k) {
      int value = image[(y + corner / 2 * 2 + k / 3) * 964 + x + corner % 2 * 2 + k % 3];
      sum += value, squares += value * value;
    }
    if (9 * squares - sum * sum < calmest) calmest = 9 * squares - sum * sum, mean = sum / 9;
  }
  c[y * 960 + x] = mean;
}

KERNEL(smoothing_in_halves, 4096, 1, 250, 1) {
  __shared__ unsigned short samples[254];
  int t = threadIdx.x, i = blockIdx.x * 250 + t;
  for (int k = t; k < 254; k += 250) STORE_HALF(a[blockIdx.x * 250 + k], k, samples);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 5; ++k) sum += LOAD_HALF(t + k, samples) * (k == 2 ? 17 : k % 2 ? 12 : -3);
  c[i] = sum / 35;
}

KERNEL(local_contrast, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float least = 1, greatest = 0;
  for (int row = max(y - 1, 0); row <= min(y + 1, 1023); ++row)
    for (int column = max(x - 1, 0); column <= min(x + 1, 1023); ++column)
      least = fminf(least, a[row * 1024 + column]), greatest = fmaxf(greatest, a[row * 1024 + column]);
  c[y * 1024 + x] = (a[y * 1024 + x] - least) / (greatest - least + 0.01f);
}

KERNEL(buffalo, 30, 30, 20, 12) {
  int x = blockIdx.x * 20 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, turns = 0;
  double p = x / 200.0 - 2, q = y / 120.0 - 1.8, u = 0, v = 0;
  for (; turns < 200 && u * u + v * v < 4; ++turns) {
    double next = fabs(u * u - v * v) + p;
    v = fabs(2 * u * v) + q, u = next;
  }
  c[y * 600 + x] = turns;
}

KERNEL(fern_points, 128, 1, 128, 1) {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x) * 2654435761u + 1;
  float x = 0, y = 0, height = 0;
  for (int step = 0; step < 200; ++step) {
    state = state * 1664525u + 1013904223u;
    unsigned choice = state >> 24;
    float u = x;
    if (choice < 3) x = 0, y *= 0.16f;
    else if (choice < 220) x = 0.85f * u + 0.04f * y, y = 0.85f * y - 0.04f * u + 1.6f;
    else if (choice < 238) x = 0.2f * u - 0.26f * y, y = 0.23f * u + 0.22f * y + 1.6f;
    else x = 0.28f * y - 0.15f * u, y = 0.26f * u + 0.24f * y + 0.44f;
    height += y;
  }
  c[blockIdx.x * blockDim.x + threadIdx.x] = height;
}

KERNEL(parametric_relu, 16384, 1, 192, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = a[i] - 0.5f;
  if (i < 3000000) c[i] = x > 0 ? x : b[i % 96] * x;
}

KERNEL(tanh_slopes, 240, 1, 256, 1) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1 << 21; i += gridDim.x * blockDim.x) {
    float y = tanhf(4 * a[i] - 2);
    c[i] = b[i] * (1 - y * y);
  }
}

KERNEL(softmax_by_warps, 8192, 1, 128, 1) {
  SHUFFLES(128);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float own = expf(3 * a[i]), sum = own;
  for (int mask = 16; mask > 0; mask /= 2) ADD_FROM_LANE(sum, mask);
  c[i] = own / sum;
}

KERNEL(tiles_of_five_by_two, 8, 20, 10, 10) {
  __shared__ float left[20][10], right[10][50];
  int x = threadIdx.x, y = threadIdx.y;
  float sums[2][5] = {{0}};
  for (int first = 0; first < 400; first += 10) {
    for (int i = 0; i < 2; ++i) left[y + 10 * i][x] = a[(blockIdx.y * 20 + y + 10 * i) * 400 + first + x];
    for (int j = 0; j < 5; ++j) right[y][x + 10 * j] = b[(first + y) * 400 + blockIdx.x * 50 + x + 10 * j];
    __syncthreads();
    for (int k = 0; k < 10; ++k)
      for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 5; ++j) sums[i][j] += left[y + 10 * i][k] * right[k][x + 10 * j];
    __syncthreads();
  }
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 5; ++j) c[(blockIdx.y * 20 + y + 10 * i) * 400 + blockIdx.x * 50 + x + 10 * j] = sums[i][j];
}

KERNEL(particles_in_cells, 4096, 1, 256, 1) {
  __shared__ int cells[64];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, cell = (int)(a[i] * 8) * 8 + (int)(b[i] * 8);
  if (t < 64) cells[t] = 0;
  __syncthreads();
  atomicAdd(&cells[cell], 1);
  __syncthreads();
  c[i] = cells[cell];
}

KERNEL(page_rank_step, 1024, 1, 128, 1) {
  int node = blockIdx.x * blockDim.x + threadIdx.x, first = node * 16, count = 1 + (int)(a[node * 7] * b[node * 5] * 30);
  float rank = 0;
  for (int edge = first; edge < first + count; ++edge) {
    int from = (int)(b[edge] * 131071);
    rank += a[from] / (1 + (from & 7));
  }
  c[node] = 0.15f + 0.85f * rank;
}

KERNEL(crc_of_records, 512, 1, 100, 1) {
  GLOBAL const unsigned char* bytes = (GLOBAL const unsigned char*)a;
  int i = blockIdx.x * 100 + threadIdx.x;
  unsigned crc = ~0u;
  for (int k = 0; k < 24; ++k) {
    crc ^= bytes[i * 24 + k];
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
  }
  c[i] = crc >> 20;
}
