//! A whole buffer in a small room, with several elements to a cell if need be.

use std::collections::HashMap;

use ratatui::layout::{Rect, Size};
use ratatui::style::Style;

use super::legend::{ELSEWHERE, MULTIPLE, OWN, READ, UNTOUCHED, WRITTEN};
use super::sheet::{Picture, put};
use crate::app::trace::{LoggedAccess, Paint, Stretches, Target, buffer_of};
use crate::emulator::trace::{Buffer, ElementState, Operation, Touch};
use crate::geometry::WARP_SIZE;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::Piece;
use crate::ui::text::grouped;

const GAP: u16 = 2;
const LEAST_WIDTH: u16 = 20;

/// How a buffer's elements fall into cells.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The elements in a row of the buffer, or in a row of cells of a strip.
    width: u64,
    /// The elements across and down one cell.
    each: [u64; 2],
    columns: u64,
    rows: u64,
    pitch: u16,
}

impl Scale {
    fn new(elements: u64, width: Option<u64>, room: Size) -> Self {
        let (across, down) = (u64::from(room.width.max(1)), u64::from(room.height.max(1)));
        let scale = |width: u64, each: [u64; 2], pitch| Self {
            width,
            each,
            columns: width.min(elements).div_ceil(each[0]),
            rows: elements.div_ceil(width).div_ceil(each[1]),
            pitch,
        };
        let Some(width) = width else {
            let columns = (1 << across.ilog2()).min(128);
            let each = elements.div_ceil(columns * down).next_power_of_two();
            return match elements <= 32 * down && across >= 64 {
                true => scale(32, [1, 1], 2),
                false => scale(columns * each, [each, 1], 1),
            };
        };
        let rows = elements.div_ceil(width).div_ceil(down).next_power_of_two();
        let columns = width.div_ceil(across).next_power_of_two();
        // A cell is twice as tall as it is wide, and a square matrix should look square.
        match rows.max(columns) {
            1 if width * 2 <= across => scale(width, [1, 1], 2),
            1 => scale(width, [1, 1], 1),
            _ if columns < rows => scale(
                width,
                [
                    (rows / 2)
                        .min(width.div_ceil(8).next_power_of_two())
                        .max(columns),
                    rows,
                ],
                1,
            ),
            _ => scale(width, [columns, rows], 1),
        }
    }

    fn cell(self, element: u64) -> [u64; 2] {
        [
            element % self.width / self.each[0],
            element / self.width / self.each[1],
        ]
    }

    fn first(self, [column, row]: [u64; 2]) -> u64 {
        row * self.each[1] * self.width + column * self.each[0]
    }

    /// The first of a cell's elements that is in one of the stretches.
    fn find(self, cell: [u64; 2], stretches: &Stretches) -> Option<u64> {
        let (left, end) = (cell[0] * self.each[0], self.first([0, cell[1] + 1]));
        let mut from = self.first(cell);
        loop {
            let found = stretches.next(from).filter(|it| *it < end)?;
            if self.cell(found) == cell {
                return Some(found);
            }
            from = (found / self.width + u64::from(found % self.width > left)) * self.width + left;
        }
    }

    fn caption(self) -> String {
        match self.each {
            [1, 1] => String::new(),
            [across, 1] => format!("  {across} per cell"),
            [across, down] => format!("  {down}×{across} per cell"),
        }
    }
}

/// Which accesses a picture of a buffer is about.
#[derive(Clone, Copy)]
pub(super) struct Focus<'a> {
    /// The selected block's requests to show. With none, it shows the whole launch.
    pub only: Option<&'a [LoggedAccess<'a>]>,
    /// The selected thread's requests.
    pub own: &'a [LoggedAccess<'a>],
    /// A buffer's index, and an element.
    pub selected: Option<(usize, u64)>,
}

/// What a [`Focus`] marks in one buffer, by cell or by element.
pub(super) struct Marks<K> {
    only: Option<HashMap<K, (u32, Operation)>>,
    own: HashMap<K, (u32, Operation)>,
}

