//! One call's buffers: checked at the call, and used in the order of its stream.

use std::sync::{Arc, Mutex};

use super::call;
use super::handles::{CONTEXTS, Id, PointerMode};
use super::matrix::Matrix;
use super::number::{Complex, DataType};
use crate::arrays::Element;
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::cudart::error::{self, Code, Failure, Outcome};
use crate::emulator::cudart::job::{Job, Request};
use crate::emulator::cudart::layout::{Extent, Pitched};
use crate::emulator::cudart::origins::describe;
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::streams::{self, Handle};
use crate::emulator::cudart::transfer::{PointerKind, Side};
use crate::emulator::cudart::work::{self, Intake, Queue, Work};
use crate::emulator::cudart::{capturing, give_up, report, runtime};
use crate::emulator::memory::{BadAccess, is_device_address};
use crate::emulator::streams::{Goal, Mark, Operation, Traits};
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    Write,
    Update,
    /// Written, and read or not as the work turns out. Unwritten bytes are then no sure mistake.
    MayUpdate,
}

#[derive(Clone)]
struct Operand {
    role: &'static str,
    side: Side,
    extent: Extent,
    usage: Usage,
    is_read_whole: bool,
}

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
    has_result_on_host: bool,
}

impl Task {
    pub fn new(handle: Id) -> Result<Self, Failure> {
        let context = CONTEXTS.get(handle)?;
        Self::in_stream(context.stream, context.pointers)
    }

    pub fn in_stream(stream: Handle, pointers: PointerMode) -> Result<Self, Failure> {
        error::check_call()?;
        Ok(Self {
            queue: streams::queue(stream)?,
            pointers,
            operands: Vec::new(),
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
        // SAFETY: the side was checked for the extent, and keeps it alive until the task has run.
        let bound = unsafe { matrix.at(side.row(0, 0)) };
        let is_read_whole = matrix.is_whole() && matches!(usage, Usage::Read | Usage::Update);
        self.operands.push(Operand {
            role,
            side,
            extent,
            usage,
            is_read_whole,
        });
        Ok(bound)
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

    /// The buffer that was bound last has elements that the call skips.
    pub fn allow_gaps(&mut self) {
        self.operands
            .last_mut()
            .into_iter()
            .for_each(|it| it.is_read_whole = false);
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
            PointerMode::Host => Ok(Scalar::Known(Self::on_host(role, address, one)?.get(0, 0))),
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
        let mark = task.queue(Box::new(move || *lock(&place) = read()))?;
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
        self.queue(Box::new(move || {
            if read() != expected {
                refuse()
            }
        }))?;
        Ok(found)
    }

    pub fn submit(self, run: impl Fn() + Send + Sync + 'static) -> Outcome {
        if !self.has_result_on_host {
            return self.queue(Box::new(run)).map(drop);
        }
        capturing::forbid(self.queue, "it cannot wait for a result on the host")?;
        work::wait(&Goal::of(&self.queue(Box::new(run))?))
    }

    fn queue(self, run: Box<dyn Fn() + Send + Sync>) -> Result<Option<Arc<Mark>>, Failure> {
        let (operands, name) = (self.operands, call().name);
        let is_seen = |it: &Operand| {
            it.usage != Usage::Read
                && it
                    .side
                    .allocation()
                    .is_some_and(|it| it.kind.host_visible())
        };
        let traits = Traits {
            reaches_host: operands.iter().any(is_seen),
            ..Traits::default()
        };
        let listed = operands.clone();
        let footprint = || {
            listed.iter().fold(Footprint::default(), |all, it| {
                let how = if it.usage == Usage::Read {
                    Use::Read
                } else {
                    Use::Write
                };
                it.side.add_to(all, how, it.extent)
            })
        };
        let work = Work::here(Operation::Library(name.into()), self.queue);
        let caller = work.site.as_deref().map(|&site| Caller(name, site));
        capturing::give(Job::using(
            work,
            Request::Library,
            traits,
            footprint,
            move || {
                if let Some(caller) = caller {
                    operands
                        .iter()
                        .filter(|it| it.is_read_whole)
                        .for_each(|it| it.look_for_unwritten(&caller));
                }
                for Operand { side, extent, .. } in
                    operands.iter().filter(|it| it.usage != Usage::Read)
                {
                    side.mark_written(*extent);
                    extent
                        .rows()
                        .for_each(|(y, z)| _ = side.row_to_write(y, z, extent.width));
                }
                run();
            },
        ))
    }
}

impl Operand {
    fn look_for_unwritten(&self, caller: &Caller) {
        let Some((checks, allocation)) = runtime().checks.as_ref().zip(self.side.allocation())
        else {
            return;
        };
        if let Some(address) =
            checks.first_unwritten(&runtime().memory, allocation, self.side.rows(self.extent))
        {
            let (role, name, byte) = (
                self.role,
                describe(allocation),
                address - allocation.address,
            );
            let what = format!(
                "it read {role}, which is {name}, and nothing had written byte {byte} of that."
            );
            caller.report(FindingKind::Uninitialized, &what);
        }
    }
}
