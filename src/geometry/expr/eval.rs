//! Evaluates an expression over a box of threads. One thread is the smallest box.

use std::cell::Cell;

use super::affine::{Affine, BLOCKS, Cut, LOOPS, Region};
use super::value::shift;
use super::{Answer, Answers, BinaryOp, Builtin, Expr, Fault, Loop, Moment, Type, UnaryOp, Value};
use crate::geometry::{Axis, Dim3, Shape};

/// What is the same for every thread of a launch.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub shape: Shape,
    pub answers: &'a Answers,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    pub value: Result<Value, Fault>,
    /// Whether a result on the way did not fit its type.
    pub wrapped: bool,
}

impl<'a> Context<'a> {
    /// For host code, which has no `blockDim`.
    pub fn host(answers: &'a Answers) -> Self {
        let (grid, block) = (Dim3::ONE, Dim3::ONE);
        let shape = Shape { grid, block };
        Self { shape, answers }
    }

    pub fn evaluate(self, expr: &Expr, moment: Moment) -> Evaluation {
        let evaluator = Evaluator::new(self, Region::at(moment));
        let value = match evaluator.term(expr) {
            Ok(Term::Fixed(value)) => Ok(value),
            Err(Stop::Fault(fault)) => Err(fault),
            Ok(Term::Varying(..)) | Err(Stop::Cut(_)) => unreachable!("a point has one value"),
        };
        let wrapped = evaluator.wrapped.get();
        Evaluation { value, wrapped }
    }

    /// If a condition fails, the one test in it that is to blame, and how that came out.
    pub fn obstacle(self, condition: &Expr, moment: Moment) -> Option<(&Expr, bool)> {
        self.blame(condition, true, moment)
    }

    fn blame(self, test: &Expr, wanted: bool, moment: Moment) -> Option<(&Expr, bool)> {
        (self.evaluate(test, moment).value.ok()?.is_true() != wanted).then_some(())?;
        let inner = match (test, wanted) {
            (Expr::Unary(UnaryOp::Not, inner), _) => self.blame(inner, !wanted, moment),
            (Expr::Binary(BinaryOp::And, both), true)
            | (Expr::Binary(BinaryOp::Or, both), false) => {
                both.iter().find_map(|it| self.blame(it, wanted, moment))
            }
            _ => None,
        };
        inner.or(Some((test, !wanted)))
    }

    /// The value of an expression that is the same for every thread.
    pub fn uniform(self, expr: &Expr) -> Result<i128, Fault> {
        let evaluation = self.evaluate(expr, Moment::default());
        evaluation.value.map(Value::integer)
    }
}

/// Why a box has no single answer.
pub enum Stop {
    Cut(Cut),
    Fault(Fault),
}

impl From<Cut> for Stop {
    fn from(cut: Cut) -> Self {
        Self::Cut(cut)
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

#[derive(Clone, Copy)]
enum Term {
    Fixed(Value),
    /// Never constant, and always within its type, which is an integer type.
    Varying(Type, Affine),
}

impl Term {
    fn ty(&self) -> Type {
        match self {
            Self::Fixed(value) => value.ty(),
            Self::Varying(ty, _) => *ty,
        }
    }

    fn affine(&self) -> Affine {
        match self {
            Self::Fixed(value) => Affine::constant(value.integer()),
            Self::Varying(_, affine) => *affine,
        }
    }
}

pub struct Evaluator<'a> {
    context: Context<'a>,
    region: Region,
    wrapped: Cell<bool>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: Context<'a>, region: Region) -> Self {
        Self {
            context,
            region,
            wrapped: Cell::new(false),
        }
    }

    pub fn index(&self, expr: &Expr) -> Result<Affine, Stop> {
        let term = self.term(expr)?;
        if term.ty().is_real() {
            return Err(Fault::Opaque.into());
        }
        Ok(term.affine())
    }

    pub fn holds(&self, condition: &Expr) -> Result<bool, Stop> {
        self.is_true(&self.term(condition)?)
    }

    /// Whether the box's threads get as far as the box's rounds of a loop.
    pub fn reaches(&self, it: &Loop) -> Result<bool, Stop> {
        let (start, bound) = (self.term(&it.start)?, self.term(&it.bound)?);
        if !self.is_true(&self.binary(it.test, start, bound)?)? {
            return Ok(false);
        }
        let (ty, common) = (start.ty(), start.ty().common(bound.ty()));
        if common.is_real() || self.convert(start, common)?.affine() != start.affine() {
            return Err(Fault::Opaque.into());
        }
        let step = ty.shortest_step(self.constant(&self.index(&it.step)?)?);
        // A falling loop is a rising one with every sign turned.
        let (sign, last) = match it.test {
            BinaryOp::Lt | BinaryOp::Le => (1, ty.lowest() + ty.modulus() - 1),
            _ => (-1, -ty.lowest()),
        };
        let inclusive = matches!(it.test, BinaryOp::Le | BinaryOp::Ge);
        let bound = self.convert(bound, common)?.affine();
        let end = bound.times(sign).offset(inclusive.into());
        if step * sign <= 0 || end.bounds(&self.region).1 - 1 + step * sign > last {
            return Err(Fault::EndlessLoop.into());
        }
        let rounds = Affine::coordinate(&self.region, LOOPS + it.depth);
        let counter = rounds.times(step).plus(&start.affine()).times(sign);
        Ok(counter.minus(&end).is_below(&self.region, 0)?)
    }

