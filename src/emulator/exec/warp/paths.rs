//! Chooses which of a warp's paths runs, and notices one that spins.

use std::cmp::Reverse;

use super::{Arrival, Pause, Progress, TURN, Warp};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::registers::Mask;

/// A loop spins if its polls see the same values this many times running.
const SPIN_REPEATS: u32 = 8;
/// The fuel that a turn of a polling loop costs, for spins whose values keep changing.
const POLL_COST: isize = TURN / 2048;

/// Lanes that are at the same op of the same call.
#[derive(Clone, Copy, Default)]
pub struct Path {
    pub pc: usize,
    pub frame: usize,
    pub lanes: Mask,
    pub state: State,
    /// What its polls saw in the last turn of a loop, and for how many turns before that.
    pub seen: u64,
    pub repeats: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Ready,
    /// Ready again in the warp's next turn.
    Yielded(Progress),
    /// At a `_sync` op, waiting for other lanes.
    Syncing,
    /// At a barrier op, waiting for the rest of the warp.
    Arrived(Arrival),
}

impl State {
    fn can_run(self) -> bool {
        matches!(self, Self::Ready | Self::Yielded(_))
    }

    /// The lowest says most about why a warp does not finish.
    pub fn rank(self) -> u8 {
        match self {
            Self::Yielded(_) => 0,
            Self::Syncing => 1,
            Self::Arrived(_) => 2,
            Self::Ready => 3,
        }
    }
}

impl Warp {
    /// Moves lanes from the running path to a parked one.
    pub(super) fn send(&mut self, lanes: Mask, frame: usize, pc: usize, state: State) {
        self.path.lanes &= !lanes;
        self.park(Path {
            pc,
            frame,
            lanes,
            state,
            ..self.path
        });
    }

    /// Parks what is left of the running path at its next op.
    pub(super) fn step_the_rest(&mut self) {
        let Path { pc, frame, .. } = self.path;
        self.send(self.path.lanes, frame, pc + 1, State::Ready);
    }

    pub(super) fn park(&mut self, path: Path) {
        if path.lanes == 0 {
            return;
        }
        let joins = |other: &&mut Path| {
            let alike = other.state == path.state || other.state.can_run() && path.state.can_run();
            (other.pc, other.frame) == (path.pc, path.frame) && alike
        };
        match self.parked.iter_mut().find(joins) {
            Some(other) => {
                other.lanes |= path.lanes;
                other.state = path.state;
            }
            None => self.parked.push(path),
        }
    }

    /// Makes the earliest ready path the running one, or says why none can run.
    pub(super) fn choose_path(&mut self, context: &Context) -> Option<Pause> {
        let ready = (self.parked.iter().enumerate()).filter(|(_, path)| path.state == State::Ready);
        let earliest =
            ready.min_by_key(|(_, path)| (Reverse(self.frames.depth(path.frame)), path.pc));
        let Some((index, _)) = earliest else {
            return Some(self.pause());
        };
        self.path = self.parked.swap_remove(index);
        let Path { pc, frame, .. } = self.path;
        self.frames.switch_to(frame, &mut self.lanes);
        let ahead = self.parked.iter();
        let ahead =
            ahead.filter(|path| path.frame == frame && path.pc > pc && path.state.can_run());
        self.limit = (ahead.map(|path| path.pc).min()).unwrap_or(context.grid.code.ops.len());
        None
    }

    fn pause(&mut self) -> Pause {
        let yields = self.parked.iter().filter_map(|path| match path.state {
            State::Yielded(progress) => Some(progress),
            _ => None,
        });
        if let Some(progress) = yields.max() {
            return Pause::Yielded(progress);
        }
        match self.parked.first().map(|path| path.state) {
            None => Pause::Finished,
            Some(state @ State::Arrived(arrival))
                if self.parked.iter().all(|path| path.state == state) =>
            {
                for path in &mut self.parked {
                    (path.pc, path.state) = (path.pc + 1, State::Ready);
                }
                self.arrival = arrival;
                Pause::Barrier
            }
            Some(_) => Pause::Deadlocked,
        }
    }

    /// Starts the next turn of a warp that yielded.
    pub fn resume(&mut self) {
        self.fuel = TURN;
        for path in &mut self.parked {
            if path.state.can_run() {
                path.state = State::Ready;
            }
        }
    }

    /// Whether lanes that jump may go straight on. Only a jump back can make them yield.
    #[inline(always)]
    pub(super) fn state_after_jump(
        &mut self,
        pc: usize,
        target: usize,
        context: &Context,
    ) -> State {
        if target > pc {
            return State::Ready;
        }
        self.fuel -= (pc - target + 1) as isize;
        if self.fuel > 0 && !self.lanes.polls.any && target != pc && !context.grid.must_stop() {
            return State::Ready;
        }
        self.judge_loop(target == pc, context)
    }

    fn judge_loop(&mut self, is_empty: bool, context: &Context) -> State {
        let polls = std::mem::take(&mut self.lanes.polls);
        if is_empty {
            return State::Yielded(Progress::Stuck);
        }
        if !polls.any || context.grid.must_stop() {
            return State::Yielded(Progress::Working);
        }
        self.fuel -= POLL_COST;
        let path = &mut self.path;
        if polls.seen != 0 {
            let repeated = std::mem::replace(&mut path.seen, polls.seen) == polls.seen;
            path.repeats = if repeated {
                path.repeats.saturating_add(1)
            } else {
                0
            };
            if path.repeats >= SPIN_REPEATS {
                let just_began = path.repeats == SPIN_REPEATS;
                return State::Yielded(if just_began {
                    Progress::Waiting
                } else {
                    Progress::Stuck
                });
            }
        }
        if self.fuel > 0 {
            return State::Ready;
        }
        // The other paths get a full turn, or each would yield at its first jump back.
        self.fuel = TURN;
        State::Yielded(Progress::Waiting)
    }
}
