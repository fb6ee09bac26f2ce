// Every routine of cuBLAS that the emulator has, in each type and with each option.
#include <cublasLt.h>
#include <cublas_v2.h>

#include "digest.h"

cublasHandle_t h;
#define OPS(name) for (auto name : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C})
#define FILLS for (auto fill : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER})
#define SIDES for (auto side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT})
#define STEPS for (int step : {1, -2})
#define TRIANGLES FILLS OPS(op) for (auto diagonal : {CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT})
#define TRIANGLE fill, op, diagonal
// Runs a routine in each turn of `loops`, with new outputs `y` and `z`.
#define TRY(name, loops, ...) \
  start<T>(#name); \
  loops { \
    Array<T> y(480, 3), z(16, 4); \
    OK(cublas##name(h, __VA_ARGS__)); \
    digest(y), digest(z); \
  }
#define RESULT(name, type, ...) \
  { \
    type result; \
    OK(cublas##name(h, __VA_ARGS__, &result)); \
    start<T>(#name), digest(Array<type>({result})); \
  }

#define MIRRORED(P, sy, syr, keeping, flip) \
  TRY(P##sy##mv, FILLS STEPS, fill, 5, &alpha, a, 20, x, step, &beta, y, step) \
  TRY(P##syr, FILLS STEPS, fill, 5, &keeping, x, step, y, 7) \
  TRY(P##syr##2, FILLS STEPS, fill, 5, &alpha, x, step, a, 1, y, 7) \
  TRY(P##sy##mm, SIDES FILLS, side, fill, 17, 19, &alpha, a, 20, x, 21, &beta, y, 22) \
  TRY(P##syr##k, FILLS for (auto op : {CUBLAS_OP_N, flip}), fill, op, 18, 15, &keeping, a, 20, &keeping, y, 19) \
  TRY(P##syr##2k, FILLS for (auto op : {CUBLAS_OP_N, flip}), fill, op, 5, 3, &alpha, a, 20, x, 6, &keeping, y, 7)

#define ALL(P, p, N, s) \
  using R = Parts<T>::Real; \
  Array<T> a(480, 1, 21), x(480, 2), large(60, 5, 1); \
  T alpha = number<T>(0.75, -0.5), beta = number<T>(-1.25, 0.25), zero = number<T>(0, 0); \
  R real = 0.625; \
  RESULT(I##p##amax, int, 40, x, 2) RESULT(I##p##amin, int, 40, x, 2) \
  RESULT(N##asum, R, 40, x, 3) RESULT(N##nrm2, R, 40, x, 3) \
  TRY(P##axpy, STEPS, 9, &alpha, x, step, y, 3) \
  TRY(P##copy, STEPS, 9, x, 3, y, step) \
  TRY(P##swap, STEPS, 7, y, 1, z, step) \
  TRY(P##scal, , 9, &alpha, y, 2) \
  TRY(P##rot, STEPS, 7, y, 1, z, step, &real, &beta) \
  start<T>(#P "rotg"); \
  for (double first : {3., -0.5, 0.}) for (double second : {-2., 0.}) { \
    T one = number<T>(first, first / 2), two = number<T>(second, second), sine; \
    R cosine; \
    OK(cublas##P##rotg(h, &one, &two, &cosine, &sine)); \
    digest(Array<T>({one, two, sine, number<T>(cosine, 0)})); \
  } \
  TRY(P##gemv, OPS(op) STEPS, op, 5, 7, &alpha, a, 20, x, step, &beta, y, step) \
  TRY(P##gbmv, OPS(op) STEPS, op, 6, 8, 2, 1, &alpha, a, 5, x, step, &beta, y, 1) \
  TRY(P##s##bmv, FILLS STEPS, fill, 7, 2, &alpha, a, 4, x, step, &beta, y, 1) \
  TRY(P##s##pmv, FILLS STEPS, fill, 6, &alpha, a, x, step, &beta, y, 1) \
  TRY(P##s##pr, FILLS STEPS, fill, 6, &real, x, step, y) \
  TRY(P##s##pr2, FILLS STEPS, fill, 6, &alpha, x, step, a, 2, y) \
  TRY(P##trmv, TRIANGLES, TRIANGLE, 5, a, 20, y, -2) TRY(P##trsv, TRIANGLES, TRIANGLE, 5, a, 20, y, 1) \
  TRY(P##tbmv, TRIANGLES, TRIANGLE, 6, 2, a, 4, y, 1) TRY(P##tbsv, TRIANGLES, TRIANGLE, 4, 2, large, 4, y, 2) \
  TRY(P##tpmv, TRIANGLES, TRIANGLE, 6, a, y, 1) TRY(P##tpsv, TRIANGLES, TRIANGLE, 4, large, y, -1) \
  TRY(P##gemm, OPS(left) OPS(right), left, right, 17, 19, 14, &alpha, a, 20, x, 21, &beta, y, 22) \
  TRY(P##gemm, for (int k : {0, 1, 3}), CUBLAS_OP_N, CUBLAS_OP_N, 4, 5, k, &alpha, a, 4, x, 3, k ? &zero : &beta, y, 4) \
  TRY(P##trmm, SIDES TRIANGLES, side, TRIANGLE, 4, 6, &alpha, a, 20, y, 5, y, 5) \
  TRY(P##trsm, SIDES TRIANGLES, side, TRIANGLE, 4, 6, &alpha, a, 20, y, 5) \
  TRY(P##geam, OPS(left) OPS(right), left, right, 4, 6, &alpha, a, 7, &beta, x, 8, y, 5) \
  TRY(P##geam, , CUBLAS_OP_T, CUBLAS_OP_N, 4, 6, &alpha, a, 7, &zero, nullptr, 4, y, 4) \
  TRY(P##dgmm, SIDES STEPS, side, 4, 6, a, 7, x, step, y, 5) \
  TRY(P##gemmStridedBatched, OPS(op), op, CUBLAS_OP_N, 3, 4, 5, &alpha, a, 5, 30, x, 5, 0, &beta, y, 3, 14, 3) \
  TRY(P##gemmBatched, , CUBLAS_OP_N, CUBLAS_OP_T, 3, 4, 2, &alpha, Array<T*>({a, x}), 3, Array<T*>({x, a + 7}), 4, &beta, Array<T*>({z, y}), 3, 2) \
  { \
    Array<T> y(40, 6), z(40, 7); \
    Array<int> pivots(8, 0), infos(2, 0); \
    Array<T*> factors({y, y + 20}), inverses({z + 20, z}); \
    OK(cublas##P##getrfBatched(h, 4, factors, 5, pivots, infos, 2)); \
    OK(cublas##P##getriBatched(h, 4, factors, 5, pivots, inverses, 4, infos, 2)); \
    start<T>(#P "getriBatched"), digest(y), digest(z), digest(pivots), digest(infos); \
  } \
  MIRRORED(P, sy, syr, alpha, CUBLAS_OP_T)

#define OUTER(dot, ger) RESULT(dot, T, 30, x, 2, a, -1) TRY(ger, STEPS, 4, 6, &alpha, x, step, a, 2, y, 5)
#define REAL(P, type, p) \
  void P() { \
    using T = type; \
    ALL(P, p, P, s) OUTER(P##dot, P##ger) \
    for (T d1 : {2., 1e-9, 3e8}) for (T y1 : {0.5, -7., 0.}) { \
      T scale = d1, d2 = 3, x1 = 1.5, param[5] = {}; \
      OK(cublas##P##rotmg(h, &scale, &d2, &x1, &y1, param)); \
      start<T>(#P "rotmg"), printf(" %g %.15g %.15g %.15g", param[0], scale, d2, x1); \
      TRY(P##rotm, , 7, y, 1, z, 2, param) \
    } \
  }
#define COMPLEX(P, type, p, N, M) \
  void P() { \
    using T = type; \
    ALL(P, p, N, h) OUTER(P##dotu, P##geru) OUTER(P##dotc, P##gerc) MIRRORED(P, he, her, real, CUBLAS_OP_C) \
    TRY(M##scal, , 9, &real, y, 2) TRY(M##rot, , 7, y, 1, z, 2, &real, &real) \
  }

template <class T> struct Array<T*> {
  T** data;
  Array(std::vector<T*> all) { OK(cudaMalloc(&data, 16)), OK(cudaMemcpy(data, all.data(), 16, cudaMemcpyHostToDevice)); }
  ~Array() { cudaFree(data); }
  operator T**() const { return data; }
};

REAL(S, float, s)
REAL(D, double, d)
COMPLEX(C, cuComplex, c, Sc, Cs)
COMPLEX(Z, cuDoubleComplex, z, Dz, Zd)

template <class In, class Out, class Factor, class Compute> void mixed(const char* name, double tolerance, cudaDataType in, cudaDataType out, Compute compute) {
  Array<In> a(1024, 1, 3), b(1024, 2, 2);
  Array<Out> c(1024, 3, 2);
  Factor alpha = 2.f, beta = -1.f;
  printf("\n%s %g", name, tolerance);
  OK(cublasGemmEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 16, 20, 24, &alpha, a, in, 24, b, in, 24, &beta, c, out, 16, compute, CUBLAS_GEMM_DEFAULT));
  digest(c);
  OK(cublasGemmStridedBatchedEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 8, 4, 16, &alpha, a, in, 16, 256, b, in, 16, 128, &beta, c, out, 8, 32, 3, compute, CUBLAS_GEMM_DEFAULT));
  digest(c);
}

void lt(cublasLtOrder_t order) {
  Array<float> a(256, 1), b(256, 2), c(256, 3), d(256, 4);
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t product;
  cublasLtMatmulPreference_t preference;
  cublasLtMatrixLayout_t layouts[3];
  cublasLtMatmulHeuristicResult_t best;
  int sizes[][2] = {{4, 8}, {4, 12}, {8, 12}}, count = 2, found, op = CUBLAS_OP_T;
  int64_t stride = 128;
  float alpha = 1.5, beta = -2;
  OK(cublasLtCreate(&handle)), OK(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F)), OK(cublasLtMatmulPreferenceCreate(&preference));
  OK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &op, sizeof op));
  for (int i = 0; i < 3; ++i) {
    OK(cublasLtMatrixLayoutCreate(&layouts[i], CUDA_R_32F, sizes[i][0], sizes[i][1], sizes[i][order]));
    OK(cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));
    OK(cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count));
    OK(cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
  }
  OK(cublasLtMatmulAlgoGetHeuristic(handle, product, layouts[0], layouts[1], layouts[2], layouts[2], preference, 1, &best, &found));
  OK(cublasLtMatmul(handle, product, &alpha, a, layouts[0], b, layouts[1], &beta, c, layouts[2], d, layouts[2], &best.algo, nullptr, 0, 0));
  start<float>("LtMatmul"), digest(d), digest(c), printf(" %d %zu", found, sizeof best);
}

int main() {
  OK(cublasCreate(&h));
  S(), D(), C(), Z();
  mixed<__half, float, float>("half_to_float", 1e-5, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F);
  mixed<__half, __half, __half>("half", 5e-2, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  mixed<__nv_bfloat16, __nv_bfloat16, float>("bfloat16", 2e-2, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  mixed<signed char, int, int>("int8", 1e-13, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  mixed<float, float, float>("tf32", 1e-3, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  lt(CUBLASLT_ORDER_COL), lt(CUBLASLT_ORDER_ROW);

  Array<float> x(24, 1), y(24, 2), factors(2, 3);
  std::vector<float> host = Array<float>::seeded(24, 4, 0);
  OK(cublasSetMatrix(2, 3, 4, host.data(), 4, x, 5)), OK(cublasGetVector(5, 4, y, 3, host.data(), 2));
  OK(cublasSetVector(24, 4, host.data(), 1, y, 1)), OK(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
  OK(cublasSdot(h, 24, x, 1, y, 1, factors)), OK(cublasSgemv(h, CUBLAS_OP_N, 4, 5, factors, x, 4, x, 1, factors + 1, y, 1));
  start<float>("on_device"), digest(x), digest(y), digest(factors);
  printf("\nstatuses 0 %d", cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 4, 2, 3, factors, x, 3, x, 3, factors, y, 4));
  printf(" %d", cublasSgemv(h, CUBLAS_OP_N, -1, 2, factors, x, 4, x, 1, factors, y, 1));
  printf(" %d", cublasSgemv(h, CUBLAS_OP_N, 2, 2, factors, x, 4, x, 0, factors, y, 1));
  printf(" %d %d\n", cublasSaxpy(h, -1, factors, x, 1, y, 1), cublasSscal(nullptr, 1, factors, x, 1));
  for (int status : {0, 1, 7, 13, 15}) printf("%s: %s\n", cublasGetStatusName(cublasStatus_t(status)), cublasGetStatusString(cublasStatus_t(status)));
}
