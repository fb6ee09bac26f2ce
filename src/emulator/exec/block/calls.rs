//! A block's calls in progress. Threads that diverge may be in different ones, so they form a tree.

use std::hash::Hasher;
use std::ops::Range;

use super::paths::State;
use super::{Block, Headway, ROOT};
use crate::emulator::exec::FaultKind;
use crate::emulator::exec::code::Op;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::probe::{Caller, Probe};
use crate::emulator::exec::registers::Registers;
use crate::emulator::ir::{Call, Callee, Instruction, MAX_STACK_BYTES, Operation};
use crate::emulator::ptx::Location;
use crate::emulator::simd::{LANES, mask_where};

const MAX_DEPTH: u32 = 8192;
/// Each call has registers for the whole block, so endless recursion must be stopped by size too.
const MAX_REGISTER_BYTES: usize = 256 << 20;

#[derive(Default)]
struct Frame {
    /// The running frame's registers and bytes are in the [`Block`] instead.
    registers: Registers,
    bytes: Range<u32>,
    /// The one that its registers are laid out for.
    routine: Option<usize>,
    /// The calling frame, and its call op.
    caller: Option<(usize, usize)>,
    depth: u32,
    /// The threads that have yet to return.
    lanes: Lanes,
}

pub struct Frames {
    frames: Vec<Frame>,
    unused: Vec<usize>,
    running: usize,
    /// Those of all frames' registers.
    pub bytes: usize,
}

impl Default for Frames {
    fn default() -> Self {
        Self {
            frames: vec![Frame::default()],
            unused: Vec::new(),
            running: ROOT,
            bytes: 0,
        }
    }
}

impl Frames {
    #[inline]
    pub fn depth(&self, frame: usize) -> u32 {
        self.frames[frame].depth
    }

    #[inline]
    pub fn switch_to(&mut self, frame: usize, registers: &mut Registers, bytes: &mut Range<u32>) {
        if frame != self.running {
            for index in [std::mem::replace(&mut self.running, frame), frame] {
                std::mem::swap(&mut self.frames[index].registers, registers);
                std::mem::swap(&mut self.frames[index].bytes, bytes);
            }
        }
    }

    /// Takes threads that exit out of a frame and all of its callers.
    pub fn unwind(&mut self, mut frame: usize, lanes: &Lanes) {
        while let Some((caller, _)) = self.frames[frame].caller {
            self.leave(frame, lanes);
            frame = caller;
        }
    }

    fn leave(&mut self, frame: usize, lanes: &Lanes) {
        self.frames[frame].lanes.remove(lanes);
        if self.frames[frame].lanes.is_empty() {
            self.unused.push(frame);
        }
    }

    /// An unused frame, and for choice one that this routine had lately.
    fn vacant(&mut self, routine: usize) -> usize {
        let suits = |&it: &usize| self.frames[it].routine == Some(routine);
        let recent = self.unused.len().saturating_sub(64);
        match self.unused[recent..].iter().rposition(suits) {
            Some(place) => self.unused.remove(recent + place),
            None if recent > 0 => self.unused.swap_remove(0),
            None => {
                self.frames.push(Frame::default());
                self.frames.len() - 1
            }
        }
    }

    pub fn hash(&self, lanes: &Lanes, hasher: &mut impl Hasher) {
        for frame in &self.frames {
            frame.registers.hash(lanes, hasher);
        }
    }
}

impl Block {
    /// Gives the running frame the registers and the bytes of a routine.
    pub(super) fn enter_routine(&mut self, number: usize, start: u32, cx: &mut Context) {
        let (routine, frames) = (&cx.grid.code.form().routines[number], &mut self.frames);
        if frames.frames[frames.running].routine.replace(number) != Some(number) {
            frames.bytes -= self.registers.bytes();
            self.registers = Registers::new(routine, cx.space.gang.warps());
            frames.bytes += self.registers.bytes();
        }
        self.memory.frame = start..start + routine.frame_bytes;
        (self.memory.local).reserve(
            self.memory.frame.end,
            cx.space.gang.warps(),
            &mut cx.space.patterns,
        );
        for &(register, invariant) in &routine.invariants {
            self.fill(register, invariant, cx);
        }
    }

