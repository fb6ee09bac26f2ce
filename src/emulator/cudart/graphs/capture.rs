//! Beginning and ending a stream's capture, and asking about it.

use std::collections::BTreeMap;
use std::thread;

use super::{Array, Word, with_edge_data};
use crate::emulator::cudart::capturing::{Capture, Mode, THREAD_MODE, state};
use crate::emulator::cudart::device;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Code, Failure, Outcome, known_flags};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::nodes::{Graph, Graphs};
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::streams::named_queue;

fn mode_of(number: u32) -> Result<Mode, Failure> {
    Mode::from_repr(number).ok_or_else(|| Failure::invalid(format!("{number} is no capture mode")))
}

fn not_captured() -> Failure {
    Code::ILLEGAL_STATE.because("the stream is not being captured")
}

pub fn begin(stream: Handle, mode: u32) -> Outcome {
    start(stream, None, &[], mode)
}

pub fn begin_in(
    stream: Handle,
    graph: Handle,
    after: Array<Handle>,
    _edge_data: Word,
    count: usize,
    mode: u32,
) -> Outcome {
    start(stream, Some(graph), &after.read(count)?, mode)
}

fn start(stream: Handle, graph: Option<Handle>, after: &[Handle], mode: u32) -> Outcome {
    let (queue, mode, mut state) = (named_queue(stream)?, mode_of(mode)?, state());
    if queue.is_legacy() {
        return Err(Code::CAPTURE_UNSUPPORTED
            .because("the default stream cannot be captured")
            .advising(Some(
                "Make a stream with cudaStreamCreate, and give it the work.",
            )));
    }
    if let Some(capture) = state.capture_of(queue) {
        let cause = format!(
            "the stream is in the capture that began{}",
            capture.began.at()
        );
        return Err(Code::ILLEGAL_STATE.because(cause));
    }
    if let Some(graph) = graph {
        state.graphs.get(graph)?.check_members(after)?;
    }
    let mut capture = Capture {
        id: Handle::issue(),
        graph: graph.unwrap_or_else(|| state.graphs.create(Graph::default())),
        owns_graph: graph.is_none(),
        mode,
        thread: thread::current().id(),
        began: Stack::here(),
        origin: queue.id,
        members: BTreeMap::new(),
        left: Vec::new(),
        spoiled: None,
    };
    capture.join(queue, after);
    state.begin(capture);
    Ok(())
}

pub fn end(stream: Handle, out: Out<Handle>) -> Outcome {
    let (queue, mut state) = (named_queue(stream)?, state());
    out.offer(Handle::DEFAULT);
    let capture = state.capture_of(queue).ok_or_else(not_captured)?;
    if capture.origin != queue.id {
        let cause = "it must be given the stream that began the capture";
        return Err(capture.spoil(Code::CAPTURE_UNMATCHED, cause));
    }
    let is_own = capture.mode == Mode::Relaxed || capture.thread == thread::current().id();
    let place = state.captures.iter().position(|it| it.origin == queue.id);
    let capture = state.captures.remove(place.ok_or_else(not_captured)?);
    let ended = match is_own {
        true => (capture.check()).and_then(|()| check_joined(&capture, &state.graphs)),
        false => Err(Code::CAPTURE_WRONG_THREAD.because("another thread began the capture")),
    };
    match ended {
        Ok(()) => out.offer(capture.graph),
        Err(_) if capture.owns_graph => state.graphs.destroy(capture.graph),
        Err(_) => {}
    }
    ended
}

fn check_joined(capture: &Capture, graphs: &Graphs) -> Outcome {
    let (graph, origin) = (
        graphs.get(capture.graph)?,
        &capture.members[&capture.origin],
    );
    let joined = graph.before(&origin.after);
    for member in capture.members.values().chain(&capture.left) {
        let loose = member.after.iter().filter(|it| !joined.contains(it));
        if let Some(node) = loose.filter_map(|it| graph.nodes.get(it)).next_back() {
            let (fork, origin, at) = (member.queue, origin.queue, node.site.at());
            return Err(Code::CAPTURE_UNJOINED
                .because(format!("{origin} does not wait for the work{at} in {fork}"))
                .advising(Some(format!(
                    "Record an event in {fork} after that work, and have {origin} wait for it."
                ))));
        }
    }
    Ok(())
}

pub fn status(stream: Handle, status: Out<u32>) -> Outcome {
    let none = Word(0);
    info::<true>(
        stream,
        status,
        none.array(),
        none.array(),
        none.array(),
        none,
        none,
    )
}

/// CUDA 11 has it with a status and an id alone.
pub fn plain_info(
    stream: Handle,
    status: Out<u32>,
    id: Array<Handle>,
    graph: Array<Handle>,
    after: Array<*const Handle>,
    a: Word,
    b: Word,
) -> Outcome {
    let none = Word(0);
    match device::toolkit_version() {
        ..12_000 => info::<true>(stream, status, id, none.array(), none.array(), none, none),
        _ => info::<false>(stream, status, id, graph, after, a, b),
    }
}

pub fn info<const IS_LATER: bool>(
    stream: Handle,
    status: Out<u32>,
    id: Array<Handle>,
    graph: Array<Handle>,
    after: Array<*const Handle>,
    a: Word,
    b: Word,
) -> Outcome {
    let [data, count] = with_edge_data::<IS_LATER, 2>([a, b]);
    let (queue, mut state) = (named_queue(stream)?, state());
    if state.capture_behind(queue).is_some() {
        let cause = "the default stream cannot be used while a blocking stream is being captured";
        return Err(Code::CAPTURE_IMPLICIT.because(cause));
    }
    let Some(capture) = state.capture_of(queue) else {
        return status.set(0);
    };
    id.offer([capture.id]);
    graph.offer([capture.graph]);
    if let Some(member) = capture.members.get_mut(&queue.id) {
        member.edge_data.resize(member.after.len(), 0);
        after.offer([member.after.as_ptr()]);
        data.array().offer([member.edge_data.as_ptr()]);
        count.array().offer([member.after.len()]);
    }
    status.set(1 + u32::from(capture.spoiled.is_some()))
}

pub fn set_dependencies<const IS_LATER: bool>(
    stream: Handle,
    after: Array<Handle>,
    a: Word,
    b: Word,
    c: Word,
) -> Outcome {
    let [_, count, flags] = with_edge_data::<IS_LATER, 3>([a, b, c]);
    let replaces = known_flags(flags.0 as u32, 1)? == 1;
    let (queue, after, mut state) = (named_queue(stream)?, after.read(count.0)?, state());
    let graph = state.capture_of(queue).ok_or_else(not_captured)?.graph;
    state.graphs.get(graph)?.check_members(&after)?;
    let capture = state.capture_of(queue).ok_or_else(not_captured)?;
    capture.check()?;
    if replaces {
        capture.members.remove(&queue.id);
    }
    capture.join(queue, &after);
    Ok(())
}

pub fn exchange_mode(mode: Array<u32>) -> Outcome {
    mode.offer([THREAD_MODE.replace(mode_of(mode.first()?)?) as u32]);
    Ok(())
}
