//! Which bytes of device memory nobody has written yet, whether or not the checks are on.
//!
//! It errs one way only: after a write that it was not told of, it knows of no unwritten byte.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::emulator::memory::{Kind, Span};
use crate::emulator::trace::{Buffer, Contents};
use crate::locks::lock;

type Ranges = Vec<Range<u64>>;

/// By the allocation's id: its version, and its unwritten bytes as of that. None is listed with no such bytes.
static UNWRITTEN: Mutex<BTreeMap<u64, (u64, Ranges)>> = Mutex::new(BTreeMap::new());

fn take(span: &Span) -> Ranges {
    let allocation = span.allocation();
    match lock(&UNWRITTEN).remove(&allocation.id) {
        Some((version, ranges)) if version == span.version() => ranges,
        None if span.version() == 0 && matches!(allocation.kind, Kind::Device | Kind::Array(_)) => {
            Vec::from_iter(std::iter::once(0..allocation.size))
        }
        _ => Vec::new(),
    }
}

fn put(span: &Span, version: u64, ranges: Ranges) {
    if !ranges.is_empty() {
        lock(&UNWRITTEN).insert(span.allocation().id, (version, ranges));
    }
}

/// Call it just before the one [`Span::note_write`] of these addresses.
pub fn host_writes(span: &Span, addresses: Range<u64>) {
    let (mut ranges, base) = (take(span), span.allocation().address);
    let written = addresses.start - base..addresses.end - base;
    let first = ranges.partition_point(|it| it.end <= written.start);
    let end = ranges.partition_point(|it| it.start < written.end);
    let left = without(&ranges[first..end], std::iter::once(written));
    ranges.splice(first..end, left);
    ranges.truncate(Contents::MOST_RANGES);
    put(span, span.version() + 1, ranges);
}

pub(super) fn now(span: &Span) -> Ranges {
    let ranges = take(span);
    put(span, span.version(), ranges.clone());
    ranges
}

/// What is left of `before` after a launch.
pub(super) fn after_launch(span: &Span, before: &[Range<u64>], buffer: &Buffer) -> Ranges {
    let (size, writers) = (u64::from(buffer.element.bytes), &buffer.writers);
    let runs = writers.runs.iter();
    let runs = runs.map(|it| u64::from(it.start) * size..u64::from(it.start + it.length) * size);
    let unknown = writers.known * size..u64::MAX;
    let ranges = without(before, runs.chain([unknown]));
    put(span, span.version(), ranges.clone());
    ranges
}

/// Both are in order.
fn without(ranges: &[Range<u64>], holes: impl Iterator<Item = Range<u64>>) -> Ranges {
    let (mut left, mut holes) = (Vec::new(), holes.peekable());
    for mut range in ranges.iter().cloned() {
        while let Some(hole) = holes.peek().filter(|it| it.start < range.end) {
            if range.start < hole.start {
                left.push(range.start..hole.start);
            }
            range.start = range.start.max(hole.end);
            if hole.end >= range.end || left.len() >= Contents::MOST_RANGES {
                break;
            }
            holes.next();
        }
        if left.len() >= Contents::MOST_RANGES {
            break;
        }
        left.extend(Some(range).filter(|it| !it.is_empty()));
    }
    left
}
