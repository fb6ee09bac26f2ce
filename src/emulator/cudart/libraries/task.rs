//! One call's buffers: checked at the call, and used in the order of its stream.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::call;
use super::handles::{CONTEXTS, Id, PointerMode};
use super::matrix::Matrix;
use super::number::{Complex, DataType};
use super::operand::{Operand, Usage};
use crate::arrays::Element;
use crate::emulator::checks::Footprint;
use crate::emulator::cudart::error::{self, Code, Failure, Outcome};
use crate::emulator::cudart::job::{Job, Request};
use crate::emulator::cudart::layout::Pitched;
use crate::emulator::cudart::origins::describe;
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::streams::{self, Handle};
use crate::emulator::cudart::transfer::{PointerKind, Side};
use crate::emulator::cudart::work::{self, Intake, Queue, Work};
use crate::emulator::cudart::{capturing, give_up, report, runtime};
use crate::emulator::cudart::{device, watch};
use crate::emulator::findings::reach_advice;
use crate::emulator::memory::{BadAccess, is_device_address};
use crate::emulator::streams::{Goal, Mark, Operation, Traits};
use crate::emulator::trace::record::LibraryCall;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

/// A factor such as `alpha`. One on the device is known only when the task runs.
#[derive(Clone, Copy)]
pub enum Scalar {
    Known(Complex),
    Later(Matrix),
}

impl Scalar {
    pub fn get(&self) -> Complex {
        match self {
            Self::Known(value) => *value,
            Self::Later(place) => place.get(0, 0),
        }
    }

    /// How a buffer is used that is multiplied by this, and else only written.
    pub fn usage(&self) -> Usage {
        match self {
            Self::Known(Complex::ZERO) => Usage::Write,
            Self::Known(_) => Usage::Update,
            Self::Later(_) => Usage::MayUpdate,
        }
    }
}

