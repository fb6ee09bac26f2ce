//! Runs a whole block, or a gang of small ones: the interpreter's loop.
//!
//! Threads that branch apart become separate paths. The path that is earliest in the code runs, and
//! joins any other that it catches up with; lowering orders the code so that this is as soon as
//! possible. An instruction skips the warps that have no thread on its path. A path that spins gives
//! way to the others, which is what lets a lock work.

mod barriers;
mod calls;
mod compute;
mod copies;
mod driver;
mod meetings;
mod packing;
mod paths;
mod planning;
mod queries;
mod recording;
mod regions;
mod runtime;
mod scattered;
mod strays;
mod telling;
mod tensor;
mod texels;
mod transfer;
mod traps;

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::FaultKind;
use super::code::Op;
use super::context::Context;
use super::lanes::Lanes;
use super::observer::{At, Steps};
use super::pattern::PatternId;
use super::prefetcher::Prefetcher;
use super::registers::Registers;
use super::replay::Recorder;
use super::window::OwnMemory;
use crate::emulator::ir::{Callee, Instruction, Operation, Stop};
use crate::emulator::simd::{Compiled, Isa, LANES, Loop, Mask, Vectors};
use barriers::Barriers;
use calls::Frames;
use compute::Worked;
use copies::Flights;
use meetings::Offers;
use packing::Packings;
use paths::{Path, Polls, State};
use strays::Taint;

/// About how many instructions a block runs before the others get a turn.
const TURN: isize = 1 << 22;
/// The kernel's own frame.
const ROOT: usize = 0;

/// How a turn that ended in a yield went, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Headway {
    /// It only saw again what it had seen before.
    Stuck,
    /// It worked, and then began to spin.
    Waiting,
    Working,
}

/// Lanes of a warp that an instruction stopped. It ran to its end for the others.
struct Trap {
    warp: usize,
    lanes: Mask,
    /// What the lowest of those lanes did.
    kind: FaultKind,
    addresses: Option<Box<[u64; LANES]>>,
}

/// One is reused for block after block.
#[derive(Default)]
pub struct Block {
    /// The numbers of the gang's blocks, which lie in one row of the grid.
    pub numbers: Range<u64>,
    coordinates: [u32; 3],
    /// Those of the function that is running.
    registers: Registers,
    frames: Frames,
    memory: OwnMemory,
    /// The running path. It has no threads when another must be chosen.
    path: Path,
    parked: Vec<Path>,
    /// The op at which the running path may meet a parked one.
    limit: usize,
    /// A bit for each register that a parked thread may still read. Empty if there is none.
    protected: Vec<u64>,
    /// The threads that have not exited.
    live: Lanes,
    packings: Packings,
    pub recorder: Recorder,
    fuel: isize,
    polls: Polls,
    prefetcher: Prefetcher,
    barriers: Barriers,
    offers: Offers,
    flights: Flights,
    taints: Vec<Taint>,
    traps: Vec<Trap>,
}

// SAFETY: its pointers lead only to what it and its workspace own, and the two move together.
unsafe impl Send for Block {}

/// A block's turn, with the lifetime of its context hidden.
pub struct Turn {
    block: *mut Block,
    cx: *mut Context<'static>,
    headway: Option<Headway>,
}

/// The interpreter is compiled for each width too, since a set of threads is a vector.
pub fn interpreter(vectors: Vectors) -> Compiled<Turn> {
    struct Interpreter;
    impl Loop<Turn> for Interpreter {
        #[inline(always)]
        unsafe fn run<I: Isa>(&self, turn: &mut Turn) {
            // SAFETY: see `Block::run`.
            turn.headway = unsafe { (*turn.block).take_turn::<I>(&mut *turn.cx) };
        }
    }
    vectors.compile(Interpreter)
}

impl Block {
    /// Readies a new or finished block for a launch.
    pub fn prepare(&mut self, cx: &mut Context) {
        let shared_bytes = cx.grid.shared_bytes * cx.space.gang.blocks;
        self.memory.shared.resize(shared_bytes);
        self.frames
            .switch_to(ROOT, &mut self.registers, &mut self.memory.frame);
        self.enter_routine(0, 0, cx);
        self.path.lanes = cx.space.everyone;
        self.protected.clear();
        self.prefetcher = Prefetcher::default();
        self.run_prologue(cx);
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let memory = self.memory.shared.len() + self.memory.local.bytes();
        memory + self.registers.bytes() + self.frames.bytes + self.packings.bytes()
    }

