//! The size of a host function's local variables, from its debug tables.

use std::collections::HashMap;

use gimli::{AttributeValue, EndianSlice, LittleEndian, Operation, UnitOffset, constants as dw};
use object::{Object, ObjectSection};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a, 'b> = gimli::UnitRef<'a, Reader<'b>>;
type Entry<'a, 'b> = gimli::DebuggingInformationEntry<'a, 'a, Reader<'b>>;

/// How far the frame pointer is below the canonical frame address.
const FRAME_POINTER: i64 = 16;
const DEEPEST_TYPE: usize = 32;

pub struct Local {
    pub name: String,
    /// From the frame's canonical address: the stack pointer before the call that made it.
    pub offset: i64,
    pub size: u64,
}

/// Remembers the variables that are in scope at each address.
#[derive(Default)]
pub struct Locals(HashMap<u64, Vec<Local>>);

impl Locals {
    pub fn at(&mut self, image: &[u8], address: u64) -> &[Local] {
        let entry = self.0.entry(address);
        entry.or_insert_with(|| read(image, address).unwrap_or_default())
    }
}

fn read(image: &[u8], address: u64) -> Option<Vec<Local>> {
    let file = object::File::parse(image).ok()?;
    let section = |id: gimli::SectionId| {
        let data = file
            .section_by_name(id.name())
            .and_then(|it| it.data().ok());
        gimli::Result::Ok(Reader::new(data.unwrap_or_default(), LittleEndian))
    };
    let dwarf = gimli::Dwarf::load(section).ok()?;
    let (mut headers, mut found) = (dwarf.units(), Vec::new());
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let unit = unit.unit_ref(&dwarf);
        let mut entries = unit.entries();
        // The depth of each scope around the entry, with its frame's base if the address is in it.
        let (mut depth, mut scopes) = (0, Vec::<(isize, Option<i64>)>::new());
        while let Some((step, entry)) = entries.next_dfs().ok()? {
            depth += step;
            while scopes.pop_if(|(outer, _)| *outer >= depth).is_some() {}
            let base = scopes.last().and_then(|(_, base)| *base);
            let is_here = || covers(unit, entry, address) == Some(true);
            match entry.tag() {
                dw::DW_TAG_compile_unit if !is_here() => break,
                dw::DW_TAG_subprogram => {
                    scopes.push((depth, frame_base(unit, entry).filter(|_| is_here())));
                }
                dw::DW_TAG_lexical_block | dw::DW_TAG_inlined_subroutine => {
                    scopes.push((depth, base.filter(|_| is_here())));
                }
                dw::DW_TAG_variable | dw::DW_TAG_formal_parameter => {
                    found.extend(base.and_then(|base| local(unit, entry, base)));
                }
                _ => {}
            }
        }
    }
    Some(found)
}

fn covers<'a>(unit: Unit<'_, 'a>, entry: &Entry<'_, 'a>, address: u64) -> Option<bool> {
    let mut ranges = unit.die_ranges(entry).ok()?;
    while let Some(gimli::Range { begin, end }) = ranges.next().ok()? {
        if (begin..end).contains(&address) {
            return Some(true);
        }
    }
    Some(false)
}

fn sole_operation<'a>(
    unit: Unit<'_, 'a>,
    entry: &Entry<'_, 'a>,
    name: gimli::DwAt,
) -> Option<Operation<Reader<'a>>> {
    let expression = entry.attr_value(name).ok()??.exprloc_value()?;
    let mut operations = expression.operations(unit.encoding());
    (operations.next().ok()?).filter(|_| matches!(operations.next(), Ok(None)))
}

fn frame_base<'a>(unit: Unit<'_, 'a>, function: &Entry<'_, 'a>) -> Option<i64> {
    match sole_operation(unit, function, dw::DW_AT_frame_base)? {
        Operation::CallFrameCFA => Some(0),
        Operation::Register { register } if register == gimli::X86_64::RBP => Some(-FRAME_POINTER),
        _ => None,
    }
}

fn reference(entry: &Entry, name: gimli::DwAt) -> Option<UnitOffset> {
    match entry.attr_value(name).ok()?? {
        AttributeValue::UnitRef(offset) => Some(offset),
        _ => None,
    }
}

fn local<'a>(unit: Unit<'_, 'a>, entry: &Entry<'_, 'a>, base: i64) -> Option<Local> {
    let Operation::FrameOffset { offset } = sole_operation(unit, entry, dw::DW_AT_location)? else {
        return None;
    };
    // An inlined function's variables are described once, elsewhere.
    let origin = reference(entry, dw::DW_AT_abstract_origin).unwrap_or(entry.offset());
    let entry = unit.entry(origin).ok()?;
    let name = unit
        .attr_string(entry.attr_value(dw::DW_AT_name).ok()??)
        .ok()?;
    Some(Local {
        name: name.to_string_lossy().into_owned(),
        offset: base + offset,
        size: size(unit, reference(&entry, dw::DW_AT_type)?, 0)?,
    })
}

fn size(unit: Unit, of: UnitOffset, depth: usize) -> Option<u64> {
    let entry = unit.entry(of).ok().filter(|_| depth < DEEPEST_TYPE)?;
    let number = |entry: &Entry, name| entry.attr_value(name).ok()??.udata_value();
    let inner = || size(unit, reference(&entry, dw::DW_AT_type)?, depth + 1);
    match entry.tag() {
        dw::DW_TAG_typedef | dw::DW_TAG_const_type | dw::DW_TAG_volatile_type => inner(),
        dw::DW_TAG_array_type => {
            let (mut bytes, mut tree) = (inner()?, unit.entries_tree(Some(of)).ok()?);
            let mut dimensions = tree.root().ok()?.children();
            while let Some(dimension) = dimensions.next().ok()? {
                let last = number(dimension.entry(), dw::DW_AT_upper_bound);
                let count = number(dimension.entry(), dw::DW_AT_count);
                bytes = bytes.checked_mul(count.or_else(|| last?.checked_add(1))?)?;
            }
            Some(bytes)
        }
        _ => number(&entry, dw::DW_AT_byte_size),
    }
}
