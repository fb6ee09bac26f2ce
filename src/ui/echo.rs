//! A typed character's echo: its row, drawn over the last frame ahead of the rest.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::{Canvas, Frame, editor};
use crate::app::{Buffer, BufferId, Input, Pane, State};

/// The furthest that a typed or deleted character moves the cursor, short of a scroll.
const WIDEST_GLYPH: u16 = 2;

/// Whether `input` is about to type or delete a character, in code that nothing lies over.
pub fn is_typing(input: &Input, state: &State) -> bool {
    let (workspace, editor) = (&state.workspace, &state.features.editor);
    matches!(input, Input::Key(key) if key.typed().is_some() || key.code == KeyCode::Backspace)
        && workspace.layout.focused() == Pane::Editor
        && workspace.dialogs.is_empty()
        && workspace.pending_dialogs.previewed().is_none()
        && workspace.notices.is_empty()
        && !workspace.presenting
        && editor.popup().is_none()
        && editor.search.bar().is_none()
}

/// The active buffer as it was before a key.
#[derive(Clone, Copy)]
pub struct Before {
    buffer: BufferId,
    cursor: usize,
    length: usize,
}

impl Before {
    /// Nothing, where the cursor's line or its edits show in more than one row.
    pub fn of(state: &State) -> Option<Self> {
        let (workspace, editor) = (&state.workspace, &state.features.editor);
        let buffer = workspace.buffers.active()?;
        let (document, line) = (&buffer.document, buffer.cursor().line);
        let selections = buffer.view.cursors.selections(document);
        let rows = buffer
            .view
            .viewport
            .rows(document, editor.frame(workspace)?);
        let mut rows = rows.iter().filter(|row| row.line == line);
        let is_alone =
            rows.next()?.message.as_ref().is_none_or(|it| !it.is_cut) && rows.next().is_none();
        let mut splits = workspace.buffers.splits().ids().into_iter();
        let shows_twice = splits.any(|split| {
            split != workspace.buffers.focused_split()
                && workspace
                    .buffers
                    .in_split(split)
                    .is_some_and(|it| it.id == buffer.id)
        });
        (is_alone && !shows_twice && !selections.are_many() && selections.primary().is_empty())
            .then(|| Self {
                buffer: buffer.id,
                cursor: selections.primary().head,
                length: document.text().len_chars(),
            })
    }

    /// The buffer now, if the key put one character into the code that changes no other row of it.
    pub fn after_one_row_changed(self, state: &State) -> Option<Self> {
        let is_next = |now: &Self| {
            (now.buffer, now.cursor, now.length) == (self.buffer, self.cursor + 1, self.length + 1)
        };
        let is_plain = |buffer: &Buffer| {
            let mut backward = buffer.document.text().chars_at(self.cursor + 1).reversed();
            let [typed, previous] =
                [backward.next(), backward.next()].map(Option::unwrap_or_default);
            // These open or close a comment, a string or a block.
            !"\"'`\\()[]{}".contains(typed) && !matches!([previous, typed], ['/', '*'] | ['*', '/'])
        };
        let workspace = &state.workspace;
        (Self::of(state).filter(is_next)).filter(|_| {
            workspace.notices.is_empty() && workspace.buffers.active().is_some_and(is_plain)
        })
    }
}

/// Returns the frame and the row of it that was drawn again, or nothing if the code has moved.
pub fn draw(state: &State, last: Frame) -> Option<(Frame, u16)> {
    let workspace = &state.workspace;
    let (area, was) = (workspace.layout.area(Pane::Editor)?, last.cursor?);
    let row = Rect::new(area.x, was.y, area.width, 1).intersection(area);
    let mut canvas = Canvas::over(last, &workspace.theme);
    canvas.clipped(row, |canvas| {
        canvas.blank();
        let spotlight = state.features.present.spotlight(workspace);
        editor::draw(&state.features.editor, spotlight, workspace, canvas);
    });
    let cursor = canvas.cursor?;
    let has_stayed = cursor.y == was.y && cursor.x.abs_diff(was.x) <= WIDEST_GLYPH;
    has_stayed.then(|| (canvas.finish(), was.y))
}
