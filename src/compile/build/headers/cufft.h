// The part of cuFFT that warpdeck's emulator has. It stands in where the toolkit lacks NVIDIA's header.
#ifndef _CUFFT_H_
#define _CUFFT_H_
#include <cuComplex.h>
#include <cuda_runtime_api.h>
#include <library_types.h>
#ifdef __cplusplus
extern "C" {
#endif

typedef enum cufftResult_t {
  CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE, CUFFT_INTERNAL_ERROR,
  CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE, CUFFT_UNALIGNED_DATA, CUFFT_INCOMPLETE_PARAMETER_LIST,
  CUFFT_INVALID_DEVICE, CUFFT_PARSE_ERROR, CUFFT_NO_WORKSPACE, CUFFT_NOT_IMPLEMENTED, CUFFT_LICENSE_ERROR, CUFFT_NOT_SUPPORTED,
  CUFFT_MISSING_DEPENDENCY, CUFFT_NVRTC_FAILURE, CUFFT_NVJITLINK_FAILURE, CUFFT_NVSHMEM_FAILURE
} cufftResult;
typedef enum cufftType_t { CUFFT_C2C = 0x29, CUFFT_R2C, CUFFT_C2R = 0x2c, CUFFT_Z2Z = 0x69, CUFFT_D2Z, CUFFT_Z2D = 0x6c } cufftType;
#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1
typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#define WD_PLAN(name, ...) \
  cufftResult cufftPlan##name(cufftHandle* plan, __VA_ARGS__); \
  cufftResult cufftMakePlan##name(cufftHandle plan, __VA_ARGS__, size_t* workSize); \
  cufftResult cufftGetSize##name(cufftHandle plan, __VA_ARGS__, size_t* workSize); \
  cufftResult cufftEstimate##name(__VA_ARGS__, size_t* workSize);
WD_PLAN(1d, int nx, cufftType type, int batch)
WD_PLAN(2d, int nx, int ny, cufftType type)
WD_PLAN(3d, int nx, int ny, int nz, cufftType type)
WD_PLAN(Many, int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride, int odist, cufftType type, int batch)

#define WD_SIDE(side) long long* side##embed, long long side##stride, long long side##dist
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, WD_SIDE(in), WD_SIDE(out), cufftType type, long long batch,
                                size_t* workSize);
cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, WD_SIDE(in), cudaDataType inputtype, WD_SIDE(out),
                                cudaDataType outputtype, long long batch, size_t* workSize, cudaDataType executiontype);
cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction);

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftGetVersion(int* version);
cufftResult cufftGetSize(cufftHandle plan, size_t* workSize);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftSetWorkArea(cufftHandle plan, void* workArea);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* idata, cufftComplex* odata, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* idata, cufftComplex* odata);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* idata, cufftReal* odata);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* idata, cufftDoubleComplex* odata, int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* idata, cufftDoubleComplex* odata);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* idata, cufftDoubleReal* odata);

#ifdef __cplusplus
}
#endif
#endif
