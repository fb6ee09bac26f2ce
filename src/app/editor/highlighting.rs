//! Loading grammars, and keeping the lines on screen highlighted.

use std::ops::Range;

use super::Effect;
use crate::app::Context;
use crate::text::{Document, Grammar, Highlighter, Language};

/// The grammar loads beside the first frame, which does not wait for it.
#[derive(Default)]
pub(super) enum Grammars {
    #[default]
    Unwanted,
    Loading,
    Ready(Box<Grammar>),
}

impl Grammars {
    /// Asks for what the active buffer needs.
    pub fn want(&mut self, cx: &mut Context) {
        if matches!(self, Self::Unwanted) && cx.buffers.active().is_some() {
            *self = Self::Loading;
            cx.effect(Effect::LoadGrammar);
        }
    }

    pub fn loaded(&mut self, grammar: Box<Grammar>) {
        *self = Self::Ready(grammar);
    }

    pub fn highlight(
        &self,
        highlighter: &mut Highlighter,
        document: &Document,
        language: Language,
        lines: Range<usize>,
    ) {
        match (self, language) {
            (Self::Ready(grammar), Language::Cuda) => highlighter.update(grammar, document, lines),
            _ => *highlighter = Highlighter::default(),
        }
    }
}
