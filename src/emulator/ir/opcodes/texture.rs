//! Textures and surfaces: `tex`, `tld4`, `suld` and `sust`.

use super::access;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::{AccessKind, Addressing, Invariant, Operation, Ordering, Predicate};
use crate::emulator::ir::{Register, Scope, Transfer};
use crate::emulator::ptx::{Operand, Type, Width};
use crate::emulator::texture::{Boundary, Geometry, Lookup, Method, SurfaceAccess};

/// So many of a vector's elements, and zeros in place of the rest.
fn padded<const N: usize>(
    d: &mut Decoder,
    vector: &[Operand],
    count: usize,
) -> Decoded<[Register; N]> {
    let mut registers = [d.constant(0u32).register(); N];
    let given = vector.get(..count).ok_or(Unsupported::Instruction)?;
    for (register, operand) in registers.iter_mut().zip(given) {
        *register = d.source(operand, Width::Narrow)?;
    }
    Ok(registers)
}

fn coordinate_count(geometry: Geometry) -> usize {
    if geometry.is_cube() {
        3
    } else {
        geometry.axes()
    }
}

/// The handle, x, y, z and the layer.
fn place(d: &mut Decoder, operand: &Operand, geometry: Geometry) -> Decoded<[Register; 5]> {
    let Operand::Texel(handle, coordinates) = operand else {
        return Err(Unsupported::Instruction);
    };
    let (coordinates, layers) = (coordinates.elements(), usize::from(geometry.is_layered()));
    let [layer] = padded(d, coordinates, layers)?;
    let [x, y, z] = padded(d, &coordinates[layers..], coordinate_count(geometry))?;
    Ok([d.source(handle, Width::Wide)?, x, y, z, layer])
}

pub fn sample(d: &mut Decoder) -> Decoded {
    let (geometry, result, coordinate): (Geometry, Type, Type) =
        (d.required()?, d.required()?, d.required()?);
    let mut inputs = place(d, d.operand(1)?, geometry)?.to_vec();
    let channel = ["r", "g", "b", "a"].iter().position(|it| d.flag(it));
    let (method, operands) = match (channel, d.one_of(&["base", "level", "grad"]), coordinate) {
        (Some(channel), None, Type::F32) => (Method::Gather(channel as u8), 2),
        (None, None | Some("base"), Type::S32) if !geometry.is_cube() => (Method::Fetch, 2),
        (None, None | Some("base"), Type::F32) => (Method::Sample, 2),
        (None, Some("level"), Type::F32) => {
            inputs.push(d.source(d.operand(2)?, Width::Narrow)?);
            (Method::AtLevel, 3)
        }
        (None, Some("grad"), Type::F32) => {
            for gradient in [d.operand(2)?, d.operand(3)?] {
                inputs.extend(padded::<3>(
                    d,
                    gradient.elements(),
                    coordinate_count(geometry),
                )?);
            }
            (Method::ByGradients, 4)
        }
        _ => return Err(Unsupported::Instruction),
    };
    let (results, is_vector) = (d.operand(0)?.elements(), d.flag("v4"));
    d.require(
        is_vector && results.len() == 4 && result.bits() == 32 && d.operands().len() == operands,
    )?;
    let results = results.iter().map(|it| d.destination(it, result));
    let results: Vec<_> = results.collect::<Decoded<_>>()?;
    let lookup = Lookup {
        geometry,
        method,
        wants_floats: result == Type::F32,
    };
    d.emit(Operation::Sample(lookup), &results, &inputs);
    Ok(())
}

/// An ordinary load or store, at an address that the surface gives.
pub fn surface(d: &mut Decoder) -> Decoded {
    d.ignore(|it| access::is_cache_hint(it) || matches!(it, "v2" | "v4"));
    let (geometry, element, boundary): (Geometry, Type, _) =
        (d.required()?, d.required()?, d.required()?);
    let (kind, values, operand) = match d.opcode() {
        "suld" => (AccessKind::Load, d.operand(0)?.elements(), d.operand(1)?),
        _ => (AccessKind::Store, d.operand(1)?.elements(), d.operand(0)?),
    };
    let (size, is_plain) = (element.bytes() * values.len() as u32, d.flag("b"));
    d.require(is_plain && element.is_integer() && matches!(values.len(), 1 | 2 | 4) && size <= 16)?;
    let [handle, x, y, z, layer] = place(d, operand, geometry)?;
    let inputs = [handle, x, y, if geometry.is_layered() { layer } else { z }];
    let [address, is_inside] = [Width::Wide, Width::Predicate].map(|it| d.scratch(it));
    let locate = Operation::Locate(SurfaceAccess {
        geometry,
        boundary,
        size,
    });
    d.emit(locate, &[address, is_inside], &inputs);
    let values = values.iter().map(|it| match kind {
        AccessKind::Load => d.destination(it, element),
        _ => d.source(it, element.width()),
    });
    let values: Vec<_> = values.collect::<Decoded<_>>()?;
    let transfer = Transfer {
        kind,
        addressing: Addressing::Generic,
        is_global: true,
        offset: 0,
        element,
        elements: values.len(),
        ordering: Ordering::Weak,
        scope: Scope::default(),
        is_argument: false,
        is_async: false,
        update: None,
    };
    let emit = |d: &mut Decoder| access::emit(d, (transfer, address), &values);
    if boundary == Boundary::Trap {
        emit(d);
        return Ok(());
    }
    if kind == AccessKind::Load {
        let zero = d.invariant(element.width(), Invariant::Constant(0));
        values
            .iter()
            .for_each(|&it| d.emit(Operation::Copy, &[it], &[zero]));
    }
    d.guarded(Predicate::new(is_inside), emit);
    Ok(())
}
