//! Presenting: the projector layout, the spotlight, the keys pressed, and prepared demos.

mod steps;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use steps::Progress;

use super::commands::{Listing, commands};
use super::dialog::{Item, Picker};
use super::layout::Arrangement;
use super::{Context, Feature, Intent, Key, Signal, Timer, Workspace};
use crate::app;
use crate::demo::{BUILT_IN, Demo};

const FADE: Timer = Timer("keys pressed");
const FADE_AFTER: Duration = Duration::from_millis(2500);

commands! {
    Toggle => "present", "Present: the projector layout, on or off", Global, ["f10", "alt+v"], Palette;
    StartDemo => "start_demo", "Start a demo", Global, [], Palette;
    NextStep => "next_step", "Demo: next step", Global, ["alt+pagedown", "alt+'"], Footer("Next", 99);
    PreviousStep => "previous_step", "Demo: previous step", Global, ["alt+pageup", "alt+;"], Footer("Back", 88);
    EndDemo => "end_demo", "Demo: end it", Global, [], Palette;
}

#[derive(Debug)]
pub enum Event {
    DemosListed(Vec<PathBuf>),
    DemoChosen(PathBuf),
    /// A built-in demo's first folder no longer matches it, so it was copied to the second.
    CopiedAgain(PathBuf, PathBuf),
    DemoRead(Result<Demo, String>),
    /// Puts the cursor on this line.
    PictureFocus(usize),
    /// The step's code is in view, and its pane may follow.
    Aimed,
    Faded,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    ListDemos(PathBuf),
    ReadDemo {
        wanted: PathBuf,
        folder: PathBuf,
        unsaved: Vec<PathBuf>,
    },
}

/// The key last pressed, what it did, and how many times in a row.
pub struct Pressed {
    pub key: Key,
    pub meaning: &'static str,
    pub times: u32,
}

#[derive(Default)]
pub struct Present {
    pub pressed: Option<Pressed>,
    demo: Option<Progress>,
}

impl Feature for Present {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match (command, &mut self.demo) {
            (Command::Toggle, _) if cx.presenting => self.arrange(Arrangement::Desk, cx),
            (Command::Toggle, _) => self.arrange(Arrangement::Projector, cx),
            (Command::StartDemo, _) => {
                let folder = cx.folder.clone();
                cx.effect(Effect::ListDemos(folder));
            }
            (Command::NextStep, Some(demo)) => demo.step(1, cx),
            (Command::PreviousStep, Some(demo)) => demo.step(-1, cx),
            (Command::EndDemo, _) => {
                (self.demo, cx.in_demo) = (None, false);
                self.arrange(Arrangement::Desk, cx);
            }
            (_, None) => {}
        }
        cx.layout.set_caption(&self.caption().unwrap_or_default());
    }

    fn enabled(&self, command: Command, _workspace: &Workspace) -> bool {
        matches!(command, Command::Toggle | Command::StartDemo) || self.demo.is_some()
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::DemosListed(files) => {
                let own = files
                    .into_iter()
                    .map(|file| Item::new(file.display().to_string(), "", Event::DemoChosen(file)));
                let built_in = BUILT_IN.iter().map(|demo| {
                    Item::new(demo.name, demo.summary, Event::DemoChosen(demo.name.into()))
                });
                cx.ask_as_requested(Picker::new("Start a demo", own.chain(built_in).collect()));
            }
            Event::DemoChosen(wanted) => {
                let folder = cx.folder.clone();
                let changed = cx.buffers.iter().filter(|it| it.document.is_modified());
                let unsaved = changed.filter_map(|it| it.path.clone()).collect();
                cx.effect(Effect::ReadDemo {
                    wanted,
                    folder,
                    unsaved,
                });
            }
            Event::CopiedAgain(changed, fresh) => {
                let [changed, fresh] = [&changed, &fresh].map(|it| cx.shorten(it).display());
                cx.inform(format!(
                    "This is a fresh copy, in {fresh}/, since {changed}/ differs from the built-in \
                     demo. `warpdeck demo {changed}` presents that one."
                ));
            }
            Event::DemoRead(Ok(demo)) => {
                self.arrange(Arrangement::Projector, cx);
                cx.in_demo = true;
                self.demo = Some(Progress::start(demo, cx));
                cx.layout.set_caption(&self.caption().unwrap_or_default());
            }
            Event::DemoRead(Err(why)) => cx.error(why),
            Event::PictureFocus(line) => steps::aim(line, cx),
            Event::Aimed => self.demo.iter().for_each(|demo| demo.show_view(cx)),
            Event::Faded => self.pressed = None,
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Intended(Intent::Demo(file)) => cx.send(Event::DemoChosen(file.into())),
            Signal::Activated => self.demo.iter_mut().for_each(|demo| demo.arrive(cx)),
            Signal::Pressed(key, command) if cx.presenting => self.note_key(*key, *command, cx),
            _ => {}
        }
    }
}

impl Present {
    pub fn caption(&self) -> Option<String> {
        self.demo.as_ref().map(Progress::caption)
    }

    /// The lines to light up: those selected, or else the demo's, or the cursor's once it leaves them.
    pub fn spotlight(&self, workspace: &Workspace) -> Option<RangeInclusive<usize>> {
        let buffer = workspace.buffers.active()?;
        let selected = buffer.selection().range();
        if workspace.presenting && !selected.is_empty() {
            return Some(
                buffer.document.position(selected.start).line
                    ..=buffer.document.position(selected.end - 1).line,
            );
        }
        let lines = self.demo.as_ref()?.lines_in(buffer)?;
        let cursor = buffer.cursor().line;
        Some(if lines.contains(&cursor) {
            lines
        } else {
            cursor..=cursor
        })
    }

    fn arrange(&mut self, arrangement: Arrangement, cx: &mut Context) {
        cx.presenting = arrangement == Arrangement::Projector;
        cx.layout.arrange(arrangement);
        self.pressed = None;
        // The theme depends on it.
        cx.signal(Signal::SettingsChanged);
    }

    fn note_key(&mut self, key: Key, command: app::Command, cx: &mut Context) {
        let meaning = match command.spec().listing {
            Listing::Footer(label, _) => label,
            Listing::Palette => command
                .spec()
                .title
                .split([':', ','])
                .next()
                .unwrap_or_default(),
            Listing::KeysOnly => "",
        };
        let times = self
            .pressed
            .as_ref()
            .filter(|last| last.key == key)
            .map_or(1, |last| last.times + 1);
        self.pressed = Some(Pressed {
            key,
            meaning,
            times,
        });
        cx.after(FADE, FADE_AFTER, Event::Faded);
    }
}
