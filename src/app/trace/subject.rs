//! One launch on screen, and what is selected in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{BlockAnalysis, LoggedAccess, Memory, Recorded, View};
use crate::emulator::trace::{Buffer, Launch, Line, Operation, Place};
use crate::geometry::{ThreadId, WARP_SIZE};

/// A block with more steps than this is indexed off the event loop.
const QUICK_STEPS: usize = 4096;

/// The selected block's detail.
#[derive(Clone, Debug)]
pub enum Detail {
    Wanted,
    Coming,
    Ready(Arc<BlockAnalysis>),
    Missing(String),
}

pub(super) enum Flaw {
    /// A buffer's index, and an element.
    Element(usize, u64),
    /// The same, where the element is out of range, and who went there.
    StrayAccess(usize, i64, ThreadId),
    Thread(ThreadId),
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub recorded: Arc<Recorded>,
    /// It is from before the last edit, and stands beside what took its place.
    pub is_before: bool,
    pub block: u64,
    /// Its number in the block.
    pub thread: u32,
    /// An index into the launch's lines: the one at the cursor, if it ran.
    pub line: Option<usize>,
    pub detail: Detail,
    pub buffer: usize,
    pub element: u64,
    pub moment: usize,
    /// Among the warp's requests in view. None is the most wasteful.
    pub(super) request: Option<usize>,
    /// Row widths that the user gave, by buffer name. None is a strip.
    pub(super) widths: BTreeMap<String, Option<u64>>,
}

impl View {
    pub fn memory(self) -> Option<Memory> {
        match self {
            Self::Coalescing => Some(Memory::Global),
            Self::Shared => Some(Memory::Shared),
            _ => None,
        }
    }

    /// Whether it has anything to show for a line.
    pub fn suits(self, line: &Line) -> bool {
        let uses = |memory: Memory| memory.traffic(line).iter().any(|it| it.requests > 0);
        match self {
            Self::Data | Self::Coalescing | Self::Layout => uses(Memory::Global),
            Self::Shared => uses(Memory::Shared),
            Self::Launches | Self::Threads | Self::Time => line.at.is_some(),
        }
    }
}

impl Subject {
    pub fn new(recorded: Arc<Recorded>) -> Self {
        let buffers = &recorded.launch.buffers;
        let mut subject = Self {
            is_before: false,
            buffer: buffers
                .iter()
                .position(|it| !it.writers.runs.is_empty())
                .unwrap_or(0),
            recorded,
            block: 0,
            thread: 0,
            line: None,
            detail: Detail::Wanted,
            element: 0,
            moment: 0,
            request: None,
            widths: BTreeMap::new(),
        };
        subject.analyse_if_quick();
        subject
    }

    /// The same selection in another launch, as far as it fits.
    pub(super) fn in_launch(&self, recorded: Arc<Recorded>) -> Self {
        let mut new = Self::new(recorded);
        new.widths.clone_from(&self.widths);
        if self.launch().kernel == new.launch().kernel {
            (new.moment, new.request) = (self.moment, self.request);
        }
        let same = self
            .selected_buffer()
            .and_then(|it| new.launch().buffer_named(&it.name));
        if let Some(buffer) = same {
            new.place(buffer, self.element);
        }
        new.select(self.id());
        new.set_moment(new.moment);
        new
    }

    pub fn launch(&self) -> &Launch {
        &self.recorded.launch
    }

    pub fn analysis(&self) -> Option<&BlockAnalysis> {
        match &self.detail {
            Detail::Ready(analysis) => Some(analysis),
            _ => None,
        }
    }

    pub fn threads(&self) -> u32 {
        self.launch().shape.block.count() as u32
    }

    pub fn warp(&self) -> u32 {
        self.thread / WARP_SIZE
    }

    pub fn lane(&self) -> usize {
        (self.thread % WARP_SIZE) as usize
    }

    pub fn id(&self) -> ThreadId {
        let shape = self.launch().shape;
        ThreadId {
            block: shape.grid.at(self.block),
            thread: shape.block.at(self.thread.into()),
        }
    }

    pub fn selected_buffer(&self) -> Option<&Buffer> {
        self.launch().buffers.get(self.buffer)
    }

    /// The elements in a row of a buffer, unless it is a strip.
    pub fn width(&self, buffer: usize) -> Option<u64> {
        let inferred = self.recorded.surveys[buffer].matrix.map(|it| it.width);
        self.given_width(buffer).unwrap_or(inferred)
    }

    /// What the user said of that, if anything.
    pub fn given_width(&self, buffer: usize) -> Option<Option<u64>> {
        (self.widths.get(&self.launch().buffers[buffer].name)).copied()
    }

    /// The warp's requests, and which of them is selected.
    pub fn requests(&self, memory: Memory, line: Option<usize>) -> (Vec<LoggedAccess<'_>>, usize) {
        let all = self
            .analysis()
            .map(|it| it.requests(memory, self.warp(), line));
        let all = all.unwrap_or_default();
        let rank = |it: &LoggedAccess| (!it.waste, it.access.operation == Operation::Load);
        let worst = || (0..all.len()).min_by_key(|&index| rank(&all[index]));
        let chosen = self.request.or_else(worst).unwrap_or(0);
        let chosen = chosen.min(all.len().saturating_sub(1));
        (all, chosen)
    }

