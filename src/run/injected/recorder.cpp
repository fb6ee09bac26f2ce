// The driver loads this library into a program whose CUDA_INJECTION64_PATH names it. It only
// listens: it makes no CUDA call, so the program's results and error state stay as they were.
//
// Each process writes two files of JSON in $WARPDECK_RECORDING, which format.rs reads. NAME.log
// grows by a line for each of the first launches and copies. NAME.sum holds the totals and the
// failures. The kernels that the file `own` names, one a line, have a list of their own.
#include <cupti.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "json.h"
#include "names.h"

namespace {

const size_t LISTED = 10000;  // Later launches and copies only add to the totals.
const size_t MOST_FAILURES = 100;
const int MOST_PROMPT_SAVES = 64;  // A failure in a long loop must not cost a write each time.
const int DEPTH = 48;
const size_t BUFFER_BYTES = 256 << 10;
const unsigned SECONDS_BETWEEN_SAVES = 1;

using Stack = std::vector<void*>;

struct Total {
  uint64_t count, nanoseconds, bytes;
};

struct Failure {
  string function, details;
  int code;
  Stack stack, fetched_at;
  uint64_t count, fetched;
};

struct Recording {
  std::mutex mutex, flushing;
  pid_t process = getpid();
  string name, trouble, unwritten;
  int log = -1, prompt_saves = 0;
  bool changed = false, ended = false, context_lost = false;
  std::atomic<size_t> calls{0};
  std::map<Stack, size_t> sites;
  std::map<uint32_t, size_t> site_of_call;
  std::map<std::pair<string, string>, Total> totals;
  std::vector<Failure> failures;
  std::set<string> own_names;
  std::map<string, bool> is_own;
  uint64_t listed[2] = {}, dropped = 0, first = UINT64_MAX, last = 0;
};

// Never destroyed: the runtime still calls back while the process exits.
Recording* recording;
// The failure that cudaGetLastError would return to this thread.
thread_local int last_failure = -1;

Stack stack_here() {
  void* frames[DEPTH];
  return Stack(frames, frames + backtrace(frames, DEPTH));
}

// Each frame as a file, and the address that its line table has for the call.
string frames(const Stack& stack) {
  char program[4096] = "";
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = 0;
  Dl_info own, info;
  dladdr(&recording, &own);
  string items;
  for (void* address : stack) {
    link_map* file;
    if (!dladdr1(address, &info, (void**)&file, RTLD_DL_LINKMAP)) continue;
    if (info.dli_fbase == own.dli_fbase) continue;
    items += ",[" + quoted(*file->l_name ? file->l_name : program) + "," +
             std::to_string((uintptr_t)address - 1 - file->l_addr) + "]";
  }
  return array(items);
}

string summary(const Recording& r) {
  string totals, failures;
  for (auto& entry : r.totals) {
    const Total& total = entry.second;
    totals += "," + object(field("kind", quoted(entry.first.first)) +
                           field("symbol", quoted(entry.first.second)) +
                           field("count", total.count) + field("nanoseconds", total.nanoseconds) +
                           field("bytes", total.bytes));
  }
  for (const Failure& failure : r.failures) {
    failures += "," + object(field("function", quoted(failure.function)) +
                             field("code", failure.code) + field("count", failure.count) +
                             field("fetched", failure.fetched) + failure.details +
                             field("stack", frames(failure.stack)) +
                             field("fetched_at", frames(failure.fetched_at)));
  }
  return object(field("version", 1) + field("ended", r.ended ? "true" : "false") +
                field("trouble", quoted(r.trouble)) + field("dropped", r.dropped) +
                field("first", std::min(r.first, r.last)) + field("last", r.last) +
                field("totals", array(totals)) + field("failures", array(failures)));
}

// The caller holds the lock.
void save(Recording& r) {
  if (!write_all(r.log, r.unwritten)) r.trouble = strerror(errno);
  r.unwritten.clear();
  r.changed = false;
  replace_file(r.name + ".sum", summary(r));
}

void save_soon(Recording& r) {
  r.changed = true;
  if (r.ended || r.prompt_saves++ < MOST_PROMPT_SAVES) save(r);
}

bool gives_work(const char* function) {
  return strstr(function, "Launch") || starts(function, "cudaMemcpy") ||
         starts(function, "cudaMemset");
}

void note_site(Recording& r, uint32_t call) {
  Stack stack = stack_here();
  Lock lock(r.mutex);
  // The driver's call inside the runtime's has the same number.
  if (r.site_of_call.count(call)) return;
  auto site = r.sites.emplace(stack, r.sites.size());
  if (site.second) r.unwritten += object(field("site", frames(stack))) + "\n";
  r.site_of_call[call] = site.first->second;
  r.calls++;
}

// What the failed call asked for.
string details(const CUpti_CallbackData& call) {
  const char* function = call.functionName + strspn(call.functionName, "_");
  string launch;
  if (starts(function, "cudaLaunchKernelEx")) {
#if CUDART_VERSION >= 11080
    auto* config = ((cudaLaunchKernelExC_v11060_params*)call.functionParams)->config;
    if (config) launch = launch_fields(config->gridDim, config->blockDim, config->dynamicSmemBytes);
#endif
  } else if (starts(function, "cudaLaunchKernel") ||
             (starts(function, "cudaLaunchCooperativeKernel") && !strstr(function, "Multi"))) {
    auto* asked = (cudaLaunchKernel_v7000_params*)call.functionParams;
    launch = launch_fields(asked->gridDim, asked->blockDim, asked->sharedMem);
  } else if (!strcmp(function, "cudaMalloc")) {
    return field("bytes", ((cudaMalloc_v3020_params*)call.functionParams)->size);
  }
  if (launch.empty()) return launch;
  return field("launch", object(launch)) +
         field("symbol", quoted(call.symbolName ? call.symbolName : ""));
}

// After these, every call fails in the same way.
bool is_sticky(int code) {
  return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719);
}

