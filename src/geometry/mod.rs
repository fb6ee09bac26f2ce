//! Launch shapes, index expressions and occupancy.
//!
//! [`source`] reads a file into [`launch::Launch`]es made of [`expr::Expr`]essions, and
//! [`ownership`] works out from those which thread reaches which element.

pub mod expr;
pub mod launch;
pub mod layout;
mod limits;
mod occupancy;
pub mod ownership;
pub mod playground;
mod shape;
pub mod source;

pub use limits::{Capability, Limits, Resources, Violation};
pub use occupancy::{Limiter, Occupancy};
pub use shape::{Axis, Dim3, Shape, ThreadId, WARP_SIZE};
