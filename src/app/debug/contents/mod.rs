//! A buffer's bytes as numbers: all of it in brief, a part of it in full, or saved to a file.
//!
//! These read a piece at a time, on a worker's thread, so a buffer's size costs time and no memory.

mod layout;
mod overview;
mod raster;
mod saving;
mod source;
mod window;

pub use layout::Layout;
pub use overview::{Overview, Thoroughness};
pub use raster::{Raster, Tally};
pub use saving::{SavedAs, save};
pub use source::{Reader, Source, Stage};
pub use window::{Region, Sample, Window};
