//! Stencils for half a warp.

use std::arch::asm;
use std::arch::x86_64::{__m512i, _mm512_movepi32_mask, _mm512_movm_epi32};
use std::mem::transmute_copy;

use super::{Mask, Value, each_lane};
use crate::emulator::ptx::Width;
use crate::emulator::simd::HALF;

/// # Safety
/// It must not be called.
#[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx512vbmi")]
pub unsafe extern "C" fn values<A: Value, B: Value, C: Value, D: Value, R: Value, F>(compute: &F)
where
    F: Fn(A, B, C, D) -> R + Copy,
{
    // SAFETY: it never runs. Two vectors have room for half a warp of any words.
    unsafe {
        let (mut v, mut k): ([__m512i; 8], [u16; 4]) = std::mem::zeroed();
        asm!(
            "nop",
            out("zmm0") v[0], out("zmm1") v[1], out("zmm2") v[2], out("zmm3") v[3],
            out("zmm4") v[4], out("zmm5") v[5], out("zmm6") v[6], out("zmm7") v[7],
            out("k1") k[0], out("k2") k[1], out("k3") k[2], out("k4") k[3],
            options(nomem, nostack),
        );
        let (a, b) = (words::<A>(&v, &k, 0), words::<B>(&v, &k, 1));
        let (c, d) = (words::<C>(&v, &k, 2), words::<D>(&v, &k, 3));
        let [low, high]: [__m512i; 2] = transmute_copy(&each_lane(*compute, (a, b, c, d)));
        match R::WIDTH {
            Width::Predicate => finish(_mm512_movepi32_mask(low)),
            Width::Narrow => asm!("int3", in("zmm0") low, options(nomem, nostack)),
            Width::Wide => {
                asm!("int3", in("zmm0") low, in("zmm1") high, options(nomem, nostack))
            }
        }
    }
}

/// # Safety
/// It must not be called.
#[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx512vbmi")]
pub unsafe extern "C" fn masks<F: Fn(Mask, Mask, Mask) -> Mask>(combine: &F) {
    let (a, b, c): (u16, u16, u16);
    // SAFETY: it never runs.
    unsafe {
        asm!("nop", out("k1") a, out("k2") b, out("k3") c, options(nomem, nostack));
        finish(combine(a.into(), b.into(), c.into()) as u16)
    }
}

#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
unsafe fn words<T: Value>(v: &[__m512i; 8], k: &[u16; 4], input: usize) -> [T::Word; HALF] {
    // SAFETY: as above.
    unsafe {
        match T::WIDTH {
            Width::Predicate => transmute_copy(&[_mm512_movm_epi32(k[input]); 2]),
            _ => transmute_copy(&[v[2 * input], v[2 * input + 1]]),
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
unsafe fn finish(predicate: u16) {
    // SAFETY: as above.
    unsafe { asm!("int3", in("k1") predicate, options(nomem, nostack)) }
}
