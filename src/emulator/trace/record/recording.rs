//! The recording of one launch, which its workers share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::budget::Allowance;
use super::buffers::Buffers;
use super::counting::{Counted, Counter};
use super::detail::{DetailRecorder, Wanted};
use super::printing::Printing;
use super::touches::MOST_THREADS;
use crate::emulator::Finding;
use crate::emulator::estimate::{Card, MachineCode, Sampler, SharedTraffic, Survey};
use crate::emulator::exec::{self, Fault, FaultKind};
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::Allocation;
use crate::emulator::observing::Both;
use crate::emulator::trace::wire::Numbering;
use crate::emulator::trace::{
    Counters, Description, Detail, Ending, Launch, LaunchKind, Line, Provenance, TraceOptions,
};
use crate::geometry::Shape;

/// What only the runtime knows.
#[derive(Clone)]
pub struct LaunchContext {
    pub launched_at: Option<SourceLine>,
    /// What the host's code calls an allocation.
    pub name_of: fn(&Allocation) -> String,
}

pub struct Recording<'a> {
    number: u64,
    launch: &'a exec::Launch<'a>,
    description: Arc<Description>,
    context: LaunchContext,
    allowance: Allowance,
    buffers: Buffers<'a>,
    first_block_done: AtomicBool,
    survey: Option<Survey>,
}

pub type Recorder<'a> = Both<Counter<'a>, Both<DetailRecorder<'a>, Sampler<'a>>>;

impl<'a> Recording<'a> {
    pub(super) fn new(
        number: u64,
        launch: &'a exec::Launch<'a>,
        description: Arc<Description>,
        context: LaunchContext,
        allowance: Allowance,
        options: TraceOptions,
    ) -> Self {
        let element_limit = match shape(launch).threads() <= MOST_THREADS.into() {
            true => MOST_THREADS.min(options.settings.detail_bytes() / 8),
            false => 0,
        };
        let shown = (options.detail == Detail::Blocks).then(Card::default);
        let survey = options.settings.estimate_for.or(shown).map(|gpu| {
            let guess = || Arc::new(MachineCode::guess(launch.kernel));
            Survey::new(
                launch,
                description.machine_code.get_or_init(guess).clone(),
                gpu,
            )
        });
        Self {
            survey,
            number,
            launch,
            buffers: Buffers::new(launch, description.clone(), options.detail, element_limit),
            description,
            context,
            allowance,
            first_block_done: AtomicBool::new(false),
        }
    }

    /// An observer for one worker.
    pub fn recorder(&self) -> Recorder<'_> {
        let wanted = Wanted {
            focus: (0, &self.allowance.first_block),
            others: &self.allowance.other_blocks,
            done: &self.first_block_done,
        };
        let (launch, description) = (self.launch, &*self.description);
        let (threads, launched_at) = (
            launch.threads_per_block(),
            self.context.launched_at.as_ref(),
        );
        let (merges, printing) = (&description.merges, Printing::new(self.allowance.printed));
        let counter = Counter::new(&self.buffers, merges, threads, launched_at, printing);
        let recorder = || DetailRecorder::new(launch, description, launched_at, wanted);
        let recorder = (self.allowance.elements > 0).then(recorder);
        let sampler = self.survey.as_ref().map(Survey::sampler);
        Both(Some(counter), Some(Both(recorder, sampler)))
    }

    pub fn finish(
        &self,
        recorders: Vec<Recorder>,
        faults: &[Fault],
        findings: Vec<Finding>,
    ) -> Launch {
        let (counters, recorders): (Vec<_>, Vec<_>) =
            recorders.into_iter().map(|it| (it.0, it.1)).unzip();
        let (recorders, samplers): (Vec<_>, Vec<_>) = recorders
            .into_iter()
            .flatten()
            .map(|it| (it.0, it.1))
            .unzip();
        let (description, mut counted) = (&self.description, Counted::default());
        (counters.into_iter().flatten()).for_each(|it| it.add_to(&mut counted));
        let lines = counted.tallies.into_lines(&description.unrolling);
        let places: Vec<_> = lines.iter().map(|it| it.at.clone()).collect();
        let (name_of, room) = (self.context.name_of, self.allowance.elements);
        let (buffers, interact) = self.buffers.finish(counted.marks, name_of, &places, room);
        let threads = self.launch.threads_per_block().into();
        let printed = Printing::join(counted.printing, &places, (threads, self.allowance.printed));
        let parameters = description.parameters.iter();
        let survey = self.survey.as_ref().filter(|_| faults.is_empty());
        let estimate =
            survey.map(|it| it.finish(samplers.into_iter().flatten(), shared_traffic(&lines)));
        let mut launch = Launch {
            estimate,
            number: self.number,
            kind: LaunchKind::Kernel,
            device: self.launch.memory.named_device(),
            kernel: description.kernel.clone(),
            signature: description.signature.clone(),
            defined_at: description.defined_at.clone(),
            launched_at: self.context.launched_at.clone(),
            shape: shape(self.launch),
            dynamic_shared: self.launch.dynamic_shared,
            arguments: parameters
                .map(|it| it.argument(&self.buffers.params, &buffers))
                .collect(),
            buffers,
            more_buffers: self.buffers.has_more(),
            shared: description.shared.clone(),
            counters: Counters::of(&lines),
            lines,
            blocks: Vec::new(),
            replayable: false,
            blocks_interact: interact || counted.polled,
            findings,
            printed,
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

fn shared_traffic(lines: &[Line]) -> SharedTraffic {
    let all = || {
        lines
            .iter()
            .flat_map(|it| [it.shared_loads, it.shared_stores])
    };
    SharedTraffic {
        requests: all().map(|it| it.requests).sum(),
        wavefronts: all().map(|it| it.transactions).sum(),
        ideal: all().map(|it| it.ideal).sum(),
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
