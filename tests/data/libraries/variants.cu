// Further forms of the libraries' routines: batches, Jacobi methods, and those that take their types as arguments.
#include <cublas_v2.h>
#include <cufftXt.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "digest.h"

cublasHandle_t blas;
cusolverDnHandle_t solver;
typedef cuDoubleComplex Z;

// The addresses of three matrices, so far apart.
template <class T> struct Three {
  T** on_device;
  Three(const Array<T>& all, int apart) {
    T* each[] = {all.data + apart, all.data, all.data + 2 * apart};
    cudaMalloc(&on_device, sizeof each);
    cudaMemcpy(on_device, each, sizeof each, cudaMemcpyHostToDevice);
  }
  ~Three() { cudaFree(on_device); }
  operator T**() const { return on_device; }
};

// Vectors are known only up to a phase.
void sizes(const Array<Z>& array) {
  auto parts = array.parts();
  double sum = 0;
  for (size_t i = 0; i < array.count; ++i) sum += hypot(parts[2 * i], parts[2 * i + 1]) * sin(i + 1.0);
  printf(" %.15g", sum);
}

void batches() {
  Z alpha = {0.5, -1}, beta = {2, 0.25};
  double real = 0.75;
  for (auto op : {CUBLAS_OP_N, CUBLAS_OP_C}) {
    Array<Z> a(60, 1, 6), x(30, 2), y(30, 3), b(30, 4), c(16, 5);
    Three<Z> as(a, 20), xs(x, 10), ys(y, 10), bs(b, 10);
    start<Z>("gemv");
    OK(cublasZgemvBatched(blas, op, 4, 3, &alpha, as, 5, xs, 2, &beta, ys, 1, 3)), digest(y);
    OK(cublasZgemvStridedBatched(blas, op, 4, 3, &alpha, a, 5, 20, x, 1, 0, &beta, y, 2, 10, 3)), digest(y);
    start<Z>("rank");
    OK(cublasZherkx(blas, CUBLAS_FILL_MODE_LOWER, op, 4, 3, &alpha, a, 5, b, 4, &real, c, 4)), digest(c);
    OK(cublasZsyrkx(blas, CUBLAS_FILL_MODE_UPPER, op ? CUBLAS_OP_T : op, 4, 3, &alpha, a, 5, b, 4, &beta, c, 4)), digest(c);
    Array<Z> big(72, 6, 6);
    Three<Z> bigs(big, 24);
    start<Z>("trsm");
    OK(cublasZtrsmBatched(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, op, CUBLAS_DIAG_NON_UNIT, 4, 2, &alpha, bigs, 5, bs, 5, 3)), digest(b);
    OK(cublasZtrsmBatched(blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, op, CUBLAS_DIAG_UNIT, 4, 2, &alpha, bigs, 5, bs, 5, 3)), digest(b);
    Array<int> pivots(12, 0), infos(3, 0);
    int info = 7;
    OK(cublasZgetrfBatched(blas, 4, as, 5, pivots, infos, 3));
    OK(cublasZgetrsBatched(blas, op, 4, 2, as, 5, pivots, bs, 5, &info, 3));
    start<Z>("getrs"), digest(b), printf(" %d", info);
  }
}

std::vector<Z> positive() {
  std::vector<Z> all;
  for (int column = 0; column < 4; ++column)
    for (int row = 0; row < 4; ++row) all.push_back({cos(row * column + 1) + (row == column) * (5 + row), (row - column) / 8.});
  return all;
}

void jacobi() {
  Array<int> info(1, 0);
  int room;
  syevjInfo_t eigen;
  gesvdjInfo_t singular;
  OK(cusolverDnCreateSyevjInfo(&eigen)), OK(cusolverDnXsyevjSetTolerance(eigen, 1e-15)), OK(cusolverDnCreateGesvdjInfo(&singular));
  Array<Z> a(positive());
  Array<double> w(4, 0);
  OK(cusolverDnZheevj_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 4, a, 4, w, &room, eigen));
  OK(cusolverDnZheevj(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 4, a, 4, w, Array<Z>(room, 0), room, info, eigen));
  start<Z>("heevj"), digest(w), sizes(a), digest(info);
  for (int m : {3, 4}) for (int economy : {0, 1}) {
    int n = 7 - m;
    Array<Z> g(12, 5), u(m * (economy ? 3 : m), 0), v(n * (economy ? 3 : n), 0);
    Array<double> s(3, 0);
    OK(cusolverDnZgesvdj_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, economy, m, n, g, m, s, u, m, v, n, &room, singular));
    OK(cusolverDnZgesvdj(solver, CUSOLVER_EIG_MODE_VECTOR, economy, m, n, g, m, s, u, m, v, n, Array<Z>(room, 0), room, info, singular));
    start<Z>("gesvdj"), digest(s), sizes(u), sizes(v), digest(info);
    // The phases cancel in U times the adjoint of V.
    Z one = {1, 0}, zero = {0, 0};
    OK(cublasZgemm(blas, CUBLAS_OP_N, CUBLAS_OP_C, m, n, 3, &one, u, m, v, n, &zero, g, m)), digest(g);
  }
  OK(cusolverDnDestroySyevjInfo(eigen)), OK(cusolverDnDestroyGesvdjInfo(singular));
  for (auto fill : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) {
    Array<Z> p(positive());
    OK(cusolverDnZpotrf_bufferSize(solver, fill, 4, p, 4, &room)), OK(cusolverDnZpotrf(solver, fill, 4, p, 4, Array<Z>(room, 0), room, info));
    OK(cusolverDnZpotri_bufferSize(solver, fill, 4, p, 4, &room)), OK(cusolverDnZpotri(solver, fill, 4, p, 4, Array<Z>(room, 0), room, info));
    auto parts = p.parts();
    int corner = fill == CUBLAS_FILL_MODE_LOWER ? 3 : 12;
    start<Z>("potri"), printf(" %.15g %.15g %.15g", parts[10], parts[2 * corner], parts[2 * corner + 1]);
  }
}

