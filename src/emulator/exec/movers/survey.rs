//! Checks addresses that have no pattern, and finds what is regular in them.

use std::marker::PhantomData;

use super::{CLOSE_BYTES, Spread};
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::ir::{Row, Value, Word};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{Compiled, HALF, Isa, LANES, Loop, Vectors, by_lane, lanes_of};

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
    pub wanted: *const Lanes,
    pub found: Lanes,
    /// All but its host is filled in, and its offsets must be writable.
    pub spread: Spread,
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
        let (span, size, copies) = (W::truncate(survey.span.into()), survey.size, survey.copies);
        let (pitch, room) = (survey.pitch, survey.span.saturating_sub(CLOSE_BYTES));
        let step = if pitch == 4 { size } else { size.min(4) };
        let addresses = Row {
            base: survey.addresses.base.wrapping_sub(survey.origin),
            ..survey.addresses
        };
        let offsets = survey.spread.offsets.cast::<[u32; LANES]>().cast_mut();
        let mut good = [u32::MAX; LANES];
        let mut failures = [[0; 2 * LANES]; 3];
        // SAFETY: the rows have every warp of the block.
        unsafe {
            let wanted = &*survey.wanted;
            for warp in lanes_of(wanted.warps()) {
                let distances = W::warp::<I>(addresses, warp);
                let low = by_lane(|lane| W::lane(&distances, lane).into() as u32);
                let is_near = by_lane(|lane| (W::lane(&distances, lane) <= span).to_word());
                let is_aligned = by_lane(|lane| (low[lane] & (size - 1) == 0).to_word());
                let placed = match pitch {
                    4 => low,
                    _ => by_lane(|lane| (low[lane] / 4).wrapping_mul(pitch) | (low[lane] % 4)),
                };
                good[warp] = I::signs(is_near) & I::signs(is_aligned);
                let (kept, copies) = (
                    I::spread(good[warp]),
                    &*copies.cast::<[u32; LANES]>().add(warp),
                );
                *offsets.add(warp) =
                    by_lane(|lane| placed[lane].wrapping_add(copies[lane]) & kept[lane]);
            }
            // If the compiler can see the steps, it treats lane 0 apart, and badly.
            let steps = std::hint::black_box(std::array::from_fn(|lane| lane as u32 * step));
            for warp in lanes_of(wanted.warps()) {
                each!(side < 2 => {
                    let half = 2 * warp + side;
                    let found = &*offsets.cast::<[u32; HALF]>().add(half);
                    let [strays, moves, is_far] = I::strides(found, &steps, CLOSE_BYTES);
                    (failures[0][half], failures[1][half]) = (strays, moves);
                    failures[2][half] = is_far | u16::from((&raw const found[0]).read_volatile() >= room);
                });
            }
            survey.found = wanted.select::<I>(&good, 0);
        }
        let spread = &mut survey.spread;
        spread.adjacent = zeros::<I>(&failures[0]);
        spread.same = zeros::<I>(&failures[1]);
        spread.close = zeros::<I>(&failures[2]);
    }
}

/// A bit for each half whose number is zero.
#[inline(always)]
fn zeros<I: Isa>(halves: &[u16; 2 * LANES]) -> u64 {
    let low = I::signs(by_lane(|half| (halves[half] == 0).to_word()));
    let high = I::signs(by_lane(|half| (halves[LANES + half] == 0).to_word()));
    u64::from(high) << LANES | u64::from(low)
}
