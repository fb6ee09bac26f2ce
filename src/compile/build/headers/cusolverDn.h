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

// The settings of a Jacobi method.
#define WD_JACOBI(name, Name) \
  typedef struct name##Info* name##Info_t; \
  cusolverStatus_t cusolverDnCreate##Name##Info(name##Info_t* info); \
  cusolverStatus_t cusolverDnDestroy##Name##Info(name##Info_t info); \
  cusolverStatus_t cusolverDnX##name##SetTolerance(name##Info_t info, double tolerance); \
  cusolverStatus_t cusolverDnX##name##SetMaxSweeps(name##Info_t info, int sweeps); \
  cusolverStatus_t cusolverDnX##name##SetSortEig(name##Info_t info, int sorts); \
  WD_SOLVER(X##name##GetResidual, name##Info_t info, double* residual) \
  WD_SOLVER(X##name##GetSweeps, name##Info_t info, int* sweeps)
WD_JACOBI(syevj, Syevj)
WD_JACOBI(gesvdj, Gesvdj)

#define WD_WORK(T) T* work, int lwork, int* devInfo
#define WD_REFLECTED cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k
// `R` is the real type. The last three are names that differ between real and complex.
#define WD_FACTORS(P, T, R, gqr, mqr, ev) \
  WD_SOLVER(P##getrf_bufferSize, int m, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##getrf, int m, int n, T* A, int lda, T* work, int* devIpiv, int* devInfo) \
  WD_SOLVER(P##getrs, cublasOperation_t trans, int n, int nrhs, const T* A, int lda, const int* devIpiv, T* B, int ldb, int* devInfo) \
  WD_SOLVER(P##potrf_bufferSize, cublasFillMode_t uplo, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##potrf, cublasFillMode_t uplo, int n, T* A, int lda, WD_WORK(T)) \
  WD_SOLVER(P##potrs, cublasFillMode_t uplo, int n, int nrhs, const T* A, int lda, T* B, int ldb, int* devInfo) \
  WD_SOLVER(P##potri_bufferSize, cublasFillMode_t uplo, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##potri, cublasFillMode_t uplo, int n, T* A, int lda, WD_WORK(T)) \
  WD_SOLVER(P##geqrf_bufferSize, int m, int n, T* A, int lda, int* lwork) \
  WD_SOLVER(P##geqrf, int m, int n, T* A, int lda, T* tau, WD_WORK(T)) \
  WD_SOLVER(P##gqr##_bufferSize, int m, int n, int k, const T* A, int lda, const T* tau, int* lwork) \
  WD_SOLVER(P##gqr, int m, int n, int k, T* A, int lda, const T* tau, WD_WORK(T)) \
  WD_SOLVER(P##mqr##_bufferSize, WD_REFLECTED, const T* A, int lda, const T* tau, const T* C, int ldc, int* lwork) \
  WD_SOLVER(P##mqr, WD_REFLECTED, const T* A, int lda, const T* tau, T* C, int ldc, WD_WORK(T)) \
  WD_SOLVER(P##ev##d_bufferSize, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, const T* A, int lda, const R* W, int* lwork) \
  WD_SOLVER(P##ev##d, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T* A, int lda, R* W, WD_WORK(T)) \
  WD_SOLVER(P##ev##j_bufferSize, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, const T* A, int lda, const R* W, int* lwork, \
            syevjInfo_t params) \
  WD_SOLVER(P##ev##j, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T* A, int lda, R* W, WD_WORK(T), syevjInfo_t params) \
  WD_SOLVER(P##gesvdj_bufferSize, cusolverEigMode_t jobz, int econ, int m, int n, const T* A, int lda, const R* values, const T* U, \
            int ldu, const T* V, int ldv, int* lwork, gesvdjInfo_t params) \
  WD_SOLVER(P##gesvdj, cusolverEigMode_t jobz, int econ, int m, int n, T* A, int lda, R* values, T* U, int ldu, T* V, int ldv, \
            WD_WORK(T), gesvdjInfo_t params) \
  WD_SOLVER(P##gesvd_bufferSize, int m, int n, int* lwork) \
  WD_SOLVER(P##gesvd, signed char jobu, signed char jobvt, int m, int n, T* A, int lda, R* values, T* U, int ldu, T* VT, int ldvt, \
            T* work, int lwork, R* rwork, int* devInfo)

WD_FACTORS(S, float, float, orgqr, ormqr, syev)
WD_FACTORS(D, double, double, orgqr, ormqr, syev)
WD_FACTORS(C, cuComplex, float, ungqr, unmqr, heev)
WD_FACTORS(Z, cuDoubleComplex, double, ungqr, unmqr, heev)

// The forms that take their types as arguments, and sizes of 64 bits.
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF } cusolverDnFunction_t;
typedef enum { CUSOLVER_ALG_0, CUSOLVER_ALG_1, CUSOLVER_ALG_2 } cusolverAlgMode_t;
cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params);
cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params);
cusolverStatus_t cusolverDnSetAdvOptions(cusolverDnParams_t params, cusolverDnFunction_t function, cusolverAlgMode_t algo);

#define WD_ARRAY(name) cudaDataType dataType##name, const void* name
#define WD_MATRIX(name) WD_ARRAY(name), int64_t ld##name
#define WD_GENERIC(name, ...) WD_SOLVER(X##name, cusolverDnParams_t params, __VA_ARGS__)
#define WD_ROOM(name, ...) WD_GENERIC(name##_bufferSize, __VA_ARGS__, cudaDataType computeType, size_t* deviceBytes, size_t* hostBytes)
#define WD_WITH_ROOM(name, ...) \
  WD_GENERIC(name, __VA_ARGS__, cudaDataType computeType, void* onDevice, size_t deviceBytes, void* onHost, size_t hostBytes, int* info)
#define WD_BOTH_STEPS(...) WD_ROOM(__VA_ARGS__) WD_WITH_ROOM(__VA_ARGS__)
WD_ROOM(getrf, int64_t m, int64_t n, WD_MATRIX(A))
WD_WITH_ROOM(getrf, int64_t m, int64_t n, WD_MATRIX(A), int64_t* ipiv)
WD_GENERIC(getrs, cublasOperation_t trans, int64_t n, int64_t nrhs, WD_MATRIX(A), const int64_t* ipiv, WD_MATRIX(B), int* info)
WD_BOTH_STEPS(potrf, cublasFillMode_t uplo, int64_t n, WD_MATRIX(A))
WD_GENERIC(potrs, cublasFillMode_t uplo, int64_t n, int64_t nrhs, WD_MATRIX(A), WD_MATRIX(B), int* info)
WD_BOTH_STEPS(geqrf, int64_t m, int64_t n, WD_MATRIX(A), WD_ARRAY(Tau))
WD_BOTH_STEPS(syevd, cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n, WD_MATRIX(A), WD_ARRAY(W))
WD_BOTH_STEPS(gesvd, signed char jobu, signed char jobvt, int64_t m, int64_t n, WD_MATRIX(A), WD_ARRAY(S), WD_MATRIX(U), WD_MATRIX(VT))

#ifdef __cplusplus
}
#endif
#endif
