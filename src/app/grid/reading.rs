//! Keeps an outline of the active buffer, and the launch and array at its cursor.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Effect, Event};
use crate::app::{BufferId, Context, Pane, Timer, Workspace};
use crate::cxx::excerpt::{NEAR_LINES, WHOLE_BYTES};
use crate::geometry::launch::Launch;
use crate::geometry::source::{MAX_BYTES, Outline};
use crate::text::Revision;

const PAUSE: Timer = Timer("grid: read the source");
const PAUSE_LENGTH: Duration = Duration::from_millis(200);

/// A held arrow key passes a kernel in this time, and each picture on the way would be sent whole.
const REST: Timer = Timer("grid: follow the cursor");
const REST_LENGTH: Duration = Duration::from_millis(150);

pub type Version = (BufferId, Revision);

/// Why the pane has no launch from the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NoFile,
    Unread,
    TooLarge,
    NoKernel,
}

#[derive(Default)]
pub(super) struct Reading {
    requested: Option<Version>,
    /// The line around which that was read.
    centre: usize,
    outlines: BTreeMap<BufferId, (Revision, Outline)>,
    cursor_line: Option<usize>,
    pub launch: usize,
    pub access: usize,
}

impl Reading {
    pub fn after_pause(cx: &mut Context) {
        if cx.layout.is_wanted(Pane::Grid) {
            cx.after(PAUSE, PAUSE_LENGTH, Event::Paused);
        }
    }

    /// Asks for the active buffer to be read, if anyone can see the pane and it has changed.
    pub fn request(&mut self, cx: &mut Context) {
        self.outlines.retain(|id, _| cx.buffers.get(*id).is_some());
        let Some(buffer) = cx.buffers.active() else {
            return;
        };
        let version = (buffer.id, buffer.document.revision());
        let is_stale = self.requested != Some(version) || self.is_out_of_reach(cx);
        if cx.layout.is_wanted(Pane::Grid) && is_stale {
            (self.requested, self.centre) = (Some(version), buffer.cursor().line);
            let (snapshot, path) = (buffer.document.snapshot(), buffer.path.clone());
            cx.effect(Effect::Read(version.0, snapshot, path, self.centre));
        }
    }

    /// Whether the cursor is leaving the part of a long file that was read.
    pub fn is_out_of_reach(&self, workspace: &Workspace) -> bool {
        workspace.buffers.active().is_some_and(|buffer| {
            buffer.document.text().len_bytes() > WHOLE_BYTES
                && buffer.cursor().line.abs_diff(self.centre) > NEAR_LINES / 2
        })
    }

    pub fn await_rest(&mut self, cx: &mut Context) {
        let line = cx.buffers.active().map(|buffer| buffer.cursor().line);
        if std::mem::replace(&mut self.cursor_line, line) != line {
            cx.after(REST, REST_LENGTH, Event::CursorRested);
        }
    }

    /// Forgets which launch and array were chosen, and takes the cursor's at once.
    pub fn start_at_cursor(&mut self, cx: &mut Context) {
        cx.stop_timer(REST);
        (self.launch, self.access) = (0, 0);
        self.follow_cursor(cx);
    }

    /// For when a header may have changed.
    pub fn expire(&mut self) {
        self.requested = None;
    }

    pub fn accept(&mut self, (buffer, revision): Version, outline: Outline) {
        self.outlines.insert(buffer, (revision, outline));
    }

    pub fn launches(&self, workspace: &Workspace) -> Result<&[Launch], Absence> {
        let buffer = workspace.buffers.active().ok_or(Absence::NoFile)?;
        let (_, outline) = self.outlines.get(&buffer.id).ok_or(Absence::Unread)?;
        match outline.launches() {
            [] if buffer.document.text().len_bytes() > MAX_BYTES => Err(Absence::TooLarge),
            [] => Err(Absence::NoKernel),
            launches => Ok(launches),
        }
    }

    pub fn current(&self, workspace: &Workspace) -> Result<&Launch, Absence> {
        let launches = self.launches(workspace)?;
        Ok(launches.get(self.launch).unwrap_or(&launches[0]))
    }

    pub fn up_to_date(&self, workspace: &Workspace) -> Option<&Outline> {
        let buffer = workspace.buffers.active()?;
        let (revision, outline) = self.outlines.get(&buffer.id)?;
        (*revision == buffer.document.revision()).then_some(outline)
    }

    /// Takes the launch at the cursor, and an array on its line. The lines of an outline that is
    /// behind the text are not trusted.
    pub fn follow_cursor(&mut self, workspace: &Workspace) -> Option<()> {
        let outline = self.up_to_date(workspace)?;
        let line = workspace.buffers.active()?.cursor().line;
        let launch = outline.launch_at(line, self.launch)?;
        let accesses = &outline.launches()[launch].body.accesses;
        let kept = Some(self.access).filter(|&it| launch == self.launch && it < accesses.len());
        let mut candidates = kept.into_iter().chain(0..accesses.len());
        let here = candidates.find(|&access| accesses[access].lines.contains(&line));
        (self.launch, self.access) = (launch, here.or(kept).unwrap_or(0));
        Some(())
    }
}
