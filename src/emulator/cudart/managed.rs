//! Prefetching and advice. They move nothing here, but their arguments must be right.

use super::error::{Failure, Outcome};
use super::streams::{self, Handle};
use super::{device, runtime};
use crate::emulator::memory::{DeviceId, Kind};

const ON_DEVICE: u32 = 1;
const HOST: i32 = -1;
/// Those of `cudaMemoryAdvise` that name a processor.
const OF_A_PROCESSOR: [u32; 3] = [3, 5, 6];

/// `cudaMemLocation`. Before CUDA 13 a device's number stood in its place, and came first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Location {
    kind: u32,
    id: i32,
}

impl Location {
    /// `None` for the host.
    pub fn device(self) -> Result<Option<DeviceId>, Failure> {
        let is_device = self.kind == ON_DEVICE && self.id != HOST;
        is_device.then(|| device::numbered(self.id)).transpose()
    }

    fn check(self) -> Outcome {
        self.device().map(drop)
    }

    /// What was passed in its place, if the toolkit is an older one.
    fn as_meant(self) -> Option<Self> {
        (device::toolkit_version() < 13_000).then_some(Self {
            kind: ON_DEVICE,
            id: self.kind.cast_signed(),
        })
    }
}

fn check_range(address: u64, size: u64) -> Outcome {
    let span = runtime().memory.span(address, size);
    match span.map(|span| span.allocation().kind) {
        Ok(Kind::Managed | Kind::ManagedVariable) => Ok(()),
        _ => Err(Failure::invalid("that range is not managed memory")),
    }
}

pub fn prefetch(address: u64, size: u64, to: Location, fourth: Handle, fifth: Handle) -> Outcome {
    match to.as_meant() {
        Some(device) => prefetch_to_location(address, size, device, 0, fourth),
        None => prefetch_to_location(address, size, to, 0, fifth),
    }
}

pub fn prefetch_to_location(
    address: u64,
    size: u64,
    to: Location,
    _flags: u32,
    stream: Handle,
) -> Outcome {
    check_range(address, size).and(to.check())?;
    streams::check(stream)
}

pub fn advise(address: u64, size: u64, advice: u32, of: Location) -> Outcome {
    advise_of_location(address, size, advice, of.as_meant().unwrap_or(of))
}

pub fn advise_of_location(address: u64, size: u64, advice: u32, of: Location) -> Outcome {
    check_range(address, size)?;
    match OF_A_PROCESSOR.contains(&advice) {
        true => of.check(),
        false => Ok(()),
    }
}
