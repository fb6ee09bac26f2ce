//! The grid view.

use ratatui::layout::Rect;

use super::Canvas;
use crate::app::Workspace;
use crate::app::grid::Grid;

pub fn draw(_grid: &Grid, _workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    canvas.hint(area, "Nothing to show.");
}

pub fn header(_grid: &Grid, _workspace: &Workspace) -> super::Header {
    super::Header::default()
}
