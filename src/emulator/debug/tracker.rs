//! Follows one block's threads from line to line.

use serde::{Deserialize, Serialize};

use super::kernel::{DebugKernel, EXIT, FAULT, Mark};
use super::model::Moment;
use crate::emulator::exec::{Caller, Lanes, Mask, Probe};
use crate::emulator::ir::Operation;

/// Threads that come to a mark together.
#[derive(Clone, Serialize, Deserialize)]
pub struct Halt {
    pub mark: Mark,
    #[serde(with = "masks")]
    pub lanes: Lanes,
    /// The innermost first.
    pub frames: Vec<Frame>,
    /// For a fault, what the lowest of them did.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Frame {
    pub site: usize,
    /// In each thread's local memory.
    pub start: u32,
}

/// A thread's latest halt in one call.
#[derive(Clone, Copy, Default)]
struct Visit {
    mark: Mark,
    /// It is 0 before the call's first line.
    hit: u32,
    site: usize,
    /// The next instruction of its line starts that again.
    is_over: bool,
}

pub struct Tracker<'a> {
    kernel: &'a DebugKernel,
    threads: usize,
    /// By mark and thread, and by depth and thread. A row is empty until it is needed.
    hits: Vec<Vec<u32>>,
    visits: Vec<Vec<Visit>>,
    /// The running threads, their calls, and the line that they are all known to be on.
    lanes: Lanes,
    frames: Vec<Frame>,
    line: Option<Mark>,
}

impl<'a> Tracker<'a> {
    pub fn new(kernel: &'a DebugKernel, threads: usize) -> Self {
        Self {
            kernel,
            threads,
            hits: vec![Vec::new(); kernel.marks()],
            visits: Vec::new(),
            lanes: Lanes::default(),
            frames: Vec::new(),
            line: None,
        }
    }

    /// Returns the halt that comes before this instruction.
    pub fn probe(&mut self, probe: &Probe) -> Option<Halt> {
        let (instruction, depth) = (probe.instruction, probe.depth);
        if instruction.operation.is_pure() {
            return None;
        }
        if self.frames.len() != depth + 1 || self.lanes != *probe.lanes {
            let frame = |it: Caller| Frame {
                site: it.site,
                start: it.frame_start,
            };
            self.frames = vec![Frame::default()];
            self.frames.extend((probe.callers)().into_iter().map(frame));
            (self.lanes, self.line) = (*probe.lanes, None);
        }
        self.frames[0] = Frame {
            site: instruction.site,
            start: probe.frame.start,
        };
        let site = &self.kernel.sites[instruction.site];
        let mark = site.mark.filter(|&it| self.line.replace(it) != Some(it));
        let halt = mark.and_then(|mark| self.start_line(mark, depth));
        match instruction.operation {
            Operation::Call(_) => self.change(depth + 1, probe.lanes, |_| Visit::default()),
            Operation::Jump(_) if site.role.repeats_line => {
                self.change(depth, &probe.active(), |it| Visit {
                    is_over: true,
                    ..it
                });
                self.line = None;
            }
            Operation::Exit if halt.is_none() && site.role.at.is_some() => {
                return Some(self.halt(EXIT, probe.active()));
            }
            _ => {}
        }
        halt
    }

    fn change(&mut self, depth: usize, lanes: &Lanes, change: impl Fn(Visit) -> Visit) {
        if let Some(visits) = self.visits.get_mut(depth).filter(|it| !it.is_empty()) {
            lanes
                .threads()
                .for_each(|it| visits[it] = change(visits[it]));
        }
    }

    fn start_line(&mut self, mark: Mark, depth: usize) -> Option<Halt> {
        if self.visits.len() <= depth {
            self.visits.resize(depth + 1, Vec::new());
        }
        let (visits, hits) = (&mut self.visits[depth], &mut self.hits[mark as usize]);
        visits.resize(self.threads, Visit::default());
        hits.resize(self.threads, 0);
        let (mut lanes, site) = (Lanes::default(), self.frames[0].site);
        for thread in self.lanes.threads() {
            if visits[thread].mark != mark || visits[thread].is_over {
                hits[thread] += 1;
                visits[thread] = Visit {
                    mark,
                    hit: hits[thread],
                    site,
                    is_over: false,
                };
                lanes.insert(thread);
            }
        }
        (!lanes.is_empty()).then(|| self.halt(mark, lanes))
    }

    fn halt(&self, mark: Mark, lanes: Lanes) -> Halt {
        Halt {
            mark,
            lanes,
            frames: self.frames.clone(),
            fault: None,
        }
    }

    /// The halt of threads that stop for good. None if no line of the user's led there.
    pub fn fault(&self, site: usize, lanes: Lanes, words: String) -> Option<Halt> {
        let mut halt = self.halt(FAULT, lanes);
        // Threads in a deadlock are not the running ones.
        if self.frames.first().is_none_or(|it| it.site != site) || !self.lanes.has(lanes.lowest()) {
            let site = self.visits.first()?.get(lanes.lowest())?.site;
            halt.frames = vec![Frame { site, start: 0 }];
        }
        halt.fault = Some(words);
        let is_users = |it: &Frame| self.kernel.sites[it.site].role.at.is_some();
        halt.frames.iter().any(is_users).then_some(halt)
    }

    /// When a running thread started the user's line that it is in.
    pub fn statement(&self, thread: usize) -> Moment {
        let calls = self.visits.iter().take(self.frames.len()).rev();
        let visit = calls.filter_map(|it| it.get(thread)).find(|it| it.hit > 0);
        visit.map_or_else(Moment::default, |it| Moment {
            thread: thread as u32,
            mark: it.mark,
            hit: it.hit,
        })
    }

    /// Whether this, the latest halt, is that moment.
    pub fn is_at(&self, halt: &Halt, moment: Moment) -> bool {
        let (thread, hits) = (moment.thread as usize, &self.hits[halt.mark as usize]);
        // A thread comes to its end only once, so that is not counted.
        let is_that_hit = hits.get(thread).is_none_or(|&hit| hit == moment.hit);
        moment.hit == 0 || halt.mark == moment.mark && halt.lanes.has(thread) && is_that_hit
    }
}

/// Sends a set of threads as its warps' masks.
pub mod masks {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::emulator::exec::{LANES, Lanes, Mask};

    pub fn serialize<S: Serializer>(lanes: &Lanes, to: S) -> Result<S::Ok, S::Error> {
        let warps = (Mask::BITS - lanes.warps().leading_zeros()) as usize;
        lanes.masks()[..warps].serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Lanes, D::Error> {
        let mut lanes = Lanes::default();
        for (warp, mask) in (0..LANES).zip(Vec::<Mask>::deserialize(from)?) {
            lanes.set(warp, mask);
        }
        Ok(lanes)
    }
}

impl Moment {
    /// Whether it is the fault of one of these lanes.
    pub fn is_fault_of(self, warp: usize, lanes: Mask) -> bool {
        self.mark == FAULT && self.hit > 0 && Lanes::of_warp(warp, lanes).has(self.thread as usize)
    }
}
