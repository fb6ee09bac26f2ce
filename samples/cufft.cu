// cuFFT: finds the two tones in a signal. A kernel turns the spectrum into amplitudes.
#include <cufft.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// Stops the program, with the line, if a call of CUDA or cuFFT fails. Both give 0 for success.
#define CHECK(call) check((call), __LINE__)
static void check(int status, int line) {
  if (status == 0) return;
  fprintf(stderr, "error %d at line %d\n", status, line);
  exit(1);
}

// cuFFT does not scale its results, so a tone of amplitude 1 has a size of n / 2.
__global__ void amplitudes(const cufftComplex* spectrum, float* amplitude, int bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < bins) amplitude[i] = hypotf(spectrum[i].x, spectrum[i].y) * 2 / n;
}

int main() {
  // A real signal's spectrum is symmetric, so only its first half is stored.
  const int n = 1000, bins = n / 2 + 1;
  std::vector<float> signal(n), amplitude(bins);
  for (int i = 0; i < n; i++) signal[i] = sin(2 * M_PI * 50 * i / n) + 0.5 * sin(2 * M_PI * 120 * i / n);

  float *d_signal, *d_amplitude;
  cufftComplex* d_spectrum;
  CHECK(cudaMalloc(&d_signal, n * sizeof(float)));
  CHECK(cudaMalloc(&d_spectrum, bins * sizeof(cufftComplex)));
  CHECK(cudaMalloc(&d_amplitude, bins * sizeof(float)));
  CHECK(cudaMemcpy(d_signal, signal.data(), n * sizeof(float), cudaMemcpyHostToDevice));

  cufftHandle plan;
  CHECK(cufftPlan1d(&plan, n, CUFFT_R2C, 1));
  CHECK(cufftExecR2C(plan, d_signal, d_spectrum));
  amplitudes<<<(bins + 127) / 128, 128>>>(d_spectrum, d_amplitude, bins, n);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(amplitude.data(), d_amplitude, bins * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cufftDestroy(plan));
  CHECK(cudaFree(d_signal));
  CHECK(cudaFree(d_spectrum));
  CHECK(cudaFree(d_amplitude));

  int wrong = 0;
  for (int i = 0; i < bins; i++) {
    if (amplitude[i] > 0.1f) printf("%d cycles, amplitude %.2f\n", i, amplitude[i]);
    wrong += fabsf(amplitude[i] - (i == 50 ? 1 : i == 120 ? 0.5f : 0)) > 1e-4f;
  }
  printf("%s: %d of %d amplitudes are right\n", wrong ? "FAIL" : "PASS", bins - wrong, bins);
  return wrong ? 1 : 0;
}
