//! The student's side of a class: the instructor's scene, laid out for this terminal.

mod copy;
mod mirror;

use std::path::PathBuf;
use std::time::Duration;

pub use mirror::Mirror;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::scene::Part;
use super::{Context, Feature, Intent, Pane, PaneInput, Signal, StatusItem, Timer, Workspace};
use crate::app;
use crate::text::{Grammar, Grammars, Language};
use crate::theme::Role;

const RETRY: Timer = Timer("rejoin the class");
const RETRY_AFTER: Duration = Duration::from_secs(3);

commands! {
    Join => "watch", "Watch an instructor", Global, [], Palette;
    Return => "back_to_class", "Go back to the class", Global, ["alt+0"], Footer("Class", 91);
    SnapBack => "class_snap_back", "Follow the instructor again", In(Pane::Class), ["f", "end", "esc"], Footer("Follow", 99);
    SaveCopy => "class_save_copy", "Save a copy of the code, and open it", In(Pane::Class), ["s", "ctrl+s"], Footer("Save a copy", 98);
    NextPart => "class_next_part", "Go to the next part: code, problems, output, picture", In(Pane::Class), ["tab", "f6", "alt+o"], Footer("Pane", 97);
    ZoomPart => "class_zoom", "Zoom this part, or back", In(Pane::Class), ["z", "alt+z"], Footer("Zoom", 87);
    Leave => "class_leave", "Stop watching", In(Pane::Class), ["q"], Footer("Leave", 96);
}

/// Counts connections, so that the end of an old one is not taken for the end of the new.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attempt(u32);

#[derive(Debug)]
pub enum Event {
    Named(String),
    Received(Attempt, Vec<Part>),
    Lost(Attempt, String),
    Retry,
    GrammarLoaded(Box<Grammar>),
    PartClicked(Pane),
    /// This command needs a file of the student's own.
    CopyWanted(app::Command),
    CopySaved(Result<PathBuf, String>),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Connect(Attempt, String),
    Disconnect,
    LoadGrammar(Language),
    /// `name` is the instructor's, and only a suggestion.
    SaveCopy {
        folder: PathBuf,
        name: String,
        text: String,
    },
}

#[derive(strum::Display)]
pub enum Trouble {
    #[strum(to_string = "sharing is paused")]
    Paused,
    #[strum(to_string = "{0}")]
    Lost(String),
}

pub struct Class {
    pub instructor: String,
    /// Why nothing is arriving, if it is not.
    pub trouble: Option<Trouble>,
    pub mirror: Mirror,
}

#[derive(Default)]
pub struct Follow {
    pub class: Option<Class>,
    attempt: Attempt,
    grammars: Grammars,
    copying: copy::Copying,
}

