//! Jumps to a line, a kernel or a bracket, and back.

use super::editing::with_document;
use super::{Command, Effect, Event};
use crate::app::dialog::{Dialog, Item, Picker, Prompt};
use crate::app::{Context, Workspace};
use crate::geometry::source::MAX_BYTES;
use crate::text::{Direction, Position, Selection};

const KERNEL_PICKER: &str = "Go to a kernel";

/// Reads `12` or `12:5`, which count from 1.
fn parse_place(text: &str) -> Option<Position> {
    let (line, column) = text.split_once(':').unwrap_or((text, "1"));
    let number = |text: &str| Some(text.trim().parse::<usize>().ok()?.saturating_sub(1));
    Some(Position::new(number(line)?, number(column)?))
}

pub(super) fn ask_for_line(workspace: &mut Workspace) {
    let lines = workspace
        .buffers
        .active()
        .map_or(0, |it| it.document.line_count());
    let accept = |text: &str| {
        let refusal =
            || "Type a line number, like 12, or a line and a column, like 12:5.".to_owned();
        parse_place(text).map(Event::GoTo).ok_or_else(refusal)
    };
    let hint = format!("A line from 1 to {lines}, or line:column");
    workspace.ask(Prompt::new("Go to a line", accept).with_hint(hint));
}

/// The picker opens before the source is read, so that keys typed ahead do not reach the text.
pub(super) fn ask_for_kernel(cx: &mut Context) {
    let Some(snapshot) = cx.buffers.active().map(|it| it.document.snapshot()) else {
        return;
    };
    if snapshot.text.len_bytes() > MAX_BYTES {
        let (limit, find) = (MAX_BYTES >> 20, cx.keymap.hint(Command::Find));
        return cx.warn(format!(
            "Kernels are listed only in files of up to {limit} MiB. Find __global__ with {find}."
        ));
    }
    let mut picker = Picker::new(KERNEL_PICKER, Vec::new());
    picker.empty = "Reading the file.".to_owned();
    cx.ask(picker);
    cx.effect(Effect::ListKernels(snapshot));
}

pub(super) fn offer_kernels(kernels: Vec<(String, usize)>, workspace: &mut Workspace) {
    if let Some(Dialog::Picker(picker)) = workspace.dialogs.front_mut()
        && picker.title == KERNEL_PICKER
    {
        picker.empty = match kernels.is_empty() {
            true => "This file defines no __global__ function.".to_owned(),
            false => "No kernel has such a name.".to_owned(),
        };
        let item = |(name, line)| {
            Item::new(
                name,
                format!("line {}", line + 1),
                Event::GoTo(Position::new(line, 0)),
            )
        };
        picker.set_items(kernels.into_iter().map(item).collect());
    }
}

pub(super) fn bracket(workspace: &mut Workspace) {
    let active = workspace.buffers.active();
    let Some([_, partner]) =
        active.and_then(|it| it.document.matching_brackets(it.selection().head))
    else {
        return workspace.inform("The cursor is not at a bracket that has a partner.");
    };
    workspace.buffers.mark_jump();
    with_document(workspace, |document, _| {
        document.select(Selection::caret(partner))
    });
}

pub(super) fn retrace(direction: Direction, workspace: &mut Workspace) {
    if !workspace.buffers.retrace(direction) {
        workspace.inform(match direction {
            Direction::Backward => "No jump led here.",
            Direction::Forward => "There is nothing further forward.",
        });
    }
}
