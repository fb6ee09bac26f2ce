// Each line that these programs print is a name, a tolerance and numbers. The tolerance is relative to the greatest of them.
#pragma once
#include <cuComplex.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#define OK(call) ((call) == 0 ? (void)0 : (printf("failed 0 %d\n", __LINE__), exit(1)))

template <class T> struct Parts { using Real = T; };
template <> struct Parts<cuComplex> { using Real = float; };
template <> struct Parts<cuDoubleComplex> { using Real = double; };

template <class T> T number(double re, double im) {
  typename Parts<T>::Real parts[] = {typename Parts<T>::Real(re), typename Parts<T>::Real(im)};
  return *(T*)parts;
}

// Numbers on the device that follow from a seed. Every `diagonal`th is large, which keeps a triangle from being singular.
template <class T> struct Array {
  using Real = typename Parts<T>::Real;
  T* data;
  size_t count;
  explicit Array(const std::vector<T>& values) : count(values.size()) {
    OK(cudaMalloc(&data, count * sizeof(T)));
    OK(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  Array(size_t count, unsigned seed, size_t diagonal = 0) : Array(seeded(count, seed, diagonal)) {}
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }
  operator T*() const { return data; }

  static std::vector<T> seeded(size_t count, unsigned seed, size_t diagonal) {
    auto next = [&] { return (int((seed = seed * 1664525 + 1013904223) >> 27) * 2 - 31) / 32.0; };
    std::vector<T> values;
    for (size_t i = 0; i < count; ++i) {
      double re = next() + (diagonal && i % diagonal == 0 ? 6 : 0);
      values.push_back(number<T>(re, next()));
    }
    return values;
  }
  std::vector<Real> parts() const {
    std::vector<Real> all(count * sizeof(T) / sizeof(Real));
    OK(cudaMemcpy(all.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return all;
  }
};

// A weighted sum, which any misplaced or wrong element changes.
template <class T> void digest(const Array<T>& array) {
  double sum = 0, index = 0;
  for (auto part : array.parts()) sum += double(part) * sin(++index * 1.7);
  printf(" %.15g", sum);
}

template <class T> void start(const char* name) { printf("\n%s %g", name, sizeof(typename Parts<T>::Real) == 8 ? 1e-11 : 3e-5); }
