//! A typed character's echo: its row and the footer, drawn over the last frame ahead of the rest.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::{Canvas, Frame, editor, footer};
use crate::app::{Input, Pane, State};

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

/// Returns the frame and the rows of it that were drawn again, or nothing if the code has moved.
pub fn draw(state: &State, last: Frame) -> Option<(Frame, [u16; 2])> {
    let workspace = &state.workspace;
    let (area, was) = (workspace.layout.area(Pane::Editor)?, last.cursor?);
    let row = Rect::new(area.x, was.y, area.width, 1).intersection(area);
    let footer = workspace.layout.footer();
    let mut canvas = Canvas::over(last, &workspace.theme);
    canvas.clipped(row, |canvas| {
        canvas.blank();
        let spotlight = state.features.present.spotlight(workspace);
        editor::draw(&state.features.editor, spotlight, workspace, canvas);
    });
    canvas.clipped(footer, |canvas| {
        canvas.forget_clicks();
        footer::draw(state, canvas);
    });
    let cursor = canvas.cursor?;
    let has_stayed = cursor.y == was.y && cursor.x.abs_diff(was.x) <= WIDEST_GLYPH;
    has_stayed.then(|| (canvas.finish(), [was.y, footer.y]))
}
