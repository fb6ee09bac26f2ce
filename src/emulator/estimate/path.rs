//! The chain of dependences that a warp waits through, from how often each basic block ran.
//!
//! ptxas orders a basic block's instructions as their dependences allow, so its independent loads
//! wait together. A warp does not run ahead past a branch, but stalls only where it uses a result.

use super::classes::{Cost, UNROLLING};
use super::work::Chain;
use crate::emulator::ir::{AccessKind, BasicBlock, Instruction, Kernel, Operation, Routine, Space};

/// A warp issues an instruction about this often.
const ISSUE_CYCLES: f64 = 1.6;

const RETRY_CYCLES: f64 = 70.;

/// What is known of a PTX instruction once the launch has run.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub cost: Cost,
    /// How often the mean block ran it.
    pub turns: f64,
    pub space: Option<Space>,
    /// The share of its requests that the L1 cache could not serve.
    pub miss_rate: f64,
    /// The passes of a request, past the first.
    pub replays: f64,
    /// The turns of a loop round a compare-and-swap.
    pub retries: f64,
    /// Whether it reads what the kernel does not write.
    pub is_read_only: bool,
}

/// A moment, as the waits that lead up to it.
type Moment = Chain;

fn later(a: Moment, b: Moment) -> Moment {
    if b.cycles() > a.cycles() { b } else { a }
}

struct Timeline<'a> {
    facts: &'a [Facts],
    now: Moment,
    /// When each register has its value.
    ready: Vec<Moment>,
    /// When the last result that anything waits for arrives.
    all_ready: Moment,
}

pub fn chain(kernel: &Kernel, facts: &[Facts]) -> Chain {
    let mut sum = Chain::default();
    for routine in &kernel.routines {
        add_routine(routine, facts, &mut sum);
    }
    sum
}

fn add_routine(routine: &Routine, facts: &[Facts], sum: &mut Chain) {
    let turns =
        |block: &BasicBlock| (block.sites.clone().map(|site| facts[site].turns)).fold(0., f64::max);
    let mut timeline = Timeline {
        facts,
        now: Moment::default(),
        ready: vec![Moment::default(); routine.registers.len()],
        all_ready: Moment::default(),
    };
    let mut is_used = vec![false; routine.registers.len()];
    (routine.instructions().flat_map(Instruction::uses)).for_each(|it| is_used[it.number()] = true);
    let blocks = routine.blocks.iter().enumerate();
    let mut ran = blocks.filter(|it| turns(it.1) > 0.).peekable();
    let mut entries = 0.;
    while let Some((number, block)) = ran.next() {
        let start = timeline.now;
        let loops = routine.successors(number).any(|next| next <= number);
        let is_unrolled = block
            .instructions
            .last()
            .is_some_and(|it| facts[it.site].cost.is_unrolled);
        let copies = if is_unrolled && turns(block) >= UNROLLING as f64 * entries {
            UNROLLING
        } else {
            1
        };
        entries = if loops { entries } else { turns(block) };
        timeline.run(block, copies, &is_used);
        // A wait must not be charged to code that runs more often than the load did.
        if loops
            || ran
                .peek()
                .is_some_and(|it| turns(it.1) > 1.5 * turns(block))
        {
            timeline.now = later(timeline.now, timeline.all_ready);
        }
        let times = turns(block) / copies as f64;
        sum.add(&timeline.now, times);
        sum.add(&start, -times);
    }
}

impl Timeline<'_> {
    fn run(&mut self, block: &BasicBlock, copies: usize, is_used: &[bool]) {
        // Nothing moves up past a barrier, nor a load past a store to its space.
        let (mut floor, mut stored) = (self.now, [self.now; 2]);
        let (mut last_issue, mut issuing) = (self.now, self.now);
        let mut branches = 0.;
        let mut all = (0..copies).flat_map(|_| &block.instructions).peekable();
        while let Some(instruction) = all.next() {
            let facts = &self.facts[instruction.site];
            let inputs = instruction.uses().map(|it| self.ready[it.number()]);
            let mut start = inputs.fold(floor, later);
            let mut wait = Chain::default();
            // One PTX instruction may have become several.
            if matches!(instruction.operation, Operation::Meet(_))
                || all.peek().is_none_or(|it| it.site != instruction.site)
            {
                wait.arithmetic_cycles = facts.cost.cycles;
                issuing.arithmetic_cycles += ISSUE_CYCLES * facts.cost.pipes.issued + facts.replays;
            }
            match &instruction.operation {
                Operation::Transfer(transfer) if !transfer.is_argument => {
                    let stored = &mut stored[usize::from(facts.space == Some(Space::Shared))];
                    if !facts.is_read_only {
                        start = later(start, *stored);
                    }
                    if transfer.kind != AccessKind::Load {
                        *stored = start;
                    }
                    wait.arithmetic_cycles += 2. * facts.replays;
                    issuing.arithmetic_cycles += RETRY_CYCLES * facts.retries;
                    match facts.space {
                        Some(Space::Shared | Space::Constant) => wait.shared_loads = 1.,
                        Some(Space::Param) => {}
                        _ => {
                            (wait.l1_misses, wait.l1_hits) = (facts.miss_rate, 1. - facts.miss_rate)
                        }
                    }
                }
                Operation::Sample(_) => {
                    (wait.l1_misses, wait.l1_hits) = (facts.miss_rate, 1. - facts.miss_rate)
                }
                Operation::Barrier { .. } | Operation::Fence(..) | Operation::Call(_) => {
                    start = later(start, later(last_issue, issuing));
                    start.barriers += facts.cost.pipes.barriers;
                    start.add(&wait, 1.);
                    (floor, issuing) = (start, start);
                }
                Operation::Jump(_) | Operation::Switch(_) if instruction.uses().count() > 0 => {
                    branches = 1.;
                }
                _ => {}
            }
            last_issue = later(last_issue, start);
            start.add(&wait, 1.);
            if facts.cost.branches {
                floor = later(floor, start);
            }
            for result in instruction.results.iter().filter(|it| is_used[it.number()]) {
                self.ready[result.number()] = start;
                self.all_ready = later(self.all_ready, start);
            }
        }
        self.now = later(last_issue, issuing);
        self.now.branches += branches;
    }
}
