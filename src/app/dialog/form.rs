//! Asks for several lines of text at once.

use crossterm::event::KeyCode;

use super::{Field, Outcome};
use crate::app::{Event, PaneInput};

type Accept = Box<dyn Fn(&[&str]) -> Result<Event, (usize, String)>>;
type Review = Box<dyn Fn(&[&str]) -> Vec<Option<String>>>;

pub struct Form {
    pub title: String,
    pub entries: Vec<Entry>,
    pub selected: usize,
    /// What Enter does.
    pub action: String,
    /// Why the selected entry was refused.
    pub refusal: Option<String>,
    accept: Accept,
    review: Review,
    cancel: Option<Box<Event>>,
}

pub struct Entry {
    pub label: String,
    /// Stands beside the label.
    pub detail: String,
    pub field: Field,
    /// What is expected, shown while it is selected.
    pub hint: String,
    /// What its text comes to.
    pub result: Option<String>,
}

impl Form {
    /// `accept` turns the answers into an event, or says which is wrong and why. `review` gives
    /// their results as they are typed.
    pub fn new(
        title: String,
        action: String,
        entries: Vec<Entry>,
        accept: impl Fn(&[&str]) -> Result<Event, (usize, String)> + 'static,
        review: impl Fn(&[&str]) -> Vec<Option<String>> + 'static,
    ) -> Self {
        let mut form = Self {
            title,
            entries,
            selected: 0,
            action,
            refusal: None,
            accept: Box::new(accept),
            review: Box::new(review),
            cancel: None,
        };
        form.select(0);
        form.update();
        form
    }

    pub fn on_cancel(self, event: impl Into<Event>) -> Self {
        let cancel = Some(Box::new(event.into()));
        Self { cancel, ..self }
    }

    fn texts(&self) -> Vec<&str> {
        self.entries.iter().map(|it| it.field.text()).collect()
    }

    /// Typing then replaces its text.
    pub fn select(&mut self, index: usize) {
        (self.selected, self.refusal) = (index % self.entries.len().max(1), None);
        if let Some(entry) = self.entries.get_mut(self.selected) {
            entry.field = Field::suggesting(entry.field.text());
        }
    }

    fn update(&mut self) {
        let results = (self.review)(&self.texts());
        for (entry, result) in self.entries.iter_mut().zip(results) {
            entry.result = result;
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) -> Outcome {
        let (count, selected) = (self.entries.len(), self.selected);
        match input {
            PaneInput::Key(key) => match key.code {
                KeyCode::Esc => return Outcome::Closed(self.cancel.take().map(|it| *it)),
                KeyCode::Enter => match (self.accept)(&self.texts()) {
                    Ok(event) => return Outcome::Closed(Some(event)),
                    Err((index, refusal)) => {
                        self.select(index);
                        self.refusal = Some(refusal);
                    }
                },
                KeyCode::Up | KeyCode::BackTab => self.select(selected + count - 1),
                KeyCode::Tab if !key.modifiers.is_empty() => self.select(selected + count - 1),
                KeyCode::Down | KeyCode::Tab => self.select(selected + 1),
                _ => {
                    self.entries[selected].field.key(*key);
                    self.refusal = None;
                }
            },
            PaneInput::Paste(text) => self.entries[selected].field.paste(text),
            PaneInput::Mouse(_) => {}
        }
        self.update();
        Outcome::Open
    }
}
