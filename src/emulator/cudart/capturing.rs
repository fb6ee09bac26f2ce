//! Stream capture: which streams add nodes to a graph in place of work, and what is forbidden meanwhile.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, MutexGuard};
use std::thread::{self, ThreadId};

use super::error::{Code, Failure, Outcome};
use super::handle::Handle;
use super::job::Job;
use super::nodes::{Content, Graphs};
use super::runtime;
use super::stack::Stack;
use super::work::{Intake, Queue};
use crate::emulator::streams::{Mark, StreamId};
use crate::locks::lock;

/// The calls that a capture's mode may forbid, since a launch of its graph would not repeat them.
const UNSAFE: [&str; 19] = [
    "cudaMalloc",
    "cudaMallocHost",
    "cudaHostAlloc",
    "cudaMallocManaged",
    "cudaMallocPitch",
    "cudaMalloc3D",
    "cudaMallocArray",
    "cudaMalloc3DArray",
    "cudaMallocMipmappedArray",
    "cudaFree",
    "cudaFreeHost",
    "cudaFreeArray",
    "cudaHostRegister",
    "cudaHostUnregister",
    "cudaGraphInstantiate",
    "cudaGraphInstantiateWithFlags",
    "cudaGraphInstantiateWithParams",
    "cudaGraphExecDestroy",
    "cudaDeviceSetLimit",
];
const ADVICE: &str = "Do that before cudaStreamBeginCapture or after cudaStreamEndCapture.";

/// `cudaStreamCaptureMode`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
pub enum Mode {
    Global,
    ThreadLocal,
    Relaxed,
}

#[derive(Default)]
pub struct State {
    pub graphs: Graphs,
    pub captures: Vec<Capture>,
}

pub struct Capture {
    pub id: Handle,
    pub graph: Handle,
    /// Whether the graph was made for it, and so goes if it fails.
    pub owns_graph: bool,
    pub mode: Mode,
    pub thread: ThreadId,
    pub began: Stack,
    pub origin: StreamId,
    pub members: BTreeMap<StreamId, Member>,
    /// Those that have been destroyed.
    pub left: Vec<Member>,
    /// Where the call was made that invalidated it.
    pub spoiled: Option<Stack>,
}

/// A stream that is being captured.
pub struct Member {
    pub queue: Queue,
    /// What its next node will depend on.
    pub after: Vec<Handle>,
    /// What the program is shown beside `after`.
    pub edge_data: Vec<u64>,
}

/// What an event stands for that was recorded in a capture.
#[derive(Clone)]
pub struct Point {
    capture: Handle,
    after: Vec<Handle>,
}

/// Spares the lock to a program that never captures.
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

thread_local! {
    pub static THREAD_MODE: Cell<Mode> = const { Cell::new(Mode::Global) };
    /// Never dropped: a destructor may make a node.
    static DRAFT: ManuallyDrop<RefCell<Option<Job>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

pub fn state() -> MutexGuard<'static, State> {
    lock(&runtime().graphs)
}

fn state_if_begun() -> Option<MutexGuard<'static, State>> {
    HAS_BEGUN.load(SeqCst).then(state)
}

impl Capture {
    /// Invalidates it, and says why the call that did so fails.
    pub fn spoil(&mut self, code: Code, cause: &str) -> Failure {
        self.spoiled.get_or_insert_with(Stack::of_call);
        let at = self.began.at();
        code.because(format!("{cause}, so the capture that began{at} is invalid"))
    }

    pub fn check(&self) -> Outcome {
        let Some(spoiled) = self.spoiled else {
            return Ok(());
        };
        let (began, spoiled) = (self.began.at(), spoiled.at());
        let cause = format!("the capture that began{began} was invalidated by the call{spoiled}");
        Err(Code::CAPTURE_INVALIDATED.because(cause))
    }

