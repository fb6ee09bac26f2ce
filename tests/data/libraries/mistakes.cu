// Mistakes with the libraries. Each is marked with its scene and the kind of its finding.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

#include <cstring>

#include "digest.h"

__global__ void fill(float* v) { v[threadIdx.x] = 1; }

int main(int, char** argv) {
  auto is = [&](const char* scene) { return !strcmp(argv[1], scene); };
  Array<float> a(12, 1), b(12, 2), c(12, 3);
  float one = 1, zero = 0, host[12] = {}, *unwritten;
  cudaMalloc(&unwritten, sizeof host);
  cublasHandle_t h;
  cublasCreate(&h);
  auto N = CUBLAS_OP_N;
  if (is("by_rows")) cublasSgemm(h, N, N, 4, 2, 3, &one, a, 3, b, 3, &zero, c, 4);  // by_rows call_failed
  if (is("too_wide")) cublasSgemm(h, N, N, 4, 2, 3, &one, a, 5, b, 3, &zero, c, 4);  // too_wide out_of_bounds
  if (is("host")) cublasSaxpy(h, 12, &one, host, 1, c, 1);  // host host_pointer
  if (is("factor")) cublasSscal(h, 12, a, c, 1);  // factor device_pointer
  if (is("unwritten")) cublasSgemm(h, N, N, 4, 2, 3, &one, a, 4, b, 3, &one, unwritten, 4);  // unwritten uninitialized
  if (is("race")) {
    cudaStream_t first, second;
    cudaStreamCreate(&first), cudaStreamCreate(&second), cublasSetStream(h, second);
    fill<<<1, 12, 0, first>>>(a);
    cublasScopy(h, 12, a, 1, c, 1);  // race race
  }
  if (is("triangle")) {
    // One triangle is written and read, and then the other is read.
    auto lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;
    cublasSsyrk(h, lower, N, 3, 4, &one, a, 3, &zero, unwritten, 3);
    cublasSsymv(h, lower, 3, &one, unwritten, 3, b, 1, &zero, c, 1);
    cublasSsymv(h, upper, 3, &one, unwritten, 3, b, 1, &zero, c, 1);  // triangle uninitialized
  }
  if (is("strided")) {
    // Every other element is written and read, and then those between are read.
    cufftHandle plan;
    int n = 3;
    auto signal = (cufftComplex*)unwritten;
    cufftPlanMany(&plan, 1, &n, &n, 2, 6, &n, 2, 6, CUFFT_C2C, 1);
    cufftExecC2C(plan, (cufftComplex*)a.data, signal, CUFFT_FORWARD);
    cufftExecC2C(plan, signal, signal, CUFFT_INVERSE);
    cufftExecC2C(plan, signal + 1, signal + 1, CUFFT_INVERSE);  // strided uninitialized
  }
  if (is("spectrum")) {
    cufftHandle plan;
    cufftPlan1d(&plan, 12, CUFFT_R2C, 1);
    cufftExecR2C(plan, a, (cufftComplex*)c.data);  // spectrum out_of_bounds
  }
  if (is("odd")) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateNormal(generator, c, 11, 0, 1);  // odd call_failed
  }
  if (is("column")) {
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    Array<int> offsets(std::vector<int>{0, 1, 2}), columns(std::vector<int>{1, 2});
    cusparseCreate(&sparse), cusparseCreateDnVec(&x, 2, b, CUDA_R_32F), cusparseCreateDnVec(&y, 2, c, CUDA_R_32F);
    cusparseCreateCsr(&matrix, 2, 2, 2, offsets, columns, a, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    auto op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    cusparseSpMV(sparse, op, &one, matrix, x, &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr);  // column out_of_bounds
  }
  if (is("waited")) {
    // The wait fails, and the read after it is no second mistake.
    float* shared;
    cudaMallocManaged(&shared, sizeof host);
    fill<<<1, 12>>>(shared);
    cublasSscal(h, 13, &one, shared, 1);  // waited out_of_bounds
    cudaDeviceSynchronize();
    host[0] = *(volatile float*)shared;
  }
  cudaDeviceSynchronize();
  cudaFree(unwritten);
}
