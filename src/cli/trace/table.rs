//! A trace as a table for each launch.

use std::collections::HashMap;

use super::is_shown;
use crate::emulator::trace::{Buffer, Ending, Launch, Line, Note, Traffic};
use crate::geometry::Dim3;

pub fn table(launches: &[Launch]) -> String {
    let mut rows = Vec::new();
    let mut cures: Vec<Note> = Vec::new();
    let mut earlier = HashMap::<Vec<String>, Vec<&Launch>>::new();
    for launch in launches {
        rows.extend([String::new(), heading(launch)]);
        let body = details(launch);
        // A loop's launches would otherwise bury the rest.
        let alike = earlier.entry(body.clone()).or_default();
        match alike.iter().find(|it| it.lines == launch.lines) {
            Some(twin) => rows.push(format!("  the same as launch {}", twin.number + 1)),
            None => {
                rows.extend(body);
                alike.push(launch);
            }
        }
        for note in launch.lines.iter().flat_map(Line::notes) {
            if !cures.iter().any(|known| known.cure == note.cure) {
                cures.push(note);
            }
        }
    }
    if !launches.is_empty() {
        rows.push(
            "\nGlobal memory is in sectors/requests, and shared memory in wavefronts/requests."
                .into(),
        );
    }
    rows.extend(
        cures
            .iter()
            .map(|note| format!("\n{}:\n{}", note.text, wrapped(note.cure))),
    );
    rows.iter()
        .map(|row| row.trim_end().to_owned() + "\n")
        .collect()
}

fn wrapped(sentence: &str) -> String {
    let mut text = " ".to_owned();
    for word in sentence.split(' ') {
        let column = text.len() - text.rfind('\n').unwrap_or(0);
        text += if column + word.len() > 78 {
            "\n  "
        } else {
            " "
        };
        text += word;
    }
    text
}

fn heading(launch: &Launch) -> String {
    let extent = |it: Dim3| it.label(it.rank());
    let (grid, block) = (extent(launch.shape.grid), extent(launch.shape.block));
    let shared = match launch.dynamic_shared {
        0 => String::new(),
        bytes => format!(", {bytes}"),
    };
    let at = launch
        .launched_at
        .as_ref()
        .map(|at| format!("  {at}"))
        .unwrap_or_default();
    let device = launch
        .device
        .map(|it| format!("  on {it}"))
        .unwrap_or_default();
    format!(
        "Launch {}  {}<<<{grid}, {block}{shared}>>>{at}{device}",
        launch.number + 1,
        launch.kernel
    )
}

fn details(launch: &Launch) -> Vec<String> {
    let mut rows = Vec::new();
    for argument in &launch.arguments {
        let usage = argument.pointee.map(|it| usage(&launch.buffers[it.buffer]));
        rows.push(format!(
            "  {} = {}{}",
            argument.name,
            argument.value,
            usage.unwrap_or_default()
        ));
    }
    for (index, buffer) in launch.buffers.iter().enumerate() {
        if !launch
            .arguments
            .iter()
            .any(|it| it.pointee.is_some_and(|it| it.buffer == index))
        {
            let Buffer { name, element, .. } = buffer;
            rows.push(format!(
                "  {name} = {} × {}{}",
                buffer.elements(),
                element.name,
                usage(buffer)
            ));
        }
    }
    rows.extend(
        launch
            .more_buffers
            .then(|| "  It touched more buffers than are listed.".into()),
    );
    match launch.ending {
        Ending::Finished => {}
        Ending::Faulted => {
            rows.push("  Some threads faulted, and the rest of their work is not counted.".into())
        }
        Ending::Stopped => {
            rows.push("  It was stopped, and the counts cover only its start.".into())
        }
    }
    rows.extend(line_rows(launch));
    rows.extend((launch.estimate.iter()).map(|it| format!("  {}", it.sentence())));
    rows
}

fn usage(buffer: &Buffer) -> String {
    let totals = buffer.totals;
    let parts = [
        (totals.read, "read"),
        (totals.written, "written"),
        (totals.multiply_written, "by several threads"),
        (totals.untouched, "untouched"),
    ];
    let parts = parts.into_iter().filter(|&(count, _)| count > 0);
    let mut parts: Vec<_> = parts
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    if totals.covered < buffer.elements() {
        parts.push(format!("of the first {}", totals.covered));
    }
    if buffer.stray_count > 0 {
        parts.push(format!("{} out of range", buffer.stray_count));
    }
    format!(": {}", parts.join(", "))
}

fn line_rows(launch: &Launch) -> Vec<String> {
    let traffic = |it: &Line| {
        [
            it.global_loads,
            it.global_stores,
            it.shared_loads,
            it.shared_stores,
        ]
    };
    let cell = |it: Traffic| match it.requests {
        0 => "-".to_owned(),
        requests => format!("{}/{requests}", it.transactions),
    };
    let titles = [
        "line",
        "warp runs",
        "lanes",
        "global load",
        "global store",
        "shared load",
        "shared store",
    ];
    let mut rows = vec![(titles.map(str::to_owned).to_vec(), Vec::new())];
    let mut sum = [Traffic::default(); 4];
    for line in launch.lines.iter().filter(|it| is_shown(it)) {
        let is_home = |file: &std::path::Path| {
            launch
                .defined_at
                .as_ref()
                .is_some_and(|it| it.file == *file)
        };
        let name = match &line.at {
            Some(at) if is_home(&at.file) => at.line.to_string(),
            Some(at) => at.to_string(),
            None => "?".into(),
        };
        let lanes = line.active_lanes as f64 / line.executions.max(1) as f64;
        let mut cells = vec![name, line.executions.to_string(), format!("{lanes:.1}")];
        cells.extend(traffic(line).map(cell));
        sum.iter_mut()
            .zip(traffic(line))
            .for_each(|(sum, it)| *sum += it);
        rows.push((cells, line.notes()));
    }
    let total = ["all", "", ""]
        .map(str::to_owned)
        .into_iter()
        .chain(sum.map(cell));
    rows.push((total.collect(), Vec::new()));
    let width = |column: usize| {
        rows.iter()
            .map(|(cells, _)| cells[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..titles.len()).map(width).collect();
    let shown = rows.iter().flat_map(|(cells, notes)| {
        let row = cells
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("  {cell:>width$}"));
        let notes = notes
            .iter()
            .map(|note| format!("  {:>1$}  {2}", "^", widths[0], note.text));
        std::iter::once(row.collect()).chain(notes)
    });
    let [loads, stores] = [sum[0], sum[1]].map(|it| it.cache_lines);
    let cache_lines =
        (loads + stores > 0).then(|| format!("  128-byte lines: {loads} loaded, {stores} stored"));
    shown.chain(cache_lines).collect()
}
