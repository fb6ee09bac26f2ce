//! Finds a register for each operand, with ops to convert it where its width is not the one wanted.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use super::emit::unary_action;
use super::{Decoded, Decoder, Unsupported};
use crate::emulator::exec::Param;
use crate::emulator::exec::address::PARAM_BASE;
use crate::emulator::exec::invariant::Invariant;
use crate::emulator::exec::program::Symbol;
use crate::emulator::exec::registers::{Predicate, Reg, Slot, Value, Word, lanes_of};
use crate::emulator::ptx::{Operand, StateSpace, Type, Width};

fn flush(bits: u32) -> u32 {
    if bits & 0x7f80_0000 == 0 {
        bits & 1 << 31
    } else {
        bits
    }
}

impl Decoder<'_, '_, '_> {
    pub fn scratch(&mut self, width: Width) -> Slot {
        self.scope.registers.scratch(width)
    }

    pub fn temporary<T: Value>(&mut self) -> Reg<T> {
        Reg::new(self.scratch(T::Word::WIDTH))
    }

    pub fn invariant(&mut self, width: Width, value: Invariant) -> Slot {
        self.scope.registers.invariant(width, value)
    }

    pub fn constant<T: Value>(&mut self, value: T) -> Reg<T> {
        let value = Invariant::Constant(value.to_word().into());
        Reg::new(self.invariant(T::Word::WIDTH, value))
    }

    /// A register of this width that holds the operand: cut down, or extended with zeros.
    pub fn source(&mut self, operand: &Operand, width: Width) -> Decoded<Slot> {
        let slot = match operand {
            Operand::Register(number) => self.scope.registers.slot(*number),
            Operand::Symbol(name) if clock(name).is_some() => self.read_clock(name, width)?,
            Operand::Not(_) if width == Width::Predicate => {
                let (negated, copy) = (self.predicate_of(operand)?, self.scratch(width));
                self.map_predicates(Predicate::new(copy), [negated; 2], |a, _| a);
                copy
            }
            _ => {
                let value = self.invariant_of(operand, width)?;
                self.invariant(width, value)
            }
        };
        if slot.width == width {
            return Ok(slot);
        }
        let converted = self.scratch(width);
        match (slot.width, width) {
            (Width::Wide, Width::Narrow) => {
                self.map1(Reg::new(converted), Reg::new(slot), |a: u64| a as u32);
            }
            (Width::Narrow, Width::Wide) => {
                self.map1(Reg::new(converted), Reg::new(slot), |a: u32| u64::from(a));
            }
            _ => return Err(Unsupported::Instruction),
        }
        Ok(converted)
    }

    pub fn read<T: Value>(&mut self, operand: &Operand) -> Decoded<Reg<T>> {
        self.source(operand, T::Word::WIDTH).map(Reg::new)
    }

    /// An operand, extended or flushed as this instruction asks.
    pub fn input<T: Value>(&mut self, index: usize) -> Decoded<Reg<T>> {
        self.adjusted(self.operand(index)?, T::Word::WIDTH)
            .map(Reg::new)
    }

    pub fn adjusted(&mut self, operand: &Operand, width: Width) -> Decoded<Slot> {
        let short = self.extend_inputs.filter(|ty| ty.bits() < 32);
        if let (Operand::Integer(bits), Some(ty)) = (operand, short) {
            return Ok(self.invariant(width, Invariant::Constant(ty.extend(*bits))));
        }
        let slot = self.source(operand, width)?;
        if width != Width::Narrow || short.is_none() && !self.flush_inputs {
            return Ok(slot);
        }
        let adjusted = self.temporary::<u32>();
        match short {
            Some(ty) => self.extend(adjusted, Reg::new(slot), ty),
            None => self.map1(adjusted, Reg::new(slot), flush),
        }
        Ok(adjusted.slot())
    }

    /// Extends the low bits that `ty` holds to 32.
    pub fn extend(&mut self, result: Reg<u32>, source: Reg<u32>, ty: Type) {
        let kept = u32::MAX >> (32 - ty.bits());
        let sign = if ty.is_signed() { kept / 2 + 1 } else { 0 };
        self.map1(result, source, move |a| {
            (a & kept ^ sign).wrapping_sub(sign)
        });
    }

    /// A register of the type's width whose value ends up in the operand.
    pub fn destination(&mut self, operand: &Operand, ty: Type) -> Decoded<Slot> {
        let slot = match operand {
            Operand::Register(number) => self.scope.registers.slot(*number),
            Operand::Discard => self.scratch(ty.width()),
            _ => return Err(Unsupported::Instruction),
        };
        if slot.width == ty.width() {
            return Ok(slot);
        }
        self.require((slot.width, ty.width()) == (Width::Wide, Width::Narrow))?;
        let narrow = self.scratch(Width::Narrow);
        self.afterwards.push(match ty.is_signed() {
            true => unary_action(Reg::new(slot), Reg::new(narrow), |a: i32| i64::from(a)),
            false => unary_action(Reg::new(slot), Reg::new(narrow), |a: u32| u64::from(a)),
        });
        Ok(narrow)
    }

    /// The first operand, flushed or saturated afterwards as this instruction asks.
    pub fn output<T: Value>(&mut self) -> Decoded<Reg<T>> {
        self.adjusted_output(T::Word::WIDTH).map(Reg::new)
    }

    pub fn adjusted_output(&mut self, width: Width) -> Decoded<Slot> {
        let ty = match width {
            Width::Predicate => Type::Pred,
            Width::Narrow => Type::U32,
            Width::Wide => Type::U64,
        };
        let slot = self.destination(self.operand(0)?, ty)?;
        if self.flush_output && width == Width::Narrow {
            (self.afterwards).push(unary_action(Reg::new(slot), Reg::new(slot), flush));
        }
        if self.saturate_output && width == Width::Narrow {
            let clamp = |a: f32| if a > 0.0 { a.min(1.0) } else { 0.0 };
            (self.afterwards).push(unary_action(Reg::new(slot), Reg::new(slot), clamp));
        }
        Ok(slot)
    }

    pub fn predicate_of(&mut self, operand: &Operand) -> Decoded<Predicate> {
        match operand {
            Operand::Not(inner) => Ok(self.predicate_of(inner)?.negated()),
            Operand::Integer(value) => Ok(Predicate::FALSE.negated_if(*value != 0)),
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
            StateSpace::Shared => {
                let address = self.scope.shared_addresses.entry(index).or_insert_with(|| {
                    (self.unit.code.shared).add(&variable.name, variable.size, variable.align)
                });
                Ok(Invariant::Constant((*address).into()))
            }
            StateSpace::Global | StateSpace::Const => Err(Unsupported::Name(variable.name.clone())),
        }
    }

    fn symbol(&mut self, name: &str) -> Decoded<Invariant> {
        let (symbols, shared) = (self.unit.symbols, &mut self.unit.code.shared);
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

    fn read_clock(&mut self, name: &str, width: Width) -> Decoded<Slot> {
        let (read, shift) = clock(name).ok_or(Unsupported::Instruction)?;
        let slot = self.scratch(width);
        self.emit(Box::new(move |lanes, _, mask| {
            let now = read() >> shift;
            lanes_of(mask).for_each(|lane| lanes.registers.set(slot, lane, now));
            Ok(())
        }));
        Ok(slot)
    }
}

/// How to read a clock register, and the bit that it starts at. All count nanoseconds.
fn clock(name: &str) -> Option<(fn() -> u64, u32)> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let cycles = || START.elapsed().as_nanos() as u64;
    let time = || {
        SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_nanos() as u64
    };
    match name {
        "%clock" | "%clock64" => Some((cycles, 0)),
        "%clock_hi" => Some((cycles, 32)),
        "%globaltimer" | "%globaltimer_lo" => Some((time, 0)),
        "%globaltimer_hi" => Some((time, 32)),
        _ => None,
    }
}
