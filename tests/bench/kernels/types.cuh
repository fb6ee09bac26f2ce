// Doubles, bytes, shorts and longs, vectors of them, and addresses that the data decide.

KERNEL(jacobi_doubles, 64, 64, 16, 16) {
  __shared__ double tile[18][18];
  int x = threadIdx.x, y = threadIdx.y, first = blockIdx.y * 16 * 1026 + blockIdx.x * 16;
  for (int n = y * 16 + x; n < 18 * 18; n += 256) tile[n / 18][n % 18] = a[first + n / 18 * 1026 + n % 18];
  __syncthreads();
  c[first + y * 1026 + x] = 0.25 * (tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2]);
}

KERNEL(complex_product, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 p = ((GLOBAL const float2*)a)[i], q = ((GLOBAL const float2*)b)[i], r;
  r.x = p.x * q.x + p.y * q.y, r.y = p.x * q.y + p.y * q.x;
  ((GLOBAL float2*)c)[i] = r;
}

KERNEL(brighten_pixels, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uchar4 p = ((GLOBAL const uchar4*)a)[i];
  p.x = min(p.x + 40, 255), p.y = min(p.y + 40, 255), p.z = 255 - p.z, p.w = 60;
  ((GLOBAL uchar4*)c)[i] = p;
}

KERNEL(quantise, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  ((GLOBAL unsigned char*)c)[i] = (unsigned char)(a[i] * 63);
}

KERNEL(short_filter, 8192, 1, 256, 1) {
  GLOBAL const short* samples = (GLOBAL const short*)a;
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int k = 0; k < 8; ++k) sum += samples[2 * i + k] * (k + 1);
  c[i] = sum >> 4;
}

KERNEL(modular_power, 512, 1, 128, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long base = i + (unsigned)(a[i] * 1024), power = 1;
  for (unsigned e = i | 1 << 20; e; e /= 2, base = base * base % 1000000007)
    if (e & 1) power = power * base % 1000000007;
  c[i] = power % 1000;
}

KERNEL(common_divisor, 2048, 1, 128, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, m = i + 1, n = (unsigned)(a[i] * 100000) + 1;
  while (n) {
    unsigned rest = m % n;
    m = n, n = rest;
  }
  c[i] = m;
}

KERNEL(table_lookup, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = b[(int)(a[i] * 4096)];
}

KERNEL(scatter, 8192, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i * 40503u & (1 << 21) - 1] = a[i];
}

KERNEL(reverse, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[(1 << 22) - 1 - i] = a[i];
}

KERNEL(bilinear, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float u = x * 0.7f + y * 0.1f, v = y * 0.7f, s = u - floorf(u), t = v - floorf(v);
  int i = (int)v * 1024 + (int)u;
  c[y * 1024 + x] = (1 - t) * ((1 - s) * a[i] + s * a[i + 1]) + t * ((1 - s) * a[i + 1024] + s * a[i + 1025]);
}

KERNEL(softplus_doubles, 2048, 1, 200, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = log(1 + exp(4.0 * a[i] - 2));
}

KERNEL(insertion_sort, 512, 1, 64, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float keys[16];
  for (int k = 0; k < 16; ++k) {
    float key = b[i * 16 + k];
    int place = k;
    for (; place > 0 && keys[place - 1] > key; --place) keys[place] = keys[place - 1];
    keys[place] = key;
  }
  for (int k = 0; k < 16; ++k) c[i * 16 + k] = keys[k] * k;
}

KERNEL(row_scan, 64, 1, 64, 1) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 1024; ++k) c[row * 1024 + k] = sum += a[row * 1024 + k];
}

KERNEL(leaky_relu, 41944, 1, 100, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 1 << 22) return;
  float x = a[i] - 0.3f;
  if (x > 0) c[i] = x;
  else c[i] = 0.01f * x * b[i];
}

KERNEL(clamped_blur, 86, 86, 12, 12) {
  int x = blockIdx.x * 12 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y;
  if (x >= 1024 || y >= 1024) return;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += a[min(max(y + dy, 0), 1023) * 1024 + min(max(x + dx, 0), 1023)];
  c[y * 1024 + x] = sum / 9;
}
