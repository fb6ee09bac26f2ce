//! One block's shared memory.
//!
//! Between two barriers its accesses are only listed. Nearly always another block has already had
//! the same list judged, and then that is all. Otherwise the list is replayed into cells.

use super::Rigour;
use super::bytes::words_of;
use super::cells::{Cells, Echoes, Judge};
use super::evidence::{Deed, Evidence, Spot};
use super::footprint::Use;
use super::shape::{Place, Shape, Shapes};
use super::verdicts::{Keys, Verdicts, Written, mix_lanes, summary};
use crate::emulator::exec::{Access, AccessKind, Lanes};

/// A list that holds more than this is judged at once.
const LIST_BYTES: usize = 1 << 20;
/// How far back an access looks for the load that it answers.
const LOOK_BACK: usize = 8;
/// The set of uses that has only atomics and volatile stores, which never race with each other.
const ATOMICS: u8 = 1 << Use::StrongWrite as u8;

#[derive(Clone, Copy)]
enum Threads {
    Shape(usize),
    /// Some of a shape's: these of the list's sets of lanes.
    Part {
        shape: usize,
        lanes: usize,
    },
    /// These of the list's sets of lanes, with its offsets from this one on.
    Scattered {
        lanes: usize,
        offsets: usize,
    },
}

struct Entry {
    deed: Deed,
    base: u64,
    threads: Threads,
    /// For a store whose bytes are kept, where thread 0's are or would be in the list's values.
    values: Option<usize>,
}

/// The accesses since the last barrier that have not been judged.
#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    lanes: Vec<Lanes>,
    offsets: Vec<i32>,
    values: Vec<u8>,
}

impl List {
    #[inline(always)]
    fn clear(&mut self) {
        self.entries.clear();
        self.lanes.clear();
        self.offsets.clear();
        self.values.clear();
    }

    fn places<'a>(
        &self,
        entry: &Entry,
        shapes: &'a Shapes,
        spare: &'a mut Vec<Place>,
    ) -> &'a [Place] {
        spare.clear();
        match entry.threads {
            Threads::Shape(shape) if entry.deed.kind == AccessKind::Store => {
                return &shapes.get(shape).places;
            }
            Threads::Shape(shape) => return &shapes.get(shape).witnesses,
            Threads::Part { shape, lanes } => {
                let is_in = |it: &&Place| {
                    self.lanes[lanes].mask(usize::from(it.0) / 32) >> (it.0 % 32) & 1 == 1
                };
                spare.extend(shapes.get(shape).places.iter().filter(is_in));
            }
            Threads::Scattered { lanes, offsets } => {
                (self.lanes[lanes].threads())
                    .for_each(|it| spare.push((it as u16, self.offsets[offsets + it])));
            }
        }
        spare
    }
}

pub struct SharedShadow {
    rigour: Rigour,
    list: List,
    keys: Keys,
    /// False once there is a scattered access, or part of the list has been judged.
    has_key: bool,
    is_partly_judged: bool,
    /// Whether some atomics since the last barrier have been dropped with no judging.
    has_dropped: bool,
    /// A bit for each [`Use`] since the last barrier.
    uses: u8,
    written: Written,
    cells: Cells,
    /// What the judged stores left.
    contents: Vec<u8>,
    spare: Vec<Place>,
}

impl SharedShadow {
    pub fn new(verdicts: &Verdicts, rigour: Rigour) -> Self {
        Self {
            rigour,
            list: List::default(),
            keys: Keys::default(),
            has_key: true,
            is_partly_judged: false,
            has_dropped: false,
            uses: 0,
            written: Written::default(),
            cells: Cells::new(0, verdicts.bytes),
            contents: vec![0; verdicts.bytes],
            spare: Vec::new(),
        }
    }

    #[inline]
    pub fn start(&mut self, verdicts: &Verdicts) {
        self.enter(&verdicts.states[0]);
        self.restart();
    }

    #[inline(always)]
    fn enter(&mut self, state: &Written) {
        if self.written.digest != state.digest {
            self.written = state.clone();
        }
    }

    #[inline(always)]
    fn restart(&mut self) {
        self.list.clear();
        (self.keys.wide, self.keys.narrowing) = (self.written.digest, 0);
        (self.has_key, self.is_partly_judged, self.uses) = (true, false, 0);
        self.has_dropped = false;
    }

    /// The shape of a recent load in the same pattern by more threads, from a base that suits.
    #[inline(always)]
    fn wider_load(
        &self,
        access: &Access,
        shapes: &Shapes,
        suits: impl Fn(u64, &Shape) -> bool,
    ) -> Option<usize> {
        let pattern = access.pattern?.number;
        let recent = self.list.entries.iter().rev().take(LOOK_BACK);
        let mut loads = recent.filter(|it| it.deed.how == Use::Read);
        loads.find_map(|load| {
            let Threads::Shape(number) = load.threads else {
                return None;
            };
            let shape = shapes.get(number);
            let has_more =
                || shape.lanes.has_all(access.lanes) && !access.lanes.has_all(&shape.lanes);
            let is_alike = (shape.pattern, shape.size) == (pattern, access.size);
            (is_alike && suits(load.base, shape) && has_more()).then_some(number)
        })
    }

