//! `cp.async`.

use super::access::{cache_hint, emit, is_cache_hint, transfer};
use super::atomic;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{AccessKind, CopyStep, Operation, Predicate, Register, Transfer};
use crate::emulator::ptx::{Operand, Type, Width};

/// The source is read at once, and the store lands when it is waited for.
pub fn copy(d: &mut Decoder) -> Decoded {
    let is_async = d.flag("async");
    d.require(is_async)?;
    // The parser has made loops of the bulk copies that run, and those leave nothing to wait for.
    if d.flag("bulk") {
        d.one_of(&["commit_group", "wait_group", "prefetch"])
            .ok_or(Unsupported::Instruction)?;
        return cache_hint(d);
    }
    if let Some(name) = d.one_of(&["commit_group", "wait_group", "wait_all"]) {
        let steps = match (name, d.operands()) {
            ("commit_group", []) => vec![CopyStep::Commit],
            ("wait_all", []) => vec![CopyStep::Commit, CopyStep::Wait(0)],
            ("wait_group", &[Operand::Integer(pending)]) => vec![CopyStep::Wait(pending as u32)],
            _ => return Err(Unsupported::Instruction),
        };
        for step in steps {
            d.emit(Operation::Copies(step), &[], &[]);
        }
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
    let mut to = transfer(d, AccessKind::Store, to_space, d.operand(0)?, Type::U32)?;
    to.0.is_async = true;
    let values: Vec<Register> = (0..size / 4).map(|_| d.scratch(Width::Narrow)).collect();
    match d.operands()[..d.operands().len() - usize::from(has_policy)].get(3) {
        Some(limit) if *limit != Operand::Integer(size) => load_some(d, from, &values, limit)?,
        _ => emit(d, from, &values),
    }
    emit(d, to, &values);
    Ok(())
}

/// Loads as many bytes as `limit` says, or none if it is a true predicate, and zeros for the rest.
fn load_some(
    d: &mut Decoder,
    (from, base): (Transfer, Register),
    values: &[Register],
    limit: &Operand,
) -> Decoded {
    let (size, zero) = (4 * values.len() as u32, d.constant(0u32));
    let limit: Reg<u32> = match d.predicate_of(limit) {
        Ok(skips) if matches!(limit, Operand::Register(_) | Operand::Not(_)) => {
            let (limit, all) = (d.temporary::<u32>(), d.constant(size));
            d.select(limit.register(), skips, [zero.register(), all.register()]);
            limit
        }
        _ => d.read(limit)?,
    };
    let wanted = Predicate::new(d.scratch(Width::Predicate));
    let byte = d.temporary::<u32>();
    for index in 0..size {
        let (word, place) = (Reg::new(values[index as usize / 4]), d.constant(index));
        d.compare(wanted, [place.register(), limit.register()], |a: u32, b| {
            a < b
        });
        d.emit(Operation::Copy, &[byte.register()], &[zero.register()]);
        let one_byte = Transfer {
            offset: from.offset + i64::from(index),
            element: Type::U8,
            ..from.clone()
        };
        d.guarded(wanted, |d| emit(d, (one_byte, base), &[byte.register()]));
        let so_far = if index % 4 == 0 { zero } else { word };
        d.map2(word, (so_far, byte), |word: u32, byte| {
            word >> 8 | byte << 24
        });
    }
    Ok(())
}
