//! The Search pane: the text to find, and a row for each line that has it.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::{Canvas, Header, text};
use crate::app::Workspace;
use crate::app::layout::{split_columns, split_rows};
use crate::app::search::{Command, Event, Hit, Progress, Search};
use crate::theme::Role;

/// How many bytes of a line show before its first match, and after that one's start.
const BEFORE: usize = 40;
const AFTER: usize = 200;

pub fn header(search: &Search) -> Header {
    let results = &search.results;
    let count = results.hits.len();
    let mut detail = match search.progress {
        Progress::Empty | Progress::Refused(_) => Vec::new(),
        Progress::Searching => vec![("searching…".to_owned(), Role::Accent)],
        Progress::Done if results.is_cut_short => {
            vec![(format!("▲ stopped at {count}"), Role::Warning)]
        }
        Progress::Done => vec![(format!("{count} found"), Role::Muted)],
    };
    if results.skipped > 0 {
        detail.push((format!("({} too large)", results.skipped), Role::Muted));
    }
    Header {
        badge: None,
        detail,
    }
}

pub fn draw(search: &Search, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (bar, list) = split_rows(area, 1 + u16::from(search.replacement.is_some()));
    draw_bar(search, bar.inner(Margin::new(1, 0)), canvas);
    let hits = &search.results.hits;
    match &search.progress {
        Progress::Empty => canvas.hint(list, &introduction(workspace)),
        Progress::Refused(why) => canvas.hint(list, &format!("✗ {why}")),
        Progress::Done if hits.is_empty() => canvas.hint(list, "Not found. Type something else."),
        Progress::Done | Progress::Searching => {}
    }
    let list = list.inner(Margin::new(1, 0));
    let first = text::first_visible(search.selected, list.height);
    let place = |hit: &Hit| {
        format!(
            "{}:{}",
            workspace.shorten(&hit.path).display(),
            hit.position.line + 1
        )
    };
    let places: Vec<_> = hits
        .iter()
        .skip(first)
        .take(list.height.into())
        .map(place)
        .collect();
    let widest = places
        .iter()
        .map(|place| text::width(place) + 2)
        .max()
        .unwrap_or(0);
    for ((row, place), index) in list.rows().zip(places).zip(first..) {
        let (left, right) = split_columns(row, widest.min((row.width / 2).into()) as u16);

        canvas.line(left, &[canvas.span(place, Role::Accent)]);
        canvas.line(right, &excerpt(search, &hits[index], canvas));
        if index == search.selected {
            canvas.restyle(left, canvas.style(Role::Selection));
            canvas.text(area.x, row.y, "›", canvas.style(Role::Accent));
        }
        canvas.on_click(row, move || Event::Clicked(index));
    }
}

/// The line from near its first match on. With a replacement, each match reads `old→new`.
fn excerpt(search: &Search, hit: &Hit, canvas: &Canvas) -> Vec<Span<'static>> {
    let line = &hit.line;
    let mut matches = search.replacements(hit).peekable();
    let first = matches.peek().map_or(0, |(bytes, _)| bytes.start);
    let near = line.ceil_char_boundary(first.saturating_sub(BEFORE));
    let mut at = (line.len() - line.trim_start().len()).max(near).min(first);
    let end = line.floor_char_boundary(first + AFTER);
    let mut spans = Vec::new();
    for (bytes, new) in matches.take_while(|(bytes, _)| bytes.start < end) {
        spans.push(canvas.span(&line[at..bytes.start], Role::Text));
        at = bytes.end.min(end);
        match search.replacement {
            None => spans.push(canvas.span(&line[bytes.start..at], Role::Match)),
            Some(_) => spans.extend([
                canvas.span(&line[bytes.start..at], Role::Error),
                canvas.span("→", Role::Muted),
                canvas.span(new, Role::Success),
            ]),
        }
    }
    spans.push(canvas.span(&line[at..end], Role::Text));
    spans
}

fn introduction(workspace: &Workspace) -> String {
    let [case, word, regex] = [Command::MatchCase, Command::WholeWord, Command::Regex]
        .map(|it| workspace.keymap.hint(it));
    format!(
        "Type what to find in the project's files, saved or not.\n{case} matches case, {word} whole words, {regex} a regular expression."
    )
}

fn draw_bar(search: &Search, bar: Rect, canvas: &mut Canvas) {
    let options = search.options;
    let switches = [
        (options.match_case, " case"),
        (options.whole_word, " word"),
        (options.regex, " regex"),
    ];
    let on: String = switches
        .iter()
        .filter(|(on, _)| *on)
        .map(|(_, word)| *word)
        .collect();
    let (bar, second) = split_rows(bar, 1);
    let width = if search.replacement.is_some() {
        "Replace "
    } else {
        "Find "
    }
    .len() as u16;
    let (label, rest) = split_columns(bar, width);
    let (field, right) = split_columns(rest, rest.width.saturating_sub(on.len() as u16));
    canvas.line(label, &[canvas.span("Find", Role::Accent)]);
    canvas.line(right, &[canvas.span(on, Role::Strong)]);
    canvas.cursor = canvas.field(field, &search.pattern);
    if let Some(replacement) = &search.replacement {
        let (label, field) = split_columns(second, width);
        canvas.line(label, &[canvas.span("Replace", Role::Accent)]);
        let cursor = canvas.field(field, replacement);
        if search.is_in_replacement {
            canvas.cursor = cursor;
        }
    }
}
