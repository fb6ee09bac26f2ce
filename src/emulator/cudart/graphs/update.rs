//! Changing an instantiated graph. The launches that have been made stay as they were.

use super::plan::{self, Plan, Step, in_order};
use super::{Array, Word, params};
use crate::emulator::cudart::capturing::state;

use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::job::Request;
use crate::emulator::cudart::nodes::{Content, Kind};
use crate::emulator::cudart::{device, reserved, runtime};
use crate::locks::lock;

/// `cudaGraphExecUpdateResult`.
#[repr(u32)]
#[derive(Clone, Copy)]
enum Change {
    Other = 1,
    Topology,
    Type,
    Parameters = 5,
}

struct Mismatch {
    change: Change,
    node: Handle,
    cause: String,
}

impl Mismatch {
    fn at(step: &Step, change: Change, what: &str) -> Self {
        Self {
            change,
            node: step.node,
            cause: format!("the node made{} {what}", step.site.at()),
        }
    }
}

/// CUDA pairs the last nodes of two graphs in the order of their making, and the others by the
/// order of the edges that lead back to them.
fn pairing_order(plan: &Plan) -> Vec<usize> {
    let mut last = Vec::from_iter(plan.last_steps());
    last.sort_by_key(|&it| plan.steps[it].node);
    in_order(plan.steps.len(), last, |it| &plan.steps[it].after).unwrap_or_default()
}

fn check_change(old: &Step, new: &Step) -> Result<(), Mismatch> {
    let (was, is) = (old.content.kind(), new.content.kind());
    let what = match (&old.content, &new.content) {
        _ if was != is => {
            let what = format!("has the type {is}, and takes the place of one of type {was}");
            return Err(Mismatch::at(new, Change::Type, &what));
        }
        (Content::Job(old), Content::Job(new))
            if was == Kind::Memcpy
                && std::mem::discriminant(&old.work.operation)
                    != std::mem::discriminant(&new.work.operation) =>
        {
            "copies between other kinds of memory than before"
        }
        (Content::Job(old), Content::Job(new))
            if let (Request::Copy(old), Request::Copy(new)) = (&old.request, &new.request)
                && !old.may_become(new) =>
        {
            "changes a copy to or from an array"
        }
        (Content::Conditional(old), Content::Conditional(new))
            if (old.control, old.bodies.len()) != (new.control, new.bodies.len()) =>
        {
            "is another kind of conditional than before"
        }
        _ => return Ok(()),
    };
    Err(Mismatch::at(new, Change::Parameters, what))
}

/// A GPU refuses this, though it lets a copy or a kernel do the like.
fn fills_other_allocation(old: &Content, new: &Content) -> bool {
    let address = |content: &Content| match content {
        Content::Job(job) if let Request::Fill(it) = job.request => Some(it.address),
        _ => None,
    };
    let is_graphs =
        |it| (runtime().memory.nearest(it)).is_some_and(|it| reserved::is_graphs(it.address));
    (address(old).zip(address(new))).is_some_and(|(old, new)| old != new && is_graphs(new))
}

/// Gives each step of `new` the name and the state of its twin in `old`, if the two have one shape.
fn inherit(old: &Plan, new: &mut Plan) -> Result<(), Mismatch> {
    let (before, now) = (old.steps.len(), new.steps.len());
    if before != now {
        return Err(Mismatch {
            change: Change::Topology,
            node: Handle::DEFAULT,
            cause: format!("the number of nodes has changed from {before} to {now}"),
        });
    }
    let mut twins = vec![0; now];
    for (was, is) in pairing_order(old).into_iter().zip(pairing_order(new)) {
        twins[is] = was;
    }
    for (step, &twin) in new.steps.iter().zip(&twins) {
        let after = step.after.iter().map(|&it| &twins[it]);
        if !after.eq(&old.steps[twin].after) {
            return Err(Mismatch::at(
                step,
                Change::Topology,
                "has other edges than before",
            ));
        }
        if fills_other_allocation(&old.steps[twin].content, &step.content) {
            let what = "fills another allocation node's memory than before";
            return Err(Mismatch::at(step, Change::Other, what));
        }
    }
    (new.steps.iter_mut().zip(twins))
        .try_for_each(|(step, twin)| inherit_step(&old.steps[twin], step))
}

fn inherit_step(old: &Step, new: &mut Step) -> Result<(), Mismatch> {
    check_change(old, new)?;
    (new.node, new.is_enabled) = (old.node, old.is_enabled);
    (old.inner.iter().zip(&mut new.inner)).try_for_each(|(old, new)| inherit(old, new))
}

/// CUDA 11 has a pointer for the node and one for the result, and later versions one structure.
pub fn whole(handle: Handle, graph: Handle, first: Word, second: Word) -> Outcome {
    let tell = |result: u32, node: Handle| {
        if device::toolkit_version() < 12_000 {
            first.array().offer([node]);
            return second.array().offer([result]);
        }
        let info: Array<Handle> = first.array();
        info.offer([Handle::DEFAULT, node, Handle::DEFAULT]);
        info.cast().offer([result]);
    };
    tell(Change::Other as u32, Handle::DEFAULT);
    let mut plan = Plan::of(&state().graphs, graph).map_err(|it| it.1)?;
    let exec = plan::exec(handle)?;
    let mut exec = lock(&exec);
    if let Err(mismatch) = inherit(&exec.plan, &mut plan) {
        tell(mismatch.change as u32, mismatch.node);
        return Err(Code::UPDATE_FAILURE.because(mismatch.cause));
    }
    exec.settle();
    exec.plan = plan;
    tell(0, Handle::DEFAULT);
    Ok(())
}

fn with_step(handle: Handle, node: Handle, change: impl FnOnce(&mut Step) -> Outcome) -> Outcome {
    let exec = plan::exec(handle)?;
    let missing = || Failure::invalid("the node is not of the graph that was instantiated");
    change(lock(&exec).plan.step(node).ok_or_else(missing)?)
}

pub fn node(handle: Handle, node: Handle, content: Content) -> Outcome {
    let inner = Plan::inside(&state().graphs, &content);
    state().graphs.discard(&content);
    with_step(handle, node, |step| {
        let mut new = Step {
            after: step.after.clone(),
            content: params::in_place_of(&step.content, content)?,
            site: step.site.clone(),
            inner: inner.map_err(|it| it.1)?,
            ..*step
        };
        inherit_step(step, &mut new).map_err(|it| Failure::invalid(it.cause))?;
        *step = new;
        Ok(())
    })
}

fn with_switch(handle: Handle, node: Handle, act: impl FnOnce(&mut bool) -> Outcome) -> Outcome {
    with_step(handle, node, |step| match step.content.kind() {
        Kind::Kernel | Kind::Memcpy | Kind::Memset => act(&mut step.is_enabled),
        kind => Err(Failure::invalid(format!("{kind} nodes cannot be disabled"))),
    })
}

pub fn enable(handle: Handle, node: Handle, is_enabled: u32) -> Outcome {
    with_switch(handle, node, |switch| {
        *switch = is_enabled != 0;
        Ok(())
    })
}

pub fn is_enabled(handle: Handle, node: Handle, out: Out<u32>) -> Outcome {
    with_switch(handle, node, |switch| out.set((*switch).into()))
}
