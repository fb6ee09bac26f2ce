//! Puts the user's own names to the lines and addresses of one launch.

use std::fmt;

use super::names::{bare_name, buffer_name, parameter_name, parameter_types, type_size};
use super::source::{Declarations, with_sole_name};
use super::{Host, SourceLine, source};
use crate::emulator::exec::{Kernel, Launch, Region};
use crate::emulator::memory::{Allocation, Kind};
use crate::emulator::ptx::Location;
use crate::emulator::texture::Array;
use crate::geometry::Shape;
use crate::words::counted;

/// Finds the line that made an allocation.
pub type Origin = fn(&Allocation) -> Option<SourceLine>;

pub struct Scene {
    /// The bare name.
    pub kernel: String,
    /// The host's line, which stands in for any line of a library's kernel.
    pub launched_at: Option<SourceLine>,
    /// Where the kernel's definition starts.
    pub(super) heading: Option<SourceLine>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) origin: Origin,
    pub(super) shape: Option<Shape>,
    pub(super) dynamic_shared: u64,
    pub(super) host: Option<&'static dyn Host>,
}

pub(super) struct Parameter {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Its first eight bytes.
    pub value: u64,
    /// For a pointer, the type of its elements.
    pub pointee: Option<String>,
    /// For a pointer to arrays, their extents.
    rows: Vec<u64>,
    is_integer: bool,
}

impl Parameter {
    pub fn element_size(&self) -> Option<u64> {
        type_size(self.pointee.as_ref()?)
    }
}

/// A place in a buffer. It shows as `out[126]` or `tile[3][16]`, or as `byte 504 of out` if the
/// type is unknown.
pub struct Element {
    pub buffer: String,
    pub(super) type_name: Option<String>,
    /// In bytes, from where the name points.
    offset: i64,
    bytes: u64,
    /// The extents after the first. None if there are some, and they are unknown.
    rows: Option<Vec<u64>>,
    /// If it is a `cudaArray_t`.
    array: Option<Array>,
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
            heading: users_line(kernel.location().as_ref()),
            parameters: parameters(kernel, params).unwrap_or_default(),
            origin,
            shape: None,
            dynamic_shared: 0,
            host: None,
        }
    }

    /// Adds what advice is drawn from.
    pub fn with_evidence(self, launch: &Launch, host: &'static dyn Host) -> Self {
        let (grid, block) = (launch.grid.into(), launch.block.into());
        Self {
            shape: Some(Shape { grid, block }),
            dynamic_shared: launch.dynamic_shared.into(),
            host: Some(host),
            ..self
        }
    }

    pub(super) fn pointers(&self) -> impl DoubleEndedIterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| it.pointee.is_some())
    }

    pub(super) fn integers(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| it.is_integer)
    }

    /// The line to show for a place in the kernel.
    pub fn line(&self, location: Option<&Location>) -> Option<SourceLine> {
        users_line(location).or_else(|| self.launched_at.clone())
    }

    /// Names an address in or near `region`, as seen from the line `at`.
    pub fn element(&self, region: &Region, address: u64, at: Option<&SourceLine>) -> Element {
        if let Some(pointer) = self.pointer_into(region, address) {
            return Element::through(pointer, region, address);
        }
        let (buffer, type_name, rows) = match (&region.name, &region.allocation) {
            (Some(variable), _) => {
                let name = bare_name(variable);
                let declared = at.and_then(|at| declared(at, &name, region.size));
                let (type_name, rows) = declared.unzip();
                (name, type_name, rows.flatten())
            }
            (None, Some(allocation)) => {
                let origin = (self.origin)(allocation);
                let name = buffer_name(allocation, origin.clone());
                let type_name = origin.and_then(|at| source::pointee(&at, &name));
                (name, type_name, Some(Vec::new()))
            }
            (None, None) => ("its local memory".into(), None, None),
        };
        Element {
            buffer,
            type_name,
            offset: address.wrapping_sub(region.address).cast_signed(),
            bytes: region.size,
            rows,
            array: match region.allocation.as_ref().map(|it| it.kind) {
                Some(Kind::Array(array)) => Some(array),
                _ => None,
            },
        }
    }

    /// The parameter that most likely led to an address which belongs to no allocation.
    pub fn pointer_below(&self, address: u64) -> Option<&str> {
        const REACH: u64 = 1 << 32;
        let near = |pointer: &&Parameter| address.wrapping_sub(pointer.value) < REACH;
        let nearest = self.pointers().filter(near).rev();
        Some(&nearest.max_by_key(|pointer| pointer.value)?.name)
    }

    fn pointer_into(&self, region: &Region, address: u64) -> Option<&Parameter> {
        region.allocation.as_ref()?;
        let range = region.address..region.address + region.size;
        let inside = self.pointers().filter(|it| range.contains(&it.value));
        inside.min_by_key(|it| (it.value > address, it.value.abs_diff(address)))
    }
}

pub fn users_line(location: Option<&Location>) -> Option<SourceLine> {
    let location = location.filter(|location| !location.in_library)?;
    Some(SourceLine {
        file: (*location.file).into(),
        line: location.line,
    })
}

