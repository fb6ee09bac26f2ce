//! Building what is on screen, checking it while the user types, and the list of what was found.

mod builds;
mod fixing;
mod install;
mod list;
mod project;
mod report;
mod watching;

use std::path::PathBuf;
use std::time::Duration;

pub use builds::{BuildId, Failure, Order, Purpose};
pub use install::Installing;
pub use list::{List, Row};
pub use report::{Report, Verdict};
pub use watching::Watch;

use super::commands::commands;
use super::severity::appearance;
use super::{
    Buffer, BufferId, Context, Feature, Location, Pane, PaneInput, Signal, StatusItem, Timer,
    Workspace,
};
use crate::compile::setup::{Plan, Progress};
use crate::compile::{Build, BuildSettings, Component, Coverage, Severity};
use crate::host::Environment;
use crate::settings::{Change, Layer};
use crate::text::Revision;
use crate::theme::Role;
use builds::PendingBuild;

const WHICH_PROGRAM: &str = "Which program?";
const PAUSE_TIMER: Timer = Timer("pause in typing");
const PAUSE: Duration = Duration::from_millis(600);

commands! {
    Build => "build", "Build", Global, ["f7"], Footer("Build", 65);
    Stop => "stop_build", "Stop building or installing", Global, ["shift+f7", "alt+shift+b"], Footer("Stop build", 55);
    Next => "next_problem", "Go to the next problem", Global, ["f8", "alt+n"], Footer("Next problem", 75);
    Previous => "previous_problem", "Go to the previous problem", Global, ["shift+f8", "alt+p"], Palette;
    Fix => "fix_problem", "Apply the fix that a problem offers", Global, ["ctrl+u", "alt+enter"], Footer("Fix", 90);
    Log => "build_log", "Show the build's command and raw log, or the list", Global, ["alt+l"], Footer("Log", 30);
    ChooseProgram => "choose_program", "Build, and ask again which program", Global, [], Palette;
    AutoCheck => "toggle_auto_check", "Turn checking while you type on or off", Global, [], Palette;
    Visit => "visit_problem", "Go to this problem", In(Pane::Problems), ["enter"], Footer("Go to", 80);
    Debug => "debug_problem", "Open the debugger at this finding's thread", In(Pane::Problems), ["d"], Footer("Debug", 88);
    CopyCommand => "copy_build_command", "Copy the build command", In(Pane::Problems), ["c"], Footer("Copy command", 60);
    Copy => "copy_problem", "Copy this problem, or the log", In(Pane::Problems), ["ctrl+c"], Palette;
}

#[derive(Debug)]
pub enum Event {
    Paused,
    Finished(BuildId, Result<Build, Failure>),
    Accepted(Component, Plan),
    /// In place of an installation.
    ModuleChosen(String),
    Declined,
    Chosen(String),
    NotSaved,
    /// Another program wrote these files.
    Changed(Vec<PathBuf>),
    Settled,
    Planned(Component, Plan),
    Progress(Progress),
    Installed(Result<(), Failure>),
    RowClicked(usize),
    NoteClicked(Location),
}

#[derive(Debug)]
pub enum Effect {
    /// Replaces the build that is running, if there is one.
    Build(Box<Order>),
    StopBuild,
    Install(Plan, Environment),
    StopInstall,
    /// In place of what was watched before.
    Watch(Option<Box<Watch>>),
    Plan(Component, Box<BuildSettings>, Environment),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    List,
    /// With the first line in view.
    Log(usize),
}

#[derive(Default)]
pub struct Problems {
    pub list: List,
    pub view: View,
    /// The last build or check that ended.
    pub report: Option<Report>,
    pub installing: Option<Installing>,
    running: Option<PendingBuild>,
    builds_started: u64,
    /// A pause in typing came while a job that the user asked for was running.
    check_is_due: bool,
    /// The job that waits for an installation, a save or the user's answer.
    waiting: Option<PendingBuild>,
    awaited_save: Option<PathBuf>,
    opening_to_fix: Option<PathBuf>,
    watching: watching::Watching,
}

