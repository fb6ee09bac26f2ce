//! Dialogs, drawn in a box over the panes.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Canvas, menu, text};
use crate::app::dialog::{Choice, Dialog, Entry, Field, Form, Paragraph, Picker, Prompt};
use crate::app::layout::{split_columns, split_rows};
use crate::app::{Event, Input, Key, Workspace, workbench};
use crate::theme::Role;

const WIDTH: u16 = 80;
const KEYS_WIDTH: usize = 28;
const PICKER_ROWS: usize = 14;
/// The border and a space, on each side.
const PADDING: Margin = Margin::new(2, 1);

pub(super) fn draw(dialog: &Dialog, screen: Rect, canvas: &mut Canvas) {
    match dialog {
        Dialog::Choice(choice) => draw_choice(choice, screen, canvas),
        Dialog::InFull(choice) => draw_choice(&in_full(choice, canvas), screen, canvas),
        Dialog::Form(form) => draw_form(form, screen, canvas),
        Dialog::Menu(open) => menu::draw(open, screen, canvas),
        Dialog::Picker(picker) => draw_picker(picker, screen, canvas),
        Dialog::Prompt(prompt) => draw_prompt(prompt, screen, canvas),
    }
}

fn in_full(empty: &Choice, canvas: &Canvas) -> Choice {
    let texts = canvas.cut.iter().map(|text| text.trim());
    let mut choice = texts.fold(Choice::new(&empty.title), Choice::text);
    choice.top = empty.top.min(canvas.cut.len().saturating_sub(1));
    match canvas.cut.is_empty() {
        true => choice.styled(Role::Muted, "Nothing on screen is cut short."),
        false => choice,
    }
}

/// A dialog that takes no keys yet. It offers no answers, since their keys would go to the text.
pub(super) fn draw_preview(workspace: &Workspace, canvas: &mut Canvas) {
    let Some(dialog) = workspace.pending_dialogs.previewed() else {
        return;
    };
    let screen = workspace.layout.above_footer();
    let plain = |text: &str| Paragraph {
        keys: None,
        role: Role::Muted,
        text: text.to_owned(),
    };
    let most = usize::from(screen.height);
    let wrapped = |paragraph: &Paragraph| paragraph_lines(paragraph, inner_width(screen), canvas);
    let lines: Vec<_> = match dialog {
        Dialog::Choice(choice) => choice.body.iter().flat_map(wrapped).take(most).collect(),
        Dialog::Picker(picker) => {
            let items = picker.matches().take(PICKER_ROWS);
            items
                .flat_map(|item| wrapped(&plain(&item.label)))
                .collect()
        }
        Dialog::Form(_) | Dialog::Menu(_) | Dialog::InFull(_) => Vec::new(),
        Dialog::Prompt(prompt) => wrapped(&plain(&prompt.hint)),
    };
    let key = workspace.keymap.hint(workbench::Command::Answer);
    let keys = format!("Opens in a moment, or with {key}. Keys still go to your text");
    let inside = frame(dialog.title(), &keys, lines.len(), screen, canvas);
    for (row, line) in inside.rows().zip(lines) {
        canvas.line(row, &line);
    }
    let outside = inside.outer(PADDING);
    canvas.cursor = canvas.cursor.filter(|cursor| !outside.contains(*cursor));
    canvas.on_click(outside, || Event::from(workbench::Command::Answer));
}

fn inner_width(screen: Rect) -> u16 {
    WIDTH
        .min(screen.width)
        .saturating_sub(2 * PADDING.horizontal)
}

/// Draws a box with room for `rows`, and returns its inside.
fn frame(title: &str, keys: &str, rows: usize, screen: Rect, canvas: &mut Canvas) -> Rect {
    let (width, height) = (
        WIDTH.min(screen.width),
        (rows + 2).min(screen.height.into()) as u16,
    );
    let y = (screen.height / 8).min((screen.height - height) / 2);
    let outer = Rect::new((screen.width - width) / 2, y, width, height);
    canvas.clear(outer, Role::Panel);
    let border = canvas.style(Role::Muted);
    for (index, row) in outer.rows().enumerate() {
        let [left, middle, right] = match index {
            0 => ["┌", "─", "┐"],
            _ if row.bottom() == outer.bottom() => ["└", "─", "┘"],
            _ => ["│", " ", "│"],
        };
        let middle = middle.repeat(width.saturating_sub(2).into());
        canvas.text(row.x, row.y, &format!("{left}{middle}{right}"), border);
    }
    let edges = outer.inner(Margin::new(PADDING.horizontal, 0));
    canvas.line(edges, &[canvas.span(format!(" {title} "), Role::Strong)]);
    let keys = [canvas.span(format!(" {keys} "), Role::Muted)];
    let bottom = split_rows(edges, height.saturating_sub(1).max(1)).1;
    canvas.line(
        split_columns(
            bottom,
            bottom.width.saturating_sub(text::spans_width(&keys) as u16),
        )
        .1,
        &keys,
    );
    outer.inner(PADDING)
}

