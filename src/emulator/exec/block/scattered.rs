//! An access with no route. It is checked in every lane, against one window after another, and a
//! thread that is in none is stopped.

use super::Block;
use super::telling::Offsets;
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::movers::{Spread, Survey};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::window::{Recent, Surveyed, Window};
use crate::emulator::ir::{AccessKind, Row, Space};
use crate::emulator::simd::{CACHE_LINE, LANES, by_lane, prefetch};

/// How far a survey looks to each side of its first thread, so that offsets fit 32 bits.
const SURVEY_REACH: u64 = 1 << 29;
/// The most bytes for each thread that are fetched ahead of a scattered access.
const LONGEST_STRETCH: u64 = 256;

impl Block {
    /// Where each thread walks its own short stretch of a large buffer, as with the rows of a sparse
    /// matrix, each step waits for lines that are far apart. So all of them are asked for at the first.
    #[inline(always)]
    pub(super) fn fetch_stretches(&self, address: u32, window: &Window, recent: &mut Recent) {
        if !window.is_large() || window.space != Space::Global {
            return;
        }
        let (lowest, highest) = (self.path.lanes.lowest(), self.path.lanes.highest());
        let offset = |thread| (self.registers.at(address).get(thread)).wrapping_sub(window.base);
        let (start, end, fetched) = (
            offset(lowest),
            offset(highest),
            &mut recent.fetched[window.recent],
        );
        if end > *fetched
            && end < window.len
            && end.wrapping_sub(start) <= (highest - lowest) as u64 * LONGEST_STRETCH
        {
            let lines = (start.max(*fetched)..end).step_by(CACHE_LINE);
            lines.for_each(|it| prefetch(window.host.wrapping_add(it as usize)));
            *fetched = end;
        }
    }

    #[inline(never)]
    pub(super) fn by_survey(&mut self, op: &Transfer, cx: &mut Context) {
        let (slot, mut rest) = (*self.registers.at(op.address), self.path.lanes);
        // A request that spans shared arrays is heard as one, since it is one to the banks.
        let (mut heard, mut shared) = (None::<Lanes>, None);
        let mut is_first = true;
        while !rest.is_empty() {
            let (thread, was_first) = (rest.lowest(), std::mem::take(&mut is_first));
            let request = op.request(slot.get(thread));
            let window = match cx.locate(request, &mut self.memory) {
                Ok(window) => window,
                Err(window) => {
                    let first = thread - thread % LANES;
                    let addresses = || Box::new(by_lane(|it| op.address(slot.get(first + it))));
                    let trap = self.trap(thread, |_| cx.explain(request, window));
                    trap.addresses.get_or_insert_with(addresses);
                    rest.set(
                        thread / LANES,
                        rest.mask(thread / LANES) & !(1 << (thread % LANES)),
                    );
                    continue;
                }
            };
            let (survey, start) = survey(op, (slot.row, &rest), (request.address, window), cx);
            rest.remove(&survey.found);
            let part = (!was_first || !rest.is_empty()).then_some(&survey.found);
            cx.space.routes[op.route].surveyed = part.is_none().then(|| Surveyed {
                window,
                epoch: cx.epoch_of(&window),
                is_close: survey.is_close(),
            });
            if !survey.is_close() {
                self.fetch_stretches(op.address, &window, &mut cx.recent);
            }
            let start = window.as_heard(start, &self.memory);
            let addresses = match slot.pattern {
                PatternId::NONE => (start, Offsets::Row(0)),
                _ if cx.observer.is_none() => (start, Offsets::Row(0)),
                id => {
                    let offset = cx.space.patterns.get(id).offsets()[thread];
                    let own = window.as_heard(request.address, &self.memory);
                    let placed = cx.space.patterns.sum(id, window.copies);
                    (own.wrapping_sub(offset as u64), Offsets::Pattern(placed))
                }
            };
            if cx.observer.is_some()
                && op.access.kind == AccessKind::Store
                && !self.tell_before_store(op, &window, addresses, &survey.found, cx)
            {
                return;
            }
            self.perform::<false>(op, survey.spread, window.space, part, cx);
            if cx.observer.is_none() {
                continue;
            }
            if window.space == Space::Shared && part.is_some() {
                let [from, to] = [0, 1].map(|it| cx.space.offsets[it].start::<i32>());
                for thread in survey.found.threads() {
                    // SAFETY: both rows have every thread.
                    unsafe { *to.add(thread) = *from.add(thread) + start as i32 };
                }
                shared
                    .get_or_insert((window, survey.found))
                    .1
                    .add(&survey.found);
                continue;
            }
            self.tell_access(op, &window, addresses, (&survey.found, heard.as_ref()), cx);
            heard.get_or_insert_default().add(&survey.found);
        }
        if let Some((window, shared)) = shared {
            self.tell_access(
                op,
                &window,
                (0, Offsets::Row(1)),
                (&shared, heard.as_ref()),
                cx,
            );
        }
    }
}

/// Finds the threads that are in the window of a good address. Also returns the address of offset 0.
#[inline(always)]
fn survey(
    op: &Transfer,
    (addresses, wanted): (Row, &Lanes),
    (good, window): (u64, Window),
    cx: &Context,
) -> (Survey, u64) {
    let size = u64::from(op.size);
    let start = good - ((good - window.base).min(SURVEY_REACH) & !(size - 1));
    let mut survey = Survey {
        addresses,
        origin: start.wrapping_sub(op.access.offset as u64),
        span: (window.base + window.len - size - start).min(2 * SURVEY_REACH) as u32,
        size: op.size,
        pitch: window.pitch,
        copies: cx.space.patterns.get(window.copies).offsets().as_ptr(),
        wanted,
        found: Lanes::default(),
        spread: Spread {
            host: window.pointer(start),
            offsets: cx.space.offsets[0].start(),
            ..Spread::NONE
        },
    };
    // SAFETY: every row has every warp, and the surveyor was chosen for the address's width.
    unsafe { op.surveyor.run(&mut survey) };
    (survey, start)
}
