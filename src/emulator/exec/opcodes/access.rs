//! Loads, stores, asynchronous copies, fences and the stack.

use super::atomic;
use super::copy::copy;
use crate::emulator::exec::address::Addressing;
use crate::emulator::exec::code::{Action, Event};
use crate::emulator::exec::fault::Trap;
use crate::emulator::exec::frames::MAX_STACK_BYTES;
use crate::emulator::exec::invariant::Invariant;
use crate::emulator::exec::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::exec::registers::{Predicate, Reg, Slot, lanes_of};
use crate::emulator::exec::transfer::Transfer;
use crate::emulator::exec::{AccessKind, FaultKind, Ordering, Scope};
use crate::emulator::ptx::{Operand, StateSpace, Type, Width};

pub fn is_cache_hint(modifier: &str) -> bool {
    matches!(modifier, "ca" | "cg" | "cs" | "lu" | "wb" | "wt" | "nc")
        || modifier.starts_with("L1")
        || modifier.starts_with("L2")
}

fn split_address(operand: &Operand) -> Decoded<(&Operand, i64)> {
    match operand {
        Operand::Offset(base, offset) => Ok((base, *offset)),
        _ => Err(Unsupported::Instruction),
    }
}

/// A weak access to `address`, which the caller gives its values.
pub fn transfer(
    d: &mut Decoder,
    kind: AccessKind,
    space: Option<StateSpace>,
    address: &Operand,
    element: Type,
) -> Decoded<Transfer> {
    let (base, offset) = split_address(address)?;
    let is_argument =
        d.argument(base).is_some() || d.in_kernel() && matches!(base, Operand::Register(_));
    let (addressing, width) = match space.or_else(|| d.space_of(base)) {
        Some(StateSpace::Shared) => (Addressing::Shared, Width::Narrow),
        Some(StateSpace::Local) => (Addressing::Local, Width::Narrow),
        Some(StateSpace::Param) if !is_argument => (Addressing::Local, Width::Narrow),
        _ => (Addressing::Generic, Width::Wide),
    };
    Ok(Transfer {
        kind,
        addressing,
        base: d.source(base, width)?,
        offset,
        hint: d.hint(),
        element,
        values: Vec::new(),
        ordering: Ordering::Weak,
        scope: Scope::default(),
    })
}

/// What a load and a store have in common.
struct Shape<'a> {
    space: Option<StateSpace>,
    element: Type,
    values: &'a [Operand],
    ordering: Ordering,
    scope: Scope,
}

impl<'a> Shape<'a> {
    fn decode(d: &mut Decoder, values: &'a Operand) -> Decoded<Self> {
        d.ignore(|modifier| is_cache_hint(modifier) || matches!(modifier, "v2" | "v4" | "mmio"));
        let unordered = if d.flag("cv") {
            Ordering::Volatile
        } else {
            Ordering::Weak
        };
        let element = match d.required()? {
            Type::B128 => Type::U64,
            element => element,
        };
        let values = match values {
            Operand::Vector(values) => values,
            value => std::slice::from_ref(value),
        };
        let size = element.bytes() as usize * values.len();
        d.require(element != Type::Pred && size.is_power_of_two() && size <= 16)?;
        Ok(Self {
            space: d.choice(),
            element,
            values,
            ordering: d.choice().unwrap_or(unordered),
            scope: d.choice().unwrap_or(Scope::System),
        })
    }

    fn emit(
        &self,
        d: &mut Decoder,
        kind: AccessKind,
        address: &Operand,
        values: Vec<Slot>,
    ) -> Decoded {
        let transfer = Transfer {
            values,
            ordering: self.ordering,
            scope: self.scope,
            ..transfer(d, kind, self.space, address, self.element)?
        };
        match self.space {
            Some(StateSpace::Param) => d.emit(transfer.action()),
            _ => emit(d, transfer),
        }
        Ok(())
    }
}

pub fn emit(d: &mut Decoder, transfer: Transfer) {
    d.emit_observable(
        transfer.clone().action(),
        Event::Transfer(Box::new(transfer)),
    );
}

pub fn load(d: &mut Decoder) -> Decoded {
    let (shape, address) = (Shape::decode(d, d.operand(0)?)?, d.operand(1)?);
    let (ty, (base, offset)) = (shape.element, split_address(address)?);
    if let Some(argument) = d.argument(base) {
        let offsets = (argument.offset as u32).wrapping_add(offset as u32)..u32::MAX;
        let mut values = shape
            .values
            .iter()
            .zip(offsets.step_by(ty.bytes() as usize));
        return values.try_for_each(|(value, offset)| {
            let source = d.invariant(ty.width(), Invariant::Argument { offset, ty });
            copy(d, value, source, ty)
        });
    }
    let values = shape.values.iter().map(|value| d.destination(value, ty));
    let values = values.collect::<Decoded<_>>()?;
    shape.emit(d, AccessKind::Load, address, values)
}

