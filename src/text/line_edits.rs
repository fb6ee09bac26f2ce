//! Edits to the whole lines that the selection touches.

use std::ops::Range;

use super::indent::Indent;
use super::{Document, Edit, EditKind, EditorSettings, Language, Position, Selection, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Document {
    /// A selection that ends at the start of a line leaves that line out.
    fn selected_lines(&self) -> Range<usize> {
        let range = self.selection().range();
        let last = range.end.saturating_sub(1).max(range.start);
        self.position(range.start).line..self.position(last).line + 1
    }

    /// Makes the edit that `edit` gives for each selected line, from its start and its text.
    fn edit_lines(&mut self, edit: impl Fn(usize, &str) -> Option<Edit>) {
        let edit_line = |line| edit(self.text().line_to_char(line), &self.line(line));
        self.apply(self.selected_lines().filter_map(edit_line).collect());
    }

    pub(super) fn indent_lines(&mut self, settings: &EditorSettings) {
        let step = Indent::of(self, settings).step_from(0);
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
        let comment = language.comment();
        let texts = self.selected_lines().map(|line| self.line(line));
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
        if commented.contains(&false) {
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
        let lines = self.selected_lines();
        let [start, end] = [lines.start, lines.end].map(|line| self.text().line_to_char(line));
        self.replace(Edit::new(start..end, ""), EditKind::Single);
    }

    /// Copies the lines below themselves. The selection goes with the copy.
    pub fn duplicate_lines(&mut self) {
        let selected = self.selected_lines();
        let start = self.text().line_to_char(selected.start);
        let end = lines::content(self.text(), selected.end - 1).end;
        let copy = self.text().slice(start..end);
        let copy = format!("{}{copy}", self.line_ending().as_str());
        self.change_lines(vec![Edit::new(end..end, copy)], selected.len() as isize);
    }

    /// Swaps the lines with their neighbour, by moving the neighbour so that their marks stay on them.
    pub fn move_lines(&mut self, direction: Direction) {
        let (text, selected) = (self.text(), self.selected_lines());
        let start = text.line_to_char(selected.start);
        let last_ending = lines::ending(text, selected.end - 1);
        let end = last_ending.start;
        match direction {
            Direction::Backward if selected.start > 0 => {
                let above = lines::content(text, selected.start - 1);
                let moved = format!(
                    "{}{}",
                    text.slice(above.end..start),
                    text.slice(above.clone())
                );
                let edits = vec![
                    Edit::new(above.start..start, ""),
                    Edit::new(end..end, moved),
                ];
                self.change_lines(edits, -1);
            }
            Direction::Forward if last_ending.end < text.len_chars() => {
                let below = lines::content(text, selected.end);
                let moved = format!("{}{}", text.slice(below.clone()), text.slice(last_ending));
                let edits = vec![
                    Edit::new(start..start, moved),
                    Edit::new(end..below.end, ""),
                ];
                self.change_lines(edits, 1);
            }
            _ => {}
        }
    }

    /// Makes edits and moves the selection down by `distance` lines.
    fn change_lines(&mut self, edits: Vec<Edit>, distance: isize) {
        let Selection { anchor, head } = self.selection();
        let [anchor, head] = [anchor, head].map(|end| {
            let Position { line, column } = self.position(end);
            Position::new(line.saturating_add_signed(distance), column)
        });
        self.change(edits, EditKind::Single, |document| {
            Selection::new(document.offset(anchor), document.offset(head))
        });
    }
}
