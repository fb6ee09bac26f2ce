//! One buffer of a call, with the very bytes of it that the call uses.

use std::ops::Range;
use std::sync::Arc;

use super::matrix::Matrix;
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::cudart::origins::describe;
use crate::emulator::cudart::runtime;
use crate::emulator::memory::Span;
use crate::emulator::trace::record::{self, LibraryOperand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    Write,
    Update,
    /// Written, and read or not as the work turns out. Unwritten bytes are then no sure mistake.
    MayUpdate,
}

#[derive(Clone)]
pub struct Operand {
    /// Its parameter's name.
    role: &'static str,
    /// All of its allocation.
    span: Span,
    address: u64,
    matrix: Matrix,
    usage: Usage,
    /// The addresses that it uses. They are listed only for a check or a trace.
    used: Arc<[Range<u64>]>,
    /// The elements in a row of its picture.
    row_length: Option<u64>,
}

fn if_watched(used: impl Iterator<Item = Range<u64>>) -> Arc<[Range<u64>]> {
    match runtime().checks.is_some() || runtime().trace.is_some() {
        true => used.collect(),
        false => Arc::default(),
    }
}

impl Operand {
    pub fn new(
        role: &'static str,
        span: Span,
        (address, matrix): (u64, Matrix),
        usage: Usage,
    ) -> Self {
        Self {
            role,
            span,
            address,
            matrix,
            usage,
            used: if_watched(matrix.stretches(address)),
            row_length: matrix.leading(),
        }
    }

    /// Of an array it uses only these elements.
    pub fn narrow(&mut self, elements: impl Iterator<Item = Range<usize>>, row_length: usize) {
        let address = |element: usize| self.address + (element * self.matrix.ty.bytes()) as u64;
        self.used = if_watched(elements.map(|it| address(it.start)..address(it.end)));
        self.row_length = Some(row_length as u64);
    }

    fn writes(&self) -> bool {
        self.usage != Usage::Read
    }

    fn used(&self) -> impl Iterator<Item = Range<u64>> {
        self.used.iter().cloned()
    }

    /// Whether the host can tell that it has been written.
    pub fn is_seen_by_host(&self) -> bool {
        self.writes() && self.span.allocation().kind.host_visible()
    }

    pub fn add_to(&self, footprint: Footprint) -> Footprint {
        let how = if self.writes() { Use::Write } else { Use::Read };
        footprint.with(self.span.allocation(), how, self.used())
    }

    /// What to say, if a check knows that the call reads what nothing has written.
    pub fn unwritten(&self) -> Option<String> {
        let is_read = matches!(self.usage, Usage::Read | Usage::Update);
        let (checks, allocation) = (
            runtime().checks.as_ref().filter(|_| is_read)?,
            self.span.allocation(),
        );
        let address = checks.first_unwritten(&runtime().memory, allocation, self.used())?;
        let (role, name, byte) = (
            self.role,
            describe(allocation),
            address - allocation.address,
        );
        Some(format!(
            "it read {role}, which is {name}, and nothing had written byte {byte} of that."
        ))
    }

    pub fn mark_written(&self) {
        let (runtime, allocation) = (runtime(), self.span.allocation());
        if !self.writes() {
            return;
        }
        if self.used.is_empty() {
            self.span.note_write();
        }
        for stretch in self.used() {
            if let Some(checks) = &runtime.checks {
                checks.host_wrote(&runtime.memory, allocation, stretch.clone());
            }
            if runtime.trace.is_some() {
                record::host_writes(&self.span, stretch);
            }
            self.span.note_write();
        }
    }

    pub fn shown(&self) -> LibraryOperand {
        let allocation = self.span.allocation();
        LibraryOperand {
            role: self.role,
            value: format!("{} ({})", describe(allocation), self.matrix.shape()),
            allocation: allocation.clone(),
            address: self.address,
            element: self.matrix.ty.element(),
            row_length: self.row_length,
            used: Arc::clone(&self.used),
            is_read: self.usage != Usage::Write,
            is_written: self.writes(),
        }
    }
}
