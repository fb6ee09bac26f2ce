//! What ptxas can prove about the low bits of a shared address.
//!
//! It knows how many of a value's low bits are zero, and it sees through a constant that is added
//! last. It does not regroup sums, so to it `4 * t + 12 * t` is only a multiple of 4.

use crate::emulator::ir::{
    Function, Instruction, Invariant, Law, Operation, Register, Routine, SharedArray,
};
use crate::emulator::ptx::Width;

/// The zeros of zero itself.
const ALL_ZEROS: u32 = 32;

/// A value that only the running kernel knows, plus a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    /// Equal numbers stand for equal values. None if the constant is all of it.
    pub base: Option<u32>,
    /// How many of the base's low bits are zero.
    pub zeros: u32,
    pub offset: i64,
    /// The offset is seen through further sums too.
    is_carried: bool,
}

#[derive(Clone, Copy)]
enum Value {
    Number(u64),
    /// So many bytes into the array that starts at this byte of the block's shared memory.
    InArray(u32, i64),
    Varying(Address),
}

impl Value {
    /// Once it is added to a variable, only the alignment of an array's start is known.
    fn address(self) -> Address {
        let (zeros, offset) = match self {
            Self::Number(number) => (ALL_ZEROS, (number as i32).into()),
            Self::InArray(start, within) => (start.trailing_zeros(), within),
            Self::Varying(address) => return address,
        };
        Address {
            base: None,
            zeros,
            offset,
            is_carried: true,
        }
    }

    fn zeros(self) -> u32 {
        let address = self.address();
        address.zeros.min(address.offset.trailing_zeros())
    }
}

/// Follows a routine's instructions in the order of its blocks.
pub struct Alignments {
    /// By register. None until it is defined.
    values: Vec<Option<Value>>,
    /// By register, if it has several definitions: the zeros that all of them have.
    joined: Vec<Option<u32>>,
    bases: u32,
}

impl Alignments {
    pub fn of(routine: &Routine, arrays: &[SharedArray]) -> Self {
        let mut all = Self {
            values: vec![None; routine.registers.len()],
            joined: vec![None; routine.registers.len()],
            bases: 0,
        };
        let mut is_defined = vec![false; routine.registers.len()];
        for result in routine.instructions().flat_map(|it| &it.results) {
            if std::mem::replace(&mut is_defined[result.number()], true) {
                all.joined[result.number()] = Some(ALL_ZEROS);
            }
        }
        for &(register, invariant) in &routine.invariants {
            all.values[register.number()] = Some(match invariant {
                Invariant::Constant(number) => constant(number, arrays),
                _ => all.unknown(0),
            });
        }
        // What a loop carries round may have fewer zeros than it started with.
        loop {
            let before = all.joined.clone();
            all.forget_variables();
            routine.instructions().for_each(|it| all.step(it));
            if all.joined == before {
                return all;
            }
        }
    }

    /// At the head of a loop, a register with several definitions holds a new value.
    pub fn forget_variables(&mut self) {
        for (value, joined) in self.values.iter_mut().zip(&self.joined) {
            value.take_if(|_| joined.is_some());
        }
    }

    /// What a register holds now, with an instruction's own offset.
    pub fn address(&mut self, register: Register, offset: i64) -> Address {
        let address = match self.value(register) {
            Value::InArray(start, within) => {
                Value::Number(u64::from(start).wrapping_add_signed(within)).address()
            }
            value => value.address(),
        };
        Address {
            offset: address.offset.wrapping_add(offset),
            ..address
        }
    }

    pub fn step(&mut self, instruction: &Instruction) {
        for result in &instruction.results {
            let value = match &instruction.operation {
                _ if result.width == Width::Predicate => self.unknown(0),
                Operation::Copy => self.value(instruction.inputs[0]),
                Operation::Compute(function) => self.compute(function, &instruction.inputs),
                _ => self.unknown(0),
            };
            self.values[result.number()] = match &mut self.joined[result.number()] {
                Some(zeros) => {
                    *zeros = value.zeros().min(*zeros);
                    None
                }
                None => Some(value),
            };
        }
    }

