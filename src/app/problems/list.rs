//! The rows of Problems, errors first, and their marks in the editor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use crate::app::picture::{PictureFocus, Which};
use crate::app::traced::{DebugFocus, DebugTarget};
use crate::app::{Buffer, BufferId, Context, Location, Origin, Pane, Signal, Workspace, severity};
use crate::compile::{Culprit, Diagnostic, Severity};
use crate::text::{Annotation, Layer, Position, Revision};

const LAYER: Layer = Layer("problems");

/// The text that a build saw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Revisions(Rc<BTreeMap<BufferId, Revision>>);

impl Revisions {
    pub fn now(workspace: &Workspace) -> Self {
        let buffers = workspace.buffers.iter();
        Self(Rc::new(
            buffers
                .map(|buffer| (buffer.id, buffer.document.revision()))
                .collect(),
        ))
    }

    /// A file that was opened since began as the build saw it.
    fn of(&self, buffer: &Buffer) -> Revision {
        self.0.get(&buffer.id).copied().unwrap_or_default()
    }
}

pub struct Row {
    pub diagnostic: Diagnostic,
    /// None for the compiler's rows.
    origin: Option<Origin>,
    /// The buffer with no file that it is about.
    untitled: Option<BufferId>,
    revisions: Revisions,
}

impl Row {
    pub fn buffer<'a>(&self, workspace: &'a Workspace) -> Option<&'a Buffer> {
        match self.untitled {
            Some(id) => workspace.buffers.get(id),
            None => workspace.buffers.at(self.diagnostic.file.as_deref()?),
        }
    }

    /// Where it is now, after the edits since it was found.
    pub fn position(&self, workspace: &Workspace) -> Option<Position> {
        let index = |number: u32| number.saturating_sub(1) as usize;
        let found = Position::new(
            index(self.diagnostic.line?),
            self.diagnostic.column.map_or(0, index),
        );
        let followed = |buffer: &Buffer| {
            buffer
                .document
                .map_position(found, self.revisions.of(buffer))
        };
        Some(self.buffer(workspace).map_or(found, followed))
    }

    pub(super) fn is_orphan(&self, workspace: &Workspace) -> bool {
        self.untitled.is_some() && self.buffer(workspace).is_none()
    }

    /// Speaks of `path` wherever it spoke of its own file.
    fn move_to(&mut self, path: &Path) {
        let Diagnostic {
            file,
            message,
            notes,
            ..
        } = &mut self.diagnostic;
        let Some(old) = file.replace(path.to_owned()) else {
            return;
        };
        let place = |path: &Path| format!("{}:", path.file_name().unwrap_or_default().display());
        *message = message.replace(&place(&old), &place(path));
        for note in notes.iter_mut().filter(|it| it.file.as_ref() == Some(&old)) {
            note.file = Some(path.to_owned());
        }
    }

    fn annotation(&self, workspace: &Workspace) -> Option<(BufferId, Annotation)> {
        let (id, Position { line, column }) =
            (self.buffer(workspace)?.id, self.position(workspace)?);
        let kind = severity::mark(self.diagnostic.severity);
        let column = self.diagnostic.column.and(Some(column));
        Some((
            id,
            Annotation {
                line,
                column,
                kind,
                message: self.diagnostic.message.clone(),
            },
        ))
    }
}

#[derive(Default)]
pub struct List {
    rows: Vec<Row>,
    /// None until the user moves, so that the first step goes to the first row.
    selected: Option<usize>,
    /// The text that each origin's program was built from, which its findings speak of.
    built: BTreeMap<Origin, Revisions>,
    marked: BTreeSet<BufferId>,
}

impl List {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn selected(&self) -> usize {
        self.selected.unwrap_or(0)
    }

    pub fn count(&self, severity: Severity) -> usize {
        let before = self
            .rows
            .partition_point(|row| row.diagnostic.severity < severity);
        self.rows[before..].partition_point(|row| row.diagnostic.severity == severity)
    }

    pub(super) fn select(&mut self, index: usize) {
        self.selected = self.rows.len().checked_sub(1).map(|last| index.min(last));
    }

    pub(super) fn step(&mut self, steps: isize) {
        let from = self
            .selected
            .map_or(if steps > 0 { -1 } else { 0 }, |index| index as isize);
        self.select((from + steps).rem_euclid(self.rows.len().max(1) as isize) as usize);
    }

    /// Puts the editor's cursor on the selected row's place.
    pub(super) fn visit(&mut self, cx: &mut Context) {
        self.select(self.selected());
        let Some(row) = self.rows.get(self.selected()) else {
            return;
        };
        let Some(position) = row.position(cx) else {
            return;
        };
        if let Some(id) = row.buffer(cx).map(|buffer| buffer.id) {
            cx.buffers.jump_to(id, position);
            cx.signal(Signal::BroughtUp(id));
            cx.layout.focus(Pane::Editor);
        } else if let Some(path) = row.diagnostic.file.clone() {
            cx.signal(Signal::Open(Location {
                path,
                position: Some(position),
            }));
        }
    }

    /// The thread of the selected row, if it is a finding that has one.
    pub(super) fn culprit(&self) -> Option<&Culprit> {
        self.rows.get(self.selected())?.diagnostic.culprit.as_ref()
    }

