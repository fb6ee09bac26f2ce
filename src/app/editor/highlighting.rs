//! The grammars of the files that are open, and when a line is parsed with one.

use std::ops::Range;
use std::time::Duration;

use super::{Effect, Event};
use crate::app::{Context, Timer};
use crate::text::{Document, Grammar, Grammars, Highlighter, Language};

const TIMER: Timer = Timer("highlighting");
/// Just under the pause after which a whole frame is drawn, so that one frame serves both.
const REST: Duration = Duration::from_millis(110);

/// Parsing is a quarter of a key's echo, so within a word it waits for the word's end, or a rest.
#[derive(Default)]
pub(super) struct Highlighting {
    grammars: Grammars,
    may_guess: bool,
}

impl Highlighting {
    /// A grammar loads beside the first frame that shows its language, which does not wait for it.
    pub fn want(&mut self, cx: &mut Context) {
        let active = cx.buffers.active();
        let language = active.map(|buffer| Language::of(buffer.path.as_deref()));
        if let Some(language) = language.filter(|language| self.grammars.want(*language)) {
            cx.effect(Effect::LoadGrammar(language));
        }
    }

    pub fn loaded(&mut self, grammar: Box<Grammar>) {
        self.grammars.loaded(grammar);
    }

    pub fn letter_typed(&mut self, cx: &mut Context) {
        self.may_guess = true;
        cx.after(TIMER, REST, Event::Rested);
    }

    pub fn rest(&mut self) {
        self.may_guess = false;
    }

    pub fn update(
        &self,
        highlighter: &mut Highlighter,
        document: &Document,
        language: Language,
        lines: Range<usize>,
    ) {
        if !(self.may_guess && highlighter.guess(document, lines.clone())) {
            self.grammars
                .highlight(highlighter, document, language, lines);
        }
    }
}
