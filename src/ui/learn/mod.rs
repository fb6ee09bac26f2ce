//! The Learn pane: the list of exercises, one lesson, or the numbers of its failed case.

mod failure;
mod numbers;

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::notes::{self, Content, Note};
use super::{Canvas, Header, text};
use crate::app::layout::split_rows;
use crate::app::learn::{Command, Course, Event, Learn, Page, Passage};
use crate::app::{Feature, Pane, Workspace};
use crate::lessons::Verdict;
use crate::theme::Role;

type Row = Vec<Span<'static>>;

pub fn draw(learn: &Learn, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    match &learn.course {
        Some(course) => match course.page {
            Page::List(selected) => list(course, selected, workspace, area, canvas),
            Page::Failure(_) => {
                failure::draw(course, workspace, area.inner(Margin::new(1, 0)), canvas)
            }
            Page::Lesson(top) => lesson(
                course,
                top,
                workspace,
                area.inner(Margin::new(1, 0)),
                canvas,
            ),
        },
        None if learn.is_loading => canvas.hint(area, "Opening the course…"),
        None => canvas.hint(
            area,
            &format!("{} opens the course.", workspace.keymap.hint(Command::Show)),
        ),
    }
}

pub fn header(learn: &Learn) -> Header {
    let detail = learn.course.as_ref().map(|course| match learn.is_busy() {
        true => ("checking…".to_owned(), Role::Accent),
        false => {
            let passed = course.progress.count_passed(&course.pack);
            (
                format!("{passed} of {} passed", course.pack.exercises.len()),
                Role::Muted,
            )
        }
    });
    Header {
        badge: None,
        detail: detail.into_iter().collect(),
    }
}

fn list(course: &Course, selected: usize, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (heading, rows) = split_rows(area, (area.height > 2).into());
    canvas.line(
        heading,
        &[canvas.span(format!(" {}", course.pack.title), Role::Strong)],
    );
    let exercises = course.pack.exercises.iter().enumerate();
    let in_view = exercises.skip(text::first_visible(selected, rows.height));
    for (row, (index, exercise)) in rows.rows().zip(in_view) {
        let (mark, role) = match course.is_passed(exercise) {
            true => ("✓", Role::Success),
            false => ("·", Role::Muted),
        };
        let mut spans = vec![
            canvas.span(if index == selected { "›" } else { " " }, Role::Accent),
            canvas.span(format!("{:>2} ", index + 1), Role::Muted),
            canvas.span(mark, role),
            canvas.span(format!(" {}", exercise.title), Role::Text),
        ];
        if index == selected && workspace.layout.focused() == Pane::Learn {
            canvas.restyle(row, canvas.style(Role::Selection));
            spans.push(canvas.span(
                format!("  {}", workspace.keymap.hint(Command::Start)),
                Role::Key,
            ));
        }
        canvas.line(row, &spans);
        canvas.on_click(row, move || Event::Chosen(index));
    }
}

fn lesson(course: &Course, top: usize, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (heading, body) = split_rows(area, (area.height > 2).into());
    let (mut rows, mut first) = (Vec::new(), 0);
    let passages = course.passages();
    let page = Writer {
        course,
        workspace,
        canvas,
        columns: body.width,
    };
    let written: Vec<_> = passages
        .iter()
        .map(|passage| page.passage(passage))
        .collect();
    // Where blank rows would push the task out of sight, they are left out.
    let is_roomy = written.iter().map(|it| it.len() + 1).sum::<usize>()
        <= usize::from(body.height) + 1
        || body.height > 16;
    for (index, passage) in written.into_iter().enumerate() {
        let follows_verdict = index > 0 && matches!(passages[index - 1], Passage::Verdict(_));
        if index > 0 && (is_roomy || follows_verdict) {
            rows.push(Row::new());
        }
        if index == top {
            first = rows.len();
        }
        rows.extend(passage);
    }
    let last_page = rows.len().saturating_sub(body.height.into());
    let first = first.min(last_page);
    for (area, row) in body.rows().zip(&rows[first..]) {
        canvas.line(area, row);
    }
    let more = match (first > 0, first < last_page) {
        (false, false) => "",
        (false, true) => "↓",
        (true, false) => "↑",
        (true, true) => "↑↓",
    };
    title(course, more, workspace, heading, canvas);
}

