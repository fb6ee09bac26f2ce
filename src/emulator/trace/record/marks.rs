//! What one worker's blocks read and wrote of one buffer.

use super::bits::{Bits, Stencil};
use super::touches::Touches;
use crate::emulator::exec::{Access, AccessKind, LANES, Mask, lanes_of};
use crate::emulator::trace::{Detail, Run, Runs, Totals};

/// How a buffer's addresses are cut into elements, and how many of them are followed.
#[derive(Clone, Copy)]
pub struct Extent {
    pub address: u64,
    pub element_bytes: u32,
    pub covered: usize,
}

impl Extent {
    /// The element that holds a byte of the buffer, and the byte's place in it.
    #[inline]
    fn split(self, byte: i64) -> (i64, u32) {
        let bytes = i64::from(self.element_bytes);
        match self.element_bytes.is_power_of_two() {
            true => (byte >> bytes.trailing_zeros(), (byte & (bytes - 1)) as u32),
            false => (byte.div_euclid(bytes), byte.rem_euclid(bytes) as u32),
        }
    }

    /// The elements that a thread touches, if its access is based on this byte.
    #[inline]
    fn elements(self, base: i64, access: &Access, thread: usize) -> std::ops::Range<i64> {
        let byte = base + i64::from(access.offsets[thread]);
        self.split(byte).0..self.split(byte + i64::from(access.size) - 1).0 + 1
    }
}

/// The elements that a block's access touches, wherever its base may be.
pub struct Footprint {
    /// The size of an element, and the base's place in one.
    fit: (u32, u32),
    /// From the base's element to the lowest, from which the rest count.
    lowest: i64,
    span: usize,
    stencil: Stencil,
    /// Their threads count from the block's first.
    runs: Vec<Run>,
}

impl Footprint {
    fn new(extent: Extent, phase: u32, access: &Access) -> Self {
        let each =
            |thread| (extent.elements(phase.into(), access, thread)).map(move |it| (it, thread));
        let mut touches: Vec<_> = access.lanes.threads().flat_map(each).collect();
        touches.sort_unstable();
        let mut footprint = Self {
            fit: (extent.element_bytes, phase),
            lowest: touches[0].0,
            span: (touches[touches.len() - 1].0 - touches[0].0) as usize + 1,
            stencil: Stencil::default(),
            runs: Vec::new(),
        };
        for same in touches.chunk_by(|a, b| a.0 == b.0) {
            let element = (same[0].0 - footprint.lowest) as u32;
            let run = Run::single(element, same[0].1 as u32, same.len() > 1);
            footprint.stencil.push(element);
            if !footprint
                .runs
                .last_mut()
                .is_some_and(|last| last.extend(run))
            {
                footprint.runs.push(run);
            }
        }
        footprint
    }

    /// At most the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 2 * size_of_val(&self.runs[..])
    }
}

/// The reads, or the writes.
#[derive(Default)]
struct Side {
    elements: Bits,
    /// None if it does not matter who touched them.
    threads: Option<Touches>,
}

impl Side {
    #[inline]
    fn stamp(&mut self, footprint: &Footprint, element: usize, thread: u32) {
        self.elements.insert_stencil(element, &footprint.stencil);
        if let Some(threads) = &mut self.threads {
            for &run in &footprint.runs {
                threads.mark(Run {
                    start: run.start + element as u32,
                    thread: run.thread + thread,
                    ..run
                });
            }
        }
    }

    #[inline(always)]
    fn mark_one(&mut self, element: usize, thread: u32) {
        self.elements.insert(element);
        if let Some(threads) = &mut self.threads {
            threads.mark_one(element, thread);
        }
    }

