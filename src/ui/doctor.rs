//! The Doctor pane.

use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::app::doctor::Doctor;
use crate::app::layout::{split_columns, split_rows};
use crate::doctor::{Health, summary};
use crate::theme::Role;

const LABEL_COLUMNS: u16 = 13;

fn look(health: Health) -> (&'static str, Role) {
    match health {
        Health::Ok => ("✓", Role::Success),
        Health::Note => ("›", Role::Info),
        Health::Warning => ("▲", Role::Warning),
        Health::Failure => ("✗", Role::Error),
    }
}

pub fn draw(doctor: &Doctor, area: Rect, canvas: &mut Canvas) {
    let (title, body) = split_rows(area.inner(Margin::new(1, 0)), 2);
    draw_title(doctor, title, canvas);
    let (labels, mut rest) = split_columns(body, LABEL_COLUMNS);
    for check in doctor.checks.iter().skip(doctor.top) {
        if rest.is_empty() {
            break;
        }
        let (glyph, role) = look(check.health);
        let label = [
            canvas.span(format!("{glyph} "), role),
            canvas.span(check.topic, Role::Muted),
        ];
        canvas.spans(labels.x, rest.y, &label);
        rest = canvas.paragraph(rest, &check.message, canvas.style(Role::Text));
        if let Some(fix) = &check.fix {
            rest = canvas.paragraph(rest, &format!("fix: {fix}"), canvas.style(Role::Accent));
        }
    }
}

fn draw_title(doctor: &Doctor, area: Rect, canvas: &mut Canvas) {
    let verdict = match doctor.checks.first().filter(|_| !doctor.is_examining) {
        Some(worst) => canvas.span(summary(&doctor.checks), look(worst.health).1),
        None => canvas.span("checking…", Role::Muted),
    };
    canvas.line(area, &[canvas.span("Doctor: ", Role::Accent), verdict]);
}
