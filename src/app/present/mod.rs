//! Presenting: the projector layout, the spotlight, the keys pressed, and prepared demos.

mod recording;
mod sources;
mod steps;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use steps::Progress;

use super::commands::{Listing, commands};
use super::dialog::{Field, Item, Picker, Prompt};
use super::layout::Arrangement;
use super::traced::Traced;
use super::{Context, Feature, Intent, Key, Signal, StatusItem, Timer, Workspace};
use crate::app;
use crate::demo::{Added, Addition, BUILT_IN, Demo, Step};
use crate::host::Environment;
use crate::theme::Role;

const FADE: Timer = Timer("keys pressed");
const FADE_AFTER: Duration = Duration::from_millis(2500);

commands! {
    Toggle => "present", "Present: the projector layout, on or off", Global, ["f10", "alt+v"], Palette;
    StartDemo => "start_demo", "Start a demo", Global, [], Palette;
    NextStep => "next_step", "Demo: next step", Global, ["alt+pagedown", "alt+'"], Footer("Next", 99);
    PreviousStep => "previous_step", "Demo: previous step", Global, ["alt+pageup", "alt+;"], Footer("Back", 88);
    GoToStep => "go_to_step", "Demo: go to a step", Global, [], Palette;
    AddStep => "add_step", "Add this screen as a step of a demo", Global, [], Palette;
    Export => "export_demo", "Demo: export it as a web page", Global, [], Palette;
    EndDemo => "end_demo", "Demo: end it", Global, [], Palette;
}

#[derive(Debug)]
pub enum Event {
    DemosListed(Vec<PathBuf>),
    DemoChosen(PathBuf),
    /// A built-in demo's first folder no longer matches it, so it was copied to the second.
    CopiedAgain(PathBuf, PathBuf),
    DemoRead(Result<Demo, String>),
    /// Its file has been saved in the editor.
    DemoReread(Result<Demo, String>),
    StepPicked(usize),
    /// The step's code is in view, and its pane may follow.
    Placed,
    /// A run or a trace has brought up its own pane.
    Displaced,
    StepChosen(Box<Addition>),
    /// The source's file is no longer what the steps so far were made for.
    SourceChanged(Box<Addition>),
    StepAdded(Result<Added, String>),
    PageChosen(PathBuf),
    Exported(PathBuf, Result<(), String>),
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
    RereadDemo(PathBuf),
    AddStep(Box<Addition>),
    Export {
        demo: PathBuf,
        page: PathBuf,
        environment: Environment,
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
    traced: Traced,
    is_exporting: bool,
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
            (Command::NextStep, Some(demo)) => demo.go_to(demo.at + 1, cx),
            (Command::PreviousStep, Some(demo)) => demo.go_to(demo.at.saturating_sub(1), cx),
            (Command::GoToStep, Some(demo)) => cx.ask(step_picker(demo)),
            (Command::AddStep, _) => recording::describe(cx),
            (Command::Export, Some(demo)) => {
                let prompt = page_prompt(&demo.demo, cx);
                cx.ask(prompt);
            }
            (Command::EndDemo, _) => {
                self.end(cx);
                self.arrange(Arrangement::Desk, cx);
            }
            (_, None) => {}
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Toggle | Command::StartDemo => true,
            Command::AddStep => workspace.buffers.active().is_some(),
            Command::Export => self.demo.is_some() && !self.is_exporting,
            _ => self.demo.is_some(),
        }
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
                let changed = cx.buffers.iter().filter(|it| it.has_unsaved_edits());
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
                self.end(cx);
                self.start(demo, cx).go_to(0, cx);
            }
            Event::DemoReread(Ok(demo)) => {
                if let Some(progress) = self.demo.as_mut().filter(|it| it.demo.file == demo.file) {
                    progress.at = progress.at.min(demo.steps.len() - 1);
                    progress.demo = demo;
                    cx.layout.set_caption(&progress.caption());
                }
            }
            Event::DemoRead(Err(why)) | Event::DemoReread(Err(why)) => cx.error(why),
            Event::StepPicked(at) => self.demo.iter_mut().for_each(|demo| demo.go_to(at, cx)),
            Event::Placed => (self.demo.iter_mut()).for_each(|demo| demo.placed(&self.traced, cx)),
            Event::Displaced => self.demo.iter().for_each(|demo| demo.restore_panes(cx)),
            Event::StepChosen(addition) => recording::write(addition, cx),
            Event::SourceChanged(addition) => recording::ask_about_change(*addition, cx),
            Event::StepAdded(Ok(added)) => self.step_added(added, cx),
            Event::StepAdded(Err(why)) => cx.error(format!("No step was added: {why}")),
            Event::PageChosen(page) => self.export(cx.folder.join(page), cx),
            Event::Exported(page, result) => {
                self.is_exporting = false;
                let name = cx.shorten(&page).display().to_string();
                match result {
                    Ok(()) => cx.inform(format!("Exported the demo to {name}.")),
                    Err(why) => cx.error(format!("Cannot export to {name}: {why}")),
                }
            }
            Event::Faded => self.pressed = None,
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Intended(Intent::Demo(file)) => cx.send(Event::DemoChosen(file.into())),
            Signal::Traced(traced) => self.traced = traced.clone(),
            Signal::ScreenDescribed(screen) => {
                let lit = self.lit(cx, true);
                recording::ask((**screen).clone(), lit, self.demo.as_ref(), cx)
            }
            Signal::Saved(id) => {
                let saved = cx.buffers.get(*id).and_then(|it| it.path.clone());
                let is_ours = |it: &PathBuf| self.demo.iter().any(|own| own.demo.file == *it);
                if let Some(file) = saved.filter(is_ours) {
                    cx.effect(Effect::RereadDemo(file));
                }
            }
            Signal::Pressed(key, command) if cx.presenting => self.note_key(*key, *command, cx),
            _ => {}
        }
        if let Some(demo) = &mut self.demo {
            demo.signal(signal, cx);
        }
    }

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        let item = || StatusItem::new("exporting…", Role::Accent, 95);
        self.is_exporting.then(item).into_iter().collect()
    }

    fn is_busy(&self) -> bool {
        self.is_exporting
    }
}

