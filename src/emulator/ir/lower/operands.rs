//! Finds a register for each operand, with steps to convert it where its width is not the one wanted.

use std::ops::Range;

use super::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Clock, Invariant, Law, Operation, PARAM_BASE, Param, Predicate, Query};
use crate::emulator::ir::{Function, Nans, Register, Sign, Symbol, Value};
use crate::emulator::ptx::{Operand, StateSpace, Type, Width};

#[inline(always)]
fn flush(bits: u32) -> u32 {
    if bits & 0x7f80_0000 == 0 {
        bits & 1 << 31
    } else {
        bits
    }
}

#[inline(always)]
fn saturate(value: f32) -> f32 {
    let positive = if value > 0.0 { value } else { 0.0 };
    if positive < 1.0 { positive } else { 1.0 }
}

impl Operation {
    fn treating(self, nans: Nans) -> Self {
        match self {
            Self::Compute(function) => Self::Compute(Function { nans, ..function }),
            other => other,
        }
    }
}

impl Decoder<'_, '_, '_> {
    pub fn scratch(&mut self, width: Width) -> Register {
        self.scope.routine.add_register(width)
    }

    pub fn temporary<T: Value>(&mut self) -> Reg<T> {
        Reg::new(self.scratch(T::WIDTH))
    }

    pub fn invariant(&mut self, width: Width, value: Invariant) -> Register {
        let value = match (value, width) {
            (Invariant::Constant(bits), Width::Predicate) => {
                Invariant::Constant((bits != 0).into())
            }
            (Invariant::Constant(bits), Width::Narrow) => Invariant::Constant((bits as u32).into()),
            _ => value,
        };
        let routine = &mut self.scope.routine;
        let known = self.scope.invariants.entry((width, value));
        *known.or_insert_with(|| {
            let register = routine.add_register(width);
            routine.invariants.push((register, value));
            register
        })
    }

    pub fn carry(&mut self) -> Register {
        let routine = &mut self.scope.routine;
        *(self.scope.carry).get_or_insert_with(|| routine.add_register(Width::Predicate))
    }

    fn named(&self, number: usize) -> Register {
        Register {
            width: self.scope.routine.registers[number],
            index: number as u32,
        }
    }

    fn widening(&self, sign: Sign) -> Operation {
        let step = ("widen", Law::Extend(sign));
        match sign {
            Sign::Signed => self.adapter(step, |a: i32| i64::from(a)),
            Sign::Unsigned => self.adapter(step, |a: u32| u64::from(a)),
        }
    }

    fn flushing(&self) -> Operation {
        self.adapter(("flush", Law::Unknown), flush)
            .treating(Nans::Kept)
    }

    pub fn constant<T: Value>(&mut self, value: T) -> Reg<T> {
        let value = Invariant::Constant(value.to_scalar());
        Reg::new(self.invariant(T::WIDTH, value))
    }

    /// A register of this width that holds the operand: cut down, or extended with zeros.
    pub fn source(&mut self, operand: &Operand, width: Width) -> Decoded<Register> {
        let register = match operand {
            Operand::Register(number) => self.named(*number),
            Operand::Symbol(name) if clock(name).is_some() => self.read_clock(name, width)?,
            Operand::Symbol(name) if name.starts_with("%lanemask_") => self.lane_mask(name)?,
            Operand::Not(_) if width == Width::Predicate => {
                let (negated, copy) = (self.predicate_of(operand)?, self.scratch(width));
                self.copy_predicate(Predicate::new(copy), negated);
                copy
            }
            _ => {
                let value = self.invariant_of(operand, width)?;
                self.require(width != Width::Predicate || matches!(value, Invariant::Constant(_)))?;
                self.invariant(width, value)
            }
        };
        if register.width == width {
            return Ok(register);
        }
        let converted = self.scratch(width);
        let step = match (register.width, width) {
            (Width::Wide, Width::Narrow) => Operation::Compute(Function::truncate(self.vectors())),
            (Width::Narrow, Width::Wide) => self.widening(Sign::Unsigned),
            _ => return Err(Unsupported::Instruction),
        };
        self.emit(step, &[converted], &[register]);
        Ok(converted)
    }

    pub fn read<T: Value>(&mut self, operand: &Operand) -> Decoded<Reg<T>> {
        self.source(operand, T::WIDTH).map(Reg::new)
    }

    /// An operand, extended or flushed as this instruction asks.
    pub fn input<T: Value>(&mut self, index: usize) -> Decoded<Reg<T>> {
        self.adjusted(self.operand(index)?, T::WIDTH).map(Reg::new)
    }

    pub fn adjusted(&mut self, operand: &Operand, width: Width) -> Decoded<Register> {
        let short = self.extend_inputs.filter(|ty| ty.bits() < 32);
        if let (Operand::Integer(bits), Some(ty)) = (operand, short) {
            return Ok(self.invariant(width, Invariant::Constant(ty.extend(*bits))));
        }
        let register = self.source(operand, width)?;
        if width != Width::Narrow || short.is_none() && !self.flush_inputs {
            return Ok(register);
        }
        let adjusted = self.temporary::<u32>();
        match short {
            Some(ty) => self.extend(adjusted, Reg::new(register), ty),
            None => self.emit(self.flushing(), &[adjusted.register()], &[register]),
        }
        Ok(adjusted.register())
    }

    /// Extends the low bits that `ty` holds to 32.
    pub fn extend(&mut self, result: Reg<u32>, source: Reg<u32>, ty: Type) {
        let kept = u32::MAX >> (32 - ty.bits());
        let sign = if ty.is_signed() { kept / 2 + 1 } else { 0 };
        let step = match ty.bits() {
            32 => Operation::Copy,
            _ => self.adapter(("extend", Law::Unknown), move |a: u32| {
                (a & kept ^ sign).wrapping_sub(sign)
            }),
        };
        self.emit(step, &[result.register()], &[source.register()]);
    }

    /// A register of the type's width whose value ends up in the operand.
    pub fn destination(&mut self, operand: &Operand, ty: Type) -> Decoded<Register> {
        let register = match operand {
            Operand::Register(number) => self.named(*number),
            Operand::Discard => self.scratch(ty.width()),
            _ => return Err(Unsupported::Instruction),
        };
        if register.width == ty.width() {
            return Ok(register);
        }
        self.require((register.width, ty.width()) == (Width::Wide, Width::Narrow))?;
        let narrow = self.scratch(Width::Narrow);
        (self.afterwards).push((self.widening(Sign::of(ty)), register, narrow));
        Ok(narrow)
    }

    /// The first operand, flushed or saturated afterwards as this instruction asks.
    pub fn output<T: Value>(&mut self) -> Decoded<Reg<T>> {
        self.adjusted_output(T::WIDTH).map(Reg::new)
    }

    pub fn adjusted_output(&mut self, width: Width) -> Decoded<Register> {
        let ty = match width {
            Width::Predicate => Type::Pred,
            Width::Narrow => Type::U32,
            Width::Wide => Type::U64,
        };
        let register = self.destination(self.operand(0)?, ty)?;
        if self.flush_output && width == Width::Narrow {
            (self.afterwards).push((self.flushing(), register, register));
        }
        if self.saturate_output && width == Width::Narrow {
            let step = self
                .adapter(("saturate", Law::Saturate), saturate)
                .treating(Nans::Alike);
            self.afterwards.push((step, register, register));
        }
        Ok(register)
    }

    pub fn predicate_of(&mut self, operand: &Operand) -> Decoded<Predicate> {
        match operand {
            Operand::Not(inner) => Ok(self.predicate_of(inner)?.negated()),
            _ => self.source(operand, Width::Predicate).map(Predicate::new),
        }
    }

    pub fn predicate(&mut self, index: usize) -> Decoded<Predicate> {
        self.predicate_of(self.operand(index)?)
    }

    pub fn predicate_destination(&mut self, operand: &Operand) -> Decoded<Predicate> {
        self.destination(operand, Type::Pred).map(Predicate::new)
    }

    /// Where a kernel's argument lies, if the operand is one.
    pub fn argument(&self, operand: &Operand) -> Option<Param> {
        match *operand {
            Operand::Variable(index) if self.in_kernel() => self.unit.arguments.get(index).copied(),
            _ => None,
        }
    }

    /// The space of a variable that an instruction names with no space of its own.
    pub fn space_of(&self, operand: &Operand) -> Option<StateSpace> {
        match operand {
            Operand::Variable(index) => Some(self.scope.function.variables[*index].space),
            Operand::Symbol(name) => match self.unit.symbols.find(self.scope.module, name)? {
                Symbol::Shared(_) => Some(StateSpace::Shared),
                _ => None,
            },
            _ => None,
        }
    }

    /// The bytes of the frame that a call's list of arguments or results names.
    pub fn frame_ranges(&self, list: &[Operand]) -> Decoded<Vec<Range<u32>>> {
        let range = |operand: &Operand| match *operand {
            Operand::Variable(index) => Ok(self.scope.frame[index].clone()),
            _ => Err(Unsupported::Instruction),
        };
        list.iter().map(range).collect()
    }

    fn invariant_of(&mut self, operand: &Operand, width: Width) -> Decoded<Invariant> {
        if let Some(argument) = self.argument(operand) {
            return Ok(Invariant::Constant(PARAM_BASE + argument.offset as u64));
        }
        match operand {
            Operand::Variable(index) => self.variable_address(*index),
            Operand::Symbol(name) => self.symbol(name),
            Operand::Offset(base, addend) => match self.invariant_of(base, width)? {
                Invariant::Constant(base) => {
                    Ok(Invariant::Constant(base.wrapping_add_signed(*addend)))
                }
                Invariant::Frame(base) => Ok(Invariant::Frame(base.wrapping_add(*addend as u32))),
                _ => Err(Unsupported::Instruction),
            },
            _ => (operand.bits(width).map(Invariant::Constant)).ok_or(Unsupported::Instruction),
        }
    }

    fn variable_address(&mut self, index: usize) -> Decoded<Invariant> {
        let variable = &self.scope.function.variables[index];
        match variable.space {
            StateSpace::Local | StateSpace::Param => {
                Ok(Invariant::Frame(self.scope.frame[index].start))
            }
            StateSpace::Shared => Ok(Invariant::Constant(
                self.scope.shared_addresses[&index].into(),
            )),
            StateSpace::Global | StateSpace::Const => Err(Unsupported::Name(variable.name.clone())),
        }
    }

    fn symbol(&mut self, name: &str) -> Decoded<Invariant> {
        let (symbols, shared) = (self.unit.symbols, &mut self.unit.kernel.shared);
        let address = match symbols.find(self.scope.module, name) {
            Some(Symbol::Function(id)) => id.function_address(),
            Some(Symbol::Allocated(allocation)) => allocation.address,
            Some(&Symbol::Shared(id)) => {
                let variable = &symbols.modules[id.module].variables[id.index];
                let address =
                    self.unit
                        .shared_addresses
                        .entry(id)
                        .or_insert_with(|| match variable.size {
                            0 => shared.dynamic(name),
                            size => shared.add(name, size, variable.align),
                        });
                (*address).into()
            }
            None if name == "%reserved_smem_offset_1" => shared.reserved().into(),
            None => {
                return Invariant::special(name).ok_or_else(|| Unsupported::Name(name.to_owned()));
            }
        };
        Ok(Invariant::Constant(address))
    }

    /// The lanes whose numbers compare with this one's as the special register's name says.
    fn lane_mask(&mut self, name: &str) -> Decoded<Register> {
        let (below, own, above) = match name {
            "%lanemask_lt" => (u32::MAX, 0, 0),
            "%lanemask_le" => (u32::MAX, 1, 0),
            "%lanemask_eq" => (0, 1, 0),
            "%lanemask_ge" => (0, 1, u32::MAX),
            "%lanemask_gt" => (0, 0, u32::MAX),
            _ => return Err(Unsupported::Name(name.to_owned())),
        };
        let step = self.adapter(("lanemask", Law::Unknown), move |lane: u32| {
            let lane = lane & 31;
            below & !(u32::MAX << lane) | own << lane | above << lane << 1
        });
        let lane = self.invariant(Width::Narrow, Invariant::Lane);
        let mask = self.scratch(Width::Narrow);
        self.emit(step, &[mask], &[lane]);
        Ok(mask)
    }

    fn read_clock(&mut self, name: &str, width: Width) -> Decoded<Register> {
        let (clock, shift) = clock(name).ok_or(Unsupported::Instruction)?;
        let register = self.scratch(width);
        let query = Operation::Query(Query::Clock(clock, shift));
        self.emit(query, &[register], &[]);
        Ok(register)
    }
}

/// The clock that a special register reads, and the bit that it starts at.
fn clock(name: &str) -> Option<(Clock, u32)> {
    match name {
        "%clock" | "%clock64" => Some((Clock::SinceStart, 0)),
        "%clock_hi" => Some((Clock::SinceStart, 32)),
        "%globaltimer" | "%globaltimer_lo" => Some((Clock::SinceEpoch, 0)),
        "%globaltimer_hi" => Some((Clock::SinceEpoch, 32)),
        _ => None,
    }
}
