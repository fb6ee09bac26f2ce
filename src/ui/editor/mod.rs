//! The editor view.

use ratatui::layout::Rect;

use super::Canvas;
use crate::app::Workspace;
use crate::app::editor::Editor;

pub fn draw(_editor: &Editor, _workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    canvas.hint(area, "Nothing to show.");
}
