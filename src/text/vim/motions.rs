//! Motions.

use super::buffer::Stepped;
use super::command::{Find, Motion, Operator};
use super::state::{Input, Reach};
use super::{Engine, Extent, Failed, LINE_END, Outcome, Place, Way, ensure, line};

impl Engine<'_> {
    /// Moves the cursor. Some motions go a little further when an operator waits for them.
    pub(super) fn go(
        &mut self,
        motion: &Motion,
        count: Option<usize>,
        operator: Option<Operator>,
    ) -> Outcome<Reach> {
        let times = count.unwrap_or(1);
        let reach = match *motion {
            // These keep the column that is aimed for, or choose it.
            Motion::Line(way) => return self.go_lines(way, times).map(|()| Reach::Lines),
            Motion::Row(way) => return self.go_rows(way, times).map(|()| Reach::Exclusive),
            Motion::FirstLine => return Ok(self.jump_to_line(times - 1)),
            Motion::LastLine => return Ok(self.jump_to_line(count.map_or(usize::MAX, |n| n - 1))),
            Motion::Partner if count.is_some() => {
                ensure(times <= 100)?;
                return Ok(self.jump_to_line((times * self.line_count()).div_ceil(100) - 1));
            }
            Motion::Screen(height) => return Ok(self.jump_to_line(self.line_at(height, times))),
            Motion::LineEnd => {
                self.aim(LINE_END);
                return self
                    .go_lines(Way::Forward, times - 1)
                    .map(|()| Reach::Inclusive);
            }
            Motion::Column => {
                self.aim(times - 1);
                self.go_to_goal();
                return Ok(Reach::Exclusive);
            }
            Motion::Left | Motion::WrappingLeft => {
                return self.go_left(times, *motion != Motion::Left, operator);
            }
            Motion::Right | Motion::WrappingRight => {
                return self.go_right(times, *motion != Motion::Right, operator.is_some());
            }
            Motion::LineText(way) => {
                self.go_lines(way, times)?;
                self.go_to_text();
                Reach::Lines
            }
            Motion::OwnLine => {
                self.go_lines(Way::Forward, times - 1)?;
                match operator {
                    Some(Operator::Yank) => {}
                    Some(Operator::Delete | Operator::Shift(_)) => self.go_to_goal(),
                    _ => self.go_to_text(),
                }
                Reach::Lines
            }
            Motion::LineStart => {
                self.cursor.byte = 0;
                Reach::Exclusive
            }
            Motion::TextStart => {
                self.go_to_text();
                Reach::Exclusive
            }
            Motion::TextEnd => {
                self.aim(LINE_END);
                self.go_lines(Way::Forward, times - 1)?;
                self.cursor.byte = line::last(self.own_line().trim_end_matches(line::BLANKS));
                Reach::Inclusive
            }
            Motion::RowStart | Motion::RowEnd => self.go_along_row(*motion == Motion::RowEnd),
            Motion::WordStart(Way::Forward, word) => self.go_words(word, times, false, operator)?,
            Motion::WordEnd(Way::Forward, word) => self.go_words(word, times, true, operator)?,
            Motion::WordStart(Way::Backward, word) => {
                self.forget_goal();
                for _ in 0..times {
                    ensure(self.back_to_word_start(word, false))?;
                    if self.cursor == Place::default() && self.at(self.cursor).is_some() {
                        break;
                    }
                }
                Reach::Exclusive
            }
            Motion::WordEnd(Way::Backward, word) => {
                self.forget_goal();
                self.back_to_word_ends(word, times, false)?;
                Reach::Inclusive
            }
            Motion::Find(find) => {
                self.vim.memory.find = Some(find);
                self.find(find, times, false)?
            }
            Motion::FindAgain { reversed } => {
                let mut find = self.vim.memory.find.ok_or(Failed)?;
                find.way = if reversed {
                    find.way.reversed()
                } else {
                    find.way
                };
                self.find(find, times, find.stops_short && times == 1)?
            }
            Motion::Partner => {
                let (place, reach) = self.partner().ok_or(Failed)?;
                self.jump_to(place);
                reach
            }
            Motion::Unmatched(bracket) => {
                let outer = std::iter::successors(Some(self.cursor), |&from| {
                    self.unmatched(from, bracket, true)
                });
                self.jump_to(outer.skip(1).take(times).last().ok_or(Failed)?);
                Reach::Exclusive
            }
            Motion::Sentence(way) => {
                self.forget_goal();
                self.jump_to(self.sentence(self.cursor, way, times).ok_or(Failed)?);
                self.step_off_line_end(Reach::Exclusive)
            }
            Motion::Paragraph(way) => {
                self.forget_goal();
                self.go_paragraphs(way, times, None, false)?
            }
            Motion::Section(way, brace) => {
                self.forget_goal();
                let takes_close = operator.is_some() && way == Way::Forward && brace == '{';
                let reach = self.go_paragraphs(way, times, Some(brace), takes_close)?;
                if operator.is_none() {
                    self.go_to_text();
                }
                reach
            }
            Motion::Mark { name, extent } => {
                self.forget_goal();
                let place = self.mark(name)?;
                self.jump_to(self.within(place));
                self.keep_on_text();
                if extent == Extent::Lines {
                    self.go_to_text();
                    return Ok(Reach::Lines);
                }
                Reach::Exclusive
            }
            Motion::Search(way, ref typed) => {
                self.search(way, typed.as_deref().unwrap_or_default(), times)?
            }
            Motion::SearchAgain { reversed } => self.search_again(reversed, times)?,
            Motion::SearchWord { way, whole } => self.search_word(way, whole, times)?,
        };
        self.forget_goal();
        Ok(reach)
    }

    /// Whether the cursor may stand on the end of a line.
    fn may_pass_text(&self) -> bool {
        self.vim.selected.is_some()
            || self.vim.memory.suspended.is_some()
            || matches!(self.vim.input, Input::Insert)
    }

    pub(super) fn keep_on_text(&mut self) {
        self.cursor = self.within(self.cursor);
        if !self.may_pass_text() {
            self.cursor.byte = self.cursor.byte.min(line::last(&self.own_line()));
        }
    }

    pub(super) fn aim(&mut self, cell: usize) {
        (self.local.goal, self.local.goal_is_stale) = (cell, false);
    }

    pub(super) fn forget_goal(&mut self) {
        self.local.goal_is_stale = true;
    }

    /// On a tab, the cursor stands at its end.
    pub(super) fn refresh_goal(&mut self) {
        if self.local.goal_is_stale {
            let cells = self.cells(self.cursor);
            let at_start = matches!(self.vim.input, Input::Insert)
                || self.vim.selected.is_some_and(|it| self.cursor <= it.anchor);
            self.aim(match self.at(self.cursor) {
                Some('\t') if !at_start => cells.end - 1,
                _ => cells.start,
            });
        }
    }

    pub(super) fn go_to_cell(&mut self, cell: usize) {
        self.cursor.byte = line::byte_at_cell(&self.own_line(), cell, self.tab());
        self.keep_on_text();
    }

    pub(super) fn go_to_goal(&mut self) {
        self.go_to_cell(self.local.goal);
    }

    /// Goes to a line, or to the last, and keeps the column.
    pub(super) fn go_to_line(&mut self, line: usize) {
        self.cursor.line = line.min(self.last_line());
        self.go_to_goal();
    }

    /// Goes to the first character that is not blank, or to the last.
    pub(super) fn go_to_text(&mut self) {
        let text = self.own_line();
        self.cursor.byte = line::margin(&text).min(line::last(&text));
        self.forget_goal();
    }

    pub(super) fn jump_to(&mut self, place: Place) {
        self.mark_jump();
        self.cursor = place;
    }

    fn jump_to_line(&mut self, line: usize) -> Reach {
        self.mark_jump();
        self.go_to_line(line);
        Reach::Lines
    }

    pub(super) fn go_lines(&mut self, way: Way, count: usize) -> Outcome {
        let line = self.cursor.line;
        let (target, edge) = match way {
            Way::Forward => (line + count, self.last_line()),
            Way::Backward => (line.saturating_sub(count), 0),
        };
        ensure(count == 0 || line != edge)?;
        self.go_to_line(target);
        Ok(())
    }

    /// A motion that ends on the end of a line takes the last character instead.
    pub(super) fn step_off_line_end(&mut self, reach: Reach) -> Reach {
        if self.cursor.byte == 0 || self.at(self.cursor).is_some() || self.vim.selected.is_some() {
            return reach;
        }
        self.cursor.byte = line::last(&self.own_line());
        Reach::Inclusive
    }

    fn go_left(&mut self, count: usize, wraps: bool, operator: Option<Operator>) -> Outcome<Reach> {
        let mut reach = Reach::Exclusive;
        for done in 0..count {
            let mut place = self.cursor;
            match self.step_back(&mut place) {
                Stepped::Within => self.cursor = place,
                Stepped::ToOtherLine if wraps => {
                    self.cursor = place;
                    match operator {
                        Some(Operator::Delete | Operator::Change) if place.byte > 0 => {
                            reach = Reach::Exact;
                        }
                        _ => self.keep_on_text(),
                    }
                }
                _ => return ensure(done > 0 || operator.is_some()).map(|()| reach),
            }
            self.forget_goal();
        }
        Ok(reach)
    }

    fn go_right(&mut self, count: usize, wraps: bool, operating: bool) -> Outcome<Reach> {
        let mut reach = Reach::Exclusive;
        for done in 0..count {
            let (mut place, has_text) = (self.cursor, !self.own_line().is_empty());
            match self.step(&mut place) {
                Stepped::Within => self.cursor = place,
                Stepped::ToLineEnd if self.vim.selected.is_some() => self.cursor = place,
                _ if wraps && self.cursor.line < self.last_line() => {
                    if operating && has_text && reach == Reach::Exclusive {
                        reach = Reach::Inclusive;
                    } else {
                        (self.cursor, reach) =
                            (Place::new(self.cursor.line + 1, 0), Reach::Exclusive);
                    }
                }
                _ if operating && has_text => return Ok(Reach::Inclusive),
                _ => return ensure(done > 0 || operating).map(|()| reach),
            }
            self.forget_goal();
        }
        Ok(reach)
    }

    /// `f` and its kin. A repeated `t` passes a match that is right beside the cursor.
    fn find(&mut self, find: Find, count: usize, passes_neighbour: bool) -> Outcome<Reach> {
        let (text, byte) = (self.own_line(), self.cursor.byte);
        let step = |&from: &usize| match find.way {
            Way::Forward => Some(line::next(&text, from)).filter(|&to| to < text.len()),
            Way::Backward => (from > 0).then(|| line::previous(&text, from)),
        };
        let places = std::iter::successors(step(&byte), step).skip(passes_neighbour.into());
        let mut found = places.filter(|&at| line::at(&text, at) == Some(find.character));
        let found = found.nth(count - 1).ok_or(Failed)?;
        self.cursor.byte = match (find.stops_short, find.way) {
            (false, _) => found,
            (true, Way::Forward) => line::previous(&text, found),
            (true, Way::Backward) => line::next(&text, found),
        };
        Ok(match find.way {
            Way::Forward => Reach::Inclusive,
            Way::Backward => Reach::Exclusive,
        })
    }
}
