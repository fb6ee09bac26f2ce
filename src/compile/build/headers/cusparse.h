// The part of cuSPARSE that warpdeck's emulator has. It stands in where the toolkit lacks NVIDIA's header.
#ifndef CUSPARSE_H_
#define CUSPARSE_H_
#define CUSPARSEAPI
#include <cuComplex.h>
#include <cuda_runtime_api.h>
#include <library_types.h>
#include <stdint.h>
#include <stdio.h>
#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CUSPARSE_STATUS_SUCCESS, CUSPARSE_STATUS_NOT_INITIALIZED, CUSPARSE_STATUS_ALLOC_FAILED, CUSPARSE_STATUS_INVALID_VALUE,
  CUSPARSE_STATUS_ARCH_MISMATCH, CUSPARSE_STATUS_MAPPING_ERROR, CUSPARSE_STATUS_EXECUTION_FAILED, CUSPARSE_STATUS_INTERNAL_ERROR,
  CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, CUSPARSE_STATUS_ZERO_PIVOT, CUSPARSE_STATUS_NOT_SUPPORTED, CUSPARSE_STATUS_INSUFFICIENT_RESOURCES
} cusparseStatus_t;
typedef enum { CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE } cusparsePointerMode_t;
typedef enum { CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_TRANSPOSE, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE } cusparseOperation_t;
typedef enum { CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE } cusparseIndexBase_t;
typedef enum { CUSPARSE_INDEX_32I = 2, CUSPARSE_INDEX_64I } cusparseIndexType_t;
typedef enum { CUSPARSE_ORDER_COL = 1, CUSPARSE_ORDER_ROW } cusparseOrder_t;
typedef enum { CUSPARSE_MATRIX_TYPE_GENERAL } cusparseMatrixType_t;
typedef enum { CUSPARSE_SPMV_ALG_DEFAULT, CUSPARSE_SPMV_CSR_ALG1 = 2, CUSPARSE_SPMV_CSR_ALG2 } cusparseSpMVAlg_t;
typedef enum { CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1 = 4, CUSPARSE_SPMM_CSR_ALG2 = 6, CUSPARSE_SPMM_CSR_ALG3 = 12 } cusparseSpMMAlg_t;
typedef struct cusparseContext* cusparseHandle_t;
typedef struct cusparseMatDescr* cusparseMatDescr_t;

#define WD_SPARSE(name, ...) cusparseStatus_t cusparse##name(__VA_ARGS__);
// A kind of descriptor, and the function that makes one of it, which may be constant.
#define WD_DESCRIBED(kind, name, ...) \
  typedef struct cusparse##kind##Descr* cusparse##kind##Descr_t; \
  typedef const struct cusparse##kind##Descr* cusparseConst##kind##Descr_t; \
  WD_SPARSE(Create##name, cusparse##kind##Descr_t* descriptor, __VA_ARGS__) \
  WD_SPARSE(CreateConst##name, cusparseConst##kind##Descr_t* descriptor, __VA_ARGS__) \
  WD_SPARSE(Destroy##kind, cusparseConst##kind##Descr_t descriptor)
WD_DESCRIBED(SpMat, Csr, int64_t rows, int64_t cols, int64_t nnz, const void* csrRowOffsets, const void* csrColInd, const void* csrValues,
             cusparseIndexType_t offsetType, cusparseIndexType_t columnType, cusparseIndexBase_t base, cudaDataType valueType)
WD_DESCRIBED(DnVec, DnVec, int64_t size, const void* values, cudaDataType valueType)
WD_DESCRIBED(DnMat, DnMat, int64_t rows, int64_t cols, int64_t ld, const void* values, cudaDataType valueType, cusparseOrder_t order)

const char* cusparseGetErrorName(cusparseStatus_t status);
const char* cusparseGetErrorString(cusparseStatus_t status);
WD_SPARSE(Create, cusparseHandle_t* handle)
WD_SPARSE(Destroy, cusparseHandle_t handle)
WD_SPARSE(GetVersion, cusparseHandle_t handle, int* version)
WD_SPARSE(SetStream, cusparseHandle_t handle, cudaStream_t stream)
WD_SPARSE(GetStream, cusparseHandle_t handle, cudaStream_t* stream)
WD_SPARSE(SetPointerMode, cusparseHandle_t handle, cusparsePointerMode_t mode)
WD_SPARSE(GetPointerMode, cusparseHandle_t handle, cusparsePointerMode_t* mode)
WD_SPARSE(CreateMatDescr, cusparseMatDescr_t* descriptor)
WD_SPARSE(DestroyMatDescr, cusparseMatDescr_t descriptor)
WD_SPARSE(SetMatType, cusparseMatDescr_t descriptor, cusparseMatrixType_t type)
WD_SPARSE(SetMatIndexBase, cusparseMatDescr_t descriptor, cusparseIndexBase_t base)
cusparseIndexBase_t cusparseGetMatIndexBase(const cusparseMatDescr_t descriptor);
WD_SPARSE(CsrSetPointers, cusparseSpMatDescr_t descriptor, void* csrRowOffsets, void* csrColInd, void* csrValues)
WD_SPARSE(SpMatSetValues, cusparseSpMatDescr_t descriptor, void* values)
WD_SPARSE(SpMatGetSize, cusparseConstSpMatDescr_t descriptor, int64_t* rows, int64_t* cols, int64_t* nnz)
WD_SPARSE(DnVecGetValues, cusparseDnVecDescr_t descriptor, void** values)
WD_SPARSE(DnMatGetValues, cusparseDnMatDescr_t descriptor, void** values)
WD_SPARSE(DnVecSetValues, cusparseDnVecDescr_t descriptor, void* values)
WD_SPARSE(DnMatSetValues, cusparseDnMatDescr_t descriptor, void* values)

#define WD_PRODUCT(name, kind, ...) \
  WD_STAGE(name##_bufferSize, name, kind, size_t* bytes, __VA_ARGS__) \
  WD_STAGE(name##_preprocess, name, kind, void* buffer, __VA_ARGS__) \
  WD_STAGE(name, name, kind, void* buffer, __VA_ARGS__)
#define WD_STAGE(function, name, kind, last, ...) \
  WD_SPARSE(function, cusparseHandle_t handle, __VA_ARGS__, const void* alpha, cusparseConstSpMatDescr_t A, cusparseConst##kind##Descr_t B, \
            const void* beta, cusparse##kind##Descr_t C, cudaDataType computeType, cusparse##name##Alg_t alg, last)
WD_PRODUCT(SpMV, DnVec, cusparseOperation_t opA)
WD_PRODUCT(SpMM, DnMat, cusparseOperation_t opA, cusparseOperation_t opB)

#ifdef __cplusplus
}
#endif
#endif
