// Launches whose accesses repeat in many blocks. The host prints what each should have touched.
#include <cstdio>
#include <set>
#include <vector>

const int kLength = 1 << 15;

// The element for a thread's turn, or -1.
template <int WAY>
__host__ __device__ int place(int block, int thread, int turn) {
  int i = block * 96 + thread;
  switch (WAY) {
    case 0: return i + 5;
    case 1: return i * 2 + turn;
    case 2: return block * 90 + thread;
    case 3: return i / 3;
    case 4: return thread % 16 * 1024 + block * 6 + thread / 16;
    case 5: return block < 50 || turn == 0 ? i : block * 96 + (thread ^ 1);
    case 6: return block < 60 ? (turn ? -1 : i) : i - 3000 * turn;
    case 7: return i * i % 7 < 3 ? i : -1;
    case 8: return i * 2654435761u >> 17;
    default: return block * 96 + 95 - thread;
  }
}

template <int WAY>
__global__ void copy(const int* in, volatile int* out, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    int at = place<WAY>(blockIdx.x, threadIdx.x, turn);
    if (at >= 0) out[at] = in[at];
  }
}

template <int WAY>
void each(int* in, int* out) {
  copy<WAY><<<100, 96>>>(in, out, 2);
  std::vector<std::set<int>> threads(kLength);
  for (int i = 0; i < 9600; ++i)
    for (int turn = 0; turn < 2; ++turn)
      if (int at = place<WAY>(i / 96, i % 96, turn); at >= 0) threads[at].insert(i);
  long touched = 0, shared = 0, lowest = 0;
  for (auto& set : threads)
    if (!set.empty()) ++touched, shared += set.size() > 1, lowest += *set.begin();
  printf("%ld %ld %ld\n", touched, shared, lowest);
  if constexpr (WAY < 9) each<WAY + 1>(in, out);
}

int main() {
  int *in, *out;
  cudaMalloc(&in, kLength * sizeof(int));
  cudaMalloc(&out, kLength * sizeof(int));
  each<0>(in, out);
}
