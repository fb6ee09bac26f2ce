//! Orders a function's basic blocks so that running the earliest path first reconverges a warp.
//!
//! Every block comes after all that lead to it, but for a loop's jump back. A loop's blocks stand
//! together and jump back from one place, so its lanes meet in each turn and after the last.

use std::ops::Range;

use crate::emulator::ir::{self, Instruction, Operation};

struct BasicBlock {
    /// Indexes into the PTX.
    instructions: Range<usize>,
    /// Where its last instruction may branch to, and where it may fall through to.
    targets: Vec<usize>,
    next: Option<usize>,
}

impl BasicBlock {
    fn successors(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().copied().chain(self.next)
    }
}

struct Layout {
    blocks: Vec<BasicBlock>,
    /// The blocks that can be reached, the entry first.
    order: Vec<usize>,
}

/// `body` has what each PTX instruction became, and its jumps name PTX instructions.
pub fn arrange(mut body: Vec<Vec<Instruction>>, first_site: usize) -> Vec<ir::BasicBlock> {
    let Layout { blocks, order } = Layout::new(&body);
    let (mut arranged, mut places) = (Vec::<ir::BasicBlock>::new(), vec![0; blocks.len()]);
    let mut site = first_site;
    for (place, &number) in order.iter().enumerate() {
        let (block, range) = (&blocks[number], blocks[number].instructions.clone());
        let sites = first_site + range.start..first_site + range.end;
        let parts = body[range].iter_mut().flat_map(std::mem::take);
        let mut instructions: Vec<_> = parts.collect();
        if let Some(last) = instructions.last_mut() {
            last.operation.targets_mut().copy_from_slice(&block.targets);
        }
        site = sites.clone().last().unwrap_or(site);
        places[number] = arranged.len();
        arranged.push(ir::BasicBlock {
            instructions,
            sites,
        });
        if let Some(next) = block.next.filter(|next| order.get(place + 1) != Some(next)) {
            let jump = Instruction {
                guard: None,
                operation: Operation::Jump(next),
                results: Vec::new(),
                inputs: Vec::new(),
                site,
            };
            arranged.push(ir::BasicBlock {
                instructions: vec![jump],
                sites: 0..0,
            });
        }
    }
    let lasts = arranged
        .iter_mut()
        .filter_map(|it| it.instructions.last_mut());
    for target in lasts.flat_map(|last| last.operation.targets_mut()) {
        *target = places[*target];
    }
    arranged
}

impl Layout {
    fn new(body: &[Vec<Instruction>]) -> Self {
        let mut blocks = split(body);
        let mut order = reverse_postorder(&blocks);
        let mut rank = vec![usize::MAX; blocks.len()];
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (place, &block) in order.iter().enumerate() {
            rank[block] = place;
            blocks[block]
                .successors()
                .for_each(|next| predecessors[next].push(block));
        }
        // A block sorts by the heads of the loops around it, outermost first, and then by itself.
        let mut keys = vec![Vec::new(); blocks.len()];
        for head in order.clone() {
            let jumps_back = predecessors[head]
                .iter()
                .filter(|&&from| rank[from] >= rank[head]);
            let jumps_back: Vec<usize> = jumps_back.copied().collect();
            keys[head].push(rank[head]);
            let mut pending = jumps_back.clone();
            while let Some(member) = pending.pop() {
                if rank[member] > rank[head] && keys[member].last() != Some(&rank[head]) {
                    keys[member].push(rank[head]);
                    pending.extend(&predecessors[member]);
                }
            }
            if jumps_back.len() > 1 {
                order.push(add_latch(&mut blocks, head, &jumps_back));
                keys.push([&keys[head][..], &[usize::MAX]].concat());
            }
        }
        order.sort_by_key(|&block| &keys[block]);
        Self { blocks, order }
    }
}

/// Makes all of a loop's jumps back go through one new block, and returns that.
fn add_latch(blocks: &mut Vec<BasicBlock>, head: usize, jumps_back: &[usize]) -> usize {
    let latch = blocks.len();
    for &from in jumps_back {
        let block = &mut blocks[from];
        let edges = block.targets.iter_mut().chain(&mut block.next);
        edges
            .filter(|edge| **edge == head)
            .for_each(|edge| *edge = latch);
    }
    blocks.push(BasicBlock {
        instructions: 0..0,
        targets: Vec::new(),
        next: Some(head),
    });
    latch
}

fn split(body: &[Vec<Instruction>]) -> Vec<BasicBlock> {
    let mut starts = vec![0, body.len()];
    for (index, lowered) in body.iter().enumerate() {
        if let Some(last) = lowered.last().filter(|it| it.operation.ends_block()) {
            starts.push(index + 1);
            starts.extend(last.operation.targets());
        }
    }
    starts.sort_unstable();
    starts.dedup();
    let block_at = |index: usize| starts.partition_point(|&start| start < index);
    let blocks = starts.windows(2).map(|ends| {
        let last = body[ends[1] - 1].last();
        let targets = last.map_or(&[][..], |last| last.operation.targets());
        BasicBlock {
            instructions: ends[0]..ends[1],
            targets: targets.iter().map(|&target| block_at(target)).collect(),
            next: (last.is_none_or(Instruction::falls_through)).then(|| block_at(ends[1])),
        }
    });
    blocks.collect()
}

/// Visits a block's fall-through last, which puts it next wherever it can be.
fn reverse_postorder(blocks: &[BasicBlock]) -> Vec<usize> {
    let mut seen = vec![false; blocks.len()];
    let mut stack = vec![(0, blocks[0].successors())];
    let mut order = Vec::new();
    seen[0] = true;
    while let Some((block, successors)) = stack.last_mut() {
        if let Some(next) = successors.find(|&next| !seen[next]) {
            seen[next] = true;
            stack.push((next, blocks[next].successors()));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order.reverse();
    order
}
