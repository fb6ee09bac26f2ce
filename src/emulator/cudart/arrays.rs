//! `cudaArray_t` and `cudaMipmappedArray_t`: allocations that only copies, textures and surfaces can reach.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use super::channels::Channels;
use super::entry::{Out, required};
use super::error::{Code, Failure, Outcome, known_flags};
use super::layout::{Extent, Pitched};
use super::origins::{describe, release};
use super::{allocate, device, runtime, unsupported};
use crate::emulator::memory::{ARRAY_HANDLE_OFFSET, Allocation, Kind, is_device_address};
use crate::emulator::texture::{Array, Geometry, Level, Texels};
use crate::locks::lock;

const LAYERED: u32 = 1;
const SURFACE: u32 = 2;
const CUBEMAP: u32 = 4;
const GATHER: u32 = 8;
const COLOR_ATTACHMENT: u32 = 0x20;
const SPARSE_OR_DEFERRED: u32 = 0xc0;

/// A mipmap's handle is its first level's plus this.
const MIPMAP_OFFSET: u64 = 8;

/// The levels of each mipmap.
static MIPMAPS: LazyLock<Mutex<HashMap<u64, Vec<Handle>>>> = LazyLock::new(Mutex::default);

/// `cudaArray_t`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle(pub u64);

impl Handle {
    pub const NULL: Self = Self(0);

    /// It may have been freed.
    fn allocation(self) -> Option<(Allocation, Array)> {
        let address =
            Some(self.0.wrapping_sub(ARRAY_HANDLE_OFFSET)).filter(|&it| is_device_address(it))?;
        let found = runtime().memory.nearest(address)?;
        match found.kind {
            Kind::Array(array) if found.address == address => Some((found, array)),
            _ => None,
        }
    }

    pub fn is_known(self) -> bool {
        self.allocation().is_some()
    }

    pub fn find(self) -> Result<(Allocation, Array), Failure> {
        let cause = match self.allocation() {
            Some((it, _)) if it.freed => {
                format!("the array {} was freed{}", describe(&it), release(&it))
            }
            Some(found) => return Ok(found),
            None if self == Self::NULL => "the array is null, or was never set".into(),
            None => "the array did not come from cudaMallocArray or cudaMalloc3DArray".into(),
        };
        Err(Code::INVALID_HANDLE.because(cause))
    }

    pub fn level(self) -> Result<Level, Failure> {
        let (allocation, array) = self.find()?;
        Ok(array.at(allocation.address))
    }

    /// One side of a copy of `extent` at `at`. The widths of both are in bytes.
    pub fn part(self, at: Extent, extent: Extent) -> Result<Pitched, Failure> {
        let (allocation, Array { texels, .. }) = self.find()?;
        let ([_, height, depth], row) = (texels.size.map(u64::from), texels.row_bytes());
        let sides = [
            ("bytes in a row", row, at.width, extent.width),
            ("rows", height, at.height, extent.height),
            ("slices", depth, at.depth, extent.depth),
        ];
        let short = sides
            .into_iter()
            .find(|it| it.2.saturating_add(it.3) > it.1);
        if let Some((what, has, start, count)) = short.filter(|_| !extent.is_empty()) {
            return Err(Failure::invalid(format!(
                "the array {} is {texels}, so it has {has} {what}, and {count} are needed from {start}",
                describe(&allocation)
            )));
        }
        let whole = Pitched {
            height,
            ..Pitched::flat(allocation.address, row)
        };
        let address = whole
            .address
            .saturating_add(whole.offset(at.width, at.height, at.depth));
        Ok(Pitched { address, ..whole })
    }
}

/// For an address in an array: its handle with the texel's x, y and z, and the size of a texel.
pub fn corner(allocation: &Allocation, address: u64) -> Option<([u64; 4], u64)> {
    let Kind::Array(Array { texels, .. }) = allocation.kind else {
        return None;
    };
    let [x, y, z] = texels.place_of(address - allocation.address);
    let handle = allocation.address + ARRAY_HANDLE_OFFSET;
    Some(([handle, x, y, z], texels.format.size().into()))
}

/// The most texels along each axis.
fn limits(geometry: Geometry, flags: u32, is_mipmap: bool) -> &'static [[u64; 3]] {
    match geometry {
        Geometry::Line if is_mipmap || flags & SURFACE != 0 => &[[32_768, 1, 1]],
        Geometry::Line => &[[131_072, 1, 1]],
        Geometry::Plane if is_mipmap || flags & GATHER != 0 => &[[32_768, 32_768, 1]],
        Geometry::Plane => &[[131_072, 65_536, 1]],
        Geometry::Volume => &[[16_384; 3], [8192, 8192, 32_768]],
        _ => &[[32_768, 32_768, 2048]],
    }
}

