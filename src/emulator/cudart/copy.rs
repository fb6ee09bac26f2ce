//! Copies and fills, in one, two and three dimensions.

use std::ptr;

use super::entry::{Out, required};
use super::error::{Code, Failure, Outcome};
use super::streams::{self, Handle};
use super::{allocate, device, runtime};
use crate::emulator::memory::{BadAccess, Span, is_device_address};
use crate::locks::lock;

/// `cudaMemcpyKind`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Direction(u32);

impl Direction {
    const HOST_TO_HOST: Self = Self(0);
    const TO_DEVICE: Self = Self(1);
    const TO_HOST: Self = Self(2);
    const ON_DEVICE: Self = Self(3);
    const INFERRED: Self = Self(4);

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
enum PointerKind {
    Any,
    Device,
}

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

/// `cudaMemcpy3DParms`.
#[repr(C)]
pub struct Volumes {
    source: Corner,
    destination: Corner,
    extent: Extent,
    direction: Direction,
}

#[repr(C)]
struct Corner {
    array: u64,
    at: Extent,
    of: Pitched,
}

impl Extent {
    fn flat(width: u64, height: u64) -> Self {
        Self {
            width,
            height,
            depth: 1,
        }
    }

    fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    fn rows(self) -> impl Iterator<Item = (u64, u64)> {
        (0..self.depth).flat_map(move |z| (0..self.height).map(move |y| (y, z)))
    }
}

impl Pitched {
    fn flat(address: u64, pitch: u64) -> Self {
        Self {
            address,
            pitch,
            width: pitch,
            height: 0,
        }
    }

    /// Saturates, and so fails the bounds check rather than wrap round.
    fn offset(&self, x: u64, y: u64, z: u64) -> u64 {
        let row = z.saturating_mul(self.height).saturating_add(y);
        row.saturating_mul(self.pitch).saturating_add(x)
    }
}

impl Corner {
    fn start(&self) -> Pitched {
        let offset = self.of.offset(self.at.width, self.at.height, self.at.depth);
        let address = self.of.address.saturating_add(offset);
        Pitched { address, ..self.of }
    }
}

/// One side of a copy, checked for the whole extent.
struct Side {
    layout: Pitched,
    /// `None` for the host's own memory, whose bounds we cannot know.
    span: Option<Span>,
}

impl Side {
    fn new(
        role: &str,
        layout: Pitched,
        extent: Extent,
        demand: PointerKind,
    ) -> Result<Self, Failure> {
        let address = layout.address;
        let length = layout.offset(extent.width, extent.height - 1, extent.depth - 1);
        let memory = &runtime().memory;
        let known = is_device_address(address) || memory.find(address).is_some();
        let problem = match memory.span(address, length) {
            Ok(span) => {
                let span = Some(span);
                return Ok(Self { layout, span });
            }
            Err(BadAccess::Null) => "is null, or was never set".into(),
            Err(BadAccess::Freed(freed)) => {
                format!("is {}, which was freed", allocate::describe(&freed))
            }
            Err(BadAccess::OutOfBounds(Some(near))) if known => format!(
                "is {}, which has {} bytes, and {length} are needed from byte {}",
                allocate::describe(&near),
                near.size,
                address.wrapping_sub(near.address) as i64
            ),
            Err(_) if known => "is outside every allocation".into(),
            Err(_) if demand == PointerKind::Device => {
                "must be on the device, and it is host memory. Are the arguments or the direction \
                 the wrong way round?"
                    .into()
            }
            Err(_) => return Ok(Self { layout, span: None }),
        };
        Err(Failure::invalid(format!("the {role} {problem}")))
    }

    /// A row of `width` bytes that the host is about to write.
    fn row_to_write(&self, y: u64, z: u64, width: u64) -> *mut u8 {
        self.span.iter().for_each(Span::note_write);
        if let (Some(checks), Some(span)) = (&runtime().checks, &self.span) {
            let start = self.layout.address + self.layout.offset(0, y, z);
            checks.host_wrote(&runtime().memory, span.allocation(), start..start + width);
        }
        self.row(y, z)
    }

