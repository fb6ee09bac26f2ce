//! Chooses how many warps a turn of a region's loop has, and how many of their sides go together.
//!
//! Steps that wait for each other leave the processor idle, unless other warps' lie between them.

use super::body::{Body, Variant};
use super::plan::{Argument, Plan};
use super::x86::{Arena, Assembly, Routine};
use crate::emulator::exec::code::Code;
use crate::emulator::exec::pattern::Patterns;
use crate::emulator::simd::Tier;

/// The processor overlaps the turns of a loop by itself, if they have fewer steps than this.
const SHORT: usize = 48;
/// The cache of decoded instructions should hold a turn, unless scattered accesses make it wait anyway.
const LONG: [usize; 2] = [1500, 3500];
/// Of the vector and the mask registers, how many may hold values while constants have the rest.
const ROOM: [usize; 2] = [24, 6];
/// The same for the vector registers of AVX2.
const AVX2_ROOM: usize = 14;
/// So many steps that wait for each other are more than the processor looks past.
const DEEP: usize = 20;

#[cold]
pub fn compile(
    plan: &Plan,
    variant: Variant,
    (code, patterns): (&Code, &Patterns),
    arena: &mut Arena,
) -> Option<Routine> {
    let write = |to, warps, together| {
        let mut body = Body {
            to,
            plan,
            variant,
            code,
            patterns,
            uniforms: Vec::new(),
        };
        body.turn(warps, together).map(|()| body.to)
    };
    let tier = code.form().vectors.tier()?;
    let empty = || Assembly::new(tier, plan.layout().index(Argument::End) * size_of::<u64>());
    let (single, scatters) = (write(empty(), 1, 2)?, !plan.scattered.is_empty());
    let (steps, pressure) = (single.len(), single.pressure());
    if tier == Tier::Avx2 {
        // A warp is four sides here, which keeps the processor busy.
        let (has_long_functions, depth) = (steps > 8 * plan.ops.len(), single.depth());
        // Until the last check, all four are alive.
        let together = match pressure[0] / (1 + usize::from(scatters)) {
            ..8 => 4,
            // The processor would wait, so it has time to spill.
            _ if depth >= DEEP && steps < 32 * depth => 4,
            ..11 if has_long_functions => 4,
            // A line that passes the caches by must be written at once.
            it if it <= AVX2_ROOM || plan.streams => 2,
            _ => 1,
        };
        return Routine::new(vec![(1, write(empty(), 1, together)?)], arena);
    }
    let gains = |&warps: &usize| {
        let has_room = (pressure.iter().zip(ROOM)).all(|(it, room)| it * warps <= room);
        has_room && steps > SHORT && steps * warps < LONG[usize::from(scatters)]
    };
    let bodies = match [4, 2].into_iter().find(gains) {
        Some(warps) => {
            let several = write(single.next_body(), warps, 2 * warps)?;
            vec![(1, single), (warps as u32, several)]
        }
        // One half after the other spills less.
        None if pressure[0] > ROOM[0] => vec![(1, write(empty(), 1, 1)?)],
        None => vec![(1, single)],
    };
    Routine::new(bodies, arena)
}
