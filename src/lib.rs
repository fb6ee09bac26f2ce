//! warpdeck's internals, exposed for its own binary and tests. They are not a stable API.
//!
//! `docs/architecture.md` is the map, and gives the order in which modules may import each other.

pub mod cli;
pub mod emulator;
pub mod folders;
pub mod geometry;
pub mod gpu;
pub mod launcher;
pub mod samples;
pub mod text;
pub mod toolchain;
