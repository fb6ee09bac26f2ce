//! One worker's accesses to global memory.
//!
//! Each is added to the footprint, if anything will ask. Only those to an allocation that the launch may race on go on
//! to its pages.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::bytes::ByteSet;
use super::cells::Judge;
use super::evidence::{BadRead, Deed, Evidence, Party, Spot};
use super::footprint::{Reach, Touched, Use};
use super::pages::{Pages, Visit};
use super::scattered::{self, word_of};
use super::shape::{Run, Shape, runs_of};
use super::written::is_live;
use super::{LaunchChecks, Overlap, Rigour};
use crate::emulator::exec::{Access, AccessKind, At, Glance, Layout};
use crate::emulator::memory::Allocation;

/// With more buffers than this, those that the kernel has freed are dropped now and then.
const MANY: usize = 256;

struct Buffer {
    touched: Touched,
    /// The bytes that had been written when the worker first used it.
    written: Arc<ByteSet>,
    pages: Option<Arc<Pages>>,
}

/// The allocation that an instruction used last, with its buffer and its place among its reaches.
#[derive(Clone, Copy)]
struct Recent {
    id: u64,
    buffer: usize,
    reach: usize,
    /// The allocation's address.
    origin: u64,
    need: Need,
}

/// What must be done with an instruction's accesses to one allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    /// Races and unwritten bytes are looked for.
    Judging,
    /// They also go into the footprint.
    Listing,
    /// They must also be new to it.
    Uniqueness,
}

#[derive(Default)]
pub struct Buffers {
    all: Vec<Buffer>,
    by_id: HashMap<u64, usize, FixedState>,
    after_last_sweep: usize,
    /// By site, for a load and for any other access.
    recent: Vec<[Option<Recent>; 2]>,
    runs: Vec<Run>,
    values: Vec<u8>,
    /// A screening has met what only pages can judge.
    pub has_doubt: bool,
}

impl Buffers {
    pub fn new(sites: usize) -> Self {
        Self {
            recent: vec![[None; 2]; sites],
            ..Self::default()
        }
    }

    pub fn take(&mut self) -> impl Iterator<Item = Touched> {
        self.by_id.clear();
        self.recent.fill([None; 2]);
        std::mem::take(&mut self.all)
            .into_iter()
            .map(|it| it.touched)
    }

    #[inline(never)]
    fn look_up(
        &mut self,
        (at, how): (At, Use),
        access: &Access,
        allocation: &Allocation,
        launch: &LaunchChecks,
    ) -> Recent {
        if self.all.len() > MANY + 2 * self.after_last_sweep {
            self.all
                .retain(|it| is_live(&it.touched.allocation, launch.launch.memory));
            self.by_id = self
                .all
                .iter()
                .map(|it| it.touched.allocation.id)
                .zip(0..)
                .collect();
            self.after_last_sweep = self.all.len();
            self.recent.fill([None; 2]);
        }
        let is_screening = launch.rigour == Rigour::Screening;
        let number = *self.by_id.entry(allocation.id).or_insert_with(|| {
            let written = launch.checks.written(launch.launch.memory, allocation);
            // Another worker's store may be what makes a read here a good one.
            let is_watched = launch.intentions.may_race_on(allocation)
                || !written.is_whole() && launch.intentions.may_store_to(allocation);
            let is_watched = is_watched && !is_screening;
            let pages = is_watched.then(|| launch.pages(allocation)).flatten();
            self.all.push(Buffer {
                touched: Touched::new(allocation),
                written,
                pages,
            });
            self.all.len() - 1
        });
        let Buffer {
            touched,
            written,
            pages,
        } = &mut self.all[number];
        let known = touched
            .reaches
            .iter()
            .position(|it| (it.site, it.how) == (at.site, how));
        let reach = known.unwrap_or_else(|| {
            // A pointer that was put together from pieces can come as a surprise.
            if pages.is_none() && !launch.intentions.may(allocation, how) {
                // Pages make their stores themselves, and a screening that is in doubt must make none.
                *pages = (!is_screening).then(|| launch.pages(allocation)).flatten();
                self.has_doubt |= is_screening;
                self.recent.fill([None; 2]);
            }
            let stride = match access.pattern.map(|it| it.layout) {
                Some(Layout::Linear { step } | Layout::Rows { step, .. }) => step.unsigned_abs(),
                _ => 0,
            };
            let first = access.address(access.lanes.lowest());
            touched.reaches.push(Reach {
                site: at.site,
                how,
                bytes: first..first,
                size: access.size,
                stride,
                location: at.location.cloned(),
            });
            touched.reaches.len() - 1
        });
        let is_private = launch.overlap == Overlap::Impossible && !allocation.kind.host_visible();
        let need = match (written.is_whole(), how) {
            (_, Use::Write) if is_screening => Need::Uniqueness,
            _ if !is_private => Need::Listing,
            (true, _) if pages.is_none() => Need::Nothing,
            (false, Use::Write | Use::StrongWrite) => Need::Listing,
            _ if how.writes() && !launch.intentions.texture_sites.is_empty() => Need::Listing,
            _ => Need::Judging,
        };
        let recent = Recent {
            origin: allocation.address,
            need,
            id: allocation.id,
            buffer: number,
            reach,
        };
        self.recent[at.site][usize::from(how.writes())] = Some(recent);
        recent
    }

