//! Tensor cores: `wmma`, `mma`, `ldmatrix`, `stmatrix` and `movmatrix`.

use std::sync::Arc;

use super::access;
use super::fragment::{Fragment, Lines, Role, Shape};
use super::matrices::{Deal, Held, Product, Transpose};
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{
    AccessKind, Addressing, Invariant, Law, Operation, Predicate, Register, Sign, Tile,
};
use crate::emulator::ptx::{Type, Width};
use crate::emulator::simd::{LANES, Mask};

/// Every one of these waits for its whole warp.
fn converge(d: &mut Decoder) -> Decoded {
    let is_aligned = d.flag("sync") && d.flag("aligned");
    let everyone = d.constant(Mask::MAX).register();
    d.emit(Operation::Meet(None), &[], &[everyone]);
    d.require(is_aligned)
}

fn converge_whole(d: &mut Decoder) -> Decoded {
    converge(d)?;
    d.emit(Operation::WholeWarp(None), &[], &[]);
    Ok(())
}

fn lane(d: &mut Decoder) -> Reg<u32> {
    Reg::new(d.invariant(Width::Narrow, Invariant::Lane))
}

fn fragment(role: Role, shape: Shape, ty: Type) -> Decoded<Fragment> {
    Fragment::new(role, shape, ty).ok_or(Unsupported::Instruction)
}

pub fn wmma(d: &mut Decoder) -> Decoded {
    match d
        .one_of(&["load", "store", "mma"])
        .ok_or(Unsupported::Instruction)?
    {
        "load" => transfer(d, AccessKind::Load),
        "store" => transfer(d, AccessKind::Store),
        _ => product(d),
    }
}

fn transfer(d: &mut Decoder, kind: AccessKind) -> Decoded {
    converge(d)?;
    let (role, in_memory, shape, space): (_, Lines, _, _) =
        (d.required()?, d.required()?, d.required()?, d.choice());
    let fragment = fragment(role, shape, d.required()?)?;
    let (values, address) = if kind == AccessKind::Load {
        (0, 1)
    } else {
        (1, 0)
    };
    let (values, address) = (d.operand(values)?.elements(), d.operand(address)?);
    let stride = match d.operands().get(2) {
        Some(stride) => d.read(stride)?,
        None => d.constant(Fragment::by_lines(fragment.size, in_memory)[1]),
    };
    let (ty, packed) = (fragment.ty, Fragment::per_register(fragment.ty));
    // A register's elements lie together in memory only if the lines there are the fragment's.
    let pieces = if in_memory == fragment.lines {
        1
    } else {
        packed
    };
    let word = if ty == Type::F64 {
        Type::U64
    } else {
        Type::U32
    };
    let piece = match (pieces, packed) {
        (2, _) => Type::U16,
        (4, _) => Type::U8,
        (_, 1) => ty,
        _ => word,
    };
    let (transfer, base) = access::transfer(d, kind, space, address, piece)?;
    // Where ptxas loads a factor with `ldmatrix`, a GPU insists on that one's alignment.
    let is_by_lines = transfer.addressing == Addressing::Shared
        && role != Role::Sum
        && (packed == 2 || packed == 4 && pieces == 1);
    let tile = Tile {
        offset: transfer.offset,
        element_bytes: ty.bytes(),
        alignment: if is_by_lines { 16 } else { piece.bytes() },
    };
    d.emit(
        Operation::WholeWarp(Some(tile)),
        &[],
        &[base, stride.register()],
    );
    let access = |d: &mut Decoder, element: u32, value: Register| {
        let (offset, inputs) = (d.temporary::<u32>(), (lane(d), stride));
        d.map2(offset, inputs, move |lane: u32, stride: u32| {
            let [line, place] =
                Fragment::by_lines(fragment.place(lane % LANES as u32, element), in_memory);
            line.wrapping_mul(stride)
                .wrapping_add(place)
                .wrapping_mul(ty.bytes())
        });
        let moved = displaced(d, base, offset);
        access::emit(d, (transfer.clone(), moved), &[value]);
    };
    d.require(values.len().is_multiple_of(fragment.registers()))?;
    let mut made = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let (first, bits) = (index as u32 * packed, ty.bits());
        if kind == AccessKind::Store {
            let whole = d.source(value, word.width())?;
            for part in 0..pieces {
                let shifted = if part == 0 {
                    whole
                } else {
                    d.scratch(Width::Narrow)
                };
                if part > 0 {
                    d.map1(Reg::new(shifted), Reg::new(whole), move |it: u32| {
                        it >> (part * bits)
                    });
                }
                access(d, first + part, shifted);
            }
            continue;
        }
        if index < fragment.registers() {
            let whole = d.scratch(word.width());
            access(d, first, whole);
            for part in 1..pieces {
                let (more, whole) = (d.temporary::<u32>(), Reg::new(whole));
                access(d, first + part, more.register());
                d.map2(whole, (whole, more), move |low: u32, it: u32| {
                    low | it << (part * bits)
                });
            }
            made.push(whole);
        }
    }
    // Only now, since one of them may have held the address or the stride.
    for (value, &whole) in values.iter().zip(made.iter().cycle()) {
        let result = d.destination(value, word)?;
        d.emit(Operation::Copy, &[result], &[whole]);
    }
    Ok(())
}

