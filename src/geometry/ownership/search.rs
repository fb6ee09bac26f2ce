//! Cuts a launch into boxes of threads that each behave alike at a subscript.

use super::patch::Patch;
use super::{Effort, Ownership, Uncertainty};
use crate::geometry::expr::affine::{Affine, LOOPS, Region, point};
use crate::geometry::expr::{Context, Evaluator, Expr, Fault, MAX_LOOPS, Moment, Stop};
use crate::geometry::launch::Site;
use crate::geometry::{Shape, ThreadId};

/// Stands for "as many as it takes": the loop's own test cuts it down.
const ALL_ROUNDS: u64 = 1 << 60;
/// Drawing looks through the patches, so their number bounds the time of a frame.
const MAX_PATCHES: usize = 16_384;

struct Reached {
    index: Affine,
    in_range: bool,
    /// Whether a condition on the way depends on data, and was taken to hold.
    assumed: bool,
}

impl Ownership {
    pub(super) fn search(&mut self, sites: &[Site], context: Context, effort: Effort) {
        let mut fuel = effort.nodes();
        for (number, site) in sites.iter().enumerate() {
            let cost: usize = site.expressions().map(Expr::size).sum();
            let mut pending = vec![whole(context.shape, site)];
            while let Some(region) = pending.pop() {
                if fuel < cost || self.inside.len() + self.outside.len() >= MAX_PATCHES {
                    self.give_up(region, Uncertainty::TooIrregular);
                    continue;
                }
                fuel -= cost;
                match self.follow(site, context, region) {
                    Ok(None) => {}
                    Ok(Some(reached)) => self.keep(region, &reached, number),
                    Err(Stop::Cut(cut)) => pending.extend(region.cut(cut).into_iter().rev()),
                    Err(Stop::Fault(fault)) => self.give_up(region, Uncertainty::Fault(fault)),
                }
            }
        }
    }

    fn follow(
        &self,
        site: &Site,
        context: Context,
        region: Region,
    ) -> Result<Option<Reached>, Stop> {
        let evaluator = Evaluator::new(context, region);
        for each in &site.loops {
            if !evaluator.reaches(each)? {
                return Ok(None);
            }
        }
        let mut assumed = false;
        for condition in &site.conditions {
            match evaluator.holds(condition) {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(Stop::Fault(Fault::Opaque)) => assumed = true,
                Err(stop) => return Err(stop),
            }
        }
        let index = evaluator.index(&site.index)?;
        let in_range = !index.is_below(&region, 0)?
            && self
                .length
                .map_or(Ok(true), |length| index.is_below(&region, length))?;
        Ok(Some(Reached {
            index,
            in_range,
            assumed,
        }))
    }

    fn keep(&mut self, region: Region, reached: &Reached, site: usize) {
        self.assumed |= reached.assumed;
        let patches = if reached.in_range {
            &mut self.inside
        } else {
            &mut self.outside
        };
        patches.push(Patch::new(region, reached.index, site));
    }

    fn give_up(&mut self, region: Region, doubt: Uncertainty) {
        self.unresolved.push(region);
        self.doubt.get_or_insert(doubt);
    }
}

fn whole(shape: Shape, site: &Site) -> Region {
    let mut count = point(Moment {
        thread: ThreadId {
            block: shape.grid,
            thread: shape.block,
        },
        rounds: [1; MAX_LOOPS],
    });
    for each in &site.loops {
        count[LOOPS + each.depth] = ALL_ROUNDS;
    }
    let start = Default::default();
    Region { start, count }
}
