//! Whether the screen is still on its way to what was asked for.

use super::{Pane, State};

impl State {
    /// Whether a demo's step still waits for a file, a build, a run or a pane's contents.
    pub fn is_preparing_step(&self) -> bool {
        let (features, layout) = (&self.features, &self.workspace.layout);
        let is_shown = |pane| layout.area(pane).is_some();
        features.is_busy()
            || features.present.is_stepping()
            || features.grid.is_stepping()
            || is_shown(Pane::Trace) && features.trace.is_stepping()
            || is_shown(Pane::Debug) && features.debug.is_fetching()
    }
}
