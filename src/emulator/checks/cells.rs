//! The exact judge of races: for each element of some memory, the accesses that a later one could
//! race with. It works thread by thread, so it is asked only where nothing quicker can decide.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::evidence::{Deed, Evidence, Party, Spot};
use super::footprint::Use;
use super::order::{Clocks, GridClock, Moment, Time, Within};
use crate::emulator::exec::{AccessKind, LANES, Mask};
use crate::emulator::memory::Allocation;

/// One thread's access.
#[derive(Clone, Copy, Default)]
struct Stamp {
    /// From the top: the time, the thread, whether it is an atomic, and the company.
    bits: u64,
    block: u32,
    site: u32,
}

/// In a latest access, a bit for each [`Within`] at which an earlier one is still kept.
const COMPANY: u64 = 0b111;
const ATOMIC: u64 = 1 << 3;
const THREAD_SHIFT: u32 = 4;
const TIME_SHIFT: u32 = 14;

impl Stamp {
    #[inline(always)]
    fn new(deed: &Deed, thread: usize) -> Self {
        let atomic = if deed.kind == AccessKind::Atomic {
            ATOMIC
        } else {
            0
        };
        let bits = deed.time << TIME_SHIFT | (thread as u64) << THREAD_SHIFT | atomic;
        Self {
            bits,
            block: deed.block,
            site: deed.site,
        }
    }

    #[inline(always)]
    fn moment(self) -> Moment {
        Moment {
            time: self.bits >> TIME_SHIFT,
            block: self.block,
            thread: (self.bits >> THREAD_SHIFT) as usize % (1 << (TIME_SHIFT - THREAD_SHIFT)),
        }
    }

    fn party(self, how: Use, who: Moment) -> Party {
        let kind = match how.writes() {
            _ if self.bits & ATOMIC != 0 => AccessKind::Atomic,
            true => AccessKind::Store,
            false => AccessKind::Load,
        };
        Party {
            block: who.block,
            thread: who.thread as u32,
            site: self.site,
            kind,
            strong: how.is_strong(),
        }
    }
}

/// A block's threads that stored what another had: by address and warp, the first and all of them.
#[derive(Default)]
pub struct Echoes(HashMap<(u64, usize), (Moment, Mask), FixedState>);

impl Echoes {
    #[inline]
    pub fn clear(&mut self) {
        if !self.0.is_empty() {
            self.0.clear();
        }
    }
}

/// The circumstances of a block, and where its races go.
pub struct Judge<'a> {
    pub clocks: &'a Clocks,
    pub grid: &'a GridClock,
    pub echoes: &'a mut Echoes,
    pub evidence: &'a mut Evidence,
    /// None for shared memory.
    pub allocation: Option<&'a Allocation>,
    /// What is older than this no longer counts.
    pub since: Time,
}

impl Judge<'_> {
    #[inline(always)]
    fn follows(&self, new: Stamp, old: Stamp) -> bool {
        self.clocks.follows(new.moment(), old.moment(), self.grid)
    }

    fn race(&mut self, earlier: (Stamp, Use), later: (Stamp, Use), address: u64) {
        let [old, new] = [earlier, later].map(|it| self.grid.unganged(it.0.moment()));
        let parties = [earlier.0.party(earlier.1, old), later.0.party(later.1, new)];
        let within = new.within(old);
        let met_others = || {
            self.clocks
                .met_anyone(later.0.moment(), earlier.0.moment().time)
        };
        self.evidence.race(parties, within, || {
            (Spot::new(self.allocation, address), met_others())
        });
    }

    fn echo(&mut self, new: Moment, address: u64) {
        let entry = self
            .echoes
            .0
            .entry((address, new.thread / LANES))
            .or_insert((new, 0));
        if entry.0.time < self.since {
            *entry = (new, 0);
        }
        entry.1 |= 1 << (new.thread % LANES);
    }

    /// Whether a thread is sure to come after a store of its block's that repeated a value.
    fn follows_an_echo(&self, new: Moment, address: u64) -> bool {
        let follows = |warp: usize| {
            self.echoes
                .0
                .get(&(address, warp))
                .is_some_and(|&(first, lanes)| {
                    let is_own =
                        warp == new.thread / LANES && lanes >> (new.thread % LANES) & 1 == 1;
                    first.time >= self.since
                        && (is_own || self.clocks.follows(new, first, self.grid))
                })
        };
        follows(new.thread / LANES) || (0..LANES).any(follows)
    }
}

