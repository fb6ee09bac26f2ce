//! What a program makes, is given a number for, and destroys.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::choice;
use crate::emulator::cudart::device;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::streams::{self, Handle};
use crate::emulator::memory::DeviceId;
use crate::locks::lock;

/// Never reused, so that a stale or a mistaken one is caught.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub u64);

pub struct Objects<T> {
    /// What the user calls one.
    what: &'static str,
    all: Mutex<BTreeMap<Id, T>>,
}

impl<T: Clone> Objects<T> {
    pub const fn new(what: &'static str) -> Self {
        Self {
            what,
            all: Mutex::new(BTreeMap::new()),
        }
    }

    pub fn add(&self, object: T) -> Id {
        static ISSUED: AtomicU64 = AtomicU64::new(1);
        let id = Id(ISSUED.fetch_add(1, Relaxed));
        lock(&self.all).insert(id, object);
        id
    }

    pub fn change<R>(&self, id: Id, change: impl FnOnce(&mut T) -> R) -> Result<R, Failure> {
        let changed = lock(&self.all).get_mut(&id).map(change);
        changed.ok_or_else(|| streams::unknown(self.what))
    }

    pub fn get(&self, id: Id) -> Result<T, Failure> {
        self.change(id, |it| it.clone())
    }

    pub fn remove(&self, id: Id) -> Outcome {
        let removed = lock(&self.all).remove(&id);
        removed.map(drop).ok_or_else(|| streams::unknown(self.what))
    }
}

/// Where factors and single results are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerMode {
    Host,
    Device,
}

impl PointerMode {
    pub fn decode(value: u32) -> Result<Self, Failure> {
        choice("pointer mode", value, &[Self::Host, Self::Device])
    }
}

/// What a handle of cuBLAS, cuSOLVER or cuSPARSE holds.
#[derive(Clone, Copy)]
pub struct Context {
    pub stream: Handle,
    pub pointers: PointerMode,
    pub device: DeviceId,
    math_mode: u32,
}

pub static CONTEXTS: Objects<Context> = Objects::new("handle");

pub fn create(out: Out<Id>) -> Outcome {
    let context = Context {
        stream: Handle::DEFAULT,
        pointers: PointerMode::Host,
        device: device::current(),
        math_mode: 0,
    };
    out.set(CONTEXTS.add(context))
}

pub fn destroy(handle: Id) -> Outcome {
    CONTEXTS.remove(handle)
}

pub fn version(_: Id, out: Out<i32>) -> Outcome {
    out.set(device::toolkit_version() * 10)
}

pub fn set_stream(handle: Id, stream: Handle) -> Outcome {
    CONTEXTS.change(handle, |it| it.stream = stream)
}

pub fn stream(handle: Id, out: Out<Handle>) -> Outcome {
    out.set(CONTEXTS.get(handle)?.stream)
}

pub fn set_pointer_mode(handle: Id, mode: u32) -> Outcome {
    let mode = PointerMode::decode(mode)?;
    CONTEXTS.change(handle, |it| it.pointers = mode)
}

pub fn pointer_mode(handle: Id, out: Out<u32>) -> Outcome {
    out.set(CONTEXTS.get(handle)?.pointers as u32)
}

pub fn set_math_mode(handle: Id, mode: u32) -> Outcome {
    CONTEXTS.change(handle, |it| it.math_mode = mode)
}

pub fn math_mode(handle: Id, out: Out<u32>) -> Outcome {
    out.set(CONTEXTS.get(handle)?.math_mode)
}