impl<'a> Picture<'a> {
    pub fn marks<K: Eq + std::hash::Hash>(
        self,
        index: usize,
        focus: Focus,
        key: impl Fn(u64) -> K,
    ) -> Marks<K> {
        let buffer = &self.launch.buffers[index];
        let gather = |requests: &[LoggedAccess], only: Option<u32>| {
            let mut marks = HashMap::new();
            let inside = |it: &&LoggedAccess| {
                buffer_of(it.access.place) == Some(index) && !it.access.refused
            };
            for request in requests.iter().filter(inside) {
                let access = request.access;
                for (thread, lane) in request
                    .threads()
                    .filter(|(it, _)| only.is_none_or(|only| *it == only))
                {
                    let first = buffer.element_at(access.addresses[lane]).cast_unsigned();
                    for element in
                        first..first + u64::from(access.size.div_ceil(buffer.element.bytes))
                    {
                        let mark = marks
                            .entry(key(element))
                            .or_insert((thread, access.operation));
                        if mark.1 == Operation::Load && access.operation != Operation::Load {
                            *mark = (thread, access.operation);
                        }
                    }
                }
            }
            marks
        };
        Marks {
            only: focus.only.map(|requests| gather(requests, None)),
            own: gather(focus.own, Some(self.subject.thread)),
        }
    }

    /// An element's glyph and style, and the thread that they stand for.
    pub fn look<K: Eq + std::hash::Hash>(
        self,
        buffer: &Buffer,
        element: u64,
        marks: &Marks<K>,
        key: &K,
        canvas: &Canvas,
    ) -> (&'static str, Style, Option<u64>) {
        let first = self.subject.block * u64::from(self.subject.threads());
        let in_launch = |thread: u32| first + u64::from(thread);
        let state = buffer.state(element);
        let toucher = buffer
            .writers
            .at(element)
            .or_else(|| buffer.readers.at(element));
        let toucher = toucher.map(|Touch { thread, .. }| thread);
        let plain = |glyph, role, thread| {
            self.drawn.add(glyph, None);
            (glyph, canvas.style(role), thread)
        };
        let painted = |shapes: [&'static str; 2], thread: u64, paint| {
            let (turn, colour) = self.turn(thread, paint);
            let glyph = shapes[turn as usize % 2];
            self.drawn.add(glyph, Some(paint));
            (glyph, canvas.theme.series(colour), Some(thread))
        };
        match (
            state,
            marks.only.as_ref().map(|only| only.get(key)),
            toucher,
        ) {
            _ if marks.own.contains_key(key) => {
                plain(OWN, Role::Strong, Some(in_launch(self.subject.thread)))
            }
            (ElementState::MultiplyWritten, None | Some(Some(_)), _) => {
                plain(MULTIPLE, Role::Warning, toucher)
            }
            (_, Some(Some(&(thread, operation))), _) => {
                let shapes = if operation == Operation::Load {
                    READ
                } else {
                    WRITTEN
                };
                painted(shapes, in_launch(thread), self.paint_in_block())
            }
            (ElementState::Unknown, ..) => plain("?", Role::Muted, None),
            (.., None) => plain(UNTOUCHED, Role::Warning, None),
            (_, Some(None), _) => plain(ELSEWHERE, Role::Border, None),
            (ElementState::Read, None, Some(thread)) => painted(READ, thread, self.scene.paint),
            (_, None, Some(thread)) => painted(WRITTEN, thread, self.scene.paint),
        }
    }

    /// One block in one colour would say nothing.
    pub fn paint_in_block(self) -> Paint {
        match self.scene.paint {
            Paint::Block => Paint::Warp,
            paint => paint,
        }
    }

    /// A thread's turn at the shapes, and at the colours, such that neighbours differ in both.
    fn turn(self, thread: u64, paint: Paint) -> (u64, u64) {
        let id = self.launch.thread(thread);
        let at = match paint {
            Paint::Block => id.block,
            Paint::Thread => id.thread,
            Paint::Warp => {
                let warp = thread % u64::from(self.subject.threads()) / u64::from(WARP_SIZE);
                return (warp, warp);
            }
        };
        let [x, y, z] = [at.x, at.y, at.z].map(u64::from);
        (x + y + z, x + 3 * y + 5 * z)
    }

    /// `out  128×128 float`
    pub fn buffer_title(self, index: usize, is_selected: bool) -> Vec<Piece> {
        let buffer = &self.launch.buffers[index];
        let size = match self.subject.width(index) {
            Some(width) => format!("{}×{width}", buffer.elements().div_ceil(width)),
            None => grouped(buffer.elements().into()),
        };
        let name = match is_selected {
            true => (format!("▸{}", buffer.name), Role::Accent),
            false => (buffer.name.clone(), Role::Strong),
        };
        let strays =
            (buffer.stray_count > 0).then(|| (format!(" ✗{}", buffer.stray_count), Role::Error));
        let kind = (format!(" {size} {}", buffer.element.name), Role::Muted);
        [name].into_iter().chain(strays).chain([kind]).collect()
    }

