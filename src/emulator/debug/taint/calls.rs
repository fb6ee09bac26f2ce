//! Births in the arguments and results of calls.

use std::ops::Range;

use super::memory::PIECE;
use super::{Taint, Taints};
use crate::emulator::exec::Probe;
use crate::emulator::ir::{Call, Callee, LOCAL_BASE};

/// A call of a library's function from the user's code, which counts as one operation.
#[derive(Clone, Default)]
pub(super) struct LibraryCall {
    pub routine: Option<usize>,
    pub arguments: Vec<f64>,
    pub parent: Taint,
}

impl Taints<'_> {
    fn copy(&mut self, thread: usize, from: (u32, &[Range<u32>]), to: (u32, &[Range<u32>])) {
        for (source, target) in from.1.iter().zip(to.1) {
            for offset in (0..source.len().min(target.len()) as u32).step_by(PIECE) {
                let address = |start: u32| LOCAL_BASE + u64::from(start + offset);
                let taint = self.in_memory(address(from.0 + source.start), PIECE, thread);
                self.set_memory(address(to.0 + target.start), PIECE, thread, &taint);
            }
        }
    }

    pub(super) fn call(&mut self, probe: &Probe, call: &Call, thread: usize) {
        let (kernel, form) = (self.kernel, self.kernel.kernel.form());
        let routine = match call.callee {
            Callee::Routine(routine) => Some(routine),
            Callee::Pointer => form
                .routines_by_address
                .get(&probe.input(0, thread))
                .copied(),
            Callee::Driver(_) => None,
        };
        let is_library = |it: usize| kernel.routines[it].lines.is_none();
        if !routine.is_some_and(is_library) {
            self.calls[thread] = LibraryCall::default();
        } else if !is_library(kernel.sites[probe.instruction.site].routine) {
            self.calls[thread].routine = routine;
        }
        if let Some(callee) = routine.map(|it| &form.routines[it]) {
            let (own, start) = (
                probe.frame.start,
                probe.frame.end.next_multiple_of(callee.frame_align),
            );
            self.copy(thread, (own, &call.arguments), (start, &callee.params));
            let results = call.results.iter().map(|it| own + it.start..own + it.end);
            self.returns[thread].push(results.collect());
        }
    }

    pub(super) fn leave(&mut self, probe: &Probe, thread: usize) {
        let (kernel, routine) = (
            self.kernel,
            self.kernel.sites[probe.instruction.site].routine,
        );
        let (own, theirs) = (
            &kernel.kernel.form().routines[routine].results,
            self.returns[thread].pop(),
        );
        self.copy(
            thread,
            (probe.frame.start, own),
            (0, &theirs.unwrap_or_default()),
        );
        if self.calls[thread].routine.is_none_or(|it| it == routine) {
            self.calls[thread] = LibraryCall::default();
        }
    }
}
