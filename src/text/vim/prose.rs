//! Sentences and paragraphs, as motions and as objects.

use super::buffer::Stepped;
use super::state::Reach;
use super::{Engine, Extent, Failed, Outcome, Place, Way, ensure, line};

const STOPS: [char; 3] = ['.', '!', '?'];
const CLOSERS: [char; 4] = [')', ']', '"', '\''];

impl Engine<'_> {
    fn is_among(&self, place: Place, characters: &[char]) -> bool {
        self.at(place).is_some_and(|it| characters.contains(&it))
    }

    fn is_blank_at(&self, place: Place) -> bool {
        self.is_among(place, &line::BLANKS)
    }

    fn is_empty_line(&self, number: usize) -> bool {
        self.line(number).is_empty()
    }

    fn is_white_line(&self, number: usize) -> bool {
        line::is_white(&self.line(number))
    }

    fn walk(&self, place: &mut Place, way: Way) -> Stepped {
        match way {
            Way::Forward => self.advance(place),
            Way::Backward => self.retreat(place),
        }
    }

    /// The start of the sentence that is `count` away.
    pub(super) fn sentence(&self, mut place: Place, way: Way, count: usize) -> Option<Place> {
        let mut left = count;
        while left > 0 {
            let from = place;
            left -= 1;
            if self.seek_sentence(&mut place, way, left == 0)? {
                while self.is_blank_at(place) && self.advance(&mut place) != Stepped::Nowhere {}
            }
            if place == from {
                if self.walk(&mut place, way) == Stepped::Nowhere {
                    return (left == 0).then_some(place);
                }
                left += 1;
            }
        }
        Some(place)
    }

    /// Goes to where a sentence ends. Returns whether the blanks from there on are to be passed.
    fn seek_sentence(&self, place: &mut Place, way: Way, is_last: bool) -> Option<bool> {
        if self.at(*place).is_none() {
            while self.walk(place, way) != Stepped::Nowhere && self.at(*place).is_none() {}
            if way == Way::Forward {
                return Some(true);
            }
        } else if way == Way::Backward {
            self.retreat(place);
        }
        self.back_over_ending(place, way);
        let first_line = place.line;
        loop {
            if self.at(*place).is_none() {
                place.line += usize::from(way == Way::Backward && place.line != first_line);
                return Some(true);
            }
            if self.is_among(*place, &STOPS) {
                let mut after = *place;
                while self.step(&mut after) != Stepped::Nowhere && self.is_among(after, &CLOSERS) {}
                if self.at(after).is_none_or(line::is_blank) {
                    *place = after;
                    if self.at(after).is_none() {
                        self.step(place);
                    }
                    return Some(true);
                }
            }
            if self.walk(place, way) == Stepped::Nowhere {
                return is_last.then_some(false);
            }
        }
    }

    /// Goes back over the blanks and the punctuation that end a sentence.
    fn back_over_ending(&self, place: &mut Place, way: Way) {
        let is_ending = |place| self.is_among(place, &STOPS) || self.is_among(place, &CLOSERS);
        while self.is_blank_at(*place) || is_ending(*place) {
            let mut before = *place;
            if self.retreat(&mut before) == Stepped::Nowhere
                || way == Way::Forward && self.is_empty_line(before.line)
                || self.is_among(*place, &CLOSERS) && !is_ending(before)
            {
                return;
            }
            if self.is_among(std::mem::replace(place, before), &STOPS) {
                return;
            }
        }
    }

    /// Goes back to the first of the blanks that stand just before a place.
    fn first_blank(&self, place: &mut Place) {
        while self.retreat(place) != Stepped::Nowhere {
            if !self.is_blank_at(*place) {
                self.advance(place);
                break;
            }
        }
    }

    fn go_sentences(&mut self, way: Way) {
        if let Some(place) = self.sentence(self.cursor, way, 1) {
            self.jump_to(place);
        }
    }

    /// Goes on to the end of a sentence and of the blanks after it, by turns.
    fn pass_sentence_parts(&mut self, count: usize, mut in_sentence: bool) {
        for left in (0..count).rev() {
            let from = self.cursor;
            self.go_sentences(Way::Forward);
            let (mut place, is_stuck) = (self.cursor, from == self.cursor);
            if in_sentence {
                self.first_blank(&mut place);
            }
            if left == 0 || in_sentence {
                self.retreat(&mut place);
            }
            self.cursor = place;
            in_sentence = !in_sentence;
            if is_stuck && left > 2 {
                return self.pass_sentence_parts(2 - left % 2, in_sentence);
            }
        }
    }

    /// Whether there are only blanks from one place up to another.
    fn is_gap(&self, mut from: Place, to: Place) -> bool {
        while from < to && self.is_blank_at(from) && self.advance(&mut from) != Stepped::Nowhere {}
        from >= to
    }

    /// `is` and `as`. Leaves the cursor on the object's end, and returns its start.
    pub(super) fn sentence_object(
        &mut self,
        around: bool,
        count: usize,
    ) -> Outcome<(Place, Reach)> {
        let (mut start, count) = (self.cursor, count.min(self.text.len_chars() + 1));
        let parts = if around { count * 2 } else { count };
        self.go_sentences(Way::Forward);
        if let Some(anchor) = self
            .vim
            .selected
            .map(|it| it.anchor)
            .filter(|it| *it != start)
        {
            return Ok(self.extend_by_sentences(start, anchor, around, parts));
        }
        let mut text = start;
        while self.is_blank_at(text) && self.advance(&mut text) != Stepped::Nowhere {}
        let in_gap = text == self.cursor;
        if in_gap {
            self.first_blank(&mut start);
        } else {
            self.go_sentences(Way::Backward);
            start = self.cursor;
        }
        let mut end = self.cursor;
        match parts - usize::from(in_gap && !around) {
            0 => drop(self.retreat(&mut end)),
            parts => {
                self.pass_sentence_parts(parts, true);
                end = self.cursor;
            }
        }
        if around && in_gap {
            self.first_blank(&mut end);
            if self.is_blank_at(end) {
                self.retreat(&mut end);
            }
        } else if around && !self.is_blank_at(end) {
            self.first_blank(&mut start);
        }
        self.cursor = end;
        if let Some(selected) = self.vim.selected {
            if start == end {
                return Ok(self.extend_by_sentences(start, selected.anchor, around, parts));
            }
            self.set_extent(Extent::Characters);
            return Ok((start, Reach::Inclusive));
        }
        let at_end = self.advance(&mut end) == Stepped::Nowhere;
        self.cursor = end;
        Ok((
            start,
            if at_end {
                Reach::Inclusive
            } else {
                Reach::Exclusive
            },
        ))
    }

    /// The cursor is on the sentence after `from`, the selection's moving end.
    fn extend_by_sentences(
        &mut self,
        from: Place,
        anchor: Place,
        around: bool,
        parts: usize,
    ) -> (Place, Reach) {
        let mut beside = from;
        if from >= anchor {
            self.advance(&mut beside);
            let mut in_sentence = true;
            if beside != self.cursor {
                in_sentence = !self.is_gap(beside, self.cursor);
                match in_sentence {
                    true => self.go_sentences(Way::Backward),
                    false => self.cursor = from,
                }
            }
            self.pass_sentence_parts(parts, in_sentence);
            return (anchor, Reach::Inclusive);
        }
        self.retreat(&mut beside);
        let mut at_start = self.is_gap(beside, self.cursor);
        if !at_start {
            self.go_sentences(Way::Backward);
            at_start = self.cursor == from;
            if !at_start {
                self.go_sentences(Way::Forward);
            }
        }
        for _ in 0..parts {
            let mut place = self.cursor;
            if at_start {
                self.first_blank(&mut place);
            }
            self.cursor = place;
            if !at_start || !around && !self.is_blank_at(place) {
                self.go_sentences(Way::Backward);
            }
            at_start = !at_start;
        }
        (anchor, Reach::Inclusive)
    }

    /// `{` and `}`, or with a brace `[[` and its kin.
    pub(super) fn go_paragraphs(
        &mut self,
        way: Way,
        count: usize,
        brace: Option<char>,
        takes_close: bool,
    ) -> Outcome<Reach> {
        let (mut line, last) = (self.cursor.line, self.last_line());
        let is_boundary = |line| match brace {
            Some(brace) => {
                self.line(line).starts_with(brace)
                    || takes_close && self.line(line).starts_with('}')
            }
            None => self.is_empty_line(line),
        };
        for left in (0..count).rev() {
            let mut passed_text = !self.is_empty_line(line);
            loop {
                line = match way {
                    Way::Forward if line < last => line + 1,
                    Way::Backward if line > 0 => line - 1,
                    _ if left > 0 => return Err(Failed),
                    _ => break,
                };
                passed_text |= !self.is_empty_line(line);
                if passed_text && is_boundary(line) {
                    break;
                }
            }
        }
        line += usize::from(takes_close && self.line(line).starts_with('}'));
        self.jump_to(Place::new(line.min(last), 0));
        if line == last && way == Way::Forward && brace != Some('}') && !self.is_empty_line(line) {
            self.cursor.byte = line::last(&self.own_line());
            return Ok(Reach::Inclusive);
        }
        Ok(Reach::Exclusive)
    }

    /// The far end of the run of text lines, or of blank lines, that a line is in.
    fn end_of_run(&self, mut line: usize, way: Way) -> usize {
        let is_white = self.is_white_line(line);
        while let Some(next) = self
            .neighbour(line, way)
            .filter(|&it| self.is_white_line(it) == is_white)
        {
            line = next;
        }
        line
    }

    fn neighbour(&self, line: usize, way: Way) -> Option<usize> {
        match way {
            Way::Forward => (line < self.last_line()).then_some(line + 1),
            Way::Backward => line.checked_sub(1),
        }
    }

    fn next_run(&self, line: usize, way: Way) -> Option<usize> {
        Some(self.end_of_run(self.neighbour(line, way)?, way))
    }

    /// `ip` and `ap`. Leaves the cursor on the object's end, and returns its start.
    pub(super) fn paragraph_object(
        &mut self,
        around: bool,
        count: usize,
    ) -> Outcome<(Place, Reach)> {
        let (own, selected) = (self.cursor.line, self.vim.selected);
        if let Some(selected) = selected.filter(|it| it.anchor.line != own) {
            return self.extend_by_paragraphs(own, selected.anchor, around, count);
        }
        let mut first = self.end_of_run(own, Way::Backward);
        let starts_white = self.is_white_line(first);
        let mut last = self.end_of_run(own, Way::Forward);
        let runs = if around { count * 2 } else { count };
        for left in (0..runs - 1).rev() {
            match self.next_run(last, Way::Forward) {
                Some(next) => last = next,
                None => ensure(around && !starts_white && left == 0)?,
            }
        }
        if around && !starts_white && !self.is_white_line(last) {
            first = self.next_run(first, Way::Backward).unwrap_or(first);
        }
        let mut start = Place::new(first, 0);
        if let Some(selected) = selected {
            if selected.extent == Extent::Lines && first == own {
                return self.extend_by_paragraphs(first, selected.anchor, around, count);
            }
            if selected.anchor.line == first {
                start = selected.anchor;
            }
            self.set_extent(Extent::Lines);
        }
        self.cursor = Place::new(last, 0);
        Ok((start, Reach::Lines))
    }

    fn extend_by_paragraphs(
        &mut self,
        mut line: usize,
        anchor: Place,
        around: bool,
        count: usize,
    ) -> Outcome<(Place, Reach)> {
        let way = if line < anchor.line {
            Way::Backward
        } else {
            Way::Forward
        };
        let grown = (0..count).try_for_each(|_| {
            line = self.next_run(line, way)?;
            line = self.next_run(line, way).filter(|_| around).unwrap_or(line);
            Some(())
        });
        self.cursor = Place::new(line, 0);
        grown.map(|()| (anchor, Reach::Lines)).ok_or(Failed)
    }
}
