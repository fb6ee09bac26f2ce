//! Tells a solution whose kernels do the work from one whose host code does.
//!
//! Host code may move data, and may finish what the kernels have reduced to less than half. Once it
//! has seen more than that, whatever it makes for the GPU must be the same for other inputs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::events::{Case, Step};
use crate::emulator::grading::{Change, Task};
use crate::emulator::streams::Operation;
use crate::geometry::Shape;

/// With less input than this, a block's partial result is as large as the whole.
const FEWEST_BYTES: usize = 256;
/// So many bytes in a row, if the GPU has held them before, were moved and not made.
const WINDOW: usize = 64;
const WORD: usize = 4;
/// The end of a chunk is shorter than a window. Many such pieces are a rearrangement.
const MOST_SHORT_PIECES: usize = 16;

/// With its arguments.
type Launched = (Shape, Vec<u8>);

/// What host code gave the GPU in one case, after it had seen the bulk of the data.
#[derive(Default)]
pub struct HostWork {
    /// Each value that it made for a word of an allocation.
    words: HashMap<(u64, usize), BTreeSet<u32>>,
    /// By stream and kernel.
    launches: HashMap<(u32, Arc<str>), Vec<Launched>>,
    /// Whether it made as much as half of an input that a second run cannot vary.
    rewrites_fixed_input: bool,
}

impl HostWork {
    /// `cases` are those of one run, whose memory carries over.
    pub fn of(cases: &[Case]) -> Vec<Self> {
        let mut memory = HashMap::new();
        let audit = |case| Audit::new(&mut memory).follow(case);
        cases.iter().map(audit).collect()
    }

    pub fn is_none(&self) -> bool {
        self.words.is_empty() && self.launches.is_empty()
    }

    /// `other` is the same case, on other inputs.
    pub fn depends_on_inputs(&self, other: &Self) -> bool {
        // A write that changed nothing is not seen, so one set may lack some of the other.
        let word_differs = self.words.iter().any(|(place, ours)| {
            let theirs = other.words.get(place);
            theirs.is_some_and(|it| !it.is_subset(ours) && !ours.is_subset(it))
        });
        // The number of launches may differ, as when the host tests for convergence.
        let launch_differs = self.launches.iter().any(|(kernel, ours)| {
            let theirs = other.launches.get(kernel).into_iter().flatten();
            ours.iter().zip(theirs).any(|(one, other)| one != other)
        });
        word_differs || launch_differs || self.rewrites_fixed_input
    }
}

struct Audit<'a> {
    memory: &'a mut HashMap<u64, Vec<u8>>,
    /// What the GPU has held. Windows are made of it only if the host writes something.
    held: Vec<Vec<u8>>,
    indexed: usize,
    windows: HashSet<u64>,
    short_pieces: usize,
    input_bytes: usize,
    seen_bytes: usize,
    work: HostWork,
}

fn hash(window: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), window)
}

impl<'a> Audit<'a> {
    fn new(memory: &'a mut HashMap<u64, Vec<u8>>) -> Self {
        Self {
            memory,
            held: Vec::new(),
            indexed: 0,
            windows: HashSet::new(),
            short_pieces: 0,
            input_bytes: 0,
            seen_bytes: 0,
            work: HostWork::default(),
        }
    }

    fn follow(mut self, case: &Case) -> HostWork {
        for (index, step) in case.steps.iter().enumerate() {
            let Step::Task(task) = step else { continue };
            task.before.iter().for_each(|it| self.host_wrote(it));
            match case.steps.get(index + 1) {
                Some(Step::Comparison(_)) => {}
                // Later than that, the check may be uploading what the solution returned.
                Some(Step::Input(input))
                    if input.is_drawn || input.is_pinned || !self.has_seen() =>
                {
                    task.after.iter().for_each(|it| self.gpu_wrote(it));
                    self.input_bytes += input.bytes.len();
                    self.seen_bytes += input.bytes.len() * usize::from(input.is_pinned);
                }
                _ => self.task(task),
            }
        }
        let values = self.work.words.values().flatten();
        let is_varied = values.collect::<HashSet<_>>().len() > WINDOW / WORD;
        self.work.rewrites_fixed_input = case.inputs().any(|it| !it.is_drawn)
            && is_varied
            && 2 * WORD * self.work.words.len() >= self.input_bytes;
        self.work
    }

