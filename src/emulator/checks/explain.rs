//! Decides which evidence counts, and puts it into a beginner's words.

use std::cmp::Reverse;

use super::barriers::{BarrierMismatch, Divergence};
use super::evidence::{Evidence, Race, Spot, UnwrittenRead};
use super::history::Party;
use super::order::Within;
use crate::emulator::exec::{AccessKind, Launch, Region, coordinates};
use crate::emulator::findings::{Scene, SourceLine, source, verb, who};
use crate::emulator::ptx::Location;
use crate::emulator::trace::Description;
use crate::emulator::{Finding, FindingKind};

pub struct Case<'a, 's> {
    launch: &'a Launch<'a>,
    evidence: &'a [Evidence],
    scene: &'a dyn Fn() -> &'s Scene,
}

impl<'a, 's> Case<'a, 's> {
    pub fn new(
        launch: &'a Launch,
        evidence: &'a [Evidence],
        scene: &'a dyn Fn() -> &'s Scene,
    ) -> Self {
        Self {
            launch,
            evidence,
            scene,
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let all = || self.evidence.iter();
        let mut divergences: Vec<_> = all().flat_map(|it| it.divergences.values()).collect();
        divergences.sort_by_key(|it| it.block);
        let mut races: Vec<_> = all().flat_map(|it| it.races.values()).collect();
        races.retain(|race| self.counts(race));
        // Two writes say more about a lost update than the read before them does.
        races.sort_by_key(|it| {
            (
                Reverse(it.within),
                it.earlier.kind == AccessKind::Load,
                it.later.rank(),
            )
        });
        let mut unwritten: Vec<_> = all().flat_map(|it| it.unwritten.values()).collect();
        // A read that comes too early is the race's doing, and a library may read what it discards.
        unwritten.retain(|read| {
            let is_early = |it: &&Race| {
                it.earlier.site == read.reader.site && self.line(it.later) != self.line(it.earlier)
            };
            !races.iter().any(is_early) && !self.is_in_library(read.reader)
        });
        unwritten.sort_by_key(|it| it.reader.rank());

        let mut findings: Vec<Finding> = Vec::new();
        let worded = (divergences.into_iter().filter_map(|it| self.divergence(it)))
            .chain(races.into_iter().map(|it| self.race(it)))
            .chain(unwritten.into_iter().map(|it| self.unwritten(it)));
        for finding in worded {
            if !findings.iter().any(|known| known.merges_with(&finding)) {
                findings.push(finding);
            }
        }
        findings.sort_by_key(|it| it.line);
        findings
    }

    fn location(&self, party: Party) -> Option<&Location> {
        (self.evidence.iter()).find_map(|it| it.location(party.site as usize))
    }

    fn line(&self, party: Party) -> Option<SourceLine> {
        (self.scene)().line(self.location(party))
    }

    fn is_in_library(&self, party: Party) -> bool {
        self.location(party).is_some_and(|it| it.in_library)
    }

    fn counts(&self, race: &Race) -> bool {
        let peeks = |read: Party, other: Party| {
            other.strong && self.evidence.iter().any(|it| it.peeks.contains(&read.site))
        };
        let (a, b) = (race.earlier, race.later);
        !(peeks(a, b) || peeks(b, a) || self.is_in_library(a) && self.is_in_library(b))
    }

    fn coordinates(&self, block: u64, thread: u32) -> ([u32; 3], [u32; 3]) {
        let block = coordinates(block, self.launch.grid);
        (block, coordinates(thread.into(), self.launch.block))
    }

    fn who(&self, block: u64, thread: u32) -> String {
        let (block, thread) = self.coordinates(block, thread);
        who(block, thread)
    }

    /// A finding whose message starts with the thread that it is about.
    fn finding(
        &self,
        kind: FindingKind,
        at: Option<SourceLine>,
        by: (u64, u32),
        deed: &str,
    ) -> Finding {
        let (block, thread) = self.coordinates(by.0, by.1);
        Finding::new(kind, at, format!("{} {deed}", who(block, thread)))
            .in_kernel(&(self.scene)().kernel)
            .by(block, thread)
    }

    fn element(&self, spot: &Spot, at: Option<&SourceLine>) -> String {
        if let Some(allocation) = &spot.allocation {
            let region = Region::from(allocation.clone());
            return (self.scene)()
                .element(&region, spot.address, at)
                .to_string();
        }
        let arrays = Description::of(self.launch).shared;
        let array = arrays.iter().find(|array| array.holds(spot.address));
        array.map_or("shared memory".into(), |array| array.label(spot.address))
    }

    /// It stands at the lower of its two lines, since the cure goes above that one.
    fn race(&self, race: &Race) -> Finding {
        let (mut here, mut there) = (race.later, race.earlier);
        if self.line(there) > self.line(here) {
            (here, there) = (there, here);
        }
        let (at, other_at) = (self.line(here), self.line(there));
        let deed = format!(
            "{} {}{}, and {} {} it{}, in no fixed order: a race. {}",
            verb(here.kind),
            self.element(&race.spot, at.as_ref()),
            on(at.as_ref(), at.as_ref()),
            self.who(there.block.into(), there.thread),
            verb(there.kind),
            on(other_at.as_ref(), at.as_ref()),
            self.cure(race, at == other_at),
        );
        self.finding(
            FindingKind::Race,
            at,
            (here.block.into(), here.thread),
            &deed,
        )
    }

    fn cure(&self, race: &Race, same_line: bool) -> &'static str {
        let (a, b) = (race.earlier, race.later);
        let both_write = a.kind != AccessKind::Load && b.kind != AccessKind::Load;
        let updates = |evidence: &Evidence| {
            let writer = if a.kind == AccessKind::Load { b } else { a }.site;
            evidence.races.contains_key(&(writer, writer))
        };
        let has_fences = self.evidence.iter().any(|it| it.has_fences);
        match race.within {
            _ if same_line && (both_write || self.evidence.iter().any(updates)) => {
                "Should each thread have an element of its own, or use an atomic such as atomicAdd?"
            }
            Within::Grid if has_fences => {
                "Is a __threadfence() missing between the write and the flag or lock that guards it?"
            }
            Within::Grid => {
                "Blocks run in any order, and __syncthreads() joins only one: use another buffer \
                 or another launch, or put __threadfence() before a flag or an unlock."
            }
            _ if same_line => "Read into a variable, call __syncthreads(), and then write.",
            Within::Block => "Is a __syncthreads() missing between them?",
            Within::Warp => {
                "Even one warp's threads can drift apart: is a __syncwarp() or __syncthreads() \
                 missing between them?"
            }
        }
    }