    fn term(&self, expr: &Expr) -> Result<Term, Stop> {
        match expr {
            Expr::Literal(value) => Ok(Term::Fixed(*value)),
            Expr::Builtin(builtin, axis) => self.fit(Type::Unsigned, self.builtin(*builtin, *axis)),
            Expr::Variable(variable) => self.convert(self.term(&variable.definition)?, variable.ty),
            Expr::Unknown(unknown, axis) => {
                let number = match self.context.answers.get(&unknown.name) {
                    Some(Answer::Number(number)) if *axis == Axis::X => *number,
                    Some(Answer::Number(_)) => 1,
                    Some(Answer::Extent(extent)) => extent[*axis].into(),
                    None => return Err(Fault::Unknown(unknown.clone()).into()),
                };
                Ok(Term::Fixed(Value::new(expr.ty(), number)))
            }
            Expr::Opaque => Err(Fault::Opaque.into()),
            Expr::Round(it) => self.fit(
                Type::Long,
                Affine::coordinate(&self.region, LOOPS + it.depth),
            ),
            Expr::Cast(ty, operand) => self.convert(self.term(operand)?, *ty),
            Expr::Unary(op, operand) => self.unary(*op, self.term(operand)?),
            Expr::Binary(BinaryOp::And, operands) => self.logic(operands, false),
            Expr::Binary(BinaryOp::Or, operands) => self.logic(operands, true),
            Expr::Binary(op, operands) => {
                self.binary(*op, self.term(&operands[0])?, self.term(&operands[1])?)
            }
            Expr::Conditional(parts) => {
                let chosen = &parts[if self.holds(&parts[0])? { 1 } else { 2 }];
                self.convert(self.term(chosen)?, expr.ty())
            }
        }
    }

    fn builtin(&self, builtin: Builtin, axis: Axis) -> Affine {
        let shape = self.context.shape;
        match builtin {
            Builtin::ThreadIdx => Affine::coordinate(&self.region, axis as usize),
            Builtin::BlockIdx => Affine::coordinate(&self.region, BLOCKS + axis as usize),
            Builtin::BlockDim => Affine::constant(shape.block[axis].into()),
            Builtin::GridDim => Affine::constant(shape.grid[axis].into()),
        }
    }

    /// `&&` or `||`. Either operand can settle it, even when the other depends on data.
    fn logic(&self, [left, right]: &[Expr; 2], settles: bool) -> Result<Term, Stop> {
        let truth = match self.holds(left) {
            Ok(truth) if truth == settles => truth,
            Ok(_) => self.holds(right)?,
            Err(Stop::Fault(Fault::Opaque)) if self.holds(right)? == settles => settles,
            Err(stop) => return Err(stop),
        };
        Ok(Term::Fixed(truth.into()))
    }

    fn is_true(&self, term: &Term) -> Result<bool, Stop> {
        match term {
            Term::Fixed(value) => Ok(value.is_true()),
            Term::Varying(_, affine) => Ok(!self.is_zero(affine)?),
        }
    }

    fn is_zero(&self, affine: &Affine) -> Result<bool, Cut> {
        Ok(!affine.is_below(&self.region, 0)? && affine.is_below(&self.region, 1)?)
    }

    fn constant(&self, affine: &Affine) -> Result<i128, Cut> {
        let constant = affine.as_constant();
        constant.ok_or_else(|| affine.halve(&self.region))
    }

    /// Wraps an exact result into `ty`.
    fn fit(&self, ty: Type, mut exact: Affine) -> Result<Term, Stop> {
        if let Some(number) = exact.as_constant() {
            let wraps = ty != Type::Bool && !ty.is_real() && !ty.holds(number);
            self.wrapped.set(self.wrapped.get() || wraps);
            return Ok(Term::Fixed(Value::new(ty, number)));
        }
        if ty.is_real() {
            return Err(exact.halve(&self.region).into());
        }
        if ty == Type::Bool {
            return Ok(Term::Fixed((!self.is_zero(&exact)?).into()));
        }
        let (least, most) = exact.bounds(&self.region);
        if ty.holds(least) && ty.holds(most) {
            return Ok(Term::Varying(ty, exact));
        }
        exact.steps = exact.steps.map(|step| ty.shortest_step(step));
        let from_lowest = exact.offset(-ty.lowest());
        let (_, remainder) = from_lowest.divide(&self.region, ty.modulus())?;
        self.fit(ty, remainder.offset(ty.lowest()))
    }