    pub fn start(&mut self, numbers: Range<u64>, coordinates: [u32; 3], cx: &mut Context) {
        let (grid, blocks) = (cx.grid, (numbers.end - numbers.start) as usize);
        (self.numbers, self.coordinates) = (numbers, coordinates);
        self.clear_shared();
        self.barriers.reset();
        self.flights.clear();
        self.taints.clear();
        self.packings.is_barred = false;
        self.live.copy(&cx.space.everyone);
        if blocks < cx.space.gang.blocks {
            self.live = Lanes::first(blocks * cx.space.gang.threads_per_block());
        }
        self.path.restart(&self.live);
        (self.limit, self.fuel) = (grid.code.ops.len(), TURN);
        self.protected.clear();
        self.frames
            .switch_to(ROOT, &mut self.registers, &mut self.memory.frame);
        self.memory.frame.end = grid.code.form().routines[0].frame_bytes;
        for &(register, invariant) in &grid.block_invariants {
            self.fill(register, invariant, cx);
        }
        cx.tell(|observer| observer.block_start(self.numbers.start));
        if blocks < cx.space.gang.blocks {
            cx.tell(|observer| observer.short_gang(self.numbers.start, &self.live));
        }
    }

    #[inline]
    pub fn clear_shared(&mut self) {
        // The C library fills no bytes with a masked store, which is very slow at a dangling pointer.
        if !self.memory.shared.is_empty() {
            self.memory.shared.fill(0);
        }
    }

    /// Runs until each thread has finished, yielded or waits for one that has. None means finished.
    #[inline]
    pub fn run(&mut self, interpreter: &Compiled<Turn>, cx: &mut Context) -> Option<Headway> {
        cx.enter(&mut self.memory);
        let mut turn = Turn {
            block: self,
            cx: std::ptr::from_mut(cx).cast(),
            headway: None,
        };
        // SAFETY: both pointers are from unique references that outlive the call.
        unsafe { interpreter.run(&mut turn) };
        turn.headway
    }

    #[inline(always)]
    fn take_turn<I: Isa>(&mut self, cx: &mut Context) -> Option<Headway> {
        self.resume();
        loop {
            if !self.path.lanes.is_empty() {
                self.follow_path::<I>(cx);
            } else if self.live.is_empty() {
                cx.tell(|observer| observer.block_end(self.numbers.start));
                return None;
            } else if self.is_packing_over() {
                self.unpack(cx);
            } else if !self.choose_path(cx) && !self.settle_barriers(cx) {
                return Some(self.headway().unwrap_or_else(|| self.report_deadlock(cx)));
            }
        }
    }

    /// Runs the current path until it waits, ends or may have met another.
    #[inline(always)]
    fn follow_path<I: Isa>(&mut self, cx: &mut Context) {
        let (ops, mut pc) = (&cx.grid.code.ops[..], self.path.pc);
        let mut may_be_sparse = !self.parked.is_empty();
        while pc < self.limit {
            if std::mem::take(&mut may_be_sparse) {
                self.pack_if_sparse::<I>(pc, cx);
            }
            if !self.taints.is_empty() {
                self.follow_taints(pc, cx);
            }
            let op = &ops[pc];
            if cx.space.regions.may_start(pc)
                && matches!(op, Op::Compute(_) | Op::Transfer(_) | Op::Branch { .. })
                && let Some(next) = self.run_region::<I>(pc, cx)
            {
                pc = next;
                continue;
            }
            if self.recorder.is_on() {
                self.record(op, cx);
            }
            match op {
                Op::Compute(op) => match self.compute(op, cx) {
                    Worked::OnRows => self.warm(pc, cx),
                    Worked::OnScalars => cx.space.regions.cool(pc),
                },
                &Op::Copy { result, source } => self.copy(result, source, cx),
                Op::Transfer(op) => {
                    self.path.pc = pc;
                    self.warm(pc, cx);
                    self.transfer(op, cx);
                    if !self.traps.is_empty() {
                        return self.finish_op(cx);
                    }
                }
                &Op::Branch { test, flip, target } => {
                    let test = self.registers.at(test);
                    cx.space.regions.reach(pc, self.path.lanes.warps());
                    let next = if test.pattern != PatternId::UNIFORM {
                        may_be_sparse = true;
                        self.branch::<I>((test.row, flip), pc, target, cx)
                    } else if (test.row.base as Mask ^ flip) & 1 == 1 {
                        may_be_sparse = target <= pc && !self.parked.is_empty();
                        self.jump(pc, target, cx)
                    } else {
                        Some(pc + 1)
                    };
                    let Some(next) = next else { return };
                    pc = next;
                    continue;
                }
                &Op::Jump(target) => {
                    let Some(next) = self.jump(pc, target, cx) else {
                        return;
                    };
                    pc = next;
                    continue;
                }
                Op::SyncThreads => {
                    self.path.pc = pc;
                    if !self.sync_threads(cx) {
                        return;
                    }
                }
                Op::Exit => {
                    self.path.pc = pc;
                    return self.exit(cx);
                }
                Op::Steps(sites) => self.tell_steps(sites, cx),
                Op::Probe(instruction) => self.probe(instruction, cx),
                Op::Other(instruction) => {
                    self.path.pc = pc;
                    if !self.other(instruction, cx) || !self.traps.is_empty() {
                        return self.finish_op(cx);
                    }
                }
            }
            pc += 1;
        }
        self.park_all(pc, State::Ready);
    }

