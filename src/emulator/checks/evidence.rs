//! What one worker has seen go wrong: one example for each instruction, or pair of them.

use std::collections::{BTreeMap, BTreeSet};

use super::barriers::Divergence;
use super::footprint::Use;
use super::order::{Time, Within};
use crate::emulator::exec::{AccessKind, At, EarlyRead, Stray};
use crate::emulator::memory::Allocation;
use crate::emulator::ptx::Location;

/// A byte of memory.
#[derive(Clone)]
pub struct Spot {
    /// None for shared memory, where the address is an offset.
    pub allocation: Option<Allocation>,
    pub address: u64,
}

impl Spot {
    pub fn new(allocation: Option<&Allocation>, address: u64) -> Self {
        let allocation = allocation.cloned();
        Self {
            allocation,
            address,
        }
    }
}

/// A block's memory instruction, but for where it went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Deed {
    pub time: Time,
    pub block: u32,
    pub site: u32,
    pub how: Use,
    pub kind: AccessKind,
    pub size: u8,
}

/// One thread's part in a mistake.
#[derive(Clone, Copy)]
pub struct Party {
    pub block: u32,
    pub thread: u32,
    pub site: u32,
    pub kind: AccessKind,
    /// Atomic or volatile.
    pub strong: bool,
}

impl Party {
    pub fn new(deed: &Deed, thread: usize) -> Self {
        Self {
            block: deed.block,
            thread: thread as u32,
            site: deed.site,
            kind: deed.kind,
            strong: deed.how.is_strong(),
        }
    }

    pub fn rank(&self) -> (u32, u32) {
        (self.block, self.thread)
    }
}

pub struct Race {
    pub earlier: Party,
    pub later: Party,
    pub within: Within,
    pub spot: Spot,
    /// Whether the later thread met others between the two, though not the earlier one.
    pub met_others: bool,
}

pub struct BadRead {
    pub reader: Party,
    pub spot: Spot,
}

/// Where a value that came from a lane that was not there reached memory or a branch.
pub struct StrayUse {
    pub block: u64,
    pub thread: usize,
    pub site: usize,
    pub stray: Stray,
}

#[derive(Default)]
pub struct Evidence {
    /// By site.
    locations: Vec<Option<Location>>,
    pub races: BTreeMap<(u32, u32), Race>,
    /// The plain reads that look ahead of their own threads' atomics.
    pub peeks: BTreeSet<u32>,
    pub unwritten: BTreeMap<u32, BadRead>,
    /// Reads through a texture of what the launch has written.
    pub stale: BTreeMap<u32, BadRead>,
    /// By site, the block and the thread.
    pub unwritten_locals: BTreeMap<usize, (u64, u32)>,
    pub divergences: BTreeMap<usize, Divergence>,
    /// By the read's site, with its block.
    pub early_reads: BTreeMap<u32, (u64, EarlyRead)>,
    /// By the shuffle's site.
    pub strays: BTreeMap<usize, StrayUse>,
    /// To global memory.
    pub has_strong_write: bool,
    pub has_wide_fence: bool,
    /// How many stores were let off because they repeated a value.
    pub echoes: u64,
}

impl Evidence {
    pub fn new(sites: usize) -> Self {
        Self {
            locations: vec![None; sites],
            ..Self::default()
        }
    }

    /// Whether no access has raced, been let off, or read what was unwritten.
    pub fn is_empty(&self) -> bool {
        self.races.is_empty() && self.unwritten.is_empty() && self.echoes == 0
    }

    /// Remembers where a site is.
    #[inline(always)]
    pub fn visit(&mut self, at: At) {
        if self.locations[at.site].is_none() {
            self.locations[at.site] = at.location.cloned();
        }
    }

    pub fn location(&self, site: usize) -> Option<&Location> {
        self.locations.get(site)?.as_ref()
    }

    /// Keeps the widest, which decides the cure.
    pub fn race(
        &mut self,
        [earlier, later]: [Party; 2],
        within: Within,
        details: impl FnOnce() -> (Spot, bool),
    ) {
        let sites = (earlier.site, later.site);
        if self
            .races
            .get(&sites)
            .is_none_or(|known| known.within < within)
        {
            let (spot, met_others) = details();
            self.races.insert(
                sites,
                Race {
                    earlier,
                    later,
                    within,
                    spot,
                    met_others,
                },
            );
        }
    }

    /// Keeps the lowest thread, as NVIDIA's sanitizer lists it first.
    pub fn unwritten(&mut self, deed: &Deed, thread: usize, spot: impl FnOnce() -> Spot) {
        let reader = Party::new(deed, thread);
        let is_later = |known: &BadRead| known.reader.rank() > reader.rank();
        if self.unwritten.get(&deed.site).is_none_or(is_later) {
            let spot = spot();
            self.unwritten.insert(deed.site, BadRead { reader, spot });
        }
    }
}
