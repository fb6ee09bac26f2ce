//! In an exercise, `volatile` and its kin excuse a race only where a thread waits on a flag.
//!
//! Other such accesses become plain ones, which the checks then judge as they do any.

use std::collections::HashSet;

use super::{Function, Instruction, Module, Operand};

/// A module that has a kernel of this name asks for the rule.
const MARK: &str = "warpdeck_volatile_is_plain";
/// The modifiers that make an access strong, but order nothing else.
const UNORDERED: [&str; 4] = ["volatile", "relaxed", "cv", "mmio"];
const ORDERED: [&str; 3] = ["acquire", "release", "acq_rel"];
/// With an operand of 0, such an atomic is only a load.
const NEUTRAL_WITH_ZERO: [&str; 3] = ["add", "or", "xor"];
const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

pub fn make_plain_if_asked(module: &mut Module) {
    if !module.functions.iter().any(|it| it.name == MARK) {
        return;
    }
    let polls = Vec::from_iter(module.functions.iter().map(polling_reads));
    // A flag may be raised in another function than the one that waits for it.
    let has_flags = polls.iter().any(|it| !it.is_empty());
    for (function, polls) in module.functions.iter_mut().zip(polls) {
        for (index, instruction) in function.body.iter_mut().enumerate() {
            let has = |word: &&str| instruction.name.split('.').any(|it| it == *word);
            let only_reads = NEUTRAL_WITH_ZERO.iter().any(has) && !ORDERED.iter().any(has);
            match (instruction.opcode(), &instruction.operands[..]) {
                _ if polls.contains(&index) => {}
                ("ld", _) if is_unordered(instruction) => rename(instruction, "ld"),
                ("st", _)
                    if (is_unordered(instruction) || ORDERED.iter().any(has)) && !has_flags =>
                {
                    rename(instruction, "st")
                }
                ("atom", [_, _, old, new]) if has(&"cas") && old == new && !has_flags => {
                    instruction.operands.truncate(2);
                    rename(instruction, "ld");
                }
                (
                    "atom",
                    [
                        _,
                        _,
                        Operand::Integer(0) | Operand::Single(0) | Operand::Double(0),
                    ],
                ) if only_reads && !has_flags => {
                    instruction.operands.pop();
                    rename(instruction, "ld");
                }
                _ => {}
            }
        }
    }
}

fn is_unordered(instruction: &Instruction) -> bool {
    instruction
        .name
        .split('.')
        .any(|it| UNORDERED.contains(&it))
}

fn rename(instruction: &mut Instruction, opcode: &str) {
    let dropped = [
        &UNORDERED[..],
        &ORDERED,
        &SCOPES,
        &NEUTRAL_WITH_ZERO,
        &["cas"],
    ]
    .concat();
    let kept = instruction
        .name
        .split('.')
        .skip(1)
        .filter(|it| !dropped.contains(it));
    instruction.name = Vec::from_iter(std::iter::once(opcode).chain(kept)).join(".");
}

fn registers(operand: &Operand) -> HashSet<usize> {
    let mut found = HashSet::new();
    operand.walk(&mut |it| {
        if let Operand::Register(register) = it {
            found.insert(*register);
        }
    });
    found
}

/// The operand that it writes, and those that it reads.
fn split(instruction: &Instruction) -> (Option<&Operand>, &[Operand]) {
    match (instruction.opcode(), instruction.operands.split_first()) {
        ("st" | "red" | "bra" | "brx" | "bar" | "barrier", _) | (_, None) => {
            (None, &instruction.operands)
        }
        (_, Some((result, sources))) => (Some(result), sources),
    }
}

fn target(instruction: &Instruction) -> Option<usize> {
    match instruction.operands.first()? {
        Operand::Targets(targets) if instruction.opcode() == "bra" => targets.first().copied(),
        _ => None,
    }
}

/// The strong reads whose values decide whether a loop that has one goes round again.
fn polling_reads(function: &Function) -> HashSet<usize> {
    let body = &function.body;
    let is_strong_read = |it: &Instruction| match it.opcode() {
        "ld" => is_unordered(it) || it.name.contains(".acquire"),
        other => other == "atom",
    };
    let mut polls = HashSet::new();
    for (end, branch) in body.iter().enumerate() {
        let Some(span) = target(branch).filter(|it| *it <= end).map(|it| it..=end) else {
            continue;
        };
        if !body[span.clone()].iter().any(is_strong_read) {
            continue;
        }
        let leaves = |it: &&Instruction| target(it).is_some_and(|to| !span.contains(&to));
        let exits = body[span.clone()].iter().filter(leaves).chain([branch]);
        let deciding = sources_of(
            exits.flat_map(|it| &it.guard).flat_map(registers).collect(),
            body,
        );
        let decides = |it: &usize| {
            let result = split(&body[*it]).0.filter(|_| is_strong_read(&body[*it]));
            result.is_some_and(|it| !registers(it).is_disjoint(&deciding))
        };
        if span.clone().any(|it| decides(&it)) {
            // The compiler may have put the first read before the loop.
            polls.extend((0..body.len()).filter(decides));
        }
    }
    polls
}

/// These registers, and all that they are computed from without passing through memory.
fn sources_of(mut found: HashSet<usize>, body: &[Instruction]) -> HashSet<usize> {
    loop {
        let count = found.len();
        for instruction in body.iter().rev() {
            let (result, sources) = split(instruction);
            if result.is_some_and(|it| !registers(it).is_disjoint(&found))
                && !matches!(instruction.opcode(), "ld" | "atom")
            {
                found.extend(sources.iter().flat_map(registers));
            }
        }
        if found.len() == count {
            return found;
        }
    }
}
