//! A row for each launch and copy.

use std::ops::Range;

use crate::app::launches::Row;
use crate::run::launches::{Recording, Work, units};
use crate::theme::Role;
use crate::ui::Sheet;
use crate::ui::sheet::{column, widest};

const HEADINGS: [&str; 6] = ["#", "what", "shape or size", "line", "GPU time", "rate"];
const WHAT: usize = 1;
const LINE: usize = 3;
const TIME: usize = 4;
const NARROWEST: usize = 10;

type Cells = [String; HEADINGS.len()];

pub struct Columns {
    rows: Vec<(Cells, Role)>,
    widths: [usize; HEADINGS.len()],
}

impl Columns {
    pub fn fitting(recording: &Recording, shown: Range<usize>, width: u16) -> Self {
        let rows = shown
            .filter_map(|index| Row::at(recording, index))
            .map(cells);
        let rows: Vec<_> = std::iter::once((HEADINGS.map(str::to_owned), Role::Muted))
            .chain(rows)
            .collect();
        let mut widths = std::array::from_fn(|at| widest(rows.iter().map(|(cells, _)| &cells[at])));
        for shrinks in [WHAT, LINE] {
            let used: usize = widths.iter().map(|width| width + 2).sum();
            let over = (used - 2).saturating_sub(width.into());
            widths[shrinks] -= over.min(widths[shrinks].saturating_sub(NARROWEST));
        }
        Self { rows, widths }
    }

    pub fn write(&self, sheet: &mut Sheet) {
        for (cells, role) in &self.rows {
            let cell = |(at, (text, &width)): (usize, (&String, &usize))| match at {
                0 | TIME => (format!("{text:>width$}  "), *role),
                _ if at > TIME => (format!("{text:>width$}"), *role),
                _ => (column(text, width), *role),
            };
            sheet.lines.push(
                cells
                    .iter()
                    .zip(&self.widths)
                    .enumerate()
                    .map(cell)
                    .collect(),
            );
        }
    }
}

fn cells(row: Row) -> (Cells, Role) {
    let line = row.at_line().map(ToString::to_string).unwrap_or_default();
    match row {
        Row::Refused(launch) => {
            let times = (launch.count > 1).then(|| format!("×{}", launch.count));
            let (label, shape) = (launch.kernel.label.clone(), launch.shape.to_string());
            (
                [
                    "✗".into(),
                    label,
                    shape,
                    line,
                    "never ran".into(),
                    times.unwrap_or_default(),
                ],
                Role::Error,
            )
        }
        Row::Work(index, work) => {
            let Work {
                bytes, duration_ns, ..
            } = *work;
            let (size, role) = match &work.launch {
                Some((_, shape)) => (shape.to_string(), Role::Strong),
                None => (units::size(bytes), Role::Text),
            };
            let rate = units::gigabytes_a_second(bytes, duration_ns).map(units::rate);
            let number = (index + 1).to_string();
            (
                [
                    number,
                    work.label(),
                    size,
                    line,
                    units::time(duration_ns),
                    rate.unwrap_or_default(),
                ],
                role,
            )
        }
    }
}
