//! Divides the bytes that a strip of lanes moves into pieces, each of which is one vector's load or store.

use crate::emulator::exec::grain::repeats_every;
use crate::emulator::ir::{AccessKind, Space};
use crate::emulator::simd::{HALF, Tier};

/// With more pieces than this in a strip, its lanes are moved one by one.
const MOST_PIECES: usize = 4;

/// What a store may do to the bytes of the lanes that it leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Others {
    Untouched,
    /// They are the worker's own, so they may be read and written back.
    Rewritten,
}

impl Others {
    pub fn of(space: Space) -> Self {
        match space.is_own() {
            true => Self::Rewritten,
            false => Self::Untouched,
        }
    }
}

/// With AVX2, which masks no single bytes: whether a piece may have bytes that no lane has.
#[derive(Clone, Copy)]
pub enum Cover {
    WithHoles,
    Exact,
}

impl Cover {
    pub fn of(kind: AccessKind, others: Others) -> Self {
        match (kind, others) {
            (AccessKind::Store, Others::Untouched) => Self::Exact,
            _ => Self::WithHoles,
        }
    }
}

pub struct Piece {
    /// From the bytes of the strip's first lane.
    pub start: i32,
    /// How many are moved, a power of two.
    pub bytes: i32,
    /// A bit for each that some lane has.
    pub used: u64,
    /// How many from its start on are known to be in bounds.
    pub room: i32,
    /// Whether it is a whole vector, and aligned if the half's lowest byte is.
    pub can_stream: bool,
}

pub struct Pieces {
    /// Each lane's, from the first's.
    pub offsets: Vec<i32>,
    /// Lowest first.
    pub all: Vec<Piece>,
}

impl Pieces {
    /// Those of each strip of a half, where each lane moves so many bytes. The other halves must be like it.
    pub fn of(all: &[i32], cover: Cover, size: u32, tier: Tier) -> Option<Vec<Self>> {
        let (half, vector) = (all.get(..HALF)?, tier.bytes() as i32);
        let (lanes, is_periodic) = (tier.lanes(), repeats_every(all, HALF));
        let repeats = is_periodic || repeats_every(all, lanes);
        let least = *half.iter().min().filter(|_| repeats)?;
        let strip = |lanes: &[i32]| {
            let offsets = Vec::from_iter(lanes.iter().map(|it| it - lanes[0]));
            let mut bytes = Vec::from_iter(offsets.iter().flat_map(|&it| it..it + size as i32));
            bytes.sort_unstable();
            bytes.dedup();
            let (mut all, mut rest, end) = (Vec::new(), &bytes[..], bytes.last()? + 1);
            while let [first, ..] = *rest {
                let within = |length| rest.partition_point(|it| it - first < length);
                let length = match (tier, cover) {
                    (Tier::Avx512, _) => ceiling(rest[within(vector) - 1] + 1 - first).max(16),
                    // One that would pass the end moves back.
                    (Tier::Avx2, Cover::WithHoles) => {
                        ceiling(rest[within(vector) - 1] + 1 - first).min(floor(end - bytes[0]))
                    }
                    (Tier::Avx2, Cover::Exact) => {
                        let run = rest.iter().zip(first..).take_while(|&(&a, b)| a == b);
                        floor(vector.min(run.count() as i32))
                    }
                };
                let (start, own) = (tier.pick(first.min(end - length), first), within(length));
                all.push(Piece {
                    start,
                    bytes: length,
                    used: rest[..own].iter().map(|it| 1 << (it - start)).sum(),
                    room: end - start,
                    can_stream: is_periodic
                        && own as i32 == vector
                        && (lanes[0] + start - least) % vector == 0,
                });
                rest = &rest[own..];
            }
            (all.len() <= MOST_PIECES).then_some(Self { offsets, all })
        };
        half.chunks(lanes).map(strip).collect()
    }
}

/// The least power of two that is no less.
fn ceiling(bytes: i32) -> i32 {
    (bytes as u32).next_power_of_two() as i32
}

/// The greatest that is no more.
fn floor(bytes: i32) -> i32 {
    1 << bytes.ilog2()
}
