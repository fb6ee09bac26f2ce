//! Ctrl+A and Ctrl+X, on decimal, hexadecimal and binary numbers.

use std::ops::Range;

use super::state::Region;
use super::{Engine, Extent, Failed, Outcome, Place, Way};

/// The radix of a number with a prefix that starts at `at`.
fn prefixed(text: &[u8], at: usize) -> Option<u32> {
    match text.get(at..)? {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => Some(16),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => Some(2),
        _ => None,
    }
}

/// Where the number under or after the cursor starts.
fn number_near(text: &[u8], byte: usize) -> Option<usize> {
    for radix in [16, 2] {
        let is_digit = |at: &usize| {
            text.get(*at)
                .is_some_and(|&it| char::from(it).is_digit(radix))
        };
        let sign = (1..=byte).rfind(|at| !is_digit(at));
        if let Some(start) = sign
            .map(|at| at - 1)
            .filter(|&at| prefixed(text, at) == Some(radix))
        {
            return Some(start);
        }
    }
    let digit = (byte..text.len()).find(|&at| text[at].is_ascii_digit())?;
    Some(
        digit
            - text[..digit]
                .iter()
                .rev()
                .take_while(|it| it.is_ascii_digit())
                .count(),
    )
}

/// The number that starts at `start` with `amount` added, and the bytes that it replaces.
fn added(text: &str, start: usize, earliest: usize, amount: i128) -> (Range<usize>, String) {
    let radix = prefixed(text.as_bytes(), start);
    let first = start + if radix.is_some() { 2 } else { 0 };
    let length = text[first..].find(|it: char| !it.is_digit(radix.unwrap_or(10)));
    let end = length.map_or(text.len(), |length| first + length);
    let (digits, width) = (&text[first..end], end - first);
    let value = i128::from(u64::from_str_radix(digits, radix.unwrap_or(10)).unwrap_or(u64::MAX));
    let Some(radix) = radix else {
        let negative = start > earliest && text[..start].ends_with('-');
        let sum = if negative {
            amount - value
        } else {
            amount + value
        };
        let width = if digits.starts_with('0') { width } else { 0 };
        let sign = if sum < 0 { "-" } else { "" };
        return (
            start - usize::from(negative)..end,
            format!("{sign}{:0width$}", sum.abs()),
        );
    };
    let sum = (value + amount) as u64;
    let last_letter = text[start..end].chars().rfind(char::is_ascii_alphabetic);
    let digits = match (radix, last_letter) {
        (2, _) => format!("{sum:0width$b}"),
        (_, Some('A'..='Z')) => format!("{sum:0width$X}"),
        _ => format!("{sum:0width$x}"),
    };
    (start..end, format!("{}{digits}", &text[start..first]))
}

fn signed(way: Way, count: usize) -> i128 {
    count as i128 * if way == Way::Forward { 1 } else { -1 }
}

impl Engine<'_> {
    pub(super) fn add_at_cursor(&mut self, way: Way, count: usize) -> Outcome {
        self.keep_own_line();
        let (text, line) = (self.own_line(), self.cursor.line);
        let start = number_near(text.as_bytes(), self.cursor.byte).ok_or(Failed)?;
        let (bytes, new) = added(&text, start, 0, signed(way, count));
        self.cursor = self.splice_line(line, bytes.clone(), &new);
        self.mark_change(Place::new(line, bytes.start), self.cursor);
        self.cursor.byte -= 1;
        self.forget_goal();
        Ok(())
    }

    /// Adds to the first number of each selected line: progressively, the count more to each.
    pub(super) fn add_in(&mut self, region: &Region, way: Way, count: usize, progressive: bool) {
        self.keep_for_undo(region.lines());
        let mut amount = signed(way, count);
        if region.extent == Extent::Lines {
            self.cursor.byte = 0;
        }
        for number in region.lines() {
            let (text, bytes) = (self.line(number), self.bytes_in(region, number));
            if let Some(at) = text[bytes.clone()].find(|it: char| it.is_ascii_digit()) {
                let (bytes, new) = added(&text[..bytes.end], bytes.start + at, bytes.start, amount);
                self.splice_line(number, bytes, &new);
                self.note_changed_place(Place::new(region.start.line, 0), false);
                amount += if progressive { signed(way, count) } else { 0 };
            }
        }
    }
}
