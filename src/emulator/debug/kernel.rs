//! A launch's kernel as it was built for the debugger, with its lines and its variables.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::dwarf::{self, Tables, Variable};
use super::lines::{Role, is_same_file, roles};
use super::model::{DebugCode, DebugError, DebugUnit};
use super::sources::Sources;
use crate::emulator::exec::{Kernel, Launch, SharedArray};
use crate::emulator::findings::{SourceLine, bare_name, demangle};
use crate::emulator::ir::{self, Callee, ItemId, Operation, PARAM_BASE, SHARED_BASE, Symbol};
use crate::emulator::ptx::{self, StateSpace};
use crate::emulator::relink::relink;

/// Something that a thread comes to, and whose visits are counted: a line, or one of these.
pub type Mark = u32;
pub const FAULT: Mark = 0;
/// The kernel's end, where that is on the line before it.
pub const EXIT: Mark = 1;
const FIRST_LINE: Mark = 2;

pub struct DebugKernel {
    pub kernel: Kernel,
    pub shared: Vec<SharedArray>,
    /// One for each of the kernel's.
    pub sites: Vec<Site>,
    pub routines: Vec<Routine>,
    /// By module.
    units: Vec<Unit>,
    lines: Vec<SourceLine>,
}

pub struct Site {
    pub routine: usize,
    /// In its function's body.
    pub index: usize,
    pub role: Role,
    /// Its line's, if it starts that.
    pub mark: Option<Mark>,
    /// Whether its line, in its function, has a barrier.
    pub has_barrier: bool,
}

pub struct Routine {
    id: ItemId,
    /// From its heading to its last statement. None for a library's.
    pub lines: Option<(SourceLine, RangeInclusive<u32>)>,
}

#[derive(Default)]
pub struct Unit {
    pub tables: Tables,
    pub sources: Sources,
}

/// Where a variable is.
#[derive(Clone, Copy)]
pub enum Storage {
    /// So far into its call's frame.
    Frame(u64),
    /// At a generic address. An array with no count has as many bytes as this says.
    Fixed { address: u64, bytes: u64 },
}

impl DebugKernel {
    pub fn load(launch: &Launch, code: DebugCode) -> Result<Self, DebugError> {
        let name = bare_name(launch.kernel.name());
        let refuse = |why: String| DebugError::Refused(format!("cannot debug {name}: {why}"));
        if code.units.is_empty() {
            return Err(refuse("its source is not known".into()));
        }
        let texts = Vec::from_iter(code.units.iter().map(|it| &*it.ptx));
        let linked = relink(launch.kernel, &texts, launch.memory);
        let linked = linked.map_err(|error| refuse(error.to_string()))?;
        let kernel = linked.kernel;
        let mut given: Vec<Option<DebugUnit>> = code.units.into_iter().map(Some).collect();
        let mut units = Vec::new();
        for (module, text) in kernel.symbols().0.modules.iter().zip(linked.texts) {
            units.push(
                match module
                    .debug
                    .as_ref()
                    .zip(text.and_then(|it| given[it].take()))
                {
                    Some((sections, unit)) => Unit {
                        tables: Tables::read(sections).map_err(|error| {
                            refuse(format!("its debug tables are unsound: {error}"))
                        })?,
                        sources: Sources::new(unit.files, &unit.defines),
                    },
                    None => Unit::default(),
                },
            );
        }
        let mut loaded = Self {
            shared: kernel.form().shared.for_launch(launch.dynamic_shared),
            kernel,
            sites: Vec::new(),
            routines: Vec::new(),
            units,
            lines: Vec::new(),
        };
        loaded.read_lines();
        Ok(loaded)
    }

    fn read_lines(&mut self) {
        let (form, (symbols, own)) = (self.kernel.form(), self.kernel.symbols());
        let mut ids = vec![own; form.routines.len()];
        for (module, it) in symbols.modules.iter().enumerate() {
            for id in (0..it.functions.len()).map(|index| ItemId { module, index }) {
                if let Some(&routine) = form.routines_by_address.get(&id.function_address()) {
                    ids[routine] = id;
                }
            }
        }
        let mut marks = HashMap::new();
        for (routine, id) in ids.into_iter().enumerate() {
            let module = &symbols.modules[id.module];
            let mut roles = roles(symbols.function(id), module);
            if module.debug.is_none() {
                roles.fill(Role::default());
            }
            let mut places = roles.iter().filter_map(|it| it.at.as_ref());
            let lines = places.next().map(|first| {
                let last = places
                    .filter(|it| it.file == first.file)
                    .map(|it| it.line)
                    .max();
                (first.clone(), first.line..=last.unwrap_or(first.line))
            });
            self.routines.push(Routine { id, lines });
            for (index, role) in roles.into_iter().enumerate() {
                let mark = role.at.clone().filter(|_| role.starts_line).map(|at| {
                    *marks.entry(at.clone()).or_insert_with(|| {
                        self.lines.push(at);
                        FIRST_LINE + self.lines.len() as Mark - 1
                    })
                });
                self.sites.push(Site {
                    routine,
                    index,
                    role,
                    mark,
                    has_barrier: false,
                });
            }
        }
        let waits = barriers(form, &self.routines);
        let place = |site: &Site| (site.routine, site.role.at.clone());
        let waits = Vec::from_iter(waits.into_iter().map(|it| place(&self.sites[it])));
        for site in self.sites.iter_mut().filter(|it| it.mark.is_some()) {
            site.has_barrier = waits.contains(&place(site));
        }
    }

