//! Many GPUs in few rows: one each, and under them the selected one's processes.

use ratatui::layout::Rect;

use super::{card, graph, select_on_click};
use crate::app::gpus::{Gpus, History};
use crate::app::layout::{split_columns, split_rows};
use crate::gpu::{Gpu, Memory, Process, figure};
use crate::theme::Role;
use crate::ui::{Canvas, text};

/// The index, utilization, memory and the mark of one's own.
const FIXED_WIDTH: u16 = 2 + 5 + 9 + 4;
/// Of the temperature, and of the power. A narrow pane has them only for the selected GPU.
const SENSOR_WIDTH: u16 = 5;
const NARROWEST_GRAPH: u16 = 6;

pub fn draw(gpus: &Gpus, all: &[Gpu], area: Rect, canvas: &mut Canvas) {
    let is_cut = all.len() > usize::from(area.height) && area.height > 1;
    let (list, rest) = split_rows(
        area,
        (all.len() as u16).min(area.height - u16::from(is_cut)),
    );
    let first = text::first_visible(gpus.selected, list.height);
    for ((position, gpu), row) in all.iter().enumerate().skip(first).zip(list.rows()) {
        draw_row(gpu, gpus.history(gpu), row, canvas);
        select_on_click(position, gpus, row, canvas);
    }
    if is_cut {
        let more = all.len() - usize::from(list.height);
        canvas.line(
            rest,
            &[canvas.span(
                format!("{more} more: scroll with ↑ ↓, or zoom this pane"),
                Role::Muted,
            )],
        );
    } else if let Some(gpu) = all.get(gpus.selected) {
        draw_selected(gpus, gpu, rest, canvas);
    }
}

fn draw_selected(gpus: &Gpus, gpu: &Gpu, area: Rect, canvas: &mut Canvas) {
    if usize::from(area.height) > card::rows(gpu) {
        return card::draw(gpu, gpus.history(gpu), split_rows(area, 1).1, canvas);
    }
    let (title, users) = match area.height {
        1 => split_columns(area, 7),
        _ => split_rows(area, 1),
    };
    canvas.clipped(title, |canvas| {
        canvas.spans(title.x, title.y, &card::name(gpu, canvas))
    });
    card::draw_users(gpu, users, canvas);
}

fn draw_row(gpu: &Gpu, history: Option<&History>, row: Rect, canvas: &mut Canvas) {
    let spare = row.width.saturating_sub(FIXED_WIDTH + NARROWEST_GRAPH);
    let sensor_width = if spare < 2 * SENSOR_WIDTH {
        0
    } else {
        SENSOR_WIDTH
    };
    let flexible = spare - 2 * sensor_width;
    let name_width = flexible.min(8) + (flexible.saturating_sub(8) / 3).min(12);
    let bar_width = Some((flexible - name_width) / 2)
        .filter(|width| *width > 3)
        .map_or(0, |it| it.min(16));
    let mut rest = row;
    let mut take = |width| {
        let cell;
        (cell, rest) = split_columns(rest, width);
        cell
    };
    let role = if gpu.ordinal.is_some() {
        Role::Text
    } else {
        Role::Muted
    };
    let mut put = |cell: Rect, text: String, role| {
        canvas.clipped(cell, |canvas| {
            canvas.text(cell.x, cell.y, &text, canvas.style(role))
        });
    };
    put(take(2), gpu.index.to_string(), Role::Strong);
    put(
        take(name_width),
        whole_words(gpu.short_name(), name_width.saturating_sub(1)),
        role,
    );
    if gpu.fault.is_some() {
        return put(take(row.width), "unreachable".into(), Role::Warning);
    }
    let plot = take(NARROWEST_GRAPH + flexible - name_width - bar_width);
    put(
        take(5),
        format!("{:>5}", figure(gpu.utilization_percent, "%")),
        role,
    );
    let bar = split_columns(take(bar_width), 1).1;
    put(
        take(9),
        format!("{:>9}", figure(gpu.memory.map(brief), "")),
        role,
    );
    put(
        take(sensor_width),
        format!("{:>5}", figure(gpu.temperature_celsius, "°C")),
        role,
    );
    put(
        take(sensor_width),
        format!("{:>5}", figure(gpu.power_watts, "W")),
        role,
    );
    if gpu.processes().iter().any(Process::is_yours) {
        put(take(4), " you".into(), Role::Accent);
    }
    if gpu.ordinal.is_none() || gpu.mig.is_some() {
        put(plot, gpu.remarks().join(" "), Role::Warning);
    } else {
        let samples = history.into_iter().flat_map(History::newest_first);
        graph::columns(
            samples.map(|it| it.utilization),
            Role::Success,
            plot,
            canvas,
        );
    }
    if let Some(percent) = gpu.memory.and_then(Memory::percent) {
        graph::bar(percent, Role::Info, bar, canvas);
    }
}

fn whole_words(name: &str, width: u16) -> String {
    let name = name
        .trim_start_matches("GeForce ")
        .trim_start_matches("Tesla ");
    text::wrap(name, width)
        .first()
        .copied()
        .unwrap_or_default()
        .to_owned()
}

/// Such as `31.2/80G`.
fn brief(memory: Memory) -> String {
    let total = memory.total.gibibytes();
    let decimals = usize::from(total < 99.5);
    let used = memory
        .used
        .map(|used| format!("{:.decimals$}", used.gibibytes()));
    format!("{}/{total:.0}G", figure(used, ""))
}
