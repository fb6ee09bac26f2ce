//! Where a kernel's pointers come from, which tells before it runs what it cannot race on.

use std::collections::HashSet;

use super::footprint::Use;
use crate::emulator::exec::{AccessKind, Launch};
use crate::emulator::ir::{self, Addressing, Instruction, Invariant, Operation, Ordering, Routine};
use crate::emulator::memory::Allocation;
use crate::emulator::ptx::Width;

/// A bit for each root that a value may have been worked out from.
type Roots = u128;
/// It was loaded, or comes from a root that there was no bit left for.
const ANYWHERE: Roots = 1 << 127;
/// It depends on what memory holds.
const DATA: Roots = 1 << 126;
const SPACES: [u64; 3] = [ir::SHARED_BASE, ir::LOCAL_BASE, ir::PARAM_BASE];

/// A kind of instruction that may use global memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reference {
    how: Use,
    kind: AccessKind,
    roots: Roots,
}

#[derive(Default)]
pub struct Origins {
    /// The arguments and constants that are wide enough to be addresses.
    roots: Vec<Invariant>,
    references: HashSet<Reference>,
    has_barrier: bool,
    has_fence: bool,
    texture_sites: Vec<usize>,
}

impl Origins {
    pub fn of(kernel: &ir::Kernel) -> Self {
        let has_barrier =
            (kernel.instructions()).any(|it| matches!(it.operation, Operation::Barrier { .. }));
        let has_fence = kernel.instructions().any(|it| match &it.operation {
            Operation::Transfer(access) => {
                matches!(access.ordering, Ordering::Release | Ordering::AcqRel)
            }
            other => matches!(other, Operation::Fence(..)),
        });
        let mut origins = Self {
            has_barrier,
            has_fence,
            texture_sites: (kernel.instructions())
                .filter(|it| matches!(it.operation, Operation::Sample(_)))
                .map(|it| it.site)
                .collect(),
            ..Self::default()
        };
        kernel.routines.iter().for_each(|it| origins.follow(it));
        origins
    }

    fn root(&mut self, invariant: Invariant) -> Roots {
        match invariant {
            _ if invariant.may_be_address() => {}
            Invariant::GridWorkspace(_) => return ANYWHERE,
            _ => return 0,
        }
        if !self.roots.contains(&invariant) && self.roots.len() < DATA.ilog2() as usize {
            self.roots.push(invariant);
        }
        (self.roots.iter().position(|it| *it == invariant)).map_or(ANYWHERE, |it| 1 << it)
    }

    fn follow(&mut self, routine: &Routine) {
        let mut entry = vec![0; routine.registers.len()];
        for &(register, invariant) in routine
            .invariants
            .iter()
            .filter(|it| it.0.width == Width::Wide)
        {
            entry[register.number()] = self.root(invariant);
        }
        routine.prologue.iter().for_each(|it| step(it, &mut entry));
        let mut starts = vec![None; routine.blocks.len()];
        let mut arrivals = vec![(0, entry)];
        while let Some((number, mut state)) = arrivals.pop() {
            let Some(start) = starts.get_mut(number) else {
                continue;
            };
            (state.iter_mut().zip(start.iter().flatten())).for_each(|(it, known)| *it |= known);
            if start
                .replace(state.clone())
                .is_some_and(|known| known == state)
            {
                continue;
            }
            routine.blocks[number]
                .instructions
                .iter()
                .for_each(|it| step(it, &mut state));
            arrivals.extend(routine.successors(number).map(|next| (next, state.clone())));
            // The earliest block goes first, so that most are visited once for each way in.
            arrivals.sort_by_key(|it| std::cmp::Reverse(it.0));
        }
        for (block, mut state) in routine
            .blocks
            .iter()
            .zip(starts)
            .filter_map(|(a, b)| Some((a, b?)))
        {
            for instruction in &block.instructions {
                if let Some((kind, ordering)) = global_access(&instruction.operation) {
                    self.references.insert(Reference {
                        how: Use::of(kind, ordering),
                        kind,
                        roots: state[instruction.inputs[0].number()],
                    });
                }
                step(instruction, &mut state);
            }
        }
    }

