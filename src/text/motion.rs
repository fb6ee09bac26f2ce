//! Moving the cursor and growing the selection.

use std::num::NonZeroU8;
use std::ops::Range;

use super::{Document, Glyphs, Position, Selection, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Down, or up if negative, towards the goal column.
    Lines(isize),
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

pub(super) fn is_word(c: char) -> bool {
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

impl Document {
    pub fn move_cursor(&mut self, motion: Motion, anchor: Anchor, tab_width: NonZeroU8) {
        let selection = self.selection();
        let collapses = anchor == Anchor::Follows && !selection.is_empty();
        let head = match motion {
            Motion::Left if collapses => selection.range().start,
            Motion::Right if collapses => selection.range().end,
            _ => self.target(motion, tab_width),
        };
        let goal = matches!(motion, Motion::Lines(_)).then(|| self.goal(tab_width));
        self.select(match anchor {
            Anchor::Follows => Selection::caret(head),
            Anchor::Stays => Selection::new(selection.anchor, head),
        });
        self.goal_column = goal;
    }

    /// The offset to which a motion takes the cursor.
    pub(super) fn target(&self, motion: Motion, tab_width: NonZeroU8) -> usize {
        let (text, head, line) = (self.text(), self.selection().head, self.cursor().line);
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
            Motion::Lines(count) => {
                let last = self.line_count() - 1;
                match line.saturating_add_signed(count).min(last) {
                    same if same == line && count < 0 => 0,
                    same if same == line => text.len_chars(),
                    other => self.offset_at_cell(other, self.goal(tab_width), tab_width),
                }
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

    fn goal(&self, tab_width: NonZeroU8) -> usize {
        let here = || self.cell(self.cursor(), tab_width);
        self.goal_column.unwrap_or_else(here)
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