    fn has_seen(&self) -> bool {
        self.input_bytes >= FEWEST_BYTES && 2 * self.seen_bytes >= self.input_bytes
    }

    fn task(&mut self, task: &Task) {
        let is_from_host = match &task.operation {
            Operation::Launch(kernel, shape) if self.has_seen() => {
                let launches = self.work.launches.entry((task.stream, kernel.clone()));
                (launches.or_default()).push((*shape, task.arguments.clone()));
                false
            }
            Operation::CopyToHost(bytes) => {
                self.seen_bytes = self.seen_bytes.saturating_add(*bytes as usize);
                false
            }
            Operation::CopyToDevice(_) | Operation::CopyOnHost(_) => !task.has_source,
            Operation::Fill(_) => true,
            _ => false,
        };
        for change in &task.after {
            if is_from_host {
                self.host_wrote(change);
                continue;
            }
            if change.is_host_visible && !matches!(task.operation, Operation::CopyToHost(_)) {
                self.seen_bytes = self.seen_bytes.saturating_add(change.bytes.len());
            }
            self.gpu_wrote(change);
        }
    }

    /// Gives what was there, and the changed bytes with a window's worth on each side.
    fn apply(&mut self, change: &Change) -> (Vec<u8>, usize, Vec<u8>) {
        let bytes = self.memory.entry(change.allocation).or_default();
        let start = change.offset as usize;
        let end = start + change.bytes.len();
        bytes.resize(bytes.len().max(change.size as usize).max(end), 0);
        let old = bytes[start..end].to_vec();
        bytes[start..end].copy_from_slice(&change.bytes);
        let margin = start.min(WINDOW);
        let around = &bytes[start - margin..bytes.len().min(end + WINDOW)];
        (old, margin, around.to_vec())
    }

    fn gpu_wrote(&mut self, change: &Change) {
        let (.., around) = self.apply(change);
        self.held.push(around);
    }

    fn host_wrote(&mut self, change: &Change) {
        if !self.has_seen() {
            return self.gpu_wrote(change);
        }
        let (old, margin, around) = self.apply(change);
        let mut is_moved = vec![self.is_short_piece(&change.bytes); around.len()];
        let fresh = self.held[self.indexed..].iter();
        (self.windows).extend(fresh.flat_map(|it| it.windows(WINDOW)).map(hash));
        self.indexed = self.held.len();
        for (start, window) in around.windows(WINDOW).enumerate() {
            if self.windows.contains(&hash(window)) {
                is_moved[start..start + WINDOW].fill(true);
            }
        }
        let words = change.bytes.chunks(WORD).zip(old.chunks(WORD));
        for (index, (new, old)) in words.enumerate() {
            if new != old && !is_moved[margin + index * WORD] {
                let place = (change.allocation, change.offset as usize / WORD + index);
                let value = new.iter().fold(0, |word, it| word << 8 | u32::from(*it));
                self.work.words.entry(place).or_default().insert(value);
            }
        }
    }

    fn is_short_piece(&mut self, piece: &[u8]) -> bool {
        let ends_with_it = |held: &Vec<u8>| {
            let end = &held[held.len().saturating_sub(2 * WINDOW)..];
            end.windows(piece.len()).any(|it| it == piece)
        };
        let is_one = (1..WINDOW).contains(&piece.len())
            && self.short_pieces < MOST_SHORT_PIECES
            && self.held.iter().any(ends_with_it);
        self.short_pieces += usize::from(is_one);
        is_one
    }
}