    /// Returns whether the list is now too long to keep.
    #[inline(always)]
    pub fn add(&mut self, deed: Deed, access: &Access, shapes: &mut Shapes) -> bool {
        let is_store = deed.kind == AccessKind::Store;
        // As in a sort's exchange, the data choose which threads store what all have loaded.
        let is_same = |base, _: &Shape| base == access.base;
        let mut answered = is_store
            .then(|| self.wider_load(access, shapes, is_same))
            .flatten();
        let mut shape = answered.or_else(|| shapes.of(deed.site as usize, access));
        if shape.is_none() {
            // The same threads may move what goes with those keys, in another array.
            let is_within = |_, shape: &Shape| {
                let bytes = shape.reach(access.base);
                !bytes.is_empty() && bytes.end <= self.contents.len() as u64
            };
            answered = self.wider_load(access, shapes, is_within);
            shape = answered;
        }
        let (list, lanes) = (&mut self.list, access.lanes);
        self.keys
            .add(summary(&deed, shape.unwrap_or(0), access.base));
        let threads = match shape {
            Some(shape) if answered.is_none() => Threads::Shape(shape),
            Some(shape) => {
                self.keys.narrowing = mix_lanes(self.keys.narrowing ^ self.keys.wide, lanes);
                list.lanes.push(*lanes);
                Threads::Part {
                    shape,
                    lanes: list.lanes.len() - 1,
                }
            }
            None => {
                let offsets = list.offsets.len();
                self.has_key = false;
                list.lanes.push(*lanes);
                list.offsets
                    .extend_from_slice(&access.offsets[..=lanes.highest()]);
                Threads::Scattered {
                    lanes: list.lanes.len() - 1,
                    offsets,
                }
            }
        };
        let keeps_values = is_store && self.rigour == Rigour::Exact;
        let (base, values) = (access.base, keeps_values.then_some(list.values.len()));
        if keeps_values {
            access.append_values(&mut list.values);
        }
        self.uses |= 1 << deed.how as u8;
        list.entries.push(Entry {
            deed,
            base,
            threads,
            values,
        });
        size_of_val(&list.entries[..]) + size_of_val(&list.offsets[..]) + list.values.len()
            > LIST_BYTES
    }

    /// The same for a plain load that has a shape.
    #[inline(always)]
    pub fn add_load(&mut self, deed: Deed, shape: usize, base: u64) -> bool {
        self.keys.add(summary(&deed, shape, base));
        self.uses |= 1 << Use::Read as u8;
        let threads = Threads::Shape(shape);
        self.list.entries.push(Entry {
            deed,
            base,
            threads,
            values: None,
        });
        size_of_val(&self.list.entries[..]) > LIST_BYTES
    }

    #[inline]
    pub fn warp_sync(&mut self, lanes: &Lanes) {
        // A meeting before any access orders nothing.
        if self.uses != 0 {
            self.keys.add(mix_lanes(u64::MAX, lanes));
        }
    }

    /// Empties a list that is too long. A screening drops one of atomics alone, as a histogram has.
    pub fn make_room(&mut self, shapes: &Shapes, judge: &mut Judge) {
        if self.rigour == Rigour::Exact || self.uses != ATOMICS {
            return self.catch_up(shapes, judge);
        }
        self.follow_writes(shapes, judge.evidence);
        self.list.clear();
        (self.has_key, self.has_dropped) = (false, true);
    }

    /// Whether an access since the last barrier might race with one that was dropped.
    #[inline(always)]
    pub fn has_doubt(&self) -> bool {
        self.has_dropped && self.uses != ATOMICS
    }

    /// Judges the list so far, before something changes what its threads know.
    pub fn catch_up(&mut self, shapes: &Shapes, judge: &mut Judge) {
        self.has_key = false;
        if !self.list.entries.is_empty() {
            self.is_partly_judged = true;
            self.replay(shapes, judge);
            self.list.clear();
        }
    }

    /// The block has come to a barrier, or to its end.
    #[inline(always)]
    pub fn settle(&mut self, shapes: &Shapes, verdicts: &mut Verdicts, judge: &mut Judge) {
        if !self.list.entries.is_empty() {
            let has_wide_key = self.has_key && self.keys.narrowing != 0;
            if has_wide_key && self.is_clean_widened(shapes, verdicts, judge) {
            } else if let Some(&state) = verdicts
                .judged
                .get(&self.keys.exact())
                .filter(|_| self.has_key)
            {
                self.enter(&verdicts.states[state]);
            } else {
                self.judge_anew(shapes, verdicts, judge);
            }
        }
        self.restart();
    }

