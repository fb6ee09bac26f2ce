//! Where the time went, and a timeline with a row for each stream.

use std::collections::BTreeMap;

use crate::run::launches::{Kind, Recording, Total, Work, units};
use crate::theme::Role;
use crate::ui::Sheet;
use crate::ui::sheet::{Line, bar, column, widest};
use crate::words::counted;

const MOST_TOTALS: usize = 12;
const MOST_STREAMS: usize = 16;

fn appearance(kind: Kind) -> (&'static str, Role) {
    match kind {
        Kind::Kernel => ("█", Role::Success),
        Kind::CopyToDevice => ("▸", Role::Info),
        Kind::CopyToHost => ("◂", Role::Warning),
        _ => ("▒", Role::Accent),
    }
}

pub fn all(recording: &Recording, selected: Option<&Work>, sheet: &mut Sheet) {
    if recording.totals.is_empty() {
        sheet.paragraph("The GPU finished no launch and no copy.", Role::Muted);
    } else {
        totals(recording, sheet);
        timeline(recording, selected, sheet);
    }
    let unlisted = recording
        .count()
        .saturating_sub(recording.work.len() as u64);
    let notes = [
        (unlisted > 0).then(|| {
            format!(
                "The list and the timeline stop at {}. The totals count all {}.",
                recording.work.len(),
                recording.count()
            )
        }),
        (recording.untimed > 0).then(|| {
            format!(
                "{} got no time: the GPU faulted, or the program did not wait for it.",
                counted(recording.untimed, "piece") + " of work"
            )
        }),
        recording
            .cut_short
            .then(|| "The program was cut short, so its last second may be missing.".to_owned()),
    ];
    for note in notes.into_iter().flatten() {
        sheet.paragraph(format!("▲ {note}"), Role::Warning);
    }
}

pub fn totals(recording: &Recording, sheet: &mut Sheet) {
    let shown = &recording.totals[..recording.totals.len().min(MOST_TOTALS)];
    let width = usize::from(sheet.width);
    let labels = widest(shown.iter().map(Total::label)).min(width / 3);
    let counts = widest(shown.iter().map(|total| format!("×{}", total.count)));
    let bars = width.saturating_sub(labels + counts + 42).min(24);
    for total in shown {
        let share = total.duration_ns as f64 / recording.duration_ns().max(1) as f64;
        let (glyph, role) = appearance(total.kind);
        let rest = match units::gigabytes_a_second(total.bytes, total.duration_ns) {
            Some(rate) => format!("{} at {}", units::size(total.bytes), units::rate(rate)),
            None => format!(
                "{} each",
                units::time(total.duration_ns / total.count.max(1))
            ),
        };
        let (count, time) = (format!("×{}", total.count), units::time(total.duration_ns));
        let figures = format!("{count:>counts$}  {time:>7} {:>3.0}% ", share * 100.0);
        let mut line = vec![
            (format!("{glyph} "), role),
            (column(&total.label(), labels) + &figures, Role::Text),
        ];
        line.extend(bar(share, bars, role));
        line.push((format!(" {rest}"), Role::Muted));
        sheet.lines.push(line);
    }
    if let more @ 1.. = recording.totals.len() - shown.len() {
        sheet.paragraph(format!("  … and {more} more"), Role::Muted);
    }
}

fn timeline(recording: &Recording, selected: Option<&Work>, sheet: &mut Sheet) {
    let mut streams: BTreeMap<(u32, u32), Vec<&Work>> = BTreeMap::new();
    for work in &recording.work {
        streams
            .entry((work.device, work.stream))
            .or_default()
            .push(work);
    }
    let one_gpu = streams.keys().next().map(|it| it.0) == streams.keys().last().map(|it| it.0);
    let name = |&(device, stream): &(u32, u32)| match one_gpu {
        true => format!("stream {stream}"),
        false => format!("GPU {device} stream {stream}"),
    };
    let names = widest(streams.keys().map(name));
    let cells = usize::from(sheet.width).saturating_sub(names + 2);
    let Some(span) = recording
        .work
        .iter()
        .map(Work::end_ns)
        .max()
        .filter(|_| cells > 0)
    else {
        return;
    };
    let axis = Axis {
        span: span.max(1),
        cells,
    };
    for (stream, work) in streams.iter().take(MOST_STREAMS) {
        let mut line = vec![(column(&name(stream), names), Role::Muted)];
        line.extend(axis.lane(work, selected));
        sheet.lines.push(line);
    }
    if let more @ 1.. = streams.len().saturating_sub(MOST_STREAMS) {
        sheet.paragraph(format!("… and {more} more streams"), Role::Muted);
    }
    let idle = 100.0 - 100.0 * busy_ns(&recording.work) as f64 / axis.span as f64;
    let (middle, end) = (format!("GPU idle for {idle:.0}%"), units::time(span));
    let room = cells.saturating_sub(1 + end.chars().count());
    sheet.lines.push(vec![(
        format!("{}0{middle:^room$}{end}", column("", names)),
        Role::Muted,
    )]);
}

/// How long anything at all was running. `work` is in the order of its starts.
fn busy_ns(work: &[Work]) -> u64 {
    let (mut busy, mut until) = (0, 0);
    for work in work {
        busy += work.end_ns().saturating_sub(work.start_ns.max(until));
        until = until.max(work.end_ns());
    }
    busy
}

struct Axis {
    span: u64,
    cells: usize,
}

impl Axis {
    fn cells_of(&self, work: &Work) -> std::ops::RangeInclusive<usize> {
        let cell = |time| (u128::from(time) * self.cells as u128 / u128::from(self.span)) as usize;
        let last = cell(work.end_ns().saturating_sub(1)).min(self.cells - 1);
        cell(work.start_ns).min(last)..=last
    }

    /// A cell shows the longest work that touches it.
    fn lane(&self, stream: &[&Work], selected: Option<&Work>) -> Line {
        let mut longest: Vec<Option<&Work>> = vec![None; self.cells];
        let mut marked = None;
        for &work in stream {
            for cell in &mut longest[self.cells_of(work)] {
                if cell.is_none_or(|other| other.duration_ns < work.duration_ns) {
                    *cell = Some(work);
                }
            }
            if selected.is_some_and(|selected| std::ptr::eq(selected, work)) {
                marked = Some(*self.cells_of(work).start());
            }
        }
        let cell = |(at, work): (usize, Option<&Work>)| {
            let (glyph, role) = match work {
                _ if marked == Some(at) => ("▣", Role::Strong),
                Some(work) => appearance(work.kind),
                None => ("·", Role::Border),
            };
            (glyph.to_owned(), role)
        };
        longest.into_iter().enumerate().map(cell).collect()
    }
}
