//! The hook that checks and traces are built on. It hears a whole block's threads at once.

use std::ops::Range;

use super::lanes::Lanes;
use super::pattern::Pattern;
use super::probe::Probe;
use super::registers::Slot;
use super::{AccessKind, FaultKind, Ordering, Scope, Space};
use crate::emulator::ir::Site;
use crate::emulator::memory::{Allocation, Kind};
use crate::emulator::ptx::{Location, Width};
use crate::emulator::simd::{LANES, Mask};

/// Hears what one worker thread does, in the order that it does it.
///
/// A block stays with one worker, which runs one block at a time unless blocks wait for each
/// other. The threads of a block that are at the same instruction run it together, whatever their
/// warps, and the lowest thread first. Fences are heard in the order that they took effect, across
/// workers too.
pub trait Observer: Send {
    /// Whether to hear `steps`, which slows the kernel. Asked once for a launch.
    fn wants_steps(&self) -> bool {
        false
    }
    /// Whether to hear `probe` in place of `steps`, which is slower still. Asked once for a launch.
    fn wants_probes(&self) -> bool {
        false
    }
    /// Which values of this block's plain loads and stores it will ask for. The others can be part of a region.
    fn wants_values(&self, _block: u64) -> Values {
        Values::All
    }
    /// Whether it must hear atomic and volatile accesses in the order in which they took effect, across
    /// workers too. They then wait for each other.
    fn wants_order(&self) -> bool {
        true
    }

    /// Whether several blocks may be heard as one larger block, with the number of the first, which is
    /// quicker. They may share a warp. Asked once for a launch.
    fn takes_gangs(&self) -> bool {
        false
    }
    /// The most threads that will be heard as one block.
    fn gang_size(&mut self, _threads: usize) {}
    /// The gang that has just started has only these threads.
    fn short_gang(&mut self, _block: u64, _lanes: &Lanes) {}
    /// True cuts the launch short, and from then on this worker stores nothing to global memory.
    fn has_heard_enough(&self) -> bool {
        false
    }
    /// Blocks are numbered with `x` counting fastest.
    fn block_start(&mut self, _block: u64) {}
    fn block_end(&mut self, _block: u64) {}
    /// These threads reach these instructions together, whether or not a guard lets them run each.
    /// Only the last can cause another event, and that is heard afterwards.
    fn steps(&mut self, _steps: &Steps, _lanes: &Lanes) {}
    /// Heard just before each instruction of the typed form.
    fn probe(&mut self, _probe: &Probe) {}
    /// The gist of a plain load that has a pattern. True spares the making of its `access`.
    fn skim(&mut self, _load: &Glance) -> bool {
        false
    }
    /// A store to global memory is also heard just before it is made.
    fn before_store(&mut self, _at: At, _access: &Access) {}
    /// For global, constant and shared memory. If its values are wanted, it has just been made.
    fn access(&mut self, _at: At, _access: &Access) {}
    /// Heard just before the access, and only in a kernel that calls no function.
    fn local_access(&mut self, _at: At, _access: &LocalAccess) {}
    /// The store of a `cp.async`, which was heard when it began, is waited for or left to a barrier.
    fn copy_completes(&mut self, _at: At, _access: &Access) {}
    /// The access just heard read bytes that a `cp.async` has yet to bring.
    fn early_read(&mut self, _at: At, _read: EarlyRead) {}
    /// What a thread worked out from a shuffle's undefined result reaches memory or a branch.
    fn stray_used(&mut self, _at: At, _thread: usize, _stray: Stray) {}
    /// Threads may arrive in several groups, and at different instructions.
    fn barrier_arrive(&mut self, _at: At, _lanes: &Lanes, _barrier: u32) {}
    /// `warps` has a bit for each warp of the block that took part.
    fn barrier_release(&mut self, _block: u64, _barrier: u32, _warps: Mask) {}
    /// In each warp, these lanes met at a `__syncwarp`, a shuffle, a vote or the like.
    fn warp_sync(&mut self, _at: At, _lanes: &Lanes) {}
    fn fence(&mut self, _at: At, _lanes: &Lanes, _ordering: Ordering, _scope: Scope) {}
    /// A thread has called `printf`.
    fn printed(&mut self, _at: At, _thread: usize, _text: &[u8]) {}
    /// A thread is about to call the CUDA runtime.
    fn runtime_call(&mut self, _at: At, _thread: usize) {}
    fn exit(&mut self, _at: At, _lanes: &Lanes) {}
    /// These lanes of one warp stop here. `kind` describes the lowest.
    fn fault(&mut self, _at: At, _warp: usize, _lanes: Mask, _kind: &FaultKind) {}
    /// The addresses that a warp's lanes were refused, heard just before their `fault`.
    fn refused(&mut self, _addresses: &[u64; LANES]) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Values {
    None,
    Stored,
    All,
}

#[derive(Debug, Clone, Copy)]
pub struct At<'a> {
    pub block: u64,
    /// A small number for the PTX instruction, the same in every launch of the kernel.
    pub site: usize,
    /// In a library function that was not inlined, this is the user's call.
    pub location: Option<&'a Location>,
}

/// The parts of an [`At`] and an [`Access`] that cost nothing to find.
pub struct Glance<'a> {
    pub block: u64,
    pub site: usize,
    pub space: Space,
    pub lanes: &'a Lanes,
    pub base: u64,
    /// In global and constant memory, the address of the allocation.
    pub origin: u64,
    /// Its [`Pattern::number`].
    pub pattern: usize,
}

