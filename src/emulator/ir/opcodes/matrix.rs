//! The warp's small matrices, as Triton uses them: loading, storing and multiplying.
//!
//! A matrix is spread over the lanes, four to a row. Each instruction becomes the shuffles that
//! bring a lane its parts, and then plain accesses or arithmetic.

use half::{bf16, f16};

use super::{access, warp};
use crate::emulator::ir::lower::{Decoded, Decoder, Pure, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{AccessKind, Invariant, Operation, Register, Transfer};
use crate::emulator::ptx::{Operand, StateSpace, Type, Width};

fn registers(operand: &Operand) -> &[Operand] {
    match operand {
        Operand::Vector(all) => all,
        one => std::slice::from_ref(one),
    }
}

/// A number that each lane works out from its row of four, and its place in that.
fn of_lane(d: &mut Decoder, compute: impl Fn(u32, u32) -> u32 + Pure) -> Reg<u32> {
    let lane = Reg::new(d.invariant(Width::Narrow, Invariant::Lane));
    let result = d.temporary();
    d.map1(result, lane, move |lane: u32| {
        compute(lane >> 2 & 7, lane & 3)
    });
    result
}

/// `ldmatrix` and `stmatrix`. Eight lanes give the addresses of each matrix's rows.
pub fn transfer(d: &mut Decoder) -> Decoded {
    d.ignore(|it| matches!(it, "sync" | "aligned" | "m8n8" | "x1" | "x2" | "x4" | "b16"));
    let (is_transposed, space) = (d.flag("trans"), d.choice());
    d.require(space == Some(StateSpace::Shared))?;
    let (kind, values, address) = match d.opcode() {
        "ldmatrix" => (AccessKind::Load, d.operand(0)?, d.operand(1)?),
        _ => (AccessKind::Store, d.operand(1)?, d.operand(0)?),
    };
    let element = if is_transposed { Type::U16 } else { Type::U32 };
    let (transfer, rows) = access::transfer(d, kind, space, address, element)?;
    // The address may be among the results.
    let places = (0..registers(values).len() as u32).map(|matrix| match is_transposed {
        false => vec![place(d, rows, move |row, at| (8 * matrix + row, 4 * at))],
        true => Vec::from_iter((0..2).map(|half| {
            place(d, rows, move |row, at| {
                (8 * matrix + 2 * at + half, 2 * row)
            })
        })),
    });
    for (places, value) in Vec::from_iter(places).iter().zip(registers(values)) {
        match kind {
            AccessKind::Load => load(d, &transfer, places, value)?,
            _ => store(d, &transfer, places, value)?,
        }
    }
    Ok(())
}

/// `find` gives the lane that has the row's address, and the bytes to go along that row.
fn place(
    d: &mut Decoder,
    rows: Register,
    find: impl Fn(u32, u32) -> (u32, u32) + Pure,
) -> Register {
    let owner = of_lane(d, move |row, at| find(row, at).0);
    let offset = of_lane(d, move |row, at| find(row, at).1);
    let (row, address) = (warp::from_lane(d, rows, owner), d.temporary());
    d.map2(address, (row, offset), u32::wrapping_add);
    address.register()
}

fn load(d: &mut Decoder, transfer: &Transfer, places: &[Register], value: &Operand) -> Decoded {
    let parts = Vec::from_iter(places.iter().map(|&place| {
        let part = d.temporary::<u32>();
        access::emit(d, (transfer.clone(), place), &[part.register()]);
        part
    }));
    let result = d.destination(value, Type::U32)?;
    match parts[..] {
        [low, high] => d.map2(Reg::new(result), (low, high), |low: u32, high: u32| {
            low & 0xffff | high << 16
        }),
        _ => d.emit(Operation::Copy, &[result], &[parts[0].register()]),
    }
    Ok(())
}

fn store(d: &mut Decoder, transfer: &Transfer, places: &[Register], value: &Operand) -> Decoded {
    let (value, high) = (d.read::<u32>(value)?, d.temporary());
    d.map1(high, value, |value: u32| value >> 16);
    for (&place, part) in places.iter().zip([value, high]) {
        access::emit(d, (transfer.clone(), place), &[part.register()]);
    }
    Ok(())
}

/// `mma`, for 16 by 8 results of `f32`.
pub fn multiply(d: &mut Decoder) -> Decoded {
    d.ignore(|it| matches!(it, "sync" | "aligned" | "m16n8k4" | "m16n8k8" | "m16n8k16"));
    let is_usual = ["row", "col", "f32", "f32"].iter().all(|it| d.flag(it));
    let types = ["f16", "bf16", "tf32"];
    let (left, right) = (d.one_of(&types), d.one_of(&types));
    d.require(is_usual && left == right)?;
    let pairs = |a: u32, b: u32, real: fn(u16) -> f64| {
        real(a as u16) * real(b as u16) + real((a >> 16) as u16) * real((b >> 16) as u16)
    };
    // Ten bits of the fraction count.
    let tf32 = |bits: u32| f64::from(f32::from_bits(bits & !0x1fff));
    match left.ok_or(Unsupported::Instruction)? {
        "f16" => sum_products(d, move |a, b| pairs(a, b, |it| f16::from_bits(it).to_f64())),
        "bf16" => sum_products(d, move |a, b| {
            pairs(a, b, |it| bf16::from_bits(it).to_f64())
        }),
        _ => sum_products(d, move |a, b| tf32(a) * tf32(b)),
    }
}

/// A lane has two columns of two rows of the result, which are eight rows apart.
fn sum_products(d: &mut Decoder, product: impl Fn(u32, u32) -> f64 + Pure) -> Decoded {
    let [results, left, right, added] = d.operands() else {
        return Err(Unsupported::Instruction);
    };
    let [results, left, right, added] = [results, left, right, added].map(registers);
    d.require(results.len() == 4 && added.len() == 4 && left.len() == 2 * right.len())?;
    let mut sums = Vec::new();
    for operand in added {
        let (first, sum) = (d.read::<f32>(operand)?, d.temporary());
        d.map1(sum, first, |first: f32| f64::from(first));
        sums.push(sum);
    }
    for step in 0..4 {
        let in_row = of_lane(d, move |row, _| 4 * row + step);
        let in_columns = [0, 1].map(|it| of_lane(d, move |_, at| 4 * (2 * at + it) + step));
        for (rows, column) in left.chunks(2).zip(right) {
            let column = d.source(column, Width::Narrow)?;
            let columns = in_columns.map(|lane| warp::from_lane(d, column, lane));
            for (row, sums) in rows.iter().zip(sums.chunks_mut(2)) {
                let row = d.source(row, Width::Narrow)?;
                let row = warp::from_lane(d, row, in_row);
                for (column, sum) in columns.into_iter().zip(sums) {
                    let before = std::mem::replace(sum, d.temporary());
                    let add = move |a, b, sum: f64| sum + product(a, b);
                    d.map3(*sum, (row, column, before), add);
                }
            }
        }
    }
    for (operand, sum) in results.iter().zip(sums) {
        let result = Reg::new(d.destination(operand, Type::F32)?);
        d.map1(result, sum, |sum: f64| sum as f32);
    }
    Ok(())
}
