//! Runs one warp: the interpreter's loop.
//!
//! Lanes that branch apart become separate paths. The path that is earliest in the code runs, and
//! joins any other that it catches up with; lowering orders the code so that this is as soon as
//! possible. A path that spins gives way to the others, which is what lets a lock work in a warp.

mod control;
mod paths;

use std::hash::{Hash, Hasher};

use super::code::{Effect, run_in_registers};
use super::context::{Context, Lanes};
use super::fault::Trap;
use super::frames::{Frames, ROOT};
use super::observer::{At, run_observed};
use super::registers::{ALL_LANES, LANES, Mask, first_lane};
use super::{Fault, FaultKind, coordinates};
use paths::{Path, State};

/// About how many instructions a warp runs before the others get a turn.
const TURN: isize = 1 << 22;

/// Why a warp stopped running.
#[derive(Clone, Copy)]
pub enum Pause {
    Finished,
    /// It is at the barrier in [`Warp::arrival`].
    Barrier,
    /// It can go on, but lets the others run first.
    Yielded(Progress),
    /// Its lanes wait for each other at different instructions.
    Deadlocked,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrival {
    pub barrier: u32,
    pub threads: Option<u32>,
    pub waits: bool,
}

impl Arrival {
    const SYNC_THREADS: Self = Self {
        barrier: 0,
        threads: None,
        waits: true,
    };
}

/// How a turn that ended in a yield went, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// It only saw again what it had seen before.
    Stuck,
    /// It worked, and then began to spin.
    Waiting,
    Working,
}

pub struct Warp {
    pub lanes: Lanes,
    pub arrival: Arrival,
    frames: Frames,
    /// The running path. It has no lanes when another must be chosen.
    path: Path,
    parked: Vec<Path>,
    /// The op at which the running path may meet a parked one.
    limit: usize,
    /// The lanes that have not exited.
    live: Mask,
    fuel: isize,
}

impl Warp {
    pub fn new(index: u32, context: &mut Context) -> Self {
        let mut lanes = Lanes {
            warp: index,
            ..Lanes::default()
        };
        let frames = Frames::new(&mut lanes, context);
        for action in &context.grid.code.prologue {
            run_in_registers(action, &mut lanes, context, ALL_LANES);
        }
        Self {
            frames,
            lanes,
            arrival: Arrival::SYNC_THREADS,
            path: Path::default(),
            parked: Vec::new(),
            limit: 0,
            live: 0,
            fuel: 0,
        }
    }

    /// Readies a new or finished warp for the context's block.
    pub fn start(&mut self, context: &Context) {
        let grid = context.grid;
        let threads = grid.threads_per_block - self.lanes.warp * LANES as u32;
        self.live = Mask::MAX >> (LANES as u32).saturating_sub(threads);
        self.path = Path {
            lanes: self.live,
            ..Path::default()
        };
        (self.limit, self.fuel) = (grid.code.ops.len(), TURN);
        self.frames.switch_to(ROOT, &mut self.lanes);
        self.lanes.frame.end = grid.code.routines[0].frame_bytes;
        for &(slot, invariant) in &grid.block_invariants {
            invariant.fill(slot, &mut self.lanes, context);
        }
    }

    #[inline(always)]
    pub fn run<const OBSERVED: bool>(&mut self, context: &mut Context) -> Pause {
        loop {
            if self.path.lanes == 0
                && let Some(pause) = self.choose_path(context)
            {
                return pause;
            }
            if let Some(pause) = self.follow_path::<OBSERVED>(context) {
                return pause;
            }
        }
    }

