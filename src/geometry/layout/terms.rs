//! An index multiplied out: a constant, and the things that vary, each with its stride.

use std::ops::Range;

use crate::geometry::expr::{BinaryOp, Builtin, Context, Expr, UnaryOp};
use crate::geometry::launch::written_out;
use crate::geometry::{Axis, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Thread(Axis),
    Block(Axis),
    Round,
    /// A part that is no sum, such as `min(y, last)` or `i / width`.
    Other,
}

/// The same for every thread, with its value.
pub type Factor<'a> = (&'a Expr, i128);

pub struct Term<'a> {
    pub source: Source,
    pub stride: i128,
    /// What it is multiplied by, outermost first.
    pub factors: Vec<Factor<'a>>,
}

/// A name that the program gives to some of the terms.
pub struct Name {
    pub text: String,
    pub stride: i128,
    pub terms: Range<usize>,
}

#[derive(Default)]
pub struct Sum<'a> {
    pub constant: i128,
    pub terms: Vec<Term<'a>>,
    /// Outermost first.
    pub names: Vec<Name>,
}

impl<'a> Sum<'a> {
    /// None if it needs a value that is not known.
    pub fn of(expr: &'a Expr, context: Context) -> Option<Self> {
        let mut sum = Self::default();
        sum.add(expr, 1, &[], context)?;
        Some(sum)
    }

    /// The program's name for one term alone.
    pub fn name_of(&self, term: usize) -> Option<&Name> {
        self.names.iter().find(|it| it.terms == (term..term + 1))
    }

    fn add(
        &mut self,
        expr: &'a Expr,
        stride: i128,
        factors: &[Factor<'a>],
        context: Context,
    ) -> Option<()> {
        if !expr.varies() {
            let part = context.uniform(expr).ok()?.checked_mul(stride)?;
            self.constant = self.constant.checked_add(part)?;
            return Some(());
        }
        let mut scaled = |inner, factor: Factor<'a>| {
            let factors = [factors, &[factor]].concat();
            self.add(inner, stride.checked_mul(factor.1)?, &factors, context)
        };
        let source = match expr {
            Expr::Binary(BinaryOp::Mul, both) if both.iter().any(|it| !it.varies()) => {
                let (inner, by) = match both[0].varies() {
                    true => (&both[0], &both[1]),
                    false => (&both[1], &both[0]),
                };
                return scaled(inner, (by, context.uniform(by).ok()?));
            }
            Expr::Binary(BinaryOp::Shl, both) if !both[1].varies() => {
                let bits = u32::try_from(context.uniform(&both[1]).ok()?).ok()?;
                return scaled(&both[0], (&both[1], 1_i64.checked_shl(bits)?.into()));
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), both) => {
                let sign = if *op == BinaryOp::Add { 1 } else { -1 };
                self.add(&both[0], stride, factors, context)?;
                return self.add(&both[1], stride * sign, factors, context);
            }
            Expr::Binary(BinaryOp::Div, both)
                if let Some(quotient) = Self::quotient(&both[0], &both[1], context) =>
            {
                return self.merge(quotient, stride, factors);
            }
            Expr::Unary(UnaryOp::Negate, inner) => {
                return self.add(inner, -stride, factors, context);
            }
            Expr::Cast(_, inner) => return self.add(inner, stride, factors, context),
            Expr::Variable(variable) => {
                let (place, first) = (self.names.len(), self.terms.len());
                self.add(&variable.definition, stride, factors, context)?;
                let (text, terms) = (variable.name.clone(), first..self.terms.len());
                let name = Name {
                    text,
                    stride,
                    terms,
                };
                self.names.insert(place, name);
                return Some(());
            }
            Expr::Builtin(Builtin::ThreadIdx, axis) => Source::Thread(*axis),
            Expr::Builtin(_, axis) => Source::Block(*axis),
            Expr::Round(_) => Source::Round,
            _ => Source::Other,
        };
        self.terms.push(Term {
            source,
            stride,
            factors: factors.to_vec(),
        });
        Some(())
    }

    /// A division that leaves no remainder for any thread, as of a pitch in bytes.
    fn quotient(dividend: &'a Expr, divisor: &Expr, context: Context) -> Option<Self> {
        let by = (!divisor.varies()).then(|| context.uniform(divisor).ok())??;
        let mut sum = Self::of(dividend, context)?;
        let strides = sum.terms.iter_mut().map(|it| &mut it.stride);
        for number in strides.chain([&mut sum.constant]) {
            (number.checked_rem(by)? == 0).then(|| *number /= by)?;
        }
        sum.names.retain(|it| it.stride % by == 0);
        sum.names.iter_mut().for_each(|it| it.stride /= by);
        Some(sum)
    }

    fn merge(&mut self, other: Self, stride: i128, factors: &[Factor<'a>]) -> Option<()> {
        let first = self.terms.len();
        self.constant = (self.constant).checked_add(other.constant.checked_mul(stride)?)?;
        for name in other.names {
            self.names.push(Name {
                stride: name.stride.checked_mul(stride)?,
                terms: first + name.terms.start..first + name.terms.end,
                ..name
            });
        }
        for term in other.terms {
            self.terms.push(Term {
                stride: term.stride.checked_mul(stride)?,
                factors: [factors, &term.factors].concat(),
                ..term
            });
        }
        Some(())
    }
}

