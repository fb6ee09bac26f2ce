//! Checked work that can be given to a stream any number of times, as a graph's nodes are.

use std::sync::Arc;

use super::error::{self, Code};
use super::layout::{Extent, Pitched};
use super::origins::{describe, release};
use super::stack::Stack;
use super::work::{Intake, Queue, Work};
use super::{report, runtime};
use crate::emulator::FindingKind;
use crate::emulator::checks::Footprint;
use crate::emulator::exec::Kernel;
use crate::emulator::streams::{Mark, Operation, Traits};
use crate::geometry::Shape;
use crate::locks::lock;

#[derive(Clone)]
pub struct Job {
    pub work: Work,
    pub request: Request,
    body: Body,
}

#[derive(Clone)]
enum Body {
    Known(Traits, Option<Arc<Footprint>>, Arc<dyn Fn() + Send + Sync>),
    Other(Arc<dyn Fn(Work) -> Arc<Mark> + Send + Sync>),
}

/// What the program asked for, which it may ask a node about.
#[derive(Clone)]
pub enum Request {
    Kernel(Arc<KernelRequest>),
    Copy(CopyParams),
    Fill(FillParams),
    Host(HostParams),
    Library,
    Free,
}

pub struct KernelRequest {
    pub host: u64,
    pub shape: [[u32; 3]; 2],
    pub dynamic_shared: u32,
    pub is_cooperative: bool,
    pub params: Vec<u8>,
    /// That of each argument, in `params`.
    pub addresses: Vec<usize>,
}

/// The words of a `cudaMemcpy3DParms`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct CopyParams([[u64; 4]; 5]);

/// `cudaMemsetParams`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FillParams {
    pub address: u64,
    pub pitch: u64,
    pub value: u32,
    pub element_bytes: u32,
    /// In elements.
    pub width: u64,
    pub height: u64,
}

/// `cudaHostNodeParams`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HostParams {
    pub function: Option<extern "C" fn(usize)>,
    pub data: usize,
}

impl KernelRequest {
    pub fn operation(&self, kernel: &Kernel) -> Operation {
        let [grid, block] = self.shape.map(Into::into);
        Operation::Launch(kernel.name().into(), Shape { grid, block })
    }
}

impl CopyParams {
    pub fn new(to: Pitched, from: Pitched, extent: Extent, direction: u32) -> Self {
        let [to, from] = [to, from].map(|it| [it.address, it.pitch, it.width, it.height]);
        let last = [extent.width, extent.height, extent.depth, direction.into()];
        Self([[0; 4], from, [0; 4], to, last])
    }

    /// Puts an array and a place in it where the source or the destination is one.
    pub fn with_arrays(mut self, corners: [Option<([u64; 4], u64)>; 2]) -> Self {
        let bytes = self.0[4][0];
        for (side, corner) in [0, 2].into_iter().zip(corners) {
            if let Some((corner, texel)) = corner {
                (self.0[side], self.0[side + 1], self.0[4][0]) = (corner, [0; 4], bytes / texel);
            }
        }
        self
    }

    /// Once instantiated, a copy with an array keeps its operands and its extent.
    pub fn may_become(&self, new: &Self) -> bool {
        let has_array = |it: &Self| it.0[0][0] != 0 || it.0[2][0] != 0;
        let is_same = self.0[..4] == new.0[..4] && self.0[4][..3] == new.0[4][..3];
        is_same || !(has_array(self) || has_array(new))
    }
}

impl Job {
    /// One that knows beforehand which bytes it will use. `footprint` is asked only if it is needed.
    pub fn using(
        work: Work,
        request: Request,
        traits: Traits,
        footprint: impl FnOnce() -> Footprint,
        run: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let is_needed = runtime().checks.is_some() || work.queue.intake != Intake::Stream;
        let footprint = is_needed.then(|| Arc::new(footprint()));
        Self {
            work,
            request,
            body: Body::Known(traits, footprint, Arc::new(run)),
        }
    }

    pub fn new(
        work: Work,
        request: Request,
        submit: impl Fn(Work) -> Arc<Mark> + Send + Sync + 'static,
    ) -> Self {
        Self {
            work,
            request,
            body: Body::Other(Arc::new(submit)),
        }
    }

    /// To the stream that the program named.
    pub fn submit(self) -> Arc<Mark> {
        match self.body {
            Body::Known(traits, footprint, run) => {
                let footprint = footprint.filter(|_| runtime().checks.is_some());
                self.work.submit_using(traits, footprint, move || run())
            }
            Body::Other(submit) => submit(self.work),
        }
    }

    /// For a copy or a fill that a kernel has queued. Under a check it tells which bytes it used.
    pub fn run_now(&self) -> Option<Arc<Footprint>> {
        let Body::Known(_, footprint, run) = &self.body else {
            return None;
        };
        run();
        footprint.clone().filter(|_| runtime().checks.is_some())
    }

    /// As a node of the graph that is being launched at `launch`.
    pub fn submit_node(&self, queue: Queue, launch: &Arc<Stack>) -> Arc<Mark> {
        let mut job = self.clone();
        (job.work.queue, job.work.graph_launch) = (queue, Some(Arc::clone(launch)));
        if let Some(cause) = self.freed_buffer(launch) {
            report(self.work.finding(FindingKind::UseAfterFree, cause));
            let fail = || error::stick(Code::ILLEGAL_ADDRESS);
            job.body = Body::Known(Traits::default(), None, Arc::new(fail));
        }
        job.submit()
    }

    /// A graph keeps the addresses that it was made with, whatever has become of their memory.
    fn freed_buffer(&self, launch: &Stack) -> Option<String> {
        let Body::Known(_, Some(footprint), _) = &self.body else {
            return None;
        };
        let freed = (footprint.allocations().map(|it| &it.allocation)).find(|it| {
            let now = runtime().memory.find(it.address);
            now.is_none_or(|now| now.id != it.id) || lock(&runtime().origins).is_being_freed(it)
        })?;
        Some(format!(
            "{} is a node of the graph launched{}, and it uses {}, which was freed{}.",
            self.work.operation.subject(),
            launch.at(),
            describe(freed),
            release(freed),
        ))
    }
}
