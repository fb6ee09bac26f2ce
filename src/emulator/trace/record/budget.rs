//! How the cap on detail is shared out. Each launch gets a part of what is left, so it never runs out.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use crate::emulator::trace::{BlockTrace, Launch, LineThreads, Print, Run, Step};

/// More blocks than this would delay the first picture, and a replay is quick.
const OTHER_BLOCKS: u64 = 4 << 20;

/// Bytes that several workers draw on.
pub struct Budget(AtomicI64);

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self(AtomicI64::new(bytes.cast_signed()))
    }

    /// Once it has refused, it always does.
    pub fn take(&self, bytes: usize) -> bool {
        !self.is_spent() && self.0.fetch_sub(bytes as i64, Relaxed) >= bytes as i64
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Relaxed) <= 0
    }
}

pub struct Allowance {
    pub elements: u64,
    pub contents: u64,
    pub printed: u64,
    pub first_block: Budget,
    pub other_blocks: Budget,
}

impl Allowance {
    pub fn out_of(bytes: u64) -> Self {
        Self {
            elements: bytes / 2,
            contents: bytes / 16,
            printed: bytes / 16,
            first_block: Budget::new(bytes / 8),
            other_blocks: Budget::new(OTHER_BLOCKS.min(bytes / 16)),
        }
    }
}

pub fn of_lines(lines: &[Option<LineThreads>]) -> usize {
    let counts = lines
        .iter()
        .flatten()
        .map(|it| it.runs.len() + it.reached.len());
    size_of_val(lines) + counts.sum::<usize>() * size_of::<u32>()
}

pub fn spent_on(launch: &Launch) -> u64 {
    let runs = launch
        .buffers
        .iter()
        .map(|it| it.readers.runs.len() + it.writers.runs.len());
    let block =
        |it: &BlockTrace| of_lines(&it.lines) + it.steps.iter().map(Step::bytes).sum::<usize>();
    let blocks = launch.blocks.iter().map(|it| block(it));
    let contents = launch.buffers.iter().map(|it| it.contents.bytes());
    let printed = launch.printed.calls.iter().map(Print::bytes);
    let others = blocks.chain(contents).chain(printed);
    (runs.sum::<usize>() * size_of::<Run>() + others.sum::<usize>()) as u64
}