    /// Makes the stream's next node depend on these too. That brings the stream into the capture.
    pub fn join(&mut self, queue: Queue, nodes: &[Handle]) {
        let member = self.members.entry(queue.id).or_insert(Member {
            queue,
            after: Vec::new(),
            edge_data: Vec::new(),
        });
        for node in nodes {
            if !member.after.contains(node) {
                member.after.push(*node);
            }
        }
    }
}

impl State {
    pub fn begin(&mut self, capture: Capture) {
        HAS_BEGUN.store(true, SeqCst);
        self.captures.push(capture);
    }

    pub fn capture_of(&mut self, queue: Queue) -> Option<&mut Capture> {
        (self.captures.iter_mut()).find(|it| it.members.contains_key(&queue.id))
    }

    /// A capture with a stream that this one waits for unasked, as the legacy stream does.
    pub fn capture_behind(&mut self, queue: Queue) -> Option<&mut Capture> {
        let is_behind = |it: &Member| it.queue.device == queue.device && it.queue.is_blocking;
        (self.captures.iter_mut())
            .find(|it| queue.is_legacy() && it.members.values().any(is_behind))
    }
}

/// What becomes of work that is given to this stream now.
pub fn intake(queue: Queue) -> Result<Intake, Failure> {
    let Some(mut state) = state_if_begun().filter(|_| queue.intake == Intake::Stream) else {
        return Ok(queue.intake);
    };
    if let Some(capture) = state.capture_behind(queue) {
        let cause =
            "it uses the default stream, which would wait for a stream that is being captured";
        let advice = "Give it the captured stream, with the Async form of a copy or a fill.";
        return Err((capture.spoil(Code::CAPTURE_IMPLICIT, cause)).advising(Some(advice)));
    }
    let capture = state.capture_of(queue);
    capture.map_or(Ok(Intake::Stream), |it| {
        it.check().map(|()| Intake::Capture)
    })
}

/// It has a mark unless it is kept for a graph.
pub fn give(job: Job) -> Result<Option<Arc<Mark>>, Failure> {
    match job.work.queue.intake {
        Intake::Stream => return Ok(Some(job.submit())),
        Intake::Capture => add(job.work.queue, Content::Job(job.into()))?,
        Intake::Draft => drop(DRAFT.with(|it| it.replace(Some(job)))),
    }
    Ok(None)
}

/// The work that `call` gives to the stream that it is passed, if it gives any.
pub fn draft(call: impl FnOnce(Handle) -> Outcome) -> Result<Option<Job>, Failure> {
    call(Handle::DRAFT)?;
    Ok(DRAFT.with(|it| it.take()))
}

/// For a stream that is being captured.
pub fn add(queue: Queue, content: Content) -> Outcome {
    let State { graphs, captures } = &mut *state();
    for capture in captures {
        if let Some(member) = capture.members.get_mut(&queue.id) {
            member.after = vec![graphs.add(capture.graph, member.after.clone(), content)?];
            return Ok(());
        }
    }
    Err(Code::ILLEGAL_STATE.because("another thread has ended the capture"))
}

/// Fails if the stream is being captured. `what` is what cannot be done then.
pub fn forbid(queue: Queue, what: &str) -> Outcome {
    match state_if_begun()
        .as_mut()
        .and_then(|it| it.capture_of(queue))
    {
        Some(capture) => {
            let cause = format!("{what} while its stream is being captured");
            Err((capture.spoil(Code::CAPTURE_UNSUPPORTED, &cause)).advising(Some(ADVICE)))
        }
        None => Ok(()),
    }
}

/// Fails if a capture that is under way forbids the function of this name.
pub fn permit(function: &str) -> Outcome {
    match function {
        _ if !HAS_BEGUN.load(SeqCst) => Ok(()),
        "cudaDeviceSynchronize" | "cudaThreadSynchronize" => spoil_all(|_| true),
        _ if UNSAFE.contains(&function) => permit_unsafe(),
        _ => Ok(()),
    }
}

