//! Runs the streams' tasks one at a time, on the host thread that comes to wait for them.
//!
//! Two things would then hang that work on a GPU, and each has its answer. A task that waits for the
//! host or for another stream gets a thread of its own, and lets others start. And if the host makes
//! no call for a while, as when it spins on a flag, a watchdog starts what is queued.

use std::cell::Cell;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::clock::{Clock, StreamId};
use super::queues::{Blocking, Command, Goal, Mark, Queues};
use crate::emulator::memory::DeviceId;
use crate::locks::lock;

/// A GPU's queue has about this much room too, and a launch into a full one waits.
const MOST_WAITING: usize = 1024;
/// A host function is taken to be waiting once it has run this long.
const ALONE: Duration = Duration::from_millis(50);
/// How long the host may be silent before the watchdog acts. It halves whenever the host may have
/// been waiting for what the watchdog started, since such a program will do that again.
const FIRST_PATIENCE: Duration = Duration::from_millis(800);
const LEAST_PATIENCE: Duration = Duration::from_millis(2);

thread_local! {
    static IS_IN_TASK: Cell<bool> = const { Cell::new(false) };
}

/// Whether a task may not end until the host, or another task, has done something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Waits {
    #[default]
    Never,
    /// It then calls [`Device::may_wake`].
    AndSaysSo,
    Silently,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub waits: Waits,
    /// The host can tell that it has run, with no call.
    pub reaches_host: bool,
}

type Run = dyn FnOnce(&Arc<Mark>) + Send;

pub struct Task {
    pub traits: Traits,
    pub run: Box<Run>,
}

#[derive(Default)]
pub struct Device {
    state: Mutex<State>,
    /// A command has ended, or a host thread has given one that a waiting task may need.
    changed: Condvar,
    /// Wakes a watchdog that had nothing to watch.
    work_given: Condvar,
}

#[derive(Default)]
struct State {
    queues: Queues<Task>,
    running: Vec<Running>,
    /// What a query may call done: the watchdog ran it, or an earlier query did.
    revealed: Clock,
    blocked_hosts: usize,
    /// How many threads wait for `changed`. Telling none would still cost a system call.
    sleepers: usize,
    /// Counts the host's calls.
    calls: u64,
    is_watchdog_asleep: bool,
}

