//! A function's machine code for half a warp, which is never called but copied into regions.
//!
//! So the compiler chooses the instructions, and no opcode's meaning is written a second time.

use std::sync::Arc;

use super::value::Value;
use crate::emulator::simd::{Mask, Vectors};

/// The code defines its inputs at a `nop`, and has its result at an `int3`. It seems to return, since
/// the compiler vectorises nothing that does not.
///
/// Input `n` is in `zmm{2n}` and, if it is wide, in the next; a predicate is in `k{n + 1}`. The
/// result is where input 0 would be. `rdi` points to what the function has captured.
#[derive(Clone)]
pub struct Stencil {
    pub code: usize,
    pub captures: Arc<dyn Send + Sync>,
}

#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
impl Stencil {
    pub fn of_values<A: Value, B: Value, C: Value, D: Value, R: Value, F>(
        vectors: Vectors,
        compute: F,
    ) -> Option<Self>
    where
        F: Fn(A, B, C, D) -> R + Copy + Send + Sync + 'static,
    {
        cfg_select! {
            target_arch = "x86_64" => Self::new(vectors, x86::values, compute),
            _ => None,
        }
    }

    pub fn of_masks<F>(vectors: Vectors, combine: F) -> Option<Self>
    where
        F: Fn(Mask, Mask, Mask) -> Mask + Send + Sync + 'static,
    {
        cfg_select! {
            target_arch = "x86_64" => Self::new(vectors, x86::masks, combine),
            _ => None,
        }
    }

    #[cfg(target_arch = "x86_64")]
    pub fn new<F: Send + Sync + 'static>(
        vectors: Vectors,
        code: unsafe extern "C" fn(&F),
        captures: F,
    ) -> Option<Self> {
        vectors.compiles_regions().then(|| Self {
            code: (code as *const u8).expose_provenance(),
            captures: Arc::new(captures),
        })
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::{__m512i, _mm512_movepi32_mask, _mm512_movm_epi32};
    use std::mem::transmute_copy;

    use super::{Mask, Value};
    use crate::emulator::ptx::Width;
    use crate::emulator::simd::HALF;

    /// # Safety
    /// It must not be called.
    #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx512vbmi")]
    pub unsafe extern "C" fn values<A: Value, B: Value, C: Value, D: Value, R: Value, F>(
        compute: &F,
    ) where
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
            let (compute, mut results) = (*compute, [[R::Word::default(); HALF]; 2]);
            for lane in 0..HALF {
                let (a, b) = (A::from_word(a[lane]), B::from_word(b[lane]));
                let (c, d) = (C::from_word(c[lane]), D::from_word(d[lane]));
                results[0][lane] = compute(a, b, c, d).to_word();
            }
            let [low, high]: [__m512i; 2] = transmute_copy(&results);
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
}
