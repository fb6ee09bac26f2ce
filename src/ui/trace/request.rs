//! What the Coalescing and Shared views have in common: one request of one warp.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::sheet::{Drawing, Picture, Sheet, note, put};
use super::threads::{LANES_WIDTH, lane_x};
use super::words;
use crate::app::trace::{Command, LoggedAccess, Memory};
use crate::emulator::trace::{Lanes, Operation, Topic};
use crate::geometry::WARP_SIZE;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{Note, Piece};

/// Before the first lane or bank.
pub(super) const GUTTER: u16 = 8;

/// Where 32 lanes, or 32 banks, stand across an area.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    left: u16,
    /// 1 to 4 cells.
    pub pitch: u16,
}

impl Columns {
    pub fn across(area: Rect) -> Self {
        let pitch = (area.width.saturating_sub(GUTTER) / 32).clamp(1, 4);
        let gutter = GUTTER.min(area.width.saturating_sub(LANES_WIDTH));
        Self {
            left: area.x + gutter,
            pitch,
        }
    }

    pub fn cell(self, column: usize, y: u16) -> Rect {
        let x = match self.pitch {
            1 => lane_x(self.left, column),
            pitch => self.left + column as u16 * pitch,
        };
        Rect::new(x, y, self.pitch, 1)
    }

    /// Whether a cell holds a lane's number.
    pub fn has_numbers(self) -> bool {
        self.pitch >= 3
    }

    pub fn write(self, column: usize, y: u16, text: &str, style: Style, canvas: &mut Canvas) {
        let width = usize::from(self.pitch.max(2) - 1);
        canvas.text(self.cell(column, y).x, y, &format!("{text:>width$}"), style);
    }

    /// The label of a row, if there is room for it.
    pub fn label(self, area: Rect, y: u16, text: &str, canvas: &mut Canvas) {
        if usize::from(self.left - area.x) > text.len() {
            canvas.text(area.x, y, text, canvas.style(Role::Muted));
        }
    }

    pub fn draw_ruler(self, name: &str, area: Rect, canvas: &mut Canvas) {
        self.label(area, area.y, name, canvas);
        for column in (0..32).step_by(if self.has_numbers() { 1 } else { 8 }) {
            self.write(
                column,
                area.y,
                &column.to_string(),
                canvas.style(Role::Muted),
                canvas,
            );
        }
    }
}

/// By lane: the number of its sector or pass.
type Groups = [usize; WARP_SIZE as usize];

/// What one of the two views has to say of a request.
pub(super) struct RequestView<'a> {
    pub memory: Memory,
    pub groups: Groups,
    /// For a request that was not refused.
    pub verdict: Vec<Note>,
    /// Where the selected lane went.
    pub own_place: String,
    /// How to read the drawing.
    pub key: &'static str,
    pub drawing: Drawing<'a>,
}

/// One glyph for each of 32 sectors or passes.
pub(super) fn letter(index: usize) -> String {
    let letters = ('a'..='z').chain('A'..='Z');
    letters.cycle().nth(index).into_iter().collect()
}

pub(super) fn action(operation: Operation) -> &'static str {
    match operation {
        Operation::Load => "reads",
        Operation::Store => "writes",
        Operation::Atomic => "updates",
    }
}

impl<'a> Picture<'a> {
    /// The selected request with its heading or, if the warp made none, the sheet that says so.
    pub fn request(self, memory: Memory) -> Result<(LoggedAccess<'a>, Vec<Piece>), Sheet<'a>> {
        let (all, chosen) = self.subject.requests(memory, self.line);
        let Some(&request) = all.get(chosen) else {
            return Err(self.no_request(memory));
        };
        let (verb, array) = (
            action(request.access.operation),
            words::array(self.launch, request.access),
        );
        let line = match self.line {
            None => format!(" at line {}", self.line_number(request.line)),
            Some(_) => String::new(),
        };
        let heading = vec![
            (
                format!("Warp {} {verb} {array}[]{line}", request.warp),
                Role::Strong,
            ),
            (
                format!("  request {} of {}", chosen + 1, all.len()),
                Role::Muted,
            ),
        ];
        Ok((request, heading))
    }

    fn no_request(self, memory: Memory) -> Sheet<'a> {
        let name = if memory == Memory::Shared {
            "shared"
        } else {
            "global"
        };
        let notes = match self.launch.lines.iter().any(|it| self.scene.view.suits(it)) {
            false => vec![note(
                90,
                format!("This kernel uses no {name} memory."),
                Role::Text,
            )],
            true => {
                let text = format!(
                    "Warp {} of this block used no {name} memory here.",
                    self.subject.warp()
                );
                let advice = self.advice(85, &[(Command::NextFlaw, "goes to a warp that did")]);
                [note(90, text, Role::Text), self.selected_thread_note(70)]
                    .into_iter()
                    .chain(advice)
                    .collect()
            }
        };
        self.with_costs(memory, self.only_notes(notes))
    }

