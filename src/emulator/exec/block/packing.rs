//! Packs a path that has few threads in each warp into fewer warps, for the length of a section.
//!
//! The threads keep their order, and so do their stores. A packed path may be packed again.

use super::Block;
use super::paths::{Path, State};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::registers::Slot;
use crate::emulator::exec::rows::{Buffer, MAX_THREADS, row_bytes};
use crate::emulator::exec::sections::{Limits, Section, Use, Visit};
use crate::emulator::ir::Row;
use crate::emulator::ptx::Width;
use crate::emulator::simd::{CACHE_LINE, HALF, Isa, LANES, Mask, lanes_of};

#[derive(Default)]
pub struct Packings {
    /// Those from `depth` on are kept for their memory.
    levels: Vec<Level>,
    depth: usize,
    /// Set once a packed thread has trapped, since it must do so again in its own lane.
    pub is_barred: bool,
}

/// What a packing has set aside.
#[derive(Default)]
struct Level {
    /// The op at which its section ends.
    end: usize,
    /// For each packed lane, the lane that its thread came from.
    threads: Vec<u32>,
    slots: Vec<(Use, Slot)>,
    parked: Vec<Path>,
    protected: Vec<u64>,
    live: Lanes,
    /// Its threads, in the lanes that they came from.
    lanes: Lanes,
    /// The packed rows.
    words: Buffer,
}

impl Packings {
    /// If the running threads are packed, the op from which on they cannot be.
    #[inline(always)]
    pub fn end(&self) -> Option<usize> {
        Some(self.levels.get(self.depth.checked_sub(1)?)?.end)
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|it| it.words.bytes()).sum()
    }
}

impl Block {
    /// For the running path, at an op where it has lost threads or begins.
    #[inline(always)]
    pub(super) fn pack_if_sparse<I: Isa>(&mut self, pc: usize, cx: &mut Context) {
        let warps = self.path.lanes.warps().count_ones();
        if warps == 1 || !self.taints.is_empty() || self.packings.is_barred {
            return;
        }
        let limits = Limits {
            end: self.limit,
            is_observed: cx.observer.is_some(),
        };
        let visit = Visit {
            gang: self.numbers.start,
            threads: self.path.lanes.count(),
            warps,
            is_packed: self.packings.depth > 0,
        };
        if let Some(section) = cx.space.sections.choose((pc, limits), visit, cx.grid.code) {
            self.recorder.give_up();
            self.pack::<I>(section);
            cx.space.shortcuts.packed_paths += 1;
        }
    }

    #[inline(always)]
    fn pack<I: Isa>(&mut self, section: &Section) {
        let packings = &mut self.packings;
        if packings.depth == packings.levels.len() {
            packings.levels.push(Level::default());
        }
        let level = &mut packings.levels[packings.depth];
        packings.depth += 1;
        list_threads::<I>(&self.path.lanes, &mut level.threads);
        let pitch = row_bytes(Width::Wide, level.threads.len().div_ceil(LANES)) + CACHE_LINE;
        if level.words.bytes() < section.uses.len() * pitch {
            level.words = Buffer::new((section.uses.len() * pitch).next_power_of_two());
        }
        for &it in &section.uses {
            let slot = self.registers.at_mut(it.register);
            if slot.is_uniform() && !it.is_written {
                continue;
            }
            let outer = *slot;
            slot.own = (level.words.start::<u8>()).wrapping_add(level.slots.len() * pitch);
            level.slots.push((it, outer));
            if !it.is_given {
                slot.set_uniform(0);
            } else if !outer.is_uniform() {
                // SAFETY: the threads are the path's, and the new row has room for them.
                unsafe { gather(&outer, &level.threads, slot.own) };
                slot.set_own();
                slot.row.base = outer.row.base * u64::from(outer.width != Width::Predicate);
            }
        }
        std::mem::swap(&mut level.parked, &mut self.parked);
        std::mem::swap(&mut level.protected, &mut self.protected);
        self.protected.clear();
        level.lanes = std::mem::replace(&mut self.path.lanes, Lanes::first(level.threads.len()));
        level.live = std::mem::replace(&mut self.live, self.path.lanes);
        (level.end, self.limit) = (section.ops.end, section.ops.end);
    }

    /// Whether the parked threads are packed, and none can go on so.
    #[inline(always)]
    pub(super) fn is_packing_over(&self) -> bool {
        let can_go_on =
            |end| (self.parked.iter()).any(|it| it.state == State::Ready && it.pc < end);
        self.packings.end().is_some_and(|end| !can_go_on(end))
    }

