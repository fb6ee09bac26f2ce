//! Finds the pattern of a result from the patterns of the inputs, without computing any lane.
//!
//! A function's law gives the pattern outright, or says which parts of the inputs decide it. The
//! function is then run on every thread once for each such key, and the answer is remembered.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::code::Compute;
use super::pattern::{PatternId, Patterns};
use super::registers::Slot;
use crate::emulator::ir::{Law, Sign};
use crate::emulator::ptx::Width;

/// An instruction whose keys keep changing runs out of credit, and then seldom tries.
const MISS: i32 = 256;
const HIT: i32 = 32;
const MOST_CREDIT: i32 = 256 * MISS;

pub enum Derived {
    Pattern(PatternId),
    /// The pattern follows from those of the inputs, and from these numbers.
    By([u64; 4]),
}

const UNIFORM: Derived = Derived::Pattern(PatternId::UNIFORM);
const NO_PATTERN: Derived = Derived::Pattern(PatternId::NONE);
const BY_PATTERNS: Derived = Derived::By([0; 4]);

/// Each input is uniform or has a pattern, and at least one is not uniform.
#[inline(always)]
pub fn derive(op: &Compute, inputs: [&Slot; 4], patterns: &Patterns) -> Derived {
    let [a, b, c, _] = inputs;
    let bounds = |it: &Slot, sign| patterns.get(it.pattern).bounds(it.row.base, it.width, sign);
    let apply = |a, b| (op.function.scalar)(a, b, 0, 0);
    let by_everything = || Derived::By(inputs.map(|it| it.row.base));
    // For a function that treats its first two inputs alike.
    let (varied, other) = if a.is_uniform() { (b, a) } else { (a, b) };
    match op.function.law {
        Law::Add if other.is_uniform() => Derived::Pattern(varied.pattern),
        Law::Subtract if b.is_uniform() => Derived::Pattern(a.pattern),
        Law::Add | Law::Subtract | Law::Linear => BY_PATTERNS,
        Law::Truncate => Derived::Pattern(a.pattern),
        Law::Extend(sign) => bounds(a, sign).map_or(NO_PATTERN, |_| Derived::Pattern(a.pattern)),
        Law::Multiply(_) if varied.is_uniform() => Derived::Pattern(c.pattern),
        Law::Multiply(Some(sign)) if bounds(varied, sign).is_none() => NO_PATTERN,
        Law::Multiply(_) if other.is_uniform() => Derived::By([other.row.base, 0, 0, 0]),
        // As for the rows of a triangle, each block would have its own.
        Law::Multiply(_) if !op.recurs => NO_PATTERN,
        Law::ShiftLeft if b.is_uniform() => Derived::By([b.row.base, 0, 0, 0]),
        Law::ShiftRight(sign) | Law::Divide(sign) | Law::Remainder(sign) if b.is_uniform() => {
            bounds(a, sign).map_or(NO_PATTERN, |range| divided(op.function.law, a, range, b))
        }
        Law::Bitwise if other.is_uniform() => {
            let range = bounds(varied, Sign::Unsigned);
            let differing = range.map_or(u64::MAX, |[low, high]| low ^ high);
            let (low_bits, by) = (
                |it: u64| u64::MAX.unbounded_shr(it.leading_zeros()),
                other.row.base,
            );
            // What becomes of the bits in which the threads differ.
            let (below, step) = (low_bits(differing), patterns.get(varied.pattern).bits);
            let changing = below & u64::MAX.unbounded_shl(step.trailing_zeros());
            match apply(changing, by).wrapping_sub(apply(0, by)) {
                0 => UNIFORM,
                kept if kept == changing => Derived::Pattern(varied.pattern),
                // Bits above those, or above all of the other's, move every thread alike.
                _ => Derived::By([varied.row.base, by, 0, 0].map(|it| it & below & low_bits(by))),
            }
        }
        // nvcc adds a column to a row's start with `or`, where they have no bit in common.
        Law::Bitwise if is_below(a, b, patterns) || is_below(b, a, patterns) => {
            Derived::By([0, 0, 0, 1])
        }
        Law::Extreme(sign) if other.is_uniform() => {
            let Some(range) = bounds(varied, sign) else {
                return NO_PATTERN;
            };
            match range.map(|it| apply(it, other.row.base)) {
                [low, high] if low == high => UNIFORM,
                results if results == range => Derived::Pattern(varied.pattern),
                _ => Derived::By([varied.row.base.wrapping_sub(other.row.base), 0, 0, 0]),
            }
        }
        Law::Order(sign) => match (bounds(a, sign), bounds(b, sign)) {
            (Some(a), Some(b)) if apply(a[0], b[1]) == apply(a[1], b[0]) => UNIFORM,
            _ => NO_PATTERN,
        },
        Law::Equality if a.pattern == b.pattern => UNIFORM,
        Law::Equality => match (bounds(a, Sign::Unsigned), bounds(b, Sign::Unsigned)) {
            (Some(a), Some(b)) if a[1] < b[0] || b[1] < a[0] => UNIFORM,
            _ => NO_PATTERN,
        },
        _ if op.width == Width::Predicate => NO_PATTERN,
        _ => by_everything(),
    }
}

