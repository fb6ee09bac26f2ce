//! What each launch's threads did, for the pictures, the exercises and `warpdeck trace`.
//!
//! `model` is plain data. In the emulator's process `record` fills it in, with names and types
//! from `describe`, and costs from `cost` and `merging`. It travels by `wire` to `emulator::tracing`, which is
//! the parent's side.

mod cost;
mod describe;
mod matrix;
mod merging;
mod model;
mod notes;
pub(super) mod record;
pub(super) mod wire;

pub use cost::{BANK_BYTES, BANKS, LINE_BYTES, Request, SECTOR_BYTES};
pub(super) use describe::Description;
pub use matrix::Matrix;
pub use merging::Merges;
pub use model::*;
pub use notes::{Note, Topic};
pub use record::declare_extents;
pub use wire::{Detail, Edit, Listed, TraceConfig, TraceOptions, TraceSettings};
