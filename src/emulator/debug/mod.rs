//! The debugger's engine: every thread's values at any point of a block, by running it again.

mod model;
mod value;

pub use model::*;
pub use value::Value;
