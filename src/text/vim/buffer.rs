//! The document as Vim sees it: lines without their endings, and no line after a final newline.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use super::{Engine, Failed, Outcome, Place, Request, line};
use crate::text::{Edit, EditKind, lines};

/// The most text that a count may make.
const LARGEST_REPEAT: usize = 16 << 20;

/// Where one step over the text led.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stepped {
    Within,
    ToLineEnd,
    ToOtherLine,
    Nowhere,
}

impl Engine<'_> {
    pub(super) fn line_count(&self) -> usize {
        let text = &self.text;
        let ends_in_newline = text.bytes_at(text.len_bytes()).prev() == Some(b'\n');
        text.len_lines() - usize::from(ends_in_newline)
    }

    pub(super) fn last_line(&self) -> usize {
        self.line_count() - 1
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.len_bytes() == 0
    }

    /// Empty past the last line.
    pub(super) fn line(&self, number: usize) -> Rc<str> {
        let mut cache = self.cache.borrow_mut();
        match &*cache {
            Some((cached, text)) if *cached == number => text.clone(),
            _ => {
                let text = Cow::from(self.text.slice(lines::content(&self.text, number)));
                cache.insert((number, text.into())).1.clone()
            }
        }
    }

    pub(super) fn lines(&self, lines: Range<usize>) -> Vec<String> {
        lines.map(|number| self.line(number).to_string()).collect()
    }

    pub(super) fn own_line(&self) -> Rc<str> {
        self.line(self.cursor.line)
    }

    /// Nothing, at the end of a line.
    pub(super) fn at(&self, place: Place) -> Option<char> {
        line::at(&self.line(place.line), place.byte)
    }

    pub(super) fn end_of(&self, line: usize) -> Place {
        Place::new(line, self.line(line).len())
    }

    pub(super) fn offset(&self, place: Place) -> usize {
        let text = self.line(place.line);
        let column = text[..text.floor_char_boundary(place.byte)].chars().count();
        lines::content(&self.text, place.line).start + column
    }

    pub(super) fn place(&self, offset: usize) -> Place {
        let text = &self.text;
        let offset = offset.min(text.len_chars());
        let line = text.char_to_line(offset);
        match line > self.last_line() {
            true => Place::new(self.last_line(), 0),
            false => Place::new(line, text.char_to_byte(offset) - text.line_to_byte(line)),
        }
    }

    /// The nearest place that is in the text, which may be a line's end.
    pub(super) fn within(&self, place: Place) -> Place {
        let line = place.line.min(self.last_line());
        Place::new(line, line::floor(&self.line(line), place.byte))
    }

    pub(super) fn cells(&self, place: Place) -> Range<usize> {
        line::cells(&self.line(place.line), place.byte, self.tab())
    }

    pub(super) fn tab(&self) -> usize {
        self.vim.options.tab_stop
    }

    /// The display width of a line's indentation.
    pub(super) fn indent(&self, number: usize) -> usize {
        self.indent_of(&self.line(number))
    }

    pub(super) fn indent_of(&self, text: &str) -> usize {
        line::width(&text[..line::margin(text)], self.tab())
    }

    /// Goes one character on. The end of a line counts as one.
    pub(super) fn step(&self, place: &mut Place) -> Stepped {
        let text = self.line(place.line);
        if place.byte < text.len() {
            place.byte = line::next(&text, place.byte);
            return match place.byte < text.len() {
                true => Stepped::Within,
                false => Stepped::ToLineEnd,
            };
        }
        if place.line >= self.last_line() {
            return Stepped::Nowhere;
        }
        *place = Place::new(place.line + 1, 0);
        Stepped::ToOtherLine
    }

    pub(super) fn step_back(&self, place: &mut Place) -> Stepped {
        if place.byte > 0 {
            place.byte = line::previous(&self.line(place.line), place.byte);
            return Stepped::Within;
        }
        if place.line == 0 {
            return Stepped::Nowhere;
        }
        *place = self.end_of(place.line - 1);
        Stepped::ToOtherLine
    }

    /// Goes one character on, passing the end of a line that has text.
    pub(super) fn advance(&self, place: &mut Place) -> Stepped {
        match self.step(place) {
            Stepped::ToLineEnd => self.step(place),
            stepped => stepped,
        }
    }

    pub(super) fn retreat(&self, place: &mut Place) -> Stepped {
        match self.step_back(place) {
            Stepped::ToOtherLine if place.byte > 0 => self.step_back(place),
            stepped => stepped,
        }
    }

    /// The text between two places, as lines.
    pub(super) fn between(&self, start: Place, end: Place) -> Vec<String> {
        let mut lines = self.lines(start.line..end.line + 1);
        if let Some(last) = lines.last_mut() {
            last.truncate(last.floor_char_boundary(end.byte));
        }
        if let Some(first) = lines.first_mut() {
            first.drain(..first.floor_char_boundary(start.byte));
        }
        lines
    }

    /// Replaces text, in which `\n` breaks a line, and returns the end of what it put there.
    /// The caller moves the marks.
    pub(super) fn splice(&mut self, range: Range<Place>, text: &str) -> Place {
        let (start, breaks) = (range.start, text.matches('\n').count());
        self.note_change(start.line..range.end.line + 1, breaks + 1, start.byte);
        self.end_last_line();
        self.edit(self.offset(start)..self.offset(range.end), text);
        match text.rsplit_once('\n') {
            Some((_, last)) => Place::new(start.line + breaks, last.len()),
            None => Place::new(start.line, start.byte + text.len()),
        }
    }

    pub(super) fn splice_line(&mut self, line: usize, bytes: Range<usize>, text: &str) -> Place {
        self.splice(
            Place::new(line, bytes.start)..Place::new(line, bytes.end),
            text,
        )
    }

    /// Changes only the part that differs, so that what points into the rest stays in place.
    pub(super) fn set_line(&mut self, number: usize, new: &str) {
        let old = self.line(number);
        let same = |(a, b): &(char, char)| a == b;
        let bytes = |(a, _): (char, char)| a.len_utf8();
        let heads = old.chars().zip(new.chars());
        let head: usize = heads.take_while(same).map(bytes).sum();
        let tails = old[head..].chars().rev().zip(new[head..].chars().rev());
        let tail: usize = tails.take_while(same).map(bytes).sum();
        self.splice_line(number, head..old.len() - tail, &new[head..new.len() - tail]);
    }

    pub(super) fn insert_lines(&mut self, before: usize, lines: &[String]) {
        if lines.is_empty() {
            return;
        }
        self.note_change(before..before, lines.len(), 0);
        self.end_last_line();
        let at = self.text.line_to_char(before);
        self.edit(at..at, &(lines.join("\n") + "\n"));
        self.move_marks(before..before, lines.len());
    }

    pub(super) fn delete_lines(&mut self, lines: Range<usize>) {
        if lines.is_empty() || self.is_empty() {
            return;
        }
        let left = usize::from(lines.len() == self.line_count());
        self.note_change(lines.clone(), left, 0);
        self.end_last_line();
        let text = &self.text;
        self.edit(
            text.line_to_char(lines.start)..text.line_to_char(lines.end),
            "",
        );
        self.move_marks(lines, 0);
    }

    /// Puts other lines in place of some. Marks keep their line numbers, where those remain.
    pub(super) fn replace_lines(&mut self, old: Range<usize>, new: &[String]) {
        self.keep_for_undo(old.clone());
        let common = old.len().min(new.len());
        for (number, text) in old.clone().zip(new) {
            self.set_line(number, text);
        }
        self.insert_lines(old.end, &new[common..]);
        self.delete_lines(old.start + common..old.end);
    }

    /// Vim ends every line that it writes.
    fn end_last_line(&mut self) {
        let text = &self.text;
        if text.len_lines() == self.line_count() {
            self.edit(text.len_chars()..text.len_chars(), "\n");
        }
    }

    fn edit(&mut self, range: Range<usize>, text: &str) {
        let text = text.replace('\n', self.document.line_ending().as_str());
        if self.text.slice(range.clone()) == text {
            return;
        }
        if range.start < self.unsent_end {
            self.send_edits();
        }
        let (gap, end) = (
            range.start - self.unsent_end,
            range.start + text.chars().count(),
        );
        self.text.remove(range.clone());
        self.text.insert(range.start, &text);
        self.cache.take();
        match self.unsent.last_mut() {
            Some(last) if gap == 0 => {
                last.range.end += range.len();
                last.text += &text;
            }
            last => {
                let start = last.map_or(0, |it| it.range.end) + gap;
                self.unsent
                    .push(Edit::new(start..start + range.len(), text));
            }
        }
        self.unsent_end = end;
    }

    /// Gives the document a run of edits as one change, since all that follows its text pays for each.
    pub(super) fn send_edits(&mut self) {
        let edits = std::mem::take(&mut self.unsent);
        let kind = match self.step_has_edits() {
            true => EditKind::Joined,
            false => EditKind::Single,
        };
        self.unsent_end = 0;
        if self.document.change(edits, kind) {
            self.note_edit();
        }
    }

    /// Takes the document's text again, after an undo.
    pub(super) fn reload(&mut self) {
        self.text = self.document.text().clone();
        self.cache.take();
    }

    /// Refuses a count that would make more text than anyone means to.
    pub(super) fn afford(&mut self, count: usize, bytes: usize) -> Outcome {
        match count > 1 && count.saturating_mul(bytes) > LARGEST_REPEAT {
            true => self.complain(format!("A count of {count} would make too much text.")),
            false => Ok(()),
        }
    }

    pub(super) fn complain<T>(&mut self, message: impl Into<String>) -> Outcome<T> {
        self.requests.push(Request::Complain(message.into()));
        Err(Failed)
    }

    pub(super) fn inform(&mut self, message: impl Into<String>) {
        self.requests.retain(|it| !matches!(it, Request::Inform(_)));
        self.requests.push(Request::Inform(message.into()));
    }
}
