// cuSOLVER's dense factorisations. Vectors are known only up to a phase, so their sizes are printed.
#include <cusolverDn.h>

#include "digest.h"

cusolverDnHandle_t h;

template <class T> void sizes(const Array<T>& array, size_t count) {
  auto parts = array.parts();
  size_t each = parts.size() / array.count;
  for (size_t i = 0; i < count; ++i) printf(" %.15g", hypot(double(parts[i * each]), each > 1 ? double(parts[i * 2 + 1]) : 0));
}

// A Hermitian matrix of 5 × 5 in columns of 6, with this added to its diagonal.
template <class T> std::vector<T> hermitian(double diagonal) {
  std::vector<T> all;
  for (int column = 0; column < 5; ++column)
    for (int row = 0; row < 6; ++row) all.push_back(number<T>(cos(row * column + 1) + (row == column) * (diagonal + row), (row - column) / 8.));
  return all;
}

#define ROOM(name, ...) (OK(cusolverDn##name##_bufferSize(h, __VA_ARGS__, &room)), room)
#define ALL(P, T, gqr, mqr, evd, flip) \
  void P() { \
    using R = Parts<T>::Real; \
    Array<int> info(1, 0); \
    int room; \
    for (auto op : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) { \
      Array<T> a(30, 1), b(14, 2), work(ROOM(P##getrf, 5, 5, a, 6), 0); \
      Array<int> pivots(5, 0); \
      OK(cusolverDn##P##getrf(h, 5, 5, a, 6, work, pivots, info)), OK(cusolverDn##P##getrs(h, op, 5, 2, a, 6, pivots, b, 7, info)); \
      start<T>(#P "getrs"), digest(a), digest(b), digest(pivots), digest(info); \
    } \
    for (auto fill : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) { \
      Array<T> a(hermitian<T>(5)), bad(hermitian<T>(0)), b(14, 2), work(ROOM(P##potrf, fill, 5, a, 6), 0); \
      OK(cusolverDn##P##potrf(h, fill, 5, a, 6, work, room, info)), OK(cusolverDn##P##potrs(h, fill, 5, 2, a, 6, b, 7, info)); \
      OK(cusolverDn##P##potrf(h, fill, 5, bad, 6, work, room, info)); \
      start<T>(#P "potrs"), sizes(a, 1), digest(b), digest(info); \
      Array<T> c(hermitian<T>(1)); \
      Array<R> w(5, 0); \
      Array<T> more(ROOM(P##evd, CUSOLVER_EIG_MODE_VECTOR, fill, 5, c, 6, w), 0); \
      OK(cusolverDn##P##evd(h, CUSOLVER_EIG_MODE_VECTOR, fill, 5, c, 6, w, more, room, info)); \
      start<T>(#P #evd), digest(w), sizes(c, 11), digest(info); \
    } \
    Array<T> a(24, 3), tau(3, 0), work(ROOM(P##geqrf, 5, 3, a, 6), 0); \
    OK(cusolverDn##P##geqrf(h, 5, 3, a, 6, tau, work, room, info)); \
    start<T>(#P "geqrf"), digest(a), digest(tau); \
    for (auto side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT}) for (auto op : {CUBLAS_OP_N, flip}) { \
      Array<T> c(25, 4), work(ROOM(P##mqr, side, op, 5, 5, 3, a, 6, tau, c, 5), 0); \
      OK(cusolverDn##P##mqr(h, side, op, 5, 5, 3, a, 6, tau, c, 5, work, room, info)), digest(c); \
    } \
    Array<T> more(ROOM(P##gqr, 5, 4, 3, a, 6, tau), 0); \
    OK(cusolverDn##P##gqr(h, 5, 4, 3, a, 6, tau, more, room, info)), digest(a); \
    Array<T> g(12, 5), u(16, 0), vt(9, 0), most(ROOM(P##gesvd, 4, 3), 0); \
    Array<R> s(3, 0); \
    OK(cusolverDn##P##gesvd(h, 'A', 'A', 4, 3, g, 4, s, u, 4, vt, 3, most, room, nullptr, info)); \
    start<T>(#P "gesvd"), digest(s), sizes(u, 16), sizes(vt, 9), digest(info); \
  }

ALL(S, float, orgqr, ormqr, syevd, CUBLAS_OP_T)
ALL(D, double, orgqr, ormqr, syevd, CUBLAS_OP_T)
ALL(C, cuComplex, ungqr, unmqr, heevd, CUBLAS_OP_C)
ALL(Z, cuDoubleComplex, ungqr, unmqr, heevd, CUBLAS_OP_C)

int main() {
  OK(cusolverDnCreate(&h));
  S(), D(), C(), Z();
  puts("");
}
