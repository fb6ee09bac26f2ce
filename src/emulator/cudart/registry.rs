//! The program's kernels and variables, which nvcc's generated code announces before `main`.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::Arc;

use super::entry::Out;
use super::error::{Code, Failure};
use super::fatbin::{self, Wrapper};
use super::stack::Stack;
use super::{device, give_up, heap, linking, runtime, unsupported};
use crate::emulator::exec::{Kernel, Options, Program};
use crate::emulator::findings::{bare_name, demangle};
use crate::emulator::ir::Symbols;
use crate::emulator::memory::{Allocation, DeviceId, Kind};
use crate::emulator::{Finding, FindingKind, ptx};
use crate::locks::lock;

/// A source file's device code: its index in `Registry::files`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Handle(usize);

struct File {
    ptx: Option<&'static str>,
    /// As ptxas counted them.
    registers: HashMap<&'static str, u32>,
    linkage: Linkage,
    /// On each device, its program and its index there. Made on first use, like CUDA's lazy loading.
    linked: HashMap<DeviceId, (Arc<Program>, usize)>,
    /// Its `__managed__` variables, which all devices share.
    managed: HashMap<String, Allocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    Alone,
    /// Built with `-rdc`, and linked with all other such files.
    Relocatable,
}

#[derive(Clone, Copy)]
struct Symbol {
    file: Handle,
    name: &'static str,
}

/// What the program has set with `cudaFuncSetAttribute`.
#[derive(Clone, Copy, Default)]
pub struct Preferences {
    pub dynamic_shared: Option<u32>,
    pub carveout: Option<i32>,
}

/// Kernels and variables are known to the program by the address of a twin on the host.
#[derive(Default)]
pub struct Registry {
    files: Vec<File>,
    kernels: HashMap<u64, Symbol>,
    variables: HashMap<u64, Symbol>,
    twins: Vec<(Range<u64>, &'static str)>,
    /// With the address of the host's pointer to each.
    managed: Vec<(Symbol, usize)>,
    pub preferences: HashMap<(DeviceId, u64), Preferences>,
}

impl Registry {
    fn add(&mut self, wrapper: &Wrapper, linkage: Linkage) -> Handle {
        // This comes before the constructors of the program's own globals.
        heap::watch();
        self.files.push(File {
            ptx: wrapper.ptx(),
            registers: (wrapper.cubin().and_then(fatbin::registers)).unwrap_or_default(),
            linkage,
            linked: HashMap::new(),
            managed: HashMap::new(),
        });
        Handle(self.files.len() - 1)
    }

    /// A kernel that no program announces, to be known by `host`.
    pub fn add_kernel(
        &mut self,
        host: u64,
        ptx: &'static str,
        cubin: Option<&'static [u8]>,
        name: &'static str,
    ) {
        let file = Handle(self.files.len());
        self.files.push(File {
            ptx: Some(ptx),
            registers: cubin.and_then(fatbin::registers).unwrap_or_default(),
            linkage: Linkage::Alone,
            linked: HashMap::new(),
            managed: HashMap::new(),
        });
        self.kernels.insert(host, Symbol { file, name });
    }

    /// A variable of the file that a kernel is in.
    pub fn beside_kernel(&mut self, host: u64, name: &str) -> Option<Allocation> {
        let (program, module) = self.program(self.kernels.get(&host)?.file);
        program.variable(module, name)
    }

    /// On the current device, as are all kernels and variables that the registry gives.
    fn program(&mut self, Handle(index): Handle) -> (Arc<Program>, usize) {
        if !self.files[index].linked.contains_key(&device::current()) {
            let relocatable = |index: usize| self.files[index].linkage == Linkage::Relocatable;
            let group: Vec<_> = (0..self.files.len())
                .filter(|&other| other == index || relocatable(index) && relocatable(other))
                .collect();
            self.link(&group);
        }
        self.files[index].linked[&device::current()].clone()
    }

