//! Typing to the program: what it is sent, what it has been given, and whether it waits for more.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyModifiers};

use super::{Effect, Event, Output};
use crate::app::{Context, PaneInput, Signal, Timer};

const LOOK: Timer = Timer("is the program reading");
/// Long enough for a program to get from its prompt to its read.
const LOOK_AFTER: Duration = Duration::from_millis(150);

const ERASE: char = '\x7f';
const ERASE_LINE: char = '\x15';
const END_OF_INPUT: char = '\x04';

impl Output {
    pub(super) fn type_in(&mut self, text: String, cx: &mut Context) {
        let given = &mut self.run.input;
        text.chars().for_each(|it| edit(given, it));
        if let Some(program) = self.run.program
            && text.contains(['\r', '\n', END_OF_INPUT])
        {
            cx.signal(Signal::RunInput(program, given.clone()));
            self.run.is_reading = false;
            look_soon(cx);
        }
        self.scrollback.follow();
        cx.effect(Effect::Type(text));
    }

    /// A job's program is on another machine, where it cannot be seen.
    pub(super) fn look(&self, cx: &mut Context) {
        if self.run.is_running() && self.run.job.is_none() {
            cx.effect(Effect::Look(self.run.id));
        }
    }
}

pub(super) fn look_soon(cx: &mut Context) {
    cx.after(LOOK, LOOK_AFTER, Event::LookDue);
}

/// Edits the last line as the pty does.
fn edit(input: &mut String, typed: char) {
    match typed {
        '\r' => input.push('\n'),
        ERASE if !input.ends_with('\n') => drop(input.pop()),
        ERASE_LINE => input.truncate(input.rfind('\n').map_or(0, |at| at + 1)),
        ERASE | END_OF_INPUT => {}
        other => input.push(other),
    }
}

/// What a terminal would send for a key. Arrows and the like scroll the pane instead.
pub(super) fn typed(input: &PaneInput) -> Option<String> {
    let key = match input {
        PaneInput::Key(key) => key,
        PaneInput::Paste(text) => return Some(text.replace("\r\n", "\n")),
        PaneInput::Mouse(_) => return None,
    };
    // Ctrl+S and Ctrl+Z would only freeze the program.
    let is_control = key.modifiers == KeyModifiers::CONTROL;
    let character = match key.code {
        KeyCode::Enter => '\r',
        KeyCode::Tab => '\t',
        KeyCode::Backspace => ERASE,
        KeyCode::Char('d') if is_control => END_OF_INPUT,
        KeyCode::Char('u') if is_control => ERASE_LINE,
        _ => key.typed()?,
    };
    Some(character.into())
}
