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
    if mirror.name.is_empty() {
        let why = trouble
            .clone()
            .unwrap_or_else(|| format!("{instructor} has shown no code yet"));
        return canvas.hint(area, &format!("Waiting: {why}."));
    }
    let chrome = Chrome {
        layout: &mirror.layout,
        title: &|pane| {
            if pane == Pane::Grid {
                mirror.picture.title.clone()
            } else {
                pane.title().to_owned()
            }
        },
        header: &|pane| Header {
            badge: (pane == Pane::Problems && mirror.problem_count > 0)
                .then(|| (mirror.problem_count.to_string(), Role::Error)),
            detail: trouble
                .iter()
                .map(|why| (why.clone(), Role::Warning))
                .collect(),
        },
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
                "The instructor has shown no output yet.",
                slot.body,
                canvas,
            ),
            _ => draw_picture(&mirror.picture, slot.body, canvas),
        });
    }
    present::draw_caption(&mirror.stage.caption, mirror.layout.caption(), canvas);
}

fn draw_code(mirror: &Mirror, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let Some(frame) = mirror.frame(workspace) else {
        return;
    };
    editor::draw_text(
        &mirror.document,
        &mirror.viewport,
        frame,
        &workspace.settings.editor,
        None,
        area,
        canvas,
    );
    if let Some((first, last)) = mirror.stage.spotlight {
        present::draw_spotlight(&(first..=last), mirror.viewport.top, area, canvas);
    }
}

fn draw_lines(lines: &Scrollback, empty: &str, area: Rect, canvas: &mut Canvas) {
    if output::draw_scrollback(lines, area, canvas).is_none() {
        canvas.hint(area, empty);
    }
}

fn draw_picture(picture: &Picture, area: Rect, canvas: &mut Canvas) {
    let rows = picture
        .fitting(area.as_size())
        .into_iter()
        .flat_map(|drawing| &drawing.rows);
    for (place, runs) in area.rows().zip(rows) {
        runs.iter().fold(place.x, |x, (text, look)| {
            canvas.text(x, place.y, text, canvas.theme.resolve(*look))
        });
    }
}
