// cuSPARSE's products of a CSR matrix, with each operation, order, base and width of index.
#include <cusparse.h>

#include "digest.h"

template <class T, class Index> void all(cudaDataType type, cusparseIndexType_t indexes, Index base, std::vector<cusparseOperation_t> ops) {
  cusparseHandle_t h;
  cusparseSpMatDescr_t a;
  std::vector<Index> starts = {0, 2, 2, 5, 6}, places = {0, 4, 1, 2, 3, 4};
  for (auto list : {&starts, &places})
    for (auto& it : *list) it += base;
  Array<Index> offsets(starts), columns(places);
  Array<T> values(6, 1), x(40, 2);
  Array<float> buffer(1 << 16, 0);
  T alpha = number<T>(1.5, 0.5), beta = number<T>(-0.5, 1);
  size_t bytes;
  OK(cusparseCreate(&h)), OK(cusparseCreateCsr(&a, 4, 5, 6, offsets, columns, values, indexes, indexes, cusparseIndexBase_t(base), type));
  start<T>("products");
  for (auto op : ops) {
    int m = op ? 5 : 4, k = 9 - m;
    Array<T> y(5, 3);
    cusparseDnVecDescr_t from, to;
    OK(cusparseCreateDnVec(&from, k, x, type)), OK(cusparseCreateDnVec(&to, m, y, type));
    OK(cusparseSpMV_bufferSize(h, op, &alpha, a, from, &beta, to, type, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    OK(cusparseSpMV(h, op, &alpha, a, from, &beta, to, type, CUSPARSE_SPMV_ALG_DEFAULT, buffer)), digest(y);
    for (auto order : {CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW}) {
      Array<T> z(40, 4);
      cusparseDnMatDescr_t b, c;
      OK(cusparseCreateDnMat(&b, 3, k, 6, x, type, order)), OK(cusparseCreateDnMat(&c, m, 3, 7, z, type, order));
      OK(cusparseSpMM_bufferSize(h, op, CUSPARSE_OPERATION_TRANSPOSE, &alpha, a, b, &beta, c, type, CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
      OK(cusparseSpMM(h, op, CUSPARSE_OPERATION_TRANSPOSE, &alpha, a, b, &beta, c, type, CUSPARSE_SPMM_ALG_DEFAULT, buffer)), digest(z);
    }
  }
}

int main() {
  auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE, turned = CUSPARSE_OPERATION_TRANSPOSE;
  all<float>(CUDA_R_32F, CUSPARSE_INDEX_32I, 0, {plain, turned});
  all<double>(CUDA_R_64F, CUSPARSE_INDEX_64I, int64_t(1), {plain, turned});
  all<cuComplex>(CUDA_C_32F, CUSPARSE_INDEX_32I, 1, {plain, turned, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE});
  puts("");
}
