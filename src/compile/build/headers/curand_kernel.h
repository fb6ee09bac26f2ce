// cuRAND's device API for XORWOW and Philox, with the GPU's own numbers. It stands in where the toolkit lacks NVIDIA's header.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_
#include <cuda_runtime.h>
#include <curand.h>
#include <math.h>

namespace warpdeck_random {
typedef unsigned long long Wide;
struct Bits { unsigned words[5]; };

// Normal numbers come in pairs, and the second waits here for the next call of its kind.
enum Kind { NONE, NORMAL, LOG_NORMAL };
struct Spares {
  Kind of_float, of_double;
  float single;
  double twice;
};
}  // namespace warpdeck_random

typedef struct curandStateXORWOW {
  unsigned d;
  warpdeck_random::Bits v;
  warpdeck_random::Spares spares;
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned used;
  warpdeck_random::Kind of_float, of_double;
  float single;
  double twice;
} curandStatePhilox4_32_10_t;

#ifdef __CUDACC__
#define WD_DEVICE static __device__ __forceinline__
#define WD_ANY template <class State> WD_DEVICE

namespace warpdeck_random {
typedef curandStateXORWOW_t Xorwow;
typedef curandStatePhilox4_32_10_t Philox;

// One step of XORWOW's bits, which is linear.
WD_DEVICE Bits step(Bits a) {
  unsigned mixed = a.words[0] ^ a.words[0] >> 2, last = a.words[4];
  return {{a.words[1], a.words[2], a.words[3], last, last ^ last << 4 ^ mixed ^ mixed << 1}};
}

// Multiplies by x, modulo the characteristic polynomial of a step.
WD_DEVICE Bits times_x(Bits a) {
  Bits product = {{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}};
  for (int i = 0; i < 5; i++)
    product.words[i] = (product.words[i] & -(a.words[4] >> 31)) ^ a.words[i] << 1 ^ (i ? a.words[i - 1] >> 31 : 0);
  return product;
}

// A polynomial in `map`, applied to `a`. With x to the power n for the polynomial, and `step` for the map, that is n steps.
template <Bits (*map)(Bits)> WD_DEVICE Bits apply(Bits polynomial, Bits a) {
  Bits sum = {};
#pragma unroll
  for (int word = 0; word < 5; word++)
#pragma unroll 1
    for (int bit = 0; bit < 32; bit++, a = map(a))
      if (polynomial.words[word] >> bit & 1)
        for (int i = 0; i < 5; i++) sum.words[i] ^= a.words[i];
  return sum;
}

static __device__ __noinline__ Bits skip_numbers(Bits a, Wide count) {
  for (Bits power = {{2}}; count; count >>= 1, power = apply<times_x>(power, power))
    if (count & 1) a = apply<step>(power, a);
  return a;
}

static __device__ __noinline__ Bits skip_subsequences(Bits a, Wide count) {
  // x to the powers 2^67, 2^68 and so on: each is the square of the last, as in `skip_numbers`.
  static const unsigned powers[64][5] = {
      {0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}, {0x5f39c379, 0x95e20ba6, 0x20e9ff72, 0x1244ce5e, 0xe8fd228f},
      {0xa7474d19, 0x37c549e0, 0x140877d2, 0x24c43924, 0xcd52ebec}, {0xe0360ec5, 0xb1c96c24, 0xdbb91766, 0x666ff5dc, 0xf19a7e52},
      {0xfcc8f692, 0x35aa698a, 0x04ebbf85, 0x448304b0, 0x082f3fd5}, {0x48c289bd, 0xe851cf98, 0x845ad581, 0xfd70752a, 0x2c3e63f6},
      {0xe502f5b3, 0x77859d31, 0x97e1cbb3, 0xea09047a, 0x61d5f37e}, {0xb89326d0, 0x5a8655a9, 0xfb6e98f5, 0x02102162, 0x7e6fcf6f},
      {0xb3a15db4, 0xc6df3330, 0x1a8be751, 0xf1e4b221, 0x6bb61c05}, {0x133de1d0, 0x361e4422, 0xc6131fcf, 0xd9719f45, 0x9658a164},
      {0x19e2bee8, 0xf8974218, 0x4e65536a, 0xa2570336, 0xe9b88082}, {0x7863644b, 0x2a21ce84, 0x112e86f1, 0xed01ce0e, 0xba143e84},
      {0x0e2cae2e, 0xd1011279, 0x58923768, 0x2bf650ba, 0xc985bcda}, {0x213a286a, 0x6596b510, 0x6fc10eae, 0x38a13547, 0x11c7749e},
      {0x146281e7, 0xa45b4452, 0xafa8c695, 0x74a0ac94, 0x4b250e0a}, {0x2306bc52, 0x790f3b4c, 0x2fe473b9, 0xbc81d7c0, 0x093efe98},
      {0x89658c8b, 0xf3914315, 0xa73fe84b, 0x3c5fadb6, 0xadba8dd6}, {0x09e49814, 0x09caf5ed, 0x6b2460d9, 0x1b9981c1, 0x2d1fefc3},
      {0x82161afc, 0x9bb13c55, 0xfd20d7fb, 0x306d90b9, 0x92bf386f}, {0x96d32350, 0x0e081864, 0x69faa798, 0xe7faecf5, 0xf1f951be},
      {0x3e9058c1, 0x71da9705, 0xe2cb1f2b, 0x73456536, 0xbd6501b6}, {0x990ffc6e, 0xbfdd1b5d, 0xc83e520b, 0xe972936a, 0xac79abb9},
      {0xb1321eb5, 0xb06d01a2, 0x51532012, 0x8fb59962, 0x141d3b0b}, {0x3257dfe1, 0xd8a3d601, 0x3a58c735, 0x845f36e4, 0x0112c611},
      {0xa0ffe9a4, 0xf57be00e, 0xe706880c, 0x191211ef, 0xee5664fb}, {0x9a3385b8, 0xc540c30a, 0xb241d1e0, 0x00626569, 0x6b355fe9},
      {0xe129d45d, 0xac3e698b, 0xd61f79fd, 0x7a72a28b, 0x7f4942be}, {0x612501bb, 0xae7b767d, 0xaa66c165, 0x09bfaf8e, 0x3e55c16d},
      {0x874e26a7, 0x33bc5a47, 0xad95cba5, 0x67651c39, 0xf1f07dca}, {0xb5ed0732, 0x30e7a573, 0x5c056714, 0x2304f8fa, 0xebc584e1},
      {0x4b324c2e, 0x2bdcc5a0, 0x53eb4240, 0xcac4fbc1, 0x13e529e7}, {0xe1683e38, 0xa2339994, 0x7308a647, 0xc7c3f0b1, 0x4a3dcd33},
      {0x5fe4b704, 0xd77445c3, 0xb80eeb3c, 0x6720fc6d, 0x7da33f71}, {0xea0715d2, 0x435bf5e0, 0x8b125b82, 0x2bf15174, 0x451636c0},
      {0x27786b0d, 0x55a8b8bb, 0xad73d087, 0x548172a6, 0xb8dcb607}, {0xedbc74ac, 0x9333668e, 0x5330ec7e, 0x139bc173, 0x8df22694},
      {0x1e9372dd, 0xe081adcc, 0xf9650df2, 0x0ad599e4, 0x21aeba83}, {0x81e94b95, 0x02bd032f, 0x4241ada2, 0x7cf446d1, 0x585759bb},
      {0x552ec26f, 0x2663dad8, 0x25bf8d5e, 0x538f9e9b, 0x804bfd4c}, {0xaed86880, 0x7cc53d77, 0x2379080d, 0x66b5ba47, 0x271e9c90},
      {0xab750c90, 0x454415ef, 0xd94a347c, 0xd23c81be, 0x551c7096}, {0x3024c55f, 0x9b3a9b08, 0xcef11c55, 0x3019557d, 0x08303d6d},
      {0xbc6d2665, 0xc1fd8153, 0xd43c38c9, 0xd70344cc, 0x279357c0}, {0x685d57df, 0xda26a2f1, 0x5174006a, 0xe55bf1f1, 0x5f20a739},
      {0x88aced61, 0x3925e5e8, 0xc8af3caa, 0xefa299b1, 0xbc1538f8}, {0x2b0ca967, 0xf25d1aba, 0x4062850b, 0x683d0590, 0xabd1b043},
      {0xc3051a0a, 0x11a68894, 0x0ec32c75, 0xb9e1af76, 0x45d20f13}, {0xbd2198a4, 0xc68fea4b, 0x09de877e, 0x2b15c9cf, 0x7b2e8734},
      {0x54f062f0, 0xcf7989d8, 0x443e496b, 0x17d83e81, 0xa2be8639}, {0x6cb408db, 0x56912973, 0xebc71d0f, 0x21fbfabc, 0xf266d5dc},
      {0x267af43c, 0x14dfd913, 0x2dbb25b6, 0x227b1a06, 0x24402bc6}, {0xac63df96, 0x4e3cf79b, 0xe20e3c11, 0x1a5771cf, 0xc0e37c49},
      {0xad66cdfe, 0x7cfa6a50, 0x8fca746a, 0x7b18f04b, 0x28eeb28f}, {0xef049d6f, 0xf7192531, 0xabc5f1de, 0x1ea75f09, 0x3be64a78},
      {0x37abb017, 0x7735fb03, 0x557fb7cd, 0x520ea993, 0x69e4a18d}, {0xc83c8e40, 0x9fb2f16f, 0xf95170a2, 0x401ffac4, 0x6b70bfeb},
      {0x53140fdd, 0x0dfb37a9, 0x88772b05, 0x20be07e3, 0x128c07bd}, {0x5df0aeb5, 0x9f52cccd, 0x0e8b1551, 0x06935a9c, 0x648b1463},
      {0x1e72e926, 0x829ca1d2, 0x084c2bd7, 0xcea065e7, 0xd2b401bf}, {0x0b97fcd4, 0xd9a6c1c6, 0x705a959a, 0x0cc8d909, 0xe38aca23},
      {0x93d21898, 0x97c7960e, 0xb2899f9d, 0xd528a53d, 0x04f33fca}, {0x0942240e, 0xc18f6e56, 0x9551c4dd, 0x61c8179b, 0xead20f15},
      {0x06e1a24f, 0x4a7295af, 0x5534bfe6, 0x452ec8f1, 0x79685920}, {0xa0bcccfe, 0x2de5181c, 0x33c9d258, 0xaf27908d, 0xcfd04995},
  };
  for (const unsigned(*power)[5] = powers; count; count >>= 1, power++)
    if (count & 1) a = apply<step>({{(*power)[0], (*power)[1], (*power)[2], (*power)[3], (*power)[4]}}, a);
  return a;
}

// Moves Philox's counter on, and makes the four numbers that belong to it.
WD_DEVICE void advance(Philox* state, Wide low, Wide high) {
  uint4& ctr = state->ctr;
  Wide before = (Wide)ctr.y << 32 | ctr.x;
  low += before;
  high += ((Wide)ctr.w << 32 | ctr.z) + (low < before);
  uint4 a = ctr = make_uint4(low, low >> 32, high, high >> 32);
  uint2 key = state->key;
  for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    Wide first = a.x * 0xd2511f53ull, second = a.z * 0xcd9e8d57ull;
    a = make_uint4(second >> 32 ^ a.y ^ key.x, second, first >> 32 ^ a.w ^ key.y, first);
  }
  state->output = a;
}

