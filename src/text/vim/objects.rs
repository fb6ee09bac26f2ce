//! Choosing a text object, and the quoted ones.

use super::command::{Object, ObjectKind};
use super::state::Reach;
use super::{Engine, Extent, Failed, Outcome, Place, ensure, line};

/// The quotes of one kind in a line.
#[derive(Clone, Copy)]
struct Quotes<'a> {
    text: &'a str,
    quote: u8,
}

impl Quotes<'_> {
    fn is_at(self, byte: usize) -> bool {
        self.text.as_bytes().get(byte) == Some(&self.quote)
    }

    fn opening_from(self, from: usize) -> Option<usize> {
        (from..self.text.len()).find(|&byte| self.is_at(byte))
    }

    fn closing_from(self, mut byte: usize) -> Option<usize> {
        while !self.is_at(byte) {
            byte += 1 + usize::from(*self.text.as_bytes().get(byte)? == b'\\');
        }
        Some(byte)
    }

    fn before(self, end: usize) -> Option<usize> {
        (0..end).rfind(|&byte| self.is_at(byte) && !line::is_escaped(self.text, byte))
    }

    fn string_from(self, from: usize) -> Option<(usize, usize)> {
        let open = self.opening_from(from)?;
        Some((open, self.closing_from(open + 1)?))
    }

    /// The string that has `byte` in it, counting from the start of the line.
    fn string_at(self, byte: usize) -> Option<(usize, usize)> {
        let mut strings = std::iter::successors(self.string_from(0), |(_, close)| {
            self.string_from(close + 1)
        });
        strings
            .find(|&(_, close)| byte <= close)
            .filter(|&(open, _)| open <= byte)
    }

    /// The string that a selection grows to, from a quote at its moving end.
    fn string_beyond(self, byte: usize, forward: bool) -> Option<(usize, usize)> {
        if forward {
            let open = self.opening_from(byte + 1)?;
            return Some(
                self.closing_from(open + 1)
                    .map_or((byte, open), |close| (open, close)),
            );
        }
        let close = self.before(byte)?;
        Some(
            self.before(close)
                .map_or((close, byte), |open| (open, close)),
        )
    }
}

impl Engine<'_> {
    /// Leaves the cursor on one end of the object, and returns the other. A selection takes it.
    pub(super) fn object(&mut self, object: Object, count: usize) -> Outcome<(Place, Reach)> {
        let around = object.around;
        let found = match object.kind {
            ObjectKind::Word(word) => self.word_object(word, around, count),
            ObjectKind::Sentence => self.sentence_object(around, count),
            ObjectKind::Paragraph => self.paragraph_object(around, count),
            ObjectKind::Brackets(open, close) => self.bracket_object((open, close), around, count),
            ObjectKind::Quotes(quote) => self.quote_object(quote, around, count),
        };
        if let Ok((start, _)) = found {
            self.set_anchor(start);
        }
        if self.vim.selected.is_none() && self.at(self.cursor).is_none() {
            self.cursor.byte = line::last(&self.own_line());
        }
        self.forget_goal();
        found
    }

    fn quote_object(&mut self, quote: u8, around: bool, count: usize) -> Outcome<(Place, Reach)> {
        let (text, Place { line, byte }) = (self.own_line(), self.cursor);
        let quotes = Quotes { text: &text, quote };
        let anchor = self.vim.selected.map_or(self.cursor, |it| it.anchor);
        ensure(anchor.line == line)?;
        let (is_empty, forward) = (anchor.byte == byte, anchor.byte < byte);
        let (low, high) = (anchor.byte.min(byte), anchor.byte.max(byte));
        let fills_string = !is_empty && low > 0 && quotes.is_at(low - 1) && quotes.is_at(high + 1);
        let holds_quote = !is_empty && (low..=high).any(|byte| quotes.is_at(byte));
        let string = match (is_empty, quotes.is_at(byte)) {
            (false, true) => quotes.string_beyond(byte, forward),
            (false, false) if forward => quotes
                .opening_from(byte)
                .and_then(|at| quotes.string_at(at)),
            (false, false) => quotes.string_at(quotes.before(byte).unwrap_or(0)),
            (true, true) => quotes.string_at(byte),
            (true, false) => quotes.string_from(quotes.before(byte).unwrap_or(0)),
        };
        let (mut start, mut close) = string.ok_or(Failed)?;
        if around {
            match line::margin(&text[close + 1..]) {
                0 => start = text[..start].trim_end_matches(line::BLANKS).len(),
                blanks => close += blanks,
            }
        }
        let takes_quotes = around || count > 1 || fills_string;
        start += usize::from(!takes_quotes);
        let end = close + usize::from(takes_quotes);
        if self.vim.selected.is_none() {
            let is_at_end = end == text.len();
            self.cursor.byte = if is_at_end { close } else { end };
            let reach = if is_at_end {
                Reach::Inclusive
            } else {
                Reach::Exclusive
            };
            return Ok((Place::new(line, start), reach));
        }
        let last = line::previous(&text, end);
        let is_free = |beside: Option<usize>| {
            !holds_quote && (fills_string || !beside.is_some_and(|byte| quotes.is_at(byte)))
        };
        let (anchor, cursor) = match is_empty || forward {
            true if is_empty || is_free(anchor.byte.checked_sub(1)) => (start, last),
            true => (anchor.byte, last),
            false if fills_string || is_free(Some(anchor.byte + 1)) => (last, start),
            false => (anchor.byte, start),
        };
        self.cursor.byte = cursor;
        if self
            .vim
            .selected
            .is_some_and(|it| it.extent == Extent::Lines)
        {
            self.set_extent(Extent::Characters);
        }
        Ok((Place::new(line, anchor), Reach::Inclusive))
    }
}
