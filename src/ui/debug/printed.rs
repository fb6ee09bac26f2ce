//! The Printed view: each call of `printf`, beside its thread.

use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::numbers::around;
use super::page::{Page, URGENT, draw_over_notes};
use crate::app::debug::{Command, Event, Filter, Target};
use crate::app::layout::split_rows;
use crate::app::traced::{Recorded, Status};
use crate::emulator::trace::Print;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{Note, note, put};
use crate::ui::sheet::{column, widest};
use crate::ui::text::{self, counted};
use crate::ui::trace::words;

impl Page<'_> {
    pub(super) fn printed(self, top: Rect, area: Rect, canvas: &mut Canvas) {
        let list = &self.debugger.printed;
        let filters =
            Filter::iter().map(|it| (it.to_string(), it == list.filter, Target::Filter(it)));
        self.draw_options(Command::Filter, filters.collect(), top, canvas);
        let mut notes = Vec::from_iter(self.staleness());
        let lines = counted(list.count() as u128, "call");
        notes.push(note(
            60,
            format!("{lines} of printf {}", self.scope()),
            Role::Muted,
        ));
        if list.dropped > 0 {
            let text = format!(
                "▲ {} past the cap on memory are not kept.",
                counted(list.dropped.into(), "later call")
            );
            notes.push(note(70, text, Role::Warning));
        }
        // The row has room for only the start of a long text.
        let whole = list.row(list.selected).map(|it| it.1.text.trim_end());
        let is_cut =
            |it: &&str| it.contains('\n') || text::width(it) + 30 > usize::from(area.width);
        let whole = whole
            .filter(is_cut)
            .into_iter()
            .flat_map(|it| it.lines().take(usize::from(area.height / 3)));
        notes.extend(whole.map(|line| {
            note(
                URGENT,
                String::from_iter(line.chars().take(2 * usize::from(area.width))),
                Role::Text,
            )
        }));
        notes.extend(self.hint());
        let rest = draw_over_notes(&notes, area, canvas, |area, canvas| {
            self.draw_calls(area, canvas)
        });
        if let Status::Over(printed) = &self.debugger.traced.status
            && !printed.is_empty()
            && rest.height > 2
        {
            let rest = put(
                &[(
                    "The end of the program's own output".to_owned(),
                    Role::Strong,
                )],
                split_rows(rest, 1).1,
                canvas,
            );
            let lines = text::wrap(printed, rest.width);
            let last = &lines[lines.len().saturating_sub(rest.height.into())..];
            canvas.paragraph(rest, &last.join("\n"), canvas.style(Role::Muted));
        }
    }

    fn scope(self) -> String {
        let (launch, id) = (self.selection.launch(), self.selection.id());
        let block = id.block.label(launch.shape.grid.rank());
        match self.debugger.printed.filter {
            Filter::All => "in all kernels".to_owned(),
            Filter::Launch => format!("in launch {}", launch.number + 1),
            Filter::Block => format!("in block {block}"),
            Filter::Warp => format!("in warp {} of block {block}", launch.shape.warp(id.thread)),
            Filter::Thread => format!("in {}", words::thread(launch, id)),
        }
    }

    fn hint(self) -> Option<Note> {
        let keys = [
            (Command::NextThread, "thread"),
            (Command::NextBlock, "block"),
            (Command::NextLaunch, "launch"),
            (Command::Jump, "go to"),
        ];
        (self.debugger.printed.filter != Filter::All).then(|| self.advice(50, &keys))
    }

    fn draw_calls(self, area: Rect, canvas: &mut Canvas) -> u16 {
        let list = &self.debugger.printed;
        let shown = around(
            list.selected as u64,
            list.count() as u64,
            area.height.saturating_sub(1).into(),
        );
        let rows =
            Vec::from_iter(shown.filter_map(|row| Some((row as usize, list.row(row as usize)?))));
        if rows.is_empty() {
            return 0;
        }
        let skipped = usize::from(!list.has_several_launches());
        let heading = ["launch", "block", "thread", "line"].map(str::to_owned);
        let cells = Vec::from_iter(
            rows.iter()
                .map(|(_, (recorded, call))| place(recorded, call)),
        );
        let widths =
            [0, 1, 2, 3].map(|it| widest(cells.iter().chain([&heading]).map(|own| &own[it])));
        let joined = |own: &[String; 4]| {
            String::from_iter((skipped..4).map(|it| column(&own[it], widths[it])))
        };
        let body = put(
            &[(format!("  {}", joined(&heading)), Role::Muted)],
            area,
            canvas,
        );
        for ((&(row, (recorded, call)), own), place) in rows.iter().zip(&cells).zip(body.rows()) {
            let is_own = std::sync::Arc::ptr_eq(recorded, &self.selection.recorded)
                && call.thread == self.selection.number();
            let sign = if row == list.selected { "▸ " } else { "  " };
            let pieces = [
                (sign.to_owned(), Role::Accent),
                (joined(own), if is_own { Role::Accent } else { Role::Muted }),
                (call.text.trim_end().to_owned(), Role::Text),
            ];
            put(&pieces, place, canvas);
            if row == list.selected {
                canvas.restyle(place, canvas.style(Role::Selection));
            }
            canvas.on_click(place, move || Event::Picked(Target::Print(row)));
        }
        1 + rows.len() as u16
    }
}

fn place(Recorded { launch, .. }: &Recorded, call: &Print) -> [String; 4] {
    let (id, at) = (launch.thread(call.thread), &launch.lines[call.line].at);
    [
        (launch.number + 1).to_string(),
        id.block.label(launch.shape.grid.rank()),
        id.thread.label(launch.shape.block.rank()),
        at.as_ref()
            .map(|it| it.line.to_string())
            .unwrap_or_default(),
    ]
}
