//! Questions that take over the keyboard until they are answered. An answer is an [`Event`].

mod choice;
mod field;
mod form;
mod menu;
mod pending;
mod picker;
mod prompt;

pub use choice::{Answer, Choice, Paragraph};
pub use field::Field;
pub use form::{Entry, Form};
pub use menu::Menu;
pub use pending::{PREVIEW_TIME, PendingDialogs};
pub use picker::{Item, Picker};
pub use prompt::Prompt;

use crate::app::{Event, PaneInput};

pub enum Dialog {
    Choice(Choice),
    /// The texts that the panes had to cut short. Only the view knows them, so it has no body.
    InFull(Choice),
    Form(Form),
    Menu(Menu),
    Picker(Picker),
    Prompt(Prompt),
}

/// What an input did to a dialog.
#[allow(clippy::large_enum_variant, reason = "it is returned once, not stored")]
pub(super) enum Outcome {
    Open,
    Closed(Option<Event>),
}

impl Dialog {
    pub fn title(&self) -> &str {
        match self {
            Self::Choice(choice) | Self::InFull(choice) => &choice.title,
            Self::Form(form) => &form.title,
            Self::Menu(menu) => &menu.shown.title,
            Self::Picker(picker) => &picker.title,
            Self::Prompt(prompt) => &prompt.title,
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) -> Outcome {
        match self {
            Self::Choice(choice) => choice.input(input),
            Self::InFull(choice) => choice.input_with(input, usize::MAX),
            Self::Form(form) => form.input(input),
            Self::Menu(menu) => menu.input(input),
            Self::Picker(picker) => picker.input(input),
            Self::Prompt(prompt) => prompt.input(input),
        }
    }
}

impl From<Choice> for Dialog {
    fn from(choice: Choice) -> Self {
        Self::Choice(choice)
    }
}

impl From<Form> for Dialog {
    fn from(form: Form) -> Self {
        Self::Form(form)
    }
}

impl From<Picker> for Dialog {
    fn from(picker: Picker) -> Self {
        Self::Picker(picker)
    }
}

impl From<Prompt> for Dialog {
    fn from(prompt: Prompt) -> Self {
        Self::Prompt(prompt)
    }
}
