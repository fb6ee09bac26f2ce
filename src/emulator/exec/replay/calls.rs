//! The loops over rows that a gang called, with how their arguments drift.

use std::collections::HashSet;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::drift::Horizon;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::movers::{Move, Spread};
use crate::emulator::exec::prefetcher::{LINES_PER_LOOP, Prefetcher};
use crate::emulator::exec::regions::Entry;
use crate::emulator::exec::rows::{Buffer, MAX_THREADS};
use crate::emulator::ir::{Operands, Row, Space};
use crate::emulator::simd::{Compiled, LANES, Mask, lanes_of};

/// A longer recording would not stay in the cache.
const MOST_CALLS: usize = 192;
const MOST_SETS: usize = 64;

/// A row, with the step of its base.
#[derive(Clone, Copy)]
pub struct Operand(pub Row, pub i64);

impl Operand {
    #[inline(always)]
    fn after(self, gangs: Horizon) -> Row {
        let base = moved(self.0.base, self.1, gangs);
        Row { base, ..self.0 }
    }
}

#[inline(always)]
fn moved(value: u64, step: i64, gangs: Horizon) -> u64 {
    value.wrapping_add(gangs.wrapping_mul(step as u64))
}

pub enum Call {
    Region {
        entry: Entry,
        warps: Mask,
        /// Among the recording's.
        arguments: Range<usize>,
    },
    Arithmetic {
        rows: *const Compiled<Operands>,
        result: *mut u8,
        inputs: [Operand; 4],
        warps: Mask,
        lanes: *const Lanes,
    },
    /// A load or a store of one element.
    Transfer {
        mover: *const Compiled<Move>,
        spread: Spread,
        step: i64,
        /// How far on the lines to ask for are. 0 is none.
        ahead: isize,
        source: Operand,
        result: *mut u8,
        lanes: *const Lanes,
        space: Space,
    },
}

#[derive(Default)]
pub struct Calls {
    all: Vec<Call>,
    /// Those of regions, each with its step.
    pub arguments: Vec<(u64, i64)>,
    /// It never grows once there is one, since calls point to them.
    sets: Vec<Lanes>,
    /// Those of the transfers that have no route. The rest are kept for their memory.
    offsets: Vec<Buffer>,
    offsets_used: usize,
    prefetcher: Prefetcher,
}

impl Calls {
    pub fn clear(&mut self) {
        self.all.clear();
        self.arguments.clear();
        self.offsets_used = 0;
        self.sets.clear();
        self.sets.reserve(MOST_SETS);
    }

    /// A lasting copy of the lanes for one more call. None if there is no room for that.
    pub fn make_room(&mut self, lanes: &Lanes) -> Option<*const Lanes> {
        if self.sets.last() != Some(lanes) {
            (self.sets.len() < MOST_SETS).then(|| self.sets.push(*lanes))?;
        }
        (self.all.len() < MOST_CALLS).then(|| self.sets.as_ptr().wrapping_add(self.sets.len() - 1))
    }

    /// A lasting copy of a row of offsets.
    ///
    /// # Safety
    /// The row must have the warps of these lanes.
    pub unsafe fn keep_offsets(&mut self, offsets: *const i32, lanes: &Lanes) -> *const i32 {
        if self.offsets_used == self.offsets.len() {
            (self.offsets).push(Buffer::new(size_of::<[i32; MAX_THREADS]>()));
        }
        let kept = self.offsets[self.offsets_used].start::<[i32; LANES]>();
        self.offsets_used += 1;
        for warp in lanes_of(lanes.warps()) {
            // SAFETY: the caller's promise, and the buffer has every warp.
            unsafe { *kept.add(warp) = *offsets.cast::<[i32; LANES]>().add(warp) };
        }
        kept.cast()
    }

    pub fn push(&mut self, call: Call) {
        self.all.push(call);
    }

    pub fn has_called(&self, routine: Entry) -> bool {
        let is_it = |it: &Call| matches!(it, Call::Region { entry, .. } if entry.arguments() == routine.arguments());
        self.all.iter().any(is_it)
    }

    /// Drops the arithmetic that only decided branches.
    pub fn prune(&mut self) {
        if !self
            .all
            .iter()
            .any(|it| matches!(it, Call::Arithmetic { .. }))
        {
            return;
        }
        let mut read = HashSet::with_hasher(FixedState::default());
        self.all.reverse();
        self.all.retain(|call| {
            match call {
                Call::Region { arguments, .. } => {
                    read.extend(
                        self.arguments[arguments.clone()]
                            .iter()
                            .map(|it| it.0 as usize),
                    );
                }
                Call::Arithmetic { result, .. } if !read.contains(&result.addr()) => return false,
                Call::Arithmetic { inputs, .. } => read.extend(inputs.map(|it| it.0.words.addr())),
                Call::Transfer { source, .. } => _ = read.insert(source.0.words.addr()),
            }
            true
        });
        self.all.reverse();
    }

    /// # Safety
    /// The gang must be within their horizon and their epoch, and the block that made them alive and idle.
    #[inline]
    pub unsafe fn make(&mut self, gangs: Horizon) {
        for call in &self.all {
            self.prefetcher.advance(2 * LINES_PER_LOOP);
            // SAFETY: the rows are the block's, and within the horizon each access is one that its route holds.
            unsafe {
                match *call {
                    Call::Region {
                        entry,
                        warps,
                        ref arguments,
                    } => {
                        let each = self.arguments[arguments.clone()].iter().enumerate();
                        for (index, &(value, step)) in each {
                            // Volatile, or the compiler would unroll this short loop.
                            (entry.arguments().add(index))
                                .write_volatile(moved(value, step, gangs));
                        }
                        entry.run(warps);
                    }
                    Call::Arithmetic {
                        rows,
                        result,
                        inputs,
                        warps,
                        lanes,
                    } => {
                        let inputs = inputs.map(|it| it.after(gangs));
                        (*rows).run(&mut Operands {
                            result,
                            inputs: inputs.each_ref().map(std::ptr::from_ref),
                            warps,
                            lanes: (*lanes).masks(),
                        });
                    }
                    Call::Transfer {
                        mover,
                        spread,
                        step,
                        ahead,
                        source,
                        result,
                        lanes,
                        space,
                    } => {
                        let host = spread.host.wrapping_add(moved(0, step, gangs) as usize);
                        if ahead != 0 {
                            (self.prefetcher)
                                .want(host.wrapping_offset(ahead), &(*spread.grain).lines);
                        }
                        (*mover).run(&mut Move {
                            spread: Spread { host, ..spread },
                            lanes,
                            sources: [&source.after(gangs); 4],
                            results: [result; 4],
                            space,
                        });
                    }
                }
            }
        }
    }
}
