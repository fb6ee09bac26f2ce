//! Which words of their local arrays a block's threads have written.

use crate::emulator::exec::{AccessKind, Lanes, LocalAccess};

const WORD: u32 = 4;

/// For each word, the threads that have written it.
#[derive(Default)]
pub struct Locals(Vec<Lanes>);

impl Locals {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Returns the first thread that read only unwritten words.
    ///
    /// A read counts only if its index differs between threads. The compiler makes others of its
    /// own accord, ahead of a test or to copy a half-filled structure.
    pub fn note(&mut self, access: &LocalAccess) -> Option<usize> {
        let words =
            |offset: u32| (offset / WORD) as usize..(offset + access.size).div_ceil(WORD) as usize;
        let mut threads =
            (access.lanes.threads()).filter_map(|it| Some((it, (access.offset)(it)?)));
        match (access.kind, access.is_uniform) {
            (AccessKind::Load, true) => {}
            (AccessKind::Load, false) => {
                let has = |thread: usize, word: usize| {
                    (self.0.get(word)).is_some_and(|it| it.has(thread))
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

    fn writers(&mut self, word: usize) -> &mut Lanes {
        if self.0.len() <= word {
            self.0.resize(word + 1, Lanes::default());
        }
        &mut self.0[word]
    }
}
