//! What each opcode does. A function here takes the modifiers that it knows, and emits
//! instructions of the typed form.

mod access;
mod asynchronous;
mod atomic;
mod bits;
mod compare;
mod convert;
mod copy;
mod eight_bit;
mod flow;
mod fragment;
mod half;
mod integer;
mod layouts;
mod matrices;
mod pairs;
mod real;
mod tensor;
mod texture;
mod video;
mod warp;

pub use integer::{narrow_arithmetic, narrow_division};
pub use layouts::{Holder, MatrixLayout};
pub use real::{bounded_by, fma_down_of_fraction};

use super::lower::{Decoded, Decoder, Lowering, Unsupported};
use crate::emulator::ptx::Type;

const OPCODES: &[(&[&str], Lowering)] = &[
    (
        &["add", "sub", "mul", "mad", "fma", "div", "rem"],
        arithmetic,
    ),
    (&["abs", "neg", "min", "max", "copysign", "sad"], arithmetic),
    (&["rcp", "sqrt", "rsqrt"], arithmetic),
    (&["sin", "cos", "lg2", "ex2", "tanh"], arithmetic),
    (&["addc", "subc", "madc", "mul24", "mad24"], arithmetic),
    (&["and", "or", "xor", "not"], bits::logic),
    (&["shl", "shr"], bits::shift),
    (&["popc", "clz", "brev", "bfind", "cnot", "fns"], bits::scan),
    (&["bfe", "bfi", "bmsk", "szext", "shf"], bits::field),
    (&["lop3"], bits::lookup),
    (&["prmt"], bits::permute),
    (&["setp"], compare::set_predicate),
    (&["set"], compare::set),
    (&["selp", "slct"], compare::select),
    (&["testp"], compare::classify),
    (&["cvt"], convert::convert),
    (&["mov"], copy::mov),
    (&["cvta"], copy::convert_address),
    (&["isspacep"], copy::test_space),
    (&["ld", "ldu"], access::load),
    (&["st"], access::store),
    (&["cp"], asynchronous::copy),
    (&["fence", "membar"], access::fence),
    (&["prefetch", "prefetchu"], access::cache_hint),
    (&["applypriority", "createpolicy"], access::cache_hint),
    // A launch starts only when those before it have ended, and registers are never short.
    (&["griddepcontrol", "setmaxnreg"], access::cache_hint),
    (&["alloca", "stacksave", "stackrestore"], access::stack),
    (&["atom", "red"], atomic::atomic),
    (&["mbarrier"], atomic::memory_barrier),
    (&["bra", "brx", "ret", "exit", "trap", "brkpt"], flow::jump),
    (&["nanosleep"], flow::sleep),
    (&["call"], flow::call),
    (&["bar", "barrier"], warp::barrier),
    (&["shfl"], warp::shuffle),
    (&["vote"], warp::vote),
    (&["match"], warp::matching),
    (&["redux"], warp::reduce),
    (&["elect"], warp::elect),
    (&["activemask"], warp::active_mask),
    (&["wmma"], tensor::wmma),
    (&["mma"], tensor::product),
    (&["ldmatrix", "stmatrix"], tensor::move_matrices),
    (&["movmatrix"], tensor::transpose),
    (&["tex", "tld4"], texture::sample),
    (&["suld", "sust"], texture::surface),
    (&["dp4a", "dp2a"], video::dot_product),
    (&["vadd", "vadd2", "vadd4"], video::video),
    (&["vsub", "vsub2", "vsub4"], video::video),
    (&["vabsdiff", "vabsdiff2", "vabsdiff4"], video::video),
    (&["vmin", "vmin2", "vmin4"], video::video),
    (&["vmax", "vmax2", "vmax4"], video::video),
    (&["vset", "vset2", "vset4"], video::video),
    (&["vavrg2", "vavrg4", "vshl", "vshr"], video::video),
];

pub fn decode(d: &mut Decoder) -> Decoded {
    let row = OPCODES.iter().find(|row| row.0.contains(&d.opcode()));
    row.ok_or(Unsupported::Instruction)?.1(d)
}

fn arithmetic(d: &mut Decoder) -> Decoded {
    if let Some(ty) = d.one_of(&["s16x2", "u16x2"]) {
        return pairs::arithmetic(d, if ty == "s16x2" { Type::S16 } else { Type::U16 });
    }
    match d.required()? {
        ty @ (Type::F32 | Type::F64) => real::arithmetic(d, ty),
        ty if ty.is_integer() => integer::arithmetic(d, ty),
        ty => half::arithmetic(d, ty),
    }
}

/// Evaluates `$body` with `$T` as the Rust type that holds an integer type. Short ones are extended.
macro_rules! with_integer {
    ($ty:expr, $T:ident => $body:expr) => {
        match ($ty.bits() > 32, $ty.is_signed()) {
            (false, false) => with_integer!(@ $T = u32, $body),
            (false, true) => with_integer!(@ $T = i32, $body),
            (true, false) => with_integer!(@ $T = u64, $body),
            (true, true) => with_integer!(@ $T = i64, $body),
        }
    };
    (@ $T:ident = $rust:ty, $body:expr) => {{
        type $T = $rust;
        $body
    }};
}

/// As `with_integer`, where the sign makes no difference.
macro_rules! with_word {
    ($ty:expr, $T:ident => $body:expr) => {
        match $ty.bits() > 32 {
            false => $crate::emulator::ir::opcodes::with_integer!(@ $T = u32, $body),
            true => $crate::emulator::ir::opcodes::with_integer!(@ $T = u64, $body),
        }
    };
}

macro_rules! with_float {
    ($ty:expr, $T:ident => $body:expr) => {
        match $ty.bits() > 32 {
            false => $crate::emulator::ir::opcodes::with_integer!(@ $T = f32, $body),
            true => $crate::emulator::ir::opcodes::with_integer!(@ $T = f64, $body),
        }
    };
}

/// Evaluates `$body` with `$C` as a constant that equals `$value`, if it is one of these.
///
/// A choice that a function only captures is made again in every lane, and so stops vectorising.
macro_rules! with_constant {
    ($C:ident: $ty:ty = $value:expr, [$($choice:expr),*] => $body:expr, else $other:expr) => {
        $(if $value == $choice {
            const $C: $ty = $choice;
            $body
        } else)* { $other }
    };
}

use {with_constant, with_float, with_integer, with_word};