    fn unwritten(&self, UnwrittenRead { reader, spot }: &UnwrittenRead) -> Finding {
        let at = self.line(*reader);
        let hint = match spot.allocation {
            Some(_) => "Is a cudaMemcpy or cudaMemset missing, or too short?",
            None => {
                "Shared memory starts out as garbage: does every element that is read get a value?"
            }
        };
        let (verb, element) = (verb(reader.kind), self.element(spot, at.as_ref()));
        let deed = format!("{verb} {element}, which nothing has written. {hint}");
        let by = (reader.block.into(), reader.thread);
        self.finding(FindingKind::Uninitialized, at, by, &deed)
    }

    fn divergence(&self, divergence: &Divergence) -> Option<Finding> {
        let Divergence {
            block,
            waiter,
            dissent,
        } = divergence;
        let barrier = waiter.location.as_ref().filter(|it| !it.in_library)?;
        let scene = (self.scene)();
        let at = scene.line(Some(barrier))?;
        let problem = match dissent {
            BarrierMismatch::Elsewhere(other) => format!(
                ", and {} at another{}",
                self.who(*block, other.thread),
                on(scene.line(other.location.as_ref()).as_ref(), Some(&at)),
            ),
            // A thread that has returned no longer counts, on any GPU that CUDA still supports.
            BarrierMismatch::Absent { went_on: false, .. } if self.may_return_before(&at) => {
                return None;
            }
            BarrierMismatch::Absent { first, count, .. } => {
                let others = match count {
                    ..=1 => String::new(),
                    _ => format!("; {count} of the block's threads skipped it"),
                };
                format!(", which {} never reached{others}", self.who(*block, *first))
            }
        };
        let deed = format!(
            "waited at this barrier{problem}. All of a block's threads must reach the same \
             __syncthreads(): is it inside an if or a loop that only some of them run?"
        );
        let by = (*block, waiter.thread);
        Some(self.finding(FindingKind::BarrierDivergence, Some(at), by, &deed))
    }

    /// PTX cannot tell an early `return` from an `if` around all the rest, but the source can.
    fn may_return_before(&self, barrier: &SourceLine) -> bool {
        let heading = (self.scene)().line(self.launch.kernel.location().as_ref());
        heading.and_then(|it| source::returns_before(&it, barrier)) != Some(false)
    }
}

/// ` on line 20`, with the file if it is not that of the finding.
fn on(line: Option<&SourceLine>, finding: Option<&SourceLine>) -> String {
    match line {
        Some(it) if finding.is_some_and(|at| at.file == it.file) => format!(" on line {}", it.line),
        Some(it) => format!(" at {it}"),
        None => String::new(),
    }
}
