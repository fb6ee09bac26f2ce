// What each library returns for arguments that are wrong or nearly so, and which mixtures of types it takes.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "digest.h"

#define SHOW(...) printf("%s gives %d\n", #__VA_ARGS__, int(__VA_ARGS__))

float *a, *b, *c, one = 1, zero = 0, host[64];
double wide[2];
int* ints;
const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const cudaDataType TYPES[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F, CUDA_R_8I, CUDA_R_32I};

void blas() {
  cublasHandle_t h;
  OK(cublasCreate(&h));
  auto L = CUBLAS_FILL_MODE_LOWER;
  SHOW(cublasSgemm(h, N, N, 0, 2, 3, &one, nullptr, 1, nullptr, 3, &zero, nullptr, 1));
  SHOW(cublasSgemm(h, N, N, 0, 2, 3, &one, a, 0, b, 3, &zero, c, 1));
  SHOW(cublasSgemm(h, N, N, -1, 2, 3, &one, a, 4, b, 3, &zero, c, 4));
  SHOW(cublasSgemm(h, N, N, 4, 2, 0, &one, nullptr, 4, nullptr, 1, &zero, c, 4));
  SHOW(cublasSgemm(h, N, T, 4, 3, 2, &one, a, 4, b, 2, &zero, c, 4));
  SHOW(cublasSgemm(h, N, N, 4, 2, 3, &one, a, 4, b, 3, &zero, c, 3));
  SHOW(cublasSgemm(h, cublasOperation_t(9), N, 4, 2, 3, &one, a, 4, b, 3, &zero, c, 4));
  SHOW(cublasSgemm(h, N, N, 4, 2, 3, nullptr, a, 4, b, 3, &zero, c, 4));
  SHOW(cublasSgemmStridedBatched(h, N, N, 4, 2, 3, &one, a, 4, 0, b, 3, 0, &zero, c, 4, 8, 0));
  SHOW(cublasSgemmStridedBatched(h, N, N, 4, 2, 3, &one, a, 4, 0, b, 3, 0, &zero, c, 4, 8, -1));
  SHOW(cublasSgemv(h, T, 4, 2, &one, a, 2, b, 1, &zero, c, 1));
  SHOW(cublasSger(h, 4, 2, &one, a, 0, b, 1, c, 4));
  SHOW(cublasSger(h, 4, 2, &one, a, 1, b, 1, c, 2));
  SHOW(cublasSsymv(h, L, 4, &one, a, 4, b, 0, &zero, c, 1));
  SHOW(cublasStrmv(h, L, N, CUBLAS_DIAG_UNIT, 4, a, 4, c, 0));
  SHOW(cublasSsyrk(h, CUBLAS_FILL_MODE_FULL, N, 4, 2, &one, a, 4, &zero, c, 4));
  SHOW(cublasSsyrk(h, L, T, 2, 4, &one, a, 2, &zero, c, 4));
  SHOW(cublasStrsm(h, CUBLAS_SIDE_RIGHT, L, N, CUBLAS_DIAG_UNIT, 2, 4, &one, a, 2, c, 2));
  SHOW(cublasSgeam(h, T, N, 4, 4, &one, c, 4, &zero, b, 4, c, 4));
  SHOW(cublasSgeam(h, T, N, 4, 4, &one, a, 4, &zero, nullptr, 4, c, 4));
  SHOW(cublasSdot(h, 0, nullptr, 1, nullptr, 1, host));
  SHOW(cublasSetVector(4, 4, host, 0, a, 1));
  SHOW(cublasSetVector(4, 0, host, 1, a, 1));
  SHOW(cublasSetVector(0, 4, host, 1, a, 1));
  SHOW(cublasSetVector(4, 4, host, 1, nullptr, 1));
  SHOW(cublasSetVector(4, 4, b, 1, a, 1));
  SHOW(cublasSetVector(4, 4, a, 1, host, 1));
  SHOW(cublasGetVector(4, 4, host, 1, a, 1));
  SHOW(cublasSetMatrix(4, 2, 4, host, 2, a, 4));
  SHOW(cublasGetMatrix(-1, 2, 4, a, 4, host, 4));
  SHOW(cublasSetPointerMode(h, cublasPointerMode_t(5)));
  cudaGetLastError();
  for (int status : {3, 8, 11, 14, 16, 99})
    printf("%s: %s\n", cublasGetStatusName(cublasStatus_t(status)), cublasGetStatusString(cublasStatus_t(status)));

  // Each compute type, with the pairs of types of A and C that it takes.
  for (int compute : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77}) {
    printf("GemmEx computing in %d takes", compute);
    for (auto in : TYPES) for (auto out : TYPES)
      if (!cublasGemmEx(h, T, N, 16, 16, 16, wide, a, in, 16, b, in, 16, wide, c, out, 16, cublasComputeType_t(compute), CUBLAS_GEMM_DEFAULT))
        printf(" %d>%d", in, out);
    puts("");
  }
  auto H = CUDA_R_16F, F = CUDA_R_32F, I8 = CUDA_R_8I, I32 = CUDA_R_32I;
  auto ANY = CUBLAS_GEMM_DEFAULT;
  int whole = 1;
  SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, H, 4, b, F, 4, &zero, c, F, 4, CUBLAS_COMPUTE_32F, ANY));
  SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, F, 4, b, F, 4, &zero, c, F, 4, CUBLAS_COMPUTE_16F, ANY));
  SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &whole, a, I8, 4, b, I8, 4, &whole, c, I32, 4, CUBLAS_COMPUTE_32I, ANY));
  SHOW(cublasGemmEx(h, T, N, 4, 4, 3, &whole, a, I8, 3, b, I8, 4, &whole, c, I32, 4, CUBLAS_COMPUTE_32I, ANY));
  SHOW(cublasGemmEx(h, T, N, 4, 4, 3, &whole, a, I8, 4, b, I8, 3, &whole, c, I32, 4, CUBLAS_COMPUTE_32I, ANY));
  SHOW(cublasGemmEx(h, T, N, 3, 3, 3, &whole, a, I8, 4, b, I8, 4, &whole, c, I32, 3, CUBLAS_COMPUTE_32I, ANY));
  OK(cudaDeviceSynchronize());
}

