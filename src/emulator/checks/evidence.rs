//! What one worker has seen go wrong: one example for each instruction, or pair of them.

use std::collections::{BTreeMap, BTreeSet};

use super::barriers::Divergence;
use super::history::{Hazard, Party, WarpAccess};
use super::order::Within;
use super::piece::LINE;
use crate::emulator::exec::At;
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

pub struct Race {
    pub earlier: Party,
    pub later: Party,
    pub within: Within,
    pub spot: Spot,
}

pub struct UnwrittenRead {
    pub reader: Party,
    pub spot: Spot,
}

#[derive(Default)]
pub struct Evidence {
    /// By site.
    locations: Vec<Option<Location>>,
    pub races: BTreeMap<(u32, u32), Race>,
    pub peeks: BTreeSet<u32>,
    pub unwritten: BTreeMap<u32, UnwrittenRead>,
    pub divergences: BTreeMap<usize, Divergence>,
    pub has_fences: bool,
    pub values_mattered: bool,
}

impl Evidence {
    /// Remembers where a site is.
    #[inline]
    pub fn visit(&mut self, at: At) {
        if self.locations.len() <= at.site {
            self.locations.resize(at.site + 1, None);
        }
        if self.locations[at.site].is_none() {
            self.locations[at.site] = at.location.cloned();
        }
    }

    pub fn location(&self, site: usize) -> Option<&Location> {
        self.locations.get(site)?.as_ref()
    }

    /// `near` is any address in the line where it was seen.
    pub fn sighted(&mut self, sighting: Hazard, allocation: Option<&Allocation>, near: u64) {
        match sighting {
            Hazard::Peek(site) => _ = self.peeks.insert(site),
            Hazard::SameValue => self.values_mattered = true,
            Hazard::Race {
                earlier,
                later,
                within,
                byte,
            } => {
                // The widest race decides the cure.
                let sites = (earlier.site, later.site);
                if self
                    .races
                    .get(&sites)
                    .is_none_or(|known| known.within < within)
                {
                    let spot = Spot::new(allocation, near - near % LINE + u64::from(byte));
                    self.races.insert(
                        sites,
                        Race {
                            earlier,
                            later,
                            within,
                            spot,
                        },
                    );
                }
            }
        }
    }

    /// Keeps the lowest thread, as NVIDIA's sanitizer lists it first.
    pub fn unwritten(&mut self, deed: WarpAccess, lane: usize, spot: impl FnOnce() -> Spot) {
        let reader = Party {
            block: deed.block,
            thread: u32::from(deed.warp) * 32 + lane as u32,
            site: deed.site,
            kind: deed.kind,
            strong: deed.strong,
        };
        let is_later = |known: &UnwrittenRead| known.reader.rank() > reader.rank();
        if self.unwritten.get(&deed.site).is_none_or(is_later) {
            let spot = spot();
            self.unwritten
                .insert(deed.site, UnwrittenRead { reader, spot });
        }
    }
}
