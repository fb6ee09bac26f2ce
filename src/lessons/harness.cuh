// What an exercise's check.cu is written against. It is compiled before the student's file.
//
// Usage: PROGRAM [SEED [CASE]]. Events go, one a line with tabs between fields, to the file that
// WARPDECK_EVENTS names, or else to stdout. Every header here is compiled at every check.
#pragma once
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

// Parts the cases in the list of launches.
__global__ void warpdeck_next_case() {}

namespace warpdeck {

// This runs before any of the solution's code, which so never learns the file's name.
static FILE* const events = [] {
  const char* path = getenv("WARPDECK_EVENTS");
  FILE* file = path ? fopen(path, "w") : stdout;
  unsetenv("WARPDECK_EVENTS");
  return file;
}();

static void say(const char* format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(events, format, values);
  va_end(values);
  fflush(events);
}

static void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  say("error\t%s\n", cudaGetErrorString(error));
  exit(1);
}

inline int blocks_for(int items, int each) { return (items + each - 1) / each; }

// An array on the GPU, which is what a kernel gets, and its twin on the host, which [] gives.
template <class T>
struct Array {
  const char* name;
  int size;
  T* host;
  T* device;

  Array(const char* name, int size) : name(name), size(size), host(new T[size]()) {
    require(cudaMalloc(&device, size * sizeof(T)));
  }
  Array(Array&& other) : name(other.name), size(other.size), host(other.host), device(other.device) {
    other.host = other.device = nullptr;
  }
  ~Array() {
    delete[] host;
    if (device) cudaFree(device);
  }
  T& operator[](int i) { return host[i]; }
  T* gpu() const { return device; }
  // Says that it is a matrix, for the picture of a failed case.
  void rows_of(int width) { say("columns\t%s\t%d\n", name, width); }
  void upload() { require(cudaMemcpy(device, host, size * sizeof(T), cudaMemcpyHostToDevice)); }
};

class Test {
 public:
  Test(unsigned long long seed, int only) : seed(seed), only(only) {}

  // Starts a case, named as by printf. False means that it is to be skipped.
  bool begin(const char* format, ...) {
    number++;
    if (only >= 0 && number != only) return false;
    state = seed * 1000003 + number;
    char name[200];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    say("case\t%s\n", name);
    if (only < 0 && events != stdout) {
      putchar('\f');
      warpdeck_next_case<<<1, 1>>>();
    }
    return true;
  }

  // A whole number from low to high, both included.
  int random(int low, int high) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return low + (long long)((state >> 32) % (1LL + high - low));
  }

  // Whole numbers, so that sums of floats are exact in any order.
  template <class T>
  Array<T> input(const char* name, int size, int low = 1, int high = 99) {
    Array<T> array(name, size);
    for (int i = 0; i < size; i++) array[i] = random(low, high);
    array.upload();
    return array;
  }

  // NaN or -1 on the GPU, so that an element left alone is never right by luck. Zero on the host.
  template <class T>
  Array<T> output(const char* name, int size) {
    Array<T> array(name, size);
    require(cudaMemset(array.device, 0xFF, size * sizeof(T)));
    return array;
  }

  // Ends the test unless the GPU's array now equals the host's, to within a relative tolerance.
  template <class T>
  void expect(Array<T>& array, double tolerance = 0) {
    require(cudaGetLastError());
    Array<T> got(array.name, array.size);
    require(cudaMemcpy(got.host, array.device, array.size * sizeof(T), cudaMemcpyDeviceToHost));
    int first = 0, wrong = 0;
    for (int i = array.size - 1; i >= 0; i--) {
      double gap = fabs(double(got[i]) - double(array[i]));
      if (got[i] == array[i] || gap <= tolerance * fmax(1.0, fabs(double(array[i])))) continue;
      first = i, wrong++;
    }
    if (wrong == 0) return say("right\n");
    say("wrong\t%s\t%llu\t%d\t%.9g\t%.9g\t%d\t%d\n", array.name, (unsigned long long)array.device,
        first, double(got[first]), double(array[first]), wrong, array.size);
    exit(1);
  }

  // Budgets for all of this case's launches together.
  void at_most(const char* measure, int limit, const char* advice) {
    say("at_most\t%s\t%d\t%s\n", measure, limit, advice);
  }
  void at_least(const char* measure, int limit, const char* advice) {
    say("at_least\t%s\t%d\t%s\n", measure, limit, advice);
  }

 private:
  unsigned long long seed, state = 0;
  int only, number = -1;
};

}  // namespace warpdeck

void check(warpdeck::Test& test);

int main(int argc, char** argv) {
  warpdeck::Test test(argc > 1 ? strtoull(argv[1], nullptr, 10) : 0, argc > 2 ? atoi(argv[2]) : -1);
  check(test);
  warpdeck::say("end\n");
}
