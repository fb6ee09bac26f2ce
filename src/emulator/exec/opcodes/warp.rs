//! Barriers, and the instructions by which a warp's lanes share values.
//!
//! Each lane first offers its value, then waits for the lanes that it names, and then works out its
//! own result from what they offered. So the lanes need not be at the same instruction.

use super::atomic::Operation;
use super::with_word;
use crate::emulator::exec::code::{Action, Control, Effect, vectorised};
use crate::emulator::exec::context::Lanes;
use crate::emulator::exec::invariant::Invariant;
use crate::emulator::exec::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::exec::registers::{
    LANES, Mask, Predicate, Reg, blend, by_lane, lanes_of, mask_where,
};
use crate::emulator::ptx::{Operand, Type, Width};

pub fn barrier(d: &mut Decoder) -> Decoded {
    d.ignore(|modifier| matches!(modifier, "cta" | "aligned"));
    let (in_warp, kind) = (d.flag("warp"), d.one_of(&["sync", "arrive", "red"]));
    match kind.ok_or(Unsupported::Instruction)? {
        "sync" if in_warp => meet(d, None),
        "red" => voting_barrier(d),
        kind => block_barrier(d, d.operands(), kind == "sync"),
    }
}

fn block_barrier(d: &mut Decoder, operands: &[Operand], waits: bool) -> Decoded {
    if waits && operands == [Operand::Integer(0)] {
        d.emit_effect(Effect::SyncThreads);
        return Ok(());
    }
    let id = d.read(operands.first().ok_or(Unsupported::Instruction)?)?;
    let threads = operands.get(1).map(|threads| d.read(threads)).transpose()?;
    d.emit_control(Control::Barrier { id, threads, waits });
    Ok(())
}

fn voting_barrier(d: &mut Decoder) -> Decoded {
    let [result, barrier @ .., vote] = d.operands() else {
        return Err(Unsupported::Instruction);
    };
    let (vote, ty) = (d.predicate_of(vote)?, d.required()?);
    d.emit(Box::new(move |lanes, _, mask| {
        lanes.votes.yes += (lanes.registers.test(vote) & mask).count_ones();
        lanes.votes.all += mask.count_ones();
        Ok(())
    }));
    block_barrier(d, barrier, true)?;
    let outcome: fn(u32, u32) -> u32 = match d.one_of(&["popc", "and", "or"]) {
        Some("and") => |yes, all| (yes == all).into(),
        Some("or") => |yes, _| (yes > 0).into(),
        _ => |yes, _| yes,
    };
    let result = d.destination(result, ty)?;
    d.emit(Box::new(move |lanes, _, mask| {
        let outcome = outcome(lanes.tally.yes, lanes.tally.all);
        lanes_of(mask).for_each(|lane| lanes.registers.set(result, lane, outcome.into()));
        Ok(())
    }));
    Ok(())
}

pub fn active_mask(d: &mut Decoder) -> Decoded {
    d.flag("b32");
    let result: Reg<u32> = d.output()?;
    d.emit(Box::new(move |lanes, _, mask| {
        lanes.registers.write(result, mask, [mask; LANES]);
        Ok(())
    }));
    Ok(())
}

/// Offers the instruction's first input, and takes its `.sync`.
fn offer(d: &mut Decoder, ty: Type) -> Decoded {
    let syncs = d.flag("sync");
    d.require(syncs)?;
    let value = if ty == Type::Pred {
        let (truth, value) = (d.predicate(1)?, d.scratch(Width::Narrow));
        let choices = [1u32, 0].map(|choice| d.constant(choice).slot());
        d.select::<u32>(value, truth, choices);
        value
    } else {
        d.source(d.operand(1)?, ty.width())?
    };
    with_word!(ty, T => d.emit(vectorised(
        #[inline(always)]
        move |lanes, _, mask| {
            let values = lanes.registers.row(Reg::<T>::new(value));
            lanes.exchange = blend(mask, &by_lane(|lane| values[lane] as _), &lanes.exchange);
            Ok(())
        }
    )));
    Ok(())
}

/// Waits for the lanes that the last operand names.
fn meet(d: &mut Decoder, exchange: Option<Action>) -> Decoded {
    let members = d.read(d.operands().last().ok_or(Unsupported::Instruction)?)?;
    d.emit_control(Control::WarpSync { members, exchange });
    Ok(())
}

