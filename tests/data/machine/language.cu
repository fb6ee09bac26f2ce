// Divergence, waiting, calls and address spaces, in plain CUDA C++.
#include "cases.cuh"

constexpr unsigned kAll = 0xffffffff;

CASE(lanes_meet_again_after_branches_and_loops, 1, 64) {
  int t = threadIdx.x, sum = 0;
  for (int i = 0; i < t % 7 + memory[0]; ++i) {
    if ((i + t) % 3 == 0) continue;
    if (__builtin_expect(t == 13, 0)) break;
    sum += memory[64 + i] + 1;
  }
  if (__builtin_expect(t % 5 == 0, 0)) memory[128 + t] = sum;
  unsigned active = __activemask();
  CHECK(active == kAll);
}

CASE(a_warp_runs_in_lockstep, 2, 64) {
  __shared__ volatile int part[64];
  int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
  if (t < 32)
    for (int step = 32; step; step /= 2) part[t] += part[t + step];
  if (t == 0) CHECK(part[0] == 2016);
}

CASE(every_lane_takes_a_lock, 6, 64) {
  while (atomicCAS(memory, 0, 1)) {}
  __threadfence();
  int count = ++*(volatile int*)(memory + 1);
  __threadfence();
  atomicExch(memory, 0);
  if (atomicAdd(memory + 2, 1) == 383) CHECK(atomicAdd(memory + 1, 0) == 384 && count <= 384);
}

CASE(lanes_take_turns_backwards, 1, 32) {
  volatile int* turn = memory;
  while (*turn != 31 - threadIdx.x) __nanosleep(20);
  *turn = 32 - threadIdx.x;
  __syncwarp();
  CHECK(*turn == 32);
}

CASE(the_first_block_waits_for_the_last, 40, 32) {
  volatile int* flags = memory;
  if (threadIdx.x == 0) {
    while (blockIdx.x + 1 < gridDim.x && !flags[blockIdx.x + 1]) {}
    flags[blockIdx.x] = flags[blockIdx.x + 1] + 1;
    CHECK(flags[blockIdx.x] == gridDim.x - blockIdx.x);
  }
}

CASE(a_whole_block_polls, 8, 64) {
  if (threadIdx.x == 0) atomicAdd(memory, 1);
  while (!__syncthreads_or(threadIdx.x == 40 && *(volatile int*)memory == 8)) {}
  CHECK(atomicAdd(memory, 0) == 8);
}

CASE(shuffles_meet_across_branches, 1, 32) {
  int t = threadIdx.x, other;
  if (t % 2) {
    memory[t] = 1;
    other = __shfl_xor_sync(kAll, t * 10, 1);
  } else {
    other = __shfl_xor_sync(kAll, -t, 1);
    atomicAdd(memory + t, 1);
  }
  CHECK(other == (t % 2 ? 1 - t : (t + 1) * 10));
}

CASE(threads_that_left_are_not_waited_for, 1, 100) {
  if (threadIdx.x % 4 == 3 || threadIdx.x / 32 == 1) return;
  unsigned votes = __ballot_sync(kAll, true);
  CHECK(votes == (threadIdx.x < 96 ? 0x77777777 : 7));
  __syncthreads();
}

CASE(named_barriers_pair_warps, 1, 96) {
  __shared__ int box;
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    CHECK(box == 7);
  } else if (threadIdx.x >= 64) {
    box = 7;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  }
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int sum_across(int value) {
  __shared__ int total;
  total = 0;
  __syncthreads();
  atomicAdd(&total, value);
  __syncthreads();
  return total;
}

CASE(recursion_diverges, 1, 40) {
  const int expected[] = {0, 1, 1, 2, 3, 5, 8, 13};
  CHECK(fibonacci(threadIdx.x % 8) == expected[threadIdx.x % 8]);
  int total = sum_across(1);
  CHECK(total == 40);
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Strip : Square {
  using Square::Square;
  __device__ int area() const override { return side; }
};
__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*operations[])(int) = {twice, negated, fibonacci};

CASE(lanes_call_different_functions, 2, 32) {
  int t = threadIdx.x;
  Shape* shape = t % 2 ? new Square(t) : new Strip(t);
  CHECK(shape->area() == (t % 2 ? t * t : t));
  delete shape;
  CHECK(operations[t % 3](6) == (t % 3 == 0 ? 12 : t % 3 == 1 ? -6 : 8));
  CHECK(malloc(1ull << 30) == nullptr);
}

struct Mixed {
  char tag;
  double weight;
  short parts[5];
};
__device__ __noinline__ Mixed bumped(Mixed mixed, int part) {
  ++mixed.parts[part], mixed.weight *= 2;
  return mixed;
}
__device__ __noinline__ int fetch(const int* anywhere) { return *anywhere; }
__constant__ int primes[] = {2, 3, 5};
__device__ int counts[4] = {1, 2, 3};
__device__ struct __attribute__((packed)) { char tag; int* count; } packed = {'p', counts + 2};

CASE(pointers_reach_every_space, 1, 32) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[32];
  int t = threadIdx.x, local[4] = {t, t + 1, t + 2, t + 3};
  int* stack = (int*)alloca(4 * (t + 1));
  dynamic[255 - t] = 7, fixed[t] = 8, memory[t] = 9, stack[t] = 10;
  const int* pointers[] = {local + 2, dynamic + 255 - t, fixed + t, memory + t, stack + t, primes + 2, packed.count};
  const int expected[] = {t + 2, 7, 8, 9, 10, 5, 3};
  CHECK(fetch(pointers[t % 7]) == expected[t % 7]);
  Mixed mixed = bumped({-3, 1.5, {1, 2, 3, 4, 5}}, t % 5);
  CHECK(mixed.tag == -3 && mixed.weight == 3 && mixed.parts[t % 5] == t % 5 + 2);
}

CASE(a_jump_table_splits_a_warp, 1, 32) {
  int picked;
  asm("{ table: .branchtargets one, two; brx.idx %1, table;"
      "one: mov.u32 %0, 10; bra done; two: mov.u32 %0, 20; done: }"
      : "=r"(picked) : "r"(threadIdx.x % 2));
  CHECK(picked == (threadIdx.x % 2 ? 20 : 10));
}

CASE(the_maths_library_is_accurate, 1, 32) {
  double x = 0.37 * (threadIdx.x + 1) + memory[0];
  float y = x;
  CHECK(fabs(sin(x * 1e9) * sin(x * 1e9) + cos(x * 1e9) * cos(x * 1e9) - 1) < 1e-14);
  CHECK(fabs(log(exp(x)) - x) < 1e-14 && fabs(pow(cbrt(x), 3.0) - x) < 1e-13);
  CHECK(fabsf(logf(expf(y)) - y) < 1e-5f && fabsf(atanf(tanf(y / 10)) - y / 10) < 1e-6f);
  CHECK(fabs(tgamma(x + 1) / tgamma(x) - x) < 1e-12 && fabsf(erff(y) + erfcf(y) - 1) < 1e-6f);
  CHECK(__float_as_int(y * INFINITY - y * INFINITY) == 0x7fffffff);
}
