//! Edits to the whole lines that the selections touch.

use std::ops::Range;

use super::indent::Indent;
use super::{Document, Edit, EditKind, Editing, EditorSettings, Language, Position, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Editing<'_> {
    /// Runs of lines, in order and apart. A selection that ends at the start of a line leaves that
    /// line out.
    pub(super) fn selected_lines(&self) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for range in self.selections().all().iter().map(|it| it.range()) {
            let last = range.end.saturating_sub(1).max(range.start);
            let lines = self.position(range.start).line..self.position(last).line + 1;
            match runs.last_mut() {
                Some(run) if lines.start <= run.end => run.end = lines.end,
                _ => runs.push(lines),
            }
        }
        runs
    }

    /// Makes the edit that `edit` gives for each selected line, from its start and its text.
    fn edit_lines(&mut self, edit: impl Fn(usize, &str) -> Option<Edit>) {
        let edit_line = |line| edit(self.text().line_to_char(line), &self.line(line));
        let lines = self.selected_lines().into_iter().flatten();
        self.apply(lines.filter_map(edit_line).collect());
    }

    pub(super) fn indent_lines(&mut self, settings: &EditorSettings, language: Language) {
        let step = match language {
            Language::Make => Indent::Tab.step_from(0),
            _ => Indent::of(self, settings).step_from(0),
        };
        self.edit_lines(|start, line| (!line.is_empty()).then(|| Edit::new(start..start, &step)));
    }

    pub fn unindent_lines(&mut self, settings: &EditorSettings) {
        let indent = Indent::of(self, settings);
        self.edit_lines(|start, line| {
            let indentation = lines::indentation(line);
            let end = start + indentation.len();
            let count = indent.step_back(indentation, settings);
            Some(Edit::new(end - count..end, ""))
        });
    }

    /// Comments the lines out, or back in if all of them are comments.
    pub fn toggle_comment(&mut self, language: Language) {
        let (comment, ending) = (language.comment(), language.comment_end());
        let texts = self
            .selected_lines()
            .into_iter()
            .flatten()
            .map(|line| self.line(line));
        let code = texts.filter(|line| !line.trim().is_empty());
        let (margins, commented): (Vec<_>, Vec<_>) = code
            .map(|line| {
                let margin = lines::indentation(&line).len();
                (margin, line[margin..].starts_with(comment))
            })
            .unzip();
        let Some(margin) = margins.into_iter().min() else {
            return;
        };
        if !ending.is_empty() {
            self.edit_lines(|start, line| {
                let code = line.get(margin..).filter(|code| !code.trim().is_empty())?;
                let inner = code
                    .trim()
                    .strip_prefix(comment)
                    .map(|it| it.trim_end_matches(ending));
                let text = match inner.filter(|_| !commented.contains(&false)) {
                    Some(inner) => inner.strip_prefix(' ').unwrap_or(inner).trim_end().into(),
                    None => format!("{comment} {code} {ending}"),
                };
                Some(Edit::new(
                    start + margin..start + line.chars().count(),
                    text,
                ))
            });
        } else if commented.contains(&false) {
            self.edit_lines(|start, line| {
                let at = start + margin;
                (!line.trim().is_empty()).then(|| Edit::new(at..at, format!("{comment} ")))
            });
        } else {
            self.edit_lines(|start, line| {
                let margin = lines::indentation(line).len();
                let rest = line[margin..].strip_prefix(comment)?;
                let length = comment.len() + usize::from(rest.starts_with(' '));
                Some(Edit::new(start + margin..start + margin + length, ""))
            });
        }
    }

    pub fn delete_lines(&mut self) {
        let start = |line| self.text().line_to_char(line);
        let runs = self.selected_lines().into_iter();
        self.apply(
            runs.map(|run| Edit::new(start(run.start)..start(run.end), ""))
                .collect(),
        );
    }

    /// Copies the lines below themselves. The selections go with the copies.
    pub fn duplicate_lines(&mut self) {
        let (mut edits, mut distances, mut added) = (Vec::new(), Vec::new(), 0);
        for run in self.selected_lines() {
            let start = self.text().line_to_char(run.start);
            let end = lines::content(self.text(), run.end - 1).end;
            let copy = self.text().slice(start..end);
            edits.push(Edit::new(
                end..end,
                format!("{}{copy}", self.line_ending().as_str()),
            ));
            added += run.len() as isize;
            distances.push((run.start, added));
        }
        self.change_lines(edits, |line| {
            distances[distances.partition_point(|it| it.0 <= line) - 1].1
        });
    }

    pub fn move_lines(&mut self, direction: Direction) {
        let runs = self.selected_lines().into_iter();
        let swaps: Option<Vec<_>> = runs.map(|run| self.swap(run, direction)).collect();
        if let Some(swaps) = swaps {
            let distance = if direction == Direction::Forward {
                1
            } else {
                -1
            };
            self.change_lines(swaps.concat(), |_| distance);
        }
    }

    /// Makes edits, and moves each selection down by the `distance` for its first line.
    fn change_lines(&mut self, edits: Vec<Edit>, distance: impl Fn(usize) -> isize) {
        let (old, before) = (self.text().clone(), self.selections().clone());
        self.change(edits, EditKind::Single, |editing| {
            before.map(|selection| {
                let distance = distance(old.char_to_line(selection.range().start));
                selection.map(|end| {
                    let Position { line, column } = Position::at(&old, end);
                    editing.offset(Position::new(line.saturating_add_signed(distance), column))
                })
            })
        });
    }
}

impl Document {
    /// Swaps lines with their neighbour, by moving the neighbour so that their marks stay on them.
    fn swap(&self, run: Range<usize>, direction: Direction) -> Option<[Edit; 2]> {
        let text = self.text();
        let start = text.line_to_char(run.start);
        let last_ending = lines::ending(text, run.end - 1);
        let end = last_ending.start;
        match direction {
            Direction::Backward if run.start > 0 => {
                let above = lines::content(text, run.start - 1);
                let moved = format!(
                    "{}{}",
                    text.slice(above.end..start),
                    text.slice(above.clone())
                );
                Some([
                    Edit::new(above.start..start, ""),
                    Edit::new(end..end, moved),
                ])
            }
            Direction::Forward if last_ending.end < text.len_chars() => {
                let below = lines::content(text, run.end);
                let moved = format!("{}{}", text.slice(below.clone()), text.slice(last_ending));
                Some([
                    Edit::new(start..start, moved),
                    Edit::new(end..below.end, ""),
                ])
            }
            _ => None,
        }
    }
}
