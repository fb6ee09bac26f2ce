//! A row for each line of the kernel.

use ratatui::layout::Rect;

use super::sheet::{Picture, put};
use super::words::each;
use crate::app::layout::split_columns;
use crate::app::trace::{Memory, Target};
use crate::emulator::trace::{Line, Topic};
use crate::theme::Role;
use crate::ui::notes::Piece;
use crate::ui::{Canvas, text};

/// With less room than this, a line's code is left out.
const LEAST_CODE: u16 = 12;

impl Picture<'_> {
    /// Under a heading, the lines that the view suits. `cells` draws `width` columns of each.
    pub fn draw_lines(
        self,
        heading: &[Piece],
        width: u16,
        area: Rect,
        canvas: &mut Canvas,
        cells: impl Fn(usize, Rect, &mut Canvas),
    ) -> u16 {
        let suits = |line: &usize| self.scene.view.suits(&self.launch.lines[*line]);
        let lines: Vec<usize> = (0..self.launch.lines.len()).filter(suits).collect();
        if area.height < 3 || lines.is_empty() {
            return 0;
        }
        let body = put(heading, area, canvas);
        let selected = lines.iter().position(|it| Some(*it) == self.subject.line);
        let is_cut = lines.len() > usize::from(body.height);
        let rows = body.height - u16::from(is_cut);
        let shown = &lines[text::first_visible(selected.unwrap_or(0), rows)..];
        let shown = &shown[..shown.len().min(rows.into())];
        let digits = shown
            .iter()
            .map(|it| text::width(&self.line_number(*it)))
            .max()
            .unwrap_or(0);
        for (&line, row) in shown.iter().zip(body.rows()) {
            let (mark, role) = match Some(line) == self.subject.line {
                true => ("▸", Role::Accent),
                false => (" ", Role::Muted),
            };
            let (number, rest) = split_columns(row, digits as u16 + 2);
            let (own, code) = split_columns(rest, width + 1);
            put(
                &[(format!("{mark}{:>digits$}", self.line_number(line)), role)],
                number,
                canvas,
            );
            cells(line, own, canvas);
            if code.width >= LEAST_CODE {
                put(&[(self.code(line), Role::Muted)], code, canvas);
            }
            self.on_click(row, Target::Line(line), canvas);
        }
        if is_cut {
            let more = format!(" … {} more", lines.len() - shown.len());
            canvas.text(area.x, area.bottom() - 1, &more, canvas.style(Role::Muted));
        }
        1 + shown.len() as u16 + u16::from(is_cut)
    }

    /// What each line's requests cost, over the whole launch.
    pub fn draw_costs(self, memory: Memory, area: Rect, canvas: &mut Canvas) -> u16 {
        let (unit, topic) = match memory {
            Memory::Global => ("Sectors", Topic::Coalescing),
            Memory::Shared => ("Passes", Topic::BankConflict),
        };
        let costs = |line: &Line| {
            let kinds = memory
                .traffic(line)
                .into_iter()
                .zip(["read", "write", "atomic"]);
            let used = kinds.filter(|(traffic, _)| traffic.requests > 0);
            let costs =
                used.map(|(it, kind)| format!("{kind} {}", each(it.transactions, it.requests)));
            costs.collect::<Vec<_>>().join(", ")
        };
        let width = self
            .launch
            .lines
            .iter()
            .map(|it| costs(it).len())
            .max()
            .unwrap_or(0)
            + 3;
        let heading = [
            (format!("{unit} a request"), Role::Strong),
            (", in the whole launch".to_owned(), Role::Muted),
        ];
        self.draw_lines(&heading, width as u16, area, canvas, |line, row, canvas| {
            let line = &self.launch.lines[line];
            let (sign, role) = match line.notes().iter().any(|it| it.topic == topic) {
                true => ("▲", Role::Warning),
                false => ("✓", Role::Success),
            };
            put(&[(format!("{sign} {}", costs(line)), role)], row, canvas);
        })
    }
}
