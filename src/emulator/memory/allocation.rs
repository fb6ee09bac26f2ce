//! What is known about one allocation, and the ways in which using one goes wrong.

use std::sync::Arc;

use super::{DeviceId, Owner, Pool};

use crate::emulator::texture::Array;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Device,
    /// Behind a `cudaArray_t`.
    Array(Array),
    Managed,
    Pinned,
    /// The program's own memory, lent with `cudaHostRegister`.
    Registered,
    /// From `malloc` or `new` in a kernel.
    Heap,
    /// A `__device__` variable.
    Variable,
    Constant,
    ManagedVariable,
}

impl Kind {
    /// Whether host code may dereference the address.
    pub fn host_visible(self) -> bool {
        matches!(
            self,
            Self::Managed | Self::Pinned | Self::Registered | Self::ManagedVariable
        )
    }

    /// The room left on each side, so that an overrun misses the neighbours and is blamed rightly.
    pub(super) fn margin(self, size: u64) -> u64 {
        match self {
            Self::Registered => 256,
            Self::Heap => size.next_multiple_of(4096),
            _ => size.clamp(1, 1 << 30).next_multiple_of(1 << 20),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Allocation {
    /// Counts from 0, in the order of allocation.
    pub id: u64,
    pub address: u64,
    pub size: u64,
    pub kind: Kind,
    /// A variable's name in the PTX.
    pub name: Option<Arc<str>>,
    pub freed: bool,
    /// The device that it is on. For memory that the host can see, the one that was current.
    pub device: DeviceId,
    pub pool: Option<Pool>,
}

impl Allocation {
    pub fn owner(&self) -> Owner {
        self.pool.map_or(Owner::Device(self.device), Owner::Pool)
    }

    /// How many bytes outside this the address is: 0 inside, and 1 just before or just after.
    pub fn distance(&self, address: u64) -> u64 {
        let last = self.address + self.size.saturating_sub(1);
        self.address.saturating_sub(address) + address.saturating_sub(last)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("out of emulated device memory")]
pub struct OutOfMemory;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("part of that memory is already mapped")]
pub struct AlreadyMapped;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FreeError {
    AlreadyFreed(Allocation),
    /// The address is inside this allocation, but not its start.
    Interior(Allocation),
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BadAccess {
    /// With the nearest allocation.
    OutOfBounds(Option<Allocation>),
    Freed(Allocation),
    Null,
    HostPointer,
}
