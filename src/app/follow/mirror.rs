//! This side's copy of the scene, and where the student is looking in it.

use ratatui::layout::Position;

use crate::app::layout::Layout;
use crate::app::scene::{Part, Picture, Problem, Stage};
use crate::app::scrollback::Scrollback;
use crate::app::severity::{appearance, mark};
use crate::app::viewport::{Frame, Viewport};
use crate::app::{Pane, PaneInput, Workspace};
use crate::text::{Annotation, Document, Grammar, Layer, Selection};

pub struct Mirror {
    /// The parts stand where the IDE's own panes would. The Grid's place holds any picture.
    pub layout: Layout,
    pub name: String,
    pub document: Document,
    pub viewport: Viewport,
    pub stage: Stage,
    pub problems: Scrollback,
    pub problem_count: usize,
    pub output: Scrollback,
    pub picture: Picture,
    scrolled_away: bool,
}

impl Default for Mirror {
    fn default() -> Self {
        Self {
            layout: Layout::of(&[Pane::Editor, Pane::Problems, Pane::Output]),
            name: String::new(),
            document: Document::default(),
            viewport: Viewport::default(),
            stage: Stage::default(),
            problems: Scrollback::default(),
            problem_count: 0,
            output: Scrollback::default(),
            picture: Picture::default(),
            scrolled_away: false,
        }
    }
}

impl Mirror {
    pub fn is_following(&self) -> bool {
        !self.scrolled_away && self.layout.focused() == Pane::Editor
    }

    pub fn frame(&self, workspace: &Workspace) -> Option<Frame> {
        Some(Frame::new(
            self.layout.area(Pane::Editor)?.as_size(),
            &self.document,
            &workspace.settings.editor,
            0,
        ))
    }

    pub(super) fn snap_back(&mut self) {
        self.scrolled_away = false;
        self.output.follow();
        self.layout.focus(Pane::Editor);
        self.show_instructors_pane();
    }

    pub(super) fn take(&mut self, part: Part) {
        match part {
            Part::Refused(_) => {}
            Part::Code { name, text } => {
                self.name = name;
                self.document.replace_text(&text);
                self.document.forget_history();
            }
            Part::Stage(stage) => {
                let moved = std::mem::replace(&mut self.stage, stage).pane != self.stage.pane;
                if moved && self.is_following() {
                    self.show_instructors_pane();
                }
            }
            Part::Problems(problems) => self.list(&problems),
            Part::Output(excerpt) => self.output.show(excerpt),
            Part::Picture(picture) => {
                self.layout.offer(Pane::Grid);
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
            Pane::Editor => self.viewport.top = self.viewport.top.saturating_add_signed(moved),
            Pane::Problems => self.problems.scroll(moved, area),
            Pane::Output => self.output.scroll(moved, area),
            _ => {}
        }
    }

    pub(super) fn catch_up(&mut self, workspace: &Workspace, grammar: Option<&Grammar>) {
        self.layout.set_size(workspace.layout.size());
        self.layout.set_caption(&self.stage.caption);
        let Stage { anchor, cursor, .. } = self.stage;
        self.document.select(Selection {
            anchor: self.document.offset(anchor),
            head: self.document.offset(cursor),
        });
        if !self.scrolled_away {
            self.problems
                .scroll_to_top(self.layout.area(Pane::Problems).unwrap_or_default());
        }
        let Some(frame) = self.frame(workspace) else {
            return;
        };
        if !self.scrolled_away {
            if let Some((first, last)) = self.stage.spotlight {
                self.viewport.centre(&(first..=last), frame);
            }
            self.viewport
                .reveal(&self.document, frame, &workspace.settings.editor);
        }
        let lines = self.viewport.fit(&self.document, frame);
        if let Some(grammar) = grammar {
            self.viewport
                .highlighter
                .update(grammar, &self.document, lines);
        }
    }

    fn show_instructors_pane(&mut self) {
        match self.stage.pane {
            Some(pane @ (Pane::Problems | Pane::Output | Pane::Grid))
                if !self.layout.is_zoomed() =>
            {
                self.layout.show(pane)
            }
            _ => {}
        }
    }

    fn list(&mut self, problems: &[Problem]) {
        (self.problems, self.problem_count) = (Scrollback::default(), problems.len());
        for Problem {
            severity,
            place,
            message,
            ..
        } in problems
        {
            let (sign, role) = appearance(*severity);
            self.problems
                .remark(role, format!("{sign} {place} {message}"));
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
