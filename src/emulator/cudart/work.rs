//! Gives a task to a stream and waits for it, with all that watches: the checks and the schedule.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::error::{self, Outcome};
use super::listing::Given;
use super::origins::describe;
use super::stack::Stack;
use super::{floats, grading, guards, output, report, runtime};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::memory::DeviceId;
use crate::emulator::streams::{
    Goal, History, Lane, Mark, Operation, Race, StreamId, Task, Traits, Waits,
};
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

#[derive(Clone, Copy)]
pub struct Queue {
    pub id: StreamId,
    /// As [`Lane::stream`].
    pub number: u32,
    pub device: DeviceId,
    /// As [`Lane::branch`].
    pub branch: u32,
    /// Whether it and the legacy stream wait for each other.
    pub is_blocking: bool,
    pub intake: Intake,
}

/// What becomes of the work that a stream is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intake {
    Stream,
    /// It is added to the graph that is being captured.
    Capture,
    /// It is kept to become a node.
    Draft,
}

impl Queue {
    pub fn is_legacy(self) -> bool {
        self.id == StreamId::legacy(self.device)
    }

    /// Its device, where there are several.
    pub fn named_device(self) -> Option<DeviceId> {
        (runtime().memories.len() > 1).then_some(self.device)
    }
}

/// A task as its user knows it.
#[derive(Clone)]
pub struct Work {
    pub operation: Operation,
    pub queue: Queue,
    /// Where the program gave it, if anything may ask.
    pub site: Option<Arc<Stack>>,
    /// Where the graph was launched whose node it is.
    pub graph_launch: Option<Arc<Stack>>,
}

#[derive(Default)]
pub struct Records {
    history: Mutex<History<Work>>,

    has_any: AtomicBool,
}

impl Work {
    pub fn here(operation: Operation, queue: Queue) -> Self {
        let is_watched = runtime().checks.is_some() || runtime().config.lists_schedule;
        Self {
            operation,
            queue,
            site: (is_watched || queue.intake != Intake::Stream).then(|| Stack::here().into()),
            graph_launch: None,
        }
    }

    /// For a task that knows beforehand which bytes it will use. It has a `footprint` only in a check.
    pub fn submit_using(
        self,
        traits: Traits,
        footprint: Option<Arc<Footprint>>,
        run: impl FnOnce() + Send + 'static,
    ) -> Arc<Mark> {
        let (work, used) = (self.clone(), footprint.clone());
        let mark = self.give(traits, move |_| {
            let _lifted = guards::lift_under(used.as_deref());
            error::sticky()
                .is_none()
                .then(|| floats::with_defaults(run))?;
            used
        });
        if let Some(footprint) = footprint {
            guards::add(&mark, work.warning(), &footprint);
        }
        mark
    }

    /// For a kernel, which tells which bytes it has used if it was checked.
    pub fn submit(
        self,
        traits: Traits,
        run: impl FnOnce(&Arc<Mark>) -> Option<Arc<Footprint>> + Send + 'static,
    ) -> Arc<Mark> {
        let work = self.clone();
        self.give(traits, move |mark| {
            let _lifted = match traits.reaches_host {
                true => guards::lift(),
                false => guards::lift_under(None),
            };
            let run = || floats::with_defaults(|| run(mark));
            let footprint = error::sticky().is_none().then(run)??;
            match footprint.talks_with_host {
                true => concede(mark),
                false => guards::add(mark, work.warning(), &footprint),
            }
            Some(footprint)
        })
    }

    /// For the program's own function, which runs even after a fault, but not once `main` has
    /// returned and its data may be gone.
    pub fn submit_function(self, run: impl FnOnce() + Send + 'static) -> Arc<Mark> {
        let traits = Traits {
            waits: Waits::Silently,
            reaches_host: true,
        };
        self.give(traits, move |mark| {
            let _lifted = guards::lift();
            concede(mark);
            if !runtime().is_exiting.load(SeqCst) {
                output::deliver();
                run();
            }
            None
        })
    }

    fn give(
        self,
        traits: Traits,
        run: impl FnOnce(&Arc<Mark>) -> Option<Arc<Footprint>> + Send + 'static,
    ) -> Arc<Mark> {
        let (runtime, stream, work) = (runtime(), self.queue.id, self.clone());
        let run = Box::new(move |mark: &Arc<Mark>| {
            let footprint =
                grading::logged(&work.operation, (work.queue.number, mark.step), || {
                    run(mark)
                });
            if let Some(footprint) = footprint {
                work.look_for_races(mark, &footprint);
            }
        });
        runtime.records.has_any.store(true, SeqCst);
        let mark = runtime.device.submit(stream, Task { traits, run });
        if runtime.config.lists_schedule {
            runtime.listing.add(Given {
                lane: Lane {
                    device: self.queue.named_device(),
                    stream: self.queue.number,
                    branch: self.queue.branch,
                },
                operation: self.operation,
                mark: Arc::clone(&mark),
                site: self.site,
                graph_launch: self.graph_launch,
            });
        }
        mark
    }

