//! Which of the standing panes have nothing to show, and so take no room.

use super::output::Phase;
use super::{Features, Pane, Workspace};
use crate::gpu::Unavailable;

pub(super) fn is_empty(pane: Pane, features: &Features, workspace: &Workspace) -> bool {
    match pane {
        Pane::Problems => {
            let shows_tour = features.workbench.is_first_start && features.problems.is_blank();
            features.problems.is_clear() && !shows_tour
        }
        Pane::Output => {
            let output = &features.output;
            output.run.phase == Phase::Idle && output.scrollback.numbers().is_empty()
        }
        Pane::Grid => features.grid.is_empty(workspace),
        // Any other failure is news to a user who expects a GPU.
        Pane::Gpus => matches!(
            workspace.gpus_shown(),
            None | Some(Err(Unavailable::NoDriver | Unavailable::NoDevice))
        ),
        _ => false,
    }
}
