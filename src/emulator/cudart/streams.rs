//! The handles of streams and events, and what a program can ask of a stream.

use std::cell::Cell;
use std::collections::HashMap;

use std::sync::Arc;

use super::capturing::{self, Point};
use super::entry::{self, Out};
use super::error::{self, Code, Failure, Outcome, known_flags};
pub use super::handle::{Handle, unknown};
use super::job::{HostParams, Job, Request};
use super::work::{self, Intake, Queue, Work};
use super::{device, runtime};
use crate::emulator::memory::DeviceId;
use crate::emulator::streams::{Blocking, Goal, Mark, Operation, StreamId};
use crate::locks::lock;

const HIGHEST_PRIORITY: i32 = -5;
const NON_BLOCKING: u32 = 1;

#[derive(Clone, Copy)]
struct Stream {
    queue: Queue,
    flags: u32,
    priority: i32,
}

#[derive(Clone)]
pub struct Event {
    pub flags: u32,
    pub device: DeviceId,
    pub recorded: Option<Arc<Mark>>,
    /// If its latest record was captured.
    pub captured: Option<Point>,
}

#[derive(Default)]
pub struct Handles {
    streams: HashMap<Handle, Stream>,
    pub events: HashMap<Handle, Event>,

    streams_made: u32,
}

thread_local! {
    static OWN: [Cell<Option<Queue>>; DeviceId::MOST] = const { [const { Cell::new(None) }; DeviceId::MOST] };
}

impl Handles {
    pub fn clear(&mut self, device: DeviceId) {
        for (_, stream) in self.streams.extract_if(|_, it| it.queue.device == device) {
            runtime().device.destroy_stream(stream.queue.id);
        }
        self.events.retain(|_, it| it.device != device);
    }

    fn new_queue(&mut self, blocking: Blocking) -> Queue {
        self.streams_made = self.streams_made.saturating_add(1);
        Queue {
            id: runtime().device.create_stream(device::current(), blocking),
            device: device::current(),
            number: self.streams_made,
            branch: 0,
            is_blocking: blocking == Blocking::Yes,
            intake: Intake::Stream,
        }
    }
}

fn stream(handle: Handle) -> Result<Stream, Failure> {
    let queue = match handle {
        Handle::DEFAULT if entry::is_per_thread() => own_queue(),
        Handle::PER_THREAD => own_queue(),
        Handle::DEFAULT | Handle::LEGACY | Handle::DRAFT => Queue {
            id: StreamId::legacy(device::current()),
            device: device::current(),
            number: 0,
            branch: 0,
            is_blocking: true,
            intake: if handle == Handle::DRAFT {
                Intake::Draft
            } else {
                Intake::Stream
            },
        },
        _ => {
            let stream = lock(&runtime().handles).streams.get(&handle).copied();
            return stream.ok_or_else(|| unknown("stream"));
        }
    };
    Ok(Stream {
        queue,
        flags: 0,
        priority: 0,
    })
}

fn own_queue() -> Queue {
    OWN.with(|all| {
        let own = &all[device::current().index()];
        let new = || lock(&runtime().handles).new_queue(Blocking::Yes);
        let queue = own.get().unwrap_or_else(new);
        own.set(Some(queue));
        queue
    })
}

/// For a call that gives it no work.
pub fn named_queue(handle: Handle) -> Result<Queue, Failure> {
    Ok(stream(handle)?.queue)
}

pub fn queue(handle: Handle) -> Result<Queue, Failure> {
    let queue = named_queue(handle)?;
    let intake = capturing::intake(queue)?;
    Ok(Queue { intake, ..queue })
}

/// For work that only a stream of the current device takes.
pub fn queue_here(handle: Handle) -> Result<Queue, Failure> {
    let (queue, current) = (queue(handle)?, device::current());
    if queue.device == current {
        return Ok(queue);
    }
    let (home, number) = (queue.device, queue.device.number());
    Err(Code::INVALID_HANDLE
        .because(format!(
            "its stream belongs to {home}, and {current} is current"
        ))
        .advising(Some(format!("Call cudaSetDevice({number}) first."))))
}

pub fn check(handle: Handle) -> Outcome {
    stream(handle).map(drop)
}

pub fn create(out: Out<Handle>) -> Outcome {
    create_with_priority(out, 0, 0)
}

pub fn create_with_flags(out: Out<Handle>, flags: u32) -> Outcome {
    create_with_priority(out, flags, 0)
}

pub fn create_with_priority(out: Out<Handle>, flags: u32, priority: i32) -> Outcome {
    let blocking = match known_flags(flags, NON_BLOCKING)? {
        NON_BLOCKING => Blocking::No,
        _ => Blocking::Yes,
    };
    let mut handles = lock(&runtime().handles);
    let stream = Stream {
        queue: handles.new_queue(blocking),
        flags,
        priority: priority.clamp(HIGHEST_PRIORITY, 0),
    };
    let handle = Handle::issue();
    handles.streams.insert(handle, stream);
    drop(handles);
    out.set(handle)
}

pub fn destroy(handle: Handle) -> Outcome {
    let removed = lock(&runtime().handles).streams.remove(&handle);
    let stream = removed.ok_or_else(|| unknown("stream"))?;
    capturing::leave(stream.queue);
    runtime().device.destroy_stream(stream.queue.id);
    Ok(())
}

pub fn flags(handle: Handle, out: Out<u32>) -> Outcome {
    out.set(stream(handle)?.flags)
}

pub fn priority(handle: Handle, out: Out<i32>) -> Outcome {
    out.set(stream(handle)?.priority)
}

pub fn priority_range(least: Out<i32>, greatest: Out<i32>) -> Outcome {
    least.offer(0);
    greatest.offer(HIGHEST_PRIORITY);
    Ok(())
}

pub fn id(handle: Handle, out: Out<u64>) -> Outcome {
    out.set(named_queue(handle)?.number.into())
}

pub fn device(handle: Handle, out: Out<i32>) -> Outcome {
    out.set(named_queue(handle)?.device.number())
}

fn end_of(handle: Handle) -> Result<Goal, Failure> {
    let queue = queue(handle)?;
    capturing::forbid(queue, "the host cannot wait for work")?;
    capturing::permit_unsafe()?;
    Ok(runtime().device.end_of(queue.id))
}

pub fn synchronize(handle: Handle) -> Outcome {
    work::wait(&end_of(handle)?)
}

pub fn query(handle: Handle) -> Outcome {
    work::query(&end_of(handle)?).unwrap_or(Err(Code::NOT_READY.unexplained()))
}

type Callback = extern "C" fn(Handle, Code, usize);

fn no_function() -> Failure {
    Failure::invalid("the function is null")
}

pub fn call_host(stream: Handle, function: Option<extern "C" fn(usize)>, data: usize) -> Outcome {
    let work = Work::here(Operation::HostFunction, queue(stream)?);
    let request = Request::Host(HostParams { function, data });
    let function = function.ok_or_else(no_function)?;
    let call = move || {
        if error::sticky().is_none() {
            function(data)
        }
    };
    capturing::give(Job::new(work, request, move |work| {
        work.submit_function(call)
    }))
    .map(drop)
}

pub fn call_back(stream: Handle, callback: Option<Callback>, data: usize) -> Outcome {
    let (queue, callback) = (queue(stream)?, callback.ok_or_else(no_function)?);
    capturing::forbid(queue, "a callback cannot be added")?;
    let status = || error::sticky().unwrap_or(Code::SUCCESS);
    Work::here(Operation::HostFunction, queue)
        .submit_function(move || callback(stream, status(), data));
    Ok(())
}
