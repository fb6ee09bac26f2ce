//! Works an expression out for one thread.

use super::view::{View, unreadable};
use super::{Expression, Form, Node};
use crate::emulator::debug::types::{ADDRESS, Bits, Type, Types};
use crate::emulator::debug::value::Value;
use crate::emulator::exec::coordinates;
use crate::emulator::ir::LOCAL_BASE;
use crate::geometry::Axis;
use crate::geometry::expr::{BinaryOp, Builtin, Fault, Type as Number, UnaryOp, Value as Scalar};

/// How many of an array's or a pointer's elements are offered as its members.
const OFFERED_ELEMENTS: u64 = 8;

/// The error stands in for the value.
type Worked<T> = Result<T, Value>;

struct Thread<'a> {
    view: &'a View<'a>,
    number: usize,
}

impl Expression {
    /// Of its arrays it reads `most` numbers at most.
    pub fn value(&self, view: &View, thread: usize, mut most: usize) -> Value {
        let thread = Thread {
            view,
            number: thread,
        };
        let value = match self.form {
            Form::Computed => thread
                .work(&self.node)
                .map(|it| thread.present(it, &self.ty)),
            Form::Stored(bits) => (thread.address(&self.node))
                .and_then(|it| thread.read(it, &self.ty, bits, &mut most)),
            Form::Extent(builtin) => {
                let field = |it: Axis| {
                    (
                        it.to_string(),
                        Value::Integer(thread.builtin(builtin, it).into()),
                    )
                };
                Ok(Value::Fields(Axis::ALL.map(field).into()))
            }
        };
        value.unwrap_or_else(|instead| instead)
    }

    /// Whether it can be a condition.
    pub fn is_number(&self, types: &Types) -> bool {
        types.number(&self.ty).is_some()
    }

    /// One that has no value does not hold.
    pub fn holds(&self, view: &View, thread: usize) -> bool {
        let thread = Thread {
            view,
            number: thread,
        };
        let value = match self.form {
            Form::Stored(bits) => thread
                .address(&self.node)
                .and_then(|it| thread.load(it, &self.ty, bits)),
            _ => thread.work(&self.node),
        };
        value.is_ok_and(Scalar::is_true)
    }

    /// None unless it is in memory.
    pub fn address(&self, view: &View, thread: usize) -> Option<Worked<u64>> {
        let thread = Thread {
            view,
            number: thread,
        };
        matches!(self.form, Form::Stored(_)).then(|| thread.address(&self.node))
    }

    pub fn type_name(&self, types: &Types) -> String {
        match self.form {
            Form::Extent(_) => "dim3".into(),
            _ => types.name(&self.ty),
        }
    }

    /// Expressions for its parts, given its own text.
    pub fn members(&self, text: &str, types: &Types) -> Vec<String> {
        let is_plain = text
            .chars()
            .all(|it| it.is_alphanumeric() || "_.[]".contains(it));
        let text = if is_plain {
            text.to_owned()
        } else {
            format!("({text})")
        };
        let elements = |count: u64| (0..count).map(|it| format!("{text}[{it}]")).collect();
        match (self.form, &self.ty) {
            (Form::Extent(_), _) => Axis::ALL.map(|it| format!("{text}.{it}")).into(),
            (_, &Type::Record(record)) => {
                let members = types.records[record].members.iter();
                members.map(|it| format!("{text}.{}", it.name)).collect()
            }
            (_, &Type::Array(_, count)) => elements(count.min(4 * OFFERED_ELEMENTS)),
            (_, Type::Pointer(target)) if **target != Type::Void => elements(OFFERED_ELEMENTS),
            _ => Vec::new(),
        }
    }
}

fn convert(value: Scalar, ty: Number) -> Scalar {
    match value {
        Scalar::Integer(_, number) => Scalar::new(ty, number),
        Scalar::Real(_, number) => Scalar::real(ty, number),
    }
}

