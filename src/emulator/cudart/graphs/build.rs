//! Making and changing a graph, a node at a time.

use super::params::{self, AnyParams, Made};
use super::{Array, Word, memory, query, with_edge_data};
use crate::emulator::cudart::capturing::state;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Code, Failure, Outcome, known_flags};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::launch::{CLUSTER_SHAPE, COOPERATIVE, NodeParams};
use crate::emulator::cudart::nodes::{Condition, Conditional, Content, Control, Graph, Kind};
use crate::emulator::cudart::{device, unsupported};
use crate::emulator::memory::Kind as MemoryKind;

pub fn create(out: Out<Handle>, flags: u32) -> Outcome {
    known_flags(flags, 0)?;
    let graph = state().graphs.create(Graph::default());
    out.set(graph)
}

pub fn destroy(graph: Handle) -> Outcome {
    let mut state = state();
    if state.captures.iter().any(|it| it.graph == graph) {
        return Err(Code::ILLEGAL_STATE.because("the graph is still being captured"));
    }
    if state.graphs.get(graph)?.is_inner {
        return Err(Failure::invalid("a node of another graph owns that graph"));
    }
    state.graphs.destroy(graph);
    Ok(())
}

pub fn duplicate(out: Out<Handle>, graph: Handle) -> Outcome {
    let twin = state().graphs.duplicate(graph, false)?;
    out.set(twin)
}

pub fn add(out: Out<Handle>, graph: Handle, after: Vec<Handle>, content: Content) -> Outcome {
    let node = state().graphs.add(graph, after, content)?;
    out.set(node)
}

pub fn add_empty(out: Out<Handle>, graph: Handle, after: Array<Handle>, count: usize) -> Outcome {
    add(out, graph, after.read(count)?, Content::Empty)
}

pub fn add_any<const IS_LATER: bool>(
    out: Out<Handle>,
    graph: Handle,
    after: Array<Handle>,
    a: Word,
    b: Word,
    c: Word,
) -> Outcome {
    let [_, count, params] = with_edge_data::<IS_LATER, 3>([a, b, c]);
    let (after, params) = (after.read(count.0)?, AnyParams::from(params));
    let content = match params.kind()? {
        Kind::Allocate => memory::allocation(params.own())?,
        Kind::Free => memory::free(params.own().first()?)?,
        Kind::Conditional => conditional(params.own())?,
        Kind::Child if params.own::<[u32; 3]>().first()?[2] == MOVE => {
            let child = params.own().first()?;
            adopt(child, graph)?
        }
        _ => params::any(params)?,
    };
    add(out, graph, after, content)
}

/// `cudaGraphChildGraphOwnershipMove`.
const MOVE: u32 = 1;

fn adopt(child: Handle, parent: Handle) -> Made {
    let mut state = state();
    let is_taken = state.graphs.get(child)?.is_inner;
    if is_taken || state.graphs.holds(child, parent) {
        return Err(Failure::invalid("that graph cannot be moved into this one"));
    }
    state.graphs.get_mut(child)?.is_inner = true;
    Ok(Content::Child(child))
}

/// `cudaConditionalNodeParams`.
#[repr(C)]
#[derive(Clone, Copy)]
struct ConditionalParams {
    condition: u64,
    control: u32,
    bodies: u32,
    graphs: *const Handle,
}

/// Far more than a program writes out, and a bound on what a stray value allocates.
const MOST_CASES: u32 = 1 << 16;

fn conditional(given: Array<ConditionalParams>) -> Made {
    let params = given.first()?;
    let control = Control::from_repr(params.control);
    let control =
        control.ok_or_else(|| Failure::invalid("there is no such type of conditional"))?;
    let (name, most) = match control {
        Control::If => ("an if", 2),
        Control::While => ("a while", 1),
        Control::Switch => ("a switch", MOST_CASES),
    };
    if !(1..=most).contains(&params.bodies) {
        let cause = format!("{name} node cannot have {} graphs", params.bodies);
        return Err(Failure::invalid(cause));
    }
    if device::memory().span(params.condition, 4).is_err() {
        let cause = "its handle did not come from cudaGraphConditionalHandleCreate";
        return Err(Failure::invalid(cause));
    }
    let body = |_| {
        state().graphs.create(Graph {
            is_inner: true,
            ..Graph::default()
        })
    };
    let conditional = Conditional {
        condition: params.condition,
        control,
        bodies: (0..params.bodies).map(body).collect(),
    };
    let graphs = conditional.bodies.as_ptr();
    given.offer([ConditionalParams { graphs, ..params }]);
    Ok(Content::Conditional(conditional))
}

