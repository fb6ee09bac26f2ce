//! A graph's launch. Each node goes to a stream whose last work it depends on, or else to a new
//! one, so the checks of streams find a missing edge.

use std::sync::Arc;

use super::memory;
use super::plan::{self, Plan, Step};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::cudart::error::{self, Failure, Outcome};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::nodes::{Conditional, Content, Control};
use crate::emulator::cudart::origins::describe;
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::work::{Queue, Work};
use crate::emulator::cudart::{allocate, capturing, events, repeats, runtime, streams};
use crate::emulator::memory::DeviceId;
use crate::emulator::streams::{Blocking, Goal, Mark, Operation, Traits};
use crate::locks::lock;

/// A stream's cost grows with the square of their number.
const MOST_LANES: usize = 64;

type Marks = Vec<Arc<Mark>>;

struct Launch {
    site: Arc<Stack>,
    /// The program's stream and then the graph's own, each with its latest command.
    lanes: Vec<(Queue, Arc<Mark>)>,
}

pub fn launch(handle: Handle, stream: Handle) -> Outcome {
    let (exec, queue) = (plan::exec(handle)?, streams::queue(stream)?);
    capturing::forbid(queue, "a graph cannot be launched")?;
    let (mut exec, device) = (lock(&exec), &runtime().device);
    if !exec.frees_on_launch() {
        check_freed(&exec.plan)?;
    }
    if let Some(end) = exec.end.take() {
        device.make_wait(queue.id, end);
    }
    let start = device.record(queue.id);
    let number = queue.number;
    let branches = exec.branches.iter().map(|&it| Queue { number, ..it });
    let queues = [queue].into_iter().chain(branches);
    let mut launch = Launch {
        site: Stack::here().into(),
        lanes: queues.map(|it| (it, Arc::clone(&start))).collect(),
    };
    let outcome = launch.plan(&exec.plan, &[start]);
    let branches = launch.lanes.into_iter().skip(1);
    exec.branches = Vec::from_iter(branches.map(|(branch, last)| {
        device.make_wait(queue.id, last);
        branch
    }));
    exec.end = Some(device.record(queue.id));
    outcome.map(drop)
}

fn check_freed(plan: &Plan) -> Outcome {
    for step in plan.all_steps() {
        if let Content::Allocate(it) = &step.content
            && it.is_allocated()
        {
            let name = describe(it.allocation());
            let cause = format!("its last launch allocated {name}, and nothing has freed that");
            let advice = "Free it, or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch.";
            return Err(Failure::invalid(cause).advising(Some(advice)));
        }
    }
    Ok(())
}

/// Each once.
fn union<'a>(all: impl Iterator<Item = &'a Marks>) -> Marks {
    let mut marks = Vec::from_iter(all.flatten().cloned());
    marks.sort_by_key(Arc::as_ptr);
    marks.dedup_by_key(|it| Arc::as_ptr(it));
    marks
}

impl Launch {
    /// Returns what its end consists of.
    fn plan(&mut self, plan: &Plan, start: &[Arc<Mark>]) -> Result<Marks, Failure> {
        if plan.steps.is_empty() {
            return Ok(start.to_vec());
        }
        for condition in &plan.conditions {
            let value = runtime().memory.span(condition.address, 4).ok();
            if let Some((value, default)) = value.zip(condition.default) {
                runtime().device.finish(&Goal::of(start));
                value.write(&default.to_le_bytes());
            }
        }
        let mut ends: Vec<Marks> = Vec::with_capacity(plan.steps.len());
        for step in &plan.steps {
            let after = match &step.after[..] {
                [] => start.to_vec(),
                earlier => union(earlier.iter().map(|&it| &ends[it])),
            };
            ends.push(self.step(step, after)?);
        }
        Ok(union(plan.last_steps().map(|it| &ends[it])))
    }

