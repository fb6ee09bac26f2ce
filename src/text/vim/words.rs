//! Motions over words, and the word objects.

use super::buffer::Stepped;
use super::command::{Operator, Word};
use super::line::{self, Class};
use super::state::Reach;
use super::{Engine, Extent, Outcome, Place, ensure};

/// How `e` starts and what stops it.
#[derive(Clone, Copy, Default)]
struct Ending {
    /// A cursor that is on the end of a word has arrived already.
    may_stay: bool,
    stops_at_empty_line: bool,
}

impl Engine<'_> {
    fn class(&self, word: Word) -> Class {
        match (self.at(self.cursor).map_or(Class::Blank, Class::of), word) {
            (Class::Blank, _) => Class::Blank,
            (_, Word::Big) => Class::Word,
            (class, Word::Small) => class,
        }
    }

    fn is_on_blank(&self) -> bool {
        self.class(Word::Big) == Class::Blank
    }

    pub(super) fn forward(&mut self) -> Stepped {
        let mut place = self.cursor;
        let stepped = self.step(&mut place);
        self.cursor = place;
        stepped
    }

    pub(super) fn backward(&mut self) -> Stepped {
        let mut place = self.cursor;
        let stepped = self.step_back(&mut place);
        self.cursor = place;
        stepped
    }

    /// Steps while `holds`. Returns whether it stopped before the text did.
    fn pass(&mut self, step: fn(&mut Self) -> Stepped, holds: impl Fn(&Self) -> bool) -> bool {
        while holds(self) {
            if step(self) == Stepped::Nowhere {
                return false;
            }
        }
        true
    }

    fn is_in_gap(&self) -> bool {
        self.is_on_blank() && !self.own_line().is_empty()
    }

    /// `w`, `W`, `e` and `E`.
    pub(super) fn go_words(
        &mut self,
        word: Word,
        count: usize,
        to_end: bool,
        operator: Option<Operator>,
    ) -> Outcome<Reach> {
        let start = self.cursor;
        // `cw` on a word changes only to its end.
        let changes = !to_end && operator == Some(Operator::Change);
        let to_end = to_end || changes && self.at(start).is_some_and(|it| !line::is_blank(it));
        let text_end = self.end_of(self.last_line());
        let count = count.min(self.text.len_chars() + 1);
        let arrived = (0..count).all(|done| match to_end {
            false if done > 0 && self.cursor == text_end && text_end.byte > 0 => true,
            true => self.on_to_word_end(
                word,
                Ending {
                    may_stay: changes && done == 0,
                    ..Ending::default()
                },
            ),
            false => self.on_to_word_start(word, operator.is_some() && done + 1 == count),
        });
        self.forget_goal();
        let mut reach = if to_end {
            Reach::Inclusive
        } else {
            Reach::Exclusive
        };
        if start < self.cursor {
            reach = self.step_off_line_end(reach);
        }
        ensure(arrived || operator.is_some()).map(|()| reach)
    }

    fn on_to_word_start(&mut self, word: Word, stays_in_line: bool) -> bool {
        let (class, on_last) = (self.class(word), self.cursor.line == self.last_line());
        let mut stepped = self.forward();
        if stepped != Stepped::Within && on_last {
            return false;
        }
        let stops = |it| it == Stepped::Nowhere || it != Stepped::Within && stays_in_line;
        while !stops(stepped) && class != Class::Blank && self.class(word) == class {
            stepped = self.forward();
        }
        while !stops(stepped) && self.is_in_gap() {
            stepped = self.forward();
        }
        true
    }

    fn on_to_word_end(&mut self, word: Word, ending: Ending) -> bool {
        let class = self.class(word);
        if self.forward() == Stepped::Nowhere {
            return false;
        }
        let is_inside = class != Class::Blank && self.class(word) == class;
        if is_inside || !ending.may_stay || class == Class::Blank {
            let is_gap = |it: &Self| match ending.stops_at_empty_line {
                true => it.is_in_gap(),
                false => it.is_on_blank(),
            };
            if !self.pass(Self::forward, is_gap) {
                return false;
            }
            let class = self.class(word);
            if class == Class::Blank {
                return true;
            }
            self.pass(Self::forward, |it| it.class(word) == class);
        }
        self.backward();
        true
    }

    pub(super) fn back_to_word_start(&mut self, word: Word, may_stay: bool) -> bool {
        let class = self.class(word);
        if self.backward() == Stepped::Nowhere {
            return false;
        }
        if !may_stay || class == Class::Blank || class == self.class(word) {
            if !self.pass(Self::backward, Self::is_in_gap) || self.is_on_blank() {
                return true;
            }
            let class = self.class(word);
            if !self.pass(Self::backward, |it| it.class(word) == class) {
                return true;
            }
        }
        self.forward();
        true
    }

    pub(super) fn back_to_word_ends(&mut self, word: Word, count: usize, in_line: bool) -> Outcome {
        let stops = |it| it == Stepped::Nowhere || in_line && it == Stepped::ToOtherLine;
        for _ in 0..count {
            let class = self.class(word);
            let mut stepped = self.backward();
            ensure(stepped != Stepped::Nowhere)?;
            while !stops(stepped) && class != Class::Blank && self.class(word) == class {
                stepped = self.backward();
            }
            while !stops(stepped) && self.is_in_gap() {
                stepped = self.backward();
            }
            if stops(stepped) {
                break;
            }
        }
        Ok(())
    }

    /// Goes to the start of the word or of the blanks that the cursor is in.
    fn back_in_line(&mut self, word: Word) {
        let class = self.class(word);
        while self.cursor.byte > 0 {
            self.backward();
            if self.class(word) != class {
                self.forward();
                break;
            }
        }
    }

    fn left_in_line(&mut self) -> bool {
        self.cursor.byte > 0 && self.backward() == Stepped::Within
    }

    fn pass_line_end(&mut self, step: fn(&Self, &mut Place) -> Stepped) -> Outcome {
        let mut place = self.cursor;
        let stepped = step(self, &mut place);
        self.cursor = place;
        ensure(stepped != Stepped::Nowhere)
    }

    /// `iw` and `aw`. Leaves the cursor on the object's end, and returns its start.
    pub(super) fn word_object(
        &mut self,
        word: Word,
        around: bool,
        mut count: usize,
    ) -> Outcome<(Place, Reach)> {
        let ending = Ending {
            may_stay: true,
            stops_at_empty_line: true,
        };
        let mut start = self.vim.selected.map_or(self.cursor, |it| it.anchor);
        let (mut reach, mut takes_blanks) = (Reach::Inclusive, false);
        if start == self.cursor {
            self.back_in_line(word);
            start = self.cursor;
            if self.is_on_blank() == around {
                ensure(self.on_to_word_end(word, ending))?;
            } else {
                self.on_to_word_start(word, true);
                if !self.left_in_line() {
                    self.pass_line_end(Self::retreat).ok();
                }
                takes_blanks = around;
            }
            self.set_anchor(start);
            count -= 1;
        }
        for left in (0..count).rev() {
            reach = Reach::Inclusive;
            if self.vim.selected.is_some() && self.cursor < start {
                self.extend_back_by_word(word, around)?;
                continue;
            }
            self.pass_line_end(Self::advance)?;
            if self.is_on_blank() == around {
                ensure(self.on_to_word_end(word, ending))?;
            } else {
                ensure(self.on_to_word_start(word, true) || left == 0)?;
                if !self.left_in_line() {
                    reach = Reach::Exclusive;
                }
            }
        }
        // With no blanks after the word, `aw` takes those before it, unless they are indentation.
        if takes_blanks
            && (!self.is_on_blank() || self.cursor.byte == 0 && reach != Reach::Inclusive)
        {
            let end = std::mem::replace(&mut self.cursor, start);
            if self.left_in_line() {
                self.back_in_line(word);
                if self.is_on_blank() && self.cursor.byte > 0 {
                    start = self.cursor;
                }
            }
            self.cursor = end;
        }
        if self
            .vim
            .selected
            .is_some_and(|it| it.extent == Extent::Lines)
        {
            self.set_extent(Extent::Characters);
        }
        Ok((start, reach))
    }

    fn extend_back_by_word(&mut self, word: Word, around: bool) -> Outcome {
        self.pass_line_end(Self::retreat)?;
        if self.is_on_blank() == around {
            return ensure(self.back_to_word_start(word, true));
        }
        self.back_to_word_ends(word, 1, true)?;
        self.pass_line_end(Self::advance).ok();
        Ok(())
    }
}