fn displaced(d: &mut Decoder, base: Register, offset: Reg<u32>) -> Register {
    let sum = d.scratch(base.width);
    if base.width == Width::Wide {
        let wide = d.temporary::<u64>();
        d.map1(wide, offset, u64::from);
        d.obeys(Law::Extend(Sign::Unsigned));
        d.map2(Reg::new(sum), (Reg::new(base), wide), u64::wrapping_add);
    } else {
        d.map2(Reg::new(sum), (Reg::new(base), offset), u32::wrapping_add);
    }
    d.obeys(Law::Add);
    sum
}

pub fn product(d: &mut Decoder) -> Decoded {
    converge_whole(d)?;
    d.ignore(|it| matches!(it, "row" | "col" | "rn"));
    let (shape, saturates): (Shape, _) = (d.required()?, d.flag("satfinite"));
    let types = match Vec::from_iter(std::iter::from_fn(|| d.choice()))[..] {
        [result, sum] => [result, Type::F16, Type::F16, sum],
        [result, a, b, sum] => [result, a, b, sum],
        _ => return Err(Unsupported::Instruction),
    };
    d.require(!saturates || types[0] == Type::S32)?;
    let (mut held, mut results, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (role, ty)) in [Role::Sum, Role::A, Role::B, Role::Sum]
        .into_iter()
        .zip(types)
        .enumerate()
    {
        let (one, operands) = (
            Held::of(fragment(role, shape, ty)?),
            d.operand(index)?.elements(),
        );
        let word = if ty == Type::F64 {
            Type::U64
        } else {
            Type::U32
        };
        for operand in operands
            .get(..one.registers)
            .ok_or(Unsupported::Instruction)?
        {
            match index {
                0 => results.push(d.destination(operand, word)?),
                _ => inputs.push(d.source(operand, word.width())?),
            }
        }
        held.push(one);
    }
    let multiply = Product {
        held,
        shape,
        saturates,
    };
    d.emit(Operation::Collective(Arc::new(multiply)), &results, &inputs);
    Ok(())
}

/// Eight lanes move a line of each 8 × 8 matrix, which is how the banks see it.
pub fn move_matrices(d: &mut Decoder) -> Decoded {
    converge_whole(d)?;
    d.ignore(|it| matches!(it, "x1" | "x2" | "x4"));
    let (is_plain, is_transposed, space) =
        (d.flag("m8n8") && d.flag("b16"), d.flag("trans"), d.choice());
    let (kind, matrices, address) = match d.opcode() {
        "ldmatrix" => (AccessKind::Load, d.operand(0)?.elements(), d.operand(1)?),
        _ => (AccessKind::Store, d.operand(1)?.elements(), d.operand(0)?),
    };
    d.require(is_plain && matrices.len() <= 4)?;
    let transfer = access::transfer(d, kind, space, address, Type::U32)?;
    let (line, count) = ([(); 4].map(|()| d.scratch(Width::Narrow)), matrices.len());
    let (moves, numbers) = (d.temporary::<bool>(), lane(d));
    d.map1(moves, numbers, move |lane: u32| (lane as usize) < 8 * count);
    let access = |d: &mut Decoder| access::emit(d, transfer, &line);
    let moves = Predicate::new(moves.register());
    let fragment = Fragment::of_moved(if is_transposed {
        Lines::Columns
    } else {
        Lines::Rows
    });
    let deal = Operation::Collective(Arc::new(Deal {
        fragment,
        count,
        kind,
    }));
    if kind == AccessKind::Store {
        let inputs = matrices.iter().map(|it| d.source(it, Width::Narrow));
        let inputs: Vec<_> = inputs.collect::<Decoded<_>>()?;
        d.emit(deal, &line, &inputs);
        d.guarded(moves, access);
        return Ok(());
    }
    let results = matrices.iter().map(|it| d.destination(it, Type::U32));
    let (results, zero): (Vec<_>, _) = (
        results.collect::<Decoded<_>>()?,
        d.constant(0u32).register(),
    );
    line.iter()
        .for_each(|&word| d.emit(Operation::Copy, &[word], &[zero]));
    d.guarded(moves, access);
    d.emit(deal, &results, &line);
    Ok(())
}

pub fn transpose(d: &mut Decoder) -> Decoded {
    converge_whole(d)?;
    let is_plain = d.flag("m8n8") && d.flag("trans") && d.flag("b16");
    let (result, input) = (d.operand(0)?, d.operand(1)?);
    let (input, result) = (
        d.source(input, Width::Narrow)?,
        d.destination(result, Type::U32)?,
    );
    d.emit(
        Operation::Collective(Arc::new(Transpose)),
        &[result],
        &[input],
    );
    d.require(is_plain)
}
