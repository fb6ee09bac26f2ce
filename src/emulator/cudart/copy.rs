//! The many forms of `cudaMemcpy` and `cudaMemset`. Each comes to one call of `transfer`.

use super::arrays::Handle as Array;
use super::entry::{Out, required};
use super::error::{Code, Failure, Outcome};
use super::layout::{Extent, Pitched};
use super::origins::describe;
use super::streams::Handle;
use super::transfer::{self, Direction, Timing};
use super::{device, runtime};
use crate::locks::lock;

/// Makes a call's two forms: the one that blocks, and the one that takes a stream last.
macro_rules! forms {
    ($($blocking:ident, $in_stream:ident($($name:ident: $type:ty),*) |$timing:ident| $body:block)*) => {$(
        #[allow(clippy::too_many_arguments, reason = "these are CUDA's")]
        pub fn $blocking($($name: $type),*) -> Outcome {
            let $timing = Timing::Blocking;
            $body
        }

        #[allow(clippy::too_many_arguments, reason = "these are CUDA's")]
        pub fn $in_stream($($name: $type,)* stream: Handle) -> Outcome {
            let $timing = Timing::In(stream);
            $body
        }
    )*};
}

/// `cudaMemcpy3DParms`.
#[repr(C)]
pub struct Volumes {
    source: Corner,
    destination: Corner,
    extent: Extent,
    direction: Direction,
}

/// `cudaMemcpy3DPeerParms`.
#[repr(C)]
pub struct PeerVolumes {
    source: Corner,
    source_device: i32,
    destination: Corner,
    destination_device: i32,
    extent: Extent,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Corner {
    array: Array,
    at: Extent,
    of: Pitched,
}

impl Corner {
    /// What the copy's width counts, in bytes, if this side has a say.
    fn unit(&self) -> Result<Option<u64>, Failure> {
        match (self.array, self.of.address) {
            (Array::NULL, _) => Ok(None),
            (array, 0) => Ok(Some(array.level()?.texels.format.size().into())),
            _ => Err(Failure::invalid("one side has both an array and a pointer")),
        }
    }

    /// With an array on either side, `x` counts its texels on both.
    fn start(&self, extent: Extent, unit: Option<u64>) -> Result<Pitched, Failure> {
        let at = self.at.in_bytes(unit.unwrap_or(1));
        if self.array != Array::NULL {
            return self.array.part(at, extent);
        }
        if unit.is_some() && at.width > 0 {
            let end = Extent::flat(at.width.saturating_add(extent.width), 1);
            transfer::check_pitch(self.of, end, Code::INVALID_VALUE)?;
        }
        let offset = self.of.offset(at.width, at.height, at.depth);
        let address = self.of.address.saturating_add(offset);
        Ok(Pitched { address, ..self.of })
    }
}

impl Extent {
    fn in_bytes(self, unit: u64) -> Self {
        let width = self.width.saturating_mul(unit);
        Self { width, ..self }
    }
}

impl Pitched {
    fn holds_slices(self, extent: Extent) -> Outcome {
        transfer::check_pitch(self, extent, Code::INVALID_VALUE)?;
        let (rows, has) = (extent.height, self.height);
        match extent.depth > 1 && rows > has {
            true => Err(Code::INVALID_PITCH.because(format!(
                "a slice of {rows} rows is higher than the ysize, {has}"
            ))),
            false => Ok(()),
        }
    }
}

/// The other side of a 2-D copy. A single row needs no pitch.
fn beside_array(address: u64, pitch: u64, extent: Extent) -> Result<Pitched, Failure> {
    let side = Pitched::flat(address, pitch);
    match (extent.height, pitch) {
        (1, 0) => Ok(Pitched::flat(address, extent.width)),
        (1, _) => transfer::check_pitch(side, extent, Code::INVALID_VALUE).map(|()| side),
        _ => Ok(side),
    }
}

impl Array {
    fn rectangle(self, x: u64, y: u64, extent: Extent) -> Result<Pitched, Failure> {
        let at = Extent {
            depth: 0,
            ..Extent::flat(x, y)
        };
        self.part(at, extent)
    }