/// Its handle is the address of its value, which a kernel sets.
pub fn create_condition(out: Out<u64>, graph: Handle, default: u32, flags: u32) -> Outcome {
    let default = (known_flags(flags, 1)? == 1).then_some(default);
    state().graphs.get(graph)?;
    let value = device::memory().allocate(MemoryKind::Variable, 4);
    let address = value
        .map_err(|it| Code::OUT_OF_MEMORY.because(it.to_string()))?
        .address;
    (state().graphs.get_mut(graph)?.conditions).push(Condition { address, default });
    out.set(address)
}

pub fn set(node: Handle, content: Content) -> Outcome {
    let old = state().graphs.node(node)?.content.clone();
    let content = params::in_place_of(&old, content)?;
    let graphs = &mut state().graphs;
    graphs.node(node)?.content = content;
    graphs.discard(&old);
    Ok(())
}

pub fn set_attribute(node: Handle, id: u32, value: Array<[u32; 16]>) -> Outcome {
    let (request, value) = (query::kernel_request(node)?, value.first()?);
    match id {
        COOPERATIVE => {
            let content = params::kernel_of(&NodeParams::of(&request), value[0] != 0)?;
            state().graphs.node(node)?.content = content;
        }
        CLUSTER_SHAPE if value[..3].iter().any(|&it| it > 1) => {
            unsupported("thread block clusters")
        }
        _ => {} // Hints about caches and scheduling.
    }
    state().graphs.node(node)?.attributes.insert(id, value);
    Ok(())
}

pub fn copy_attributes(to: Handle, from: Handle) -> Outcome {
    query::kernel_request(from)?;
    let attributes = state().graphs.node(from)?.attributes.clone();
    (attributes.into_iter()).try_for_each(|(id, mut it)| set_attribute(to, id, Array(&raw mut it)))
}

fn check_removable(graph: &Graph) -> Outcome {
    match graph.nodes.values().any(|it| it.content.is_of_memory()) {
        true => Err(Code::NOT_SUPPORTED
            .because("nothing can be removed from a graph that allocates or frees memory")),
        false => Ok(()),
    }
}

pub fn destroy_node(node: Handle) -> Outcome {
    let graphs = &mut state().graphs;
    check_removable(graphs.get(graphs.home(node)?)?)?;
    graphs.remove(node)
}

pub fn change_edges<const IS_LATER: bool, const ADDS: bool>(
    graph: Handle,
    from: Array<Handle>,
    to: Array<Handle>,
    a: Word,
    b: Word,
) -> Outcome {
    let [_, count] = with_edge_data::<IS_LATER, 2>([a, b]);
    let (from, to, mut state) = (from.read(count.0)?, to.read(count.0)?, state());
    let graph = state.graphs.get_mut(graph)?;
    graph.check_members(&from).and(graph.check_members(&to))?;
    if !ADDS {
        check_removable(graph)?;
    }
    for (from, to) in from.iter().zip(&to) {
        let problem = match (ADDS, graph.nodes[to].after.contains(from)) {
            (true, _) if from == to => "a node cannot depend on itself",
            (true, true) => "the graph has that edge already",
            (false, false) => "the graph has no such edge",
            _ => continue,
        };
        return Err(Failure::invalid(problem));
    }
    for (from, to) in from.into_iter().zip(to) {
        graph.nodes.entry(to).and_modify(|node| {
            node.after.retain(|&it| it != from);
            node.after.extend(ADDS.then_some(from));
        });
    }
    Ok(())
}
