//! The Search pane: the text to find, and a row for each line that has it.

use ratatui::layout::{Margin, Rect};

use super::{Canvas, Header, text};
use crate::app::Workspace;
use crate::app::layout::{split_columns, split_rows};
use crate::app::search::{Command, Event, Hit, Progress, Search};
use crate::theme::Role;

const LABEL: &str = "Find ";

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
    let (bar, list) = split_rows(area, 1);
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
        let Hit {
            excerpt, matched, ..
        } = &hits[index];
        canvas.line(left, &[canvas.span(place, Role::Accent)]);
        let words = [
            canvas.span(&excerpt[..matched.start], Role::Text),
            canvas.span(&excerpt[matched.clone()], Role::Match),
            canvas.span(&excerpt[matched.end..], Role::Text),
        ];
        canvas.line(right, &words);
        if index == search.selected {
            canvas.restyle(left, canvas.style(Role::Selection));
            canvas.text(area.x, row.y, "›", canvas.style(Role::Accent));
        }
        canvas.on_click(row, move || Event::Clicked(index));
    }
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
    let (label, rest) = split_columns(bar, LABEL.len() as u16);
    let (field, right) = split_columns(rest, rest.width.saturating_sub(on.len() as u16));
    canvas.line(label, &[canvas.span(LABEL, Role::Accent)]);
    canvas.line(right, &[canvas.span(on, Role::Strong)]);
    canvas.cursor = canvas.field(field, &search.pattern);
}
