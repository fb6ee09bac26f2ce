//! A trace as plain data.

mod block;
mod buffer;
mod contents;
mod counters;
mod launch;
mod value;

pub use block::{
    Access, BlockTrace, Event, Issue, LineThreads, Operation, Place, Provenance, Step,
};
pub use buffer::{Buffer, ElementState, Run, Runs, SharedArray, StrayAccess, Totals, Touch};
pub use contents::{Contents, Kept, Pieces, Print, Printed, When};
pub use counters::{Counters, Line, Traffic};
pub use launch::{Argument, Ending, Launch, LaunchKind, Pointee};
pub use value::{ElementType, Scalar};

pub use crate::emulator::exec::lanes_of as each_lane;

/// A bit for each lane of a warp. Lane `l` of warp `w` is thread `32 * w + l` of its block.
pub type Lanes = u32;
