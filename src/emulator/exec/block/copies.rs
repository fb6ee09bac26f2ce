//! `cp.async`, whose bytes reach shared memory as late as they may: when they are waited for.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use super::{Block, ROOT};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::observer::{Access, EarlyRead};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::registers::Slot;
use crate::emulator::ir::{AccessKind, CopyStep, Instruction, Ordering, Row, Scope, Space};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{LANES, mask_where};

/// With more than this under way, the oldest lands.
const MOST_FLIGHTS: usize = 1024;
const WORD: usize = size_of::<u32>();

/// What one instruction copies.
struct Cargo {
    pc: usize,
    /// In the block's shared memory: for each thread, and for all.
    base: u64,
    pattern: PatternId,
    offsets: Vec<i32>,
    reach: Range<usize>,
    /// For each word of a thread's bytes, a row of all threads'.
    rows: Vec<Vec<u32>>,
}

impl Cargo {
    fn start(&self, thread: usize) -> usize {
        self.base.wrapping_add_signed(self.offsets[thread].into()) as usize
    }
}

/// Threads' shares of a cargo that will land together.
#[derive(Clone)]
struct Flight {
    cargo: Arc<Cargo>,
    lanes: Lanes,
    /// How many groups its threads have committed since.
    commits: u32,
    /// The address of the `mbarrier` that it has been entrusted to.
    barrier: Option<u32>,
}

/// Oldest first.
#[derive(Default)]
pub struct Flights(Vec<Flight>);

impl Flights {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Splits flights until each is wholly of these threads, or has none of them.
    fn split(&mut self, lanes: &Lanes) {
        for mut flight in std::mem::take(&mut self.0) {
            let theirs = flight.lanes.take(|warp| lanes.mask(warp));
            let parts = [flight.lanes, theirs]
                .into_iter()
                .filter(|it| !it.is_empty());
            self.0.extend(parts.map(|lanes| Flight {
                lanes,
                ..flight.clone()
            }));
        }
    }

    /// The lowest thread of an access to shared memory that reads what has not landed.
    pub fn early_read(&self, access: &Access, cx: &Context) -> Option<EarlyRead> {
        let size = access.size as usize;
        let meets = |flight: &Flight, (least, greatest): (i32, i32)| {
            let [low, high] =
                [least, greatest].map(|it| access.base.wrapping_add_signed(it.into()) as i64);
            low < flight.cargo.reach.end as i64
                && (flight.cargo.reach.start as i64) < high + size as i64
        };
        let exact = LazyCell::new(|| {
            let offsets = access.lanes.threads().map(|it| access.offsets[it]);
            offsets.fold((i32::MAX, i32::MIN), |all, it| {
                (all.0.min(it), all.1.max(it))
            })
        });
        let is_near = |flight: &&Flight| {
            (access.pattern).is_none_or(|it| meets(flight, (it.least, it.greatest)))
                && meets(flight, *exact)
        };
        self.0
            .iter()
            .filter(is_near)
            .find_map(|Flight { cargo, lanes, .. }| {
                let mut copiers = vec![None; cargo.reach.len() / WORD];
                for thread in lanes.threads() {
                    copiers[(cargo.start(thread) - cargo.reach.start) / WORD..][..cargo.rows.len()]
                        .fill(Some(thread as u16));
                }
                access.lanes.threads().find_map(|thread| {
                    let start = access.address(thread) as usize;
                    (start..start + size).step_by(WORD).find_map(|address| {
                        Some(EarlyRead {
                            thread,
                            address: address as u64,
                            copier: (*copiers
                                .get(address.checked_sub(cargo.reach.start)? / WORD)?)?
                            .into(),
                            site: cx.grid.code.site(cargo.pc),
                        })
                    })
                })
            })
    }
}

impl Block {
    /// Makes the store as usual, so that it is checked and heard, and then takes it back.
    #[inline(never)]
    pub(super) fn start_copy(&mut self, op: &Transfer, cx: &mut Context) {
        let (slot, size) = (*self.registers.at(op.address), op.size as usize);
        let (mut lanes, mut offsets) = (Lanes::default(), vec![0; cx.space.gang.warps() * LANES]);
        let (mut old, mut reach) = (
            Vec::new(),
            Range {
                start: usize::MAX,
                end: 0,
            },
        );
        for thread in self.path.lanes.threads() {
            let request = op.request(slot.get(thread));
            if let Ok(window) = cx.locate(request, &mut self.memory)
                && window.space == Space::Shared
            {
                let start = window.as_heard(request.address, &self.memory) as usize;
                lanes.insert(thread);
                old.extend_from_slice(&self.memory.shared[start..][..size]);
                reach = reach.start.min(start)..reach.end.max(start + size);
                offsets[thread] = start as i32;
            }
        }
        if !self.by_pattern::<false>(op, cx) {
            self.by_survey(op, cx);
        }
        if lanes.is_empty() {
            return;
        }
        for (thread, old) in lanes.threads().zip(old.chunks(size)) {
            self.memory.shared[offsets[thread] as usize..][..size].copy_from_slice(old);
        }
        let row = |&it: &u32| {
            (0..offsets.len())
                .map(|thread| self.registers.at(it).get(thread) as u32)
                .collect()
        };
        let rows = op.values[..op.access.elements].iter().map(row).collect();
        let (mut base, mut pattern) = (0, PatternId::NONE);
        if slot.pattern != PatternId::NONE {
            let own = cx.space.patterns.get(slot.pattern).offsets();
            let apart = |thread: usize| offsets[thread].wrapping_sub(own[thread]);
            if lanes.threads().all(|it| apart(it) == apart(lanes.lowest())) {
                (base, pattern) = (apart(lanes.lowest()) as u64, slot.pattern);
                offsets.copy_from_slice(own);
            }
        }
        let cargo = Arc::new(Cargo {
            pc: self.path.pc,
            base,
            pattern,
            offsets,
            reach,
            rows,
        });
        self.flights.0.push(Flight {
            cargo,
            lanes,
            commits: 0,
            barrier: None,
        });
        if self.flights.0.len() > MOST_FLIGHTS {
            let oldest = self.flights.0.remove(0);
            land(&oldest, &mut self.memory.shared);
        }
    }

