//! From the Check key to the verdict and its picture.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Command, Course, Effect, Learn, Page};
use crate::app::picture::{PictureFocus, Program, Request, View, Which};
use crate::app::{AfterCheck, BufferId, Context, Notice, Origin, Pane, Signal, Tools, Workspace};
use crate::compile::{Arch, BuildSettings, Diagnostic, Severity, Target};
use crate::emulator::{CheckLevel, EmulatorSettings};
use crate::host::Environment;
use crate::lessons::{Focus, Pack, Status, Verdict};
use crate::text::{Revision, Snapshot};
use crate::theme::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CheckId(u32);

#[derive(Debug)]
pub struct Order {
    pub id: CheckId,
    pub pack: Arc<Pack>,
    pub exercise: usize,
    pub file: PathBuf,
    pub text: Snapshot,
    pub build: BuildSettings,
    pub emulator: EmulatorSettings,
    pub environment: Environment,
}

#[derive(Debug)]
pub enum Failure {
    NoCompiler,
    Other(String),
}

pub(super) struct Check {
    id: CheckId,
    exercise: usize,
    buffer: BufferId,
    revision: Revision,
    stage: Stage,
    after: AfterCheck,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    AwaitingModules,
    AwaitingCompiler,
    Running,
}

impl Learn {
    pub(super) fn begin_check(&mut self, after: AfterCheck, cx: &mut Context) {
        self.check = None;
        let Some((course, buffer)) = self.course.as_mut().zip(cx.buffers.active()) else {
            return;
        };
        let Some(exercise) = course.on_screen(cx) else {
            return;
        };
        self.checks_started += 1;
        let id = CheckId(self.checks_started);
        let order = Order {
            id,
            pack: Arc::clone(&course.pack),
            exercise,
            file: course.pack.exercises[exercise].file_in(&course.folder),
            text: buffer.document.snapshot(),
            build: cx.settings.build.clone(),
            emulator: cx.settings.emulator.clone(),
            environment: cx.environment().clone(),
        };
        let stage = if cx.tools == Tools::Loading {
            Stage::AwaitingModules
        } else {
            Stage::Running
        };
        self.check = Some(Check {
            id,
            exercise,
            buffer: buffer.id,
            revision: buffer.document.revision(),
            stage,
            after,
        });
        course.verdicts.remove(&exercise);
        (course.current, course.page) = (exercise, Page::Lesson(0));
        // What passes is what gets handed in, and the emulator reads names from the file.
        cx.signal(Signal::SaveAll);
        for origin in [Origin::Learn, Origin::Trace] {
            cx.signal(Signal::Found(origin, Vec::new()));
        }
        cx.layout.show(Pane::Learn);
        if stage == Stage::Running {
            cx.effect(Effect::Check(order.into()));
        }
    }

    pub(super) fn stop_check(&mut self, cx: &mut Context) {
        if self.check.take().is_some() {
            cx.effect(Effect::Stop);
        }
    }

    pub(super) fn tools_ready(&mut self, cx: &mut Context) {
        if let Some(check) = self.check.take_if(|it| it.stage == Stage::AwaitingModules) {
            self.begin_check(check.after, cx);
        }
    }

    pub(super) fn compiler_answered(&mut self, has_run: bool, cx: &mut Context) {
        if let Some(check) = self.check.take_if(|it| it.stage == Stage::AwaitingCompiler)
            && has_run
        {
            self.begin_check(check.after, cx);
        }
    }

    pub(super) fn checked(
        &mut self,
        id: CheckId,
        result: Result<Box<Verdict>, Failure>,
        cx: &mut Context,
    ) {
        let Some((check, course)) = self
            .check
            .take_if(|it| it.id == id)
            .zip(self.course.as_mut())
        else {
            return;
        };
        match result {
            Ok(verdict) => {
                let is_on_screen = course.judged(&check, *verdict, cx);
                match check.after {
                    _ if !is_on_screen => {}
                    AfterCheck::Judge => {}
                    AfterCheck::Trace => course.show_picture(cx),
                    AfterCheck::Debug => self.awaiting_trace = course.trace_for_debugger(cx),
                }
            }
            Err(Failure::NoCompiler) => {
                // Problems offers to install it.
                self.check = Some(Check {
                    stage: Stage::AwaitingCompiler,
                    ..check
                });
                compile_alone(cx);
            }
            Err(Failure::Other(why)) => cx.error(format!("Cannot check: {why}")),
        }
    }
}