    /// Returns the threads of the latest packing, which are all parked, to the lanes that they had.
    #[inline(never)]
    pub(super) fn unpack(&mut self, cx: &Context) {
        self.packings.depth -= 1;
        let mut level = std::mem::take(&mut self.packings.levels[self.packings.depth]);
        std::mem::swap(&mut level.parked, &mut self.parked);
        std::mem::swap(&mut level.protected, &mut self.protected);
        self.live = level.live;
        for (it, outer) in level.slots.drain(..) {
            let packed = std::mem::replace(self.registers.at_mut(it.register), outer);
            let is_needed = |path: &Path| cx.grid.code.is_live_before(path.pc, it.register);
            if it.is_written && level.parked.iter().any(is_needed) {
                self.return_register(it.register, &packed, &level.threads, cx);
            }
        }
        // Mostly all have come to one op, and then no thread need be looked at.
        let mut rest = level.lanes;
        while let Some(path) = level.parked.pop() {
            let mut lanes = rest;
            if !level.parked.is_empty() {
                lanes = Lanes::default();
                (path.lanes.threads()).for_each(|it| lanes.insert(level.threads[it] as usize));
                rest.remove(&lanes);
            }
            self.send(&lanes, path.frame, path.pc, path.state);
        }
        self.packings.levels[self.packings.depth] = level;
    }

    fn return_register(&mut self, register: u32, packed: &Slot, threads: &[u32], cx: &Context) {
        let (is_protected, outer) = (self.is_protected(register), self.registers.at(register));
        if packed.is_uniform()
            && (!is_protected || outer.is_uniform() && outer.row.base == packed.row.base)
        {
            return self.registers.at_mut(register).set_uniform(packed.row.base);
        }
        match is_protected {
            true => self.make_own(register, self.live.warps(), cx),
            false => self.registers.at_mut(register).set_own(),
        }
        // SAFETY: the packed row has a lane for each of the threads, and the other row has those.
        unsafe { scatter(packed, threads, self.registers.at(register).own) };
    }

    /// Parks the threads that an op has trapped where they are, and unpacks all.
    #[cold]
    pub(super) fn unpack_trapped(&mut self, cx: &Context) {
        let (Path { pc, frame, .. }, mut trapped) = (self.path, Lanes::default());
        (self.traps.drain(..)).for_each(|it| trapped.add(&Lanes::of_warp(it.warp, it.lanes)));
        self.path.lanes.remove(&trapped);
        self.send(&trapped, frame, pc, State::Ready);
        self.park_all(pc + 1, State::Ready);
        self.packings.is_barred = true;
        while self.packings.depth > 0 {
            self.unpack(cx);
        }
    }
}

#[inline(always)]
fn list_threads<I: Isa>(lanes: &Lanes, threads: &mut Vec<u32>) {
    threads.clear();
    threads.reserve(MAX_THREADS + LANES);
    let (room, mut count) = (threads.spare_capacity_mut(), 0);
    for warp in lanes_of(lanes.warps()) {
        for first in [0, HALF] {
            let mask = (lanes.mask(warp) >> first) as u16;
            if let Some(room) = room[count..].first_chunk_mut() {
                count += I::pack(mask, (warp * LANES + first) as u32, room);
            }
        }
    }
    // SAFETY: so many have been written.
    unsafe { threads.set_len(count) };
}

/// Copies these threads' words side by side. Any base is left out.
///
/// # Safety
/// The slot must have the threads, and `to` room for them.
#[inline(always)]
unsafe fn gather(from: &Slot, threads: &[u32], to: *mut u8) {
    unsafe fn each<W: Copy>(from: *const u8, threads: &[u32], to: *mut u8) {
        for (lane, &thread) in threads.iter().enumerate() {
            // SAFETY: the caller's promise. Volatile, or the compiler would make a slow gather.
            unsafe {
                *to.cast::<W>().add(lane) = from.cast::<W>().add(thread as usize).read_volatile()
            };
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match from.width {
            Width::Narrow => each::<u32>(from.row.words, threads, to),
            Width::Wide => each::<u64>(from.row.words, threads, to),
            Width::Predicate => {
                for (warp, threads) in threads.chunks(LANES).enumerate() {
                    let bits = threads
                        .iter()
                        .rev()
                        .map(|&it| from.get(it as usize) as Mask);
                    *to.cast::<Mask>().add(warp) = bits.fold(0, |mask, bit| mask << 1 | bit);
                }
            }
        }
    }
}

/// Copies each lane's value to its thread's place in a row.
///
/// # Safety
/// The slot must have a lane for each of the threads, and `to` must have those.
#[inline(always)]
unsafe fn scatter(from: &Slot, threads: &[u32], to: *mut u8) {
    let Row { base, words } = from.row;
    let each = threads.iter().map(|&it| it as usize).enumerate();
    // SAFETY: the caller's promise.
    unsafe {
        match from.width {
            Width::Narrow => each.for_each(|(lane, thread)| {
                *to.cast::<u32>().add(thread) =
                    (*words.cast::<u32>().add(lane)).wrapping_add(base as u32);
            }),
            Width::Wide => each.for_each(|(lane, thread)| {
                *to.cast::<u64>().add(thread) = (*words.cast::<u64>().add(lane)).wrapping_add(base);
            }),
            Width::Predicate => each.for_each(|(lane, thread)| {
                let (mask, bit) = (to.cast::<Mask>().add(thread / LANES), thread % LANES);
                *mask = *mask & !(1 << bit) | (from.get(lane) as Mask) << bit;
            }),
        }
    }
}
