//! Which kernels cannot come to some lines.
//!
//! Only a launch's own copy of the program can say that its kernel has a line, and it loads all of
//! the code to do so. One reading of the calls spares most kernels that.

use std::collections::{HashMap, HashSet};

use super::lines::{is_same_file, roles};
use super::model::DebugCode;
use crate::emulator::findings::{SourceLine, bare_name};
use crate::emulator::ptx::{self, Function, Module, Operand};

/// By bare name. A kernel that is not listed may have the lines or not.
pub fn kernels_without(code: &DebugCode, lines: &[SourceLine]) -> HashSet<String> {
    let modules = code.units.iter().map(|unit| ptx::parse(&unit.ptx));
    let modules = modules.collect::<Result<Vec<_>, _>>().unwrap_or_default();
    let (mut users, mut pending) = (HashMap::<&str, Vec<&str>>::new(), Vec::new());
    for module in &modules {
        for function in &module.functions {
            if spans(function, module, lines) || calls_by_pointer(function) {
                pending.push(&*function.name);
            }
            for operand in function.body.iter().flat_map(|it| &it.operands) {
                operand.walk(&mut |operand| {
                    if let Operand::Symbol(name) = operand {
                        users.entry(name).or_default().push(&function.name);
                    }
                });
            }
        }
        for (alias, name) in &module.aliases {
            users.entry(name).or_default().push(alias);
        }
    }
    let mut reaching = HashSet::new();
    while let Some(name) = pending.pop() {
        reaching.insert(name);
        pending.extend(users.remove(name).unwrap_or_default());
    }
    let reaching: HashSet<_> = reaching.into_iter().map(bare_name).collect();
    let functions = modules.iter().flat_map(|it| &it.functions);
    let kernels = functions.filter(|it| it.is_kernel);
    let names = kernels.map(|it| bare_name(&it.name));
    names.filter(|it| !reaching.contains(it)).collect()
}

/// Whether it has code both at or before one of the lines and at or after it.
fn spans(function: &Function, module: &Module, lines: &[SourceLine]) -> bool {
    let mut ranges = HashMap::new();
    for at in roles(function, module).into_iter().filter_map(|it| it.at) {
        let (first, last) = ranges.entry(at.file).or_insert((at.line, at.line));
        (*first, *last) = (at.line.min(*first), at.line.max(*last));
    }
    ranges.iter().any(|(file, &(first, last))| {
        (lines.iter()).any(|at| (first..=last).contains(&at.line) && is_same_file(file, &at.file))
    })
}

fn calls_by_pointer(function: &Function) -> bool {
    let calls = function.body.iter().filter(|it| it.opcode() == "call");
    let mut operands = calls.flat_map(|it| &it.operands);
    operands.any(|it| matches!(it, Operand::Register(_)))
}
