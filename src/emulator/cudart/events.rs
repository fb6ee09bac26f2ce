//! Events: places in a stream, to wait for and to time.

use std::sync::Arc;

use super::entry::Out;
use super::error::{Code, Failure, Outcome, known_flags};
use super::nodes::Content;
use super::streams::{Event, Handle, queue, unknown};
use super::work::{Intake, Queue};
use super::{capturing, device, runtime, timers, work};
use crate::emulator::streams::{Goal, Mark};
use crate::locks::lock;

const DISABLE_TIMING: u32 = 2;
/// In a capture, it makes a node of the record or the wait, and no edge.
const EXTERNAL: u32 = 1;

fn event(handle: Handle) -> Result<Event, Failure> {
    let event = lock(&runtime().handles).events.get(&handle).cloned();
    event.ok_or_else(|| unknown("event"))
}

pub fn check(handle: Handle) -> Outcome {
    event(handle).map(drop)
}

pub fn latest_record(handle: Handle) -> Result<Option<Arc<Mark>>, Failure> {
    let event = event(handle)?;
    event
        .captured
        .map_or(Ok(event.recorded), |it| Err(it.refusal()))
}

pub fn create(out: Out<Handle>) -> Outcome {
    create_with_flags(out, 0)
}

pub fn create_with_flags(out: Out<Handle>, flags: u32) -> Outcome {
    let event = Event {
        flags: known_flags(flags, 7)?,
        device: device::current(),
        recorded: None,
        captured: None,
    };
    let mut handles = lock(&runtime().handles);
    let handle = Handle::issue();
    handles.events.insert(handle, event);
    drop(handles);
    out.set(handle)
}

pub fn destroy(handle: Handle) -> Outcome {
    let removed = lock(&runtime().handles).events.remove(&handle);
    removed.map(drop).ok_or_else(|| unknown("event"))
}

pub fn record(handle: Handle, stream: Handle) -> Outcome {
    record_with_flags(handle, stream, 0)
}

fn outside_capture() -> Failure {
    Code::ILLEGAL_STATE
        .because("the flag for an external event needs a stream that is being captured")
}

pub fn record_with_flags(handle: Handle, stream: Handle, flags: u32) -> Outcome {
    let (queue, event) = (queue(stream)?, event(handle)?);
    if event.device != queue.device {
        let cause = format!(
            "the event was created on {}, and the stream is on {}",
            event.device, queue.device
        );
        return Err(Code::INVALID_HANDLE.because(cause));
    }
    match (queue.intake, known_flags(flags, EXTERNAL)?) {
        (Intake::Capture, EXTERNAL) => capturing::add(queue, Content::Record(handle)),
        (Intake::Capture, _) => {
            let captured = capturing::point(queue);
            (lock(&runtime().handles).events).insert(handle, Event { captured, ..event });
            Ok(())
        }
        (_, EXTERNAL) => Err(outside_capture()),
        _ => record_in(handle, queue).map(drop),
    }
}

pub fn record_in(handle: Handle, queue: Queue) -> Result<Arc<Mark>, Failure> {
    let (event, mark) = (event(handle)?, runtime().device.record(queue.id));
    let event = Event {
        recorded: Some(Arc::clone(&mark)),
        captured: None,
        ..event
    };
    lock(&runtime().handles).events.insert(handle, event);
    timers::event_recorded();
    Ok(mark)
}

/// It waits for the event's latest record so far, and for nothing if there is none.
pub fn make_wait(stream: Handle, handle: Handle, flags: u32) -> Outcome {
    let (queue, event) = (queue(stream)?, event(handle)?);
    match (queue.intake, known_flags(flags, EXTERNAL)?, event) {
        (Intake::Capture, EXTERNAL, _) => capturing::add(queue, Content::Wait(handle)),
        (
            _,
            _,
            Event {
                captured: Some(point),
                ..
            },
        ) => point.make_wait(queue),
        (_, _, Event { recorded: None, .. }) => Ok(()),
        (Intake::Capture, ..) => capturing::isolation(queue),
        (
            _,
            _,
            Event {
                recorded: Some(mark),
                ..
            },
        ) => {
            runtime().device.make_wait(queue.id, mark);
            Ok(())
        }
    }
}

fn goal(handle: Handle) -> Result<Goal, Failure> {
    let recorded = latest_record(handle)?;
    capturing::permit_unsafe().map(|()| Goal::of(&recorded))
}

pub fn synchronize(handle: Handle) -> Outcome {
    work::wait(&goal(handle)?)
}

pub fn query(handle: Handle) -> Outcome {
    work::query(&goal(handle)?).unwrap_or(Err(Code::NOT_READY.unexplained()))
}

pub fn elapsed(milliseconds: Out<f32>, start: Handle, end: Handle) -> Outcome {
    let mark = |handle| match event(handle)? {
        Event { flags, .. } if flags & DISABLE_TIMING != 0 => {
            Err(Code::INVALID_HANDLE.because("an event was created with cudaEventDisableTiming"))
        }
        Event {
            captured: Some(point),
            ..
        } => Err(point.timelessness()),
        Event { recorded, .. } => {
            recorded.ok_or_else(|| Code::INVALID_HANDLE.because("an event was never recorded"))
        }
    };
    let marks: [Arc<_>; 2] = [mark(start)?, mark(end)?];
    let [first, second] = [event(start)?.device, event(end)?.device];
    if first != second {
        return Err(Code::INVALID_HANDLE.because(format!(
            "one event is on {first}, and the other on {second}"
        )));
    }
    let early = || {
        Code::NOT_READY
            .because("the event is not ready. Wait for it first, with cudaEventSynchronize")
    };
    work::query(&Goal::of(&marks)).ok_or_else(early)??;
    let [start, end] = marks.map(|mark| mark.end.get().copied());
    let (start, end) = start.zip(end).ok_or_else(early)?;
    // Each subtraction stops at zero, and CUDA gives a negative time for events out of order.
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
}
