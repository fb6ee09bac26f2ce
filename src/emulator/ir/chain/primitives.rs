//! The functions that can be links of a chain. An opcode needs no row here, but is quicker with one.

use std::any::TypeId;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Sub};

use super::{Places, Strip};
use crate::emulator::ir::opcodes::convert::{Nearest, Truncate};
use crate::emulator::ir::opcodes::{integer, real};
use crate::emulator::ir::{Function, Operands, Word};
use crate::emulator::simd::Isa;

/// A word that has a table of the functions which can be links.
pub(super) trait Linked: Word {
    type Primitive: Copy + Send + Sync;

    fn primitive(identity: TypeId) -> Option<Self::Primitive>;

    /// # Safety
    /// The inputs must have the strip's warps.
    unsafe fn apply<I: Isa>(
        primitive: Self::Primitive,
        places: &Places,
        strip: &mut Strip<I, Self>,
        inputs: &Operands,
    );
}

/// Each row names a function that an opcode uses, and the method of `Strip` that suits it.
macro_rules! primitives {
    ($word:ty => $table:ident { $($name:ident: $form:ident($function:expr),)* }) => {
        #[derive(Clone, Copy)]
        pub(super) enum $table {
            $($name),*
        }

        impl Linked for $word {
            type Primitive = $table;

            fn primitive(identity: TypeId) -> Option<$table> {
                let all = [$((Function::identity_of(&$function), $table::$name)),*];
                all.iter().find(|it| it.0 == identity).map(|it| it.1)
            }

            #[inline(always)]
            unsafe fn apply<I: Isa>(primitive: Self::Primitive, places: &Places, strip: &mut Strip<I, Self>, inputs: &Operands) {
                match primitive {
                    // SAFETY: the caller's promise.
                    $($table::$name => unsafe { strip.$form(places, inputs, $function) }),*
                }
            }
        }
    };
}

primitives!(u32 => Narrow {
    Add: symmetric(u32::wrapping_add),
    Subtract: ordered(u32::wrapping_sub),
    Multiply: symmetric(u32::wrapping_mul),
    MultiplyAdd: product_and_sum(integer::multiply_add::<u32>),
    Negate: unary(u32::wrapping_neg),
    Least: symmetric(<i32 as Ord>::min),
    Greatest: symmetric(<i32 as Ord>::max),
    And: symmetric(<u32 as BitAnd>::bitand),
    Or: symmetric(<u32 as BitOr>::bitor),
    Xor: symmetric(<u32 as BitXor>::bitxor),
    Not: unary(<u32 as Not>::not),
    ShiftLeft: ordered(u32::unbounded_shl),
    ShiftRight: ordered(u32::unbounded_shr),
    ShiftRightSigned: ordered(i32::unbounded_shr),
    Rotate: ordered(u32::rotate_right),
    AddReal: symmetric(real::add),
    SubtractReal: ordered(real::subtract),
    MultiplyReal: symmetric(real::multiply),
    MultiplyAddReal: product_and_sum(real::multiply_add),
    LeastReal: symmetric(real::least),
    GreatestReal: symmetric(real::greatest),
    ToSigned: unary(<f32 as Truncate<i32>>::truncate),
    ToUnsigned: unary(<f32 as Truncate<u32>>::truncate),
    FromSigned: unary(<i32 as Nearest<f32>>::nearest),
    FromUnsigned: unary(<u32 as Nearest<f32>>::nearest),
});

primitives!(u64 => Wide {
    Add: symmetric(u64::wrapping_add),
    Subtract: ordered(u64::wrapping_sub),
    Multiply: symmetric(u64::wrapping_mul),
    And: symmetric(<u64 as BitAnd>::bitand),
    Or: symmetric(<u64 as BitOr>::bitor),
    Xor: symmetric(<u64 as BitXor>::bitxor),
    ShiftLeft: ordered(u64::unbounded_shl),
    ShiftRight: ordered(u64::unbounded_shr),
    ShiftRightSigned: ordered(i64::unbounded_shr),
    AddReal: symmetric(<f64 as Add>::add),
    SubtractReal: ordered(<f64 as Sub>::sub),
    MultiplyReal: symmetric(<f64 as Mul>::mul),
    MultiplyAddReal: product_and_sum(f64::mul_add),
    FromSigned: unary(<i64 as Nearest<f64>>::nearest),
    FromUnsigned: unary(<u64 as Nearest<f64>>::nearest),
});