/// Whether every bit that any thread has in one value is below every bit that any has in another.
#[inline(always)]
fn is_below(low: &Slot, high: &Slot, patterns: &Patterns) -> bool {
    let zeros = (high.row.base | patterns.get(high.pattern).bits as u64).trailing_zeros();
    let range = (patterns.get(low.pattern)).bounds(low.row.base, low.width, Sign::Unsigned);
    range.is_some_and(|[_, greatest]| greatest.unbounded_shr(zeros) == 0)
}

/// Where nothing is negative, only the remainder of the base decides the pattern.
#[inline(always)]
fn divided(law: Law, a: &Slot, [low, high]: [u64; 2], b: &Slot) -> Derived {
    let bits = if a.width == Width::Wide { 63 } else { 31 };
    let (base, by) = (a.row.base, b.row.base);
    let (divisor, rest) = match law {
        // This is how nvcc finds the sign, to divide by a power of two.
        Law::ShiftRight(_) if by >= bits && (low | high) >> bits == 0 => return UNIFORM,
        Law::ShiftRight(_) if by < bits => (1 << by, base & ((1 << by) - 1)),
        Law::Divide(_) | Law::Remainder(_) if by > 0 => (by, base % by),
        _ => (u64::MAX, 0),
    };
    if (low | high | divisor) >> bits != 0 {
        return Derived::By([base, by, 1, 0]);
    }
    let stays = base - low <= rest && rest + (high - base) < divisor;
    match law {
        Law::Remainder(_) if stays => Derived::Pattern(a.pattern),
        _ if stays => UNIFORM,
        _ => Derived::By([rest, by, 0, 0]),
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Key {
    patterns: [u64; 2],
    numbers: [u64; 4],
}

impl Key {
    #[inline(always)]
    pub fn new([a, b, c, d]: [&Slot; 4], numbers: [u64; 4]) -> Self {
        let pair = |a: &Slot, b: &Slot| u64::from(a.pattern.0) << 32 | u64::from(b.pattern.0);
        let patterns = [pair(a, b), pair(c, d)];
        Self { patterns, numbers }
    }

    /// Word by word, because wider loads would stall on the stores that have just made the key.
    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        let (mine, its) = (&self.numbers, &other.numbers);
        self.patterns[0] == other.patterns[0]
            && mine[0] == its[0]
            && self.patterns[1] == other.patterns[1]
            && mine[1] == its[1]
            && mine[2] == its[2]
            && mine[3] == its[3]
    }
}

/// A key of one instruction's, and what it gave.
#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    pattern: PatternId,
    /// The entry that followed it last time. In a loop it will again, which saves hashing the key.
    next: u32,
}

struct Latest {
    entry: u32,
    credit: i32,
}

/// The patterns that a worker has found, by instruction and key.
pub struct Memos {
    latest: Vec<Latest>,
    /// They start with one for each instruction, that no key matches.
    entries: Vec<Entry>,
    all: HashMap<(u32, Key), u32, FixedState>,
}

impl Memos {
    /// `allowances` says how many keys each instruction may try before any has to come again.
    pub fn new(allowances: &[u8]) -> Self {
        let each = (0..).zip(allowances).map(|(entry, &allowance)| {
            let (key, pattern, credit) =
                (Key::default(), PatternId::NONE, i32::from(allowance) * MISS);
            (
                Latest { entry, credit },
                Entry {
                    key,
                    pattern,
                    next: entry,
                },
            )
        });
        let (latest, entries) = each.unzip();
        Self {
            latest,
            entries,
            all: HashMap::default(),
        }
    }

    /// None means that it is worth finding out.
    #[inline(always)]
    pub fn recall(&mut self, memo: u32, key: Key) -> Option<PatternId> {
        let latest = &mut self.latest[memo as usize];
        let last = &self.entries[latest.entry as usize];
        if last.key.is(&key) {
            return Some(last.pattern);
        }
        if latest.credit <= 0 {
            latest.credit += 1;
            return Some(PatternId::NONE);
        }
        let mut next = last.next;
        if !self.entries[next as usize].key.is(&key) {
            next = *self.all.get(&(memo, key))?;
            self.entries[latest.entry as usize].next = next;
        }
        (latest.entry, latest.credit) = (next, MOST_CREDIT.min(latest.credit + HIT));
        Some(self.entries[next as usize].pattern)
    }

    pub fn learn(
        &mut self,
        (memo, key): (u32, Key),
        patterns: &mut Patterns,
        find: impl FnOnce(&mut Patterns) -> PatternId,
    ) -> PatternId {
        let latest = &mut self.latest[memo as usize];
        if !patterns.spend(3 * size_of::<Key>()) {
            latest.credit = i32::MIN;
            return PatternId::NONE;
        }
        let (pattern, next) = (find(patterns), self.entries.len() as u32);
        self.entries.push(Entry { key, pattern, next });
        self.all.insert((memo, key), next);
        (latest.entry, latest.credit) = (next, latest.credit - MISS);
        pattern
    }
}
