//! The picture of a launch in two or three dimensions, which the Grid and the Trace pane both draw:
//! the grid of threads, the matrix that they land in, and the selected thread's arithmetic.

mod bands;
mod looks;
mod panel;
mod plane;
mod words;
pub(super) mod working;

use ratatui::layout::{Rect, Size};

use super::Canvas;
use super::notes::{self, Note, draw_notes};
use crate::app::Event;
use crate::app::layout::{split_columns, split_rows};
use crate::geometry::launch::Mode;
use crate::geometry::layout::ArrayLayout;
use crate::geometry::ownership::Activity;
use crate::geometry::{Shape, ThreadId};
use crate::theme::Role;
pub(super) use looks::MARKED;
use panel::Panel;
use plane::{Kind, Plane};

/// Notes of this rank keep their rows, however low the pane is.
pub(super) const ESSENTIAL: u8 = 75;
/// Those of these ranks do in a pane with `ROOMY` and with `TALL` rows.
const USEFUL: u8 = 65;
const WELCOME: u8 = 44;
const ROOMY: u16 = 16;
const TALL: u16 = 30;
/// What `col = blockIdx.x * blockDim.x + threadIdx.x` takes.
const NOTES_BESIDE: u16 = 43;
const LEAST_PICTURE: u16 = 30;
const GAP: u16 = 2;
/// Of x, y and z, and of the sides that they run along, in the picture and in the arithmetic alike.
const AXIS_ROLES: [Role; 3] = [Role::Accent, Role::Info, Role::Strong];

fn side_role(layout: Option<&ArrayLayout>, side: usize) -> Role {
    let is_paired = |it: &&ArrayLayout| it.sides[..2].iter().all(|it| it.axis.is_some());
    let axis = layout.filter(is_paired).and_then(|it| it.sides[side].axis);
    AXIS_ROLES[axis.map_or(side, |it| it as usize)]
}

/// Who reaches an element.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Nobody,
    One(ThreadId),
    /// With the first.
    Several(ThreadId),
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) enum Pick {
    Thread(ThreadId),
    Element(i128),
}

/// What a pane knows of a launch: from the source, or from a run.
pub(super) trait Knowledge {
    /// The threads differ only along x.
    fn activities(&self, threads: &[ThreadId]) -> Vec<Activity>;
    fn owners(&self, elements: &[i128]) -> Vec<Owner>;
    fn first_element(&self, thread: ThreadId) -> Option<i128>;
    fn click(&self, pick: Pick) -> Box<dyn Fn() -> Event>;
}

pub(super) struct Picture<'a> {
    pub knowledge: &'a dyn Knowledge,
    pub shape: Shape,
    pub array: &'a str,
    pub mode: Mode,
    pub length: i128,
    pub layout: Option<&'a ArrayLayout>,
    pub thread: ThreadId,
    /// The selected thread's, which may be out of range.
    pub element: Option<i128>,
    /// All that the selected thread reaches.
    pub others: Vec<i128>,
    /// One that the user has picked, and that no thread reaches.
    pub unowned: Option<i128>,
    /// Shows only the neighbourhood of the selection, with a number in each cell.
    pub is_close: bool,
}

/// Where the parts go.
struct Arrangement<'a> {
    panels: Vec<Panel<'a>>,
    notes: Rect,
}

impl Picture<'_> {
    /// `card` gives the notes on the selected thread for a width. `facts` are of the whole launch.
    pub fn draw(
        &self,
        card: &dyn Fn(u16) -> Vec<Note>,
        facts: Vec<Note>,
        area: Rect,
        canvas: &mut Canvas,
    ) {
        let kinds: &[Kind] = match self.layout {
            None => &[Kind::Threads],
            Some(layout) if layout.lies_under(self.shape) => &[Kind::Overlay],
            Some(_) if self.shape.rank() == 1 => &[Kind::Matrix],
            Some(_) => &[Kind::Threads, Kind::Matrix],
        };
        let planes: Vec<_> = kinds.iter().map(|&it| Plane::new(self, it)).collect();
        let all_notes = |width| {
            [
                card(width),
                Vec::from_iter(words::place(self)),
                vec![Note::blank()],
                words::notes(self, width),
                facts.clone(),
            ]
            .concat()
        };
        let least = match area.height {
            ..ROOMY => ESSENTIAL,
            ROOMY..TALL => USEFUL,
            _ => WELCOME,
        };
        let mut kept = all_notes(area.width);
        kept.retain(|it| it.rank >= least);
        let rows = notes::fit(&kept, area.width, area.height / 2).len() as u16;
        let rows = rows + u16::from(area.height >= ROOMY) + u16::from(area.height >= TALL);
        let under = [false, true].map(|stacked| Arrangement::above(&planes, stacked, rows, area));
        let beside = (area.width >= LEAST_PICTURE + GAP + NOTES_BESIDE)
            .then(|| [false, true].map(|stacked| Arrangement::beside(&planes, stacked, area)));
        let candidates = under.into_iter().chain(beside.into_iter().flatten());
        let Some(best) = candidates.max_by_key(Arrangement::merit) else {
            return;
        };
        canvas.clipped(area, |canvas| {
            let rest: Vec<_> = best.panels.iter().flat_map(|it| it.draw(canvas)).collect();
            let legend = (!rest.is_empty()).then(|| Note::new(64, rest));
            let notes = [all_notes(best.notes.width), Vec::from_iter(legend)].concat();
            draw_notes(&notes, best.notes, canvas);
        });
    }
}

impl<'a> Arrangement<'a> {
    fn above(planes: &'a [Plane], stacked: bool, note_rows: u16, area: Rect) -> Self {
        let room = split_rows(area, area.height.saturating_sub(note_rows)).0;
        let panels = Self::panels(planes, stacked, room);
        let used = Self::size(&panels, area).height + u16::from(area.height >= ROOMY);
        let notes = split_rows(area, used).1;
        Self { panels, notes }
    }

    fn beside(planes: &'a [Plane], stacked: bool, area: Rect) -> Self {
        let room = split_columns(area, area.width - NOTES_BESIDE - GAP).0;
        let panels = Self::panels(planes, stacked, room);
        let notes = split_columns(area, Self::size(&panels, area).width + GAP).1;
        Self { panels, notes }
    }

    fn panels(planes: &'a [Plane], stacked: bool, mut room: Rect) -> Vec<Panel<'a>> {
        let mut panels = Vec::new();
        for (left, plane) in (1..=planes.len() as u16).rev().zip(planes) {
            let gap = u16::from(room.height >= ROOMY);
            let share = |cells: u16, gap: u16| ((cells + gap) / left).saturating_sub(gap);
            let panel = Panel::new(
                plane,
                match stacked {
                    true => split_rows(room, share(room.height, gap)).0,
                    false => split_columns(room, share(room.width, GAP)).0,
                },
            );
            room = match stacked {
                true => split_rows(room, panel.area.height + gap).1,
                false => split_columns(room, panel.area.width + GAP).1,
            };
            panels.push(panel);
        }
        panels
    }

    fn size(panels: &[Panel], area: Rect) -> Size {
        let corner = Rect::new(area.x, area.y, 0, 0);
        let all = panels.iter().fold(corner, |all, it| all.union(it.area));
        all.as_size()
    }

    fn merit(&self) -> u64 {
        self.panels.iter().map(Panel::merit).min().unwrap_or(0)
    }
}