    fn link(&mut self, group: &[usize]) {
        let modules: Vec<_> = group.iter().map(|&i| self.files[i].parse()).collect();
        if self.files[group[0]].linkage == Linkage::Relocatable {
            let texts = Vec::from_iter(group.iter().filter_map(|&i| self.files[i].ptx));
            if let Some(finding) = linking::undefined_on_device(&modules, &texts) {
                give_up(finding);
            }
        }
        let shared = |module: usize, variable: &ptx::Variable| {
            self.files[group[module]]
                .managed
                .get(&variable.name)
                .cloned()
        };
        let symbols = Symbols::link_keeping(&modules, device::memory(), &shared);
        let symbols = symbols.unwrap_or_else(|error| {
            let (at, message) = (Stack::here().line(), error.to_string());
            give_up(Finding::new(FindingKind::LinkFailed, at, message))
        });
        let program = Arc::new(Program::of(symbols, Options::default()));
        for (module, &index) in group.iter().enumerate() {
            let file = &mut self.files[index];
            file.linked
                .insert(device::current(), (program.clone(), module));
            for variable in modules[module].variables.iter().filter(|it| it.managed) {
                let allocation = program.variable(module, &variable.name);
                (file.managed).extend(allocation.map(|it| (variable.name.clone(), it)));
            }
        }
    }

    pub fn kernel(&mut self, host: u64) -> Result<Kernel, Failure> {
        let symbol = self.kernels.get(&host).copied();
        let symbol = symbol.ok_or_else(|| Code::INVALID_HANDLE.because("that is not a kernel"))?;
        let (program, module) = self.program(symbol.file);
        Ok(program.kernel(module, symbol.name).unwrap_or_else(|| {
            let name = demangle(symbol.name);
            let sm = runtime().config.settings.arch.sm();
            unsupported(&format!("{name}, which has no device code for sm_{sm}"))
        }))
    }

    /// The kernel that a pointer names in the code of the kernel `beside`, and how the host knows it.
    pub fn at_address(
        &self,
        device: DeviceId,
        beside: u64,
        address: u64,
    ) -> Option<(Kernel, Option<u64>)> {
        let file = &self.files[self.kernels.get(&beside)?.file.0];
        let kernel = file.linked.get(&device)?.0.kernel_at(address)?;
        let host = self.kernels.iter().find(|it| it.1.name == kernel.name());
        Some((kernel, host.map(|it| *it.0)))
    }

    pub fn registers(&self, host: u64) -> u32 {
        let count = |it: &Symbol| self.files[it.file.0].registers.get(it.name).copied();
        self.kernels.get(&host).and_then(count).unwrap_or(0)
    }

    /// The name of the variable whose twin on the host holds this address.
    pub fn twin_at(&self, address: u64) -> Option<String> {
        let (_, name) = self
            .twins
            .iter()
            .find(|(twin, _)| twin.contains(&address))?;
        Some(bare_name(name))
    }

    fn allocation(&mut self, symbol: Symbol) -> Option<Allocation> {
        let (program, module) = self.program(symbol.file);
        program.variable(module, symbol.name)
    }

    pub fn variable(&mut self, host: u64) -> Result<Allocation, Failure> {
        let found = match self.variables.get(&host) {
            Some(&symbol) => self.allocation(symbol),
            None => (runtime().memory.find(host)).filter(|it| it.kind == Kind::ManagedVariable),
        };
        found.ok_or_else(|| {
            Code::INVALID_SYMBOL.because(
                "the symbol must be a __device__ or __constant__ variable, with no & or quotes",
            )
        })
    }

    /// The PTX of a kernel's file, and the program's variables that are in it.
    pub fn surroundings(&mut self, host: u64) -> Option<(&'static str, Vec<Allocation>)> {
        let file = self.kernels.get(&host)?.file;
        let managed = self.managed.iter().map(|(symbol, _)| symbol);
        let mut symbols = Vec::from_iter(self.variables.values().chain(managed).copied());
        symbols.retain(|symbol| symbol.file.0 == file.0);
        symbols.sort_by_key(|symbol| symbol.name);
        let variables = symbols.into_iter().filter_map(|it| self.allocation(it));
        let variables = variables.collect();
        Some((self.files[file.0].ptx?, variables))
    }