impl Present {
    /// Whether a step waits for its files, its run or its trace.
    pub fn is_stepping(&self) -> bool {
        self.demo.as_ref().is_some_and(|demo| !demo.is_ready())
    }

    fn start(&mut self, demo: Demo, cx: &mut Context) -> &mut Progress {
        self.arrange(Arrangement::Projector, cx);
        cx.in_demo = true;
        steps::forget_results(cx);
        self.demo.insert(Progress::new(demo, cx))
    }

    fn end(&mut self, cx: &mut Context) {
        if let Some(demo) = self.demo.take() {
            demo.end(cx);
        }
        cx.in_demo = false;
        cx.layout.set_caption("");
    }

    /// The new step is shown as the class will see it.
    fn step_added(&mut self, added: Added, cx: &mut Context) {
        let progress = match &mut self.demo {
            Some(progress) => progress,
            None => self.start(added.demo.clone(), cx),
        };
        recording::settle_source(&added, progress, cx);
        let (number, name) = (added.at + 1, cx.shorten(&added.demo.file).display());
        let edit = match added.demo.steps[added.at].edits.is_empty() {
            true => "",
            false => ", with your edit",
        };
        let message = format!("Added step {number} to {name}{edit}.");
        cx.inform(message);
        progress.demo = added.demo;
        progress.go_to(added.at, cx);
    }

    fn export(&mut self, page: PathBuf, cx: &mut Context) {
        if let Some(Progress { demo, .. }) = &self.demo {
            let (demo, environment) = (demo.file.clone(), cx.login.environment.clone());
            self.is_exporting = true;
            cx.effect(Effect::Export {
                demo,
                page,
                environment,
            });
        }
    }

    pub fn caption(&self) -> Option<String> {
        self.demo.as_ref().map(Progress::caption)
    }

    /// The lines to light up: those selected, or else the demo's, or the cursor's once it leaves them.
    pub fn spotlight(&self, workspace: &Workspace) -> Option<RangeInclusive<usize>> {
        self.lit(workspace, workspace.presenting)
    }

    fn lit(&self, workspace: &Workspace, by_selection: bool) -> Option<RangeInclusive<usize>> {
        let buffer = workspace.buffers.active()?;
        let selected = buffer.selection().range();
        if by_selection && !selected.is_empty() {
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
        // These turn the page, and the key would cover a corner of each new one.
        if [Command::NextStep, Command::PreviousStep]
            .map(Into::into)
            .contains(&command)
        {
            return self.pressed = None;
        }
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

fn step_picker(progress: &Progress) -> Picker {
    let item = |(at, step): (usize, &Step)| {
        let view = step.screen.view.map(|it| it.to_string());
        let label = format!("{} {}", at + 1, step.caption);
        Item::new(label, view.unwrap_or_default(), Event::StepPicked(at))
    };
    let items = progress.demo.steps.iter().enumerate().map(item);
    let mut picker = Picker::new("Go to step", items.collect());
    picker.selected = progress.at;
    picker
}

fn page_prompt(demo: &Demo, workspace: &Workspace) -> Prompt {
    let accept = |text: &str| match text.trim() {
        "" => Err("Type a file's name.".to_owned()),
        name => Ok(Event::PageChosen(name.into())),
    };
    let page = demo.file.with_extension("html");
    Prompt::new("Export the demo to", accept)
        .with_field(Field::suggesting(
            &workspace.shorten(&page).to_string_lossy(),
        ))
        .with_hint("One web page with every step's screen, from the files as they are saved.")
}
