// What an exercise's check.cu is written against. It is compiled before the student's file.
//
// Usage: PROGRAM [SEED [CASE [FROM UNTIL VARIED [FEED]]]]. By itself it prints each case and whether
// it was right. For the checker, it adds events to the file that WARPDECK_EVENTS names, and judges
// nothing. Every header here is compiled at every check.
#pragma once
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

// Parts the cases in the list of launches.
__global__ void warpdeck_next_case() {}
// Its name tells the emulator that `volatile` excuses no race.
extern "C" __global__ void warpdeck_volatile_is_plain() {}

namespace warpdeck {

static FILE* const events = [] {
  const char* path = getenv("WARPDECK_EVENTS");
  FILE* file = path ? fopen(path, "a") : nullptr;
  // The emulator writes there too, so each event must be one write.
  if (file) setvbuf(file, nullptr, _IONBF, 0);
  unsetenv("WARPDECK_EVENTS");
  return file;
}();

// A folder with what each `upload` sent when the check ran by itself. Where there is one, the
// host's twins hold decoys, so that nothing in this process works out the expected values.
static const char* feed;
static int case_number = -1;
[[maybe_unused]] static int uploads;

// An event is a line of fields with tabs between them. The last counts the bytes that follow.
static void say(const void* bytes, size_t count, const char* format, ...) {
  const int most = 2000;
  char* event = (char*)malloc(most + 30 + count);
  va_list values;
  va_start(values, format);
  vsnprintf(event, most, format, values);
  va_end(values);
  if (events) {
    char* end = event + strlen(event);
    end += snprintf(end, 30, "\t%zu\n", count);
    if (count) memcpy(end, bytes, count);
    fwrite(event, 1, end + count - event, events);
  } else {
    puts(event);
  }
  free(event);
}

static void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  say(nullptr, 0, "error\t%s", cudaGetErrorString(error));
  exit(1);
}

inline int blocks_for(int items, int each) { return (items + each - 1) / each; }

template <class T>
auto number(const T& value, int) -> decltype(double(value)) { return double(value); }
// A structure has no number to show.
template <class T>
double number(const T&, long) { return nan(""); }

// What stands for the solution's host functions where the check runs by itself.
inline void given(double value) { say(nullptr, 0, "given\t%.17g", value); }
template <class T>
void given(T* pointer) {
  cudaPointerAttributes found;
  bool is_cudas = !cudaPointerGetAttributes(&found, (const void*)pointer) && found.type;
  say(nullptr, 0, is_cudas || !pointer ? "given\tpointer" : "shared");
}
template <class... T>
void called(T... values) { (void)std::initializer_list<int>{(given(values), 0)...}; }

enum class Home { device, pinned };

// An array that the solution gets, and its twin on the host, which [] gives.
template <class T>
struct Array {
  const char* name;
  int size;
  T* host;
  T* device;
  Home home;

  Array(const char* name, int size, Home home = Home::device)
      : name(name), size(size), host(new T[size]()), home(home) {
    require(home == Home::pinned ? cudaMallocHost(&device, bytes()) : cudaMalloc(&device, bytes()));
  }
  Array(Array&& other)
      : name(other.name), size(other.size), host(other.host), device(other.device), home(other.home) {
    other.host = other.device = nullptr;
  }
  ~Array() {
    delete[] host;
    if (device) home == Home::pinned ? cudaFreeHost(device) : cudaFree(device);
  }
  T& operator[](int i) { return host[i]; }
  T* gpu() const { return device; }
  T* pinned() const { return device; }
  size_t bytes() const { return size * sizeof(T); }

  // Says that it is a matrix, for the picture of a failed case.
  void rows_of(int width) {
    if (events) say(nullptr, 0, "columns\t%s\t%d", name, width);
  }

  void upload() {
    if (!feed) return send(host, "made");
    char path[5000];
    snprintf(path, sizeof path, "%s/%d-%d", feed, case_number, uploads++);
    T* real = new T[size]();
    FILE* file = fopen(path, "rb");
    if (!file || fread(real, 1, bytes(), file) != bytes()) exit(1);
    fclose(file);
    send(real, "made");
    delete[] real;
  }

  // The event has the values as doubles, and then as they are.
  void send(const T* values, const char* origin) {
    require(cudaMemcpy(device, values, bytes(), cudaMemcpyDefault));
    if (!events) return;
    double* both = (double*)malloc(size * sizeof(double) + bytes());
    for (int i = 0; i < size; i++) both[i] = number(values[i], 0);
    memcpy(both + size, values, bytes());
    say(both, size * sizeof(double) + bytes(), "input\t%s\t%s\t%s\t%d", name, origin,
        home == Home::pinned ? "pinned" : "device", size);
    free(both);
  }
};