    fn mark_each(&mut self, extent: Extent, access: &Access, first_thread: u32) {
        let base = access.base.wrapping_sub(extent.address).cast_signed();
        let (bytes, shift) = (extent.element_bytes, extent.element_bytes.trailing_zeros());
        if !bytes.is_power_of_two() || bytes < access.size {
            for thread in access.lanes.threads() {
                let elements = extent.elements(base, access, thread);
                for element in elements.start as usize..extent.covered.min(elements.end as usize) {
                    self.mark_one(element, first_thread + thread as u32);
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
            if lanes == Mask::MAX && strays == 0 && first + LANES <= extent.covered {
                self.elements.insert_word(first, lanes.into());
                if let Some(threads) = &mut self.threads {
                    threads.mark(Run {
                        length: LANES as u32,
                        step: 1,
                        ..Run::single(first as u32, thread, false)
                    });
                }
                continue;
            }
            for lane in lanes_of(lanes) {
                let element = element(offsets[lane % LANES]);
                if element < extent.covered {
                    self.mark_one(element, thread + lane as u32);
                }
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        self.elements.absorb(other.elements);
        if let Some((own, more)) = self.threads.as_mut().zip(other.threads) {
            own.absorb(more);
        }
    }
}

pub struct Marks {
    extent: Extent,
    reads: Side,
    writes: Side,
}

impl Marks {
    /// Writers are always told apart, to count the elements that have several.
    pub fn new(extent: Extent, detail: Detail) -> Self {
        let side = |with_threads: bool| Side {
            elements: Bits::default(),
            threads: with_threads.then(Touches::default),
        };
        Self {
            extent,
            reads: side(detail == Detail::Blocks),
            writes: side(true),
        }
    }

    #[inline]
    fn sides(&mut self, kind: AccessKind, mut mark: impl FnMut(&mut Side)) {
        if kind != AccessKind::Store {
            mark(&mut self.reads);
        }
        if kind != AccessKind::Load {
            mark(&mut self.writes);
        }
    }

    /// `first_thread` is the number of the block's thread 0.
    pub fn mark(&mut self, access: &Access, first_thread: u32) {
        let extent = self.extent;
        self.sides(access.kind, |it| it.mark_each(extent, access, first_thread));
    }

    /// The same, for an access of the shape that `known` belongs to. Returns the bytes that it adds to them.
    #[inline]
    pub fn stamp(
        &mut self,
        access: &Access,
        first_thread: u32,
        known: &mut Vec<Footprint>,
    ) -> usize {
        let extent = self.extent;
        let (base, phase) = extent.split(access.base.wrapping_sub(extent.address).cast_signed());
        let found = (known.iter()).position(|it| it.fit == (extent.element_bytes, phase));
        let mut added = 0;
        let index = found.unwrap_or_else(|| {
            let footprint = Footprint::new(extent, phase, access);
            added = footprint.bytes();
            known.push(footprint);
            known.len() - 1
        });
        let (footprint, first) = (&known[index], (base + known[index].lowest) as usize);
        if first + footprint.span <= extent.covered {
            self.sides(access.kind, |it| it.stamp(footprint, first, first_thread));
        } else if first < extent.covered {
            self.mark(access, first_thread);
        }
        added
    }

    /// Takes in another worker's.
    pub fn absorb(&mut self, other: Self) {
        self.reads.absorb(other.reads);
        self.writes.absorb(other.writes);
    }

    pub fn totals(&self) -> Totals {
        let (reads, writes) = (&self.reads.elements, &self.writes.elements);
        let (covered, read, written) = (self.extent.covered as u64, reads.count(), writes.count());
        Totals {
            covered,
            untouched: covered + reads.count_in_common(writes) - read - written,
            read,
            written,
            multiply_written: (self.writes.threads.as_ref()).map_or(0, Touches::count_shared),
        }
    }

    /// Whether an element may have been read by another block than wrote it.
    pub fn crosses_blocks(&self, threads_per_block: u32) -> bool {
        match self
            .reads
            .threads
            .as_ref()
            .zip(self.writes.threads.as_ref())
        {
            Some((reads, writes)) => reads.differs_in_block(writes, threads_per_block),
            None => self.reads.elements.count_in_common(&self.writes.elements) > 0,
        }
    }

    /// At most `room` runs, which it then lessens.
    pub fn readers(&self, room: &mut usize) -> Runs {
        self.runs(&self.reads, room)
    }

    pub fn writers(&self, room: &mut usize) -> Runs {
        self.runs(&self.writes, room)
    }

    fn runs(&self, side: &Side, room: &mut usize) -> Runs {
        let runs = |threads: &Touches| threads.runs(self.extent.covered, room);
        side.threads.as_ref().map(runs).unwrap_or_default()
    }
}