    #[inline(never)]
    fn judge_anew(&mut self, shapes: &Shapes, verdicts: &mut Verdicts, judge: &mut Judge) {
        let echoes = judge.evidence.echoes;
        let used = || {
            Use::ALL
                .into_iter()
                .filter(|&it| self.uses >> it as u8 & 1 == 1)
        };
        match self.is_partly_judged || used().any(|a| used().any(|b| a.conflicts_with(b))) {
            true => self.replay(shapes, judge),
            false => self.follow_writes(shapes, judge.evidence),
        }
        // With other values, stores that agreed here might not.
        if self.has_key
            && judge.evidence.echoes == echoes
            && verdicts.has_room()
            && let Some(state) = verdicts.number(&self.written)
        {
            verdicts.judged.insert(self.keys.exact(), state);
        }
    }

    /// Whether the list is sure to be clean and to write nothing new, whichever threads stored.
    fn is_clean_widened(
        &mut self,
        shapes: &Shapes,
        verdicts: &mut Verdicts,
        judge: &Judge,
    ) -> bool {
        let known = verdicts.widened.get(&self.keys.wide).copied();
        if known.is_some() || !verdicts.has_room() {
            return known == Some(true);
        }
        let mut trial = Self::new(verdicts, self.rigour);
        trial.written = self.written.clone();
        trial
            .list
            .entries
            .extend(self.list.entries.iter().map(|entry| {
                let threads = match entry.threads {
                    Threads::Part { shape, .. } => Threads::Shape(shape),
                    threads => threads,
                };
                Entry {
                    threads,
                    values: None,
                    ..*entry
                }
            }));
        let (mut echoes, mut evidence) = (Echoes::default(), Evidence::default());
        trial.replay(
            shapes,
            &mut Judge {
                echoes: &mut echoes,
                evidence: &mut evidence,
                ..*judge
            },
        );
        let is_clean = evidence.is_empty() && trial.written.digest == self.written.digest;
        verdicts.widened.insert(self.keys.wide, is_clean);
        is_clean
    }

    /// Looks for reads of unwritten bytes, and notes those that the list writes.
    fn follow_writes(&mut self, shapes: &Shapes, evidence: &mut Evidence) {
        if self.written.is_whole {
            return;
        }
        let mut words = self.written.words.to_vec();
        for entry @ Entry { deed, base, .. } in &self.list.entries {
            if let Threads::Shape(shape) = entry.threads {
                let mut used = shapes.get(shape).words(*base);
                if deed.kind == AccessKind::Store {
                    used.for_each(|(word, mask)| words[word as usize] |= mask);
                    continue;
                } else if used.all(|(word, mask)| mask & !words[word as usize] == 0) {
                    continue;
                }
            }
            for &(thread, offset) in self.list.places(entry, shapes, &mut self.spare) {
                let address = base.wrapping_add_signed(offset.into());
                let bytes = || words_of(address..address + u64::from(deed.size));
                if deed.kind != AccessKind::Store
                    && bytes().all(|(word, mask)| words[word as usize] & mask == 0)
                {
                    evidence.unwritten(deed, thread.into(), || Spot::new(None, address));
                }
                if deed.how.writes() {
                    bytes().for_each(|(word, mask)| words[word as usize] |= mask);
                }
            }
        }
        if *words != *self.written.words {
            self.written = Written::new(&words);
        }
    }

    fn replay(&mut self, shapes: &Shapes, judge: &mut Judge) {
        self.follow_writes(shapes, judge.evidence);
        for entry @ Entry { deed, base, .. } in &self.list.entries {
            let size = usize::from(deed.size);
            let places = self.list.places(entry, shapes, &mut self.spare).iter();
            let places = places.map(|&(thread, offset)| {
                (
                    usize::from(thread),
                    base.wrapping_add_signed(offset.into()) as usize,
                )
            });
            if deed.kind != AccessKind::Store {
                places.for_each(|(thread, at)| self.cells.visit(deed, thread, at, [&[]; 2], judge));
                continue;
            }
            for (thread, at) in places {
                let kept = entry
                    .values
                    .map(|it| &self.list.values[it + thread * size..]);
                let new = &kept.unwrap_or(&[0; 32])[..size];
                self.cells
                    .visit(deed, thread, at, [&self.contents[at..][..size], new], judge);
                match *new {
                    [a, b, c, d] => self.contents[at..][..4].copy_from_slice(&[a, b, c, d]),
                    _ => self.contents[at..][..size].copy_from_slice(new),
                }
            }
        }
    }
}
