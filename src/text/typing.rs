//! Edits at the cursors: typing, new lines and deleting.
//!
//! The indentation that Enter makes is an offer. Blanks typed straight after it take its place,
//! and from then on the user indents, until a cursor moves.

use std::borrow::Cow;

use super::cursors::{Indenter, Margin, Pair};
use super::editing::Replacement;
use super::indent::Indent;
use super::levels::is_access_label;
use super::motion::is_word;
use super::{
    Document, Edit, EditKind, Editing, EditorSettings, Language, Motion, Selection, Wrap, brackets,
    lines,
};

/// How much of a line decides what follows it. This bounds the work for each of many cursors.
const LONGEST_CONTEXT: usize = 1000;

impl Document {
    /// The text between the start of its line and `offset`, without the middle of a huge line.
    fn line_before(&self, offset: usize) -> String {
        let (start, margin) = (self.line_at(offset).start, self.indentation_at(offset));
        match offset
            .checked_sub(LONGEST_CONTEXT)
            .filter(|&from| from > start + margin.len())
        {
            Some(from) => format!("{margin}_{}", self.text().slice(from..offset)),
            None => self.text().slice(start..offset).into(),
        }
    }

    /// The start of the line, if only blanks lie between it and `offset`.
    fn margin_start(&self, offset: usize) -> Option<usize> {
        let before = self.text().chars_at(offset).reversed();
        let start = offset - before.take_while(|c| matches!(c, ' ' | '\t')).count();
        (start == self.line_at(offset).start).then_some(start)
    }

    fn indentation_at(&self, offset: usize) -> String {
        let line = self.text().chars_at(self.line_at(offset).start);
        line.take_while(|c| matches!(c, ' ' | '\t')).collect()
    }

    /// That of the statement that opened the block around `offset`.
    fn block_indentation(&self, offset: usize) -> Option<String> {
        brackets::block_heading(self.text(), offset).map(|at| self.indentation_at(at))
    }

    fn line_above(&self, offset: usize) -> Cow<'_, str> {
        let above = self.position(offset).line.checked_sub(1);
        above.map(|line| self.line(line)).unwrap_or_default()
    }
}

