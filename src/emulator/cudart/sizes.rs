//! Mistakes in the size of a copy or the value of a fill, which CUDA carries out as they are.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex};

use super::layout::{Extent, Pitched};
use super::origins::{describe, origin};
use super::stack::{self, Stack, Variable};
use super::{heap, report};
use crate::emulator::checks::Use;
use crate::emulator::findings::{SourceLine, source, type_size};
use crate::emulator::memory::Allocation;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;
use crate::words::counted;

/// Bytes that give a usable "infinity", of either sign, in an integer or a float.
const INFINITIES: [u8; 5] = [0x3f, 0x7e, 0x7f, 0x80, 0xc0];
const ELEMENT_SIZES: [u64; 4] = [2, 4, 8, 16];
const POINTER_BYTES: u64 = 8;

/// The type of an allocation's elements, and their size if it is more than a byte.
fn element(allocation: &Allocation) -> Option<(String, u64)> {
    let name = source::pointee(&origin(allocation)?, &describe(allocation))?;
    let size = type_size(&name).filter(|size| *size > 1)?;
    Some((name, size))
}

/// Advice, if `needed` is what the allocation would have with a `sizeof`.
pub fn too_small(allocation: &Allocation, needed: u64) -> Option<String> {
    let (at, (name, size)) = (origin(allocation)?, element(allocation)?);
    (allocation.size * size == needed && !source::may_use_sizeof(&at))
        .then(|| format!("That is {size} times as many. Is `* sizeof({name})` missing at {at}?"))
}

/// Reports a copy that overruns a variable of the host's, and gives the part of it that fits.
pub fn check_host(layout: Pitched, extent: Extent, how: Use) -> Extent {
    let address = layout.address;
    let length = layout.offset(extent.width, extent.height - 1, extent.depth - 1);
    let block = heap::block_at(address).map(|addresses| Variable {
        name: String::new(),
        addresses,
    });
    let holder = block.or_else(|| stack::global_at(address));
    let Some(Variable { name, addresses }) = holder.or_else(|| stack::local_at(address)) else {
        return extent;
    };
    let (room, size) = (addresses.end - address, addresses.end - addresses.start);
    if length <= room {
        return extent;
    }
    let at = Stack::here().line();
    let arguments = at
        .as_ref()
        .and_then(|at| source::arguments(at, "cudaMemcpy"));
    let arguments = arguments.unwrap_or_default();
    let (way, place) = if how.writes() {
        ("into", 0)
    } else {
        ("from", 1)
    };
    let written = arguments.get(place).filter(|_| extent.height == 1);
    let name = match written {
        _ if !name.is_empty() => name,
        Some(text) => text.trim_end_matches(".data()").to_owned(),
        None => "a block of the host's heap".into(),
    };
    let from = match address - addresses.start {
        0 => String::new(),
        offset => format!(", starting at its byte {offset}"),
    };
    let sized = arguments.get(2).and_then(|it| it.strip_prefix("sizeof"));
    let sized = sized.map(|it| it.trim_matches(['(', ')', ' ']));
    let is_pointer = |it: &&str| {
        let is_declared = at
            .as_ref()
            .is_some_and(|at| source::pointee(at, it).is_some());
        length == POINTER_BYTES && (is_declared || it.starts_with('&') || it.ends_with('*'))
    };
    let is_address = |it: &&String| {
        size == POINTER_BYTES
            && it.strip_prefix('&') == Some(&name)
            && at
                .as_ref()
                .is_some_and(|at| source::pointee(at, &name).is_some())
    };
    let advice = match (sized.filter(is_pointer), written.filter(is_address)) {
        (Some(pointer), _) => format!(" sizeof({pointer}) is the size of a pointer."),
        (_, Some(_)) => format!(" {name} is a pointer already: leave out the &."),
        _ => String::new(),
    };
    let copied = counted(length, "byte");
    let message = format!("{copied} were copied {way} {name}, which has {size}{from}.{advice}");
    report(Finding::new(FindingKind::OutOfBounds, at, message));
    Extent::flat(extent.width.min(room), 1)
}

