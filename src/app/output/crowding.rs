//! What to do when every GPU is full: wait, run on the CPU, or try all the same.

use std::time::Duration;

use super::{Command, Event, Output, Phase};
use crate::app::dialog::Choice;
use crate::app::scrollback::Scrollback;
use crate::app::{Context, Signal, Timer};
use crate::theme::Role;

const LOOK_AGAIN: Timer = Timer("waiting for a GPU");
const LOOK_EVERY: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crowding {
    #[default]
    Unmet,
    Asking,
    Waiting,
    Ignored,
}

impl Output {
    pub(super) fn meet_crowd(&mut self, holders: Vec<String>, cx: &mut Context) {
        match self.run.crowding {
            Crowding::Unmet => {
                self.run.crowding = Crowding::Asking;
                let question = holders.into_iter().fold(
                    Choice::new("No GPU has room for your program"),
                    Choice::text,
                );
                cx.ask(
                    question
                        .answer('w', "Wait for one", Event::Crowding(Crowding::Waiting))
                        .answer('c', "Run on the CPU", Command::RunOnCpu)
                        .answer('t', "Try anyway", Event::Crowding(Crowding::Ignored))
                        .on_cancel(Command::Stop),
                );
            }
            Crowding::Waiting => {
                self.scrollback = Scrollback::default();
                holders
                    .into_iter()
                    .for_each(|line| self.scrollback.remark(Role::Muted, line));
                let stop = cx.keymap.hint(Command::Stop);
                self.scrollback.remark(
                    Role::Warning,
                    format!("Waiting for a GPU with room. {stop} stops waiting."),
                );
                cx.after(LOOK_AGAIN, LOOK_EVERY, Signal::GpusWanted);
            }
            Crowding::Asking | Crowding::Ignored => {}
        }
    }

    pub(super) fn face_crowd(&mut self, answer: Crowding, cx: &mut Context) {
        if let Phase::Placing(_) = self.run.phase {
            self.run.crowding = answer;
            self.choose_place(cx);
        }
    }
}
