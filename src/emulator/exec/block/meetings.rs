//! The meetings of a warp's lanes, at a `__syncwarp`, a shuffle, a vote or the like.
//!
//! Lanes that all come together exchange values at once. Otherwise each leaves its offer, and gets
//! its result when all whom it names have come, which need not be at the same instruction.

use super::Block;
use super::paths::{Path, State};
use crate::emulator::exec::code::Op;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::ir::{Collective, Exchange, Instruction, Operands, Operation, Row};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{LANES, Mask, by_lane, first_lane, lanes_of, mask_where};

/// What each thread that waits at a meeting brought to it.
#[derive(Default)]
pub struct Offers {
    members: Vec<Mask>,
    narrow: Vec<u32>,
    wide: Vec<u64>,
}

/// Rows with every warp of the block.
struct Meeting<'a> {
    members: Row,
    offers: (Row, Width),
    present: &'a Lanes,
}

impl Meeting<'_> {
    #[inline(always)]
    fn members(&self, thread: usize) -> Mask {
        // SAFETY: the row is narrow.
        unsafe { self.members.get(Width::Narrow, thread) as Mask }
    }

    fn offers(&self, warp: usize) -> [u64; LANES] {
        // SAFETY: the row has this width.
        let each = |width| by_lane(|lane| unsafe { self.offers.0.get(width, warp * LANES + lane) });
        match self.offers.1 {
            Width::Predicate => each(Width::Predicate),
            Width::Narrow => each(Width::Narrow),
            Width::Wide => each(Width::Wide),
        }
    }
}

fn row_of<T>(words: &[T]) -> Row {
    let words = words.as_ptr().cast();
    Row { base: 0, words }
}

impl Block {
    /// Brings the running path to a meeting. Returns true if all whom it names came with it.
    pub(super) fn meet(&mut self, instruction: &Instruction, cx: &mut Context) -> bool {
        let members = *self.registers.of(instruction.inputs[0]);
        let offer = *self
            .registers
            .of(*instruction.inputs.get(1).unwrap_or(&instruction.inputs[0]));
        let present = self.path.lanes;
        let lacks_someone = |(warp, mask): (usize, Mask)| {
            let absent = self.live.mask(warp) & !mask;
            absent != 0
                && lanes_of(mask).any(|it| members.get(warp * LANES + it) as Mask & absent != 0)
        };
        if self.parked.is_empty() || !present.by_warp().any(lacks_someone) {
            let meeting = Meeting {
                members: members.row,
                offers: (offer.row, offer.width),
                present: &present,
            };
            self.announce(&meeting, cx);
            self.exchange(instruction, &meeting, cx);
            return true;
        }
        let (offers, lanes) = (&mut self.offers, cx.space.gang.warps() * LANES);
        offers.members.resize(lanes, 0);
        offers.narrow.resize(lanes, 0);
        offers.wide.resize(lanes, 0);
        for thread in present.threads() {
            offers.members[thread] = members.get(thread) as Mask;
            offers.wide[thread] = offer.get(thread);
            offers.narrow[thread] = offer.get(thread) as u32;
        }
        self.park_all(self.path.pc, State::Syncing);
        self.release_meetings(cx);
        false
    }

    pub(super) fn collective(
        &mut self,
        work: &Collective,
        instruction: &Instruction,
        cx: &Context,
    ) {
        let count = instruction.results.len();
        let (mut inputs, mut results) =
            (Vec::new(), vec![[0; LANES]; count * cx.space.gang.warps()]);
        for warp in lanes_of(self.path.lanes.warps()) {
            let slots = instruction.inputs.iter().map(|&it| self.registers.of(it));
            inputs.clear();
            inputs.extend(slots.map(|slot| by_lane(|lane| slot.get(warp * LANES + lane))));
            work.run(&inputs, &mut results[warp * count..][..count]);
        }
        for (index, &result) in instruction.results.iter().enumerate() {
            self.write_each(result, cx, |_, thread| {
                results[thread / LANES * count + index][thread % LANES]
            });
        }
    }