fn draw_prompt(prompt: &Prompt, screen: Rect, canvas: &mut Canvas) {
    let (note, role) = match &prompt.refusal {
        Some(refusal) => (format!("✗ {refusal}"), Role::Error),
        None => (prompt.hint.clone(), Role::Muted),
    };
    let note_rows = if note.is_empty() {
        0
    } else {
        text::wrap(&note, inner_width(screen)).len()
    };
    let inside = frame(
        &prompt.title,
        "Enter accepts, Esc cancels",
        1 + note_rows,
        screen,
        canvas,
    );
    let (row, rest) = split_rows(inside, 1);
    draw_query(&prompt.field, row, canvas);
    canvas.paragraph(rest, &note, canvas.style(role));
}

fn draw_form(form: &Form, screen: Rect, canvas: &mut Canvas) {
    let hint = form.entries.get(form.selected).map_or("", |it| &it.hint);
    let (note, role) = match &form.refusal {
        Some(refusal) => (format!("✗ {refusal}"), Role::Error),
        None => (hint.to_owned(), Role::Muted),
    };
    let note_rows = 1 + text::wrap(&note, inner_width(screen)).len();
    let keys = format!("Enter {}, Up and Down choose, Esc cancels", form.action);
    let inside = frame(
        &form.title,
        &keys,
        form.entries.len() + note_rows,
        screen,
        canvas,
    );
    let (list, below) = split_rows(
        inside,
        inside.height.saturating_sub(note_rows as u16).max(1),
    );
    canvas.paragraph(split_rows(below, 1).1, &note, canvas.style(role));
    let widest = |width: fn(&Entry) -> usize, most: u16| {
        (form.entries.iter().map(width).max().unwrap_or(0) as u16 + 2).min(most)
    };
    let labels = widest(|it| text::width(&it.label), inside.width / 4);
    let details = widest(|it| text::width(&it.detail), inside.width / 4);
    let first = text::first_visible(form.selected, list.height);
    for (row, (index, entry)) in list.rows().zip(form.entries.iter().enumerate().skip(first)) {
        let is_selected = index == form.selected;
        let (marker, rest) = split_columns(row, 2);
        let (label, rest) = split_columns(rest, labels);
        let (detail, rest) = split_columns(rest, details);
        canvas.line(
            marker,
            &[canvas.span(if is_selected { "▸" } else { "" }, Role::Accent)],
        );
        canvas.line(label, &[canvas.span(&entry.label, Role::Strong)]);
        let detail = split_columns(detail, details.saturating_sub(1)).0;
        canvas.line(detail, &[canvas.span(&entry.detail, Role::Muted)]);
        let result = entry
            .result
            .as_ref()
            .map(|it| format!(" = {it}"))
            .unwrap_or_default();
        let room = rest.width.saturating_sub(text::width(&result) as u16);
        let (field, after) = split_columns(rest, room);
        canvas.line(after, &[canvas.span(result, Role::Muted)]);
        canvas.clear(field, Role::Panel);
        match is_selected {
            true => canvas.cursor = canvas.field(field, &entry.field),
            false => canvas.line(field, &[Span::raw(entry.field.text())]),
        }
        canvas.on_click(row, move || Event::Picked(index));
    }
}

fn draw_picker(picker: &Picker, screen: Rect, canvas: &mut Canvas) {
    let count = picker.matches().len();
    let keys = match count {
        0 => "Esc cancels".to_owned(),
        _ => format!(
            "{} of {count}. Enter picks, Esc cancels",
            picker.selected + 1
        ),
    };
    let inside = frame(
        &picker.title,
        &keys,
        1 + count.clamp(1, PICKER_ROWS),
        screen,
        canvas,
    );
    let (row, list) = split_rows(inside, 1);
    draw_query(&picker.query, row, canvas);
    if count == 0 {
        canvas.hint(list, &picker.empty);
    }
    let first = text::first_visible(picker.selected, list.height);
    for (row, (position, item)) in list.rows().zip(picker.matches().enumerate().skip(first)) {
        let marker = if position == picker.selected {
            "▸ "
        } else {
            "  "
        };
        let label = [Span::raw(marker), Span::raw(&item.label)];
        let room = usize::from(row.width).saturating_sub(text::spans_width(&label) + 2);
        let (left, right) =
            split_columns(row, row.width - text::width(&item.detail).min(room) as u16);
        canvas.line(left, &label);
        canvas.line(right, &[canvas.span(&item.detail, Role::Muted)]);
        if position == picker.selected {
            canvas.restyle(
                row,
                canvas
                    .style(Role::Strong)
                    .patch(canvas.style(Role::Selection)),
            );
        }
        canvas.on_click(row, move || Event::Picked(position));
    }
}

