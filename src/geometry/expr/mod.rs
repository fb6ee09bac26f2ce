//! Index expressions, in C's arithmetic.
//!
//! An expression holds the definitions of its variables, so it can be evaluated on its own: for
//! one thread, or for a whole box of threads at once.

pub(super) mod affine;
mod eval;
mod show;
mod value;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use eval::{Context, Evaluation};
pub(super) use eval::{Evaluator, Stop};
pub use value::{BinaryOp, Type, UnaryOp, Value};

use super::{Axis, Dim3, ThreadId};

/// How deep the loops that are followed may nest.
pub const MAX_LOOPS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "camelCase")]
pub enum Builtin {
    ThreadIdx,
    BlockIdx,
    BlockDim,
    GridDim,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Value),
    Builtin(Builtin, Axis),
    Variable(Arc<Variable>),
    /// The same for every thread, but not in the source: the user can be asked for it.
    Unknown(Unknown, Axis),
    /// Read from memory, or computed by code that is not followed.
    Opaque,
    /// How many rounds of a loop the thread has finished.
    Round(Arc<Loop>),
    Cast(Type, Arc<Expr>),
    Unary(UnaryOp, Arc<Expr>),
    Binary(BinaryOp, Arc<[Expr; 2]>),
    /// A condition, the value if it holds, and the value if not.
    Conditional(Arc<[Expr; 3]>),
}

/// One assignment. Assigning to the name again makes another variable.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub definition: Expr,
    /// Rises in the order of execution, and identifies the variable.
    pub(super) serial: usize,
    size: usize,
}

impl Variable {
    /// Bounds the time and the stack that evaluating one variable takes.
    pub(super) const MAX_SIZE: usize = 600;

    pub(super) fn new(name: &str, ty: Type, definition: Expr, serial: usize) -> Arc<Self> {
        let definition = definition.bounded();
        Arc::new(Self {
            name: name.to_owned(),
            ty,
            size: definition.size(),
            definition,
            serial,
        })
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

/// `for (i = start; i < bound; i += step)`, with any of the four inequalities.
#[derive(Debug, PartialEq)]
pub struct Loop {
    /// How many such loops are around this one.
    pub depth: usize,
    pub(super) start: Expr,
    pub(super) test: BinaryOp,
    pub(super) bound: Expr,
    pub(super) step: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub name: String,
    pub kind: UnknownKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownKind {
    Number(Type),
    Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Number(i128),
    Extent(Dim3),
}

/// The values given for unknowns, by name.
pub type Answers = BTreeMap<String, Answer>;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("a shift by a negative count, or by the type's width or more")]
    Shift,
    #[error("a loop whose counter overflows or never reaches its bound")]
    EndlessLoop,
    #[error("{} has no value yet", .0.name)]
    Unknown(Unknown),
    #[error("known only when the kernel runs")]
    Opaque,
}

/// A thread, in given rounds of the loops around a statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub thread: ThreadId,
    pub rounds: [u64; MAX_LOOPS],
}

impl Moment {
    /// In the first round of every loop.
    pub fn of(thread: ThreadId) -> Self {
        let rounds = Default::default();
        Self { thread, rounds }
    }
}

impl Expr {
    pub(super) fn int(number: i128) -> Self {
        Self::Literal(Value::new(Type::Int, number))
    }

    pub(super) fn unknown(name: &str, ty: Type) -> Self {
        let (name, kind) = (name.to_owned(), UnknownKind::Number(ty));
        Self::Unknown(Unknown { name, kind }, Axis::X)
    }

    pub(super) fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::Binary(op, Arc::new([left, right]))
    }

    pub(super) fn conditional(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::Conditional(Arc::new([condition, then, otherwise]))
    }

    pub(super) fn negation(self) -> Self {
        match self {
            Self::Unary(UnaryOp::Not, inner) => Self::clone(&inner),
            _ => Self::Unary(UnaryOp::Not, Arc::new(self)),
        }
    }

    /// The conditions joined by `&&`.
    pub(super) fn all(conditions: &[Self]) -> Self {
        let both = |a, b| Self::binary(BinaryOp::And, a, b).bounded();
        let joined = conditions.iter().cloned().reduce(both);
        joined.unwrap_or(Self::Literal(true.into()))
    }

    pub(super) fn bounded(self) -> Self {
        if self.size() > Variable::MAX_SIZE {
            Self::Opaque
        } else {
            self
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Literal(value) => value.ty(),
            Self::Builtin(..) => Type::Unsigned,
            Self::Variable(variable) => variable.ty,
            Self::Unknown(unknown, _) => match unknown.kind {
                UnknownKind::Number(ty) => ty,
                UnknownKind::Extent => Type::Unsigned,
            },
            Self::Opaque => Type::Int,
            Self::Round(_) => Type::Long,
            Self::Cast(ty, _) => *ty,
            Self::Unary(op, operand) => op.result(operand.ty()),
            Self::Binary(op, operands) => op.result(operands[0].ty(), operands[1].ty()),
            Self::Conditional(parts) => parts[1].ty().common(parts[2].ty()),
        }
    }

    /// What is written inside this expression: not the definitions of its variables.
    pub(super) fn operands(&self) -> &[Self] {
        match self {
            Self::Cast(_, operand) | Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            Self::Conditional(parts) => &parts[..],
            _ => &[],
        }
    }

    /// The number of nodes, with every variable written out.
    pub(super) fn size(&self) -> usize {
        1 + match self {
            Self::Variable(variable) => variable.size,
            Self::Round(it) => it.start.size() + it.bound.size() + it.step.size(),
            _ => self.operands().iter().map(Self::size).sum(),
        }
    }

    /// Calls `each` on all that this expression depends on, and then on the expression.
    pub(super) fn visit<'a>(&'a self, each: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Variable(variable) => variable.definition.visit(each),
            Self::Round(it) => {
                for part in [&it.start, &it.bound, &it.step] {
                    part.visit(each);
                }
            }
            _ => self.operands().iter().for_each(|part| part.visit(each)),
        }
        each(self);
    }

    pub(super) fn depends_on(&self, wanted: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= wanted(part));
        found
    }

    /// Whether the round of a loop is written in it, as it is in what a loop's counter holds.
    pub fn counts_rounds(&self) -> bool {
        matches!(self, Self::Round(_)) || self.operands().iter().any(Self::counts_rounds)
    }

    pub fn is_in_loop(&self) -> bool {
        self.depends_on(|part| matches!(part, Self::Round(_)))
    }

    /// Whether it can differ between threads, or between rounds of a loop.
    pub(super) fn varies(&self) -> bool {
        self.depends_on(|part| match part {
            Self::Builtin(builtin, _) => matches!(builtin, Builtin::ThreadIdx | Builtin::BlockIdx),
            _ => matches!(part, Self::Round(_)),
        })
    }
}
