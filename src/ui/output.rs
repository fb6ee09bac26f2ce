//! The output view.

use ratatui::layout::Rect;

use super::Canvas;
use crate::app::Workspace;
use crate::app::output::Output;

pub fn draw(_output: &Output, _workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    canvas.hint(area, "Nothing to show.");
}

pub fn header(_output: &Output, _workspace: &Workspace) -> super::Header {
    super::Header::default()
}
