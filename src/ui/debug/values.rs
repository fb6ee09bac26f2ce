//! The Values view: where the block stands, its threads' values, and the call stack.

use ratatui::layout::Rect;

use super::numbers;
use super::page::{Page, URGENT, draw_over_notes, put_right};
use super::table::tally;
use crate::app::Feature;
use crate::app::debug::contents::Tally;
use crate::app::debug::{Command, Event, Shown, Target, ValuesForm};
use crate::app::layout::{split_columns, split_rows};
use crate::emulator::debug::{Column, Reason, Value};
use crate::theme::Role;
use crate::ui::notes::{Note, Piece, draw_notes, note, put};
use crate::ui::trace::words;
use crate::ui::{Canvas, text};

/// With this many rows to spare, the heat map stands under the table.
const ROWS_FOR_HEAT: u16 = 4;
const ROWS_FOR_STACK: u16 = 18;
const MOST_CALLERS: usize = 4;

impl Page<'_> {
    pub(super) fn values(self, top: Rect, area: Rect, canvas: &mut Canvas) {
        let values = &self.debugger.values;
        self.draw_thread(top, canvas);
        let mut notes = self.remarks();
        let Some(shown) = values.shown.as_deref() else {
            notes.extend(
                values
                    .is_waiting()
                    .then(|| note(50, "Compiling the kernel with its variables…", Role::Accent)),
            );
            draw_notes(&notes, area, canvas);
            return;
        };
        let (title, body) = split_rows(area, 1);
        self.draw_title(shown, title, canvas);
        notes.extend(self.findings(shown));
        notes.extend(self.value_note());
        let lists_stack = area.height >= ROWS_FOR_STACK;
        notes.extend(self.callers(shown).filter(|_| !lists_stack));
        notes.extend(self.keys(shown));
        let column = values.selected_column();
        let rest = draw_over_notes(&notes, body, canvas, |area, canvas| {
            match (values.form, column) {
                (ValuesForm::Numbers, Some(column)) => {
                    self.draw_block_numbers(shown, column, area, canvas)
                }
                (ValuesForm::Heat, Some(column)) => {
                    self.draw_block_heat(shown, column, area, canvas)
                }
                _ => self.draw_table(shown, area, canvas),
            }
        });
        let rest = split_rows(rest, 1).1;
        let rest = if lists_stack {
            draw_stack(shown, rest, canvas)
        } else {
            rest
        };
        let is_varied =
            |it: &&Column| !it.is_uniform() && it.each().flatten().any(|it| it.number().is_some());
        let others = shown.rows.iter().filter_map(|it| it.column.as_ref().ok());
        let has_room = values.form == ValuesForm::Table && rest.height >= ROWS_FOR_HEAT;
        if let Some(column) = column
            .into_iter()
            .chain(others)
            .find(is_varied)
            .filter(|_| has_room)
        {
            let heading = [
                (column.name.clone(), Role::Strong),
                (" over the block".to_owned(), Role::Muted),
            ];
            let room = put(&heading, rest, canvas);
            self.draw_block_heat(shown, column, room, canvas);
        }
    }

    fn draw_thread(self, row: Rect, canvas: &mut Canvas) {
        let (launch, id) = (self.selection.launch(), self.selection.id());
        let name = (words::thread(launch, id), Role::Strong);
        let warp = (
            format!(", warp {}", launch.shape.warp(id.thread)),
            Role::Muted,
        );
        let block = (
            format!("block {}", id.block.label(launch.shape.grid.rank())),
            Role::Strong,
        );
        put_right(
            &[vec![name.clone(), warp], vec![name], vec![block]],
            row,
            canvas,
        );
    }

    /// `▶ Line 12 is next, for the 2nd of 4 times`, and how many threads are there.
    fn draw_title(self, shown: &Shown, row: Rect, canvas: &mut Canvas) {
        let (stop, at) = (&shown.stop, shown.at());
        let is_own = shown
            .selection
            .launch()
            .defined_at
            .as_ref()
            .is_some_and(|it| it.file == at.file);
        let place = if is_own {
            format!("line {}", at.line)
        } else {
            at.to_string()
        };
        let lead = match stop.reason {
            _ if shown.frame > 0 => "In the call at",
            Reason::Fault(_) => "Fault at",
            _ => "Before",
        };
        let mut pieces = vec![(format!("▶ {lead} {place}"), Role::Strong)];
        pieces.extend(match (stop.hit, stop.hits) {
            _ if shown.frame > 0 => None,
            (0, _) | (1, None | Some(1)) => None,
            (hit, Some(all)) => Some((format!(", run {hit} of {all}"), Role::Text)),
            (hit, None) => Some((format!(", run {hit}"), Role::Text)),
        });
        if let Some(call) = stop.stack.get(shown.frame).filter(|_| stop.stack.len() > 1) {
            let depth = stop.stack.len() - 1 - shown.frame;
            let depth = if depth > 1 {
                format!(", {depth} calls deep")
            } else {
                String::new()
            };
            pieces.push((format!(" in {}{depth}", call.function), Role::Text));
        }
        put(&pieces, row, canvas);
        let used: usize = pieces.iter().map(|it| text::width(&it.0)).sum();
        let (here, all) = (
            stop.present.iter().filter(|it| **it).count(),
            stop.present.len(),
        );
        let counts = match here == all {
            true => [format!("all {all} threads are here"), format!("all {all}")],
            false => [
                format!("{here} of {all} threads are here"),
                format!("{here} of {all}"),
            ],
        };
        put_right(
            &counts.map(|it| vec![(it, Role::Muted)]),
            split_columns(row, used as u16 + 2).1,
            canvas,
        );
    }

    fn remarks(self) -> Vec<Note> {
        let values = &self.debugger.values;
        if values.is_searching() {
            return vec![note(99, "Searching…", Role::Accent)];
        }
        let each = values.remarks.iter().enumerate().map(|(index, it)| {
            let (sign, rank) = match it.role {
                Role::Error => ("✗", 99),
                _ if index == 0 => ("›", 99),
                _ => (" ", 75),
            };
            note(rank, format!("{sign} {}", it.text), it.role)
        });
        each.chain(self.staleness()).collect()
    }

    fn findings(self, shown: &Shown) -> Option<Note> {
        let id = self.selection.id();
        let own = (Some(id.block.into()), Some(id.thread.into()));
        let mut all = self.selection.launch().findings.iter();
        let found =
            all.find(|it| (it.block, it.thread) == own && it.line == Some(shown.stop.at.line));
        match (found, &shown.stop.reason) {
            (Some(found), _) => Some(note(URGENT, format!("✗ {}", found.message), Role::Error)),
            (_, Reason::Fault(why)) => Some(note(URGENT, format!("✗ {why}"), Role::Error)),
            (_, Reason::End) => Some(note(
                URGENT,
                "› This is the thread's last line.",
                Role::Info,
            )),
            (_, Reason::Start) => Some(note(
                URGENT,
                "› This is the thread's first line.",
                Role::Info,
            )),
            _ => None,
        }
    }

    /// The selected value in full, and its row's range.
    fn value_note(self) -> Option<Note> {
        let row = self.debugger.values.selected_row()?;
        let column = match &row.column {
            Ok(column) => column,
            Err(why) => {
                return Some(note(
                    URGENT,
                    format!("✗ {}: {why}", row.name),
                    Role::Warning,
                ));
            }
        };
        let value: Piece = match column.get(self.selection.thread as usize) {
            None => (": this thread is not at the line  ".to_owned(), Role::Muted),
            Some(Value::Unwritten) => (" is unwritten  ".to_owned(), Role::Warning),
            Some(Value::Unreadable(why)) => (format!(" is {why}  "), Role::Error),
            Some(value) => (format!(" = {value}  "), numbers::role(value.number())),
        };
        let mut all = Tally::default();
        column.each().for_each(|it| all.add(&tally(it)));
        let is_truth = column
            .each()
            .flatten()
            .any(|it| matches!(it, Value::Bool(_)));
        let summary = match is_truth {
            true => vec![(
                format!("true in {} of {}", all.finite - all.zeros, all.finite),
                Role::Text,
            )],
            false if column.is_uniform() => Vec::new(),
            false => numbers::summary(&all),
        };
        let name = [
            (format!("{} ", column.type_name), Role::Muted),
            (row.name.clone(), Role::Strong),
            value,
        ];
        Some(Note::new(
            80,
            name.into_iter()
                .chain(summary.into_iter().map(|(text, role)| {
                    (
                        text,
                        if role == Role::Text {
                            Role::Muted
                        } else {
                            role
                        },
                    )
                })),
        ))
    }

    fn keys(self, shown: &Shown) -> [Note; 2] {
        let (is_in_call, can_stop) = (
            shown.stop.stack.len() > 1,
            self.debugger.enabled(Command::Continue, self.workspace),
        );
        let steps = [
            (Command::Into, "into"),
            if is_in_call {
                (Command::Out, "out")
            } else {
                (Command::Barrier, "barrier")
            },
            (Command::Here, "again"),
            (Command::CursorUp, "up"),
            (Command::CursorDown, "down"),
            (Command::BreakHere, "break"),
            if can_stop {
                (Command::BreakIf, "if")
            } else {
                (Command::Jump, "go to")
            },
            (Command::Watch, "expression"),
        ];
        let more = "Arrows pick a thread and a row. A step's capital letter goes backwards.";
        let more = match self.workspace.in_demo {
            true => Note::blank(),
            false => note(10, more, Role::Muted),
        };
        [self.advice(20, &steps), more]
    }

    /// The call stack on one row, for a pane with no room to list it.
    fn callers(self, shown: &Shown) -> Option<Note> {
        let callers = shown
            .stop
            .stack
            .get(shown.frame + 1..)
            .filter(|it| !it.is_empty())?;
        let each = callers
            .iter()
            .take(MOST_CALLERS)
            .map(|it| format!("{}:{}", it.function, it.at.line));
        let all =
            Vec::from_iter(each.chain((callers.len() > MOST_CALLERS).then(|| "…".to_owned())));
        Some(Note::new(
            30,
            [
                self.key(Command::Caller),
                (format!("called from {}", all.join(" ‹ ")), Role::Muted),
            ],
        ))
    }
}

/// Gives the rows left.
fn draw_stack(shown: &Shown, area: Rect, canvas: &mut Canvas) -> Rect {
    let stack = &shown.stop.stack;
    if stack.len() < 2 || area.height < 2 {
        return area;
    }
    let body = put(&[("Call stack".to_owned(), Role::Strong)], area, canvas);
    let visible = numbers::around(shown.frame as u64, stack.len() as u64, body.height.into());
    for (frame, row) in (visible.start as usize..visible.end as usize).zip(body.rows()) {
        let (sign, role) = if frame == shown.frame {
            ("▸", Role::Accent)
        } else {
            (" ", Role::Text)
        };
        let call = &stack[frame];
        put(
            &[
                (format!("{sign} {}  ", call.function), role),
                (call.at.to_string(), Role::Muted),
            ],
            row,
            canvas,
        );
        canvas.on_click(row, move || Event::Picked(Target::Frame(frame)));
    }
    split_rows(body, (visible.end - visible.start) as u16 + 1).1
}
