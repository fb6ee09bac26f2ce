//! Values that change by a fixed step along each side of a box of threads.
//!
//! Over such a box a comparison or a division is settled for all threads at once. Where it is not
//! the same for all, the answer is the place to cut the box.

use super::{MAX_LOOPS, Moment};
use crate::geometry::{Dim3, ThreadId};

/// `threadIdx.x, y, z`, then `blockIdx.x, y, z`, then one for each loop.
pub const SIDES: usize = LOOPS + MAX_LOOPS;
pub const BLOCKS: usize = 3;
pub const LOOPS: usize = 6;

pub type Point = [u64; SIDES];

pub fn point(Moment { thread, rounds }: Moment) -> Point {
    let axes = [thread.thread, thread.block].map(<[u32; 3]>::from);
    std::array::from_fn(|side| match side.checked_sub(LOOPS) {
        Some(depth) => rounds[depth],
        None => axes[side / 3][side % 3].into(),
    })
}

pub fn moment(point: &Point) -> Moment {
    let axes = |first: usize| Dim3::from([0, 1, 2].map(|axis| point[first + axis] as u32));
    Moment {
        thread: ThreadId {
            thread: axes(0),
            block: axes(BLOCKS),
        },
        rounds: std::array::from_fn(|depth| point[LOOPS + depth]),
    }
}

/// A box of threads and rounds. No count is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub start: Point,
    pub count: Point,
}

/// Cut after `at` steps along `side`, which leaves something in both parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    side: usize,
    at: u64,
}

impl Region {
    pub fn at(moment: Moment) -> Self {
        Self {
            start: point(moment),
            count: [1; SIDES],
        }
    }

    pub fn cut(&self, Cut { side, at }: Cut) -> [Self; 2] {
        let (mut first, mut second) = (*self, *self);
        first.count[side] = at;
        second.start[side] += at;
        second.count[side] -= at;
        [first, second]
    }

    pub fn volume(&self) -> u128 {
        let times = |volume: u128, &count: &u64| volume.saturating_mul(count.into());
        self.count.iter().fold(1, times)
    }

    pub fn spans(&self, point: &Point, mut sides: std::ops::Range<usize>) -> bool {
        sides.all(|side| point[side].wrapping_sub(self.start[side]) < self.count[side])
    }
}

/// `base` at a region's first corner. The step is zero along every side whose count is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affine {
    pub base: i128,
    pub steps: [i128; SIDES],
}

impl Affine {
    pub fn constant(base: i128) -> Self {
        Self {
            base,
            steps: [0; SIDES],
        }
    }

    pub fn coordinate(region: &Region, side: usize) -> Self {
        let mut coordinate = Self::constant(region.start[side].into());
        coordinate.steps[side] = (region.count[side] > 1).into();
        coordinate
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.steps == [0; SIDES]).then_some(self.base)
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.base += other.base;
        for (step, more) in self.steps.iter_mut().zip(other.steps) {
            *step += more;
        }
        self
    }

    pub fn minus(self, other: &Self) -> Self {
        self.plus(&other.times(-1))
    }

    pub fn offset(mut self, by: i128) -> Self {
        self.base += by;
        self
    }

    /// Callers keep the values within 64 bits and a sign, and the factor within 63.
    pub fn times(self, factor: i128) -> Self {
        Self {
            base: self.base * factor,
            steps: self.steps.map(|step| step * factor),
        }
    }

    /// How far the value moves from one end of a side to the other.
    pub fn reach(&self, region: &Region, side: usize) -> i128 {
        self.steps[side] * i128::from(region.count[side] - 1)
    }

    /// The least and the greatest value.
    pub fn bounds(&self, region: &Region) -> (i128, i128) {
        (0..SIDES).fold((self.base, self.base), |(least, most), side| {
            let reach = self.reach(region, side);
            (least + reach.min(0), most + reach.max(0))
        })
    }

    fn widest_side(&self, region: &Region) -> usize {
        let widest = (0..SIDES).max_by_key(|&side| self.reach(region, side).abs());
        widest.unwrap_or_default()
    }

    /// A cut that brings a value that is not constant nearer to being so.
    pub fn halve(&self, region: &Region) -> Cut {
        let side = self.widest_side(region);
        let at = region.count[side] / 2;
        Cut { side, at }
    }

    pub fn is_below(&self, region: &Region, limit: i128) -> Result<bool, Cut> {
        let (least, most) = self.bounds(region);
        if most < limit || least >= limit {
            return Ok(most < limit);
        }
        let side = self.widest_side(region);
        let step = self.steps[side].unsigned_abs();
        let slice_span = most - least - self.reach(region, side).abs();
        // How far the first slice's nearest value is from crossing the limit.
        let gap = if self.steps[side] > 0 {
            limit - least
        } else {
            most - limit + 1
        };
        let slices = |gap: i128| (gap.max(0) as u128).div_ceil(step);
        let (clear, touched) = (slices(gap - slice_span), slices(gap));
        let inside = |at: &u128| (1..region.count[side].into()).contains(at);
        Err(match [clear, touched].into_iter().find(inside) {
            Some(at) => Cut {
                side,
                at: at as u64,
            },
            None => self.halve(region),
        })
    }

    /// The quotient, rounded down, and the remainder. `divisor` is positive.
    pub fn divide(&self, region: &Region, divisor: i128) -> Result<(Self, Self), Cut> {
        let (mut quotient, mut remainder) = (Self::constant(0), *self);
        for side in (0..SIDES).filter(|&side| self.steps[side] % divisor == 0) {
            quotient.steps[side] = self.steps[side] / divisor;
            remainder.steps[side] = 0;
        }
        quotient.base = remainder.bounds(region).0.div_euclid(divisor);
        remainder.base -= quotient.base * divisor;
        remainder.is_below(region, divisor)?;
        Ok((quotient, remainder))
    }
}
