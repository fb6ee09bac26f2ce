// cuRAND's numbers for a seed: each kind, across calls, after an offset and after a new seed.
#include <curand.h>

#include "digest.h"

template <class T, class Generate> void show(const char* name, double tolerance, curandRngType_t type, Generate generate) {
  curandGenerator_t generator;
  OK(curandCreateGenerator(&generator, type)), OK(curandSetPseudoRandomGeneratorSeed(generator, 0x1234567890abcdefull));
  printf("\n%s %g", name, tolerance);
  auto next = [&](size_t count) {
    Array<T> values(count, 0);
    OK(generate(generator, values.data, count));
    auto all = values.parts();
    for (size_t i : {size_t(0), size_t(1), count / 2, count - 1}) printf(" %.17g", double(all[i]));
  };
  next(6), next(10000), next(2);
  OK(curandSetPseudoRandomGeneratorSeed(generator, 7)), next(8);
  OK(curandSetGeneratorOffset(generator, 262141)), next(8);
  OK(curandSetGeneratorOffset(generator, 1ull << 40)), next(8);
  OK(curandDestroyGenerator(generator));
}

int main() {
  for (auto type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    show<unsigned>("integers", 0, type, curandGenerate);
    show<float>("uniform", 0, type, curandGenerateUniform);
    show<double>("uniform_doubles", 0, type, curandGenerateUniformDouble);
    show<float>("normal", 2e-6, type, [](auto... all) { return curandGenerateNormal(all..., 1, 2); });
    show<double>("normal_doubles", 1e-14, type, [](auto... all) { return curandGenerateNormalDouble(all..., 1, 2); });
    show<float>("log_normal", 2e-6, type, [](auto... all) { return curandGenerateLogNormal(all..., 0.5, 0.25); });
    show<double>("log_normal_doubles", 1e-14, type, [](auto... all) { return curandGenerateLogNormalDouble(all..., 0.5, 0.25); });
    curandGenerator_t generator;
    float values[4];
    OK(curandCreateGeneratorHost(&generator, type)), OK(curandGenerateUniform(generator, values, 3));
    printf("\non_host 0 %.9g %.9g", values[0], values[2]);
    printf(" %d", curandGenerateNormal(generator, values, 3, 0, 1));
  }
  puts("");
}
