//! What the tests share.

pub mod fake_gpus;
pub mod toolkit;
