//! The engine's side of the CUDA runtime that a kernel can call.

use std::ops::Range;

use super::fault::FaultKind;
use super::observer::At;
use crate::emulator::ir::RuntimeCall;

pub trait DeviceRuntime: Sync {
    /// The launch starts, or starts over in a replay.
    fn begin(&self);
    fn call(&self, call: RuntimeCall, thread: &mut dyn CallingThread) -> Result<u64, FaultKind>;
}

/// One thread in one call. Addresses are generic.
pub trait CallingThread {
    fn at(&self) -> At<'_>;
    /// Its number in its block.
    fn number(&self) -> usize;
    /// The coordinates of its block, and its own.
    fn coordinates(&self) -> [[u32; 3]; 2];
    /// The bytes of each, with zeros after them.
    fn arguments(&mut self) -> Vec<[u8; 32]>;
    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>, FaultKind>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), FaultKind>;
    /// Local memory of its own, with room for the arguments of any kernel.
    fn launch_buffer(&self) -> Range<u64>;
    /// What the address is in, if only this thread or its block can use that.
    fn private_space(&self, address: u64) -> Option<super::Space>;
}