    /// Whether this instruction's accesses to the allocation at this address need no hearing.
    #[inline(always)]
    pub fn ignores(&self, site: usize, how: Use, origin: u64) -> bool {
        (self.recent[site][usize::from(how.writes())])
            .is_some_and(|it| (it.origin, it.need) == (origin, Need::Nothing))
    }

    /// Adds an access to the footprint, and returns its buffer if races must be looked for.
    #[inline(always)]
    pub fn note(
        &mut self,
        (at, deed): (At, &Deed),
        (access, shape): (&Access, Option<&Shape>),
        launch: &LaunchChecks,
        evidence: &mut Evidence,
    ) -> Option<usize> {
        let allocation = access.allocation?;
        let recent = match self.recent[at.site][usize::from(deed.how.writes())] {
            Some(recent) if recent.id == allocation.id => recent,
            _ => self.look_up((at, deed.how), access, allocation, launch),
        };
        let buffer = &mut self.all[recent.buffer];
        let bytes = match shape {
            Some(shape) => shape.reach(access.base),
            None => allocation.address..allocation.address + allocation.size,
        };
        if deed.kind != AccessKind::Store && !buffer.written.is_whole() {
            buffer.look_for_unwritten(deed, (access, shape), launch, evidence);
        }
        if buffer.pages.is_some() && launch.intentions.texture_sites.contains(&at.site) {
            buffer.look_for_stale(deed, access, evidence);
        }
        let set = &mut buffer.touched.sets[deed.how as usize];
        let has_repeated = match shape {
            _ if matches!(recent.need, Need::Nothing | Need::Judging) => false,
            Some(shape) => shape.add_to(set, access.base),
            None => set.is_whole() || scattered::add(set, access),
        };
        self.has_doubt |= has_repeated && recent.need == Need::Uniqueness;
        let reach = &mut buffer.touched.reaches[recent.reach].bytes;
        *reach = reach.start.min(bytes.start)..reach.end.max(bytes.end);
        buffer.pages.is_some().then_some(recent.buffer)
    }

    /// Adds a plain load to the footprint, if it is like its instruction's last and needs no more.
    #[inline(always)]
    pub fn skim(&mut self, load: &Glance, shape: &Shape) -> bool {
        let Some(recent) = self.recent[load.site][0].filter(|it| it.origin == load.origin) else {
            return false;
        };
        let (
            Buffer {
                touched,
                written,
                pages,
            },
            bytes,
        ) = (&mut self.all[recent.buffer], shape.reach(load.base));
        if pages.is_some() || !(written.is_whole() || written.surely_has(&bytes)) {
            return false;
        }
        if recent.need == Need::Listing {
            shape.add_to(&mut touched.sets[Use::Read as usize], load.base);
        }
        let reach = &mut touched.reaches[recent.reach].bytes;
        *reach = reach.start.min(bytes.start)..reach.end.max(bytes.end);
        true
    }

