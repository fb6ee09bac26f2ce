//! The hook that checks and traces are built on.
//!
//! No instruction knows of it. The interpreter's loop is compiled twice, and the observed one
//! reads an instruction's operands before and after it runs.

use super::address::Window;
use super::code::{Action, Event};
use super::context::{Context, Lanes};
use super::fault::Outcome;
use super::registers::{
    ALL_LANES, LANES, Mask, Registers, Slot, by_lane, first_lane, mask_where, union,
};
use super::transfer::Transfer;
use super::{AccessKind, FaultKind, Space};
use crate::emulator::memory::Allocation;
use crate::emulator::ptx::Location;

/// Hears what one worker thread does, in the order that it does it.
///
/// A block stays with one worker, which runs one block at a time unless blocks wait for each
/// other. Fences and accesses that are not [`Ordering::Weak`] are run and reported under a lock, so
/// across workers too they are heard in the order that they took effect.
pub trait Observer: Send {
    /// Blocks are numbered with `x` counting fastest.
    fn block_start(&mut self, _block: u64) {}
    fn block_end(&mut self, _block: u64) {}
    /// These lanes reached a PTX instruction together, whether or not its guard lets them run it.
    fn step(&mut self, _at: At, _lanes: Mask) {}
    /// Heard just after the access. Arguments of kernels and calls are not accesses.
    fn access(&mut self, _at: At, _access: &Access) {}
    /// Lanes of one warp may arrive in several groups, and at different instructions.
    fn barrier_arrive(&mut self, _at: At, _lanes: Mask, _barrier: u32) {}
    /// `warps` has a bit for each warp of the block that took part.
    fn barrier_release(&mut self, _block: u64, _barrier: u32, _warps: u32) {}
    /// These lanes met at a `__syncwarp`, a shuffle, a vote or the like.
    fn warp_sync(&mut self, _at: At, _lanes: Mask) {}
    fn fence(&mut self, _at: At, _lanes: Mask, _ordering: Ordering, _scope: Scope) {}
    fn exit(&mut self, _at: At, _lanes: Mask) {}
    /// These lanes stop here. `kind` describes the lowest.
    fn fault(&mut self, _at: At, _lanes: Mask, _kind: &FaultKind) {}
    /// The addresses that lanes were refused, heard before their `fault`.
    fn refused(&mut self, _at: At, _lanes: Mask, _addresses: &[u64; LANES]) {}
}

#[derive(Debug, Clone, Copy)]
pub struct At<'a> {
    pub block: u64,
    /// Lane `l` is thread `32 * warp + l` of its block.
    pub warp: u32,
    /// A small number for the instruction, the same in every launch of the kernel.
    pub site: usize,
    /// In a library function that was not inlined, this is the user's call.
    pub location: Option<&'a Location>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    #[default]
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    /// Only fences are sequentially consistent.
    Sc,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString)]
pub enum Scope {
    #[strum(serialize = "cta", serialize = "cluster")]
    Block,
    #[default]
    #[strum(serialize = "gpu", serialize = "gl")]
    Device,
    #[strum(serialize = "sys")]
    System,
}

/// One warp's memory instruction, or the part of it that fell in one allocation or space.
pub struct Access<'a> {
    pub kind: AccessKind,
    pub space: Space,
    /// For global and constant memory.
    pub allocation: Option<&'a Allocation>,
    pub lanes: Mask,
    /// For shared memory these are offsets into the block's, as in [`super::SharedArray::offset`].
    pub addresses: &'a [u64; LANES],
    /// The bytes that each lane moves, in `elements` equal parts.
    pub size: u32,
    pub elements: usize,
    /// Whether the instruction calls the elements floating point. A plain copy may not.
    pub is_float: bool,
    pub ordering: Ordering,
    pub scope: Scope,
    /// Whether an earlier `Access` held other lanes of the same request.
    pub continues: bool,
    registers: &'a Registers,
    values: &'a [Slot],
    updated: &'a [u64; LANES],
}

