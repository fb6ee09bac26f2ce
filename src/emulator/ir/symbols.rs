//! Links modules: what each name stands for.

use std::collections::HashMap;
use std::sync::Arc;

use super::FUNCTION_BASE;
use crate::emulator::memory::{Allocation, Kind, Memory};
use crate::emulator::ptx::{Function, Linkage, Module, StateSpace, Variable};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("the device variable {name} needs {size} bytes, which is more than the memory left")]
    OutOfMemory { name: String, size: u64 },
}

/// A function or a variable: its module, and its index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ItemId {
    pub module: usize,
    pub index: usize,
}

impl ItemId {
    /// What a pointer to this function holds.
    pub fn function_address(self) -> u64 {
        FUNCTION_BASE + ((self.module as u64) << 32) + self.index as u64 * 16
    }
}

#[derive(Clone)]
pub enum Symbol {
    Function(ItemId),
    Allocated(Allocation),
    Shared(ItemId),
}

/// Gives the memory that a variable of the module with this number already has.
type Kept<'a> = &'a dyn Fn(usize, &Variable) -> Option<Allocation>;

pub struct Symbols {
    pub modules: Vec<Arc<Module>>,
    /// What each module defines.
    own: Vec<HashMap<String, Symbol>>,
    exported: HashMap<String, Symbol>,
}

impl Symbols {
    /// Allocates and initialises the modules' variables. An undefined name faults when it is reached.
    pub fn link(modules: &[Arc<Module>], memory: &Memory) -> Result<Self, LinkError> {
        Self::link_keeping(modules, memory, &|_, _| None)
    }

    /// As [`Self::link`], but a variable for which `kept` has memory is that memory, as it is.
    pub(in crate::emulator) fn link_keeping(
        modules: &[Arc<Module>],
        memory: &Memory,
        kept: Kept,
    ) -> Result<Self, LinkError> {
        let mut symbols = Self {
            modules: modules.to_vec(),
            own: vec![HashMap::new(); modules.len()],
            exported: HashMap::new(),
        };
        for (number, module) in modules.iter().enumerate() {
            symbols.define_module(number, module, memory, kept)?;
        }
        for (number, module) in modules.iter().enumerate() {
            for variable in (module.variables.iter()).filter(|it| kept(number, it).is_none()) {
                symbols.initialise(number, variable, memory);
            }
        }
        Ok(symbols)
    }

    /// Looks in the given module first, and then in all.
    pub fn find_anywhere(&self, module: usize, name: &str) -> Option<&Symbol> {
        let anywhere = || self.own.iter().find_map(|own| own.get(name));
        self.find(module, name).or_else(anywhere)
    }

    pub fn find(&self, module: usize, name: &str) -> Option<&Symbol> {
        let own = self.own.get(module).and_then(|own| own.get(name));
        own.or_else(|| self.exported.get(name))
    }

    pub fn function(&self, id: ItemId) -> &Function {
        &self.modules[id.module].functions[id.index]
    }

    fn define(&mut self, module: usize, name: &str, linkage: Linkage, symbol: Symbol) {
        if matches!(linkage, Linkage::Visible | Linkage::Weak) {
            let exported = self.exported.entry(name.to_owned());
            exported.or_insert_with(|| symbol.clone());
        }
        self.own[module].insert(name.to_owned(), symbol);
    }

    fn define_module(
        &mut self,
        number: usize,
        module: &Module,
        memory: &Memory,
        kept: Kept,
    ) -> Result<(), LinkError> {
        let id = |index| ItemId {
            module: number,
            index,
        };
        for (index, function) in module.functions.iter().enumerate() {
            self.define(
                number,
                &function.name,
                function.linkage,
                Symbol::Function(id(index)),
            );
        }
        for (alias, name) in &module.aliases {
            if let Some(symbol) = self.own[number].get(name).cloned() {
                self.define(number, alias, Linkage::Weak, symbol);
            }
        }
        for (index, variable) in module.variables.iter().enumerate() {
            let symbol = match (variable.space, variable.linkage) {
                (_, Linkage::Weak) if self.exported.contains_key(&variable.name) => continue,
                (StateSpace::Shared, Linkage::Extern) if variable.size > 0 => continue,
                (StateSpace::Shared, _) => Symbol::Shared(id(index)),
                (_, Linkage::Extern) => continue,
                _ => Symbol::Allocated(
                    kept(number, variable).map_or_else(|| allocate(variable, memory), Ok)?,
                ),
            };
            self.define(number, &variable.name, variable.linkage, symbol);
        }
        Ok(())
    }

    fn initialise(&self, module: usize, variable: &Variable, memory: &Memory) {
        let Some(Symbol::Allocated(allocation)) = self.own[module].get(&variable.name) else {
            return;
        };
        let mut bytes = variable.initial.clone();
        for part in &variable.addresses {
            // An undefined function, such as a pure virtual one, is a null pointer.
            let address = match self.find(module, &part.symbol) {
                Some(Symbol::Function(id)) => id.function_address(),
                Some(Symbol::Allocated(target)) => target.address,
                Some(Symbol::Shared(_)) | None => continue,
            };
            let address = address.wrapping_add_signed(part.addend).to_le_bytes();
            bytes[part.offset..][..part.bytes.len()].copy_from_slice(&address[part.bytes.clone()]);
        }
        if let Ok(span) = memory.span(allocation.address, allocation.size) {
            span.write(&bytes);
        }
    }
}

fn allocate(variable: &Variable, memory: &Memory) -> Result<Allocation, LinkError> {
    let kind = match variable.space {
        StateSpace::Const => Kind::Constant,
        _ if variable.managed => Kind::ManagedVariable,
        _ => Kind::Variable,
    };
    let allocation =
        memory.allocate_named(kind, variable.size, Some(variable.name.as_str().into()));
    allocation.map_err(|_| LinkError::OutOfMemory {
        name: variable.name.clone(),
        size: variable.size,
    })
}