fn draw_choice(choice: &Choice, screen: Rect, canvas: &mut Canvas) {
    let columns = inner_width(screen);
    let wrapped = |paragraph| paragraph_lines(paragraph, columns, canvas);
    let most = usize::from(screen.height);
    let body_rows = choice.body.iter().flat_map(wrapped).take(most).count();
    let lines: Vec<_> = choice
        .body
        .iter()
        .skip(choice.top)
        .flat_map(wrapped)
        .take(most)
        .collect();
    let answers = answer_rows(choice, columns, canvas);
    let answer_rows = answers.len() + usize::from(!answers.is_empty() && body_rows > 0);
    let scrolls = body_rows + answer_rows + 2 > most;
    let escape = if answers.is_empty() {
        "Esc closes"
    } else {
        "Esc cancels"
    };
    let keys = if scrolls {
        format!("Up and Down scroll, {escape}")
    } else {
        escape.to_owned()
    };
    let inside = frame(
        &choice.title,
        &keys,
        body_rows + answer_rows,
        screen,
        canvas,
    );
    let (body, rest) = split_rows(inside, inside.height.saturating_sub(answer_rows as u16));
    for (row, line) in body.rows().zip(lines) {
        canvas.line(row, &line);
    }
    for (row, answers) in rest.rows().rev().zip(answers.into_iter().rev()) {
        answers.into_iter().fold(row.x, |x, (key, spans)| {
            let end = canvas.clipped(row, |canvas| canvas.spans(x, row.y, &spans));
            let press =
                move || Event::Input(Input::Key(Key::new(KeyCode::Char(key), KeyModifiers::NONE)));
            canvas.on_click(Rect::new(x, row.y, end - x, 1), press);
            end
        });
    }
}

fn paragraph_lines(
    paragraph: &Paragraph,
    columns: u16,
    canvas: &Canvas,
) -> Vec<[Span<'static>; 2]> {
    let keys = paragraph.keys.as_deref().unwrap_or_default();
    let indent = paragraph
        .keys
        .as_ref()
        .map_or(0, |_| KEYS_WIDTH.max(keys.len() + 1));
    let lines = text::wrap(&paragraph.text, columns.saturating_sub(indent as u16));
    let margins = std::iter::once(keys).chain(std::iter::repeat(""));
    let line = |(margin, line): (&str, &str)| {
        [
            canvas.span(format!("{margin:indent$}"), Role::Key),
            canvas.span(line, paragraph.role),
        ]
    };
    margins.zip(lines).map(line).collect()
}

type Button = (char, [Span<'static>; 2]);

fn answer_rows(choice: &Choice, columns: u16, canvas: &Canvas) -> Vec<Vec<Button>> {
    let mut rows: Vec<Vec<Button>> = Vec::new();
    for answer in &choice.answers {
        let spans = [
            canvas.span(format!("[{}]", answer.key), Role::Key),
            Span::raw(format!(" {}   ", answer.label)),
        ];
        let used = |row: &[Button]| {
            row.iter()
                .map(|(_, spans)| text::spans_width(spans))
                .sum::<usize>()
        };
        match rows.last_mut() {
            Some(row) if used(row) + text::spans_width(&spans) <= usize::from(columns) => {
                row.push((answer.key, spans))
            }
            _ => rows.push(vec![(answer.key, spans)]),
        }
    }
    rows
}

fn draw_query(field: &Field, row: Rect, canvas: &mut Canvas) {
    let (sign, rest) = split_columns(row, 2);
    canvas.line(sign, &[canvas.span("›", Role::Accent)]);
    canvas.cursor = canvas.field(rest, field);
}

impl Canvas<'_> {
    /// Draws a text field, scrolled so that its cursor shows, and returns where that is.
    pub fn field(&mut self, area: Rect, field: &Field) -> Option<Position> {
        let characters = |count| {
            field
                .text()
                .char_indices()
                .nth(count)
                .map_or(field.text().len(), |(at, _)| at)
        };
        let column = |count| text::width(&field.text()[..characters(count)]);
        let cursor = column(field.cursor());
        let scroll = cursor.saturating_sub(usize::from(area.width.checked_sub(1)?));
        let selected = column(field.selection().start)..column(field.selection().end);
        let mut at = 0;
        for (symbol, width) in text::glyphs(field.text()) {
            if (scroll..scroll + usize::from(area.width)).contains(&at) {
                let style = if selected.contains(&at) {
                    self.style(Role::Selection)
                } else {
                    Style::new()
                };
                let position = Position::new(area.x + (at - scroll) as u16, area.y);
                self.clipped(area, |canvas| canvas.glyph(position, symbol, width, style));
            }
            at += usize::from(width);
        }
        (!area.is_empty()).then(|| Position::new(area.x + (cursor - scroll) as u16, area.y))
    }
}
