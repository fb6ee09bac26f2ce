//! How a value changes from one gang to the next, where that is by the same step for every thread.
//!
//! A function's law says whether its result drifts like this when its inputs do, and for how long.

use crate::emulator::exec::code::Compute;
use crate::emulator::exec::pattern::{PatternId, Patterns};
use crate::emulator::exec::registers::Slot;
use crate::emulator::ir::{Law, Sign};
use crate::emulator::ptx::Width;

/// A number of gangs after the present one.
pub type Horizon = u64;
pub const ALWAYS: Horizon = Horizon::MAX;

/// A register, with its step.
#[derive(Clone, Copy)]
pub struct Drifting<'a> {
    pub slot: &'a Slot,
    pub step: i64,
}

/// The least and the greatest of the threads' values, as whole numbers.
#[derive(Clone, Copy)]
struct Extent {
    low: i128,
    high: i128,
    step: i128,
    /// For how long none wraps around.
    horizon: Horizon,
}

/// The result's step, and for how long it holds.
pub fn follow(op: &Compute, inputs: [Drifting; 4], patterns: &Patterns) -> (i64, Horizon) {
    if inputs.iter().all(|it| it.step == 0) {
        return (0, ALWAYS);
    }
    let [now, next] = [0, 1].map(|gangs| {
        let [a, b, c, d] = inputs.map(|it| it.slot.row.base.wrapping_add_signed(gangs * it.step));
        (op.function.scalar)(a, b, c, d)
    });
    let step = match (op.width, next.wrapping_sub(now)) {
        (Width::Wide, step) => step as i64,
        (_, step) => (step as i32).into(),
    };
    let horizon = horizon(op.function.law, inputs[0], inputs[1], patterns);
    (step, horizon.unwrap_or(0))
}

fn horizon(law: Law, a: Drifting, b: Drifting, patterns: &Patterns) -> Option<Horizon> {
    let extent = |it, sign| Extent::of(it, sign, patterns);
    let is_fixed = |it: Drifting| it.step == 0 && it.slot.is_uniform();
    // For a function that treats its first two inputs alike.
    let (moving, other) = if a.step == 0 { (b, a) } else { (a, b) };
    match law {
        Law::Add | Law::Subtract | Law::Linear | Law::Truncate => Some(ALWAYS),
        Law::Select if a.slot.is_uniform() => Some(ALWAYS),
        Law::Multiply(_) if moving.step == 0 => Some(ALWAYS),
        Law::Multiply(None) if is_fixed(other) => Some(ALWAYS),
        Law::Multiply(Some(sign)) if is_fixed(other) => Some(extent(moving, sign)?.horizon),
        Law::Extend(sign) => Some(extent(a, sign)?.horizon),
        Law::ShiftLeft if is_fixed(b) => Some(ALWAYS),
        Law::Order(sign) | Law::Extreme(sign) => extent(a, sign)?.stays_apart(extent(b, sign)?),
        Law::Equality => extent(a, Sign::Signed)?.stays_apart(extent(b, Sign::Signed)?),
        Law::ShiftRight(sign) if is_fixed(b) && b.slot.row.base < bits(a.slot).into() => {
            extent(a, sign)?.divides_evenly(1 << b.slot.row.base)
        }
        Law::Divide(sign) | Law::Remainder(sign) if is_fixed(b) => {
            extent(a, sign)?.divides_evenly(extent(b, sign)?.low)
        }
        Law::Bitwise if other.step == 0 => {
            let mask = extent(other, Sign::Unsigned)?.high;
            // The step changes only bits above all of the other's.
            if mask >> moving.step.trailing_zeros() == 0 {
                return Some(ALWAYS);
            }
            // Or it changes only those that the other treats alike, as a remainder's mask does.
            let mask = Some(mask as u64).filter(|_| is_fixed(other))?;
            let alike = mask.trailing_ones().max(mask.trailing_zeros());
            extent(moving, Sign::Unsigned)?
                .divides_evenly(1 << alike)
                .filter(|_| moving.step.trailing_zeros() < alike)
        }
        _ => None,
    }
}

fn bits(slot: &Slot) -> u32 {
    match slot.width {
        Width::Wide => u64::BITS,
        _ => u32::BITS,
    }
}

/// For how many steps a number stays from 0 to `most`, where it is now.
pub fn stays_within(number: i128, step: i128, most: i128) -> Horizon {
    let room = if step < 0 { number } else { most - number };
    let steps = Horizon::try_from(room).unwrap_or(ALWAYS);
    (steps.checked_div(step.unsigned_abs().min(ALWAYS.into()) as u64)).unwrap_or(ALWAYS)
}

impl Extent {
    /// None for a row, or if some thread's value has wrapped around already.
    fn of(Drifting { slot, step }: Drifting, sign: Sign, patterns: &Patterns) -> Option<Self> {
        let (bits, step) = (bits(slot), i128::from(step));
        let least = -(i128::from(sign == Sign::Signed) << (bits - 1));
        let most = (1 << bits) - 1;
        let pattern = Some(slot.pattern).filter(|&it| it != PatternId::NONE)?;
        let bounds = patterns
            .get(pattern)
            .bounds(slot.row.base, slot.width, sign)?;
        let [low, high] = bounds.map(|it| (i128::from(it) - least) & most);
        Some(Self {
            low: low + least,
            high: high + least,
            step,
            horizon: stays_within(low, step, most - (high - low)),
        })
    }

    /// For how long all of one's values stay below all of the other's.
    fn stays_apart(self, other: Self) -> Option<Horizon> {
        let (lower, upper) = if self.low < other.low {
            (self, other)
        } else {
            (other, self)
        };
        let (gap, horizon) = (upper.low - lower.high - 1, self.horizon.min(other.horizon));
        (gap >= 0).then(|| horizon.min(stays_within(gap, upper.step - lower.step, i128::MAX)))
    }

    /// For how long each thread's remainder stays as it is, or else its quotient does.
    fn divides_evenly(self, divisor: i128) -> Option<Horizon> {
        if self.low < 0 || divisor <= 0 {
            return None;
        }
        let (rest, most) = match self.step % divisor {
            0 => (self.low, i128::MAX),
            _ => (self.low % divisor, divisor - 1 - (self.high - self.low)),
        };
        (rest <= most).then(|| self.horizon.min(stays_within(rest, self.step, most)))
    }
}
