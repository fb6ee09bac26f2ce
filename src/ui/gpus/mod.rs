//! The GPU pane: a card for each GPU where they all fit, and otherwise a row for each.

mod card;
mod graph;
mod table;

use ratatui::layout::{Margin, Rect};

use super::{Canvas, Header};
use crate::app::Workspace;
use crate::app::gpus::{Command, Event, Gpus};
use crate::app::layout::split_rows;
use crate::gpu::{Gpu, Reason, Snapshot, Source, Unavailable};
use crate::host::scheduler::{gpu_advice, node_advice};
use crate::theme::Role;
use crate::ui::text;

pub fn draw(gpus: &Gpus, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let area = area.inner(Margin::new(1, 0));
    let refresh = workspace.keymap.hint(Command::Refresh);
    match workspace.gpus_shown() {
        None => canvas.line(area, &[canvas.span("Asking the driver...", Role::Muted)]),
        Some(Err(reason)) => {
            let advice = match workspace.job_gpus {
                Some(_) => node_advice(reason),
                None => gpu_advice(reason, &workspace.login.environment),
            };
            explain(reason, advice, &refresh, area, canvas)
        }
        Some(Ok(snapshot)) => {
            let mut notes = notes(gpus, snapshot, &refresh);
            notes.extend(choice_note(snapshot, workspace));
            let notes: Vec<_> = (notes.iter())
                .flat_map(|(role, note)| {
                    text::wrap(note, area.width)
                        .into_iter()
                        .map(|line| (*role, line))
                })
                .collect();
            let spare = area
                .height
                .saturating_sub(snapshot.gpus.len().max(card::LEAST_ROWS) as u16);
            let (body, foot) = split_rows(area, area.height - spare.min(notes.len() as u16));
            draw_gpus(gpus, &snapshot.gpus, body, canvas);
            for (row, (role, note)) in foot.rows().zip(notes) {
                canvas.line(row, &[canvas.span(note, role)]);
            }
        }
    }
}

pub fn header(_gpus: &Gpus, workspace: &Workspace) -> Header {
    let (badge, driver) = match &workspace.gpus {
        Some(Ok(snapshot)) => (None, snapshot.driver.as_ref()),
        Some(Err(Unavailable::Hung)) => (Some(("!".to_owned(), Role::Warning)), None),
        _ => (None, None),
    };
    let node = workspace
        .job_gpus
        .as_ref()
        .map(|job| (format!("your job, on {}", job.node), Role::Accent));
    let detail = node.or(driver.map(|version| (format!("driver {version}"), Role::Muted)));
    Header {
        badge,
        detail: detail.into_iter().collect(),
    }
}

fn explain(reason: &Unavailable, advice: &str, refresh: &str, area: Rect, canvas: &mut Canvas) {
    let (role, next) = match reason {
        Unavailable::Hung => (
            Role::Warning,
            "The figures return when it answers.".to_owned(),
        ),
        Unavailable::NoDriver => (
            Role::Text,
            format!("Press {refresh} in this pane to ask again."),
        ),
        _ => (
            Role::Warning,
            format!("Press {refresh} in this pane to ask again."),
        ),
    };
    let rest = canvas.paragraph(area, &format!("No GPU: {reason}."), canvas.style(role));
    canvas.paragraph(
        rest,
        &format!("{advice}\n{next}"),
        canvas.style(Role::Muted),
    );
}

fn notes(gpus: &Gpus, snapshot: &Snapshot, refresh: &str) -> Vec<(Role, String)> {
    let mut memories = snapshot.gpus.iter().filter_map(|gpu| gpu.memory);
    let is_stopgap = memories.any(|memory| memory.source == Source::Cuda);
    let notes = [
        snapshot
            .in_use()
            .err()
            .map(|reason| (Role::Warning, reason.to_string())),
        gpus.last_run
            .map(|peak| (Role::Info, format!("Last run: {peak}"))),
        is_stopgap.then(|| {
            (
                Role::Muted,
                format!("Memory is not live: {refresh} reads it once."),
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}

/// Which GPU a program gets and why, where there are several.
fn choice_note(snapshot: &Snapshot, workspace: &Workspace) -> Option<(Role, String)> {
    let choice = snapshot
        .choice
        .as_ref()
        .filter(|_| snapshot.gpus.len() > 1)?;
    let why = match (choice.reason, &snapshot.visible_devices) {
        (Reason::Freest, _) => format!(
            "the freest. {} here pins one",
            workspace.keymap.hint(Command::Pin)
        ),
        (Reason::Pinned, _) => "pinned".to_owned(),
        (Reason::LeftAlone, Some(_)) => "by CUDA_VISIBLE_DEVICES".to_owned(),
        (Reason::LeftAlone, None) => "CUDA's first".to_owned(),
    };
    Some((
        Role::Accent,
        format!("Runs on GPU {}: {why}.", choice.index),
    ))
}

fn draw_gpus(gpus: &Gpus, all: &[Gpu], area: Rect, canvas: &mut Canvas) {
    let rows_wanted: usize = all.iter().map(|gpu| card::rows(gpu) + 1).sum();
    if let Some(gpu) = all
        .get(gpus.selected)
        .filter(|_| gpus.is_detailed || all.len() == 1)
    {
        return card::draw(gpu, gpus.history(gpu), area, canvas);
    } else if rows_wanted > usize::from(area.height) + 1 {
        return table::draw(gpus, all, area, canvas);
    }
    let extra = (usize::from(area.height) + 1 - rows_wanted) / all.len().max(1);
    let mut rest = area;
    for (position, gpu) in all.iter().enumerate() {
        let (own, below) = split_rows(rest, (card::rows(gpu) + extra) as u16);
        card::draw(gpu, gpus.history(gpu), own, canvas);
        select_on_click(position, gpus, own, canvas);
        rest = split_rows(below, 1).1;
    }
}

/// Lets a click choose the GPU drawn in `area`, and marks its first row if it is the one chosen.
fn select_on_click(position: usize, gpus: &Gpus, area: Rect, canvas: &mut Canvas) {
    canvas.on_click(area, move || Event::Select(position));
    if position == gpus.selected && !area.is_empty() {
        canvas.text(
            area.x.saturating_sub(1),
            area.y,
            "▸",
            canvas.style(Role::Accent),
        );
    }
}
