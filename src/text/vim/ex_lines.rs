//! The `:` commands that work on lines.

use std::ops::Range;

use super::address::Addresses;
use super::command::PutStyle;
use super::finder::Finder;
use super::state::{Destination, Input, Visits};
use super::{Engine, Outcome, Place, line, pattern};

/// The most lines that `:p` lists.
const MOST_PRINTED: usize = 10_000;

impl Engine<'_> {
    /// `:g`, or with `wanted` false, `:v`.
    pub(super) fn global(&mut self, lines: Range<usize>, rest: &str, wanted: bool) -> Outcome {
        let mut characters = rest.trim_start().chars();
        let Some(delimiter) = characters.next().filter(|it| !it.is_alphanumeric()) else {
            return self.complain(":g needs a pattern, as in :g/pattern/d.");
        };
        let (source, command) = pattern::split(characters.as_str(), delimiter);
        let command = command.filter(|it| !it.trim().is_empty()).unwrap_or("p");
        let pattern = self.use_pattern(&source, None)?;
        self.vim.memory.substituted = Some(pattern.clone());
        let finder = Finder::new(self, &pattern);
        let is_chosen = |&line: &usize| finder.find(Place::new(line, 0)).is_some() == wanted;
        // Inside another :g, it only tests the line that that one is on.
        if self.visiting.is_some() {
            return if is_chosen(&self.cursor.line) {
                self.ex(command)
            } else {
                Ok(())
            };
        }
        let chosen: Vec<usize> = lines.rev().filter(is_chosen).collect();
        if chosen.is_empty() {
            self.inform(format!("No line was chosen by {}", pattern.source));
            return Ok(());
        }
        self.mark_jump();
        self.visiting = Some(Visits::of(chosen));
        self.vim.memory.substituted_in_global = false;
        let mut outcome = Ok(());
        while outcome.is_ok()
            && let Some(line) = self.visiting.as_mut().and_then(Visits::take_next)
        {
            self.cursor = self.within(Place::new(line, 0));
            outcome = self.ex(command);
        }
        self.visiting = None;
        if self.vim.memory.substituted_in_global {
            self.go_to_text();
        }
        outcome
    }

    pub(super) fn normal(&mut self, range: Addresses, keys: &str) -> Outcome {
        if range.given == 0 {
            return self.run_keys(keys);
        }
        range.lines().try_for_each(|line| {
            self.cursor = self.within(Place::new(line, 0));
            self.run_keys(keys)
        })
    }

    /// `below` counts from 1, here and in the two that follow.
    pub(super) fn put_below(&mut self, below: usize, name: Option<char>) -> Outcome {
        self.keep_for_undo(below..below);
        let lines = self.register(name)?.lines;
        self.put_lines(below, &lines, PutStyle::Plain, 1);
        self.cursor.line = below + lines.len() - 1;
        self.go_to_text();
        Ok(())
    }

    pub(super) fn copy_lines(&mut self, lines: Range<usize>, below: usize) {
        self.insert_lines(below, &self.lines(lines.clone()));
        self.end_at(below..below + lines.len());
    }

    pub(super) fn move_lines(&mut self, lines: Range<usize>, below: usize) -> Outcome {
        if lines.start < below && below < lines.end {
            return self.complain("Lines cannot move into themselves.");
        }
        let count = lines.len();
        if !(lines.start..=lines.end).contains(&below) {
            self.insert_lines(below, &self.lines(lines.clone()));
            let from = lines.start + if below < lines.start { count } else { 0 };
            self.map_marks(|place| match (from..from + count).contains(&place.line) {
                true => Place::new(place.line - from + below, place.byte),
                false => place,
            });
            self.delete_lines(from..from + count);
        }
        let first = if below >= lines.end {
            below - count
        } else {
            below
        };
        self.end_at(first..first + count);
        Ok(())
    }

    fn end_at(&mut self, lines: Range<usize>) {
        self.mark_change(Place::new(lines.start, 0), Place::new(lines.end - 1, 0));
        self.local.line_before = None;
        self.go_to_line(lines.end - 1);
    }

    pub(super) fn sort(&mut self, lines: Range<usize>, flags: &str, reversed: bool) -> Outcome {
        if flags.contains(|it| !"inu ".contains(it)) {
            return self.complain(":sort takes only i, n and u.");
        }
        if lines.len() < 2 {
            return Ok(());
        }
        let folded = |text: &String| {
            if flags.contains('i') {
                text.to_lowercase()
            } else {
                text.clone()
            }
        };
        let number = |text: &String| {
            let start = text.find(|it: char| it.is_ascii_digit())?;
            let digits = text[start..]
                .split(|it: char| !it.is_ascii_digit())
                .next()?;
            let value = digits.parse().unwrap_or(i64::MAX);
            Some(if text[..start].ends_with('-') {
                -value
            } else {
                value
            })
        };
        let mut sorted = self.lines(lines.clone());
        match flags.contains('n') {
            true => sorted.sort_by_cached_key(number),
            false => sorted.sort_by_cached_key(folded),
        }
        if reversed {
            sorted.reverse();
        }
        if flags.contains('u') {
            sorted.dedup_by_key(|text| folded(text));
        }
        self.replace_lines(lines.clone(), &sorted);
        self.cursor.line = lines.start;
        self.go_to_text();
        Ok(())
    }

    /// Writes every run of blanks that has a tab again, as `expandtab` would have it.
    pub(super) fn retab(&mut self, lines: Range<usize>) {
        for number in lines {
            let text = self.line(number);
            let parts: Vec<_> = line::layout(&text, self.tab()).collect();
            let is_blank = |bytes: &Range<usize>| line::is_white(&text[bytes.clone()]);
            let run = |run: &[(Range<usize>, Range<usize>)]| {
                let (first, last) = (&run[0], &run[run.len() - 1]);
                match &text[first.0.start..last.0.end] {
                    blanks if blanks.contains('\t') => {
                        self.vim.options.blanks(first.1.start, last.1.end)
                    }
                    other => other.to_owned(),
                }
            };
            let new: String = parts
                .chunk_by(|a, b| is_blank(&a.0) == is_blank(&b.0))
                .map(run)
                .collect();
            if new != *text {
                self.set_line(number, &new);
            }
        }
    }

    pub(super) fn print(&mut self, lines: Range<usize>) {
        for number in lines
            .clone()
            .take(MOST_PRINTED.saturating_sub(self.printed.len()))
        {
            self.printed
                .push(format!("{:>5}  {}", number + 1, self.line(number)));
        }
        self.go_to_line(lines.end - 1);
    }

    /// Takes a filter's output. With none, because it failed, the text stays as it is.
    pub fn filter_ended(&mut self, output: Option<&str>) {
        let Input::Shell(destination) = std::mem::take(&mut self.vim.input) else {
            return;
        };
        let new: Option<Vec<String>> = output.map(|text| text.lines().map(String::from).collect());
        match (new, destination) {
            (Some(new), Destination::Replace(lines)) if lines.end <= self.line_count() => {
                self.replace_lines(lines.clone(), &new);
                self.cursor.line = lines.start.min(self.last_line());
                self.go_to_text();
            }
            (Some(new), Destination::Below(line)) if line <= self.line_count() => {
                self.insert_lines(line, &new);
                self.cursor.line = (line + new.len()).max(1) - 1;
                self.go_to_text();
            }
            _ => self.vim.reset(),
        }
        self.return_to_insert();
        self.settle();
        self.resume();
    }
}
