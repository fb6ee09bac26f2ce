//! CUDA's rules of order. Nothing here runs anything.

use std::collections::VecDeque;
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::clock::{Clock, StreamId};
use crate::emulator::memory::DeviceId;

/// Whether a stream and its device's legacy default stream wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    Yes,
    No,
}

/// A command's place in the order. An event holds one.
#[derive(Debug)]
pub struct Mark {
    pub stream: StreamId,
    /// From 1, in its stream.
    number: u64,
    /// All that must be done before it starts.
    after: Clock,
    /// From 0, among the tasks of all streams. An event or a wait has that of the next task.
    pub serial: u64,
    /// The longest chain of tasks that ends with it, the host's waits counted in.
    pub step: u64,
    /// The tasks of other streams that it waits for, and that nothing before it had waited for.
    pub waits_for: Vec<u64>,
    /// The latest task of each stream that it stands for: itself, unless it is an event or a wait.
    tasks: Vec<TaskId>,
    /// When it would have ended, had everything started as early as it could.
    pub end: OnceLock<Instant>,
}

#[derive(Clone, Copy, Debug)]
struct TaskId {
    stream: StreamId,
    number: u64,
    serial: u64,
}

impl Mark {
    pub fn is_before(&self, point: &Clock) -> bool {
        self.number <= point.of(self.stream)
    }

    pub fn precedes(&self, other: &Self) -> bool {
        self.is_before(&other.after)
    }
}

/// What the host waits for.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    pub(super) clock: Clock,
    step: u64,
    tasks: Vec<TaskId>,
}

impl Goal {
    pub fn of<'a>(marks: impl IntoIterator<Item = &'a Arc<Mark>>) -> Self {
        let mut goal = Self::default();
        for mark in marks {
            goal.clock.join(&mark.after);
            goal.clock.raise(mark.stream, mark.number);
            goal.step = goal.step.max(mark.step);
            goal.tasks.extend(&mark.tasks);
        }
        let latest_first = |it: &TaskId| (it.stream, std::cmp::Reverse(it.number));
        goal.tasks.sort_by_key(latest_first);
        goal.tasks.dedup_by_key(|it| it.stream);
        goal
    }
}

pub(super) struct Command<T> {
    pub mark: Arc<Mark>,
    /// An event or a wait has none.
    pub task: Option<T>,
    submitted: Instant,
    before: Vec<Arc<Mark>>,
}

impl<T> Command<T> {
    /// When it could have started. All that is before it must be done.
    pub fn earliest_start(&self) -> Instant {
        let ends = self.before.iter().filter_map(|mark| mark.end.get());
        ends.fold(self.submitted, |start, end| start.max(*end))
    }
}

struct Stream<T> {
    device: DeviceId,
    blocking: Blocking,
    is_destroyed: bool,
    last: Option<Arc<Mark>>,
    waiting: VecDeque<Command<T>>,
}

impl<T> Stream<T> {
    /// Whether `other` is the legacy stream that this one keeps in order with.
    fn blocks_with(&self, other: StreamId) -> bool {
        self.blocking == Blocking::Yes && other == StreamId::legacy(self.device)
    }
}

pub(super) struct Queues<T> {
    streams: Vec<Stream<T>>,
    /// What has been run.
    pub done: Clock,
    /// What the host has waited for, and so may rely on.
    pub known: Clock,
    host_step: u64,
    tasks: u64,
    pub waiting: usize,
}

impl<T> Default for Queues<T> {
    fn default() -> Self {
        let mut queues = Self {
            streams: Vec::new(),
            done: Clock::default(),
            known: Clock::default(),
            host_step: 0,
            tasks: 0,
            waiting: 0,
        };
        queues.create(DeviceId::FIRST, Blocking::Yes);
        queues
    }
}

impl<T> Queues<T> {
    /// A destroyed stream's place is taken again once the host has seen its work end, so that
    /// clocks stay short.
    pub fn create(&mut self, device: DeviceId, blocking: Blocking) -> StreamId {
        let is_free = |it: &Stream<T>| {
            it.is_destroyed && it.last.iter().all(|last| last.is_before(&self.known))
        };
        let place = self.streams.iter().position(is_free).unwrap_or_else(|| {
            self.streams.push(Stream {
                device,
                blocking,
                is_destroyed: false,
                last: None,
                waiting: VecDeque::new(),
            });
            self.streams.len() - 1
        });
        let stream = &mut self.streams[place];
        (stream.device, stream.blocking, stream.is_destroyed) = (device, blocking, false);
        StreamId(place)
    }

    /// Its work goes on.
    pub fn destroy(&mut self, stream: StreamId) {
        self.streams[stream.0].is_destroyed = true;
    }

