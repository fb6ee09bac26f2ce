//! The accesses to one page, as evenly spaced runs, for as long as no two threads' runs conflict.

use super::evidence::Deed;
use super::footprint::Use;
use super::shape::Run;
use crate::emulator::exec::AccessKind;

/// A log of this many runs is somewhat larger than its page.
const LONGEST_LOG: usize = 128;

/// A deed, and a run whose offsets count from the start of the page.
#[derive(Clone, Copy)]
pub struct Entry {
    pub deed: Deed,
    pub run: Run,
    /// How many later blocks did the same, each just past the last, and how far apart they were.
    repeats: u16,
    ticks: u16,
    blocks: u32,
}

impl Entry {
    #[inline(always)]
    pub fn new(deed: Deed, run: Run) -> Self {
        Self {
            deed,
            run,
            repeats: 0,
            ticks: 0,
            blocks: 0,
        }
    }

    #[inline(always)]
    pub fn end(&self) -> i32 {
        self.run.place(self.run.count - 1).1
            + i32::from(self.deed.size)
            + i32::from(self.repeats) * self.length()
    }

    #[inline(always)]
    fn length(&self) -> i32 {
        i32::from(self.run.count) * i32::from(self.run.step)
    }

    /// What one of its blocks did.
    #[inline(always)]
    fn part(&self, index: u16) -> Self {
        let mut part = Self {
            repeats: 0,
            ..*self
        };
        part.deed.time += u64::from(index) * u64::from(self.ticks);
        part.deed.block = self
            .deed
            .block
            .wrapping_add(self.blocks.wrapping_mul(index.into()));
        part.run.offset += i32::from(index) * self.length();
        part
    }

    pub fn parts(self) -> impl Iterator<Item = Self> {
        (0..=self.repeats).map(move |it| self.part(it))
    }

    /// Takes in the same run of a later block, if it is next in line.
    #[inline(always)]
    fn repeat(&mut self, new: &Self) -> bool {
        if self.repeats == 0 {
            self.ticks = new.deed.time.wrapping_sub(self.deed.time) as u16;
            self.blocks = new.deed.block.wrapping_sub(self.deed.block);
        }
        let next = self.part(self.repeats + 1);
        let is_next = self.blocks != 0 && (next.deed, next.run) == (new.deed, new.run);
        self.repeats += u16::from(is_next);
        is_next
    }

    /// True only if they have no byte in common.
    #[inline(always)]
    fn avoids(&self, other: &Self) -> bool {
        if self.end() <= other.run.offset || other.end() <= self.run.offset {
            return true;
        }
        let step = match (self.run.count, other.run.count) {
            (1, _) => other.run.step,
            (_, 1) => self.run.step,
            _ if self.run.step == other.run.step => self.run.step,
            _ => return false,
        };
        let apart = (other.run.offset - self.run.offset).rem_euclid(step.into());
        apart >= i32::from(self.deed.size) && apart + i32::from(other.deed.size) <= i32::from(step)
    }

    /// True only if each byte that they have in common is used by one thread.
    #[inline(always)]
    fn has_same_threads(&self, other: &Self) -> bool {
        let (a, b) = match (self.run.count == 1, other.run.count == 1) {
            (true, false) => (other.run, self.run),
            _ => (self.run, other.run),
        };
        let (apart, step) = (b.offset - a.offset, i32::from(a.step));
        let lines_up = || {
            apart % step == 0
                && i32::from(b.thread)
                    == i32::from(a.thread) + apart / step * i32::from(a.thread_step)
        };
        (self.deed.block, self.deed.size) == (other.deed.block, other.deed.size)
            && (b.count == 1 || (a.step, a.thread_step) == (b.step, b.thread_step))
            && (apart == 0 && a.thread == b.thread || lines_up())
    }

    /// Whether an older one of the same threads adds nothing to it.
    #[inline(always)]
    fn replaces(&self, old: &Self) -> bool {
        (self.deed.how == Use::Write || self.deed.how == old.deed.how)
            && (self.run.offset, self.run.count) == (old.run.offset, old.run.count)
            && self.run.holes & !old.run.holes == 0
    }

    /// Takes in the next element of a thread that walks along by itself.
    fn extend(&mut self, new: &Self) -> bool {
        let key = |it: &Self| {
            (
                it.deed.site,
                it.deed.block,
                it.deed.time,
                it.deed.how,
                it.run.thread,
                it.run.holes,
            )
        };
        key(self) == key(new) && self.run.extend(new.run.place(0), new.deed.size.into())
    }
}

#[derive(Default)]
pub struct Log {
    pub entries: Vec<Entry>,
    /// Where the furthest ends.
    end: i32,
    /// The first so many entries all end by this offset. Pages mostly fill from their start.
    settled: (usize, i32),
}

impl Log {
    /// False means that only cells can tell whether it races, or that the log is full.
    #[inline(always)]
    pub fn add(&mut self, new: Entry) -> bool {
        if new.run.offset >= self.end && new.run.count > 1 {
            self.settled = (self.entries.len(), self.end);
        } else {
            if new.run.offset < self.settled.1 {
                self.settled = (0, 0);
            }
            let hides_a_meeting = |it: &Entry| {
                it.repeats > 0 && it.run.offset < new.end() && new.run.offset < it.end()
            };
            if self.entries[self.settled.0..].iter().any(hides_a_meeting) {
                self.entries = self.entries.iter().flat_map(|it| it.parts()).collect();
                self.settled = (0, 0);
            }
            let mut replaced = None;
            for (index, old) in self.entries.iter().enumerate().skip(self.settled.0) {
                if new.avoids(old) {
                    continue;
                }
                let may_peek = new.deed.kind == AccessKind::Atomic && old.deed.how == Use::Read;
                match new.has_same_threads(old) && !may_peek {
                    true if new.replaces(old) => replaced = replaced.or(Some(index)),
                    false if new.deed.how.conflicts_with(old.deed.how) => return false,
                    _ => {}
                }
            }
            if let Some(index) = replaced {
                self.entries.remove(index);
            }
        }
        self.end = self.end.max(new.end());
        let settled = self.settled.0;
        let is_joined = match new.run.count {
            1 => self.entries[settled..]
                .iter_mut()
                .rev()
                .any(|old| old.repeats == 0 && old.extend(&new)),
            _ => self
                .entries
                .last_mut()
                .is_some_and(|last| last.repeat(&new)),
        };
        if is_joined && settled == self.entries.len() {
            self.settled.1 = self.end;
        } else if !is_joined {
            if self.entries.len() >= LONGEST_LOG {
                return false;
            }
            self.entries.push(new);
        }
        true
    }
}