/// The accesses of one [`Use`]. Each list has one for each cell, or is empty.
#[derive(Default)]
struct Layer {
    latest: Vec<Stamp>,
    /// Earlier ones that the next did not follow, by how near to it they were. Whatever races with
    /// one that was dropped also races with one of these. Plain writes here stored the same value.
    company: [Vec<Stamp>; 3],
}

impl Layer {
    #[inline(always)]
    fn latest(&self, cell: usize, since: Time) -> Option<Stamp> {
        self.latest
            .get(cell)
            .copied()
            .filter(|it| it.moment().time >= since)
    }

    fn all(&self, cell: usize) -> impl Iterator<Item = Stamp> + Clone {
        let latest = self.latest[cell];
        let kept = (0..self.company.len()).filter(move |it| latest.bits >> it & 1 == 1);
        [latest]
            .into_iter()
            .chain(kept.map(move |it| self.company[it][cell]))
    }
}

pub struct Cells {
    /// The address of the first.
    origin: u64,
    bytes: usize,
    /// Each is as wide as the narrowest access so far.
    shift: u32,
    layers: [Layer; 4],
}

impl Cells {
    pub fn new(origin: u64, bytes: usize) -> Self {
        Self {
            origin,
            bytes: bytes.next_multiple_of(16),
            shift: 4,
            layers: Default::default(),
        }
    }

    #[cold]
    fn narrow(&mut self, shift: u32) {
        let parts = 1 << (self.shift - shift);
        for Layer { latest, company } in &mut self.layers {
            for stamps in company.iter_mut().chain([latest]) {
                *stamps = stamps
                    .iter()
                    .flat_map(|&it| std::iter::repeat_n(it, parts))
                    .collect();
            }
        }
        self.shift = shift;
    }

    #[inline(always)]
    fn cells(&mut self, deed: &Deed, offset: usize) -> std::ops::Range<usize> {
        // A shared array that is read as a wider type may not be aligned for it.
        let shift = (offset | usize::from(deed.size)).trailing_zeros();
        if shift < self.shift {
            self.narrow(shift);
        }
        offset >> self.shift..(offset + usize::from(deed.size)) >> self.shift
    }

    pub fn is_written(&self, offset: usize, size: usize) -> bool {
        let mut cells = offset >> self.shift..=(offset + size - 1) >> self.shift;
        let writes = [Use::Write, Use::StrongWrite].map(|it| &self.layers[it as usize]);
        cells.any(|cell| writes.iter().any(|it| it.latest(cell, 1).is_some()))
    }

    /// Before a plain write: whatever races with the older accesses will race with that.
    #[inline(always)]
    fn forget(&mut self, cell: usize) {
        for layer in &mut self.layers {
            if let Some(old) = layer.latest.get_mut(cell) {
                *old = Stamp::default();
            }
        }
    }

    /// Adds an access that is known to race with none before it.
    pub fn place(&mut self, deed: &Deed, thread: usize, offset: usize) {
        let new = Stamp::new(deed, thread);
        for cell in self.cells(deed, offset) {
            if deed.how == Use::Write {
                self.forget(cell);
            }
            self.keep(deed.how, cell, new, 1, |old| {
                old.moment().is_same_thread(new.moment())
            });
        }
    }

    /// Judges an access and adds it. For a store, `change` has its bytes before and after.
    #[inline(always)]
    pub fn visit(
        &mut self,
        deed: &Deed,
        thread: usize,
        offset: usize,
        change: [&[u8]; 2],
        judge: &mut Judge,
    ) {
        let new = Stamp::new(deed, thread);
        for cell in self.cells(deed, offset) {
            let mut is_simple = true;
            for how in Use::ALL {
                if how.conflicts_with(deed.how)
                    && let Some(old) = self.layers[how as usize].latest(cell, judge.since)
                {
                    let may_peek = deed.kind == AccessKind::Atomic && how == Use::Read;
                    is_simple &= old.bits & COMPANY == 0 && !may_peek && judge.follows(new, old);
                }
            }
            let is_echo = !is_simple && {
                let within = (cell << self.shift) - offset..((cell + 1) << self.shift) - offset;
                let is_same = deed.kind == AccessKind::Store
                    && change[0][within.clone()] == change[1][within];
                self.examine(deed, new, cell, is_same, judge)
            };
            if deed.how == Use::Write && !is_echo {
                self.forget(cell);
            }
            self.keep(deed.how, cell, new, judge.since, |old| {
                judge.follows(new, old)
            });
        }
    }

