//! `cudaResourceDesc` and `cudaResourceViewDesc`: the texels that a texture or a surface is over.

use super::arrays::{self, Handle};
use super::channels::Channels;
use super::entry::{Out, required};
use super::error::{Failure, Outcome};
use super::layout::PITCH_ALIGNMENT;
use super::{device, unsupported};
use crate::emulator::texture::{Format, Geometry, Level, Number, Texels};

const ARRAY: u32 = 0;
const MIPMAP: u32 = 1;
const LINEAR: u32 = 2;
const PITCHED: u32 = 3;

const MOST_LINEAR_TEXELS: u32 = 1 << 30;
/// The width and the height in texels, and the pitch.
pub const MOST_PITCHED: [u32; 3] = [131_072, 65_000, 2_097_120];
pub const ROW_ALIGNMENT: u32 = 32;

/// The members of its union lie over each other as these do. Later toolkits add only padding.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Resource {
    kind: u32,
    /// An array, a mipmap or a pointer.
    start: u64,
    channels: Channels,
    /// For linear memory, its bytes.
    width: u64,
    height: u64,
    pitch: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct View {
    format: u32,
    size: [u64; 3],
    levels: [u32; 2],
    layers: [u32; 2],
}

impl Resource {
    pub fn is_linear(&self) -> bool {
        self.kind == LINEAR
    }

    /// CUDA takes pitched memory with no height for linear.
    pub fn as_kept(self) -> Self {
        match (self.kind, self.height) {
            (PITCHED, 0) => Self {
                kind: LINEAR,
                ..self
            },
            _ => self,
        }
    }

    pub fn is_mipmap(&self) -> bool {
        self.kind == MIPMAP
    }

    pub fn array(&self) -> Option<Handle> {
        (self.kind == ARRAY).then_some(Handle(self.start))
    }

    pub fn levels(&self, view: Option<&View>) -> Result<Vec<Level>, Failure> {
        let arrays = match self.kind {
            ARRAY => vec![Handle(self.start)],
            MIPMAP => arrays::levels(self.start)?,
            LINEAR | PITCHED => return Ok(vec![self.in_memory()?]),
            other => {
                return Err(Failure::invalid(format!(
                    "{other} is no resType. Was the cudaResourceDesc cleared first?"
                )));
            }
        };
        let levels = arrays
            .into_iter()
            .map(Handle::level)
            .collect::<Result<_, _>>()?;
        match view {
            Some(view) => view.of(levels),
            None => Ok(levels),
        }
    }

    fn in_memory(&self) -> Result<Level, Failure> {
        let (
            format,
            Self {
                start,
                width,
                height,
                pitch,
                ..
            },
        ) = (self.channels.format()?, *self);
        let (texel, [widest, highest, longest]) =
            (u64::from(format.size()), MOST_PITCHED.map(u64::from));
        // CUDA does not ask whose the memory is. A kernel that reads it finds out.
        let problem = match start {
            0 => "its devPtr is null".into(),
            _ if !start.is_multiple_of(PITCH_ALIGNMENT.into()) => {
                format!("its devPtr is not at a multiple of {PITCH_ALIGNMENT} bytes")
            }
            _ if self.is_linear() && width / texel > MOST_LINEAR_TEXELS.into() => {
                format!("linear memory can have at most {MOST_LINEAR_TEXELS} texels")
            }
            _ if self.is_linear() => {
                return Ok(flat(
                    format,
                    Geometry::Line,
                    [width / texel, 1],
                    start,
                    width,
                ));
            }
            _ if width > widest || height > highest || pitch > longest => {
                format!(
                    "it is {width} by {height} texels with a pitch of {pitch}, and can be at most {widest} by {highest} with one of {longest}"
                )
            }
            _ if !pitch.is_multiple_of(ROW_ALIGNMENT.into()) => {
                format!(
                    "its pitch of {pitch} bytes is not a multiple of {ROW_ALIGNMENT}, as that of cudaMallocPitch is"
                )
            }
            _ => return Ok(flat(format, Geometry::Plane, [width, height], start, pitch)),
        };
        Err(Failure::invalid(problem))
    }
}

fn flat(
    format: Format,
    geometry: Geometry,
    [width, height]: [u64; 2],
    address: u64,
    pitch: u64,
) -> Level {
    let size = [width as u32, height as u32, 1];
    Level {
        texels: Texels {
            format,
            geometry,
            size,
        },
        address,
        pitch,
    }
}

impl View {
    /// `cudaResourceViewFormat` goes by 1, 2 and 4 channels through these.
    fn format(&self) -> Option<Format> {
        use Number::{Float, Signed, Unsigned};
        let numbers = [
            (Unsigned, 1),
            (Signed, 1),
            (Unsigned, 2),
            (Signed, 2),
            (Unsigned, 4),
            (Signed, 4),
            (Float, 2),
            (Float, 4),
        ];
        let index = self.format.checked_sub(1)? as usize;
        let Some(&(number, bytes)) = numbers.get(index / 3) else {
            unsupported("compressed texture formats");
        };
        Some(Format {
            number,
            bytes,
            channels: 1 << (index % 3),
            is_normalized: false,
        })
    }

    fn of(&self, levels: Vec<Level>) -> Result<Vec<Level>, Failure> {
        let whole = levels[0].texels;
        let format = self.format().unwrap_or(whole.format);
        if format.size() != whole.format.size()
            || self.size.map(|it| it.max(1)) != whole.size.map(u64::from)
        {
            return Err(Failure::invalid(format!(
                "its view must have the extent and the texel size of its array, {whole}"
            )));
        }
        let faces = if whole.geometry.is_cube() { 6 } else { 1 };
        let [first, last] = self.layers;
        let has_layers =
            !whole.geometry.is_layered() || first <= last && last < whole.size[2] / faces;
        let chosen = levels.get(self.levels[0] as usize..=self.levels[1] as usize);
        let chosen = chosen.filter(|it| !it.is_empty() && has_layers);
        let mut chosen = chosen
            .ok_or_else(|| Failure::invalid("its view has levels or layers that its array lacks"))?
            .to_vec();
        for Level {
            texels,
            address,
            pitch,
        } in &mut chosen
        {
            texels.format = format;
            if texels.geometry.is_layered() {
                *address += u64::from(first * faces) * u64::from(texels.size[1]) * *pitch;
                texels.size[2] = (last - first + 1) * faces;
            }
        }
        Ok(chosen)
    }
}

pub fn widest_linear(out: Out<u64>, channels: Option<&Channels>, device: i32) -> Outcome {
    device::check(device)?;
    required(channels)?.format()?;
    out.set(MOST_LINEAR_TEXELS.into())
}
