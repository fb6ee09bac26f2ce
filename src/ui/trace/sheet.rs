//! What every view shares: a title, a picture, notes on it, and more if there is room.

use ratatui::layout::Rect;

use super::legend::Drawn;
use super::{Audience, words};
use crate::app::layout::{split_columns, split_rows};
use crate::app::trace::{
    BlockAnalysis, Command, Detail, Event, Scene, Scope, Subject, Target, View,
};
use crate::emulator::trace::{Ending, Launch, Provenance};
use crate::geometry::ThreadId;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{self, Note, Piece};
pub(super) use crate::ui::notes::{draw_notes, note, put};

/// From this height up, there is a blank row under the title.
const SPACIOUS: u16 = 27;
/// Below this height, notes go beside the picture.
const ROOMY: u16 = 15;
const NOTES_BESIDE: u16 = 32;
/// In characters.
const SHOWN_PRINT: usize = 60;

/// Draws at the top of an area, and gives the rows that it took.
pub(super) type Drawing<'a> = Box<dyn Fn(Rect, &mut Canvas) -> u16 + 'a>;

pub(super) struct Sheet<'a> {
    pub title: Vec<Piece>,
    pub picture: Drawing<'a>,
    pub notes: Vec<Note>,
    pub extras: Vec<Drawing<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Picture<'a> {
    pub scene: &'a Scene,
    pub subject: &'a Subject,
    pub launch: &'a Launch,
    /// None for the whole kernel.
    pub line: Option<usize>,
    pub audience: Audience<'a>,
    pub drawn: &'a Drawn,
}

fn draw_within(drawing: &Drawing, area: Rect, canvas: &mut Canvas) -> u16 {
    match area.is_empty() {
        true => 0,
        false => canvas
            .clipped(area, |canvas| drawing(area, canvas))
            .min(area.height),
    }
}

impl<'a> Picture<'a> {
    pub fn new(
        scene: &'a Scene,
        subject: &'a Subject,
        audience: Audience<'a>,
        drawn: &'a Drawn,
    ) -> Self {
        Self {
            scene,
            subject,
            launch: subject.launch(),
            line: scene.line_of(subject),
            audience,
            drawn,
        }
    }

    pub fn draw(self, area: Rect, canvas: &mut Canvas) {
        if self.launch.is_library_call() {
            return canvas.clipped(area, |canvas| self.call().draw(None, area, canvas));
        }
        let mut sheet = match (self.scene.view, self.subject.analysis()) {
            (View::Launches, _) => self.summary(),
            (View::Data, _) => self.data(),
            (View::Layout, _) => return self.draw_layout(self.caveats(), area, canvas),
            (_, None) => self.without_detail(),
            (View::Threads, Some(analysis)) => self.threads(analysis),
            (View::Coalescing, Some(_)) => self.coalescing(),
            (View::Shared, Some(analysis)) => self.banks(analysis),
            (View::Time, Some(analysis)) => self.time(analysis),
        };
        sheet.notes.extend(self.caveats());
        let has_maps = match self.scene.view {
            View::Launches | View::Data => true,
            View::Time => self.launch.shared.is_empty(),
            View::Threads | View::Coalescing | View::Shared | View::Layout => false,
        };
        let drawn = has_maps.then_some(self.drawn);
        canvas.clipped(area, |canvas| sheet.draw(drawn, area, canvas));
    }

    /// The launch's name, for when the pane's header cannot give it. Gives the rows under it.
    pub fn draw_name(self, area: Rect, canvas: &mut Canvas) -> Rect {
        let is_active =
            self.scene.compared.is_some() && std::ptr::eq(self.subject, &self.scene.subject);
        let mut subjects = std::iter::once(&self.scene.subject).chain(&self.scene.compared);
        let when = match subjects.any(|it| it.is_before) {
            true if self.subject.is_before => "Before: ",
            true => "After: ",
            false => "",
        };
        let name = format!("{when}{}", words::launch(self.launch));
        let name = match is_active && self.audience.keymap.is_some() {
            true => (format!("▸ {name}"), Role::Accent),
            false => (name, Role::Strong),
        };
        self.on_click(split_rows(area, 1).0, Target::Launch, canvas);
        put(&[name], area, canvas)
    }

