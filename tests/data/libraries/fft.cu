// cuFFT in one to three dimensions, with odd sizes, batches, strides, and in place.
#include <cufft.h>

#include "digest.h"

template <class R, class C, class Both, class Forward, class Back>
void all(cufftType types[3], Both both, Forward forward, Back back) {
  for (std::vector<int> n : std::vector<std::vector<int>>{{1}, {16}, {97}, {6, 10}, {5, 7}, {3, 4, 6}}) {
    cufftHandle plans[3];
    for (int i = 0; i < 3; ++i) {
      if (n.size() == 1) OK(cufftPlan1d(&plans[i], n[0], types[i], 3));
      if (n.size() == 2) OK(cufftPlan2d(&plans[i], n[0], n[1], types[i]));
      if (n.size() == 3) OK(cufftPlan3d(&plans[i], n[0], n[1], n[2], types[i]));
    }
    Array<C> from(300, 1), to(300, 2), spectrum(300, 3), padded(300, 4);
    Array<R> reals(300, 5), again(300, 6);
    start<R>("transforms");
    OK(both(plans[0], from, to, CUFFT_FORWARD)), digest(to);
    OK(both(plans[0], from, from, CUFFT_INVERSE)), digest(from);
    OK(forward(plans[1], reals, spectrum)), digest(spectrum);
    OK(back(plans[2], spectrum, again)), digest(again);
    OK(forward(plans[1], (R*)padded.data, padded)), digest(padded);
    OK(back(plans[2], padded, (R*)padded.data));
    printf(" %.15g %.15g", double(padded.parts()[0]), double(padded.parts()[(n.back() / 2 + 1) * 2]));
    for (auto plan : plans) OK(cufftDestroy(plan));
  }
  int n[] = {3, 6}, outer[] = {4, 7}, inner[] = {3, 6}, halves[] = {3, 5};
  cufftHandle columns, strided, real;
  size_t work;
  Array<C> from(400, 1), to(400, 2);
  Array<R> reals(400, 3);
  start<R>("many");
  OK(cufftPlanMany(&columns, 1, n + 1, n, 5, 1, n, 5, 1, types[0], 5)), OK(both(columns, from, from, CUFFT_FORWARD)), digest(from);
  OK(cufftCreate(&strided)), OK(cufftMakePlanMany(strided, 2, n, outer, 2, 60, inner, 3, 1, types[0], 3, &work));
  OK(both(strided, from, to, CUFFT_INVERSE)), digest(to);
  OK(cufftPlanMany(&real, 2, n, outer, 1, 30, halves, 1, 20, types[1], 4)), OK(forward(real, reals, to)), digest(to);
  printf("\nstatuses 0 %d", cufftPlan1d(&real, 0, types[0], 1));
  OK(cufftDestroy(columns)), printf(" %d", both(columns, from, to, CUFFT_FORWARD));
}

int main() {
  cufftType singles[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}, doubles[] = {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
  all<float, cuComplex>(singles, cufftExecC2C, cufftExecR2C, cufftExecC2R);
  all<double, cuDoubleComplex>(doubles, cufftExecZ2Z, cufftExecD2Z, cufftExecZ2D);
  puts("");
}
