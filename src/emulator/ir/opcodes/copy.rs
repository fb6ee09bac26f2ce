//! Copies between registers, and conversions between address spaces.

use crate::emulator::ir::lower::{Decoded, Decoder};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{LOCAL_BASE, Law, Operation, Query, Register, SHARED_BASE};
use crate::emulator::ptx::{Operand, StateSpace, Type, Width};

pub fn copy(d: &mut Decoder, result: &Operand, source: Register, ty: Type) -> Decoded {
    let result = d.destination(result, ty)?;
    d.emit(Operation::Copy, &[result], &[source]);
    Ok(())
}

pub fn mov(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    match (d.operand(0)?, d.operand(1)?) {
        (result, source) if ty == Type::Pred => {
            let (source, result) = (d.predicate_of(source)?, d.predicate_destination(result)?);
            d.copy_predicate(result, source);
            Ok(())
        }
        (Operand::Vector(results), Operand::Vector(sources)) => {
            d.require(ty == Type::B128 && results.len() == 2 && sources.len() == 2)?;
            results
                .iter()
                .zip(sources)
                .try_for_each(|(result, source)| {
                    let source = d.source(source, Width::Wide)?;
                    copy(d, result, source, Type::U64)
                })
        }
        (Operand::Vector(parts), whole) => unpack(d, ty, parts, whole),
        (_, Operand::Vector(parts)) => pack(d, ty, parts),
        (result, source) => {
            let source = d.source(source, ty.width())?;
            copy(d, result, source, ty)
        }
    }
}

fn part_bits(d: &Decoder, ty: Type, parts: &[Operand]) -> Decoded<u32> {
    d.require(matches!(parts.len(), 2 | 4) && matches!(ty.bits(), 16..=64))?;
    Ok(ty.bits() / parts.len() as u32)
}

fn unpack(d: &mut Decoder, ty: Type, parts: &[Operand], whole: &Operand) -> Decoded {
    let (bits, whole) = (part_bits(d, ty, parts)?, d.source(whole, ty.width())?);
    for (shift, part) in (0..).step_by(bits as usize).zip(parts) {
        let part = Reg::new(d.destination(part, Type::U32)?);
        match whole.width {
            Width::Wide => d.map1(part, Reg::new(whole), move |a: u64| (a >> shift) as u32),
            _ => d.map1(part, Reg::new(whole), move |a: u32| a >> shift),
        }
    }
    Ok(())
}

fn pack(d: &mut Decoder, ty: Type, parts: &[Operand]) -> Decoded {
    let bits = part_bits(d, ty, parts)?;
    let parts: Vec<Reg<u32>> = parts
        .iter()
        .map(|part| d.read(part))
        .collect::<Decoded<_>>()?;
    let join =
        |d: &mut Decoder, result: Register, halves: (Reg<u32>, Reg<u32>), bits: u32| match bits {
            32 => d.map2(Reg::new(result), halves, |a: u32, b: u32| {
                u64::from(b) << 32 | u64::from(a)
            }),
            _ => {
                let kept = (1 << bits) - 1;
                d.map2(Reg::new(result), halves, move |a: u32, b: u32| {
                    b << bits | a & kept
                })
            }
        };
    let mut halves = (parts[0], parts[1]);
    if let [a, b, c, e] = parts[..] {
        halves = (d.temporary(), d.temporary());
        join(d, halves.0.register(), (a, b), bits);
        join(d, halves.1.register(), (c, e), bits);
    }
    let result = d.destination(d.operand(0)?, ty)?;
    join(d, result, halves, ty.bits() / 2);
    Ok(())
}

/// Where a space's addresses start among generic ones, unless they are generic already.
fn generic_base(d: &Decoder, space: StateSpace) -> Option<u64> {
    match space {
        StateSpace::Shared => Some(SHARED_BASE),
        StateSpace::Local => Some(LOCAL_BASE),
        StateSpace::Param if !d.in_kernel() => Some(LOCAL_BASE),
        StateSpace::Global | StateSpace::Const | StateSpace::Param => None,
    }
}

pub fn convert_address(d: &mut Decoder) -> Decoded {
    let (from_generic, space, ty) = (d.flag("to"), d.required()?, d.required()?);
    d.require(ty == Type::U64)?;
    let source = d.input::<u64>(1)?;
    let Some(base) = generic_base(d, space) else {
        return copy(d, d.operand(0)?, source.register(), ty);
    };
    let (low, mask) = (d.temporary(), d.constant(0xffff_ffffu64));
    d.map2(low, (source, mask), |address: u64, mask: u64| {
        address & mask
    });
    d.obeys(Law::Bitwise);
    let base = d.constant(if from_generic { 0 } else { base });
    let result = d.output()?;
    d.map2(result, (low, base), u64::wrapping_add);
    d.obeys(Law::Add);
    Ok(())
}

pub fn test_space(d: &mut Decoder) -> Decoded {
    let space: StateSpace = d.required()?;
    let (addresses, result) = (
        d.input::<u64>(1)?,
        d.destination(d.operand(0)?, Type::Pred)?,
    );
    let query = Operation::Query(Query::InSpace(space));
    d.emit(query, &[result], &[addresses.register()]);
    Ok(())
}
