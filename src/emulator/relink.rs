//! Puts other PTX in a kernel's place: its build for the debugger, or an edit of it.
//!
//! The new code keeps the old one's `__device__` and `__constant__` variables, and its functions
//! keep their addresses, so that pointers in the launch's memory stay good.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::exec::{Kernel, LinkError, Options, Program};
use super::findings::{bare_name, demangle};
use super::ir::{Symbol, Symbols};
use super::memory::{Allocation, Memory};
use super::ptx::{self, Function, Module, ParseError, Variable};

#[derive(Debug, thiserror::Error)]
pub enum RelinkError {
    #[error("the kernel {0} is not in the code that was compiled")]
    NoKernel(String),
    #[error("the parameters of {0} have changed")]
    Parameters(String),
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Link(#[from] LinkError),
}

pub struct Relinked {
    pub kernel: Kernel,
    /// For each module of its program, the text that it now comes from.
    pub texts: Vec<Option<usize>>,
}

/// `texts` may be all of a program's files. Each module takes the one that is most like it.
pub fn relink(old: &Kernel, texts: &[&str], memory: &Memory) -> Result<Relinked, RelinkError> {
    let ((symbols, id), name) = (old.symbols(), bare_name(old.name()));
    let (wanted, is_linked) = (lasting_name(old.name()), symbols.modules.len() > 1);
    let mut offered = Vec::new();
    for (number, text) in texts.iter().enumerate() {
        if is_linked || text.contains(&name) {
            let module = ptx::parse(text)?;
            offered.push((number, features(&module), module));
        }
    }
    let (mut modules, mut taken) = (symbols.modules.clone(), vec![None; symbols.modules.len()]);
    let others = (0..modules.len()).filter(|&it| it != id.module);
    for place in [id.module].into_iter().chain(others) {
        let own = features(&modules[place]);
        let fits = |it: &HashSet<String>| place != id.module || it.contains(&wanted);
        let likeness = offered.iter().enumerate().filter(|(_, it)| fits(&it.1));
        let likeness = likeness.map(|(index, it)| (it.1.intersection(&own).count(), index));
        if let Some((1.., index)) = likeness.max() {
            let (number, _, mut module) = offered.remove(index);
            keep_addresses(&mut module.functions, &modules[place].functions);
            (modules[place], taken[place]) = (Arc::new(module), Some(number));
        }
    }
    taken[id.module].ok_or_else(|| RelinkError::NoKernel(name.clone()))?;

    let kept: Vec<_> = (0..modules.len())
        .map(|it| variables(symbols, it))
        .collect();
    let memory_of = |module: usize, variable: &Variable| {
        let found = kept[module].get(&lasting_name(&variable.name))?;
        (found.size == variable.size).then(|| found.clone())
    };
    let linked = Symbols::link_keeping(&modules, memory, &memory_of)?;
    let symbol = &modules[id.module].functions[id.index].name;
    let kernel = Program::of(linked, Options::default()).kernel(id.module, symbol);
    match kernel.ok_or_else(|| RelinkError::NoKernel(name.clone()))? {
        kernel if kernel.params() != old.params() => Err(RelinkError::Parameters(name)),
        kernel => Ok(Relinked {
            kernel,
            texts: taken,
        }),
    }
}

/// A name without the parts that nvcc makes from the file's name and contents.
fn lasting_name(symbol: &str) -> String {
    static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"_INTERNAL_[0-9A-Za-z_]*::|^__nv_static_\d+_[0-9A-Za-z_]*_cu_[0-9a-f]*_")
            .expect("a valid pattern")
    });
    PRIVATE.replace_all(&demangle(symbol), "").into_owned()
}

/// What tells one module from another: its names and its files.
fn features(module: &Module) -> HashSet<String> {
    let functions = module.functions.iter().map(|it| &it.name);
    let variables = module.variables.iter().map(|it| &it.name);
    let names = functions.chain(variables.filter(|it| is_users(it)));
    let places = (module.functions.iter()).filter_map(|it| module.sources.locate(it.position?));
    let files = places
        .filter(|it| !it.in_library)
        .map(|it| it.file.to_string());
    names.map(|it| lasting_name(it)).chain(files).collect()
}

/// The compiler numbers its strings and tables afresh in each build.
fn is_users(variable: &str) -> bool {
    !variable.contains('$') && !variable.starts_with("__unnamed") && !variable.starts_with("__T")
}

fn variables(symbols: &Symbols, module: usize) -> HashMap<String, Allocation> {
    let names = symbols.modules[module].variables.iter().map(|it| &it.name);
    let each = names.filter(|it| is_users(it)).filter_map(|name| {
        let Symbol::Allocated(allocation) = symbols.find(module, name)? else {
            return None;
        };
        Some((lasting_name(name), allocation.clone()))
    });
    each.collect()
}

/// Gives each function the index that it had. One that is gone leaves a gap.
fn keep_addresses(functions: &mut Vec<Function>, old: &[Function]) {
    let places = old.iter().enumerate();
    let mut places: HashMap<_, _> = places
        .map(|(at, it)| (lasting_name(&it.name), at))
        .collect();
    let gaps = old.iter().map(|_| Function::default()).collect();
    for function in std::mem::replace(functions, gaps) {
        match places.remove(&lasting_name(&function.name)) {
            Some(place) => functions[place] = function,
            None => functions.push(function),
        }
    }
}
