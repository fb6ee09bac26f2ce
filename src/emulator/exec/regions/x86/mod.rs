//! Makes AVX2 or AVX-512 code. `assembly` collects instructions on numbered values, `lift` adds those of a
//! stencil, `allocate` gives the values registers, and `routine` wraps loops around the result.

mod allocate;
mod arena;
mod assembly;
mod lanewise;
mod lift;
mod routine;
mod shuffle;
mod step;

pub use arena::Arena;
pub use assembly::{Address, Assembly, Operand};
pub use lanewise::{QUARTER, gather, scatter};
pub use lift::{Half, lift};
pub use routine::{Routine, WARPS};
pub use shuffle::{Pick, pack, shuffle, unpack};
pub use step::Value;

/// The bytes of a vector register of AVX-512.
pub const VECTOR: usize = 64;
