//! An instantiated graph: a copy of the nodes, in an order in which they can be given to streams.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use super::Array;
use crate::emulator::cudart::capturing::state;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::nodes::{Condition, Content, Graphs, UserObject, unknown};
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::work::Queue;
use crate::emulator::cudart::{device, runtime, streams};
use crate::emulator::streams::{Goal, Mark};
use crate::locks::lock;

const FREES_ON_LAUNCH: u64 = 1;
const KNOWN_FLAGS: u64 = 15;

pub struct Plan {
    pub steps: Vec<Step>,
    pub conditions: Vec<Condition>,
    objects: Vec<Arc<UserObject>>,
}

pub struct Step {
    /// The node that it was first made from.
    pub node: Handle,
    /// Earlier steps.
    pub after: Vec<usize>,
    pub content: Content,
    pub site: Arc<Stack>,
    /// One for each graph that its node owns.
    pub inner: Vec<Plan>,
    pub is_enabled: bool,
}

/// `cudaGraphExec_t`.
pub struct Exec {
    pub plan: Plan,
    flags: u64,
    /// The streams of its own that it has needed so far.
    pub branches: Vec<Queue>,
    /// The end of its latest launch, which the next waits for.
    pub end: Option<Arc<Mark>>,
}

/// Each with the graph that it was made from.
type Execs = BTreeMap<Handle, (Handle, Arc<Mutex<Exec>>)>;

static EXECS: Mutex<Execs> = Mutex::new(BTreeMap::new());

/// `cudaGraphInstantiateResult`.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Refusal {
    Other = 1,
    Structure,
    Unsupported,
    UnusedCondition = 5,
}