    pub(super) fn debug_thread(&mut self, cx: &mut Context) {
        if let Some(culprit) = self.culprit().cloned() {
            self.visit(cx);
            cx.signal(Signal::DebugWanted(DebugFocus {
                launch: Some(Which::Kernel(culprit.kernel)),
                thread: Some(culprit.thread),
                target: DebugTarget::Finding,
                watches: Vec::new(),
            }));
        }
    }

    /// Opens the picture at the thread of the selected row, if it is a finding that has one.
    pub(super) fn show_thread(&self, cx: &mut Context) {
        if let Some(row) = self.rows.get(self.selected())
            && let Some(culprit) = row.diagnostic.culprit.clone()
        {
            let line = row.position(cx).map(|at| at.line as u32 + 1);
            cx.signal(Signal::PictureWanted(PictureFocus {
                launch: Some(Which::Kernel(culprit.kernel)),
                line,
                thread: Some(culprit.thread),
                ..PictureFocus::default()
            }));
        }
    }

    pub(super) fn note_build(&mut self, origin: Origin, revisions: Revisions) {
        self.built.insert(origin, revisions);
    }

    pub(super) fn replace_compiled(
        &mut self,
        found: Vec<Diagnostic>,
        revisions: Revisions,
        cx: &mut Context,
    ) {
        self.replace(None, found, revisions, cx);
    }

    pub(super) fn replace_findings(
        &mut self,
        origin: Origin,
        found: Vec<Diagnostic>,
        cx: &mut Context,
    ) {
        let revisions = self
            .built
            .get(&origin)
            .cloned()
            .unwrap_or_else(|| Revisions::now(cx));
        // Another kind of run's finding goes once its text has changed, or this run repeats it.
        // A lesson's check has the last word on its file.
        let now = Revisions::now(cx);
        let is_repeated = |old: &Diagnostic| {
            found
                .iter()
                .any(|new| (new.line, &new.message) == (old.line, &old.message))
        };
        self.rows.retain(|row| {
            let is_outdated =
                origin == Origin::Learn || row.revisions != now || is_repeated(&row.diagnostic);
            row.origin
                .is_none_or(|other| other == origin || !is_outdated)
        });
        self.replace(Some(origin), found, revisions, cx);
    }

    fn replace(
        &mut self,
        origin: Option<Origin>,
        found: Vec<Diagnostic>,
        revisions: Revisions,
        cx: &mut Context,
    ) {
        let before: Vec<_> = self
            .rows
            .extract_if(.., |row| row.origin == origin)
            .collect();
        if !before
            .iter()
            .map(|row| &row.diagnostic.message)
            .eq(sorted(&found).map(|row| &row.message))
        {
            self.selected = None;
        }
        let untitled = cx.buffers.iter().find(|buffer| buffer.path.is_none());
        let untitled = untitled.map(|buffer| (buffer.id, Some(cx.path_of(buffer))));
        self.rows.extend(found.into_iter().map(|diagnostic| {
            Row {
                untitled: untitled
                    .as_ref()
                    .filter(|(_, path)| *path == diagnostic.file)
                    .map(|(id, _)| *id),
                diagnostic,
                origin,
                revisions: revisions.clone(),
            }
        }));
        self.rows
            .sort_by_key(|row| (row.diagnostic.severity, row.origin));
        self.mark(cx);
    }

    pub(super) fn follow_first_save(&mut self, id: BufferId, workspace: &Workspace) {
        let Some(path) = workspace.buffers.get(id).and_then(|it| it.path.as_deref()) else {
            return;
        };
        for row in &mut self.rows {
            if row.untitled.take_if(|it| *it == id).is_some() {
                row.move_to(path);
            }
        }
    }

    /// Returns whether any row went.
    pub(super) fn remove(
        &mut self,
        is_gone: impl Fn(&Row, &Workspace) -> bool,
        cx: &mut Context,
    ) -> bool {
        let any = self.rows.extract_if(.., |row| is_gone(row, cx)).count() > 0;
        if any {
            self.selected = None;
            self.mark(cx);
        }
        any
    }

    pub(super) fn mark_if_new(&mut self, id: BufferId, cx: &mut Context) {
        if !self.marked.contains(&id) {
            self.mark(cx);
        }
    }

    fn mark(&mut self, cx: &mut Context) {
        let mut marks: BTreeMap<BufferId, Vec<Annotation>> = BTreeMap::new();
        for (id, annotation) in self.rows.iter().filter_map(|row| row.annotation(cx)) {
            marks.entry(id).or_default().push(annotation);
        }
        for Buffer { id, document, .. } in cx.buffers.iter_mut() {
            document.annotate(
                LAYER,
                document.revision(),
                marks.remove(id).unwrap_or_default(),
            );
        }
        self.marked = cx.buffers.iter().map(|buffer| buffer.id).collect();
    }
}

/// In the list's order.
fn sorted(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    let mut sorted: Vec<_> = diagnostics.iter().collect();
    sorted.sort_by_key(|diagnostic| diagnostic.severity);
    sorted.into_iter()
}
