// cuRAND's device API, whose header of ours must give the numbers that NVIDIA's gives.
#include <curand_kernel.h>

#include "digest.h"

typedef unsigned long long Wide;
constexpr int EXACT = 12, ROUNDED = 12;

template <class State> __global__ void seed(State* states, Wide seed, Wide spacing, Wide offset) {
  curand_init(seed, threadIdx.x * spacing, offset + threadIdx.x, &states[threadIdx.x]);
}

template <class State> __global__ void draw(State* states, double* exact, double* rounded) {
  State state = states[threadIdx.x];
  exact += EXACT * threadIdx.x, rounded += ROUNDED * threadIdx.x;
  for (int i = 0; i < 3; i++) *exact++ = curand(&state) / 4294967296.0, *exact++ = curand_uniform(&state), *exact++ = curand_uniform_double(&state);
  for (int i = 0; i < 3; i++) *rounded++ = curand_normal(&state), *rounded++ = curand_normal_double(&state);
  for (int i = 0; i < 2; i++) *rounded++ = curand_log_normal(&state, 0.5f, 0.25f), *rounded++ = curand_log_normal_double(&state, 0.5, 0.25);
  *rounded++ = curand_normal2(&state).y, *rounded++ = curand_normal2_double(&state).y;
  *exact++ = curand_uniform(&state);
  skipahead(1000003ull * threadIdx.x, &state);
  *exact++ = curand_uniform(&state);
  skipahead_sequence(77ull, &state);
  *exact++ = curand_uniform(&state);
}

__global__ void draw_fours(curandStatePhilox4_32_10_t* states, double* out) {
  curandStatePhilox4_32_10_t* state = &states[threadIdx.x];
  out += 5 * threadIdx.x;
  out[0] = curand4(state).z / 4294967296.0, out[1] = curand_uniform4(state).w, out[2] = curand_uniform2_double(state).y;
  out[3] = curand_normal4(state).z, out[4] = curand_log_normal4(state, 0, 0.5f).y;
}

template <class State> State* all(const char* name) {
  State* states;
  cudaMalloc(&states, 64 * sizeof(State));
  Array<double> exact(64 * EXACT, 0), rounded(64 * ROUNDED, 0);
  printf("\n%s 0 %zu", name, sizeof(State));
  for (Wide spacing : {0ull, 1ull, 0x0123456789abcdefull}) for (Wide offset : {0ull, 0xfedcba9876543210ull}) {
    seed<<<1, 64>>>(states, 1234 + (offset & spacing), spacing, offset);
    draw<<<1, 64>>>(states, exact, rounded);
    printf("\nexact 1e-14"), digest(exact), printf("\nrounded 3e-5"), digest(rounded);
  }
  return states;
}

int main() {
  printf("states of cuRAND");
  cudaFree(all<curandState>("xorwow"));
  auto states = all<curandStatePhilox4_32_10_t>("philox");
  Array<double> fours(64 * 5, 0);
  draw_fours<<<1, 64>>>(states, fours);
  printf("\nfours 3e-5"), digest(fours), printf("\n");
  cudaFree(states);
}
