//! Loads, stores and atomics.
//!
//! An address with a pattern is checked by its two ends, and the range of bases that are good is
//! kept as the instruction's route. Any other is left to `scattered`.

use std::sync::MutexGuard;

use super::Block;
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::local::Stage;
use crate::emulator::exec::movers::{Move, Spread};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::prefetcher::LINES_PER_LOOP;
use crate::emulator::exec::window::{Request, Route};
use crate::emulator::ir::{AccessKind, Addressing, Ordering, Row, Space};
use crate::emulator::simd::{CACHE_LINE, Mask};

/// An allocation of this size will have left even the last cache by the time that it is read.
const STREAMED_BYTES: u64 = 16 << 20;

impl Transfer {
    #[inline(always)]
    pub fn results_and_sources(&self) -> (&[u32], &[u32]) {
        self.values[..self.value_count].split_at(self.result_count)
    }

    /// The address for a register's value.
    #[inline(always)]
    pub(super) fn address(&self, value: u64) -> u64 {
        match (
            value.wrapping_add_signed(self.access.offset),
            self.access.addressing,
        ) {
            (address, Addressing::Generic) => address,
            (address, _) => (address as u32).into(),
        }
    }

    #[inline(always)]
    fn is_ordered(&self) -> bool {
        self.access.ordering != Ordering::Weak || self.access.update.is_some()
    }

    /// Keeps other workers out while its bytes are moved, unless it holds them off for all of the op.
    #[inline(always)]
    fn exclude<'a>(&self, cx: &Context<'a>) -> Option<MutexGuard<'a, ()>> {
        let is_seen = self.is_ordered() && self.access.addressing == Addressing::Generic;
        (is_seen && !cx.is_heard_in_order()).then(|| cx.order())
    }

    #[inline(always)]
    pub(super) fn request(&self, value: u64) -> Request {
        Request {
            addressing: self.access.addressing,
            kind: self.access.kind,
            address: self.address(value),
            size: self.size,
        }
    }
}

impl Block {
    #[inline(always)]
    pub(super) fn transfer(&mut self, op: &Transfer, cx: &mut Context) {
        if cx.observer.is_some() && !self.memory.local.is_empty() {
            self.tell_local(op, cx);
        }
        if !op.is_simple {
            self.general_transfer(op, cx);
        } else if !self.by_pattern::<true>(op, cx) {
            self.by_survey(op, cx);
        }
    }

    #[inline(never)]
    fn general_transfer(&mut self, op: &Transfer, cx: &mut Context) {
        if op.access.is_async {
            return self.start_copy(op, cx);
        }
        let _in_order = (op.is_ordered() && cx.is_heard_in_order()).then(|| cx.order());
        if !self.by_pattern::<false>(op, cx) {
            self.by_survey(op, cx);
        }
        if op.polls {
            let values = &op.values[..op.access.elements];
            for slot in [op.address]
                .iter()
                .chain(values)
                .map(|&it| self.registers.at(it))
            {
                match slot.pattern {
                    PatternId::NONE => {
                        let mix = |hash: u64, it| hash.rotate_left(7).wrapping_add(slot.get(it));
                        self.polls.note(self.path.lanes.threads().fold(0, mix));
                    }
                    pattern => self.polls.note(slot.row.base ^ u64::from(pattern.0) << 48),
                }
            }
        }
    }

    /// Whether the op's route now holds for the active lanes, and is safe for the rest of their warps.
    #[inline(always)]
    pub(super) fn has_route(&mut self, op: &Transfer, cx: &mut Context) -> bool {
        let slot = self.registers.at(op.address);
        let now = (self.path.lanes.warps(), cx.space.epoch);
        cx.space.routes[op.route].covers(slot, op.size, now)
            || slot.pattern != PatternId::NONE && self.find_route(op, cx)
    }

