//! Makes a node's content from the program's parameters, with the checks of the call that it stands for.

use super::{Array, Word};
use crate::emulator::cudart::capturing::{self, state};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::job::{CopyParams, FillParams, HostParams, Request};
use crate::emulator::cudart::launch::{self, NodeParams};
use crate::emulator::cudart::nodes::{Content, Kind};
use crate::emulator::cudart::transfer::{self, Direction};
use crate::emulator::cudart::{copy, events, reserved, streams, unsupported};

pub type Made = Result<Content, Failure>;

/// `cudaGraphNodeParams`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct AnyParams(Array<[u32; 4]>);

impl From<Word> for AnyParams {
    fn from(word: Word) -> Self {
        Self(word.array())
    }
}

impl AnyParams {
    pub fn kind(self) -> Result<Kind, Failure> {
        match self.0.first()?[0] {
            8 | 9 => unsupported("a graph's external semaphores"),
            other => (Kind::from_repr(other))
                .ok_or_else(|| Failure::invalid(format!("{other} is no type of node"))),
        }
    }

    /// The member of its union.
    pub fn own<T>(self) -> Array<T> {
        Array(self.0.0.wrapping_add(1)).cast()
    }
}

fn drafted(call: impl FnOnce(Handle) -> Outcome) -> Made {
    let job = reserved::with_all_present(|| capturing::draft(call))?;
    let job = job.ok_or_else(|| Failure::invalid("a node must copy or fill at least one byte"))?;
    Ok(Content::Job(job.into()))
}

fn asked_as(mut content: Content, request: Request) -> Content {
    if let Content::Job(job) = &mut content {
        job.request = request;
    }
    content
}

pub fn kernel_of(params: &NodeParams, is_cooperative: bool) -> Made {
    drafted(|stream| launch::node(params, is_cooperative, stream))
}

pub fn kernel(params: Array<NodeParams>) -> Made {
    kernel_of(&params.first()?, false)
}

pub fn volume(params: Array<CopyParams>) -> Made {
    let request = Request::Copy(params.first()?);
    // SAFETY: the two types are one C structure, which has just been read.
    let volumes = unsafe { params.0.cast::<copy::Volumes>().as_ref() };
    drafted(|stream| copy::volume_in(volumes, stream)).map(|it| asked_as(it, request))
}

pub fn bytes(to: u64, from: u64, size: u64, direction: Direction) -> Made {
    drafted(|stream| copy::bytes_in(to, from, size, direction, stream))
}

pub fn to_symbol(symbol: u64, from: u64, size: u64, offset: u64, direction: Direction) -> Made {
    drafted(|stream| copy::to_symbol_in(symbol, from, size, offset, direction, stream))
}

pub fn from_symbol(to: u64, symbol: u64, size: u64, offset: u64, direction: Direction) -> Made {
    drafted(|stream| copy::from_symbol_in(to, symbol, size, offset, direction, stream))
}

pub fn fill(params: Array<FillParams>) -> Made {
    let params = params.first()?;
    let made = drafted(|stream| transfer::fill_elements(params, stream))?;
    Ok(asked_as(made, Request::Fill(params)))
}

pub fn host(params: Array<HostParams>) -> Made {
    let HostParams { function, data } = params.first()?;
    drafted(|stream| streams::call_host(stream, function, data))
}

pub fn child(graph: Handle) -> Made {
    state().graphs.duplicate(graph, true).map(Content::Child)
}

pub fn record(event: Handle) -> Made {
    events::check(event).map(|()| Content::Record(event))
}

pub fn wait(event: Handle) -> Made {
    events::check(event).map(|()| Content::Wait(event))
}

/// For the kinds whose parameters can be set again.
pub fn any(params: AnyParams) -> Made {
    match params.kind()? {
        Kind::Kernel => kernel(params.own()),
        // Flags come first.
        Kind::Memcpy => volume(AnyParams(params.own()).own()),
        Kind::Memset => fill(params.own()),
        Kind::Host => host(params.own()),
        Kind::Child => child(params.own().first()?),
        Kind::Empty => Ok(Content::Empty),
        Kind::Wait => wait(params.own().first()?),
        Kind::Record => record(params.own().first()?),
        kind => Err(Failure::invalid(format!("{kind} nodes cannot be changed"))),
    }
}

/// Checks that a node may be given this content, and keeps the attributes that it had.
pub fn in_place_of(old: &Content, new: Content) -> Made {
    let (was, is) = (old.kind(), new.kind());
    if was != is {
        return Err(Failure::invalid(format!(
            "the node's type is {was}, and not {is}"
        )));
    }
    let request = |content: &Content| match content {
        Content::Job(job) if let Request::Kernel(request) = &job.request => Some(request.clone()),
        _ => None,
    };
    match request(old).zip(request(&new)) {
        Some((old, new)) if old.is_cooperative => kernel_of(&NodeParams::of(&new), true),
        _ => Ok(new),
    }
}
