//! Loads, half a warp at a time where they are regular. Idle lanes of those halves are loaded too.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::{Halves, Move, Packed, Spread, mask_of};
use crate::emulator::ir::Value;
use crate::emulator::simd::{
    HALF, Isa, LANES, Loop, Mask, Unaligned, by_lane, halved, joined, lanes_of,
};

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
    unsafe fn adjacent<I: Isa>(spread: &Spread, results: &[*mut u8; 4], half: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if I::HAS_MASKS && size_of::<T>() == 4 && N > 1 {
                let from = spread.at::<[u32; LANES]>(half * HALF);
                let [even, odd] = unzip::<I>(from.read_unaligned());
                let mut parts = [even, odd, even, odd];
                if N == 4 {
                    let later = unzip::<I>(from.add(1).read_unaligned());
                    each!(it < 2 => [parts[it], parts[2 + it]] = unzip::<I>(joined([parts[it], later[it]])));
                }
                each!(it < N => *results[it].cast::<[u32; HALF]>().add(half) = parts[it]);
                return;
            }
            if N > 1 && size_of::<[T; N]>() == 4 {
                let words = spread.at::<[u32; HALF]>(half * HALF).read_unaligned();
                let part = |lane: usize, it| words[lane] >> (8 * size_of::<T>() * it);
                return Self::fill(results, half, |lane, it| {
                    T::from_scalar(part(lane, it).into())
                });
            }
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

    /// Loads the words from a half's first on, and picks each lane's.
    ///
    /// # Safety
    /// As for `fill`, and the half must be close.
    #[inline(always)]
    unsafe fn close<I: Isa>(spread: &Spread, results: &[*mut u8; 4], half: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let offsets = &*spread.offsets.cast::<[i32; HALF]>().add(half);
            // Volatile, or the compiler treats lane 0 apart, and badly.
            let first = (&raw const offsets[0]).read_volatile();
            let words = spread
                .host
                .wrapping_offset(first as isize)
                .cast::<[u32; LANES]>();
            let sources = by_lane(|lane| (offsets[lane % HALF] - first) as u32 / 4);
            let values = I::permute(words.read_unaligned(), sources);
            Self::fill(results, half, |lane, _| T::from_scalar(values[lane].into()));
        }
    }

    /// Loads the words or bytes that a half uses, and picks each lane's.
    ///
    /// # Safety
    /// As for `fill`, and the half must be near, and placed as `near` says.
    #[inline(always)]
    unsafe fn near<I: Isa>(spread: &Spread, results: &[*mut u8; 4], half: usize, near: &Near) {
        let &Near {
            lead,
            used,
            sources,
        } = near;
        // SAFETY: only what some lane uses is read.
        unsafe {
            let from = spread.at::<u8>(half * HALF).wrapping_sub(lead);
            if size_of::<T>() < 4 {
                let values = I::pick_bytes(from, used, sources, size_of::<T>());
                *results[0].cast::<[u32; HALF]>().add(half) = values;
                return;
            }
            let (from, sources) = (from.cast::<u32>(), by_lane(|lane| sources[lane % HALF] / 4));
            let mut values = pick::<I>(from, used as u32, sources);
            if used >> LANES != 0 {
                let more = pick::<I>(from.wrapping_add(LANES), (used >> LANES) as u32, sources);
                values = by_lane(|lane| {
                    if sources[lane] < 32 {
                        values[lane]
                    } else {
                        more[lane]
                    }
                });
            }
            Self::fill(results, half, |lane, _| T::from_scalar(values[lane].into()));
        }
    }
}

/// Where the lanes of a near half are, from the lowest.
struct Near {
    /// That of its first lane.
    lead: usize,
    /// A bit for each word or, for smaller values, each byte.
    used: u64,
    sources: [u32; HALF],
}

impl Near {
    /// # Safety
    /// The half must be near.
    #[inline(always)]
    unsafe fn of<T>(spread: &Spread, half: usize) -> Self {
        // SAFETY: the caller's promise.
        let (offsets, shape) = unsafe {
            (
                &*spread.offsets.cast::<[i32; HALF]>().add(half),
                spread.half(half),
            )
        };
        let mut sources = [0; HALF];
        each!(lane < HALF => sources[lane] = (offsets[lane] - shape.least) as u32);
        Self {
            // SAFETY: it is a reference. Volatile, or the compiler treats lane 0 apart, and badly.
            lead: (unsafe { (&raw const offsets[0]).read_volatile() } - shape.least) as usize,
            used: match size_of::<T>() {
                size @ ..4 => shape.bytes | shape.bytes << (size - 1),
                _ => shape.words,
            },
            sources,
        }
    }
}