impl Feature for Problems {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Build => self.build_on_request(cx),
            Command::Stop => self.stop(cx),
            Command::Next => self.step(1, cx),
            Command::Previous => self.step(-1, cx),
            Command::Fix => _ = self.fix(cx),
            Command::Log => self.toggle_log(cx),
            Command::ChooseProgram => self.choose_again(cx),
            Command::AutoCheck => toggle_auto_check(cx),
            Command::Visit => self.open_row(cx),
            Command::Debug => self.list.debug_thread(cx),
            Command::CopyCommand => self.copy_command(cx),
            Command::Copy => self.copy(cx),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let has_rows = !self.list.rows().is_empty();
        match command {
            Command::ChooseProgram => workspace.settings.build.target.is_some(),
            Command::Stop => self.is_busy(),
            Command::Next | Command::Previous => has_rows,
            Command::Fix => self.fixable().is_some(),
            Command::Visit => has_rows && self.view == View::List,
            Command::Debug => self.view == View::List && self.list.culprit().is_some(),
            Command::Log | Command::CopyCommand => self.command_line().is_some(),
            Command::Copy => has_rows || self.view != View::List,
            Command::Build | Command::AutoCheck => true,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Paused => self.check(cx),
            Event::Finished(id, result) => self.finished(id, result, cx),
            Event::Accepted(component, plan) => self.install(component, plan, cx),
            Event::Planned(component, plan) => {
                cx.ask(install::question(component, &plan, "Install"))
            }
            Event::ModuleChosen(name) => self.load_module(name, cx),
            Event::Declined => self.abandon_waiting(cx),
            Event::Chosen(name) => self.choose(name, cx),
            Event::NotSaved => self.give_up_saving(cx),
            Event::Changed(files) => self.changed_outside(files, cx),
            Event::Settled => self.settled(cx),
            Event::Progress(progress) => self.show_progress(progress),
            Event::Installed(result) => self.installed(result, cx),
            Event::RowClicked(index) => {
                self.list.select(index);
                self.open_row(cx);
            }
            Event::NoteClicked(location) => cx.signal(Signal::Open(location)),
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        let moved = cx.rows_moved(pane, input);
        match &mut self.view {
            View::List => self
                .list
                .select(self.list.selected().saturating_add_signed(moved)),
            View::Log(top) => {
                let last = self.report.as_ref().map_or(0, |report| report.log.len());
                *top = top.saturating_add_signed(moved).min(last);
            }
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Edited(id) => self.edited(*id, cx),
            Signal::BuildWanted(origin, target) => self.request(Purpose::For(*origin), *target, cx),
            Signal::InstallWanted(component) if self.installing.is_none() => {
                let settings = Box::new(cx.settings.build.clone());
                cx.effect(Effect::Plan(*component, settings, cx.environment().clone()))
            }
            Signal::BuildUnwanted(origin) => self.withdraw(*origin, cx),
            Signal::Found(origin, found) => self.list.replace_findings(*origin, found.clone(), cx),
            Signal::LaunchMade(true) => self.resume_waiting(cx),
            Signal::LaunchMade(false) => self.abandon_waiting(cx),
            Signal::ToolsReady => self.tools_ready(cx),
            Signal::Saved(id) => {
                self.list.follow_first_save(*id, cx);
                self.resume_if_saved(cx);
            }
            Signal::BroughtUp(_) => self.fix_if_opened(cx),
            Signal::Activated => self.activated(cx),
            Signal::Attached(files) => {
                self.watching.named = files.first().cloned().or(self.watching.named.take());
                self.watch_if_wanted(cx);
            }
            Signal::Detached | Signal::LayoutChanged => self.watch_if_wanted(cx),
            Signal::SettingsChanged => self.restart_background(cx),
            _ => {}
        }
    }

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        let count = |severity| {
            let count = self.list.count(severity);
            let (sign, role) = appearance(severity);
            (count > 0).then(|| StatusItem::new(format!("{sign} {count}"), role, 78))
        };
        let activity = self.activity().filter(|_| self.is_busy());
        let toolkit = self
            .report
            .as_ref()
            .and_then(|report| report.toolkit.as_ref());
        let items = [
            count(Severity::Error),
            count(Severity::Warning),
            activity.map(|text| StatusItem::new(text, Role::Accent, 85)),
            toolkit.map(|text| StatusItem::new(text, Role::Muted, 20)),
        ];
        items.into_iter().flatten().collect()
    }

    fn is_busy(&self) -> bool {
        self.installing.is_some()
            || self
                .running
                .as_ref()
                .is_some_and(|pending| pending.purpose.was_asked_for())
    }
}

