//! What the pane says before and after the program's own output.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Command, Output};
use crate::app::Workspace;
use crate::compile::{Severity, explain_output, is_source};
use crate::run::{Ended, Instrument, Place, UserCommand};
use crate::theme::Role;
use crate::words::counted;

/// How much of the output's end is searched for a known error message.
const EXPLAINED_LINES: usize = 200;

impl Output {
    /// Names the program, unless its source is on screen.
    pub(super) fn name_program(&mut self, artifact: &Path, workspace: &Workspace) {
        // A launch says for itself which kernel it is of.
        if artifact.extension() == Some("launch".as_ref()) {
            return;
        }
        let buffers = &workspace.buffers;
        let source = (self.run.program.and_then(|id| buffers.get(id)))
            .filter(|buffer| is_source(&workspace.path_of(buffer)));
        let name = match source {
            Some(buffer) => buffer.name(),
            None => artifact
                .file_stem()
                .unwrap_or_default()
                .display()
                .to_string(),
        };
        let text = match buffers.active() {
            Some(shown) if source.is_some_and(|it| it.id == shown.id) => return,
            Some(shown) => format!(
                "This runs {name}, not {}, which is on screen.",
                shown.name()
            ),
            None => format!("This runs {name}."),
        };
        self.scrollback.introduce(Role::Info, text);
    }

    /// The same for a command.
    pub(super) fn name_command(&mut self, command: &UserCommand, workspace: &Workspace) {
        let shown = workspace.buffers.active().and_then(|it| it.path.as_deref());
        if shown.is_none() || shown != command.script() {
            (self.scrollback).introduce(Role::Info, format!("This runs {command}."));
        }
    }

    pub(super) fn explain(&mut self, ended: &Ended, workspace: &Workspace) {
        let report = &ended.observed.report;
        // A finding says more than a guess from the program's own words.
        if let Some(first) = report.findings.first() {
            let all = counted(report.findings.len(), "finding");
            let text = format!("✗ {all} in Problems. {}", first.text_with_line());
            return self.scrollback.remark(Role::Error, text);
        }
        let printed = ended.observed.printed.iter();
        if let errors @ 1.. = printed.filter(|it| it.severity == Severity::Error).count() {
            let text = format!("✗ {} in Problems.", counted(errors, "error"));
            self.scrollback.remark(Role::Error, text);
        }
        let lines = self.scrollback.transcript.lines().rev();
        let explanations: BTreeSet<_> = (lines.take(EXPLAINED_LINES))
            .filter_map(|line| explain_output(line.text))
            .collect();
        for explanation in explanations {
            self.scrollback
                .remark(Role::Info, format!("› {explanation}"));
        }
        let is_on_cpu = self.run.place.as_ref().is_some_and(Place::is_cpu);
        match self.run.instrument {
            Instrument::Checks if ended.is_whole() => self.scrollback.remark(
                Role::Success,
                "✓ This run had no race and no memory fault.".to_owned(),
            ),
            Instrument::Checks => self.scrollback.remark(
                Role::Warning,
                "▲ No verdict: the program was not checked to its end.".to_owned(),
            ),
            _ if is_on_cpu && ended.is_whole() && uses_shared_memory(workspace) => {
                let check = workspace.keymap.hint(Command::Check);
                let text = format!("{check} looks for races, such as a missing __syncthreads().");
                self.scrollback.remark(Role::Muted, text);
            }
            _ => {}
        }
    }
}

/// Going by the code on screen, and the headers that are open.
fn uses_shared_memory(workspace: &Workspace) -> bool {
    workspace.code().enumerate().any(|(place, buffer)| {
        (place == 0 || !is_source(&workspace.path_of(buffer)))
            && buffer.document.text().to_string().contains("__shared__")
    })
}
