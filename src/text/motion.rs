//! Moving the cursors and growing the selections.

use std::num::NonZeroU8;
use std::ops::Range;

use super::{Document, Editing, Glyphs, Position, Selection, Selections, Wrap, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Down the screen, or up if negative, towards the goal column.
    Rows(isize),
    /// To the first character that is not blank, and from there to the margin.
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
}

/// What a motion does with the other end of the selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Follows,
    Stays,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Blank,
    Word,
    Punctuation,
    LineBreak,
}

pub fn is_word(c: char) -> bool {
    use unicode_width::UnicodeWidthChar;
    let combining = c.width() == Some(0);
    c.is_alphanumeric() || c == '_' || combining
}

fn class(c: char) -> Class {
    match c {
        '\r' | '\n' => Class::LineBreak,
        _ if c.is_whitespace() => Class::Blank,
        _ if is_word(c) => Class::Word,
        _ => Class::Punctuation,
    }
}

/// How many characters a word move passes: blanks and then a run of one class, within the line.
fn word_length(characters: impl Iterator<Item = char>) -> usize {
    let mut run = Class::Blank;
    let continues = |&class: &Class| {
        if run == Class::Blank {
            run = class;
        }
        class == run && class != Class::LineBreak
    };
    characters.map(class).take_while(continues).count()
}

impl Editing<'_> {
    pub fn move_cursor(&mut self, motion: Motion, anchor: Anchor, wrap: Wrap) {
        let mut goals = Vec::new();
        let moved = self
            .selections()
            .all()
            .iter()
            .enumerate()
            .map(|(index, selection)| {
                let collapses = anchor == Anchor::Follows && !selection.is_empty();
                let head = match motion {
                    Motion::Left if collapses => selection.range().start,
                    Motion::Right if collapses => selection.range().end,
                    Motion::Rows(count) => {
                        let goal = self.goal(index, wrap);
                        goals.push(goal);
                        self.rows_away(selection.head, count, goal, wrap)
                    }
                    _ => self.target(selection.head, motion, wrap),
                };
                match anchor {
                    Anchor::Follows => Selection::caret(head),
                    Anchor::Stays => Selection::new(selection.anchor, head),
                }
            });
        self.select(Selections::new(
            moved.collect(),
            self.selections().primary_index(),
        ));
        if goals.len() == self.selections().all().len() {
            self.cursors.goals = goals;
        }
    }

    /// The screen column that a selection's vertical moves aim for.
    pub(super) fn goal(&self, index: usize, wrap: Wrap) -> usize {
        let here = || self.screen_column(self.selections().all()[index].head, wrap);
        self.cursors.goals.get(index).copied().unwrap_or_else(here)
    }
}

impl Document {
    /// The offset to which a motion takes a cursor at `head`.
    pub(super) fn target(&self, head: usize, motion: Motion, wrap: Wrap) -> usize {
        let (text, line) = (self.text(), self.position(head).line);
        let left = || lines::previous_boundary(text, head);
        let right = || lines::next_boundary(text, head);
        match motion {
            Motion::Left => left(),
            Motion::Right => right(),
            Motion::WordLeft => {
                let start = head - word_length(text.chars_at(head).reversed());
                lines::floor_boundary(text, start).min(left())
            }
            Motion::WordRight => {
                let end = head + word_length(text.chars_at(head));
                lines::floor_boundary(text, end).max(right())
            }
            Motion::Rows(count) => {
                self.rows_away(head, count, self.screen_column(head, wrap), wrap)
            }
            Motion::LineStart => {
                let margin = text.line_to_char(line);
                let code = margin + lines::indentation(&self.line(line)).len();
                if head == code { margin } else { code }
            }
            Motion::LineEnd => lines::content(text, line).end,
            Motion::TextStart => 0,
            Motion::TextEnd => text.len_chars(),
        }
    }

    fn screen_column(&self, offset: usize, wrap: Wrap) -> usize {
        let Position { line, column } = self.position(offset);
        let line = self.line(line);
        wrap.breaks(&line).column_of(&line, column, wrap)
    }

    /// From the first row it goes to the start of the text, and from the last to the end.
    fn rows_away(&self, offset: usize, count: isize, goal: usize, wrap: Wrap) -> usize {
        let Position { mut line, column } = self.position(offset);
        let mut breaks = wrap.breaks(&self.line(line));
        let from = (line, breaks.row_of(column));
        let mut row = (from.1 as isize).saturating_add(count);
        while row < 0 && line > 0 {
            line -= 1;
            breaks = wrap.breaks(&self.line(line));
            row += breaks.rows() as isize;
        }
        while row >= breaks.rows() as isize && line + 1 < self.line_count() {
            row -= breaks.rows() as isize;
            line += 1;
            breaks = wrap.breaks(&self.line(line));
        }
        let row = (row.max(0) as usize).min(breaks.rows() - 1);
        match count {
            ..=-1 if (line, row) == from => 0,
            1.. if (line, row) == from => self.text().len_chars(),
            _ => self.offset(Position::new(
                line,
                breaks.character_at(&self.line(line), row, goal, wrap),
            )),
        }
    }

    /// The display column of a position.
    pub fn cell(&self, position: Position, tab_width: NonZeroU8) -> usize {
        let line = self.line(position.line);
        let mut glyphs = Glyphs::new(&line, tab_width);
        glyphs.seek_character(position.column).cell
    }

    /// The offset of what is drawn at a display column.
    pub fn offset_at_cell(&self, line: usize, cell: usize, tab_width: NonZeroU8) -> usize {
        let stop = Glyphs::new(&self.line(line), tab_width).seek_cell(cell);
        self.offset(Position::new(line, stop.character))
    }

    /// The word, or the run of blanks or punctuation, that begins at or holds `offset`.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let text = self.text();
        let after = text.get_char(offset).map(class);
        let before = offset.checked_sub(1).map(|at| class(text.char(at)));
        let mut sides = [after, before].into_iter().flatten();
        let wanted = sides.find(|&class| class != Class::LineBreak);
        let same = |&c: &char| Some(class(c)) == wanted;
        let start = offset - text.chars_at(offset).reversed().take_while(same).count();
        start..offset + text.chars_at(offset).take_while(same).count()
    }

    /// The line that holds `offset`, with its ending.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let line = self.position(offset).line;
        self.text().line_to_char(line)..lines::ending(self.text(), line).end
    }
}
