//! Textures and surfaces: which texels a read or a write uses, and what the hardware makes of them.
//!
//! Nothing here touches memory. `sampler` finds a read's taps, the engine loads them, and `blend`
//! gives the result.

mod blend;
mod cube;
mod format;
mod objects;
mod sampler;
mod surface;

use std::fmt;

pub use format::{Format, Number};
pub use objects::{Misuse, Object, ObjectKind, Objects};
pub use surface::{Boundary, SurfaceAccess};

/// The most texels that one read blends: a cube of them in each of two levels.
pub const MOST_TAPS: usize = 16;
/// The hardware's weights have eight bits after the point.
const WHOLE: i32 = 256;

/// How texels are arranged, by PTX's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::EnumString)]
pub enum Geometry {
    #[strum(serialize = "1d")]
    Line,
    #[strum(serialize = "2d")]
    Plane,
    #[strum(serialize = "3d")]
    Volume,
    #[strum(serialize = "a1d")]
    Lines,
    #[strum(serialize = "a2d")]
    Planes,
    #[strum(serialize = "cube")]
    Cube,
    #[strum(serialize = "acube")]
    Cubes,
}

impl Geometry {
    /// Those of one layer or face.
    pub fn axes(self) -> usize {
        match self {
            Self::Line | Self::Lines => 1,
            Self::Volume => 3,
            _ => 2,
        }
    }

    pub fn is_layered(self) -> bool {
        matches!(self, Self::Lines | Self::Planes | Self::Cubes)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::Cubes)
    }

    /// What follows `tex` or `surf` in the name of its function.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Line => "1D",
            Self::Plane => "2D",
            Self::Volume => "3D",
            Self::Lines => "1DLayered",
            Self::Planes => "2DLayered",
            Self::Cube => "Cubemap",
            Self::Cubes => "CubemapLayered",
        }
    }
}

/// A box of texels, x fastest. Layers and a cube's faces lie along z.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Texels {
    pub format: Format,
    pub geometry: Geometry,
    /// None is zero.
    pub size: [u32; 3],
}

impl Texels {
    pub fn row_bytes(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.format.size())
    }

    /// The same at a level of a mipmap.
    pub fn halved(mut self, level: u32) -> Self {
        for size in &mut self.size[..self.geometry.axes()] {
            *size = (*size >> level).max(1);
        }
        self
    }

    /// Such as `(3,4)`.
    pub fn coordinates(&self, at: [impl Copy + ToString; 3]) -> String {
        let each = Vec::from_iter(self.in_use(at).iter().map(ToString::to_string));
        format!("({})", each.join(","))
    }

    /// The x, y and z of the texel that holds this byte, where the rows have no gaps.
    pub fn place_of(&self, byte: u64) -> [u64; 3] {
        let (index, [width, height, _]) = (
            byte / u64::from(self.format.size()),
            self.size.map(u64::from),
        );
        [
            index % width,
            index / width % height,
            index / width / height,
        ]
    }

    /// Of three values, one for each of x, y and z, those that it has.
    pub fn in_use<T: Copy>(&self, [x, y, z]: [T; 3]) -> Vec<T> {
        match self.geometry {
            Geometry::Line => vec![x],
            Geometry::Plane => vec![x, y],
            Geometry::Lines => vec![x, z],
            _ => vec![x, y, z],
        }
    }
}

/// Such as `64 by 32 float4`.
impl fmt::Display for Texels {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sizes = Vec::from_iter(self.in_use(self.size).iter().map(u32::to_string));
        write!(f, "{} {}", sizes.join(" by "), self.format)
    }
}

/// What a `cudaArray_t` is. Here its rows lie one after another, where a GPU's are tiled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Array {
    pub texels: Texels,
    /// Those that it was allocated with.
    pub flags: u8,
    /// Its place in a mipmap.
    pub level: Option<u8>,
}

impl Array {
    pub fn at(self, address: u64) -> Level {
        Level {
            texels: self.texels,
            address,
            pitch: self.texels.row_bytes(),
        }
    }
}

/// Texels at an address.
#[derive(Debug, Clone, Copy)]
pub struct Level {
    pub texels: Texels,
    pub address: u64,
    /// Bytes from row to row.
    pub pitch: u64,
}

