//! The elements of a buffer that a block's access touches.

use std::ops::Range;

use super::bits::ElementMask;
use crate::emulator::exec::Access;
use crate::emulator::trace::Run;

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
    pub fn split(self, byte: i64) -> (i64, u32) {
        let bytes = i64::from(self.element_bytes);
        match self.element_bytes.is_power_of_two() {
            true => (byte >> bytes.trailing_zeros(), (byte & (bytes - 1)) as u32),
            false => (byte.div_euclid(bytes), byte.rem_euclid(bytes) as u32),
        }
    }

    /// The elements that a thread touches, if its access is based on this byte.
    #[inline]
    pub fn elements(self, base: i64, access: &Access, thread: usize) -> Range<i64> {
        let byte = base + i64::from(access.offsets[thread]);
        self.split(byte).0..self.split(byte + i64::from(access.size) - 1).0 + 1
    }
}

/// The elements that a block's access touches, wherever its base may be.
pub struct Footprint {
    /// The size of an element, and the base's place in one.
    pub fit: (u32, u32),
    /// From the base's element to the lowest, from which the rest count.
    pub lowest: i64,
    pub span: usize,
    pub mask: ElementMask,
    /// Their threads count from the block's first.
    pub runs: Vec<Run>,
    /// Whether several threads touch one element.
    pub is_shared: bool,
}

impl Footprint {
    pub fn new(extent: Extent, phase: u32, access: &Access) -> Self {
        let each =
            |thread| (extent.elements(phase.into(), access, thread)).map(move |it| (it, thread));
        let mut touches: Vec<_> = access.lanes.threads().flat_map(each).collect();
        touches.sort_unstable();
        let mut footprint = Self {
            fit: (extent.element_bytes, phase),
            lowest: touches[0].0,
            span: (touches[touches.len() - 1].0 - touches[0].0) as usize + 1,
            mask: ElementMask::default(),
            runs: Vec::new(),
            is_shared: false,
        };
        for same in touches.chunk_by(|a, b| a.0 == b.0) {
            let element = (same[0].0 - footprint.lowest) as u32;
            let run = Run::single(element, same[0].1 as u32, same.len() > 1);
            footprint.is_shared |= run.several;
            footprint.mask.push(element);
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
