//! The runtime that one running kernel sees: it queues work, and keeps each thread's last error.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::order::{Named, Order, TAIL};
use super::{Child, Household, Problem, Task, queries, transfers};
use crate::emulator::checks::DeviceStream;
use crate::emulator::cudart::error::{self, Code, Failure, Outcome};
use crate::emulator::cudart::job::KernelRequest;
use crate::emulator::cudart::{device, function, report, runtime};
use crate::emulator::exec::{CallingThread, DeviceRuntime, FaultKind, Kernel, Space};
use crate::emulator::findings::{bare_name, users_line, who};
use crate::emulator::ir::{RuntimeCall, RuntimeFunction as Function};
use crate::emulator::{Finding, FindingKind};
use crate::geometry::Shape;
use crate::locks::lock;

/// A block, and a thread's number in it.
type ThreadId = (u64, usize);
/// A kernel's address, its grid, its block and its dynamic shared memory.
type Configuration = (u64, [[u32; 3]; 2], u32);

pub struct Calls<'a> {
    household: &'a Household<'a>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    calls: usize,
    order: Order,
    children: Vec<Child>,
    /// The threads that have queued some, and how many count against the limit.
    launchers: HashSet<ThreadId>,
    pending: usize,
    /// The launch whose arguments each thread is writing.
    prepared: HashMap<ThreadId, Configuration>,
    /// With its place among `failures`.
    last_errors: HashMap<ThreadId, (Code, usize)>,
    /// One for each line, with whether a thread has asked for the error.
    failures: Vec<(Finding, bool)>,
    /// The first launch that was given a pointer that it cannot use.
    misuse: Option<Finding>,
}

impl<'a> Calls<'a> {
    pub fn new(household: &'a Household<'a>) -> Self {
        let state = Mutex::default();
        Self { household, state }
    }

    /// Reports the failed calls, and gives the children with the next to run last.
    pub fn finish(&self) -> Vec<Child> {
        let state = std::mem::take(&mut *lock(&self.state));
        for (finding, was_asked_for) in state.failures {
            let mut log = lock(&runtime().log);
            match was_asked_for || finding.kind != FindingKind::LaunchFailed {
                true => log.notice(finding),
                false => _ = log.ignore(finding, "call cudaGetLastError() after each launch"),
            }
        }
        if let Some(finding) = state.misuse {
            report(finding);
            error::stick(Code::INVALID_ADDRESS_SPACE);
        }
        let mut children = state.children;
        children.sort_by_key(|it| it.place.stream == DeviceStream::Tail);
        children.reverse();
        children
    }
}

impl DeviceRuntime for Calls<'_> {
    fn begin(&self) {
        *lock(&self.state) = State::default();
    }

    fn call(&self, call: RuntimeCall, thread: &mut dyn CallingThread) -> Result<u64, FaultKind> {
        let mut state = lock(&self.state);
        state.calls += 1;
        let mut under_way = Call {
            household: self.household,
            state: &mut state,
            id: (thread.at().block, thread.number()),
            arguments: thread.arguments(),
            launched: None,
            call,
            thread,
        };
        match under_way.answer() {
            Ok(answer) => Ok(answer),
            Err(Problem::Error(failure)) => Ok(under_way.fail(&failure).0 as u64),
            Err(Problem::Fault(fault)) => Err(fault),
        }
    }
}

struct Call<'a> {
    household: &'a Household<'a>,
    state: &'a mut State,
    call: RuntimeCall,
    thread: &'a mut dyn CallingThread,
    id: ThreadId,
    arguments: Vec<[u8; 32]>,
    launched: Option<Kernel>,
}

