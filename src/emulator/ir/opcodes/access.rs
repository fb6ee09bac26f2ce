//! Loads, stores, fences and the stack.

use super::copy::copy;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{AccessKind, Addressing, Invariant, Operation, Ordering, Register};
use crate::emulator::ir::{Scope, Transfer};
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

/// A weak access to one element at `address`, and the register that the address is based on.
pub fn transfer(
    d: &mut Decoder,
    kind: AccessKind,
    space: Option<StateSpace>,
    address: &Operand,
    element: Type,
) -> Decoded<(Transfer, Register)> {
    let (base, offset) = split_address(address)?;
    let is_argument =
        d.argument(base).is_some() || d.in_kernel() && matches!(base, Operand::Register(_));
    let (addressing, width) = match space.or_else(|| d.space_of(base)) {
        Some(StateSpace::Shared) => (Addressing::Shared, Width::Narrow),
        Some(StateSpace::Local) => (Addressing::Local, Width::Narrow),
        Some(StateSpace::Param) if !is_argument => (Addressing::Local, Width::Narrow),
        _ => (Addressing::Generic, Width::Wide),
    };
    let transfer = Transfer {
        kind,
        addressing,
        is_global: matches!(space, Some(StateSpace::Global | StateSpace::Const)),
        offset,
        element,
        elements: 1,
        ordering: Ordering::Weak,
        scope: Scope::default(),
        is_argument: space == Some(StateSpace::Param),
        is_async: false,
        update: None,
    };
    Ok((transfer, d.source(base, width)?))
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
        d.require(element != Type::Pred && matches!(values.len(), 1 | 2 | 4) && size <= 16)?;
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
        values: &[Register],
    ) -> Decoded {
        let (mut transfer, base) = transfer(d, kind, self.space, address, self.element)?;
        (transfer.ordering, transfer.scope) = (self.ordering, self.scope);
        emit(d, (transfer, base), values);
        Ok(())
    }
}

/// Emits a load into these registers, or a store of them.
pub fn emit(d: &mut Decoder, (mut transfer, base): (Transfer, Register), values: &[Register]) {
    transfer.elements = values.len();
    let (kind, operation) = (transfer.kind, Operation::Transfer(transfer));
    match kind {
        AccessKind::Load => d.emit(operation, values, &[base]),
        _ => d.emit(operation, &[], &[&[base], values].concat()),
    }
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
    let values: Vec<_> = values.collect::<Decoded<_>>()?;
    if !ty.is_signed() || ty.bits() >= 32 {
        return shape.emit(d, AccessKind::Load, address, &values);
    }
    let loaded: Vec<_> = values.iter().map(|_| d.scratch(Width::Narrow)).collect();
    shape.emit(d, AccessKind::Load, address, &loaded)?;
    for (value, loaded) in values.into_iter().zip(loaded) {
        d.extend(Reg::new(value), Reg::new(loaded), ty);
    }
    Ok(())
}

pub fn store(d: &mut Decoder) -> Decoded {
    let shape = Shape::decode(d, d.operand(1)?)?;
    let values = shape
        .values
        .iter()
        .map(|value| d.source(value, shape.element.width()));
    let values: Vec<_> = values.collect::<Decoded<_>>()?;
    shape.emit(d, AccessKind::Store, d.operand(0)?, &values)
}

pub fn fence(d: &mut Decoder) -> Decoded {
    // These order a thread's accesses with those of the units that copy, which it makes itself.
    if d.one_of(&["proxy", "mbarrier_init"]).is_some() {
        return cache_hint(d);
    }
    let usual = if d.opcode() == "membar" {
        Ordering::Sc
    } else {
        Ordering::AcqRel
    };
    let (ordering, scope) = (d.choice().unwrap_or(usual), d.required()?);
    d.emit(Operation::Fence(ordering, scope), &[], &[]);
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
    d.emit(Operation::Alloca(align), &[result], &[sizes.register()]);
    Ok(())
}
