//! The editor's cursor and the picture follow each other, and lines carry notes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Recorded, Scene, Scope, Trace, View};
use crate::app::traced::{Spot, cursor};
use crate::app::{Buffer, Context, Pane, Workspace};
use crate::emulator::findings::SourceLine;
use crate::text::{Annotation, AnnotationKind, Layer};

const LAYER: Layer = Layer("trace");

impl Recorded {
    fn spot(&self, at: Option<&SourceLine>, workspace: &Workspace) -> Option<Spot> {
        let (id, position) = self.code.locate(at?, workspace)?;
        Some((id, position.line))
    }

    /// The line that ran at a spot. A kernel's heading stands for all of it, unless it is all of it.
    pub(super) fn line_at(&self, spot: Spot, workspace: &Workspace) -> Option<usize> {
        let launch = &self.launch;
        launch.lines.iter().rposition(|line| {
            let is_heading = line.at == launch.defined_at && !View::Data.suits(line);
            !is_heading && self.spot(line.at.as_ref(), workspace) == Some(spot)
        })
    }

    pub(super) fn covers(&self, spot: Spot, workspace: &Workspace) -> bool {
        let ends = [&self.launch.defined_at, &self.launch.launched_at];
        self.line_at(spot, workspace).is_some()
            || ends
                .iter()
                .any(|at| self.spot(at.as_ref(), workspace) == Some(spot))
    }
}

impl Scene {
    /// Selects a line, and takes the editor's cursor there.
    pub(super) fn go_to_line(&mut self, line: Option<usize>, cx: &mut Context) {
        self.subject.set_line(line);
        self.scope = Scope::Line;
        if self.view == View::Time {
            self.subject.seek_line();
        }
        self.move_cursor(cx);
    }

    pub(super) fn move_cursor_in_time(&mut self, cx: &mut Context) {
        let subject = &mut self.subject;
        let now = subject
            .analysis()
            .and_then(|it| it.moments.get(subject.moment));
        if let Some(line) = now.map(|it| it.line).filter(|_| self.view == View::Time) {
            subject.set_line(Some(line));
            self.move_cursor(cx);
        }
    }

    /// Takes the editor's cursor to the selected line, or else to the kernel, if its file is open.
    pub(super) fn move_cursor(&self, cx: &mut Context) {
        let (launch, code) = (self.subject.launch(), &self.subject.recorded.code);
        let at = match self.subject.line {
            Some(line) => &launch.lines[line].at,
            None => &launch.defined_at,
        };
        if let Some(at) = at {
            code.move_cursor(at, cx);
        }
    }
}

impl Trace {
    pub(super) fn cursor_moved(&mut self, cx: &mut Context) {
        if self.scene.is_some() && self.followed != cursor(cx) {
            let line = self.scene.as_ref().and_then(|it| it.subject.line);
            self.follow_cursor(cx);
            self.reach_for_later_launch(cx);
            if let Some(scene) = &mut self.scene
                && scene.view == View::Time
                && scene.subject.line != line
            {
                scene.subject.seek_line();
            }
        }
    }

    /// Selects the line at the cursor, and a launch that ran it if the subject did not.
    pub(super) fn follow_cursor(&mut self, cx: &mut Context) {
        self.followed = cursor(cx);
        let (Some(scene), Some(spot)) = (&mut self.scene, self.followed) else {
            return;
        };
        let shown = std::iter::once(&scene.subject).chain(&scene.compared);
        let others = first_launches(&self.launches).filter(|_| scene.compared.is_none());
        let candidates = shown
            .filter(|it| !it.is_before)
            .map(|it| &it.recorded)
            .chain(others);
        let covering = { candidates }.find(|it| it.covers(spot, cx)).cloned();
        if let Some(recorded) = covering {
            scene.show(&recorded);
        }
        let line = scene.subject.recorded.line_at(spot, cx);
        scene.subject.set_line(line);
        self.annotate(cx);
    }

    /// Notes the lines of each kernel, from its launch on screen or else its first.
    /// A line that has been edited since has none, and the debugger needs the room for its values.
    pub(super) fn annotate(&self, cx: &mut Context) {
        // A cure covers some of the code, so it waits until the user is in the editor.
        let explained = cursor(cx).filter(|_| cx.layout.focused() == Pane::Editor);
        let shown = self.scene.iter().map(|it| &it.subject.recorded);
        let (mut notes, mut noted) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for recorded in shown
            .chain(first_launches(&self.launches))
            .filter(|_| !cx.in_demo && cx.layout.area(Pane::Debug).is_none())
        {
            for line in &recorded.launch.lines {
                let spot = recorded.spot(line.at.as_ref(), cx);
                let Some(spot) = spot.filter(|it| noted.insert(*it)) else {
                    continue;
                };
                let mut remarks = line.notes();
                let is_rewritten = |at| recorded.code.is_rewritten(at, cx);
                remarks.retain(|_| !line.at.as_ref().is_some_and(is_rewritten));
                let annotations = remarks.into_iter().map(|note| Annotation {
                    line: spot.1,
                    column: None,
                    kind: AnnotationKind::Note,
                    message: match Some(spot) == explained {
                        true => format!("{}. {}", note.text, note.cure),
                        false => note.text,
                    },
                });
                notes.entry(spot.0).or_default().extend(annotations);
            }
        }
        for Buffer { id, document, .. } in cx.buffers.iter_mut() {
            document.annotate(
                LAYER,
                document.revision(),
                notes.remove(id).unwrap_or_default(),
            );
        }
    }
}

/// The first launch from each place in the host's code, of each kernel.
fn first_launches(launches: &[Arc<Recorded>]) -> impl Iterator<Item = &Arc<Recorded>> {
    let mut seen = BTreeSet::new();
    launches.iter().filter(move |it| {
        let site = it.launch.launched_at.as_ref().map(|at| at.line);
        seen.insert((&it.launch.signature, site))
    })
}
