//! What a linker would have refused, at the line that needs the missing definition.
//!
//! A program for the emulator is a shared library with no device link, so both come to light late.

use std::collections::HashSet;
use std::sync::Arc;

use super::runtime;
use crate::emulator::findings::{SourceLine, bare_name, demangle, users_line};
use crate::emulator::ptx::{Function, Linkage, Module, Operand};
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

/// How the names begin that the driver or NVIDIA's device libraries define.
const PROVIDED: [&str; 6] = ["__", "cuda", "nvshmem", "vprintf", "malloc", "free"];

fn undefined<'a>(
    symbol: &str,
    at: Option<SourceLine>,
    mut defined: impl Iterator<Item = &'a str>,
) -> Finding {
    let name = bare_name(symbol);
    let cause = match defined.find(|other| other.contains(&name) && bare_name(other) == name) {
        Some(other) => format!("What the program defines is {}.", demangle(other)),
        None => "No file in this build defines it.".into(),
    };
    let message = format!("undefined reference to {}. {cause}", demangle(symbol));
    Finding::new(FindingKind::LinkFailed, at, message)
}

/// `error` is the dynamic loader's.
pub fn failure_on_host(error: &str) -> Finding {
    let Some((_, symbol)) = error.split_once("undefined symbol: ") else {
        let message = format!("cannot load the program: {error}");
        return Finding::new(FindingKind::LinkFailed, None, message);
    };
    let (tables, program) = (&mut lock(&runtime().symbols).tables, &runtime().library);
    let uses = tables.binary(program).and_then(|it| it.references(symbol));
    let mut lines = (uses.into_iter().flatten()).flat_map(|it| tables.users_functions(program, it));
    let at = lines.next().map(|(_, at)| at);
    let defined = tables
        .binary(program)
        .into_iter()
        .flat_map(|it| &it.functions);
    undefined(symbol, at, defined.map(|it| &*it.name))
}

/// The first name that a kernel can reach and no module defines. `texts` are the modules' PTX.
pub fn undefined_on_device(modules: &[Arc<Module>], texts: &[&str]) -> Option<Finding> {
    let lines = texts.iter().flat_map(|text| text.lines());
    let external = lines.filter(|line| line.starts_with(".extern") && !line.contains(".shared"));
    let mut missing: HashSet<&str> = (external.filter_map(|line| {
        let name = line
            .trim_end_matches(['(', ')', ';'])
            .rsplit([' ', ')'])
            .next()?;
        name.split('[').next()
    }))
    .collect();
    missing.retain(|name| !PROVIDED.iter().any(|start| name.starts_with(start)));
    let functions =
        || (modules.iter()).flat_map(|module| module.functions.iter().map(move |it| (module, it)));
    for module in modules {
        let variables = module
            .variables
            .iter()
            .filter(|it| it.linkage != Linkage::Extern);
        let names = (variables.map(|it| &it.name))
            .chain(module.functions.iter().map(|it| &it.name))
            .chain(module.aliases.iter().map(|(name, _)| name));
        for name in names {
            missing.remove(&**name);
        }
    }
    if missing.is_empty() {
        return None;
    }
    let mut reached: Vec<(&Arc<Module>, &Function)> =
        functions().filter(|(_, it)| it.is_kernel).collect();
    let mut seen = HashSet::new();
    while let Some((module, function)) = reached.pop() {
        for instruction in &function.body {
            for name in instruction.operands.iter().filter_map(symbol_in) {
                if missing.contains(name) {
                    let location = instruction
                        .position
                        .and_then(|it| module.sources.locate(it));
                    let defined = functions().map(|(_, it)| &*it.name);
                    return Some(undefined(name, users_line(location.as_ref()), defined));
                }
                if seen.insert(name) {
                    reached.extend(functions().filter(|(_, it)| it.name == name));
                }
            }
        }
    }
    None
}

fn symbol_in(operand: &Operand) -> Option<&str> {
    match operand {
        Operand::Symbol(name) => Some(name),
        Operand::Offset(base, _) => symbol_in(base),
        _ => None,
    }
}
