//! Several cheap functions, each of the last one's result, run as one.
//!
//! A loop over rows is limited by storing its result. A chain works on a strip of warps at a time,
//! and keeps that in vector registers from one link to the next.

mod primitives;
mod strip;

use std::sync::Arc;

use super::function::{Function, Law, Operands};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{Isa, Loop, Vectors};
use primitives::Linked;
use strip::Strip;

/// As many as [`Operands`] has.
pub const MOST_INPUTS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// The result of the link before.
    Previous,
    /// One of the chain's inputs, which are as wide as its result.
    Input(usize),
    Constant(u64),
}

#[derive(Clone)]
pub struct Link {
    /// One that [`can_link`] accepts.
    pub function: Function,
    /// Exactly one is `Previous`. For the first link, that is the chain's first input.
    pub operands: Vec<Operand>,
}

pub fn can_link(function: &Function) -> bool {
    let identity = function.identity;
    identity.is_some_and(|it| u32::primitive(it).is_some() || u64::primitive(it).is_some())
}

pub fn chain(vectors: Vectors, width: Width, inputs: usize, links: Vec<Link>) -> Function {
    let rows = match width {
        Width::Wide => vectors.compile(Chain::<u64>::of(&links)),
        _ => vectors.compile(Chain::<u32>::of(&links)),
    };
    let scalar = move |a, b, c, d| {
        links.iter().fold(a, |previous, link| {
            let value = |index: usize| match link.operands.get(index) {
                Some(&Operand::Input(input)) => [a, b, c, d][input],
                Some(&Operand::Constant(value)) => value,
                _ => previous,
            };
            (link.function.scalar)(value(0), value(1), value(2), 0)
        })
    };
    Function {
        rows,
        scalar: Arc::new(scalar),
        law: Law::Unknown,
        signature: vec![width; inputs + 1].into(),
        name: Some("chain"),
        identity: None,
    }
}

/// A link's operands, as the loop reads them.
struct Places {
    /// The index of the previous result.
    previous: usize,
    /// The rest, in order.
    others: [Operand; 2],
}

struct Chain<W: Linked>(Vec<(W::Primitive, Places)>);

impl<W: Linked> Chain<W> {
    fn of(links: &[Link]) -> Self {
        let step = |Link { function, operands }: &Link| {
            let mut others = operands
                .iter()
                .copied()
                .filter(|&it| it != Operand::Previous);
            let places = Places {
                previous: operands.iter().position(|&it| it == Operand::Previous)?,
                others: std::array::from_fn(|_| others.next().unwrap_or(Operand::Constant(0))),
            };
            Some((W::primitive(function.identity?)?, places))
        };
        let steps: Option<_> = links.iter().map(step).collect();
        Self(steps.expect("each link is as its type says"))
    }
}

impl<W: Linked> Loop<Operands> for Chain<W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, operands: &mut Operands) {
        let mut warps = operands.warps;
        while warps != 0 {
            // SAFETY: the rows are as `Operands` says, and a strip is read whole before it is written.
            unsafe {
                let mut strip = Strip::<I, W>::take(&mut warps, *operands.inputs[0]);
                for (primitive, places) in &self.0 {
                    W::apply(*primitive, places, &mut strip, operands);
                }
                strip.store(operands.result);
            }
        }
    }
}
