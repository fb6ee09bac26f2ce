//! The Grid pane: pictures of a launch from its blocks down to one thread, and of its array.

mod card;
mod data;
mod facts;
mod layout;
mod pictures;

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use strum::IntoEnumIterator;

use super::notes::{self, Content, Note};
use super::text::{counted, grouped};
use super::{Canvas, Header};
use crate::app::commands::Keymap;
use crate::app::grid::{Absence, Command, Event, Grid, Level, Obstacle, Scene};
use crate::app::layout::{split_columns, split_rows};
use crate::app::{Pane, Workspace, workbench};
use crate::geometry::expr::Fault;
use crate::geometry::source::MAX_BYTES;
use crate::theme::Role;

/// From this height up, pictures have titles and space between them.
const ROOMY: u16 = 15;
/// From this height up, the array is drawn under the other pictures.
const TALL: u16 = 34;
/// What the header needs besides the launch.
const TAB_COLUMNS: usize = 11;
/// From this width up, the levels have spaces between them.
const SPACED_LEVELS: u16 = 37;
/// Notes of a lower rank get only the rows that the pictures leave.
const ESSENTIAL: u8 = 50;

/// A scene, and how to show it.
pub struct View<'a> {
    scene: &'a Scene,
    level: Level,
    large_cells: bool,
    has_titles: bool,
    is_tall: bool,
    /// Absent where no key can be pressed.
    keymap: Option<&'a Keymap>,
}

pub fn draw(grid: &Grid, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    match &grid.outcome {
        Some(Ok(scene)) => {
            let view = View {
                large_cells: grid.large_cells,
                keymap: Some(&workspace.keymap),
                ..View::new(scene, grid.level)
            };
            view.draw(area.inner(Margin::new(1, 0)), canvas);
        }
        Some(Err(obstacle)) => draw_obstacle(obstacle, workspace, area, canvas),
        None => canvas.hint(
            area,
            &format!(
                "Reading the file. {} for the playground.",
                press(Command::Playground, workspace)
            ),
        ),
    }
}

pub fn header(grid: &Grid, workspace: &Workspace) -> Header {
    let Some(subject) = &grid.subject else {
        return Header::default();
    };
    let shape = grid
        .shape()
        .map_or("<<<?>>>".to_owned(), |shape| shape.to_string());
    let remark = match grid.absence(workspace) {
        Some(Absence::NoKernel) => Some("no kernel:".to_owned()),
        Some(Absence::TooLarge) => Some(format!("file over {} MiB:", MAX_BYTES >> 20)),
        _ => subject.shape.map(|_| "reshaped".to_owned()),
    };
    let whole = format!("{}{shape}", subject.launch.kernel);
    let wanted = whole.len() + remark.as_ref().map_or(0, |it| it.len() + 1) + TAB_COLUMNS;
    let area = workspace.layout.area(Pane::Grid);
    let title = match area.is_some_and(|area| wanted > usize::from(area.width)) {
        true => (shape, Role::Strong),
        false => (whole, Role::Strong),
    };
    Header {
        badge: grid
            .is_illegal(workspace)
            .then(|| ("✗".to_owned(), Role::Error)),
        detail: remark
            .map(|it| (it, Role::Muted))
            .into_iter()
            .chain([title])
            .collect(),
    }
}

/// "Press v", after the key that gets to the pane if that is needed.
fn press(command: Command, workspace: &Workspace) -> String {
    let key = workspace.keymap.hint(command);
    match workspace.layout.focused() {
        Pane::Grid => format!("Press {key}"),
        _ => format!(
            "Press {}, then {key},",
            workspace.keymap.hint(workbench::Command::ShowGrid)
        ),
    }
}

fn draw_obstacle(obstacle: &Obstacle, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (headline, role, advice) = match obstacle {
        Obstacle::Fault(Fault::Unknown(unknown)) => {
            canvas.on_click(area, || Command::GiveValue);
            let advice = format!(
                "The source does not say. {} to give a value.",
                press(Command::GiveValue, workspace)
            );
            (format!("? What is {}?", unknown.name), Role::Accent, advice)
        }
        Obstacle::Fault(fault) => {
            let advice = format!(
                "{} for the playground.",
                press(Command::Playground, workspace)
            );
            (
                format!("✗ The launch has no shape: {fault}."),
                Role::Error,
                advice,
            )
        }
        Obstacle::Illegal(violation) => {
            let advice = format!(
                "CUDA refuses this launch, and the kernel never runs. {} to try another block, or {} another grid.",
                press(Command::SetBlock, workspace),
                workspace.keymap.hint(Command::SetGrid),
            );
            (format!("✗ {violation}."), Role::Error, advice)
        }
    };
    let inner = split_rows(area, (area.height > 5).into())
        .1
        .inner(Margin::new(1, 0));
    let rest = canvas.paragraph(inner, &headline, canvas.style(role));
    canvas.paragraph(rest, &advice, canvas.style(Role::Muted));
}

impl<'a> View<'a> {
    pub fn new(scene: &'a Scene, level: Level) -> Self {
        Self {
            scene,
            level,
            large_cells: false,
            has_titles: false,
            is_tall: false,
            keymap: None,
        }
    }

