//! A launch, with what is worked out about it once, off the event loop.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Code, Usage};
use crate::app::Workspace;
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::{Buffer, Launch, Matrix, Run, Scalar, When};
use crate::geometry::launch::Body;

#[derive(Debug)]
pub struct Recorded {
    pub launch: Launch,
    pub code: Arc<Code>,
    /// The kernel as its source writes it.
    pub body: Option<Arc<Body>>,
    /// One for each of the launch's buffers.
    pub surveys: Vec<Survey>,
}

#[derive(Debug)]
pub struct Survey {
    pub matrix: Option<Matrix>,
    /// The first element that the launch made a NaN. Only a buffer that was copied is looked at.
    pub new_nan: Option<u64>,
    pub untouched: Stretches,
    pub multiply_written: Stretches,
    /// Worked out for the buffers that someone looks at.
    usage: OnceLock<Usage>,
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
            matrix: Matrix::infer(&launch, index),
            new_nan: new_nan(buffer),
            untouched: untouched(buffer),
            multiply_written: multiply_written(buffer),
            usage: OnceLock::new(),
        };
        let surveys = launch.buffers.iter().enumerate().map(survey).collect();
        Self {
            body: code.body(&launch),
            launch,
            code,
            surveys,
        }
    }

    pub fn usage(&self, buffer: usize) -> &Usage {
        let new = || Usage::new(&self.launch, buffer, self.body.as_deref());
        self.surveys[buffer].usage.get_or_init(new)
    }

    /// The first NaN that the launch left, as a buffer and an element.
    pub fn new_nan(&self) -> Option<(&Buffer, u64)> {
        let mut buffers = self.launch.buffers.iter().zip(&self.surveys);
        buffers.find_map(|(buffer, survey)| Some((buffer, survey.new_nan?)))
    }

    /// A header that a step opened counts too.
    pub fn is_edited(&self, workspace: &Workspace) -> bool {
        self.code.is_edited(workspace)
            || self.code.edited_others(workspace).any(|it| self.is_of(&it))
    }

    /// Whether this file was on screen when it was traced, or has some of its kernel.
    pub fn is_of(&self, path: &Path) -> bool {
        let mut lines = self.launch.lines.iter().flat_map(|it| &it.at);
        self.code.main() == Some(path) || lines.any(|at| at.file == path)
    }

    /// Whether a line lies between the kernel's heading and the last of its lines that ran.
    pub fn surrounds(&self, at: &SourceLine) -> bool {
        let mut lines = self.launch.lines.iter().flat_map(|it| &it.at);
        let heading = self.launch.defined_at.as_ref();
        heading.is_some_and(|it| it.file == at.file && it.line <= at.line)
            && lines.any(|it| it.file == at.file && at.line <= it.line)
    }
}

fn new_nan(buffer: &Buffer) -> Option<u64> {
    let scalar = buffer.element.scalar;
    if !matches!(scalar, Scalar::Float(_) | Scalar::BFloat) || buffer.totals.written == 0 {
        return None;
    }
    let numbers = |when| Some(buffer.contents.copy(when)?.chunks(scalar.bytes()));
    let is_nan = |bytes| scalar.number(bytes).is_some_and(f64::is_nan);
    let mut pairs = numbers(When::Before)?.zip(numbers(When::After)?);
    let first = pairs.position(|(old, new)| old != new && is_nan(new))?;
    Some((first * scalar.bytes()) as u64 / u64::from(buffer.element.bytes))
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
