//! Finds races between a kernel and the work that it launches, and among that work.
//!
//! The members run one at a time, depth first: a kernel to its end, and then each of its children
//! with all of their own. So what has run is either an ancestor of the running member, or lies under
//! an elder sibling of it or of an ancestor.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::bytes::PAGE;
use super::footprint::{Footprint, Use};
use super::lineage::{Lineage, Run};
use crate::emulator::ptx::Location;

/// After this many, a family is checked no further.
const MOST_RACES: usize = 64;
/// How far back a use looks for a like one that it makes needless.
const RECENT: usize = 8;

/// A stream of one kernel's.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeviceStream {
    /// A block's default stream, and a thread's.
    Block(u64),
    Thread(u64, usize),
    Named(u64),
    /// One launch into `cudaStreamFireAndForget`.
    Apart(usize),
    #[default]
    Tail,
}

/// Where a child stands among its siblings, or an event among them.
#[derive(Clone, Default)]
pub struct Place {
    pub stream: DeviceStream,
    /// From 1, in its stream.
    pub number: u64,
    /// How much of other streams' work it waits for.
    pub after: Arc<BTreeMap<DeviceStream, u64>>,
}

impl Place {
    /// `later` has run after it.
    fn precedes(&self, later: &Self) -> bool {
        self.stream == later.stream
            || later.stream == DeviceStream::Tail
            || (later.after.get(&self.stream)).is_some_and(|&it| it >= self.number)
    }

    pub fn wait_for(&mut self, event: &Self) {
        let after = Arc::make_mut(&mut self.after);
        for (&stream, &number) in event.after.iter().chain([(&event.stream, &event.number)]) {
            let known = after.entry(stream).or_default();
            *known = number.max(*known);
        }
    }
}

struct Member<T> {
    name: T,
    depth: usize,
    /// Among its parent's calls of the runtime, the one that launched it.
    call: usize,
    place: Place,
    /// An ancestor whose family has ended, or itself.
    ended_with: usize,
    lineage: Option<Box<Lineage>>,
    /// Whether it has a fence and a flag, and so may keep an order of its own.
    has_fence: bool,
    has_flag: bool,
}

/// Some bytes of one page.
struct Entry {
    bytes: Range<u64>,
    member: usize,
    /// Among those of its lineage.
    run: Option<usize>,
}

/// `T` names a member.
pub struct Family<T> {
    members: Vec<Member<T>>,
    /// From the first member to the running one.
    path: Vec<usize>,
    pages: HashMap<u64, [Vec<Entry>; 4]>,
    races: usize,
}

/// Of the running member, with one that ran earlier.
pub struct Race<T> {
    pub address: u64,
    pub ours: Use,
    pub theirs: Use,
    pub other: T,
    pub relation: Relation,
}

pub enum Relation {
    /// The two are, or descend from, children of one kernel in these streams.
    Streams([DeviceStream; 2]),
    /// The other is an ancestor, and this thread of it made the access.
    Ancestor {
        block: u64,
        thread: u32,
        location: Option<Location>,
        lapse: Lapse,
    },
}

/// Why an ancestor's access is not before its launch.
#[derive(Clone, Copy)]
pub enum Lapse {
    Later,
    OtherThread,
    OtherBlock,
}

impl<T> Default for Family<T> {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            path: Vec::new(),
            pages: HashMap::new(),
            races: 0,
        }
    }
}

fn pages_of(bytes: Range<u64>) -> impl Iterator<Item = (u64, Range<u64>)> {
    let pages = bytes.start / PAGE..bytes.end.div_ceil(PAGE);
    pages.map(move |it| {
        (
            it,
            bytes.start.max(it * PAGE)..bytes.end.min((it + 1) * PAGE),
        )
    })
}

impl<T: Clone> Family<T> {
    /// A child of the running member starts, or the first member does.
    pub fn enter(&mut self, name: T, call: usize, place: Place) {
        let number = self.members.len();
        self.members.push(Member {
            name,
            depth: self.path.len(),
            call,
            place,
            ended_with: number,
            lineage: None,
            has_fence: false,
            has_flag: false,
        });
        self.path.push(number);
    }

    /// The running member's children have all ended.
    pub fn leave(&mut self) {
        if let Some((ended, &parent)) = self.path.pop().zip(self.path.last()) {
            (self.members[ended].ended_with, self.members[ended].lineage) = (parent, None);
        }
    }