impl Editing<'_> {
    fn indents(&self) -> bool {
        matches!(
            self.cursors.indenter,
            Indenter::Editor | Indenter::Aligned(_)
        )
    }

    /// Whether the user types their own indentation, and with Tab.
    pub fn is_typing_tabs(&self) -> bool {
        !self.indents() && Indent::shown_by(self) == Some(Indent::Tab)
    }

    /// Notes that so many keys came faster than anyone types, the last of them perhaps Tab. If they
    /// bring their own indentation they are a paste, and nothing is added to them from here on.
    pub fn suspect_paste(&mut self, keys: usize, is_tab: bool) {
        let head = self.selection().head;
        match self.cursors.margin {
            Margin::Tabbed(count) if !self.selections().are_many() => {
                let start = self.line_at(head).start;
                let margin = start..start + self.indentation_at(head).len();
                if head.saturating_sub(margin.end) + count <= keys {
                    self.change_and_follow(
                        vec![Edit::new(margin, "\t".repeat(count))],
                        EditKind::Typing,
                    );
                    self.cursors.margin = Margin::Typed;
                    self.begin_paste();
                }
            }
            Margin::Typed => self.begin_paste(),
            Margin::Offered if is_tab => self.begin_paste(),
            _ if self.cursors.indenter == Indenter::User => self.begin_paste(),
            _ => {}
        }
    }

    fn begin_paste(&mut self) {
        self.cursors.indenter = Indenter::Paste;
        self.drop_pairs(|_, _| true);
    }

    pub fn end_paste(&mut self) {
        if self.cursors.indenter == Indenter::Paste {
            (self.cursors.indenter, self.cursors.margin) = (Indenter::Editor, Margin::Old);
        }
    }

    /// Types a character. Undo takes typing back a word at a time.
    pub fn type_character(&mut self, typed: char, settings: &EditorSettings, language: Language) {
        let start = self.selection().range().start;
        let previous = self.text().chars_at(start).prev();
        if typed == ' ' && previous.is_some_and(|c| is_word(c) || c.is_ascii_punctuation()) {
            self.document.history.seal();
        }
        match (typed, self.cursors.margin) {
            (' ' | '\t', _) => return self.type_blank(&typed.to_string(), language),
            ('#', Margin::Offered) if language == Language::Cuda && self.indents() => {
                self.cursors.indenter = Indenter::Aligned(self.line_before(start));
                return self.replace_margins("#", Margin::Old);
            }
            (_, Margin::Offered) => self.cursors.margin = Margin::Old,
            _ => {}
        }
        let closes = settings.auto_close && self.cursors.indenter != Indenter::Paste;
        let closed_at = |it: &Selection| {
            self.pair_closed_by(typed, it.head)
                .filter(|_| it.is_empty())
        };
        let closed: Vec<_> = self.selections().all().iter().map(closed_at).collect();
        let gone: Vec<_> = closed.iter().flatten().map(|pair| pair.close).collect();
        self.cursors
            .pairs
            .retain(|pair| gone.binary_search(&pair.close).is_err());
        let (mut closed, mut opened) = (closed.into_iter(), Vec::new());
        self.replace_each(EditKind::Typing, |editing, selection| {
            let (head, is_bare, pair) = (
                selection.head,
                selection.is_empty(),
                closed.next().flatten(),
            );
            let opens = closes && is_bare && pair.is_none();
            let closer = opens
                .then(|| editing.closer_for(typed, head, language))
                .flatten();
            opened.push(closer.is_some());
            let mut edit = editing.character_edit(typed, selection, pair);
            edit.text.extend(closer);
            let after_cursor = usize::from(closer.is_some());
            Replacement { edit, after_cursor }
        });
        let cursors = &mut *self.cursors;
        let heads = cursors.selections.all().iter().map(|it| it.head);
        let new = heads
            .zip(opened)
            .filter(|&(head, opened)| opened && head > 0);
        cursors.pairs.extend(new.map(|(close, _)| Pair {
            open: close - 1,
            close,
        }));
        cursors.pairs.sort_by_key(|pair| pair.close);
    }

    /// A closer that begins a line lines up with what opened it, and so does `public:`.
    fn character_edit(&self, typed: char, selection: Selection, closed: Option<Pair>) -> Edit {
        let start = selection.range().start;
        let end = closed.map_or(selection.range().end, |pair| pair.close + 1);
        let lined_up = || match (typed, self.margin_start(start)) {
            ('}', Some(line)) => Some((line, self.block_indentation(start)?)),
            (')' | ']', Some(line)) => Some((line, self.indentation_at(closed?.open))),
            (':', None) => {
                let before = self.line_before(start);
                is_access_label(&format!("{before}:")).then_some(())?;
                let text = self.block_indentation(start)? + before.trim_start();
                Some((self.line_at(start).start, text))
            }
            _ => None,
        };
        let (start, mut text) = self
            .indents()
            .then(lined_up)
            .flatten()
            .unwrap_or((start, String::new()));
        text.push(typed);
        Edit::new(start..end, text)
    }

    fn type_blank(&mut self, blank: &str, language: Language) {
        let head = self.selection().range().start;
        if self.cursors.margin == Margin::Offered {
            let offered = self.line_before(head);
            if self.indents() && language.is_unfinished(&self.line_above(head)) {
                if self.cursors.indenter == Indenter::Editor {
                    self.cursors.indenter = Indenter::Aligned(offered);
                }
            } else if self.indents() && !offered.is_empty() {
                self.cursors.indenter = Indenter::User;
            }
            return self.replace_margins(blank, Margin::Typed);
        }
        if self.line_at(head).start == head {
            self.cursors.margin = Margin::Typed;
        }
        self.replace_each(EditKind::Typing, |_, it| {
            Edit::new(it.range(), blank).into()
        });
    }

    fn replace_margins(&mut self, text: &str, margin: Margin) {
        self.replace_each(EditKind::Typing, |editing, Selection { head, .. }| {
            Edit::new(editing.margin_start(head).unwrap_or(head)..head, text).into()
        });
        self.cursors.margin = margin;
    }

    /// Breaks the line and indents the new one: a level deeper, after an opening bracket.
    pub fn break_line(&mut self, settings: &EditorSettings, language: Language) {
        self.document.history.seal();
        self.drop_ended_pairs(language);
        let step = Indent::of(self, settings).step_from(0);
        self.replace_each(EditKind::Typing, |editing, it| {
            editing.line_break(it, &step, language)
        });
        let line = self.cursor().line.saturating_sub(1);
        if matches!(self.cursors.indenter, Indenter::Aligned(_)) && !self.line(line).ends_with(',')
        {
            self.cursors.indenter = Indenter::Editor;
        }
        self.cursors.margin = Margin::Offered;
    }

    fn line_break(&self, selection: Selection, step: &str, language: Language) -> Replacement {
        let (mut range, ending) = (selection.range(), self.line_ending().as_str());
        if self.cursors.indenter == Indenter::Paste {
            return Edit::new(range, ending).into();
        }
        let before = self.line_before(range.start);
        let (code, written) = (
            language.code_of(&before),
            before.trim_end_matches([' ', '\t']),
        );
        let margin = match &self.cursors.indenter {
            Indenter::Aligned(margin) if !before.ends_with(',') => margin,
            _ => lines::indentation(&before),
        };
        let after = self.text().chars_at(range.end);
        let rest = range.end + after.take_while(|c| matches!(c, ' ' | '\t')).count();
        let next = self.text().get_char(rest);
        let is_pending = self
            .cursors
            .pair_around(rest)
            .is_some_and(|it| it.close == rest);
        let splits = !is_pending && next.is_some_and(|c| !matches!(c, '\r' | '\n'));
        // Blanks that end a line stay if the user typed them there.
        if splits
            || written.is_empty() && matches!(self.cursors.margin, Margin::Old | Margin::Offered)
        {
            range.start -= before.len() - written.len();
        }
        // In the indentation, the line moves down whole.
        if !written.is_empty() {
            range.end = rest;
        }
        let mut text = ending.to_owned();
        // In a Makefile a tab would make the line a part of the recipe.
        if self.indents() && language != Language::Make {
            text += margin;
            text += if language.opens_level(code) { step } else { "" };
        }
        let cursor = text.len();
        let closer = code.chars().next_back().and_then(brackets::closer);
        if closer.is_some() && closer == next {
            text = format!("{text}{ending}{margin}");
        }
        Replacement {
            after_cursor: text.len() - cursor,
            edit: Edit::new(range, text),
        }
    }

    /// Indents the selected lines, or else types up to the next level.
    pub fn tab(&mut self, settings: &EditorSettings, language: Language) {
        if self.selections().all().iter().any(|it| !it.is_empty()) {
            return self.indent_lines(settings, language);
        }
        let indent = Indent::of(self, settings);
        let is_offered = self.cursors.margin == Margin::Offered;
        // Enter has already gone a level deeper there, so this Tab is the user's own indentation.
        let is_own = is_offered && language.opens_level(&self.line_above(self.selection().head));
        let takes_tabs = is_own && Indent::shown_by(self).is_none_or(|it| it == Indent::Tab);
        if takes_tabs || !self.indents() || language == Language::Make {
            return self.type_blank("\t", language);
        }
        let head = self.selection().head;
        self.cursors.margin = match (self.cursors.margin, self.margin_start(head)) {
            (_, Some(start)) if start == head => Margin::Tabbed(1),
            (Margin::Tabbed(count), Some(_)) => Margin::Tabbed(count + 1),
            (Margin::Offered, _) => Margin::Old,
            (margin, _) => margin,
        };
        self.replace_each(EditKind::Typing, |editing, it| {
            let cell = editing.cell(editing.position(it.head), settings.tab_width);
            Edit::new(it.range(), indent.step_from(cell)).into()
        });
    }

    /// Deletes each selection, or else as far as `motion` would go. In the indentation, a step
    /// left is a level, and between a new pair it takes both halves.
    pub fn delete(&mut self, motion: Motion, settings: &EditorSettings) {
        if self.selections().all().iter().any(|it| !it.is_empty()) {
            return self.insert("");
        }
        let mut indent = None;
        self.replace_each(EditKind::Deleting, |editing, Selection { head, .. }| {
            let margin = editing.margin_start(head).filter(|&start| start < head);
            let range = match (motion, editing.cursors.pair_around(head), margin) {
                (Motion::Left, Some(Pair { open, close }), _) if open + 1 == close => {
                    open..close + 1
                }
                (Motion::Left, _, Some(_)) => {
                    let indent = indent.get_or_insert_with(|| Indent::of(editing, settings));
                    head - indent.step_back(&editing.line_before(head), settings)..head
                }
                _ => {
                    let target = editing.target(head, motion, Wrap::off(settings.tab_width));
                    Selection::new(head, target).range()
                }
            };
            Edit::new(range, "").into()
        });
    }
}