    /// Runs the current path until it splits, waits, ends or may have met another.
    #[inline(always)]
    fn follow_path<const OBSERVED: bool>(&mut self, context: &mut Context) -> Option<Pause> {
        let code = context.grid.code;
        let ops = &code.ops[..self.limit];
        let (mut pc, mask) = (self.path.pc, self.path.lanes);
        while let Some(op) = ops.get(pc) {
            if OBSERVED && code.sites[pc].starts_instruction {
                let at = self.at(self.path.frame, pc, context);
                context.tell(|observer| observer.step(at, mask));
            }
            let active = match op.guard {
                None => mask,
                Some(guard) => mask & self.lanes.registers.test(guard),
            };
            if active == 0 {
                pc += 1;
            } else if let Effect::Run(action) = &op.effect {
                let outcome = if OBSERVED && code.sites[pc].event.is_some() {
                    let at = self.at(self.path.frame, pc, context);
                    run_observed(action, at, &mut self.lanes, context, active)
                } else {
                    action(&mut self.lanes, context, active)
                };
                if let Err(trap) = outcome {
                    self.path.pc = pc;
                    self.trap(*trap, context);
                    self.step_the_rest();
                    return None;
                }
                pc += 1;
            } else if let Effect::Branch(target) = op.effect {
                let state = self.state_after_jump(pc, target, context);
                if active != mask || state != State::Ready {
                    self.path.pc = pc;
                    self.send(active, self.path.frame, target, state);
                    if target > pc && self.path.lanes != 0 {
                        // The lanes that stay are still the earliest.
                        (self.path.pc, self.limit) = (pc + 1, self.limit.min(target));
                    } else {
                        self.step_the_rest();
                    }
                    return None;
                }
                pc = target;
            } else if let Effect::Control(control) = &op.effect {
                self.path.pc = pc;
                return self.control::<OBSERVED>(control, active, context);
            } else {
                self.path.pc = pc;
                return self.arrive::<OBSERVED>(Arrival::SYNC_THREADS, active, context);
            }
        }
        self.path.pc = pc;
        self.send(mask, self.path.frame, pc, State::Ready);
        None
    }

    fn at<'a>(&self, frame: usize, pc: usize, context: &Context<'a>) -> At<'a> {
        let sites = &context.grid.code.sites;
        let mut location = sites[pc].location.as_ref();
        if frame != ROOT && location.is_none_or(|here| here.in_library) {
            let mut callers =
                (self.frames.calls(frame)).filter_map(|op| sites[op].location.as_ref());
            location = callers.find(|call| !call.in_library).or(location);
        }
        At {
            block: context.block,
            warp: self.lanes.warp,
            site: pc,
            location,
        }
    }

    /// Stops lanes of the running path at its current op.
    #[cold]
    fn trap(&mut self, trap: Trap, context: &mut Context) {
        let path = Path {
            lanes: trap.lanes,
            ..self.path
        };
        self.report(path, trap.kind, context);
        self.retire(trap.lanes, context);
    }

    fn report(&self, path: Path, kind: FaultKind, context: &mut Context) {
        let at = self.at(path.frame, path.pc, context);
        context.tell(|observer| observer.fault(at, path.lanes, &kind));
        let launch = context.grid.launch;
        context.grid.record(Fault {
            kind,
            kernel: launch.kernel.name().into(),
            location: at.location.cloned(),
            block: context.block_coordinates,
            thread: coordinates(self.lanes.thread(first_lane(path.lanes)), launch.block),
            threads: path.lanes.count_ones().into(),
            counted_all: false,
        });
    }

    /// Reports where this paused warp is: its yielded paths if it has any, or else those that wait.
    pub fn report_position(&self, kind: &FaultKind, context: &mut Context) {
        let paths = || self.parked.iter().chain([&self.path]);
        let telling = paths().filter(|path| path.lanes != 0);
        let Some(&(mut path)) = telling.min_by_key(|path| (path.state.rank(), path.pc)) else {
            return;
        };
        if path.state == State::Ready && path.pc > 0 {
            // It has been moved past the barrier that it waits at.
            path.pc -= 1;
        }
        self.report(path, kind.clone(), context);
    }

    pub fn waits_for_own_lanes(&self) -> bool {
        self.parked.iter().any(|path| path.state == State::Syncing)
    }

    /// Feeds in everything that a spinning warp could be changing.
    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.lanes.registers.hash(hasher);
        self.frames.hash(hasher);
        for path in &self.parked {
            (path.pc, path.lanes, path.seen).hash(hasher);
        }
    }
}
