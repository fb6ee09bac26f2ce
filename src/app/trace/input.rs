//! The traced program's standard input: what was typed to its last run, or given in the pane.

use super::{Command, InputUse, Phase, Run, Trace};
use crate::app::{BufferId, Context, Notice, Origin, Signal, Workspace};
use crate::theme::Role;

/// In characters.
const SHOWN_INPUT: usize = 20;

impl Run {
    /// A word on the program's input, if it read any.
    pub fn input_remark(&self, workspace: &Workspace) -> Option<Notice> {
        let Phase::Over(outcome) = &self.phase else {
            return None;
        };
        let key = workspace.keymap.hint(Command::Input);
        let (role, text) = match &outcome.fed {
            InputUse::Unasked => return None,
            InputUse::Nothing => (
                Role::Warning,
                format!("The program read input and got none. In Trace, {key} gives it some."),
            ),
            InputUse::With(input) => {
                let mut shown = input.split_whitespace().collect::<Vec<_>>().join(" ");
                if let Some((end, _)) = shown.char_indices().nth(SHOWN_INPUT) {
                    shown.replace_range(end.., "…");
                }
                (
                    Role::Muted,
                    format!("Its input was \"{shown}\". {key} changes that."),
                )
            }
        };
        Some(Notice { role, text })
    }
}

impl Trace {
    /// What was last typed to the program on screen.
    pub(super) fn typed_input(&self, workspace: &Workspace) -> &str {
        let program = workspace.code().next().map(|buffer| buffer.id);
        let own = self.input.as_ref().filter(|(id, _)| Some(*id) == program);
        own.map_or("", |(_, input)| input)
    }

    /// What a trace found for want of input no longer holds.
    pub(super) fn note_input(&mut self, program: BufferId, input: String, cx: &mut Context) {
        self.input = Some((program, input));
        if matches!(&self.run.phase, Phase::Over(outcome) if outcome.fed == InputUse::Nothing) {
            cx.signal(Signal::Found(Origin::Trace, Vec::new()));
        }
    }
}
