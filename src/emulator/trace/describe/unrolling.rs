//! Counts a statement's runs by the source, though the compiler has unrolled its loop.
//!
//! Every copy of a statement keeps its place in the source. So its runs are all the stores that its
//! copies made, over the stores that its text makes, and likewise for loads, arithmetic and
//! intrinsics. The compiler drops some of that work but adds none, so the highest count is the best.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::statements::{Operand, Statement, statements};
use crate::emulator::findings::source::TEXTS;
use crate::emulator::ir::{AccessKind, Addressing, Instruction, Kernel, Operation};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Loads,
    Arithmetic,
    Intrinsics,
    Stores,
}

/// Instructions that do one kind of work for one statement.
#[derive(Clone)]
pub struct Copies {
    /// Each site, with how much of the work it does.
    sites: Vec<(usize, u64)>,
    per_run: u64,
}

impl Copies {
    /// `count` is how often a site ran.
    pub fn runs(&self, count: impl Fn(usize) -> u64) -> u64 {
        let work = self.sites.iter().map(|&(site, work)| count(site) * work);
        (work.sum::<u64>() + self.per_run / 2) / self.per_run
    }
}

#[derive(Default)]
pub struct Unrolling {
    /// For each statement that has any.
    copies: Vec<Vec<Copies>>,
    /// By site: the statement to count it by.
    statements: HashMap<usize, usize>,
}

impl Unrolling {
    /// `element_bytes` knows the arrays and variables that are in memory.
    pub fn of(kernel: &Kernel, element_bytes: impl Fn(&str) -> Option<u32>) -> Self {
        let mut by_file = BTreeMap::<&str, Vec<_>>::new();
        for (site, it) in kernel.sites.iter().enumerate() {
            if let Some(at) = it.location.as_ref().filter(|it| !it.in_library) {
                let sites = by_file.entry(&at.file).or_default();
                sites.push((site, (at.line, at.column)));
            }
        }
        let each = kernel
            .instructions()
            .filter_map(|it| Some((it.site, work(it, kernel)?)));
        let work: HashMap<_, _> = each.collect();
        let mut unrolling = Self::default();
        for (file, sites) in by_file {
            let text = text_of(file.as_ref()).unwrap_or_default();
            let all = statements(&text);
            let holder = |place| all.partition_point(|it| it.start <= place).checked_sub(1);
            let mut groups = BTreeMap::<usize, BTreeMap<Work, Vec<_>>>::new();
            for &(site, place) in &sites {
                if let Some((statement, &(kind, amount))) = holder(place).zip(work.get(&site)) {
                    let kinds = groups.entry(statement).or_default();
                    kinds.entry(kind).or_default().push((site, amount));
                }
            }
            let (mut by_statement, mut by_line) = (HashMap::new(), HashMap::new());
            for (number, kinds) in groups.into_iter().filter(|(it, _)| all[*it].may_repeat) {
                let copies = |(kind, sites)| copies(&all[number], kind, sites, &element_bytes);
                by_statement.insert(number, unrolling.copies.len());
                by_line.insert(all[number].start.0, unrolling.copies.len());
                (unrolling.copies).push(kinds.into_iter().filter_map(copies).collect());
            }
            // A loop's heading goes by its body, if that is on the same line.
            for (site, place) in sites {
                let own = holder(place).and_then(|it| by_statement.get(&it));
                (unrolling.statements).extend(own.or(by_line.get(&place.0)).map(|&it| (site, it)));
            }
        }
        unrolling
    }

    /// What to count in place of `site`, so that every copy of its statement is counted.
    pub fn copies(&self, site: usize, count: impl Fn(usize) -> u64) -> Copies {
        let alone = Copies {
            sites: vec![(site, 1)],
            per_run: 1,
        };
        let others = self
            .statements
            .get(&site)
            .map_or(&[][..], |&it| &self.copies[it]);
        let best = others.iter().max_by_key(|it| it.runs(&count));
        (best.filter(|it| it.runs(&count) > count(site)).cloned()).unwrap_or(alone)
    }
}

fn text_of(file: &Path) -> Option<String> {
    match TEXTS.get().into_iter().flatten().find(|it| it.0 == file) {
        Some((_, text)) => Some(text.clone()),
        None => Some(String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned()),
    }
}

/// Loads and stores count in bytes.
fn work(instruction: &Instruction, kernel: &Kernel) -> Option<(Work, u64)> {
    let name = &*kernel.sites[instruction.site].name;
    match &instruction.operation {
        Operation::Transfer(it) if it.is_argument || it.addressing == Addressing::Local => None,
        Operation::Transfer(it) => Some(match it.kind {
            AccessKind::Load => (Work::Loads, it.size().into()),
            AccessKind::Store => (Work::Stores, it.size().into()),
            AccessKind::Atomic => (Work::Intrinsics, 1),
        }),
        Operation::Barrier { .. } | Operation::Meet(_) => Some((Work::Intrinsics, 1)),
        _ if name.ends_with(".f32") || name.ends_with(".f64") => match name.split('.').next()? {
            "add" | "sub" | "mul" | "div" | "rcp" => Some((Work::Arithmetic, 1)),
            "fma" | "mad" => Some((Work::Arithmetic, 2)),
            _ => None,
        },
        _ => None,
    }
}

/// None unless the sites make a whole number of copies of what the statement does.
fn copies(
    statement: &Statement,
    kind: Work,
    sites: Vec<(usize, u64)>,
    element_bytes: impl Fn(&str) -> Option<u32>,
) -> Option<Copies> {
    let widest = sites.iter().map(|it| it.1).max()?;
    let bytes = |operand: &Operand| match *operand {
        Operand::Element(name) => element_bytes(name).map_or(widest, u64::from),
        Operand::Part => widest,
        Operand::Variable(name) => element_bytes(name).map_or(0, u64::from),
    };
    let per_run = match kind {
        Work::Loads => statement.reads.iter().map(bytes).sum(),
        Work::Stores => statement.writes.iter().map(bytes).sum(),
        Work::Arithmetic => statement.operators?.into(),
        Work::Intrinsics => statement.intrinsics.into(),
    };
    let all: u64 = sites.iter().map(|it| it.1).sum();
    all.is_multiple_of(per_run)
        .then_some(Copies { sites, per_run })
}