    #[inline(always)]
    fn keep(
        &mut self,
        how: Use,
        cell: usize,
        mut new: Stamp,
        since: Time,
        follows: impl Fn(Stamp) -> bool,
    ) {
        let (count, layer) = (self.bytes >> self.shift, &mut self.layers[how as usize]);
        if layer.latest.is_empty() {
            layer.latest = vec![Stamp::default(); count];
        }
        if let Some(old) = layer.latest(cell, since) {
            new.bits |= old.bits & COMPANY;
            if !follows(old) {
                let within = new.moment().within(old.moment());
                let company = &mut layer.company[within as usize];
                if company.is_empty() {
                    *company = vec![Stamp::default(); count];
                }
                // Until the first writer's block stores here again, only this tells it of that store.
                let stays = (how, within) == (Use::Write, Within::Grid)
                    && old.bits >> within as u32 & 1 == 1
                    && company[cell].block != new.block;
                if !stays {
                    company[cell] = old;
                }
                new.bits |= 1 << within as u32;
            }
        }
        layer.latest[cell] = new;
    }

    /// Reports the races of a new access. Returns whether it stores again what another thread did.
    #[inline(never)]
    fn examine(
        &self,
        deed: &Deed,
        new: Stamp,
        cell: usize,
        is_same: bool,
        judge: &mut Judge,
    ) -> bool {
        let address = self.origin + (cell << self.shift) as u64;
        let mut is_echo = false;
        // Writes come first.
        for how in Use::ALL
            .into_iter()
            .filter(|it| it.conflicts_with(deed.how))
        {
            let layer = &self.layers[how as usize];
            let Some(latest) = layer.latest(cell, judge.since) else {
                continue;
            };
            if deed.kind == AccessKind::Atomic && how == Use::Read {
                Self::note_peeks(layer, cell, new, judge);
            }
            let is_excused = match how {
                // Having stored a value, a thread reads it back, whoever else stores it too.
                Use::Write if !deed.how.writes() && latest.bits & COMPANY != 0 => {
                    layer.all(cell).any(|old| judge.follows(new, old))
                        || judge.follows_an_echo(new.moment(), address)
                }
                _ => is_echo && !how.writes(),
            };
            for old in layer.all(cell).filter(|_| !is_excused) {
                let is_seen =
                    how.is_strong() && old.block != new.block && judge.clocks.has_acquired(address);
                if is_seen || judge.follows(new, old) {
                    continue;
                }
                if is_same && how.writes() && old.bits & ATOMIC == 0 {
                    is_echo = true;
                    // The first writer may be about to lose its place.
                    if old.block == new.block
                        && (latest.bits & COMPANY == 0 || latest.block != new.block)
                    {
                        judge.echo(old.moment(), address);
                    }
                } else {
                    judge.race((old, how), (new, deed.how), address);
                }
            }
        }
        if is_echo {
            judge.evidence.echoes += 1;
            judge.echo(new.moment(), address);
        }
        is_echo
    }

    /// A plain read may look ahead of its own thread's atomic, as in a compare-and-swap loop. Of
    /// several readers in a block not all are kept, so there any may be that thread.
    fn note_peeks(reads: &Layer, cell: usize, atomic: Stamp, judge: &mut Judge) {
        let since = judge.clocks.last_barrier();
        let near = reads
            .all(cell)
            .filter(|it| it.block == atomic.block && it.moment().time >= since);
        for read in near.clone() {
            let is_crowd = near.clone().filter(|it| it.site == read.site).count() > 1;
            if is_crowd || read.moment().is_same_thread(atomic.moment()) {
                judge.evidence.peeks.insert(read.site);
            }
        }
    }
}
