//! Sizes, versions and other figures, as they are shown.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bytes(pub u64);

impl Bytes {
    pub fn gibibytes(self) -> f64 {
        self.0 as f64 / (1u64 << 30) as f64
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self.0 >> 20 {
            mebibytes @ ..1024 => format!("{mebibytes} MiB"),
            _ => format!("{:.1} GiB", self.gibibytes()),
        })
    }
}

/// A CUDA release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    pub(super) fn from_signed(major: i32, minor: i32) -> Option<Self> {
        Some(Self {
            major: major.try_into().ok()?,
            minor: minor.try_into().ok()?,
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A figure with its unit, or "n/a" where the driver gives none.
pub fn figure(value: Option<impl fmt::Display>, unit: &str) -> String {
    value.map_or_else(|| "n/a".into(), |value| format!("{value}{unit}"))
}
