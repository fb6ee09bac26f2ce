//! The emulator's child, where checks and traces watch the launch as they would a program's.

use anyhow::Context;

use super::Device;
use crate::emulator::cudart::Guest;
use crate::launch::setup::Setup;

impl Device for Guest {
    fn allocate(&mut self, name: &str, bytes: u64) -> anyhow::Result<u64> {
        Self::allocate(self, name, bytes)
            .context("the emulator's memory is full; the setting emulator.memory_mb gives it more")
    }

    fn free(&mut self, address: u64) {
        Self::free(self, address);
    }

    fn variable(&mut self, symbol: &str) -> anyhow::Result<u64> {
        Self::variable(self, symbol).context("the PTX lacks the variable")
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> anyhow::Result<()> {
        Self::write(self, address, bytes).context("the memory is gone")
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> anyhow::Result<()> {
        Self::read(self, address, bytes).context("the memory is gone")
    }

    fn launch(&mut self, setup: &Setup, arguments: &[Vec<u8>]) -> anyhow::Result<()> {
        Ok(Self::launch(
            self,
            setup.shape,
            setup.shared_bytes,
            setup.is_cooperative,
            arguments,
        )?)
    }
}
