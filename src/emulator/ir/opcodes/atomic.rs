//! Atomics, and the barriers that live in shared memory.

use super::access::{self, is_cache_hint, transfer};
use super::half::each_half;
use super::real::canonical;
use crate::emulator::ir::float::{Format, Rounding};
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::{
    self, AccessKind, CopyStep, Ordering, Register, Scope, Space, Transfer, update,
};
use crate::emulator::ptx::{Operand, Type, Width};

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Inc,
    Dec,
    Exch,
    Cas,
}

impl Operation {
    #[inline(always)]
    pub fn on_integers(self, ty: Type, old: u64, [b, c]: [u64; 2]) -> u64 {
        let (was, given) = (ty.value(old), ty.value(b));
        match self {
            Self::Add => old.wrapping_add(b),
            Self::Min => was.min(given) as u64,
            Self::Max => was.max(given) as u64,
            Self::And => old & b,
            Self::Or => old | b,
            Self::Xor => old ^ b,
            Self::Inc if was >= given => 0,
            Self::Inc => old + 1,
            Self::Dec if was == 0 || was > given => b,
            Self::Dec => old - 1,
            Self::Exch => b,
            Self::Cas if was == given => c,
            Self::Cas => old,
        }
    }
}

#[inline(always)]
fn add_floats(ty: Type, format: Format, old: u64, b: u64, space: Space) -> u64 {
    match ty {
        Type::F64 => (f64::from_bits(old) + f64::from_bits(b)).to_bits(),
        Type::F32 => {
            // Only the adder in front of global memory flushes subnormals.
            let flush = |bits| {
                if space == Space::Global {
                    format.flush(bits)
                } else {
                    bits
                }
            };
            let [old, b] = [old, b].map(|bits| f32::from_bits(flush(bits) as u32));
            flush(canonical(old + b).to_bits().into())
        }
        _ => each_half(ty, [old, b], |[old, b]| {
            let sum = format.decode(old).plus(format.decode(b), Rounding::Nearest);
            format.encode(sum, Rounding::Nearest)
        }),
    }
}

pub fn atomic(d: &mut Decoder) -> Decoded {
    d.ignore(|modifier| is_cache_hint(modifier) || modifier == "noftz");
    let (operation, ty, space): (Operation, Type, _) = (d.required()?, d.required()?, d.choice());
    d.require(matches!(ty.bits(), 16..=64))?;
    let (result, address) = match d.opcode() {
        "atom" => (d.operand(0)?, 1),
        _ => (&Operand::Discard, 0),
    };
    let last = address + if operation == Operation::Cas { 2 } else { 1 };
    let (mut transfer, base) = transfer(d, AccessKind::Atomic, space, d.operand(address)?, ty)?;
    transfer.ordering = d.choice().unwrap_or(Ordering::Relaxed);
    transfer.scope = d.choice().unwrap_or_default();
    let (format, vectors) = (Format::of(ty), d.vectors());
    d.require(format.is_none() || operation == Operation::Add)?;
    let any = move |old, operands: [u64; 2], space| match format {
        None => operation.on_integers(ty, old, operands),
        Some(format) => add_floats(ty, format, old, operands[0], space),
    };
    // The commonest have loops of their own, in which the choices are already made.
    transfer.update = Some(match (operation, ty) {
        (Operation::Add, Type::U32 | Type::S32) => {
            update::compile::<u32>(vectors, |old, operands, _| {
                Operation::Add.on_integers(Type::U32, old, operands)
            })
        }
        (Operation::Add, Type::F32) => update::compile::<u32>(vectors, |old, [b, _], space| {
            add_floats(Type::F32, Format::SINGLE, old, b, space)
        }),
        _ if ty.bits() == 16 => update::compile::<u16>(vectors, any),
        _ if ty.bits() == 32 => update::compile::<u32>(vectors, any),
        _ => update::compile::<u64>(vectors, any),
    });
    let operands = [result, d.operand(address + 1)?, d.operand(last)?];
    // Each element of a vector is an atomic of its own.
    let elements = d
        .one_of(&["v2", "v4", "v8"])
        .and_then(|it| it[1..].parse().ok());
    for index in 0..elements.unwrap_or(1) {
        let [result, b, c] = operands.map(|operand| match operand {
            Operand::Vector(elements) => elements.get(index).unwrap_or(&Operand::Unknown),
            scalar => scalar,
        });
        let inputs = [base, d.source(b, ty.width())?, d.source(c, ty.width())?];
        let (result, mut transfer) = (d.destination(result, ty)?, transfer.clone());
        transfer.offset += index as i64 * i64::from(ty.bytes());
        d.emit(ir::Operation::Transfer(transfer), &[result], &inputs);
    }
    Ok(())
}

/// An `mbarrier`'s word holds the arrivals still due, those due in each phase, the bytes still
/// due, and the phase. The bytes may be fewer than none for a time.
const COUNT_BITS: u32 = 20;
const COUNT: u64 = (1 << COUNT_BITS) - 1;
const BYTES_SHIFT: u32 = 2 * COUNT_BITS;
const BYTES: u64 = ((1 << (COUNT_BITS + 1)) - 1) << BYTES_SHIFT;
const PHASE: u64 = 1 << 63;

/// The word with these counts, in the next phase if nothing is due.
fn settle(state: u64, due: u64, expected: u64, bytes: u64) -> u64 {
    let (due, expected, bytes) = (due & COUNT, expected & COUNT, bytes & BYTES);
    expected << COUNT_BITS
        | match due | bytes {
            0 => !state & PHASE | expected,
            rest => state & PHASE | rest,
        }
}

