//! Stores. Where threads write the same bytes, the highest is last.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::{Move, Packed, Spread, mask_of};
use crate::emulator::exec::grain::Half;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::ir::{Row, Value, Word};
use crate::emulator::simd::{HALF, Isa, LANES, Loop, by_lane, halved, joined, lanes_of};

pub struct Store<T, const N: usize>(pub PhantomData<T>);

impl<T: Value, const N: usize> Loop<Move> for Store<T, N> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Move) {
        let (spread, is_own) = (work.spread, work.space.is_own());
        // Without mask registers, it is quicker to store lanes one by one than to leave words out.
        let can_place = |(shape, _): &(&Half, _)| {
            N == 1 && (I::HAS_MASK_REGISTERS || is_own || shape.words == 0xffff)
        };
        // SAFETY: each lane was checked, its bytes are writable, and the rows have it.
        unsafe {
            let (lanes, mut rows) = (&*work.lanes, [*work.sources[0]; N]);
            each!(element < N => rows[element] = *work.sources[element]);
            if spread.adjacent == u64::MAX {
                let plain = if spread.streams {
                    0
                } else {
                    lanes.whole_warps::<I>()
                };
                for warp in lanes_of(plain) {
                    each!(side < 2 => {
                        let half = 2 * warp + side;
                        spread.at::<[[T; N]; HALF]>(half * HALF).write_unaligned(Self::values::<I>(&rows, half));
                    });
                }
                for warp in lanes_of(lanes.warps() & !plain) {
                    each!(side < 2 => {
                        let half = 2 * warp + side;
                        let values = Self::values::<I>(&rows, half);
                        let (to, mask) = (spread.at(half * HALF), mask_of(lanes, half));
                        if I::HAS_MASKS && size_of::<[T; N]>() >= 4 && spread.streams && mask == u16::MAX {
                            I::stream_some(to, &values, mask);
                        } else {
                            put::<I, _>(is_own, to, &values, mask);
                        }
                    });
                }
                return;
            }
            if I::HAS_MASKS && size_of::<[T; N]>() == 4 && spread.words.are_few() {
                for warp in lanes_of(lanes.warps()) {
                    let values = [
                        Self::values::<I>(&rows, 2 * warp),
                        Self::values::<I>(&rows, 2 * warp + 1),
                    ];
                    spread.by_words::<I, [T; N]>((warp, lanes.mask(warp)), #[inline(always)] |mask, to| {
                        each!(side < 2 => put::<I, _>(is_own, to.wrapping_add(side * HALF), &values[side], (mask >> (side * HALF)) as u16));
                    });
                }
                return;
            }
            let first = spread.owners::<I, [T; N]>(0).filter(can_place);
            if let Some(shape) = first.filter(|_| spread.is_periodic()) {
                let owners = Owners::of(shape, 0);
                for warp in lanes_of(lanes.warps()) {
                    each!(side < 2 => Self::place::<I>(&spread, &rows, (lanes, 2 * warp + side), (&owners, is_own)));
                }
                return;
            }
            let scatter = |thread: usize| {
                let mut values = [T::from_scalar(0); N];
                each!(it < N => values[it] = T::from_scalar(rows[it].get(T::WIDTH, thread)));
                // Volatile, or the compiler would make a scatter, which is slower than this.
                let offset = spread.offsets.add(thread).read_volatile();
                let to = spread.host.wrapping_offset(offset as isize);
                to.cast::<[T; N]>().write_unaligned(values);
            };
            let mut room = [const { MaybeUninit::uninit() }; _];
            let mut scattered = Packed::new(&mut room);
            for warp in lanes_of(lanes.warps()) {
                each!(side < 2 => {
                    let (half, mask) = (2 * warp + side, mask_of(lanes, 2 * warp + side));
                    if spread.adjacent >> half & 1 == 1 {
                        scattered.drain(scatter);
                        put::<I, _>(is_own, spread.at(half * HALF), &Self::values::<I>(&rows, half), mask);
                    } else if N == 1 && I::HAS_MASKS && spread.runs >> half & 1 == 1 {
                        scattered.drain(scatter);
                        let values = Self::values::<I>(&rows, half);
                        spread.by_runs(half, #[inline(always)] |run, to| {
                            put::<I, _>(is_own, to, &values, run & mask);
                        });
                    } else if let Some(shape) = spread.owners::<I, [T; N]>(half).filter(can_place) {
                        scattered.drain(scatter);
                        let owners = Owners::of(shape, *spread.offsets.add(half * HALF));
                        Self::place::<I>(&spread, &rows, (lanes, half), (&owners, is_own));
                    } else if scattered.count == 0 && lanes.mask(warp) == u32::MAX {
                        each!(lane < HALF => scatter(half * HALF + lane));
                    } else {
                        scattered.add::<I>(half, mask);
                    }
                });
            }
            scattered.drain(scatter);
        }
    }
}

