//! A row for each launch and copy.

use super::schedule::stream_name;
use crate::app::launches::Row;
use crate::emulator::streams::{ChildStream, Operation};
use crate::run::launches::{Work, units};
use crate::theme::Role;
use crate::ui::Sheet;
use crate::ui::sheet::{column, widest};

const HEADINGS: [&str; 6] = ["#", "what", "shape or size", "line", "GPU time", "rate"];
const EMULATED_HEADINGS: [&str; 6] = ["#", "what", "shape or size", "line", "stream", "order"];
const WHAT: usize = 1;
const LINE: usize = 3;
const TIME: usize = 4;
const ORDER: usize = 5;
const NARROWEST: usize = 10;
/// Deeper children are indented no further.
const DEEPEST: usize = 6;

type Cells = [String; HEADINGS.len()];

pub struct Columns {
    rows: Vec<(Cells, Role)>,
    widths: [usize; HEADINGS.len()],
    has_figures: bool,
}

impl Columns {
    pub fn fitting<'a>(rows: impl Iterator<Item = Row<'a>>, width: u16) -> Self {
        let mut rows = rows.peekable();
        let is_emulated = matches!(rows.peek(), Some(Row::Emulated(..)));
        let headings = if is_emulated {
            EMULATED_HEADINGS
        } else {
            HEADINGS
        };
        let rows: Vec<_> = std::iter::once((headings.map(str::to_owned), Role::Muted))
            .chain(rows.map(cells))
            .collect();
        let mut widths = std::array::from_fn(|at| widest(rows.iter().map(|(cells, _)| &cells[at])));
        for shrinks in [WHAT, LINE] {
            let used: usize = widths.iter().map(|width| width + 2).sum();
            let over = (used - 2).saturating_sub(width.into());
            widths[shrinks] -= over.min(widths[shrinks].saturating_sub(NARROWEST));
        }
        Self {
            rows,
            widths,
            has_figures: !is_emulated,
        }
    }

    pub fn write(&self, sheet: &mut Sheet) {
        for (cells, role) in &self.rows {
            let cell = |(at, (text, &width)): (usize, (&String, &usize))| match at {
                ORDER if !self.has_figures => (text.clone(), *role),
                1.. if !self.has_figures => (column(text, width), *role),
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

fn child_stream_name(stream: ChildStream) -> String {
    match stream {
        ChildStream::Block(number) => return format!("block {number}'s"),
        ChildStream::Thread => "thread's",
        ChildStream::Created => "created",
        ChildStream::FireAndForget => "fire and forget",
        ChildStream::Tail => "tail",
    }
    .to_owned()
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
        Row::Emulated(index, entry) => {
            let (size, role) = match (&entry.operation, entry.operation.bytes()) {
                (Operation::Launch(_, shape), _) => (shape.to_string(), Role::Strong),
                (_, bytes) => (bytes.map(units::size).unwrap_or_default(), Role::Text),
            };
            let others: Vec<_> = entry
                .waits_for
                .iter()
                .map(|it| (it + 1).to_string())
                .collect();
            let after = (!others.is_empty()).then(|| format!("after {}", others.join(", ")));
            let awaited = entry.awaited_at.as_ref().map(|at| match entry.at.as_ref() {
                Some(own) if own == at => "host waits".to_owned(),
                _ => format!("host waits at {}", at.line),
            });
            let source = match (entry.descent, &entry.graph_at) {
                (Some(it), _) => Some(format!("child of {}", index + 1 - it.parent_back)),
                (_, at) => at.as_ref().map(|at| format!("graph at {}", at.line)),
            };
            let order = Vec::from_iter([source, after, awaited].into_iter().flatten()).join("; ");
            let (indent, stream) = match entry.descent {
                Some(it) => (
                    " ".repeat(it.depth.min(DEEPEST) - 1) + "└ ",
                    child_stream_name(it.stream),
                ),
                None => (String::new(), stream_name(entry.lane)),
            };
            let (number, what) = (
                (index + 1).to_string(),
                format!("{indent}{}", entry.operation),
            );
            let line = entry
                .at
                .as_ref()
                .map(|at| at.line.to_string())
                .unwrap_or_default();
            ([number, what, size, line, stream, order], role)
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
