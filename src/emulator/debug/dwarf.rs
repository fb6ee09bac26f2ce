//! Reads a module's functions, variables and types from its DWARF.

use std::collections::HashMap;
use std::ops::Range;

use gimli::{AttributeValue, EndianSlice, LittleEndian, Operation, constants as dw};

use super::types::{Bits, Enumeration, Member, Record, Type, Types};
use crate::emulator::findings::{bare_name, demangle};
use crate::emulator::ptx::{DebugSections, Target};
use crate::geometry::expr::Type as Number;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

#[derive(Default)]
pub struct Tables {
    pub types: Types,
    /// Structures, enumerations and typedefs.
    pub named_types: HashMap<String, Type>,
    /// By mangled name.
    pub functions: HashMap<String, Function>,
    pub globals: Vec<Variable>,
}

pub struct Function {
    /// With its template arguments.
    pub name: String,
    /// Parameters first, and an outer block's before an inner one's.
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub line: u32,
    pub is_parameter: bool,
    /// The instructions of its block.
    pub scope: Range<usize>,
    /// The variable of the PTX that holds it, and how far in. None if it is not in memory.
    pub storage: Option<(String, u64)>,
}

/// An entry of the DWARF, with the attributes that matter here.
#[derive(Default)]
struct Entry {
    tag: Option<gimli::DwTag>,
    name: String,
    symbol: String,
    ty: Option<usize>,
    numbers: HashMap<gimli::DwAt, i128>,
    /// An address, and what is added to it.
    location: Option<(u64, u64)>,
    children: Vec<usize>,
}

struct Builder<'a> {
    sections: &'a DebugSections,
    /// By offset.
    entries: &'a HashMap<usize, Entry>,
    known: HashMap<usize, Type>,
    tables: Tables,
}

impl Tables {
    pub fn read(sections: &DebugSections) -> gimli::Result<Self> {
        let (entries, order) = entries(sections)?;
        let mut builder = Builder {
            sections,
            entries: &entries,
            known: HashMap::new(),
            tables: Self::default(),
        };
        for &offset in &order {
            builder.add(offset);
        }
        Ok(builder.tables)
    }
}

/// All entries, and their order.
fn entries(sections: &DebugSections) -> gimli::Result<(HashMap<usize, Entry>, Vec<usize>)> {
    let section = |name| Reader::new(sections.section(name), LittleEndian);
    let (mut all, mut order) = (HashMap::<usize, Entry>::new(), Vec::new());
    // ptxas is left to make the line table, so there is no whole unit to load.
    let Some(header) = gimli::DebugInfo::from(section(".debug_info"))
        .units()
        .next()?
    else {
        return Ok((all, order));
    };
    let abbreviations = header.abbreviations(&section(".debug_abbrev").into())?;
    let strings = gimli::DebugStr::from(section(".debug_str"));
    let (mut cursor, mut parents) = (header.entries(&abbreviations), Vec::new());
    while let Some((step, raw)) = cursor.next_dfs()? {
        let mut entry = Entry {
            tag: Some(raw.tag()),
            ..Entry::default()
        };
        let mut attributes = raw.attrs();
        while let Some(attribute) = attributes.next()? {
            let text = || {
                let bytes = attribute.string_value(&strings);
                bytes.map_or_else(String::new, |it| it.to_string_lossy().into_owned())
            };
            match (attribute.name(), attribute.raw_value()) {
                (dw::DW_AT_name, _) => entry.name = text(),
                (dw::DW_AT_linkage_name | dw::DW_AT_MIPS_linkage_name, _) => entry.symbol = text(),
                (dw::DW_AT_type, AttributeValue::UnitRef(it)) => entry.ty = Some(it.0),
                (dw::DW_AT_type, AttributeValue::DebugInfoRef(it)) => entry.ty = Some(it.0),
                (dw::DW_AT_location | dw::DW_AT_data_member_location, _)
                    if attribute.exprloc_value().is_some() =>
                {
                    let expression = attribute.exprloc_value();
                    entry.location = expression.and_then(|it| location(it, header.encoding()));
                }
                (name, AttributeValue::Addr(it)) => drop(entry.numbers.insert(name, it.into())),
                (name, AttributeValue::Sdata(it)) => drop(entry.numbers.insert(name, it.into())),
                (name, raw) => entry
                    .numbers
                    .extend(raw.udata_value().map(|it| (name, it.into()))),
            }
        }
        parents.truncate(parents.len().saturating_add_signed(step - 1));
        let offset = raw.offset().0;
        if let Some(parent) = parents.last().and_then(|it| all.get_mut(it)) {
            parent.children.push(offset);
        }
        parents.push(offset);
        order.push(offset);
        all.insert(offset, entry);
    }
    Ok((all, order))
}