    /// Looks for the races of an access that `note` has had.
    pub fn judge(
        &mut self,
        buffer: usize,
        deed: Deed,
        (access, shape): (&Access, Option<&Shape>),
        judge: &mut Judge,
    ) {
        let Some(pages) = &self.all[buffer].pages else {
            return;
        };
        let is_store = deed.kind == AccessKind::Store;
        self.values.clear();
        if is_store {
            access.append_values(&mut self.values);
        }
        let visit = Visit {
            deed,
            base: access.base,
            values: &self.values,
        };
        let Some(shape) = shape else {
            runs_of(access, &mut self.runs);
            if access.pattern.is_some() || 3 * self.runs.len() < access.lanes.count() as usize + 3 {
                return pages.add_runs(&visit, &self.runs, judge);
            }
            let places = access
                .lanes
                .threads()
                .map(|it| (it as u16, access.offsets[it]));

            return pages.add_each(&visit, places, judge);
        };
        match &shape.runs {
            Some(runs) => pages.add_runs(&visit, runs, judge),
            None if is_store => pages.add_each(&visit, shape.places.iter().copied(), judge),
            None => pages.add_each(&visit, shape.witnesses.iter().copied(), judge),
        }
    }
}

impl Buffer {
    /// A texture's cache does not follow the launch's own stores. Another worker's are races anyway.
    #[inline(never)]
    fn look_for_stale(&self, deed: &Deed, access: &Access, evidence: &mut Evidence) {
        let [plain, strong] = [Use::Write, Use::StrongWrite].map(|it| self.touched.bytes(it));
        let is_stale = |&thread: &usize| {
            let (word, mask) = word_of(access.address(thread), access.size);
            (plain.word(word) | strong.word(word)) & mask != 0
        };
        if let Some(thread) = access.lanes.threads().find(is_stale) {
            evidence.stale.entry(deed.site).or_insert_with(|| BadRead {
                reader: Party::new(deed, thread),
                spot: Spot::new(access.allocation, access.address(thread)),
            });
        }
    }

    #[inline(never)]
    fn look_for_unwritten(
        &self,
        deed: &Deed,
        (access, shape): (&Access, Option<&Shape>),
        launch: &LaunchChecks,
        evidence: &mut Evidence,
    ) {
        let [plain, strong] = [Use::Write, Use::StrongWrite].map(|it| self.touched.bytes(it));
        let written = |word| self.written.word(word) | plain.word(word) | strong.word(word);
        let is_clean = shape.is_some_and(|shape| {
            self.written.surely_has(&shape.reach(access.base))
                || shape
                    .words(access.base)
                    .all(|(word, mask)| mask & !written(word) == 0)
        });
        if is_clean
            || evidence
                .unwritten
                .get(&deed.site)
                .is_some_and(|it| it.reader.block < deed.block)
        {
            return;
        }
        let (allocation, mut latest) = (&self.touched.allocation, None);
        let is_unwritten = |&thread: &usize| {
            let (address, size) = (access.address(thread), access.size);
            let (word, mask) = word_of(address, size);
            written(word) & mask == 0 && {
                let (written, open) = latest
                    .get_or_insert_with(|| launch.checks.latest(launch.launch.memory, allocation));
                written.word(word) & mask == 0
                    && !open.iter().any(|it| it.is_written(address, size))
            }
        };
        if let Some(thread) = access.lanes.threads().find(is_unwritten) {
            evidence.unwritten(deed, thread, || {
                Spot::new(Some(allocation), access.address(thread))
            });
        }
    }
}
