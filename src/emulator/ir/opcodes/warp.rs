//! Barriers, and the instructions by which a warp's lanes share values.
//!
//! Each lane first offers its value, then waits for the lanes that it names, and then works out its
//! own result from what they offered. So the lanes need not be at the same instruction.

use std::sync::Arc;

use super::atomic;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Exchange, Function, Invariant, Operands, Operation, Query};
use crate::emulator::ir::{Register, Value};
use crate::emulator::ptx::{Operand, Type, Width};
use crate::emulator::simd::{Isa, LANES, Loop, Mask, by_lane, lanes_of, mask_where};

pub fn barrier(d: &mut Decoder) -> Decoded {
    d.ignore(|modifier| matches!(modifier, "cta" | "aligned"));
    let (in_warp, kind) = (d.flag("warp"), d.one_of(&["sync", "arrive", "red"]));
    match kind.ok_or(Unsupported::Instruction)? {
        "sync" if in_warp => {
            let members = members(d)?;
            d.emit(Operation::Meet(None), &[], &[members]);
            Ok(())
        }
        "red" => voting_barrier(d),
        kind => block_barrier(d, d.operands(), kind == "sync"),
    }
}

fn block_barrier(d: &mut Decoder, operands: &[Operand], waits: bool) -> Decoded {
    d.require(matches!(operands.len(), 1 | 2))?;
    let inputs = operands.iter().map(|it| d.source(it, Width::Narrow));
    let inputs: Vec<_> = inputs.collect::<Decoded<_>>()?;
    d.emit(Operation::Barrier { waits }, &[], &inputs);
    Ok(())
}

fn voting_barrier(d: &mut Decoder) -> Decoded {
    let [result, barrier @ .., vote] = d.operands() else {
        return Err(Unsupported::Instruction);
    };
    let (vote, ty) = (d.source(vote, Width::Predicate)?, d.required()?);
    d.emit(Operation::Vote, &[], &[vote]);
    block_barrier(d, barrier, true)?;
    let [ayes, voters] = [Query::Ayes, Query::Voters].map(|query| {
        let count = d.scratch(Width::Narrow);
        d.emit(Operation::Query(query), &[count], &[]);
        count
    });
    let outcome: fn([u64; 4]) -> u64 = match d.one_of(&["popc", "and", "or"]) {
        Some("and") => |[ayes, voters, ..]| (ayes == voters).into(),
        Some("or") => |[ayes, ..]| (ayes > 0).into(),
        _ => |[ayes, ..]| ayes,
    };
    let result = d.destination(result, ty)?;
    let signature = (result.width, &[Type::U32; 2][..]);
    let function = Function::lanewise(d.vectors(), signature, outcome);
    d.compute(function, result, &[ayes, voters]);
    Ok(())
}

pub fn active_mask(d: &mut Decoder) -> Decoded {
    d.flag("b32");
    let result = d.output::<u32>()?.register();
    d.emit(Operation::Query(Query::ActiveMask), &[result], &[]);
    Ok(())
}

/// The lanes to wait for, which the last operand names.
fn members(d: &mut Decoder) -> Decoded<Register> {
    let last = d.operands().last().ok_or(Unsupported::Instruction)?;
    d.source(last, Width::Narrow)
}

/// Offers the instruction's first input, and returns the register that gets the outcome.
fn meet(
    d: &mut Decoder,
    ty: Type,
    exchange: Exchange,
    sources: Option<Register>,
) -> Decoded<Reg<u32>> {
    let syncs = d.flag("sync");
    d.require(syncs)?;
    let offer = d.source(d.operand(1)?, ty.width())?;
    let inputs = [&[members(d)?, offer], sources.as_slice()].concat();
    let outcome = d.temporary::<u32>();
    let operation = Operation::Meet(Some(exchange));
    d.emit(operation, &[outcome.register()], &inputs);
    Ok(outcome)
}

/// Fills the result, and returns the predicate that may follow it after a `|`.
fn deliver(d: &mut Decoder, outcome: Reg<u32>) -> Decoded<Reg<bool>> {
    let (result, flag) = match d.operand(0)? {
        Operand::List(both) if both.len() == 2 => (&both[0], &both[1]),
        result => (result, &Operand::Discard),
    };
    let result = d.destination(result, Type::U32)?;
    d.emit(Operation::Copy, &[result], &[outcome.register()]);
    d.destination(flag, Type::Pred).map(Reg::new)
}

/// Each mode gets a lane, its choice, its segment's mask and its edge, and names a lane if it can.
pub fn shuffle(d: &mut Decoder) -> Decoded {
    let within = |source: u32, edge: u32| (source, source <= edge);
    match d
        .one_of(&["up", "down", "bfly", "idx"])
        .ok_or(Unsupported::Instruction)?
    {
        "up" => shuffle_by(d, |lane, by, _, edge| {
            (lane.wrapping_sub(by), lane >= edge + by)
        }),
        "down" => shuffle_by(d, move |lane, by, _, edge| within(lane + by, edge)),
        "bfly" => shuffle_by(d, move |lane, by, _, edge| within(lane ^ by, edge)),
        _ => shuffle_by(d, move |lane, index, segment, edge| {
            within(lane & segment | index & !segment, edge)
        }),
    }
}

