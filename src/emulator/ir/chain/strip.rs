//! The lanes of a few neighbouring warps, held in vector registers.

use std::marker::PhantomData;

use super::{MOST_INPUTS, Operand, Places};
use crate::emulator::ir::{Operands, Row, Value, Word};
use crate::emulator::simd::{Isa, LANES, Mask, STRIP_WARPS, first_lane};

/// Written out, because only a value that is never indexed by a variable stays in a register.
macro_rules! each_vector {
    ($index:ident < $count:expr => $body:expr) => {
        each_vector!($index < $count => $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident < $count:expr => $body:expr; $($number:literal)*) => {{$(
        if $number < $count {
            const $index: usize = $number;
            $body
        }
    )*}};
}

pub(super) struct Strip<I: Isa, W> {
    vectors: [I::Vector; 16],
    /// Where it starts in a row, in bytes.
    start: usize,
    word: PhantomData<W>,
}

/// Where an operand's lanes come from.
trait Feed<W>: Copy {
    fn at(self, offset: usize) -> Self;

    /// # Safety
    /// A row must have these bytes.
    unsafe fn get(self, offset: usize) -> W;
}

impl<W: Word> Feed<W> for Row {
    #[inline(always)]
    fn at(self, offset: usize) -> Self {
        let words = self.words.wrapping_add(offset);
        Self { words, ..self }
    }

    #[inline(always)]
    unsafe fn get(self, offset: usize) -> W {
        // SAFETY: the caller's promise.
        unsafe { *self.words.add(offset).cast::<W>() }.plus(W::truncate(self.base))
    }
}

impl<W: Word> Feed<W> for u64 {
    #[inline(always)]
    fn at(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    unsafe fn get(self, _: usize) -> W {
        W::truncate(self)
    }
}

/// Evaluates `$body` with `$feed` as an operand's constant or row, so that each has its own loop.
macro_rules! with_feed {
    ($operand:expr, $inputs:expr, $feed:ident => $body:expr) => {
        match $operand {
            Operand::Constant($feed) => $body,
            Operand::Input(input) => {
                let $feed = *$inputs.inputs[input % MOST_INPUTS];
                $body
            }
            Operand::Previous => {}
        }
    };
}

#[inline(always)]
fn seen<W: Word, T: Value>(word: W) -> T {
    T::from_scalar(word.into())
}

impl<I: Isa, W: Word> Strip<I, W> {
    const VECTORS_PER_WARP: usize = size_of::<[W; LANES]>() / size_of::<I::Vector>();
    const VECTORS: usize = match I::SPARE_VECTORS > Self::VECTORS_PER_WARP {
        true => I::SPARE_VECTORS,
        false => Self::VECTORS_PER_WARP,
    };

    const WARPS: usize = Self::VECTORS / Self::VECTORS_PER_WARP;

    /// Loads the strip that has the lowest of some warps, and removes those that it has.
    ///
    /// # Safety
    /// The row must have that strip.
    #[inline(always)]
    pub(super) unsafe fn take(warps: &mut Mask, row: Row) -> Self {
        const { assert!(STRIP_WARPS.is_multiple_of(Self::WARPS)) };
        let first = first_lane(*warps) / Self::WARPS * Self::WARPS;
        *warps &= !(((1 << Self::WARPS) - 1) << first);
        // SAFETY: a vector may be all zeros, and the rest is the caller's promise.
        unsafe {
            let mut strip = Self {
                vectors: std::mem::zeroed(),
                start: first * size_of::<[W; LANES]>(),
                word: PhantomData,
            };
            strip.update(
                (row, 0),
                #[inline(always)]
                |_, word: W, _| word,
            );
            strip
        }
    }

    /// # Safety
    /// The row must be writable, and have the strip's warps.
    #[inline(always)]
    pub(super) unsafe fn store(&self, row: *mut u8) {
        let to = row.wrapping_add(self.start).cast::<I::Vector>();
        each_vector!(IT < Self::VECTORS => {
            // SAFETY: the caller's promise. Rows start on a cache line.
            unsafe { *to.add(IT) = self.vectors[IT] }
        });
    }

    /// Replaces each lane by a function of it and of two operands.
    ///
    /// # Safety
    /// Their rows must have the strip's warps. So for each of the methods below.
    #[inline(always)]
    unsafe fn update<R: Value>(
        &mut self,
        feeds: (impl Feed<W>, impl Feed<W>),
        compute: impl Fn(W, W, W) -> R + Copy,
    ) {
        let feeds = (feeds.0.at(self.start), feeds.1.at(self.start));
        each_vector!(IT < Self::VECTORS => {
            let offset = IT * size_of::<I::Vector>();
            // SAFETY: the caller's promise.
            self.vectors[IT] = unsafe { updated(self.vectors[IT], offset, feeds, compute) }
        });
    }

    #[inline(always)]
    pub(super) unsafe fn unary<A: Value, R: Value>(
        &mut self,
        _: &Places,
        _: &Operands,
        f: impl Fn(A) -> R + Copy,
    ) {
        // SAFETY: it reads no row.
        unsafe {
            self.update(
                (0, 0),
                #[inline(always)]
                move |own, _, _| f(seen(own)),
            )
        }
    }

    /// For a function of two inputs whose order makes no difference, or whose first is the strip.
    #[inline(always)]
    pub(super) unsafe fn symmetric<A: Value, B: Value, R: Value>(
        &mut self,
        places: &Places,
        inputs: &Operands,
        f: impl Fn(A, B) -> R + Copy,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            with_feed!(places.others[0], inputs, other => {
                self.update((other, 0), #[inline(always)] move |own, other, _| f(seen(own), seen(other)))
            })
        }
    }

    #[inline(always)]
    pub(super) unsafe fn ordered<A: Value, B: Value, R: Value>(
        &mut self,
        places: &Places,
        inputs: &Operands,
        f: impl Fn(A, B) -> R + Copy,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            match places.previous {
                0 => self.symmetric(places, inputs, f),
                _ => self.symmetric(
                    places,
                    inputs,
                    #[inline(always)]
                    move |b, a| f(a, b),
                ),
            }
        }
    }

    /// For a function of three inputs, the order of whose first two makes no difference.
    #[inline(always)]
    pub(super) unsafe fn product_and_sum<A: Value>(
        &mut self,
        places: &Places,
        inputs: &Operands,
        f: impl Fn(A, A, A) -> A + Copy,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            with_feed!(places.others[0], inputs, b => with_feed!(places.others[1], inputs, c => {
                match places.previous {
                    2 => self.update((b, c), #[inline(always)] move |own, b, c| f(seen(b), seen(c), seen(own))),
                    _ => self.update((b, c), #[inline(always)] move |own, b, c| f(seen(own), seen(b), seen(c))),
                }
            }))
        }
    }
}

/// # Safety
/// The rows must have a vector at this offset.
// Unoptimised, every copy of this would have its own part of one vast stack frame.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn updated<V, W: Word, R: Value>(
    mut vector: V,
    offset: usize,
    (b, c): (impl Feed<W>, impl Feed<W>),
    compute: impl Fn(W, W, W) -> R,
) -> V {
    let (words, mut lane) = ((&raw mut vector).cast::<W>(), 0);
    while lane < size_of::<V>() / size_of::<W>() {
        let at = offset + lane * size_of::<W>();
        // SAFETY: the caller's promise, and the lane is one of the vector's.
        unsafe {
            let result = compute(*words.add(lane), b.get(at), c.get(at));
            *words.add(lane) = W::truncate(result.to_scalar());
        }
        lane += 1;
    }
    vector
}
