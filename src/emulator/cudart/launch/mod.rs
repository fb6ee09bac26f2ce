//! Kernel launches: from the program's call to a stream.

mod nested;

use std::cell::RefCell;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::entry::{Out, required};
use super::error::{self, Code, FailedLaunch, Failure, Outcome};
use super::job::{Job, KernelRequest, Request};

use super::stack::{CHEVRONS, Stack};
use super::streams::{self, Handle};
use super::work::{Queue, Work};
use super::{capture, capturing, function, reach, runtime, signals, timers};
use crate::emulator::checks::Overlap;
use crate::emulator::exec::{Kernel, MULTIPROCESSORS};
use crate::emulator::findings::bare_name;
use crate::emulator::streams::{Goal, Mark, Operation, Traits, Waits};
use crate::geometry::Shape;
use crate::locks::lock;
use nested::Queued;

/// CUDA's `dim3`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Dim([u32; 3]);

/// `cudaLaunchConfig_t`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Config {
    grid: Dim,
    block: Dim,
    dynamic_shared: u64,
    stream: Handle,
    attributes: *const Attribute,
    attribute_count: u32,
}

/// `cudaLaunchAttribute`.
#[repr(C)]
struct Attribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

pub const COOPERATIVE: u32 = 2;
pub const CLUSTER_SHAPE: u32 = 4;

/// The address of each of a kernel's arguments.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Arguments(*const *const u8);

/// `cudaKernelNodeParams`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NodeParams {
    host: u64,
    grid: Dim,
    block: Dim,
    dynamic_shared: u32,
    arguments: Arguments,
    packed_arguments: usize,
}

