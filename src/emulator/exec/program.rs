//! Links modules into a program, and describes its kernels.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::address::FUNCTION_BASE;
use super::code::Code;
use super::lower::{self, Purpose};
use crate::emulator::memory::{Allocation, Kind, Memory};
use crate::emulator::ptx::{Function, Linkage, Location, Module, StateSpace, Variable};
use crate::locks::lock;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("the device variable {name} needs {size} bytes, which is more than the memory left")]
    OutOfMemory { name: String, size: u64 },
}

/// A function or a variable: its module, and its index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ItemId {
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
pub(super) enum Symbol {
    Function(ItemId),
    Allocated(Allocation),
    Shared(ItemId),
}

pub(super) struct Symbols {
    pub modules: Vec<Arc<Module>>,
    /// What each module defines.
    own: Vec<HashMap<String, Symbol>>,
    exported: HashMap<String, Symbol>,
}

impl Symbols {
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
                _ => Symbol::Allocated(allocate(variable, memory)?),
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

pub struct Program {
    symbols: Arc<Symbols>,
    kernels: Mutex<HashMap<ItemId, Kernel>>,
}

impl Program {
    /// Allocates and initialises the modules' variables. An undefined name faults when it is reached.
    pub fn link(modules: &[Arc<Module>], memory: &Memory) -> Result<Self, LinkError> {
        let mut symbols = Symbols {
            modules: modules.to_vec(),
            own: vec![HashMap::new(); modules.len()],
            exported: HashMap::new(),
        };
        for (number, module) in modules.iter().enumerate() {
            symbols.define_module(number, module, memory)?;
        }
        for (number, module) in modules.iter().enumerate() {
            for variable in &module.variables {
                symbols.initialise(number, variable, memory);
            }
        }
        Ok(Self {
            symbols: Arc::new(symbols),
            kernels: Mutex::default(),
        })
    }

    /// Looks in the given module first, and then in all.
    fn find(&self, module: usize, name: &str) -> Option<&Symbol> {
        let anywhere = || self.symbols.own.iter().find_map(|own| own.get(name));
        self.symbols.find(module, name).or_else(anywhere)
    }

    pub fn kernel(&self, module: usize, name: &str) -> Option<Kernel> {
        let &Symbol::Function(id) = self.find(module, name)? else {
            return None;
        };
        let mut kernels = lock(&self.kernels);
        let kernel = kernels
            .entry(id)
            .or_insert_with(|| Kernel::new(&self.symbols, id));
        kernel.function().is_kernel.then(|| kernel.clone())
    }

    pub fn variable(&self, module: usize, name: &str) -> Option<Allocation> {
        match self.find(module, name)? {
            Symbol::Allocated(allocation) => Some(allocation.clone()),
            _ => None,
        }
    }
}

/// Where one argument lies among a launch's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Param {
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone)]
pub struct Kernel(Arc<KernelData>);

struct KernelData {
    symbols: Arc<Symbols>,
    id: ItemId,
    params: Vec<Param>,
    code: OnceLock<Code>,
    observable_code: OnceLock<Code>,
}

impl Kernel {
    fn new(symbols: &Arc<Symbols>, id: ItemId) -> Self {
        let function = symbols.function(id);
        let mut end = 0usize;
        let params = function.variables[..function.param_count]
            .iter()
            .map(|variable| {
                let offset = end.next_multiple_of(variable.align as usize);
                let size = variable.size.min(u32::MAX.into()) as usize;
                end = offset + size;
                Param { offset, size }
            });
        Self(Arc::new(KernelData {
            symbols: Arc::clone(symbols),
            id,
            params: params.collect(),
            code: OnceLock::new(),
            observable_code: OnceLock::new(),
        }))
    }

    fn function(&self) -> &Function {
        self.0.symbols.function(self.0.id)
    }

    fn lower(&self, purpose: Purpose) -> Code {
        lower::kernel(&self.0.symbols, self.0.id, self.params(), purpose)
    }

    pub(super) fn code(&self) -> &Code {
        self.0.code.get_or_init(|| self.lower(Purpose::Speed))
    }

    pub(super) fn observable_code(&self) -> &Code {
        (self.0.observable_code).get_or_init(|| self.lower(Purpose::Observation))
    }

    /// The mangled name.
    pub fn name(&self) -> &str {
        &self.function().name
    }

    pub fn params(&self) -> &[Param] {
        &self.0.params
    }

    pub fn param_bytes(&self) -> usize {
        (self.params().last()).map_or(0, |last| last.offset + last.size)
    }

    pub fn static_shared(&self) -> u32 {
        self.code().shared.static_bytes()
    }

    /// The local arrays of each thread, not counting those of functions that it calls.
    pub fn local_bytes(&self) -> u64 {
        bytes_in(StateSpace::Local, &self.function().variables)
    }

    /// The `__constant__` variables of its module.
    pub fn constant_bytes(&self) -> u64 {
        let module = &self.0.symbols.modules[self.0.id.module];
        bytes_in(StateSpace::Const, &module.variables)
    }

    /// From `__launch_bounds__`.
    pub fn max_threads(&self) -> Option<u32> {
        self.function().max_threads
    }

    pub fn required_block(&self) -> Option<[u32; 3]> {
        self.function().required_block
    }

    /// Where its definition starts.
    pub fn location(&self) -> Option<Location> {
        let module = &self.0.symbols.modules[self.0.id.module];
        module.sources.locate(self.function().position?)
    }
}

fn bytes_in(space: StateSpace, variables: &[Variable]) -> u64 {
    let sizes = variables.iter().filter(|variable| variable.space == space);
    sizes.fold(0, |sum, variable| sum.saturating_add(variable.size))
}
