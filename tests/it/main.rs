//! Every test that goes through the library or the binary from outside.

mod build_command;
mod building;
mod cpu_run;
mod diagnostics;
mod editor;
mod files;
mod geometry;
mod gpu_pane;
mod gpus_command;
mod grid_command;
mod grid_pane;
mod output;
mod problems;
mod samples;
mod screen;
mod servers_remote;
mod sessions;
mod settings;
mod setup;
mod shell;
mod storage;
mod support;
mod text;