class Test {
 public:
  Test(int count, char** words) {
    seed = count > 1 ? strtoull(words[1], nullptr, 10) : 0;
    if (count > 2 && atoi(words[2]) >= 0) from = atoi(words[2]), until = from + 1, is_alone = true;
    if (count > 5) from = atoi(words[3]), until = atoi(words[4]), is_varied = atoi(words[5]);
    if (count > 6) feed = words[6];
  }

  // Starts a case, named as by printf. False means that it is to be skipped.
  bool begin(const char* format, ...) {
    char name[200];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    case_number++, uploads = 0;
    if (case_number < from || case_number >= until) {
      if (events) say(nullptr, 0, "skipped\t%s", name);
      return false;
    }
    state = seed * 1000003 + case_number;
    other_state = ~state;
    say(nullptr, 0, "case\t%s", name);
    if (events && !is_alone) {
      putchar('\f');
      warpdeck_next_case<<<1, 1>>>();
    }
    return true;
  }

  // A whole number from low to high, both included.
  int random(int low, int high) { return draw(state, low, high); }

  // Whole numbers, so that sums of floats are exact in any order.
  template <class T>
  Array<T> input(const char* name, int size, int low = 1, int high = 99, Home home = Home::device) {
    Array<T> array(name, size, home);
    for (int i = 0; i < size; i++) array[i] = random(low, high);
    for (int i = 0; i < size && is_varied; i++) array[i] = draw(other_state, low, high);
    array.send(array.host, "drawn");
    for (int i = 0; i < size && feed; i++) array[i] = draw(other_state, low, high);
    return array;
  }

  // NaN or -1 on the GPU, so that an element left alone is never right by luck. Zero on the host.
  template <class T>
  Array<T> output(const char* name, int size, Home home = Home::device) {
    Array<T> array(name, size, home);
    if (home == Home::pinned) memset(array.device, 0xFF, array.bytes());
    else require(cudaMemset(array.device, 0xFF, array.bytes()));
    return array;
  }

  // The same, in pinned host memory, for a solution that makes its own copies.
  template <class T>
  Array<T> pinned_input(const char* name, int size, int low = 1, int high = 99) {
    return input<T>(name, size, low, high, Home::pinned);
  }
  template <class T>
  Array<T> pinned_output(const char* name, int size) { return output<T>(name, size, Home::pinned); }

  // A wrong result gets this advice if each element i of the array is value(i).
  template <class T, class F>
  void mistake(Array<T>& array, const char* advice, F value) {
    if (!events) return;
    double* values = new double[array.size];
    for (int i = 0; i < array.size; i++) values[i] = double(T(value(i)));
    say(values, array.size * sizeof(double), "mistake\t%s\t%s", array.name, advice);
    delete[] values;
  }

  // The case fails unless the GPU's array now equals the host's, to within a relative tolerance.
  template <class T>
  void expect(Array<T>& array, double tolerance = 0) {
    require(cudaGetLastError());
    const int size = array.size;
    T* got = new T[size]();
    double* values = new double[2 * size]();
    // Pinned memory is read before any wait of ours, since the solution had to wait itself.
    if (array.home == Home::pinned)
      for (int i = 0; i < size; i++) values[i] = double(array.device[i]);
    require(cudaMemcpy(got, array.device, array.bytes(), cudaMemcpyDefault));
    for (int i = 0; i < size; i++) {
      if (array.home == Home::device) values[i] = double(got[i]);
      values[size + i] = double(array[i]);
    }
    if (events)
      say(values, 2 * size * sizeof(double), "compare\t%s\t%llu\t%.17g", array.name,
          (unsigned long long)array.device, tolerance);
    else
      compare(array.name, values, values + size, size, tolerance);
    delete[] got;
    delete[] values;
  }

  // Budgets for all of this case's launches together.
  void at_most(const char* measure, int limit, const char* advice) {
    say(nullptr, 0, "at_most\t%s\t%d\t%s", measure, limit, advice);
  }
  void at_least(const char* measure, int limit, const char* advice) {
    say(nullptr, 0, "at_least\t%s\t%d\t%s", measure, limit, advice);
  }

 private:
  unsigned long long seed, state = 0, other_state = 1;
  int from = 0, until = 1 << 30;
  bool is_alone = false, is_varied = false;

  static int draw(unsigned long long& state, int low, int high) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return low + (long long)((state >> 32) % (1LL + high - low));
  }

  static void compare(const char* name, double* got, double* wanted, int size, double tolerance) {
    for (int i = 0; i < size; i++) {
      if (got[i] == wanted[i] || fabs(got[i] - wanted[i]) <= tolerance * fmax(1.0, fabs(wanted[i])))
        continue;
      printf("wrong\t%s[%d] should be %.9g, but is %.9g\n", name, i, wanted[i], got[i]);
      exit(1);
    }
    puts("right");
  }
};

}  // namespace warpdeck

void check(warpdeck::Test& test);

int main(int argc, char** argv) {
  warpdeck::Test test(argc, argv);
  check(test);
  warpdeck::say(nullptr, 0, "end");
}