/// Writes the values of the mask's lanes.
///
/// # Safety
/// Their bytes must be writable. If `is_own`, some lane's must be within reach of a worker's `OwnBytes`.
#[inline(always)]
unsafe fn put<I: Isa, T: Copy>(is_own: bool, to: *mut T, values: &[T; HALF], mask: u16) {
    // SAFETY: the caller's promise. The margins of such bytes have room for the other lanes.
    unsafe {
        match is_own {
            true => I::blend_some(to, values, mask),
            false => I::store_some(to, values, mask),
        }
    }
}

/// Which lane of a half has each of the words from its lowest on.
struct Owners {
    /// How far its first lane is from the lowest, in bytes.
    lead: usize,
    words: u64,
    lanes: [[u32; LANES]; 2],
}

impl Owners {
    /// `first` is the offset of the half's first lane.
    #[inline(always)]
    fn of((shape, lanes): (&Half, &[u8; 64]), first: i32) -> Self {
        Self {
            lead: (first - shape.least) as usize,
            words: shape.words,
            lanes: [
                by_lane(|it| lanes[it].into()),
                by_lane(|it| lanes[LANES + it].into()),
            ],
        }
    }
}

/// Writes each of these words whose owner is in the mask.
///
/// # Safety
/// Those words must be writable.
#[inline(always)]
unsafe fn place<I: Isa>(
    (to, words): (*mut u32, u32),
    owners: [u32; LANES],
    values: [u32; HALF],
    (mask, streams, is_own): (u16, bool, bool),
) {
    let words = match mask {
        u16::MAX => words,
        _ => {
            words
                & I::signs(by_lane(|it| {
                    (u32::from(mask).wrapping_shr(owners[it]) & 1).wrapping_neg()
                }))
        }
    };
    let [low, high] = halved(I::permute(joined([values; 2]), owners));
    // SAFETY: the caller's promise.
    unsafe {
        match streams {
            true => I::stream_some(to, &low, words as u16),
            false => put::<I, _>(is_own, to, &low, words as u16),
        }
        if words >> HALF != 0 {
            put::<I, _>(is_own, to.wrapping_add(HALF), &high, (words >> HALF) as u16);
        }
    }
}

/// The lanes of two halves in turn.
#[inline(always)]
fn zip<I: Isa>(a: [u32; HALF], b: [u32; HALF]) -> [[u32; HALF]; 2] {
    let sources = by_lane(|lane| (lane / 2 + lane % 2 * HALF) as u32);
    halved(I::permute(joined([a, b]), sources))
}

impl<T: Value, const N: usize> Store<T, N> {
    /// Stores a half whose lanes are at different words near each other.
    ///
    /// # Safety
    /// The half must have been checked, and be placed as `owners` says.
    #[inline(always)]
    unsafe fn place<I: Isa>(
        spread: &Spread,
        rows: &[Row; N],
        (lanes, half): (&Lanes, usize),
        (owners, is_own): (&Owners, bool),
    ) {
        let (mask, words) = (mask_of(lanes, half), owners.words);
        // SAFETY: the caller's promise. Only values of four bytes have owners.
        unsafe {
            let to = spread
                .at::<u8>(half * HALF)
                .wrapping_sub(owners.lead)
                .cast::<u32>();
            let values = Self::values::<I>(rows, half);
            let values = values.as_ptr().cast::<[u32; HALF]>().read_unaligned();
            place::<I>(
                (to, words as u32),
                owners.lanes[0],
                values,
                (mask, spread.streams, is_own),
            );
            if words >> LANES != 0 {
                let rest = (to.wrapping_add(LANES), (words >> LANES) as u32);
                place::<I>(rest, owners.lanes[1], values, (mask, false, is_own));
            }
        }
    }

    /// A half's values as they will lie in memory.
    ///
    /// # Safety
    /// The rows must have this half.
    #[inline(always)]
    unsafe fn values<I: Isa>(rows: &[Row; N], half: usize) -> [[T; N]; HALF] {
        let mut parts = [[T::from_scalar(0); HALF]; N];
        each!(element < N => {
            // SAFETY: the caller's promise.
            let words = unsafe { *rows[element].words.cast::<[T::Word; HALF]>().add(half) };
            let base = T::Word::truncate(rows[element].base);
            each!(lane < HALF => parts[element][lane] = T::from_word(words[lane].plus(base)));
        });
        if I::HAS_MASKS && size_of::<T>() == 4 && N > 1 {
            // SAFETY: a `T` is a `u32`, and each result has `N` of them for each lane.
            unsafe {
                let part = |element: usize| std::mem::transmute_copy(&parts[element % N]);
                if N == 2 {
                    return std::mem::transmute_copy(&zip::<I>(part(0), part(1)));
                }
                let (even, odd) = (zip::<I>(part(0), part(2)), zip::<I>(part(1), part(3)));
                let all = [zip::<I>(even[0], odd[0]), zip::<I>(even[1], odd[1])];
                return std::mem::transmute_copy(&all);
            }
        }
        let mut values = [[T::from_scalar(0); N]; HALF];
        each!(lane < HALF => each!(element < N => values[lane][element] = parts[element][lane]));
        values
    }
}
