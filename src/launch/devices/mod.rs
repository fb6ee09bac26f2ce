//! What a launch can be played on.

mod engine;
mod gpu;
mod guest;

pub use engine::{Engine, Faulted, Writer};
pub use gpu::{Gpu, Rates};

use super::setup::Setup;

/// A GPU or the emulator, with one kernel loaded. Errors are in words for the user.
pub trait Device {
    /// Findings call it by `name`.
    fn allocate(&mut self, name: &str, bytes: u64) -> anyhow::Result<u64>;
    fn free(&mut self, address: u64);
    fn variable(&mut self, symbol: &str) -> anyhow::Result<u64>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> anyhow::Result<()>;
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> anyhow::Result<()>;
    /// Returns when the kernel has ended.
    fn launch(&mut self, setup: &Setup, arguments: &[Vec<u8>]) -> anyhow::Result<()>;
}
