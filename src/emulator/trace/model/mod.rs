//! A trace as plain data.

mod block;
mod buffer;
mod counters;
mod launch;
mod value;

pub use block::{Access, BlockTrace, Event, LineThreads, Operation, Place, Provenance, Step};
pub use buffer::{Buffer, ElementState, Run, Runs, SharedArray, Stray, Totals, Touch};
pub use counters::{Counters, Line, Traffic};
pub use launch::{Argument, Ending, Launch, Pointee};
pub use value::{ElementType, Scalar};

/// A bit for each lane of a warp. Lane `l` of warp `w` is thread `32 * w + l` of its block.
pub type Lanes = u32;

/// The numbers of the lanes in a set, lowest first.
pub fn each_lane(mut lanes: Lanes) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}