    fn value(&mut self, register: Register) -> Value {
        let number = register.number();
        let value = (self.values[number])
            .unwrap_or_else(|| self.unknown(self.joined[number].unwrap_or_default()));
        *self.values[number].insert(value)
    }

    fn unknown(&mut self, zeros: u32) -> Value {
        Value::Varying(self.new_base(zeros))
    }

    fn new_base(&mut self, zeros: u32) -> Address {
        self.bases += 1;
        Address {
            base: Some(self.bases),
            zeros: zeros.min(ALL_ZEROS),
            offset: 0,
            is_carried: false,
        }
    }

    fn compute(&mut self, function: &Function, inputs: &[Register]) -> Value {
        let [a, b, c] = [0, 1, 2].map(|it| {
            inputs
                .get(it)
                .map_or(Value::Number(0), |&it| self.value(it))
        });
        let scalar = |a, b| (function.scalar)(a, b, 0, 0);
        let zeros = match (function.law, a, b) {
            (Law::Add, ..) => return self.sum(a, b),
            (Law::Subtract, _, Value::Number(b)) => {
                return self.sum(a, Value::Number(b.wrapping_neg()));
            }
            (Law::Multiply(_), ..) => {
                let product = self.unknown(a.zeros() + b.zeros());
                return self.sum(product, c);
            }
            (Law::Truncate | Law::Extend(_), ..) => return a,
            (Law::Subtract, ..) => a.zeros().min(b.zeros()),
            // Inverting the bits is linear too, but it does not keep a zero.
            (Law::Linear, ..) if scalar(0, 0) == 0 => a.zeros(),
            (Law::ShiftLeft, _, Value::Number(by)) => a.zeros() + by.min(32) as u32,
            (Law::ShiftLeft, ..) => a.zeros(),
            (Law::ShiftRight(_), _, Value::Number(by)) => a.zeros().saturating_sub(by as u32),
            (Law::Bitwise, ..) if scalar(0, 1) == 0 => a.zeros().max(b.zeros()),
            // Setting bits that are zero is adding them.
            (Law::Bitwise, Value::Varying(a), Value::Number(bits))
                if a.offset == 0 && bits >> a.zeros.min(31) == 0 =>
            {
                return Value::Varying(Address {
                    offset: bits as i64,
                    is_carried: true,
                    ..a
                });
            }
            (Law::Bitwise, ..) => a.zeros().min(b.zeros()),
            (Law::Select, ..) => b.zeros().min(c.zeros()),
            _ => 0,
        };
        self.unknown(zeros)
    }

    fn sum(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::Number(a), Value::Number(b)) => Value::Number(a.wrapping_add(b)),
            (Value::InArray(start, within), number @ Value::Number(_)) => {
                Value::InArray(start, within.wrapping_add(number.address().offset))
            }
            (Value::Varying(a), number @ Value::Number(_)) => Value::Varying(Address {
                offset: a.offset.wrapping_add(number.address().offset),
                is_carried: false,
                ..a
            }),
            (Value::Number(_), _) => self.sum(b, a),
            _ => {
                let [a, b] = [a, b].map(|value| match value.address() {
                    it if it.is_carried => (it.zeros, it.offset),
                    _ => (value.zeros(), 0),
                });
                Value::Varying(Address {
                    offset: a.1.wrapping_add(b.1),
                    ..self.new_base(a.0.min(b.0))
                })
            }
        }
    }
}

fn constant(number: u64, arrays: &[SharedArray]) -> Value {
    let within = |array: &SharedArray| number.wrapping_sub(array.address.into());
    match arrays.iter().find(|it| within(it) <= it.size.into()) {
        Some(array) => Value::InArray(array.offset, within(array) as i64),
        None => Value::Number(number),
    }
}
