//! A warp's calls in progress. Lanes that diverge may be in different ones, so they form a tree.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::code::{Call, Routine};
use super::context::{Context, Lanes};
use super::registers::{Mask, Registers, lanes_of};

/// CUDA's limit on a thread's local memory.
pub const MAX_STACK_BYTES: u32 = 512 << 10;
const MAX_DEPTH: u32 = 8192;
/// The kernel's own frame.
pub const ROOT: usize = 0;

#[derive(Default)]
struct Frame {
    /// The running frame's registers and bytes are in [`Lanes`] instead.
    registers: Registers,
    bytes: Range<u32>,
    routine: usize,
    /// The calling frame, and its call op.
    caller: Option<(usize, usize)>,
    depth: u32,
    /// The lanes that have yet to return.
    lanes: Mask,
}

pub struct Frames {
    frames: Vec<Frame>,
    unused: Vec<usize>,
    running: usize,
}

impl Frames {
    pub fn new(lanes: &mut Lanes, context: &Context) -> Self {
        enter(&context.grid.code.routines[0], 0, lanes, context);
        Self {
            frames: vec![Frame::default()],
            unused: Vec::new(),
            running: ROOT,
        }
    }

    pub fn depth(&self, frame: usize) -> u32 {
        self.frames[frame].depth
    }

    /// The call ops that led to a frame, innermost first.
    pub fn calls(&self, frame: usize) -> impl Iterator<Item = usize> {
        let caller = |frame: usize| self.frames[frame].caller;
        std::iter::successors(caller(frame), move |&(frame, _)| caller(frame)).map(|(_, op)| op)
    }

    #[inline]
    pub fn switch_to(&mut self, frame: usize, lanes: &mut Lanes) {
        if frame != self.running {
            for index in [std::mem::replace(&mut self.running, frame), frame] {
                std::mem::swap(&mut self.frames[index].registers, &mut lanes.registers);
                std::mem::swap(&mut self.frames[index].bytes, &mut lanes.frame);
            }
        }
    }

    /// Starts a call from the running frame, and returns the new frame. None is a stack overflow.
    pub fn push(
        &mut self,
        (op, call): (usize, &Call),
        routine: usize,
        mask: Mask,
        lanes: &mut Lanes,
        context: &Context,
    ) -> Option<usize> {
        let callee = &context.grid.code.routines[routine];
        let (caller_start, depth) = (lanes.frame.start, self.depth(self.running) + 1);
        let start = lanes.frame.end.next_multiple_of(callee.frame_align);
        if depth > MAX_DEPTH || start.saturating_add(callee.frame_bytes) > MAX_STACK_BYTES {
            return None;
        }
        let index = self.unused.pop().unwrap_or_else(|| {
            self.frames.push(Frame::default());
            self.frames.len() - 1
        });
        let frame = &mut self.frames[index];
        (frame.routine, frame.depth, frame.lanes) = (routine, depth, mask);
        frame.caller = Some((self.running, op));
        self.switch_to(index, lanes);
        enter(callee, start, lanes, context);
        copy(
            lanes,
            mask,
            (caller_start, &call.arguments),
            (start, &callee.params),
        );
        Some(index)
    }

    /// The calling frame and call op of the running frame.
    pub fn caller(&self) -> Option<(usize, usize)> {
        self.frames[self.running].caller
    }

    /// Hands the running frame's results to `call`, for lanes that return.
    pub fn pop(&mut self, call: &Call, mask: Mask, lanes: &mut Lanes, context: &Context) {
        let frame = &self.frames[self.running];
        if let Some((caller, _)) = frame.caller {
            let results = &context.grid.code.routines[frame.routine].results;
            let to = self.frames[caller].bytes.start;
            copy(
                lanes,
                mask,
                (lanes.frame.start, results),
                (to, &call.results),
            );
            self.leave(self.running, mask);
        }
    }

    /// Takes lanes that exit out of the running frame and all of its callers.
    pub fn unwind(&mut self, mask: Mask) {
        let mut frame = self.running;
        while let Some((caller, _)) = self.frames[frame].caller {
            self.leave(frame, mask);
            frame = caller;
        }
    }

    fn leave(&mut self, frame: usize, mask: Mask) {
        self.frames[frame].lanes &= !mask;
        if self.frames[frame].lanes == 0 {
            self.unused.push(frame);
        }
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        for frame in &self.frames {
            frame.registers.hash(hasher);
        }
    }
}

fn enter(routine: &Routine, start: u32, lanes: &mut Lanes, context: &Context) {
    lanes.frame = start..start + routine.frame_bytes;
    lanes.local.reserve(lanes.frame.end);
    lanes.registers.reserve(routine.registers);
    for &(slot, invariant) in &routine.invariants {
        invariant.fill(slot, lanes, context);
    }
}

/// Copies each range of one frame to its partner in another, given where the frames start.
fn copy(lanes: &mut Lanes, mask: Mask, from: (u32, &[Range<u32>]), to: (u32, &[Range<u32>])) {
    for (source, target) in from.1.iter().zip(to.1) {
        let length = source.len().min(target.len());
        let (source, target) = (
            (from.0 + source.start) as usize,
            (to.0 + target.start) as usize,
        );
        for lane in lanes_of(mask) {
            let stack = lanes.local.stack(lane);
            stack.copy_within(source..source + length, target);
        }
    }
}
