//! Closing brackets and quotes that are typed for the user.
//!
//! Only those are typed over, and each is taken back if the text turns out not to close it.
//! That is why typing a whole program gives exactly that program.

use super::cursors::{Pair, closing};
use super::motion::is_word;
use super::{Document, Edit, EditKind, Editing, Language};
use crate::cxx::{Kind, lexemes};

/// How far back the start of a comment is looked for, in characters.
const REACH: usize = 4000;

fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'')
}

impl Document {
    fn is_in_comment_or_literal(&self, offset: usize, language: Language) -> bool {
        let line = self.line_at(offset).start;
        let from = match language {
            Language::Cuda => self.line_at(offset.saturating_sub(REACH)).start,
            _ => line,
        };
        let before = self
            .text()
            .slice(from.max(offset.saturating_sub(2 * REACH))..offset);
        // The lexer takes an apostrophe for a quote only if a second one follows.
        let (text, end) = (format!("{before} '"), before.len_bytes());
        let here = lexemes(text.as_bytes()).find(|it| it.span.end > end);
        here.is_some_and(|it| {
            it.span.start < end && matches!(it.kind, Kind::Comment | Kind::Literal)
        }) || language != Language::Cuda && text.contains(language.comment())
            || language == Language::Python && self.is_in_long_string(offset)
    }

    fn is_in_long_string(&self, offset: usize) -> bool {
        let before = self
            .text()
            .slice(offset.saturating_sub(16 * REACH)..offset)
            .to_string();
        ["\"\"\"", "'''"]
            .iter()
            .any(|quotes| before.matches(quotes).count() % 2 == 1)
    }

    fn is_escaped(&self, offset: usize) -> bool {
        let before = self.text().chars_at(offset).reversed();
        before.take_while(|&c| c == '\\').count() % 2 == 1
    }

    /// The name of the preprocessor directive on a line.
    fn directive(&self, line: usize) -> Option<String> {
        let line = self.line(line);
        let name = line.trim_start().strip_prefix('#')?.trim_start();
        Some(name.chars().take_while(char::is_ascii_lowercase).collect())
    }
}

impl Editing<'_> {
    /// What to type along with `opener` at `offset`.
    pub(super) fn closer_for(
        &self,
        opener: char,
        offset: usize,
        language: Language,
    ) -> Option<char> {
        // In prose a bracket is often left open, and nothing there tells when.
        let is_prose = matches!(language, Language::Markdown | Language::Other);
        let closer = closing(opener).filter(|_| !is_prose)?;
        let next = self.text().get_char(offset);
        let has_room = next.is_none_or(|c| c.is_whitespace() || ")]};,".contains(c));
        let previous = self.text().chars_at(offset).prev();
        let is_joined = is_quote(opener) && previous.is_some_and(|c| is_word(c) || c == opener);
        (has_room && !is_joined && !self.is_in_comment_or_literal(offset, language))
            .then_some(closer)
    }

    /// The pair that `typed` closes at `offset`, where only blanks lie before its closer.
    pub(super) fn pair_closed_by(&self, typed: char, offset: usize) -> Option<Pair> {
        let pair = self.cursors.pair_around(offset)?;
        let mut between = self.text().slice(offset..pair.close).chars();
        (self.text().char(pair.close) == typed
            && between.all(char::is_whitespace)
            && !(is_quote(typed) && self.is_escaped(offset)))
        .then_some(pair)
    }

    /// Before a line break, takes back the closers that the next lines will not have: a quote's,
    /// a macro's, and those of the other branch of an `#if`.
    pub(super) fn drop_ended_pairs(&mut self, language: Language) {
        let all = self.selections().all().iter();
        let ended: Vec<_> = all
            .filter(|_| language == Language::Cuda)
            .map(|it| self.ended_from(it.head)..it.head)
            .collect();
        self.drop_pairs(|document, pair| {
            let range = ended.get(ended.partition_point(|it| it.end <= pair.open));
            is_quote(document.text().char(pair.open))
                || range.is_some_and(|it| it.contains(&pair.open))
        });
    }

    /// The brackets opened between this offset and `head` end with the line.
    fn ended_from(&self, head: usize) -> usize {
        if self.cursors.pairs.is_empty() || self.is_escaped(head) {
            return head;
        }
        let line = self.position(head).line;
        let joined = (0..line)
            .rev()
            .take_while(|&above| self.line(above).ends_with('\\'));
        let first = joined.last().unwrap_or(line);
        let first = match self.directive(first).as_deref() {
            None => return head,
            Some("else" | "elif") => self.branch_start(first),
            Some(_) => first,
        };
        self.text().line_to_char(first)
    }

    /// The line of the `#if` that the `#else` on `line` belongs to.
    fn branch_start(&self, line: usize) -> usize {
        let mut depth = 1;
        let found = (0..line).rev().find(|&above| {
            match self.directive(above).as_deref() {
                Some("endif") => depth += 1,
                Some("if" | "ifdef" | "ifndef") => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        found.unwrap_or(line)
    }

    /// Deletes the chosen pairs' closers, each with the line break that was made for it.
    pub(super) fn drop_pairs(&mut self, chosen: impl Fn(&Document, Pair) -> bool) {
        let (dropped, kept): (Vec<_>, Vec<_>) = self
            .cursors
            .pairs
            .iter()
            .partition(|&&pair| chosen(self, pair));
        if dropped.is_empty() {
            return;
        }
        self.cursors.pairs = kept;
        let removal = |Pair { open, close }| {
            let before = self.text().chars_at(close).reversed();
            let blanks = before.take_while(|c| c.is_whitespace()).count();
            let cursor = self.selections().touching(open + 1, close).last();
            let start = (close - blanks).max(cursor.map_or(0, |it| it.range().end));
            Edit::new(start.min(close)..close + 1, "")
        };
        self.change_and_follow(dropped.into_iter().map(removal).collect(), EditKind::Typing);
    }
}