    pub(super) fn call(&mut self, call: &Call, instruction: &Instruction, cx: &mut Context) {
        if let Callee::Routine(routine) = call.callee {
            let lanes = std::mem::take(&mut self.path.lanes);
            return self.enter(call, routine, &lanes, cx);
        }
        let pointers = *self.registers.of(instruction.inputs[0]);
        while !self.path.lanes.is_empty() {
            let address = pointers.get(self.path.lanes.lowest());
            let alike = |warp| mask_where(|lane| pointers.get(warp * LANES + lane) == address);
            let lanes = self.path.lanes.take(alike);
            match cx.grid.code.form().routines_by_address.get(&address) {
                Some(&routine) => self.enter(call, routine, &lanes, cx),
                None => self.trap_all(&lanes, &FaultKind::BadCall { address }),
            }
        }
    }

    fn enter(&mut self, call: &Call, routine: usize, lanes: &Lanes, cx: &mut Context) {
        let (caller, callee) = (self.path.frame, &cx.grid.code.form().routines[routine]);
        self.frames
            .switch_to(caller, &mut self.registers, &mut self.memory.frame);
        let (from, depth) = (self.memory.frame.start, self.frames.depth(caller) + 1);
        let start = self.memory.frame.end.next_multiple_of(callee.frame_align);
        if depth > MAX_DEPTH
            || start.saturating_add(callee.frame_bytes) > MAX_STACK_BYTES
            || self.frames.bytes > MAX_REGISTER_BYTES
        {
            return self.trap_all(lanes, &FaultKind::StackOverflow);
        }
        let index = self.frames.vacant(routine);
        let frame = &mut self.frames.frames[index];
        (frame.depth, frame.lanes) = (depth, *lanes);
        frame.caller = Some((caller, self.path.pc));
        self.frames
            .switch_to(index, &mut self.registers, &mut self.memory.frame);
        self.enter_routine(routine, start, cx);
        self.pass(lanes, (from, &call.arguments), (start, &callee.params));
        // Recursion can go on for ever with no jump back.
        let state = match cx.grid.must_stop() {
            true => State::Yielded(Headway::Working),
            false => State::Ready,
        };
        self.send(lanes, index, cx.grid.code.entries[routine], state);
    }

    pub(super) fn return_to_caller(&mut self, cx: &Context) {
        let (frame, code) = (&self.frames.frames[self.path.frame], cx.grid.code);
        if let (Some((caller, pc)), Some(routine)) = (frame.caller, frame.routine)
            && let Op::Other(instruction) = &code.ops[pc]
            && let Operation::Call(call) = &instruction.operation
        {
            let lanes = std::mem::take(&mut self.path.lanes);
            let from = (
                self.memory.frame.start,
                &code.form().routines[routine].results[..],
            );
            let to = (self.frames.frames[caller].bytes.start, &call.results[..]);
            self.pass(&lanes, from, to);
            self.frames.leave(self.path.frame, &lanes);
            self.send(&lanes, caller, pc + 1, State::Ready);
        }
    }

    /// Copies each range of one frame to its partner in another, given where the frames start.
    fn pass(&mut self, lanes: &Lanes, from: (u32, &[Range<u32>]), to: (u32, &[Range<u32>])) {
        for (source, target) in from.1.iter().zip(to.1) {
            let (start, length) = (from.0 + source.start, source.len().min(target.len()) as u32);
            (self.memory.local).copy(lanes, start..start + length, to.0 + target.start);
            self.follow_argument(lanes, start..start + length, to.0 + target.start);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn probe(&self, instruction: &Instruction, cx: &mut Context) {
        let (code, frames) = (cx.grid.code, &self.frames.frames);
        let callers = || {
            let calls =
                std::iter::successors(frames[self.path.frame].caller, |it| frames[it.0].caller);
            let each = calls.map(|(frame, op)| Caller {
                site: code.site(op),
                frame_start: frames[frame].bytes.start,
            });
            each.collect()
        };
        let probe = Probe {
            block: self.numbers.start,
            instruction,
            lanes: &self.path.lanes,
            frame: self.memory.frame.clone(),
            depth: self.frames.depth(self.path.frame) as usize,
            callers: &callers,
            registers: &self.registers,
        };
        cx.tell(|observer| observer.probe(&probe));
    }

    /// The innermost of the calls that led to a frame which is in the user's own code.
    pub(super) fn users_call<'a>(&self, frame: usize, cx: &Context<'a>) -> Option<&'a Location> {
        let (code, caller) = (cx.grid.code, |frame: usize| {
            self.frames.frames[frame].caller
        });
        let calls = std::iter::successors(caller(frame), |&(frame, _)| caller(frame));
        let mut locations =
            calls.filter_map(|(_, op)| code.form().sites[code.site(op)].location.as_ref());
        locations.find(|call| !call.in_library)
    }
}
