//! The range before a `:` command.

use std::ops::Range;

use super::finder::Finder;
use super::state::Offset;
use super::{Engine, Outcome, Place, Way, pattern};

/// Lines as the user counts them: from 1, with 0 for the place above the first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Addresses {
    pub first: usize,
    pub last: usize,
    /// How many were written.
    pub given: usize,
}

impl Addresses {
    pub fn lines(self) -> Range<usize> {
        self.first.max(1) - 1..self.last.max(1)
    }
}

/// Takes the number that `rest` begins with.
pub(super) fn number(rest: &mut &str) -> Option<usize> {
    let after = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let digits = std::mem::replace(rest, after);
    let digits = &digits[..digits.len() - after.len()];
    (!digits.is_empty()).then(|| digits.parse::<u32>().unwrap_or(u32::MAX) as usize)
}

/// Takes the character that `rest` begins with, if it is one of these.
pub(super) fn sign(rest: &mut &str, among: &str) -> Option<char> {
    let first = rest.chars().next().filter(|it| among.contains(*it))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

impl Engine<'_> {
    pub(super) fn addresses(&mut self, rest: &mut &str) -> Outcome<Addresses> {
        let own = self.cursor.line + 1;
        let mut range = Addresses {
            first: own,
            last: own,
            given: 0,
        };
        loop {
            *rest = rest.trim_start();
            let address = self.address(rest)?;
            (range.first, range.last) = (range.last, address.unwrap_or(self.cursor.line + 1));
            range.given += 1;
            if address.is_none() && sign(rest, "%").is_some() {
                (range.first, range.last, range.given) = (1, self.line_count(), 2);
            }
            *rest = rest.trim_start();
            match sign(rest, ",;") {
                Some(';') => {
                    self.cursor = self.within(Place::new(range.last.max(1) - 1, self.cursor.byte))
                }
                Some(_) => {}
                None if range.given == 1 => {
                    (range.first, range.given) = (range.last, address.is_some().into());
                    return Ok(range);
                }
                None => return Ok(range),
            }
        }
    }

    pub(super) fn address(&mut self, rest: &mut &str) -> Outcome<Option<usize>> {
        let mut line = match sign(rest, ".$'") {
            Some('.') => Some(self.cursor.line + 1),
            Some('$') => Some(self.line_count()),
            Some(_) => {
                let mut characters = rest.chars();
                let name = characters.next().unwrap_or(' ');
                *rest = characters.as_str();
                Some(self.mark(name)?.line + 1)
            }
            None => number(rest),
        };
        loop {
            *rest = rest.trim_start();
            let from = line.unwrap_or(self.cursor.line + 1);
            line = Some(match sign(rest, "+-/?") {
                Some('+') => from + number(rest).unwrap_or(1),
                Some('-') => match from.checked_sub(number(rest).unwrap_or(1)) {
                    Some(line) => line,
                    None => return self.complain("The range is outside the file."),
                },
                Some(delimiter) => self.line_matching(rest, delimiter, from)?,
                None => match number(rest) {
                    Some(more) => from + more,
                    None => return Ok(line),
                },
            });
        }
    }

    fn line_matching(&mut self, rest: &mut &str, delimiter: char, from: usize) -> Outcome<usize> {
        let (source, after) = pattern::split(rest, delimiter);
        *rest = after.unwrap_or_default();
        let pattern = self.use_pattern(&source, None)?;
        let line = from
            .checked_sub(1)
            .unwrap_or(usize::MAX)
            .min(self.last_line());
        let (way, start) = match delimiter {
            '/' => (Way::Forward, self.end_of(line)),
            _ => (Way::Backward, Place::new(line, 0)),
        };
        self.vim.memory.search = Some((way, Offset::None));
        self.forget_goal();
        match Finder::new(self, &pattern).next(start, way, |it| it.start) {
            Some((found, _)) => Ok(found.start.line + 1),
            None => self.complain(format!("Pattern not found: {}", pattern.source)),
        }
    }
}