/// `more` holds the directions in which text is out of sight.
fn title(course: &Course, more: &str, workspace: &Workspace, row: Rect, canvas: &mut Canvas) {
    let exercise = course.exercise();
    let mut spans = vec![canvas.span(
        format!("{}. {}", course.current + 1, exercise.title),
        Role::Strong,
    )];
    if course.is_passed(exercise) {
        spans.push(canvas.span(" ✓", Role::Success));
    }
    if !more.is_empty() {
        let how = match workspace.layout.focused() {
            Pane::Learn => String::new(),
            _ => format!("{} ", workspace.keymap.hint(Command::Show)),
        };
        spans.push(canvas.span(format!("   {how}{more} more"), Role::Muted));
    }
    canvas.line(row, &spans);
}

struct Writer<'a> {
    course: &'a Course,
    workspace: &'a Workspace,
    canvas: &'a Canvas<'a>,
    columns: u16,
}

impl Writer<'_> {
    fn passage(&self, passage: &Passage) -> Vec<Row> {
        match *passage {
            Passage::Verdict(verdict) => self.verdict(verdict),
            Passage::Printed(printed) => {
                self.plain(&format!("It printed:\n{printed}"), Role::Muted)
            }
            Passage::Figure(figure) => {
                let lines = figure
                    .lines()
                    .map(|line| line.strip_prefix("  ").unwrap_or(line));
                lines
                    .map(|line| vec![self.canvas.span(line, Role::Info)])
                    .collect()
            }
            Passage::Prose(prose) => match prose.strip_prefix("Task:") {
                Some(task) => self.prose("Task:", Role::Strong, task),
                None => self.prose("", Role::Text, prose),
            },
            Passage::Hint(number, hint) => {
                let label = format!("Hint {number} of {}:", self.course.exercise().hints.len());
                self.prose(&label, Role::Warning, hint)
            }
        }
    }

    fn verdict(&self, verdict: &Verdict) -> Vec<Row> {
        let Workspace { keymap, layout, .. } = self.workspace;
        let key = |command| match layout.focused() {
            Pane::Learn => keymap.hint(command),
            _ => format!(
                "{} and then {}",
                keymap.hint(Command::Show),
                keymap.hint(command)
            ),
        };
        let (mark, role) = if verdict.is_pass() {
            ("✓", Role::Success)
        } else {
            ("✗", Role::Error)
        };
        let pack = &self.course.pack;
        let praise = match self.course.progress.count_passed(pack) == pack.exercises.len() {
            true => "That is the whole course. Well done.".to_owned(),
            false if self.course.has_next() => {
                format!("Press {} for the next exercise.", key(Command::Next))
            }
            false => format!("Press {} to see which are left.", key(Command::List)),
        };
        let next = match verdict.is_pass() {
            true => vec![(praise, Role::Accent)],
            false => {
                let again = [
                    (keymap.hint(Command::Check) + " ", Role::Key),
                    ("check again".to_owned(), Role::Text),
                ];
                [failure::keys(self.course, self.workspace), again.into()].concat()
            }
        };
        let next = notes::fit(&[Note::new(0, next)], self.columns, u16::MAX).into_iter();
        let next = next.filter_map(|row| match row {
            Content::Text(pieces) => Some(notes::spans(&pieces, self.canvas)),
            Content::Strip => None,
        });
        [
            self.plain(&format!("{mark} {}", verdict.headline()), role),
            self.plain(&verdict.explanation(), Role::Text),
            next.collect(),
        ]
        .concat()
    }

    fn plain(&self, text: &str, role: Role) -> Vec<Row> {
        let lines = text::wrap(text, self.columns).into_iter();
        lines
            .map(|line| vec![self.canvas.span(line, role)])
            .collect()
    }

    /// Fills rows with a label and a paragraph, whose `code` is coloured and loses its marks.
    fn prose(&self, label: &str, label_role: Role, paragraph: &str) -> Vec<Row> {
        let words = label.split_whitespace().chain(paragraph.split_whitespace());
        let (mut bare, mut roles) = (String::new(), Vec::new());
        for (index, piece) in words.collect::<Vec<_>>().join(" ").split('`').enumerate() {
            bare += piece;
            roles.resize(
                bare.len(),
                if index % 2 == 1 {
                    Role::Accent
                } else {
                    Role::Text
                },
            );
        }
        roles[..label.len()].fill(label_role);
        let row = |line: &str| {
            let mut at = line.as_ptr().addr() - bare.as_ptr().addr();
            let runs = roles[at..at + line.len()].chunk_by(|a, b| a == b);
            runs.map(|run| {
                at += run.len();
                self.canvas.span(&bare[at - run.len()..at], run[0])
            })
            .collect()
        };
        text::wrap(&bare, self.columns)
            .into_iter()
            .map(row)
            .collect()
    }
}