impl Access<'_> {
    /// The bits that a lane loaded or stored. For an atomic, what was there before it.
    pub fn value(&self, lane: usize, element: usize) -> u64 {
        let unused = 64 - self.size / self.elements as u32 * 8;
        self.registers.get(self.values[element], lane) << unused >> unused
    }

    /// What a lane's atomic left in memory.
    pub fn updated(&self, lane: usize) -> u64 {
        self.updated[lane]
    }
}

/// Runs an op, and tells the observer of any access or fence in it.
pub(super) fn run_observed(
    action: &Action,
    at: At,
    lanes: &mut Lanes,
    context: &mut Context,
    mask: Mask,
) -> Outcome {
    let grid = context.grid;
    match &grid.code.sites[at.site].event {
        None => action(lanes, context, mask),
        Some(Event::Fence(ordering, scope)) => {
            let _in_order = grid.order_events();
            context.tell(|observer| observer.fence(at, mask, *ordering, *scope));
            action(lanes, context, mask)
        }
        Some(Event::Transfer(transfer)) => {
            let _in_order = (transfer.ordering != Ordering::Weak).then(|| grid.order_events());
            let addresses = transfer.addresses(&lanes.registers);
            let outcome = action(lanes, context, mask);
            let refused = outcome.as_ref().err().map_or(0, |trap| trap.lanes);
            report(transfer, at, lanes, context, mask & !refused, &addresses);
            if refused != 0 {
                context.tell(|observer| observer.refused(at, refused, &addresses));
            }
            outcome
        }
    }
}

fn report(
    transfer: &Transfer,
    at: At,
    lanes: &mut Lanes,
    context: &mut Context,
    mask: Mask,
    addresses: &[u64; LANES],
) {
    let mut rest = mask;
    while rest != 0 {
        let first = addresses[first_lane(rest)];
        let Some(window) = context.window(transfer.addressing, transfer.hint, first, lanes) else {
            return;
        };
        let mut part = rest & lanes_inside(window, addresses) | 1 << first_lane(rest);
        let moved_by = |shift: u64| by_lane(|lane| addresses[lane].wrapping_add(shift));
        let mut offsets;
        let located = match window.space {
            Space::Global | Space::Constant => addresses,
            Space::Local | Space::Param => {
                offsets = moved_by(window.base.wrapping_neg());
                &offsets
            }
            Space::Shared => {
                let start = (window.host.addr() - context.shared.addr()) as u64;
                offsets = moved_by(start.wrapping_sub(window.base));
                if part != rest {
                    part =
                        rest & context.shared_offsets(transfer.addressing, addresses, &mut offsets);
                }
                &offsets
            }
        };
        let (observer, allocation) = context.observer_and_allocation(transfer.hint);
        let access = Access {
            kind: transfer.kind,
            space: window.space,
            allocation: allocation
                .filter(|_| matches!(window.space, Space::Global | Space::Constant)),
            lanes: part,
            addresses: located,
            size: transfer.size(),
            elements: transfer.values.len(),
            is_float: !transfer.element.is_integer(),
            ordering: transfer.ordering,
            scope: transfer.scope,
            continues: rest != mask,
            registers: &lanes.registers,
            values: &transfer.values,
            updated: &lanes.exchange,
        };
        if let Some(observer) = observer {
            observer.access(at, &access);
        }
        rest &= !part;
    }
}

fn lanes_inside(window: Window, addresses: &[u64; LANES]) -> Mask {
    let offset = |lane: usize| addresses[lane].wrapping_sub(window.base);
    // Usually all are, and this test vectorises: an offset outside makes one of the two negative.
    let last = window.len.wrapping_sub(1);
    match union(|lane| offset(lane) | last.wrapping_sub(offset(lane))) >> 63 {
        0 => ALL_LANES,
        _ => mask_where(|lane| offset(lane) < window.len),
    }
}
