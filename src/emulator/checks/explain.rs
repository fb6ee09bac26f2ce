//! Decides which evidence counts, and puts it into a beginner's words.

use std::cmp::Reverse;

use super::barriers::{BarrierMismatch, Divergence};
use super::evidence::{BadRead, Evidence, Party, Race, Spot, StrayUse};
use super::order::Within;
use crate::emulator::exec::{Absence, AccessKind, EarlyRead, Launch, Region, coordinates};
use crate::emulator::findings::{Scene, SourceLine, source, users_line, verb, who};
use crate::emulator::memory::Kind;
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
        let mut early: Vec<_> = all().flat_map(|it| &it.early_reads).collect();
        early.sort_by_key(|(_, (block, read))| (*block, read.thread));
        let mut strays: Vec<_> = all().flat_map(|it| it.strays.values()).collect();
        strays.sort_by_key(|it| (it.block, it.thread));
        let mut locals: Vec<_> = all().flat_map(|it| &it.unwritten_locals).collect();
        locals.sort_by_key(|it| it.1);
        let is_unwaited = |party: Party| early.iter().any(|it| *it.0 == party.site);
        races.retain(|race| {
            self.counts(race) && !is_unwaited(race.earlier) && !is_unwaited(race.later)
        });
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

        let mut stale: Vec<_> = all().flat_map(|it| it.stale.values()).collect();
        stale.retain(|read| !races.iter().any(|it| it.later.site == read.reader.site));
        stale.sort_by_key(|it| it.reader.rank());

        let mut findings: Vec<Finding> = Vec::new();
        let worded = (divergences.into_iter().filter_map(|it| self.divergence(it)))
            .chain(
                early
                    .iter()
                    .filter_map(|(site, (block, read))| self.early_read(**site, *block, read)),
            )
            .chain(strays.into_iter().filter_map(|it| self.stray(it)))
            .chain(
                locals
                    .into_iter()
                    .filter_map(|(site, by)| self.unwritten_local(*site, *by)),
            )
            .chain(races.into_iter().map(|it| self.race(it)))
            .chain(stale.into_iter().map(|it| self.stale(it)))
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
        self.location_of(party.site as usize)
    }

    fn location_of(&self, site: usize) -> Option<&Location> {
        self.evidence.iter().find_map(|it| it.location(site))
    }

    /// None in a library's kernel.
    fn users_line(&self, site: usize) -> Option<SourceLine> {
        users_line(self.location_of(site))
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
        // In a gang, threads are counted from the first block's.
        let each = self.launch.threads_per_block();
        let (block, thread) = (block + u64::from(thread / each), thread % each);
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
        let any = |fact: &dyn Fn(&Evidence) -> bool| self.evidence.iter().any(fact);
        let both_write = a.kind != AccessKind::Load && b.kind != AccessKind::Load;
        let writer = if a.kind == AccessKind::Load { b } else { a };
        let is_rewritten =
            both_write || any(&|it| it.races.contains_key(&(writer.site, writer.site)));
        let is_update = any(&|it| {
            let mut others = it
                .races
                .values()
                .flat_map(|it| [[it.earlier, it.later], [it.later, it.earlier]]);
            others.any(|[read, write]| {
                write.site == writer.site
                    && read.kind == AccessKind::Load
                    && self.line(read) == self.line(write)
            })
        });
        // It looks at what its atomic or volatile reads give.
        let has_flags = any(&|it| it.has_strong_write) && self.launch.kernel.dependence().is_open;
        match race.within {
            Within::Grid
                if has_flags
                    && !any(&|it| it.has_wide_fence)
                    && !(same_line && both_write && !is_update) =>
            {
                "The kernel runs no __threadfence(), and without one a flag or a lock orders nothing between blocks."
            }
            _ if same_line && is_rewritten && is_update => {
                "An update can be lost: use an atomic such as atomicAdd, or give each thread an element of its own."
            }
            Within::Grid if same_line && both_write && a.thread == b.thread => {
                "They store different values, and differ only in their block: should each block have an element of its own?"
            }
            _ if same_line && both_write => {
                "They store different values: should each thread have an element of its own?"
            }
            Within::Grid if self.launch.cooperative => "No grid.sync() came between them.",
            Within::Grid if has_flags => {
                "No __threadfence() and flag join these two: the earlier thread must run the fence, or reach a barrier, before the flag is written."
            }
            Within::Grid => {
                "Blocks run in any order, and __syncthreads() joins only one: use another buffer \
                 or another launch."
            }
            _ if same_line => "Read into a variable, call __syncthreads(), and then write.",
            Within::Block if race.met_others => {
                "They are in different warps, and only a warp met between them. Is a __syncthreads() missing?"
            }
            Within::Block => "Is a __syncthreads() missing between them?",
            Within::Warp if race.met_others => {
                "Some lanes met between them, but no mask held both threads."
            }
            Within::Warp => {
                "Even one warp's threads can drift apart: is a __syncwarp() or __syncthreads() \
                 missing between them?"
            }
        }
    }

    fn early_read(&self, site: u32, block: u64, read: &EarlyRead) -> Option<Finding> {
        let at = self.users_line(site as usize)?;
        let copier = match read.copier == read.thread {
            true => "it".into(),
            false => self.who(block, read.copier as u32),
        };
        let deed = format!(
            "read {} too soon: {copier} began an asynchronous copy into it{}, and nothing has waited for that copy.",
            self.element(&Spot::new(None, read.address), Some(&at)),
            on(self.users_line(read.site).as_ref(), Some(&at)),
        );
        Some(self.finding(
            FindingKind::Race,
            Some(at),
            (block, read.thread as u32),
            &deed,
        ))
    }

    fn stray(&self, used: &StrayUse) -> Option<Finding> {
        let (stray, at) = (used.stray, self.users_line(used.stray.site)?);
        let why = match stray.absence {
            Absence::Exited => "had exited".into(),
            Absence::OutsideMask => "is not in its mask".into(),
            Absence::BeyondBlock => format!(
                "a block of {} threads does not have",
                self.launch.threads_per_block()
            ),
        };
        let user = match used.thread == stray.thread {
            true => "the thread".into(),
            false => self.who(used.block, used.thread as u32),
        };
        let deed = format!(
            "shuffled from lane {}, which {why}. That value is undefined, and {user} used it{}.",
            stray.lane,
            on(self.users_line(used.site).as_ref(), Some(&at)),
        );
        Some(self.finding(
            FindingKind::AbsentLane,
            Some(at),
            (used.block, stray.thread as u32),
            &deed,
        ))
    }

    fn unwritten(&self, BadRead { reader, spot }: &BadRead) -> Finding {
        let at = self.line(*reader);
        let hint = match &spot.allocation {
            Some(it) if it.kind == Kind::Heap => "A kernel's malloc and new do not clear memory.",
            Some(it) if matches!(it.kind, Kind::Array(_)) => "A new array is not cleared.",
            Some(_) => "cudaMalloc does not clear memory.",
            None => "Shared memory starts out as garbage.",
        };
        let (verb, element) = (verb(reader.kind), self.element(spot, at.as_ref()));
        let deed = format!("{verb} {element}, which nothing has written. {hint}");
        let by = (reader.block.into(), reader.thread);
        self.finding(FindingKind::Uninitialized, at, by, &deed)
    }

    fn stale(&self, BadRead { reader, spot }: &BadRead) -> Finding {
        let at = self.line(*reader);
        let deed = format!(
            "read {} through a texture after this launch wrote it. A texture's cache may hold the \
             old value even after a barrier: read it in a later launch.",
            self.element(spot, at.as_ref())
        );
        self.finding(
            FindingKind::Race,
            at,
            (reader.block.into(), reader.thread),
            &deed,
        )
    }

    fn unwritten_local(&self, site: usize, by: (u64, u32)) -> Option<Finding> {
        self.location_of(site).filter(|it| !it.in_library)?;
        let deed = "read an element of a local array that it has not written. Such an array starts out as garbage.";
        Some(self.finding(FindingKind::Uninitialized, self.users_line(site), by, deed))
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
