//! What blocks read and wrote of one buffer.

use std::sync::Arc;

use super::accessed::Accessed;
use super::footprint::{Extent, Footprint};
use crate::emulator::exec::{Access, AccessKind, LANES, lanes_of};
use crate::emulator::trace::{Detail, Runs, Totals};

pub struct Marks {
    extent: Extent,
    reads: Accessed,
    writes: Accessed,
}

impl Marks {
    pub fn new(extent: Extent, detail: Detail) -> Self {
        let (reads, writes) = match detail {
            Detail::Counters | Detail::Paused => (Accessed::default(), Accessed::with_sharing()),
            Detail::Blocks => (Accessed::with_threads(), Accessed::with_threads()),
        };
        Self {
            extent,
            reads,
            writes,
        }
    }

    /// `first_thread` is the number of the block's thread 0.
    pub fn mark(&mut self, access: &Access, first_thread: u32) {
        if access.kind != AccessKind::Store {
            mark_each(&mut self.reads, self.extent, access, first_thread);
        }
        if access.kind != AccessKind::Load {
            mark_each(&mut self.writes, self.extent, access, first_thread);
        }
    }

    /// The same, given the footprints of the access's shape. Returns the bytes that it adds to them.
    #[inline]
    pub fn mark_footprint(
        &mut self,
        access: &Access,
        first_thread: u32,
        known: &mut Vec<Arc<Footprint>>,
    ) -> usize {
        let extent = self.extent;
        let (base, phase) = extent.split(access.base.wrapping_sub(extent.address).cast_signed());
        let found = (known.iter()).position(|it| it.fit == (extent.element_bytes, phase));
        let mut added = 0;
        let index = found.unwrap_or_else(|| {
            let footprint = Footprint::new(extent, phase, access);
            added = footprint.bytes();
            known.push(Arc::new(footprint));
            known.len() - 1
        });
        let (footprint, first) = (&known[index], (base + known[index].lowest) as usize);
        if first + footprint.span <= extent.covered {
            if access.kind != AccessKind::Store {
                self.reads
                    .mark_footprint(footprint, first as u32, first_thread);
            }
            if access.kind != AccessKind::Load {
                self.writes
                    .mark_footprint(footprint, first as u32, first_thread);
            }
        } else if first < extent.covered {
            self.mark(access, first_thread);
        }
        added
    }

    /// Every block that this worker has started has ended.
    #[inline]
    pub fn end_blocks(&mut self) {
        self.writes.end_blocks();
    }

    /// Takes in a worker's. What follows is for marks that are made up in this way.
    pub fn absorb(&mut self, other: Self) {
        self.reads.absorb(other.reads);
        self.writes.absorb(other.writes);
    }

    pub fn totals(&self) -> Totals {
        let (reads, writes) = (&self.reads.elements, &self.writes.elements);
        let (covered, read, written) = (self.extent.covered as u64, reads.count(), writes.count());
        Totals {
            covered,
            untouched: covered + reads.in_common(writes).count() - read - written,
            read,
            written,
            multiply_written: self.writes.count_shared(),
        }
    }

    /// Whether an element may have been read by another block than wrote it.
    pub fn crosses_blocks(&self, threads_per_block: u32) -> bool {
        let both = self.reads.touches().zip(self.writes.touches());
        both.is_none_or(|(reads, writes)| reads.differs_in_block(writes, threads_per_block))
    }

    /// At most `room` runs, which it then lessens.
    pub fn readers(&self, room: &mut usize) -> Runs {
        self.reads.runs(self.extent.covered, room)
    }

    pub fn writers(&self, room: &mut usize) -> Runs {
        self.writes.runs(self.extent.covered, room)
    }
}

fn mark_each(accessed: &mut Accessed, extent: Extent, access: &Access, first_thread: u32) {
    let base = access.base.wrapping_sub(extent.address).cast_signed();
    let (bytes, shift) = (extent.element_bytes, extent.element_bytes.trailing_zeros());
    if !bytes.is_power_of_two() || bytes < access.size {
        for thread in access.lanes.threads() {
            let elements = extent.elements(base, access, thread);
            for element in elements.start..elements.end.min(extent.covered as i64) {
                accessed.mark_row(element as u32, first_thread + thread as u32, 1);
            }
        }
        return;
    }
    let element = |offset: i32| ((base + i64::from(offset)) >> shift) as usize;
    let (rows, _) = access.offsets.as_chunks::<LANES>();
    for (warp, lanes) in access.lanes.by_warp() {
        let (offsets, thread) = (&rows[warp], first_thread + (warp * LANES) as u32);
        let in_line = |lane: usize| offsets[0].wrapping_add((lane as i32) << shift);
        let strays = (0..LANES).fold(0, |all, lane| all | offsets[lane] ^ in_line(lane));
        let first = element(offsets[0]);
        if strays == 0 && first.saturating_add(LANES) <= extent.covered {
            accessed.mark_row(first as u32, thread, lanes);
            continue;
        }
        for lane in lanes_of(lanes) {
            let element = element(offsets[lane % LANES]);
            if element < extent.covered {
                accessed.mark_row(element as u32, thread + lane as u32, 1);
            }
        }
    }
}