    /// Gives the running path its results.
    fn exchange(&mut self, instruction: &Instruction, meeting: &Meeting, cx: &Context) {
        let Operation::Meet(Some(exchange)) = &instruction.operation else {
            return;
        };
        let (result, words) = (
            instruction.results[0].index,
            cx.space.results[1].start::<u8>(),
        );
        if let Exchange::Shuffle(shuffle) = exchange {
            if cx.observer.is_some() {
                self.follow_shuffle(instruction, meeting.present, |it| meeting.members(it), cx);
            }
            let sources = &raw const self.registers.of(instruction.inputs[2]).row;
            let inputs = [&raw const meeting.offers.0, sources, sources, sources];
            if self.path.lanes == *meeting.present {
                return self.write_rows(result, shuffle, inputs, cx);
            }
            let mut operands = Operands {
                result: words,
                inputs,
                warps: self.path.lanes.warps(),
                lanes: meeting.present.masks(),
            };
            // SAFETY: the rows are narrow, and the spare one is wide.
            unsafe { shuffle.run(&mut operands) };
        } else {
            for (warp, mask) in self.path.lanes.by_warp() {
                // SAFETY: the spare row has every warp.
                let results = unsafe { &mut *words.cast::<[u32; LANES]>().add(warp) };
                decide(exchange, meeting, (warp, mask), results);
            }
        }
        self.write_row(result, Row { base: 0, words }, cx);
    }

    /// Tells the observer of each group among the lanes that are present.
    fn announce(&self, meeting: &Meeting, cx: &mut Context) {
        if cx.observer.is_none() {
            return;
        }
        let (mut rest, at) = (*meeting.present, self.here(cx));
        while !rest.is_empty() {
            let before = rest;
            let groups = rest.take(|warp| {
                let first = first_lane(before.mask(warp));
                meeting.members(warp * LANES + first) | 1 << first
            });
            cx.tell(|observer| observer.warp_sync(at, &groups));
        }
    }

    /// Lets go each group whose lanes are all at meetings.
    pub(super) fn release_meetings(&mut self, cx: &mut Context) {
        let mut waiting = Lanes::default();
        let syncing = self.parked.iter().filter(|it| it.state == State::Syncing);
        syncing.for_each(|path| waiting.add(&path.lanes));
        if waiting.is_empty() {
            return;
        }
        let (offers, running) = (std::mem::take(&mut self.offers), self.path);
        let released = { waiting }.take(|warp| {
            let group = |lane: usize| offers.members[warp * LANES + lane] & self.live.mask(warp);
            let complete = lanes_of(waiting.mask(warp)).filter(|&lane| {
                group(lane) & !waiting.mask(warp) == 0
                    && lanes_of(group(lane)).all(|other| group(other) == group(lane))
            });
            complete.fold(0, |lanes, lane| lanes | 1 << lane)
        });
        let mut meeting = Meeting {
            members: row_of(&offers.members),
            offers: (row_of(&offers.wide), Width::Wide),
            present: &released,
        };
        let mut announced = false;
        for mut path in std::mem::take(&mut self.parked) {
            let lanes = path.lanes.take(|warp| released.mask(warp));
            self.path = Path { lanes, ..path };
            self.send(&path.lanes, path.frame, path.pc, path.state);
            if !lanes.is_empty()
                && let Op::Other(instruction) = &cx.grid.code.ops[path.pc]
            {
                if !std::mem::replace(&mut announced, true) {
                    self.announce(&meeting, cx);
                }
                meeting.offers = match instruction.inputs.get(1).map(|it| it.width) {
                    Some(Width::Wide) => (row_of(&offers.wide), Width::Wide),
                    _ => (row_of(&offers.narrow), Width::Narrow),
                };
                self.frames
                    .switch_to(path.frame, &mut self.registers, &mut self.memory.frame);
                self.protect_all(path.pc, cx);
                self.exchange(instruction, &meeting, cx);
                self.park_all(path.pc + 1, State::Ready);
            }
        }
        (self.offers, self.path) = (offers, running);
    }
}

/// The results of a warp's lanes, for an exchange that is not a shuffle.
fn decide(
    exchange: &Exchange,
    meeting: &Meeting,
    (warp, mut rest): (usize, Mask),
    results: &mut [u32; LANES],
) {
    let (offers, present) = (meeting.offers(warp), meeting.present.mask(warp));
    let members = by_lane(|lane| meeting.members(warp * LANES + lane));
    while rest != 0 {
        let first = first_lane(rest);
        let mut group = mask_where(|lane| members[lane] == members[first]);
        let outcome = if let Exchange::Agree(decide) = exchange {
            decide(&offers, members[first] & present)
        } else {
            let peers = mask_where(|lane| offers[lane] == offers[first]);
            group &= peers;
            peers & members[first] & present
        };
        match rest & group {
            Mask::MAX => *results = [outcome; LANES],
            lanes => lanes_of(lanes).for_each(|lane| results[lane] = outcome),
        }
        rest &= !group;
    }
}
