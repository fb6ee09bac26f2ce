// The code that a process gives the driver: fat binaries, cubins and PTX.
#pragma once
#include <cupti.h>
#include <elf.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "driver.h"

namespace {

const uint32_t FATBIN_WRAPPER = 0x466243b1, FATBIN = 0xba55ed50;

struct Image {
  // Where it lies in a loaded file, which saves copying the gigabyte that PyTorch has.
  const char* resident = nullptr;
  size_t size = 0;
  string copy;

  string bytes() const { return resident ? string(resident, size) : copy; }
};

template <class T>
T read_at(const char* address) {
  T value;
  memcpy(&value, address, sizeof value);
  return value;
}

size_t image_size(const char* code) {
  if (read_at<uint32_t>(code) == FATBIN) {
    return read_at<uint16_t>(code + 6) + read_at<uint64_t>(code + 8);
  }
  if (!starts(code, ELFMAG)) return strlen(code);
  auto elf = read_at<Elf64_Ehdr>(code);
  return std::max(elf.e_shoff + elf.e_shnum * elf.e_shentsize,
                  elf.e_phoff + elf.e_phnum * elf.e_phentsize);
}

Image image_at(const void* address) {
  auto code = (const char*)address;
  if (read_at<uint32_t>(code) == FATBIN_WRAPPER) code = read_at<const char*>(code + 8);
  Image image;
  image.size = image_size(code);
  Dl_info info;
  if (dladdr(code, &info)) {
    image.resident = code;
  } else {
    image.copy.assign(code, image.size);
  }
  return image;
}

Image image_in(const char* path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  Image image;
  image.copy = bytes.str();
  return image;
}

std::vector<string> symbols(const char* cubin, int type) {
  std::vector<string> names;
  if (!starts(cubin, ELFMAG)) return names;
  auto elf = read_at<Elf64_Ehdr>(cubin);
  auto section = [&](size_t index) {
    return read_at<Elf64_Shdr>(cubin + elf.e_shoff + index * elf.e_shentsize);
  };
  for (size_t index = 0; index < elf.e_shnum; index++) {
    Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB) continue;
    const char* texts = cubin + section(table.sh_link).sh_offset;
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      auto symbol = read_at<Elf64_Sym>(cubin + table.sh_offset + at);
      // NVIDIA has types of its own for data.
      int own = ELF64_ST_TYPE(symbol.st_info);
      if ((own >= STT_LOOS ? STT_OBJECT : own) == type) names.push_back(texts + symbol.st_name);
    }
  }
  return names;
}

class Images {
 public:
  // After a call of the driver that succeeded.
  void note_call(const char* function, const void* parameters) {
    // Each of these has the handle first, and then the code or its path.
    struct Load {
      void** handle;
      const char* code;
    };
    auto& load = *(const Load*)parameters;
    Lock lock(mutex);
    if (starts(function, "cuModuleLoadData") || starts(function, "cuModuleLoadFatBinary")) {
      modules[*load.handle] = before_linking(image_at(load.code));
    } else if (!strcmp(function, "cuModuleLoad")) {
      modules[*load.handle] = image_in(load.code);
    } else if (starts(function, "cuLibraryLoadData")) {
      libraries[*load.handle] = before_linking(image_at(load.code));
    } else if (starts(function, "cuLibraryLoadFromFile")) {
      libraries[*load.handle] = image_in(load.code);
    } else if (starts(function, "cuModuleUnload")) {
      modules.erase(load.handle);
    } else if (starts(function, "cuLibraryUnload")) {
      libraries.erase(load.handle);
    } else if (starts(function, "cuLinkAddData")) {
      auto& add = *(const cuLinkAddData_v2_params*)parameters;
      if (add.type == CU_JIT_INPUT_PTX) linking[add.state].assign((const char*)add.data, add.size);
    } else if (starts(function, "cuLinkComplete")) {
      auto& link = *(const cuLinkComplete_params*)parameters;
      if (linking.count(link.state)) linked[image_at(*link.cubinOut).copy] = linking[link.state];
      linking.erase(link.state);
    }
  }

  // The driver has loaded this machine code, and it has a kernel that is wanted.
  void note_cubin(const char* cubin) {
    Lock lock(mutex);
    for (const string& name : symbols(cubin, STT_OBJECT)) variables.insert(name);
  }

  // Names that the kernel's module may have.
  std::set<string> variable_names() {
    Lock lock(mutex);
    return variables;
  }

  // Several modules may each have a kernel of one name, as those of Triton do.
  Image of(CUfunction function, CUmodule module, const string& symbol) {
    Lock lock(mutex);
    if (modules.count(module)) return modules[module];
    for (auto& library : libraries) {
      void* kernel;
      CUfunction loaded;
      if (driver("cuLibraryGetKernel", &kernel, library.first, symbol.c_str())) continue;
      if (!driver("cuKernelGetFunction", &loaded, kernel) && loaded == function) return library.second;
    }
    return {};
  }

 private:
  Image before_linking(Image image) {
    auto ptx = linked.find(image.copy);
    if (ptx != linked.end()) image.copy = ptx->second;
    return image;
  }

  std::mutex mutex;
  std::map<void*, Image> modules, libraries;
  std::map<CUlinkState, string> linking;
  std::map<string, string> linked;
  std::set<string> variables;
};

}  // namespace
