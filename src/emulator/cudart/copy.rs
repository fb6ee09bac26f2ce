//! The many forms of `cudaMemcpy` and `cudaMemset`. Each comes to one call of `transfer`.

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
    array: u64,
    at: Extent,
    of: Pitched,
}

impl Corner {
    fn start(&self) -> Pitched {
        let offset = self.of.offset(self.at.width, self.at.height, self.at.depth);
        let address = self.of.address.saturating_add(offset);
        Pitched { address, ..self.of }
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
        let (to, from) = (volumes.destination.start(), volumes.source.start());
        transfer::copy(to, from, volumes.extent, volumes.direction, timing)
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
        symbol_direction(direction, Direction::TO_DEVICE)?;
        run_of_bytes(to, from, size, direction, timing)
    }
    from_symbol, from_symbol_in(to: u64, symbol: u64, size: u64, offset: u64, direction: Direction) |timing| {
        let from = inside_symbol(symbol, size, offset)?;
        symbol_direction(direction, Direction::TO_HOST)?;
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

fn symbol_direction(direction: Direction, usual: Direction) -> Outcome {
    if [usual, Direction::ON_DEVICE, Direction::INFERRED].contains(&direction) {
        return Ok(());
    }
    Err(Code::INVALID_DIRECTION.because("the direction puts the symbol on the host"))
}

pub fn symbol_address(out: Out<u64>, symbol: u64) -> Outcome {
    out.set(inside_symbol(symbol, 0, 0)?)
}

pub fn symbol_size(out: Out<u64>, symbol: u64) -> Outcome {
    out.set(lock(&runtime().registry).variable(symbol)?.size)
}
