//! Moves values between registers and memory.
//!
//! An ordinary access checks all of its lanes against one window at once. Any other, and any that
//! fails that check, goes lane by lane. A racy kernel races on the host too: it reads stale or torn
//! values, as on a GPU, but never bytes outside a window.

use std::sync::Mutex;

use super::address::{Addressing, Request, Window};
use super::cell::Cell;
use super::code::{Action, vectorised};
use super::context::{Context, Lanes};
use super::fault::{Outcome, Trap};
use super::registers::{
    ALL_LANES, LANES, Mask, Reg, Registers, Slot, Value, Word, by_lane, first_lane, lanes_of, union,
};
use super::{AccessKind, Ordering, Scope, Space};
use crate::emulator::ptx::Type;
use crate::locks::lock;

/// Makes 16-byte volatile accesses indivisible, which CUB's scans rely on.
static WIDE_ACCESS: Mutex<()> = Mutex::new(());

#[derive(Clone)]
pub struct Transfer {
    pub kind: AccessKind,
    pub addressing: Addressing,
    /// Wide for a generic address, and else narrow.
    pub base: Slot,
    pub offset: i64,
    /// Which of the worker's recent allocations to try first.
    pub hint: u8,
    pub element: Type,
    /// One for each element, of the element's width. They make a power of two of at most 16 bytes.
    pub values: Vec<Slot>,
    pub ordering: Ordering,
    pub scope: Scope,
}

const HALF: usize = LANES / 2;

/// How the lanes of a checked access lie in its window. Blocks 16 wide are why halves count.
enum Spread<A> {
    /// In each half of the warp, each lane just after the last, from the half's pointer on.
    Adjacent([*mut u8; 2]),
    /// In each half of the warp, all lanes at the half's pointer.
    Together([*mut u8; 2]),
    /// A lane's offset in the window is its base register plus this.
    Scattered(Window, A),
}

impl Transfer {
    pub fn size(&self) -> u32 {
        self.element.bytes() * self.values.len() as u32
    }

    pub fn addresses(&self, registers: &Registers) -> [u64; LANES] {
        let offset = self.offset as u64;
        if self.addressing == Addressing::Generic {
            let base = registers.row(Reg::<u64>::new(self.base));
            by_lane(|lane| base[lane].wrapping_add(offset))
        } else {
            let base = registers.row(Reg::<u32>::new(self.base));
            by_lane(|lane| base[lane].wrapping_add(offset as u32).into())
        }
    }

    fn request(&self, address: u64) -> Request {
        Request {
            addressing: self.addressing,
            hint: self.hint,
            kind: self.kind,
            address,
            size: self.size(),
        }
    }

    /// The action of a load or a store.
    pub fn action(self) -> Action {
        if self.ordering != Ordering::Weak {
            return Box::new(move |lanes, context, mask| self.lane_by_lane(lanes, context, mask));
        }
        match self.addressing {
            Addressing::Generic => self.action_by_element::<u64>(),
            Addressing::Shared | Addressing::Local => self.action_by_element::<u32>(),
        }
    }

    fn action_by_element<A: Word>(self) -> Action {
        let signed = self.element.is_signed();
        match (self.kind, self.element.bytes()) {
            (AccessKind::Load, 1) if signed => self.load::<A, i8>(),
            (AccessKind::Load, 2) if signed => self.load::<A, i16>(),
            (AccessKind::Load, 1) => self.load::<A, u8>(),
            (AccessKind::Load, 2) => self.load::<A, u16>(),
            (AccessKind::Load, 4) => self.load::<A, u32>(),
            (AccessKind::Load, _) => self.load::<A, u64>(),
            (_, 1) => self.store::<A, u8>(),
            (_, 2) => self.store::<A, u16>(),
            (_, 4) => self.store::<A, u32>(),
            (_, _) => self.store::<A, u64>(),
        }
    }