/// Adds to the bytes that are due, or with `sign` of -1 takes from them.
fn count_bytes(
    d: &mut Decoder,
    (mut transfer, base): (Transfer, Register),
    bytes: Register,
    sign: i64,
) -> Decoded {
    transfer.update = Some(update::compile::<u64>(
        d.vectors(),
        move |state, [bytes, _], _| {
            let bytes = state.wrapping_add_signed(sign.wrapping_mul((bytes << BYTES_SHIFT) as i64));
            settle(state, state, state >> COUNT_BITS, bytes)
        },
    ));
    let old = d.scratch(Width::Wide);
    d.emit(
        ir::Operation::Transfer(transfer),
        &[old],
        &[base, bytes, bytes],
    );
    Ok(())
}

fn barrier_access(
    d: &mut Decoder,
    kind: AccessKind,
    address: usize,
    ordering: Ordering,
) -> Decoded<(Transfer, Register)> {
    let space = d.choice();
    d.flag("b64");
    let (mut transfer, base) = transfer(d, kind, space, d.operand(address)?, Type::U64)?;
    transfer.ordering = d.choice().unwrap_or(ordering);
    transfer.scope = d.choice().unwrap_or(Scope::Block);
    Ok((transfer, base))
}

/// Whether threads that arrive are due again in later phases.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AfterArrival {
    Stay,
    Leave,
}

fn arrive(d: &mut Decoder, result: &Operand, address: usize, then: AfterArrival) -> Decoded {
    let count = d.source(
        d.operands()
            .get(address + 1)
            .unwrap_or(&Operand::Integer(1)),
        Width::Wide,
    )?;
    let access = barrier_access(d, AccessKind::Atomic, address, Ordering::Release)?;
    if d.flag("expect_tx") {
        count_bytes(d, access.clone(), count, 1)?;
        let one = d.constant(1u64).register();
        return count_arrivals(d, access, result, one, then);
    }
    count_arrivals(d, access, result, count, then)
}

fn count_arrivals(
    d: &mut Decoder,
    (mut transfer, base): (Transfer, Register),
    result: &Operand,
    count: Register,
    then: AfterArrival,
) -> Decoded {
    let leaves = then == AfterArrival::Leave;
    let result = d.destination(result, Type::U64)?;
    let update = update::compile::<u64>(d.vectors(), move |state, [count, _], _| {
        let expected = (state >> COUNT_BITS).wrapping_sub(if leaves { count } else { 0 });
        settle(state, state.wrapping_sub(count), expected, state)
    });
    transfer.update = Some(update);
    let inputs = [base, count, count];
    d.emit(ir::Operation::Transfer(transfer), &[result], &inputs);
    Ok(())
}

/// `cp.async.mbarrier.arrive`. The copies land when the barrier is tested, so the arrival need not wait.
pub fn arrive_after_copies(d: &mut Decoder) -> Decoded {
    d.flag("arrive");
    let (transfer, base) = barrier_access(d, AccessKind::Atomic, 0, Ordering::Release)?;
    d.emit(
        ir::Operation::Copies(CopyStep::Entrust(transfer.offset)),
        &[],
        &[base],
    );
    // Without `noinc` it adds one to the arrivals that are due, and then is that arrival.
    let counts = d.flag("noinc");
    let count = d.constant(u64::from(counts)).register();
    count_arrivals(
        d,
        (transfer, base),
        &Operand::Discard,
        count,
        AfterArrival::Stay,
    )
}

pub fn memory_barrier(d: &mut Decoder) -> Decoded {
    let steps = [
        "init",
        "inval",
        "arrive",
        "arrive_drop",
        "test_wait",
        "try_wait",
        "pending_count",
        "expect_tx",
        "complete_tx",
    ];
    match d.one_of(&steps).ok_or(Unsupported::Instruction)? {
        "init" => {
            let (count, state) = (d.input(1)?, d.temporary());
            d.map1(state, count, |count: u32| {
                (u64::from(count) & COUNT) * (1 << COUNT_BITS | 1)
            });
            let transfer = barrier_access(d, AccessKind::Store, 0, Ordering::Weak)?;
            access::emit(d, transfer, &[state.register()]);
            Ok(())
        }
        "inval" => barrier_access(d, AccessKind::Store, 0, Ordering::Weak).map(drop),
        step @ ("expect_tx" | "complete_tx") => {
            let bytes = d.source(d.operand(1)?, Width::Wide)?;
            let access = barrier_access(d, AccessKind::Atomic, 0, Ordering::Relaxed)?;
            count_bytes(d, access, bytes, if step == "expect_tx" { 1 } else { -1 })
        }
        "pending_count" => {
            d.flag("b64");
            d.unary(|state: u64| (state & COUNT) as u32)
        }
        step @ ("arrive" | "arrive_drop") => {
            d.flag("noComplete");
            let then = match step {
                "arrive" => AfterArrival::Stay,
                _ => AfterArrival::Leave,
            };
            arrive(d, d.operand(0)?, 1, then)
        }
        _ => test_phase(d),
    }
}

fn test_phase(d: &mut Decoder) -> Decoded {
    let shift = if d.flag("parity") { 63 } else { 0 };
    let (state, awaited) = (
        d.scratch(Width::Wide),
        d.source(d.operand(2)?, Width::Wide)?,
    );
    let transfer = barrier_access(d, AccessKind::Load, 1, Ordering::Acquire)?;
    d.emit(
        ir::Operation::Copies(CopyStep::Test(transfer.0.offset)),
        &[],
        &[transfer.1],
    );
    access::emit(d, transfer, &[state]);
    let result = d.predicate_destination(d.operand(0)?)?;
    d.compare(result, [state, awaited], move |state: u64, awaited| {
        (state ^ awaited << shift) & PHASE != 0
    });
    Ok(())
}
