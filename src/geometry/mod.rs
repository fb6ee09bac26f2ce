//! Launch shapes, index expressions and occupancy.

mod limits;
mod occupancy;
mod shape;

pub use limits::{Capability, Limits, Resources, Violation};
pub use occupancy::{Limiter, Occupancy};
pub use shape::{Axis, Dim3, Shape, ThreadId, WARP_SIZE};
