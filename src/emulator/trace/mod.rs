//! What each launch's threads did, for the pictures, the exercises and `warpdeck trace`.
//!
//! `model` is plain data. The emulator's process fills it in, and `tracing` is the parent's side.

mod cost;
mod model;
mod notes;

pub use cost::{BANK_BYTES, BANKS, Request, SECTOR_BYTES};
pub use model::*;
pub use notes::{Note, Topic};
