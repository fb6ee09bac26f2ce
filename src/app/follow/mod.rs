//! The student's side of a class: the instructor's scene, laid out for this terminal.

mod mirror;

use std::path::PathBuf;
use std::time::Duration;

pub use mirror::Mirror;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::scene::Part;
use super::{
    Context, Feature, Intent, Location, Pane, PaneInput, Signal, StatusItem, Timer, Workspace,
};
use crate::text::Grammar;
use crate::theme::Role;

const RETRY: Timer = Timer("rejoin the class");
const RETRY_AFTER: Duration = Duration::from_secs(3);

commands! {
    Join => "watch", "Watch an instructor", Global, [], Palette;
    Return => "back_to_class", "Go back to the class", Global, ["alt+0"], Footer("Class", 84);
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
    CopySaved(Result<PathBuf, String>),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Connect(Attempt, String),
    Disconnect,
    LoadGrammar,
    /// `name` is the instructor's, and only a suggestion.
    SaveCopy {
        folder: PathBuf,
        name: String,
        text: String,
    },
}

pub struct Class {
    pub instructor: String,
    /// Why nothing is arriving, if it is not.
    pub trouble: Option<String>,
    pub mirror: Mirror,
}

#[derive(Default)]
pub struct Follow {
    pub class: Option<Class>,
    attempt: Attempt,
    grammar: Option<Box<Grammar>>,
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
            (Command::SaveCopy, Some(Class { mirror, .. })) => {
                let (folder, text) = (cx.folder.clone(), mirror.document.text().to_string());
                cx.effect(Effect::SaveCopy {
                    folder,
                    name: mirror.name.clone(),
                    text,
                });
            }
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
            (Event::GrammarLoaded(grammar), _) => self.grammar = Some(grammar),
            (Event::CopySaved(Ok(path)), _) => {
                let (name, back) = (
                    cx.shorten(&path).display().to_string(),
                    cx.keymap.hint(Command::Return),
                );
                cx.inform(format!(
                    "Saved your copy as {name}. {back} goes back to the class."
                ));
                cx.signal(Signal::Open(Location {
                    path,
                    position: None,
                }));
            }
            (Event::CopySaved(Err(why)), _) => cx.error(why),
            (Event::Received(attempt, parts), Some(class)) if attempt == self.attempt => {
                class.trouble = None;
                parts.into_iter().for_each(|part| class.mirror.take(part));
            }
            (Event::Lost(attempt, why), Some(class)) if attempt == self.attempt => {
                class.trouble = Some(why);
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
            Signal::LayoutChanged => self.catch_up(cx),
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let shown = self
            .class
            .iter()
            .filter(|_| workspace.layout.focused() == Pane::Class);
        let items = shown.flat_map(
            |Class {
                 instructor,
                 trouble,
                 mirror,
             }| {
                let state = match trouble {
                    Some(_) => StatusItem::new(
                        format!("○ waiting for {instructor}"),
                        Role::Warning,
                        u8::MAX,
                    ),
                    None if mirror.is_following() => {
                        StatusItem::new(format!("◉ {instructor}"), Role::Success, u8::MAX)
                    }
                    None => StatusItem::new(
                        format!("‖ {instructor}, looking away"),
                        Role::Warning,
                        u8::MAX,
                    ),
                };
                [state, StatusItem::new(&mirror.name, Role::Strong, 91)]
            },
        );
        items.collect()
    }
}

impl Follow {
    fn join(&mut self, instructor: String, cx: &mut Context) {
        self.class = Some(Class {
            instructor,
            trouble: None,
            mirror: Mirror::default(),
        });
        if self.grammar.is_none() {
            cx.effect(Effect::LoadGrammar);
        }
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

    fn catch_up(&mut self, workspace: &Workspace) {
        if let Some(class) = &mut self.class {
            class.mirror.catch_up(workspace, self.grammar.as_deref());
        }
    }
}
