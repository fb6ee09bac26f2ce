//! Shows the keys that may follow the leader, and takes one.

use crossterm::event::{KeyCode, KeyModifiers};

use super::Outcome;
use crate::app::commands::{Continuations, Next};
use crate::app::{Event, Key, PaneInput};

pub struct Menu {
    pub shown: Continuations,
    /// Why the last key did nothing.
    pub refusal: Option<String>,
    above: Vec<Continuations>,
}

impl Menu {
    pub fn new(shown: Continuations) -> Self {
        Self {
            shown,
            refusal: None,
            above: Vec::new(),
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) -> Outcome {
        let PaneInput::Key(key) = *input else {
            return Outcome::Open;
        };
        let find = |key: Key| self.shown.entries.iter().find(|entry| entry.key == key);
        // Ctrl is often still held from the leader.
        let bare = Key::new(key.code, key.modifiers - KeyModifiers::CONTROL);
        match find(key).or(find(bare)).cloned() {
            Some(entry) if !entry.is_enabled => {
                self.refusal = Some(format!("\"{}\" does nothing now", entry.label));
            }
            Some(entry) => match entry.next {
                Next::Command(command) => return Outcome::Closed(Some(Event::Command(command))),
                Next::More(below) => {
                    self.above.push(std::mem::replace(&mut self.shown, below));
                    self.refusal = None;
                }
            },
            None if key.code == KeyCode::Backspace && !self.above.is_empty() => {
                self.above.pop().into_iter().for_each(|up| self.shown = up);
                self.refusal = None;
            }
            None if key.typed().is_some() => self.refusal = Some(format!("There is no {key}")),
            None => return Outcome::Closed(None),
        }
        Outcome::Open
    }
}