    /// The address of bytes that run on from row to row.
    fn run(self, x: u64, y: u64, size: u64) -> Result<u64, Failure> {
        let first = self.rectangle(x, y, Extent::flat(0, 1))?;
        let rows = x.saturating_add(size).div_ceil(first.pitch);
        self.rectangle(0, y, Extent::flat(size.min(1), rows))?;
        Ok(first.address)
    }
}

forms! {
    bytes, bytes_in(to: u64, from: u64, size: u64, direction: Direction) |timing| {
        run_of_bytes(to, from, size, direction, timing)
    }
    rectangle, rectangle_in(
        to: u64, to_pitch: u64, from: u64, from_pitch: u64, width: u64, height: u64, direction: Direction
    ) |timing| {
        let (to, from) = (Pitched::flat(to, to_pitch), Pitched::flat(from, from_pitch));
        transfer::copy(to, from, Extent::flat(width, height), direction, timing)
    }
    volume, volume_in(volumes: Option<&Volumes>) |timing| {
        let volumes = required(volumes)?;
        let &Volumes { source, destination, extent, direction } = volumes;
        let units = [destination.unit()?, source.unit()?];
        if let [Some(to), Some(from)] = units && to != from {
            return Err(Failure::invalid(format!("its arrays have texels of {from} and {to} bytes")));
        }
        let unit = units[0].or(units[1]);
        let extent = extent.in_bytes(unit.unwrap_or(1));
        let (to, from) = (destination.start(extent, unit)?, source.start(extent, unit)?);
        if unit.is_some() {
            if direction != Direction::HOST_TO_HOST {
                let suits = direction.suits(units.map(|it| it.is_some()), "an array");
                suits.map_err(|_| Failure::invalid("the direction puts an array on the host"))?;
            }
            [to, from].iter().try_for_each(|it| it.holds_slices(extent))?;
        }
        transfer::copy(to, from, extent, direction, timing)
    }
    to_array, to_array_in(to: Array, x: u64, y: u64, from: u64, size: u64, direction: Direction) |timing| {
        direction.suits([true, false], "an array")?;
        run_of_bytes(to.run(x, y, size)?, from, size, direction, timing)
    }
    from_array, from_array_in(to: u64, from: Array, x: u64, y: u64, size: u64, direction: Direction) |timing| {
        direction.suits([false, true], "an array")?;
        run_of_bytes(to, from.run(x, y, size)?, size, direction, timing)
    }
    rectangle_to_array, rectangle_to_array_in(
        to: Array, x: u64, y: u64, from: u64, pitch: u64, width: u64, height: u64, direction: Direction
    ) |timing| {
        direction.suits([true, false], "an array")?;
        let extent = Extent::flat(width, height);
        transfer::copy(to.rectangle(x, y, extent)?, beside_array(from, pitch, extent)?, extent, direction, timing)
    }
    rectangle_from_array, rectangle_from_array_in(
        to: u64, pitch: u64, from: Array, x: u64, y: u64, width: u64, height: u64, direction: Direction
    ) |timing| {
        direction.suits([false, true], "an array")?;
        let extent = Extent::flat(width, height);
        transfer::copy(beside_array(to, pitch, extent)?, from.rectangle(x, y, extent)?, extent, direction, timing)
    }
    between_devices, between_devices_in(
        to: u64, to_device: i32, from: u64, from_device: i32, size: u64
    ) |timing| {
        device::check(to_device).and(device::check(from_device))?;
        run_of_bytes(to, from, size, Direction::ON_DEVICE, timing)
    }
    volume_between_devices, volume_between_devices_in(volumes: Option<&PeerVolumes>) |timing| {
        let &PeerVolumes { source, source_device, destination, destination_device, extent } = required(volumes)?;
        device::check(source_device).and(device::check(destination_device))?;
        let volumes = Volumes { source, destination, extent, direction: Direction::ON_DEVICE };
        match timing {
            Timing::Blocking => volume(Some(&volumes)),
            Timing::In(stream) => volume_in(Some(&volumes), stream),
        }
    }
    to_symbol, to_symbol_in(symbol: u64, from: u64, size: u64, offset: u64, direction: Direction) |timing| {
        let to = inside_symbol(symbol, size, offset)?;
        direction.suits([true, false], "the symbol")?;
        run_of_bytes(to, from, size, direction, timing)
    }
    from_symbol, from_symbol_in(to: u64, symbol: u64, size: u64, offset: u64, direction: Direction) |timing| {
        let from = inside_symbol(symbol, size, offset)?;
        direction.suits([false, true], "the symbol")?;
        run_of_bytes(to, from, size, direction, timing)
    }
    fill, fill_in(address: u64, value: i32, size: u64) |timing| {
        transfer::fill(Pitched::flat(address, size), value, Extent::flat(size, 1), timing)
    }
    fill_2d, fill_2d_in(address: u64, pitch: u64, value: i32, width: u64, height: u64) |timing| {
        transfer::fill(Pitched::flat(address, pitch), value, Extent::flat(width, height), timing)
    }
    fill_3d, fill_3d_in(layout: Pitched, value: i32, extent: Extent) |timing| {
        transfer::fill(layout, value, extent, timing)
    }
}

#[allow(clippy::too_many_arguments, reason = "these are CUDA's")]
pub fn between_arrays(
    to: Array,
    to_x: u64,
    to_y: u64,
    from: Array,
    x: u64,
    y: u64,
    size: u64,
    direction: Direction,
) -> Outcome {
    direction.suits([true; 2], "an array")?;
    bytes(
        to.run(to_x, to_y, size)?,
        from.run(x, y, size)?,
        size,
        direction,
    )
}

#[allow(clippy::too_many_arguments, reason = "these are CUDA's")]
pub fn rectangle_between_arrays(
    to: Array,
    to_x: u64,
    to_y: u64,
    from: Array,
    x: u64,
    y: u64,
    width: u64,
    height: u64,
    direction: Direction,
) -> Outcome {
    direction.suits([true; 2], "an array")?;
    let extent = Extent::flat(width, height);
    let (to, from) = (
        to.rectangle(to_x, to_y, extent)?,
        from.rectangle(x, y, extent)?,
    );
    transfer::copy(to, from, extent, direction, Timing::Blocking)
}

fn run_of_bytes(to: u64, from: u64, size: u64, direction: Direction, timing: Timing) -> Outcome {
    let (to, from) = (Pitched::flat(to, size), Pitched::flat(from, size));
    transfer::copy(to, from, Extent::flat(size, 1), direction, timing)
}

/// The address of `size` bytes at `offset` in a variable.
fn inside_symbol(symbol: u64, size: u64, offset: u64) -> Result<u64, Failure> {
    let variable = lock(&runtime().registry).variable(symbol)?;
    if offset.saturating_add(size) > variable.size {
        let (name, has) = (describe(&variable), variable.size);
        let cause = format!("{name} has {has} bytes, and {size} are needed from byte {offset}");
        return Err(Failure::invalid(cause));
    }
    Ok(variable.address + offset)
}

impl Direction {
    /// The destination or the source is `what`, which can only be on the device.
    fn suits(self, on_device: [bool; 2], what: &str) -> Outcome {
        let usual = match on_device {
            [false, false] => self,
            [true, false] => Self::TO_DEVICE,
            [false, true] => Self::TO_HOST,
            [true, true] => Self::ON_DEVICE,
        };
        if [usual, Self::ON_DEVICE, Self::INFERRED].contains(&self) {
            return Ok(());
        }
        Err(Code::INVALID_DIRECTION.because(format!("the direction puts {what} on the host")))
    }
}

pub fn symbol_address(out: Out<u64>, symbol: u64) -> Outcome {
    out.set(inside_symbol(symbol, 0, 0)?)
}

pub fn symbol_size(out: Out<u64>, symbol: u64) -> Outcome {
    out.set(lock(&runtime().registry).variable(symbol)?.size)
}
