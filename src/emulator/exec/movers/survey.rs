//! Checks addresses that have no pattern, and finds what is regular in them.

use std::marker::PhantomData;

use super::{CLOSE_BYTES, Halves, Spread, Words};
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::ir::{Row, Value, Word};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{
    Compiled, HALF, Isa, LANES, Loop, Vectors, by_lane, first_lane, lanes_of,
};

/// Finds the lanes whose addresses are aligned, and at most `span` bytes after `origin`.
pub struct Survey {
    pub addresses: Row,
    pub origin: u64,
    pub span: u32,
    pub size: u32,
    /// How far each word is from the last on the host.
    pub pitch: u32,
    /// Added to each lane's offset, for memory of which lanes have their own copies.
    pub copies: *const i32,
    /// Not empty.
    pub wanted: *const Lanes,
    pub found: Lanes,
    /// It starts with no regular halves. Its offsets must be writable, and are filled in.
    pub spread: Spread,
}

impl Survey {
    #[inline]
    pub fn is_close(&self) -> bool {
        Halves::of(self.found.warps()).0 & !self.spread.close == 0
    }
}

pub fn surveyor(vectors: Vectors, width: Width) -> Compiled<Survey> {
    match width {
        Width::Wide => vectors.compile(Surveyor::<u64>(PhantomData)),
        _ => vectors.compile(Surveyor::<u32>(PhantomData)),
    }
}

struct Surveyor<W>(PhantomData<W>);

impl<W: Word> Loop<Survey> for Surveyor<W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, survey: &mut Survey) {
        // SAFETY: the rows have every warp of the block.
        unsafe {
            survey.found = match Self::place::<I>(survey) {
                true => *survey.wanted,
                false => Self::sift::<I>(survey),
            };
            if I::HAS_MASKS && survey.pitch != 4 && survey.size == 4 {
                let (addresses, last, _) = Self::limits(survey);
                survey.spread.words = Words::of::<I>(
                    &survey.found,
                    survey.pitch,
                    #[inline(always)]
                    |warp| Self::measure::<I>(addresses, last, warp).0,
                );
                if survey.spread.words.are_few() {
                    return;
                }
            }
            classify::<I>(survey);
        }
    }
}

impl<W: Word> Surveyor<W> {
    /// Each lane's distance from the origin, and a word that has its sign set if that is past `last`,
    /// and its low bits if it is misaligned.
    ///
    /// # Safety
    /// The addresses must have this warp.
    #[inline(always)]
    unsafe fn measure<I: Isa>(
        addresses: Row,
        last: u64,
        warp: usize,
    ) -> ([u32; LANES], [W; LANES]) {
        // SAFETY: the caller's promise.
        let words = unsafe { W::warp::<I>(addresses, warp) };
        let distance = |lane| -> u64 { W::lane(&words, lane).into() };
        (
            by_lane(|lane| distance(lane) as u32),
            by_lane(|lane| W::truncate(distance(lane) | last.wrapping_sub(distance(lane)))),
        )
    }

    /// The addresses as distances from the origin, the greatest good one, and the bits of a flaw.
    #[inline(always)]
    fn limits(survey: &Survey) -> (Row, u64, u64) {
        let (base, low) = (
            survey.addresses.base.wrapping_sub(survey.origin),
            u64::from(survey.size - 1),
        );
        let sign = 1 << (8 * size_of::<W>() - 1);
        (
            Row {
                base,
                ..survey.addresses
            },
            u64::from(survey.span) & !low,
            sign | low,
        )
    }