pub fn store(d: &mut Decoder) -> Decoded {
    let shape = Shape::decode(d, d.operand(1)?)?;
    let values = shape
        .values
        .iter()
        .map(|value| d.source(value, shape.element.width()));
    let values = values.collect::<Decoded<_>>()?;
    shape.emit(d, AccessKind::Store, d.operand(0)?, values)
}

/// The copy is made at once, so there is never anything to wait for.
pub fn copy_async(d: &mut Decoder) -> Decoded {
    let is_async = d.flag("async");
    d.require(is_async)?;
    if d.one_of(&["commit_group", "wait_group", "wait_all"])
        .is_some()
    {
        return Ok(());
    }
    if d.flag("mbarrier") {
        return atomic::arrive_after_copies(d);
    }
    let has_policy = d.flag("L2::cache_hint");
    d.ignore(is_cache_hint);
    let (to_space, from_space) = (d.choice(), d.choice());
    let &Operand::Integer(size @ (4 | 8 | 16)) = d.operand(2)? else {
        return Err(Unsupported::Instruction);
    };
    let from = transfer(d, AccessKind::Load, from_space, d.operand(1)?, Type::U32)?;
    let to = transfer(d, AccessKind::Store, to_space, d.operand(0)?, Type::U32)?;
    let values: Vec<Slot> = (0..size / 4).map(|_| d.scratch(Width::Narrow)).collect();
    let from = Transfer {
        values: values.clone(),
        ..from
    };
    match d.operands()[..d.operands().len() - usize::from(has_policy)].get(3) {
        Some(limit) if *limit != Operand::Integer(size) => load_some(d, from, limit)?,
        _ => emit(d, from),
    }
    emit(d, Transfer { values, ..to });
    Ok(())
}

/// Loads as many bytes as `limit` says, or none if it is a true predicate, and zeros for the rest.
fn load_some(d: &mut Decoder, from: Transfer, limit: &Operand) -> Decoded {
    let (size, zero) = (from.size(), d.constant(0u32));
    let limit: Reg<u32> = match d.predicate_of(limit) {
        Ok(skips) if matches!(limit, Operand::Register(_) | Operand::Not(_)) => {
            let (limit, all) = (d.temporary::<u32>(), d.constant(size));
            d.select::<u32>(limit.slot(), skips, [zero.slot(), all.slot()]);
            limit
        }
        _ => d.read(limit)?,
    };
    let wanted = Predicate::new(d.scratch(Width::Predicate));
    let byte = d.temporary::<u32>();
    for index in 0..size {
        let (word, place) = (Reg::new(from.values[index as usize / 4]), d.constant(index));
        d.compare(wanted, [place.slot(), limit.slot()], |a: u32, b| a < b);
        d.map1(byte, zero, |a| a);
        let one_byte = Transfer {
            offset: from.offset + i64::from(index),
            element: Type::U8,
            values: vec![byte.slot()],
            ..from.clone()
        };
        d.guarded(wanted, |d| emit(d, one_byte));
        d.map2(word, (word, byte), |word: u32, byte| word >> 8 | byte << 24);
    }
    Ok(())
}

pub fn fence(d: &mut Decoder) -> Decoded {
    let usual = if d.opcode() == "membar" {
        Ordering::Sc
    } else {
        Ordering::AcqRel
    };
    let (ordering, scope) = (d.choice().unwrap_or(usual), d.required()?);
    let action: Action = Box::new(|lanes, _, _| {
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        lanes.polls.any = true;
        Ok(())
    });
    d.emit_observable(action, Event::Fence(ordering, scope));
    Ok(())
}

/// There is no cache, and so nothing that reads a cache policy.
pub fn cache_hint(d: &mut Decoder) -> Decoded {
    d.ignore(|_| true);
    Ok(())
}

/// What `alloca` takes is the same for every lane, and is given back when the function returns.
pub fn stack(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    d.flag("local");
    if d.opcode() != "alloca" {
        return Ok(());
    }
    let align = match d.operands().get(2) {
        Some(&Operand::Integer(align)) => align.clamp(16, 1 << 16),
        _ => 16,
    };
    let (sizes, result) = (d.input::<u64>(1)?, d.destination(d.operand(0)?, ty)?);
    d.emit(Box::new(move |lanes, _, mask| {
        let size = lanes_of(mask)
            .map(|lane| lanes.registers.row(sizes)[lane])
            .max();
        let start = u64::from(lanes.frame.end).next_multiple_of(align);
        let end = start.saturating_add(size.unwrap_or(0));
        if end > MAX_STACK_BYTES.into() {
            return Trap::raise(mask, FaultKind::StackOverflow);
        }
        lanes.frame.end = end as u32;
        lanes.local.reserve(lanes.frame.end);
        lanes_of(mask).for_each(|lane| lanes.registers.set(result, lane, start));
        Ok(())
    }));
    Ok(())
}
