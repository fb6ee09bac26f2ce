#include <cassert>
#include <cstdio>

#define RUN(call) call
#define TWICE(call) do { RUN(call); } while (0)
#define ASSERTED(call) { cudaError_t e = (call); assert(e == cudaSuccess); (void)e; }
#define CHECKED(call) do { cudaError_t e = (call); if (e != cudaSuccess) puts("no"); } while (0)
#define NOTED(call) status.error = (call)

inline cudaError_t in_debug_builds(cudaError_t result) {
#ifndef NDEBUG
  if (result != cudaSuccess) puts("no");
#endif
  return result;
}
