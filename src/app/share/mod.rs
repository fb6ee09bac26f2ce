//! The instructor's side of a class: turning sharing on and off, who is watching, and what they may see.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::scene::Part;
use super::{BufferId, Context, Feature, Origin, Pane, Signal, StatusItem, Workspace};
use crate::theme::Role;

commands! {
    Start => "share", "Share: let others on this server watch", Global, [], Palette;
    ShowFile => "share_file", "Show this file to the class", Global, ["alt+shift+w"], Footer("Show the class", 252);
    ShowShell => "share_shell", "Show the shell to the class, while it is on screen", Global, [], Palette;
    Stop => "stop_sharing", "Stop sharing", Global, [], Palette;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    #[default]
    Everyone,
    Group(String),
}

#[derive(Debug)]
pub enum Event {
    AudienceChosen(Audience),
    /// With the name under which others find it.
    Started(String),
    Failed(String),
    Watching(usize),
}

#[derive(Debug)]
pub enum Effect {
    Start(Audience),
    Stop,
    /// The runtime sends this, soon after any change to the state.
    Publish(Vec<Part>),
}

#[derive(Default)]
pub struct Share {
    audience: Audience,
    /// How many watch, while sharing is on.
    viewers: Option<usize>,
    /// The terminal has gone since the instructor last chose what to show.
    is_paused: bool,
    /// The buffers that have been brought up while sharing, and their files.
    shown: BTreeMap<BufferId, Option<PathBuf>>,
    /// The buffers that were on screen, or built, when each origin last asked for a build.
    sources: BTreeMap<Origin, BTreeSet<BufferId>>,
    /// Whether the output comes from a run that began while sharing was on.
    pub saw_run_start: bool,
    pub shows_shell: bool,
}

impl Share {
    pub fn is_on(&self) -> bool {
        self.viewers.is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn covers_buffer(&self, id: BufferId) -> bool {
        self.shown.contains_key(&id)
    }

    pub fn covers_file(&self, path: &Path, workspace: &Workspace) -> bool {
        self.shown
            .iter()
            .any(|(id, then)| match workspace.buffers.get(*id) {
                Some(buffer) => workspace.path_of(buffer) == path,
                None => then.as_deref() == Some(path),
            })
    }

    /// Whether what this origin last built is something that the class has been shown.
    pub fn covers_build(&self, origin: Origin) -> bool {
        let mut sources = self.sources.get(&origin).into_iter().flatten();
        sources.all(|id| self.covers_buffer(*id))
    }

    /// Whether that holds for every origin, and for the code that is checked as it is typed.
    pub fn covers_builds(&self, workspace: &Workspace) -> bool {
        workspace
            .code()
            .next()
            .is_none_or(|code| self.covers_buffer(code.id))
            && self.sources.keys().all(|origin| self.covers_build(*origin))
    }

    fn hides_active(&self, workspace: &Workspace) -> bool {
        let active = workspace.buffers.active();
        self.is_on() && active.is_some_and(|buffer| !self.covers_buffer(buffer.id))
    }

    fn show(&mut self, id: BufferId, workspace: &Workspace) {
        if let Some(buffer) = workspace.buffers.get(id) {
            self.shown.insert(id, buffer.path.clone());
        }
    }

    fn show_active(&mut self, workspace: &Workspace) {
        self.is_paused = false;
        if let Some(buffer) = workspace.buffers.active() {
            self.show(buffer.id, workspace);
        }
    }

    fn pause(&mut self) {
        (self.is_paused, self.saw_run_start) = (true, false);
        self.shown.clear();
        self.shows_shell = false;
    }
}

impl Feature for Share {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Start => cx.ask(audience_prompt(&self.audience)),
            Command::ShowFile => self.show_active(cx),
            Command::ShowShell => {
                self.shows_shell = true;
                cx.layout.focus(Pane::Shell);
            }
            Command::Stop => {
                self.viewers = None;
                self.pause();
                cx.effect(Effect::Stop);
                cx.inform("Sharing is off.");
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Start => !self.is_on(),
            Command::ShowFile => self.is_on() && self.is_paused || self.hides_active(workspace),
            Command::ShowShell => self.is_on() && !self.is_paused && !self.shows_shell,
            Command::Stop => self.is_on(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::AudienceChosen(audience) => {
                self.audience = audience.clone();
                cx.effect(Effect::Start(audience));
            }
            Event::Started(user) => {
                self.viewers = Some(0);
                self.pause();
                if cx.attached {
                    self.show_active(cx);
                }
                let who = match &self.audience {
                    Audience::Everyone => "Anyone on this server".to_owned(),
                    Audience::Group(group) => format!("Anyone in the group {group}"),
                };
                cx.inform(format!(
                    "Sharing is on. {who} can run: warpdeck watch {user}"
                ));
            }
            Event::Failed(why) => cx.error(format!("Sharing is still off: {why}")),
            Event::Watching(count) => self.viewers = self.viewers.and(Some(count)),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        let is_live = self.is_on() && !self.is_paused;
        match signal {
            Signal::BuildWanted(origin, _) => {
                let buffers = cx.buffers.active().into_iter().chain(cx.code().next());
                self.sources
                    .insert(*origin, buffers.map(|it| it.id).collect());
            }
            Signal::RunStarted(_) => self.saw_run_start = is_live && self.covers_build(Origin::Run),
            Signal::BroughtUp(id) if is_live => self.show(*id, cx),
            Signal::LayoutChanged => self.shows_shell &= cx.layout.area(Pane::Shell).is_some(),
            Signal::Detached => self.pause(),
            Signal::Attached(_) if self.is_on() && self.is_paused => {
                let key = cx.keymap.hint(Command::ShowFile);
                cx.warn(format!(
                    "Sharing was paused when your terminal went. {key} goes on, with the file on screen."
                ));
            }
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let text = self.viewers.map(|count| match self.is_paused {
            true => format!("‖ sharing paused, {count} waiting"),
            false if self.shows_shell => format!("◉ sharing the shell, {count} watching"),
            false if self.hides_active(workspace) => format!("○ file not shared, {count} watching"),
            false => format!("◉ sharing, {count} watching"),
        });
        let item = |text| StatusItem::new(text, Role::Warning, u8::MAX);
        text.map(item).into_iter().collect()
    }
}

fn audience_prompt(last: &Audience) -> Prompt {
    let accept = |text: &str| match text.trim() {
        "" => Ok(Event::AudienceChosen(Audience::Everyone)),
        group => Ok(Event::AudienceChosen(Audience::Group(group.to_owned()))),
    };
    let field = match last {
        Audience::Everyone => Field::default(),
        Audience::Group(group) => Field::suggesting(group),
    };
    Prompt::new("Share with which Unix group?", accept).with_field(field).with_hint(
        "Leave it empty for everyone on this server. They see the whole of each file that you bring up, \
         and its problems, output and picture while those are on your screen.",
    )
}