    pub(super) fn select(&mut self, id: ThreadId) {
        let shape = self.launch().shape;
        self.set_block(shape.grid.linear(shape.grid.clamp(id.block)));
        self.thread = shape.block.linear(shape.block.clamp(id.thread)) as u32;
    }

    pub(super) fn set_block(&mut self, block: u64) {
        let block = block.min(self.launch().shape.grid.count() - 1);
        if block != self.block {
            (self.block, self.detail) = (block, Detail::Wanted);
            self.analyse_if_quick();
        }
    }

    fn analyse_if_quick(&mut self) {
        let kept = self.launch().block(self.block);
        if let Some(trace) = kept.filter(|it| it.steps.len() <= QUICK_STEPS && !it.cut_short) {
            self.set_analysis(Arc::new(BlockAnalysis::new(
                &self.recorded,
                Arc::clone(trace),
            )));
        }
    }

    pub(super) fn set_analysis(&mut self, analysis: Arc<BlockAnalysis>) {
        self.detail = Detail::Ready(analysis);
        self.set_moment(self.moment);
    }

    pub(super) fn set_moment(&mut self, moment: usize) {
        let last = self.analysis().map(|it| it.moments.len().saturating_sub(1));
        self.moment = moment.min(last.unwrap_or(moment));
    }

    pub(super) fn set_line(&mut self, line: Option<usize>) {
        if std::mem::replace(&mut self.line, line) != line {
            self.request = None;
        }
    }

    /// Goes to the nearest moment of the selected line.
    pub(super) fn seek_line(&mut self) {
        let moments = self.analysis().map_or(&[][..], |it| &it.moments);
        let own = (0..moments.len()).filter(|&it| Some(moments[it].line) == self.line);
        let nearest = own.min_by_key(|it| it.abs_diff(self.moment));
        self.moment = nearest.unwrap_or(self.moment);
    }

    fn place(&mut self, buffer: usize, element: u64) {
        if let Some(last) = self.launch().buffers.get(buffer).map(Buffer::elements) {
            (self.buffer, self.element) = (buffer, element.min(last.saturating_sub(1)));
        }
    }

    /// Selects an element, and the thread that wrote it or else read it.
    pub(super) fn pick_element(&mut self, buffer: usize, element: u64) {
        self.place(buffer, element);
        let touch = self.selected_buffer().and_then(|it| {
            let writer = it.writers.at(self.element);
            writer.or_else(|| it.readers.at(self.element))
        });
        if let Some(touch) = touch {
            self.select(self.launch().thread(touch.thread));
        }
    }

    /// Selects the thread's first element in this buffer, if it has one there.
    pub(super) fn follow_thread(&mut self, buffer: usize) -> bool {
        let first = self.analysis().and_then(|analysis| {
            let own = analysis.of_thread(self.thread, None);
            let mut own = own.map(|it| it.access).filter(|it| !it.refused);
            let access = own.find(|it| buffer_of(it.place) == Some(buffer))?;
            let element = self.launch().buffers[buffer].element_at(access.addresses[self.lane()]);
            u64::try_from(element).ok()
        });
        first
            .inspect(|&element| self.place(buffer, element))
            .is_some()
    }

    /// Going round the buffers: each one's stretches of untouched or multiply written elements,
    /// and then its first access out of range. With none of those, a thread that has a finding.
    pub(super) fn next_flaw(&self) -> Option<Flaw> {
        let (launch, surveys) = (self.launch(), &self.recorded.surveys);
        let in_buffers = (0..=surveys.len()).find_map(|turn| {
            let buffer = (self.buffer + turn).checked_rem(surveys.len())?;
            let stray = launch.buffers[buffer].strays.first();
            let stray = stray.map(|it| (launch.thread(it.thread), it.element));
            if turn == 0 && stray.is_some_and(|(id, _)| id == self.id()) {
                return None;
            }
            let from = if turn == 0 { self.element + 1 } else { 0 };
            let survey = &surveys[buffer];
            let kinds = [&survey.untouched, &survey.multiply_written];
            match kinds.iter().filter_map(|it| it.next_start(from)).min() {
                Some(element) => Some(Flaw::Element(buffer, element)),
                None => stray.map(|(id, element)| Flaw::StrayAccess(buffer, element, id)),
            }
        });
        in_buffers.or_else(|| {
            launch.findings.iter().find_map(|it| {
                let (block, thread) = (it.block?.into(), it.thread?.into());
                Some(Flaw::Thread(ThreadId { block, thread }))
            })
        })
    }

    pub(super) fn go_to_flaw(&mut self) {
        match self.next_flaw() {
            Some(Flaw::Element(buffer, element)) => self.pick_element(buffer, element),
            Some(Flaw::StrayAccess(buffer, element, id)) => {
                self.place(buffer, element.max(0).cast_unsigned());
                self.select(id);
            }
            Some(Flaw::Thread(id)) => self.select(id),
            None => {}
        }
    }
}

/// The index of the launch's buffer that an access fell in.
pub fn buffer_of(place: Place) -> Option<usize> {
    match place {
        Place::Global(buffer) | Place::Constant(buffer) => buffer,
        Place::Shared => None,
    }
}
