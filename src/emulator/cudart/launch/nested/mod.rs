//! Runs a launch, and then all that it has launched from the device.
//!
//! A kernel cannot wait for its children, so they run after it has ended, in the order of their
//! launching and the tail launches last. `calls` is the runtime that a kernel sees, and `order` keeps
//! its streams and events. `races` puts into words what the checks find.

mod calls;
mod order;
mod queries;
mod races;
mod transfers;

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::emulator::capture::Capture;
use crate::emulator::checks::{DeviceStream, Family, Footprint, Lineage, Overlap, Place};
use crate::emulator::cudart::capture::{self, Chosen};
use crate::emulator::cudart::error::{self, Code, Failure};
use crate::emulator::cudart::job::{Job, KernelRequest};
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::{device, function, give_up, listing, output, report, runtime, watch};
use crate::emulator::exec::{self, Fault, FaultKind, Kernel, Launch, Meter, Wait};
use crate::emulator::findings::{Scene, SourceLine};
use crate::emulator::memory::DeviceId;
use crate::emulator::streams::{ChildStream, Descent, Mark, Operation};
use crate::emulator::texture::Misuse;
use crate::geometry::{Dim3, Resources};
use crate::locks::lock;
use calls::Calls;
use races::Name;

/// How long every thread may spin, with no memory changing, before that is called a deadlock.
const DEADLOCK_AFTER: Duration = Duration::from_secs(2);

/// A launch of the host's that waits in its stream.
pub struct Queued {
    pub capture: Option<Chosen>,
    pub kernel: Kernel,
    pub device: DeviceId,
    pub request: Arc<KernelRequest>,
    pub overlap: Overlap,
    pub site: Arc<Stack>,
}

/// Work that a kernel has queued.
struct Child {
    task: Task,
    at: Option<SourceLine>,
    /// Its number among its parent's calls of the runtime.
    call: usize,
    place: Place,
    /// Whether it counts against the limit on pending launches.
    is_pending: bool,
}

enum Task {
    Kernel(Kernel, KernelRequest),
    Transfer(Box<Job>),
}

/// A call that gives the kernel an error, or one that stops the thread.
enum Problem {
    Error(Failure),
    Fault(FaultKind),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::Error(failure)
    }
}

impl From<FaultKind> for Problem {
    fn from(fault: FaultKind) -> Self {
        Self::Fault(fault)
    }
}

/// A kernel that a pointer in device code names.
#[derive(Clone)]
struct Callee {
    kernel: Kernel,
    host: u64,
    resources: Resources,
}

/// What the members of one family share.
struct Household<'a> {
    first: &'a Queued,
    mark: &'a Arc<Mark>,
    cancel: &'a AtomicBool,
    callees: Mutex<HashMap<u64, Option<Callee>>>,
    /// The launches from the device that are pending, not counting the running kernel's.
    pending: usize,
}

/// A member that has run, and whose children have not all ended.
#[derive(Default)]
struct Ran {
    /// The next to run is the last.
    children: Vec<Child>,
    footprint: Option<Arc<Footprint>>,
    lineage: Option<Box<Lineage>>,
    copied: Option<Box<Capture>>,
    is_pending: bool,
    /// From 0, in the order that its family runs.
    number: usize,
}

impl Queued {
    /// Under a check, it tells which bytes the whole family has used.
    pub fn run(&self, mark: &Arc<Mark>, cancel: &AtomicBool) -> Option<Arc<Footprint>> {
        let mut household = Household {
            first: self,
            mark,
            cancel,
            callees: Mutex::default(),
            pending: 0,
        };
        let at = || self.site.line();
        let mut ran = household.run(&self.kernel, &self.request, self.capture.as_ref(), &at);
        if ran.children.is_empty() {
            ran.end();
            return ran.footprint;
        }
        let name = Name::new(self.request.operation(&self.kernel), at());
        household.run_family(name, ran)
    }
}

impl Task {
    fn operation(&self) -> Operation {
        match self {
            Self::Kernel(kernel, request) => request.operation(kernel),
            Self::Transfer(job) => job.work.operation.clone(),
        }
    }
}

impl Ran {
    /// A captured launch is over once its children are.
    fn end(&mut self) {
        if let Some(copied) = self.copied.take() {
            capture::finish(copied, error::sticky().is_none());
        }
    }
}