impl Term<'_> {
    /// Whether one of its factors is worked out from this built-in size.
    pub fn is_scaled_by(&self, builtin: Builtin) -> bool {
        let is_it = |part: &Expr| matches!(part, Expr::Builtin(own, _) if *own == builtin);
        self.factors.iter().any(|it| it.0.depends_on(is_it))
    }
}

/// The axis whose `blockIdx * blockDim + threadIdx` the terms add up to, in units of `stride`.
pub fn axis_of(terms: &[&Term], stride: i128, shape: Shape) -> Option<Axis> {
    let total = |source| {
        let own = terms.iter().filter(|it| it.source == source);
        own.map(|it| it.stride).fold(0, i128::saturating_add)
    };
    Axis::ALL.into_iter().find(|&axis| {
        let (thread, block) = (Source::Thread(axis), Source::Block(axis));
        let (threads, blocks) = (shape.block[axis], shape.grid[axis]);
        !terms.is_empty()
            && terms.iter().all(|it| [thread, block].contains(&it.source))
            && (threads == 1 || total(thread) == stride)
            && (blocks == 1 || total(block) == stride.saturating_mul(threads.into()))
    })
}

/// A test such as `col < width`, of a thread's place along one axis of the whole grid.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub axis: Axis,
    pub bound: &'a Expr,
    /// The first place that fails it.
    pub limit: i128,
}

/// Those that must hold for `condition` to come out as `truth`.
pub fn guards<'a>(condition: &'a Expr, truth: bool, context: Context) -> Vec<Guard<'a>> {
    use BinaryOp::{And, Ge, Gt, Le, Lt, Or};
    let (op, [left, right]) = match written_out(condition) {
        Expr::Unary(UnaryOp::Not, inner) => return guards(inner, !truth, context),
        Expr::Binary(op, both) => (*op, &**both),
        _ => return Vec::new(),
    };
    let (place, bound, beyond) = match (op, truth) {
        (And, true) | (Or, false) => {
            return [left, right].map(|it| guards(it, truth, context)).concat();
        }
        (Lt, true) | (Ge, false) => (left, right, 0),
        (Le, true) | (Gt, false) => (left, right, 1),
        (Gt, true) | (Le, false) => (right, left, 0),
        (Ge, true) | (Lt, false) => (right, left, 1),
        _ => return Vec::new(),
    };
    let guard = || {
        let sum = Sum::of(place, context).filter(|_| !bound.varies())?;
        let axis = axis_of(&Vec::from_iter(&sum.terms), 1, context.shape)?;
        let limit = (context.uniform(bound).ok()? + beyond).checked_sub(sum.constant)?;
        Some(Guard { axis, bound, limit })
    };
    Vec::from_iter(guard())
}
