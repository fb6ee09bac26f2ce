//! Stencils for a quarter of a warp.

use std::arch::asm;
use std::arch::x86_64::__m256i;
use std::mem::transmute_copy;

use super::{Tier, Value, Words, each_lane};
use crate::emulator::ptx::Width;

const LANES: usize = Tier::Avx2.lanes();

/// # Safety
/// It must not be called.
#[target_feature(enable = "avx2,fma")]
pub unsafe extern "C" fn values<A: Value, B: Value, C: Value, D: Value, R: Value, F>(compute: &F)
where
    F: Fn(A, B, C, D) -> R + Copy,
{
    // SAFETY: it never runs. Two vectors have room for any words of these lanes.
    unsafe {
        let mut v: [[__m256i; 2]; 4] = std::mem::zeroed();
        asm!(
            "nop",
            out("ymm0") v[0][0], out("ymm1") v[0][1], out("ymm2") v[1][0], out("ymm3") v[1][1],
            out("ymm4") v[2][0], out("ymm5") v[2][1], out("ymm6") v[3][0], out("ymm7") v[3][1],
            options(nomem, nostack),
        );
        let (a, b): (Words<A, LANES>, Words<B, LANES>) =
            (transmute_copy(&v[0]), transmute_copy(&v[1]));
        let (c, d): (Words<C, LANES>, Words<D, LANES>) =
            (transmute_copy(&v[2]), transmute_copy(&v[3]));
        let [low, high]: [__m256i; 2] = transmute_copy(&each_lane(*compute, (a, b, c, d)));
        match R::WIDTH {
            Width::Wide => asm!("int3", in("ymm0") low, in("ymm1") high, options(nomem, nostack)),
            _ => asm!("int3", in("ymm0") low, options(nomem, nostack)),
        }
    }
}
