//! Which of a kernel's shared accesses ptxas merges into wider ones.
//!
//! These rules are read from the machine code that ptxas 13.0 makes for sm_90. Accesses merge if
//! they have one base and one size of element, and fall in a window of two or four elements whose
//! alignment is proved. A window has at most 16 bytes, and single bytes never merge.
//!
//! - A load takes in later ones that cannot be reached without passing it, unless a shared store, a
//!   barrier, a call or the edge of a loop lies between. Three elements of four are enough.
//! - Stores must fill their window, with no branch and no other shared access between them.

mod alignment;

use std::collections::BTreeMap;

use alignment::{Address, Alignments};

use super::Issue;
use crate::emulator::ir::{
    AccessKind, Addressing, Instruction, Kernel, Operation, Ordering, Routine, Transfer,
};

const WIDEST: i64 = 16;

/// By site.
#[derive(Default)]
pub struct Merges(Vec<Issue>);

/// A shared load or store that may be merged.
struct Candidate {
    site: usize,
    kind: AccessKind,
    address: Address,
    element: i64,
    size: i64,
    /// The later candidates that could move up to this one.
    followers: Vec<usize>,
}

/// The loads that every thread has passed since it last met an obstacle, by their widest window.
type Open = BTreeMap<(Option<u32>, i64, i64), Vec<usize>>;

impl Merges {
    /// `kernel` must be as it was lowered, before any pass.
    pub fn of(kernel: &Kernel) -> Self {
        let mut merges = Self(vec![Issue::AsWritten; kernel.sites.len()]);
        for routine in &kernel.routines {
            merges.merge(&candidates(kernel, routine));
        }
        merges
    }

    #[inline]
    pub fn at(&self, site: usize) -> Issue {
        self.0.get(site).copied().unwrap_or_default()
    }

    fn merge(&mut self, all: &[Candidate]) {
        for leader in all {
            let is_free = |it: &&Candidate| self.0[it.site] == Issue::AsWritten;
            if !is_free(&leader) {
                continue;
            }
            let widths = [4 * leader.element, 2 * leader.element, leader.size];
            let merged = widths.into_iter().find_map(|width| {
                let followers = leader.followers.iter().map(|&it| &all[it]);
                Some((width, leader.fill(width, followers.filter(is_free))?))
            });
            let Some((width, sites)) = merged else {
                continue;
            };
            sites.iter().for_each(|&it| self.0[it] = Issue::Absorbed);
            if width > leader.size {
                self.0[leader.site] = Issue::Widened {
                    before: leader.address.offset.rem_euclid(width) as u8,
                    size: width as u8,
                };
            }
        }
    }
}

impl Candidate {
    fn new(site: usize, transfer: &Transfer, address: Address) -> Self {
        Self {
            site,
            kind: transfer.kind,
            address,
            element: transfer.element.bytes().into(),
            size: transfer.size().into(),
            followers: Vec::new(),
        }
    }

    fn window(&self, width: i64) -> (Option<u32>, i64, i64) {
        let number = self.address.offset.div_euclid(width);
        (self.address.base, self.element, number)
    }

    /// The sites of the followers in its window of this width, if they are worth merging.
    fn fill<'a>(&self, width: i64, others: impl Iterator<Item = &'a Self>) -> Option<Vec<usize>> {
        let is_possible = (self.size..=WIDEST).contains(&width)
            && self.element > 1
            && self.address.zeros >= width.ilog2();
        let bytes = |it: &Self| ((1u32 << it.size) - 1) << it.address.offset.rem_euclid(width);
        let (mut used, mut sites) = (bytes(self), Vec::new());
        for other in others.filter(|it| it.size <= width && it.window(width) == self.window(width))
        {
            used |= bytes(other);
            sites.push(other.site);
        }
        let needed = match self.kind {
            AccessKind::Load => width * 3 / 4,
            _ => width,
        };
        let is_worth_it = !sites.is_empty() && i64::from(used.count_ones()) >= needed;
        (is_worth_it && (is_possible || width == self.size)).then_some(sites)
    }
}

/// What an instruction means to the accesses around it.
enum Role<'a> {
    None,
    Mergeable(&'a Transfer),
    /// Stores do not pass it, though loads do.
    Read,
    Obstacle,
}

fn role<'a>(instruction: &'a Instruction, name: &str) -> Role<'a> {
    let (opcode, modifiers) = name.split_once('.').unwrap_or((name, ""));
    let has = |wanted: &[&str]| modifiers.split('.').any(|it| wanted.contains(&it));
    match &instruction.operation {
        Operation::Transfer(it) => match it.addressing {
            Addressing::Local => Role::None,
            Addressing::Generic if has(&["global", "const", "param"]) => Role::None,
            Addressing::Shared
                if matches!(opcode, "ld" | "st")
                    && it.ordering == Ordering::Weak
                    && instruction.guard.is_none() =>
            {
                Role::Mergeable(it)
            }
            _ if it.kind == AccessKind::Load => Role::Read,
            _ => Role::Obstacle,
        },
        Operation::Fence(..)
        | Operation::Barrier { .. }
        | Operation::Meet(None)
        | Operation::Call(_) => Role::Obstacle,
        // The exact forms of these become calls.
        _ if matches!(opcode, "div" | "rem" | "rcp" | "sqrt")
            && has(&["rn", "rz", "rm", "rp", "s64", "u64"]) =>
        {
            Role::Obstacle
        }
        _ => Role::None,
    }
}

fn candidates(kernel: &Kernel, routine: &Routine) -> Vec<Candidate> {
    let mut alignments = Alignments::of(routine, &kernel.shared.for_launch(0));
    let jumps_back = |block| routine.successors(block).filter(move |&to| to <= block);
    let loop_heads: Vec<_> = (0..routine.blocks.len()).flat_map(jumps_back).collect();
    let mut open_at: Vec<Option<Open>> = vec![None; routine.blocks.len() + 1];
    let mut all: Vec<Candidate> = Vec::new();
    for (number, block) in routine.blocks.iter().enumerate() {
        let (mut loads, mut stores) = (open_at[number].take().unwrap_or_default(), Open::new());
        if loop_heads.contains(&number) {
            loads.clear();
            alignments.forget_variables();
        }
        for instruction in &block.instructions {
            match role(instruction, &kernel.sites[instruction.site].name) {
                Role::None => {}
                Role::Read => stores.clear(),
                Role::Obstacle => (loads, stores) = Default::default(),
                Role::Mergeable(transfer) => {
                    let address = alignments.address(instruction.inputs[0], transfer.offset);
                    let (own, index) = (
                        Candidate::new(instruction.site, transfer, address),
                        all.len(),
                    );
                    let window = own.window(1 << address.zeros.min(WIDEST.ilog2()));
                    let earlier = if transfer.kind == AccessKind::Load {
                        stores.clear();
                        loads.entry(window).or_default()
                    } else {
                        loads.clear();
                        stores.retain(|it, _| *it == window);
                        stores.entry(window).or_default()
                    };
                    earlier.iter().for_each(|&it| all[it].followers.push(index));
                    earlier.push(index);
                    all.push(own);
                }
            }
            alignments.step(instruction);
        }
        if jumps_back(number).next().is_some() {
            loads.clear();
        }
        for next in routine.successors(number) {
            let open = open_at[next].get_or_insert_with(|| loads.clone());
            open.retain(|window, earlier| {
                earlier.retain(|it| loads.get(window).is_some_and(|here| here.contains(it)));
                !earlier.is_empty()
            });
        }
    }
    all
}