fn location(
    expression: gimli::Expression<Reader>,
    encoding: gimli::Encoding,
) -> Option<(u64, u64)> {
    let (mut operations, mut found) = (expression.operations(encoding), (0, 0));
    while let Some(operation) = operations.next().ok()? {
        match operation {
            Operation::Address { address } => found.0 = address,
            Operation::PlusConstant { value } => found.1 += value,
            _ => return None,
        }
    }
    Some(found)
}

impl Entry {
    fn number(&self, name: gimli::DwAt) -> Option<u64> {
        self.numbers.get(&name).map(|&it| it as u64)
    }

    fn is(&self, tag: gimli::DwTag) -> bool {
        self.tag == Some(tag)
    }
}

impl<'a> Builder<'a> {
    fn children(&self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let entries = self.entries;
        entry.children.iter().map(move |it| &entries[it])
    }

    fn add(&mut self, offset: usize) {
        let entry = &self.entries[&offset];
        match entry.tag {
            Some(dw::DW_TAG_compile_unit | dw::DW_TAG_namespace) => {
                for child in self.children(entry).filter(|it| it.is(dw::DW_TAG_variable)) {
                    let variable = self.variable(child, 0..usize::MAX);
                    self.tables.globals.push(variable);
                }
            }
            Some(dw::DW_TAG_subprogram) => {
                if let Some((symbol, scope)) = self.code(entry) {
                    let (name, mut variables) = (entry.name.clone(), Vec::new());
                    self.gather(entry, scope, &mut variables);
                    let function = Function { name, variables };
                    self.tables.functions.insert(symbol.to_owned(), function);
                }
            }
            Some(
                dw::DW_TAG_typedef
                | dw::DW_TAG_structure_type
                | dw::DW_TAG_class_type
                | dw::DW_TAG_union_type
                | dw::DW_TAG_enumeration_type,
            ) => {
                let ty = self.ty(Some(offset));
                self.tables.named_types.insert(bare_name(&entry.name), ty);
            }
            _ => {}
        }
    }

    /// Its function, and its instructions there.
    fn code(&self, entry: &Entry) -> Option<(&'a str, Range<usize>)> {
        let target = |name| self.sections.target(entry.number(name)?);
        match (target(dw::DW_AT_low_pc)?, target(dw::DW_AT_high_pc)?) {
            (Target::Instruction(name, start), Target::Instruction(_, end)) => {
                Some((name, start..end))
            }
            _ => None,
        }
    }

    fn gather(&mut self, block: &'a Entry, scope: Range<usize>, found: &mut Vec<Variable>) {
        let is_variable =
            |it: &&Entry| it.is(dw::DW_TAG_variable) || it.is(dw::DW_TAG_formal_parameter);
        let own = self.children(block).filter(is_variable);
        let mut own: Vec<_> = own.map(|it| self.variable(it, scope.clone())).collect();
        own.sort_by_key(|it| it.line);
        found.extend(own.into_iter().filter(|it| !it.name.is_empty()));
        for inner in self
            .children(block)
            .filter(|it| it.is(dw::DW_TAG_lexical_block))
        {
            let scope = self.code(inner).map_or(scope.clone(), |it| it.1);
            self.gather(inner, scope, found);
        }
    }

    fn variable(&mut self, entry: &Entry, scope: Range<usize>) -> Variable {
        let storage = |(address, offset)| match self.sections.target(address)? {
            Target::Variable(name) => Some((name.to_owned(), offset)),
            Target::Instruction(..) => None,
        };
        Variable {
            name: bare_name(&entry.name),
            ty: self.ty(entry.ty),
            line: entry.number(dw::DW_AT_decl_line).unwrap_or(0) as u32,
            is_parameter: entry.is(dw::DW_TAG_formal_parameter),
            scope,
            storage: entry.location.and_then(storage),
        }
    }

