//! One block's share of the L1 cache.

use std::collections::HashMap;

use foldhash::fast::FixedState;

/// Two generations of lines stand in for least-recently-used order: when the young one is full,
/// the old one is dropped.
#[derive(Default)]
pub struct Cache {
    /// The sectors that each line holds.
    young: HashMap<u64, u8, FixedState>,
    old: HashMap<u64, u8, FixedState>,
    generation: usize,
}

impl Cache {
    pub fn reset(&mut self, lines: usize) {
        self.young.clear();
        self.old.clear();
        self.generation = lines.max(1);
    }

    /// Brings in these sectors of a line, and gives those that were missing.
    pub fn touch(&mut self, line: u64, sectors: u8) -> u8 {
        if let Some(held) = self.young.get_mut(&line) {
            return sectors & !std::mem::replace(held, *held | sectors);
        }
        let held = self.old.get(&line).copied().unwrap_or(0);
        if self.young.len() >= self.generation {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(line, held | sectors);
        sectors & !held
    }
}
