//! Breakpoints are marks on their documents, so that they follow edits.

use crate::app::traced::{Code, cursor};
use crate::app::{BufferId, Context, Workspace};
use crate::emulator::debug::Breakpoint;
use crate::text::{Annotation, AnnotationKind, Layer};

const LAYER: Layer = Layer("breakpoints");
/// A mark's message is its condition, after this.
const IF: &str = "if ";

fn condition(mark: &Annotation) -> Option<&str> {
    mark.message.strip_prefix(IF)
}

fn replace(id: BufferId, line: usize, mark: Option<Annotation>, cx: &mut Context) {
    if let Some(document) = cx.buffers.get_mut(id).map(|it| &mut it.document) {
        let others = document.layer(LAYER).iter().filter(|it| it.line != line);
        let marks = others.cloned().chain(mark).collect();
        document.annotate(LAYER, document.revision(), marks);
    }
}

pub(super) fn set(id: BufferId, line: usize, condition: &str, cx: &mut Context) {
    let mut mark = Annotation::mark(line, AnnotationKind::Breakpoint);
    if !condition.trim().is_empty() {
        mark.message = format!("{IF}{}", condition.trim());
    }
    replace(id, line, Some(mark), cx);
}

/// At a line of the code on screen.
pub(super) fn toggle(line: usize, cx: &mut Context) {
    let Some(buffer) = cx.buffers.active().filter(|_| is_in_code(cx)) else {
        return;
    };
    match buffer
        .document
        .layer(LAYER)
        .iter()
        .any(|it| it.line == line)
    {
        true => replace(buffer.id, line, None, cx),
        false => set(buffer.id, line, "", cx),
    }
}

pub(super) fn is_in_code(workspace: &Workspace) -> bool {
    let first = workspace.code().next().map(|it| it.id);
    first.is_some() && first == workspace.buffers.active().map(|it| it.id)
}

pub(super) fn clear(cx: &mut Context) {
    for document in cx.buffers.iter_mut().map(|it| &mut it.document) {
        document.annotate(LAYER, document.revision(), Vec::new());
    }
}

pub(super) fn exist(workspace: &Workspace) -> bool {
    workspace
        .code()
        .any(|it| !it.document.layer(LAYER).is_empty())
}

pub(super) fn condition_at_cursor(workspace: &Workspace) -> Option<&str> {
    let (id, line) = cursor(workspace)?;
    let mut marks = workspace.buffers.get(id)?.document.layer(LAYER).iter();
    condition(marks.find(|it| it.line == line)?)
}

/// At their lines in the code that was traced.
pub(super) fn all(code: &Code, workspace: &Workspace) -> Vec<Breakpoint> {
    let of_buffers = workspace.code().flat_map(|buffer| {
        buffer.document.layer(LAYER).iter().filter_map(|mark| {
            Some(Breakpoint {
                at: code.line_at((buffer.id, mark.line), workspace)?,
                condition: condition(mark).map(str::to_owned),
            })
        })
    });
    of_buffers.collect()
}
