//! One buffer's entry in a trace, from what each worker marked in it.

use std::sync::Mutex;

use super::extents;
use super::footprint::Extent;
use super::marks::Marks;
use crate::emulator::exec::MemoryFault;
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::Allocation;
use crate::emulator::trace::{Buffer, Contents, ElementType, Operation, StrayAccess};
use crate::locks::lock;

const MOST_STRAYS: usize = 1024;

pub struct Table {
    pub allocation: Allocation,
    element: ElementType,
    pub extent: Extent,
    /// As [`Buffer::extents`].
    pub extents: Vec<u64>,
    strays: Mutex<Strays>,
}

#[derive(Default)]
struct Strays {
    /// Each with its element, its thread and its line.
    lowest: Vec<(i64, u64, Operation, Option<SourceLine>)>,
    count: u64,
}

impl Table {
    /// It covers at most the first `limit` elements.
    pub fn new(allocation: &Allocation, element: ElementType, limit: u64) -> Self {
        Self {
            allocation: allocation.clone(),
            extent: Extent {
                address: allocation.address,
                element_bytes: element.bytes,
                covered: allocation.size.div_ceil(element.bytes.into()).min(limit) as usize,
            },
            element,
            extents: extents::declared(allocation.address),
            strays: Mutex::default(),
        }
    }

    /// Whether every element is covered.
    pub fn is_whole(&self) -> bool {
        self.extent.covered as u64 * u64::from(self.element.bytes) >= self.allocation.size
    }

    /// Notes a refused access, if it was refused for being outside.
    pub fn stray(
        &self,
        address: u64,
        bad: &MemoryFault,
        (thread, line): (u64, &Option<SourceLine>),
    ) {
        let ends = [address, address.wrapping_add(u64::from(bad.size) - 1)];
        let Some(outside) = ends
            .into_iter()
            .find(|&it| self.allocation.distance(it) > 0)
        else {
            return;
        };
        let offset = outside.wrapping_sub(self.allocation.address).cast_signed();
        let element = offset.div_euclid(self.element.bytes.into());
        let mut strays = lock(&self.strays);
        strays.count += 1;
        let place = strays
            .lowest
            .partition_point(|it| (it.0, it.1) < (element, thread));
        if place < MOST_STRAYS {
            (strays.lowest).insert(
                place,
                (element, thread, Operation::from(bad.access), line.clone()),
            );
            strays.lowest.truncate(MOST_STRAYS);
        }
    }

    /// `pointer` is where `name` points, and `room` how many runs may be kept.
    pub fn buffer(
        &self,
        (name, pointer): (String, u64),
        marks: &Marks,
        lines: &[Option<SourceLine>],
        room: &mut usize,
    ) -> Buffer {
        let strays = lock(&self.strays);
        let lowest = strays
            .lowest
            .iter()
            .filter_map(|(element, thread, operation, line)| {
                let line = lines.binary_search(line).ok()?;
                Some(StrayAccess {
                    element: *element,
                    thread: *thread,
                    operation: *operation,
                    line,
                })
            });
        Buffer {
            name,
            address: self.allocation.address,
            bytes: self.allocation.size,
            element: self.element.clone(),
            origin: (pointer - self.allocation.address) / u64::from(self.element.bytes),
            writers: marks.writers(room),
            readers: marks.readers(room),
            totals: marks.totals(),
            strays: lowest.collect(),
            stray_count: strays.count,
            contents: Contents::default(),
            extents: self.extents.clone(),
        }
    }
}