    /// Checks every lane at once. None means that some lane is outside the first one's window.
    #[inline(always)]
    fn spread<A: Word, T>(
        &self,
        lanes: &mut Lanes,
        context: &mut Context,
        mask: Mask,
    ) -> Option<Spread<A>> {
        let (base, offset) = (Reg::<A>::new(self.base), A::truncate(self.offset as u64));
        let bases = lanes.registers.row(base);
        let leaders = [bases[first_lane(mask)], bases[first_lane(mask) ^ HALF]];
        let address = leaders[0].plus(offset).into();
        let window = context.window(self.addressing, self.hint, address, lanes)?;
        let size = (size_of::<T>() * self.values.len()) as u64;
        if !window.allows(self.kind) || window.base & (size - 1) != 0 {
            return None;
        }
        let (bases, shift) = (
            lanes.registers.row(base),
            offset.minus(A::truncate(window.base)),
        );
        if mask == ALL_LANES && self.values.len() == 1 && window.lane_stride == 0 {
            let starts = [leaders[0].plus(shift).into(), leaders[1].plus(shift).into()];
            let distance = |lane: usize| bases[lane].minus(leaders[lane / HALF]);
            let step = |lane| A::truncate((lane % HALF * size_of::<T>()) as u64);
            if union(|lane| distance(lane) ^ step(lane)) == A::ZERO {
                return halves(window, starts, size, HALF).map(Spread::Adjacent);
            }
            if union(distance) == A::ZERO {
                return halves(window, starts, size, 1).map(Spread::Together);
            }
        }
        // An offset past the last makes the difference negative, and one before the first is so.
        let last = A::truncate(window.len.checked_sub(size)?);
        let faulty_bits = A::TOP_BIT | A::truncate(size - 1);
        let faults = union(|lane| {
            let offset = bases[lane].plus(shift) & A::spread(mask, lane);
            offset & faulty_bits | last.minus(offset) & A::TOP_BIT
        });
        (faults == A::ZERO).then_some(Spread::Scattered(window, shift))
    }

    fn load<A: Word, T: Value>(self) -> Action {
        vectorised(
            #[inline(always)]
            move |lanes, context, mask| {
                let read = |from: *mut u8, at: usize| {
                    // SAFETY: `spread` checked every element that this is called with.
                    unsafe { from.cast::<T>().add(at).read_unaligned() }.to_word()
                };
                let values = match self.spread::<A, T>(lanes, context, mask) {
                    None => return self.lane_by_lane(lanes, context, mask),
                    Some(Spread::Adjacent(from)) => {
                        by_lane(|lane| read(from[lane / HALF], lane % HALF))
                    }
                    Some(Spread::Together(from)) => by_lane(|lane| read(from[lane / HALF], 0)),
                    Some(Spread::Scattered(window, shift)) => {
                        self.scatter::<A, T>(lanes, (window, shift), mask, |value, from| {
                            *value = read(from, 0)
                        });
                        return Ok(());
                    }
                };
                *lanes.registers.row_mut(Reg::<T>::new(self.values[0])) = values;
                Ok(())
            },
        )
    }

    fn store<A: Word, T: Value>(self) -> Action {
        vectorised(
            #[inline(always)]
            move |lanes, context, mask| {
                // SAFETY: `spread` checked every element that this is called with, and that it is writable.
                let write = |to: *mut u8, at: usize, word| unsafe {
                    to.cast::<T>().add(at).write_unaligned(T::from_word(word));
                };
                let spread = self.spread::<A, T>(lanes, context, mask);
                let row = lanes.registers.row(Reg::<T>::new(self.values[0]));
                match spread {
                    None => return self.lane_by_lane(lanes, context, mask),
                    Some(Spread::Adjacent(to)) => {
                        for (to, half) in to.into_iter().zip(row.as_chunks::<HALF>().0) {
                            let half = *half;
                            (0..HALF).for_each(|lane| write(to, lane, half[lane]));
                        }
                    }
                    Some(Spread::Together([low, high])) => {
                        write(low, 0, row[HALF - 1]);
                        write(high, 0, row[LANES - 1]);
                    }
                    Some(Spread::Scattered(window, shift)) => {
                        self.scatter::<A, T>(lanes, (window, shift), mask, |value, to| {
                            write(to, 0, *value)
                        });
                    }
                }
                Ok(())
            },
        )
    }

