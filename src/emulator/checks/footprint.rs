//! Exactly which bytes of global memory a launch, a copy or a fill used.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bytes::ByteSet;
use crate::emulator::exec::{AccessKind, Ordering};
use crate::emulator::memory::Allocation;
use crate::emulator::ptx::Location;

/// How a byte was used. Strong means atomic, volatile, acquire or release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Use {
    Read,
    Write,
    StrongRead,
    /// An atomic counts as this alone.
    StrongWrite,
}

impl Use {
    pub const ALL: [Self; 4] = [Self::Write, Self::StrongWrite, Self::Read, Self::StrongRead];

    #[inline(always)]
    pub(super) fn of(kind: AccessKind, ordering: Ordering) -> Self {
        match (kind, ordering) {
            (AccessKind::Load, Ordering::Weak) => Self::Read,
            (AccessKind::Load, _) => Self::StrongRead,
            (AccessKind::Store, Ordering::Weak) => Self::Write,
            _ => Self::StrongWrite,
        }
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::StrongWrite)
    }

    pub fn is_strong(self) -> bool {
        matches!(self, Self::StrongRead | Self::StrongWrite)
    }

    /// Whether two such uses of a byte race, if nothing orders them.
    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_strong() && other.is_strong())
    }
}

/// An instruction, and addresses outside which it used nothing.
#[derive(Debug, Clone)]
pub(super) struct Reach {
    pub site: usize,
    pub how: Use,
    pub bytes: Range<u64>,
    /// What each thread moved, and how far apart neighbouring threads were, or 0.
    pub size: u32,
    pub stride: u32,
    pub location: Option<Location>,
}

/// The part of a footprint that is in one allocation.
#[derive(Debug, Clone)]
pub struct Touched {
    pub allocation: Allocation,
    pub(super) sets: [ByteSet; 4],
    pub(super) reaches: Vec<Reach>,
}

impl Touched {
    pub(super) fn new(allocation: &Allocation) -> Self {
        Self {
            allocation: allocation.clone(),
            sets: std::array::from_fn(|_| ByteSet::empty(allocation)),
            reaches: Vec::new(),
        }
    }

    pub fn bytes(&self, how: Use) -> &ByteSet {
        &self.sets[how as usize]
    }

    /// Where the kernel made such an access. Of several, the one that kept nearest to the byte.
    pub fn location(&self, how: Use, address: u64) -> Option<&Location> {
        let near = (self.reaches.iter()).filter(|it| it.how == how && it.bytes.contains(&address));
        near.min_by_key(|it| it.bytes.end - it.bytes.start)?
            .location
            .as_ref()
    }
}

impl PartialEq for Touched {
    fn eq(&self, other: &Self) -> bool {
        self.allocation.id == other.allocation.id && self.sets == other.sets
    }
}

/// A byte that two footprints use in ways that race, if nothing orders them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Conflict {
    /// Its [`Allocation::id`].
    pub allocation: u64,
    pub address: u64,
    pub ours: Use,
    pub theirs: Use,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Footprint {
    by_id: BTreeMap<u64, Touched>,
    /// It made a volatile or system-scope access to memory that the host can use.
    pub talks_with_host: bool,
    /// It ran a fence or a release whose scope is the device or the system.
    pub has_wide_fence: bool,
}

impl Footprint {
    /// That of a copy or a fill. Call it again for the other end of a copy.
    pub fn with(
        mut self,
        allocation: &Allocation,
        how: Use,
        addresses: impl IntoIterator<Item = Range<u64>>,
    ) -> Self {
        let touched = (self.by_id.entry(allocation.id)).or_insert_with(|| Touched::new(allocation));
        addresses
            .into_iter()
            .for_each(|it| touched.sets[how as usize].add(it));
        self
    }

    pub(super) fn add(&mut self, more: Touched) {
        let Some(known) = self.by_id.get_mut(&more.allocation.id) else {
            self.by_id.insert(more.allocation.id, more);
            return;
        };
        (known.sets.iter_mut().zip(&more.sets)).for_each(|(set, more)| set.add_all(more));
        known.reaches.extend(more.reaches);
    }

    /// Takes in the bytes of other work, but not its instructions.
    pub fn absorb(&mut self, other: &Self) {
        for (&id, more) in &other.by_id {
            let known = (self.by_id.entry(id)).or_insert_with(|| Touched::new(&more.allocation));
            (known.sets.iter_mut().zip(&more.sets)).for_each(|(set, more)| set.add_all(more));
        }
        self.talks_with_host |= other.talks_with_host;
        self.has_wide_fence |= other.has_wide_fence;
    }

    /// By [`Allocation::id`].
    pub fn of(&self, allocation: u64) -> Option<&Touched> {
        self.by_id.get(&allocation)
    }

    pub fn allocations(&self) -> impl Iterator<Item = &Touched> {
        self.by_id.values()
    }

    /// The lowest such byte of the oldest allocation that has one.
    pub fn first_conflict(&self, other: &Self) -> Option<Conflict> {
        self.by_id.iter().find_map(|(&allocation, mine)| {
            let others = other.of(allocation)?;
            let pairs = Use::ALL
                .into_iter()
                .flat_map(|ours| Use::ALL.map(|theirs| (ours, theirs)));
            let pairs = pairs.filter(|(ours, theirs)| ours.conflicts_with(*theirs));
            let conflicts = pairs.filter_map(|(ours, theirs)| {
                let address = mine.bytes(ours).first_common(others.bytes(theirs))?;
                Some(Conflict {
                    allocation,
                    address,
                    ours,
                    theirs,
                })
            });
            conflicts.min_by_key(|it| it.address)
        })
    }

    /// The first of these addresses at which it conflicts with such a use.
    pub fn first_conflict_in(
        &self,
        allocation: u64,
        addresses: Range<u64>,
        theirs: Use,
    ) -> Option<Conflict> {
        let mine = self.of(allocation)?;
        let uses = Use::ALL.into_iter().filter(|it| it.conflicts_with(theirs));
        let conflicts = uses.filter_map(|ours| {
            let address = mine.bytes(ours).first_in(addresses.clone())?;
            Some(Conflict {
                allocation,
                address,
                ours,
                theirs,
            })
        });
        conflicts.min_by_key(|it| it.address)
    }
}