void fft() {
  cufftHandle plan, real;
  int sizes[] = {4, 4, 4, 4}, narrow[] = {4, 2};
  auto in = (cufftComplex*)a, out = (cufftComplex*)c;
  SHOW(cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, 4, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&plan, 4, cufftType(1), 1));
  SHOW(cufftPlanMany(&plan, 4, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 0, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 2, sizes, narrow, 1, 16, sizes, 1, 16, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 1, sizes, sizes, 0, 4, sizes, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, sizes, sizes, 1, 0, sizes, 1, 0, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, sizes, nullptr, 0, 0, nullptr, 0, 0, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, sizes, sizes, 1, 0, sizes, 1, 0, CUFFT_C2C, 1));
  OK(cufftPlan1d(&plan, 8, CUFFT_C2C, 1)), OK(cufftPlan1d(&real, 8, CUFFT_R2C, 1));
  SHOW(cufftExecC2C(plan, in, out, 0));
  SHOW(cufftExecR2C(real, a + 1, out));
  SHOW(cufftExecC2R(real, in, c));
  SHOW(cufftDestroy(plan));
  SHOW(cufftDestroy(plan));
  OK(cufftCreate(&plan));
  SHOW(cufftExecC2C(plan, in, out, CUFFT_FORWARD));
  OK(cudaDeviceSynchronize());
}

void random_numbers() {
  curandGenerator_t generator;
  SHOW(curandCreateGenerator(&generator, curandRngType_t(7)));
  SHOW(curandGenerateUniform(nullptr, a, 4));
  for (auto type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    OK(curandCreateGenerator(&generator, type));
    SHOW(curandGenerateUniform(generator, a, 0));
    SHOW(curandGenerateNormal(generator, a, 3, 0, 1));
    SHOW(curandGenerateLogNormalDouble(generator, (double*)a, 3, 0, 1));
    SHOW(curandSetGeneratorOrdering(generator, curandOrdering_t(201)));
    SHOW(curandGenerateLongLong(generator, (unsigned long long*)a, 4));
  }
  OK(cudaDeviceSynchronize());
}

