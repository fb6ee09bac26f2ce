//! Checks addresses that have no pattern, and finds what is regular in them.

use std::marker::PhantomData;

use super::Spread;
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
        let pitch = survey.pitch;
        let step = if pitch == 4 { size } else { size.min(4) };
        let addresses = Row {
            base: survey.addresses.base.wrapping_sub(survey.origin),
            ..survey.addresses
        };
        let offsets = survey.spread.offsets.cast::<[u32; LANES]>().cast_mut();
        let [mut good, mut follows, mut stays] = [[u32::MAX; LANES]; 3];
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
            // If the compiler can see the steps or the leaders, it treats lane 0 apart, and badly.
            let steps = std::hint::black_box(by_lane(|lane| (lane % HALF) as u32 * step));
            for warp in lanes_of(wanted.warps()) {
                let found = &*offsets.add(warp);
                let leaders = [0, HALF].map(|lane| (&raw const found[lane]).read_volatile());
                let apart = by_lane(|lane| found[lane].wrapping_sub(leaders[lane / HALF]));
                follows[warp] = I::signs(by_lane(|lane| (apart[lane] == steps[lane]).to_word()));
                stays[warp] = I::signs(by_lane(|lane| (apart[lane] == 0).to_word()));
            }
            survey.found = wanted.select::<I>(&good, 0);
        }
        survey.spread.adjacent = whole_halves::<I>(follows);
        survey.spread.same = whole_halves::<I>(stays);
    }
}

/// A bit for each half of each mask that has all of its lanes.
#[inline(always)]
fn whole_halves<I: Isa>(masks: [u32; LANES]) -> u64 {
    // SAFETY: any bits are both. The host is little-endian, as a GPU is.
    let halves = unsafe { std::mem::transmute::<[u32; LANES], [[u16; LANES]; 2]>(masks) };
    let low = I::signs(by_lane(|half| (halves[0][half] == u16::MAX).to_word()));
    let high = I::signs(by_lane(|half| (halves[1][half] == u16::MAX).to_word()));
    u64::from(high) << LANES | u64::from(low)
}
