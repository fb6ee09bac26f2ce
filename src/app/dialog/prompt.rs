//! Asks for one line of text.

use crossterm::event::KeyCode;

use super::{Field, Outcome};
use crate::app::{Event, PaneInput};

type Accept = Box<dyn Fn(&str) -> Result<Event, String>>;

pub struct Prompt {
    pub title: String,
    /// A line under the field that says what is expected.
    pub hint: String,
    pub field: Field,
    /// Why the last answer was refused.
    pub refusal: Option<String>,
    accept: Accept,
}

impl Prompt {
    /// `accept` turns the answer into an event, or says what is wrong with it.
    pub fn new<E: Into<Event>>(
        title: impl Into<String>,
        accept: impl Fn(&str) -> Result<E, String> + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            hint: String::new(),
            field: Field::default(),
            refusal: None,
            accept: Box::new(move |text| accept(text).map(Into::into)),
        }
    }

    pub fn with_field(self, field: Field) -> Self {
        Self { field, ..self }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: hint.into(),
            ..self
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) -> Outcome {
        match input {
            PaneInput::Key(key) if key.code == KeyCode::Esc => return Outcome::Closed(None),
            PaneInput::Key(key) if key.code == KeyCode::Enter => {
                match (self.accept)(self.field.text()) {
                    Ok(event) => return Outcome::Closed(Some(event)),
                    Err(refusal) => self.refusal = Some(refusal),
                }
            }
            PaneInput::Key(key) => {
                self.field.key(*key);
                self.refusal = None;
            }
            PaneInput::Paste(text) => self.field.paste(text),
            PaneInput::Mouse(_) => {}
        }
        Outcome::Open
    }
}
