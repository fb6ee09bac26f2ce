//! Counts a line's runs by the source, though the compiler has unrolled its loop.
//!
//! Every copy of a line keeps its number. So its runs are all the stores that its copies made, over
//! the stores that its text makes, and likewise for loads, arithmetic and intrinsics. The compiler
//! drops some of that work but seldom adds any, so the highest count is the best.

use std::collections::{BTreeMap, HashMap};

use super::statements::{Operand, Operations, by_line};
use crate::emulator::findings::source::text_of;
use crate::emulator::ir::{AccessKind, Addressing, Instruction, Kernel, Operation};

#[derive(Clone, Copy)]
enum Work {
    Loads,
    Products,
    Additions,
    Intrinsics,
    Stores,
}

/// Instructions that do one kind of work for one line.
#[derive(Clone)]
pub struct Copies {
    /// Each site, with how much of the work it does.
    sites: Vec<(usize, u64)>,
    /// All of their work, and how many copies of the line that makes.
    work: u64,
    count: u64,
}

impl Copies {
    /// `count` is how often a site ran.
    pub fn runs(&self, count: impl Fn(usize) -> u64) -> u64 {
        let done: u64 = self
            .sites
            .iter()
            .map(|&(site, work)| count(site) * work)
            .sum();
        let [done, count, work] = [done, self.count, self.work].map(u128::from);
        ((done * count + work / 2) / work) as u64
    }
}

#[derive(Default)]
pub struct Unrolling {
    /// For each line that may repeat.
    copies: Vec<Vec<Copies>>,
    /// By site: an index into `copies`.
    lines: HashMap<usize, usize>,
}

impl Unrolling {
    /// `element_bytes` knows the arrays and variables that are in memory.
    pub fn of(kernel: &Kernel, element_bytes: impl Fn(&str) -> Option<u32>) -> Self {
        let mut by_file = BTreeMap::<&str, BTreeMap<u32, Vec<&Instruction>>>::new();
        for instruction in kernel.instructions() {
            let location = kernel.sites[instruction.site].location.as_ref();
            if let Some(at) = location.filter(|it| !it.in_library) {
                let lines = by_file.entry(&at.file).or_default();
                lines.entry(at.line).or_default().push(instruction);
            }
        }
        let mut unrolling = Self::default();
        for (file, lines) in by_file {
            let text = text_of(file.as_ref()).unwrap_or_default();
            let operations = by_line(&text);
            for (number, instructions) in lines {
                let Some(line) = operations.get(&number).filter(|it| it.may_repeat) else {
                    continue;
                };
                let copies = Work::ALL.into_iter().filter_map(|kind| {
                    let share = |it: &&Instruction| Some((it.site, kind.done_by(it, kernel)?));
                    let sites: Vec<_> = instructions.iter().filter_map(share).collect();
                    let widest = sites.iter().map(|it| it.1).max()?;
                    let per_run = kind.per_run(line, widest, &element_bytes)?;
                    let work: u64 = sites.iter().map(|it| it.1).sum();
                    let count = work.div_ceil(per_run);
                    Some(Copies { sites, work, count })
                });
                let index = unrolling.copies.len();
                unrolling.copies.push(copies.collect());
                (unrolling.lines).extend(instructions.iter().map(|it| (it.site, index)));
            }
        }
        unrolling
    }

    /// What to count in place of `site`, so that every copy of its line is counted.
    pub fn copies(&self, site: usize, count: impl Fn(usize) -> u64) -> Copies {
        let alone = Copies {
            sites: vec![(site, 1)],
            work: 1,
            count: 1,
        };
        let others = self
            .lines
            .get(&site)
            .map_or(&[][..], |&it| &self.copies[it]);
        let best = others.iter().max_by_key(|it| it.runs(&count));
        (best.filter(|it| it.runs(&count) > count(site)).cloned()).unwrap_or(alone)
    }
}

impl Work {
    /// Of those that give equal counts, the last is taken.
    const ALL: [Self; 5] = [
        Self::Loads,
        Self::Products,
        Self::Additions,
        Self::Intrinsics,
        Self::Stores,
    ];

    /// Loads and stores count in bytes.
    fn done_by(self, instruction: &Instruction, kernel: &Kernel) -> Option<u64> {
        let name = &*kernel.sites[instruction.site].name;
        let is_real = name.ends_with(".f32") || name.ends_with(".f64");
        match (&instruction.operation, self) {
            (Operation::Transfer(it), _)
                if it.is_argument || it.addressing == Addressing::Local =>
            {
                None
            }
            (Operation::Transfer(it), _) => match (it.kind, self) {
                (AccessKind::Load, Self::Loads) | (AccessKind::Store, Self::Stores) => {
                    Some(it.size().into())
                }
                (AccessKind::Atomic, Self::Intrinsics) => Some(1),
                _ => None,
            },
            (Operation::Barrier { .. } | Operation::Meet(_), Self::Intrinsics) => Some(1),
            (Operation::Compute(function), _) if is_real && function.name.is_none() => {
                match (name.split('.').next()?, self) {
                    ("add" | "sub" | "fma", Self::Additions) => Some(1),
                    ("mul" | "div" | "rcp" | "fma", Self::Products) => Some(1),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// How much of it one run of a line does, if the text says. `widest` is the line's widest access.
    fn per_run(
        self,
        line: &Operations,
        widest: u64,
        element_bytes: impl Fn(&str) -> Option<u32>,
    ) -> Option<u64> {
        let bytes = |operand: &Operand| match operand {
            Operand::Element(name) => element_bytes(name).map_or(widest, u64::from),
            Operand::Part => widest,
            Operand::Variable(name) => element_bytes(name).map_or(0, u64::from),
        };
        let per_run = match self {
            Self::Stores => line.writes.iter().map(bytes).sum(),
            Self::Intrinsics => line.intrinsics.into(),
            _ if line.tests_memory => 0,
            Self::Loads => line.reads.iter().map(bytes).sum(),
            _ if line.hides_arithmetic => 0,
            Self::Additions => line.additions.into(),
            // A product is often moved to the line that adds it.
            Self::Products if line.additions > 0 => 0,
            Self::Products => line.products.into(),
        };
        (per_run > 0).then_some(per_run)
    }
}
