//! warpdeck's internals, exposed for its own binary and tests. They are not a stable API.
//!
//! `docs/architecture.md` is the map, and gives the order in which modules may import each other.

pub mod app;
pub mod arrays;
pub mod clangd;
pub mod cli;
pub mod compile;
pub mod cxx;
pub mod demo;
pub mod doctor;
pub mod emulator;
pub mod folders;
pub mod geometry;
pub mod gpu;
pub mod host;
pub mod launch;
pub mod lessons;
pub mod locks;
pub mod run;
pub mod runtime;
pub mod samples;
pub mod session;
pub mod settings;
pub mod text;
pub mod theme;
pub mod toml_file;
pub mod ui;
pub mod words;
