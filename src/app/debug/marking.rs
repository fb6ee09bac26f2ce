//! The line that runs next and the selected thread's values, as marks in the editor.

use std::collections::BTreeMap;

use super::question::RowKind;
use super::values::{Motion, Shown};
use super::{Debugger, View, reading};
use crate::app::traced::cursor;
use crate::app::{Context, Pane, Signal};
use crate::emulator::debug::Value;
use crate::text::{Annotation, AnnotationKind, Document, Layer};

const LAYER: Layer = Layer("debugger");
/// How far above the line a variable's last assignment is looked for.
const MOST_LINES: usize = 200;
/// In characters. A longer value is only in the pane.
const LONGEST: usize = 24;
/// In an editor with no more rows than this, the line is kept in the middle so that the next shows.
const LOW_EDITOR: u16 = 12;

impl Debugger {
    pub(super) fn show(&mut self, view: View, cx: &mut Context) {
        self.view = view;
        self.mark(cx);
    }

    pub(super) fn mark(&self, cx: &mut Context) {
        let is_seen = self.view == View::Values && cx.layout.area(Pane::Debug).is_some();
        let shown = self.values.shown.as_deref().filter(|_| is_seen);
        let place =
            shown.and_then(|it| Some((it, it.selection.recorded.code.locate(it.at(), cx)?)));
        let is_old = shown.is_some_and(|it| it.selection.recorded.is_edited(cx));
        for buffer in cx.buffers.iter_mut() {
            let (document, mut marks) = (&mut buffer.document, Vec::new());
            if let Some((shown, (_, at))) = place.filter(|it| it.1.0 == buffer.id) {
                marks.push(Annotation::mark(at.line, AnnotationKind::Stopped));
                marks.extend(beside(shown, at.line, document).filter(|_| !is_old));
            }
            document.annotate(LAYER, document.revision(), marks);
        }
    }

    /// Takes the editor's cursor to the line on screen.
    pub(super) fn move_cursor(&mut self, cx: &mut Context) {
        let Some(shown) = &self.values.shown else {
            return;
        };
        let code = &shown.selection.recorded.code;
        let is_there = code.move_cursor(shown.at(), cx);
        if !std::mem::take(&mut self.values.is_opening) && !is_there {
            self.values.is_opening = true;
            cx.signal(Signal::OpenBehind(shown.at().file.clone()));
        }
        self.values.followed = cursor(cx);
        let is_low = cx
            .layout
            .area(Pane::Editor)
            .is_some_and(|it| it.height <= LOW_EDITOR);
        if let Some((_, line)) = self.values.followed.filter(|_| is_there && is_low) {
            cx.signal(Signal::Reveal(line..=line));
        }
    }

    pub(super) fn file_opened(&mut self, cx: &mut Context) {
        if self.values.is_opening {
            self.values.push(Motion::Refresh);
            self.move_cursor(cx);
            self.mark(cx);
        }
    }
}

/// Each variable stands beside the stopped line if that uses it, or else beside its last assignment.
fn beside(
    shown: &Shown,
    stopped: usize,
    document: &Document,
) -> impl Iterator<Item = Annotation> + use<> {
    let variables = shown
        .rows
        .iter()
        .filter(|it| matches!(it.kind, RowKind::Variable | RowKind::Watch));
    let values = variables.filter_map(|row| {
        let value = row
            .column
            .as_ref()
            .ok()?
            .get(shown.selection.thread as usize)?;
        let text = value.to_string();
        let is_brief = !matches!(value, Value::Pointer(..) | Value::Unwritten)
            && text.chars().count() <= LONGEST;
        is_brief.then_some((row.name.as_str(), text))
    });
    let (mut left, mut marks): (BTreeMap<_, _>, Vec<_>) = (values.collect(), Vec::new());
    for line in (stopped.saturating_sub(MOST_LINES)..=stopped.min(document.line_count() - 1)).rev()
    {
        let text = document.line(line);
        if left.is_empty() || line < stopped && text.starts_with('}') {
            break;
        }
        let names = reading::names(&text).into_iter();
        // What the stopped line assigns or declares has no such value yet.
        let own = names.filter(|&(_, is_set)| is_set != (line == stopped));
        let each = own.filter_map(|(name, _)| Some(format!("{name} = {}", left.remove(name)?)));
        let message = each.collect::<Vec<_>>().join(", ");
        marks.push(Annotation {
            message,
            ..Annotation::mark(line, AnnotationKind::Value)
        });
    }
    marks.into_iter().filter(|it| !it.message.is_empty())
}
