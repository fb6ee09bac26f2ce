//! A block's run as a list of halts and stores, from which its memory at any halt follows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::kernel::DebugKernel;
use super::tracker::{Halt, Tracker, masks};
use crate::emulator::exec::{Access, AccessKind, Lanes, Probe, Space};
use crate::emulator::ir::{Addressing, Callee, LOCAL_BASE, Operation, SHARED_BASE, Transfer};

#[derive(Default, Serialize, Deserialize)]
pub struct Log {
    pub events: Vec<Event>,
    /// What the stores refer to.
    #[serde(skip)]
    pub data: Vec<u8>,
    /// About how many threads' words it takes to apply.
    pub work: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Halt(Halt),
    Store(Store),
    /// These threads enter a call, whose bytes of their local memory are unwritten again.
    Enter(#[serde(with = "masks")] Lanes, Range<u32>),
}

#[derive(Serialize, Deserialize)]
pub struct Store {
    #[serde(with = "masks")]
    pub lanes: Lanes,
    /// A generic address, but that in shared memory it counts through the block's bytes.
    pub base: u64,
    pub size: u32,
    /// Where in the log's data each thread's `i32` offset from that is, unless all are 0.
    pub offsets: Option<usize>,
    /// Where each thread's bytes are, or the bytes of all if they are alike.
    pub values: usize,
    pub are_alike: bool,
}

/// A store of which observers are not told, to the threads' own memory.
pub struct LocalStore<'a> {
    probe: &'a Probe<'a>,
    pub transfer: &'a Transfer,
    pub lanes: Lanes,
}

/// The generic address of a thread's transfer.
pub fn address_of(probe: &Probe, transfer: &Transfer, thread: usize) -> u64 {
    let address = probe.input(0, thread).wrapping_add_signed(transfer.offset);
    match transfer.addressing {
        Addressing::Generic => address,
        Addressing::Shared => SHARED_BASE + u64::from(address as u32),
        Addressing::Local => LOCAL_BASE + u64::from(address as u32),
    }
}

pub fn is_local(address: u64) -> bool {
    address >> 32 == LOCAL_BASE >> 32
}

impl<'a> LocalStore<'a> {
    pub fn of(probe: &'a Probe<'a>) -> Option<Self> {
        let Operation::Transfer(transfer) = &probe.instruction.operation else {
            return None;
        };
        if transfer.kind != AccessKind::Store || transfer.is_argument {
            return None;
        }
        let stack =
            LOCAL_BASE..=LOCAL_BASE + u64::from(probe.frame.end) - u64::from(transfer.size());
        let is_own = |thread: &usize| stack.contains(&address_of(probe, transfer, *thread));
        let (active, mut lanes) = (probe.active(), Lanes::default());
        if !probe.is_uniform(0) {
            active
                .threads()
                .filter(is_own)
                .for_each(|it| lanes.insert(it));
        } else if is_own(&probe.lanes.lowest()) {
            lanes = active;
        }
        (!lanes.is_empty()).then_some(Self {
            probe,
            transfer,
            lanes,
        })
    }

    pub fn address(&self, thread: usize) -> u64 {
        address_of(self.probe, self.transfer, thread)
    }

    pub fn append_value(&self, thread: usize, bytes: &mut Vec<u8>) {
        for input in 1..=self.transfer.elements {
            let value = self.probe.input(input, thread).to_le_bytes();
            bytes.extend(&value[..self.transfer.element.bytes() as usize]);
        }
    }
}

/// The bytes that a thread's store or atomic left.
pub fn append_stored(access: &Access, thread: usize, bytes: &mut Vec<u8>) {
    for element in 0..access.elements {
        let value = match access.kind {
            AccessKind::Atomic => access.updated(thread),
            _ => access.value(thread, element),
        };
        bytes.extend(&value.to_le_bytes()[..access.size as usize / access.elements]);
    }
}

