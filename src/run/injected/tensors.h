// PyTorch cuts its tensors from large allocations. Only its allocator knows where each begins and ends.
#pragma once
#include <dlfcn.h>

#include <fstream>
#include <map>

#include "json.h"

namespace {

// A size for each address.
using Ranges = std::map<uint64_t, uint64_t>;

const char* const LIST_TENSORS = R"(
import os, sys
try:
    with open(os.environ["WARPDECK_CAPTURE"] + "/launch/tensors", "w") as out:
        for segment in sys.modules["torch"].cuda.memory_snapshot():
            address = segment["address"]
            for block in segment["blocks"]:
                if block["state"] != "inactive":
                    print(address, block.get("requested_size") or block["size"], file=out)
                address += block["size"]
except Exception:
    pass
)";

template <class Function>
Function* python(const char* name) {
  return (Function*)dlsym(RTLD_DEFAULT, name);
}

// Nothing, in a process that has no PyTorch. It takes Python's lock, so the caller must hold no other.
Ranges live_tensors(const string& folder) {
  auto is_running = python<int()>("Py_IsInitialized");
  if (!is_running || !is_running()) return {};
  int state = python<int()>("PyGILState_Ensure")();
  string script = "exec('''" + string(LIST_TENSORS) + "''', {})";
  python<int(const char*, void*)>("PyRun_SimpleStringFlags")(script.c_str(), nullptr);
  python<void(int)>("PyGILState_Release")(state);
  Ranges tensors;
  std::ifstream list(folder + "/tensors");
  for (uint64_t address, size; list >> address >> size;) tensors[address] = size;
  return tensors;
}

}  // namespace
