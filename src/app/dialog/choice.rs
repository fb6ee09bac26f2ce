//! Shows some text, and takes one key for an answer.

use crossterm::event::KeyCode;

use super::Outcome;
use crate::app::{Event, PaneInput};
use crate::theme::Role;

const PAGE: isize = 10;

pub struct Answer {
    pub key: char,
    pub label: String,
    event: Option<Event>,
}

pub struct Paragraph {
    /// Stands in a column of its own, at the left.
    pub keys: Option<String>,
    pub role: Role,
    pub text: String,
}

pub struct Choice {
    pub title: String,
    /// Wrapped and scrolled by the view.
    pub body: Vec<Paragraph>,
    pub answers: Vec<Answer>,
    /// The first paragraph in view.
    pub top: usize,
    cancelled: Option<Event>,
}

impl Choice {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: Vec::new(),
            answers: Vec::new(),
            top: 0,
            cancelled: None,
        }
    }

    pub fn text(self, paragraph: impl Into<String>) -> Self {
        self.styled(Role::Text, paragraph)
    }

    pub fn styled(mut self, role: Role, paragraph: impl Into<String>) -> Self {
        self.body.push(Paragraph {
            keys: None,
            role,
            text: paragraph.into(),
        });
        self
    }

    /// A row of a table of keys.
    pub fn keyed(mut self, keys: String, does: &str) -> Self {
        self.body.push(Paragraph {
            keys: Some(keys),
            role: Role::Text,
            text: does.to_owned(),
        });
        self
    }

    pub fn answer(mut self, key: char, label: impl Into<String>, event: impl Into<Event>) -> Self {
        self.answers.push(Answer {
            key,
            label: label.into(),
            event: Some(event.into()),
        });
        self
    }

    /// An answer that means the same as Esc.
    pub fn dismiss(mut self, key: char, label: impl Into<String>) -> Self {
        self.answers.push(Answer {
            key,
            label: label.into(),
            event: None,
        });
        self
    }

    pub fn on_cancel(self, event: impl Into<Event>) -> Self {
        Self {
            cancelled: Some(event.into()),
            ..self
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) -> Outcome {
        self.input_with(input, self.body.len())
    }

    pub(super) fn input_with(&mut self, input: &PaneInput, paragraphs: usize) -> Outcome {
        if let PaneInput::Key(key) = input {
            let typed = key.typed().map(|letter| letter.to_ascii_lowercase());
            if let Some(answer) = self
                .answers
                .iter_mut()
                .find(|answer| Some(answer.key) == typed)
            {
                return Outcome::Closed(answer.event.take().or(self.cancelled.take()));
            }
            if key.code == KeyCode::Esc || key.code == KeyCode::Enter && self.answers.is_empty() {
                return Outcome::Closed(self.cancelled.take());
            }
        }
        let top = self.top.saturating_add_signed(input.rows_moved(PAGE));
        self.top = top.min(paragraphs.saturating_sub(1));
        Outcome::Open
    }
}
