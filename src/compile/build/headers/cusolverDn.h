// The part of cuSOLVER that warpdeck's emulator has. It stands in where the toolkit lacks NVIDIA's header.
#ifndef CUSOLVER_COMMON_H_
#define CUSOLVER_COMMON_H_
#include <cublas_v2.h>
#include <stdio.h>
#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CUSOLVER_STATUS_SUCCESS, CUSOLVER_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_ALLOC_FAILED, CUSOLVER_STATUS_INVALID_VALUE,
  CUSOLVER_STATUS_ARCH_MISMATCH, CUSOLVER_STATUS_MAPPING_ERROR, CUSOLVER_STATUS_EXECUTION_FAILED, CUSOLVER_STATUS_INTERNAL_ERROR,
  CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED, CUSOLVER_STATUS_NOT_SUPPORTED, CUSOLVER_STATUS_ZERO_PIVOT, CUSOLVER_STATUS_INVALID_LICENSE
} cusolverStatus_t;
typedef enum { CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR } cusolverEigMode_t;
typedef struct cusolverDnContext* cusolverDnHandle_t;

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle);
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle);

#define WD_SOLVER(name, ...) cusolverStatus_t cusolverDn##name(cusolverDnHandle_t handle, __VA_ARGS__);
WD_SOLVER(SetStream, cudaStream_t stream)
WD_SOLVER(GetStream, cudaStream_t* stream)

#define WD_WORK(T) T* work, int lwork, int* devInfo
#define WD_REFLECTED cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k
// `R` is the real type. The last three are names that differ between real and complex.
#define WD_FACTORS(P, T, R, gqr, mqr, evd) \
  WD_SOLVER(P##getrf_bufferSize, int m, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##getrf, int m, int n, T* A, int lda, T* work, int* devIpiv, int* devInfo) \
  WD_SOLVER(P##getrs, cublasOperation_t trans, int n, int nrhs, const T* A, int lda, const int* devIpiv, T* B, int ldb, int* devInfo) \
  WD_SOLVER(P##potrf_bufferSize, cublasFillMode_t uplo, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##potrf, cublasFillMode_t uplo, int n, T* A, int lda, WD_WORK(T)) \
  WD_SOLVER(P##potrs, cublasFillMode_t uplo, int n, int nrhs, const T* A, int lda, T* B, int ldb, int* devInfo) \
  WD_SOLVER(P##geqrf_bufferSize, int m, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##geqrf, int m, int n, T* A, int lda, T* tau, WD_WORK(T)) \
  WD_SOLVER(P##gqr##_bufferSize, int m, int n, int k, const T* A, int lda, const T* tau, int* lwork) \
  WD_SOLVER(P##gqr, int m, int n, int k, T* A, int lda, const T* tau, WD_WORK(T)) \
  WD_SOLVER(P##mqr##_bufferSize, WD_REFLECTED, const T* A, int lda, const T* tau, const T* C, int ldc, int* lwork) \
  WD_SOLVER(P##mqr, WD_REFLECTED, const T* A, int lda, const T* tau, T* C, int ldc, WD_WORK(T)) \
  WD_SOLVER(P##evd##_bufferSize, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, const T* A, int lda, const R* W, int* lwork) \
  WD_SOLVER(P##evd, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T* A, int lda, R* W, WD_WORK(T)) \
  WD_SOLVER(P##gesvd_bufferSize, int m, int n, int* lwork) \
  WD_SOLVER(P##gesvd, signed char jobu, signed char jobvt, int m, int n, T* A, int lda, R* values, T* U, int ldu, T* VT, int ldvt, \
            T* work, int lwork, R* rwork, int* devInfo)

WD_FACTORS(S, float, float, orgqr, ormqr, syevd)
WD_FACTORS(D, double, double, orgqr, ormqr, syevd)
WD_FACTORS(C, cuComplex, float, ungqr, unmqr, heevd)
WD_FACTORS(Z, cuDoubleComplex, double, ungqr, unmqr, heevd)

#ifdef __cplusplus
}
#endif
#endif
