//! The widest vector instructions of x86-64. A half of a warp takes one vector.

use std::arch::x86_64 as x86;
use std::mem::MaybeUninit;

use super::{Baseline, CACHE_LINE, HALF, Isa, LANES, Mask};

/// Reads a warp's words as vectors, or the reverse.
macro_rules! cast {
    ($value:expr, $from:ty => $to:ty) => {
        std::mem::transmute::<$from, $to>($value)
    };
}

pub struct Avx512;

impl Isa for Avx512 {
    const HAS_MASKS: bool = true;
    const HAS_MASK_REGISTERS: bool = true;

    #[inline(always)]
    unsafe fn pick_bytes(
        from: *const u8,
        mask: u64,
        sources: [u32; HALF],
        count: usize,
    ) -> [u32; HALF] {
        // SAFETY: as below, and the rest is the caller's promise.
        unsafe {
            let bytes = x86::_mm512_maskz_loadu_epi8(mask, from.cast());
            let sources = cast!(sources, [u32; HALF] => x86::__m512i);
            let picked = match count {
                1 => x86::_mm512_maskz_permutexvar_epi8(u64::MAX / 15, sources, bytes),
                _ => x86::_mm512_maskz_permutexvar_epi16(
                    u32::MAX / 3,
                    x86::_mm512_srli_epi32::<1>(sources),
                    bytes,
                ),
            };
            cast!(picked, x86::__m512i => [u32; HALF])
        }
    }

    #[inline(always)]
    fn strides(words: &[u32; HALF], steps: &[u32; HALF], reach: u32) -> [u16; 3] {
        // SAFETY: as below.
        unsafe {
            let words = cast!(*words, [u32; HALF] => x86::__m512i);
            let leader = x86::_mm512_broadcastd_epi32(x86::_mm512_castsi512_si128(words));
            let apart = x86::_mm512_sub_epi32(words, leader);
            [
                x86::_mm512_cmpneq_epi32_mask(apart, cast!(*steps, [u32; HALF] => x86::__m512i)),
                x86::_mm512_test_epi32_mask(apart, apart),
                x86::_mm512_cmpge_epu32_mask(apart, x86::_mm512_set1_epi32(reach as i32)),
            ]
        }
    }

    #[inline(always)]
    fn pack(mask: u16, first: u32, list: &mut [MaybeUninit<u32>; HALF]) -> usize {
        // SAFETY: as below. The list has room for a vector.
        unsafe {
            let lanes =
                x86::_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let all = x86::_mm512_add_epi32(lanes, x86::_mm512_set1_epi32(first as i32));
            let packed = x86::_mm512_mask_compress_epi32(all, mask, all);
            x86::_mm512_storeu_si512(list.as_mut_ptr().cast(), packed);
        }
        mask.count_ones() as usize
    }

    #[inline(always)]
    unsafe fn load_some<T: Copy>(from: *const T, values: &mut [T; HALF], mask: u16) {
        macro_rules! update {
            ($load:ident, $part:literal, $mask:expr) => {{
                let (to, from) = (
                    values.as_mut_ptr().add(8 * $part),
                    from.wrapping_add(8 * $part),
                );
                let loaded = x86::$load(std::ptr::read_unaligned(to.cast()), $mask, from.cast());
                std::ptr::write_unaligned(to.cast(), loaded);
            }};
        }
        // SAFETY: as below. Each vector is of the values' size, and the rest is the caller's promise.
        unsafe {
            match size_of::<T>() {
                1 => update!(_mm_mask_loadu_epi8, 0, mask),
                2 => update!(_mm256_mask_loadu_epi16, 0, mask),
                4 => update!(_mm512_mask_loadu_epi32, 0, mask),
                8 => {
                    update!(_mm512_mask_loadu_epi64, 0, mask as u8);
                    update!(_mm512_mask_loadu_epi64, 1, (mask >> 8) as u8);
                }
                _ => Baseline::load_some(from, values, mask),
            }
        }
    }

    #[inline(always)]
    fn signs(words: [u32; LANES]) -> Mask {
        // SAFETY: only the entry that is compiled for AVX-512 names this type.
        unsafe {
            let [low, high] = cast!(words, [u32; LANES] => [x86::__m512i; 2]);
            Mask::from(x86::_mm512_movepi32_mask(low))
                | Mask::from(x86::_mm512_movepi32_mask(high)) << 16
        }
    }

    #[inline(always)]
    fn spread(mask: Mask) -> [u32; LANES] {
        // SAFETY: as above.
        unsafe {
            let low = x86::_mm512_movm_epi32(mask as u16);
            let high = x86::_mm512_movm_epi32((mask >> 16) as u16);
            cast!([low, high], [x86::__m512i; 2] => [u32; LANES])
        }
    }

    #[inline(always)]
    fn permute(values: [u32; LANES], sources: [u32; LANES]) -> [u32; LANES] {
        // SAFETY: as above.
        unsafe {
            let [low, high] = cast!(values, [u32; LANES] => [x86::__m512i; 2]);
            let [first, second] = cast!(sources, [u32; LANES] => [x86::__m512i; 2]);
            let first = x86::_mm512_permutex2var_epi32(low, first, high);
            let second = x86::_mm512_permutex2var_epi32(low, second, high);
            cast!([first, second], [x86::__m512i; 2] => [u32; LANES])
        }
    }

    #[inline(always)]
    unsafe fn stream_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        let (lines, from) = (
            size_of_val(values) / CACHE_LINE,
            values.as_ptr().cast::<x86::__m512i>(),
        );
        // SAFETY: as above, and the rest is the caller's promise.
        unsafe {
            if lines == 0 || mask != u16::MAX || !to.addr().is_multiple_of(CACHE_LINE) {
                return Self::store_some(to, values, mask);
            }
            for line in 0..lines {
                x86::_mm512_stream_si512(
                    to.cast::<x86::__m512i>().add(line),
                    from.add(line).read_unaligned(),
                );
            }
        }
    }

    #[inline(always)]
    unsafe fn store_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        let from = values.as_ptr();
        // SAFETY: as above. Each load is of the values' size, and the rest is the caller's promise.
        unsafe {
            let wide = |part: usize| from.cast::<x86::__m512i>().add(part).read_unaligned();
            match size_of::<T>() {
                1 => x86::_mm_mask_storeu_epi8(to.cast(), mask, x86::_mm_loadu_si128(from.cast())),
                2 => x86::_mm256_mask_storeu_epi16(
                    to.cast(),
                    mask,
                    x86::_mm256_loadu_si256(from.cast()),
                ),
                4 => x86::_mm512_mask_storeu_epi32(to.cast(), mask, wide(0)),
                8 => {
                    x86::_mm512_mask_storeu_epi64(to.cast(), mask as u8, wide(0));
                    let upper = to.wrapping_add(8).cast();
                    x86::_mm512_mask_storeu_epi64(upper, (mask >> 8) as u8, wide(1));
                }
                16 => {
                    let pairs = x86::_pdep_u32(mask.into(), u32::MAX / 3) * 3;
                    for part in 0..4 {
                        let (to, mask) = (to.wrapping_add(4 * part), pairs >> (8 * part));
                        x86::_mm512_mask_storeu_epi64(to.cast(), mask as u8, wide(part));
                    }
                }
                _ => Baseline::store_some(to, values, mask),
            }
        }
    }
}
