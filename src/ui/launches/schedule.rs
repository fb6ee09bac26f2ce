//! A CPU run's streams: a lane for each, in which work stands by its order and not by its time.

use std::collections::BTreeSet;

use crate::emulator::streams::{Entry, Lane, Operation, Schedule};
use crate::theme::Role;
use crate::ui::Sheet;
use crate::ui::sheet::{Line, column, widest};

const MOST_STREAMS: usize = 16;
const WIDEST_STEP: usize = 8;
const WAIT: &str = "┄";
const HOST_WAIT: &str = "│";

pub(super) fn stream_name(
    Lane {
        device,
        stream,
        branch,
    }: Lane,
) -> String {
    let device = device.map(|it| format!("{it} ")).unwrap_or_default();
    match stream {
        _ if branch > 0 => format!("{device}branch {branch}"),
        0 => device + "default",
        number => format!("{device}stream {number}"),
    }
}

fn appearance(operation: &Operation) -> (&'static str, Role) {
    match operation {
        Operation::Launch(..) => ("█", Role::Success),
        Operation::CopyToDevice(_) => ("▸", Role::Info),
        Operation::CopyToHost(_) => ("◂", Role::Warning),
        _ => ("▒", Role::Accent),
    }
}

/// As many steps as fit, around the selected entry's.
pub(super) fn lanes(schedule: &Schedule, selected: usize, sheet: &mut Sheet) {
    let (entries, selected) = (&schedule.entries, schedule.root(selected));
    let Some(steps) = entries.iter().map(|it| it.step as usize).max() else {
        return sheet.paragraph("The program made no launch and no copy.", Role::Muted);
    };
    let streams: BTreeSet<_> = entries.iter().map(|it| it.lane).collect();
    let names = widest(streams.iter().map(|it| stream_name(*it)));
    let room = usize::from(sheet.width).saturating_sub(names + 2);
    let width = (room / steps).clamp(entries.len().ilog10() as usize + 3, WIDEST_STEP);
    let fitting = (room / width).max(1);
    let middle = entries.get(selected).map_or(1, |it| it.step as usize);
    let first = (middle.saturating_sub(fitting / 2)).clamp(1, steps.saturating_sub(fitting) + 1);
    let shown = first as u64..=steps.min(first + fitting - 1) as u64;
    let awaited = entries.iter().filter(|it| it.awaited_at.is_some());
    let host_waits: BTreeSet<_> = awaited.map(|it| it.step).collect();

    for &stream in streams.iter().take(MOST_STREAMS) {
        let mut line: Line = vec![(column(&stream_name(stream), names), Role::Muted)];
        let mut own = (0..)
            .zip(entries)
            .filter(|(_, it)| it.lane == stream && it.descent.is_none())
            .peekable();
        for step in shown.clone() {
            while own.next_if(|(_, it)| it.step < step).is_some() {}
            let is_held = |it: &Entry| {
                it.waits_for
                    .iter()
                    .any(|&other| entries.get(other).is_some_and(|it| it.step >= step))
            };
            line.push(match own.peek() {
                Some(&(index, entry)) if entry.step == step => {
                    cell(index, entry, index == selected, width - 1)
                }
                Some((_, next)) if is_held(next) => (WAIT.repeat(width - 1), Role::Muted),
                _ => (" ".repeat(width - 1), Role::Muted),
            });
            let edge = if host_waits.contains(&step) {
                HOST_WAIT
            } else {
                " "
            };
            line.push((edge.to_owned(), Role::Muted));
        }
        sheet.lines.push(line);
    }
    if let more @ 1.. = streams.len().saturating_sub(MOST_STREAMS) {
        sheet.paragraph(format!("… and {more} more streams"), Role::Muted);
    }
    let key =
        format!("{WAIT} waits for a stream  {HOST_WAIT} the host waits  one column: may overlap");
    sheet.paragraph(key, Role::Muted);
    if schedule.count > entries.len() as u64 {
        let (all, listed) = (schedule.count, entries.len());
        sheet.paragraph(
            format!("▲ Only the first {listed} of {all} are listed."),
            Role::Warning,
        );
    }
}

fn cell(index: usize, entry: &Entry, is_selected: bool, width: usize) -> (String, Role) {
    let (number, (glyph, role)) = ((index + 1).to_string(), appearance(&entry.operation));
    let (glyph, role) = if is_selected {
        ("▣", Role::Strong)
    } else {
        (glyph, role)
    };
    (
        number.clone() + &glyph.repeat(width.saturating_sub(number.len())),
        role,
    )
}