    pub fn for_launch(&self, launch: &Launch) -> Intentions {
        let address = |root: &Invariant| match *root {
            Invariant::Argument { offset, .. } => {
                let bytes = launch
                    .params
                    .get(offset as usize..)
                    .and_then(|it| it.first_chunk());
                bytes.map_or(0, |it| u64::from_le_bytes(*it))
            }
            Invariant::Constant(value) => value,
            _ => 0,
        };
        let (mut targets, mut pointers) = (Vec::new(), 0);
        for (address, bit) in self.roots.iter().map(address).zip((0..).map(|it| 1 << it)) {
            if SPACES.contains(&(address >> 32 << 32)) {
                pointers |= bit;
            } else if let Ok(object) = launch.memory.objects().get(address) {
                pointers |= bit;
                let levels = object.levels().iter();
                targets
                    .extend(levels.filter_map(|it| Some((launch.memory.find(it.address)?, bit))));
            } else if let Some(allocation) = launch.memory.nearest(address) {
                pointers |= bit;
                targets.push((allocation, bit));
            }
        }
        let references = self.references.iter().map(|&it| match it.roots & pointers {
            0 => Reference {
                roots: it.roots | ANYWHERE,
                ..it
            },
            _ => it,
        });
        Intentions {
            has_barrier: self.has_barrier,
            has_fence: self.has_fence,
            texture_sites: self.texture_sites.clone(),
            references: references.collect(),
            targets,
        }
    }
}

/// Its first input leads to the memory: an address, or a texture's handle.
fn global_access(operation: &Operation) -> Option<(AccessKind, Ordering)> {
    match operation {
        Operation::Transfer(it) if it.addressing == Addressing::Generic && !it.is_argument => {
            Some((it.kind, it.ordering))
        }
        Operation::Sample(_) => Some((AccessKind::Load, Ordering::Weak)),
        _ => None,
    }
}

fn step(instruction: &Instruction, state: &mut [Roots]) {
    let inputs = instruction
        .inputs
        .iter()
        .fold(0, |all, it| all | state[it.number()]);
    for result in &instruction.results {
        let roots = match (&instruction.operation, result.width) {
            (Operation::Transfer(_), Width::Wide) => ANYWHERE | DATA,
            (Operation::Transfer(_) | Operation::Sample(_), _) => DATA,
            (_, Width::Predicate) => inputs & DATA,
            _ => inputs,
        };
        let kept = instruction.guard.map_or(0, |_| state[result.number()]);
        state[result.number()] = roots | kept;
    }
}

/// What one launch may do to each allocation.
pub struct Intentions {
    pub has_barrier: bool,
    /// Or a release.
    pub has_fence: bool,
    /// Those that read through a texture.
    pub texture_sites: Vec<usize>,
    references: Vec<Reference>,
    /// An allocation, and a root that points into it.
    targets: Vec<(Allocation, Roots)>,
}

impl Intentions {
    fn references(
        &self,
        allocation: &Allocation,
        more: Roots,
    ) -> impl Iterator<Item = &Reference> + Clone {
        let own = self.targets.iter().filter(|it| it.0.id == allocation.id);
        let roots = own.fold(more, |all, it| all | it.1);
        self.references
            .iter()
            .filter(move |it| it.roots & roots != 0)
    }

    pub fn may(&self, allocation: &Allocation, how: Use) -> bool {
        self.references(allocation, ANYWHERE)
            .any(|it| it.how == how)
    }

    pub fn may_race_on(&self, allocation: &Allocation) -> bool {
        let uses = Use::ALL.into_iter().filter(|&it| self.may(allocation, it));
        uses.clone()
            .any(|a| uses.clone().any(|b| a.conflicts_with(b)))
    }

    pub fn may_store_to(&self, allocation: &Allocation) -> bool {
        self.references(allocation, ANYWHERE)
            .any(|it| it.kind == AccessKind::Store)
    }

    /// The allocations that atomics update. None unless each allocation has one kind of access,
    /// so that with those put back, a second run reads what the first did.
    pub fn updated_if_repeatable(&self) -> Option<Vec<&Allocation>> {
        let mut writes = self.references.iter().filter(|it| it.how.writes());
        if writes.any(|it| it.roots & ANYWHERE != 0) {
            return None;
        }
        let mut updated = Vec::new();
        for (allocation, _) in &self.targets {
            let mut kinds = (self.references(allocation, ANYWHERE)).map(|it| (it.kind, it.how));
            let first = kinds.next();
            if kinds.any(|it| Some(it) != first) {
                return None;
            }
            match first {
                Some((AccessKind::Atomic, _)) => updated.push(allocation),
                Some((AccessKind::Store, Use::StrongWrite)) => return None,
                _ => {}
            }
        }
        Some(updated)
    }

    /// Whether data decides which of its elements are written, as in a compaction.
    pub fn scatters_to(&self, allocation: &Allocation) -> bool {
        self.references(allocation, 0)
            .any(|it| it.how.writes() && it.roots & DATA != 0)
    }
}
