//! A run's lines, ours and the program's, and the part of them that is in view.

use std::ops::{Range, RangeInclusive};

use crossterm::event::{MouseButton, MouseEventKind};
use ratatui::layout::{Margin, Rect};
use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{Mouse, PaneInput};
use crate::host::transcript::{Line, Pen, Transcript};
use crate::theme::Role;

const MOST_SEARCHED_LINES: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

/// One row of the pane: a line, or a piece of one that wraps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub number: usize,
    pub bytes: Range<usize>,
}

#[derive(Default)]
pub struct Scrollback {
    pub transcript: Transcript,
    pub search: Option<Regex>,
    /// Our own lines, before and after the program's.
    introduction: Vec<(Role, String)>,
    remarks: Vec<(Role, String)>,
    /// The line and byte at which the bottom row starts. With none, the view follows the end.
    bottom: Option<(usize, usize)>,
    /// The line where the selection began, and the one where it ends.
    selection: Option<(usize, usize)>,
}

/// Some of the lines, to be shown on another screen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    introduction: Vec<(Role, String)>,
    lines: Vec<Vec<(String, Pen)>>,
    remarks: Vec<(Role, String)>,
}

pub fn text_area(pane: Rect) -> Rect {
    pane.inner(Margin::new(u16::from(pane.width > 2), 0))
}

impl Scrollback {
    pub fn introduce(&mut self, role: Role, text: String) {
        self.introduction.push((role, text));
    }

    pub fn remark(&mut self, role: Role, text: String) {
        self.remarks
            .extend(text.lines().map(|line| (role, line.to_owned())));
    }

    pub fn numbers(&self) -> Range<usize> {
        let Range { start, end } = self.transcript.numbers();
        let before = self.introduction.len();
        (if start == 0 { 0 } else { before + start })..before + end + self.remarks.len()
    }

    /// A line, with its role if it is one of ours.
    pub fn line(&self, number: usize) -> (Line<'_>, Option<Role>) {
        let ours = match number.checked_sub(self.introduction.len()) {
            None => self.introduction.get(number),
            Some(number) => match self.transcript.line(number) {
                Some(line) => return (line, None),
                None => number
                    .checked_sub(self.transcript.numbers().end)
                    .and_then(|index| self.remarks.get(index)),
            },
        };
        ours.map_or((Line::plain(""), None), |(role, text)| {
            (Line::plain(text), Some(*role))
        })
    }

    pub fn excerpt(&self, numbers: Range<usize>) -> Excerpt {
        let mut excerpt = Excerpt::default();
        for number in numbers.start.max(self.numbers().start)..numbers.end {
            match self.line(number) {
                (line, None) => excerpt.lines.push(line.runs()),
                (line, Some(role)) if number < self.introduction.len() => {
                    excerpt.introduction.push((role, line.text.to_owned()))
                }
                (line, Some(role)) => excerpt.remarks.push((role, line.text.to_owned())),
            }
        }
        excerpt
    }

    pub fn show(&mut self, excerpt: Excerpt) {
        self.transcript = Transcript::of_runs(&excerpt.lines);
        (self.introduction, self.remarks) = (excerpt.introduction, excerpt.remarks);
    }

    pub fn is_following(&self) -> bool {
        self.bottom.is_none()
    }

    pub fn selection(&self) -> Option<RangeInclusive<usize>> {
        self.selection
            .map(|(anchor, end)| anchor.min(end)..=anchor.max(end))
    }

    /// The rows in view, from the top.
    pub fn rows(&self, pane: Rect) -> Vec<Row> {
        let height = usize::from(pane.height);
        let mut rows: Vec<Row> = self.rows_up(self.bottom, pane).take(height).collect();
        if rows.len() < height {
            return self.rows_down((0, 0), pane).take(height).collect();
        }
        rows.reverse();
        rows
    }

    pub fn follow(&mut self) {
        (self.bottom, self.selection) = (None, None);
    }

    pub fn scroll_to_top(&mut self, pane: Rect) {
        self.bottom = Some((0, 0));
        self.scroll(0, pane);
    }

    pub fn input(&mut self, input: &PaneInput, pane: Rect) {
        let moved = input.rows_moved((pane.height as isize - 1).max(1));
        match *input {
            _ if moved != 0 => self.scroll(moved, pane),
            PaneInput::Mouse(Mouse {
                kind: MouseEventKind::Down(MouseButton::Left),
                ..
            }) => self.selection = None,
            PaneInput::Mouse(Mouse {
                kind: MouseEventKind::Drag(MouseButton::Left),
                row,
                ..
            }) => {
                let inside = row.clamp(0, (i32::from(pane.height) - 1).max(0));
                self.scroll((row - inside).signum() as isize, pane);
                let rows = self.rows(pane);
                if let Some(row) = rows.get(inside as usize).or(rows.last()) {
                    self.selection = Some((
                        self.selection.map_or(row.number, |(anchor, _)| anchor),
                        row.number,
                    ));
                }
            }
            _ => {}
        }
    }