WD_DEVICE Spares& spares(Xorwow* state) { return state->spares; }
WD_DEVICE Philox& spares(Philox* state) { return *state; }

WD_DEVICE float unit(unsigned word) { return word * (1 / 4294967296.0f) + 1 / 8589934592.0f; }
WD_DEVICE double unit(unsigned low, unsigned high) { return ((low ^ (Wide)high << 21) + 0.5) / 9007199254740992.0; }
}  // namespace warpdeck_random

WD_DEVICE void skipahead(unsigned long long n, curandStateXORWOW_t* state) {
  state->v = warpdeck_random::skip_numbers(state->v, n);
  state->d += 362437 * (unsigned)n;
}

WD_DEVICE void skipahead_sequence(unsigned long long n, curandStateXORWOW_t* state) {
  state->v = warpdeck_random::skip_subsequences(state->v, n);
}

WD_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, curandStateXORWOW_t* state) {
  unsigned low = ((unsigned)seed ^ 0xaad26b49) * 1099087573u, high = ((unsigned)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  curandStateXORWOW_t fresh = {6615241 + low + high, {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}}};
  skipahead_sequence(subsequence, &fresh);
  skipahead(offset, &fresh);
  *state = fresh;
}

WD_DEVICE unsigned curand(curandStateXORWOW_t* state) {
  state->v = warpdeck_random::step(state->v);
  return state->v.words[4] + (state->d += 362437);
}