fn parameters(kernel: &Kernel, params: &[u8]) -> Option<Vec<Parameter>> {
    let (heading, name) = (
        users_line(kernel.location().as_ref()),
        bare_name(kernel.name()),
    );
    let written = source::parameters(heading.as_ref(), &name, kernel.params().len())?;
    let types = parameter_types(kernel.name()).unwrap_or_else(|| written.clone());
    let all = kernel.params().iter().zip(&written).zip(&types);
    let parameters = all.filter_map(|((param, written), type_name)| {
        let bytes = params.get(param.offset..param.offset + param.size)?;
        let first = bytes.iter().take(8).rev();
        let pointee = type_name
            .rsplit_once('*')
            .map(|(pointee, _)| plain_type(pointee));
        let rows = source::extents(type_name)
            .into_iter()
            .map(|it| it.parse().ok());
        let is_whole = |it: &str| ["int", "long", "short", "unsigned", "size_t"].contains(&it);
        Some(Parameter {
            name: parameter_name(written)?.to_owned(),
            bytes: bytes.to_owned(),
            value: first.fold(0, |value, &byte| value << 8 | u64::from(byte)),
            is_integer: pointee.is_none() && type_name.split_whitespace().any(is_whole),
            pointee,
            rows: rows.collect::<Option<_>>()?,
        })
    });
    Some(parameters.collect())
}

/// `float` for `extern __shared__ const float `.
fn plain_type(words: &str) -> String {
    let is_qualifier = |word: &str| {
        word.ends_with("__") || ["const", "extern", "static", "volatile", "("].contains(&word)
    };
    Vec::from_iter(words.split_whitespace().filter(|it| !is_qualifier(it))).join(" ")
}

/// The type of an array's elements, and its extents after the first.
fn declared(at: &SourceLine, variable: &str, bytes: u64) -> Option<(String, Option<Vec<u64>>)> {
    const LONGEST_SIDE: u32 = 256;
    let source::Declaration { element, extents } = source::declaration(at, variable)?;
    let count = bytes / type_size(&element)?;
    if extents.len() < 2 {
        return Some((plain_type(&element), Some(Vec::new())));
    }
    let file = Declarations::around(at)?;
    let known: Vec<_> = extents.iter().map(|it| file.constant(it)).collect();
    let product =
        |sizes: &[u32]| (sizes.iter()).fold(1, |all: u64, it| all.saturating_mul((*it).into()));
    let fits = |sizes: &Vec<u32>| product(sizes) == count && count > 0;
    // The array's size tells one extent, or one name, that comes from a template or a header.
    let rest = count.checked_div(product(&Vec::from_iter(known.iter().flatten().copied())))?;
    let filled = Vec::from_iter(known.iter().map(|it| it.unwrap_or(rest as u32)));
    let solved = (1..=LONGEST_SIDE).filter_map(|value| with_sole_name(&extents, value));
    let sizes = std::iter::once(filled).chain(solved).find(fits);
    let rows = sizes.map(|sizes| sizes[1..].iter().map(|it| u64::from(*it)).collect());
    Some((plain_type(&element), rows))
}

impl Element {
    pub(super) fn through(pointer: &Parameter, region: &Region, address: u64) -> Self {
        Self {
            buffer: pointer.name.clone(),
            type_name: pointer.pointee.clone(),
            offset: address.wrapping_sub(pointer.value).cast_signed(),
            bytes: region.address + region.size - pointer.value,
            rows: Some(pointer.rows.clone()).filter(|rows| !rows.contains(&0)),
            array: None,
        }
    }

    pub(super) fn size(&self) -> Option<u64> {
        type_size(self.type_name.as_ref()?)
    }

    /// With all dimensions taken as one.
    pub(super) fn index_and_count(&self) -> Option<(u64, u64)> {
        let size = self.size()?;
        Some((u64::try_from(self.offset).ok()? / size, self.bytes / size))
    }

    /// Such as `126 elements`, or `4 by 8 elements`.
    pub fn capacity(&self) -> String {
        let Some(size) = self.size() else {
            return counted(self.bytes, "byte");
        };
        let rows = self.rows.as_deref().unwrap_or_default();
        let row = rows.iter().product::<u64>() * size;
        match self.bytes % size {
            0 if !rows.is_empty() && self.bytes.is_multiple_of(row) => {
                let inner: String = rows.iter().map(|it| format!(" by {it}")).collect();
                format!("{}{inner} elements", self.bytes / row)
            }
            0 => counted(self.bytes / size, "element"),
            _ => format!("{}, at {size} an element", counted(self.bytes, "byte")),
        }
    }

    /// The same place, counted in bytes.
    pub fn in_bytes(self) -> Self {
        let type_name = None;
        Self { type_name, ..self }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { buffer, offset, .. } = self;
        if let Some(Array { texels, level, .. }) = self.array {
            let level = level
                .map(|it| format!("level {it} of "))
                .unwrap_or_default();
            return write!(
                f,
                "texel {} of {level}{buffer}",
                texels.coordinates(texels.place_of(offset.unsigned_abs()))
            );
        }
        let Some(size) = self.size() else {
            return write!(f, "byte {offset} of {buffer}");
        };
        let mut index = offset.div_euclid(size.cast_signed());
        let Some(rows) = &self.rows else {
            return write!(f, "element {index} of {buffer}");
        };
        let mut inner = String::new();
        for extent in rows.iter().rev().map(|it| it.cast_signed()) {
            // Just before the start is `[0][-1]`, as it was most likely written.
            inner = format!("[{}]{inner}", index % extent);
            index /= extent;
        }
        write!(f, "{buffer}[{index}]{inner}")
    }
}
