//! The streams and events of one kernel.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::emulator::checks::{DeviceStream, Place};
use crate::emulator::cudart::error::{Code, Failure, Outcome};

const PER_THREAD: u64 = 2;
pub const TAIL: u64 = 3;
const FIRE_AND_FORGET: u64 = 4;
const NON_BLOCKING: u64 = 1;
const DISABLE_TIMING: u64 = 2;

/// A stream as a thread names it.
#[derive(Clone, Copy)]
pub struct Named {
    pub handle: u64,
    pub block: u64,
    pub thread: usize,
    pub is_per_thread: bool,
}

#[derive(Default)]
pub struct Order {
    /// The end of each.
    streams: HashMap<DeviceStream, Place>,
    events: HashMap<u64, Option<Place>>,
    forgotten: usize,
}

/// None is like another kernel's, or like one of the host's.
fn issue() -> u64 {
    static ISSUED: AtomicU64 = AtomicU64::new(1);
    ISSUED.fetch_add(1, Relaxed) << 8 | 0x80
}

fn foreign(what: &str) -> Failure {
    Code::INVALID_HANDLE.because(format!(
        "the {what} was not created by this launch, or has been destroyed"
    ))
}

fn start_of(stream: DeviceStream) -> Place {
    Place {
        stream,
        ..Place::default()
    }
}

impl Order {
    pub fn create_stream(&mut self, flags: u64) -> Result<u64, Failure> {
        if flags > NON_BLOCKING {
            return Err(Failure::invalid(
                "a kernel's stream needs cudaStreamNonBlocking",
            ));
        }
        let handle = issue();
        let stream = DeviceStream::Named(handle);
        self.streams.insert(stream, start_of(stream));
        Ok(handle)
    }

    pub fn destroy_stream(&mut self, handle: u64) -> Outcome {
        let removed = self.streams.remove(&DeviceStream::Named(handle));
        removed.map(drop).ok_or_else(|| foreign("stream"))
    }

    pub fn create_event(&mut self, flags: u64) -> Result<u64, Failure> {
        if flags != DISABLE_TIMING {
            return Err(Failure::invalid(
                "a kernel's event needs cudaEventDisableTiming",
            ));
        }
        let handle = issue();
        self.events.insert(handle, None);
        Ok(handle)
    }

    pub fn destroy_event(&mut self, handle: u64) -> Outcome {
        (self.events.remove(&handle).map(drop)).ok_or_else(|| foreign("event"))
    }

    fn end_of(&mut self, named: Named) -> Result<&mut Place, Failure> {
        let stream = match named.handle {
            0 if named.is_per_thread => DeviceStream::Thread(named.block, named.thread),
            PER_THREAD => DeviceStream::Thread(named.block, named.thread),
            0 | 1 => DeviceStream::Block(named.block),
            TAIL => DeviceStream::Tail,
            handle => {
                let found = self.streams.get_mut(&DeviceStream::Named(handle));
                return found.ok_or_else(|| foreign("stream"));
            }
        };
        Ok(self
            .streams
            .entry(stream)
            .or_insert_with(|| start_of(stream)))
    }

    /// The place of new work.
    pub fn append(&mut self, named: Named) -> Result<Place, Failure> {
        if named.handle == FIRE_AND_FORGET {
            self.forgotten += 1;
            return Ok(start_of(DeviceStream::Apart(self.forgotten)));
        }
        let end = self.end_of(named)?;
        end.number += 1;
        Ok(end.clone())
    }

    fn with_events(&mut self, named: Named) -> Result<&mut Place, Failure> {
        match named.handle {
            TAIL | FIRE_AND_FORGET => Err(Failure::invalid(
                "the tail and the fire-and-forget streams take no events",
            )),
            _ => self.end_of(named),
        }
    }

    pub fn record(&mut self, event: u64, named: Named) -> Outcome {
        let end = self.with_events(named)?.clone();
        *self
            .events
            .get_mut(&event)
            .ok_or_else(|| foreign("event"))? = Some(end);
        Ok(())
    }

    pub fn make_wait(&mut self, named: Named, event: u64) -> Outcome {
        let recorded = self
            .events
            .get(&event)
            .ok_or_else(|| foreign("event"))?
            .clone();
        let end = self.with_events(named)?;
        recorded.inspect(|it| end.wait_for(it));
        Ok(())
    }
}
