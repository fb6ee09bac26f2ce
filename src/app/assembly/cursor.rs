//! The selected row, and its tie to the editor's cursor.

use std::collections::BTreeSet;

use super::{Assembly, HEADING_ROWS};
use crate::app::{Context, Location, Pane, Signal, Workspace};
use crate::compile::assembly::{Change, Place, Row};
use crate::text::Position;

impl Assembly {
    pub fn is_linked(&self, row: usize) -> bool {
        self.place(row).is_some_and(|it| self.linked.contains(&it))
    }

    pub(super) fn place(&self, row: usize) -> Option<Place> {
        self.rows.get(row)?.0.place()
    }

    /// Where a line of the compiled text is now, if its file is on screen.
    pub fn line_now(&self, place: Place, workspace: &Workspace) -> Option<usize> {
        let (compiled, buffer) = (self.compiled.as_ref()?, workspace.buffers.active()?);
        (*compiled.module.files.get(place.file)? == workspace.path_of(buffer)).then_some(())?;
        // A file that was opened since was compiled as it is on disk.
        let then = compiled.subject.revision_of(buffer.id);
        let was = Position::new(place.line, 0);
        Some(
            then.map_or(was, |then| buffer.document.map_position(was, then))
                .line,
        )
    }

    /// The rows of the function that the selected row is in.
    pub fn function(&self) -> std::ops::Range<usize> {
        let is_start = |at: &usize| matches!(self.rows[*at].0, Row::Function(_));
        let after = (self.selected + 1).min(self.rows.len());
        let end = (after..self.rows.len()).find(is_start);
        (0..after).rfind(is_start).unwrap_or(0)..end.unwrap_or(self.rows.len())
    }

    /// The next row for which `wanted` holds, going round at the ends.
    pub(super) fn find_row(&self, is_down: bool, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let count = self.rows.len();
        let steps = (1..=count).map(|step| if is_down { step } else { count - step });
        steps
            .map(|step| (self.selected + step) % count)
            .find(|at| wanted(*at))
    }

    pub(super) fn starts_piece(&self, row: usize) -> bool {
        self.is_linked(row) && row.checked_sub(1).is_none_or(|it| !self.is_linked(it))
    }

    pub(super) fn starts_change(&self, row: usize) -> bool {
        let is_changed = |at: usize| self.rows[at].1 != Change::Same;
        is_changed(row) && !row.checked_sub(1).is_some_and(is_changed)
    }

    pub(super) fn select(&mut self, row: usize, cx: &mut Context) {
        (self.selected, self.has_moved) = (row.min(self.rows.len().saturating_sub(1)), true);
        self.keep_in_view(cx);
        self.move_cursor(self.place(self.selected), cx);
    }

    pub(super) fn move_cursor(&self, place: Option<Place>, cx: &mut Context) {
        if let Some(line) = place.and_then(|it| self.line_now(it, cx))
            && let Some(buffer) = cx.buffers.active_mut()
        {
            buffer.set_cursor(Position::new(line, 0));
        }
    }

    pub(super) fn visit(&self, cx: &mut Context) {
        if let Some((place, compiled)) = self.place(self.selected).zip(self.compiled.as_ref()) {
            let line = self.line_now(place, cx).unwrap_or(place.line);
            cx.signal(Signal::Open(Location {
                path: compiled.module.files[place.file].clone(),
                position: Some(Position::new(line, 0)),
            }));
        }
    }

    pub(super) fn follow_cursor(&mut self, workspace: &Workspace) {
        if workspace.layout.area(Pane::Fragments).is_some() {
            self.show_cursors_instruction(workspace);
        }
        if workspace.layout.area(Pane::Assembly).is_none() {
            return;
        }
        let cursor = workspace.buffers.active().map(|it| it.cursor().line);
        let mut linked = BTreeSet::from_iter(self.rows.iter().filter_map(|(row, _)| row.place()));
        linked.retain(|place| cursor.is_some() && self.line_now(*place, workspace) == cursor);
        self.linked = linked;
        let is_browsing = workspace.layout.focused() == Pane::Assembly && self.has_moved;
        if !self.is_linked(self.selected) && !is_browsing {
            // Each instance of a template has the same lines, so the one in view comes first.
            let mut rows = self.function().chain(0..self.rows.len());
            self.jump_to(rows.find(|row| self.is_linked(*row)), workspace);
        }
        self.keep_in_view(workspace);
    }

    pub(super) fn jump_to(&mut self, row: Option<usize>, workspace: &Workspace) {
        let Some(row) = row else { return };
        self.selected = row;
        if !(self.top..self.top + height(workspace) * 2 / 3).contains(&row) {
            self.top = row.saturating_sub(height(workspace) / 3);
        }
    }

    fn keep_in_view(&mut self, workspace: &Workspace) {
        let highest = (self.selected + 1).saturating_sub(height(workspace));
        self.top = self.top.clamp(highest, self.selected);
    }
}

/// The rows of code that show, under those that name the function.
fn height(workspace: &Workspace) -> usize {
    let area = workspace.layout.area(Pane::Assembly).unwrap_or_default();
    area.height.saturating_sub(HEADING_ROWS).max(1).into()
}