/// A block's memory instruction that may use the threads' own frames.
pub struct LocalAccess<'a> {
    pub kind: AccessKind,
    pub size: u32,
    pub lanes: &'a Lanes,
    pub frame_bytes: u32,
    /// Whether all threads are sure to have one address.
    pub is_uniform: bool,
    /// Where in its frame a thread's bytes start, if they are there.
    pub offset: &'a dyn Fn(usize) -> Option<u32>,
}

#[derive(Debug, Clone, Copy)]
pub struct EarlyRead {
    pub thread: usize,
    pub address: u64,
    /// The thread that began the copy, and where.
    pub copier: usize,
    pub site: usize,
}

/// A shuffle in which a thread read a lane that was not there.
#[derive(Debug, Clone, Copy)]
pub struct Stray {
    pub site: usize,
    pub thread: usize,
    pub lane: usize,
    pub absence: Absence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Exited,
    OutsideMask,
    /// The block's last warp is not full.
    BeyondBlock,
}

/// Instructions that follow each other. Two stretches of a kernel are equal, or do not overlap.
pub struct Steps<'a> {
    pub block: u64,
    pub sites: Range<usize>,
    /// The user's call that led here, if this is not the kernel's own code.
    pub caller: Option<&'a Location>,
    pub(super) all: &'a [Site],
}

impl<'a> Steps<'a> {
    /// Those that count as running their lines.
    pub fn each(&self) -> impl Iterator<Item = At<'a>> {
        let steps = self.sites.clone().filter(|&site| self.all[site].is_step);
        steps.map(|site| self.at(site))
    }

    #[inline]
    pub(super) fn at(&self, site: usize) -> At<'a> {
        let own = self.all[site].location.as_ref();
        At {
            block: self.block,
            site,
            location: match self.caller {
                Some(caller) if own.is_none_or(|own| own.in_library) => Some(caller),
                _ => own,
            },
        }
    }
}

/// A block's memory instruction, or the part of it that fell in one allocation or space.
pub struct Access<'a> {
    pub kind: AccessKind,
    pub space: Space,
    /// For global and constant memory.
    pub allocation: Option<&'a Allocation>,
    pub lanes: &'a Lanes,
    /// A thread's address is this plus its offset. In shared memory, addresses count from the
    /// start of the block's, as [`super::SharedArray::offset`] does.
    pub base: u64,
    /// One for each lane of each of the block's warps. That of an idle lane may lead anywhere.
    pub offsets: &'a [i32],
    /// If the offsets are those of a pattern, which comes again with other bases.
    pub pattern: Option<&'a Pattern>,
    /// The bytes that each thread moves, in `elements` equal parts.
    pub size: u32,
    pub elements: usize,
    /// Whether the instruction calls the elements floating point. A plain copy may not.
    pub is_float: bool,
    pub ordering: Ordering,
    pub scope: Scope,
    /// The threads of the same instruction that an earlier `Access` held.
    pub earlier: Option<&'a Lanes>,
    pub(super) values: [&'a Slot; 4],
    pub(super) updated: &'a [u64],
}

impl Access<'_> {
    #[inline(always)]
    pub fn address(&self, thread: usize) -> u64 {
        self.base.wrapping_add_signed(self.offsets[thread].into())
    }

    pub fn is_to_array(&self) -> bool {
        (self.allocation).is_some_and(|it| matches!(it.kind, Kind::Array(_)))
    }

    /// The bits that a thread loaded or stored. For an atomic, what was there before it. For a plain
    /// access it is any, unless the observer [wants it](Observer::wants_values).
    #[inline]
    pub fn value(&self, thread: usize, element: usize) -> u64 {
        assert!(thread < self.offsets.len());
        let unused = 64 - self.size / self.elements as u32 * 8;
        self.values[element].get(thread) << unused >> unused
    }

    /// Appends the bytes of each thread up to the highest, as they lie in memory. Idle ones get any.
    #[inline]
    pub fn append_values(&self, bytes: &mut Vec<u8>) {
        let (threads, size, start) = (self.lanes.highest() + 1, self.size as usize, bytes.len());
        let (first, each) = (self.values[0], size / self.elements);
        if size == 4 && self.elements == 1 && first.width == Width::Narrow {
            // SAFETY: a narrow row has a word for each thread.
            let words =
                unsafe { std::slice::from_raw_parts(first.row.words.cast::<u32>(), threads) };
            let base = first.row.base as u32;
            bytes.reserve(threads * size);
            let places = bytes.spare_capacity_mut().as_mut_ptr().cast::<u32>();
            // SAFETY: there is room for this many, and all are written.
            return unsafe {
                for (thread, word) in words.iter().enumerate() {
                    places.add(thread).write_unaligned(word.wrapping_add(base));
                }
                bytes.set_len(start + threads * size);
            };
        }
        bytes.resize(start + threads * size, 0);
        for (element, slot) in self.values[..self.elements].iter().enumerate() {
            let places = bytes[start + element * each..].chunks_mut(size);
            let values = places
                .enumerate()
                .map(|(thread, place)| (place, slot.get(thread).to_le_bytes()));
            match each {
                1 => values.for_each(|(place, value)| place[0] = value[0]),
                2 => values.for_each(|(place, value)| place[..2].copy_from_slice(&value[..2])),
                4 => values.for_each(|(place, value)| place[..4].copy_from_slice(&value[..4])),
                _ => values.for_each(|(place, value)| place[..8].copy_from_slice(&value)),
            }
        }
    }

    /// True only if all threads have the same values. They may have, even if it is false.
    pub fn has_one_value(&self) -> bool {
        (self.values[..self.elements].iter()).all(|it| it.is_uniform())
    }

    /// What a thread's atomic left in memory.
    pub fn updated(&self, thread: usize) -> u64 {
        self.updated[thread]
    }
}
