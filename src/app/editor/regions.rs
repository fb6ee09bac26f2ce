//! How the pane is divided: the line of open files, the splits, and the find bar.

use ratatui::layout::{Position, Rect};

use super::{Bar, Editor};
use crate::app::buffers::{Axis, Edge, SplitId, Splits};
use crate::app::layout::split_rows;
use crate::app::viewport::Frame;
use crate::app::{Pane, Workspace};

/// A pane with fewer rows keeps them all for the code.
const ROWS_FOR_FILES: u16 = 6;

/// In the screen's cells.
pub struct Regions {
    /// Empty while one file is open.
    pub files: Rect,
    /// What the splits share.
    pub room: Rect,
    pub splits: Vec<Region>,
    pub edges: Vec<Edge>,
    pub bar: Rect,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub split: SplitId,
    /// Empty while there is one split.
    pub title: Rect,
    pub body: Rect,
    pub frame: Frame,
}

impl Region {
    pub fn area(&self) -> Rect {
        Rect {
            height: self.title.height + self.body.height,
            ..self.title
        }
    }
}

impl Regions {
    /// What parts the splits that stand side by side.
    pub fn rules(&self) -> impl Iterator<Item = Rect> {
        self.edges
            .iter()
            .filter(|it| it.axis == Axis::SideBySide)
            .map(|it| it.area)
    }

    pub fn of(&self, split: SplitId) -> Option<Region> {
        self.splits.iter().find(|it| it.split == split).copied()
    }

    pub fn at(&self, cell: Position) -> Option<Region> {
        self.splits
            .iter()
            .find(|it| it.area().contains(cell))
            .copied()
    }
}

pub(super) fn all_fit(splits: &Splits, room: Rect) -> bool {
    let fits = |area: Rect| {
        [Axis::SideBySide, Axis::Stacked]
            .iter()
            .all(|it| it.extent(area) >= it.least())
    };
    splits.areas(room).into_iter().all(|(_, area)| fits(area))
}

impl Editor {
    pub fn regions(&self, workspace: &Workspace) -> Option<Regions> {
        let (area, buffers) = (workspace.layout.area(Pane::Editor)?, &workspace.buffers);
        let bar_rows = self.search.bar().map_or(0, Bar::rows);
        let (area, bar) = split_rows(area, area.height.saturating_sub(bar_rows));
        // A demo's step looks the same whichever files the others have opened.
        let has_files =
            !workspace.in_demo && buffers.iter().len() > 1 && area.height >= ROWS_FOR_FILES;
        let (files, room) = split_rows(area, has_files.into());
        // With too little room for them all, the focused split has it alone.
        let alone = Splits::One(buffers.focused_split());
        let splits = Some(buffers.splits()).filter(|it| it.are_many() && all_fit(it, room));
        let splits = splits.unwrap_or(&alone);
        let region = |(split, area): (SplitId, Rect)| {
            let (title, body) = split_rows(area, splits.are_many().into());
            let document = &buffers.in_split(split)?.document;
            let frame = Frame::new(body.as_size(), document, &workspace.settings.editor);
            Some(Region {
                split,
                title,
                body,
                frame,
            })
        };
        Some(Regions {
            files,
            room,
            splits: splits.areas(room).into_iter().filter_map(region).collect(),
            edges: splits.edges(room),
            bar,
        })
    }

    /// The focused split's.
    pub fn region(&self, workspace: &Workspace) -> Option<Region> {
        self.regions(workspace)?
            .of(workspace.buffers.focused_split())
    }

    pub fn frame(&self, workspace: &Workspace) -> Option<Frame> {
        self.region(workspace).map(|region| region.frame)
    }
}