    pub fn submit(&mut self, id: StreamId, task: Option<T>, event: Option<Arc<Mark>>) -> Arc<Mark> {
        let stream = &self.streams[id.0];
        let legacy = StreamId::legacy(stream.device);
        let implied = match stream.blocking {
            _ if id == legacy => &self.streams[..],
            Blocking::Yes => &self.streams[legacy.0..][..1],
            Blocking::No => &[],
        };
        let implied = (implied.iter()).filter(|it| it.blocks_with(legacy) && !ptr::eq(*it, stream));
        let own = stream.last.as_ref();
        let is_news = |mark: &&Arc<Mark>| own.is_none_or(|own| !mark.precedes(own));
        let others = implied.filter_map(|it| it.last.as_ref()).chain(&event);
        let before = others.filter(is_news).chain(own);
        let before: Vec<_> = before
            .filter(|it| !it.is_before(&self.known))
            .cloned()
            .collect();

        let Goal {
            clock: mut after,
            step,
            mut tasks,
        } = Goal::of(&before);
        after.join(&self.known);
        let (number, serial) = (own.map_or(1, |own| own.number + 1), self.tasks);
        let is_waited_for = |it: &&TaskId| it.stream != id && it.number > self.known.of(it.stream);
        let waits_for = tasks
            .iter()
            .filter(is_waited_for)
            .map(|it| it.serial)
            .collect();
        if task.is_some() {
            tasks = vec![TaskId {
                stream: id,
                number,
                serial,
            }];
            self.tasks += 1;
        }
        let mark = Arc::new(Mark {
            stream: id,
            number,
            after,
            serial,
            step: step.max(self.host_step) + u64::from(task.is_some()),
            waits_for,
            tasks,
            end: OnceLock::new(),
        });
        let stream = &mut self.streams[id.0];
        stream.last = Some(Arc::clone(&mark));
        stream.waiting.push_back(Command {
            mark: Arc::clone(&mark),
            task,
            submitted: Instant::now(),
            before,
        });
        self.waiting += 1;
        mark
    }

    /// What a wait for this stream waits for.
    pub fn end_of(&self, id: StreamId) -> Goal {
        let is_meant =
            |(place, stream): &(usize, &Stream<T>)| *place == id.0 || stream.blocks_with(id);
        let meant = self.streams.iter().enumerate().filter(is_meant);
        Goal::of(meant.filter_map(|(_, stream)| stream.last.as_ref()))
    }

    pub fn end_of_all(&self) -> Goal {
        Goal::of(self.streams.iter().filter_map(|it| it.last.as_ref()))
    }

    pub fn end_of_devices(&self, is_meant: impl Fn(DeviceId) -> bool) -> Goal {
        let meant = self.streams.iter().filter(|it| is_meant(it.device));
        Goal::of(meant.filter_map(|it| it.last.as_ref()))
    }

    pub fn oldest(&self) -> Goal {
        Goal::of(self.fronts().min_by_key(|it| it.serial))
    }

    /// The host has seen `goal` reached. Returns the last tasks of it that are news to the host.
    pub fn learn(&mut self, goal: &Goal) -> Vec<u64> {
        let news = goal
            .tasks
            .iter()
            .filter(|it| it.number > self.known.of(it.stream));
        let news = news.map(|it| it.serial).collect();
        self.known.join(&goal.clock);
        self.host_step = self.host_step.max(goal.step);
        news
    }

    pub fn concede(&mut self, mark: &Mark) {
        self.known.join(&mark.after);
    }

    /// Of the commands that may start, and are needed for `goal`, the one that was given last. That
    /// is the order which shows a missing wait.
    pub fn take(&mut self, goal: Option<&Goal>) -> Option<Command<T>> {
        let is_needed = |mark: &&Arc<Mark>| goal.is_none_or(|goal| mark.is_before(&goal.clock));
        let stream = self
            .ready()
            .filter(is_needed)
            .max_by_key(|it| it.serial)?
            .stream;
        self.waiting -= 1;
        self.streams[stream.0].waiting.pop_front()
    }

    pub fn finish(&mut self, mark: &Mark) {
        self.done.raise(mark.stream, mark.number);
    }

    pub fn ready(&self) -> impl Iterator<Item = &Arc<Mark>> {
        self.fronts().filter(|mark| self.done.covers(&mark.after))
    }

    pub fn tasks(&self) -> impl Iterator<Item = &T> {
        let commands = self.streams.iter().flat_map(|it| &it.waiting);
        commands.filter_map(|it| it.task.as_ref())
    }

    /// What precedes every command that is yet to start or to be given, and those `running`.
    pub fn settled<'a>(&'a self, running: impl Iterator<Item = &'a Arc<Mark>>) -> Clock {
        let mut settled = self.known.clone();
        (self.fronts().chain(running)).for_each(|mark| settled.meet(&mark.after));
        settled
    }

    fn fronts(&self) -> impl Iterator<Item = &Arc<Mark>> {
        self.streams
            .iter()
            .filter_map(|it| Some(&it.waiting.front()?.mark))
    }
}
