//! Who wrote a cell last, within one launch.

use super::log::{LocalStore, append_stored, is_local};
use super::model::{Cause, DebugError, Moment, Position};
use super::replay::{self, Replay};
use super::tracker::Tracker;
use super::wire::{Cell, History, Inquiry, Until};
use crate::emulator::exec::{Access, AccessKind, At, FaultKind, Mask, Observer, Probe, Space};
use crate::emulator::findings::bare_name;
use crate::emulator::ir::{PARAM_BASE, SHARED_BASE};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Write {
    pub block: u64,
    pub thread: u32,
    /// Known only in the block that was followed line by line.
    moment: Option<Moment>,
    /// The cell's bytes, if it wrote them all.
    value: Option<Vec<u8>>,
    is_atomic: bool,
}

/// Which stores count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counting {
    All,
    /// Not an atomic that finds the cell as little finite as it leaves it.
    Spoiling,
}

struct Watcher<'a> {
    cell: &'a Cell,
    /// The cell's address as observers hear it.
    heard: u64,
    counting: Counting,
    expected: Option<&'a [u8]>,
    /// The block that is followed, and the moment of it at which to stop.
    followed: Option<(u64, Tracker<'a>, Option<Moment>)>,
    latest: Option<Write>,
}

impl Cell {
    pub fn is_global(&self) -> bool {
        !is_local(self.address)
            && ![SHARED_BASE, PARAM_BASE].contains(&(self.address & !0xffff_ffff))
    }

    /// What it held before the launch. It is empty if the cell was not there.
    pub fn before(&self, replay: &Replay) -> Vec<u8> {
        let Ok(span) = replay.launch.memory.span(self.address, self.bytes.into()) else {
            return Vec::new();
        };
        let mut bytes = vec![0; self.bytes as usize];
        span.read(&mut bytes);
        bytes
    }

    pub fn number(&self, bytes: &[u8]) -> Option<f64> {
        self.scalar?.number(bytes)
    }
}

impl Replay<'_> {
    /// Such as `at sum.cu:12, in thread 3 of block 0 of sum, launch 2`.
    pub fn cause(&self, deed: &str, block: u64, thread: u32, moment: Moment) -> Cause {
        let (shape, kernel) = (self.shape(), bare_name(self.launch.kernel.name()));
        let at = self.kernel.line_of(moment.mark).filter(|_| moment.hit > 0);
        Cause {
            text: format!(
                "{deed}{} in thread {} of block {} ({kernel}, launch {})",
                at.map_or_else(String::new, |at| format!(" at {at},")),
                shape.block.at(thread.into()).label(shape.block.rank()),
                shape.grid.at(block).label(shape.grid.rank()),
                self.number + 1
            ),
            position: Some(Position {
                launch: self.number,
                block,
                thread,
                moment,
            }),
        }
    }
}

/// The last store to a cell. With a block, that is followed as far as its moment or else its end.
pub fn last_write(
    replay: &Replay,
    cell: &Cell,
    block: Option<(u64, Option<Moment>)>,
    (counting, expected): (Counting, Option<&[u8]>),
) -> Result<Option<Write>, DebugError> {
    let is_shared = cell.address >> 32 == SHARED_BASE >> 32;
    let shared = is_shared.then(|| replay.kernel.shared_place(cell.address, 1));
    replay.apart(|| {
        let tracker = || Tracker::new(&replay.kernel, replay.threads());
        let mut watcher = Watcher {
            cell,
            heard: shared.flatten().map_or(cell.address, |it| it - SHARED_BASE),
            counting,
            expected,
            followed: block.map(|(block, until)| (block, tracker(), until)),
            latest: None,
        };
        match block {
            Some((block, _)) => replay.run(block..block + 1, &mut watcher),
            None => replay.run_whole(&mut watcher),
        }
        watcher.latest
    })
}

pub fn told(text: String) -> History {
    let position = None;
    History {
        causes: vec![Cause { text, position }],
        earlier: None,
    }
}

/// The history of a cell that the launch has not written, given what a later one found in it.
pub fn unwritten(replay: &Replay, cell: Cell, found: Option<&[u8]>) -> History {
    let before = cell.before(replay);
    if found.is_some_and(|it| it != before) {
        return overwritten(replay, &cell);
    }
    History {
        causes: Vec::new(),
        earlier: Some((cell, before)),
    }
}

pub fn overwritten(replay: &Replay, cell: &Cell) -> History {
    let (name, launch) = (&cell.name, replay.number + 1);
    told(format!(
        "{name} came from the host or from a library's call, after launch {launch}"
    ))
}

impl Write {
    /// What it left in the cell, as a number.
    pub fn number(&self, cell: &Cell) -> Option<f64> {
        cell.number(self.value.as_ref()?)
    }

    /// Whether it can be what left `found`. Atomics may have come in another order.
    pub fn explains(&self, found: Option<&[u8]>) -> bool {
        self.is_atomic || self.value.is_none() || found.is_none() || self.value.as_deref() == found
    }
}