    fn convert(&self, term: Term, ty: Type) -> Result<Term, Stop> {
        match term {
            _ if term.ty() == ty => Ok(term),
            Term::Fixed(Value::Real(_, number)) => Ok(Term::Fixed(Value::real(ty, number))),
            _ => self.fit(ty, term.affine()),
        }
    }

    fn unary(&self, op: UnaryOp, operand: Term) -> Result<Term, Stop> {
        let ty = op.result(operand.ty());
        let real = |number| Ok(Term::Fixed(Value::real(ty, number)));
        match (op, self.convert(operand, ty)?) {
            (UnaryOp::Not, truth) => Ok(Term::Fixed((!self.is_true(&truth)?).into())),
            (UnaryOp::Ceil, Term::Fixed(value)) => real(value.as_real().ceil()),
            (UnaryOp::Floor, Term::Fixed(value)) => real(value.as_real().floor()),
            (UnaryOp::Negate, Term::Fixed(Value::Real(_, number))) => real(-number),
            (UnaryOp::Negate, term) => self.fit(ty, term.affine().times(-1)),
            (UnaryOp::Complement, term) if !ty.is_real() => {
                let ones = Value::new(ty, -1).integer();
                self.fit(ty, term.affine().times(-1).offset(ones))
            }
            _ => Err(Fault::Opaque.into()),
        }
    }

    fn binary(&self, op: BinaryOp, left: Term, right: Term) -> Result<Term, Stop> {
        let (ty, right_ty) = op.operands(left.ty(), right.ty());
        let result = op.result(ty, right_ty);
        let exact = match (self.convert(left, ty)?, self.convert(right, right_ty)?) {
            (Term::Fixed(a), Term::Fixed(b)) if ty.is_real() => {
                let number = op.on_reals(a.as_real(), b.as_real())?;
                return Ok(Term::Fixed(Value::real(result, number)));
            }
            _ if ty.is_real() || right_ty.is_real() => return Err(Fault::Opaque.into()),
            (Term::Fixed(a), Term::Fixed(b)) => {
                let number = op.on_integers(ty, a.integer(), b.integer())?;
                Affine::constant(number)
            }
            (a, b) => self.varying(op, ty, a.affine(), b.affine())?,
        };
        self.fit(result, exact)
    }

    /// An operation of which at least one operand differs across the box.
    fn varying(&self, op: BinaryOp, ty: Type, a: Affine, b: Affine) -> Result<Affine, Stop> {
        let region = &self.region;
        let below = |limit| a.minus(&b).is_below(region, limit);
        let truth = |truth: bool| Affine::constant(truth.into());
        Ok(match op {
            BinaryOp::Add => a.plus(&b),
            BinaryOp::Sub => a.minus(&b),
            BinaryOp::Lt => truth(below(0)?),
            BinaryOp::Le => truth(below(1)?),
            BinaryOp::Gt => truth(!below(1)?),
            BinaryOp::Ge => truth(!below(0)?),
            BinaryOp::Eq => truth(self.is_zero(&a.minus(&b))?),
            BinaryOp::Ne => truth(!self.is_zero(&a.minus(&b))?),
            BinaryOp::Min => [b, a][usize::from(below(0)?)],
            BinaryOp::Max => [a, b][usize::from(below(0)?)],
            BinaryOp::Mul | BinaryOp::BitAnd if a.as_constant().is_some() => {
                self.varying(op, ty, b, a)?
            }
            _ => self.by_constant(op, ty, a, self.constant(&b)?)?,
        })
    }

    fn by_constant(&self, op: BinaryOp, ty: Type, a: Affine, b: i128) -> Result<Affine, Stop> {
        let region = &self.region;
        Ok(match op {
            BinaryOp::Mul => a.times(ty.shortest_step(b)),
            BinaryOp::Shl => a.times(ty.shortest_step(1 << shift(ty, b)?)),
            BinaryOp::Shr => a.divide(region, 1 << shift(ty, b)?)?.0,
            BinaryOp::Div | BinaryOp::Rem if b == 0 => return Err(Fault::DivisionByZero.into()),
            BinaryOp::Div | BinaryOp::Rem => {
                // C rounds toward zero, so divide the magnitudes.
                let sign = if a.is_below(region, 0)? { -1 } else { 1 };
                let (quotient, remainder) = a.times(sign).divide(region, b.abs())?;
                match op {
                    BinaryOp::Div => quotient.times(sign * b.signum()),
                    _ => remainder.times(sign),
                }
            }
            BinaryOp::BitAnd if b >= 0 && b & (b + 1) == 0 => a.divide(region, b + 1)?.1,
            _ => return Err(a.halve(region).into()),
        })
    }
}