    /// Returns whether the running path may go straight on.
    #[inline(never)]
    fn other(&mut self, instruction: &Instruction, cx: &mut Context) -> bool {
        match &instruction.operation {
            &Operation::Fence(ordering, scope) => {
                let _in_order = cx.order();
                let at = self.here(cx);
                cx.tell(|observer| observer.fence(at, &self.path.lanes, ordering, scope));
                self.polls.any = true;
            }
            &Operation::Copies(step) => self.copy_step(step, instruction, cx),
            &Operation::Sample(lookup) => self.sample(lookup, instruction, cx),
            &Operation::Locate(access) => self.locate(access, instruction, cx),
            Operation::Sleep => self.polls.any = true,
            &Operation::Query(query) => self.query(query, instruction, cx),
            &Operation::Alloca(align) => self.alloca(align, instruction, cx),
            Operation::Vote => self.vote(instruction.inputs[0]),
            Operation::Collective(work) => self.collective(work, instruction, cx),
            &Operation::WholeWarp(tile) => self.require_whole_warps(tile, instruction),
            Operation::Meet(_) => return self.meet(instruction, cx),
            &Operation::Barrier { waits } => {
                self.barrier(&instruction.inputs, waits, cx);
                return false;
            }
            Operation::Call(call) => match call.callee {
                Callee::Driver(function) => self.call_driver(function, call, cx),
                _ => {
                    self.call(call, instruction, cx);
                    return false;
                }
            },
            Operation::Return => {
                self.return_to_caller(cx);
                return false;
            }
            Operation::Switch(targets) => {
                self.switch(instruction.inputs[0], targets, cx);
                return false;
            }
            Operation::Stop(stop) => {
                let kind = match stop.clone() {
                    Stop::Trap => FaultKind::Trap,
                    Stop::Unsupported(name) => FaultKind::Unsupported { name },
                };
                self.trap_all(&{ self.path.lanes }, &kind);
            }
            Operation::Copy
            | Operation::Compute(_)
            | Operation::Transfer(_)
            | Operation::Jump(_)
            | Operation::Exit => unreachable!("these have ops of their own"),
        }
        true
    }

    #[inline(always)]
    fn exit(&mut self, cx: &mut Context) {
        if cx.observer.is_some() {
            let at = self.here(cx);
            cx.tell(|observer| observer.exit(at, &self.path.lanes));
        }
        if self.parked.is_empty() && self.path.frame == ROOT && self.barriers.are_closed() {
            (self.live, self.path.lanes) = Default::default();
        } else {
            self.retire(&{ self.path.lanes }, cx);
        }
    }

    /// Ends threads of the running path. Others may have been waiting only for them.
    fn retire(&mut self, lanes: &Lanes, cx: &mut Context) {
        self.live.remove(lanes);
        self.path.lanes.remove(lanes);
        self.frames.unwind(self.path.frame, lanes);
        self.release_meetings(cx);
    }

    #[inline]
    fn steps<'a>(&self, frame: usize, sites: Range<usize>, cx: &Context<'a>) -> Steps<'a> {
        Steps {
            block: self.numbers.start,
            sites,
            caller: (frame != ROOT)
                .then(|| self.users_call(frame, cx))
                .flatten(),
            all: &cx.grid.code.form().sites,
        }
    }

    #[inline]
    fn at<'a>(&self, frame: usize, pc: usize, cx: &Context<'a>) -> At<'a> {
        self.steps(frame, 0..0, cx).at(cx.grid.code.site(pc))
    }

    #[inline]
    fn here<'a>(&self, cx: &Context<'a>) -> At<'a> {
        self.at(self.path.frame, self.path.pc, cx)
    }

    /// Feeds in everything that a spinning thread could be changing.
    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.registers.hash(&self.live, hasher);
        self.frames.hash(&self.live, hasher);
        for path in &self.parked {
            (path.pc, path.lanes, path.seen).hash(hasher);
        }
    }
}
