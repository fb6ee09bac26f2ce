//! The Sweep pane, and the same as text.

use ratatui::layout::Rect;

use super::sheet::{Line, bar, column, widest};
use super::{Canvas, Header, Sheet};
use crate::app::Workspace;
use crate::app::sweep::{Command, Sweeper};
use crate::run::launches::units;
use crate::run::sweep::{Results, Row, Spread, Stage, VariantState};
use crate::theme::Role;

/// The room that a row's mark and figures take.
const FIGURES: usize = 36;

pub fn header(sweeper: &Sweeper) -> Header {
    let stage = sweeper
        .results
        .as_ref()
        .filter(|_| sweeper.is_running())
        .map(|results| {
            let (done, all) = results.progress;
            (format!("{} {done}/{all}", results.stage), Role::Accent)
        });
    Header {
        badge: sweeper.is_running().then(|| ("…".to_owned(), Role::Accent)),
        detail: stage.into_iter().collect(),
    }
}

pub fn draw(sweeper: &Sweeper, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let mut sheet = Sheet::inside(area);
    if let Some(trouble) = &sweeper.trouble {
        sheet.paragraph(format!("▲ {trouble}."), Role::Warning);
    }
    match &sweeper.results {
        _ if workspace.waits_for_gpu(&sweeper.preparation) => {
            let stop = workspace.keymap.hint(Command::Stop);
            sheet.paragraph(format!("Waiting for a GPU… {stop} stops it."), Role::Muted);
        }
        Some(results) if sweeper.is_running() => {
            let (done, all) = results.progress;
            let mut line = vec![(format!("{} ", results.stage), Role::Accent)];
            line.extend(bar(done as f64 / all.max(1) as f64, 20, Role::Accent));
            line.push((format!(" {done}/{all}"), Role::Muted));
            sheet.lines.push(line);
            report(results, &mut sheet);
        }
        Some(results) => report(results, &mut sheet),
        None => {
            let key = workspace.keymap.hint(Command::Sweep);
            let hint = format!(
                "Which block size is best? {key} times the program for each value of a macro or an argument."
            );
            sheet.paragraph(hint, Role::Muted);
        }
    }
    sheet.draw_scrolled(&sweeper.top, area, canvas);
}

pub fn warning(results: &Results) -> Option<String> {
    crate::run::others_warning(results.other_processes)
}

pub fn report(results: &Results, sheet: &mut Sheet) {
    if let Some(warning) = warning(results) {
        sheet.paragraph(format!("▲ {warning}"), Role::Warning);
    }
    verdict(results, sheet);
    let label = |row: &Row| results.plan.label(&row.variant);
    let width = usize::from(sheet.width);
    let labels = widest(results.rows.iter().map(label)).min(width / 2);
    let longest = results
        .rows
        .iter()
        .filter_map(Row::spread)
        .map(|it| it.most)
        .max();
    let scale = Scale {
        longest: longest.unwrap_or(0).max(1),
        cells: width.saturating_sub(labels + FIGURES).max(4),
    };
    let winner = results.winner();
    for row in &results.rows {
        let wins = winner.is_some_and(|winner| std::ptr::eq(winner, row));
        let (mark, role) = match row.standing {
            _ if wins => ("★", Role::Success),
            VariantState::Failed(_) => ("✗", Role::Error),
            _ => (" ", Role::Text),
        };
        let mut line = vec![(format!("{mark} {}", column(&label(row), labels)), role)];
        match (&row.standing, row.spread()) {
            (_, Some(spread)) => {
                line.extend(scale.row(spread, if wins { role } else { Role::Info }))
            }
            (VariantState::Failed(why), _) => line.push((format!("failed: {why}"), role)),
            (VariantState::Runs, _) => line.push(("runs".to_owned(), role)),
            _ => line.push(("…".to_owned(), Role::Muted)),
        }
        sheet.lines.push(line);
    }
    if longest.is_some() {
        let what = results.plan.kernel.as_deref().unwrap_or("kernel");
        let repeats = results.plan.repeats;
        sheet.paragraph(
            format!(
                "Median {what} time of {repeats} runs. ▒ goes from the fastest run to the slowest."
            ),
            Role::Muted,
        );
    }
}

fn verdict(results: &Results, sheet: &mut Sheet) {
    let label = |row: &Row| results.plan.label(&row.variant);
    if results.emulated {
        sheet.paragraph(
            "▲ The emulator shows which variants run. Only a GPU can time them.",
            Role::Warning,
        );
    } else if let Some(winner) = results.winner() {
        let rivals: Vec<_> = results.rivals().into_iter().map(label).collect();
        let doubt = (!rivals.is_empty())
            .then(|| format!(", but within the spread of {}", rivals.join(", ")));
        sheet.paragraph(
            format!("Fastest: {}{}.", label(winner), doubt.unwrap_or_default()),
            Role::Success,
        );
    } else if results.stage == Stage::Done {
        sheet.paragraph("✗ Every variant failed.", Role::Error);
    }
}

struct Scale {
    longest: u64,
    cells: usize,
}

impl Scale {
    fn row(
        &self,
        Spread {
            least,
            median,
            most,
        }: Spread,
        role: Role,
    ) -> Line {
        let cell = |time| {
            ((time as f64 / self.longest as f64 * self.cells as f64).round() as usize).max(1)
        };
        let bar = "█".repeat(cell(least)) + &"▒".repeat(cell(most) - cell(least));
        vec![
            (column(&bar, self.cells), role),
            (format!("{:>7}", units::time(median)), Role::Strong),
            (
                format!("  {} – {}", units::time(least), units::time(most)),
                Role::Muted,
            ),
        ]
    }
}