    /// As many of the buffers as fit, in whichever arrangement shows them finest.
    pub fn draw_maps(
        self,
        buffers: &[usize],
        focus: Focus,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let most_across = usize::from((area.width + GAP) / (LEAST_WIDTH + GAP)).max(1);
        let room = most_across * usize::from(area.height / 3).max(1);
        let selected = buffers
            .iter()
            .position(|it| Some(*it) == focus.selected.map(|(it, _)| it));
        let Some(page) = buffers.chunks(room).nth(selected.unwrap_or(0) / room) else {
            return 0;
        };
        let plans =
            (1..=most_across.min(page.len())).map(|across| (across, self.plan(page, across, area)));
        let coarseness = |scale: &Scale| scale.each[0] * scale.each[1];
        let best = plans.min_by_key(|(_, plan)| {
            plan.iter()
                .map(|(scale, fits)| (!fits, coarseness(scale)))
                .max()
        });
        let Some((across, plan)) = best else { return 0 };
        let pitch = (area.width + GAP) / across as u16;
        let mut top = area.y;
        for (band, scales) in page.chunks(across).zip(plan.chunks(across)) {
            let mut bottom = top;
            for ((&buffer, (scale, _)), place) in band.iter().zip(scales).zip(0..) {
                let own = Rect::new(
                    area.x + place * pitch,
                    top,
                    pitch.saturating_sub(GAP),
                    area.bottom().saturating_sub(top),
                );
                bottom = bottom.max(self.draw_map(buffer, *scale, focus, own, canvas));
            }
            top = bottom;
        }
        top - area.y
    }

    /// Each buffer's scale, and whether it has a row at all. Small ones leave their rows to the rest.
    fn plan(self, buffers: &[usize], across: usize, area: Rect) -> Vec<(Scale, bool)> {
        let width = ((area.width + GAP) / across as u16).saturating_sub(GAP);
        let scale = |buffer: usize, rows: u16| {
            let elements = self.launch.buffers[buffer].elements().max(1);
            Scale::new(elements, self.subject.width(buffer), Size::new(width, rows))
        };
        let bands = buffers.chunks(across);
        let is_small = |band: &&[usize]| band.iter().all(|it| scale(*it, u16::MAX).rows == 1);
        let (all, small) = (bands.len() as u16, bands.filter(is_small).count() as u16);
        let rows = area.height.saturating_sub(all + small) / (all - small).max(1);
        // A caption goes under a matrix that has no room for it in its title.
        let rows = rows.saturating_sub((width < 36).into());
        buffers
            .iter()
            .map(|it| (scale(*it, rows), rows > 0))
            .collect()
    }

    /// Gives the row under it.
    fn draw_map(
        self,
        index: usize,
        scale: Scale,
        focus: Focus,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let (buffer, survey) = (
            &self.launch.buffers[index],
            &self.subject.recorded.surveys[index],
        );
        let selected = focus
            .selected
            .filter(|(it, _)| *it == index)
            .map(|(_, element)| scale.cell(element));
        let mut title = self.buffer_title(index, selected.is_some());
        let (caption, is_narrow) = (scale.caption(), area.width < 36);
        title.extend((!is_narrow).then(|| (caption.clone(), Role::Muted)));
        let body = put(&title, area, canvas);
        let marks = self.marks(index, focus, |element| scale.cell(element));
        let cells =
            (0..scale.rows).flat_map(|row| (0..scale.columns).map(move |column| [column, row]));
        for cell in cells.filter(|it| scale.first(*it) < buffer.elements()) {
            let flaw = scale
                .find(cell, &survey.multiply_written)
                .or_else(|| scale.find(cell, &survey.untouched));
            let element = flaw.unwrap_or(scale.first(cell));
            let (glyph, style, _) = match selected == Some(cell) {
                true => (
                    "▣",
                    canvas
                        .style(Role::Strong)
                        .patch(canvas.style(Role::Selection)),
                    None,
                ),
                false => self.look(buffer, element, &marks, &cell, canvas),
            };
            let at = Rect::new(
                body.x + cell[0] as u16 * scale.pitch,
                body.y + cell[1] as u16,
                scale.pitch,
                1,
            );
            canvas.glyph(at.as_position(), glyph, 1, style);
            self.on_click(at, Target::Element(index, element), canvas);
        }
        let bottom = body.y + scale.rows as u16;
        let has_caption = is_narrow && !caption.is_empty();
        if has_caption {
            canvas.text(
                body.x,
                bottom,
                caption.trim_start(),
                canvas.style(Role::Muted),
            );
        }
        bottom + u16::from(has_caption)
    }
}