    pub fn on_click(self, area: Rect, target: Target, canvas: &mut Canvas) {
        let launch = self.launch.number;
        canvas.on_click(area, move || Event::Picked(launch, target));
    }

    /// A thread of the selected block.
    pub fn thread_target(self, thread: u32) -> Target {
        let thread = self.launch.shape.block.at(thread.into());
        Target::Thread(ThreadId {
            thread,
            ..self.subject.id()
        })
    }

    /// What some keys do, where keys can be pressed.
    pub fn advice(self, rank: u8, keys: &[(Command, &str)]) -> Option<Note> {
        let keymap = (self.audience.keymap).filter(|_| self.audience.wants_advice)?;
        let entry = |&(command, does): &(Command, &str)| {
            [
                (format!("{} ", keymap.hint(command)), Role::Key),
                (format!("{does}  "), Role::Muted),
            ]
        };
        Some(Note::new(rank, keys.iter().flat_map(entry)))
    }

    /// `Line 20` and its code, or `Whole kernel` and why.
    pub fn scope(self) -> Vec<Piece> {
        if let Some(line) = self.line {
            return self.line_title(line);
        }
        let unsuited = self
            .subject
            .line
            .filter(|_| self.scene.scope == Scope::Line);
        let memory = if self.scene.view == View::Shared {
            "shared"
        } else {
            "global"
        };
        let why =
            unsuited.map(|line| format!("  no {memory} memory at line {}", self.line_number(line)));
        vec![
            ("Whole kernel".to_owned(), Role::Strong),
            (why.unwrap_or_default(), Role::Muted),
        ]
    }

    pub fn line_title(self, line: usize) -> Vec<Piece> {
        let number = format!("Line {}  ", self.line_number(line));
        vec![(number, Role::Strong), (self.code(line), Role::Text)]
    }

    pub fn line_number(self, line: usize) -> String {
        let at = self.launch.lines[line].at.as_ref();
        match (at, &self.launch.defined_at) {
            (Some(at), Some(kernel)) if at.file != kernel.file => at.to_string(),
            (Some(at), _) => at.line.to_string(),
            (None, _) => "?".to_owned(),
        }
    }

    pub fn code(self, line: usize) -> String {
        let at = self.launch.lines[line].at.as_ref();
        at.and_then(|at| self.subject.recorded.code.text(at))
            .unwrap_or_default()
    }

    /// `Thread 5, block (1,0)`, with its warp and lane.
    pub fn selected_thread_note(self, rank: u8) -> Note {
        let subject = self.subject;
        let place = format!("warp {}, lane {}", subject.warp(), subject.lane());
        let name = format!("▣ {}: ", words::thread(self.launch, subject.id()));
        Note::new(rank, [(name, Role::Strong), (place, Role::Text)])
    }

