//! Every test that goes through the library or the binary from outside.

mod build_command;
mod building;
mod diagnostics;
mod editor;
mod files;
mod geometry;
mod gpu_pane;
mod gpus_command;
mod problems;
mod samples;
mod setup;
mod storage;
mod support;
mod text;
