// The part of cuRAND's host API that warpdeck's emulator has. It stands in where the toolkit lacks NVIDIA's header.
#ifndef CURAND_H_
#define CURAND_H_
#include <cuda_runtime_api.h>
#ifdef __cplusplus
extern "C" {
#endif

typedef enum curandStatus {
  CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED, CURAND_STATUS_ALLOCATION_FAILED,
  CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE, CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE = 201, CURAND_STATUS_PREEXISTING_FAILURE, CURAND_STATUS_INITIALIZATION_FAILED,
  CURAND_STATUS_ARCH_MISMATCH, CURAND_STATUS_INTERNAL_ERROR = 999
} curandStatus_t;
typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121, CURAND_RNG_PSEUDO_MTGP32 = 141,
  CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161, CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32
} curandRngType_t;
typedef enum curandOrdering {
  CURAND_ORDERING_PSEUDO_BEST = 100, CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_SEEDED, CURAND_ORDERING_PSEUDO_LEGACY
} curandOrdering_t;
typedef struct curandGenerator_st* curandGenerator_t;

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type);
curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type);
curandStatus_t curandDestroyGenerator(curandGenerator_t generator);
curandStatus_t curandGenerateSeeds(curandGenerator_t generator);
curandStatus_t curandGetVersion(int* version);

#define WD_RANDOM(name, ...) curandStatus_t curand##name(curandGenerator_t generator, __VA_ARGS__);
WD_RANDOM(SetStream, cudaStream_t stream)
WD_RANDOM(SetPseudoRandomGeneratorSeed, unsigned long long seed)
WD_RANDOM(SetGeneratorOffset, unsigned long long offset)
WD_RANDOM(SetGeneratorOrdering, curandOrdering_t order)
WD_RANDOM(Generate, unsigned* outputPtr, size_t n)
WD_RANDOM(GenerateLongLong, unsigned long long* outputPtr, size_t n)
WD_RANDOM(GenerateUniform, float* outputPtr, size_t n)
WD_RANDOM(GenerateUniformDouble, double* outputPtr, size_t n)
WD_RANDOM(GenerateNormal, float* outputPtr, size_t n, float mean, float stddev)
WD_RANDOM(GenerateNormalDouble, double* outputPtr, size_t n, double mean, double stddev)
WD_RANDOM(GenerateLogNormal, float* outputPtr, size_t n, float mean, float stddev)
WD_RANDOM(GenerateLogNormalDouble, double* outputPtr, size_t n, double mean, double stddev)

#ifdef __cplusplus
}
#endif
#endif