    pub fn has_managed(&self) -> bool {
        !self.managed.is_empty()
    }

    fn bind_managed(&mut self) {
        for (symbol, pointer) in self.managed.clone() {
            if let Some(allocation) = self.allocation(symbol) {
                // SAFETY: nvcc's code gave us the address of its static pointer for this.
                unsafe { (pointer as *mut u64).write(allocation.address) };
            }
        }
    }

    /// After a reset of the current device, when the variables' memory is gone and they start afresh.
    pub fn reload(&mut self) {
        for file in &mut self.files {
            file.linked.remove(&device::current());
            (file.managed).retain(|_, it| runtime().memory.find(it.address).as_ref() == Some(it));
        }
        self.preferences
            .retain(|(it, _), _| *it != device::current());
        self.bind_managed();
    }

    /// `CUDART_VERSION` of the toolkit that built the program, which shows in its PTX version.
    pub fn toolkit_version(&self) -> Option<i32> {
        let ptx = self.files.iter().find_map(|file| file.ptx)?;
        let version = ptx.split_once(".version ")?.1.lines().next()?;
        let (major, minor) = version.trim().split_once('.')?;
        let (major, minor): (i32, i32) = (major.parse().ok()?, minor.parse().ok()?);
        // CUDA 12.6 had no PTX version of its own.
        let minor = minor + i32::from(major == 8 && minor >= 6);
        Some((major + 4) * 1000 + minor * 10)
    }
}

impl File {
    fn parse(&self) -> Arc<ptx::Module> {
        let Some(text) = self.ptx else {
            unsupported("device code that was built without plain PTX")
        };
        match ptx::parse(text) {
            Ok(module) => Arc::new(module),
            Err(error) => unsupported(&format!("this program's PTX ({error})")),
        }
    }
}

fn symbol(file: Handle, name: *const c_char) -> Symbol {
    // SAFETY: a string literal of nvcc's, in a library that is never unloaded.
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap_or_default();
    Symbol { file, name }
}

pub extern "C" fn register_file(wrapper: &Wrapper) -> Handle {
    lock(&runtime().registry).add(wrapper, Linkage::Alone)
}

pub extern "C" fn register_relocatable_file(announce: extern "C" fn(Handle), wrapper: &Wrapper) {
    let file = lock(&runtime().registry).add(wrapper, Linkage::Relocatable);
    announce(file);
}

pub extern "C" fn register_kernel(file: Handle, host: u64, _: *const c_void, name: *const c_char) {
    let kernels = &mut lock(&runtime().registry).kernels;
    kernels.entry(host).or_insert(symbol(file, name));
}

pub extern "C" fn register_variable(
    file: Handle,
    host: u64,
    _: u64,
    name: *const c_char,
    _is_extern: c_int,
    size: u64,
) {
    let (mut registry, symbol) = (lock(&runtime().registry), symbol(file, name));
    registry.variables.entry(host).or_insert(symbol);
    registry.twins.push((host..host + size, symbol.name));
}

pub extern "C" fn register_managed(file: Handle, pointer: usize, _: u64, name: *const c_char) {
    let managed = &mut lock(&runtime().registry).managed;
    managed.push((symbol(file, name), pointer));
}

/// Called before the host first uses a `__managed__` variable.
pub extern "C" fn initialize_managed() -> c_char {
    lock(&runtime().registry).bind_managed();
    1
}

pub extern "C" fn kernel_handle(handle: Out<u64>, host: u64) -> Code {
    handle.offer(host);
    Code::SUCCESS
}

pub extern "C" fn nothing_to_do() -> c_int {
    0
}