struct Running {
    mark: Arc<Mark>,
    waits: Waits,
    /// Until then, nothing else starts. With none, nothing does before its end.
    alone_until: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    Done,
    /// Or until all that is left waits for the host.
    Stuck,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Device {
    /// It runs the work of this many GPUs, each of which starts with its legacy stream.
    pub fn new(gpus: usize) -> Self {
        let all = Self::default();
        for device in DeviceId::all().take(gpus).skip(1) {
            all.create_stream(device, Blocking::Yes);
        }
        all
    }

    /// Whether this thread is carrying out a task, and so must not wait for one.
    pub fn is_in_task() -> bool {
        IS_IN_TASK.get()
    }

    pub fn create_stream(&self, device: DeviceId, blocking: Blocking) -> StreamId {
        lock(&self.state).queues.create(device, blocking)
    }

    pub fn destroy_stream(&self, stream: StreamId) {
        lock(&self.state).queues.destroy(stream);
    }

    pub fn submit(&'static self, stream: StreamId, task: Task) -> Arc<Mark> {
        self.give(stream, Some(task), None)
    }

    /// An event's place in a stream.
    pub fn record(&'static self, stream: StreamId) -> Arc<Mark> {
        self.give(stream, None, None)
    }

    pub fn make_wait(&'static self, stream: StreamId, event: Arc<Mark>) {
        self.give(stream, None, Some(event));
    }

    pub fn end_of(&self, stream: StreamId) -> Goal {
        lock(&self.state).queues.end_of(stream)
    }

    pub fn end_of_all(&self) -> Goal {
        lock(&self.state).queues.end_of_all()
    }

    pub fn end_of_devices(&self, is_meant: impl Fn(DeviceId) -> bool) -> Goal {
        lock(&self.state).queues.end_of_devices(is_meant)
    }

    /// The host waits. Returns the last tasks of `goal` that it had not waited for before.
    pub fn wait(&'static self, goal: &Goal) -> Vec<u64> {
        self.block_on(goal).queues.learn(goal)
    }

    /// Runs all of `goal`, though the program may not rely on that.
    pub fn finish(&'static self, goal: &Goal) {
        drop(self.block_on(goal));
    }

    /// As [`Self::finish`], but leaves a task that waits for the host.
    pub fn hurry(&'static self, goal: &Goal) {
        drop(self.advance(lock(&self.state), goal, Until::Stuck));
    }

    /// As [`Self::wait`] if `goal` is done. If not it makes progress, which the next query sees.
    pub fn query(&'static self, goal: &Goal) -> Option<Vec<u64>> {
        let mut state = lock(&self.state);
        state.calls += 1;
        let State {
            queues, revealed, ..
        } = &mut *state;
        revealed.join(&queues.known);
        if revealed.covers(&goal.clock) {
            return Some(queues.learn(goal));
        }
        self.advance(state, goal, Until::Stuck).reveal(goal);
        None
    }

    /// The host may rely on all that is before this task, which has started.
    pub fn concede(&self, mark: &Mark) {
        lock(&self.state).queues.concede(mark);
    }

    /// What the host has waited for.
    pub fn known(&self) -> Clock {
        lock(&self.state).queues.known.clone()
    }

    /// What precedes every task that has not ended.
    pub fn settled(&self) -> Clock {
        let state = lock(&self.state);
        state
            .queues
            .settled(state.running.iter().map(|it| &it.mark))
    }

    /// Hears that a kernel spins, and says whether anything may yet end that.
    pub fn may_wake(&self, kernel: &Arc<Mark>) -> bool {
        let mut state = lock(&self.state);
        let own = state
            .running
            .iter_mut()
            .find(|it| Arc::ptr_eq(&it.mark, kernel));
        if own.is_some_and(|own| own.alone_until.replace(Instant::now()).is_none()) {
            self.changed.notify_all();
        }
        let is_busy = |it: &Running| it.alone_until.is_none() || it.waits == Waits::Silently;
        state.blocked_hosts == 0
            || state.queues.ready().next().is_some()
            || state.running.iter().any(is_busy)
    }

    fn give(
        &'static self,
        stream: StreamId,
        task: Option<Task>,
        event: Option<Arc<Mark>>,
    ) -> Arc<Mark> {
        static WATCHDOG: Once = Once::new();
        // At a limit on threads, only a program that spins with no call goes without.
        WATCHDOG.call_once(|| drop(thread::Builder::new().spawn(|| self.watch())));
        let mut state = lock(&self.state);
        while state.queues.waiting >= MOST_WAITING {
            let oldest = state.queues.oldest();
            state = self.advance(state, &oldest, Until::Stuck);
            if !state.queues.done.covers(&oldest.clock) {
                break;
            }
        }
        state.calls += 1;
        if std::mem::take(&mut state.is_watchdog_asleep) {
            self.work_given.notify_one();
        }
        if state.blocked_hosts > 0 {
            self.changed.notify_all();
        }
        state.queues.submit(stream, task, event)
    }

    fn block_on(&'static self, goal: &Goal) -> Locked<'static> {
        let mut state = lock(&self.state);
        state.blocked_hosts += 1;
        state = self.advance(state, goal, Until::Done);
        state.blocked_hosts -= 1;
        state.calls += 1;
        state
    }

    fn advance(
        &'static self,
        mut state: Locked<'static>,
        goal: &Goal,
        until: Until,
    ) -> Locked<'static> {
        while !state.queues.done.covers(&goal.clock) {
            let alone_for = |it: &Running| {
                let left = |until: Instant| until.saturating_duration_since(Instant::now());
                it.alone_until.map_or(Duration::MAX, left)
            };
            let mut pause = state
                .running
                .iter()
                .map(alone_for)
                .max()
                .unwrap_or_default();
            if pause.is_zero() {
                // If nothing that is needed can start, a task is waiting, perhaps for any other.
                let next = (state.queues.take(Some(goal))).or_else(|| state.queues.take(None));
                match (next, until) {
                    (Some(command), _) => {
                        state = self.start(state, command);
                        continue;
                    }
                    (None, Until::Stuck) => break,
                    (None, Until::Done) => pause = Duration::MAX,
                }
            }
            state.sleepers += 1;
            let woken = self.changed.wait_timeout(state, pause);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            state.sleepers -= 1;
        }
        state
    }

    fn start(&'static self, mut state: Locked<'static>, command: Command<Task>) -> Locked<'static> {
        let waits = command
            .task
            .as_ref()
            .map_or(Waits::Never, |it| it.traits.waits);
        state.running.push(Running {
            mark: Arc::clone(&command.mark),
            waits,
            alone_until: (waits == Waits::Silently).then(|| Instant::now() + ALONE),
        });
        drop(state);
        if waits != Waits::Never {
            // The command goes to the thread only once there is one.
            let (sender, receiver) = std::sync::mpsc::channel();
            let serve = move || receiver.recv().map(|it| drop(self.run(it)));
            drop(thread::Builder::new().spawn(serve));
            return match sender.send(command) {
                Ok(()) => lock(&self.state),
                Err(unsent) => self.run(unsent.0),
            };
        }
        self.run(command)
    }

    fn run(&self, command: Command<Task>) -> Locked<'_> {
        let (start, began) = (command.earliest_start(), Instant::now());
        let Command { mark, task, .. } = command;
        if let Some(task) = task {
            IS_IN_TASK.set(true);
            (task.run)(&mark);
            IS_IN_TASK.set(false);
        }
        mark.end.get_or_init(|| start + began.elapsed());
        let mut state = lock(&self.state);
        state.queues.finish(&mark);
        state.running.retain(|it| !Arc::ptr_eq(&it.mark, &mark));
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
        state
    }

    fn watch(&'static self) {
        let (mut state, mut patience) = (lock(&self.state), FIRST_PATIENCE);
        loop {
            let calls = state.calls;
            state.is_watchdog_asleep = state.queues.waiting == 0;
            let pause = if state.is_watchdog_asleep {
                Duration::MAX
            } else {
                patience
            };
            let woken = self.work_given.wait_timeout(state, pause);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            if state.calls == calls && state.blocked_hosts == 0 && state.queues.waiting > 0 {
                if state.queues.tasks().any(|task| task.traits.reaches_host) {
                    patience = LEAST_PATIENCE.max(patience / 2);
                }
                let all = state.queues.end_of_all();
                state = self.advance(state, &all, Until::Stuck);
                state.reveal(&all);
            }
        }
    }
}

impl State {
    fn reveal(&mut self, goal: &Goal) {
        let mut reached = goal.clock.clone();
        reached.meet(&self.queues.done);
        self.revealed.join(&reached);
    }
}