    /// Takes what the running member has used, with its lineage if it has children. It gives one race
    /// with each other member at most.
    pub fn add(&mut self, footprint: &Footprint, lineage: Option<Box<Lineage>>) -> Vec<Race<T>> {
        let Some(&member) = self.path.last().filter(|_| self.races < MOST_RACES) else {
            return Vec::new();
        };
        let uses = footprint.allocations().flat_map(|touched| {
            let ranges = |how| touched.bytes(how).ranges().map(move |bytes| (how, bytes));
            Use::ALL.into_iter().flat_map(ranges)
        });
        let uses = Vec::from_iter(uses);
        self.members[member].has_fence = footprint.has_wide_fence;
        self.members[member].has_flag = uses.iter().any(|it| it.0.is_strong());
        let mut races = BTreeMap::new();
        for (how, bytes) in &uses {
            for (page, bytes) in pages_of(bytes.clone()) {
                self.compare(page, &bytes, *how, &mut races);
            }
        }
        let mut keep = |how: Use, bytes, run| {
            for (page, bytes) in pages_of(bytes) {
                self.pages.entry(page).or_default()[how as usize].push(Entry {
                    bytes,
                    member,
                    run,
                });
            }
        };
        match &lineage {
            Some(lineage) => (lineage.runs.iter().enumerate())
                .for_each(|(number, it)| keep(it.how, it.bytes.clone(), Some(number))),
            None => uses
                .into_iter()
                .for_each(|(how, bytes)| keep(how, bytes, None)),
        }
        self.members[member].lineage = lineage;
        self.races += races.len();
        races.into_values().collect()
    }

    /// Forgets the uses for which this one can stand from now on.
    fn compare(
        &mut self,
        page: u64,
        bytes: &Range<u64>,
        ours: Use,
        races: &mut BTreeMap<usize, Race<T>>,
    ) {
        let Some(mut lists) = self.pages.remove(&page) else {
            return;
        };
        for theirs in Use::ALL {
            let (list, conflicts) = (&mut lists[theirs as usize], ours.conflicts_with(theirs));
            let first = match conflicts {
                true => 0,
                false if ours == theirs => list.len().saturating_sub(RECENT),
                false => continue,
            };
            let needless = list.extract_if(first.., |entry| {
                let common = entry.bytes.start.max(bytes.start)..entry.bytes.end.min(bytes.end);
                if common.is_empty() {
                    return false;
                }
                let Some((address, relation)) = self.disorder(entry, &common) else {
                    return common == entry.bytes && (ours == theirs || ours == Use::Write);
                };
                if conflicts {
                    races.entry(entry.member).or_insert_with(|| Race {
                        address,
                        ours,
                        theirs,
                        other: self.members[entry.member].name.clone(),
                        relation,
                    });
                }
                false
            });
            needless.for_each(drop);
        }
        self.pages.insert(page, lists);
    }

    fn is_on_path(&self, member: usize) -> bool {
        self.path.get(self.members[member].depth) == Some(&member)
    }

    /// Its eldest ancestor, or itself, that is not an ancestor of the running member too.
    fn branch_of(&mut self, member: usize) -> usize {
        let mut top = member;
        while !self.is_on_path(self.members[top].ended_with) {
            top = self.members[top].ended_with;
        }
        let mut next = member;
        while next != top {
            next = std::mem::replace(&mut self.members[next].ended_with, top);
        }
        top
    }

    /// None if those bytes of the entry were surely used before the running member started.
    fn disorder(&mut self, entry: &Entry, bytes: &Range<u64>) -> Option<(u64, Relation)> {
        if self.is_on_path(entry.member) {
            let ancestor = &self.members[entry.member];
            let child = &self.members[*self.path.get(ancestor.depth + 1)?];
            let lineage = ancestor.lineage.as_ref()?;
            let run = &lineage.runs[entry.run?];
            return (child.place.stream != DeviceStream::Tail)
                .then(|| lapse(lineage, run, bytes, child.call))?;
        }
        let elder = self.branch_of(entry.member);
        let [elder, other, own] =
            [elder, entry.member, *self.path.last()?].map(|it| &self.members[it]);
        let younger = &self.members[self.path[elder.depth]];
        let signal = own.has_flag && other.has_flag && (own.has_fence || other.has_fence);
        let streams = Relation::Streams([elder.place.stream, younger.place.stream]);
        (!elder.place.precedes(&younger.place) && !signal).then_some((bytes.start, streams))
    }
}

fn lapse(lineage: &Lineage, run: &Run, bytes: &Range<u64>, call: usize) -> Option<(u64, Relation)> {
    let call = lineage.calls.get(call)?;
    let thread = (run.threads_in(bytes)).find(|&it| !lineage.is_before((run, it), call))?;
    let relation = Relation::Ancestor {
        block: run.block,
        thread,
        location: lineage.locations.get(&run.site).cloned().flatten(),
        lapse: match (run.block == call.block, run.time > call.time) {
            (true, true) => Lapse::Later,
            (true, false) => Lapse::OtherThread,
            (false, _) => Lapse::OtherBlock,
        },
    };
    Some((run.address_of(thread).max(bytes.start), relation))
}
