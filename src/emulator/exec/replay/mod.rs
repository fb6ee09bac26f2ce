//! Runs a gang by calling again the loops over rows that an earlier one called, with no interpreting.
//!
//! While a gang is recorded, the `drift` of each index from gang to gang is followed. The gangs up to the
//! nearest horizon would take the same branches and pass the same checks, so only their `calls` are
//! left to make. Loaded data may steer neither a branch nor an address.

mod calls;
mod drift;
mod recorder;

use super::grid::Grid;
use calls::Calls;
use drift::Horizon;
pub use recorder::Recorder;

/// Recording anew now and then lets a region be replaced by a better one.
const MOST_GANGS: Horizon = 64;
/// With fewer to replay, a recording costs more than it saves.
const FEWEST_GANGS: Horizon = 3;
/// The most gangs that are let by after recordings that came to nothing.
const LONGEST_REST: u32 = 64;
/// A grid that is at most so many gangs wide is followed down each column, and a wider one along its rows.
const MOST_COLUMNS: u32 = 8;

/// Gangs that follow each other.
#[derive(Default)]
struct Line {
    calls: Calls,
    /// The number of the recorded gang's first block, and how much greater the next gang's is.
    first: u64,
    stride: u64,
    /// 0 if there is no recording.
    horizon: Horizon,
    /// That in which it was recorded, and for which its pointers hold.
    epoch: u64,
    /// How many recordings in a row have come to nothing, and how many gangs to let by.
    failures: u32,
    rest: u32,
}

/// One worker's recordings, in one launch. Each method is for a whole gang, with no observer.
#[derive(Default)]
pub struct Replays {
    lines: Vec<Line>,
}

/// A gang's first block.
#[derive(Clone, Copy)]
pub struct Place {
    pub number: u64,
    pub coordinates: [u32; 3],
}

/// How a gang differs from the next in its line.
struct Direction {
    line: usize,
    axis: usize,
    step: u32,
}

impl Direction {
    #[inline]
    fn of(place: Place, grid: &Grid) -> Self {
        let (width, blocks) = (grid.launch.grid[0], grid.gang.blocks as u32);
        let (line, axis, step) = match width <= MOST_COLUMNS * blocks && grid.launch.grid[1] > 1 {
            true => ((place.coordinates[0] / blocks) as usize, 1, 1),
            false => (0, 0, blocks),
        };
        Self { line, axis, step }
    }
}

impl Replays {
    /// The calls that would do a gang's work, and how many gangs after the recorded one it is.
    #[inline]
    pub fn find(&mut self, place: Place, grid: &Grid, epoch: u64) -> Option<(&mut Calls, Horizon)> {
        let line = self.lines.get_mut(Direction::of(place, grid).line)?;
        let blocks = place.number.checked_sub(line.first)?;
        let gangs = blocks.checked_div(line.stride)?;
        (epoch == line.epoch && gangs <= line.horizon && blocks == gangs * line.stride && gangs > 0)
            .then_some((&mut line.calls, gangs))
    }

    /// Starts to record a gang that is about to run, if enough like it follow. Returns whether it has.
    #[inline]
    pub fn record(
        &mut self,
        place: Place,
        grid: &Grid,
        epoch: u64,
        recorder: &mut Recorder,
    ) -> bool {
        let Direction { line, axis, step } = Direction::of(place, grid);
        let (sizes, code) = (grid.launch.grid, grid.code);
        let horizon = Horizon::from((sizes[axis] - place.coordinates[axis]) / step - 1);
        if horizon < FEWEST_GANGS || !code.prepared.options.optimise || !code.has_fixed_frame {
            return false;
        }
        self.lines
            .resize_with(self.lines.len().max(line + 1), Line::default);
        let line = &mut self.lines[line];
        if line.rest > 0 {
            line.rest -= 1;
            return false;
        }
        (line.first, line.stride) = (place.number, [step, sizes[0]][axis].into());
        (line.horizon, line.epoch) = (0, epoch);
        let calls = std::mem::take(&mut line.calls);
        recorder.start(calls, (axis, step), horizon.min(MOST_GANGS), grid);
        true
    }

    /// Ends what `record` has started, once the gang has had a turn.
    pub fn keep(&mut self, place: Place, grid: &Grid, recorder: &mut Recorder, has_finished: bool) {
        let line = &mut self.lines[Direction::of(place, grid).line];
        (line.calls, line.horizon) = recorder.finish(has_finished);
        line.failures = match line.horizon {
            FEWEST_GANGS.. => 0,
            _ => line.failures.saturating_add(1),
        };
        // The gangs at the two ends of a row are often unlike the rest.
        line.rest = line
            .failures
            .saturating_sub(3)
            .saturating_pow(2)
            .min(LONGEST_REST);
    }
}
