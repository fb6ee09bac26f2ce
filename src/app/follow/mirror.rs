//! This side's copy of the scene, and where the student is looking in it.

use ratatui::layout::Position;

use crate::app::layout::Layout;
use crate::app::scene::{Part, Picture, Problem, Stage, viewers_layout};
use crate::app::scrollback::Scrollback;
use crate::app::severity::{appearance, mark};
use crate::app::viewport::{Frame, View};
use crate::app::{Pane, PaneInput, Workspace};
use crate::text::{Annotation, Document, Editing, Grammars, Language, Layer, Selection};
use crate::theme::Role;

pub struct Mirror {
    /// The parts stand where the IDE's own panes would.
    pub layout: Layout,
    pub name: String,
    pub document: Document,
    pub view: View,
    pub stage: Stage,
    pub problems: Scrollback,
    pub problem_count: usize,
    pub output: Scrollback,
    pub picture: Option<Picture>,
    scrolled_away: bool,
    /// The pane that is zoomed because the instructor's is.
    zoomed_along: Option<Pane>,
    /// The rows by which the code is yet to scroll.
    scroll: isize,
    /// The caption and the frame for which the spotlight was last put in the middle.
    centred: Option<(String, Frame)>,
}

impl Default for Mirror {
    fn default() -> Self {
        Self {
            layout: viewers_layout(),
            name: String::new(),
            document: Document::default(),
            view: View::default(),
            stage: Stage::default(),
            problems: Scrollback::default(),
            problem_count: 0,
            output: Scrollback::default(),
            picture: None,
            scrolled_away: false,
            zoomed_along: None,
            scroll: 0,
            centred: None,
        }
    }
}

impl Mirror {
    pub fn is_following(&self) -> bool {
        let is_along = self.layout.is_zoomed() && self.zoomed_along == Some(self.layout.focused());
        !self.scrolled_away && (self.layout.focused() == Pane::Editor || is_along)
    }

    pub fn frame(&self, workspace: &Workspace) -> Option<Frame> {
        Some(Frame::new(
            self.layout.area(Pane::Editor)?.as_size(),
            &self.document,
            &workspace.settings.editor,
        ))
    }

    pub(super) fn snap_back(&mut self) {
        (self.scrolled_away, self.centred) = (false, None);
        self.output.follow();
        self.layout.focus(Pane::Editor);
    }

