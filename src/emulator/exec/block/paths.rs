//! Chooses which of a block's paths runs, and notices one that spins.

use std::cmp::Reverse;

use super::{Block, Headway, ROOT, TURN};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::{FaultKind, Wait};
use crate::emulator::ir::{Register, Row};
use crate::emulator::simd::{Isa, LANES, Mask, lanes_of, mask_where};

/// A loop gives way if its polls see the same values this many times running.
const SPIN_REPEATS: u32 = 3;
/// The fuel that a turn of a polling loop costs, for spins whose values keep changing.
const POLL_COST: isize = TURN / 2048;

/// Threads that are at the same op of the same call.
#[derive(Clone, Copy, Default)]
pub struct Path {
    pub pc: usize,
    pub frame: usize,
    pub lanes: Lanes,
    pub state: State,
    /// What its polls saw in the last turn of a loop, and for how many turns before that.
    pub seen: u64,
    pub repeats: u32,
}

impl Path {
    #[inline(always)]
    pub fn restart(&mut self, lanes: &Lanes) {
        (self.pc, self.frame, self.state) = (0, ROOT, State::Ready);
        (self.seen, self.repeats) = (0, 0);
        self.lanes.copy(lanes);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Ready,
    /// Ready again in the block's next turn.
    Yielded(Headway),
    /// At a `_sync` op, waiting for other lanes.
    Syncing,
    /// At a barrier op.
    Arrived(Arrival),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrival {
    pub barrier: u32,
    /// None waits for every warp that has not exited.
    pub threads: Option<u32>,
    pub waits: bool,
}

impl State {
    fn can_run(self) -> bool {
        matches!(self, Self::Ready | Self::Yielded(_))
    }

    /// The lowest says most about why a warp does not finish.
    fn rank(self) -> u8 {
        match self {
            Self::Yielded(_) => 0,
            Self::Syncing => 1,
            Self::Arrived(_) => 2,
            Self::Ready => 3,
        }
    }
}

/// Signs, since the last turn of a loop, that a thread may be waiting for another.
#[derive(Clone, Copy, Default)]
pub struct Polls {
    pub any: bool,
    /// A hash of what its atomic and volatile reads saw, or 0 if there were none.
    seen: u64,
}

impl Polls {
    #[inline]
    pub fn note(&mut self, value: u64) {
        self.seen = (self.seen.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        self.any = true;
    }
}

impl Block {
    /// Parks threads that have been taken from the running path.
    #[inline(always)]
    pub(super) fn send(&mut self, lanes: &Lanes, frame: usize, pc: usize, state: State) {
        if lanes.is_empty() {
            return;
        }
        let joins = |other: &&mut Path| {
            (other.pc, other.frame) == (pc, frame)
                && (other.state == state || other.state.can_run() && state.can_run())
        };
        match self.parked.iter_mut().find(joins) {
            Some(other) => {
                other.lanes.add(lanes);
                other.state = state;
            }
            None => self.parked.push(Path {
                pc,
                frame,
                lanes: *lanes,
                state,
                ..self.path
            }),
        }
    }

    /// Parks what is left of the running path.
    #[inline(always)]
    pub(super) fn park_all(&mut self, pc: usize, state: State) {
        let lanes = std::mem::take(&mut self.path.lanes);
        self.send(&lanes, self.path.frame, pc, state);
    }

    /// Sends every thread to the target. Returns where to go on, or None if the path has yielded.
    #[inline(always)]
    pub(super) fn jump(&mut self, pc: usize, target: usize, cx: &Context) -> Option<usize> {
        match self.state_after_jump(pc, target, cx) {
            State::Ready => return Some(target),
            state => self.park_all(target, state),
        }
        None
    }

    /// As `jump`, for the threads whose predicate is true after the flip.
    #[inline(always)]
    pub(super) fn branch<I: Isa>(
        &mut self,
        (test, flip): (Row, Mask),
        pc: usize,
        target: usize,
        cx: &mut Context,
    ) -> Option<usize> {
        // SAFETY: a predicate's row has a mask for every warp that a block can have.
        let masks = unsafe { &*test.words.cast::<[Mask; LANES]>() };
        let going = self.path.lanes.select::<I>(masks, flip);
        if going.is_empty() {
            return Some(pc + 1);
        }
        let staying = self.path.lanes.select::<I>(masks, !flip);
        if !staying.is_empty() {
            (cx.space.regions).part(pc, going.warps() & staying.warps());
            // Those who are left further on wait, so that the path is still the earliest.
            let (later, waiting, running) = match target > pc {
                true => (target, going, staying),
                false => (pc + 1, staying, going),
            };
            self.path.lanes = running;
            self.wait_at(later, &waiting, cx);
            if target > pc {
                return Some(pc + 1);
            }
        }
        self.jump(pc, target, cx)
    }

    /// Parks threads that have been taken from the running path, at an op that it has yet to reach.
    #[inline(always)]
    pub(super) fn wait_at(&mut self, pc: usize, lanes: &Lanes, cx: &Context) {
        self.send(lanes, self.path.frame, pc, State::Ready);
        self.limit = self.limit.min(pc);
        protect(&mut self.protected, cx.grid.code.live_before(pc));
    }

    pub(super) fn switch(&mut self, selector: Register, targets: &[usize], cx: &Context) {
        let (Path { pc, frame, .. }, selector) = (self.path, *self.registers.of(selector));
        while !self.path.lanes.is_empty() {
            let choice = selector.get(self.path.lanes.lowest());
            let chosen = |warp| mask_where(|lane| selector.get(warp * LANES + lane) == choice);
            let lanes = self.path.lanes.take(chosen);
            if let Some(&target) = targets.get(choice as usize) {
                let state = self.state_after_jump(pc, target, cx);
                self.send(&lanes, frame, target, state);
            } else {
                self.trap_all(&lanes, &FaultKind::Trap);
            }
        }
    }

    /// Makes the earliest ready path the running one, if there is any.
    #[inline(always)]
    pub(super) fn choose_path(&mut self, cx: &Context) -> bool {
        let mut earliest = None;
        for (index, path) in self.parked.iter().enumerate() {
            let place = (Reverse(self.frames.depth(path.frame)), path.pc);
            if path.state == State::Ready && earliest.is_none_or(|(_, best)| place < best) {
                earliest = Some((index, place));
            }
        }
        let Some((index, _)) = earliest else {
            return false;
        };
        self.path = self.parked.swap_remove(index);
        let (Path { pc, frame, .. }, code) = (self.path, cx.grid.code);
        self.frames
            .switch_to(frame, &mut self.registers, &mut self.memory.frame);
        self.limit = self.packings.end().unwrap_or(code.ops.len());
        self.protected.clear();
        let mut protects_all = false;
        for other in &self.parked {
            if other.frame != frame {
                // It may come back to this frame.
                protects_all |= self.frames.depth(other.frame) > self.frames.depth(frame);
                continue;
            }
            protect(&mut self.protected, code.live_before(other.pc));
            if other.pc > pc && other.state.can_run() {
                self.limit = self.limit.min(other.pc);
            }
        }
        if protects_all {
            self.protect_all(pc, cx);
        }
        true
    }

    /// Keeps every register of this op's routine for the threads that do not write it.
    pub(super) fn protect_all(&mut self, pc: usize, cx: &Context) {
        self.protected.clear();
        (self.protected).resize(cx.grid.code.live_before(pc).len(), u64::MAX);
    }

    /// The best that any path which yielded has made.
    pub(super) fn headway(&self) -> Option<Headway> {
        let yields = self.parked.iter().filter_map(|path| match path.state {
            State::Yielded(headway) => Some(headway),
            _ => None,
        });
        yields.max()
    }

    /// Starts the block's next turn.
    #[inline]
    pub(super) fn resume(&mut self) {
        self.fuel = TURN;
        for path in &mut self.parked {
            if path.state.can_run() {
                path.state = State::Ready;
            }
        }
    }

    /// Whether threads that jump may go straight on. Only a jump back can make them yield.
    #[inline(always)]
    fn state_after_jump(&mut self, pc: usize, target: usize, cx: &Context) -> State {
        if target > pc {
            return State::Ready;
        }
        self.fuel -= (pc - target + 1) as isize;
        // An empty loop may have an op that announces it.
        let may_be_empty = pc - target < 2;
        if self.fuel > 0 && !self.polls.any && !may_be_empty && !cx.grid.must_stop() {
            return State::Ready;
        }
        self.judge_loop(cx.grid.code.is_empty_loop(target..pc), cx)
    }

    #[inline(never)]
    fn judge_loop(&mut self, is_empty: bool, cx: &Context) -> State {
        let polls = std::mem::take(&mut self.polls);
        if is_empty {
            return State::Yielded(Headway::Stuck);
        }
        if cx.grid.must_stop() {
            return State::Yielded(Headway::Working);
        }
        let path = &mut self.path;
        if polls.seen != 0 {
            let repeated = std::mem::replace(&mut path.seen, polls.seen) == polls.seen;
            path.repeats = if repeated {
                path.repeats.saturating_add(1)
            } else {
                0
            };
            match path.repeats {
                ..SPIN_REPEATS => {}
                SPIN_REPEATS => return State::Yielded(Headway::Waiting),
                _ => return State::Yielded(Headway::Stuck),
            }
        }
        self.fuel -= if polls.any { POLL_COST } else { 0 };
        if self.fuel > 0 {
            return State::Ready;
        }
        // The other paths get a full turn, or each would yield at its first jump back.
        self.fuel = TURN;
        State::Yielded(if polls.any {
            Headway::Waiting
        } else {
            Headway::Working
        })
    }

    fn warps_where(&self, test: impl Fn(State) -> bool) -> Mask {
        let paths = self.parked.iter().filter(|path| test(path.state));
        paths.fold(0, |warps, path| warps | path.lanes.warps())
    }

    #[cold]
    pub(super) fn report_deadlock(&self, cx: &mut Context) -> Headway {
        let (warps, wait) = match self.warps_where(|state| state == State::Syncing) {
            0 => (self.live.warps(), Wait::Barrier),
            syncing => (syncing, Wait::WarpSync),
        };
        self.report_warps(warps, &FaultKind::Deadlock(wait), cx);
        Headway::Stuck
    }

    /// Reports where the warps that yielded are.
    pub fn report_position(&self, kind: &FaultKind, cx: &mut Context) {
        let yielded = self.warps_where(|state| matches!(state, State::Yielded(_)));
        self.report_warps(yielded, kind, cx);
    }

    /// For each warp: its yielded lanes if it has any, or else those that wait.
    fn report_warps(&self, warps: Mask, kind: &FaultKind, cx: &mut Context) {
        for warp in lanes_of(warps) {
            let own = self.parked.iter().filter(|it| it.lanes.mask(warp) != 0);
            if let Some(path) = own.min_by_key(|path| (path.state.rank(), path.pc)) {
                let at = self.at(path.frame, path.pc, cx);
                self.report(at, (warp, path.lanes.mask(warp)), kind.clone(), cx);
            }
        }
    }
}

#[inline(always)]
fn protect(protected: &mut Vec<u64>, live: &[u64]) {
    for (index, &word) in live.iter().enumerate() {
        match protected.get_mut(index) {
            Some(known) => *known |= word,
            None => protected.push(word),
        }
    }
}
