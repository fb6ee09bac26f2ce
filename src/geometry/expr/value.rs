//! C's arithmetic on single values, as on 64-bit Linux.

use std::fmt;

use super::Fault;

/// In the order of C's conversion ranks, so that the greater of two is their common type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Bool,
    Char,
    #[strum(to_string = "unsigned char")]
    UnsignedChar,
    Short,
    #[strum(to_string = "unsigned short")]
    UnsignedShort,
    Int,
    Unsigned,
    #[strum(to_string = "long long")]
    Long,
    #[strum(to_string = "size_t")]
    UnsignedLong,
    Float,
    Double,
}

impl Type {
    pub fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::UnsignedChar => 1,
            Self::Short | Self::UnsignedShort => 2,
            Self::Int | Self::Unsigned | Self::Float => 4,
            Self::Long | Self::UnsignedLong | Self::Double => 8,
        }
    }

    pub fn is_real(self) -> bool {
        self >= Self::Float
    }

    /// How many values an integer type has.
    pub(super) fn modulus(self) -> i128 {
        1 << (8 * self.bytes())
    }

    pub(super) fn lowest(self) -> i128 {
        match self {
            Self::Char | Self::Short | Self::Int | Self::Long => -self.modulus() / 2,
            _ => 0,
        }
    }

    pub fn holds(self, number: i128) -> bool {
        self.wrap(number) == number
    }

    fn wrap(self, number: i128) -> i128 {
        match self {
            Self::Bool => (number != 0).into(),
            _ => (number.wrapping_sub(self.lowest()) & (self.modulus() - 1)) + self.lowest(),
        }
    }

    /// The number nearest to zero that has the same effect as `step` when added in this type.
    pub(super) fn shortest_step(self, step: i128) -> i128 {
        let half = self.modulus() / 2;
        (step.wrapping_add(half) & (self.modulus() - 1)) - half
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    pub fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum UnaryOp {
    #[strum(to_string = "-")]
    Negate,
    #[strum(to_string = "!")]
    Not,
    #[strum(to_string = "~")]
    Complement,
    #[strum(to_string = "ceil", serialize = "ceilf")]
    Ceil,
    #[strum(to_string = "floor", serialize = "floorf")]
    Floor,
}

impl UnaryOp {
    pub fn result(self, operand: Type) -> Type {
        match self {
            Self::Not => Type::Bool,
            Self::Negate | Self::Complement => operand.promoted(),
            Self::Ceil | Self::Floor if operand.is_real() => operand,
            Self::Ceil | Self::Floor => Type::Double,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum BinaryOp {
    #[strum(to_string = "*")]
    Mul,
    #[strum(to_string = "/")]
    Div,
    #[strum(to_string = "%")]
    Rem,
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Sub,
    #[strum(to_string = "<<")]
    Shl,
    #[strum(to_string = ">>")]
    Shr,
    #[strum(to_string = "<")]
    Lt,
    #[strum(to_string = "<=")]
    Le,
    #[strum(to_string = ">")]
    Gt,
    #[strum(to_string = ">=")]
    Ge,
    #[strum(to_string = "==")]
    Eq,
    #[strum(to_string = "!=")]
    Ne,
    #[strum(to_string = "&")]
    BitAnd,
    #[strum(to_string = "^")]
    BitXor,
    #[strum(to_string = "|")]
    BitOr,
    #[strum(to_string = "&&")]
    And,
    #[strum(to_string = "||")]
    Or,
    #[strum(to_string = "min")]
    Min,
    #[strum(to_string = "max")]
    Max,
}

impl BinaryOp {
    /// Higher binds tighter. `None` for those written as calls.
    pub fn precedence(self) -> Option<u8> {
        Some(match self {
            Self::Mul | Self::Div | Self::Rem => 10,
            Self::Add | Self::Sub => 9,
            Self::Shl | Self::Shr => 8,
            Self::Lt | Self::Le | Self::Gt | Self::Ge => 7,
            Self::Eq | Self::Ne => 6,
            Self::BitAnd => 5,
            Self::BitXor => 4,
            Self::BitOr => 3,
            Self::And => 2,
            Self::Or => 1,
            Self::Min | Self::Max => return None,
        })
    }

    pub fn is_test(self) -> bool {
        matches!(self.precedence(), Some(1 | 2 | 6 | 7))
    }

    /// The types that the two operands are converted to.
    pub fn operands(self, left: Type, right: Type) -> (Type, Type) {
        match self {
            Self::Shl | Self::Shr => (left.promoted(), right.promoted()),
            _ => (left.common(right), left.common(right)),
        }
    }

    pub fn result(self, left: Type, right: Type) -> Type {
        if self.is_test() {
            Type::Bool
        } else {
            self.operands(left, right).0
        }
    }

    /// The result before it is wrapped into `ty`, the left operand's type.
    pub fn on_integers(self, ty: Type, a: i128, b: i128) -> Result<i128, Fault> {
        Ok(match self {
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b).ok_or(Fault::DivisionByZero)?,
            Self::Rem => a.checked_rem(b).ok_or(Fault::DivisionByZero)?,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Shl => a << shift(ty, b)?,
            Self::Shr => a >> shift(ty, b)?,
            Self::BitAnd => a & b,
            Self::BitXor => a ^ b,
            Self::BitOr => a | b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            _ => self.test(a, b).ok_or(Fault::Opaque)?.into(),
        })
    }

    pub fn on_reals(self, a: f64, b: f64) -> Result<f64, Fault> {
        Ok(match self {
            Self::Mul => a * b,
            Self::Div if b == 0.0 => return Err(Fault::DivisionByZero),
            Self::Div => a / b,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            _ => self.test(a, b).ok_or(Fault::Opaque)?.into(),
        })
    }

    fn test<T: PartialOrd>(self, a: T, b: T) -> Option<bool> {
        Some(match self {
            Self::Lt => a < b,
            Self::Le => a <= b,
            Self::Gt => a > b,
            Self::Ge => a >= b,
            Self::Eq => a == b,
            Self::Ne => a != b,
            _ => return None,
        })
    }
}

pub(super) fn shift(ty: Type, count: i128) -> Result<u32, Fault> {
    let count = u32::try_from(count).ok();
    count
        .filter(|&count| count < 8 * ty.bytes())
        .ok_or(Fault::Shift)
}

/// Reals are here for `ceil(n / 256.0)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Integer(Type, i128),
    Real(Type, f64),
}

impl Value {
    /// `number`, converted to `ty`.
    pub fn new(ty: Type, number: i128) -> Self {
        if ty.is_real() {
            Self::real(ty, number as f64)
        } else {
            Self::Integer(ty, ty.wrap(number))
        }
    }

    /// `number`, converted to `ty`.
    pub fn real(ty: Type, number: f64) -> Self {
        match ty {
            Type::Double => Self::Real(ty, number),
            Type::Float => Self::Real(ty, f64::from(number as f32)),
            Type::Bool => Self::new(ty, (number != 0.0).into()),
            _ => Self::new(ty, number as i128),
        }
    }

    pub fn ty(self) -> Type {
        let (Self::Integer(ty, _) | Self::Real(ty, _)) = self;
        ty
    }

    pub fn integer(self) -> i128 {
        match self {
            Self::Integer(_, number) => number,
            Self::Real(_, number) => number as i128,
        }
    }

    pub fn as_real(self) -> f64 {
        match self {
            Self::Integer(_, number) => number as f64,
            Self::Real(_, number) => number,
        }
    }

    pub fn is_true(self) -> bool {
        self.as_real() != 0.0
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Integer(Type::Bool, truth.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Integer(Type::Bool, _) => self.is_true().fmt(f),
            Self::Integer(_, number) => number.fmt(f),
            Self::Real(Type::Float, number) => write!(f, "{:?}f", number as f32),
            Self::Real(_, number) => write!(f, "{number:?}"),
        }
    }
}
