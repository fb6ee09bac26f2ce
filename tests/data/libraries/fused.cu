// cuBLASLt's epilogues, and the vector routines that take their types as arguments.
#include <cublasLt.h>
#include <cublas_v2.h>

#include "digest.h"

void epilogues() {
  cublasLtHandle_t h;
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t of_a, of_b, of_c;
  float alpha = 1.5f, beta = -0.5f;
  OK(cublasLtCreate(&h));
  OK(cublasLtMatrixLayoutCreate(&of_a, CUDA_R_32F, 8, 4, 8)), OK(cublasLtMatrixLayoutCreate(&of_b, CUDA_R_32F, 4, 12, 4));
  OK(cublasLtMatrixLayoutCreate(&of_c, CUDA_R_32F, 8, 12, 8));
  Array<float> a(32, 1), b(48, 2), c(96, 3), d(96, 4), bias(8, 5), room(1 << 18, 0);
  for (auto epilogue : {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS,
                        CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS}) {
    OK(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    OK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue));
    if (epilogue & CUBLASLT_EPILOGUE_BIAS)
      OK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias.data, sizeof bias.data));
    int status = cublasLtMatmul(h, product, &alpha, a, of_a, b, of_b, &beta, c, of_c, d, of_c, nullptr, room, 1 << 20, 0);
    printf("\nepilogue_%d 2e-4 %d", epilogue, status), digest(d);
  }
}

void vectors() {
  cublasHandle_t h;
  OK(cublasCreate(&h));
  std::vector<__half> halves;
  for (float it : Array<float>::seeded(12, 1, 0)) halves.push_back(it);
  Array<__half> x(halves), y(halves);
  auto H = CUDA_R_16F, F = CUDA_R_32F, C = CUDA_C_32F;
  float alpha = 0.5f;
  __half dot, norm;
  OK(cublasScalEx(h, 6, &alpha, F, x, H, 2, F)), OK(cublasAxpyEx(h, 12, &alpha, F, x, H, 1, y, H, 1, F));
  OK(cublasDotEx(h, 12, x, H, 1, y, H, 1, &dot, H, F)), OK(cublasNrm2Ex(h, 12, y, H, 1, &norm, H, F));
  printf("\nhalves 2e-3"), digest(x), digest(y), printf(" %g %g", float(dot), float(norm));
  Array<cuComplex> u(8, 2), v(8, 3);
  cuComplex plain, conjugated;
  OK(cublasDotEx(h, 8, u, C, 1, v, C, 1, &plain, C, C)), OK(cublasDotcEx(h, 8, u, C, 1, v, C, 1, &conjugated, C, C));
  start<float>("dots"), printf(" %.9g %.9g %.9g %.9g", plain.x, plain.y, conjugated.x, conjugated.y);
}

int main() {
  printf("fused and mixed");
  epilogues(), vectors();
  printf("\n");
}