    pub fn draw(mut self, area: Rect, canvas: &mut Canvas) {
        (self.has_titles, self.is_tall) = (area.height >= ROOMY, area.height >= TALL);
        let rest = match self.keymap {
            Some(_) => {
                self.draw_tabs(split_rows(area, 1).0, canvas);
                split_rows(area, 1 + self.gap()).1
            }
            None => area,
        };
        if self.level == Level::Grid && self.scene.shape.rank() > 1 {
            let tabs = u16::from(self.keymap.is_some());
            return self.draw_layout(split_rows(area, tabs + u16::from(self.is_tall)).1, canvas);
        }
        let has_data = self.is_tall && self.level != Level::Data && self.scene.ownership.is_some();
        let upper = split_rows(
            rest,
            rest.height - if has_data { rest.height / 3 } else { 0 },
        )
        .0;
        let is_wide = match area.height {
            ..ROOMY => area.width >= 72,
            _ => area.width >= 110 && self.level != Level::Data,
        };
        let used = match is_wide {
            true => self.draw_side_by_side(upper, canvas),
            false => self.draw_stacked(upper, canvas),
        };
        if has_data {
            self.draw_picture(Level::Data, split_rows(rest, used + 1).1, canvas);
        }
    }

    fn gap(&self) -> u16 {
        self.has_titles.into()
    }

    fn key(&self, command: Command) -> Option<String> {
        self.keymap.map(|keymap| keymap.hint(command))
    }

    fn draw_tabs(&self, row: Rect, canvas: &mut Canvas) {
        let levels =
            Level::iter().filter(|it| *it != Level::Data || self.scene.ownership.is_some());
        let pad = if row.width < SPACED_LEVELS { "" } else { " " };
        levels.fold(row.x, |x, level| {
            let x = match level {
                Level::Grid => x,
                Level::Data => x + 2,
                _ => canvas.text(x, row.y, "›", canvas.style(Role::Border)),
            };
            let end = match level == self.level {
                true => canvas.text(x, row.y, &format!("[{level}]"), canvas.style(Role::Accent)),
                false => canvas.text(
                    x,
                    row.y,
                    &format!("{pad}{level}{pad}"),
                    canvas.style(Role::Muted),
                ),
            };
            canvas.on_click(Rect::new(x, row.y, end - x, 1), move || {
                Event::Zoomed(level)
            });
            end
        });
    }

    /// These give the rows that they took.
    fn draw_side_by_side(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let side_width = (area.width * 2 / 5).clamp(33, 56);
        let (left, right) = split_columns(area, area.width - side_width);
        let left = split_columns(left, left.width - 1).0;
        let (used, notes) = match self.level {
            Level::Thread => (self.draw_notes(&self.card(), left, canvas), self.facts()),
            _ => (self.draw_pictures(left, canvas), self.all_notes()),
        };
        // A low pane cannot spare the row beside the tabs.
        let gained = right.y.min((!self.has_titles).into());
        let right = Rect {
            y: right.y - gained,
            height: right.height + gained,
            ..right
        };
        used.max(self.draw_notes(&notes, right, canvas))
    }

    fn draw_stacked(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let notes = self.all_notes();
        let is_essential = |note: &&Note| note.rank >= ESSENTIAL || self.is_tall;
        let essential: Vec<_> = notes.iter().filter(is_essential).cloned().collect();
        let wanted = notes::fit(&essential, area.width, area.height / 2).len() as u16;
        let used = match self.level {
            Level::Thread => 0,
            _ => {
                self.draw_pictures(
                    split_rows(area, area.height.saturating_sub(wanted + self.gap())).0,
                    canvas,
                ) + self.gap()
            }
        };
        used + self.draw_notes(&notes, split_rows(area, used).1, canvas)
    }

    fn all_notes(&self) -> Vec<Note> {
        let mut card = self.card();
        if self.level == Level::Thread {
            card.iter_mut().for_each(|note| note.rank += 60);
        }
        [card, vec![Note::blank()], self.facts()].concat()
    }

    /// The picture of the present level and, if rows are left, that of the next level in.
    fn draw_pictures(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let used = self.draw_picture(self.level, area, canvas);
        let rest = split_rows(area, used + self.gap()).1;
        let least = match self.level {
            Level::Grid if !self.has_titles => 2,
            Level::Grid => 1 + self.thread_rows().min(if self.is_tall { 8 } else { 2 }),
            _ => 4 + self.gap(),
        };
        match self.level {
            Level::Grid | Level::Block if rest.height >= least => {
                used + self.gap() + self.draw_picture(self.level.inner(), rest, canvas)
            }
            _ => used,
        }
    }

    fn draw_picture(&self, level: Level, area: Rect, canvas: &mut Canvas) -> u16 {
        if area.is_empty() {
            return 0;
        }
        let used = canvas.clipped(area, |canvas| match level {
            Level::Grid => self.draw_blocks(area, canvas),
            Level::Block => self.draw_threads(area, canvas),
            Level::Warp | Level::Thread => self.draw_lanes(area, canvas),
            Level::Data => self.draw_data(area, canvas),
        });
        used.min(area.height)
    }

    fn draw_notes(&self, notes: &[Note], area: Rect, canvas: &mut Canvas) -> u16 {
        let rows = notes::fit(notes, area.width, area.height);
        for (content, row) in rows.iter().zip(area.rows()) {
            match content {
                Content::Strip => self.draw_strip(row, canvas),
                Content::Text(pieces) => {
                    let spans: Vec<Span> = pieces
                        .iter()
                        .map(|(text, role)| canvas.span(text, *role))
                        .collect();
                    canvas.line(row, &spans);
                }
            }
        }
        rows.len() as u16
    }
}