void note_failure(Recording& r, const CUpti_CallbackData& call, int code) {
  Stack stack = stack_here();
  Lock lock(r.mutex);
  if (is_sticky(code) && r.context_lost) return;
  r.context_lost = is_sticky(code);
  auto same = std::find_if(r.failures.begin(), r.failures.end(), [&](const Failure& other) {
    return other.code == code && other.stack == stack;
  });
  size_t index = same - r.failures.begin();
  last_failure = index < MOST_FAILURES ? index : -1;
  if (last_failure < 0) return;
  if (index == r.failures.size()) {
    r.failures.push_back({call.functionName, details(call), code, stack, {}, 0, 0});
    r.prompt_saves = 0;
  }
  r.failures[index].count++;
  save_soon(r);
}

void note_fetch(Recording& r) {
  if (last_failure < 0) return;
  Stack stack = stack_here();
  Lock lock(r.mutex);
  r.failures[last_failure].fetched++;
  r.failures[last_failure].fetched_at = stack;
  last_failure = -1;
  save_soon(r);
}

bool returns_error_code(const char* function) {
  return !starts(function, "cudaGetError") && !starts(function, "cudaCreateChannelDesc");
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId, const void* data) {
  Recording& r = *recording;
  auto& call = *(const CUpti_CallbackData*)data;
  KeepErrno kept;
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (r.calls < LISTED && gives_work(call.functionName)) note_site(r, call.correlationId);
    return;
  }
  if (domain != CUPTI_CB_DOMAIN_RUNTIME_API || !call.functionReturnValue) return;
  int code = *(const cudaError_t*)call.functionReturnValue;
  if (code == cudaSuccess || code == cudaErrorNotReady || code == cudaErrorCudartUnloading) return;
  if (getpid() != r.process || !returns_error_code(call.functionName)) return;
  if (strstr(call.functionName, "LastError")) {
    note_fetch(r);
  } else {
    note_failure(r, call, code);
  }
}

// A training run's libraries would fill the list long before its own kernels have all run.
bool is_own(Recording& r, const char* symbol) {
  if (r.own_names.empty()) return false;
  auto known = r.is_own.emplace(symbol, false);
  if (known.second) known.first->second = r.own_names.count(bare_name(symbol));
  return known.first->second;
}

