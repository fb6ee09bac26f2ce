//! The instructor's side of a class: turning sharing on and off, and who is watching.

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::scene::Part;
use super::{Context, Feature, Signal, StatusItem, Workspace};
use crate::theme::Role;

commands! {
    Start => "share", "Share: let others on this server watch", Global, [], Palette;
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
    /// Whether the output comes from a run that began while sharing was on.
    pub saw_run_start: bool,
}

impl Share {
    pub fn is_on(&self) -> bool {
        self.viewers.is_some()
    }
}

impl Feature for Share {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Start => cx.ask(audience_prompt(&self.audience)),
            Command::Stop => {
                self.viewers = None;
                cx.effect(Effect::Stop);
                cx.inform("Sharing is off.");
            }
        }
    }

    fn enabled(&self, command: Command, _workspace: &Workspace) -> bool {
        self.is_on() == (command == Command::Stop)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::AudienceChosen(audience) => {
                self.audience = audience.clone();
                cx.effect(Effect::Start(audience));
            }
            Event::Started(user) => {
                (self.viewers, self.saw_run_start) = (Some(0), false);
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

    fn signal(&mut self, signal: &Signal, _cx: &mut Context) {
        self.saw_run_start |= matches!(signal, Signal::RunStarted(_));
    }

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        let item = |count| {
            StatusItem::new(
                format!("◉ sharing, {count} watching"),
                Role::Warning,
                u8::MAX,
            )
        };
        self.viewers.map(item).into_iter().collect()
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
        "Leave it empty for everyone on this server. They see the whole of each file that you show, \
         and the problems, output and picture on your screen.",
    )
}
