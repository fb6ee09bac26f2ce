//! Where a NaN or an infinity was born, within one launch.

use serde::{Deserialize, Serialize};

use super::arithmetic::{Birth, Deed, operation, show};
use super::expression::Labels;
use super::model::{Cause, DebugError, Moment};
use super::replay::{self, Replay};
use super::taint::Taints;
use super::wire::{Cell, History, Inquiry, Until};
use super::writer::{Counting, last_write, overwritten, told, unwritten};
use crate::emulator::exec::{Access, At, FaultKind, Mask, Observer, Probe};
use crate::emulator::trace::Scalar;

/// What one block knows of a cell's value.
#[derive(Serialize, Deserialize)]
struct Story {
    /// The earliest first.
    causes: Vec<Cause>,
    /// The cell of global memory that had it before the block ran.
    from: Option<Cell>,
}

pub fn history(replay: &Replay, labels: &Labels, inquiry: Inquiry) -> Result<History, DebugError> {
    let (mut cell, mut causes) = (inquiry.cell, Vec::new());
    cell.require_spoiled(cell.value)?;
    if matches!(inquiry.until, Until::Moment(_)) && cell.value.is_none() {
        let why = format!(
            "{} is not one number that has been written: ask of one that is a NaN or an infinity",
            cell.name
        );
        return Err(DebugError::Refused(why));
    }
    let mut next = match &inquiry.until {
        Until::Start => None,
        Until::Moment(at) => Some((at.block, Some(at.moment))),
        Until::End(found) => {
            let found = found.as_deref();
            match last_write(replay, &cell, None, (Counting::Spoiling, None))? {
                None => return check(unwritten(replay, cell, found)),
                Some(write)
                    if found.is_some() && write.number(&cell).is_some_and(f64::is_finite) =>
                {
                    return Ok(overwritten(replay, &cell));
                }
                Some(write) => {
                    cell.require_spoiled(write.number(&cell))?;
                    Some((write.block, None))
                }
            }
        }
    };
    while let Some((block, until)) = next {
        let story = replay.apart(|| follow(replay, labels, &cell, (block, until)))?;
        causes.splice(..0, story.causes);
        let Some(from) = story.from else {
            if causes.is_empty() {
                return Ok(told(format!(
                    "no arithmetic made {}: its bits were put together by integer operations",
                    cell.name
                )));
            }
            return Ok(History {
                causes,
                earlier: None,
            });
        };
        cell = from;
        let start = Some((block, Some(Moment::default())));
        let write = last_write(replay, &cell, start, (Counting::Spoiling, None))?;
        next = write.map(|it| (it.block, None)).filter(|it| it.0 < block);
    }
    let history = History {
        causes,
        ..unwritten(replay, cell, None)
    };
    if history.causes.is_empty() {
        check(history)
    } else {
        Ok(history)
    }
}

/// Refuses to look further back for a value that is finite.
fn check(history: History) -> Result<History, DebugError> {
    match &history.earlier {
        Some((cell, bytes)) => cell.require_spoiled(cell.number(bytes)).map(|()| history),
        None => Ok(history),
    }
}

impl Cell {
    fn require_spoiled(&self, value: Option<f64>) -> Result<(), DebugError> {
        match value.filter(|it| it.is_finite()) {
            None => Ok(()),
            Some(value) => Err(DebugError::Refused(format!(
                "{} is {}. Only a NaN or an infinity has a birth: ask who wrote it",
                self.name,
                show(value)
            ))),
        }
    }
}

struct Follower<'a> {
    block: u64,
    until: Option<Moment>,
    taints: Taints<'a>,
}

