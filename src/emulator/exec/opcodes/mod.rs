//! What each opcode does. A function here takes the modifiers that it knows, and emits ops.

mod access;
mod atomic;
mod bits;
mod compare;
mod convert;
mod copy;
mod flow;
mod half;
mod integer;
mod real;
mod video;
mod warp;

use super::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ptx::Type;

pub fn decode(d: &mut Decoder) -> Decoded {
    match d.opcode() {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rem" | "abs" | "neg" | "min" | "max"
        | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" | "copysign"
        | "addc" | "subc" | "madc" | "mul24" | "mad24" | "sad" => arithmetic(d),
        "and" | "or" | "xor" | "not" => bits::logic(d),
        "shl" | "shr" => bits::shift(d),
        "popc" | "clz" | "brev" | "bfind" | "cnot" | "fns" => bits::scan(d),
        "bfe" | "bfi" | "bmsk" | "szext" | "shf" => bits::field(d),
        "lop3" => bits::lookup(d),
        "prmt" => bits::permute(d),
        "setp" => compare::set_predicate(d),
        "set" => compare::set(d),
        "selp" | "slct" => compare::select(d),
        "testp" => compare::classify(d),
        "cvt" => convert::convert(d),
        "mov" => copy::mov(d),
        "cvta" => copy::convert_address(d),
        "isspacep" => copy::test_space(d),
        "ld" | "ldu" => access::load(d),
        "st" => access::store(d),
        "cp" => access::copy_async(d),
        "fence" | "membar" => access::fence(d),
        "prefetch" | "prefetchu" | "applypriority" | "createpolicy" => access::cache_hint(d),
        "alloca" | "stacksave" | "stackrestore" => access::stack(d),
        "atom" | "red" => atomic::atomic(d),
        "mbarrier" => atomic::memory_barrier(d),
        "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" | "nanosleep" => flow::jump(d),
        "call" => flow::call(d),
        "bar" | "barrier" => warp::barrier(d),
        "shfl" => warp::shuffle(d),
        "vote" => warp::vote(d),
        "match" => warp::matching(d),
        "redux" => warp::reduce(d),
        "activemask" => warp::active_mask(d),
        "dp4a" | "dp2a" => video::dot_product(d),
        opcode if opcode.starts_with('v') => video::video(d),
        _ => Err(Unsupported::Instruction),
    }
}

fn arithmetic(d: &mut Decoder) -> Decoded {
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
            false => $crate::emulator::exec::opcodes::with_integer!(@ $T = u32, $body),
            true => $crate::emulator::exec::opcodes::with_integer!(@ $T = u64, $body),
        }
    };
}

macro_rules! with_float {
    ($ty:expr, $T:ident => $body:expr) => {
        match $ty.bits() > 32 {
            false => $crate::emulator::exec::opcodes::with_integer!(@ $T = f32, $body),
            true => $crate::emulator::exec::opcodes::with_integer!(@ $T = f64, $body),
        }
    };
}

use {with_float, with_integer, with_word};
