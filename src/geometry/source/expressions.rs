//! Expressions: their values, and what they assign, read and write on the way.

use std::sync::Arc;

use super::declarations::construct_extent;
use super::reader::{Operand, Place, Pointer, Reader, Target, times};
use super::syntax::{self, Form, Syntax};
use super::tensors::sizes_of;
use super::{ExpressionError, literal, types};
use crate::cxx::stretch::Stretch;
use crate::geometry::Axis;
use crate::geometry::expr::{BinaryOp, Builtin, Expr, Type, Value};
use crate::geometry::launch::{Mode, written_out};

impl<'a> Reader<'a> {
    pub fn evaluate(&mut self, expression: Stretch<'a>) -> Operand {
        match syntax::parse(expression.text()) {
            Ok(syntax) => self.operand(&syntax),
            Err(_) => {
                self.uncertain(|reader| reader.salvage(expression));
                self.opaque(expression.text())
            }
        }
    }

    /// Reads the assignment, the lambdas and the arguments in an expression that cannot be parsed whole.
    fn salvage(&mut self, expression: Stretch<'a>) {
        let mut value = expression;
        if let Ok(target) = syntax::parse(value.take_until("=").text())
            && !value.is_empty()
        {
            self.hand_over(&target);
        }
        for item in expression.items() {
            match item.peek() {
                "{" => self.run(item),
                "(" | "[" => item.inside().split(",").for_each(|part| self.run(part)),
                _ => {}
            }
        }
    }

    pub fn number(&mut self, syntax: &Syntax) -> Expr {
        let operand = self.operand(syntax);
        self.as_number(operand, syntax.text)
    }

    fn as_number(&mut self, operand: Operand, text: &str) -> Expr {
        match operand {
            Operand::Number(expr) => return expr,
            Operand::Extent(_) => {
                let error = ExpressionError::NoAxis(text.to_owned());
                self.unfollowed.get_or_insert(error);
            }
            Operand::Pointer(_) => {}
        }
        self.unknowable(text, Type::Long)
    }

    /// The value of something that is not followed.
    pub fn opaque(&mut self, text: &str) -> Operand {
        let error = || ExpressionError::Unsupported(text.to_owned());
        self.unfollowed.get_or_insert_with(error);
        Operand::Number(self.unknowable(text, Type::Long))
    }

    pub fn operand(&mut self, syntax: &Syntax) -> Operand {
        let text = syntax.text;
        match &syntax.form {
            Form::Number(value) => Operand::Number(Expr::Literal(*value)),
            Form::Name(name, _) => self.name(name),
            Form::Member(object, member) => self.member(object, member, text),
            Form::Call(callee, arguments) => self.call(callee, arguments, text),
            Form::Launch(kernel, configuration, arguments) => {
                self.launch(kernel, configuration, arguments);
                self.opaque(text)
            }
            Form::Subscript(sizes, axis)
                if let Some(tensor) = sizes_of(sizes).filter(|_| self.on_host()) =>
            {
                self.size(tensor, axis).unwrap_or_else(|| self.opaque(text))
            }
            Form::Subscript(..) | Form::Dereference(_) => {
                match self.locate(syntax) {
                    // A row of a matrix stands for a pointer to its start, and nothing is read.
                    Some(mut pointer) if !pointer.row.is_empty() => {
                        pointer.row.remove(0);
                        return Operand::Pointer(pointer);
                    }
                    Some(pointer) => self.record(&pointer, Mode::Read),
                    None => {}
                }
                self.opaque(text)
            }
            Form::Address(object) => self.address(object),
            Form::Cast(name, operand) => self.cast(name, operand),
            Form::SizeOf(name) => Operand::Number(self.size_of(name)),
            Form::Unary(op, operand) => {
                Operand::Number(Expr::Unary(*op, Arc::new(self.number(operand))))
            }
            Form::Binary(op, left, right) => self.binary(*op, left, right),
            Form::Conditional(condition, then, otherwise) => {
                let condition = self.number(condition);
                let then = self.under(condition.clone(), then);
                let otherwise = self.under(condition.clone().negation(), otherwise);
                self.choose(&condition, then, &otherwise)
            }
            Form::Assign(op, target, value) => {
                let value = self.assigned(value);
                self.assign(*op, target, value)
            }
            Form::Step(op, target) => self.assign(Some(*op), target, Operand::Number(Expr::int(1))),
            Form::StepAfter(op, target) => {
                let before = self.place(target).map(|_| self.operand(target));
                let after = self.assign(Some(*op), target, Operand::Number(Expr::int(1)));
                before.unwrap_or(after)
            }
            Form::List(items) => {
                items.iter().for_each(|item| drop(self.operand(item)));
                self.opaque(text)
            }
            Form::Text => self.opaque(text),
        }
    }

    fn name(&mut self, name: &str) -> Operand {
        if let Some(slot) = self.find(name) {
            self.slots[slot].value.clone()
        } else if let Ok(builtin) = name.parse::<Builtin>() {
            Operand::Extent(Axis::ALL.map(|axis| Expr::Builtin(builtin, axis)))
        } else {
            let known = literal::named(name).map(Expr::Literal);
            Operand::Number(known.unwrap_or_else(|| Expr::unknown(name, Type::Int)))
        }
    }

