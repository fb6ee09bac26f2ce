//! The Launches pane, and the same as text.

mod list;
mod overview;
mod schedule;

use ratatui::layout::Rect;

pub(super) use overview::totals;

use super::{Canvas, Header, Sheet, text};
use crate::app::launches::{Command, Event, Launches, Row, View, rows};
use crate::app::layout::split_rows;
use crate::app::{Workspace, output};
use crate::run::launches::{Recording, Unrecorded, units};
use crate::theme::Role;
use list::Columns;

/// The overview stands above the list where it leaves the list this many rows.
const LEAST_LIST: u16 = 6;
/// The same for a CPU run, whose lanes say more than its list.
const LEAST_EMULATED_LIST: u16 = 3;

pub fn header(launches: &Launches) -> Header {
    let Some(recording) = launches.recording() else {
        let emulated = launches
            .schedule
            .iter()
            .map(|_| ("on the CPU: order, not time".to_owned(), Role::Muted));
        return Header {
            badge: None,
            detail: emulated.collect(),
        };
    };
    let badge = (!recording.refused.is_empty()).then(|| ("✗".to_owned(), Role::Error));
    let time = format!("{} on the GPU", units::time(recording.duration_ns()));
    Header {
        badge,
        detail: vec![(time, Role::Muted)],
    }
}

pub fn draw(launches: &Launches, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let mut overview = Sheet::inside(area);
    match (&launches.schedule, launches.recording()) {
        (Some(emulated), _) => schedule::lanes(emulated, launches.selected, &mut overview),
        (None, Some(recording)) => {
            overview::all(recording, launches.selected_work(), &mut overview)
        }
        (None, None) => return canvas.hint(area, &absence(launches, workspace)),
    }
    if launches.view == View::Overview || launches.row_count() == 0 {
        return overview.draw_scrolled(&launches.top, area, canvas);
    }
    let height = u16::try_from(overview.lines.len() + 1).unwrap_or(u16::MAX);
    let least = if launches.schedule.is_some() {
        LEAST_EMULATED_LIST
    } else {
        LEAST_LIST
    };
    let fits = area.height.saturating_sub(height) >= least;
    let (above, below) = split_rows(area, if fits { height } else { 0 });
    overview.draw(above, canvas);
    draw_list(launches, below, canvas);
}

fn draw_list(launches: &Launches, area: Rect, canvas: &mut Canvas) {
    let selected = launches.selected;
    let body = split_rows(area, 1).1;
    let first = text::first_visible(selected, body.height);
    let shown = first..launches.row_count().min(first + usize::from(body.height));
    let mut sheet = Sheet::inside(area);
    Columns::fitting(
        shown.clone().filter_map(|it| launches.row_at(it)),
        sheet.width,
    )
    .write(&mut sheet);
    sheet.draw(area, canvas);
    for (row, index) in body.rows().zip(shown) {
        canvas.on_click(row, move || Event::Clicked(index));
        if index == selected {
            canvas.text(row.x, row.y, "›", canvas.style(Role::Accent));
            canvas.restyle(row, canvas.style(Role::Selection));
        }
    }
}

fn absence(launches: &Launches, workspace: &Workspace) -> String {
    let keymap = &workspace.keymap;
    match &launches.last {
        Some(Err(why @ Unrecorded::NoCupti)) => {
            format!(
                "The run was not recorded: {why}. Here, {} installs it.",
                keymap.hint(Command::Install)
            )
        }
        Some(Err(why)) => format!("The run was not recorded: {why}."),
        _ if !workspace.settings.launches.record => {
            format!(
                "Recording is off. Here, {} turns it on.",
                keymap.hint(Command::Record)
            )
        }
        _ => format!(
            "{} runs the program, and lists its launches and copies here: with their times on a GPU, \
             and with their streams and waits on the CPU.",
            keymap.hint(output::Command::Run),
        ),
    }
}

/// The first `most` rows, and the overview.
pub fn report(recording: &Recording, most: usize, sheet: &mut Sheet) {
    let shown = rows(recording).min(most);
    if shown > 0 {
        Columns::fitting(
            (0..shown).filter_map(|it| Row::at(recording, it)),
            sheet.width,
        )
        .write(sheet);
    }
    if let hidden @ 1.. = rows(recording) - shown {
        sheet.paragraph(
            format!("… and {hidden} more, which --rows shows"),
            Role::Muted,
        );
    }
    sheet.gap();
    overview::all(recording, None, sheet);
}