    fn with_costs(self, memory: Memory, mut sheet: Sheet<'a>) -> Sheet<'a> {
        let costs = move |area, canvas: &mut Canvas| self.draw_costs(memory, area, canvas);
        sheet.extras.push(Box::new(costs));
        sheet
    }

    /// A request's lanes by group, over the view's own picture of those groups.
    pub fn request_sheet(
        self,
        (request, heading): (LoggedAccess<'a>, Vec<Piece>),
        view: RequestView<'a>,
    ) -> Sheet<'a> {
        let (name, topic) = match view.memory {
            Memory::Global => ("sector", Topic::Coalescing),
            Memory::Shared => ("pass", Topic::BankConflict),
        };
        let mut notes = match request.access.refused {
            true => vec![note(90, "✗ Out of range: nothing moved.", Role::Error)],
            false => view.verdict,
        };
        notes.push(self.lane_note(&request, view.own_place));
        notes.extend(self.cure(request.line, topic).filter(|_| request.waste > 0));
        let who = format!("It is {}.", words::thread(self.launch, self.subject.id()));
        notes.extend([note(50, view.key, Role::Muted), note(40, who, Role::Muted)]);
        let picture = move |area: Rect, canvas: &mut Canvas| {
            let rest = put(&heading, area, canvas);
            let rest = self.draw_lanes(&request, name, &view.groups, rest, canvas);
            rest.y - area.y + (view.drawing)(rest, canvas)
        };
        let sheet = Sheet {
            picture: Box::new(picture),
            ..self.only_notes(notes)
        };
        self.with_costs(view.memory, sheet)
    }

    /// Selects the thread of a request's first lane among these, on a click.
    pub fn pick_lane(self, request: &LoggedAccess, lanes: Lanes, cell: Rect, canvas: &mut Canvas) {
        if lanes != 0 {
            let thread = request.warp * WARP_SIZE + lanes.trailing_zeros();
            self.on_click(cell, self.thread_target(thread), canvas);
        }
    }

    pub fn is_own(self, lanes: Lanes) -> bool {
        lanes >> self.subject.lane() & 1 == 1
    }

    /// The look of a cell that some lanes of a group use.
    pub fn group_style(self, lanes: Lanes, group: usize, canvas: &Canvas) -> Style {
        match self.is_own(lanes) {
            true => (canvas.style(Role::Strong)).patch(canvas.style(Role::Selection)),
            false => canvas.theme.series(group as u64),
        }
    }

    /// Under each lane, the `name`d group that it is in. Gives the rows left.
    fn draw_lanes(
        self,
        request: &LoggedAccess,
        name: &str,
        groups: &Groups,
        area: Rect,
        canvas: &mut Canvas,
    ) -> Rect {
        let (columns, mut rest) = (Columns::across(area), area);
        if area.height > 10 {
            columns.draw_ruler("lane", rest, canvas);
            rest = put(&[], rest, canvas);
        }
        columns.label(
            area,
            rest.y,
            if area.height > 10 { name } else { "lanes" },
            canvas,
        );
        for (lane, &group) in groups.iter().enumerate() {
            let (text, style) = match request.access.lanes >> lane & 1 {
                0 => ("·".to_owned(), canvas.style(Role::Muted)),
                _ => (letter(group), canvas.theme.series(group as u64)),
            };
            let cell = columns.cell(lane, rest.y);
            columns.write(lane, rest.y, &text, style, canvas);
            if lane == self.subject.lane() {
                let width = cell.width.max(2) - 1;
                canvas.restyle(
                    Rect { width, ..cell },
                    canvas.style(Role::Selection).underlined(),
                );
            }
            self.pick_lane(request, 1 << lane, cell, canvas);
        }
        let rest = put(&[], rest, canvas);
        if area.height > 12 {
            put(&[], rest, canvas)
        } else {
            rest
        }
    }

    /// What the selected lane did in a request, and `place` says where.
    fn lane_note(self, request: &LoggedAccess, place: String) -> Note {
        let (lane, access) = (self.subject.lane(), request.access);
        let pieces = match access.lanes >> lane & 1 {
            0 => vec!["took no part".to_owned()],
            _ => vec![
                format!(
                    "{} {}, ",
                    words::verb(access.operation),
                    words::value(self.launch, access, lane)
                ),
                place,
            ],
        };
        let name = (format!("▣ lane {lane} "), Role::Strong);
        Note::new(
            80,
            [name]
                .into_iter()
                .chain(pieces.into_iter().map(|it| (it, Role::Text))),
        )
    }
}
