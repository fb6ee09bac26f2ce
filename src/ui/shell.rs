//! The Shell pane.

use ratatui::layout::{Position, Rect};

use super::{Canvas, Header};
use crate::app::shell::Shell;
use crate::theme::Role;

pub fn draw(shell: &Shell, area: Rect, canvas: &mut Canvas) {
    let Some(console) = shell.front() else {
        return canvas.hint(area, "The shell starts once the modules are loaded.");
    };
    let picture = &console.picture;
    // A class may have fewer rows than the terminal, and wants those that are being written.
    let top = (picture.cursor).map_or(0, |it| (it.y + 1).saturating_sub(area.height));
    let place = |at: Position| {
        Some(Position::new(
            area.x + at.x,
            area.y + at.y.checked_sub(top)?,
        ))
    };
    for run in &picture.runs {
        if let Some(at) = place(run.at) {
            canvas.text(at.x, at.y, &run.text, run.style);
        }
    }
    for (row, columns) in &picture.selected {
        if let Some(at) = place(Position::new(columns.start, *row)) {
            let cells = Rect::new(at.x, at.y, columns.len() as u16, 1);
            canvas.restyle(cells, canvas.style(Role::Selection));
        }
    }
    let cursor = picture.cursor.filter(|_| console.ending.is_none());
    canvas.cursor = cursor.and_then(place).filter(|at| area.contains(*at));
}

pub fn header(shell: &Shell) -> Header {
    let job = shell.jobs().next();
    let detail = match shell.front() {
        None => Vec::new(),
        Some(console) => match (&console.ending, console.picture.scrolled_back) {
            (Some(ending), _) => vec![(format!("ended, {ending}. A key closes it"), Role::Warning)],
            (None, lines @ 1..) => vec![(format!("scrolled back {lines}"), Role::Warning)],
            (None, 0) => {
                let job = job.map(|name| (name.to_owned(), Role::Accent));
                let place = console
                    .place
                    .iter()
                    .map(|it| (format!("on {it}"), Role::Muted));
                job.into_iter().chain(place).collect()
            }
        },
    };
    Header {
        badge: job.map(|_| ("▶".to_owned(), Role::Accent)),
        detail,
    }
}
