//! Puts the user's own names to the lines and addresses of one launch.

use std::fmt;

use super::names::{bare_name, buffer_name, parameter_name, parameter_types, type_size};
use super::{SourceLine, source};
use crate::emulator::exec::{Kernel, Region};
use crate::emulator::memory::Allocation;
use crate::emulator::ptx::Location;
use crate::words::counted;

/// Finds the line that made an allocation.
pub type Origin = fn(&Allocation) -> Option<SourceLine>;

pub struct Scene {
    /// The bare name.
    pub kernel: String,
    /// The host's line, which stands in for any line of a library's kernel.
    pub launched_at: Option<SourceLine>,
    pointers: Vec<Pointer>,
    origin: Origin,
}

/// A parameter of the kernel.
struct Pointer {
    name: String,
    value: u64,
    element_size: Option<u64>,
}

/// A place in a buffer. It shows as `out[126]`, or as `byte 504 of out` if the type is unknown.
pub struct Element {
    pub buffer: String,
    /// In bytes, from where the name points.
    offset: i64,
    bytes: u64,
    unit: Unit,
}

enum Unit {
    Bytes,
    Elements(u64),
    /// Of an array with several dimensions, where one index would mislead.
    NestedElements(u64),
}

impl Scene {
    pub fn new(
        kernel: &Kernel,
        params: &[u8],
        launched_at: Option<SourceLine>,
        origin: Origin,
    ) -> Self {
        Self {
            kernel: bare_name(kernel.name()),
            launched_at,
            pointers: pointers(kernel, params).unwrap_or_default(),
            origin,
        }
    }

    /// The line to show for a place in the kernel.
    pub fn line(&self, location: Option<&Location>) -> Option<SourceLine> {
        users_line(location).or_else(|| self.launched_at.clone())
    }

    /// Names an address in or near `region`, as seen from the line `at`.
    pub fn element(&self, region: &Region, address: u64, at: Option<&SourceLine>) -> Element {
        let (buffer, start, unit) = match (self.pointer_into(region, address), &region.name) {
            (Some(pointer), _) => {
                let unit = pointer.element_size.map_or(Unit::Bytes, Unit::Elements);
                (pointer.name.clone(), pointer.value, unit)
            }
            (None, Some(variable)) => {
                let name = bare_name(variable);
                let unit = at.and_then(|at| declared_unit(at, &name));
                (name, region.address, unit.unwrap_or(Unit::Bytes))
            }
            (None, None) => (self.unnamed(region), region.address, Unit::Bytes),
        };
        Element {
            buffer,
            offset: address.wrapping_sub(start).cast_signed(),
            bytes: region.address + region.size - start,
            unit,
        }
    }

    /// The parameter that most likely led to an address which belongs to no allocation.
    pub fn pointer_below(&self, address: u64) -> Option<&str> {
        const REACH: u64 = 1 << 32;
        let near = |pointer: &&Pointer| address.wrapping_sub(pointer.value) < REACH;
        let nearest = self.pointers.iter().filter(near).rev();
        Some(&nearest.max_by_key(|pointer| pointer.value)?.name)
    }

    fn pointer_into(&self, region: &Region, address: u64) -> Option<&Pointer> {
        region.allocation.as_ref()?;
        let range = region.address..region.address + region.size;
        let inside = self.pointers.iter().filter(|it| range.contains(&it.value));
        inside.min_by_key(|it| (it.value > address, it.value.abs_diff(address)))
    }

    fn unnamed(&self, region: &Region) -> String {
        match &region.allocation {
            Some(allocation) => buffer_name(allocation, (self.origin)(allocation)),
            None => "its local memory".into(),
        }
    }
}

pub fn users_line(location: Option<&Location>) -> Option<SourceLine> {
    let location = location.filter(|location| !location.in_library)?;
    Some(SourceLine {
        file: (*location.file).into(),
        line: location.line,
    })
}

fn pointers(kernel: &Kernel, params: &[u8]) -> Option<Vec<Pointer>> {
    let heading = users_line(kernel.location().as_ref())?;
    let written = source::parameters(&heading, &bare_name(kernel.name()))?;
    if written.len() != kernel.params().len() {
        return None;
    }
    let types = parameter_types(kernel.name()).unwrap_or_else(|| written.clone());
    let all = kernel.params().iter().zip(&written).zip(&types);
    let pointers = all.filter_map(|((param, written), type_name)| {
        let (pointee, _) = type_name.rsplit_once('*')?;
        let bytes = params.get(param.offset..param.offset + param.size)?;
        Some(Pointer {
            name: parameter_name(written)?.to_owned(),
            value: u64::from_ne_bytes(bytes.try_into().ok()?),
            element_size: type_size(pointee).filter(|_| !type_name.contains('[')),
        })
    });
    Some(pointers.collect())
}

fn declared_unit(at: &SourceLine, variable: &str) -> Option<Unit> {
    let declaration = source::declaration(at, variable)?;
    let size = type_size(&declaration.element)?;
    Some(match declaration.nested {
        true => Unit::NestedElements(size),
        false => Unit::Elements(size),
    })
}

impl Element {
    /// Such as `126 elements`.
    pub fn capacity(&self) -> String {
        match self.unit {
            Unit::Bytes => counted(self.bytes, "byte"),
            Unit::Elements(size) | Unit::NestedElements(size) => match self.bytes % size {
                0 => counted(self.bytes / size, "element"),
                _ => format!("{}, at {size} an element", counted(self.bytes, "byte")),
            },
        }
    }

    /// The same place, counted in bytes.
    pub fn in_bytes(self) -> Self {
        let unit = Unit::Bytes;
        Self { unit, ..self }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { buffer, offset, .. } = self;
        let index = |size: u64| offset.div_euclid(size.cast_signed());
        match self.unit {
            Unit::Bytes => write!(f, "byte {offset} of {buffer}"),
            Unit::Elements(size) => write!(f, "{buffer}[{}]", index(size)),
            Unit::NestedElements(size) => write!(f, "element {} of {buffer}", index(size)),
        }
    }
}
