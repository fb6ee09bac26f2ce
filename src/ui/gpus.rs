//! The gpus view.

use ratatui::layout::Rect;

use super::Canvas;
use crate::app::Workspace;
use crate::app::gpus::Gpus;

pub fn draw(_gpus: &Gpus, _workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    canvas.hint(area, "Nothing to show.");
}

pub fn header(_gpus: &Gpus, _workspace: &Workspace) -> super::Header {
    super::Header::default()
}
