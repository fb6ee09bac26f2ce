//! The accesses to one line of memory that a later one could race with.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use super::order::{Clocks, Time, Within};
use super::piece::{Bytes, LINE, Piece};
use crate::emulator::exec::AccessKind;

/// A line may always hold this many records. More come out of the launch's [`RecordBudget`].
const FREE_RECORDS: usize = 4;
/// About 768 MiB.
const ROOM: isize = 1 << 24;

/// How many more records a launch may keep.
pub struct RecordBudget(AtomicIsize);

impl Default for RecordBudget {
    fn default() -> Self {
        Self(AtomicIsize::new(ROOM))
    }
}

impl RecordBudget {
    fn take(&self, records: usize) -> bool {
        !self.ran_out() && self.0.fetch_sub(records as isize, Relaxed) >= records as isize
    }

    pub fn ran_out(&self) -> bool {
        self.0.load(Relaxed) < 0
    }
}

/// One warp's memory instruction, but for where it went.
#[derive(Clone, Copy)]
pub struct WarpAccess {
    pub time: Time,
    pub block: u32,
    pub site: u32,
    pub warp: u8,
    pub kind: AccessKind,
    /// Atomic or volatile. Two such accesses never race.
    pub strong: bool,
}

/// A deed, and the bytes of this line that it is still remembered for.
#[derive(Clone, Copy)]
pub struct Record {
    bytes: Bytes,
    time: Time,
    block: u32,
    site: u32,
    fingerprint: u32,
    warp: u8,
    kind: AccessKind,
    strong: bool,
    /// Byte `b` belongs to lane `(b >> shift) + lane_offset`.
    shift: u8,
    lane_offset: i8,
    /// For a read, how near the nearest unordered read of its bytes was.
    company: Option<Within>,
}

/// One thread's part in a race.
#[derive(Clone, Copy)]
pub struct Party {
    pub block: u32,
    pub thread: u32,
    pub site: u32,
    pub kind: AccessKind,
    pub strong: bool,
}

impl Party {
    pub fn rank(&self) -> (u32, u32) {
        (self.block, self.thread)
    }
}

pub enum Hazard {
    Race {
        earlier: Party,
        later: Party,
        within: Within,
        /// In the line.
        byte: u32,
    },
    /// The plain read at this site looks ahead of its own atomic, as in a compare-and-swap loop.
    Peek(u32),
    /// Two stores would have raced, had their values differed.
    SameValue,
}

impl Record {
    #[inline]
    pub fn new(deed: WarpAccess, piece: Piece, fingerprint: u32) -> Self {
        let shift = piece.size.trailing_zeros() as u8;
        Self {
            bytes: piece.bytes(),
            time: deed.time,
            block: deed.block,
            site: deed.site,
            fingerprint,
            warp: deed.warp,
            kind: deed.kind,
            strong: deed.strong,
            shift,
            lane_offset: piece.first_lane as i8 - ((piece.address % LINE) >> shift) as i8,
            company: None,
        }
    }

    fn lane(&self, byte: u32) -> usize {
        ((byte >> self.shift) as i32 + i32::from(self.lane_offset)).min(31) as usize
    }

    fn party(&self, byte: u32) -> Party {
        Party {
            block: self.block,
            thread: u32::from(self.warp) * 32 + self.lane(byte) as u32,
            site: self.site,
            kind: self.kind,
            strong: self.strong,
        }
    }

    fn is_plain(&self, kind: AccessKind) -> bool {
        self.kind == kind && !self.strong
    }

    fn within(&self, other: &Self) -> Within {
        match (self.block == other.block, self.warp == other.warp) {
            (false, _) => Within::Grid,
            (true, false) => Within::Block,
            (true, true) => Within::Warp,
        }
    }

    fn is_same_thread(&self, old: &Self, byte: u32) -> bool {
        self.within(old) == Within::Warp && self.lane(byte) == old.lane(byte)
    }

    fn follows(&self, old: &Self, byte: u32, clocks: &Clocks) -> bool {
        self.is_same_thread(old, byte)
            || clocks.follows(
                self.warp.into(),
                self.lane(byte),
                self.within(old),
                old.time,
            )
    }