    /// Returns false, having done nothing, unless the op has a route.
    #[inline(always)]
    pub(super) fn by_pattern<const SIMPLE: bool>(
        &mut self,
        op: &Transfer,
        cx: &mut Context,
    ) -> bool {
        if !self.has_route(op, cx) {
            return false;
        }
        let base = self.registers.at(op.address).row.base;
        if cx.observer.is_some() && !self.tell_before_route(op, base, cx) {
            return true;
        }
        let route = &mut cx.space.routes[op.route];
        let host = route.host(base);
        if route.is_scalar {
            self.load_scalars::<SIMPLE>(op, host, cx);
        } else {
            if let Some(guess) = route.guess(base) {
                // SAFETY: a route's grain is a pattern's, and the workspace outlives its blocks.
                unsafe { self.prefetcher.want(guess, &(*route.spread.grain).lines) };
            }
            self.prefetcher.advance(LINES_PER_LOOP);
            let spread = Spread {
                host,
                ..route.spread
            };
            let space = route.window.space;
            self.perform::<SIMPLE>(op, spread, space, None, cx);
            self.prefetcher.advance(LINES_PER_LOOP);
        }
        if cx.observer.is_some() {
            self.tell_by_route(op, base, cx);
        }
        true
    }

    #[inline(never)]
    fn find_route(&mut self, op: &Transfer, cx: &mut Context) -> bool {
        let slot = *self.registers.at(op.address);
        let first = op.request(slot.get(self.path.lanes.lowest()));
        let Some(window) = cx.window(first, &mut self.memory) else {
            return false;
        };
        let (pattern, size) = (cx.space.patterns.get(slot.pattern), u64::from(op.size));
        let base = op.address(slot.row.base);
        if (base | pattern.bits as u64) & (size - 1) != 0 || !window.allows(op.access.kind) {
            return false;
        }
        if window.space == Space::Local && !slot.is_uniform() {
            return false;
        }
        // How far the base may move down and up.
        let room = |(least, greatest): (i32, i32)| {
            let [low, high] = [least, greatest].map(|it| base.wrapping_add_signed(it.into()));
            (window.holds(low, size) && window.holds(high, size)).then(|| {
                (
                    (low - window.base) & !(size - 1),
                    window.base + window.len - size - high,
                )
            })
        };
        let (active, whole) = (
            self.path.lanes.warps(),
            room((pattern.least, pattern.greatest)),
        );
        let found = whole.or_else(|| room(pattern.range_of(active)));
        if found.is_none() && !window.holds_active_lanes((base, size), pattern, &self.path.lanes) {
            return false;
        }
        let (down, up) = found.unwrap_or_default();
        let (down, up, step) = match window.space {
            Space::Local if op.size < 4 => (0, 0, op.size),
            Space::Local => (down, up, 4),
            _ => (down, up, op.size),
        };
        let placed = cx.space.patterns.sum(slot.pattern, window.copies);
        let pattern = cx.space.patterns.get(placed);
        let spread = Spread::of(pattern, window.pointer(base.wrapping_sub(down)), step);
        // Lines that are only written, whole, and that nobody looks at before the launch ends.
        let lowest = window.pointer(base.wrapping_add_signed(pattern.least.into()));
        let may_stream = window.len >= STREAMED_BYTES
            && cx.grid.code.is_unordered
            && cx.observer.is_none()
            && (cx.recent.windows.get(window.recent)).is_some_and(|(_, [is_read, _])| !is_read);
        let streams = may_stream
            && lowest.addr().is_multiple_of(CACHE_LINE)
            && pattern.grain().fills_lines(op.size);
        // Other lanes may be active next time.
        let epoch = found.map_or(0, |_| cx.epoch_of(&window));
        let route = &mut cx.space.routes[op.route];
        *route = Route {
            epoch,
            pattern: slot.pattern,
            placed,
            warps: if whole.is_some() { Mask::MAX } else { active },
            low: slot.row.base.wrapping_sub(down),
            span: down + up,
            spread: Spread { streams, ..spread },
            may_stream,
            is_scalar: placed == PatternId::UNIFORM
                && op.access.kind == AccessKind::Load
                && step == op.size,
            guesses: u64::from(window.is_large() && !streams).wrapping_neg(),
            latest: route.latest,
            surveyed: None,
            window,
        };
        true
    }