pub fn history(replay: &Replay, Inquiry { cell, until }: Inquiry) -> Result<History, DebugError> {
    let found = match &until {
        Until::End(found) => found.as_deref(),
        _ => None,
    };
    let find = |block| last_write(replay, &cell, block, (Counting::All, found));
    let write = match until {
        Until::Start => None,
        Until::Moment(at) => find(Some((at.block, Some(at.moment))))?,
        Until::End(_) => find(None)?,
    };
    let Some(write) = write else {
        return Ok(match cell.address & !0xffff_ffff {
            _ if cell.is_global() => unwritten(replay, cell, found),
            PARAM_BASE => told(format!("{} is an argument of the launch", cell.name)),
            _ => told(format!("nothing has written {} yet", cell.name)),
        });
    };
    if !write.explains(found) {
        return Ok(overwritten(replay, &cell));
    }
    let placed = match write.moment {
        Some(_) => None,
        None => find(Some((write.block, None)))?.filter(|it| it.block == write.block),
    };
    let write = placed.unwrap_or(write);
    let moment = write.moment.unwrap_or_default();
    if moment.hit == 0 && is_local(cell.address) {
        return Ok(told(format!("{} is an argument of the launch", cell.name)));
    }
    let value = cell.scalar.zip(write.value.as_ref());
    let value = value.map(|(scalar, bytes)| format!(" = {}", scalar.show(bytes)));
    let verb = if write.is_atomic {
        "left by an atomic"
    } else {
        "written"
    };
    let deed = format!("{}{} was {verb}", cell.name, value.unwrap_or_default());
    Ok(History {
        causes: vec![replay.cause(&deed, write.block, write.thread, moment)],
        earlier: None,
    })
}

impl Watcher<'_> {
    fn overlaps(&self, address: u64, size: u32) -> bool {
        address < self.heard + u64::from(self.cell.bytes) && self.heard < address + u64::from(size)
    }

    fn note(&mut self, (block, thread): (u64, usize), address: u64, bytes: &[u8], is_atomic: bool) {
        let own = (self.heard.checked_sub(address))
            .and_then(|start| bytes.get(start as usize..)?.get(..self.cell.bytes as usize));
        let tracker = self.followed.as_ref().filter(|it| it.0 == block);
        let write = Write {
            block,
            thread: thread as u32,
            moment: tracker.map(|it| it.1.statement(thread)),
            value: own.map(<[u8]>::to_vec),
            is_atomic,
        };
        // Of stores that race, the one that won when the program ran.
        if write.explains(self.expected)
            || self
                .latest
                .as_ref()
                .is_none_or(|it| !it.explains(self.expected))
        {
            self.latest = Some(write);
        }
    }
}

impl Observer for Watcher<'_> {
    fn wants_probes(&self) -> bool {
        true
    }

    fn probe(&mut self, probe: &Probe) {
        let Some((_, tracker, until)) = self.followed.as_mut().filter(|it| it.0 == probe.block)
        else {
            return;
        };
        if let (Some(halt), Some(until)) = (tracker.probe(probe), *until)
            && tracker.is_at(&halt, until)
        {
            replay::stop();
        }
        let thread = self.cell.thread as usize;
        if is_local(self.heard)
            && !replay::is_stopped()
            && let Some(store) = LocalStore::of(probe).filter(|it| it.lanes.has(thread))
            && self.overlaps(store.address(thread), store.transfer.size())
        {
            let mut bytes = Vec::new();
            store.append_value(thread, &mut bytes);
            self.note((probe.block, thread), store.address(thread), &bytes, false);
        }
    }

    fn access(&mut self, at: At, access: &Access) {
        let is_its_memory = match access.space {
            Space::Shared => {
                !self.cell.is_global() && self.followed.as_ref().is_some_and(|it| it.0 == at.block)
            }
            _ => access
                .allocation
                .is_some_and(|it| it.distance(self.heard) == 0),
        };
        if access.kind == AccessKind::Load || !is_its_memory || replay::is_stopped() {
            return;
        }
        let is_atomic = access.kind == AccessKind::Atomic;
        for thread in access.lanes.threads() {
            if self.overlaps(access.address(thread), access.size) {
                let mut bytes = Vec::new();
                append_stored(access, thread, &mut bytes);
                let found = &access.value(thread, 0).to_le_bytes()[..bytes.len().min(8)];
                let class = |bytes| self.cell.number(bytes).map(f64::classify);
                if !(is_atomic
                    && self.counting == Counting::Spoiling
                    && class(found).is_some()
                    && class(found) == class(&bytes))
                {
                    self.note(
                        (at.block, thread),
                        access.address(thread),
                        &bytes,
                        is_atomic,
                    );
                }
            }
        }
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, _: &FaultKind) {
        if let Some((block, _, Some(until))) = self.followed {
            (block == at.block && until.is_fault_of(warp, lanes)).then(replay::stop);
        }
    }

    fn block_end(&mut self, block: u64) {
        (self.followed.as_ref().is_some_and(|it| it.0 == block)).then(replay::stop);
    }
}
