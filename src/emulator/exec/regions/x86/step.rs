//! An instruction whose operands are values, each defined once and in no register yet.

use arrayvec::ArrayVec;
use iced_x86::{Instruction, Register};

use crate::emulator::simd::Tier;

/// Four operands, of which one may have two registers, and a mask.
pub const MOST_BINDINGS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) u32);

/// The registers that a value may be in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    Vector,
    Mask,
    General,
}

impl Bank {
    pub(super) fn of(register: Register) -> Option<Self> {
        match register {
            _ if register.is_vector_register() => Some(Self::Vector),
            _ if register.is_k() => Some(Self::Mask),
            _ if register.is_gpr() && !register.is_gpr8() => Some(Self::General),
            _ => None,
        }
    }

    pub(super) fn first(self, tier: Tier) -> Register {
        [
            tier.pick(Register::YMM0, Register::ZMM0),
            Register::K0,
            Register::RAX,
        ][self as usize]
    }
}

/// Where an instruction names a register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Operand(u32),
    Opmask,
    Base,
    Index,
}

/// With neither value, the operand's content makes no difference. With both, it is changed in place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Binding {
    pub place: Place,
    pub read: Option<Value>,
    pub write: Option<Value>,
}

pub(super) type Bindings = ArrayVec<Binding, MOST_BINDINGS>;

/// Each bound register of the instruction only shows the size of the one that will replace it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub instruction: Instruction,
    pub bindings: Bindings,
    /// Whether its result follows from its values and the frame, and it does nothing else.
    pub is_pure: bool,
}

impl Step {
    pub fn reads(&self) -> impl Iterator<Item = Value> {
        self.bindings.iter().filter_map(|it| it.read)
    }

    pub fn results(&self) -> impl Iterator<Item = Value> {
        self.bindings.iter().filter_map(|it| it.write)
    }

    /// Whether it can be run again at any time in a turn, since it needs no value.
    pub fn is_constant(&self) -> bool {
        self.is_pure && self.reads().next().is_none()
    }
}
