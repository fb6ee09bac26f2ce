//! Loads, half a warp at a time where they are regular. Idle lanes of those halves are loaded too.

use std::marker::PhantomData;

use super::{Move, Packed, Spread, mask_of};
use crate::emulator::ir::Value;
use crate::emulator::simd::{HALF, Isa, LANES, Loop, Unaligned, by_lane, lanes_of};

pub struct Load<T, const N: usize>(pub PhantomData<T>);

impl<T: Value, const N: usize> Load<T, N> {
    /// # Safety
    /// The rows must have this half, and `value` must be safe for each of its lanes.
    #[inline(always)]
    unsafe fn fill(results: &[*mut u8; 4], half: usize, value: impl Fn(usize, usize) -> T) {
        each!(element < N => {
            let mut words = [T::Word::default(); HALF];
            each!(lane < HALF => words[lane] = value(lane, element).to_word());
            // SAFETY: the caller's promise.
            unsafe { *results[element].cast::<[T::Word; HALF]>().add(half) = words };
        });
    }

    /// # Safety
    /// As for `fill`, and the half's lanes must be adjacent.
    #[inline(always)]
    unsafe fn adjacent(spread: &Spread, results: &[*mut u8; 4], half: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            spread.look_ahead::<[T; N]>(half);
            let values = spread.at::<[[T; N]; HALF]>(half * HALF).read_unaligned();
            Self::fill(results, half, |lane, element| values[lane][element]);
        }
    }

    /// # Safety
    /// As for `fill`.
    #[inline(always)]
    unsafe fn same(spread: &Spread, results: &[*mut u8; 4], half: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let values = spread.at::<[T; N]>(half * HALF).read_unaligned();
            Self::fill(results, half, |_, element| values[element]);
        }
    }

    /// Loads the words that a half uses, and picks each lane's. Returns false if they are far apart.
    ///
    /// # Safety
    /// As for `fill`.
    #[inline(always)]
    unsafe fn near<I: Isa>(spread: &Spread, results: &[*mut u8; 4], half: usize) -> bool {
        if !I::HAS_MASKS || N > 1 || !matches!(size_of::<T>(), 1 | 4) || spread.halves.is_null() {
            return false;
        }
        // SAFETY: only words that some lane uses are read.
        unsafe {
            let shape = &*spread.halves.add(half);
            if 0 == if size_of::<T>() == 1 {
                shape.bytes
            } else {
                shape.words
            } {
                return false;
            }
            let from = (spread.host.wrapping_offset(shape.least as isize)).cast::<u32>();
            let offsets = &*spread.offsets.cast::<[i32; HALF]>().add(half);
            if size_of::<T>() == 1 {
                let mut sources = [0; HALF];
                each!(lane < HALF => sources[lane] = (offsets[lane] - shape.least) as u32);
                let values = I::pick_bytes(from.cast(), shape.bytes, sources);
                spread.look_ahead::<u8>(half);
                *results[0].cast::<[u32; HALF]>().add(half) = values;
                return true;
            }
            let sources = by_lane(|lane| (offsets[lane % HALF] - shape.least) as u32 / 4);
            let mut values = pick::<I>(from, shape.words as u32, sources);
            if shape.words >> LANES != 0 {
                let more = pick::<I>(
                    from.wrapping_add(LANES),
                    (shape.words >> LANES) as u32,
                    sources,
                );
                values = by_lane(|lane| {
                    if sources[lane] < 32 {
                        values[lane]
                    } else {
                        more[lane]
                    }
                });
            }
            spread.look_ahead::<[u32; 2]>(half);
            Self::fill(results, half, |lane, _| T::from_scalar(values[lane].into()));
        }
        true
    }
}

/// # Safety
/// The words of the mask must be readable.
#[inline(always)]
unsafe fn pick<I: Isa>(from: *const u32, words: u32, sources: [u32; LANES]) -> [u32; LANES] {
    let mut values = [[0; HALF]; 2];
    // SAFETY: the caller's promise, and two halves are a warp.
    unsafe {
        I::load_some(from, &mut values[0], words as u16);
        I::load_some(
            from.wrapping_add(HALF),
            &mut values[1],
            (words >> HALF) as u16,
        );
        I::permute(
            std::mem::transmute::<[[u32; HALF]; 2], [u32; LANES]>(values),
            sources,
        )
    }
}

impl<T: Value, const N: usize> Loop<Move> for Load<T, N> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Move) {
        let (spread, results) = (work.spread, work.results);
        // SAFETY: each lane of these warps was checked, and the rows have them.
        unsafe {
            let lanes = &*work.lanes;
            if spread.adjacent == u64::MAX {
                for warp in lanes_of(lanes.warps()) {
                    Self::adjacent(&spread, &results, 2 * warp);
                    Self::adjacent(&spread, &results, 2 * warp + 1);
                }
                return;
            }
            if spread.same == u64::MAX {
                for warp in lanes_of(lanes.warps()) {
                    Self::same(&spread, &results, 2 * warp);
                    Self::same(&spread, &results, 2 * warp + 1);
                }
                return;
            }
            let gather = |thread: usize| {
                // Volatile, or the compiler would make a gather, which is slower than this.
                let values = spread.at::<Unaligned<[T; N]>>(thread).read_volatile().0;
                each!(it < N => *results[it].cast::<T::Word>().add(thread) = values[it].to_word());
            };
            let mut scattered = Packed::new();
            for warp in lanes_of(lanes.warps()) {
                each!(side < 2 => {
                    let half = 2 * warp + side;
                    if spread.adjacent >> half & 1 == 1 {
                        Self::adjacent(&spread, &results, half);
                    } else if spread.same >> half & 1 == 1 {
                        Self::same(&spread, &results, half);
                    } else if Self::near::<I>(&spread, &results, half) {
                    } else if N == 1 && spread.has_runs::<I, T>(half) {
                        let mut values = [T::from_scalar(0); HALF];
                        spread.by_runs(half, #[inline(always)] |run, from| {
                            I::load_some(from, &mut values, run);
                        });
                        Self::fill(&results, half, |lane, _| values[lane]);
                    } else if lanes.mask(warp) == u32::MAX {
                        each!(lane < HALF => gather(half * HALF + lane));
                    } else {
                        scattered.add::<I>(half, mask_of(lanes, half));
                    }
                });
            }
            scattered.drain(gather);
        }
    }
}
