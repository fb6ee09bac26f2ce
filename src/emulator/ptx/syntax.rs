//! What the parser produces.

use super::{DebugSections, Position, SourceMap};

/// One translation unit's PTX.
#[derive(Debug, Default)]
pub struct Module {
    pub(in crate::emulator) variables: Vec<Variable>,
    /// Definitions only: a prototype says nothing that a call does not.
    pub(in crate::emulator) functions: Vec<Function>,
    /// Second names of functions, each with the name that it stands for.
    pub(in crate::emulator) aliases: Vec<(String, String)>,
    pub(in crate::emulator) sources: SourceMap,
    /// Only of code that was built with `-G`.
    pub(in crate::emulator) debug: Option<DebugSections>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub is_kernel: bool,
    /// Results, then parameters, then whatever the body declares.
    pub variables: Vec<Variable>,
    pub result_count: usize,
    pub param_count: usize,
    pub registers: Vec<Width>,
    /// Always ends with `ret`.
    pub body: Vec<Instruction>,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub position: Option<Position>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Linkage {
    #[default]
    #[strum(disabled)]
    Private,
    Visible,
    #[strum(serialize = "weak", serialize = "common")]
    Weak,
    Extern,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum StateSpace {
    Global,
    Const,
    /// Only `mapa`, which is not run, gives an address in another block of a cluster.
    #[strum(
        serialize = "shared",
        serialize = "shared::cta",
        serialize = "shared::cluster"
    )]
    Shared,
    Local,
    #[strum(
        serialize = "param",
        serialize = "param::entry",
        serialize = "param::func"
    )]
    Param,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub linkage: Linkage,
    pub space: StateSpace,
    pub managed: bool,
    pub align: u32,
    pub size: u64,
    /// The bytes at its start. The rest is zero.
    pub initial: Vec<u8>,
    pub addresses: Vec<Initializer>,
}

/// Part of a variable that starts as a symbol's address, which only linking can tell.
#[derive(Debug)]
pub struct Initializer {
    pub offset: usize,
    pub symbol: String,
    pub addend: i64,
    /// Which bytes of the address: a packed struct names them one at a time.
    pub bytes: std::ops::Range<usize>,
}

/// How a register is stored. Registers of 8 and 16 bits are narrow, with undefined upper bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Width {
    Predicate,
    Narrow,
    Wide,
}

#[derive(Debug)]
pub struct Instruction {
    pub guard: Option<Operand>,
    /// The opcode with its modifiers, such as `ld.global.u32`.
    pub name: String,
    pub operands: Vec<Operand>,
    pub position: Option<Position>,
}

impl Instruction {
    pub fn opcode(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Operand {
    /// An index into the function's registers.
    Register(usize),
    Not(Box<Operand>),
    Integer(u64),
    Single(u32),
    Double(u64),
    /// An index into the function's variables.
    Variable(usize),
    /// A name of the module's, or a special register.
    Symbol(String),
    /// `[base+offset]`, or the same with no brackets.
    Offset(Box<Operand>, i64),
    /// `[handle, {x, y}]`, of a texture or a surface.
    Texel(Box<Operand>, Box<Operand>),
    /// `{a, b}`, or a 128-bit register as its two halves.
    Vector(Vec<Operand>),
    /// `a|b`, or a call's `(a, b)`.
    List(Vec<Operand>),
    /// Indexes into the body: one for a label, several for a jump table.
    Targets(Vec<usize>),
    /// `_`
    Discard,
    /// Syntax that only unsupported instructions use.
    Unknown,
}

impl Operand {
    /// A literal's bits in a register of the given width.
    pub fn bits(&self, width: Width) -> Option<u64> {
        let wide = width == Width::Wide;
        match *self {
            Self::Integer(bits) => Some(bits),
            Self::Single(bits) if wide => Some(f64::from(f32::from_bits(bits)).to_bits()),
            Self::Single(bits) => Some(bits.into()),
            Self::Double(bits) if wide => Some(bits),
            Self::Double(bits) => Some((f64::from_bits(bits) as f32).to_bits().into()),
            _ => None,
        }
    }

    /// Those of a vector, or itself alone.
    pub fn elements(&self) -> &[Self] {
        match self {
            Self::Vector(all) => all,
            one => std::slice::from_ref(one),
        }
    }

    /// Calls `visit` with this operand and each one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        visit(self);
        match self {
            Self::Not(inner) | Self::Offset(inner, _) => inner.walk(visit),
            Self::Texel(handle, at) => [handle, at].into_iter().for_each(|it| it.walk(visit)),
            Self::Vector(items) | Self::List(items) => {
                items.iter().for_each(|item| item.walk(visit));
            }
            _ => {}
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Pred,
    #[strum(serialize = "u8", serialize = "b8")]
    U8,
    #[strum(serialize = "u16", serialize = "b16")]
    U16,
    #[strum(serialize = "u32", serialize = "b32")]
    U32,
    #[strum(serialize = "u64", serialize = "b64")]
    U64,
    B128,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    Bf16,
    Bf16x2,
    Tf32,
    F32,
    F64,
}

impl Type {
    #[inline(always)]
    pub fn bits(self) -> u32 {
        match self {
            Self::Pred => 1,
            Self::U8 | Self::S8 => 8,
            Self::U16 | Self::S16 | Self::F16 | Self::Bf16 => 16,
            Self::U32 | Self::S32 | Self::F16x2 | Self::Bf16x2 | Self::Tf32 | Self::F32 => 32,
            Self::U64 | Self::S64 | Self::F64 => 64,
            Self::B128 => 128,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn width(self) -> Width {
        match self.bits() {
            1 => Width::Predicate,
            2..=32 => Width::Narrow,
            _ => Width::Wide,
        }
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// The low bits of `raw` that this type holds, with their sign extended if it has one.
    #[inline(always)]
    pub fn extend(self, raw: u64) -> u64 {
        let unused = 64u32.saturating_sub(self.bits());
        if self.is_signed() {
            ((raw << unused) as i64 >> unused) as u64
        } else {
            raw << unused >> unused
        }
    }

    /// The number that `raw` stands for in this integer type.
    #[inline(always)]
    pub fn value(self, raw: u64) -> i128 {
        if self.is_signed() {
            i128::from(self.extend(raw) as i64)
        } else {
            i128::from(self.extend(raw))
        }
    }

    /// The nearest number that this integer type holds.
    #[inline(always)]
    pub fn saturate(self, value: i128) -> u64 {
        let magnitude = 1i128 << (self.bits() - u32::from(self.is_signed()));
        let lowest = if self.is_signed() { -magnitude } else { 0 };
        value.clamp(lowest, magnitude - 1) as u64
    }
}