fn plan(
    channels: Option<&Channels>,
    extent: Extent,
    flags: u32,
    is_mipmap: bool,
) -> Result<Array, Failure> {
    known_flags(
        flags,
        LAYERED | SURFACE | CUBEMAP | GATHER | COLOR_ATTACHMENT | SPARSE_OR_DEFERRED,
    )?;
    if flags & SPARSE_OR_DEFERRED != 0 {
        unsupported("sparse and deferred arrays");
    }
    let (
        format,
        Extent {
            width,
            height,
            depth,
        },
    ) = (required(channels)?.format()?, extent);
    let refuse = |rule: &str| {
        Err(Failure::invalid(format!(
            "its extent is {width} by {height} by {depth}: {rule}"
        )))
    };
    let geometry = match (flags & (LAYERED | CUBEMAP), height, depth) {
        _ if width == 0 => return refuse("an array needs a width"),
        (0, 0, 0) => Geometry::Line,
        (0, _, 0) => Geometry::Plane,
        (0, 0, _) => return refuse("only a layered array has a depth and no height"),
        (0, ..) => Geometry::Volume,
        (_, _, 0) => return refuse("its depth must count its layers or faces"),
        (LAYERED, 0, _) => Geometry::Lines,
        (LAYERED, ..) => Geometry::Planes,
        _ if width != height => return refuse("a cubemap's faces are square"),
        (CUBEMAP, _, 6) => Geometry::Cube,
        _ if flags & LAYERED != 0 && depth % 6 == 0 => Geometry::Cubes,
        _ => return refuse("a cubemap has 6 faces"),
    };
    if flags & GATHER != 0 && geometry != Geometry::Plane {
        return refuse("only a 2-D array can have cudaArrayTextureGather");
    }
    let (size, all) = (
        [width, height.max(1), depth.max(1)],
        limits(geometry, flags, is_mipmap),
    );
    if !all
        .iter()
        .any(|most| size.iter().zip(most).all(|(it, most)| it <= most))
    {
        let [x, y, z] = all[0];
        return refuse(&format!(
            "it counts texels, and the most are {x} by {y} by {z}"
        ));
    }
    let size = size.map(|it| it as u32);
    Ok(Array {
        texels: Texels {
            format,
            geometry,
            size,
        },
        flags: flags as u8,
        level: None,
    })
}

fn make(array: Array) -> Result<Handle, Failure> {
    let ([_, height, depth], row) = (array.texels.size.map(u64::from), array.texels.row_bytes());
    let made = allocate::obtain(
        device::memory(),
        Kind::Array(array),
        row * height * depth,
        None,
    )?;
    Ok(Handle(made + ARRAY_HANDLE_OFFSET))
}

pub fn flat(
    out: Out<Handle>,
    channels: Option<&Channels>,
    width: u64,
    height: u64,
    flags: u32,
) -> Outcome {
    let depth = 0;
    solid(
        out,
        channels,
        Extent {
            width,
            height,
            depth,
        },
        flags,
    )
}

pub fn solid(out: Out<Handle>, channels: Option<&Channels>, extent: Extent, flags: u32) -> Outcome {
    out.set(Handle::NULL)?;
    out.set(make(plan(channels, extent, flags, false)?)?)
}

pub fn mipmapped(
    out: Out<u64>,
    channels: Option<&Channels>,
    extent: Extent,
    levels: u32,
    flags: u32,
) -> Outcome {
    out.set(0)?;
    let whole = plan(channels, extent, flags, true)?;
    let Texels { size, geometry, .. } = whole.texels;
    let longest = size[..geometry.axes()]
        .iter()
        .fold(1, |most, &it| it.max(most));
    let mut made = Vec::new();
    for level in 0..levels.clamp(1, longest.ilog2() + 1) {
        let array = Array {
            texels: whole.texels.halved(level),
            level: Some(level as u8),
            ..whole
        };
        made.push(make(array).inspect_err(|_| drop(release_all(&made)))?);
    }
    let handle = made[0].0 + MIPMAP_OFFSET;
    lock(&MIPMAPS).insert(handle, made);
    out.set(handle)
}

pub fn levels(mipmap: u64) -> Result<Vec<Handle>, Failure> {
    let first = Handle(mipmap.wrapping_sub(MIPMAP_OFFSET));
    if first.is_known() {
        first.find()?;
    }
    let cause = "the mipmap did not come from cudaMallocMipmappedArray";
    (lock(&MIPMAPS).get(&mipmap).cloned()).ok_or_else(|| Code::INVALID_HANDLE.because(cause))
}

pub fn level(out: Out<Handle>, mipmap: u64, level: u32) -> Outcome {
    let all = levels(mipmap)?;
    let lacks = || {
        Failure::invalid(format!(
            "the mipmap has levels 0 to {}, and no level {level}",
            all.len() - 1
        ))
    };
    out.set(*all.get(level as usize).ok_or_else(lacks)?)
}

fn release_all(arrays: &[Handle]) -> Outcome {
    arrays.iter().try_for_each(|it| {
        let (allocation, _) = it.find()?;
        allocate::release(allocation.address, &[allocation.kind])
    })
}

pub fn free(array: Handle) -> Outcome {
    if array == Handle::NULL {
        return Ok(());
    }
    if array.find()?.1.level.is_some() {
        return Err(Failure::invalid(
            "a mipmap's levels go with cudaFreeMipmappedArray",
        ));
    }
    release_all(&[array])
}

pub fn free_mipmapped(mipmap: u64) -> Outcome {
    if mipmap != 0 {
        release_all(&levels(mipmap)?)?;
        lock(&MIPMAPS).remove(&mipmap);
    }
    Ok(())
}

pub fn info(
    channels: Out<Channels>,
    extent: Out<Extent>,
    flags: Out<u32>,
    array: Handle,
) -> Outcome {
    let array = array.find()?.1;
    let ([width, height, depth], geometry) =
        (array.texels.size.map(u64::from), array.texels.geometry);
    channels.offer(Channels::of(array.texels.format));
    extent.offer(Extent {
        width,
        height: if geometry.axes() == 1 { 0 } else { height },
        depth: if matches!(geometry, Geometry::Line | Geometry::Plane) {
            0
        } else {
            depth
        },
    });
    flags.offer(array.flags.into());
    Ok(())
}

pub fn channels(out: Out<Channels>, array: Handle) -> Outcome {
    out.set(Channels::of(array.find()?.1.texels.format))
}
