//! The class, as a student sees it.

use ratatui::layout::Rect;

use super::chrome::Chrome;
use super::{Canvas, Header, editor, output, present};
use crate::app::follow::{Class, Event, Follow, Mirror};
use crate::app::scene::Picture;
use crate::app::scrollback::Scrollback;
use crate::app::{Pane, Workspace};
use crate::theme::Role;

pub fn draw(follow: &Follow, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let Some(Class {
        instructor,
        trouble,
        mirror,
    }) = &follow.class
    else {
        return canvas.hint(
            area,
            "\"Watch an instructor\" in the palette joins a class.",
        );
    };
    let trouble = trouble.as_ref().map(ToString::to_string);
    if mirror.name.is_empty() {
        let why = trouble
            .clone()
            .unwrap_or_else(|| format!("{instructor} has shown no code yet"));
        return canvas.hint(area, &format!("Waiting: {why}."));
    }
    let chrome = Chrome {
        layout: &mirror.layout,
        title: &|pane| match (pane, &mirror.picture) {
            (Pane::Grid, Some(picture)) => picture.title.clone(),
            _ => pane.title().to_owned(),
        },
        header: &|pane| header(pane, mirror, trouble.as_deref()),
        on_click: |pane| Event::PartClicked(pane).into(),
    };
    for slot in mirror.layout.slots() {
        chrome.draw(&slot, canvas);
        canvas.clipped(slot.body, |canvas| match slot.pane {
            Pane::Editor => draw_code(mirror, workspace, slot.body, canvas),
            Pane::Problems => draw_lines(
                &mirror.problems,
                "The instructor has no problems.",
                slot.body,
                canvas,
            ),
            Pane::Output => draw_lines(
                &mirror.output,
                "The instructor is showing no output.",
                slot.body,
                canvas,
            ),
            _ => draw_picture(mirror.picture.as_ref(), slot.body, canvas),
        });
    }
    present::draw_caption(&mirror.stage.caption, mirror.layout.caption(), canvas);
}

fn header(pane: Pane, mirror: &Mirror, trouble: Option<&str>) -> Header {
    let (badge, detail) = match (pane, &mirror.picture, mirror.problem_count) {
        (Pane::Grid, Some(picture), _) => (picture.badge.clone(), picture.detail.clone()),
        (Pane::Problems, _, count @ 1..) => (Some((count.to_string(), Role::Error)), Vec::new()),
        _ => (None, Vec::new()),
    };
    let detail = trouble.map_or(detail, |why| vec![(why.to_owned(), Role::Warning)]);
    Header { badge, detail }
}

fn draw_code(mirror: &Mirror, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let Some(frame) = mirror.frame(workspace) else {
        return;
    };
    // The gutter's last column says that the lines start out of sight.
    let viewport = &mirror.view.viewport;
    if viewport.left > 0 && frame.gutter > 0 {
        let lines = viewport.top()..mirror.document.line_count();
        for (row, _) in area.rows().zip(lines) {
            canvas.text(
                row.x + frame.gutter - 1,
                row.y,
                "‹",
                canvas.style(Role::Accent),
            );
        }
    }
    editor::draw_text(
        &mirror.document,
        &mirror.view,
        frame,
        &workspace.settings.editor,
        editor::Emphasis {
            matches: None,
            is_focused: true,
            shows_whole: |_| true,
            spotlight: mirror.stage.spotlight.map(|(first, last)| first..=last),
        },
        area,
        canvas,
    );
}

fn draw_lines(lines: &Scrollback, empty: &str, area: Rect, canvas: &mut Canvas) {
    if output::draw_scrollback(lines, area, canvas).is_none() {
        canvas.hint(area, empty);
    }
}

fn draw_picture(picture: Option<&Picture>, area: Rect, canvas: &mut Canvas) {
    let rows = picture
        .and_then(|picture| picture.fitting(area.as_size()))
        .into_iter()
        .flat_map(|drawing| &drawing.rows);
    for (place, runs) in area.rows().zip(rows) {
        runs.iter().fold(place.x, |x, (text, look)| {
            canvas.text(x, place.y, text, canvas.theme.resolve(*look))
        });
    }
}
