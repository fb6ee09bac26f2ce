//! Which instructions count as running a line, and which lines have any.
//!
//! An instruction with no line of its own takes that of the one before it in the text, though a
//! thread may come to it from elsewhere. Such an instruction must not count.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use super::model::{DebugCode, DebugError};
use crate::emulator::findings::{SourceLine, users_line};
use crate::emulator::ptx::{self, Function, Instruction, Module, Operand};

/// What is known of one instruction.
#[derive(Clone, Default)]
pub struct Role {
    /// None in a library's code.
    pub at: Option<SourceLine>,
    /// Whether a thread that comes here from another line starts this one.
    pub starts_line: bool,
    /// Whether it jumps back in a loop that is all on one line, which is then run again.
    pub repeats_line: bool,
}

fn targets(instruction: &Instruction) -> &[usize] {
    match instruction.operands.last() {
        Some(Operand::Targets(targets)) => targets,
        _ => &[],
    }
}

fn is_plain_jump(instruction: &Instruction) -> bool {
    instruction.opcode() == "bra" && instruction.guard.is_none()
}

/// Whether no pass may move or drop it.
fn has_effect(instruction: &Instruction) -> bool {
    const OPCODES: [&str; 19] = [
        "ld",
        "st",
        "atom",
        "red",
        "cp",
        "call",
        "ret",
        "exit",
        "trap",
        "bra",
        "brx",
        "bar",
        "barrier",
        "mbarrier",
        "membar",
        "fence",
        "shfl",
        "vote",
        "nanosleep",
    ];
    OPCODES.contains(&instruction.opcode()) && !is_plain_jump(instruction)
}

/// One for each instruction of its body.
pub fn roles(function: &Function, module: &Module) -> Vec<Role> {
    let body = &function.body;
    let locations = body.iter().map(|it| module.sources.locate(it.position?));
    let locations: Vec<_> = locations.collect();
    let role = |it: &Option<_>| Role {
        at: users_line(it.as_ref()),
        ..Role::default()
    };
    let mut roles: Vec<_> = locations.iter().map(role).collect();
    let mut joins = HashSet::<usize>::new();
    for (from, instruction) in body.iter().enumerate() {
        let forward = targets(instruction).iter().filter(|&&to| to > from);
        joins.extend(forward.filter(|&&to| roles[to].at != roles[from].at));
    }
    let (mut has_worked, mut is_inherited, mut lines_with_work) = (false, false, HashSet::new());
    let is_fresh = |index: usize| index == 0 || body[index].position != body[index - 1].position;
    for (index, instruction) in body.iter().enumerate() {
        if is_fresh(index) {
            (has_worked, is_inherited) = (false, false);
        }
        is_inherited |=
            joins.contains(&index) && !is_fresh(index) && (has_worked || returns(body, index));
        // The column of a function's opening, where it stores its parameters, is 0.
        let is_opening = locations[index].as_ref().is_none_or(|it| it.column == 0);
        if has_effect(instruction) && !is_inherited && !is_opening {
            (has_worked, roles[index].starts_line) = (true, roles[index].at.is_some());
            lines_with_work.insert(roles[index].at.clone());
        }
    }
    for (index, instruction) in body.iter().enumerate() {
        let at = &roles[index].at;
        // As `break;` and `return;` do.
        let only_jumps = is_plain_jump(instruction) && !lines_with_work.contains(at);
        let is_inside = |it: &Role| !it.starts_line || it.at == *at;
        let is_loop = |&to: &usize| to <= index && roles[to..index].iter().all(is_inside);
        let (starts, repeats) = (
            at.is_some() && only_jumps && is_fresh(index),
            at.is_some() && targets(instruction).iter().any(is_loop),
        );
        roles[index].starts_line |= starts;
        roles[index].repeats_line = repeats;
    }
    roles
}

/// Whether the code from here leads straight out of the function.
fn returns(body: &[Instruction], from: usize) -> bool {
    let mut rest = body[from..].iter();
    let next = rest.find(|it| it.opcode() == "ret" || !targets(it).is_empty());
    next.is_some_and(|it| it.opcode() == "ret")
}

/// A path as nvcc was given it may have `.` and `..` in it.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    a.file_name() == b.file_name() && (a == b || real(a).is_some_and(|a| Some(a) == real(b)))
}

/// The line that a user means, who may give only the end of its file's path. It must have code.
pub fn find_line(code: &DebugCode, wanted: &SourceLine) -> Result<SourceLine, DebugError> {
    let mut files = BTreeMap::<PathBuf, BTreeSet<u32>>::new();
    for unit in &code.units {
        let module = ptx::parse(&unit.ptx).map_err(|it| DebugError::Refused(it.to_string()))?;
        let all = (module.functions.iter()).flat_map(|function| roles(function, &module));
        for at in all.filter(|it| it.starts_line).filter_map(|it| it.at) {
            files.entry(at.file).or_default().insert(at.line);
        }
    }
    let ending = wanted
        .file
        .components()
        .filter(|it| *it != Component::CurDir);
    let ending: PathBuf = ending.collect();
    let mut found = Vec::from_iter(files.iter().filter(|it| is_same_file(it.0, &wanted.file)));
    if found.is_empty() {
        found.extend(files.iter().filter(|it| it.0.ends_with(&ending)));
    }
    let name = wanted.file.display();
    let listed = |paths: Vec<&PathBuf>| {
        let each = paths.into_iter().map(|it| it.display().to_string());
        each.collect::<Vec<_>>().join(", ")
    };
    let refusal = match found[..] {
        [(file, lines)] if lines.contains(&wanted.line) => {
            let (file, line) = (file.clone(), wanted.line);
            return Ok(SourceLine { file, line });
        }
        [(_, lines)] => {
            let before = lines.range(..wanted.line).next_back();
            let near = before.into_iter().chain(lines.range(wanted.line..).next());
            let near = near.map(|line| format!("{name}:{line}"));
            format!(
                "line {} of {name} has no device code to stop at. Try {}",
                wanted.line,
                near.collect::<Vec<_>>().join(" or ")
            )
        }
        [] if files.is_empty() => "this program has no device code with a source to debug".into(),
        [] => format!(
            "this program has no device code in {name}. It has some in {}",
            listed(files.keys().collect())
        ),
        _ => format!(
            "{name} could be any of {}: give more of its path",
            listed(found.iter().map(|it| it.0).collect())
        ),
    };
    Err(DebugError::Refused(refusal))
}