/// For a call that is unsafe only once its stream or its event has proved to be in no capture.
pub fn permit_unsafe() -> Outcome {
    spoil_all(|capture| match (capture.mode, THREAD_MODE.get()) {
        (Mode::Relaxed, _) | (_, Mode::Relaxed) => false,
        (Mode::Global, Mode::Global) => true,
        _ => capture.thread == thread::current().id(),
    })
}

/// A launch that is refused takes its capture with it.
pub fn note_refusal(queue: Queue) {
    if let Some(capture) = state_if_begun()
        .as_mut()
        .and_then(|it| it.capture_of(queue))
    {
        capture.spoiled.get_or_insert_with(Stack::of_call);
    }
}

fn spoil_all(forbids: impl Fn(&Capture) -> bool) -> Outcome {
    let Some(mut state) = state_if_begun() else {
        return Ok(());
    };
    let cause = "it is not allowed while a stream is being captured";
    let forbidding = state.captures.iter_mut().filter(|it| forbids(it));
    let failures = Vec::from_iter(forbidding.map(|it| it.spoil(Code::CAPTURE_UNSUPPORTED, cause)));
    (failures.into_iter().next()).map_or(Ok(()), |it| Err(it.advising(Some(ADVICE))))
}

/// The stream is destroyed, and another may get its place.
pub fn leave(queue: Queue) {
    let Some(mut state) = state_if_begun() else {
        return;
    };
    state.captures.retain(|it| it.origin != queue.id);
    if let Some(capture) = state.capture_of(queue) {
        capture.left.extend(capture.members.remove(&queue.id));
    }
}

/// Where a stream stands in its capture.
pub fn point(queue: Queue) -> Option<Point> {
    let mut state = state();
    let capture = state.capture_of(queue)?;
    Some(Point {
        capture: capture.id,
        after: capture.members[&queue.id].after.clone(),
    })
}

impl Point {
    fn stale() -> Failure {
        Failure::invalid("the event was last recorded in a capture, where it only makes edges")
            .advising(Some(
                "Record it around cudaGraphLaunch, or with cudaEventRecordExternal in the capture.",
            ))
    }

    /// Why its event has no time.
    pub fn timelessness(&self) -> Failure {
        match state().captures.iter().any(|it| it.id == self.capture) {
            true => Code::CAPTURED_EVENT.because("the event was recorded in a capture"),
            false => Self::stale(),
        }
    }

    /// Why the host cannot ask after its event.
    pub fn refusal(&self) -> Failure {
        match state().captures.iter_mut().find(|it| it.id == self.capture) {
            Some(capture) => {
                capture.spoil(Code::CAPTURED_EVENT, "the event was recorded in a capture")
            }
            None => Self::stale(),
        }
    }

    /// A fork, or a join.
    pub fn make_wait(&self, queue: Queue) -> Outcome {
        let mut state = state();
        let own = (state.capture_of(queue)).filter(|it| it.id != self.capture);
        let cause = "the stream and the event are in two captures";
        let merged = own.map(|it| it.spoil(Code::CAPTURE_MERGE, cause));
        let capture = state.captures.iter_mut().find(|it| it.id == self.capture);
        let capture = capture.ok_or_else(Self::stale)?;
        if let Some(failure) = merged {
            capture.spoil(Code::CAPTURE_MERGE, cause);
            return Err(failure);
        }
        if queue.is_legacy() {
            let cause = "the default stream cannot join a capture";
            return Err(capture.spoil(Code::CAPTURE_IMPLICIT, cause));
        }
        capture.check()?;
        capture.join(queue, &self.after);
        Ok(())
    }
}

/// For a captured stream that is told to wait for work outside its capture.
pub fn isolation(queue: Queue) -> Outcome {
    let cause = "the event was recorded outside the capture";
    let advice = "Record it in a captured stream, or wait with cudaEventWaitExternal.";
    (state().capture_of(queue)).map_or(Ok(()), |it| {
        Err((it.spoil(Code::CAPTURE_ISOLATION, cause)).advising(Some(advice)))
    })
}