/// # Safety
/// The words of the mask must be readable.
#[inline(always)]
unsafe fn pick<I: Isa>(from: *const u32, words: u32, sources: [u32; LANES]) -> [u32; LANES] {
    let mut values = [[0; HALF]; 2];
    // SAFETY: the caller's promise.
    unsafe {
        I::load_some(from, &mut values[0], words as u16);
        I::load_some(
            from.wrapping_add(HALF),
            &mut values[1],
            (words >> HALF) as u16,
        );
    }
    I::permute(joined(values), sources)
}

/// The even words, and the odd.
#[inline(always)]
fn unzip<I: Isa>(words: [u32; LANES]) -> [[u32; HALF]; 2] {
    let sources = by_lane(|lane| (lane % HALF * 2 + lane / HALF) as u32);
    halved(I::permute(words, sources))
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
                    Self::adjacent::<I>(&spread, &results, 2 * warp);
                    Self::adjacent::<I>(&spread, &results, 2 * warp + 1);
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
            if I::HAS_MASKS
                && N == 1
                && size_of::<T>() <= 4
                && spread.near & 1 == 1
                && spread.is_periodic()
            {
                let near = Near::of::<T>(&spread, 0);
                for warp in lanes_of(lanes.warps()) {
                    each!(side < 2 => Self::near::<I>(&spread, &results, 2 * warp + side, &near));
                }
                return;
            }
            if I::HAS_MASKS && N == 1 && size_of::<T>() == 4 && spread.words.are_few() {
                for warp in lanes_of(lanes.warps()) {
                    let mut values = [[0; HALF]; 2];
                    spread.by_words::<I, u32>((warp, Mask::MAX), #[inline(always)] |mask, from| {
                        each!(side < 2 => I::load_some(from.wrapping_add(side * HALF), &mut values[side], (mask >> (side * HALF)) as u16));
                    });
                    *results[0].cast::<[[u32; HALF]; 2]>().add(warp) = values;
                }
                return;
            }
            let gather = |thread: usize| {
                // Volatile, or the compiler would make a gather, which is slower than this.
                let values = spread.at::<Unaligned<[T; N]>>(thread).read_volatile().0;
                each!(it < N => *results[it].cast::<T::Word>().add(thread) = values[it].to_word());
            };
            // One loop for each kind of half leaves the processor no branch to guess wrong.
            let mut rest = Halves::of(lanes.warps());
            rest.take(
                spread.adjacent,
                #[inline(always)]
                |half| Self::adjacent::<I>(&spread, &results, half),
            );
            rest.take(
                spread.same,
                #[inline(always)]
                |half| Self::same(&spread, &results, half),
            );
            if I::HAS_MASKS && N == 1 {
                if size_of::<T>() == 4 {
                    rest.take(
                        spread.close,
                        #[inline(always)]
                        |half| Self::close::<I>(&spread, &results, half),
                    );
                }
                if size_of::<T>() <= 4 {
                    rest.take(
                        spread.near,
                        #[inline(always)]
                        |half| {
                            Self::near::<I>(&spread, &results, half, &Near::of::<T>(&spread, half))
                        },
                    );
                }
                rest.take(
                    if size_of::<T>() >= 4 || I::HAS_MASK_REGISTERS {
                        spread.runs
                    } else {
                        0
                    },
                    #[inline(always)]
                    |half| {
                        let mut values = [T::from_scalar(0); HALF];
                        spread.by_runs(
                            half,
                            #[inline(always)]
                            |run, from| I::load_some(from, &mut values, run),
                        );
                        Self::fill(&results, half, |lane, _| values[lane]);
                    },
                );
            }
            let mut room = [const { MaybeUninit::uninit() }; _];
            let mut scattered = Packed::new(&mut room);
            rest.take(
                u64::MAX,
                #[inline(always)]
                |half| match mask_of(lanes, half) {
                    u16::MAX => each!(lane < HALF => gather(half * HALF + lane)),
                    mask => scattered.add::<I>(half, mask),
                },
            );
            scattered.drain(gather);
        }
    }
}
