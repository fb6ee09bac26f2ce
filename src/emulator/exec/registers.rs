//! A warp's registers, each a row with one value a lane, so that a loop over lanes vectorises.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor};

use crate::emulator::ptx::Width;

pub const LANES: usize = 32;

/// A set of lanes, with lane 0 in the lowest bit.
pub type Mask = u32;
pub const ALL_LANES: Mask = Mask::MAX;

/// The numbers of the lanes in a set, lowest first.
#[inline(always)]
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % LANES
}

/// A row's worth of values. Unlike `array::from_fn`, this is always inlined.
#[inline(always)]
pub fn by_lane<W: Word>(value: impl Fn(usize) -> W) -> [W; LANES] {
    let (mut row, mut lane) = ([W::ZERO; LANES], 0);
    while lane < LANES {
        row[lane] = value(lane);
        lane += 1;
    }
    row
}

/// The bits that any lane's value has.
#[inline(always)]
pub fn union<W: Word>(value: impl Fn(usize) -> W) -> W {
    let (mut bits, mut lane) = (W::ZERO, 0);
    while lane < LANES {
        bits = bits | value(lane);
        lane += 1;
    }
    bits
}

#[inline(always)]
pub fn mask_where(test: impl Fn(usize) -> bool) -> Mask {
    static BITS: [Mask; LANES] = {
        let (mut bits, mut lane) = ([0; LANES], 0);
        while lane < LANES {
            bits[lane] = 1 << lane;
            lane += 1;
        }
        bits
    };
    // If the compiler can see the bits, it treats lane 0 apart and vectorises the rest badly.
    let bits = std::hint::black_box(&BITS);
    union(
        #[inline(always)]
        |lane| u32::from(test(lane)).wrapping_neg() & bits[lane],
    )
}

#[derive(Clone, Copy, Hash)]
#[repr(align(64))]
pub struct Row<W>([W; LANES]);

/// What a row is made of.
pub trait Word:
    Value<Word = Self>
    + Eq
    + Into<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    const ZERO: Self;
    const WIDTH: Width;
    const TOP_BIT: Self;
    fn bank(registers: &Registers) -> &[Row<Self>];
    fn bank_mut(registers: &mut Registers) -> &mut [Row<Self>];
    fn truncate(value: u64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// All ones if the lane is in the mask, and else zero.
    fn spread(mask: Mask, lane: usize) -> Self;
}

macro_rules! word {
    ($word:ty, $width:ident, $bank:ident) => {
        impl Word for $word {
            const ZERO: Self = 0;
            const WIDTH: Width = Width::$width;
            const TOP_BIT: Self = 1 << (Self::BITS - 1);
            #[inline(always)]
            fn bank(registers: &Registers) -> &[Row<Self>] {
                &registers.$bank
            }
            #[inline(always)]
            fn bank_mut(registers: &mut Registers) -> &mut [Row<Self>] {
                &mut registers.$bank
            }
            #[inline(always)]
            fn truncate(value: u64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn spread(mask: Mask, lane: usize) -> Self {
                // A table, because the compiler turns bit tests into slow masked stores.
                static NIBBLES: [[$word; 4]; 16] = {
                    let (mut table, mut at) = ([[0; 4]; 16], 0);
                    while at < 64 {
                        table[at / 4][at % 4] =
                            (((at / 4) >> (at % 4) & 1) as $word).wrapping_neg();
                        at += 1;
                    }
                    table
                };
                NIBBLES[(mask >> (lane & !3)) as usize & 15][lane & 3]
            }
        }
    };
}
word!(u32, Narrow, narrow);
word!(u64, Wide, wide);

/// A type that an instruction can see a register as.
pub trait Value: Copy + Send + Sync + 'static {
    type Word: Word;
    fn from_word(word: Self::Word) -> Self;
    fn to_word(self) -> Self::Word;
}

macro_rules! value {
    ($($value:ty => $word:ty),* ; $raw:ident: $from:expr, $to:expr) => {$(
        impl Value for $value {
            type Word = $word;
            #[inline(always)]
            fn from_word($raw: $word) -> Self {
                $from
            }
            #[inline(always)]
            fn to_word(self) -> $word {
                let $raw = self;
                $to
            }
        }
    )*};
}
value!(u8 => u32, i8 => u32, u16 => u32, i16 => u32, i32 => u32, i64 => u64; raw: raw as _, raw as _);
value!(u32 => u32, u64 => u64; raw: raw, raw);
value!(f32 => u32, f64 => u64; raw: Self::from_bits(raw), raw.to_bits());

/// A register of any width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub width: Width,
    pub index: u32,
}

