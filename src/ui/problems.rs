//! The problems view.

use ratatui::layout::Rect;

use super::Canvas;
use crate::app::Workspace;
use crate::app::problems::Problems;

pub fn draw(_problems: &Problems, _workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    canvas.hint(area, "Nothing to show.");
}

pub fn header(_problems: &Problems, _workspace: &Workspace) -> super::Header {
    super::Header::default()
}