impl Problems {
    /// Whether the pane has nothing to show but a hint.
    pub fn is_blank(&self) -> bool {
        let only_checked = self
            .report
            .iter()
            .all(|report| matches!(report.verdict, Verdict::Checked(Coverage::Whole)));
        only_checked
            && self.list.rows().is_empty()
            && self.installing.is_none()
            && self.view == View::List
    }

    /// Whether the pane would only say that all is well, which its row of tabs says too.
    pub fn is_clear(&self) -> bool {
        let is_well = |report: &Report| {
            matches!(
                report.verdict,
                Verdict::Checked(Coverage::Whole) | Verdict::Built(_) | Verdict::UpToDate
            )
        };
        self.report.iter().all(is_well)
            && self.list.rows().is_empty()
            && self.installing.is_none()
            && self.view == View::List
    }

    /// What is under way, in a word or two.
    pub fn activity(&self) -> Option<String> {
        if let Some(installing) = &self.installing {
            return Some(format!("installing {}%", installing.percent()));
        }
        match self.running.as_ref()?.purpose {
            Purpose::Check => Some("checking…".to_owned()),
            Purpose::Ahead => None,
            Purpose::Build | Purpose::For(_) => Some("building…".to_owned()),
        }
    }

    pub fn command_line(&self) -> Option<&str> {
        self.report.as_ref()?.command.as_deref()
    }

    fn edited(&mut self, id: BufferId, cx: &mut Context) {
        self.list.mark_if_new(id, cx);
        let revision = cx.buffers.get(id).map(|buffer| buffer.document.revision());
        // Opening a file is not typing, and compiles nothing.
        if revision > Some(Revision::default()) {
            self.stop_background(cx);
            match cx.layout.has_editor() {
                true => cx.after(PAUSE_TIMER, PAUSE, Event::Paused),
                false => watching::settle(cx),
            }
        }
    }

    /// A new file starts a new program, and the rows of a closed untitled one lead nowhere.
    fn activated(&mut self, cx: &mut Context) {
        let is_new = |it: &Buffer| it.path.is_none() && it.document.text().len_bytes() == 0;
        let starts_afresh = cx.buffers.active().is_some_and(is_new);
        let is_gone = |row: &Row, workspace: &Workspace| starts_afresh || row.is_orphan(workspace);
        if self.list.remove(is_gone, cx) && self.list.rows().is_empty() {
            (self.report, self.view) = (None, View::List);
        }
    }

    fn step(&mut self, steps: isize, cx: &mut Context) {
        self.view = View::List;
        self.list.step(steps);
        cx.layout.show(Pane::Problems);
        self.list.visit(cx);
    }

    fn open_row(&mut self, cx: &mut Context) {
        self.list.visit(cx);
        self.list.show_thread(cx);
    }

    fn toggle_log(&mut self, cx: &mut Context) {
        let log_in_sight = self.view != View::List && cx.layout.area(Pane::Problems).is_some();
        self.view = if log_in_sight {
            View::List
        } else {
            View::Log(0)
        };
        cx.layout.focus(Pane::Problems);
    }

    fn copy_command(&self, cx: &mut Context) {
        if let Some(command) = self.command_line() {
            cx.copy(command.to_owned());
            cx.inform("Copied the build command.");
        }
    }

    fn copy(&self, cx: &mut Context) {
        let text = match self.view {
            View::List => self
                .list
                .rows()
                .get(self.list.selected())
                .map(|row| row.diagnostic.to_string()),
            View::Log(_) => self.report.as_ref().map(|report| report.log.join("\n")),
        };
        if let Some(text) = text {
            cx.copy(text);
            cx.inform("Copied.");
        }
    }
}

fn toggle_auto_check(cx: &mut Context) {
    let on = !cx.settings.build.auto_check;
    cx.settings.build.auto_check = on;
    cx.signal(Signal::ChangeSettings(
        Change::new(Layer::User, "build").set("auto_check", on),
    ));
    cx.inform(format!(
        "Checking while you type is {}.",
        if on { "on" } else { "off" }
    ));
}
