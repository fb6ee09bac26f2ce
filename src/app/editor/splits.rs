//! The commands that make, close, size and go between splits.

use ratatui::layout::Position;

use super::regions::{Regions, all_fit};
use super::{Command, Editor};
use crate::app::Workspace;
use crate::app::buffers::{Axis, SplitId};

const COLUMNS_A_STEP: i16 = 4;
const ROWS_A_STEP: i16 = 2;

impl Editor {
    pub(super) fn split_command(&mut self, command: Command, workspace: &mut Workspace) {
        use Axis::{SideBySide, Stacked};
        use Command::*;
        let Some(regions) = self.regions(workspace) else {
            return;
        };
        let (ids, focused) = (
            workspace.buffers.splits().ids(),
            workspace.buffers.focused_split(),
        );
        let index = ids.iter().position(|id| *id == focused).unwrap_or(0);
        let mut grow = |axis, cells| {
            _ = workspace
                .buffers
                .splits_mut()
                .grow(focused, axis, cells, regions.room)
        };
        match command {
            SplitWider => grow(SideBySide, COLUMNS_A_STEP),
            SplitNarrower => grow(SideBySide, -COLUMNS_A_STEP),
            SplitTaller => grow(Stacked, ROWS_A_STEP),
            SplitShorter => grow(Stacked, -ROWS_A_STEP),
            EvenSplits => workspace.buffers.splits_mut().make_even(),
            SplitRight => split(SideBySide, &regions, workspace),
            SplitDown => split(Stacked, &regions, workspace),
            CloseSplit => workspace.buffers.close_split(focused),
            OnlySplit => {
                let others = ids.into_iter().filter(|id| *id != focused);
                others.for_each(|id| workspace.buffers.close_split(id));
            }
            NextSplit => workspace.buffers.focus_split(ids[(index + 1) % ids.len()]),
            PreviousSplit => workspace
                .buffers
                .focus_split(ids[(index + ids.len() - 1) % ids.len()]),
            _ => {
                if let Some(next) = neighbour(command, &regions, workspace) {
                    workspace.buffers.focus_split(next);
                }
            }
        }
    }
}

fn split(axis: Axis, regions: &Regions, workspace: &mut Workspace) {
    let (mut trial, focused) = (
        workspace.buffers.splits().clone(),
        workspace.buffers.focused_split(),
    );
    trial.divide(focused, axis, focused);
    match all_fit(&trial, regions.room) {
        true => workspace.buffers.split(axis),
        false => workspace.inform("There is no room for another split."),
    }
}

/// The split next to the focused one, in line with its cursor.
fn neighbour(command: Command, regions: &Regions, workspace: &Workspace) -> Option<SplitId> {
    let (region, buffer) = (
        regions.of(workspace.buffers.focused_split())?,
        workspace.buffers.active()?,
    );
    let cursor = buffer
        .view
        .viewport
        .locate(buffer.cursor(), &buffer.document, region.frame);
    let (row, column) = cursor.unwrap_or_default();
    let (area, x, y) = (
        region.area(),
        region.body.x + region.frame.gutter + column as u16,
        region.body.y + row as u16,
    );
    let cell = match command {
        // Across the rule between them.
        Command::FocusLeft => Position::new(area.x.checked_sub(2)?, y),
        Command::FocusRight => Position::new(area.right() + 1, y),
        Command::FocusUp => Position::new(x, area.y.checked_sub(1)?),
        Command::FocusDown => Position::new(x, area.bottom()),
        _ => return None,
    };
    let beside = Position::new(cell.x.saturating_sub(1), cell.y);
    regions.at(cell).or(regions.at(beside)).map(|it| it.split)
}