/// A register seen as a `T`.
#[derive(Debug, Clone, Copy)]
pub struct Reg<T>(u32, PhantomData<T>);

impl<T: Value> Reg<T> {
    pub fn new(slot: Slot) -> Self {
        debug_assert_eq!(slot.width, T::Word::WIDTH);
        Self(slot.index, PhantomData)
    }

    pub fn slot(self) -> Slot {
        Slot {
            width: T::Word::WIDTH,
            index: self.0,
        }
    }
}

/// A predicate register, or its negation.
#[derive(Debug, Clone, Copy)]
pub struct Predicate {
    index: u32,
    flip: Mask,
}

impl Predicate {
    /// No instruction writes predicate 0.
    pub const FALSE: Self = Self { index: 0, flip: 0 };
    /// The carry flag of `add.cc` and its kin.
    pub const CARRY: Self = Self { index: 1, flip: 0 };
    pub const RESERVED: u32 = 2;

    pub fn new(slot: Slot) -> Self {
        Self {
            index: slot.index,
            flip: 0,
        }
    }

    pub fn negated(self) -> Self {
        self.negated_if(true)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        let flip = if negate { !self.flip } else { self.flip };
        Self { flip, ..self }
    }
}

/// How many registers of each width a function has, indexed by [`Width`].
pub type RegisterCounts = [u32; 3];

#[derive(Default, Hash)]
pub struct Registers {
    predicates: Vec<Mask>,
    narrow: Vec<Row<u32>>,
    wide: Vec<Row<u64>>,
}

impl Registers {
    pub fn reserve(&mut self, counts: RegisterCounts) {
        fn grow<T: Clone>(bank: &mut Vec<T>, count: u32, zero: T) {
            bank.resize(bank.len().max(count as usize), zero);
        }
        let count = |width: Width| counts[width as usize];
        grow(&mut self.predicates, count(Width::Predicate), 0);
        grow(&mut self.narrow, count(Width::Narrow), Row([0; LANES]));
        grow(&mut self.wide, count(Width::Wide), Row([0; LANES]));
    }

    #[inline(always)]
    pub fn row<T: Value>(&self, register: Reg<T>) -> &[T::Word; LANES] {
        &T::Word::bank(self)[register.0 as usize].0
    }

    #[inline(always)]
    pub fn row_mut<T: Value>(&mut self, register: Reg<T>) -> &mut [T::Word; LANES] {
        &mut T::Word::bank_mut(self)[register.0 as usize].0
    }

    #[inline(always)]
    pub fn write<T: Value>(&mut self, register: Reg<T>, mask: Mask, values: [T::Word; LANES]) {
        let row = self.row_mut(register);
        if mask == ALL_LANES {
            *row = values;
        } else {
            *row = blend(mask, &values, row);
        }
    }

    #[inline(always)]
    pub fn test(&self, predicate: Predicate) -> Mask {
        self.predicates[predicate.index as usize] ^ predicate.flip
    }

    #[inline(always)]
    pub fn assign(&mut self, predicate: Predicate, mask: Mask, truth: Mask) {
        let bits = &mut self.predicates[predicate.index as usize];
        *bits = *bits & !mask | (truth ^ predicate.flip) & mask;
    }

    #[inline]
    pub fn get(&self, slot: Slot, lane: usize) -> u64 {
        let index = slot.index as usize;
        match slot.width {
            Width::Predicate => u64::from(self.predicates[index] >> lane & 1),
            Width::Narrow => self.narrow[index].0[lane].into(),
            Width::Wide => self.wide[index].0[lane],
        }
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, lane: usize, value: u64) {
        let index = slot.index as usize;
        match slot.width {
            Width::Predicate => {
                self.assign(Predicate::new(slot), 1 << lane, (value as u32) << lane)
            }
            Width::Narrow => self.narrow[index].0[lane] = value as u32,
            Width::Wide => self.wide[index].0[lane] = value,
        }
    }

    /// Gives every lane the same value.
    #[inline]
    pub fn fill(&mut self, slot: Slot, value: u64) {
        let index = slot.index as usize;
        match slot.width {
            Width::Predicate => self.predicates[index] = (value as u32 & 1).wrapping_neg(),
            Width::Narrow => self.narrow[index].0 = [value as u32; LANES],
            Width::Wide => self.wide[index].0 = [value; LANES],
        }
    }
}

/// `chosen` in the lanes of the mask, and `other` in the rest.
#[inline(always)]
pub fn blend<W: Word>(mask: Mask, chosen: &[W; LANES], other: &[W; LANES]) -> [W; LANES] {
    by_lane(
        #[inline(always)]
        |lane| other[lane] ^ (other[lane] ^ chosen[lane]) & W::spread(mask, lane),
    )
}