/// `starts` and all that they wait for, each after those that it waits for, or one that is on a cycle.
pub fn in_order<'a>(
    count: usize,
    starts: impl IntoIterator<Item = usize>,
    after: impl Fn(usize) -> &'a [usize],
) -> Result<Vec<usize>, usize> {
    let (mut order, mut is_seen, mut is_done) =
        (Vec::new(), vec![false; count], vec![false; count]);
    for start in starts {
        let mut path = Vec::new();
        if !std::mem::replace(&mut is_seen[start], true) {
            path.push((start, after(start).iter()));
        }
        while let Some((last, earlier)) = path.last_mut() {
            match earlier.next() {
                Some(&next) if is_done[next] => {}
                Some(&next) if is_seen[next] => return Err(next),
                Some(&next) => {
                    is_seen[next] = true;
                    path.push((next, after(next).iter()));
                }
                None => {
                    is_done[*last] = true;
                    order.push(*last);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}

impl Plan {
    pub fn of(graphs: &Graphs, graph: Handle) -> Result<Self, (Refusal, Failure)> {
        let graph = graphs.get(graph).map_err(|it| (Refusal::Other, it))?;
        let nodes = Vec::from_iter(&graph.nodes);
        let numbers: HashMap<_, _> = graph.nodes.keys().zip(0..).collect();
        let numbered = |after: &[Handle]| Vec::from_iter(after.iter().map(|it| numbers[it]));
        let after = Vec::from_iter(nodes.iter().map(|it| numbered(&it.1.after)));
        let order = in_order(nodes.len(), 0..nodes.len(), |it| &after[it]).map_err(|it| {
            let at = nodes[it].1.site.at();
            let cause = format!("its edges form a cycle, through the node made{at}");
            (Refusal::Structure, Failure::invalid(cause))
        })?;
        let places: HashMap<_, _> = order.iter().zip(0..).collect();
        let mut steps = Vec::new();
        for &number in &order {
            let (&handle, node) = nodes[number];
            steps.push(Step {
                node: handle,
                after: after[number].iter().map(|it| places[it]).collect(),
                content: node.content.clone(),
                site: Arc::clone(&node.site),
                inner: Self::inside(graphs, &node.content)?,
                is_enabled: true,
            });
        }
        Ok(Self {
            steps,
            conditions: graph.conditions.clone(),
            objects: graph.objects.iter().map(|it| Arc::clone(&it.1)).collect(),
        })
    }

    pub fn inside(graphs: &Graphs, content: &Content) -> Result<Vec<Self>, (Refusal, Failure)> {
        let inner = content.inner_graphs().iter();
        inner.map(|&it| Self::of(graphs, it)).collect()
    }

    /// Itself, and those inside it at any depth.
    pub fn all(&self) -> Vec<&Self> {
        let inner = self.steps.iter().flat_map(|it| &it.inner);
        [self]
            .into_iter()
            .chain(inner.flat_map(Self::all))
            .collect()
    }

    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.all().into_iter().flat_map(|it| &it.steps)
    }

    /// The steps that no other waits for.
    pub fn last_steps(&self) -> impl Iterator<Item = usize> + use<> {
        let mut is_last = vec![true; self.steps.len()];
        (self.steps.iter().flat_map(|it| &it.after)).for_each(|&it| is_last[it] = false);
        (0..is_last.len()).filter(move |&it| is_last[it])
    }

    pub fn step(&mut self, node: Handle) -> Option<&mut Step> {
        self.steps
            .iter_mut()
            .find_map(|step| match step.node == node {
                true => Some(step),
                false => step.inner.iter_mut().find_map(|it| it.step(node)),
            })
    }

    fn has_unused_condition(&self) -> bool {
        let is_used = |condition: &Condition| {
            (self.all_steps()).any(
                |it| matches!(&it.content, Content::Conditional(it) if it.condition == condition.address),
            )
        };
        !self.all().iter().flat_map(|it| &it.conditions).all(is_used)
    }
}

impl Exec {
    pub fn frees_on_launch(&self) -> bool {
        self.flags & FREES_ON_LAUNCH != 0
    }

    /// Call it before the plan goes: the program's objects must outlive the work that uses them.
    pub fn settle(&self) {
        if self.plan.all().iter().any(|it| !it.objects.is_empty()) {
            runtime().device.finish(&Goal::of(&self.end));
        }
    }
}

pub fn exec(handle: Handle) -> Result<Arc<Mutex<Exec>>, Failure> {
    let found = lock(&EXECS).get(&handle).map(|it| Arc::clone(&it.1));
    found.ok_or_else(|| unknown("instantiated graph"))
}

fn make(graph: Handle, flags: u64) -> Result<Handle, (Refusal, Failure)> {
    if flags & !KNOWN_FLAGS != 0 {
        let cause = format!("{:#x} is not one of its flags", flags & !KNOWN_FLAGS);
        return Err((Refusal::Other, Failure::invalid(cause)));
    }
    let (state, mut execs) = (state(), lock(&EXECS));
    let plan = Plan::of(&state.graphs, graph)?;
    let unique = state.graphs.unique_node(graph);
    if let Some(kind) = unique.filter(|_| execs.values().any(|it| it.0 == graph)) {
        let cause = format!("a graph with {kind} nodes can have only one instance at a time");
        return Err((Refusal::Unsupported, Code::NOT_SUPPORTED.because(cause)));
    }
    if plan.has_unused_condition() {
        let cause = "the graph has a conditional handle that no node uses";
        return Err((Refusal::UnusedCondition, Failure::invalid(cause)));
    }
    let exec = Exec {
        plan,
        flags,
        branches: Vec::new(),
        end: None,
    };
    let handle = Handle::issue();
    execs.insert(handle, (graph, Arc::new(Mutex::new(exec))));
    Ok(handle)
}

pub fn instantiate_with_flags(out: Out<Handle>, graph: Handle, flags: u64) -> Outcome {
    out.set(make(graph, flags).map_err(|it| it.1)?)
}

/// In CUDA 11 it takes a log in place of flags.
pub fn instantiate(out: Out<Handle>, graph: Handle, flags: u64) -> Outcome {
    let has_flags = device::toolkit_version() >= 12_000;
    instantiate_with_flags(out, graph, if has_flags { flags } else { 0 })
}

/// `cudaGraphInstantiateParams`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Params {
    flags: u64,
    stream: Handle,
    node: Handle,
    result: u32,
}

pub fn instantiate_with_params(out: Out<Handle>, graph: Handle, given: Array<Params>) -> Outcome {
    let params = given.first()?;
    streams::check(params.stream)?;
    let made = make(graph, params.flags);
    given.offer([Params {
        node: Handle::DEFAULT,
        result: made.as_ref().map_or_else(|it| it.0 as u32, |_| 0),
        ..params
    }]);
    out.set(made.map_err(|it| it.1)?)
}

pub fn flags(handle: Handle, out: Out<u64>) -> Outcome {
    out.set(lock(&*exec(handle)?).flags)
}

pub fn upload(handle: Handle, stream: Handle) -> Outcome {
    exec(handle).and(streams::check(stream))
}

/// Its launches go on.
pub fn destroy(handle: Handle) -> Outcome {
    let exec = exec(handle)?;
    lock(&EXECS).remove(&handle);
    let exec = lock(&exec);
    (exec.branches.iter()).for_each(|it| runtime().device.destroy_stream(it.id));
    exec.settle();
    Ok(())
}
