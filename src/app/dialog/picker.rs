//! Picks one of many items by typing a few of its letters.

use crossterm::event::KeyCode;
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::{Field, Outcome};
use crate::app::{Event, PaneInput};

const PAGE: isize = 10;

pub struct Item {
    pub label: String,
    /// Shown at the right, and not searched.
    pub detail: String,
    event: Option<Event>,
}

impl Item {
    pub fn new(
        label: impl Into<String>,
        detail: impl Into<String>,
        event: impl Into<Event>,
    ) -> Self {
        Self {
            label: label.into(),
            detail: detail.into(),
            event: Some(event.into()),
        }
    }
}

type Typed = Box<dyn Fn(&str) -> Event>;

pub struct Picker {
    pub title: String,
    pub query: Field,
    /// Shown when no item matches.
    pub empty: String,
    /// A position among the matches.
    pub selected: usize,
    on_cancel: Option<Box<Event>>,
    items: Vec<Item>,
    /// Indices of the matching items, best first.
    matches: Vec<usize>,
    typed: Option<Typed>,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        Self {
            title: title.into(),
            query: Field::default(),
            empty: "Nothing matches.".to_owned(),
            selected: 0,
            on_cancel: None,
            matches: (0..items.len()).collect(),
            items,
            typed: None,
        }
    }

    /// Lets Enter accept the typed text itself when no item matches. `hint` says so.
    pub fn or_typed<E: Into<Event>>(
        self,
        hint: impl Into<String>,
        accept: impl Fn(&str) -> E + 'static,
    ) -> Self {
        Self {
            empty: hint.into(),
            typed: Some(Box::new(move |text| accept(text).into())),
            ..self
        }
    }

    /// Replaces the items and keeps the query, for a list that arrives late.
    pub fn set_items(&mut self, items: Vec<Item>) {
        self.items = items;
        self.filter();
    }

    pub fn on_cancel(self, event: impl Into<Event>) -> Self {
        Self {
            on_cancel: Some(Box::new(event.into())),
            ..self
        }
    }

    pub fn matches(&self) -> impl ExactSizeIterator<Item = &Item> {
        self.matches.iter().map(|index| &self.items[*index])
    }

    /// Closes the picker on the match at `position`.
    pub(in crate::app) fn accept(&mut self, position: usize) -> Outcome {
        match (self.matches.get(position), &self.typed) {
            (Some(&index), _) => Outcome::Closed(self.items[index].event.take()),
            (None, Some(typed)) if !self.query.text().is_empty() => {
                Outcome::Closed(Some(typed(self.query.text())))
            }
            (None, _) => Outcome::Open,
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) -> Outcome {
        let selected = self.selected.saturating_add_signed(input.rows_moved(PAGE));
        self.selected = selected.min(self.matches.len().saturating_sub(1));
        match input {
            PaneInput::Key(key) if key.code == KeyCode::Esc => {
                return Outcome::Closed(self.on_cancel.take().map(|event| *event));
            }
            PaneInput::Key(key) if key.code == KeyCode::Enter => return self.accept(self.selected),
            PaneInput::Key(key) if self.query.key(*key) => self.filter(),
            PaneInput::Paste(text) => {
                self.query.paste(text);
                self.filter();
            }
            PaneInput::Key(_) | PaneInput::Mouse(_) => {}
        }
        Outcome::Open
    }

    fn filter(&mut self) {
        let pattern = Pattern::parse(
            self.query.text(),
            CaseMatching::Ignore,
            Normalization::Smart,
        );
        let mut config = Config::DEFAULT.match_paths();
        config.prefer_prefix = true;
        let (mut matcher, mut scratch) = (Matcher::new(config), Vec::new());
        let scored = self.items.iter().enumerate().filter_map(|(index, item)| {
            let score = pattern.score(Utf32Str::new(&item.label, &mut scratch), &mut matcher)?;
            // Of equal matches the shortest is the closest; with no query the order stands.
            let length = if score == 0 { 0 } else { item.label.len() };
            Some((std::cmp::Reverse(score), length, index))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable();
        self.matches = scored.into_iter().map(|(_, _, index)| index).collect();
        self.selected = 0;
    }
}
