//! Memory as a block's threads see it at one halt.

use crate::emulator::debug::kernel::{DebugKernel, Storage};
use crate::emulator::debug::replay::Replay;
use crate::emulator::debug::state::State;
use crate::emulator::debug::types::{Type, Types};
use crate::emulator::debug::value::Value;
use crate::emulator::exec::Launch;
use crate::emulator::ir::{ARRAY_SHIFT, LOCAL_BASE, PARAM_BASE, SHARED_BASE};
use crate::emulator::memory::BadAccess;

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub replay: &'a Replay<'a>,
    pub state: &'a State,
    pub types: &'a Types,
    pub labels: &'a Labels,
    pub block: u64,
    /// Where the call whose variables are meant has them.
    pub frame_start: u32,
}

pub fn unreadable(why: &str) -> Value {
    Value::Unreadable(why.to_owned())
}

impl View<'_> {
    /// The error stands in for the value.
    pub(super) fn read(&self, address: u64, thread: usize, bytes: &mut [u8]) -> Result<(), Value> {
        let (launch, length) = (self.replay.launch, bytes.len());
        let outside = || unreadable("out of bounds");
        let own = match address & !0xffff_ffff {
            LOCAL_BASE => address,
            SHARED_BASE => self
                .replay
                .kernel
                .shared_place(address, length as u64)
                .ok_or_else(outside)?,
            PARAM_BASE => {
                let given = launch.params.get(address as u32 as usize..);
                bytes.copy_from_slice(given.and_then(|it| it.get(..length)).ok_or_else(outside)?);
                return Ok(());
            }
            _ => {
                let span = launch.memory.span(address, length as u64);
                span.iter().for_each(|it| it.read(bytes));
                // What the block itself has allocated is only in its log.
                let is_known =
                    address < 1 << 48 && self.state.read(address, thread, bytes) == length;
                return match span.err().filter(|_| !is_known) {
                    None => Ok(()),
                    Some(BadAccess::OutOfBounds(_)) => Err(outside()),
                    Some(BadAccess::Freed(_)) => Err(unreadable("freed memory")),
                    Some(BadAccess::Null) => Err(unreadable("null pointer")),
                    Some(BadAccess::HostPointer) => Err(unreadable("host memory")),
                };
            }
        };
        match self.state.read(own, thread, bytes) {
            0 => Err(Value::Unwritten),
            _ => Ok(()),
        }
    }
}

impl DebugKernel {
    /// A generic address in shared memory as observers hear it, with [`SHARED_BASE`] added.
    pub fn shared_place(&self, address: u64, length: u64) -> Option<u64> {
        let number = (address as u32 >> ARRAY_SHIFT).checked_sub(1)?;
        let array = self.shared.get(number as usize)?;
        let within = u64::from((address as u32).checked_sub(array.address)?);
        (within + length <= array.size.into())
            .then(|| SHARED_BASE + u64::from(array.offset) + within)
    }
}

/// The names by which a kernel knows places in global and shared memory.
#[derive(Default)]
pub struct Labels(Vec<Region>);

struct Region {
    name: String,
    bytes: std::ops::Range<u64>,
    /// Where the name points.
    origin: u64,
    /// The bytes that each index counts, the outermost first.
    strides: Vec<u64>,
}

impl Labels {
    pub fn of(kernel: &DebugKernel, launch: &Launch) -> Self {
        let (tables, mut regions) = (&kernel.unit(0).tables, Vec::new());
        let strides = |mut ty: &Type| {
            let mut strides = Vec::new();
            while let Type::Array(element, _) = ty {
                strides.push(tables.types.bytes(element).max(1));
                ty = element;
            }
            strides
        };
        let own = kernel.function(0).map_or(&[][..], |it| &it.variables);
        let parameters = Vec::from_iter(own.iter().filter(|it| it.is_parameter));
        // One with no name is not listed, and then the others cannot be placed.
        let places = Some(launch.kernel.params()).filter(|it| it.len() == parameters.len());
        for (variable, place) in parameters.into_iter().zip(places.unwrap_or_default()) {
            let bytes = launch.params[place.offset..].first_chunk();
            if let (Type::Pointer(target), Some(&bytes)) = (&variable.ty, bytes)
                && let origin = u64::from_le_bytes(bytes)
                && let Some(found) = launch.memory.find(origin)
            {
                regions.push(Region {
                    name: variable.name.clone(),
                    bytes: found.address..found.address + found.size,
                    origin,
                    strides: strides(&Type::Array(target.clone(), 0)),
                });
            }
        }
        for variable in own.iter().chain(&tables.globals) {
            if let Some(Storage::Fixed { address, bytes }) = kernel.storage(0, variable) {
                regions.push(Region {
                    name: variable.name.clone(),
                    bytes: address..address + bytes,
                    origin: address,
                    strides: strides(&variable.ty),
                });
            }
        }
        Self(regions)
    }

    /// Such as `tile[3][1]`: the element that holds an address.
    pub fn element(&self, address: u64) -> Option<String> {
        let holders = self.0.iter().filter(|it| it.bytes.contains(&address));
        let region = holders.min_by_key(|it| address.wrapping_sub(it.origin))?;
        let (mut name, mut rest) = (
            region.name.clone(),
            address.wrapping_sub(region.origin) as i64,
        );
        for &stride in &region.strides {
            name += &format!("[{}]", rest.div_euclid(stride as i64));
            rest = rest.rem_euclid(stride as i64);
        }
        Some(name)
    }
}
