// Its statics have the same names as those of caller.cu.
__device__ int offset;
__device__ int triple(int x) { return 3 * x; }

static __device__ int own = 20;
static __global__ void show(int value) { offset = value + own; }

void set_offset(int value) { show<<<1, 1>>>(value); }
