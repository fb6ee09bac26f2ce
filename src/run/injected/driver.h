// The driver's functions, found when first called: a login node has no driver to link with, and
// an older one lacks some.
#pragma once
#include <cuda.h>
#include <dlfcn.h>

#include <stdexcept>

#include "json.h"

namespace {

// Every argument must have the size of the function's own parameter.
template <class... Arguments>
CUresult driver(const char* name, Arguments... arguments) {
  static void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  auto function = library ? (CUresult(*)(Arguments...))dlsym(library, name) : nullptr;
  return function ? function(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
}

string error_text(CUresult result) {
  const char* text = nullptr;
  driver("cuGetErrorString", result, &text);
  return text ? text : "an unknown error";
}

// It ends the capture, with words for the user.
using Trouble = std::runtime_error;

void require(CUresult result, const string& otherwise) {
  if (result) throw Trouble(otherwise + " (CUDA says \"" + error_text(result) + "\")");
}

}  // namespace