/// Where the program made a call.
#[derive(Clone, Copy)]
pub struct Caller(&'static str, Stack);

impl Caller {
    fn here() -> Self {
        Self(call().name, Stack::here())
    }

    fn report(&self, kind: FindingKind, what: &str) {
        report(Finding::new(
            kind,
            self.1.line(),
            format!("{}: {what}", self.0),
        ));
    }

    /// As a kernel's fault does, it makes every later use of the device fail.
    pub fn fault(&self, kind: FindingKind, what: &str) -> Failure {
        self.report(kind, what);
        error::stick(Code::ILLEGAL_ADDRESS);
        Code::ILLEGAL_ADDRESS.unexplained()
    }
}

pub struct Task {
    queue: Queue,
    pointers: PointerMode,
    operands: Vec<Operand>,
    /// Those on the host, by name, for a trace.
    factors: Vec<(&'static str, String)>,
    has_result_on_host: bool,
}

impl Task {
    pub fn new(handle: Id) -> Result<Self, Failure> {
        let context = CONTEXTS.get(handle)?;
        let (home, current) = (context.device, device::current());
        if home != current {
            let cause = format!("its handle was created on {home}, and {current} is current");
            return Err(Code::INVALID_DEVICE
                .because(cause)
                .advising(Some("Each device needs a handle of its own.")));
        }
        Self::in_stream(context.stream, context.pointers)
    }

    pub fn in_stream(stream: Handle, pointers: PointerMode) -> Result<Self, Failure> {
        error::check_call()?;
        Ok(Self {
            queue: streams::queue_here(stream)?,
            pointers,
            operands: Vec::new(),
            factors: Vec::new(),
            has_result_on_host: false,
        })
    }

    pub fn caller(&self) -> Caller {
        Caller::here()
    }

    /// `role` is the parameter's name.
    pub fn bind(
        &mut self,
        role: &'static str,
        address: u64,
        matrix: Matrix,
        usage: Usage,
    ) -> Result<Matrix, Failure> {
        matrix.check(role)?;
        let (extent, pitch) = matrix.extent();
        if extent.is_empty() {
            return Ok(matrix);
        }
        let (layout, described) = (Pitched::flat(address, pitch), matrix.describe(role));
        let side =
            Side::new(&described, layout, extent, PointerKind::Device, 0).map_err(|failure| {
                let kind = match runtime().memory.span(address, 1) {
                    Err(BadAccess::HostPointer) => FindingKind::HostPointer,
                    Err(BadAccess::Freed(_)) => FindingKind::UseAfterFree,
                    _ => FindingKind::OutOfBounds,
                };
                Caller::here().fault(kind, &failure.sentences())
            })?;
        let allocation = side.allocation().expect("checked to be on the device");
        let own = self.queue.device;
        if !runtime().memory_of(own).reaches(allocation) {
            let (name, home) = (describe(allocation), allocation.device);
            let advice = reach_advice(allocation, own);
            let what = format!(
                "the {described} is {name}, which is on {home}, and the call runs on {own}. {advice}"
            );
            return Err(Caller::here().fault(FindingKind::OtherDevice, &what));
        }
        let span = runtime().memory.span(allocation.address, allocation.size);
        let span = span.map_err(|_| Failure::invalid(format!("the {described} is being freed")))?;
        self.operands
            .push(Operand::new(role, span, (address, matrix), usage));
        // SAFETY: the extent was checked, and the operand keeps it alive until the task has run.
        Ok(unsafe { matrix.at(side.row(0, 0)) })
    }

    pub fn read(
        &mut self,
        role: &'static str,
        address: u64,
        matrix: Matrix,
    ) -> Result<Matrix, Failure> {
        self.bind(role, address, matrix, Usage::Read)
    }

    pub fn write(
        &mut self,
        role: &'static str,
        address: u64,
        matrix: Matrix,
    ) -> Result<Matrix, Failure> {
        self.bind(role, address, matrix, Usage::Write)
    }

    pub fn update(
        &mut self,
        role: &'static str,
        address: u64,
        matrix: Matrix,
    ) -> Result<Matrix, Failure> {
        self.bind(role, address, matrix, Usage::Update)
    }

    /// Of the array that was bound last the call uses only these elements, which lie in rows of a length.
    pub fn narrow(&mut self, elements: impl Iterator<Item = Range<usize>>, row_length: usize) {
        if let Some(last) = self.operands.last_mut() {
            last.narrow(elements, row_length);
        }
    }

    fn on_host(role: &str, address: u64, matrix: Matrix) -> Result<Matrix, Failure> {
        if address == 0 {
            return Err(Failure::invalid(format!("{role} is null")));
        }
        if is_device_address(address) {
            let what = format!(
                "{role} is on the device, and the pointer mode says that it is on the host."
            );
            return Err(Caller::here().fault(FindingKind::DevicePointer, &what));
        }
        // SAFETY: the program's promise. If it is broken, the crash is reported at the caller's line.
        Ok(unsafe { matrix.at(std::ptr::with_exposed_provenance_mut(address as usize)) })
    }

    pub fn scalar(
        &mut self,
        role: &'static str,
        address: u64,
        ty: DataType,
    ) -> Result<Scalar, Failure> {
        let one = Matrix::vector(ty, 1, 1);
        match self.pointers {
            PointerMode::Host => {
                let value = Self::on_host(role, address, one)?.get(0, 0);
                (self.factors).extend(runtime().trace.is_some().then(|| (role, ty.show(value))));
                Ok(Scalar::Known(value))
            }
            PointerMode::Device => self.read(role, address, one).map(Scalar::Later),
        }
    }

    /// `alpha` and `beta`.
    pub fn factors(
        &mut self,
        [alpha, beta]: [u64; 2],
        ty: DataType,
    ) -> Result<[Scalar; 2], Failure> {
        Ok([
            self.scalar("alpha", alpha, ty)?,
            self.scalar("beta", beta, ty)?,
        ])
    }

    /// A few numbers that are where the pointer mode says. The host waits for those that it has.
    pub fn small(
        &mut self,
        role: &'static str,
        address: u64,
        (ty, count): (DataType, usize),
        usage: Usage,
    ) -> Result<Matrix, Failure> {
        let matrix = Matrix::vector(ty, count, 1);
        if self.pointers == PointerMode::Device {
            return self.bind(role, address, matrix, usage);
        }
        self.has_result_on_host = true;
        Self::on_host(role, address, matrix)
    }

    /// An array of pointers on the device, as the work before this task leaves it.
    pub fn addresses(
        &self,
        role: &'static str,
        address: u64,
        count: usize,
    ) -> Result<Vec<u64>, Failure> {
        let mut task = Self {
            operands: Vec::new(),
            factors: Vec::new(),
            ..*self
        };
        // In halves, since a double cannot hold every address.
        let halves = task.read(
            role,
            address,
            Matrix::vector(DataType::real(Element::U32), 2 * count, 1),
        )?;
        let read = move || {
            let half = |index| halves.get(index, 0).re as u64;
            Vec::from_iter((0..count).map(|it| half(2 * it) | half(2 * it + 1) << 32))
        };
        if self.queue.intake != Intake::Stream {
            return task.capture_addresses(role, read);
        }
        let found = Arc::new(Mutex::new(Vec::new()));
        let place = Arc::clone(&found);
        let mark = task.queue(None, Box::new(move || *lock(&place) = read()))?;
        runtime().device.finish(&Goal::of(&mark));
        error::check_device()?;
        Ok(std::mem::take(&mut lock(&found)))
    }

    /// A captured call is bound to the pointers that are there now, and a node makes sure of them.
    fn capture_addresses(
        self,
        role: &'static str,
        read: impl Fn() -> Vec<u64> + Send + Sync + 'static,
    ) -> Result<Vec<u64>, Failure> {
        runtime().device.hurry(&runtime().device.end_of_all());
        let (found, Caller(name, stack)) = (read(), Caller::here());
        let refuse = move || -> ! {
            let what =
                format!("{name} in a graph, with pointers in {role} that change after the capture");
            give_up(Finding::unsupported(&what, stack.line()))
        };
        if found.contains(&0) {
            refuse();
        }
        let expected = found.clone();
        self.queue(
            None,
            Box::new(move || {
                if read() != expected {
                    refuse()
                }
            }),
        )?;
        Ok(found)
    }

    pub fn submit(mut self, run: impl Fn() + Send + Sync + 'static) -> Outcome {
        let (queue, has_result_on_host) = (self.queue, self.has_result_on_host);
        if has_result_on_host {
            capturing::forbid(queue, "it cannot wait for a result on the host")?;
        }
        let shown = runtime().trace.is_some().then(|| {
            let (Caller(name, stack), factors) =
                (Caller::here(), std::mem::take(&mut self.factors));
            LibraryCall {
                name,
                at: stack.line(),
                device: queue.named_device(),
                factors,
                operands: self.operands.iter().map(Operand::shown).collect(),
            }
        });
        let mark = self.queue(shown, Box::new(run))?;
        match has_result_on_host {
            true => work::wait(&Goal::of(&mark)),
            false => Ok(()),
        }
    }

    /// `shown` is what a trace lists it as.
    fn queue(
        self,
        shown: Option<LibraryCall>,
        run: Box<dyn Fn() + Send + Sync>,
    ) -> Result<Option<Arc<Mark>>, Failure> {
        let (operands, name) = (self.operands, call().name);
        let traits = Traits {
            reaches_host: operands.iter().any(Operand::is_seen_by_host),
            ..Traits::default()
        };
        let listed = operands.clone();
        let footprint = || {
            listed
                .iter()
                .fold(Footprint::default(), |all, it| it.add_to(all))
        };
        let work = Work::here(Operation::Library(name.into()), self.queue);
        let caller = work.site.as_deref().map(|&site| Caller(name, site));
        let checked = move || {
            for what in operands.iter().filter_map(Operand::unwritten) {
                caller.inspect(|it| it.report(FindingKind::Uninitialized, &what));
            }
            operands.iter().for_each(Operand::mark_written);
            run();
        };
        let traced = move || {
            // It is taken only by a kernel that waits, perhaps for this call.
            let session = runtime().trace.as_ref().and_then(|it| it.try_lock().ok());
            match session.zip(shown.as_ref()) {
                Some((mut session, shown)) => {
                    watch::obey(session.library_call(shown, &runtime().memory, &checked));
                }
                None => checked(),
            }
        };
        capturing::give(Job::using(
            work,
            Request::Library,
            traits,
            footprint,
            traced,
        ))
    }
}
