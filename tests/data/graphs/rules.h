// Each part prints CUDA's answers, a line each. With no argument, a program lists its parts.
#include <cstdio>
#include <cstring>

inline void say(const char* what, cudaError_t error) {
  printf("%s: %s\n", what, cudaGetErrorName(error));
  cudaGetLastError();
}
inline void say(const char* what, long value) { printf("%s: %ld\n", what, value); }
#define SAY(call) say(#call, call)

inline int fetch(const int* from) {
  int value = -1;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, from, 4, cudaMemcpyDeviceToHost);
  return value;
}

inline int* zeros(size_t count) {
  int* made;
  cudaMalloc(&made, 4 * count);
  cudaMemset(made, 0, 4 * count);
  cudaDeviceSynchronize();
  return made;
}

struct Part {
  const char* name;
  void (*run)();
};

template <size_t N>
int choose(const Part (&parts)[N], int argc, char** argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Part& part : parts) {
    if (argc < 2) puts(part.name);
    else if (!strcmp(argv[1], part.name)) printf("# %s\n", part.name), part.run();
  }
  return 0;
}
