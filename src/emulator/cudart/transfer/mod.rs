//! Copies and fills: what is checked at the call, whether the host waits, and the work itself.

mod copy;
mod fill;
mod side;

use super::error::{Code, Failure, Outcome};
use super::layout::{Extent, Pitched};
use super::streams::Handle;

pub use copy::copy;
pub use fill::{fill, fill_elements};
pub use side::Side;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// In the default stream. The host waits for it, unless it all lies on the device.
    Blocking,
    In(Handle),
}

impl Timing {
    fn stream(self) -> Handle {
        match self {
            Self::Blocking => Handle::DEFAULT,
            Self::In(stream) => stream,
        }
    }
}

/// `cudaMemcpyKind`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Direction(u32);

impl Direction {
    pub const HOST_TO_HOST: Self = Self(0);
    pub const TO_DEVICE: Self = Self(1);
    pub const TO_HOST: Self = Self(2);
    pub const ON_DEVICE: Self = Self(3);
    pub const INFERRED: Self = Self(4);

    /// What the destination and the source must be. With unified addressing, the side that is
    /// called the host may be any memory.
    fn demands(self) -> Result<(PointerKind, PointerKind), Failure> {
        match self {
            Self::HOST_TO_HOST | Self::INFERRED => Ok((PointerKind::Any, PointerKind::Any)),
            Self::TO_DEVICE => Ok((PointerKind::Device, PointerKind::Any)),
            Self::TO_HOST => Ok((PointerKind::Any, PointerKind::Device)),
            Self::ON_DEVICE => Ok((PointerKind::Device, PointerKind::Device)),
            Self(other) => Err(Code::INVALID_DIRECTION.because(format!("{other} is no direction"))),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerKind {
    Any,
    Device,
}

pub fn check_pitch(layout: Pitched, extent: Extent, code: Code) -> Outcome {
    let (pitch, width) = (layout.pitch, extent.width);
    if width > pitch {
        return Err(code.because(format!(
            "a row of {width} bytes is wider than the pitch, {pitch}"
        )));
    }
    Ok(())
}
