//! The vector instructions of x86-64 processors since 2013. A half of a warp takes two vectors.

use std::arch::x86_64 as x86;
use std::mem::{MaybeUninit, transmute, transmute_copy};

use super::{Baseline, CACHE_LINE, HALF, Isa, LANES, Mask, Unaligned};

type Vector = x86::__m256i;

/// Only the entry that is compiled for AVX2 names this type, which makes its intrinsics safe.
pub struct Avx2;

/// The lanes of each mask of eight, side by side.
static PACKED: [[u8; 8]; 256] = {
    let (mut all, mut mask) = ([[0; 8]; 256], 0);
    while mask < all.len() {
        let (mut rest, mut count) = (mask, 0);
        while rest != 0 {
            all[mask][count] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        mask += 1;
    }
    all
};

/// Sets the sign of each word of a vector whose element is in the mask. An element has so many words.
#[inline(always)]
unsafe fn signs_of(mask: u32, vector: usize, words: usize) -> Vector {
    let shift = |word: usize| 31 - ((8 * vector + word) / words) as i32;
    // SAFETY: the caller is `Avx2`.
    unsafe {
        let [a, b, c, d] = [shift(0), shift(1), shift(2), shift(3)];
        let shifts = x86::_mm256_setr_epi32(a, b, c, d, shift(4), shift(5), shift(6), shift(7));
        x86::_mm256_sllv_epi32(x86::_mm256_set1_epi32(mask as i32), shifts)
    }
}

/// The words of `chosen` where the test's sign is set, and else those of `other`.
#[inline(always)]
unsafe fn choose(test: Vector, chosen: Vector, other: Vector) -> Vector {
    // SAFETY: the caller is `Avx2`.
    unsafe {
        let real = x86::_mm256_castsi256_ps;
        x86::_mm256_castps_si256(x86::_mm256_blendv_ps(real(other), real(chosen), real(test)))
    }
}

/// The word that the low four bits of each source name.
#[inline(always)]
unsafe fn pick(low: Vector, high: Vector, sources: Vector) -> Vector {
    // SAFETY: the caller is `Avx2`.
    unsafe {
        let (low, high) = (
            x86::_mm256_permutevar8x32_epi32(low, sources),
            x86::_mm256_permutevar8x32_epi32(high, sources),
        );
        choose(x86::_mm256_slli_epi32::<28>(sources), high, low)
    }
}

impl Isa for Avx2 {
    const HAS_MASKS: bool = true;

    #[inline(always)]
    fn signs(words: [u32; LANES]) -> Mask {
        // SAFETY: see the type.
        unsafe {
            let [a, b, c, d] = transmute::<[u32; LANES], [x86::__m256; 4]>(words);
            let low = x86::_mm256_movemask_ps(a) | x86::_mm256_movemask_ps(b) << 8;
            let high = x86::_mm256_movemask_ps(c) | x86::_mm256_movemask_ps(d) << 8;
            (low | high << 16) as Mask
        }
    }

    #[inline(always)]
    fn equal(words: &[u32; LANES], word: u32) -> Mask {
        // SAFETY: see the type.
        unsafe {
            let mut all: [Vector; 4] = transmute_copy(words);
            for it in &mut all {
                *it = x86::_mm256_cmpeq_epi32(*it, x86::_mm256_set1_epi32(word as i32));
            }
            Self::signs(transmute::<[Vector; 4], [u32; LANES]>(all))
        }
    }

    #[inline(always)]
    fn common(a: &[u32; LANES], b: &[u32; LANES], flip: u32) -> [u32; LANES] {
        // SAFETY: see the type.
        unsafe {
            let (mut all, b): ([Vector; 4], [Vector; 4]) = (transmute_copy(a), transmute_copy(b));
            for (it, b) in all.iter_mut().zip(b) {
                let flipped = x86::_mm256_xor_si256(b, x86::_mm256_set1_epi32(flip as i32));
                *it = x86::_mm256_and_si256(*it, flipped);
            }
            transmute(all)
        }
    }

    #[inline(always)]
    fn spread(mask: Mask) -> [u32; LANES] {
        // SAFETY: see the type.
        unsafe {
            let mut words = [x86::_mm256_setzero_si256(); 4];
            for (vector, words) in words.iter_mut().enumerate() {
                *words = x86::_mm256_srai_epi32::<31>(signs_of(mask, vector, 1));
            }
            transmute(words)
        }
    }

    #[inline(always)]
    fn permute(values: [u32; LANES], sources: [u32; LANES]) -> [u32; LANES] {
        // SAFETY: see the type.
        unsafe {
            let [a, b, c, d] = transmute::<[u32; LANES], [Vector; 4]>(values);
            let mut all = transmute::<[u32; LANES], [Vector; 4]>(sources);
            for it in &mut all {
                *it = choose(
                    x86::_mm256_slli_epi32::<27>(*it),
                    pick(c, d, *it),
                    pick(a, b, *it),
                );
            }
            transmute(all)
        }
    }

    #[inline(always)]
    fn strides(words: &[u32; HALF], steps: &[u32; HALF], reach: u32) -> [u16; 3] {
        // SAFETY: see the type.
        unsafe {
            let ([a, b], [c, d]): ([Vector; 2], [Vector; 2]) =
                (transmute_copy(words), transmute_copy(steps));
            let leader = x86::_mm256_broadcastd_epi32(x86::_mm256_castsi256_si128(a));
            let (a, b) = (
                x86::_mm256_sub_epi32(a, leader),
                x86::_mm256_sub_epi32(b, leader),
            );
            let strays =
                x86::_mm256_or_si256(x86::_mm256_xor_si256(a, c), x86::_mm256_xor_si256(b, d));
            let (moves, far) = (
                x86::_mm256_or_si256(a, b),
                x86::_mm256_set1_epi32(-(reach as i32)),
            );
            [
                1 ^ x86::_mm256_testz_si256(strays, strays) as u16,
                1 ^ x86::_mm256_testz_si256(moves, moves) as u16,
                1 ^ x86::_mm256_testz_si256(moves, far) as u16,
            ]
        }
    }

    #[inline(always)]
    fn pack(mask: u16, first: u32, list: &mut [MaybeUninit<u32>; HALF]) -> usize {
        let mut count = 0;
        for (first, mask) in [first, first + 8].into_iter().zip(mask.to_le_bytes()) {
            // SAFETY: see the type. The first vector has at most eight lanes, so the second has room.
            unsafe {
                let lanes = x86::_mm_loadl_epi64(PACKED[usize::from(mask)].as_ptr().cast());
                let lanes = x86::_mm256_add_epi32(
                    x86::_mm256_cvtepu8_epi32(lanes),
                    x86::_mm256_set1_epi32(first as i32),
                );
                x86::_mm256_storeu_si256(list.as_mut_ptr().add(count).cast(), lanes);
            }
            count += mask.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    unsafe fn load_some<T: Copy>(from: *const T, values: &mut [T; HALF], mask: u16) {
        let (words, to) = (size_of::<T>() / 4, values.as_mut_ptr().cast::<Vector>());
        // SAFETY: see the type. The vectors make up the values, and the rest is the caller's promise.
        unsafe {
            if words == 0 {
                return Baseline::load_some(from, values, mask);
            }
            for it in 0..2 * words {
                let signs = signs_of(mask.into(), it, words);
                let loaded = x86::_mm256_maskload_epi32(
                    from.cast::<Vector>().wrapping_add(it).cast(),
                    signs,
                );
                to.add(it)
                    .write_unaligned(choose(signs, loaded, to.add(it).read_unaligned()));
            }
        }
    }

    #[inline(always)]
    unsafe fn pick_bytes(
        from: *const u8,
        mask: u64,
        sources: [u32; HALF],
        count: usize,
    ) -> [u32; HALF] {
        let lead = from.addr() % 4;
        let last = (lead + (mask | 1).ilog2() as usize) / 4;
        // SAFETY: see the type. A word with a readable byte is readable, and so is one between two such.
        unsafe {
            if last >= HALF {
                return Baseline::pick_bytes(from, mask, sources, count);
            }
            let (from, words) = (from.wrapping_sub(lead).cast::<i32>(), (2 << last) - 1);
            let low = x86::_mm256_maskload_epi32(from, signs_of(words, 0, 1));
            let high = x86::_mm256_maskload_epi32(from.wrapping_add(8), signs_of(words, 1, 1));
            let mut all = transmute::<[u32; HALF], [Vector; 2]>(sources);
            for it in &mut all {
                let byte = x86::_mm256_add_epi32(*it, x86::_mm256_set1_epi32(lead as i32));
                let word = pick(low, high, x86::_mm256_srli_epi32::<2>(byte));
                let bits = x86::_mm256_and_si256(
                    x86::_mm256_slli_epi32::<3>(byte),
                    x86::_mm256_set1_epi32(24),
                );
                let kept = x86::_mm256_set1_epi32((1 << (8 * count)) - 1);
                *it = x86::_mm256_and_si256(x86::_mm256_srlv_epi32(word, bits), kept);
            }
            transmute(all)
        }
    }

    #[inline(always)]
    unsafe fn stream_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        let (vectors, from) = (
            size_of_val(values) / CACHE_LINE * 2,
            values.as_ptr().cast::<Vector>(),
        );
        // SAFETY: see the type, and the rest is the caller's promise.
        unsafe {
            if vectors == 0 || mask != u16::MAX || !to.addr().is_multiple_of(CACHE_LINE) {
                return Self::store_some(to, values, mask);
            }
            for it in 0..vectors {
                x86::_mm256_stream_si256(
                    to.cast::<Vector>().add(it),
                    from.add(it).read_unaligned(),
                );
            }
        }
    }

    #[inline(always)]
    unsafe fn blend_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        let (words, from) = (size_of::<T>() / 4, values.as_ptr().cast::<Vector>());
        // SAFETY: see the type. The vectors make up the values, and the rest is the caller's promise.
        unsafe {
            if words == 0 {
                return Baseline::store_some(to, values, mask);
            }
            for it in 0..2 * words {
                let (to, new) = (to.cast::<Vector>().add(it), from.add(it).read_unaligned());
                // Volatile, or the compiler would make a masked store of this.
                let old = to.cast::<Unaligned<Vector>>().read_volatile().0;
                to.write_unaligned(choose(signs_of(mask.into(), it, words), new, old));
            }
        }
    }

    #[inline(always)]
    unsafe fn store_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        let (words, from) = (size_of::<T>() / 4, values.as_ptr().cast::<Vector>());
        // SAFETY: see the type. The vectors make up the values, and the rest is the caller's promise.
        unsafe {
            // On AMD's processors a masked store is many times slower than a plain one.
            if words == 0 || mask == u16::MAX {
                return Baseline::store_some(to, values, mask);
            }
            for it in 0..2 * words {
                let (to, signs) = (
                    to.cast::<Vector>().wrapping_add(it),
                    signs_of(mask.into(), it, words),
                );
                let own = (1 << (8 / words)) - 1;
                match mask >> (8 / words * it) & own {
                    0 => {}
                    all if all == own => to.write_unaligned(from.add(it).read_unaligned()),
                    _ => {
                        x86::_mm256_maskstore_epi32(to.cast(), signs, from.add(it).read_unaligned())
                    }
                }
            }
        }
    }
}
