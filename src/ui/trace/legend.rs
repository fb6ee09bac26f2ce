//! The marks that stand for a buffer's elements, and a legend of those that a picture used.

use std::cell::RefCell;
use std::fmt::Display;

use crate::app::trace::Paint;
use crate::theme::Role;
use crate::ui::notes::Note;

/// Neighbouring blocks, warps or threads take these in turn, so that they differ without colour.
pub(super) const WRITTEN: [&str; 2] = ["■", "●"];
pub(super) const READ: [&str; 2] = ["□", "○"];
pub(super) const UNTOUCHED: &str = "·";
pub(super) const MULTIPLE: &str = "▲";
pub(super) const ELSEWHERE: &str = "░";
pub(super) const OWN: &str = "◆";

/// The notes name the selected thread beside its own mark.
const MEANINGS: [(&[&str], &str); 5] = [
    (&WRITTEN, "written"),
    (&READ, "read"),
    (&[MULTIPLE], "several writers"),
    (&[UNTOUCHED], "untouched"),
    (&[ELSEWHERE], "other lines or blocks"),
];

/// Above the counts of flawed elements, which need it to be understood.
const RANK: u8 = 88;

/// The marks drawn so far, and what their colours stand for.
#[derive(Default)]
pub(super) struct Drawn(RefCell<(Vec<&'static str>, Option<Paint>)>);

impl Drawn {
    pub fn add(&self, mark: &'static str, paint: Option<Paint>) {
        let (marks, colours) = &mut *self.0.borrow_mut();
        if !marks.contains(&mark) {
            marks.push(mark);
        }
        *colours = paint.or(*colours);
    }

    pub fn forget(&self, marks: &[&str]) {
        self.0.borrow_mut().0.retain(|it| !marks.contains(it));
    }

    pub fn legend(&self) -> Option<Note> {
        let (drawn, paint) = &*self.0.borrow();
        let entries = MEANINGS.iter().filter_map(|(marks, meaning)| {
            let used = marks.iter().filter(|it| drawn.contains(it));
            let used: String = used.copied().collect();
            (!used.is_empty()).then(|| (used, (*meaning).to_owned()))
        });
        let colours = paint.map(|it| ("colour:".to_owned(), it.to_string()));
        let entries: Vec<_> = entries.chain(colours).collect();
        (!entries.is_empty()).then(|| legend(RANK, entries))
    }
}

pub(super) fn legend(
    rank: u8,
    entries: impl IntoIterator<Item = (impl Display, impl Display)>,
) -> Note {
    let entry = |(glyph, meaning)| (format!("{glyph} {meaning}  "), Role::Muted);
    Note::new(rank, entries.into_iter().map(entry))
}