    /// Calls `visit` with each element of each lane of the mask: its register, and its bytes.
    #[inline(never)]
    fn scatter<A: Word, T: Value>(
        &self,
        lanes: &mut Lanes,
        (window, shift): (Window, A),
        mask: Mask,
        visit: impl Fn(&mut T::Word, *mut u8),
    ) {
        let bases = *lanes.registers.row(Reg::<A>::new(self.base));
        let mut window = window;
        for &slot in &self.values {
            let row = lanes.registers.row_mut(Reg::<T>::new(slot));
            let mut visit = |lane: usize, copy: usize| {
                visit(
                    &mut row[lane],
                    window.pointer(copy, bases[lane].plus(shift).into()),
                );
            };
            if mask == ALL_LANES && window.lane_stride == 0 {
                (0..LANES).for_each(|lane| visit(lane, 0));
            } else {
                lanes_of(mask).for_each(|lane| visit(lane, lane));
            }
            window.host = window.host.wrapping_add(size_of::<T>());
        }
    }

    #[inline(never)]
    fn lane_by_lane(&self, lanes: &mut Lanes, context: &mut Context, mask: Mask) -> Outcome {
        let (size, ordered) = (self.size(), self.ordering != Ordering::Weak);
        let _indivisible = (ordered && size == 16).then(|| lock(&WIDE_ACCESS));
        let addresses = self.addresses(&lanes.registers);
        let elements = || {
            (0..)
                .step_by(self.element.bits() as usize)
                .zip(&self.values)
        };
        let unsigned = u64::MAX >> (64 - self.element.bits());
        Trap::each_lane(mask, |lane| {
            let cell = Cell::find(self.request(addresses[lane]), lane, lanes, context)?;
            if self.kind == AccessKind::Store {
                let parts = elements().map(|(shift, &slot): (u32, _)| {
                    u128::from(lanes.registers.get(slot, lane) & unsigned) << shift
                });
                cell.store(parts.sum());
                return Ok(());
            }
            let bits = cell.load();
            for (shift, &slot) in elements() {
                let value = self.element.extend((bits >> shift) as u64);
                lanes.registers.set(slot, lane, value);
            }
            if ordered {
                lanes
                    .polls
                    .note(addresses[lane], (bits ^ bits >> 64) as u64);
            }
            Ok(())
        })
    }

    /// The action of an atomic: `update` gets the old value and the lane's two operands.
    ///
    /// `polls` is whether the kernel looks at the old value, and so may be waiting for a new one.
    pub fn atomic(
        self,
        operands: [Slot; 2],
        polls: bool,
        update: impl Fn(u64, [u64; 2], Space) -> u64 + Send + Sync + 'static,
    ) -> Action {
        Box::new(move |lanes, context, mask| {
            let addresses = self.addresses(&lanes.registers);
            let unsigned = u64::MAX >> (64 - self.element.bits());
            Trap::each_lane(mask, |lane| {
                let cell = Cell::find(self.request(addresses[lane]), lane, lanes, context)?;
                let operands = operands.map(|slot| lanes.registers.get(slot, lane));
                let (old, new) = cell.update(|old| update(old, operands, cell.space) & unsigned);
                lanes.registers.set(self.values[0], lane, old);
                lanes.exchange[lane] = new;
                if polls {
                    lanes.polls.note(addresses[lane], old);
                }
                Ok(())
            })
        })
    }
}

/// The pointers for two offsets of a window, if `count` aligned values of this size fit at each.
#[inline(always)]
fn halves(window: Window, [low, high]: [u64; 2], size: u64, count: usize) -> Option<[*mut u8; 2]> {
    let last = window.len.checked_sub(size * count as u64)?;
    let fit = (low | high) & (size - 1) == 0 && low <= last && high <= last;
    fit.then_some([window.pointer(0, low), window.pointer(0, high)])
}
