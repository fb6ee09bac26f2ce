// Every allocation fails. Built with NDEBUG, the error is lost on each marked line and used on the others.
#include <functional>
#include <thread>

#include "dropped.cuh"

const size_t HUGE_SIZE = size_t(1) << 50;
float* p;
cudaError_t last;
struct Status {
  int step;
  cudaError_t error;
};

__attribute__((noinline)) void show(const Status& status) { printf("%d\n", status.error); }
__attribute__((noinline)) void show(const cudaError_t& error) { printf("%d\n", error); }
__attribute__((noinline)) void count() { last = cudaError_t(last + 1); }
cudaError_t returned_and_dropped() { return cudaMalloc(&p, HUGE_SIZE); }  // [lost]
cudaError_t returned_and_used() { return cudaMalloc(&p, HUGE_SIZE + 1); }
void in_a_thread() { RUN(cudaMalloc(&p, HUGE_SIZE + 2)); asm volatile(""); }  // [lost]

int main(int argc, char**) {
  RUN(cudaMalloc(&p, HUGE_SIZE));              // [lost]
  TWICE(cudaMalloc(&p, HUGE_SIZE));            // [lost]
  ASSERTED(cudaMalloc(&p, HUGE_SIZE));         // [lost]
  ASSERTED(cudaGetLastError());
  in_debug_builds(cudaMalloc(&p, HUGE_SIZE));  // [lost]
  returned_and_dropped();
  std::thread(in_a_thread).join();
  cudaError_t error = cudaMalloc(&p, HUGE_SIZE);  // [lost]
  error = cudaMalloc(&p, HUGE_SIZE);
  count();
  switch (argc) {
    case 1: puts("a"); break;
    case 2: count(); break;
    case 3: return 3;
    case 4: printf("%d\n", error); break;
    case 5: count(), count(); break;
  }

  CHECKED(cudaMalloc(&p, HUGE_SIZE));
  CHECKED(in_debug_builds(cudaMalloc(&p, HUGE_SIZE)));
  if (returned_and_used()) puts("no");
  (void)cudaMalloc(&p, HUGE_SIZE);
  Status status = {};
  NOTED(cudaMalloc(&p, HUGE_SIZE));
  show(status);
  show(cudaMalloc(&p, HUGE_SIZE));
  last = cudaMalloc(&p, HUGE_SIZE);
  std::function<cudaError_t()> later = [] { return cudaMalloc(&p, HUGE_SIZE); };
  CHECKED(later());
  RUN(cudaMalloc(&p, HUGE_SIZE));
  CHECKED(cudaGetLastError());
}
