// Stands in for libnvidia-ml.so.1 and libcuda.so.1, for hardware and faults that a test machine lacks.
//
// Every call reads the file that FAKE_GPUS names, so a test can change it while warpdeck runs.
// Its first line is the driver's and each other line a GPU's, as words of the form key=value.
// A key that is left out is a metric that the GPU lacks. Memory is in MiB.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

enum { OK = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, GPU_LOST = 15 };
constexpr uint64_t MIB = 1 << 20;
using Line = std::map<std::string, std::string>;

std::vector<Line> lines() {
  std::vector<Line> all;
  std::ifstream file(getenv("FAKE_GPUS"));
  for (std::string text; getline(file, text);) {
    std::istringstream words(text);
    all.emplace_back();
    for (std::string word; words >> word;)
      all.back()[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  return all;
}

long number(Line line, const char* key) { return atol(line[key].c_str()); }

// Lets a test count polls and contexts.
void note(const char* what) { std::ofstream(std::string(getenv("FAKE_GPUS")) + ".log", std::ios::app) << what << "\n"; }

// A handle is the GPU's line number, plus 100 for each MIG slot.
Line gpu(uintptr_t handle) { return lines().at(handle % 100); }
bool is_mig(uintptr_t handle) { return handle >= 100; }

int metric(uintptr_t handle, const char* key, unsigned scale, unsigned* out) {
  Line line = gpu(handle);
  if (line.count("lost")) return GPU_LOST;
  if (!line.count(key)) return NOT_SUPPORTED;
  *out = number(line, key) * scale;
  return OK;
}

// CUDA's devices, as line numbers: the driver's `cuda` key lists them, one digit each.
std::string cuda_order() { return lines()[0]["cuda"]; }

struct Memory { unsigned version; uint64_t total, reserved, free, used; };
struct Process { unsigned pid; uint64_t bytes; unsigned gpu_instance, compute_instance; };

// `pid=self` is the caller, which has this library mapped as a real CUDA program would. With
// `processes=N`, the pids count up from it.
template <class Record>
int processes(uintptr_t handle, unsigned* count, Record* out) {
  Line line = gpu(handle);
  unsigned room = *count, first = line["pid"] == "self" ? getpid() : number(line, "pid");
  *count = first ? number(line, "processes") ?: 1 : 0;
  if (*count > room) return INSUFFICIENT_SIZE;
  for (unsigned index = 0; index < *count; index++) {
    out[index] = {};
    (Process&)out[index] = {first + index, number(line, "held") * MIB, ~0u, ~0u};
  }
  return OK;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return number(lines()[0], "init"); }
int nvmlShutdown() { return OK; }
int nvmlSystemGetDriverVersion(char* out, unsigned) { return strcpy(out, "580.65.06"), OK; }
int nvmlSystemGetCudaDriverVersion_v2(int* out) { return *out = number(lines()[0], "release") ?: 13000, OK; }
int nvmlDeviceGetCount_v2(unsigned* out) { return *out = lines().size() - 1, OK; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t* out) {
  while (lines()[0].count("hang")) usleep(50000);
  if (index == 0) note("poll");
  return *out = index + 1, OK;
}

int nvmlDeviceGetName(uintptr_t handle, char* out, unsigned size) {
  Line line = gpu(handle);
  const char* name = line.count("name") ? line["name"].c_str() : "H100 80GB HBM3";
  return snprintf(out, size, "NVIDIA %s%s", name, is_mig(handle) ? " MIG 1g.10gb" : ""), OK;
}

int nvmlDeviceGetUUID(uintptr_t handle, char* out, unsigned size) {
  const char* kind = is_mig(handle) ? "MIG" : "GPU";
  return snprintf(out, size, "%s-%02x000000-0000-0000-0000-000000000000", kind, unsigned(handle - 1) % 256), OK;
}

int nvmlDeviceGetCudaComputeCapability(uintptr_t handle, int* major, int* minor) {
  int sm = number(gpu(handle), "sm") ?: 90;
  return *major = sm / 10, *minor = sm % 10, OK;
}

int nvmlDeviceGetComputeMode(uintptr_t handle, unsigned* out) { return *out = number(gpu(handle), "mode"), OK; }
int nvmlDeviceGetUtilizationRates(uintptr_t handle, unsigned* out) { return metric(handle, "util", 1, out); }
int nvmlDeviceGetTemperature(uintptr_t handle, int, unsigned* out) { return metric(handle, "temp", 1, out); }
int nvmlDeviceGetPowerUsage(uintptr_t handle, unsigned* out) { return metric(handle, "power", 1000, out); }
int nvmlDeviceGetEnforcedPowerLimit(uintptr_t, unsigned* out) { return *out = 700000, OK; }

int nvmlDeviceGetMemoryInfo_v2(uintptr_t handle, Memory* out) {
  unsigned used = 0;
  int result = metric(handle, "used", 1, &used);
  out->total = (is_mig(handle) ? 9984 : 81559) * MIB;
  out->used = used * MIB;
  out->reserved = number(gpu(handle), "reserved") * MIB;
  out->free = out->total - out->reserved - out->used;
  return result;
}

int nvmlDeviceGetMigMode(uintptr_t handle, unsigned* now, unsigned* next) { return *now = *next = gpu(handle).count("mig"), OK; }
int nvmlDeviceGetMaxMigDeviceCount(uintptr_t, unsigned* out) { return *out = 7, OK; }

int nvmlDeviceGetMigDeviceHandleByIndex(uintptr_t handle, unsigned slot, uintptr_t* out) {
  *out = handle + 100 * (slot + 1);
  return slot < number(gpu(handle), "mig") ? OK : NOT_FOUND;
}

int nvmlDeviceGetComputeRunningProcesses_v2(uintptr_t handle, unsigned* count, Process* out) {
  return processes(handle, count, out);
}

// Drivers 535.43 to 535.86 have a further field here, as nvml.h of CUDA 12.2.0 shows.
int nvmlDeviceGetComputeRunningProcesses_v3(uintptr_t handle, unsigned* count, void* out) {
  struct Longer : Process { uint64_t protected_bytes; };
  if (number(lines()[0], "release") == 12020) return processes(handle, count, (Longer*)out);
  return processes(handle, count, (Process*)out);
}

int cuInit(unsigned) { return note("cuInit"), cuda_order().empty() ? 100 : number(lines()[0], "cuinit"); }
int cuDriverGetVersion(int* out) { return *out = 13000, OK; }
int cuDeviceGetCount(int* out) { return *out = cuda_order().size(), OK; }
int cuDeviceGet(int* out, int ordinal) { return *out = cuda_order()[ordinal] - '0', OK; }
int cuDeviceGetName(char* out, int size, int device) { return nvmlDeviceGetName(device, out, size); }
int cuDeviceGetUuid(char* out, int device) { return memset(out, 0, 16), *out = device - 1, OK; }
int cuDeviceTotalMem_v2(size_t* out, int) { return *out = 81000 * MIB, OK; }
int cuDevicePrimaryCtxRetain(uintptr_t* out, int) { return note("retain"), *out = 1, OK; }
int cuDevicePrimaryCtxRelease_v2(int) { return note("release"), OK; }
int cuCtxSetCurrent(uintptr_t) { return OK; }
int cuMemGetInfo_v2(size_t* free, size_t* total) { return *free = 80000 * MIB, *total = 81000 * MIB, OK; }

int cuDeviceGetAttribute(int* out, int attribute, int) {
  std::map<int, int> known = {{1, 1024}, {2, 1024}, {3, 1024}, {4, 64}, {75, 9}, {97, 232448}};
  return *out = known[attribute], OK;
}

}  // extern "C"