    fn look_for_races(self, mark: &Arc<Mark>, footprint: &Arc<Footprint>) {
        let settled = runtime().device.settled();
        let races = lock(&runtime().records.history).add(mark, footprint, self.clone(), &settled);
        for Race {
            other,
            mark: others_mark,
            conflict,
        } in races
        {
            let Some(touched) = footprint.of(conflict.allocation) else {
                continue;
            };
            let mut both = [
                (mark, &self, conflict.ours),
                (&others_mark, &other, conflict.theirs),
            ];
            both.sort_by_key(|(mark, ..)| mark.serial);
            let [(_, first, first_use), (_, second, second_use)] = both;
            let name = describe(&touched.allocation);
            let (byte, verbs) = (
                conflict.address - touched.allocation.address,
                [first.verb(first_use), second.verb(second_use)],
            );
            let (places, cause) = first.apart_from(second);
            let message = format!(
                "{}{} {} byte {byte} of {name}, and {first}{} {} it, in no fixed order: a race. {cause}",
                second.operation.subject(),
                places[1],
                verbs[1],
                places[0],
                verbs[0],
            );
            report(second.finding(FindingKind::Race, message));
        }
    }

    /// Where the two are, and why they are in no order.
    fn apart_from(&self, other: &Self) -> ([String; 2], String) {
        if let Some((ours, theirs)) = self.graph_launch.as_ref().zip(other.graph_launch.as_ref())
            && Arc::ptr_eq(ours, theirs)
        {
            let at = ours.at();
            let cause =
                format!("No path of edges joins these two nodes of the graph launched{at}.");
            return (Default::default(), cause);
        }
        let place = |it: &Self| match &it.graph_launch {
            Some(launch) => format!(" in the graph launched{} in {}", launch.at(), it.queue),
            None => format!(" in {}", it.queue),
        };
        let mut cause = "No event and no wait of the host's lies between them.".to_owned();
        if self.queue.device != other.queue.device {
            cause += " Devices do not wait for each other, and cudaDeviceSynchronize waits only for the current one.";
        }
        ([self, other].map(place), cause)
    }

    pub fn finding(&self, kind: FindingKind, message: String) -> Finding {
        let finding = Finding::new(kind, self.site.as_ref().and_then(|it| it.line()), message);
        match self.operation {
            Operation::Launch(..) => finding.in_kernel(&self.operation.to_string()),
            _ => finding,
        }
    }

    fn verb(&self, how: Use) -> &'static str {
        match self.operation {
            Operation::Allocate(_) => "made",
            Operation::Free(_) => "freed",
            _ if how.writes() => "wrote",
            _ => "read",
        }
    }

    /// What is said if the host uses its bytes too early.
    fn warning(self) -> guards::Describe {
        Arc::new(move |how: Use| {
            let line = self.site.as_ref().and_then(|it| it.line());
            let mut line = line.map(|at| format!(" ({at})")).unwrap_or_default();
            line.extend(self.queue.named_device().map(|it| format!(" on {it}")));
            let (name, way) = (&self.operation, if how.writes() { "into" } else { "from" });
            match name {
                Operation::Launch(..) if how.writes() => {
                    format!("while {name}{line}, a kernel that writes it, was pending")
                }
                Operation::Launch(..) => {
                    format!("while {name}{line}, a kernel that reads it, was pending")
                }
                Operation::Library(_) => {
                    format!(
                        "while {name}{line}, which {} it, was pending",
                        if how.writes() { "writes" } else { "reads" }
                    )
                }
                Operation::Fill(_) => format!("before the memset of it{line} was waited for"),
                _ => format!("before the copy {way} it{line} was waited for"),
            }
        })
    }
}

impl fmt::Display for Work {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.operation.subject())?;
        let line = self.site.as_ref().and_then(|it| it.line());
        line.map_or(Ok(()), |at| write!(out, " ({at})"))
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            0 => out.write_str("the default stream"),
            number => write!(out, "stream {number}"),
        }?;
        (self.named_device()).map_or(Ok(()), |device| write!(out, " of {device}"))
    }
}

/// This task can tell the host that all before it is done, in a way that we do not see.
fn concede(mark: &Mark) {
    runtime().device.concede(mark);
    guards::retire();
}

/// The host waits. It gets the error of a kernel that has faulted.
pub fn wait(goal: &Goal) -> Outcome {
    arrive(&runtime().device.wait(goal))
}

/// `None` until `goal` is reached, and then as [`wait`].
pub fn query(goal: &Goal) -> Option<Outcome> {
    let tasks = runtime().device.query(goal);
    let faulted = || error::sticky().map(|_| Vec::new());
    Some(arrive(&tasks.or_else(faulted)?))
}

pub fn wait_for_devices(is_meant: impl Fn(DeviceId) -> bool) -> Outcome {
    wait(&runtime().device.end_of_devices(is_meant))
}

pub fn has_been_given() -> bool {
    runtime().records.has_any.load(SeqCst)
}

fn arrive(tasks: &[u64]) -> Outcome {
    guards::retire();
    output::deliver();
    if runtime().config.lists_schedule {
        runtime().listing.add_wait(tasks);
    }
    error::check_device()
}