WD_DEVICE void skipahead(unsigned long long n, curandStatePhilox4_32_10_t* state) {
  unsigned used = state->used + n % 4;
  warpdeck_random::advance(state, n / 4 + used / 4, 0);
  state->used = used % 4;
}

WD_DEVICE void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10_t* state) { warpdeck_random::advance(state, 0, n); }

WD_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, curandStatePhilox4_32_10_t* state) {
  curandStatePhilox4_32_10_t fresh = {{}, {}, make_uint2(seed, seed >> 32), (unsigned)(offset % 4)};
  warpdeck_random::advance(&fresh, offset / 4, subsequence);
  *state = fresh;
}

WD_DEVICE unsigned curand(curandStatePhilox4_32_10_t* state) {
  uint4 all = state->output;
  unsigned used = state->used;
  if (used == 3) warpdeck_random::advance(state, 1, 0);
  state->used = (used + 1) % 4;
  return used == 0 ? all.x : used == 1 ? all.y : used == 2 ? all.z : all.w;
}

WD_ANY uint4 curand4(State* state) { return {curand(state), curand(state), curand(state), curand(state)}; }
WD_ANY float curand_uniform(State* state) { return warpdeck_random::unit(curand(state)); }
WD_ANY float4 curand_uniform4(State* state) { return {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)}; }
WD_DEVICE double curand_uniform_double(curandStatePhilox4_32_10_t* state) { return (curand(state) + 1.0) / 4294967296.0; }