    pub fn marks(&self) -> usize {
        FIRST_LINE as usize + self.lines.len()
    }

    pub fn line_of(&self, mark: Mark) -> Option<&SourceLine> {
        self.lines.get(mark.checked_sub(FIRST_LINE)? as usize)
    }

    /// That of a line or, if it has no code, of the next in its function that has.
    pub fn mark_at(&self, at: &SourceLine) -> Option<Mark> {
        let mut files = Vec::from_iter(self.lines.iter().map(|it| &it.file));
        files.sort();
        files.dedup();
        files.retain(|file| is_same_file(file, &at.file));
        let around = self.routines.iter().filter_map(|it| it.lines.as_ref());
        let around = around.filter(|it| files.contains(&&it.0.file) && it.1.contains(&at.line));
        let last = around.map(|it| *it.1.end()).min().unwrap_or(at.line);
        let is_near =
            |it: &SourceLine| files.contains(&&it.file) && (at.line..=last).contains(&it.line);
        let near = (FIRST_LINE..).zip(&self.lines).filter(|it| is_near(it.1));
        near.min_by_key(|it| it.1.line).map(|it| it.0)
    }

    pub fn unit(&self, routine: usize) -> &Unit {
        &self.units[self.routines[routine].id.module]
    }

    fn syntax(&self, routine: usize) -> &ptx::Function {
        self.kernel.symbols().0.function(self.routines[routine].id)
    }

    pub fn function(&self, routine: usize) -> Option<&dwarf::Function> {
        let functions = &self.unit(routine).tables.functions;
        functions.get(&self.syntax(routine).name)
    }

    pub fn signature(&self, routine: usize) -> String {
        demangle(&self.syntax(routine).name)
    }

    pub fn function_name(&self, routine: usize) -> String {
        let bare = || bare_name(&self.syntax(routine).name);
        self.function(routine)
            .map_or_else(bare, |it| it.name.clone())
    }

    /// Of a variable that a routine can see. None for one that the launch has no memory for.
    pub fn storage(&self, routine: usize, variable: &Variable) -> Option<Storage> {
        let ((name, offset), function) = (variable.storage.as_ref()?, self.syntax(routine));
        let fixed = |address: u64, bytes: u64| Storage::Fixed {
            address: address + offset,
            bytes,
        };
        let shared = |is_it: &dyn Fn(&str) -> bool| {
            let array = self
                .shared
                .iter()
                .find(|it| it.name.as_deref().is_some_and(is_it))?;
            Some(fixed(
                SHARED_BASE + u64::from(array.address),
                array.size.into(),
            ))
        };
        if let Some(index) = function.variables.iter().position(|it| it.name == *name) {
            return match function.variables[index].space {
                StateSpace::Shared => shared(&|it| it == name),
                StateSpace::Param if function.is_kernel => {
                    let param = self.kernel.params().get(index)?;
                    Some(fixed(PARAM_BASE + param.offset as u64, param.size as u64))
                }
                _ => {
                    let bytes = &self.kernel.form().routines[routine].variables[index];
                    Some(Storage::Frame(u64::from(bytes.start) + offset))
                }
            };
        }
        let (symbols, module) = (self.kernel.symbols().0, self.routines[routine].id.module);
        // Every `extern __shared__` array is the same one.
        let is_dynamic = |name: &str| {
            let mut all = symbols.modules.iter().flat_map(|it| &it.variables);
            all.any(|it| it.name == name && it.size == 0)
        };
        match symbols.find(module, name) {
            Some(Symbol::Allocated(allocation)) => Some(fixed(allocation.address, allocation.size)),
            _ if is_dynamic(name) => shared(&is_dynamic),
            _ => shared(&|it| it == name),
        }
    }
}

/// The sites that are barriers, or calls of a library's function that has one.
fn barriers(form: &ir::Kernel, routines: &[Routine]) -> Vec<usize> {
    let mut has_one = vec![false; routines.len()];
    let waits = |instruction: &ir::Instruction, has_one: &[bool]| match &instruction.operation {
        Operation::Barrier { .. } => true,
        Operation::Call(call) => matches!(call.callee, Callee::Routine(it) if has_one[it]),
        _ => false,
    };
    while let Some(next) = (0..routines.len()).rev().find(|&it| {
        let mut all = form.routines[it].instructions();
        !has_one[it] && routines[it].lines.is_none() && all.any(|it| waits(it, &has_one))
    }) {
        has_one[next] = true;
    }
    let sites = form.instructions().filter(|it| waits(it, &has_one));
    sites.map(|it| it.site).collect()
}
