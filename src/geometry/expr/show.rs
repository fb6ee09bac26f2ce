//! Writes an expression as C, by its names or with a thread's numbers filled in.

use std::fmt;

use super::{Answer, BinaryOp, Context, Expr, Moment, Type, UnaryOp, UnknownKind};

const PREFIX: u8 = 11;
const ATOM: u8 = 12;

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Writer(None).operand(self, 0))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Extent(extent) => extent.label(extent.rank()).fmt(f),
        }
    }
}

impl Expr {
    /// `3 × 256 + 231`. A name that has no value stays a name.
    pub fn filled(&self, context: Context, moment: Moment) -> String {
        Writer(Some((context, moment))).operand(self, 0)
    }
}

struct Writer<'a>(Option<(Context<'a>, Moment)>);

impl Writer<'_> {
    /// In parentheses if it binds less tightly than `tightness`.
    fn operand(&self, expr: &Expr, tightness: u8) -> String {
        match self.write(expr) {
            (text, own) if own < tightness => format!("({text})"),
            (text, _) => text,
        }
    }

    fn write(&self, expr: &Expr) -> (String, u8) {
        let name = |name: String| self.leaf(expr, name);
        match expr {
            Expr::Literal(value) => name(format!("{value}{}", suffix(value.ty()))),
            Expr::Builtin(builtin, axis) => name(format!("{builtin}.{axis}")),
            Expr::Variable(variable) => name(variable.name.clone()),
            Expr::Unknown(unknown, axis) => name(match unknown.kind {
                UnknownKind::Number(_) => unknown.name.clone(),
                UnknownKind::Extent => format!("{}.{axis}", unknown.name),
            }),
            Expr::Opaque => name("?".into()),
            Expr::Round(_) => name("round".into()),
            // The reader puts this round a pitch that is counted in elements, where it changes nothing.
            Expr::Cast(Type::Long, inner)
                if matches!(**inner, Expr::Binary(BinaryOp::Div, _))
                    && inner.ty().bytes() == 8
                    && !inner.ty().is_real() =>
            {
                self.write(inner)
            }
            Expr::Cast(ty, inner) => (format!("({ty}){}", self.operand(inner, PREFIX)), PREFIX),
            Expr::Unary(op @ (UnaryOp::Ceil | UnaryOp::Floor), inner) => {
                (format!("{op}({})", self.operand(inner, 0)), ATOM)
            }
            Expr::Unary(op, inner) => (format!("{op}{}", self.operand(inner, ATOM)), PREFIX),
            Expr::Binary(op, operands) => self.binary(*op, operands),
            Expr::Conditional(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.operand(part, 1));
                (format!("{test} ? {then} : {otherwise}"), 0)
            }
        }
    }

    fn leaf(&self, expr: &Expr, name: String) -> (String, u8) {
        let value = self
            .0
            .and_then(|(context, moment)| context.evaluate(expr, moment).value.ok());
        let text = value.map_or(name, |value| value.to_string());
        let tightness = if text.starts_with('-') { PREFIX } else { ATOM };
        (text, tightness)
    }

    fn binary(&self, op: BinaryOp, [left, right]: &[Expr; 2]) -> (String, u8) {
        let Some(own) = op.precedence() else {
            let (left, right) = (self.operand(left, 0), self.operand(right, 0));
            return (format!("{op}({left}, {right})"), ATOM);
        };
        let (left, right) = (self.operand(left, own), self.operand(right, own + 1));
        match op {
            BinaryOp::Mul if self.0.is_some() => (format!("{left} × {right}"), own),
            _ => (format!("{left} {op} {right}"), own),
        }
    }
}

fn suffix(ty: Type) -> &'static str {
    match ty {
        Type::Unsigned => "u",
        Type::Long => "L",
        Type::UnsignedLong => "UL",
        _ => "",
    }
}