/// Writes the log of one block.
pub struct Logger<'a> {
    kernel: &'a DebugKernel,
    pub tracker: Tracker<'a>,
    was_call: bool,
}

impl<'a> Logger<'a> {
    pub fn new(kernel: &'a DebugKernel, threads: usize) -> Self {
        Self {
            kernel,
            tracker: Tracker::new(kernel, threads),
            was_call: false,
        }
    }

    pub fn probe(&mut self, probe: &Probe, log: &mut Log) {
        let (instruction, sites) = (probe.instruction, &self.kernel.sites);
        let calls = matches!(&instruction.operation, Operation::Call(call)
            if !matches!(call.callee, Callee::Driver(_)) && instruction.guard.is_none());
        // The threads that have called are the deepest, and so the next to run.
        if std::mem::replace(&mut self.was_call, calls)
            && self.kernel.routines[sites[instruction.site].routine]
                .lines
                .is_some()
            && probe.depth > 0
        {
            log.work += probe.lanes.count() as usize;
            log.events
                .push(Event::Enter(*probe.lanes, probe.frame.clone()));
        }
        if let Some(halt) = self.tracker.probe(probe) {
            log.add_halt(halt);
        }
        if let Some(store) = LocalStore::of(probe) {
            log.add_local(&store);
        }
    }
}

impl Log {
    pub fn add_halt(&mut self, halt: Halt) {
        // A halt has a cost of its own, however few its threads.
        self.work += 64 + halt.lanes.count() as usize + halt.frames.len();
        self.events.push(Event::Halt(halt));
    }

    fn add_local(&mut self, store: &LocalStore) {
        let (probe, lanes) = (store.probe, store.lanes);
        let base = store.address(lanes.lowest());
        let offset = |thread| store.address(thread).wrapping_sub(base) as i32;
        let are_alike = (1..=store.transfer.elements).all(|it| probe.is_uniform(it));
        self.add(
            (lanes, store.transfer.size()),
            (base, (!probe.is_uniform(0)).then_some(offset)),
            (are_alike, |thread, bytes| store.append_value(thread, bytes)),
        );
    }

    /// Leaves out a load.
    pub fn add_access(&mut self, access: &Access) {
        let base = match (access.kind, access.space) {
            (AccessKind::Load, _) => return,
            (_, Space::Shared) => SHARED_BASE.wrapping_add(access.base),
            _ => access.base,
        };
        let are_alike = access.kind == AccessKind::Store && access.has_one_value();
        self.add(
            (*access.lanes, access.size),
            (base, Some(|thread: usize| access.offsets[thread])),
            (are_alike, |thread, bytes| {
                append_stored(access, thread, bytes)
            }),
        );
    }

    fn add(
        &mut self,
        (lanes, size): (Lanes, u32),
        (base, offset): (u64, Option<impl Fn(usize) -> i32>),
        (are_alike, append): (bool, impl Fn(usize, &mut Vec<u8>)),
    ) {
        let offsets = offset.map(|offset| {
            let start = self.data.len();
            lanes
                .threads()
                .for_each(|it| self.data.extend(offset(it).to_le_bytes()));
            start
        });
        let values = self.data.len();
        let threads = lanes.threads().take(if are_alike { 1 } else { usize::MAX });
        threads.for_each(|thread| append(thread, &mut self.data));
        self.work += 16 + (lanes.count() * size.div_ceil(4)) as usize;
        self.events.push(Event::Store(Store {
            lanes,
            base,
            size,
            offsets,
            values,
            are_alike,
        }));
    }

    pub fn halts(&self) -> impl DoubleEndedIterator<Item = &Halt> {
        self.events.iter().filter_map(|event| match event {
            Event::Halt(halt) => Some(halt),
            _ => None,
        })
    }

    pub fn bytes(&self) -> usize {
        let frames = self.halts().map(|it| size_of_val(&it.frames[..]));
        self.data.len() + size_of_val(&self.events[..]) + frames.sum::<usize>()
    }
}