impl Call<'_> {
    /// An argument's words.
    fn words(&self, index: usize) -> [u64; 4] {
        let bytes = self.arguments.get(index).copied().unwrap_or_default();
        std::array::from_fn(|it| u64::from_le_bytes(bytes.as_chunks().0[it]))
    }

    fn shape(&self, index: usize) -> [[u32; 3]; 2] {
        let dimensions = |[low, high, ..]: [u64; 4]| [low as u32, (low >> 32) as u32, high as u32];
        [index, index + 1].map(|it| dimensions(self.words(it)))
    }

    fn stream(&self, handle: u64) -> Named {
        Named {
            handle,
            block: self.id.0,
            thread: self.id.1,
            is_per_thread: self.call.is_per_thread,
        }
    }

    fn answer(&mut self) -> Result<u64, Problem> {
        let values @ [a, b, _, d, e, f, _, _] = std::array::from_fn(|it| self.words(it)[0]);
        let (stream_in_a, stream_in_b) = (self.stream(a), self.stream(b));
        let order = &mut self.state.order;
        match self.call.function {
            Function::GetParameterBufferV2 => {
                let configuration = (a, self.shape(1), d as u32);
                self.state.prepared.insert(self.id, configuration);
                return self.fresh_buffer();
            }
            Function::GetParameterBuffer => return self.fresh_buffer(),
            Function::LaunchDeviceV2 => {
                let prepared = self.state.prepared.remove(&self.id);
                let missing = || Code::MISSING_CONFIGURATION.because("it has no configuration");
                self.launch(prepared.ok_or_else(missing)?, a, b)?;
            }
            Function::LaunchDevice => self.launch((a, self.shape(2), e as u32), b, f)?,
            function if function.queues_work() => {
                let arguments = std::array::from_fn(|it| self.words(it));
                if let (Some(job), stream) = transfers::draft(function, arguments, self.thread)? {
                    self.queue(Task::Transfer(job.into()), stream)?;
                }
            }
            Function::StreamCreateWithFlags => {
                queries::store(self.thread, a, &order.create_stream(b)?.to_le_bytes())?;
            }
            Function::EventCreateWithFlags => {
                queries::store(self.thread, a, &order.create_event(b)?.to_le_bytes())?;
            }
            Function::StreamDestroy => order.destroy_stream(a)?,
            Function::EventDestroy => order.destroy_event(a)?,
            Function::StreamWaitEvent => order.make_wait(stream_in_a, b)?,
            Function::EventRecord | Function::EventRecordWithFlags => {
                order.record(a, stream_in_b)?
            }
            Function::GetLastError | Function::PeekAtLastError => return Ok(self.last_error()),
            Function::GetErrorName => {
                return Ok(queries::text(self.household, error::name(Code(a as i32))));
            }
            Function::GetErrorString => {
                return Ok(queries::text(
                    self.household,
                    error::description(Code(a as i32)),
                ));
            }
            other => {
                let result = queries::answer(self.household, other, values)?;
                queries::store(self.thread, a, &result)?;
            }
        }
        Ok(0)
    }

    fn last_error(&mut self) -> u64 {
        let Some(&(code, failure)) = self.state.last_errors.get(&self.id) else {
            return 0;
        };
        self.state.failures[failure].1 = true;
        if self.call.function == Function::GetLastError {
            self.state.last_errors.remove(&self.id);
        }
        code.0 as u64
    }

    fn finding(&self, kind: FindingKind, message: String) -> Finding {
        let [block, thread] = self.thread.coordinates();
        Finding::new(kind, users_line(self.thread.at().location), message).by(block, thread)
    }

    fn who(&self) -> String {
        let [block, thread] = self.thread.coordinates();
        who(block, thread)
    }

    fn fail(&mut self, failure: &Failure) -> Code {
        let (who, why) = (self.who(), failure.why().unwrap_or_default());
        let finding = match self.launched.as_ref().map(|it| bare_name(it.name())) {
            Some(kernel) => {
                let message = format!("{kernel}, which {who} launched, never ran: {why}");
                (self.finding(FindingKind::LaunchFailed, message)).in_kernel(&kernel)
            }
            None => {
                let message = format!("cuda{} failed in {who}: {why}", self.call.function);
                self.finding(FindingKind::CallFailed, message)
            }
        };
        let failures = &mut self.state.failures;
        let known = failures.iter().position(|it| it.0.merges_with(&finding));
        let place = known.unwrap_or(failures.len());
        match failures.get_mut(place) {
            Some((known, _)) => known.count += 1,
            None => failures.push((finding, false)),
        }
        self.state
            .last_errors
            .insert(self.id, (failure.code(), place));
        failure.code()
    }

    /// What is left in padding must not look like an argument.
    fn fresh_buffer(&mut self) -> Result<u64, Problem> {
        let buffer = self.thread.launch_buffer();
        (self.thread).write(buffer.start, &vec![0; (buffer.end - buffer.start) as usize])?;
        Ok(buffer.start)
    }

    fn queue(&mut self, task: Task, stream: u64) -> Outcome {
        let most = device::pending_launches(self.household.first.device);
        // On a GPU a small launch is over before its thread can make the next, unless it must wait.
        let is_pending = stream == TAIL || !self.state.launchers.contains(&self.id);
        if is_pending && (self.household.pending + self.state.pending) as u64 >= most {
            return Err(Code::TOO_MANY_PENDING
                .because(format!(
                    "{most} launches from the device are pending already"
                ))
                .advising(Some(
                    "Raise cudaLimitDevRuntimePendingLaunchCount with cudaDeviceSetLimit.",
                )));
        }
        let child = Child {
            place: self.state.order.append(self.stream(stream))?,
            at: users_line(self.thread.at().location),
            call: self.state.calls - 1,
            is_pending,
            task,
        };
        self.state.children.push(child);
        self.state.launchers.insert(self.id);
        self.state.pending += usize::from(is_pending);
        Ok(())
    }

    fn launch(
        &mut self,
        configuration: Configuration,
        buffer: u64,
        stream: u64,
    ) -> Result<(), Problem> {
        let (address, shape @ [grid, block], dynamic_shared) = configuration;
        let callee = queries::callee(self.household, address)?;
        let kernel = self.launched.insert(callee.kernel).clone();
        let (grid, block) = (grid.into(), block.into());
        let legal = function::check_launch(
            &kernel,
            &callee.resources,
            Shape { grid, block },
            dynamic_shared.into(),
        );
        legal.map_err(|it| it.with_code(Code::INVALID_CONFIGURATION))?;
        let params = self.thread.read(buffer, kernel.param_bytes())?;
        self.check_pointers(&kernel, &params);
        let request = KernelRequest {
            host: callee.host,
            shape,
            dynamic_shared,
            is_cooperative: false,
            addresses: Vec::new(),
            params,
        };
        Ok(self.queue(Task::Kernel(kernel, request), stream)?)
    }

    /// A child would take such an address for one in its own memory of that kind.
    fn check_pointers(&mut self, kernel: &Kernel, params: &[u8]) {
        let found = (1..)
            .zip(kernel.pointer_params())
            .find_map(|(number, param)| {
                let mut words = params[param?]
                    .as_chunks()
                    .0
                    .iter()
                    .map(|it| u64::from_le_bytes(*it));
                Some((number, words.find_map(|it| self.thread.private_space(it))?))
            });
        if let Some((number, space)) = found.filter(|_| self.state.misuse.is_none()) {
            let whose = match space {
                Space::Shared => "its block's shared",
                _ => "its own local",
            };
            let (name, who) = (bare_name(kernel.name()), self.who());
            let message = format!(
                "{who} gave {name} a pointer to {whose} memory in argument {number}. A child kernel \
                 cannot use that: put the data in global memory, or pass it by value."
            );
            self.state.misuse = Some(
                self.finding(FindingKind::PrivatePointer, message)
                    .in_kernel(&name),
            );
        }
    }
}
