//! Links modules into a program, and describes its kernels.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

use super::code::{Code, Options, Prepared, Stepping};
use super::workers::Runner;
use crate::emulator::ir::passes::Dependence;
use crate::emulator::ir::{self, ItemId, LinkError, Param, Symbol, Symbols};
use crate::emulator::memory::{Allocation, Memory};
use crate::emulator::ptx::{Function, Location, Module, StateSpace, Variable};
use crate::locks::lock;

pub struct Program {
    symbols: Arc<Symbols>,
    options: Options,
    kernels: Mutex<HashMap<ItemId, Kernel>>,
}

impl Program {
    /// Allocates and initialises the modules' variables. An undefined name faults when it is reached.
    pub fn link(modules: &[Arc<Module>], memory: &Memory) -> Result<Self, LinkError> {
        Self::link_with(modules, memory, Options::default())
    }

    pub fn link_with(
        modules: &[Arc<Module>],
        memory: &Memory,
        options: Options,
    ) -> Result<Self, LinkError> {
        Ok(Self::of(Symbols::link(modules, memory)?, options))
    }

    pub fn of(symbols: Symbols, options: Options) -> Self {
        Self {
            symbols: Arc::new(symbols),
            options,
            kernels: Mutex::default(),
        }
    }

    pub fn kernel(&self, module: usize, name: &str) -> Option<Kernel> {
        let &Symbol::Function(id) = self.symbols.find_anywhere(module, name)? else {
            return None;
        };
        self.kernel_of(id)
    }

    /// The kernel that a pointer in device code names.
    pub fn kernel_at(&self, address: u64) -> Option<Kernel> {
        let mut ids = (self.symbols.modules.iter().enumerate()).flat_map(|(module, it)| {
            (0..it.functions.len()).map(move |index| ItemId { module, index })
        });
        self.kernel_of(ids.find(|it| it.function_address() == address)?)
    }

    fn kernel_of(&self, id: ItemId) -> Option<Kernel> {
        let mut kernels = lock(&self.kernels);
        let kernel = kernels
            .entry(id)
            .or_insert_with(|| Kernel::new(&self.symbols, id, self.options));
        kernel.function().is_kernel.then(|| kernel.clone())
    }

    pub fn variable(&self, module: usize, name: &str) -> Option<Allocation> {
        match self.symbols.find_anywhere(module, name)? {
            Symbol::Allocated(allocation) => Some(allocation.clone()),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Kernel(Arc<KernelData>);

struct KernelData {
    symbols: Arc<Symbols>,
    id: ItemId,
    params: Vec<Param>,
    options: Options,
    prepared: OnceLock<Arc<Prepared>>,
    /// By [`Stepping`].
    runners: [OnceLock<Runner>; 3],
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Arc::as_ptr(&self.0).hash(hasher);
    }
}

impl Kernel {
    fn new(symbols: &Arc<Symbols>, id: ItemId, options: Options) -> Self {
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
            options,
            prepared: OnceLock::new(),
            runners: Default::default(),
        }))
    }

    fn function(&self) -> &Function {
        self.0.symbols.function(self.0.id)
    }

    /// Its program's names, and its own place among them.
    pub fn symbols(&self) -> (&Symbols, ItemId) {
        (&self.0.symbols, self.0.id)
    }

    /// Its typed form, before any pass.
    pub fn lower(&self) -> ir::Kernel {
        let data = &self.0;
        ir::Kernel::lower(&data.symbols, data.id, &data.params, data.options.vectors)
    }

    pub(super) fn prepared(&self) -> &Arc<Prepared> {
        (self.0.prepared).get_or_init(|| self.prepare(Stepping::Silent))
    }

    fn prepare(&self, stepping: Stepping) -> Arc<Prepared> {
        Arc::new(Prepared::new(self.lower(), self.0.options, stepping))
    }

    /// Its typed form as it runs.
    pub fn form(&self) -> &ir::Kernel {
        &self.prepared().form
    }

    pub fn dependence(&self) -> Dependence {
        self.prepared().dependence
    }

    pub(super) fn runner(&self, stepping: Stepping) -> &Runner {
        let make = || {
            let prepared = match stepping {
                Stepping::Probed => &self.prepare(stepping),
                _ => self.prepared(),
            };
            Runner::new(Code::new(prepared, stepping))
        };
        self.0.runners[stepping as usize].get_or_init(make)
    }

    /// The opcodes of each region that has run in its launches with no trace.
    pub fn regions(&self) -> Vec<String> {
        let runner = self.runner(Stepping::Silent);
        let name = |op| &*self.form().sites[runner.code.site(op)].name;
        let names = |ops: std::ops::Range<usize>| ops.map(name).collect::<Vec<_>>().join(" ");
        runner.regions().into_iter().map(names).collect()
    }

    /// For each worker, those that it has taken in launches with no trace.
    pub fn shortcuts(&self) -> Vec<super::Shortcuts> {
        self.runner(Stepping::Silent).shortcuts()
    }

    /// Whether it may spin until something else has written memory.
    pub fn polls(&self) -> bool {
        self.runner(Stepping::Silent).code.polls
    }

    /// Whether it launches kernels, copies or fills.
    pub fn queues_work(&self) -> bool {
        self.runner(Stepping::Silent).code.queues_work
    }

    /// For each parameter, its bytes if it is aligned as one that holds a pointer is.
    pub fn pointer_params(&self) -> impl Iterator<Item = Option<std::ops::Range<usize>>> {
        let params = self.params().iter().zip(&self.function().variables);
        params.map(|(it, variable)| (variable.align >= 8).then(|| it.offset..it.offset + it.size))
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
        self.form().shared.static_bytes()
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