    pub(super) fn copy_step(
        &mut self,
        step: CopyStep,
        instruction: &Instruction,
        cx: &mut Context,
    ) {
        if self.flights.is_empty() {
            return;
        }
        let mut rest = self.path.lanes;
        while !rest.is_empty() {
            let barrier_of = |thread| match step {
                CopyStep::Entrust(offset) | CopyStep::Test(offset) => Some(
                    self.registers
                        .of(instruction.inputs[0])
                        .get(thread)
                        .wrapping_add_signed(offset) as u32,
                ),
                CopyStep::Commit | CopyStep::Wait(_) => None,
            };
            let barrier = barrier_of(rest.lowest());
            let lanes = match instruction
                .inputs
                .first()
                .is_none_or(|&it| self.registers.of(it).is_uniform())
            {
                true => std::mem::take(&mut rest),
                false => {
                    rest.take(|warp| mask_where(|lane| barrier_of(warp * LANES + lane) == barrier))
                }
            };
            self.step_flights(step, &lanes, barrier, cx);
        }
    }

    fn step_flights(
        &mut self,
        step: CopyStep,
        lanes: &Lanes,
        barrier: Option<u32>,
        cx: &mut Context,
    ) {
        let mut flights = std::mem::take(&mut self.flights);
        if !matches!(step, CopyStep::Test(_)) {
            flights.split(lanes);
        }
        flights.0.retain_mut(|flight| {
            let first = flight.lanes.lowest();
            let is_theirs = lanes.mask(first / LANES) >> (first % LANES) & 1 == 1;
            let lands = match step {
                CopyStep::Wait(pending) => is_theirs && flight.commits > pending,
                CopyStep::Test(_) => flight.barrier == barrier,
                CopyStep::Commit | CopyStep::Entrust(_) => false,
            };
            let is_entrusted = is_theirs && matches!(step, CopyStep::Entrust(_));
            if flight.barrier.is_none() && (lands || is_entrusted) {
                self.tell_of_landing(flight, cx);
                flight.barrier = barrier;
            }
            flight.commits += u32::from(is_theirs && step == CopyStep::Commit);
            if lands {
                land(flight, &mut self.memory.shared);
            }
            !lands
        });
        self.flights = flights;
    }

    fn tell_of_landing(&self, Flight { cargo, lanes, .. }: &Flight, cx: &mut Context) {
        let at = self.at(ROOT, cargo.pc, cx);
        let Some(observer) = &mut cx.observer else {
            return;
        };
        let slots: [Slot; 4] = std::array::from_fn(|word| Slot {
            row: Row {
                base: 0,
                words: cargo.rows[word % cargo.rows.len()].as_ptr().cast(),
            },
            own: std::ptr::null_mut(),
            pattern: PatternId::NONE,
            width: Width::Narrow,
        });
        let access = Access {
            kind: AccessKind::Store,
            space: Space::Shared,
            allocation: None,
            lanes,
            base: cargo.base,
            offsets: &cargo.offsets,
            pattern: (cargo.pattern != PatternId::NONE)
                .then(|| cx.space.patterns.get(cargo.pattern)),
            size: (cargo.rows.len() * WORD) as u32,
            elements: cargo.rows.len(),
            is_float: false,
            ordering: Ordering::Weak,
            scope: Scope::Block,
            earlier: None,
            values: slots.each_ref(),
            updated: &[],
        };
        observer.copy_completes(at, &access);
    }
}

fn land(Flight { cargo, lanes, .. }: &Flight, shared: &mut [u8]) {
    for thread in lanes.threads() {
        let words = shared[cargo.start(thread)..].as_chunks_mut().0;
        (words.iter_mut().zip(&cargo.rows))
            .for_each(|(word, row)| *word = row[thread].to_le_bytes());
    }
}
