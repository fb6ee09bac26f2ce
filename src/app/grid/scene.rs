//! One launch, worked out as far as it can be drawn. The pane and `warpdeck grid` both draw this.

use crate::geometry::expr::{Answers, Context, Fault, Unknown};
use crate::geometry::launch::{Access, Launch};
use crate::geometry::layout::{ArrayLayout, Length, MOST_CHANNELS};
use crate::geometry::ownership::{Cover, Effort, Ownership, Uncertainty, Visit};
use crate::geometry::{Limits, Occupancy, Resources, Shape, ThreadId, Violation, WARP_SIZE};

/// Taken for a kernel that has not been built: the most that still allows full occupancy.
const USUAL_REGISTERS: u32 = 32;

/// What is known of the GPU and of the compiled kernel.
#[derive(Clone, Debug, Default)]
pub struct Hardware {
    pub limits: Option<Limits>,
    /// One for each instance, if the kernel is a template.
    pub builds: Vec<Resources>,
}

/// What a scene is made from.
#[derive(Clone, Debug)]
pub struct Subject {
    pub launch: Launch,
    /// In place of the launch's own.
    pub shape: Option<Shape>,
    /// Which of the kernel's accesses is shown.
    pub access: usize,
    pub answers: Answers,
    pub hardware: Hardware,
}

/// Why there is nothing to draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Fault(Fault),
    Illegal(Violation),
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub subject: Subject,
    pub shape: Shape,
    pub resources: Resources,
    /// Absent if it is not known yet.
    pub dynamic_shared: Option<u64>,
    /// Absent if the kernel has no array.
    pub ownership: Option<Ownership>,
    /// The selected thread.
    pub visit: Visit,
    /// The selected element: the selected thread's, unless it has no owner.
    pub element: Option<i128>,
}

impl Subject {
    pub fn shape(&self) -> Result<Shape, Fault> {
        self.shape
            .map_or_else(|| self.launch.shape(&self.answers), Ok)
    }

    pub fn access(&self) -> Option<&Access> {
        self.launch.body.accesses.get(self.access)
    }

    pub fn limits(&self) -> Limits {
        self.hardware.limits.unwrap_or_default()
    }

    pub fn ownership(&self, shape: Shape, effort: Effort) -> Option<Ownership> {
        let answers = &self.answers;
        Some(Ownership::of(
            self.access()?,
            Context { shape, answers },
            effort,
        ))
    }

    fn resources(&self) -> Resources {
        let number = |expr| u32::try_from(Context::host(&self.answers).uniform(expr).ok()?).ok();
        let declared = self.launch.body.shared.iter().filter_map(number);
        let assumed = Resources {
            registers: USUAL_REGISTERS,
            static_shared: declared.fold(0, u32::saturating_add),
            ..Resources::default()
        };
        let builds = self.hardware.builds.iter().copied();
        let same_instance =
            |it: &Resources| (it.static_shared == assumed.static_shared, it.registers);
        Resources {
            dynamic_shared_opt_in: self
                .launch
                .dynamic_shared_opt_in
                .as_ref()
                .map(|bytes| number(bytes).unwrap_or(u32::MAX)),
            ..builds.max_by_key(same_instance).unwrap_or(assumed)
        }
    }
}

impl Scene {
    pub fn new(subject: &Subject, effort: Effort) -> Result<Self, Obstacle> {
        let shape = subject.shape().map_err(Obstacle::Fault)?;
        let dynamic_shared =
            Context::host(&subject.answers).uniform(&subject.launch.dynamic_shared);
        let dynamic_shared = dynamic_shared.ok().map(|bytes| bytes as u64);
        let resources = subject.resources();
        let legal = subject
            .limits()
            .check_launch(shape, &resources, dynamic_shared.unwrap_or(0));
        legal.map_err(Obstacle::Illegal)?;
        let mut scene = Self {
            subject: subject.clone(),
            shape,
            resources,
            dynamic_shared,
            ownership: subject.ownership(shape, effort),
            visit: Visit::default(),
            element: None,
        };
        scene.select_last();
        Ok(scene)
    }

