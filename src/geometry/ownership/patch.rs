//! A box of threads whose index moves by fixed steps, and the questions that it can answer.

use std::ops::Range;

use crate::geometry::ThreadId;
use crate::geometry::expr::affine::{Affine, LOOPS, Point, Region, SIDES, moment, point};
use crate::geometry::expr::{MAX_LOOPS, Moment};

/// A thread reaching an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Visit {
    pub moment: Moment,
    /// Which of the access's subscripts it goes through.
    pub site: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub region: Region,
    pub index: Affine,
    pub site: usize,
    /// From the least index to just past the greatest.
    pub span: Range<i128>,
}

impl Patch {
    pub fn new(region: Region, index: Affine, site: usize) -> Self {
        let (least, most) = index.bounds(&region);
        Self {
            region,
            index,
            site,
            span: least..most + 1,
        }
    }

    /// The part of this patch that is one thread's.
    pub fn of_thread(&self, thread: ThreadId) -> Option<Self> {
        let at = point(Moment::of(thread));
        self.region.spans(&at, 0..LOOPS).then(|| {
            let (mut region, mut index) = (self.region, self.index);
            for (side, &place) in at.iter().enumerate().take(LOOPS) {
                index.base += index.steps[side] * i128::from(place - region.start[side]);
                (index.steps[side], region.start[side], region.count[side]) = (0, place, 1);
            }
            Self::new(region, index, self.site)
        })
    }

    pub fn index_at(&self, at: &Point) -> i128 {
        let along =
            |side: usize| self.index.steps[side] * i128::from(at[side] - self.region.start[side]);
        self.index.base + (0..SIDES).map(along).sum::<i128>()
    }

    pub fn elements(&self) -> impl Iterator<Item = i128> {
        (0..self.region.volume()).map(|mut number| {
            let mut at = self.region.start;
            for (place, count) in at.iter_mut().zip(self.region.count.map(u128::from)) {
                *place += (number % count) as u64;
                number /= count;
            }
            self.index_at(&at)
        })
    }

    /// Of two patches that hold one thread, it gets to the lesser first.
    pub fn order(&self) -> (usize, [u64; MAX_LOOPS]) {
        (self.site, self.first_visit().moment.rounds)
    }

    pub fn first_visit(&self) -> Visit {
        let (moment, site) = (moment(&self.region.start), self.site);
        Visit { moment, site }
    }

    /// The sides along which there is more than one thread or round, by falling step.
    pub fn sides(&self) -> Vec<usize> {
        let mut sides: Vec<_> = (0..SIDES)
            .rev()
            .filter(|&side| self.region.count[side] > 1)
            .collect();
        sides.sort_by_key(|&side| -self.index.steps[side].abs());
        sides
    }
}

/// Some visits to one element.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visits {
    pub found: Vec<Visit>,
    /// Whether there may be more, although fewer were found than were asked for.
    pub doubtful: bool,
}

/// Finds the threads of patches that reach one element.
pub(super) struct Solver {
    pub visits: Visits,
    wanted: usize,
    fuel: u32,
}

impl Solver {
    /// Only steps that overlap and also leave gaps, as in `2 * x + 2 * y`, use more than a few.
    const FUEL: u32 = 2048;

    pub fn new(wanted: usize) -> Self {
        Self {
            visits: Visits::default(),
            wanted,
            fuel: Self::FUEL,
        }
    }

    pub fn is_done(&self) -> bool {
        self.visits.found.len() >= self.wanted || self.visits.doubtful
    }

    pub fn solve(&mut self, patch: &Patch, element: i128) {
        if patch.span.contains(&element) {
            let slack = patch.span.end - 1 - patch.span.start;
            let above_least = element - patch.span.start;
            self.descend(
                patch,
                &patch.sides(),
                patch.region.start,
                above_least,
                slack,
            );
        }
    }

    /// Makes up `rest` from `sides`, which together can add anything up to `slack`.
    fn descend(&mut self, patch: &Patch, sides: &[usize], at: Point, rest: i128, slack: i128) {
        let Some((&side, inner)) = sides.split_first() else {
            let (moment, site) = (moment(&at), patch.site);
            return self.visits.found.push(Visit { moment, site });
        };
        let step = patch.index.steps[side];
        let last = i128::from(patch.region.count[side] - 1);
        let slack = slack - step.abs() * last;
        let choices = match step.abs() {
            0 => 0..=last,
            size => ((rest - slack).max(0) + size - 1) / size..=(rest / size).min(last),
        };
        for choice in choices {
            self.visits.doubtful |= self.fuel == 0;
            if self.is_done() {
                return;
            }
            self.fuel -= 1;
            let mut at = at;
            at[side] += if step < 0 { last - choice } else { choice } as u64;
            self.descend(patch, inner, at, rest - choice * step.abs(), slack);
        }
    }
}