    fn member(&mut self, object: &Syntax, member: &str, text: &str) -> Operand {
        match (self.operand(object), member.parse::<Axis>()) {
            (Operand::Extent(axes), Ok(axis)) => Operand::Number(axes[axis as usize].clone()),
            // A field of a structure that the kernel was given is the same for every thread.
            (Operand::Number(expr @ Expr::Variable(_)), _)
                if matches!(written_out(&expr), Expr::Unknown(..)) =>
            {
                Operand::Number(Expr::unknown(text, Type::Int))
            }
            _ => self.opaque(text),
        }
    }

    /// An operand that is evaluated only if `condition` holds.
    fn under(&mut self, condition: Expr, syntax: &Syntax) -> Operand {
        let outer = self.conditions.len();
        self.conditions.push(condition);
        let operand = self.operand(syntax);
        self.conditions.truncate(outer);
        operand
    }

    /// `condition ? then : otherwise`, part by part.
    pub fn choose(&self, condition: &Expr, mut then: Operand, otherwise: &Operand) -> Operand {
        for (part, other) in then.parts_mut().iter_mut().zip(otherwise.parts()) {
            let is_same = match (written_out(part), written_out(other)) {
                (Expr::Literal(a), Expr::Literal(b)) => a == b,
                _ => part == other,
            };
            if !is_same {
                *part = Expr::conditional(condition.clone(), part.clone(), other.clone());
            }
        }
        if let (Operand::Pointer(one), Operand::Pointer(other)) = (&mut then, otherwise)
            && one.target != other.target
        {
            if one.target == Target::Untracked {
                one.target = other.target.clone();
            }
            if !self.on_host() {
                one.offset = Expr::Opaque;
            }
        }
        then
    }

    fn binary(&mut self, op: BinaryOp, left: &Syntax, right: &Syntax) -> Operand {
        let first = self.operand(left);
        let second = match (op, &first) {
            (BinaryOp::And, Operand::Number(it)) => self.under(it.clone(), right),
            (BinaryOp::Or, Operand::Number(it)) => self.under(it.clone().negation(), right),
            _ => self.operand(right),
        };
        let is_input =
            op == BinaryOp::Shr && left.text.trim_start_matches("std::").starts_with("cin");
        if is_input && let Some(place) = self.place(right) {
            self.forget(place);
        }
        match (op, first, second) {
            (BinaryOp::Add | BinaryOp::Sub, Operand::Pointer(pointer), Operand::Number(by))
            | (BinaryOp::Add, Operand::Number(by), Operand::Pointer(pointer)) => {
                Operand::Pointer(moved(pointer, op, by))
            }
            (_, first, second) => {
                let first = self.as_number(first, left.text);
                Operand::Number(Expr::binary(op, first, self.as_number(second, right.text)))
            }
        }
    }

    pub fn cast(&mut self, name: &str, operand: &Syntax) -> Operand {
        let name = self.resolve(name);
        match (self.operand(operand), name.strip_suffix('*')) {
            (Operand::Pointer(mut pointer), None) if !self.on_host() && name.ends_with(']') => {
                pointer.offset = Expr::Opaque;
                Operand::Pointer(pointer)
            }
            (Operand::Pointer(mut pointer), Some(element)) => {
                pointer.row.clear();
                let element = self.resolve(element);
                if !self.on_host() && types::size(&element) != types::size(&pointer.element) {
                    pointer.offset = recounted(&pointer, &element).unwrap_or(Expr::Opaque);
                    pointer.element = element.into();
                } else if self.on_host() && element != "void" {
                    pointer.element = element.into();
                }
                Operand::Pointer(pointer)
            }
            (Operand::Number(expr), None) => Operand::Number(match types::arithmetic(&name) {
                Some(ty) => Expr::Cast(ty, Arc::new(expr)),
                None => expr,
            }),
            (other, _) => other,
        }
    }

    /// Of a type, of a variable, or of what one points to: `*p` or `p[0]`.
    pub fn size_of(&self, name: &str) -> Expr {
        let slot = |name: &str| self.find(name.trim()).map(|slot| &self.slots[slot]);
        if let Some(bytes) = slot(name).and_then(|it| it.bytes.clone()) {
            return bytes;
        }
        let pointer = name.strip_prefix('*').or(name.strip_suffix("[0]"));
        let name = match pointer.and_then(slot).map(|it| &it.value) {
            Some(Operand::Pointer(pointer)) => pointer.element.to_string(),
            _ => self.resolve(name),
        };
        match types::size(&name) {
            Some(bytes) => Expr::Literal(Value::new(Type::UnsignedLong, bytes.into())),
            None => Expr::unknown(&format!("sizeof({name})"), Type::UnsignedLong),
        }
    }

