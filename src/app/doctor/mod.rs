//! The Doctor pane: what `warpdeck doctor` prints, as it is found.

use std::path::PathBuf;

use super::commands::commands;
use super::{Context, Feature, Pane, PaneInput, Workspace};
use crate::doctor::Check;
use crate::host::Environment;

const PAGE: isize = 8;

commands! {
    Examine => "doctor", "Doctor: check the compiler, GPUs, cluster and terminal", Global, [], Palette;
    Again => "doctor_again", "Check again", In(Pane::Doctor), ["r"], Footer("Again", 70);
    Copy => "doctor_copy", "Copy the report", In(Pane::Doctor), ["ctrl+c"], Footer("Copy", 60);
    Close => "doctor_close", "Close the report", In(Pane::Doctor), ["esc"], Footer("Close", 80);
}

#[derive(Debug)]
pub enum Event {
    Checked(Check),
    Finished,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Examine(Environment, PathBuf),
}

#[derive(Default)]
pub struct Doctor {
    /// The worst first, so that a small pane shows what matters.
    pub checks: Vec<Check>,
    pub is_examining: bool,
    /// The first check in view.
    pub top: usize,
}

impl Feature for Doctor {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Examine | Command::Again => {
                cx.layout.focus(Pane::Doctor);
                if !self.is_examining {
                    *self = Self {
                        is_examining: true,
                        ..Self::default()
                    };
                    let effect = Effect::Examine(cx.login.environment.clone(), cx.folder.clone());
                    cx.effect(effect);
                }
            }
            Command::Copy => {
                cx.copy(
                    self.checks
                        .iter()
                        .map(|check| format!("{check}\n"))
                        .collect(),
                );
                cx.inform("Copied the report.");
            }
            Command::Close => cx.layout.hide(Pane::Doctor),
        }
    }

    fn enabled(&self, command: Command, _workspace: &Workspace) -> bool {
        !(self.is_examining && matches!(command, Command::Again | Command::Copy))
    }

    fn event(&mut self, event: Event, _cx: &mut Context) {
        match event {
            Event::Checked(check) => {
                self.checks.push(check);
                self.checks
                    .sort_by_key(|check| std::cmp::Reverse(check.health));
            }
            Event::Finished => self.is_examining = false,
        }
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, _cx: &mut Context) {
        let top = self.top.saturating_add_signed(input.rows_moved(PAGE));
        self.top = top.min(self.checks.len().saturating_sub(1));
    }
}
