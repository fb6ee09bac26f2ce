// The part of cuBLAS that warpdeck's emulator has. It stands in where the toolkit lacks NVIDIA's header.
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_
#define CUBLAS_V2_H_
#include <cuComplex.h>
#include <cuda_runtime_api.h>
#include <library_types.h>
#include <stdint.h>
#define CUBLAS_VER_MAJOR (CUDART_VERSION / 1000)
#define CUBLAS_VER_MINOR (CUDART_VERSION / 10 % 100)
#define CUBLAS_VERSION (CUDART_VERSION * 10)
#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
extern "C" {
#endif

typedef enum {
  CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED = 3, CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR = 11, CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_LICENSE_ERROR
} cublasStatus_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2 } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
#define WD_FOUR(a, b, c, d, end) CUBLAS_GEMM_ALGO##a##end, CUBLAS_GEMM_ALGO##b##end, CUBLAS_GEMM_ALGO##c##end, CUBLAS_GEMM_ALGO##d##end
#define WD_ALGORITHMS(end) WD_FOUR(0, 1, 2, 3, end), WD_FOUR(4, 5, 6, 7, end), WD_FOUR(8, 9, 10, 11, end), WD_FOUR(12, 13, 14, 15, end)
typedef enum {
  CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1, WD_ALGORITHMS(), CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18,
  CUBLAS_GEMM_ALGO19, CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99, WD_ALGORITHMS(_TENSOR_OP)
} cublasGemmAlgo_t;
typedef enum {
  CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;
typedef enum {
  CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;
typedef cudaDataType cublasDataType_t;
typedef struct cublasContext* cublasHandle_t;

// The classic routines link under a second name, which tells them from the legacy ones.
#define WD_CLASSIC(name, ...) \
  cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__) __asm__("cublas" #name "_v2"); \
  cublasStatus_t cublas##name##_v2(cublasHandle_t handle, __VA_ARGS__);
#define WD_LATER(name, ...) cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__);

cublasStatus_t cublasCreate(cublasHandle_t* handle) __asm__("cublasCreate_v2");
cublasStatus_t cublasDestroy(cublasHandle_t handle) __asm__("cublasDestroy_v2");
#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);
WD_CLASSIC(GetVersion, int* version)
WD_CLASSIC(SetStream, cudaStream_t stream)
WD_CLASSIC(GetStream, cudaStream_t* stream)
WD_CLASSIC(SetPointerMode, cublasPointerMode_t mode)
WD_CLASSIC(GetPointerMode, cublasPointerMode_t* mode)
WD_CLASSIC(SetWorkspace, void* workspace, size_t bytes)
WD_LATER(SetMathMode, cublasMath_t mode)
WD_LATER(GetMathMode, cublasMath_t* mode)
WD_LATER(SetAtomicsMode, cublasAtomicsMode_t mode)

#define WD_COPY(name, ...) \
  cublasStatus_t cublas##name(__VA_ARGS__); \
  cublasStatus_t cublas##name##Async(__VA_ARGS__, cudaStream_t stream);
WD_COPY(SetVector, int n, int elemSize, const void* x, int incx, void* y, int incy)
WD_COPY(GetVector, int n, int elemSize, const void* x, int incx, void* y, int incy)
WD_COPY(SetMatrix, int rows, int cols, int elemSize, const void* A, int lda, void* B, int ldb)
WD_COPY(GetMatrix, int rows, int cols, int elemSize, const void* A, int lda, void* B, int ldb)

#define WD_X(T) const T* x, int incx
#define WD_Y(T) const T* y, int incy
#define WD_A(T) const T* A, int lda
#define WD_B(T) const T* B, int ldb
#define WD_BOTH(T) int n, T* x, int incx, T* y, int incy
#define WD_TO_Y(T) WD_X(T), const T* beta, T* y, int incy
#define WD_UPLO cublasFillMode_t uplo
#define WD_TRIANGLE WD_UPLO, cublasOperation_t trans, cublasDiagType_t diag
#define WD_RANK WD_UPLO, cublasOperation_t trans, int n, int k
#define WD_OPS cublasOperation_t transa, cublasOperation_t transb, int m, int n
#define WD_STRIDE(name) long long stride##name

#define WD_BATCHES(P, T) \
  WD_LATER(P##gemmBatched, WD_OPS, int k, const T* alpha, const T* const Aarray[], int lda, const T* const Barray[], \
           int ldb, const T* beta, T* const Carray[], int ldc, int batchCount) \
  WD_LATER(P##gemmStridedBatched, WD_OPS, int k, const T* alpha, WD_A(T), WD_STRIDE(A), WD_B(T), WD_STRIDE(B), \
           const T* beta, T* C, int ldc, WD_STRIDE(C), int batchCount)
#define WD_GEMM(T) WD_OPS, int k, const T* alpha, WD_A(T), WD_B(T), const T* beta, T* C, int ldc

// `K` is the type of a factor that must keep the symmetry, and `sy` is "sy" or "he".
#define WD_MIRRORED(P, T, K, sy, syr) \
  WD_CLASSIC(P##sy##mv, WD_UPLO, int n, const T* alpha, WD_A(T), WD_TO_Y(T)) \
  WD_CLASSIC(P##syr, WD_UPLO, int n, const K* alpha, WD_X(T), T* A, int lda) \
  WD_CLASSIC(P##syr##2, WD_UPLO, int n, const T* alpha, WD_X(T), WD_Y(T), T* A, int lda) \
  WD_CLASSIC(P##sy##mm, cublasSideMode_t side, WD_UPLO, int m, int n, const T* alpha, WD_A(T), WD_B(T), const T* beta, T* C, int ldc) \
  WD_CLASSIC(P##syr##k, WD_RANK, const K* alpha, WD_A(T), const K* beta, T* C, int ldc) \
  WD_LATER(P##syr##kx, WD_RANK, const T* alpha, WD_A(T), WD_B(T), const K* beta, T* C, int ldc) \
  WD_CLASSIC(P##syr##2k, WD_RANK, const T* alpha, WD_A(T), WD_B(T), const K* beta, T* C, int ldc)

// `R` is the real type. `p` is the prefix in lower case, `N` that of a norm, and `s` is "s" or "h".
#define WD_ALL(P, T, R, p, N, s) \
  WD_CLASSIC(I##p##amax, int n, WD_X(T), int* result) \
  WD_CLASSIC(I##p##amin, int n, WD_X(T), int* result) \
  WD_CLASSIC(N##asum, int n, WD_X(T), R* result) \
  WD_CLASSIC(N##nrm2, int n, WD_X(T), R* result) \
  WD_CLASSIC(P##axpy, int n, const T* alpha, WD_X(T), T* y, int incy) \
  WD_CLASSIC(P##copy, int n, WD_X(T), T* y, int incy) \
  WD_CLASSIC(P##swap, WD_BOTH(T)) \
  WD_CLASSIC(P##scal, int n, const T* alpha, T* x, int incx) \
  WD_CLASSIC(P##rot, WD_BOTH(T), const R* cosine, const T* sine) \
  WD_CLASSIC(P##rotg, T* a, T* b, R* cosine, T* sine) \
  WD_CLASSIC(P##gemv, cublasOperation_t trans, int m, int n, const T* alpha, WD_A(T), WD_TO_Y(T)) \
  WD_CLASSIC(P##gbmv, cublasOperation_t trans, int m, int n, int kl, int ku, const T* alpha, WD_A(T), WD_TO_Y(T)) \
  WD_CLASSIC(P##s##bmv, WD_UPLO, int n, int k, const T* alpha, WD_A(T), WD_TO_Y(T)) \
  WD_CLASSIC(P##s##pmv, WD_UPLO, int n, const T* alpha, const T* AP, WD_TO_Y(T)) \
  WD_CLASSIC(P##s##pr, WD_UPLO, int n, const R* alpha, WD_X(T), T* AP) \
  WD_CLASSIC(P##s##pr2, WD_UPLO, int n, const T* alpha, WD_X(T), WD_Y(T), T* AP) \
  WD_CLASSIC(P##trmv, WD_TRIANGLE, int n, WD_A(T), T* x, int incx) \
  WD_CLASSIC(P##trsv, WD_TRIANGLE, int n, WD_A(T), T* x, int incx) \
  WD_CLASSIC(P##tbmv, WD_TRIANGLE, int n, int k, WD_A(T), T* x, int incx) \
  WD_CLASSIC(P##tbsv, WD_TRIANGLE, int n, int k, WD_A(T), T* x, int incx) \
  WD_CLASSIC(P##tpmv, WD_TRIANGLE, int n, const T* AP, T* x, int incx) \
  WD_CLASSIC(P##tpsv, WD_TRIANGLE, int n, const T* AP, T* x, int incx) \
  WD_CLASSIC(P##gemm, WD_GEMM(T)) \
  WD_CLASSIC(P##trmm, cublasSideMode_t side, WD_TRIANGLE, int m, int n, const T* alpha, WD_A(T), WD_B(T), T* C, int ldc) \
  WD_CLASSIC(P##trsm, cublasSideMode_t side, WD_TRIANGLE, int m, int n, const T* alpha, WD_A(T), T* B, int ldb) \
  WD_LATER(P##geam, WD_OPS, const T* alpha, WD_A(T), const T* beta, WD_B(T), T* C, int ldc) \
  WD_LATER(P##dgmm, cublasSideMode_t side, int m, int n, WD_A(T), WD_X(T), T* C, int ldc) \
  WD_LATER(P##getrfBatched, int n, T* const Aarray[], int lda, int* PivotArray, int* infoArray, int batchSize) \
  WD_LATER(P##getriBatched, int n, const T* const Aarray[], int lda, const int* PivotArray, T* const Carray[], int ldc, \
           int* infoArray, int batchSize) \
  WD_LATER(P##getrsBatched, cublasOperation_t trans, int n, int nrhs, const T* const Aarray[], int lda, const int* devIpiv, \
           T* const Barray[], int ldb, int* info, int batchSize) \
  WD_LATER(P##trsmBatched, cublasSideMode_t side, WD_TRIANGLE, int m, int n, const T* alpha, const T* const A[], int lda, \
           T* const B[], int ldb, int batchCount) \
  WD_LATER(P##gemvBatched, cublasOperation_t trans, int m, int n, const T* alpha, const T* const Aarray[], int lda, \
           const T* const xarray[], int incx, const T* beta, T* const yarray[], int incy, int batchCount) \
  WD_LATER(P##gemvStridedBatched, cublasOperation_t trans, int m, int n, const T* alpha, WD_A(T), WD_STRIDE(A), WD_X(T), \
           WD_STRIDE(x), const T* beta, T* y, int incy, WD_STRIDE(y), int batchCount) \
  WD_BATCHES(P, T) \
  WD_MIRRORED(P, T, T, sy, syr)

#define WD_OUTER(dot, ger, T) \
  WD_CLASSIC(dot, int n, WD_X(T), WD_Y(T), T* result) \
  WD_CLASSIC(ger, int m, int n, const T* alpha, WD_X(T), WD_Y(T), T* A, int lda)
#define WD_REAL(P, T, p) \
  WD_ALL(P, T, T, p, P, s) \
  WD_OUTER(P##dot, P##ger, T) \
  WD_CLASSIC(P##rotm, WD_BOTH(T), const T* param) \
  WD_CLASSIC(P##rotmg, T* d1, T* d2, T* x1, const T* y1, T* param)
#define WD_COMPLEX(P, T, R, p, N, M) \
  WD_ALL(P, T, R, p, N, h) \
  WD_MIRRORED(P, T, R, he, her) \
  WD_OUTER(P##dotu, P##geru, T) \
  WD_OUTER(P##dotc, P##gerc, T) \
  WD_CLASSIC(M##scal, int n, const R* alpha, T* x, int incx) \
  WD_CLASSIC(M##rot, WD_BOTH(T), const R* cosine, const R* sine) \
  WD_LATER(P##gemm3m, WD_GEMM(T))

WD_REAL(S, float, s)
WD_REAL(D, double, d)
WD_COMPLEX(C, cuComplex, float, c, Sc, Cs)
WD_COMPLEX(Z, cuDoubleComplex, double, z, Dz, Zd)

#define WD_TYPED(name, pointer) pointer name, cudaDataType name##type, int ld##name
#define WD_MIXED(T) WD_OPS, int k, const T* alpha, WD_TYPED(a, const void*), WD_TYPED(b, const void*), const T* beta, WD_TYPED(c, void*)
#define WD_MIXED_BATCH \
  WD_OPS, int k, const void* alpha, WD_TYPED(a, const void* const*), WD_TYPED(b, const void* const*), const void* beta, \
  WD_TYPED(c, void* const*), int batchCount
#define WD_MIXED_STRIDES \
  WD_OPS, int k, const void* alpha, WD_TYPED(a, const void*), WD_STRIDE(A), WD_TYPED(b, const void*), WD_STRIDE(B), \
  const void* beta, WD_TYPED(c, void*), WD_STRIDE(C), int batchCount
#define WD_VECTOR(name, pointer) pointer name, cudaDataType name##Type, int inc##name
#define WD_RESULT void* result, cudaDataType resultType, cudaDataType executionType
WD_LATER(AxpyEx, int n, const void* alpha, cudaDataType alphaType, WD_VECTOR(x, const void*), WD_VECTOR(y, void*), cudaDataType executionType)
WD_LATER(ScalEx, int n, const void* alpha, cudaDataType alphaType, WD_VECTOR(x, void*), cudaDataType executionType)
WD_LATER(Nrm2Ex, int n, WD_VECTOR(x, const void*), WD_RESULT)
WD_LATER(DotEx, int n, WD_VECTOR(x, const void*), WD_VECTOR(y, const void*), WD_RESULT)
WD_LATER(DotcEx, int n, WD_VECTOR(x, const void*), WD_VECTOR(y, const void*), WD_RESULT)
WD_LATER(SgemmEx, WD_MIXED(float))
WD_LATER(CgemmEx, WD_MIXED(cuComplex))
WD_LATER(GemmEx, WD_MIXED(void), cublasComputeType_t computeType, cublasGemmAlgo_t algo)
WD_LATER(GemmBatchedEx, WD_MIXED_BATCH, cublasComputeType_t computeType, cublasGemmAlgo_t algo)
WD_LATER(GemmStridedBatchedEx, WD_MIXED_STRIDES, cublasComputeType_t computeType, cublasGemmAlgo_t algo)

#ifdef __cplusplus
WD_LATER(Hgemm, WD_GEMM(__half))
WD_BATCHES(H, __half)
}

// Older programs give the compute type as a data type.
static inline cublasComputeType_t warpdeck_compute_type(cudaDataType type) {
  if (type == CUDA_R_64F || type == CUDA_C_64F) return CUBLAS_COMPUTE_64F;
  return type == CUDA_R_16F ? CUBLAS_COMPUTE_16F : type == CUDA_R_32I ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F;
}
#define WD_OLDER(name, parameters, ...) \
  static inline cublasStatus_t cublas##name(cublasHandle_t handle, parameters, cudaDataType type, cublasGemmAlgo_t algo) { \
    return cublas##name(handle, transa, transb, m, n, k, alpha, a, atype, lda, __VA_ARGS__, warpdeck_compute_type(type), algo); \
  }
WD_OLDER(GemmEx, WD_MIXED(void), b, btype, ldb, beta, c, ctype, ldc)
WD_OLDER(GemmBatchedEx, WD_MIXED_BATCH, b, btype, ldb, beta, c, ctype, ldc, batchCount)
WD_OLDER(GemmStridedBatchedEx, WD_MIXED_STRIDES, strideA, b, btype, ldb, strideB, beta, c, ctype, ldc, strideC, batchCount)
#endif
#endif