WD_DEVICE double curand_uniform_double(curandStateXORWOW_t* state) {
  unsigned low = curand(state);
  return warpdeck_random::unit(low, curand(state));
}

WD_ANY double2 curand_uniform2_double(State* state) {
  uint4 all = curand4(state);
  return {warpdeck_random::unit(all.x, all.y), warpdeck_random::unit(all.z, all.w)};
}

WD_ANY float2 curand_normal2(State* state) {
  float size = sqrtf(-2 * logf(curand_uniform(state))), sine, cosine;
  __sincosf(curand(state) * (6.2831855f / 4294967296.0f) + 6.2831855f / 8589934592.0f, &sine, &cosine);
  return {size * sine, size * cosine};
}

WD_ANY double2 curand_normal2_double(State* state) {
  double2 both = curand_uniform2_double(state);
  double size = sqrt(-2 * log(both.x)), sine, cosine;
  sincospi(2 * both.y, &sine, &cosine);
  return {size * sine, size * cosine};
}

WD_ANY float2 curand_log_normal2(State* state, float mean, float stddev) {
  float2 both = curand_normal2(state);
  return {expf(mean + stddev * both.x), expf(mean + stddev * both.y)};
}

WD_ANY double2 curand_log_normal2_double(State* state, double mean, double stddev) {
  double2 both = curand_normal2_double(state);
  return {exp(mean + stddev * both.x), exp(mean + stddev * both.y)};
}

WD_ANY float4 curand_normal4(State* state) {
  float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}

WD_ANY float4 curand_log_normal4(State* state, float mean, float stddev) {
  float2 first = curand_log_normal2(state, mean, stddev), second = curand_log_normal2(state, mean, stddev);
  return {first.x, first.y, second.x, second.y};
}

// The body of a function that gives one number of `pair`, and keeps the other.
#define WD_HALF_OF(pair, kind, mark, spare) \
  auto& spares = warpdeck_random::spares(state); \
  if (spares.mark == warpdeck_random::kind) return spares.mark = warpdeck_random::NONE, spares.spare; \
  auto both = pair; \
  return spares.mark = warpdeck_random::kind, spares.spare = both.y, both.x;

WD_ANY float curand_normal(State* state) { WD_HALF_OF(curand_normal2(state), NORMAL, of_float, single) }
WD_ANY double curand_normal_double(State* state) { WD_HALF_OF(curand_normal2_double(state), NORMAL, of_double, twice) }
WD_ANY float curand_log_normal(State* state, float mean, float stddev) {
  WD_HALF_OF(curand_log_normal2(state, mean, stddev), LOG_NORMAL, of_float, single)
}
WD_ANY double curand_log_normal_double(State* state, double mean, double stddev) {
  WD_HALF_OF(curand_log_normal2_double(state, mean, stddev), LOG_NORMAL, of_double, twice)
}
#endif
#endif
