//! `%`, `[(` and the bracket objects.

use super::buffer::Stepped;
use super::state::Reach;
use super::{Engine, Extent, Failed, Outcome, Place, Way, ensure, line};

const PAIRS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];

/// The bracket's partner, and the way in which that lies.
fn partner_of(bracket: char) -> Option<(char, Way)> {
    PAIRS.iter().find_map(|&(open, close)| match bracket {
        _ if bracket == open => Some((close, Way::Forward)),
        _ if bracket == close => Some((open, Way::Backward)),
        _ => None,
    })
}

/// A search for a bracket, past nested pairs.
#[derive(Clone, Copy)]
struct Scan {
    wanted: char,
    way: Way,
    /// Brackets in strings and character constants do not count.
    minds_quotes: bool,
    escaped: bool,
}

/// Whether each string in the line ends in it. Otherwise its quotes mean nothing.
fn has_whole_strings(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_constant =
        |at: usize| at > 0 && bytes[at - 1] == b'\'' && bytes.get(at + 1) == Some(&b'\'');
    let quotes = text.match_indices('"').map(|(at, _)| at);
    quotes
        .filter(|&at| !is_constant(at) && !line::is_escaped(text, at))
        .count()
        % 2
        == 0
}

/// The other end of a character constant that has a quote at `at`.
fn past_constant(text: &str, at: usize, way: Way) -> Option<usize> {
    match (way, text.as_bytes().split_at(at)) {
        (Way::Forward, (_, [_, b'\\', _, b'\'', ..])) => Some(at + 3),
        (Way::Forward, (_, [_, _, b'\'', ..])) => Some(at + 2),
        (Way::Backward, ([.., b'\'', _], _)) => Some(at - 2),
        (Way::Backward, ([.., b'\'', b'\\', _], _)) => Some(at - 3),
        _ => None,
    }
}

/// The directive of a line such as `#  ifdef X`.
fn directive(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(line::BLANKS).strip_prefix('#')?;
    let rest = rest.trim_start_matches(line::BLANKS);
    ["if", "el", "endif"]
        .into_iter()
        .find(|name| rest.starts_with(name))
}

