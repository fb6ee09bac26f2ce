//! The files view.

use ratatui::layout::Rect;

use super::Canvas;
use crate::app::Workspace;
use crate::app::files::Files;

pub fn draw(_files: &Files, _workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    canvas.hint(area, "Nothing to show.");
}
