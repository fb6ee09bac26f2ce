//! A launch, with what is worked out about it once, off the event loop.

use std::ops::Range;
use std::sync::Arc;

use super::Code;
use crate::emulator::trace::{Buffer, Launch, Place, Run, each_lane};
use crate::geometry::WARP_SIZE;

/// Parameters with these words in their names are likelier to be a row's width than its height.
const WIDTH_WORDS: [&str; 5] = ["width", "col", "pitch", "stride", "nx"];

#[derive(Debug)]
pub struct Recorded {
    pub launch: Launch,
    pub code: Arc<Code>,
    /// One for each of the launch's buffers.
    pub surveys: Vec<Survey>,
}

#[derive(Debug)]
pub struct Survey {
    /// The elements in a row, if it seems to be a matrix.
    pub width: Option<u64>,
    pub untouched: Stretches,
    pub multiply_written: Stretches,
}

/// Ranges of elements, in order and apart.
#[derive(Debug, Default)]
pub struct Stretches(Vec<Range<u32>>);

impl Stretches {
    /// The first element that it holds, from this one on.
    pub fn next(&self, from: u64) -> Option<u64> {
        Some(from.max(self.after(from).first()?.start.into()))
    }

    /// The first start of a stretch from this element on.
    pub fn next_start(&self, from: u64) -> Option<u64> {
        let mut starts = self.after(from).iter().map(|it| u64::from(it.start));
        starts.find(|start| *start >= from)
    }

    fn after(&self, from: u64) -> &[Range<u32>] {
        &self.0[self.0.partition_point(|it| u64::from(it.end) <= from)..]
    }

    fn add(&mut self, range: Range<u32>) {
        match self.0.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.0.push(range),
        }
    }
}

impl Recorded {
    pub fn new(launch: Launch, code: Arc<Code>) -> Self {
        let survey = |(index, buffer)| Survey {
            width: row_width(&launch, index),
            untouched: untouched(buffer),
            multiply_written: multiply_written(buffer),
        };
        let surveys = launch.buffers.iter().enumerate().map(survey).collect();
        Self {
            launch,
            code,
            surveys,
        }
    }
}

fn span(run: &Run) -> Range<u32> {
    run.start..run.start + run.length
}

fn untouched(buffer: &Buffer) -> Stretches {
    let known = buffer.readers.known.min(buffer.writers.known);
    let known = u32::try_from(known).unwrap_or(u32::MAX);
    let runs = buffer.readers.runs.iter().chain(&buffer.writers.runs);
    let mut touched: Vec<_> = runs.map(span).collect();
    touched.sort_by_key(|it| it.start);
    let (mut gaps, mut reached) = (Stretches::default(), 0);
    for range in touched {
        gaps.add(reached..range.start.min(known));
        reached = reached.max(range.end);
    }
    gaps.add(reached..known);
    gaps
}

fn multiply_written(buffer: &Buffer) -> Stretches {
    let mut stretches = Stretches::default();
    let runs = buffer.writers.runs.iter().filter(|run| run.several);
    runs.for_each(|run| stretches.add(span(run)));
    stretches
}

/// How far apart neighbouring threads reach is the best witness, and then the arguments.
fn row_width(launch: &Launch, buffer: usize) -> Option<u64> {
    let elements = launch.buffers[buffer].elements();
    let divides = |width: u64| width > 1 && width < elements && elements.is_multiple_of(width);
    let mut sizes: Vec<(&str, u64)> = (launch.arguments.iter())
        .filter_map(|it| Some((it.name.as_str(), it.integer?.try_into().ok()?)))
        .collect();
    sizes.sort_by_key(|(name, _)| {
        WIDTH_WORDS
            .iter()
            .any(|it| name.to_lowercase().contains(it))
    });
    let is_given = |size: u64| sizes.iter().any(|(_, given)| *given == size);
    let is_flat = launch.shape.block.rank().max(launch.shape.grid.rank()) == 1;
    let stride = [launch.shape.block.x, 1]
        .into_iter()
        .filter_map(|thread| stride(launch, buffer, thread))
        .filter(|&it| divides(it) && (is_given(it) || !is_flat))
        .max();
    let given = || {
        let widths = sizes.iter().rev().map(|(_, size)| *size);
        let mut widths = widths.filter(|&it| divides(it));
        let whole = widths.clone().find(|it| is_given(elements / it));
        whole.or_else(|| widths.next().filter(|_| !is_flat))
    };
    let square =
        || Some(elements.isqrt()).filter(|it| !is_flat && divides(*it) && it * it == elements);
    stride.or_else(given).or_else(square)
}

/// The distance between the first elements that thread 0 and another touched.
fn stride(launch: &Launch, buffer: usize, other: u32) -> Option<u64> {
    let steps = &launch.blocks.first()?.steps;
    let first = |thread: u32| {
        let lane = (thread % WARP_SIZE) as usize;
        let own = steps.iter().filter(|step| step.warp == thread / WARP_SIZE);
        let access = own.filter_map(|step| step.access()).find(|it| {
            it.place == Place::Global(Some(buffer)) && each_lane(it.lanes).any(|it| it == lane)
        })?;
        Some(launch.buffers[buffer].element_at(access.addresses[lane]))
    };
    Some(first(0)?.abs_diff(first(other)?))
}