fn shuffle_by(
    d: &mut Decoder,
    mode: impl Fn(u32, u32, u32, u32) -> (u32, bool) + Copy + Send + Sync + 'static,
) -> Decoded {
    let ty: Type = d.required()?;
    d.require(ty.width() == Width::Narrow)?;
    let numbers = Reg::new(d.invariant(Width::Narrow, Invariant::Lane));
    let (inputs, sources) = ((numbers, d.input(2)?, d.input(3)?), d.temporary());
    // A lane with no source reads its own value, and is marked by 32 more.
    d.map3(
        sources,
        inputs,
        #[inline(always)]
        move |own: u32, choice: u32, bounds: u32| {
            let (own, segment) = (own & 31, bounds >> 8 & 31);
            let edge = own & segment | bounds & 31 & !segment;
            let (source, exists) = mode(own, choice & 31, segment, edge);
            if exists { source } else { own + 32 }
        },
    );
    let exchange = Exchange::Shuffle(d.vectors().compile(Shuffle));
    let outcome = meet(d, ty, exchange, Some(sources.register()))?;
    let in_range = deliver(d, outcome)?;
    d.map1(in_range, sources, |source: u32| source < 32);
    Ok(())
}

struct Shuffle;

impl Loop<Operands> for Shuffle {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, operands: &mut Operands) {
        // SAFETY: the rows are as `Operands` says.
        unsafe {
            let (offers, sources) = (*operands.inputs[0], *operands.inputs[1]);
            for warp in lanes_of(operands.warps) {
                let offers = u32::warp::<I>(offers, warp);
                let sources = u32::warp::<I>(sources, warp);
                // A lane that is not there gives zero, as on an H200.
                let present = I::spread((*operands.lanes)[warp]);
                let offers = by_lane(|lane| u32::lane(&offers, lane) & present[lane]);
                let values = I::permute(offers, by_lane(|lane| u32::lane(&sources, lane)));
                u32::store::<I>(operands.result, warp, values);
            }
        }
    }
}

/// Emits a meeting that gives all the lanes of a group the same result.
fn agree(
    d: &mut Decoder,
    (offered, result): (Type, Type),
    decide: impl Fn(&[u64; LANES], Mask) -> u32 + Send + Sync + 'static,
) -> Decoded {
    let outcome = meet(d, offered, Exchange::Agree(Arc::new(decide)), None)?;
    let flag = match result {
        Type::Pred => d.output()?,
        _ => deliver(d, outcome)?,
    };
    d.map1(flag, outcome, |outcome: u32| outcome != 0);
    Ok(())
}

pub fn vote(d: &mut Decoder) -> Decoded {
    let outcome: fn(Mask, Mask) -> u32 = match d.one_of(&["all", "any", "uni", "ballot"]) {
        Some("all") => |yes, members| (yes == members).into(),
        Some("uni") => |yes, members| (yes == members || yes == 0).into(),
        _ => |yes, _| yes,
    };
    let ty = d.required()?;
    agree(d, (Type::Pred, ty), move |votes, members| {
        outcome(
            members & mask_where(|lane| votes[lane] as u32 != 0),
            members,
        )
    })
}

pub fn matching(d: &mut Decoder) -> Decoded {
    let (mode, ty) = (d.one_of(&["any", "all"]), d.required()?);
    if mode != Some("all") {
        let peers = meet(d, ty, Exchange::Match, None)?;
        return deliver(d, peers).map(drop);
    }
    agree(d, (ty, Type::U32), |values, members| {
        let mut values = lanes_of(members).map(|lane| values[lane]);
        let first = values.next();
        if values.all(|value| Some(value) == first) {
            members
        } else {
            0
        }
    })
}

/// The lowest lane leads.
pub fn elect(d: &mut Decoder) -> Decoded {
    let lowest = Exchange::Agree(Arc::new(|_, members: Mask| members.trailing_zeros()));
    let leader = meet(d, Type::U32, lowest, None)?;
    let (own, leads) = (
        d.invariant(Width::Narrow, Invariant::Lane),
        deliver(d, leader)?,
    );
    d.map2(leads, (leader, Reg::new(own)), |leader: u32, own: u32| {
        leader == own
    });
    Ok(())
}

pub fn reduce(d: &mut Decoder) -> Decoded {
    let (operation, ty): (atomic::Operation, Type) = (d.required()?, d.required()?);
    d.require(ty.is_integer())?;
    agree(d, (ty, ty), move |values, members| {
        let values = lanes_of(members).map(|lane| values[lane]);
        values
            .reduce(|a, b| operation.on_integers(ty, a, [b, 0]))
            .unwrap_or(0) as u32
    })
}