template <class Work, class Fields>
void note_work(Recording& r, const Work& work, const char* kind, const char* symbol, uint64_t bytes,
               Fields more) {
  // What the program did not wait for has no times.
  if (work.start == 0 || work.end < work.start) {
    r.dropped++;
    return;
  }
  Total& total = r.totals[{kind, symbol}];
  total = {total.count + 1, total.nanoseconds + (work.end - work.start), total.bytes + bytes};
  r.first = std::min<uint64_t>(r.first, work.start);
  r.last = std::max<uint64_t>(r.last, work.end);
  if (r.listed[is_own(r, symbol)]++ >= LISTED) return;
  auto site = r.site_of_call.find(work.correlationId);
  string fields = field("kind", quoted(kind)) + field("symbol", quoted(symbol)) +
                  field("start", work.start) + field("end", work.end) +
                  field("device", work.deviceId) + field("stream", work.streamId) +
                  field("bytes", bytes) + more();
  if (site != r.site_of_call.end()) fields += field("site", site->second);
  r.unwritten += object(field("work", object(fields))) + "\n";
}

const char* direction(int kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "copy_to_device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "copy_to_host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "copy_on_host";
    default: return "copy_on_device";
  }
}

// CUPTI's newer records only add fields after those of the old ones that are read here.
void note_activity(Recording& r, const CUpti_Activity* record) {
  auto nothing = [] { return string(); };
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    auto& k = *(const CUpti_ActivityKernel4*)record;
    note_work(r, k, "kernel", k.name ? k.name : "", 0, [&] {
      dim3 grid(k.gridX, k.gridY, k.gridZ), block(k.blockX, k.blockY, k.blockZ);
      size_t shared = k.staticSharedMemory + k.dynamicSharedMemory;
      return field("launch", object(launch_fields(grid, block, shared)));
    });
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    auto& copy = *(const CUpti_ActivityMemcpy*)record;
    note_work(r, copy, direction(copy.copyKind), "", copy.bytes, nothing);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    auto& copy = *(const CUpti_ActivityMemcpy2*)record;
    note_work(r, copy, "copy_to_peer", "", copy.bytes, nothing);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    auto& fill = *(const CUpti_ActivityMemset*)record;
    note_work(r, fill, "fill", "", fill.bytes, nothing);
  }
}

void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = (uint8_t*)malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t, size_t used) {
  Recording& r = *recording;
  size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  Lock lock(r.mutex);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) note_activity(r, record);
  r.dropped += dropped;
  r.changed = true;
  free(buffer);
}

// So that a program that is stopped, or crashes, loses only its last second.
void* keep_saving(void*) {
  for (Recording& r = *recording;;) {
    sleep(SECONDS_BETWEEN_SAVES);
    Lock flushing(r.flushing);
    if (r.ended) return nullptr;
    cuptiActivityFlushAll(0);
    Lock lock(r.mutex);
    if (r.changed) save(r);
  }
}

void finish() {
  Recording& r = *recording;
  if (getpid() != r.process) return;
  Lock flushing(r.flushing);
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  Lock lock(r.mutex);
  r.ended = true;
  save(r);
}

// CUPTI's usual ten megabytes of pinned memory slow a short program's start. It adds more as needed.
void start_small() {
  size_t size = sizeof(size_t), bytes = 512 << 10, buffers = 1;
  cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, &size, &bytes);
  cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, &size, &buffers);
}

CUptiResult listen() {
  CUpti_SubscriberHandle subscriber;
  CUptiResult result = cuptiSubscribe(&subscriber, on_call, nullptr);
  if (!result) result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  // Libraries such as cuBLAS launch through the driver.
  if (!result) {
    result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                                 CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  }
  start_small();
  if (!result) result = cuptiActivityRegisterCallbacks(lend_buffer, read_buffer);
  for (auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                    CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    if (!result) result = cuptiActivityEnable(kind);
  }
  return result;
}

// The program's signals must go to its own threads.
void start_saving() {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, nullptr, keep_saving, nullptr) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

extern "C" int InitializeInjection() {
  KeepErrno kept;
  const char* folder = getenv("WARPDECK_RECORDING");
  if (!folder || recording) return 1;
  string log = string(folder) + "/XXXXXX.log";
  int file = mkostemps(&log[0], strlen(".log"), O_CLOEXEC);
  if (file < 0) return 1;
  Recording& r = *(recording = new Recording);
  r.log = file;
  r.name = log.substr(0, log.size() - strlen(".log"));
  std::ifstream own(string(folder) + "/own");
  for (string name; own >> name;) r.own_names.insert(name);
  if (CUptiResult result = listen()) {
    const char* name = "an unknown error";
    cuptiGetResultString(result, &name);
    r.trouble = name;
  }
  atexit(finish);
  start_saving();
  return 1;
}
