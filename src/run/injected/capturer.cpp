// The driver loads this library in place of the recorder. It waits for one launch of one kernel,
// saves all that the launch starts from and what it leaves, and ends the process.
//
// It writes in $WARPDECK_CAPTURE, which run/capture/format.rs reads. `kernels` has a line for each
// kernel seen, and `count` a byte for each launch of the wanted one, by any process. The launch
// itself goes in `launch`.
#include <cupti.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <atomic>

#include "images.h"
#include "memory.h"
#include "names.h"

namespace {

struct Launch {
  CUfunction function;
  dim3 grid, block;
  unsigned shared;
  CUstream stream;
  void **arguments, **extra;
  bool is_cooperative;
};

struct Capture {
  string folder, wanted;
  uint64_t nth, limit;
  std::mutex mutex;
  std::map<string, bool> is_wanted;
  std::atomic<bool> is_frozen{false};
  Images images;
  // Of the launch that is being saved.
  Ranges saved[2];
  string fields;
};

// Never destroyed: the runtime still calls back while the process exits.
Capture* capture;
thread_local bool is_in_callback, is_capturing;

// Returns the file's new length.
uint64_t append(const char* name, const string& text) {
  string path = capture->folder + "/" + name;
  int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  off_t length = write_all(file, text) ? lseek(file, 0, SEEK_CUR) : 0;
  close(file);
  return length;
}

bool is_wanted(const string& symbol) {
  Lock lock(capture->mutex);
  auto known = capture->is_wanted.find(symbol);
  if (known != capture->is_wanted.end()) return known->second;
  append("kernels", symbol + "\n");
  return capture->is_wanted[symbol] = is_named(symbol, capture->wanted);
}

string in_launch(const string& name) { return capture->folder + "/launch/" + name; }

Trouble cannot_write() { return Trouble(string("its files cannot be written: ") + strerror(errno)); }

void save_file(const string& name, const string& bytes) {
  if (!replace_file(in_launch(name), bytes)) throw cannot_write();
}

const char* const KINDS[] = {"buffer", "segment"};

void save_memory(const char* when) {
  for (int kind = 0; kind < 2; kind++) {
    for (auto& range : capture->saved[kind]) {
      string path = in_launch(KINDS[kind] + std::to_string(range.first) + "." + when);
      int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
      read_device({range.first, range.second}, [&](const string& chunk) {
        if (!write_all(file, chunk)) throw cannot_write();
      });
      if (close(file)) throw cannot_write();
    }
  }
}

string ranges_json(const Ranges& ranges) {
  string items;
  for (auto& range : ranges) {
    items += "," + object(field("address", range.first) + field("size", range.second));
  }
  return array(items);
}

string bytes_json(const string& bytes) {
  string items;
  for (unsigned char byte : bytes) items += "," + std::to_string(byte);
  return array(items);
}

std::vector<string> arguments_of(const Launch& launch) {
  const char* packed = nullptr;
  for (void** option = launch.extra; option && *option != CU_LAUNCH_PARAM_END; option += 2) {
    if (*option == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = (const char*)option[1];
  }
  std::vector<string> arguments;
  for (size_t index = 0, offset, size;; index++) {
    CUresult result = driver("cuFuncGetParamInfo", launch.function, index, &offset, &size);
    if (result == CUDA_ERROR_NOT_SUPPORTED) throw Trouble("that needs a driver for CUDA 12.4 or later");
    if (result || (!packed && !launch.arguments)) return arguments;
    arguments.emplace_back(packed ? packed + offset : (const char*)launch.arguments[index], size);
  }
}

string variables_json(CUmodule module, Reach& reach) {
  string items;
  for (const string& name : capture->images.variable_names()) {
    Range range;
    // The compiler's own, such as the texts of printf, never change.
    if (name.find('$') != string::npos || name[0] == '.' || starts(name.c_str(), "__unnamed_")) continue;
    if (driver("cuModuleGetGlobal_v2", &range.address, &range.size, module, name.c_str())) continue;
    if (!range.size) continue;
    reach.add(range);
    items += "," + object(field("name", quoted(name)) + field("address", range.address));
  }
  return array(items);
}

[[noreturn]] void end(const char* outcome, const string& json) {
  replace_file(in_launch("outcome"), object(field(outcome, json)));
  fflush(nullptr);
  _exit(0);
}

void before_launch(Launch launch, const string& symbol) {
  mkdir(in_launch("").c_str(), 0700);
  Reach reach(live_tensors(in_launch("")));
  capture->is_frozen = is_capturing = true;
  require(driver("cuCtxSynchronize"), "an earlier kernel had faulted");
  // The runtime passes a kernel that belongs to no context yet.
  CUfunction loaded;
  CUmodule module;
  if (driver("cuFuncGetModule", &module, launch.function)) {
    require(driver("cuKernelGetFunction", &loaded, launch.function), "the kernel cannot be loaded");
    launch.function = loaded;
    require(driver("cuFuncGetModule", &module, loaded), "the kernel's module is not known");
  }
  driver("cuFuncLoad", launch.function);
  save_file("image", capture->images.of(launch.function, module, symbol).bytes());
  string variables = variables_json(module, reach), arguments;
  for (const string& argument : arguments_of(launch)) {
    reach.follow_pointers_in(argument);
    arguments += "," + bytes_json(argument);
  }
  reach.follow_to_the_end();
  uint64_t size = total_size(reach.buffers);
  if (size > capture->limit) end("too_large", std::to_string(size));
  capture->saved[0] = reach.buffers;
  if (size + total_size(reach.segments) <= capture->limit) capture->saved[1] = reach.segments;
  save_memory("before");
  int sm = 0;
  driver("cuFuncGetAttribute", &sm, CU_FUNC_ATTRIBUTE_BINARY_VERSION, launch.function);
  capture->fields = field("symbol", quoted(symbol)) + field("sm", sm) +
                    field("is_cooperative", launch.is_cooperative ? "true" : "false") +
                    field("launch", object(launch_fields(launch.grid, launch.block, launch.shared))) +
                    field("arguments", array(arguments)) + field("variables", variables) +
                    field("buffers", ranges_json(capture->saved[0])) +
                    field("segments", ranges_json(capture->saved[1]));
  // A kernel that never ends is worth having too.
  string unfinished = field("failure", quoted("it had not finished when the program was stopped"));
  save_file("outcome", object(field("saved", object(capture->fields + unfinished))));
}

void after_launch(CUresult result) {
  if (!result) result = driver("cuCtxSynchronize");
  if (!result) save_memory("after");
  string failure = result ? field("failure", quoted(error_text(result))) : "";
  end("saved", object(capture->fields + failure));
}

bool read_launch(const CUpti_CallbackData& call, Launch& launch) {
  if (starts(call.functionName, "cuLaunchKernelEx")) {
#if CUDA_VERSION >= 11080
    auto& asked = *(const cuLaunchKernelEx_params*)call.functionParams;
    if (!asked.config) return false;
    auto& c = *asked.config;
    launch = {asked.f, {c.gridDimX, c.gridDimY, c.gridDimZ}, {c.blockDimX, c.blockDimY, c.blockDimZ},
              c.sharedMemBytes, c.hStream, asked.kernelParams, asked.extra, false};
    for (unsigned index = 0; index < c.numAttrs; index++) {
      auto& attribute = c.attrs[index];
      launch.is_cooperative |= attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative;
    }
    return true;
#endif
  }
  // A cooperative launch has the same parameters, but for the last.
  bool is_plain = starts(call.functionName, "cuLaunchKernel");
  if (!is_plain && (!starts(call.functionName, "cuLaunchCooperativeKernel") ||
                    strstr(call.functionName, "Multi"))) {
    return false;
  }
  auto& p = *(const cuLaunchKernel_params*)call.functionParams;
  launch = {p.f, {p.gridDimX, p.gridDimY, p.gridDimZ}, {p.blockDimX, p.blockDimY, p.blockDimZ},
            p.sharedMemBytes, p.hStream, p.kernelParams, is_plain ? p.extra : nullptr, !is_plain};
  return true;
}

void on_entry(const CUpti_CallbackData& call) {
  // No other thread may change the memory meanwhile, and the process ends afterwards.
  while (capture->is_frozen) pause();
  Launch launch;
  if (!read_launch(call, launch) || !call.symbolName || !is_wanted(call.symbolName)) return;
  CUstreamCaptureStatus graph = CU_STREAM_CAPTURE_STATUS_NONE;
  if (launch.stream) driver("cuStreamIsCapturing", launch.stream, &graph);
  if (graph != CU_STREAM_CAPTURE_STATUS_NONE) {
    append("graph", "x");
  } else if (append("count", "x") == capture->nth) {
    before_launch(launch, call.symbolName);
  }
}

void on_module(const CUpti_ResourceData& resource) {
  const char* cubin = ((const CUpti_ModuleResourceData*)resource.resourceDescriptor)->pCubin;
  for (const string& symbol : symbols(cubin, STT_FUNC)) {
    if (is_named(symbol, capture->wanted)) return capture->images.note_cubin(cubin);
  }
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId, const void* data) {
  KeepErrno kept;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) return on_module(*(const CUpti_ResourceData*)data);
  if (is_in_callback) return;
  is_in_callback = true;
  auto& call = *(const CUpti_CallbackData*)data;
  try {
    if (call.callbackSite == CUPTI_API_ENTER) {
      if (!is_capturing) on_entry(call);
    } else if (is_capturing) {
      if (starts(call.functionName, "cuLaunch")) after_launch(*(CUresult*)call.functionReturnValue);
    } else if (call.functionParams && *(CUresult*)call.functionReturnValue == CUDA_SUCCESS) {
      capture->images.note_call(call.functionName, call.functionParams);
    }
  } catch (const std::exception& trouble) {
    end("trouble", quoted(trouble.what()));
  }
  is_in_callback = false;
}

CUptiResult listen() {
  CUpti_SubscriberHandle subscriber;
  CUptiResult result = cuptiSubscribe(&subscriber, on_call, nullptr);
  if (!result) result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  if (result) return result;
  return cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

}  // namespace

extern "C" int InitializeInjection() {
  KeepErrno kept;
  const char *folder = getenv("WARPDECK_CAPTURE"), *kernel = getenv("WARPDECK_CAPTURE_KERNEL");
  const char *nth = getenv("WARPDECK_CAPTURE_NTH"), *limit = getenv("WARPDECK_CAPTURE_LIMIT");
  if (!folder || !kernel || !nth || !limit || capture) return 1;
  capture = new Capture;
  capture->folder = folder;
  capture->wanted = kernel;
  capture->nth = strtoull(nth, nullptr, 10);
  capture->limit = strtoull(limit, nullptr, 10);
  if (CUptiResult result = listen()) {
    const char* name = "an unknown error";
    cuptiGetResultString(result, &name);
    mkdir(in_launch("").c_str(), 0700);
    end("trouble", quoted(string("CUPTI cannot listen: ") + name));
  }
  return 1;
}