    /// Fills in the offsets, and returns whether every lane of the wanted warps is good.
    ///
    /// # Safety
    /// As for [`Loop::run`].
    #[inline(always)]
    unsafe fn place<I: Isa>(survey: &Survey) -> bool {
        let ((addresses, last, flaw_bits), pitch) = (Self::limits(survey), survey.pitch);
        let offsets = survey.spread.offsets.cast::<[u32; LANES]>().cast_mut();
        let (copies, mut all) = (survey.copies.cast::<[u32; LANES]>(), [W::default(); LANES]);
        // SAFETY: the caller's promise.
        unsafe {
            for warp in lanes_of((*survey.wanted).warps()) {
                let (low, flaws) = Self::measure::<I>(addresses, last, warp);
                all = by_lane(|lane| W::truncate(all[lane].into() | flaws[lane].into()));
                let placed = match pitch {
                    4 => low,
                    _ => by_lane(|lane| (low[lane] / 4).wrapping_mul(pitch) | (low[lane] % 4)),
                };
                let copies = &*copies.add(warp);
                *offsets.add(warp) = by_lane(|lane| placed[lane].wrapping_add(copies[lane]));
            }
        }
        I::signs(by_lane(|lane| {
            (all[lane].into() & flaw_bits != 0).to_word()
        })) == 0
    }

    /// Finds the good lanes, and gives the others an offset of 0.
    ///
    /// # Safety
    /// As for [`Loop::run`].
    #[inline(always)]
    unsafe fn sift<I: Isa>(survey: &Survey) -> Lanes {
        let ((addresses, last, flaw_bits), mut good) = (Self::limits(survey), [u32::MAX; LANES]);
        let offsets = survey.spread.offsets.cast::<[u32; LANES]>().cast_mut();
        // SAFETY: the caller's promise.
        unsafe {
            for warp in lanes_of((*survey.wanted).warps()) {
                let (_, flaws) = Self::measure::<I>(addresses, last, warp);
                let kept = by_lane(|lane| (flaws[lane].into() & flaw_bits == 0).to_word());
                let placed = *offsets.add(warp);
                *offsets.add(warp) = by_lane(|lane| placed[lane] & kept[lane]);
                good[warp] = I::signs(kept);
            }
            (*survey.wanted).select::<I>(&good, 0)
        }
    }
}

/// Finds the halves that are adjacent, the same or close.
///
/// # Safety
/// The wanted warps must have their offsets.
#[inline(always)]
unsafe fn classify<I: Isa>(survey: &mut Survey) {
    let (size, room) = (survey.size, survey.span.saturating_sub(CLOSE_BYTES));
    let step = if survey.pitch == 4 { size } else { size.min(4) };
    // If the compiler can see the steps, it treats lane 0 apart, and badly.
    let steps = std::hint::black_box(std::array::from_fn(|lane| lane as u32 * step));
    let offsets = survey.spread.offsets.cast::<[u32; HALF]>();
    // SAFETY: the caller's promise.
    let warps = unsafe { (*survey.wanted).warps() };
    // SAFETY: as above, since only those warps' halves are asked for.
    let found = |half: usize| unsafe { &*offsets.add(half) };
    // If the first and the last are scattered, the rest are not worth a look.
    let first = I::strides(found(2 * first_lane(warps)), &steps, CLOSE_BYTES);
    let last = I::strides(found(2 * warps.ilog2() as usize), &steps, CLOSE_BYTES);
    let is_scattered = |[strays, _, is_far]: [u16; 3]| strays != 0 && is_far != 0;
    if is_scattered(first) && is_scattered(last) {
        return;
    }
    let mut failures = [[0; 2 * LANES]; 3];
    for warp in lanes_of(warps) {
        each!(side < 2 => {
            let half = 2 * warp + side;
            let [strays, moves, is_far] = I::strides(found(half), &steps, CLOSE_BYTES);
            // SAFETY: it is a reference. Volatile, for the reason above.
            let leader = unsafe { (&raw const found(half)[0]).read_volatile() };
            (failures[0][half], failures[1][half]) = (strays, moves);
            failures[2][half] = is_far | u16::from(leader >= room);
        });
    }
    let spread = &mut survey.spread;
    spread.adjacent = zeros::<I>(&failures[0]);
    spread.same = zeros::<I>(&failures[1]);
    spread.close = zeros::<I>(&failures[2]);
}

/// A bit for each half whose number is zero.
#[inline(always)]
fn zeros<I: Isa>(halves: &[u16; 2 * LANES]) -> u64 {
    let low = I::signs(by_lane(|half| (halves[half] == 0).to_word()));
    let high = I::signs(by_lane(|half| (halves[LANES + half] == 0).to_word()));
    u64::from(high) << LANES | u64::from(low)
}
