//! A function's machine code for one vector of threads, which is never called but copied into regions.
//!
//! So the compiler chooses the instructions, and no opcode's meaning is written a second time.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

use std::sync::Arc;

use super::value::Value;
use crate::emulator::simd::{Mask, Tier, Vectors};

/// The code defines its inputs at a `nop`, and has its result at an `int3`. It seems to return, since
/// the compiler vectorises nothing that does not.
///
/// Input `n` is in vector register `2n` and, if it is wide, in the next. A predicate is in `k{n + 1}`, or
/// with AVX2 is a narrow value of all ones or none. The result is where input 0 would be. `rdi` points
/// to what the function has captured.
#[derive(Clone)]
pub struct Stencil {
    pub tier: Tier,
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
            target_arch = "x86_64" => vectors.tier().map(|tier| match tier {
                Tier::Avx2 => Self::new(tier, avx2::values, compute),
                Tier::Avx512 => Self::new(tier, avx512::values, compute),
            }),
            _ => None,
        }
    }

    pub fn of_masks<F>(vectors: Vectors, combine: F) -> Option<Self>
    where
        F: Fn(Mask, Mask, Mask) -> Mask + Copy + Send + Sync + 'static,
    {
        cfg_select! {
            target_arch = "x86_64" => vectors.tier().map(|tier| match tier {
                // Each lane's word is all ones or none, so it can stand for a mask.
                Tier::Avx2 => Self::new(tier, avx2::values, move |a, b, c, ()| combine(a, b, c)),
                Tier::Avx512 => Self::new(tier, avx512::masks, combine),
            }),
            _ => None,
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn new<F: Send + Sync + 'static>(
        tier: Tier,
        code: unsafe extern "C" fn(&F),
        captures: F,
    ) -> Self {
        Self {
            tier,
            code: (code as *const u8).expose_provenance(),
            captures: Arc::new(captures),
        }
    }
}

#[cfg(target_arch = "x86_64")]
type Words<T, const N: usize> = [<T as Value>::Word; N];

/// The results come first, and then enough zeros to make two vectors of them.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn each_lane<A: Value, B: Value, C: Value, D: Value, R: Value, const N: usize>(
    compute: impl Fn(A, B, C, D) -> R,
    (a, b, c, d): (Words<A, N>, Words<B, N>, Words<C, N>, Words<D, N>),
) -> [Words<R, N>; 2] {
    let mut results = [[R::Word::default(); N]; 2];
    for lane in 0..N {
        let (a, b) = (A::from_word(a[lane]), B::from_word(b[lane]));
        let (c, d) = (C::from_word(c[lane]), D::from_word(d[lane]));
        results[0][lane] = compute(a, b, c, d).to_word();
    }
    results
}
