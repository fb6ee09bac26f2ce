//! A host program's symbols and machine code.

use std::fs;
use std::ops::Range;
use std::path::Path;

use iced_x86::{Decoder, DecoderOptions, Instruction};
use object::{Architecture, Object, ObjectSection, ObjectSymbol, SymbolKind};

pub struct Binary {
    pub image: Vec<u8>,
    /// Each of these two is in the order of addresses.
    pub functions: Vec<Symbol>,
    pub variables: Vec<Symbol>,
    /// The address of each section of code, and its place in the file. None but on x86-64.
    code: Vec<(u64, Range<usize>)>,
}

pub struct Symbol {
    /// Mangled.
    pub name: String,
    pub addresses: Range<u64>,
}

impl Binary {
    pub fn read(path: &Path) -> Option<Self> {
        let image = fs::read(path).ok()?;
        let file = object::File::parse(&*image).ok()?;
        let symbols = |kind| {
            let sized = (file.symbols()).filter(|it| it.kind() == kind && it.size() > 0);
            let mut symbols = Vec::from_iter(sized.map(|it| Symbol {
                name: it.name().unwrap_or_default().to_owned(),
                addresses: it.address()..it.address() + it.size(),
            }));
            symbols.sort_by_key(|it| it.addresses.start);
            symbols
        };
        let is_x86 = file.architecture() == Architecture::X86_64;
        let code = file.sections().filter_map(|section| {
            let (start, size) = section.file_range()?;
            (is_x86 && section.kind() == object::SectionKind::Text)
                .then(|| (section.address(), start as usize..(start + size) as usize))
        });
        Some(Self {
            functions: symbols(SymbolKind::Text),
            variables: symbols(SymbolKind::Data),
            code: code.collect(),
            image,
        })
    }

    pub fn function_at(&self, address: u64) -> Option<&Symbol> {
        holding(&self.functions, address)
    }

    pub fn variable_at(&self, address: u64) -> Option<&Symbol> {
        holding(&self.variables, address)
    }

    /// The instructions that start in this range.
    pub fn instructions(
        &self,
        addresses: &Range<u64>,
    ) -> impl Iterator<Item = Instruction> + use<'_> {
        let Range { start, end } = *addresses;
        let bytes = self.code.iter().find_map(|(first, place)| {
            let rest = (self.image.get(place.clone())?).get(start.checked_sub(*first)? as usize..);
            rest.filter(|rest| !rest.is_empty())
        });
        let decoder = Decoder::with_ip(64, bytes.unwrap_or_default(), start, DecoderOptions::NONE);
        decoder.into_iter().take_while(move |it| it.ip() < end)
    }

    /// The instructions that call or use a symbol of another file.
    pub fn references(&self, name: &str) -> Option<Vec<u64>> {
        use object::{ObjectSymbolTable, RelocationTarget};
        let file = object::File::parse(&*self.image).ok()?;
        let symbols = file.dynamic_symbol_table()?;
        let slots = file.dynamic_relocations()?.filter(|(_, relocation)| {
            matches!(relocation.target(), RelocationTarget::Symbol(index)
                if symbols.symbol_by_index(index).is_ok_and(|it| it.name() == Ok(name)))
        });
        let slots: Vec<u64> = slots.map(|(slot, _)| slot).collect();
        let uses_slot = |it: &Instruction| {
            it.is_ip_rel_memory_operand() && slots.contains(&it.ip_rel_memory_address())
        };
        // A call goes by way of a stub, whose first or second instruction jumps through the slot.
        let calls_stub = |it: &Instruction| {
            let stub = it.near_branch_target();
            let mut start = self.instructions(&(stub..stub + 5));
            it.is_call_near() && self.function_at(stub).is_none() && start.any(|it| uses_slot(&it))
        };
        let all = (self.functions.iter()).flat_map(|it| self.instructions(&it.addresses));
        let found = all.filter(|it| uses_slot(it) || calls_stub(it));
        Some(found.map(|it| it.ip()).collect())
    }
}

fn holding(symbols: &[Symbol], address: u64) -> Option<&Symbol> {
    let after = symbols.partition_point(|it| it.addresses.start <= address);
    symbols[..after]
        .last()
        .filter(|it| it.addresses.contains(&address))
}
