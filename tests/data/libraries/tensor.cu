// Tensor cores: which lane holds which element, and products in each shape, type and layout.
#include <cuda_bf16.h>
#include <mma.h>

#include <type_traits>

#include "digest.h"

using namespace nvcuda::wmma;

template <class T> struct Stored { using Type = T; };
template <> struct Stored<precision::tf32> { using Type = float; };

template <class Fragment> __device__ void list(const Fragment& fragment, float* held) {
  for (int i = 0; i < fragment.num_elements; ++i) held[threadIdx.x * 16 + i] = float(fragment.x[i]);
}

// Each matrix has a stride of 48. A comes through shared memory.
template <int M, int N, int K, class T, class Sum, class A, class B, class In = typename Stored<T>::Type>
__global__ void product(const In* a, const In* b, Sum* c, layout_t layout, float* held) {
  __shared__ __align__(32) In tile[32 * 48];
  for (int i = threadIdx.x; i < 32 * 48; i += 32) tile[i] = a[i];
  __syncwarp();
  fragment<matrix_a, M, N, K, T, A> left;
  fragment<matrix_b, M, N, K, T, B> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(left, tile, 48), load_matrix_sync(right, b, 48), load_matrix_sync(sum, c, 48, layout);
  list(left, held), list(right, held + 512), list(sum, held + 1024);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, 48, layout == mem_row_major ? mem_col_major : mem_row_major);
}

// Small whole numbers, so that each sum is exact.
template <class T> std::vector<T> whole(int seed) {
  std::vector<T> all;
  for (unsigned i = 0; i < 32 * 48; ++i) all.push_back(T(float(int((i + seed) * 2654435761u >> 29) - 3 * !std::is_unsigned_v<T>)));
  return all;
}

void digest_part(const std::vector<float>& held, int part) {
  digest(Array<float>(std::vector<float>(held.begin() + 512 * part, held.begin() + 512 * (part + 1))));
}

template <int M, int N, int K, class T, class Sum> void shape(const char* name) {
  using In = typename Stored<T>::Type;
  Array<In> a(whole<In>(1)), b(whole<In>(5000));
  Array<Sum> c(whole<Sum>(9000));
  Array<float> held(std::vector<float>(1536));
  auto show = [&] {
    printf("\n%s_%dx%dx%d 1e-13", name, M, N, K), digest(c);
    for (int part = 0; part < 3; ++part) digest_part(held.parts(), part);
  };
  product<M, N, K, T, Sum, row_major, col_major><<<1, 32>>>(a.data, b.data, c, mem_row_major, held), show();
  product<M, N, K, T, Sum, col_major, row_major><<<1, 32>>>(a.data, b.data, c, mem_col_major, held), show();
}

template <class T, class Sum> void shapes(const char* name) {
  shape<16, 16, 16, T, Sum>(name), shape<32, 8, 16, T, Sum>(name), shape<8, 32, 16, T, Sum>(name);
}

#define MMA(form, type, constraint, ...) \
  { \
    type d[4] = {type(1), type(2), type(threadIdx.x), type(4)}; \
    asm("mma.sync.aligned." form ";" : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3]) : __VA_ARGS__); \
    for (int i = 0; i < 4; ++i) *out++ = d[i]; \
  }
#define WORDS(at) "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4]), "r"(at[5])
#define FOUR "{%0, %1, %2, %3}"
#define WIDE FOUR ", {%4, %5, %6, %7}, {%8, %9}, " FOUR
#define NARROW FOUR ", {%4, %5}, {%8}, " FOUR
#define LOAD(form, results) \
  asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " results ", [%4];" : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3]) : "r"(line)); \
  for (int i = 0; i < 4; ++i) *out++ = r[i] % 65521;

// Two warps run each instruction on fragments of their own.
__global__ void by_hand(const half* halves, const __nv_bfloat16* brains, const float* floats, const signed char* bytes, double* out) {
  __shared__ __align__(16) unsigned short tile[64 * 8];
  out += threadIdx.x * 64;
  auto own = [](auto* all) { return (const unsigned*)all + threadIdx.x * 6; };
  MMA("m16n8k16.row.col.f32.f16.f16.f32 " WIDE, float, "+f", WORDS(own(halves)))
  MMA("m16n8k8.row.col.f32.f16.f16.f32 " NARROW, float, "+f", WORDS(own(halves)))
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32 " WIDE, float, "+f", WORDS(own(brains)))
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32 " WIDE, float, "+f", WORDS(own(floats)))
  MMA("m16n8k4.row.col.f32.tf32.tf32.f32 " NARROW, float, "+f", WORDS(own(floats)))
  MMA("m16n8k32.row.col.s32.s8.u8.s32 " WIDE, int, "+r", WORDS(own(bytes)))
  MMA("m16n8k16.row.col.satfinite.s32.u8.s8.s32 " NARROW, int, "+r", WORDS(own(bytes)))
  MMA("m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%4}, {%5}, {%2, %3}", int, "+r", WORDS(own(bytes)))
  MMA("m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%5}, {%2, %3}", double, "+d", "d"(threadIdx.x / 3.), "d"(1. / (1 + threadIdx.x)))
  for (int i = 0; i < 8; ++i) tile[threadIdx.x * 8 + i] = threadIdx.x * 97 + i;
  __syncthreads();
  unsigned r[4] = {}, line = __cvta_generic_to_shared(tile + (threadIdx.x * 5 % 64) * 8);
  LOAD("x1", "{%0}") LOAD("x2.trans", "{%0, %1}") LOAD("x4", FOUR) LOAD("x4.trans", FOUR)
}

__global__ void transpose(unsigned* pairs) { asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pairs[threadIdx.x])); }

int main() {
  shapes<half, float>("half"), shapes<half, half>("half_sums"), shapes<__nv_bfloat16, float>("bfloat16");
  shapes<signed char, int>("int8"), shape<16, 16, 16, unsigned char, int>("uint8");
  shape<16, 16, 8, precision::tf32, float>("tf32"), shape<8, 8, 4, double, double>("double");

  // The bit that is added is one that TF32 drops.
  auto floats = whole<float>(3);
  for (float& it : floats) it *= 1 + 0x1p-11f;
  Array<double> out(std::vector<double>(64 * 64));
  by_hand<<<1, 64>>>(Array<half>(whole<half>(1)), Array<__nv_bfloat16>(whole<__nv_bfloat16>(2)), Array<float>(floats),
                     Array<signed char>(whole<signed char>(4)), out);
  auto all = out.parts();
  for (int form = 0; form < 13; ++form) {
    std::vector<double> own;
    for (int thread = 0; thread < 64; ++thread) own.insert(own.end(), &all[thread * 64 + form * 4], &all[thread * 64 + form * 4 + 4]);
    printf("\nby_hand_%d 1e-13", form), digest(Array<double>(own));
  }
  Array<half> tiles(whole<half>(6));
  transpose<<<1, 64>>>((unsigned*)tiles.data);
  printf("\nmovmatrix 1e-13"), digest(tiles);
  puts("");
}
