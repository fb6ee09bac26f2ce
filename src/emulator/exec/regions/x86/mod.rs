//! Makes AVX2 or AVX-512 code. `assembly` collects instructions on numbered values, `lift` adds those of a
//! stencil, `allocate` gives the values registers, and `routine` wraps loops around the result.

mod allocate;
mod arena;
mod assembly;
mod invariants;
mod lanewise;
mod lift;
mod masked;
mod routine;
mod shuffle;
mod step;
mod vex;

pub use arena::Arena;
pub use assembly::{Address, Assembly, Operand};
pub use lanewise::{Places, gather, scatter, store_first};
pub use lift::{Strip, lift};
pub use masked::store_masked;
pub use routine::{Entry, Routine, WARPS};
pub use shuffle::{Pick, pack, shuffle, unpack};
pub use step::Value;

/// The bytes of a vector register of AVX-512.
pub const VECTOR: usize = 64;
/// The bytes of the register that lanes can be loaded into, and so the most that each can have.
pub const XMM_BYTES: usize = 16;
