//! How a launch used one buffer: which threads reached it, and the source's account of why.

use std::collections::HashSet;

use crate::emulator::trace::{Buffer, Launch, Operation, Place, Runs, each_lane};
use crate::geometry::expr::{Answer, Answers, Context, Expr, Moment};
use crate::geometry::launch::{Access, Body, Mode};
use crate::geometry::layout::{ArrayLayout, Length};
use crate::geometry::ownership::{Activity, Effort, Ownership, Visit};
use crate::geometry::{Axis, Shape, ThreadId, WARP_SIZE};

/// No more threads get a bit each. What later ones did is not known.
const MOST_THREADS: u64 = 1 << 26;
/// The source is held against the run at this many elements.
const SAMPLES: usize = 32;

#[derive(Debug)]
pub struct Usage {
    /// Its writes, unless it was only read.
    pub mode: Mode,
    pub arguments: Answers,
    pub formula: Option<Formula>,
    /// The source says other than the run did, so nothing of it is shown.
    pub is_contradicted: bool,
    busy: Vec<u64>,
    strays: HashSet<u64>,
    /// Whether a thread that is not known to be busy is known to be idle, in any block.
    is_complete: bool,
}

#[derive(Debug)]
pub struct Formula {
    pub access: Access,
    pub ownership: Ownership,
    pub layout: Option<ArrayLayout>,
}

impl Usage {
    pub fn new(launch: &Launch, index: usize, body: Option<&Body>) -> Self {
        let buffer = &launch.buffers[index];
        let is_written = !buffer.writers.runs.is_empty()
            || (buffer.strays.iter()).any(|it| it.operation != Operation::Load);
        let arguments = launch.arguments.iter();
        let arguments =
            arguments.filter_map(|it| Some((it.name.clone(), Answer::Number(it.integer?.into()))));
        let threads = launch.shape.threads().min(MOST_THREADS.into()) as u64;
        let mut usage = Self {
            mode: if is_written { Mode::Write } else { Mode::Read },
            arguments: arguments.collect(),
            formula: None,
            is_contradicted: false,
            busy: vec![0; threads.div_ceil(64) as usize],
            strays: HashSet::new(),
            is_complete: false,
        };
        usage.note_threads(launch, index);
        let formula = body.and_then(|it| usage.formula_in(it, launch, index));
        usage.is_contradicted =
            (formula.as_ref()).is_some_and(|it| !usage.bears_out(it, launch, buffer));
        usage.formula = formula.filter(|_| !usage.is_contradicted);
        if let Some(formula) = &usage.formula {
            usage.mode = formula.access.mode;
        }
        usage
    }

