//! How rows and slices lie in memory.

pub const PITCH_ALIGNMENT: u32 = 512;

/// `cudaExtent`, with the width in bytes. Also `cudaPos`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Extent {
    pub width: u64,
    pub height: u64,
    pub depth: u64,
}

/// `cudaPitchedPtr`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pitched {
    pub address: u64,
    pub pitch: u64,
    pub width: u64,
    pub height: u64,
}

impl Extent {
    pub fn flat(width: u64, height: u64) -> Self {
        Self {
            width,
            height,
            depth: 1,
        }
    }

    pub fn bytes(self) -> u64 {
        self.width
            .saturating_mul(self.height)
            .saturating_mul(self.depth)
    }

    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    pub fn rows(self) -> impl Iterator<Item = (u64, u64)> {
        (0..self.depth).flat_map(move |z| (0..self.height).map(move |y| (y, z)))
    }
}

impl Pitched {
    pub fn flat(address: u64, pitch: u64) -> Self {
        Self {
            address,
            pitch,
            width: pitch,
            height: 0,
        }
    }

    /// Saturates, and so fails the bounds check rather than wrap round.
    pub fn offset(&self, x: u64, y: u64, z: u64) -> u64 {
        let row = z.saturating_mul(self.height).saturating_add(y);
        row.saturating_mul(self.pitch).saturating_add(x)
    }
}
