//! Registers, the types that an instruction sees them as, and how their lanes lie in memory.

use std::marker::PhantomData;

use crate::emulator::ptx::Width;
use crate::emulator::simd::{Isa, LANES, Mask};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register {
    pub width: Width,
    pub index: u32,
}

impl Register {
    #[inline(always)]
    pub fn number(self) -> usize {
        self.index as usize
    }
}

/// A register seen as a `T`.
#[derive(Debug, Clone, Copy)]
pub struct Reg<T>(Register, PhantomData<T>);

impl<T: Value> Reg<T> {
    pub fn new(register: Register) -> Self {
        debug_assert_eq!(register.width, T::WIDTH);
        Self(register, PhantomData)
    }

    pub fn register(self) -> Register {
        self.0
    }
}

/// A predicate register, or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Predicate {
    pub register: Register,
    pub is_negated: bool,
}

impl Predicate {
    pub fn new(register: Register) -> Self {
        let is_negated = false;
        Self {
            register,
            is_negated,
        }
    }

    pub fn negated(self) -> Self {
        self.negated_if(true)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        let is_negated = self.is_negated != negate;
        Self { is_negated, ..self }
    }

    /// What turns the register's mask into this predicate's.
    pub fn flip(self) -> Mask {
        Mask::from(self.is_negated).wrapping_neg()
    }
}

/// A register's value in each lane of a block: `base` plus the lane's word.
///
/// So one loop serves a value that is the same in every lane, a base plus a pattern, and anything
/// else. A predicate has a mask for each warp in place of words, and its base is not added.
#[derive(Clone, Copy)]
pub struct Row {
    pub base: u64,
    pub words: *const u8,
}

impl Row {
    /// # Safety
    /// The row must be of this width, and have this lane.
    #[inline(always)]
    pub unsafe fn get(&self, width: Width, lane: usize) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            match width {
                Width::Predicate => {
                    (*self.words.cast::<Mask>().add(lane / LANES) >> (lane % LANES) & 1).into()
                }
                Width::Narrow => (*self.words.cast::<u32>().add(lane))
                    .wrapping_add(self.base as u32)
                    .into(),
                Width::Wide => (*self.words.cast::<u64>().add(lane)).wrapping_add(self.base),
            }
        }
    }
}

/// What a row is made of.
pub trait Word: Value<Word = Self> + Default + Ord + Into<u64> {
    fn truncate(value: u64) -> Self;
    fn plus(self, other: Self) -> Self;
}

macro_rules! word {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn truncate(value: u64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
        }
    )*};
}
word!(u32, u64);

/// A type that an instruction can see a register as.
pub trait Value: Copy + Send + Sync + 'static {
    type Word: Word;
    /// One warp's part of a row.
    type Warp;
    const WIDTH: Width;

    fn from_word(word: Self::Word) -> Self;
    fn to_word(self) -> Self::Word;
    fn lane(warp: &Self::Warp, lane: usize) -> Self;

    /// # Safety
    /// The row must be of this width, have this warp, and not change while the result is in use.
    unsafe fn warp<I: Isa>(row: Row, warp: usize) -> Self::Warp;

    /// # Safety
    /// `to` must be a writable row of this width that has this warp.
    #[inline(always)]
    unsafe fn store<I: Isa>(to: *mut u8, warp: usize, words: [Self::Word; LANES]) {
        // SAFETY: the caller's promise.
        unsafe { *to.cast::<[Self::Word; LANES]>().add(warp) = words }
    }

    /// As the base of a row holds it.
    #[inline(always)]
    fn to_scalar(self) -> u64 {
        self.to_word().into()
    }

    #[inline(always)]
    fn from_scalar(scalar: u64) -> Self {
        Self::from_word(Self::Word::truncate(scalar))
    }
}

macro_rules! value {
    ($($value:ty => $word:ty),* ; $raw:ident: $from:expr, $to:expr) => {$(
        impl Value for $value {
            type Word = $word;
            type Warp = (&'static [$word; LANES], $word);
            const WIDTH: Width = if size_of::<$word>() == 4 { Width::Narrow } else { Width::Wide };
            #[inline(always)]
            fn from_word($raw: $word) -> Self {
                $from
            }
            #[inline(always)]
            fn to_word(self) -> $word {
                let $raw = self;
                $to
            }
            #[inline(always)]
            fn lane((words, base): &Self::Warp, lane: usize) -> Self {
                Self::from_word(words[lane].wrapping_add(*base))
            }
            #[inline(always)]
            unsafe fn warp<I: Isa>(row: Row, warp: usize) -> Self::Warp {
                // SAFETY: the caller's promise.
                (unsafe { &*row.words.cast::<[$word; LANES]>().add(warp) }, row.base as $word)
            }
        }
    )*};
}
value!(u8 => u32, u16 => u32, i32 => u32, i64 => u64; raw: raw as _, raw as _);
value!(u32 => u32, u64 => u64; raw: raw, raw);
value!(f32 => u32, f64 => u64; raw: Self::from_bits(raw), raw.to_bits());

impl Value for bool {
    type Word = u32;
    type Warp = [u32; LANES];
    const WIDTH: Width = Width::Predicate;

    #[inline(always)]
    fn from_word(word: u32) -> Self {
        // It is all ones or none, and a blend reads only the sign.
        word.cast_signed() < 0
    }
    #[inline(always)]
    fn to_word(self) -> u32 {
        (self as u32).wrapping_neg()
    }
    #[inline(always)]
    fn lane(words: &Self::Warp, lane: usize) -> Self {
        Self::from_word(words[lane])
    }
    #[inline(always)]
    unsafe fn warp<I: Isa>(row: Row, warp: usize) -> Self::Warp {
        // SAFETY: the caller's promise.
        I::spread(unsafe { *row.words.cast::<Mask>().add(warp) })
    }
    #[inline(always)]
    unsafe fn store<I: Isa>(to: *mut u8, warp: usize, words: [u32; LANES]) {
        // SAFETY: the caller's promise.
        unsafe { *to.cast::<Mask>().add(warp) = I::signs(words) }
    }
    #[inline(always)]
    fn from_scalar(scalar: u64) -> Self {
        scalar as u32 != 0
    }
    #[inline(always)]
    fn to_scalar(self) -> u64 {
        self.into()
    }
}

/// An input that a function lacks.
impl Value for () {
    type Word = u32;
    type Warp = ();
    const WIDTH: Width = Width::Narrow;

    #[inline(always)]
    fn from_word(_: u32) {}
    #[inline(always)]
    fn to_word(self) -> u32 {
        0
    }
    #[inline(always)]
    fn lane((): &(), _: usize) {}
    #[inline(always)]
    unsafe fn warp<I: Isa>(_: Row, _: usize) {}
}