impl NodeParams {
    /// It points into the request.
    pub fn of(request: &KernelRequest) -> Self {
        Self {
            host: request.host,
            grid: Dim(request.shape[0]),
            block: Dim(request.shape[1]),
            dynamic_shared: request.dynamic_shared,
            arguments: Arguments(request.addresses.as_ptr().cast()),
            packed_arguments: 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Residence {
    Any,
    /// All blocks run at once, and may wait for each other.
    Cooperative,
}

impl Residence {
    fn of(is_cooperative: bool) -> Self {
        match is_cooperative {
            true => Self::Cooperative,
            false => Self::Any,
        }
    }
}

thread_local! {
    /// The `<<< >>>` whose arguments are being evaluated. Never dropped: a destructor may launch.
    static PENDING: ManuallyDrop<RefCell<Vec<(Config, Stack)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

impl Config {
    fn new(grid: Dim, block: Dim, dynamic_shared: u64, stream: Handle) -> Self {
        Self {
            grid,
            block,
            dynamic_shared,
            stream,
            attributes: ptr::null(),
            attribute_count: 0,
        }
    }

    fn shape(&self) -> Shape {
        Shape {
            grid: self.grid.0.into(),
            block: self.block.0.into(),
        }
    }
}

pub extern "C" fn push_config(grid: Dim, block: Dim, shared: u64, stream: Handle) -> c_int {
    let config = Config::new(grid, block, shared, stream);
    PENDING.with(|pending| pending.borrow_mut().push((config, Stack::here())));
    0
}

pub fn pop_config(grid: Out<Dim>, block: Out<Dim>, shared: Out<u64>, on: Out<Handle>) -> Outcome {
    let popped = PENDING.with(|pending| pending.borrow_mut().pop());
    let (config, stack) = popped.ok_or_else(|| {
        Code::MISSING_CONFIGURATION.because("a kernel was called with no <<< >>>")
    })?;
    CHEVRONS.set(Some(stack));
    grid.set(config.grid)?;
    block.set(config.block)?;
    shared.set(config.dynamic_shared)?;
    on.set(config.stream)
}

/// CUDA has a function for each residence, and they take the same arguments.
macro_rules! launcher {
    ($name:ident, $residence:expr) => {
        pub fn $name(
            host: u64,
            grid: Dim,
            block: Dim,
            args: Arguments,
            shared: u64,
            on: Handle,
        ) -> Outcome {
            let config = Config::new(grid, block, shared, on);
            start(host, &config, args, $residence)
        }
    };
}

launcher!(plain, Residence::Any);
launcher!(cooperative, Residence::Cooperative);

pub fn extended(config: Option<&Config>, host: u64, args: Arguments) -> Outcome {
    let config = required(config)?;
    let mut residence = Residence::Any;
    for index in 0..config.attribute_count as usize {
        // SAFETY: the program says that it passes this many.
        let Attribute { id, value, .. } = unsafe { &*config.attributes.add(index) };
        match *id {
            COOPERATIVE if value[0] != 0 => residence = Residence::Cooperative,
            CLUSTER_SHAPE if value[..3] != [1; 3] => super::unsupported("thread block clusters"),
            _ => {} // Hints about caches and scheduling.
        }
    }
    start(host, config, args, residence)
}

pub fn node(params: &NodeParams, is_cooperative: bool, stream: Handle) -> Outcome {
    if params.packed_arguments != 0 {
        super::unsupported("a kernel node whose arguments are packed in `extra`");
    }
    let config = Config::new(
        params.grid,
        params.block,
        params.dynamic_shared.into(),
        stream,
    );
    start(
        params.host,
        &config,
        params.arguments,
        Residence::of(is_cooperative),
    )
}

/// For a caller in Rust. Each argument has the size of its parameter.
pub fn direct(
    host: u64,
    shape: Shape,
    shared: u32,
    is_cooperative: bool,
    arguments: &[Vec<u8>],
) -> Outcome {
    let (grid, block) = (Dim(shape.grid.into()), Dim(shape.block.into()));
    let config = Config::new(grid, block, shared.into(), Handle::DEFAULT);
    let residence = Residence::of(is_cooperative);
    let kernel = lock(&runtime().registry).kernel(host)?;
    if !(kernel.params().iter().map(|it| it.size)).eq(arguments.iter().map(Vec::len)) {
        super::unsupported("this kernel's parameters");
    }
    let pointers = Vec::from_iter(arguments.iter().map(|it| it.as_ptr()));
    start(host, &config, Arguments(pointers.as_ptr()), residence)
}

fn start(host: u64, config: &Config, args: Arguments, residence: Residence) -> Outcome {
    let checked = check(host, config, args, residence);
    let chevrons = CHEVRONS.take();
    let (kernel, queue, params) = checked?;
    let site = Arc::new(chevrons.unwrap_or_else(Stack::here));
    let work = Work {
        operation: Operation::Launch(kernel.name().into(), config.shape()),
        queue,
        site: Some(Arc::clone(&site)),
        graph_launch: None,
    };
    let addresses = kernel
        .params()
        .iter()
        .map(|it| params[it.offset..].as_ptr().expose_provenance());
    let request = Arc::new(KernelRequest {
        host,
        shape: [config.grid.0, config.block.0],
        dynamic_shared: config.dynamic_shared as u32,
        is_cooperative: residence == Residence::Cooperative,
        addresses: addresses.collect(),
        params,
    });
    let asked = Request::Kernel(Arc::clone(&request));
    let job = Job::new(work, asked, move |work| {
        submit(work, &kernel, &request, &site)
    });
    capturing::give(job).map(drop)
}

/// Gives the packed arguments too.
fn check(
    host: u64,
    config: &Config,
    args: Arguments,
    residence: Residence,
) -> Result<(Kernel, Queue, Vec<u8>), Failure> {
    let kernel = lock(&runtime().registry).kernel(host)?;
    let checked = validate(host, &kernel, config, residence);
    match checked.and_then(|queue| Ok((queue, args.pack(&kernel)?))) {
        Ok((queue, params)) => Ok((kernel, queue, params)),
        Err(failure) => {
            if let Ok(queue) = streams::named_queue(config.stream) {
                capturing::note_refusal(queue);
            }
            let (kernel, chevrons) = (bare_name(kernel.name()), CHEVRONS.get());
            Err(failure.of_launch(FailedLaunch { kernel, chevrons }))
        }
    }
}

fn submit(
    work: Work,
    kernel: &Kernel,
    request: &Arc<KernelRequest>,
    site: &Arc<Stack>,
) -> Arc<Mark> {
    let traits = Traits {
        waits: if kernel.polls() {
            Waits::AndSaysSo
        } else {
            Waits::Never
        },
        reaches_host: reach::reaches_host(&request.params),
    };
    let queued = Queued {
        capture: capture::begin(request.host, kernel, site),
        kernel: kernel.clone(),
        device: work.queue.device,
        request: Arc::clone(request),
        overlap: match work.queue.is_legacy() && !runtime().may_unblock_streams.load(SeqCst) {
            true => Overlap::Impossible,
            false => Overlap::Possible,
        },
        site: Arc::clone(site),
    };
    let mark = work.submit(traits, move |mark| {
        signals::stoppable(|cancel| queued.run(mark, cancel))
    });
    timers::launched(&mark, kernel.name());
    if traits.reaches_host && runtime().checks.is_some() {
        runtime().device.hurry(&Goal::of([&mark]));
    }
    mark
}

fn validate(
    host: u64,
    kernel: &Kernel,
    config: &Config,
    residence: Residence,
) -> Result<Queue, Failure> {
    error::check_call()?;
    let queue = streams::queue_here(config.stream)?;
    let (shape, shared) = (config.shape(), config.dynamic_shared);
    let threads = shape.block.count() as u32;
    let resources = function::resources(host, kernel);
    function::check_launch(kernel, &resources, shape, shared)?;
    if residence == Residence::Cooperative {
        let room = function::resident_blocks(&resources, threads, shared) * MULTIPROCESSORS;
        let blocks = shape.grid.count();
        if blocks > room.into() {
            let cause = format!("its {blocks} blocks must run at once, and only {room} fit");
            return Err(Code::COOPERATIVE_TOO_LARGE.because(cause));
        }
    }
    Ok(queue)
}

impl Arguments {
    fn pack(&self, kernel: &Kernel) -> Result<Vec<u8>, Failure> {
        if self.0.is_null() && !kernel.params().is_empty() {
            return Err(Failure::invalid("the pointer to its arguments is null"));
        }
        let mut packed = vec![0; kernel.param_bytes()];
        for (index, param) in kernel.params().iter().enumerate() {
            let slot = &mut packed[param.offset..][..param.size];
            // SAFETY: the program passes one address for each parameter, of a value of that size.
            unsafe { ptr::copy_nonoverlapping(*self.0.add(index), slot.as_mut_ptr(), slot.len()) };
        }
        Ok(packed)
    }
}
