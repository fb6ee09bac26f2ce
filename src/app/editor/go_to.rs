//! Jumps to a line, a kernel or a bracket.

use super::Event;
use super::editing::with_document;
use crate::app::Workspace;
use crate::app::dialog::Prompt;
use crate::text::{Position, Selection};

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

pub(super) fn bracket(workspace: &mut Workspace) {
    let jumped = with_document(workspace, |document, _| {
        let [_, partner] = document.matching_brackets()?;
        document.select(Selection::caret(partner));
        Some(())
    });
    if jumped.flatten().is_none() {
        workspace.inform("The cursor is not at a bracket that has a partner.");
    }
}
