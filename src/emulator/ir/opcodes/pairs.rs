//! Arithmetic on two 16-bit integers in one register, which sm_90's dynamic-programming functions use.

use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ptx::Type;

/// `ty` is that of each half.
pub fn arithmetic(d: &mut Decoder, ty: Type) -> Decoded {
    let floor = if d.flag("relu") { 0 } else { i32::MIN };
    match d.opcode() {
        "add" => on_halves(d, ty, |a, b| a + b),
        "min" => on_halves(d, ty, move |a, b| a.min(b).max(floor)),
        "max" => on_halves(d, ty, move |a, b| a.max(b).max(floor)),
        _ => Err(Unsupported::Instruction),
    }
}

fn on_halves(
    d: &mut Decoder,
    ty: Type,
    compute: impl Fn(i32, i32) -> i32 + Copy + Send + Sync + 'static,
) -> Decoded {
    let kept = if ty.is_signed() { -1 } else { 0xffff };
    d.binary(move |a: i32, b: i32| {
        let high = |a: i32, b: i32| compute(a >> 16 & kept, b >> 16 & kept);
        high(a, b) << 16 | high(a << 16, b << 16) & 0xffff
    })
}