    #[inline(always)]
    fn load_scalars<const SIMPLE: bool>(&mut self, op: &Transfer, host: *mut u8, cx: &Context) {
        let elements = if SIMPLE { 1 } else { op.access.elements };
        let _in_order = (!SIMPLE).then(|| op.exclude(cx));
        for (element, &result) in op.values[..elements].iter().enumerate() {
            // SAFETY: the bytes were checked.
            let value = unsafe {
                match op.element_bytes {
                    4 => host.cast::<u32>().add(element).read_unaligned().into(),
                    8 => host.cast::<u64>().add(element).read_unaligned(),
                    2 => host.cast::<u16>().add(element).read_unaligned().into(),
                    _ => host.add(element).read().into(),
                }
            };
            self.write(result, value, PatternId::UNIFORM, cx);
        }
    }

    /// Makes a checked access, for the running path or for a part of it.
    #[inline(always)]
    pub(super) fn perform<const SIMPLE: bool>(
        &mut self,
        op: &Transfer,
        spread: Spread,
        space: Space,
        part: Option<&Lanes>,
        cx: &mut Context,
    ) {
        let _in_order = (!SIMPLE && space == Space::Global).then(|| op.exclude(cx));
        let lanes = part.map_or(&raw const self.path.lanes, std::ptr::from_ref);
        let mut work = Move {
            spread,
            lanes,
            sources: [std::ptr::null(); 4],
            results: [std::ptr::null_mut(); 4],
            space,
        };
        if self.recorder.is_on() {
            self.record_move(op, &work, cx);
        }
        if space == Space::Local && op.size > 4 {
            self.perform_by_words(op, &work.spread, part, cx);
        } else if SIMPLE && (op.result_count == 0 || !self.is_protected(op.values[0])) {
            let slot = self.registers.at_mut(op.values[0]);
            (work.sources[0], work.results[0]) = (&slot.row, slot.own);
            // SAFETY: the spread was checked, and the form was verified.
            unsafe { op.mover.run(&mut work) };
            if op.result_count != 0 {
                slot.set_own();
            }
        } else {
            self.perform_any(op, &mut work, part.is_some(), cx);
        }
    }

    #[inline(never)]
    fn perform_by_words(
        &mut self,
        op: &Transfer,
        &spread: &Spread,
        part: Option<&Lanes>,
        cx: &mut Context,
    ) {
        let (vectors, space) = (cx.grid.code.prepared.options.vectors, &mut cx.space);
        let stage = space.stage.take();
        let stage =
            stage.unwrap_or_else(|| Stage::new(vectors, space.gang.warps(), &mut space.patterns));
        let (local, lanes) = (
            (spread, self.memory.local.pitch),
            *part.unwrap_or(&self.path.lanes),
        );
        let staged = stage.spread(op.size, &space.patterns);
        // SAFETY: all of each thread's bytes were checked.
        let exchange = |kind| unsafe { stage.exchange(kind, local, (staged, op.size), &lanes) };
        if op.access.kind != AccessKind::Store {
            exchange(AccessKind::Load);
        }
        // Unlike local memory, the stage has each thread's bytes together.
        self.perform::<false>(op, staged, Space::Param, part, cx);
        if op.access.kind != AccessKind::Load {
            exchange(AccessKind::Store);
        }
        cx.space.stage = Some(stage);
    }

    #[inline(never)]
    fn perform_any(&mut self, op: &Transfer, work: &mut Move, is_part: bool, cx: &Context) {
        let lanes = work.lanes;
        if op.is_used || cx.observer.is_some() {
            work.results[1] = cx.space.results[1].start();
        }
        let (results, sources) = op.results_and_sources();
        for (row, &source) in work.sources.iter_mut().zip(sources) {
            *row = &self.registers.at(source).row;
        }
        let is_merged = |block: &Self, result| is_part || block.is_protected(result);
        for (index, &result) in results.iter().enumerate() {
            work.results[index % 4] = match is_merged(self, result) {
                true => cx.space.results[index % 4].start(),
                false => self.registers.at(result).own,
            };
        }
        // SAFETY: the spread was checked, and the form was verified.
        unsafe { op.mover.run(work) };
        for (&result, words) in results.iter().zip(&work.results) {
            match is_merged(self, result) {
                true => self.merge(
                    result,
                    Row {
                        base: 0,
                        words: *words,
                    },
                    lanes,
                    cx,
                ),
                false => self.registers.at_mut(result).set_own(),
            }
        }
    }
}