impl Engine<'_> {
    fn scan(&self, mut place: Place, scan: Scan) -> Option<Place> {
        let nested = partner_of(scan.wanted)?.0;
        let (mut depth, mut in_string) = (0, false);
        let mut text = self.line(place.line);
        let mut has_strings = scan.minds_quotes && has_whole_strings(&text);
        loop {
            let stepped = match scan.way {
                Way::Forward => self.step(&mut place),
                Way::Backward => self.step_back(&mut place),
            };
            match stepped {
                Stepped::Nowhere => return None,
                Stepped::ToOtherLine => {
                    text = self.line(place.line);
                    has_strings = scan.minds_quotes && has_whole_strings(&text);
                }
                _ => {}
            }
            let is_escaped = || line::is_escaped(&text, place.byte);
            match line::at(&text, place.byte) {
                None => in_string = false,
                Some('"') if has_strings && !is_escaped() => in_string = !in_string,
                Some('\'') if scan.minds_quotes => {
                    place.byte = past_constant(&text, place.byte, scan.way).unwrap_or(place.byte);
                }
                Some(found) if found != nested && found != scan.wanted => {}
                _ if in_string || is_escaped() != scan.escaped => {}
                Some(found) if found == nested => depth += 1,
                _ if depth == 0 => return Some(place),
                _ => depth -= 1,
            }
        }
    }

    /// The nearest such bracket of a pair that surrounds a place.
    pub(super) fn unmatched(&self, from: Place, wanted: char, minds_quotes: bool) -> Option<Place> {
        self.scan(
            from,
            Scan {
                wanted,
                way: partner_of(wanted)?.1.reversed(),
                minds_quotes,
                escaped: false,
            },
        )
    }

    /// Where `%` goes: it knows brackets, `/*` and `*/`, and `#if`, `#else` and `#endif`.
    pub(super) fn partner(&self) -> Option<(Place, Reach)> {
        let (text, Place { line, byte }) = (self.own_line(), self.cursor);
        if byte <= line::margin(&text) && directive(&text).is_some() {
            return self.partner_directive();
        }
        let is_at = |start: Option<usize>, pair| {
            let rest = start.and_then(|start| text.get(start..));
            rest.is_some_and(|rest| rest.starts_with(pair))
        };
        for start in [Some(byte), byte.checked_sub(1)] {
            let comment = match start {
                Some(start) if is_at(Some(start), "/*") => self.comment_end(start + 2),
                Some(start) if is_at(Some(start), "*/") => self.comment_start(start),
                _ => continue,
            };
            return Some((comment?, Reach::Inclusive));
        }
        let from = byte.min(line::last(&text));
        let Some(at) = text[from..].find(['(', ')', '[', ']', '{', '}']) else {
            return self.partner_directive();
        };
        let (wanted, way) = partner_of(line::at(&text, from + at)?)?;
        let scan = Scan {
            wanted,
            way,
            minds_quotes: true,
            escaped: line::is_escaped(&text, from + at),
        };
        Some((
            self.scan(Place::new(line, from + at), scan)?,
            Reach::Inclusive,
        ))
    }

    fn comment_end(&self, from: usize) -> Option<Place> {
        (self.cursor.line..self.line_count()).find_map(|number| {
            let from = if number == self.cursor.line { from } else { 0 };
            let at = self.line(number)[from..].find("*/")?;
            Some(Place::new(number, from + at + 1))
        })
    }

    /// The first `/*` after the comment before this one.
    fn comment_start(&self, before: usize) -> Option<Place> {
        let mut found = None;
        for number in (0..=self.cursor.line).rev() {
            let text = self.line(number);
            let text = &text[..if number == self.cursor.line {
                before
            } else {
                text.len()
            }];
            let earlier = text.rfind("*/").map(|at| at + 2);
            let from = earlier.unwrap_or(0);
            let start = text[from..].find("/*");
            found = start.map(|at| Place::new(number, from + at)).or(found);
            if earlier.is_some() {
                break;
            }
        }
        found
    }

    fn partner_directive(&self) -> Option<(Place, Reach)> {
        let own = self.cursor.line;
        let backward = directive(&self.own_line())? == "endif";
        let lines: Box<dyn Iterator<Item = usize>> = match backward {
            true => Box::new((0..own).rev()),
            false => Box::new(own + 1..self.line_count()),
        };
        let (nested, closing) = if backward {
            ("endif", "if")
        } else {
            ("if", "endif")
        };
        let mut depth = 0;
        for number in lines {
            let text = self.line(number);
            match directive(&text) {
                Some(name) if name == nested => depth += 1,
                Some(name) if depth == 0 && (name == closing || !backward) => {
                    return Some((Place::new(number, line::margin(&text)), Reach::Lines));
                }
                Some(name) if name == closing => depth -= 1,
                _ => {}
            }
        }
        None
    }

    fn is_in_margin(&self, place: Place) -> bool {
        place.byte < line::margin(&self.line(place.line))
    }

    /// The pair that is `count` levels out from a place, or else as many pairs further on.
    fn surrounding(
        &self,
        from: Place,
        (open, close): (char, char),
        count: usize,
    ) -> Option<(Place, Place)> {
        let way = match self.unmatched(from, open, false) {
            Some(_) => Way::Backward,
            None => Way::Forward,
        };
        let scan = Scan {
            wanted: open,
            way,
            minds_quotes: false,
            escaped: false,
        };
        let start = (0..count).try_fold(from, |from, _| self.scan(from, scan))?;
        Some((start, self.unmatched(start, close, true)?))
    }

    /// `i(` and `a(`. Leaves the cursor on the object's end, and returns its start.
    pub(super) fn bracket_object(
        &mut self,
        pair: (char, char),
        around: bool,
        count: usize,
    ) -> Outcome<(Place, Reach)> {
        let visual = self.vim.selected.is_some();
        let anchor = self.vim.selected.map_or(self.cursor, |it| it.anchor);
        let (old_start, old_end) = (anchor.min(self.cursor), anchor.max(self.cursor));
        let mut from = old_start;
        if anchor == self.cursor {
            self.mark_jump();
            while pair.0 == '{'
                && self.is_in_margin(from)
                && self.step(&mut from) == Stepped::Within
            {}
            from.byte += usize::from(self.at(from) == Some(pair.0));
        }
        let (mut start, mut end) = self.surrounding(from, pair, count).ok_or(Failed)?;
        // The closing bracket has a line to itself.
        let mut stands_alone = false;
        loop {
            if around {
                break;
            }
            let close = end;
            self.advance(&mut start);
            stands_alone = end.byte == 0;
            self.retreat(&mut end);
            while self.is_in_margin(end) {
                stands_alone = true;
                if self.retreat(&mut end) != Stepped::Within {
                    break;
                }
            }
            ensure(!visual || start != close)?;
            // A selection that would not grow takes the next pair out.
            if !visual || start < old_start || old_end < end || start == end {
                break;
            }
            let mut from = old_start;
            self.retreat(&mut from);
            start = self.unmatched(from, pair.0, true).ok_or(Failed)?;
            end = self.unmatched(start, pair.1, true).ok_or(Failed)?;
        }
        let mut reach = Reach::Exclusive;
        if visual {
            if stands_alone && self.at(end).is_some() {
                self.step(&mut end);
            }
            self.set_extent(Extent::Characters);
        } else if stands_alone {
            self.advance(&mut end);
        } else if start <= end {
            reach = Reach::Inclusive;
        } else {
            end = start;
        }
        self.cursor = end;
        Ok((start, reach))
    }
}
