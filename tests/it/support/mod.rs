//! What the tests share.

#![allow(dead_code)]

pub mod fake_gpus;
pub mod ide;
pub mod keys;
pub mod pty;
pub mod toolkit;

/// How long a test waits for something that should happen, on however loaded a machine.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(120);
