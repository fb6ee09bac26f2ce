//! The size of a host function's local variables, from its debug tables.

use std::collections::HashMap;
use std::ops::Range;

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

/// A function or a block.
struct Scope {
    code: Vec<Range<u64>>,
    /// Where its function counts from, as [`Local::offset`].
    base: i64,
    locals: Vec<Local>,
}

/// The tables are read when they are first needed.
#[derive(Default)]
pub struct Locals {
    scopes: Option<Vec<Scope>>,
    /// The places in `scopes` of those around each address that has been asked about.
    around: HashMap<u64, Vec<usize>>,
}

impl Locals {
    /// The variables that are in scope at an address of this file's code.
    pub fn at(&mut self, image: &[u8], address: u64) -> impl Iterator<Item = &Local> {
        let scopes = &*self
            .scopes
            .get_or_insert_with(|| read(image).unwrap_or_default());
        let covers = |place: &usize| scopes[*place].code.iter().any(|it| it.contains(&address));
        let around = (self.around.entry(address))
            .or_insert_with(|| (0..scopes.len()).filter(covers).collect());
        around.iter().flat_map(|place| &scopes[*place].locals)
    }
}

fn read(image: &[u8]) -> Option<Vec<Scope>> {
    let file = object::File::parse(image).ok()?;
    let section = |id: gimli::SectionId| {
        let data = file
            .section_by_name(id.name())
            .and_then(|it| it.data().ok());
        gimli::Result::Ok(Reader::new(data.unwrap_or_default(), LittleEndian))
    };
    let dwarf = gimli::Dwarf::load(section).ok()?;
    let (mut headers, mut found) = (dwarf.units(), Vec::<Scope>::new());
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let unit = unit.unit_ref(&dwarf);
        let mut entries = unit.entries();
        // The depth of each scope around the entry, and its place in `found` if it has a frame.
        let (mut depth, mut open) = (0, Vec::<(isize, Option<usize>)>::new());
        while let Some((step, entry)) = entries.next_dfs().ok()? {
            depth += step;
            while open.pop_if(|(outer, _)| *outer >= depth).is_some() {}
            let scope = open.last().and_then(|(_, place)| found.get_mut((*place)?));
            let base = match (entry.tag(), scope) {
                (dw::DW_TAG_subprogram, _) => frame_base(unit, entry),
                (dw::DW_TAG_lexical_block | dw::DW_TAG_inlined_subroutine, scope) => {
                    scope.map(|it| it.base)
                }
                (dw::DW_TAG_variable | dw::DW_TAG_formal_parameter, Some(scope)) => {
                    scope.locals.extend(local(unit, entry, scope.base));
                    continue;
                }
                _ => continue,
            };
            open.push((depth, base.map(|_| found.len())));
            found.extend(base.map(|base| Scope {
                code: code(unit, entry).unwrap_or_default(),
                base,
                locals: Vec::new(),
            }));
        }
    }
    Some(found)
}

fn code<'a>(unit: Unit<'_, 'a>, entry: &Entry<'_, 'a>) -> Option<Vec<Range<u64>>> {
    let (mut ranges, mut code) = (unit.die_ranges(entry).ok()?, Vec::new());
    while let Some(gimli::Range { begin, end }) = ranges.next().ok()? {
        code.push(begin..end);
    }
    Some(code)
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