    fn step(&mut self, step: &Step, after: Marks) -> Result<Marks, Failure> {
        let (own, site) = (self.lanes[0].0.device, Arc::clone(&self.site));
        let work = |operation, queue| Work {
            operation,
            queue,
            site: Some(Arc::clone(&step.site)),
            graph_launch: Some(Arc::clone(&site)),
        };
        match &step.content {
            _ if !step.is_enabled => Ok(after),
            Content::Empty => Ok(after),
            Content::Job(job) => self.give(job.work.queue.device, &after, |it| {
                Ok(job.submit_node(it, &site))
            }),
            Content::Child(_) => self.plan(&step.inner[0], &after),
            Content::Conditional(it) => self.choose(it, &step.inner, after),
            Content::Record(event) => self.give(own, &after, |it| events::record_in(*event, it)),
            Content::Wait(event) => {
                let recorded = events::latest_record(*event)?;
                self.give(own, &after, |queue| {
                    let streams = &runtime().device;
                    recorded
                        .into_iter()
                        .for_each(|it| streams.make_wait(queue.id, it));
                    Ok(streams.record(queue.id))
                })
            }
            Content::Allocate(reserved) => {
                reserved.allocate();
                let made = reserved.allocation();
                memory::note_allocation(made.device);
                // It has nothing left to do, but a node that does not wait for it races with it.
                let bytes = made.address..made.address + made.size;
                let footprint = || Arc::new(Footprint::default().with(made, Use::Write, [bytes]));
                let footprint = runtime().checks.is_some().then(footprint);
                // Its bytes are unwritten again, so no earlier launch stands for those that follow.
                let renew = || runtime().checks.iter().for_each(|_| repeats::forget());
                self.give(made.device, &after, |queue| {
                    let work = work(Operation::Allocate(made.size), queue);
                    Ok(work.submit_using(Traits::default(), footprint, renew))
                })
            }
            &Content::Free(address) => self.give(own, &after, |queue| {
                let mut job = allocate::free_job(address, queue)?;
                if let Some(freed) = runtime().memory.find(address) {
                    lock(&runtime().origins).name_free(&freed, &step.site);
                }
                job.work = work(job.work.operation, queue);
                Ok(job.submit())
            }),
        }
    }

    /// What is to be queued depends on a kernel's result, so the work before it runs now.
    fn choose(
        &mut self,
        node: &Conditional,
        bodies: &[Plan],
        mut after: Marks,
    ) -> Result<Marks, Failure> {
        loop {
            runtime().device.finish(&Goal::of(&after));
            let mut bytes = [0; 4];
            if let Ok(span) = runtime().memory.span(node.condition, 4) {
                span.read(&mut bytes);
            }
            let value = u32::from_le_bytes(bytes) as usize;
            let chosen = match node.control {
                Control::If | Control::While => bodies.get(usize::from(value == 0)),
                Control::Switch => bodies.get(value),
            };
            let Some(body) = chosen.filter(|_| error::sticky().is_none()) else {
                return Ok(after);
            };
            after = self.plan(body, &after)?;
            if node.control != Control::While {
                return Ok(after);
            }
        }
    }

    /// Has `submit` use a stream that waits for `after`, and for nothing that is not before that
    /// while there are streams to spare.
    fn give(
        &mut self,
        device: DeviceId,
        after: &[Arc<Mark>],
        submit: impl FnOnce(Queue) -> Result<Arc<Mark>, Failure>,
    ) -> Result<Marks, Failure> {
        let streams = &runtime().device;
        let find = |is_free: &dyn Fn(&Arc<Mark>, &Arc<Mark>) -> bool| {
            self.lanes.iter().position(|(queue, last)| {
                queue.device == device && after.iter().any(|it| is_free(last, it))
            })
        };
        let free = find(&Arc::ptr_eq).or_else(|| find(&|last, it| last.precedes(it)));
        let own = self
            .lanes
            .iter()
            .enumerate()
            .filter(|it| it.1.0.device == device);
        let oldest = || Some(own.min_by_key(|it| it.1.1.serial)?.0);
        let free = free.or_else(|| (self.lanes.len() >= MOST_LANES).then(oldest)?);
        let lane = free.unwrap_or_else(|| {
            let branch = Queue {
                id: streams.create_stream(device, Blocking::No),
                device,
                is_blocking: false,
                branch: self.lanes.len() as u32,
                ..self.lanes[0].0
            };
            self.lanes.push((branch, Arc::clone(&after[0])));
            self.lanes.len() - 1
        });
        let (queue, last) = &mut self.lanes[lane];
        for mark in after.iter().filter(|it| it.stream != queue.id) {
            streams.make_wait(queue.id, Arc::clone(mark));
        }
        *last = submit(*queue)?;
        Ok(vec![Arc::clone(last)])
    }
}