    fn address(&mut self, object: &Syntax) -> Operand {
        if let Some(pointer) = self.locate(object) {
            return Operand::Pointer(pointer);
        }
        // Whoever gets the address may write through it.
        match (self.place(object), &object.form) {
            (Some((slot, _)), _) if matches!(self.slots[slot].value, Operand::Pointer(_)) => {}
            (Some((slot, _)), Form::Name(..)) => self.forget_slot(slot),
            (Some(place), _) => self.forget(place),
            (None, _) => {}
        }
        self.opaque(object.text)
    }

    /// The element that `a[i]`, `*p` or a member of one of them lies in.
    fn locate(&mut self, syntax: &Syntax) -> Option<Pointer> {
        let (base, index) = match &syntax.form {
            Form::Subscript(base, index) => (self.operand(base), Some(self.number(index))),
            Form::Dereference(base) => (self.operand(base), None),
            Form::Member(object, _) => return self.locate(object),
            _ => return None,
        };
        let is_in_row = matches!(&syntax.form, Form::Subscript(base, _) if matches!(base.form, Form::Subscript(..)));
        match (base, index) {
            // Within one array of arrays the sum is taken not to wrap, which spares it a cast.
            (Operand::Pointer(mut pointer), Some(index)) if is_in_row => {
                let by = times(index, &pointer.row);
                pointer.offset = Expr::binary(BinaryOp::Add, pointer.offset, by);
                Some(pointer)
            }
            (Operand::Pointer(pointer), Some(index)) => Some(moved(pointer, BinaryOp::Add, index)),
            (Operand::Pointer(pointer), None) => Some(pointer),
            _ => None,
        }
    }

    pub fn touch(&mut self, element: &Syntax, mode: Mode) {
        if let Some(pointer) = self.locate(element) {
            self.record(&pointer, mode);
        }
    }

    /// Where a variable, or an axis of a `dim3`, is kept.
    pub fn place(&self, syntax: &Syntax) -> Option<Place> {
        match &syntax.form {
            Form::Name(name, _) => Some((self.find(name)?, 0)),
            Form::Member(object, member) => {
                let (slot, _) = self.place(object)?;
                let is_extent = matches!(self.slots[slot].value, Operand::Extent(_));
                Some((
                    slot,
                    member.parse::<Axis>().ok().filter(|_| is_extent)? as usize,
                ))
            }
            _ => None,
        }
    }

    fn assigned(&mut self, value: &Syntax) -> Operand {
        match &value.form {
            Form::List(items) if value.text.starts_with('{') => {
                construct_extent(items.iter().map(|item| self.operand(item)).collect())
            }
            _ => self.operand(value),
        }
    }

    fn assign(&mut self, op: Option<BinaryOp>, target: &Syntax, value: Operand) -> Operand {
        let Some(place @ (slot, _)) = self.place(target) else {
            self.touch(target, Mode::Write);
            return self.opaque(target.text);
        };
        let is_whole = matches!(target.form, Form::Name(..));
        match (op, &mut self.slots[slot].value, value) {
            (Some(op), _, value) => {
                let value = self.as_number(value, target.text);
                self.set(place, Expr::binary(op, self.at(place).clone(), value));
            }
            (None, Operand::Extent(_), value) if is_whole => {
                for (part, expr) in value.into_extent().into_iter().enumerate() {
                    self.set((slot, part), expr);
                }
            }
            (None, Operand::Pointer(old), Operand::Pointer(new)) => {
                old.target = new.target;
                self.set(place, new.offset);
            }
            (None, Operand::Pointer(old), _) => {
                old.target = Target::Untracked;
                self.set(place, Expr::int(0));
            }
            (None, _, value) => {
                let value = self.as_number(value, target.text);
                self.set(place, value);
            }
        }
        self.operand(target)
    }
}

fn moved(mut pointer: Pointer, op: BinaryOp, by: Expr) -> Pointer {
    let by = times(by, &pointer.row);
    pointer.offset = match pointer.offset {
        _ if op == BinaryOp::Add && pointer.is_at_start() => by,
        offset @ Expr::Variable(_) if offset.ty() == Type::Long => Expr::binary(op, offset, by),
        // `a + i + j` adds each to a 64-bit address, so the sum does not wrap at 32 bits.
        offset => Expr::binary(op, Expr::Cast(Type::Long, Arc::new(offset)), by),
    };
    pointer
}

/// A pointer's offset once it is cast to bytes, or back from them, as it is to step by a pitch.
fn recounted(pointer: &Pointer, element: &str) -> Option<Expr> {
    let Target::Array(array) = &pointer.target else {
        return None;
    };
    let size = array.element_size?;
    let op = match (types::size(&pointer.element)?, types::size(element)?) {
        (from, 1) if from == size => BinaryOp::Mul,
        (1, to) if to == size => BinaryOp::Div,
        _ => return None,
    };
    let ty = if op == BinaryOp::Mul {
        Type::Long
    } else {
        Type::Int
    };
    let size = Expr::Literal(Value::new(ty, size.into()));
    Some(match pointer.is_at_start() {
        true => Expr::int(0),
        false => Expr::binary(op, pointer.offset.clone(), size),
    })
}
