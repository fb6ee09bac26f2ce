//! What the three views share: rows of choices, and notes under a picture.

use ratatui::layout::Rect;

use crate::app::debug::{Command, Debugger, Selection, Target};
use crate::app::layout::{split_columns, split_rows};
use crate::app::{Event, Feature, Workspace};
use crate::theme::{ColourDepth, Role};
use crate::ui::notes::{self, Note, Piece, draw_notes, put};
use crate::ui::{Canvas, text};

#[derive(Clone, Copy)]
pub(super) struct Page<'a> {
    pub debugger: &'a Debugger,
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
}

/// Each is a name, whether it is the chosen one, and what a click sends. Gives the columns left.
pub(super) fn draw_choices<E: Into<Event> + 'static + Clone>(
    choices: impl Iterator<Item = (String, bool, E)>,
    row: Rect,
    canvas: &mut Canvas,
) -> Rect {
    let end = choices.fold(row.x, |x, (name, is_chosen, event)| {
        let (label, role) = match is_chosen {
            true => (format!("[{name}]"), Role::Accent),
            false => (format!(" {name} "), Role::Muted),
        };
        let end = canvas.clipped(row, |canvas| {
            canvas.text(x, row.y, &label, canvas.style(role))
        });
        canvas.on_click(Rect::new(x, row.y, end - x, row.height), move || {
            event.clone()
        });
        end
    });
    split_columns(row, end - row.x + 1).1
}

/// The first of these that fits, at the right of a row.
pub(super) fn put_right(versions: &[Vec<Piece>], row: Rect, canvas: &mut Canvas) {
    let width = |pieces: &[Piece]| pieces.iter().map(|it| text::width(&it.0)).sum::<usize>();
    if let Some(pieces) = versions
        .iter()
        .find(|it| width(it) <= usize::from(row.width))
    {
        put(
            pieces,
            split_columns(row, row.width - width(pieces) as u16).1,
            canvas,
        );
    }
}

/// Draws a picture, which gives the rows that it took, and under it the notes that fit.
/// Gives the rows left.
pub(super) fn draw_over_notes(
    notes: &[Note],
    area: Rect,
    canvas: &mut Canvas,
    picture: impl FnOnce(Rect, &mut Canvas) -> u16,
) -> Rect {
    // An answer to the user's question is worth more rows than a legend is.
    let urgent = Vec::from_iter(notes.iter().filter(|it| it.rank >= URGENT).cloned());
    let urgent = notes::fit(&urgent, area.width, area.height * 2 / 3).len() as u16;
    let share = (area.height / 4).max(urgent + 2).min(area.height * 2 / 3);
    let wanted = notes::fit(notes, area.width, share).len() as u16;
    let room = split_rows(area, area.height - wanted).0;
    let used = match room.is_empty() {
        true => 0,
        false => canvas
            .clipped(room, |canvas| picture(room, canvas))
            .min(room.height),
    };
    let rest = split_rows(
        area,
        used + u16::from(used > 0 && used + wanted + 1 < area.height),
    )
    .1;
    split_rows(rest, draw_notes(notes, rest, canvas)).1
}

/// The rank from which a note takes rows from the picture.
pub(super) const URGENT: u8 = 90;

impl Page<'_> {
    /// What some keys do, of those that work now.
    pub fn advice(self, rank: u8, keys: &[(Command, &str)]) -> Note {
        // A class cannot press them, and the presenter has the footer.
        if self.workspace.in_demo {
            return Note::blank();
        }
        let entry = |&(command, does): &(Command, &str)| {
            [self.key(command), (format!("{does}  "), Role::Muted)]
        };
        Note::new(
            rank,
            keys.iter()
                .filter(|it| self.debugger.enabled(it.0, self.workspace))
                .flat_map(entry),
        )
    }

    /// A command's key, before what it changes.
    pub fn key(self, command: Command) -> Piece {
        (
            format!("{} ", self.workspace.keymap.hint(command)),
            Role::Key,
        )
    }

    /// At the right of a row: the key that goes through some options, and all or only the chosen one.
    pub fn draw_options(
        self,
        command: Command,
        mut all: Vec<(String, bool, Target)>,
        row: Rect,
        canvas: &mut Canvas,
    ) {
        let key = self.key(command);
        let width = |all: &[(String, bool, Target)]| {
            let names = all.iter().map(|it| text::width(&it.0) + 2);
            (text::width(&key.0) + names.sum::<usize>()) as u16
        };
        if width(&all) > row.width {
            all.retain(|it| it.1);
        }
        let room = split_columns(row, row.width.saturating_sub(width(&all))).1;
        let rest = split_columns(room, text::width(&key.0) as u16).1;
        put(&[key], room, canvas);
        draw_choices(all.into_iter(), rest, canvas);
    }

    /// With fewer colours, shades stand in for them.
    pub fn has_colours(self) -> bool {
        let depth = self.workspace.login.colours;
        matches!(depth, ColourDepth::Palette | ColourDepth::True)
    }

    pub fn staleness(self) -> Option<Note> {
        let key = self.workspace.keymap.hint(Command::Again);
        let text = format!("▲ The code has changed since this run. {key} runs it again.");
        let is_edited = self.selection.recorded.is_edited(self.workspace);
        is_edited.then(|| notes::note(URGENT, text, Role::Warning))
    }
}
