//! The page of a failed case: one sentence, the numbers, and the key that leads on.

use ratatui::layout::Rect;

use super::numbers::{self, UNWRITTEN, WRONG, number};
use crate::app::layout::split_rows;
use crate::app::learn::{Command, Course, Lead, Page};
use crate::app::{Pane, Workspace};
use crate::lessons::{Results, Status, Verdict};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{self, Note, Piece, draw_notes, put};
use crate::ui::text::{self, grouped};

/// From this height up, there are blank rows between the parts.
const ROOMY: u16 = 15;
const PRINTED_ROWS: u16 = 3;

pub fn draw(course: &Course, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (Some(verdict), Some(results), Some(element)) =
        (course.verdict(), course.results(), course.element())
    else {
        return;
    };
    let rest = put(&heading(verdict, results), area, canvas);
    let sentence = sentence(verdict, results, element);
    let (top, _) = split_rows(rest, (rest.height / 3).max(1));
    let left = canvas.paragraph(top, &sentence, canvas.style(Role::Strong));
    let used = top.height - left.height;
    let advice = results
        .advice
        .as_ref()
        .filter(|_| verdict.status == Status::Wrong);
    let advice = Vec::from_iter(advice.map(|it| notes::note(0, it, Role::Warning)));
    let rest = split_rows(rest, used).1;
    let used = draw_notes(
        &advice,
        split_rows(rest, (rest.height / 3).max(1)).0,
        canvas,
    );
    let gap = u16::from(area.height >= ROOMY || !has_matrices(results));
    let rest = split_rows(rest, used + gap).1;
    let keys = [Note::new(0, keys(course, workspace))];
    let key_rows = notes::fit(&keys, rest.width, 2).len() as u16;
    let printed = (!verdict.printed.is_empty()).then(|| format!("It printed: {}", verdict.printed));
    let printed_rows = printed
        .as_ref()
        .map_or(0, |it| text::wrap(it, rest.width).len());
    let most = if area.height < ROOMY { 1 } else { PRINTED_ROWS };
    let printed_rows = printed_rows.min(most.into()) as u16;
    let room = rest.height.saturating_sub(key_rows + printed_rows + gap);
    let used = numbers::draw(results, element, split_rows(rest, room).0, canvas);
    let gap = u16::from(used + key_rows + printed_rows < rest.height);
    let rest = split_rows(rest, used + gap).1;
    let rest = split_rows(rest, draw_notes(&keys, rest, canvas)).1;
    if let Some(printed) = printed {
        canvas.paragraph(rest, &printed, canvas.style(Role::Muted));
    }
}

fn has_matrices(results: &Results) -> bool {
    let mut all = results.inputs.iter().chain([&results.wanted]);
    all.any(|it| it.columns.is_some())
}

fn heading(verdict: &Verdict, results: &Results) -> Vec<Piece> {
    let [wrong, all] = [results.wrong.len(), results.wanted.values.len()];
    let [wrong, all] = [wrong, all].map(|it| grouped(it as u128));
    let is_fresh = results
        .inputs
        .iter()
        .all(|it| it.name != results.wanted.name);
    let unwritten = (is_fresh && !results.unwritten.is_empty())
        .then(|| (format!("  {UNWRITTEN} unwritten"), Role::Muted));
    let count = (format!("  {wrong} of {all} wrong"), Role::Text);
    let start = (format!("{WRONG} {}", verdict.headline()), Role::Error);
    [start, count].into_iter().chain(unwritten).collect()
}

/// Of the selected element. At the first wrong one, a race or a fault speaks for itself.
fn sentence(verdict: &Verdict, results: &Results, element: usize) -> String {
    let is_first = results.wrong.first() == Some(&element);
    if is_first && verdict.status != Status::Wrong {
        return verdict.explanation();
    }
    let [wanted, actual] = [&results.wanted, &results.actual].map(|it| it.values[element]);
    let place = results.wanted.columns.filter(|it| *it > 1);
    let place = place.map(|it| format!(" (row {}, column {})", element / it, element % it));
    let name = format!(
        "{}[{element}]{}",
        results.wanted.name,
        place.unwrap_or_default()
    );
    let (wanted, got) = (number(wanted), number(actual));
    if results.wrong.binary_search(&element).is_err() {
        return format!("{name} is {got}, which is right.");
    }
    let why = match actual.is_nan() {
        true => ", as it would if it read an output that was not written yet",
        false => "",
    };
    let outcome = match results.writer.filter(|_| is_first) {
        _ if results.unwritten.binary_search(&element).is_ok() => "no thread wrote it".to_owned(),
        Some(writer) => {
            // With several kernels, which one's shape it has is not known here.
            let ranks = match &verdict.launches[..] {
                [only] => [only.shape.block.rank(), only.shape.grid.rank()],
                _ => [3, 3],
            };
            let id = writer.thread;
            let (thread, block) = (id.thread.label(ranks[0]), id.block.label(ranks[1]));
            format!("thread {thread} of block {block} wrote {got}{why}")
        }
        None => format!("is {got}"),
    };
    format!("{name} should be {wanted}, but {outcome}.")
}

/// What leads on from a failure, here and on the task's page.
pub fn keys(course: &Course, workspace: &Workspace) -> Vec<Piece> {
    let debug = course.lead().map(|lead| match lead {
        Lead::Writer(_) => "debug the thread that wrote it",
        Lead::NoWriter(_) | Lead::Copy => "open the debugger",
        Lead::Finding(_) => "debug that thread",
    });
    let is_numbers = matches!(course.page, Page::Failure(_));
    let results = course.results();
    let has_more = results.is_some_and(|it| is_numbers && it.wrong.len() > 1);
    let has_picture = course.verdict().is_some_and(|it| it.picture.is_some());
    let other = if is_numbers { "task" } else { "numbers" };
    let entries = [
        (Command::Debug, debug),
        (Command::NextWrong, has_more.then_some("next ✗")),
        (Command::Picture, has_picture.then_some("picture")),
        (Command::TurnOver, results.map(|_| other)),
    ];
    let piece =
        |key: String, does: &str| [(key + " ", Role::Key), (format!("{does}  "), Role::Text)];
    let keymap = &workspace.keymap;
    let entries = entries.into_iter();
    let mut pieces: Vec<_> = entries
        .filter_map(|(command, does)| Some(piece(keymap.hint(command), does?)))
        .flatten()
        .collect();
    match workspace.layout.focused() {
        Pane::Learn => pieces.extend(piece("Esc".to_owned(), "edit")),
        _ if pieces.is_empty() => {}
        _ => drop(pieces.splice(
            ..0,
            [
                (keymap.hint(Command::Show) + " ", Role::Key),
                ("then ".to_owned(), Role::Muted),
            ],
        )),
    }
    pieces
}