    fn ty(&mut self, offset: Option<usize>) -> Type {
        let Some((&offset, entry)) = offset.and_then(|it| self.entries.get_key_value(&it)) else {
            return Type::Void;
        };
        if let Some(known) = self.known.get(&offset) {
            return known.clone();
        }
        let bytes = entry.number(dw::DW_AT_byte_size).unwrap_or(0);
        let ty = match (entry.tag.unwrap_or(dw::DW_TAG_null), &*entry.name) {
            (dw::DW_TAG_base_type, _) => base(entry, bytes),
            (dw::DW_TAG_pointer_type, _) => self.ty(entry.ty).pointer(),
            (dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type, _) => {
                Type::Reference(Box::new(self.ty(entry.ty)))
            }
            (dw::DW_TAG_array_type, _) => {
                let counts = self.children(entry).map(|it| {
                    let last = it
                        .number(dw::DW_AT_upper_bound)
                        .map(|it| it.wrapping_add(1));
                    it.number(dw::DW_AT_count).or(last).unwrap_or(0)
                });
                let wrap = |ty, count| Type::Array(Box::new(ty), count);
                (counts.collect::<Vec<_>>().into_iter()).rfold(self.ty(entry.ty), wrap)
            }
            (dw::DW_TAG_structure_type, "__half") => Type::Half,
            (dw::DW_TAG_structure_type, "__nv_bfloat16") => Type::BFloat,
            (dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type, _) => {
                self.record(offset, entry, bytes)
            }
            (dw::DW_TAG_enumeration_type, _) => self.enumeration(entry, bytes),
            (dw::DW_TAG_subroutine_type, _) => Type::Void,
            // A typedef or a qualifier.
            _ => self.ty(entry.ty),
        };
        self.known.insert(offset, ty.clone());
        ty
    }

    fn record(&mut self, offset: usize, entry: &'a Entry, bytes: u64) -> Type {
        let index = self.tables.types.records.len();
        self.tables.types.records.push(Record {
            name: type_name(&entry.name),
            bytes,
            members: Vec::new(),
        });
        // A member may point to its own structure.
        self.known.insert(offset, Type::Record(index));
        let mut members = Vec::new();
        self.members(entry, 0, &mut members);
        self.tables.types.records[index].members = members;
        Type::Record(index)
    }

    fn members(&mut self, record: &'a Entry, start: u64, found: &mut Vec<Member>) {
        for entry in self.children(record) {
            let place = entry.location.map(|it| it.1);
            let Some(offset) = place.or(entry.number(dw::DW_AT_data_member_location)) else {
                continue;
            };
            // nvcc makes a base a member, with a name of this form.
            if entry.name.is_empty() || entry.name.starts_with("__b_") {
                if let Some(inner) = entry.ty.and_then(|it| self.entries.get(&it)) {
                    self.members(inner, start + offset, found);
                }
            } else if entry.name != "__vptr" && !entry.name.starts_with("__nv_no_debug") {
                let ty = self.ty(entry.ty);
                let whole = 8 * self.tables.types.bytes(&ty);
                let bits = entry.number(dw::DW_AT_bit_size).map(|count| {
                    // It counts from the highest bit.
                    let above = entry.number(dw::DW_AT_bit_offset).unwrap_or(0);
                    let shift = whole.wrapping_sub(above).wrapping_sub(count);
                    Bits {
                        shift: shift.min(63) as u32,
                        count: count.clamp(1, 64) as u32,
                    }
                });
                found.push(Member {
                    name: entry.name.clone(),
                    ty,
                    offset: start + offset,
                    bits,
                });
            }
        }
    }

    fn enumeration(&mut self, entry: &'a Entry, bytes: u64) -> Type {
        let value = |it: &Entry| {
            Some((
                bare_name(&it.name),
                *it.numbers.get(&dw::DW_AT_const_value)?,
            ))
        };
        let values: Vec<_> = self.children(entry).filter_map(value).collect();
        let signed = integer(bytes, true);
        let is_signed = values.iter().all(|it| signed.holds(it.1));
        self.tables.types.enumerations.push(Enumeration {
            name: type_name(&entry.name),
            number: integer(bytes, is_signed),
            values,
        });
        Type::Enumeration(self.tables.types.enumerations.len() - 1)
    }
}

fn type_name(name: &str) -> String {
    match demangle(name) {
        name if name.ends_with('}') && name.contains("{lambda") => "lambda".into(),
        name => name,
    }
}

fn base(entry: &Entry, bytes: u64) -> Type {
    let encoding = gimli::DwAte(entry.number(dw::DW_AT_encoding).unwrap_or(0) as u8);
    let is_signed = matches!(encoding, dw::DW_ATE_signed | dw::DW_ATE_signed_char);
    Type::Number(match (encoding, bytes) {
        (_, 0) => return Type::Void,
        (dw::DW_ATE_boolean, _) => Number::Bool,
        (dw::DW_ATE_float, 2) => return Type::Half,
        (dw::DW_ATE_float, 4) => Number::Float,
        (dw::DW_ATE_float, _) => Number::Double,
        (_, 16) => return Type::Wide { is_signed },
        _ => integer(bytes, is_signed),
    })
}

fn integer(bytes: u64, is_signed: bool) -> Number {
    let [signed, unsigned] = match bytes {
        1 => [Number::Char, Number::UnsignedChar],
        2 => [Number::Short, Number::UnsignedShort],
        8 => [Number::Long, Number::UnsignedLong],
        _ => [Number::Int, Number::Unsigned],
    };
    if is_signed { signed } else { unsigned }
}
