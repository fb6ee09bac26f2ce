//! Carries out the fix that a row offers.

use std::path::PathBuf;

use super::{Event, PAUSE, PAUSE_TIMER, Problems, Row};
use crate::app::{Access, Context, Signal};
use crate::compile::Fix;
use crate::cxx::slips;
use crate::text::Edit;
use crate::words::counted;

impl Problems {
    /// The selected row if it has a fix, or else the first that has.
    pub fn fixable(&self) -> Option<usize> {
        let rows = self.list.rows();
        let mut places = std::iter::once(self.list.selected()).chain(0..rows.len());
        places.find(|&at| rows.get(at).is_some_and(|row| row.diagnostic.fix.is_some()))
    }

    pub(super) fn fix(&mut self, cx: &mut Context) -> Option<()> {
        self.list.select(self.fixable()?);
        self.list.visit(cx);
        let row = &self.list.rows()[self.list.selected()];
        let (file, fix) = (row.diagnostic.file.clone()?, row.diagnostic.fix.clone()?);
        let Some(id) = row.buffer(cx).map(|buffer| buffer.id) else {
            self.opening_to_fix = Some(file);
            return None;
        };
        let buffer = cx.buffers.get_mut(id)?;
        if let Access::ReadOnly(reason) = buffer.access.clone() {
            cx.error(reason);
            return None;
        }
        let text = buffer.document.text().clone();
        let repairs = match &fix {
            Fix::PlainCharacters => slips::pasted_characters(&text.to_string()),
            Fix::Chevrons(kernels) => {
                slips::miscounted_chevrons(&text.to_string(), kernels).concat()
            }
            Fix::Utf8 => Vec::new(),
        };
        let count = repairs.len();
        let edits = repairs.into_iter().map(|(bytes, plain)| {
            Edit::new(
                text.byte_to_char(bytes.start)..text.byte_to_char(bytes.end),
                plain,
            )
        });
        match &fix {
            Fix::Utf8 => {
                cx.signal(Signal::SaveAsUtf8(id));
                cx.after(PAUSE_TIMER, PAUSE, Event::Paused);
            }
            Fix::PlainCharacters => {
                buffer.document.apply(edits.collect());
                cx.inform(format!("Replaced {}.", counted(count, "character")));
            }
            Fix::Chevrons(_) => {
                buffer.document.apply(edits.collect());
                cx.inform("Corrected the brackets.");
            }
        }
        let is_fixed = |row: &Row| {
            (row.diagnostic.file.as_ref(), row.diagnostic.fix.as_ref()) == (Some(&file), Some(&fix))
        };
        self.list.remove(|row, _| is_fixed(row), cx);
        if self.list.rows().is_empty() {
            self.report = None;
        }
        Some(())
    }

    /// Goes on with a fix whose file had to be opened first.
    pub(super) fn fix_if_opened(&mut self, cx: &mut Context) {
        let active: Option<&PathBuf> = cx.buffers.active().and_then(|it| it.path.as_ref());
        if self
            .opening_to_fix
            .take()
            .is_some_and(|file| Some(&file) == active)
        {
            self.fix(cx);
        }
    }
}
