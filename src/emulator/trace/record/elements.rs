//! Who touched each element of one buffer: a table while the launch runs, and runs afterwards.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::emulator::exec::{AccessKind, MemoryFault, lanes_of};
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::Allocation;
use crate::emulator::observing::WarpRequest;
use crate::emulator::trace::{Buffer, ElementType, Operation, Run, Runs, StrayAccess, Totals};
use crate::locks::lock;

const PAGE: usize = 4096;
/// A cell holds 0, or one more than the lowest thread, with this bit if there were others.
const SEVERAL: u32 = 1 << 31;
/// Threads past this cannot be told apart.
pub const MOST_THREADS: u64 = SEVERAL as u64 - 1;
const MOST_STRAYS: usize = 1024;

/// A page is made when it is first touched.
struct Cells(Vec<OnceLock<Box<[AtomicU32]>>>);

pub struct Table {
    pub allocation: Allocation,
    element: ElementType,
    covered: usize,
    readers: Cells,
    writers: Cells,
    strays: Mutex<Strays>,
}

#[derive(Default)]
struct Strays {
    /// Each with its element, its thread and its line.
    lowest: Vec<(i64, u64, Operation, Option<SourceLine>)>,
    count: u64,
}

impl Cells {
    #[inline]
    fn mark(&self, element: usize, covered: usize, thread: u32) {
        let page = self.0[element / PAGE].get_or_init(|| {
            let length = PAGE.min(covered - element / PAGE * PAGE);
            (0..length).map(|_| AtomicU32::new(0)).collect()
        });
        let own = thread + 1;
        let _ = page[element % PAGE].fetch_update(Relaxed, Relaxed, |old| {
            let new = match old == 0 || old == own {
                true => own,
                false => own.min(old & !SEVERAL) | SEVERAL,
            };
            (new != old).then_some(new)
        });
    }

    fn get(&self, element: usize) -> u32 {
        let page = self.0[element / PAGE].get();
        page.map_or(0, |page| page[element % PAGE].load(Relaxed))
    }

    fn each(&self, mut visit: impl FnMut(usize, u32) -> bool) {
        for (number, page) in self.0.iter().enumerate() {
            for (index, cell) in page.get().map_or(&[][..], |it| it).iter().enumerate() {
                let cell = cell.load(Relaxed);
                if cell != 0 && !visit(number * PAGE + index, cell) {
                    return;
                }
            }
        }
    }

    /// At most `room` runs, which it then lessens.
    fn runs(&self, covered: usize, room: &mut usize) -> Runs {
        let (mut runs, mut known) = (Vec::<Run>::new(), covered);
        self.each(|element, cell| {
            let (thread, several) = ((cell & !SEVERAL) - 1, cell & SEVERAL != 0);
            let joins = |run: &&mut Run| {
                (run.start + run.length) as usize == element && run.several == several
            };
            if let Some(run) = runs.last_mut().filter(joins) {
                if run.length == 1 {
                    run.step = thread.cast_signed() - run.thread.cast_signed();
                }
                if run.thread_at(run.length) == i64::from(thread) {
                    run.length += 1;
                    return true;
                }
            }
            if runs.len() == *room {
                known = element;
                return false;
            }
            runs.push(Run {
                start: element as u32,
                length: 1,
                thread,
                step: 0,
                several,
            });
            true
        });
        *room -= runs.len();
        Runs {
            runs,
            known: known as u64,
        }
    }
}

impl Table {
    /// It covers at most the first `limit` elements.
    pub fn new(allocation: &Allocation, element: ElementType, limit: u64) -> Self {
        let covered = allocation.size.div_ceil(element.bytes.into()).min(limit) as usize;
        let cells = || {
            Cells(
                (0..covered.div_ceil(PAGE))
                    .map(|_| OnceLock::new())
                    .collect(),
            )
        };
        Self {
            allocation: allocation.clone(),
            element,
            covered,
            readers: cells(),
            writers: cells(),
            strays: Mutex::default(),
        }
    }

    /// `first_thread` is the number of the warp's lane 0.
    pub fn touch(&self, first_thread: u64, access: &WarpRequest) {
        let bytes = u64::from(self.element.bytes);
        let index = |offset: u64| match bytes.is_power_of_two() {
            true => (offset >> bytes.trailing_zeros()) as usize,
            false => (offset / bytes) as usize,
        };
        let sides = match access.kind {
            AccessKind::Load => &[&self.readers][..],
            AccessKind::Store => &[&self.writers],
            AccessKind::Atomic => &[&self.readers, &self.writers],
        };
        for cells in sides {
            for lane in lanes_of(access.lanes) {
                let offset = access.addresses[lane] - self.allocation.address;
                let end = index(offset + u64::from(access.size) - 1) + 1;
                for element in index(offset)..end.min(self.covered) {
                    cells.mark(element, self.covered, first_thread as u32 + lane as u32);
                }
            }
        }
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

    /// The totals, and whether an element may have been read by another block than wrote it.
    pub fn totals(&self, threads_per_block: u32) -> (Totals, bool) {
        let mut totals = Totals {
            covered: self.covered as u64,
            ..Totals::default()
        };
        let (mut both, mut crosses) = (0, false);
        self.readers.each(|_, _| {
            totals.read += 1;
            true
        });
        self.writers.each(|element, writer| {
            totals.written += 1;
            totals.multiply_written += u64::from(writer & SEVERAL != 0);
            let reader = self.readers.get(element);
            if reader != 0 {
                both += 1;
                let block = |cell: u32| (cell - 1) / threads_per_block;
                crosses |= (reader | writer) & SEVERAL != 0
                    || reader != writer && block(reader) != block(writer);
            }
            true
        });
        totals.untouched = totals.covered + both - totals.read - totals.written;
        let is_whole = totals.covered * u64::from(self.element.bytes) >= self.allocation.size;
        (
            totals,
            crosses || !is_whole && totals.read > 0 && totals.written > 0,
        )
    }

    /// `pointer` is where `name` points, and `room` how many runs may be kept.
    pub fn buffer(
        &self,
        (name, pointer): (String, u64),
        totals: Totals,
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
            writers: self.writers.runs(self.covered, room),
            readers: self.readers.runs(self.covered, room),
            totals,
            strays: lowest.collect(),
            stray_count: strays.count,
        }
    }
}