    pub fn context(&self) -> Context<'_> {
        Context {
            shape: self.shape,
            answers: &self.subject.answers,
        }
    }

    pub fn data(&self) -> Option<(&Access, &Ownership)> {
        self.subject.access().zip(self.ownership.as_ref())
    }

    pub fn thread(&self) -> ThreadId {
        self.visit.moment.thread
    }

    pub fn occupancy(&self) -> Occupancy {
        let (threads, shared) = (
            self.shape.block.count() as u32,
            self.dynamic_shared.unwrap_or(0),
        );
        Occupancy::of(&self.subject.limits(), &self.resources, threads, shared)
    }

    /// A value without which the threads' elements cannot be drawn.
    pub fn missing(&self) -> Option<&Unknown> {
        match self.ownership.as_ref()?.doubt()? {
            Uncertainty::Fault(Fault::Unknown(unknown)) => Some(unknown),
            _ => None,
        }
    }

    /// How the subscripts lay the array out, if as a matrix or a volume.
    pub fn layout(&self) -> Option<ArrayLayout> {
        let (access, ownership) = self.data()?;
        let elements = ownership.extent().try_into().ok()?;
        let length = match ownership.length() {
            Some(_) => Length::Known(elements),
            None => Length::Reached(elements),
        };
        ArrayLayout::of(access, self.context(), length)
    }

    /// The length of a row in memory. In one dimension, a few elements for each thread make no rows.
    pub fn row_width(&self) -> Option<u64> {
        let [across, down, _] = self.layout()?.sides;
        let width = across.stride.max(down.stride);
        (self.shape.rank() > 1 || i128::from(width) > MOST_CHANNELS).then_some(width)
    }

    /// How many elements the data view puts in a row.
    pub fn data_columns(&self) -> u64 {
        self.row_width().unwrap_or(WARP_SIZE.into())
    }

    /// Selects the nearest thread that exists.
    pub fn select(&mut self, ThreadId { block, thread }: ThreadId) {
        let id = ThreadId {
            block: self.shape.grid.clamp(block),
            thread: self.shape.block.clamp(thread),
        };
        let first = self
            .ownership
            .as_ref()
            .and_then(|it| it.of_thread(id).first());
        (self.visit, self.element) = (first.unwrap_or_default().0, first.map(|it| it.1));
        self.visit.moment.thread = id;
    }

    /// Selects an element, and a thread that reaches it if there is one.
    pub fn select_element(&mut self, element: i128) {
        let Some(ownership) = &self.ownership else {
            return;
        };
        let span = ownership.span();
        let element = element.min(span.end - 1).max(span.start);
        let owners = ownership.window(element..element + 1).visits(element, 1);
        self.visit = owners.found.first().copied().unwrap_or(self.visit);
        self.element = Some(element);
    }

    /// The end of the array is where most mistakes show, and its numbers are not all zero.
    pub fn select_last(&mut self) {
        self.select(self.shape.last_thread());
        if let Some(ownership) = &self.ownership {
            self.select_element(ownership.extent() - 1);
        }
        if self.own_element() != self.element {
            self.select(self.thread());
        }
    }

    /// The element that the selected thread reaches, in the selected round.
    pub fn own_element(&self) -> Option<i128> {
        self.ownership.as_ref()?.element(self.visit)
    }

    /// Moves to another round of the innermost loop, if the thread gets there.
    pub fn step_round(&mut self, by: i64) {
        let Some((access, ownership)) = self.data() else {
            return;
        };
        let Some(innermost) = access.sites[self.visit.site].loops.last() else {
            return;
        };
        let mut visit = self.visit;
        let round = &mut visit.moment.rounds[innermost.depth];
        *round = round.saturating_add_signed(by);
        if let Some(element) = ownership.element(visit) {
            (self.visit, self.element) = (visit, Some(element));
        }
    }

    /// Where the next stretch starts that is out of range, missed or owned twice.
    pub fn next_flaw(&self) -> Option<i128> {
        let ownership = self.ownership.as_ref()?;
        let stretches = ownership.coverage().into_iter().flat_map(|coverage| {
            coverage
                .stretches(Cover::Missed)
                .chain(coverage.stretches(Cover::Several))
        });
        let outside = ownership.nearest_outside().into_iter().flatten();
        let starts = stretches.map(|stretch| stretch.start).chain(outside);
        starts.min_by_key(|&start| (Some(start) <= self.element, start))
    }
}
