//! The five lines that a first start shows.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::Canvas;
use crate::app::{Command, Workspace, output, problems, shell, trace};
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
            shell::Command::Palette.into(),
            "finds any command. New to CUDA? Try \"learn\".",
        ),
    ];
    for (row, (command, does)) in area.inner(Margin::new(1, 0)).rows().zip(stops) {
        let key = canvas.span(format!("{:<7}", workspace.keymap.hint(command)), Role::Key);
        canvas.line(row, &[key, Span::raw(does)]);
    }
}
