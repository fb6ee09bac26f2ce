//! Streams and events. Work is done when it is issued, so they have little to remember.

use std::collections::HashMap;
use std::ffi::c_void;
use std::time::Instant;

use super::device::{self, known_flags};
use super::entry::Out;
use super::error::{Code, Failure, Outcome};
use super::runtime;
use crate::locks::lock;

/// Null, `cudaStreamLegacy` and `cudaStreamPerThread` are the default streams.
const LAST_DEFAULT_STREAM: u64 = 2;
const HIGHEST_PRIORITY: i32 = -5;
const DISABLE_TIMING: u32 = 2;

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(u64);

#[derive(Clone, Copy, Default)]
struct Stream {
    flags: u32,
    priority: i32,
}

#[derive(Clone, Copy)]
struct Event {
    flags: u32,
    recorded: Option<Instant>,
}

#[derive(Default)]
pub struct Handles {
    streams: HashMap<Handle, Stream>,
    events: HashMap<Handle, Event>,
    issued: u64,
}

impl Handles {
    /// Never reused, so that a stale handle is caught.
    fn issue(&mut self) -> Handle {
        self.issued += 1;
        Handle(self.issued << 8)
    }

    pub fn clear(&mut self) {
        self.streams.clear();
        self.events.clear();
    }
}

fn unknown(what: &str) -> Failure {
    Code::INVALID_HANDLE.because(format!(
        "the {what} was never created, or has been destroyed"
    ))
}

fn stream(handle: Handle) -> Result<Stream, Failure> {
    if handle.0 <= LAST_DEFAULT_STREAM {
        return Ok(Stream::default());
    }
    let stream = lock(&runtime().handles).streams.get(&handle).copied();
    stream.ok_or_else(|| unknown("stream"))
}

fn event(handle: Handle) -> Result<Event, Failure> {
    let event = lock(&runtime().handles).events.get(&handle).copied();
    event.ok_or_else(|| unknown("event"))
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
    let stream = Stream {
        flags: known_flags(flags, 1)?,
        priority: priority.clamp(HIGHEST_PRIORITY, 0),
    };
    let mut handles = lock(&runtime().handles);
    let handle = handles.issue();
    handles.streams.insert(handle, stream);
    out.set(handle)
}

pub fn destroy(handle: Handle) -> Outcome {
    let removed = lock(&runtime().handles).streams.remove(&handle);
    removed.map(drop).ok_or_else(|| unknown("stream"))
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
    check(handle)?;
    out.set(handle.0)
}

/// Its device, and its capture status: there is one device, and capturing is not supported.
pub fn always_zero(handle: Handle, out: Out<i32>) -> Outcome {
    check(handle)?;
    out.set(0)
}

pub fn synchronize(handle: Handle) -> Outcome {
    check(handle)?;
    device::synchronize()
}

pub fn wait_event(stream: Handle, waited_for: Handle) -> Outcome {
    check(stream)?;
    event(waited_for).map(drop)
}

fn no_function() -> Failure {
    Failure::invalid("the function is null")
}

type HostFunction = extern "C" fn(*mut c_void);
type Callback = extern "C" fn(Handle, Code, *mut c_void);

pub fn call_host(stream: Handle, function: Option<HostFunction>, data: *mut c_void) -> Outcome {
    synchronize(stream)?;
    function.ok_or_else(no_function)?(data);
    Ok(())
}

pub fn call_back(stream: Handle, callback: Option<Callback>, data: *mut c_void) -> Outcome {
    synchronize(stream)?;
    callback.ok_or_else(no_function)?(stream, Code::SUCCESS, data);
    Ok(())
}

pub fn create_event(out: Out<Handle>) -> Outcome {
    create_event_with_flags(out, 0)
}

pub fn create_event_with_flags(out: Out<Handle>, flags: u32) -> Outcome {
    let event = Event {
        flags: known_flags(flags, 7)?,
        recorded: None,
    };
    let mut handles = lock(&runtime().handles);
    let handle = handles.issue();
    handles.events.insert(handle, event);
    out.set(handle)
}

pub fn destroy_event(handle: Handle) -> Outcome {
    let removed = lock(&runtime().handles).events.remove(&handle);
    removed.map(drop).ok_or_else(|| unknown("event"))
}

pub fn record_event(handle: Handle, stream: Handle) -> Outcome {
    check(stream)?;
    let events = &mut lock(&runtime().handles).events;
    let event = events.get_mut(&handle).ok_or_else(|| unknown("event"))?;
    event.recorded = Some(Instant::now());
    Ok(())
}

pub fn synchronize_event(handle: Handle) -> Outcome {
    event(handle)?;
    device::synchronize()
}

pub fn elapsed(milliseconds: Out<f32>, start: Handle, end: Handle) -> Outcome {
    let time = |handle| match event(handle)? {
        Event { flags, .. } if flags & DISABLE_TIMING != 0 => {
            Err(Code::INVALID_HANDLE.because("an event was created with cudaEventDisableTiming"))
        }
        Event { recorded, .. } => {
            recorded.ok_or_else(|| Code::INVALID_HANDLE.because("an event was never recorded"))
        }
    };
    let (start, end) = (time(start)?, time(end)?);
    // Each subtraction stops at zero, and CUDA gives a negative time for events out of order.
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
}