void solver() {
  cusolverDnHandle_t h;
  OK(cusolverDnCreate(&h));
  int room = 1 << 16;
  auto L = CUBLAS_FILL_MODE_LOWER;
  SHOW(cusolverDnSgetrs(h, N, 4, 1, a, 4, nullptr, c, 1, ints));
  SHOW(cusolverDnSpotrf(h, L, 4, a, 3, b, room, ints));
  SHOW(cusolverDnSgesvd(h, 'N', 'N', 2, 4, a, 2, c, nullptr, 2, nullptr, 4, b, room, nullptr, ints));
  SHOW(cusolverDnSgesvd(h, 'X', 'N', 4, 4, a, 4, c, nullptr, 4, nullptr, 4, b, room, nullptr, ints));
  SHOW(cusolverDnSgesvd(h, 'N', 'N', 4, 4, a, 4, c, nullptr, 1, nullptr, 1, b, room, nullptr, ints));
  OK(cudaDeviceSynchronize());
}

void sparse() {
  cusparseHandle_t h;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t x, y;
  cusparseDnMatDescr_t dense;
  OK(cusparseCreate(&h));
  int indexes[] = {0, 1, 2, 0, 0, 1};
  cudaMemcpy(ints, indexes, sizeof indexes, cudaMemcpyHostToDevice);
  auto I = CUSPARSE_INDEX_32I;
  auto ZERO = CUSPARSE_INDEX_BASE_ZERO;
  auto F = CUDA_R_32F;
  SHOW(cusparseCreateCsr(&matrix, -1, 2, 2, ints, ints + 4, a, I, I, ZERO, F));
  SHOW(cusparseCreateCsr(&matrix, 2, 2, 5, ints, ints + 4, a, I, I, ZERO, F));
  SHOW(cusparseCreateDnMat(&dense, 4, 2, 2, a, F, CUSPARSE_ORDER_COL));
  SHOW(cusparseCreateDnMat(&dense, 2, 4, 2, a, F, CUSPARSE_ORDER_ROW));
  auto times = [&](cudaDataType of_a, cudaDataType of_x, int length, cudaDataType of_y, cudaDataType compute) {
    OK(cusparseCreateCsr(&matrix, 2, 2, 2, ints, ints + 4, a, I, I, ZERO, of_a));
    OK(cusparseCreateDnVec(&x, length, b, of_x)), OK(cusparseCreateDnVec(&y, 2, c, of_y));
    return cusparseSpMV(h, CUSPARSE_OPERATION_NON_TRANSPOSE, wide, matrix, x, wide, y, compute, CUSPARSE_SPMV_ALG_DEFAULT, c + 1024);
  };
  SHOW(times(F, F, 3, F, F));
  SHOW(times(F, F, 2, F, CUDA_R_64F));
  SHOW(times(CUDA_R_64F, CUDA_R_64F, 2, CUDA_R_64F, F));
  SHOW(times(CUDA_R_64F, F, 2, F, F));
  SHOW(times(F, F, 2, CUDA_R_64F, F));
  SHOW(times(F, CUDA_R_64F, 2, CUDA_R_64F, CUDA_R_64F));
  SHOW(times(F, CUDA_C_32F, 2, CUDA_C_32F, CUDA_C_32F));
  SHOW(times(CUDA_R_16F, CUDA_R_16F, 2, F, F));
  SHOW(times(CUDA_R_16F, CUDA_R_16F, 2, CUDA_R_16F, F));
  SHOW(times(CUDA_R_16F, CUDA_R_16F, 2, CUDA_R_16F, CUDA_R_16F));
  for (int status = 0; status <= 12; ++status)
    printf("%s: %s\n", cusparseGetErrorName(cusparseStatus_t(status)), cusparseGetErrorString(cusparseStatus_t(status)));
}

int main(int, char** arguments) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (float** it : {&a, &b, &c, (float**)&ints}) OK(cudaMalloc(it, 1 << 18)), OK(cudaMemset(*it, 0, 1 << 18));
  void (*parts[])() = {blas, fft, random_numbers, solver, sparse};
  for (int part = 0; part < 5; ++part)
    if (!arguments[1] || atoi(arguments[1]) == part) parts[part]();
  for (void* it : {(void*)a, (void*)b, (void*)c, (void*)ints}) cudaFree(it);
}
