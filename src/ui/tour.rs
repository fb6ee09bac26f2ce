//! The five lines that a first start shows.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::Canvas;
use crate::app::{Command, Workspace, output, problems, trace, workbench};
use crate::theme::Role;

pub(super) fn draw(workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let stops: [(Command, &str); 5] = [
        (
            output::Command::Run.into(),
            "runs your program, on a GPU or with none.",
        ),
        (
            problems::Command::Next.into(),
            "goes to an error. They show as you type.",
        ),
        (
            output::Command::Check.into(),
            "finds the races and bad accesses that a GPU hides.",
        ),
        (trace::Command::Trace.into(), "draws which thread did what."),
        (
            workbench::Command::Leader.into(),
            "opens the menu. New to CUDA? Choose Learn there.",
        ),
    ];
    let keys = stops.map(|(command, _)| workspace.keymap.hint(command));
    let width = keys.iter().map(String::len).max().unwrap_or(0) + 1;
    for (row, (key, (_, does))) in area
        .inner(Margin::new(1, 0))
        .rows()
        .zip(keys.iter().zip(stops))
    {
        let key = canvas.span(format!("{key:<width$}"), Role::Key);
        canvas.line(row, &[key, Span::raw(does)]);
    }
}