fn binary(op: BinaryOp, a: Scalar, b: Scalar) -> Result<Scalar, Fault> {
    let ((left, right), result) = (op.operands(a.ty(), b.ty()), op.result(a.ty(), b.ty()));
    Ok(match (convert(a, left), convert(b, right)) {
        // Here an infinity is an answer.
        (Scalar::Real(_, a), Scalar::Real(_, b)) if op == BinaryOp::Div => {
            Scalar::real(result, a / b)
        }
        (Scalar::Real(_, a), Scalar::Real(_, b)) => Scalar::real(result, op.on_reals(a, b)?),
        (a, b) => Scalar::new(result, op.on_integers(left, a.integer(), b.integer())?),
    })
}

impl Thread<'_> {
    fn builtin(&self, builtin: Builtin, axis: Axis) -> u32 {
        let launch = self.view.replay.launch;
        let all = match builtin {
            Builtin::ThreadIdx => coordinates(self.number as u64, launch.block),
            Builtin::BlockIdx => coordinates(self.view.block, launch.grid),
            Builtin::BlockDim => launch.block,
            Builtin::GridDim => launch.grid,
        };
        all[axis as usize]
    }

    fn address(&self, node: &Node) -> Worked<u64> {
        self.work(node).map(|it| it.integer() as u64)
    }

    fn work(&self, node: &Node) -> Worked<Scalar> {
        let address = |it: u64| Scalar::new(ADDRESS, it.into());
        Ok(match node {
            &Node::Constant(value) => value,
            &Node::Builtin(builtin, axis) => {
                Scalar::new(Number::Unsigned, self.builtin(builtin, axis).into())
            }
            Node::Frame(offset) => address(LOCAL_BASE + u64::from(self.view.frame_start) + offset),
            Node::Load(from, ty, bits) => self.load(self.address(from)?, ty, *bits)?,
            &Node::Element(ref parts, bytes, count) => {
                let (base, index) = (self.address(&parts[0])?, self.work(&parts[1])?.integer());
                if count > 0 && !(0..count.into()).contains(&index) {
                    return Err(unreadable("out of bounds"));
                }
                address(base.wrapping_add((index as u64).wrapping_mul(bytes)))
            }
            Node::Convert(ty, operand) => convert(self.work(operand)?, *ty),
            Node::Unary(op, operand) => match (op, self.work(operand)?) {
                (UnaryOp::Not, value) => (!value.is_true()).into(),
                (_, Scalar::Real(ty, number)) => Scalar::Real(ty, -number),
                (UnaryOp::Complement, Scalar::Integer(ty, number)) => {
                    Scalar::new(ty.promoted(), !number)
                }
                (_, Scalar::Integer(ty, number)) => Scalar::new(ty.promoted(), -number),
            },
            Node::Binary(op, operands) => match (op, self.work(&operands[0])?) {
                (BinaryOp::And, left) => {
                    (left.is_true() && self.work(&operands[1])?.is_true()).into()
                }
                (BinaryOp::Or, left) => {
                    (left.is_true() || self.work(&operands[1])?.is_true()).into()
                }
                (&op, left) => {
                    binary(op, left, self.work(&operands[1])?).map_err(|fault| match fault {
                        Fault::Shift => unreadable("shift out of range"),
                        other => unreadable(&other.to_string()),
                    })?
                }
            },
            Node::Conditional(parts) => {
                self.work(&parts[2 - usize::from(self.work(&parts[0])?.is_true())])?
            }
            Node::Call(compute, arguments) => compute(
                &arguments
                    .iter()
                    .map(|it| self.work(it))
                    .collect::<Worked<Vec<_>>>()?,
            ),
            Node::Missing(why) => return Err(unreadable(why)),
        })
    }

    fn bits(&self, address: u64, ty: &Type) -> Worked<u128> {
        let (mut bytes, size) = ([0; 16], self.view.types.bytes(ty).min(16) as usize);
        self.view.read(address, self.number, &mut bytes[..size])?;
        Ok(u128::from_le_bytes(bytes))
    }

    fn load(&self, address: u64, ty: &Type, field: Option<Bits>) -> Worked<Scalar> {
        let number = self
            .view
            .types
            .number(ty)
            .ok_or_else(|| unreadable("no value"))?;
        let bits = self.bits(address, ty)?;
        Ok(match (ty, number, field) {
            (Type::Half, ..) => Scalar::Real(number, half::f16::from_bits(bits as u16).into()),
            (Type::BFloat, ..) => Scalar::Real(number, half::bf16::from_bits(bits as u16).into()),
            (_, Number::Float, _) => Scalar::Real(number, f32::from_bits(bits as u32).into()),
            (_, Number::Double, _) => Scalar::Real(number, f64::from_bits(bits as u64)),
            (.., None) => Scalar::new(number, bits as i128),
            (.., Some(Bits { shift, count })) => {
                let top = bits >> shift << (128 - count);
                Scalar::new(
                    number,
                    match number.holds(-1) {
                        true => top as i128 >> (128 - count),
                        false => (top >> (128 - count)) as i128,
                    },
                )
            }
        })
    }

    fn read(&self, address: u64, ty: &Type, bits: Option<Bits>, most: &mut usize) -> Worked<Value> {
        let types = self.view.types;
        let part = |offset: u64, ty, bits, most: &mut usize| {
            (self.read(address.wrapping_add(offset), ty, bits, most))
                .unwrap_or_else(|instead| instead)
        };
        let (value, parts) = match ty {
            Type::Array(element, count) => {
                let (mut first, size) = (Vec::new(), types.bytes(element));
                while (first.len() as u64) < *count && *most > 0 {
                    let before = *most;
                    first.push(part(first.len() as u64 * size, element, None, most));
                    *most = (*most).min(before - 1);
                }
                let parts = alike(first.iter()).filter(|_| first.len() as u64 == *count);
                (Value::Elements(first, *count), parts)
            }
            &Type::Record(record) => {
                let members = types.records[record].members.iter();
                let fields = Vec::from_iter(
                    members.map(|it| (it.name.clone(), part(it.offset, &it.ty, it.bits, most))),
                );
                let parts = alike(fields.iter().map(|it| &it.1));
                (Value::Fields(fields), parts)
            }
            Type::Reference(target) if types.number(target).is_some() => {
                return self.read(
                    self.load(address, ty, None)?.integer() as u64,
                    target,
                    None,
                    most,
                );
            }
            &Type::Wide { is_signed } => match self.bits(address, ty)? as i128 {
                bits @ ..0 if !is_signed => (Value::Unreadable((bits as u128).to_string()), None),
                bits => (Value::Integer(bits), None),
            },
            _ => {
                *most = most.saturating_sub(1);
                (self.present(self.load(address, ty, bits)?, ty), None)
            }
        };
        parts.map_or(Ok(value), Err)
    }

    fn present(&self, value: Scalar, ty: &Type) -> Value {
        match (ty, value) {
            (Type::Pointer(_) | Type::Reference(_), _) => {
                let address = value.integer() as u64;
                let element = self.view.labels.element(address);
                Value::Pointer(address, element.map(|it| format!("&{it}")))
            }
            (&Type::Enumeration(index), Scalar::Integer(_, number)) => {
                let mut values = self.view.types.enumerations[index].values.iter();
                let name = values.find(|it| it.1 == number);
                name.map_or(Value::Integer(number), |it| {
                    Value::Named(number, it.0.clone())
                })
            }
            (_, Scalar::Integer(Number::Bool, number)) => Value::Bool(number != 0),
            (_, Scalar::Integer(_, number)) => Value::Integer(number),
            (_, Scalar::Real(Number::Double, number)) => Value::Double(number.to_bits()),
            (_, Scalar::Real(_, number)) => Value::Float((number as f32).to_bits()),
        }
    }
}

/// The one reason for which none of a whole's parts has a value, which then stands for the whole.
fn alike<'a>(mut parts: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let first = parts
        .next()
        .filter(|it| matches!(it, Value::Unwritten | Value::Unreadable(_)))?;
    parts.all(|it| it == first).then(|| first.clone())
}
