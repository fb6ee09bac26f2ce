//! Which words of their local arrays a block's threads have written.

use crate::emulator::exec::{AccessKind, Lanes, LocalAccess};

const WORD: u32 = 4;

#[derive(Default)]
pub struct Locals {
    /// For each word, the threads that have written it.
    writers: Vec<Lanes>,
    /// Threads that are known to have written all of their frames, as `= {0}` does.
    finished: Lanes,
    /// Whether that is worth working out again.
    is_stale: bool,
}

impl Locals {
    pub fn clear(&mut self) {
        if !self.writers.is_empty() {
            self.writers.clear();
            self.finished = Lanes::default();
        }
    }

    /// Returns the first thread that read only unwritten words.
    ///
    /// A read counts only if its index differs between threads. The compiler makes others of its
    /// own accord, ahead of a test or to copy a half-filled structure.
    pub fn note(&mut self, access: &LocalAccess) -> Option<usize> {
        if !access.is_uniform && std::mem::take(&mut self.is_stale) {
            self.finished = self.writers_of_all(access);
        }
        if self.finished.has_all(access.lanes) {
            return None;
        }
        self.is_stale |= access.is_uniform && access.kind != AccessKind::Load;
        let words =
            |offset: u32| (offset / WORD) as usize..(offset + access.size).div_ceil(WORD) as usize;
        let mut threads =
            (access.lanes.threads()).filter_map(|it| Some((it, (access.offset)(it)?)));
        match (access.kind, access.is_uniform) {
            (AccessKind::Load, true) => {}
            (AccessKind::Load, false) => {
                let has = |thread: usize, word: usize| {
                    (self.writers.get(word)).is_some_and(|it| it.has(thread))
                };
                let unwritten = threads.find(|&(thread, at)| !words(at).any(|it| has(thread, it)));
                return unwritten.map(|it| it.0);
            }
            (_, true) => words(threads.next()?.1).for_each(|it| self.writers(it).add(access.lanes)),
            (_, false) => {
                for (thread, offset) in threads {
                    words(offset).for_each(|it| self.writers(it).insert(thread));
                }
            }
        }
        None
    }

    fn writers_of_all(&self, access: &LocalAccess) -> Lanes {
        let mut words = (0..access.frame_bytes.div_ceil(WORD) as usize).rev();
        match words.all(|word| (self.writers.get(word)).is_some_and(|it| it.has_all(access.lanes)))
        {
            true => *access.lanes,
            false => self.finished,
        }
    }

    fn writers(&mut self, word: usize) -> &mut Lanes {
        if self.writers.len() <= word {
            self.writers.resize(word + 1, Lanes::default());
        }
        &mut self.writers[word]
    }
}