#define ROOM(name, ...) OK(cusolverDnX##name##_bufferSize(solver, params, __VA_ARGS__, type, &on_device, &on_host))
#define RUN(name, ...) \
  OK(cusolverDnX##name(solver, params, __VA_ARGS__, type, Array<float>(on_device / 4 + 1, 0), on_device, std::vector<char>(on_host + 1).data(), on_host, info))

void generic() {
  cusolverDnParams_t params;
  cudaDataType type = CUDA_C_64F, real = CUDA_R_64F;
  size_t on_device, on_host;
  Array<int> info(1, 0);
  OK(cusolverDnCreateParams(&params));
  Array<Z> a(20, 1), b(8, 2), p(positive()), e(positive()), q(12, 3), tau(3, 0), g(12, 4), u(16, 0), vt(9, 0);
  Array<int64_t> pivots(4, 0);
  Array<double> w(4, 0), s(3, 0);
  ROOM(getrf, 4, 4, type, a, 5), RUN(getrf, 4, 4, type, a, 5, pivots);
  OK(cusolverDnXgetrs(solver, params, CUBLAS_OP_N, 4, 2, type, a, 5, pivots, type, b, 4, info));
  start<Z>("Xgetrs"), digest(a), digest(pivots), digest(b);
  ROOM(potrf, CUBLAS_FILL_MODE_LOWER, 4, type, p, 4), RUN(potrf, CUBLAS_FILL_MODE_LOWER, 4, type, p, 4);
  OK(cusolverDnXpotrs(solver, params, CUBLAS_FILL_MODE_LOWER, 4, 2, type, p, 4, type, b, 4, info));
  start<Z>("Xpotrs"), digest(b);
  ROOM(geqrf, 4, 3, type, q, 4, type, tau), RUN(geqrf, 4, 3, type, q, 4, type, tau);
  start<Z>("Xgeqrf"), digest(q), digest(tau);
  ROOM(syevd, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_UPPER, 4, type, e, 4, real, w);
  RUN(syevd, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_UPPER, 4, type, e, 4, real, w);
  start<Z>("Xsyevd"), digest(w), sizes(e);
  ROOM(gesvd, 'A', 'A', 4, 3, type, g, 4, real, s, type, u, 4, type, vt, 3);
  RUN(gesvd, 'A', 'A', 4, 3, type, g, 4, real, s, type, u, 4, type, vt, 3);
  start<Z>("Xgesvd"), digest(s), sizes(u), sizes(vt), digest(info);
  OK(cusolverDnDestroyParams(params));
}

void transforms() {
  cufftHandle plan;
  size_t room;
  long long size[] = {3, 4}, in[] = {3, 5}, out[] = {3, 3};
  Array<float> reals(64, 1);
  Array<cuComplex> spectrum(24, 2), signal(24, 3);
  OK(cufftCreate(&plan)), OK(cufftXtMakePlanMany(plan, 2, size, in, 2, 32, CUDA_R_32F, out, 1, 12, CUDA_C_32F, 2, &room, CUDA_C_32F));
  OK(cufftXtExec(plan, reals, spectrum, CUFFT_FORWARD)), OK(cufftDestroy(plan));
  start<float>("XtExec"), digest(spectrum);
  OK(cufftCreate(&plan)), OK(cufftMakePlanMany64(plan, 2, size, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 2, &room));
  OK(cufftXtExec(plan, signal, signal, CUFFT_INVERSE)), digest(signal);
  printf("\nestimates 0 %d %d", cufftEstimate1d(8, CUFFT_C2C, 1, &room), cufftEstimate2d(8, -1, CUFFT_C2C, &room));
  OK(cufftDestroy(plan));
}

void descriptors() {
  cusparseMatDescr_t general;
  cusparseSpMatDescr_t sparse;
  cusparseDnVecDescr_t dense;
  Array<int> indexes(8, 0);
  Array<float> values(8, 0);
  int64_t size[3];
  void* found;
  OK(cusparseCreateMatDescr(&general));
  printf("\ndescriptors 0 %d", cusparseGetMatIndexBase(general));
  OK(cusparseSetMatIndexBase(general, CUSPARSE_INDEX_BASE_ONE));
  OK(cusparseCreateCsr(&sparse, 3, 4, 5, indexes, indexes, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  OK(cusparseSpMatGetSize(sparse, size, size + 1, size + 2));
  OK(cusparseCreateDnVec(&dense, 8, values, CUDA_R_32F)), OK(cusparseDnVecGetValues(dense, &found));
  printf(" %d %d %d %d %d", cusparseGetMatIndexBase(general), (int)size[0], (int)size[1], (int)size[2], found == values.data);
}

int main() {
  OK(cublasCreate(&blas)), OK(cusolverDnCreate(&solver));
  printf("further forms");
  batches(), jacobi(), generic(), transforms(), descriptors();
  printf("\n");
}