impl Course {
    /// Gives whether the verdict is of the code on screen, and so is shown.
    fn judged(&mut self, check: &Check, verdict: Verdict, cx: &mut Context) -> bool {
        if verdict.is_pass() {
            self.progress
                .passed
                .insert(self.pack.exercises[check.exercise].name.clone());
            self.record(cx);
        }
        self.verdicts
            .insert(check.exercise, (verdict.clone(), check.revision));
        if !verdict.launches.is_empty() {
            cx.signal(Signal::LaunchesKnown(
                check.buffer,
                verdict.launches.clone(),
            ));
        }
        let revision = cx.buffers.active().map(|it| it.document.revision());
        // Someone who has typed on, or gone elsewhere, keeps their focus and their panes.
        if self.on_screen(cx) != Some(check.exercise) || revision != Some(check.revision) {
            let name = &self.pack.exercises[check.exercise].name;
            cx.inform(format!(
                "{name}.cu, as it was when checked: {}",
                verdict.headline()
            ));
            return false;
        }
        self.page = Page::Lesson(0);
        self.turn_over();
        match verdict.status {
            Status::Passed => {}
            Status::CompileError if !verdict.diagnostics.is_empty() => compile_alone(cx),
            _ => self.list_failure(&verdict, cx),
        }
        if verdict
            .picture
            .as_ref()
            .is_some_and(|it| it.focus != Focus::Whole)
            || verdict.is_pass()
            || verdict.results.is_some()
        {
            cx.layout.focus(Pane::Learn);
        }
        true
    }

    fn list_failure(&self, verdict: &Verdict, cx: &mut Context) {
        let row = Diagnostic {
            file: Some(self.exercise().file_in(&self.folder)),
            line: verdict.line,
            ..Diagnostic::new(
                Severity::Error,
                format!("{}: {}", verdict.headline(), verdict.message),
            )
        };
        cx.signal(Signal::Found(Origin::Learn, vec![row]));
    }

    /// The picture takes the lesson's place, so its caption carries the verdict.
    pub(super) fn show_picture(&self, cx: &mut Context) {
        let Some((verdict, picture)) = self
            .verdict()
            .and_then(|it| Some((it, it.picture.clone()?)))
        else {
            return;
        };
        let mut aim = PictureFocus {
            launch: Some(Which::Number(picture.launch)),
            line: verdict.line,
            ..PictureFocus::default()
        };
        let mut check_level = CheckLevel::Basic;
        let caption = Some(caption(verdict, &picture.focus, cx));
        aim.view = Some(match picture.focus {
            Focus::Element(name, index) => {
                aim.element = Some((name, index));
                View::Data
            }
            Focus::Finding(thread) => {
                // The trace lists its own findings.
                cx.signal(Signal::Found(Origin::Learn, Vec::new()));
                // With the cursor on its line, the editor would spell the finding out again.
                (aim.thread, aim.line, check_level) = (thread, None, CheckLevel::Full);
                View::Data
            }
            Focus::Sectors => View::Coalescing,
            Focus::Banks => View::Shared,
            Focus::Threads => View::Threads,
            Focus::Whole => View::Launches,
        });
        let (program, arguments) = (Program::Built(picture.build), Some(picture.arguments));
        cx.signal(Signal::TraceWanted(Request {
            program,
            arguments,
            check_level,
            aim,
            caption,
        }));
        cx.layout.focus(Pane::Trace);
    }
}

fn caption(verdict: &Verdict, focus: &Focus, workspace: &Workspace) -> Notice {
    let (sign, role) = match verdict.is_pass() {
        true => ("✓", Role::Success),
        false => ("✗", Role::Error),
    };
    // The picture has a finding's words already.
    let explanation = match focus {
        Focus::Finding(Some(_)) => String::new(),
        _ => verdict.explanation() + " ",
    };
    let (headline, back) = (verdict.headline(), workspace.keymap.hint(Command::Show));
    let text = format!("{sign} {headline}. {explanation}({back}: the lesson)");
    Notice { role, text }
}

/// Has Problems compile the file by itself, so that its rows follow the edits that fix them.
fn compile_alone(cx: &mut Context) {
    let arch = Arch::for_gpus(cx.gpus.as_ref().and_then(|it| it.as_ref().ok()));
    cx.signal(Signal::BuildWanted(Origin::Learn, Target::Check(arch)));
}