fn follow(
    replay: &Replay,
    labels: &Labels,
    cell: &Cell,
    (block, until): (u64, Option<Moment>),
) -> Story {
    let taints = Taints::new(&replay.kernel, replay.threads());
    let mut follower = Follower {
        block,
        until,
        taints,
    };
    replay.run(block..block + 1, &mut follower);
    let latest = follower
        .taints
        .in_memory(cell.address, cell.bytes as usize, cell.thread as usize);
    // This copy's memory is as the block has left it.
    if let Some(value) = cell
        .number(&cell.before(replay))
        .filter(|it| it.is_finite())
    {
        let text = format!(
            "{} is {} in the debugger's code, which rounds each product and runs the threads in one order",
            cell.name,
            show(value)
        );
        let (causes, from) = (told(text).causes, None);
        return Story { causes, from };
    }
    let mut story = Story {
        causes: Vec::new(),
        from: (latest.is_none() && cell.is_global()).then(|| cell.clone()),
    };
    for birth in std::iter::successors(latest.as_deref(), |it| it.parent.as_deref()) {
        let cause = |deed: &str| replay.cause(deed, block, birth.thread as u32, birth.moment);
        match birth.deed {
            Deed::Loaded(address, bytes) => story.from = Some(source(labels, cell, address, bytes)),
            // It was put there on purpose, so what was made of it matters more.
            Deed::Assigned if birth.moment.hit == 0 => story.causes.extend(
                told("a value that is not finite was an argument of the launch".into()).causes,
            ),
            Deed::Assigned => story
                .causes
                .push(cause("a constant that is not finite was used")),
            _ => story.causes.insert(0, cause(&deed(replay, birth))),
        }
    }
    story
}

/// The cell that a load read. A wide load may have copied several numbers at once.
fn source(labels: &Labels, asked: &Cell, mut address: u64, bytes: usize) -> Cell {
    let scalar = match asked.scalar {
        Some(own) if own.bytes() == bytes => Some(own),
        Some(own)
            if own.bytes() < bytes && bytes != 4 && !asked.address.is_multiple_of(bytes as u64) =>
        {
            address += asked.address % bytes as u64;
            Some(own)
        }
        _ => None,
    };
    let scalar = scalar.unwrap_or(Scalar::Float(bytes as u8));
    Cell {
        name: labels
            .element(address)
            .unwrap_or_else(|| "the value".into()),
        address,
        bytes: scalar.bytes() as u32,
        scalar: Some(scalar),
        thread: 0,
        value: None,
    }
}

fn deed(replay: &Replay, birth: &Birth) -> String {
    let kernel = &replay.kernel;
    let what = match &birth.deed {
        &Deed::Computed(site, operands, count) => {
            operation(&kernel.kernel.form().sites[site].name, &operands[..count])
        }
        Deed::Called(routine, arguments) if arguments.is_empty() => kernel.function_name(*routine),
        Deed::Called(routine, arguments) => {
            let arguments = Vec::from_iter(arguments.iter().map(|&it| show(it)));
            format!(
                "{}({})",
                kernel.function_name(*routine),
                arguments.join(", ")
            )
        }
        Deed::Multiplied => "a product of matrices".into(),
        _ => "an atomic".into(),
    };
    let value = birth
        .value
        .map_or_else(|| "a value that is not finite".into(), show);
    format!("{what} made {value}")
}

impl Observer for Follower<'_> {
    fn wants_probes(&self) -> bool {
        true
    }

    fn probe(&mut self, probe: &Probe) {
        if probe.block != self.block || replay::is_stopped() {
            return;
        }
        let tracker = &mut self.taints.tracker;
        match (tracker.probe(probe), self.until) {
            (Some(halt), Some(until)) if tracker.is_at(&halt, until) => replay::stop(),
            _ => self.taints.probe(probe),
        }
    }

    fn access(&mut self, at: At, access: &Access) {
        if at.block == self.block && !replay::is_stopped() {
            self.taints.access(at.site, access);
        }
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, _: &FaultKind) {
        let is_its_end = self.until.is_some_and(|it| it.is_fault_of(warp, lanes));
        (at.block == self.block && is_its_end).then(replay::stop);
    }

    fn block_end(&mut self, block: u64) {
        (block == self.block).then(replay::stop);
    }
}
