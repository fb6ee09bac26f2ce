//! One GPU in full: its graphs, MIG instances and processes.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::graph;
use crate::app::gpus::{History, Sample};
use crate::app::layout::{split_columns, split_rows};
use crate::gpu::{Gpu, Process, figure};
use crate::theme::Role;
use crate::ui::{Canvas, text};

/// The title and the two graphs.
pub const LEAST_ROWS: usize = 3;
const TALLEST_GRAPH: u16 = 8;
const LABEL_WIDTH: u16 = 5;
/// As in " 131.2 / 139.8 GiB".
const FIGURE_WIDTH: u16 = 18;

/// The rows that show everything, with graphs one row high.
pub fn rows(gpu: &Gpu) -> usize {
    LEAST_ROWS + (gpu.mig_instances().len() + gpu.processes().len()).max(1)
}

pub fn draw(gpu: &Gpu, history: Option<&History>, area: Rect, canvas: &mut Canvas) {
    let (title, rest) = split_rows(area, 1);
    let sensors = format!(
        " {}  {}",
        figure(gpu.temperature_celsius, "°C"),
        figure(gpu.power_watts, " W")
    );
    let (left, right) = split_columns(
        title,
        title.width.saturating_sub(text::width(&sensors) as u16),
    );
    canvas.line(left, &name(gpu, canvas));
    canvas.line(right, &[canvas.span(sensors, Role::Text)]);
    if gpu.fault.is_some() {
        return draw_users(gpu, rest, canvas);
    }

    let spare = area
        .height
        .saturating_sub(rows(gpu).try_into().unwrap_or(u16::MAX));
    let height = (1 + spare / 2).min(TALLEST_GRAPH);
    let (upper, rest) = split_rows(rest, height);
    let (lower, rest) = split_rows(rest, height);
    let utilization = match gpu.utilization_percent {
        None if gpu.mig.is_some() => "n/a under MIG".to_owned(),
        percent => figure(percent, "%"),
    };
    let values = |pick: fn(Sample) -> Option<u32>| {
        history
            .into_iter()
            .flat_map(History::newest_first)
            .map(pick)
    };
    let plot = label("util", &utilization, upper, canvas);
    graph::columns(values(|it| it.utilization), Role::Success, plot, canvas);
    let plot = label("mem", &figure(gpu.memory, ""), lower, canvas);
    graph::columns(values(|it| it.memory), Role::Info, plot, canvas);
    draw_users(gpu, rest, canvas);
}

/// Remarks come before the name, which is the first thing to be cut.
pub fn name(gpu: &Gpu, canvas: &Canvas) -> Vec<Span<'static>> {
    let remarks: String = gpu
        .remarks()
        .iter()
        .map(|remark| format!("{remark}  "))
        .collect();
    vec![
        canvas.span(format!("GPU {}  ", gpu.index), Role::Strong),
        canvas.span(remarks, Role::Warning),
        canvas.span(gpu.short_name(), Role::Text),
    ]
}

/// Writes a graph's name and present figure on its floor, and returns the room between them.
fn label(name: &str, figure: &str, area: Rect, canvas: &mut Canvas) -> Rect {
    let floor = |area: Rect| split_rows(area, area.height.saturating_sub(1)).1;
    let (left, rest) = split_columns(area, LABEL_WIDTH);
    let (plot, right) = split_columns(rest, rest.width.saturating_sub(FIGURE_WIDTH));
    canvas.line(floor(left), &[canvas.span(name, Role::Muted)]);
    canvas.line(
        floor(right),
        &[canvas.span(format!(" {figure}"), Role::Strong)],
    );
    plot
}

/// The processes, one's own first, and then the MIG instances.
pub fn draw_users(gpu: &Gpu, area: Rect, canvas: &mut Canvas) {
    let (yours, others): (Vec<_>, Vec<_>) = gpu.processes().iter().partition(|it| it.is_yours());
    let mut lines: Vec<_> = yours
        .into_iter()
        .chain(others)
        .map(|it| process(it, canvas))
        .collect();
    lines.extend(gpu.mig_instances().iter().map(|mig| {
        vec![canvas.span(
            format!("MIG {:<9} {}", mig.profile, figure(mig.memory, "")),
            Role::Text,
        )]
    }));
    if lines.is_empty() {
        lines.push(vec![match (&gpu.fault, &gpu.processes) {
            (Some(fault), _) => canvas.span(format!("Unreachable: {fault}."), Role::Warning),
            // Others' processes are left out while presenting, and inside a container.
            (None, Some(_))
                if gpu
                    .used_memory()
                    .is_some_and(|used| used.gibibytes() >= 1.0) =>
            {
                canvas.span("No processes of yours.", Role::Muted)
            }
            (None, Some(_)) => canvas.span("No processes.", Role::Muted),
            (None, None) => canvas.span("The driver does not list its processes.", Role::Muted),
        }]);
    }
    let unshown = lines.len().saturating_sub(area.height.into());
    for (row, line) in area.rows().zip(lines) {
        let more = if unshown > 0 && row.bottom() == area.bottom() {
            format!(" +{unshown} more")
        } else {
            String::new()
        };
        let (left, right) = split_columns(row, row.width.saturating_sub(more.len() as u16));
        canvas.line(left, &line);
        canvas.line(right, &[canvas.span(more, Role::Muted)]);
    }
}

fn process(process: &Process, canvas: &Canvas) -> Vec<Span<'static>> {
    let (user, command) = process.user_and_command();
    let (user, role) = match process.is_yours() {
        true => (format!("{user} (you)"), Role::Accent),
        false => (user.to_owned(), Role::Text),
    };
    vec![
        canvas.span(
            format!("{user:<12} {:>8}  {command}", figure(process.memory, "")),
            role,
        ),
        canvas.span(format!("  {}", process.pid), Role::Muted),
    ]
}