    /// The first of these bytes at which nothing orders the two.
    fn first_unordered(&self, old: &Self, mut bytes: Bytes, clocks: &Clocks) -> Option<u32> {
        let within = self.within(old);
        let same_lanes = (self.shift, self.lane_offset) == (old.shift, old.lane_offset);
        if within == Within::Warp && same_lanes || clocks.all_follow(within, old.time) {
            return None;
        }
        let one_lane: Bytes = (1 << (1 << self.shift.min(old.shift))) - 1;
        while bytes != 0 {
            let byte = bytes.trailing_zeros();
            if !self.follows(old, byte, clocks) {
                return Some(byte);
            }
            bytes &= !(one_lane << byte);
        }
        None
    }

    fn sighting(&self, old: &Self, both: Bytes, clocks: &Clocks) -> Option<Hazard> {
        let first = both.trailing_zeros();
        match (old.kind, self.kind) {
            (AccessKind::Load, AccessKind::Load) => return None,
            (AccessKind::Store, AccessKind::Store) if old.fingerprint == self.fingerprint => {
                return (self.first_unordered(old, both, clocks)).map(|_| Hazard::SameValue);
            }
            (AccessKind::Load, AccessKind::Atomic)
                if self.is_same_thread(old, first)
                    && !clocks.all_follow(Within::Warp, old.time) =>
            {
                return Some(Hazard::Peek(old.site));
            }
            _ => {}
        }
        let byte = self.first_unordered(old, both, clocks)?;
        Some(Hazard::Race {
            earlier: old.party(byte),
            later: self.party(byte),
            within: self.within(old),
            byte,
        })
    }
}

/// For each byte: the last plain write, the last atomic or volatile access, and up to four reads.
#[derive(Default)]
pub struct History {
    records: Vec<Record>,
    /// The bytes that two blocks have read. Any write races with one of them, so more add nothing.
    crowded: Bytes,
    /// The launch, or the stretch between barriers, that the records are from.
    era: u64,
    has_writes: bool,
}

/// What a [`History`] needs to know of the thread's circumstances.
pub struct Moment<'a> {
    pub era: u64,
    pub clocks: &'a Clocks,
    pub room: &'a RecordBudget,
}

impl History {
    #[inline]
    pub fn add(&mut self, mut new: Record, moment: &Moment, mut seen: impl FnMut(Hazard)) {
        if std::mem::replace(&mut self.era, moment.era) != moment.era {
            self.records.clear();
            self.records.shrink_to(FREE_RECORDS);
            (self.crowded, self.has_writes) = (0, false);
        }
        let (reads, clocks) = (new.is_plain(AccessKind::Load), moment.clocks);
        if reads && !self.has_writes && new.bytes & !self.crowded == 0 {
            return;
        }
        // The bytes whose reads already include a pair this far apart.
        let (mut paired, mut replaced) = ([0; 3], 0);
        for old in &mut self.records {
            let both = old.bytes & new.bytes;
            if both == 0 {
                continue;
            }
            let replaces = if reads && old.is_plain(AccessKind::Load) {
                let follows = new.follows(old, both.trailing_zeros(), clocks);
                if !follows {
                    let within = new.within(old);
                    new.company = Some(new.company.map_or(within, |it| it.min(within)));
                    if let Some(company) = old.company {
                        paired[company as usize] |= both;
                    }
                }
                follows
            } else if old.strong && new.strong {
                true
            } else {
                new.sighting(old, both, clocks)
                    .into_iter()
                    .for_each(&mut seen);
                new.is_plain(AccessKind::Store)
            };
            if replaces {
                old.bytes &= !both;
                replaced |= both;
            }
        }
        if let Some(within) = new.company {
            let redundant = paired[within as usize..].iter().fold(0, |all, it| all | it);
            new.bytes &= !redundant | replaced;
        }
        if replaced != 0 {
            self.records.retain(|old| old.bytes != 0);
        }
        self.keep(new, moment.room);
    }

    #[inline]
    fn keep(&mut self, new: Record, room: &RecordBudget) {
        self.has_writes |= new.kind != AccessKind::Load;
        if new.company == Some(Within::Grid) {
            self.crowded |= new.bytes;
        }
        if new.bytes == 0 {
            return;
        }
        let held = self.records.len();
        if held == self.records.capacity() {
            match held < FREE_RECORDS || room.take(held) {
                true => self.records.reserve_exact(held.max(1)),
                false => _ = self.records.remove(0),
            }
        }
        self.records.push(new);
    }
}