impl Household<'_> {
    fn callee(&self, address: u64) -> Option<Callee> {
        let (first, mut known) = (self.first, lock(&self.callees));
        let look_up = || {
            let found =
                lock(&runtime().registry).at_address(first.device, first.request.host, address);
            let (kernel, host) = found?;
            Some(Callee {
                resources: device::as_current(first.device, || {
                    function::resources(host.unwrap_or(0), &kernel)
                }),
                host: host.unwrap_or(first.request.host),
                kernel,
            })
        };
        known.entry(address).or_insert_with(look_up).clone()
    }

    fn run_family(&mut self, name: Name, first: Ran) -> Option<Arc<Footprint>> {
        let (mut family, mut all) = (Family::default(), Footprint::default());
        let (mut path, mut count) = (Vec::<Ran>::new(), 0);
        let mut latest = Some((name, 0, Place::default(), first));
        loop {
            if let Some((name, call, place, mut ran)) = latest.take() {
                if runtime().checks.is_some() {
                    family.enter(name.clone(), call, place);
                }
                if let Some(footprint) = ran.footprint.take() {
                    let lineage = ran.lineage.take().filter(|_| !ran.children.is_empty());
                    (family.add(&footprint, lineage))
                        .iter()
                        .for_each(|it| races::report(&name, it));
                    all.absorb(&footprint);
                }
                self.pending += ran.children.iter().filter(|it| it.is_pending).count();
                path.push(Ran {
                    number: count,
                    ..ran
                });
            }
            let depth = path.len();
            let Some(parent) = path.last_mut() else {
                return runtime().checks.is_some().then(|| Arc::new(all));
            };
            match parent.children.pop().filter(|_| error::sticky().is_none()) {
                Some(child) => {
                    // A tail launch takes the place of its parent.
                    let is_tail = child.place.stream == DeviceStream::Tail;
                    self.pending -= usize::from(child.is_pending && is_tail);
                    count += 1;
                    let operation = child.task.operation();
                    self.list(&child, count - parent.number, depth);
                    let mut ran = self.run_child(&child);
                    ran.is_pending = child.is_pending && !is_tail;
                    latest = Some((Name::new(operation, child.at), child.call, child.place, ran));
                }
                None => {
                    parent.end();
                    self.pending -= usize::from(parent.is_pending);
                    path.pop();
                    family.leave();
                }
            }
        }
    }

    fn list(&self, child: &Child, parent_back: usize, depth: usize) {
        let stream = match child.place.stream {
            DeviceStream::Block(number) => ChildStream::Block(number),
            DeviceStream::Thread(..) => ChildStream::Thread,
            DeviceStream::Named(_) => ChildStream::Created,
            DeviceStream::Apart(_) => ChildStream::FireAndForget,
            DeviceStream::Tail => ChildStream::Tail,
        };
        if runtime().config.lists_schedule {
            let listed = listing::Child {
                operation: child.task.operation(),
                at: child.at.clone(),
                descent: Descent {
                    parent_back,
                    depth,
                    stream,
                },
            };
            runtime().listing.add_child(self.mark, listed);
        }
    }

    fn run_child(&self, child: &Child) -> Ran {
        match &child.task {
            Task::Kernel(kernel, request) => {
                let chosen = capture::begin(request.host, kernel, &self.first.site);
                self.run(kernel, request, chosen.as_ref(), &|| child.at.clone())
            }
            Task::Transfer(job) => Ran {
                footprint: job.run_now(),
                ..Ran::default()
            },
        }
    }

    fn run(
        &self,
        kernel: &Kernel,
        request: &KernelRequest,
        chosen: Option<&Chosen>,
        at: watch::Site,
    ) -> Ran {
        let (first, [grid, block], progress) = (self.first, request.shape, &runtime().progress);
        let meter = Meter::new(progress.begin(kernel.name(), Dim3::from(grid).count()));
        let calls = Calls::new(self);
        let launch = Launch {
            kernel,
            memory: runtime().memory_of(first.device),
            grid,
            block,
            dynamic_shared: request.dynamic_shared,
            params: &request.params,
            cooperative: request.is_cooperative,
            only_block: None,
            cancel: self.cancel,
            deadlock_after: DEADLOCK_AFTER,
            may_be_woken: &|| runtime().device.may_wake(self.mark),
            meter: Some(&meter),
            print: &|stream, text| output::print(&first.site, stream, text),
            runtime: Some(&calls),
        };
        let is_parent = kernel.queues_work();
        let mut lineage = (is_parent && runtime().checks.is_some()).then(Box::<Lineage>::default);
        let overlap = match first.kernel.queues_work() {
            true => Overlap::Possible,
            false => first.overlap,
        };
        let copied = chosen.map(|it| it.copy(&launch));
        let (faults, footprint, verdict) = watch::run(&launch, overlap, at, lineage.as_deref_mut());
        progress.end();
        let children = calls.finish();
        if let Some(fault) = faults.first() {
            error::stick(code_of(fault));
            output::deliver();
            report_faults(&watch::scene(&launch, at()), &faults, !children.is_empty());
        }
        watch::obey(verdict);
        Ran {
            children,
            footprint,
            lineage,
            copied,
            ..Ran::default()
        }
    }
}

fn report_faults(scene: &Scene, faults: &[Fault], has_children: bool) {
    let unsupported = |fault: &&Fault| matches!(fault.kind, FaultKind::Unsupported { .. });
    // Other faults may only follow from the work that was left undone.
    if let Some(fault) = faults.iter().find(unsupported) {
        give_up(scene.explain(fault));
    }
    for fault in faults {
        let mut finding = scene.explain(fault);
        if has_children && fault.kind == FaultKind::Deadlock(Wait::Spin) {
            finding.message += " What it has launched runs only after it ends, which CUDA allows: \
                                a parent may not wait for its children.";
        }
        report(finding);
    }
}

/// What a GPU's runtime returns after this fault.
fn code_of(fault: &Fault) -> Code {
    match &fault.kind {
        FaultKind::Memory(bad) if bad.problem == exec::Problem::Misaligned => {
            Code::MISALIGNED_ADDRESS
        }
        FaultKind::Object(bad) if matches!(bad.misuse, Misuse::Misaligned { .. }) => {
            Code::MISALIGNED_ADDRESS
        }
        FaultKind::Tensor(misuse) if misuse.is_misalignment() => Code::MISALIGNED_ADDRESS,
        FaultKind::Memory(_) | FaultKind::Object(_) | FaultKind::StackOverflow => {
            Code::ILLEGAL_ADDRESS
        }
        FaultKind::Assert { .. } => Code::ASSERT,
        FaultKind::BadCall { .. } => Code::INVALID_PC,
        FaultKind::Deadlock(_) => Code::LAUNCH_TIMEOUT,
        _ => Code::LAUNCH_FAILURE,
    }
}