    pub(super) fn take(&mut self, part: Part) {
        match part {
            Part::Refused(_) | Part::Paused => {}
            Part::Code { name, text } => {
                self.name = name;
                self.document.replace_text(&text);
                self.document.forget_history();
            }
            Part::Stage(stage) => {
                let mark = |(line, kind, message): &(usize, _, String)| Annotation {
                    message: message.clone(),
                    ..Annotation::mark(*line, *kind)
                };
                let (marks, now) = (stage.marks.iter().map(mark), self.document.revision());
                self.document
                    .annotate(Layer("picture"), now, marks.collect());
                self.stage = stage;
            }
            Part::Problems(problems) => self.list(&problems),
            Part::Output(excerpt) => self.output.show(excerpt),
            Part::Picture(picture) => {
                match (&self.picture, &picture) {
                    (_, Some(_)) => self.layout.offer(Pane::Grid),
                    (Some(_), None) => self.close_picture(),
                    (None, None) => {}
                }
                self.picture = picture;
            }
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) {
        let pane = match input {
            PaneInput::Mouse(mouse) => {
                let at = Position::new(mouse.column as u16, mouse.row as u16);
                self.layout
                    .slots()
                    .into_iter()
                    .find(|slot| slot.body.contains(at))
                    .map(|slot| slot.pane)
            }
            _ => Some(self.layout.focused()),
        };
        let Some((pane, area)) = pane.and_then(|pane| Some((pane, self.layout.area(pane)?))) else {
            return;
        };
        let moved = input.rows_moved(area.height.max(2) as isize - 1);
        self.scrolled_away |= moved != 0;
        match pane {
            Pane::Editor => self.scroll += moved,
            Pane::Problems => self.problems.scroll(moved, area),
            Pane::Output => self.output.scroll(moved, area),
            _ => {}
        }
    }

    pub(super) fn language(&self) -> Language {
        Language::of(Some(self.name.as_ref()))
    }

    pub(super) fn catch_up(&mut self, workspace: &Workspace, grammars: &Grammars) {
        let language = self.language();
        self.layout.set_size(workspace.layout.size());
        self.layout.set_caption(&self.stage.caption);
        if self.is_following() && self.layout.focused() != Pane::Editor {
            self.layout.focus(Pane::Editor);
        }
        self.zoomed_along = None;
        if self.is_following() && !self.layout.is_zoomed() {
            self.show_instructors_panes();
        }
        let Stage { anchor, cursor, .. } = self.stage;
        let selection = Selection::new(self.document.offset(anchor), self.document.offset(cursor));
        Editing::new(&mut self.document, &mut self.view.cursors).select(selection);
        if !self.scrolled_away {
            self.problems
                .scroll_to_top(self.layout.area(Pane::Problems).unwrap_or_default());
        }
        let Some(frame) = self.frame(workspace) else {
            return;
        };
        if self.scrolled_away {
            self.view.viewport.left = 0;
        } else {
            self.keep_up(frame);
        }
        let viewport = &mut self.view.viewport;
        viewport.scroll(std::mem::take(&mut self.scroll), 0, &self.document, frame);
        let lines = viewport.lines(&self.document, frame);
        grammars.highlight(&mut viewport.highlighter, &self.document, language, lines);
    }

    /// Scrolls to the spotlight and the cursor.
    fn keep_up(&mut self, frame: Frame) {
        let (document, view) = (&self.document, &mut self.view);
        let now = Some((self.stage.caption.clone(), frame));
        let is_new = std::mem::replace(&mut self.centred, now) != self.centred;
        let shown = view.viewport.lines(document, frame);
        if let Some((first, last)) = self.stage.spotlight
            && (is_new || !shown.contains(&first) || !shown.contains(&last))
        {
            view.viewport.centre(&(first..=last), document, frame);
        }
        view.reveal_cursor(document, frame);
        if frame.wrap.columns.is_none() {
            // The instructor's screen may be wider, and show all of the line: hide the least of it.
            let cell = document.cell(view.cursors.position(document), frame.wrap.tab_width);
            view.viewport.left = (cell + 1).saturating_sub(frame.text.width.into());
        }
    }

    fn close_picture(&mut self) {
        let (focus, was_zoomed) = (self.layout.focused(), self.layout.is_zoomed());
        self.layout = viewers_layout();
        if focus != Pane::Grid {
            self.layout.focus(focus);
            if was_zoomed {
                self.layout.toggle_zoom();
            }
        }
    }

    fn show_instructors_panes(&mut self) {
        if self.picture.is_some() {
            self.layout.show(Pane::Grid);
        }
        match self.stage.pane {
            Some(pane @ (Pane::Problems | Pane::Output)) => self.layout.show(pane),
            None => self.layout.hide_companions(),
            Some(_) => {}
        }
        let zoomed = self.stage.pane.filter(|_| self.stage.is_zoomed);
        self.zoomed_along = zoomed.filter(|pane| self.layout.area(*pane).is_some());
        if let Some(pane) = self.zoomed_along {
            self.layout.focus(pane);
            self.layout.toggle_zoom();
        }
    }

    fn list(&mut self, problems: &[Problem]) {
        (self.problems, self.problem_count) = (Scrollback::default(), problems.len());
        for problem in problems {
            let (sign, role) = appearance(problem.severity);
            let Problem { place, message, .. } = problem;
            self.problems
                .remark(role, format!("{sign} {place} {message}"));
            if let Some(words) = &problem.explanation {
                self.problems.remark(Role::Info, format!("› {words}"));
            }
        }
        let marks = problems.iter().filter_map(|problem| {
            let kind = mark(problem.severity);
            Some(Annotation {
                line: problem.line?,
                column: None,
                kind,
                message: problem.message.clone(),
            })
        });
        self.document
            .annotate(Layer("class"), self.document.revision(), marks.collect());
    }
}
