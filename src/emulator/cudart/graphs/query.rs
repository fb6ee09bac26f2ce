//! What a program can ask of a graph and its nodes.

use std::collections::HashMap;
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::memory::AllocationParams;
use super::{Array, Word, with_edge_data};
use crate::emulator::cudart::capturing::state;
use crate::emulator::cudart::entry::{Out, required};
use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::job::{CopyParams, FillParams, HostParams, KernelRequest, Request};
use crate::emulator::cudart::launch::{COOPERATIVE, NodeParams};
use crate::emulator::cudart::nodes::{Content, Graphs, Kind};
use crate::emulator::cudart::unsupported;

pub fn nodes(graph: Handle, out: Array<Handle>, count: Array<usize>) -> Outcome {
    let nodes = Vec::from_iter(state().graphs.get(graph)?.nodes.keys().copied());
    out.list(&nodes, count)
}

pub fn roots(graph: Handle, out: Array<Handle>, count: Array<usize>) -> Outcome {
    let state = state();
    let nodes = state.graphs.get(graph)?.nodes.iter();
    let roots = nodes.filter_map(|(&handle, it)| it.after.is_empty().then_some(handle));
    out.list(&Vec::from_iter(roots), count)
}

fn list_ends<const IS_LATER: bool>(
    out: Array<Handle>,
    ends: &[Handle],
    last: [Word; 2],
) -> Outcome {
    let [data, count] = with_edge_data::<IS_LATER, 2>(last);
    out.list(ends, count.array())?;
    (data.array()).offer(vec![0u64; count.array().first()?]);
    Ok(())
}

pub fn edges<const IS_LATER: bool>(
    graph: Handle,
    from: Array<Handle>,
    to: Array<Handle>,
    a: Word,
    b: Word,
) -> Outcome {
    let (starts, ends): (Vec<_>, Vec<_>) = state().graphs.get(graph)?.edges().unzip();
    let [_, count] = with_edge_data::<IS_LATER, 2>([a, b]);
    from.list(&starts, Array(&mut count.array().first()?))?;
    list_ends::<IS_LATER>(to, &ends, [a, b])
}

pub fn dependencies<const IS_LATER: bool>(
    node: Handle,
    out: Array<Handle>,
    a: Word,
    b: Word,
) -> Outcome {
    let after = state().graphs.node(node)?.after.clone();
    list_ends::<IS_LATER>(out, &after, [a, b])
}

pub fn dependents<const IS_LATER: bool>(
    node: Handle,
    out: Array<Handle>,
    a: Word,
    b: Word,
) -> Outcome {
    let state = state();
    let edges = state.graphs.get(state.graphs.home(node)?)?.edges();
    let later = Vec::from_iter(edges.filter_map(|(from, to)| (from == node).then_some(to)));
    drop(state);
    list_ends::<IS_LATER>(out, &later, [a, b])
}

pub fn twin(out: Out<Handle>, original: Handle, clone: Handle) -> Outcome {
    let state = state();
    let found = (state.graphs.get(clone)?.nodes.iter()).find(|it| it.1.original == Some(original));
    let missing = || Failure::invalid("that graph has no clone of the node");
    out.set(*found.ok_or_else(missing)?.0)
}

pub fn kind(node: Handle, out: Out<Kind>) -> Outcome {
    out.set(state().graphs.node(node)?.content.kind())
}

fn part<T>(
    node: Handle,
    kind: Kind,
    get: impl FnOnce(&Content) -> Option<T>,
) -> Result<T, Failure> {
    let content = state().graphs.node(node)?.content.clone();
    get(&content).ok_or_else(|| match content.kind() {
        own if own == kind => unsupported("the parameters of a node that a library made"),
        own => Failure::invalid(format!("the node's type is {own}, and not {kind}")),
    })
}

macro_rules! getters {
    ($($name:ident: $kind:ident $pattern:pat $(if let $inner:pat = $of:expr)? => $value:expr, $type:ty;)*) => {$(
        pub fn $name(node: Handle, out: Out<$type>) -> Outcome {
            out.set(part(node, Kind::$kind, |content| match content {
                $pattern $(if let $inner = $of)? => Some($value),
                _ => None,
            })?)
        }
    )*};
}

getters! {
    volume: Memcpy Content::Job(job) if let Request::Copy(it) = job.request => it, CopyParams;
    fill: Memset Content::Job(job) if let Request::Fill(it) = job.request => it, FillParams;
    host: Host Content::Job(job) if let Request::Host(it) = job.request => it, HostParams;
    child: Child Content::Child(graph) => *graph, Handle;
    record: Record Content::Record(event) => *event, Handle;
    wait: Wait Content::Wait(event) => *event, Handle;
    allocation: Allocate Content::Allocate(it) => AllocationParams::of(it), AllocationParams;
    free: Free Content::Free(address) => *address, u64;
}

pub fn kernel_request(node: Handle) -> Result<Arc<KernelRequest>, Failure> {
    part(node, Kind::Kernel, |content| match content {
        Content::Job(job) if let Request::Kernel(it) = &job.request => Some(Arc::clone(it)),
        _ => None,
    })
}

/// Its arguments stay where they are until the node is changed.
pub fn kernel(node: Handle, out: Out<NodeParams>) -> Outcome {
    out.set(NodeParams::of(&*kernel_request(node)?))
}

pub fn attribute(node: Handle, id: u32, out: Out<[u32; 16]>) -> Outcome {
    let request = kernel_request(node)?;
    let stored = state().graphs.node(node)?.attributes.get(&id).copied();
    let mut value = stored.unwrap_or_default();
    if id == COOPERATIVE {
        value[0] = request.is_cooperative.into();
    }
    out.set(value)
}

/// In Graphviz's language. Each node has its line, whatever the flags ask for.
pub fn print(graph: Handle, path: Option<&c_char>) -> Outcome {
    // SAFETY: the program passes a C string.
    let path = OsStr::from_bytes(unsafe { CStr::from_ptr(required(path)?) }.to_bytes());
    let mut text = String::from("digraph cuda {\n");
    draw(&state().graphs, graph, "n", &mut text)?;
    std::fs::write(path, text + "}\n").map_err(|error| {
        Code::OPERATING_SYSTEM.because(format!("{} cannot be written: {error}", path.display()))
    })
}

fn draw(graphs: &Graphs, graph: Handle, prefix: &str, text: &mut String) -> Outcome {
    let graph = graphs.get(graph)?;
    let numbers: HashMap<_, _> = graph.nodes.keys().zip(1..).collect();
    for (handle, node) in &graph.nodes {
        let name = format!("{prefix}{}", numbers[handle]);
        let title = match &node.content {
            Content::Job(job) => job.work.operation.to_string(),
            other => other.kind().to_string(),
        };
        let line = node.site.line().map(|it| format!("\n{it}"));
        *text += &format!("{name} [label={:?}];\n", title + &line.unwrap_or_default());
        for from in &node.after {
            *text += &format!("{prefix}{} -> {name};\n", numbers[from]);
        }
        for (index, &inner) in node.content.inner_graphs().iter().enumerate() {
            let label = format!("graph {index} of {}{}", node.content.kind(), node.site.at());
            *text += &format!("subgraph cluster_{name}_{index} {{\nlabel={label:?};\n");
            draw(graphs, inner, &format!("{name}_{index}_"), text)?;
            *text += "}\n";
        }
    }
    Ok(())
}