impl Feature for Follow {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match (command, &mut self.class) {
            (Command::Join, class) => {
                let last = class.as_ref().map_or("", |class| &class.instructor);
                let accept = |name: &str| Ok(Event::Named(name.trim().to_owned()));
                cx.ask(
                    Prompt::new("The instructor's user name", accept)
                        .with_field(Field::suggesting(last)),
                );
            }
            (Command::Return, _) => cx.layout.focus(Pane::Class),
            (Command::Leave, _) => {
                self.class = None;
                cx.effect(Effect::Disconnect);
                cx.layout.hide(Pane::Class);
            }
            (Command::SaveCopy, Some(class)) => self.copying.take(&class.mirror, None, cx),
            (Command::SnapBack, Some(class)) => class.mirror.snap_back(),
            (Command::NextPart, Some(class)) => class.mirror.layout.cycle(1),
            (Command::ZoomPart, Some(class)) => class.mirror.layout.toggle_zoom(),
            (_, None) => {}
        }
        self.catch_up(cx);
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match (command, &self.class) {
            (Command::Join, _) => true,
            (_, None) => false,
            (Command::Return, _) => workspace.layout.focused() != Pane::Class,
            (Command::SnapBack, Some(class)) => !class.mirror.is_following(),
            (Command::SaveCopy, Some(class)) => !class.mirror.name.is_empty(),
            (Command::NextPart | Command::ZoomPart | Command::Leave, _) => true,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match (event, &mut self.class) {
            (Event::Named(instructor), _) => self.join(instructor, cx),
            (Event::GrammarLoaded(grammar), _) => self.grammars.loaded(grammar),
            (Event::CopySaved(Ok(path)), _) => self.copying.open("Saved your copy as", path, cx),
            (Event::CopyWanted(command), Some(class)) => {
                self.copying.take(&class.mirror, Some(command), cx)
            }
            (Event::CopySaved(Err(why)), _) => cx.error(why),
            (Event::Received(attempt, parts), Some(class)) if attempt == self.attempt => {
                class.receive(parts, cx)
            }
            (Event::Lost(attempt, why), Some(class)) if attempt == self.attempt => {
                class.trouble = Some(Trouble::Lost(why));
                cx.after(RETRY, RETRY_AFTER, Event::Retry);
            }
            (Event::Retry, _) if cx.attached => self.connect(cx),
            (Event::PartClicked(pane), Some(class)) => class.mirror.layout.focus(pane),
            _ => {}
        }
        self.catch_up(cx);
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        if let Some(class) = &mut self.class {
            class.mirror.input(input);
        }
        self.catch_up(cx);
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Intended(Intent::Watch(instructor)) => self.join(instructor.clone(), cx),
            // Nobody is there to see it, so the instructor should not count it.
            Signal::Detached if self.class.is_some() => cx.effect(Effect::Disconnect),
            Signal::Attached(_) => self.connect(cx),
            Signal::Activated => self.copying.resume(cx),
            Signal::LayoutChanged => {
                self.catch_up(cx);
                self.copying.resume(cx);
            }
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let is_shown = workspace.layout.focused() == Pane::Class;
        let class = self.class.as_ref().filter(|_| is_shown);
        class.map(Class::status).unwrap_or_default()
    }
}

impl Class {
    fn receive(&mut self, parts: Vec<Part>, cx: &mut Context) {
        let caption = self.mirror.stage.caption.clone();
        for part in parts {
            if part == Part::Paused {
                self.trouble = Some(Trouble::Paused);
            } else if self.trouble.take().is_some() {
                // After a break this is another sharing, and nothing of the last one holds.
                self.mirror = Mirror::default();
            }
            self.mirror.take(part);
        }
        // A notice stays until a key, which a student may never press, and covers the caption.
        if self.mirror.stage.caption != caption && cx.layout.focused() == Pane::Class {
            cx.notices.clear();
        }
    }

    fn status(&self) -> Vec<StatusItem> {
        let Self {
            instructor, mirror, ..
        } = self;
        let (state, role) = match self.trouble {
            Some(Trouble::Paused) => (format!("‖ {instructor} is away: paused"), Role::Warning),
            Some(Trouble::Lost(_)) => (format!("○ waiting for {instructor}"), Role::Warning),
            None if mirror.is_following() => (format!("◉ {instructor}"), Role::Success),
            None => ("‖ not following".to_owned(), Role::Warning),
        };
        let mut items = vec![
            StatusItem::new(state, role, u8::MAX),
            StatusItem::new(&mirror.name, Role::Strong, 91),
        ];
        if mirror.layout.is_zoomed() {
            items.push(StatusItem::new("zoomed", Role::Accent, 92));
        }
        items
    }
}

impl Follow {
    fn join(&mut self, instructor: String, cx: &mut Context) {
        self.class = Some(Class {
            instructor,
            trouble: None,
            mirror: Mirror::default(),
        });

        self.connect(cx);
        cx.layout.focus(Pane::Class);
        self.catch_up(cx);
    }

    fn connect(&mut self, cx: &mut Context) {
        if let Some(class) = &self.class {
            self.attempt.0 += 1;
            cx.effect(Effect::Connect(self.attempt, class.instructor.clone()));
        }
    }

    fn catch_up(&mut self, cx: &mut Context) {
        if let Some(class) = &mut self.class {
            let language = class.mirror.language();
            if self.grammars.want(language) {
                cx.effect(Effect::LoadGrammar(language));
            }
            class.mirror.catch_up(cx, &self.grammars);
        }
    }
}