    /// The line and the byte under a click that has selected nothing.
    pub fn clicked(&self, input: &PaneInput, pane: Rect) -> Option<(String, usize)> {
        let mouse = match input {
            PaneInput::Mouse(mouse) if mouse.kind == MouseEventKind::Up(MouseButton::Left) => mouse,
            _ => return None,
        };
        let rows = self.rows(pane);
        let row = rows.get(usize::try_from(mouse.row).ok()?)?;
        let text = self.line(row.number).0.text;
        let mut end = i32::from(text_area(pane).x - pane.x);
        let mut graphemes = text[row.bytes.clone()].grapheme_indices(true);
        let (offset, _) = graphemes.find(|(_, grapheme)| {
            end += grapheme.width().max(1) as i32;
            end > mouse.column
        })?;
        (self.selection.is_none()).then(|| (text.to_owned(), row.bytes.start + offset))
    }

    /// The selected lines, or else those from the bottom of the view up.
    pub fn lines_up(&self, pane: Rect) -> Vec<String> {
        let Range { start, end } = self.numbers();
        let bottom = self.rows(pane).last().map_or(end, |row| row.number + 1);
        let numbers = self
            .selection()
            .map_or(start..bottom, |it| *it.start()..it.end() + 1);
        let numbers = numbers.rev().take(MOST_SEARCHED_LINES);
        numbers.map(|it| self.line(it).0.text.to_owned()).collect()
    }

    pub fn extend_selection(&mut self, direction: Direction, pane: Rect) {
        let Range { start, end } = self.numbers();
        let (anchor, line) = match (self.selection, direction, self.rows(pane).last()) {
            (Some((anchor, line)), Direction::Up, _) => (anchor, line.saturating_sub(1).max(start)),
            (Some((anchor, line)), Direction::Down, _) => {
                (anchor, (line + 1).min(end.saturating_sub(1)))
            }
            (None, _, Some(last)) => (last.number, last.number),
            (None, _, None) => return,
        };
        self.selection = Some((anchor, line));
        self.reveal(line, 0, pane);
    }

    /// The selected lines or, with none selected, all that the program printed.
    pub fn take_selected_text(&mut self) -> String {
        let lines: Vec<Line> = match self.selection() {
            Some(numbers) => numbers.map(|number| self.line(number).0).collect(),
            None => self.transcript.lines().collect(),
        };
        let text = lines.iter().flat_map(|line| [line.text, "\n"]).collect();
        self.selection = None;
        text
    }

    /// Selects the next line with a match, going round at the ends. False if there is none.
    pub fn find(&mut self, direction: Direction, pane: Rect) -> bool {
        let Range { start, end } = self.numbers();
        let from = self
            .selection
            .map_or(end, |(_, line)| line.clamp(start, end));
        let matched = |number| {
            Some((
                number,
                self.search
                    .as_ref()?
                    .find(self.line(number).0.text)?
                    .start(),
            ))
        };
        let found = match direction {
            Direction::Up => (from..end).chain(start..from).rev().find_map(matched),
            Direction::Down => (from + 1..end).chain(start..end).find_map(matched),
        };
        if let Some((number, byte)) = found {
            self.selection = Some((number, number));
            self.reveal(number, byte, pane);
        }
        found.is_some()
    }

    fn reveal(&mut self, number: usize, byte: usize, pane: Rect) {
        if !self
            .rows(pane)
            .iter()
            .any(|row| row.number == number && (row.bytes.start..=row.bytes.end).contains(&byte))
        {
            self.bottom = Some((number, byte));
            self.scroll(pane.height as isize / 2, pane);
        }
    }

    pub fn scroll(&mut self, by: isize, pane: Rect) {
        let start_of = |row: &Row| (row.number, row.bytes.start);
        let Some(bottom) = self.rows(pane).last().map(start_of) else {
            return;
        };
        let moved = match by {
            ..0 => self
                .rows_up(Some(bottom), pane)
                .take(by.unsigned_abs() + 1)
                .last(),
            _ => self
                .rows_down(bottom, pane)
                .take(by.unsigned_abs() + 1)
                .last(),
        };
        self.bottom = moved.as_ref().map(start_of);
        if self.rows(pane).last() == self.rows_up(None, pane).next().as_ref() {
            self.bottom = None;
        }
    }

    fn rows_up(&self, from: Option<(usize, usize)>, pane: Rect) -> impl Iterator<Item = Row> {
        let (last, byte) = from.unwrap_or((usize::MAX, 0));
        let Range { start, end } = self.numbers();
        let rows = (start..end.min(last.saturating_add(1)))
            .rev()
            .flat_map(move |number| self.wrapped(number, pane).into_iter().rev());
        rows.filter(move |row| (row.number, row.bytes.start) <= (last, byte))
    }

    fn rows_down(&self, from: (usize, usize), pane: Rect) -> impl Iterator<Item = Row> {
        let Range { start, end } = self.numbers();
        let rows = (start.max(from.0)..end).flat_map(move |number| self.wrapped(number, pane));
        rows.filter(move |row| (row.number, row.bytes.start) >= from)
    }

    /// The program's lines break at the edge, as in a terminal, and ours between words.
    fn wrapped(&self, number: usize, pane: Rect) -> Vec<Row> {
        let (Line { text, .. }, role) = self.line(number);
        let columns = usize::from(text_area(pane).width);
        let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
        for (at, grapheme) in text.grapheme_indices(true) {
            used += grapheme.width().max(1);
            if used > columns && at > start {
                let space = role.and_then(|_| text[start..at].rfind(' '));
                let end = space.map_or(at, |space| start + space + 1);
                rows.push(Row {
                    number,
                    bytes: start..end,
                });
                (start, used) = (end, text[end..at + grapheme.len()].width());
            }
        }
        rows.push(Row {
            number,
            bytes: start..text.len(),
        });
        rows
    }
}
