//! A note on what the last edit did to the launch on screen.

use ratatui::layout::Rect;

use super::sheet::draw_notes;
use crate::app::layout::split_rows;
use crate::app::trace::{Command, Scene, Trace};
use crate::app::{Pane, Workspace};
use crate::emulator::trace::{Buffer, Launch, When};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{Note, Piece};
use crate::ui::text::grouped;

/// Gives the rows left.
pub(super) fn draw(
    trace: &Trace,
    scene: &Scene,
    workspace: &Workspace,
    area: Rect,
    canvas: &mut Canvas,
) -> Rect {
    let now = &scene.subject.recorded;
    let Some(before) = trace.live.before(now).filter(|_| scene.compared.is_none()) else {
        return area;
    };
    let mut pieces = vec![("Edit: ".to_owned(), Role::Muted)];
    for change in changes(&before.launch, &now.launch) {
        pieces.extend([change, ("  ".to_owned(), Role::Text)]);
    }
    if pieces.len() == 1 {
        pieces.push(("the same counts  ".to_owned(), Role::Muted));
    }
    if workspace.layout.focused() == Pane::Trace {
        pieces.push((
            format!("{} shows both", workspace.keymap.hint(Command::Compare)),
            Role::Muted,
        ));
    }
    let used = draw_notes(&[Note::new(100, pieces)], split_rows(area, 2).0, canvas);
    split_rows(area, used).1
}

fn changes(before: &Launch, now: &Launch) -> Vec<Piece> {
    let role = |is_better: bool| {
        if is_better {
            Role::Success
        } else {
            Role::Warning
        }
    };
    let counts = |it: &Launch| {
        let all = it.counters;
        [
            ("findings", it.findings.len() as u64),
            (
                "sectors",
                all.global_load_sectors + all.global_store_sectors,
            ),
            (
                "shared passes",
                all.shared_load_wavefronts + all.shared_store_wavefronts,
            ),
        ]
    };
    let mut pieces = Vec::from_iter(results(before, now));
    for ((what, then), (_, now)) in counts(before)
        .into_iter()
        .zip(counts(now))
        .filter(|it| it.0 != it.1)
    {
        pieces.push((
            format!("{what} {} → {}", grouped(then.into()), grouped(now.into())),
            role(now < then),
        ));
    }
    if let Some((then, now)) = before.estimate.as_ref().zip(now.estimate.as_ref())
        && then.time() != now.time()
    {
        pieces.push((
            format!("estimate {} → {}", then.time(), now.time()),
            role(now.ns < then.ns),
        ));
    }
    pieces
}

/// Nothing if the buffers that it writes were too large to keep.
fn results(before: &Launch, now: &Launch) -> Option<Piece> {
    let mut is_known = true;
    for buffer in &now.buffers {
        let twin = before.buffers.iter().find(|it| it.name == buffer.name)?;
        let is_written = |it: &Buffer| it.totals.written + it.totals.multiply_written > 0;
        match [twin, buffer].map(|it| it.contents.copy(When::After)) {
            _ if !is_written(twin) && !is_written(buffer) => {}
            [Some(then), Some(now)] if then != now => {
                return Some((format!("{} changed", buffer.name), Role::Accent));
            }
            [Some(_), Some(_)] => {}
            _ => is_known = false,
        }
    }
    (is_known && !now.buffers.is_empty()).then(|| ("same results".to_owned(), Role::Text))
}