/// The caller's line, the first time that it is asked about. Reading the source takes a while.
fn new_line(kind: FindingKind) -> Option<SourceLine> {
    static SEEN: LazyLock<Mutex<HashSet<(FindingKind, SourceLine)>>> =
        LazyLock::new(Mutex::default);
    let at = Stack::here().line()?;
    lock(&SEEN).insert((kind, at.clone())).then_some(at)
}

/// Warns if a call was given the number of an allocation's elements for its size.
/// Each of `ends` has the address at which the call starts in it.
pub fn check_count<'a>(
    ends: impl IntoIterator<Item = (&'a Allocation, u64)>,
    extent: Extent,
    function: &str,
) -> Option<()> {
    let bytes = extent.width;
    let is_fraction = |(allocation, start): &(&Allocation, u64)| {
        allocation.address == *start
            && ELEMENT_SIZES
                .iter()
                .any(|size| bytes * size == allocation.size)
    };
    let (allocation, _) = ends
        .into_iter()
        .find(is_fraction)
        .filter(|_| extent.bytes() == bytes)?;
    let at = new_line(FindingKind::CountNotBytes)?;
    let count = source::arguments(&at, function)?.into_iter().nth(2)?;
    if count.contains("sizeof") || !source::is_count(&at, &count) {
        return None;
    }
    let (name, _) = element(allocation).filter(|(_, size)| bytes * size == allocation.size)?;
    let message = format!(
        "{function} takes bytes, and was given {bytes}, the number of elements in {}. Is \
         `* sizeof({name})` missing?",
        describe(allocation)
    );
    report(Finding::new(FindingKind::CountNotBytes, Some(at), message));
    Some(())
}

/// Warns if a fill was given a value for whole elements.
pub fn check_fill(allocation: &Allocation, value: i32) -> Option<()> {
    let at = new_line(FindingKind::MemsetValue)?;
    let arguments = source::arguments(&at, "cudaMemset");
    let is_2d = source::statement(&at)?.contains("cudaMemset2D");
    let argument = |place: usize| arguments.as_ref()?.get(place).map(String::as_str);
    let (text, byte) = (argument(1 + usize::from(is_2d)), value as u8);
    let is_zero = |text: &str| text.trim_end_matches(['f', 'F']).parse() == Ok(0.0);
    // A variable that gave 0 most likely held it.
    let may_be_zero =
        |text: &str| value == 0 && (is_zero(text) || !text.contains('.') && !text.contains('_'));
    let is_floating = text.is_some_and(|it| !may_be_zero(it) && source::is_floating(&at, it));
    let is_byte = (-128..=255).contains(&value) || value.to_ne_bytes() == [byte; 4];
    // Whoever writes a byte in hexadecimal, or as a character, means a byte.
    let is_pattern = text.is_some_and(|it| it.is_empty() || it.to_lowercase().starts_with("0x"));
    let is_idiom =
        is_byte && (is_pattern || [0, 0xff].contains(&byte) || INFINITIES.contains(&byte));
    if is_idiom && !is_floating {
        return None;
    }
    let (name, size) = match argument(0).and_then(|it| source::pointee(&at, it)) {
        Some(name) => type_size(&name)
            .filter(|size| *size > 1)
            .map(|size| (name, size))?,
        None => element(allocation)?,
    };
    let result = match (&*name, size) {
        ("float", _) => format!("{:e}", f32::from_ne_bytes([byte; 4])).replace("0e0", "0"),
        ("double", _) => format!("{:e}", f64::from_ne_bytes([byte; 8])).replace("0e0", "0"),
        ("int", _) => i32::from_ne_bytes([byte; 4]).to_string(),
        _ => format!("0x{}", format!("{byte:02x}").repeat(size as usize)),
    };
    let meant = text.map_or(value.to_string(), str::to_owned);
    let message = format!(
        "cudaMemset sets bytes, so each {name} of {} becomes {result}, and not {meant}. Fill it \
         with a kernel, or copy the values.",
        describe(allocation)
    );
    report(Finding::new(FindingKind::MemsetValue, Some(at), message));
    Some(())
}