    fn without_detail(self) -> Sheet<'a> {
        self.only_notes(vec![self.selected_thread_note(50)])
    }

    pub fn only_notes(self, notes: Vec<Note>) -> Sheet<'a> {
        Sheet {
            title: self.scope(),
            picture: Box::new(|_, _| 0),
            notes,
            extras: Vec::new(),
        }
    }

    /// Whatever is missing from the picture, or is not quite what ran.
    fn caveats(self) -> Vec<Note> {
        let warning = |text: &str| note(95, format!("▲ {text}"), Role::Warning);
        let mut notes = Vec::new();
        match self.launch.ending {
            Ending::Finished => {}
            Ending::Faulted => notes.push(warning("Some threads stopped at a fault.")),
            Ending::Stopped => notes.push(warning("Stopped: this is only the launch's start.")),
        }
        if self.scene.view == View::Launches {
            return notes;
        }
        notes.extend(self.finding());
        notes.extend(self.printed());
        match &self.subject.detail {
            Detail::Wanted | Detail::Coming => {
                notes.push(note(95, "Replaying this block…", Role::Accent))
            }
            Detail::Missing(why) => {
                notes.push(warning(&format!("No detail: {why}.")));
                notes.extend(self.advice(
                    94,
                    &[(Command::StopAfter, "traces again as far as this launch")],
                ));
            }
            Detail::Ready(analysis) => notes.extend(Self::provenance(analysis, warning)),
        }
        notes
    }

    /// The selected thread's first printed line, and the key for the rest.
    fn printed(self) -> Option<Note> {
        let (printed, subject) = (&self.launch.printed, self.subject);
        let key = self
            .audience
            .keymap
            .filter(|_| printed.total > 0)?
            .hint(Command::Printed);
        let thread = subject.block * u64::from(subject.threads()) + u64::from(subject.thread);
        let own = printed.calls.iter().find(|it| it.thread == thread);
        let text = match own.and_then(|it| it.text.lines().next()) {
            Some(line) => format!(
                "It printed \"{}\".",
                String::from_iter(line.chars().take(SHOWN_PRINT))
            ),
            None => "Other threads printed.".to_owned(),
        };
        Some(note(78, format!("› {text} {key} shows all."), Role::Info))
    }

    /// What was found wrong with the selected thread.
    fn finding(self) -> Option<Note> {
        let id = self.subject.id();
        let own = (Some(id.block.into()), Some(id.thread.into()));
        let found = self
            .launch
            .findings
            .iter()
            .find(|it| (it.block, it.thread) == own)?;
        Some(note(92, format!("✗ {}", found.message), Role::Error))
    }

    fn provenance(analysis: &BlockAnalysis, warning: impl Fn(&str) -> Note) -> Option<Note> {
        match analysis.trace.provenance {
            _ if analysis.trace.cut_short => Some(warning(
                "Cut short at the memory cap: only the block's first steps are kept.",
            )),
            Provenance::Recorded => None,
            Provenance::Replayed => Some(note(20, "This block was replayed.", Role::Muted)),
            Provenance::ReplayedWithOthers => Some(warning(
                "Replayed: what it read from other blocks may differ.",
            )),
        }
    }
}

impl Sheet<'_> {
    /// `drawn` is given if the picture needs a legend.
    fn draw(&self, drawn: Option<&Drawn>, area: Rect, canvas: &mut Canvas) {
        let with_legend = || {
            let legend = drawn.and_then(Drawn::legend);
            Vec::from_iter(self.notes.iter().cloned().chain(legend))
        };
        let gap = u16::from(area.height >= SPACIOUS);
        let body = split_rows(put(&self.title, area, canvas), gap).1;
        let is_beside = area.height < ROOMY && area.width >= NOTES_BESIDE + 44;
        let rest = if is_beside {
            let (left, right) =
                split_columns(body, body.width - (body.width / 3).max(NOTES_BESIDE));
            let left = split_columns(left, left.width - 1).0;
            let used = draw_within(&self.picture, left, canvas);
            draw_notes(&with_legend(), right, canvas);
            split_rows(left, used).1
        } else {
            let share = (body.height / 4).max(3).min(body.height / 2);
            let wanted = notes::fit(&self.notes, body.width, share).len() as u16;
            let wanted = (wanted + u16::from(drawn.is_some())).min(share);
            let room = split_rows(body, body.height.saturating_sub(wanted + gap)).0;
            let used = draw_within(&self.picture, room, canvas);
            let has_gap = used > 0 && used + wanted < body.height;
            let rest = split_rows(body, used + u16::from(has_gap)).1;
            split_rows(rest, draw_notes(&with_legend(), rest, canvas)).1
        };
        self.extras.iter().fold(rest, |rest, extra| {
            let room = split_rows(rest, 1).1;
            match draw_within(extra, room, canvas) {
                0 => rest,
                used => split_rows(room, used).1,
            }
        });
    }
}
