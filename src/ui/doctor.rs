//! The Doctor pane.

use ratatui::layout::{Margin, Rect};

use super::{Canvas, Header};
use crate::app::Workspace;
use crate::app::doctor::{Command, Doctor};
use crate::app::layout::split_columns;
use crate::theme::Role;
use crate::toolchain::doctor::{Health, summary};

const LABEL_COLUMNS: u16 = 13;

fn look(health: Health) -> (&'static str, Role) {
    match health {
        Health::Ok => ("✓", Role::Success),
        Health::Note => ("›", Role::Info),
        Health::Warning => ("▲", Role::Warning),
        Health::Failure => ("✗", Role::Error),
    }
}

pub fn draw(doctor: &Doctor, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    if doctor.checks.is_empty() && !doctor.is_examining {
        return canvas.hint(
            area,
            &format!(
                "{} checks this machine.",
                workspace.keymap.hint(Command::Again)
            ),
        );
    }
    let (labels, mut rest) = split_columns(area.inner(Margin::new(1, 0)), LABEL_COLUMNS);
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

pub fn header(doctor: &Doctor) -> Header {
    let worst = doctor.checks.first().map(|check| look(check.health).1);
    let detail = match worst {
        _ if doctor.is_examining => Some(("checking…".to_owned(), Role::Accent)),
        Some(role) => Some((summary(&doctor.checks), role)),
        None => None,
    };
    Header {
        badge: None,
        detail: detail.into_iter().collect(),
    }
}