    fn row(&self, y: u64, z: u64) -> *mut u8 {
        let host = self.layout.address as *mut u8;
        let start = self.span.as_ref().map_or(host, Span::as_ptr);
        start.wrapping_add(self.layout.offset(0, y, z) as usize)
    }
}

fn check_pitch(layout: Pitched, extent: Extent, code: Code) -> Outcome {
    let (pitch, width) = (layout.pitch, extent.width);
    if width > pitch {
        return Err(code.because(format!(
            "a row of {width} bytes is wider than the pitch, {pitch}"
        )));
    }
    Ok(())
}

/// Every copy comes through here.
fn copy(to: Pitched, from: Pitched, extent: Extent, direction: Direction) -> Outcome {
    let (to_demand, from_demand) = direction.demands()?;
    if extent.is_empty() {
        return Ok(());
    }
    check_pitch(to, extent, Code::INVALID_PITCH)?;
    check_pitch(from, extent, Code::INVALID_PITCH)?;
    let to = Side::new("destination", to, extent, to_demand)?;
    let from = Side::new("source", from, extent, from_demand)?;
    for (y, z) in extent.rows() {
        // SAFETY: a device side is checked and kept alive. A host side is the program's promise.
        unsafe {
            ptr::copy(
                from.row(y, z),
                to.row_to_write(y, z, extent.width),
                extent.width as usize,
            )
        };
    }
    Ok(())
}

/// Every fill comes through here.
pub fn fill_3d(layout: Pitched, value: i32, extent: Extent) -> Outcome {
    if extent.is_empty() {
        return Ok(());
    }
    check_pitch(layout, extent, Code::INVALID_VALUE)?;
    let to = Side::new("destination", layout, extent, PointerKind::Device)?;
    for (y, z) in extent.rows() {
        // SAFETY: device memory that is checked and kept alive.
        unsafe {
            ptr::write_bytes(
                to.row_to_write(y, z, extent.width),
                value as u8,
                extent.width as usize,
            )
        };
    }
    Ok(())
}

pub fn fill_2d(address: u64, pitch: u64, value: i32, width: u64, height: u64) -> Outcome {
    fill_3d(
        Pitched::flat(address, pitch),
        value,
        Extent::flat(width, height),
    )
}

pub fn fill(address: u64, value: i32, size: u64) -> Outcome {
    fill_2d(address, size, value, size, 1)
}

pub fn fill_in_stream(address: u64, value: i32, size: u64, stream: Handle) -> Outcome {
    streams::check(stream)?;
    fill(address, value, size)
}

pub fn volume(volumes: Option<&Volumes>) -> Outcome {
    let volumes = required(volumes)?;
    device::synchronize()?;
    let (to, from) = (volumes.destination.start(), volumes.source.start());
    copy(to, from, volumes.extent, volumes.direction)
}

pub fn rectangle(
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    width: u64,
    height: u64,
    direction: Direction,
) -> Outcome {
    device::synchronize()?;
    let (to, from) = (Pitched::flat(to, to_pitch), Pitched::flat(from, from_pitch));
    copy(to, from, Extent::flat(width, height), direction)
}

pub fn bytes(to: u64, from: u64, size: u64, direction: Direction) -> Outcome {
    rectangle(to, size, from, size, size, 1, direction)
}

pub fn in_stream(to: u64, from: u64, size: u64, direction: Direction, stream: Handle) -> Outcome {
    streams::check(stream)?;
    bytes(to, from, size, direction)
}

pub fn between_devices(to: u64, to_device: i32, from: u64, from_device: i32, size: u64) -> Outcome {
    device::check(to_device).and(device::check(from_device))?;
    bytes(to, from, size, Direction::ON_DEVICE)
}

/// The address of `size` bytes at `offset` in a variable.
fn inside_symbol(symbol: u64, size: u64, offset: u64) -> Result<u64, Failure> {
    let variable = lock(&runtime().registry).variable(symbol)?;
    if offset.saturating_add(size) > variable.size {
        let (name, has) = (allocate::describe(&variable), variable.size);
        let cause = format!("{name} has {has} bytes, and {size} are needed from byte {offset}");
        return Err(Failure::invalid(cause));
    }
    Ok(variable.address + offset)
}

fn symbol_direction(direction: Direction, usual: Direction) -> Outcome {
    if [usual, Direction::ON_DEVICE, Direction::INFERRED].contains(&direction) {
        return Ok(());
    }
    Err(Code::INVALID_DIRECTION.because("the direction puts the symbol on the host"))
}

pub fn to_symbol(symbol: u64, from: u64, size: u64, offset: u64, direction: Direction) -> Outcome {
    let to = inside_symbol(symbol, size, offset)?;
    symbol_direction(direction, Direction::TO_DEVICE)?;
    bytes(to, from, size, direction)
}

pub fn from_symbol(to: u64, symbol: u64, size: u64, offset: u64, direction: Direction) -> Outcome {
    let from = inside_symbol(symbol, size, offset)?;
    symbol_direction(direction, Direction::TO_HOST)?;
    bytes(to, from, size, direction)
}

pub fn symbol_address(out: Out<u64>, symbol: u64) -> Outcome {
    out.set(inside_symbol(symbol, 0, 0)?)
}

pub fn symbol_size(out: Out<u64>, symbol: u64) -> Outcome {
    out.set(lock(&runtime().registry).variable(symbol)?.size)
}