    pub fn touches<'a>(&self, buffer: &'a Buffer) -> &'a Runs {
        match self.mode {
            Mode::Read => &buffer.readers,
            Mode::Write | Mode::Atomic => &buffer.writers,
        }
    }

    pub fn counts(&self, operation: Operation) -> bool {
        (operation == Operation::Load) == (self.mode == Mode::Read)
    }

    pub fn context(&self, shape: Shape) -> Context<'_> {
        let answers = &self.arguments;
        Context { shape, answers }
    }

    pub fn activity(&self, launch: &Launch, id: ThreadId) -> Activity {
        let (shape, block) = (launch.shape, launch.shape.grid.linear(id.block));
        let number = (block.saturating_mul(shape.block.count()))
            .saturating_add(shape.block.linear(id.thread));
        let is_kept = || launch.block(block).is_some_and(|it| !it.cut_short);
        match self.busy.get((number / 64) as usize) {
            _ if self.strays.contains(&number) => Activity::OutOfRange,
            Some(bits) if bits >> (number % 64) & 1 == 1 => Activity::Busy,
            Some(_) if self.is_complete || is_kept() => Activity::Idle,
            _ => Activity::Unknown,
        }
    }

    /// The buffer as a matrix. The grid lies on it if the run shows its threads in their own places.
    pub fn rows_of(
        &self,
        width: u64,
        channels: u64,
        launch: &Launch,
        buffer: &Buffer,
    ) -> ArrayLayout {
        let length = buffer.elements().saturating_sub(buffer.origin);
        let (mut layout, shape) = (ArrayLayout::of_rows(width, channels, length), launch.shape);
        let axes = [Axis::X, Axis::Y];
        let [across, down] = axes.map(|axis| {
            let last = layout.sides[axis as usize]
                .extent
                .min(shape.threads_along(axis))
                - 1;
            [0, 1, shape.block[axis].into(), last].map(|it| it.min(last))
        });
        let is_own = |spot| {
            let touch = self
                .touches(buffer)
                .at(layout.element(spot) as u64 + buffer.origin);
            touch.map(|it| launch.thread(it.thread)) == shape.thread_at(spot)
        };
        if shape.rank() == 2
            && across
                .iter()
                .all(|x| down.iter().all(|y| is_own([*x, *y, 0])))
        {
            for (side, axis) in layout.sides.iter_mut().zip(axes) {
                (side.axis, side.tile) = (Some(axis), Some(shape.block[axis].into()));
            }
        }
        layout
    }

    fn set_busy(&mut self, thread: u64) {
        if let Some(bits) = self.busy.get_mut((thread / 64) as usize) {
            *bits |= 1 << (thread % 64);
        }
    }

    /// An element names only the first of its threads, so the blocks that were kept add the others.
    fn note_threads(&mut self, launch: &Launch, index: usize) {
        let buffer = &launch.buffers[index];
        let touches = self.touches(buffer);
        for run in &touches.runs {
            let distinct = if run.step == 0 { 1 } else { run.length };
            (0..distinct).for_each(|within| self.set_busy(run.thread_at(within).cast_unsigned()));
        }
        let strays = buffer.strays.iter().filter(|it| self.counts(it.operation));
        self.strays = strays.map(|it| it.thread).collect();
        self.is_complete = touches.runs.iter().all(|it| !it.several)
            && !buffer.is_cut_short()
            && buffer.stray_count == buffer.strays.len() as u64;
        if self.is_complete {
            return;
        }
        for block in &launch.blocks {
            let first = block.block * launch.shape.block.count();
            for step in &block.steps {
                let is_here = |place| matches!(place, Place::Global(it) | Place::Constant(it) if it == Some(index));
                let access = step
                    .access()
                    .filter(|it| is_here(it.place) && self.counts(it.operation));
                let Some(access) = access else { continue };
                for lane in each_lane(access.lanes) {
                    let thread = first + u64::from(step.warp * WARP_SIZE) + lane as u64;
                    match access.refused {
                        true => drop(self.strays.insert(thread)),
                        false => self.set_busy(thread),
                    }
                }
            }
        }
    }

    fn formula_in(&self, body: &Body, launch: &Launch, index: usize) -> Option<Formula> {
        let buffer = &launch.buffers[index];
        let is_it = |access: &&Access| {
            launch.element_named(&access.array, 0) == Some((index, buffer.origin))
                && (access.mode == Mode::Read) == (self.mode == Mode::Read)
        };
        let length = buffer.elements().saturating_sub(buffer.origin);
        let access = body.accesses.iter().find(is_it)?.with_length(length);
        let context = self.context(launch.shape);
        Some(Formula {
            ownership: Ownership::of(&access, context, Effort::Quick),
            layout: ArrayLayout::of(&access, context, Length::Known(length)),
            access,
        })
    }

    fn bears_out(&self, formula: &Formula, launch: &Launch, buffer: &Buffer) -> bool {
        let runs = &self.touches(buffer).runs;
        let spread = runs.iter().step_by(runs.len().div_ceil(SAMPLES).max(1));
        spread.chain(runs.last()).all(|run| {
            let within = run.length - 1;
            let element = i128::from(run.start + within) - i128::from(buffer.origin);
            let thread = launch.thread(run.thread_at(within).cast_unsigned());
            let visits = formula.ownership.of_thread(thread).visits(element, 1);
            visits.doubtful || !visits.found.is_empty()
        })
    }
}

impl Formula {
    /// The subscript, and the round, by which the source takes a thread to an element.
    pub fn visit(&self, context: Context, thread: ThreadId, element: i128) -> Option<Visit> {
        let moment = Moment::of(thread);
        let at_once = || {
            let value = |index: &Expr| context.evaluate(index, moment).value.ok();
            let mut sites = self.access.sites.iter();
            let site =
                sites.position(|it| value(&it.index).is_some_and(|it| it.integer() == element))?;
            Some(Visit { site, moment })
        };
        let followed = self.ownership.of_thread(thread).visits(element, 1);
        followed.found.first().copied().or_else(at_once)
    }
}
