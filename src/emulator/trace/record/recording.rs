//! The recording of one launch, which its workers share.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::budget::Allowance;
use super::counting::{self, Counter};
use super::detail::{DetailRecorder, Wanted};
use super::elements::{MOST_THREADS, Table};
use crate::emulator::Finding;
use crate::emulator::exec::{self, Access, Fault, FaultKind};
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::Allocation;
use crate::emulator::observing::Both;
use crate::emulator::trace::wire::Numbering;
use crate::emulator::trace::{Buffer, Counters, Description, Ending, Launch, Provenance, Run};
use crate::geometry::Shape;
use crate::locks::lock;

/// Besides those that arguments point into.
const MOST_BUFFERS: usize = 32;

/// What only the runtime knows.
pub struct LaunchContext {
    pub launched_at: Option<SourceLine>,
    /// What the host's code calls an allocation.
    pub name_of: fn(&Allocation) -> String,
}

pub struct Recording<'a> {
    number: u64,
    pub(super) launch: &'a exec::Launch<'a>,
    description: Arc<Description>,
    pub(super) circumstances: LaunchContext,
    allowance: Allowance,
    /// How many elements of a buffer are followed.
    element_limit: u64,
    tables: Mutex<Vec<Arc<Table>>>,
    more_buffers: AtomicBool,
    first_block_done: AtomicBool,
}

pub type Recorder<'a> = Both<Counter<'a>, DetailRecorder<'a>>;

impl<'a> Recording<'a> {
    pub(super) fn new(
        number: u64,
        launch: &'a exec::Launch<'a>,
        description: Arc<Description>,
        circumstances: LaunchContext,
        allowance: Allowance,
        cap: u64,
    ) -> Self {
        let can_be_numbered = shape(launch).threads() <= MOST_THREADS.into();
        Self {
            number,
            launch,
            description,
            circumstances,
            allowance,
            element_limit: if can_be_numbered {
                MOST_THREADS.min(cap / 8)
            } else {
                0
            },
            tables: Mutex::default(),
            more_buffers: AtomicBool::new(false),
            first_block_done: AtomicBool::new(false),
        }
    }

    /// An observer for one worker.
    pub fn recorder(&self) -> Recorder<'_> {
        let wanted = Wanted {
            chief: (0, &self.allowance.first_block),
            others: &self.allowance.other_blocks,
            done: &self.first_block_done,
        };
        let recorder =
            || DetailRecorder::new(self.launch, self.circumstances.launched_at.as_ref(), wanted);
        Both(
            Some(Counter::new(self)),
            (self.allowance.elements > 0).then(recorder),
        )
    }

    pub(super) fn table(
        &self,
        allocation: &Allocation,
        access: Option<&Access>,
    ) -> Option<Arc<Table>> {
        let mut tables = lock(&self.tables);
        if let Some(table) = tables.iter().find(|it| it.allocation.id == allocation.id) {
            return Some(Arc::clone(table));
        }
        let params = self.launch.params;
        if tables.len() >= MOST_BUFFERS
            && self.description.pointer_into(allocation, params).is_none()
        {
            self.more_buffers.store(true, Relaxed);
            return None;
        }
        let element = self.description.element(allocation, params, access);
        tables.push(Arc::new(Table::new(
            allocation,
            element,
            self.element_limit,
        )));
        tables.last().cloned()
    }

    /// Those of the arguments, touched or not, and then the others by age.
    fn ordered_tables(&self) -> Vec<Arc<Table>> {
        let parameters = self.description.parameters.iter();
        let pointers: Vec<_> = parameters
            .filter_map(|it| it.address(self.launch.params))
            .collect();
        for allocation in pointers
            .iter()
            .filter_map(|&it| self.launch.memory.find(it))
        {
            self.table(&allocation, None);
        }
        let mut tables = std::mem::take(&mut *lock(&self.tables));
        tables.sort_by_key(|table| {
            let argument = pointers
                .iter()
                .position(|&it| table.allocation.distance(it) == 0);
            (argument.unwrap_or(usize::MAX), table.allocation.id)
        });
        tables
    }

    /// Also whether blocks may have passed data to each other through them.
    fn buffers(&self, lines: &[Option<SourceLine>]) -> (Vec<Buffer>, bool) {
        let tables = self.ordered_tables();
        let mut room = self.allowance.elements as usize / size_of::<Run>();
        let mut interact = self.element_limit == 0;
        let each = tables.iter().enumerate().map(|(index, table)| {
            let allocation = &table.allocation;
            let name = match self
                .description
                .pointer_into(allocation, self.launch.params)
            {
                Some((parameter, address)) => (parameter.name.clone(), address),
                None => ((self.circumstances.name_of)(allocation), allocation.address),
            };
            let (totals, crosses) = table.totals(self.launch.threads_per_block());
            interact |= crosses;
            let mut share = room / (tables.len() - index);
            room -= share;
            let buffer = table.buffer(name, totals, lines, &mut share);
            room += share;
            buffer
        });
        (each.collect(), interact)
    }

    pub fn finish(
        &self,
        recorders: Vec<Recorder>,
        faults: &[Fault],
        findings: Vec<Finding>,
    ) -> Launch {
        let (counters, recorders): (Vec<_>, Vec<_>) =
            recorders.into_iter().map(|it| (it.0, it.1)).unzip();
        let counters: Vec<_> = counters.into_iter().flatten().collect();
        let lines = counting::lines(&counters);
        let (buffers, interact) =
            self.buffers(&lines.iter().map(|it| it.at.clone()).collect::<Vec<_>>());
        let (description, more_buffers) = (&self.description, self.more_buffers.load(Relaxed));
        let parameters = description.parameters.iter();
        let mut launch = Launch {
            number: self.number,
            kernel: description.kernel.clone(),
            signature: description.signature.clone(),
            defined_at: description.defined_at.clone(),
            launched_at: self.circumstances.launched_at.clone(),
            shape: shape(self.launch),
            dynamic_shared: self.launch.dynamic_shared,
            arguments: parameters
                .map(|it| it.argument(self.launch.params, &buffers))
                .collect(),
            buffers,
            more_buffers,
            shared: description.shared.clone(),
            counters: Counters::of(&lines),
            lines,
            blocks: Vec::new(),
            replayable: false,
            blocks_interact: interact || more_buffers || counters.iter().any(|it| it.polled),
            findings,
            ending: ending(faults),
        };
        let numbering = Numbering::of(&launch);
        let blocks = recorders
            .into_iter()
            .flatten()
            .flat_map(|it| it.finish(&numbering, Provenance::Recorded));
        launch.blocks = blocks.map(Arc::new).collect();
        launch.blocks.sort_by_key(|it| it.block);
        launch
    }
}

fn shape(launch: &exec::Launch) -> Shape {
    Shape {
        grid: launch.grid.into(),
        block: launch.block.into(),
    }
}

fn ending(faults: &[Fault]) -> Ending {
    match faults
        .iter()
        .any(|fault| fault.kind == FaultKind::Cancelled)
    {
        true => Ending::Stopped,
        false if faults.is_empty() => Ending::Finished,
        false => Ending::Faulted,
    }
}