/// The result, and the predicate that may follow it after a `|`.
fn results(d: &mut Decoder) -> Decoded<(Reg<u32>, Predicate)> {
    let (result, flag) = match d.operand(0)? {
        Operand::List(both) if both.len() == 2 => (&both[0], &both[1]),
        result => (result, &Operand::Discard),
    };
    Ok((
        Reg::new(d.destination(result, Type::U32)?),
        d.predicate_destination(flag)?,
    ))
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
    mode: impl Fn(u32, u32, u32, u32) -> (u32, bool) + Send + Sync + 'static,
) -> Decoded {
    let ty = d.required()?;
    offer(d, ty)?;
    let (choices, bounds) = (d.input::<u32>(2)?, d.input::<u32>(3)?);
    let numbers = Reg::<u32>::new(d.invariant(Width::Narrow, Invariant::Lane));
    let (result, in_range) = results(d)?;
    let exchange = vectorised(
        #[inline(always)]
        move |lanes, _, mask| {
            let (choices, bounds) = (lanes.registers.row(choices), lanes.registers.row(bounds));
            let numbers = lanes.registers.row(numbers);
            // A lane with no source reads its own value, and is marked by 32 more.
            let sources: [u32; LANES] = by_lane(
                #[inline(always)]
                |lane| {
                    let (own, segment) = (numbers[lane], bounds[lane] >> 8 & 31);
                    let edge = own & segment | bounds[lane] & 31 & !segment;
                    let (source, exists) = mode(own, choices[lane] & 31, segment, edge);
                    if exists { source } else { own + 32 }
                },
            );
            // A lane that is not there gives zero, as on an H200.
            let offered = blend(
                lanes.present,
                &by_lane(|lane| lanes.exchange[lane] as u32),
                &[0; LANES],
            );
            let values = by_lane(|lane| offered[sources[lane] as usize % LANES]);
            lanes.registers.write(result, mask, values);
            lanes
                .registers
                .assign(in_range, mask, mask_where(|lane| sources[lane] < 32));
            Ok(())
        },
    );
    meet(d, Some(exchange))
}

/// Calls `visit` with each set of lanes of the mask that named the same members, and those members.
fn each_group(lanes: &mut Lanes, mask: Mask, mut visit: impl FnMut(&mut Lanes, Mask, Mask)) {
    let mut rest = mask;
    while let Some(first) = lanes_of(rest).next() {
        let members = lanes.members[first];
        let group = rest & mask_where(|lane| lanes.members[lane] == members);
        visit(lanes, group, members & lanes.present);
        rest &= !group;
    }
}

/// Emits a meeting that gives all the lanes of a group the same result.
fn agree(
    d: &mut Decoder,
    ty: Type,
    decide: impl Fn(&[u64; LANES], Mask) -> u32 + Send + Sync + 'static,
) -> Decoded {
    let (result, flag) = match ty {
        Type::Pred => (d.temporary(), d.predicate_destination(d.operand(0)?)?),
        _ => results(d)?,
    };
    let exchange: Action = Box::new(move |lanes, _, mask| {
        each_group(lanes, mask, |lanes, group, members| {
            let outcome = decide(&lanes.exchange, members);
            lanes.registers.write(result, group, [outcome; LANES]);
            lanes
                .registers
                .assign(flag, group, if outcome == 0 { 0 } else { group });
        });
        Ok(())
    });
    meet(d, Some(exchange))
}

pub fn vote(d: &mut Decoder) -> Decoded {
    let outcome: fn(Mask, Mask) -> u32 = match d.one_of(&["all", "any", "uni", "ballot"]) {
        Some("all") => |yes, members| (yes == members).into(),
        Some("uni") => |yes, members| (yes == members || yes == 0).into(),
        _ => |yes, _| yes,
    };
    let ty = d.required()?;
    offer(d, Type::Pred)?;
    agree(d, ty, move |votes, members| {
        outcome(members & mask_where(|lane| votes[lane] != 0), members)
    })
}

pub fn matching(d: &mut Decoder) -> Decoded {
    let (mode, ty) = (d.one_of(&["any", "all"]), d.required()?);
    offer(d, ty)?;
    if mode == Some("all") {
        return agree(d, Type::U32, |values, members| {
            let mut values = lanes_of(members).map(|lane| values[lane]);
            let first = values.next();
            if values.all(|value| Some(value) == first) {
                members
            } else {
                0
            }
        });
    }
    let result: Reg<u32> = d.output()?;
    let exchange: Action = Box::new(move |lanes, _, mask| {
        let alike = |lane: usize| mask_where(|other| lanes.exchange[other] == lanes.exchange[lane]);
        let peers = by_lane(|lane| alike(lane) & lanes.members[lane] & lanes.present);
        lanes.registers.write(result, mask, peers);
        Ok(())
    });
    meet(d, Some(exchange))
}

pub fn reduce(d: &mut Decoder) -> Decoded {
    let (operation, ty): (Operation, Type) = (d.required()?, d.required()?);
    d.require(ty.is_integer())?;
    offer(d, ty)?;
    agree(d, ty, move |values, members| {
        let values = lanes_of(members).map(|lane| values[lane]);
        values
            .reduce(|a, b| operation.on_integers(ty, a, [b, 0]))
            .unwrap_or(0) as u32
    })
}