impl Level {
    /// Outermost first, and with the padding of its rows.
    pub fn extents(&self) -> Vec<u64> {
        let [_, height, depth] = self.texels.size.map(u64::from);
        let mut all = self.texels.in_use([
            self.pitch / u64::from(self.texels.format.size()),
            height,
            depth,
        ]);
        all.reverse();
        all
    }

    #[inline(always)]
    fn address_of(&self, byte: u64, y: u32, z: u32) -> u64 {
        let row = u64::from(z) * u64::from(self.texels.size[1]) + u64::from(y);
        self.address + row * self.pitch + byte
    }
}

#[derive(Debug, Clone)]
pub struct Texture {
    /// At least one, and the largest first.
    pub levels: Vec<Level>,
    /// Whether it is over linear memory, which has indexes and no coordinates.
    is_linear: bool,
    sampler: Sampler,
    /// The texel that lies outside it.
    border: u128,
    /// The bits after the point that a coordinate keeps.
    precision: u32,
}

impl Texture {
    pub fn new(levels: Vec<Level>, is_linear: bool, mut sampler: Sampler) -> Self {
        let Texels {
            format,
            geometry,
            size,
        } = levels[0].texels;
        sampler.is_normalized |= geometry.is_cube();
        if geometry.is_cube() && sampler.is_seamless {
            sampler.modes = [AddressMode::Clamp; 3];
        }
        Self {
            border: sampler.border_in(format),
            precision: match size.into_iter().fold(0, u32::max) {
                ..=8192 => 21,
                8193..=65_536 => 22,
                _ => 23,
            },
            levels,
            is_linear,
            sampler,
        }
    }

    /// The name of what this read needs and the emulator lacks.
    pub fn lacks(&self, lookup: Lookup) -> Option<&'static str> {
        (self.sampler.is_anisotropic && lookup.method == Method::ByGradients)
            .then_some("anisotropic filtering")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Point,
    Linear,
}

/// What `cudaTextureDesc` asks for.
#[derive(Debug, Clone, Copy)]
pub struct Sampler {
    pub modes: [AddressMode; 3],
    pub filter: Filter,
    /// Whether integers are read as fractions of their range.
    pub reads_fractions: bool,
    pub is_srgb: bool,
    pub border: [f32; 4],
    /// Whether coordinates run from 0 to 1.
    pub is_normalized: bool,
    pub level_filter: Filter,
    pub level_bias: f32,
    pub level_range: [f32; 2],
    pub is_seamless: bool,
    /// Whether a read by gradients takes several samples along the longer one.
    pub is_anisotropic: bool,
}

/// What an instruction asks of a texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lookup {
    pub geometry: Geometry,
    pub method: Method,
    /// Whether the kernel takes the result for floats.
    pub wants_floats: bool,
}

impl Lookup {
    /// How many follow the handle: x, y, z, the layer, and a level or two gradients.
    pub fn operands(self) -> usize {
        match self.method {
            Method::AtLevel => 5,
            Method::ByGradients => 10,
            _ => 4,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// The coordinates are integers, and pick one texel.
    Fetch,
    Sample,
    AtLevel,
    ByGradients,
    /// This channel of each of the four texels around the point.
    Gather(u8),
}

/// One thread's operands.
#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    /// The bits of floats, or for a fetch of integers.
    pub at: [u32; 3],
    pub layer: u32,
    pub level: f32,
    pub gradients: [[f32; 3]; 2],
}

/// One texel's part in a result.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tap {
    /// [`Self::BORDER`] outside the texture.
    pub address: u64,
    pub level: u8,
    /// Whether it is the first of the two by two that are summed together.
    pub starts_square: bool,
    /// In 256ths. It may have been rounded to zero.
    pub weight: i32,
    /// Its bytes, once they are loaded.
    pub bits: u128,
}

impl Tap {
    pub const BORDER: u64 = 0;
}

#[derive(Default)]
pub struct Taps {
    all: [Tap; MOST_TAPS],
    count: usize,
}

impl Taps {
    #[inline(always)]
    fn push(&mut self, tap: Tap) {
        self.all[self.count % MOST_TAPS] = tap;
        self.count += 1;
    }

    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [Tap] {
        &mut self.all[..self.count]
    }
}
