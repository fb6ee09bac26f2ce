//! Which device, or which pool of one, memory belongs to.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A device's number, as `cudaSetDevice` takes it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct DeviceId(u8);

impl DeviceId {
    pub const FIRST: Self = Self(0);
    /// How many there can be.
    pub const MOST: usize = 8;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::MOST as u8).map(Self)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn number(self) -> i32 {
        self.0.into()
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "device {}", self.0)
    }
}

/// A pool of stream-ordered memory, by the handle that the program has for it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pool(pub u64);

/// What another device can be given access to. A pool is no part of its device in this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Device(DeviceId),
    Pool(Pool),
}
