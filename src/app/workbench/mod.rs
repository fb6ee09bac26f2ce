//! The frame around the panes: focus, zoom, the palette, the help, themes and settings.

mod links;
mod lists;
mod preferences;

use std::path::PathBuf;

pub(super) use lists::{help, palette};

use super::commands::{Keyboard, commands};
use super::dialog::{Choice, Dialog, Item, Picker};
use super::layout::Resize;
use super::workspace::Attention;
use super::{Context, Feature, Intent, Location, Pane, Signal, StatusItem, Workspace};
use crate::app;
use crate::settings::{Change, Loaded, Withheld};
use crate::theme::{ColourDepth, Role, Theme};

commands! {
    Leader => "leader", "Menu: every action by a letter", Global, ["ctrl+\\"], Footer("Menu", 96);
    Palette => "palette", "Find a command", Global, ["ctrl+p"], Footer("Commands", 50);
    Help => "help", "Help: every key", Global, ["f1", "alt+h"], Footer("Help", 90);
    Answer => "answer", "Answer the question in the footer", Global, ["alt+?"], Footer("Answer", 254);
    NextPane => "next_pane", "Go to the next pane", Global, ["f6", "alt+o"], Footer("Pane", 35);
    PreviousPane => "previous_pane", "Go to the previous pane", Global, ["shift+f6", "alt+shift+o"], Palette;
    BackToEditor => "back_to_editor", "Go back to the editor", Global, ["esc"], Footer("Editor", 45);
    ShowEditor => "show_editor", "Show the editor", Global, ["alt+1"], Palette;
    RemoveEditor => "no_editor", "Hide the editor, and follow saves made in another", Global, [], Palette;
    ShowProblems => "show_problems", "Show Problems", Global, ["alt+2"], Palette;
    ShowOutput => "show_output", "Show Output", Global, ["alt+3"], Palette;
    ShowGrid => "show_grid", "Show Grid: the launch's threads", Global, ["alt+4"], Palette;
    ShowGpus => "show_gpus", "Show GPUs", Global, ["alt+5"], Palette;
    Zoom => "zoom", "Zoom this pane to the whole screen, or back", Global, ["alt+z"], Footer("Zoom", 25);
    InFull => "read_in_full", "Read in full what is cut short on screen", Global, [], Footer("In full", 66);
    OpenLink => "open_link", "Open a file:line that the shell or the program printed", Global, [], Palette;
    Hide => "hide_pane", "Hide this pane", Global, ["alt+w"], Palette;
    Grow => "grow_pane", "Make this pane larger", Global, ["alt+="], Palette;
    Shrink => "shrink_pane", "Make this pane smaller", Global, ["alt+-"], Palette;
    ChooseTheme => "choose_theme", "Choose a theme", Global, [], Palette;
    EditSettings => "edit_settings", "Open the settings", Global, [], Palette;
    Redraw => "redraw", "Redraw the screen", Global, ["ctrl+l"], Palette;
    Suspend => "suspend", "Suspend to the shell (fg returns)", Global, [], Palette;
    Detach => "detach", "Detach: leave everything running", Global, ["alt+q"], Palette;
}

#[derive(Debug)]
pub enum Event {
    Focus(Pane),
    FirstStart,
    PreviewEnded,
    SettingsLoaded(Box<Loaded>),
    SettingsFileReady(PathBuf),
    Trusted(Withheld),
    ThemesListed(Vec<String>),
    ThemeChosen(String),
    ThemeLoaded(Box<Theme>),
    Failed(String),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Reads the settings for this project folder.
    LoadSettings(PathBuf),
    /// Writes to a settings file, then reads the settings for this project folder again.
    ChangeSettings(PathBuf, Change),
    PrepareSettingsFile,
    /// Records that warpdeck has been started, and says if it never was before.
    NoteStart,
    /// Accepts them, then reads the settings for this project folder again.
    Trust(PathBuf, Withheld),
    ListThemes,
    LoadTheme(String, ColourDepth),
}

#[derive(Default)]
pub struct Workbench {
    preferences: preferences::Preferences,
    pub is_first_start: bool,
}

impl Feature for Workbench {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        let focused = cx.layout.focused();
        match command {
            // The router opens these, since only the router sees every feature.
            Command::Leader | Command::Palette | Command::Help => {}
            Command::Answer => cx.open_pending_dialog(),
            Command::NextPane => cx.layout.cycle(1),
            Command::PreviousPane => cx.layout.cycle(-1),
            Command::BackToEditor | Command::ShowEditor => {
                cx.layout.offer(Pane::Editor);
                cx.layout.focus(Pane::Editor);
            }
            Command::RemoveEditor => cx.layout.remove_editor(),
            Command::ShowProblems => cx.layout.focus(Pane::Problems),
            Command::ShowOutput => cx.layout.focus(Pane::Output),
            Command::ShowGrid => cx.layout.focus(Pane::Grid),
            Command::ShowGpus => cx.layout.focus(Pane::Gpus),
            Command::Zoom => cx.layout.toggle_zoom(),
            Command::InFull => cx.ask(Dialog::InFull(Choice::new("In full"))),
            Command::OpenLink => links::ask_for(cx),
            Command::Hide => cx.layout.hide(focused),
            Command::Grow => cx.layout.resize_focused(Resize::Grow),
            Command::Shrink => cx.layout.resize_focused(Resize::Shrink),
            Command::ChooseTheme => cx.effect(Effect::ListThemes),
            Command::EditSettings => cx.effect(Effect::PrepareSettingsFile),
            Command::Redraw => cx.effect(app::Effect::Redraw),
            Command::Suspend => cx.effect(app::Effect::Suspend),
            Command::Detach => cx.effect(app::Effect::Detach),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let layout = &workspace.layout;
        match command {
            // In a class, Esc is pressed to dismiss a message.
            Command::BackToEditor => {
                layout.has_editor() && !matches!(layout.focused(), Pane::Editor | Pane::Class)
            }
            Command::Answer => workspace.pending_dialogs.first().is_some(),
            Command::RemoveEditor => layout.has_editor(),
            _ => true,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Focus(pane) => cx.layout.focus(pane),
            Event::FirstStart => self.is_first_start = true,
            Event::PreviewEnded if cx.pending_dialogs.previewed().is_some() => {
                cx.open_pending_dialog()
            }
            Event::PreviewEnded => {}
            Event::SettingsLoaded(loaded) => self.preferences.apply(*loaded, cx),
            Event::SettingsFileReady(path) => cx.signal(Signal::Open(Location {
                path,
                position: None,
            })),
            Event::Trusted(withheld) => {
                let folder = cx.folder.clone();
                cx.effect(Effect::Trust(folder, withheld));
            }
            Event::ThemesListed(names) => {
                let item = |name: String| Item::new(name.clone(), "", Event::ThemeChosen(name));
                let title = match cx.presenting {
                    true => "The projector's theme",
                    false => "Theme",
                };
                cx.ask_as_requested(Picker::new(title, names.into_iter().map(item).collect()));
            }
            Event::ThemeChosen(name) => preferences::choose_theme(name, cx),
            Event::ThemeLoaded(theme) => {
                cx.theme = *theme;
                self.preferences.awaits_theme = false;
            }
            Event::Failed(why) => cx.error(why),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        self.preferences.signal(signal, cx);
        match signal {
            Signal::Attached(_) => {
                cx.attention = Attention::Waiting;
                cx.keymap.keyboard = Keyboard::of(&cx.login.environment);
                cx.effect(Effect::NoteStart);
            }
            Signal::Detached => {
                cx.pending_dialogs.end_preview();
                cx.attention = Attention::Elsewhere;
            }
            Signal::LinksFound(found) => links::offer(found, cx),
            Signal::Intended(Intent::NoEditor) => cx.layout.remove_editor(),
            _ => {}
        }
    }

    fn is_settling(&self) -> bool {
        self.preferences.awaits_theme
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let zoomed = workspace
            .layout
            .is_zoomed()
            .then(|| StatusItem::new("zoomed", Role::Accent, 70));
        let pending = &workspace.pending_dialogs;
        let listed = pending.first().filter(|_| pending.previewed().is_none());
        let question = listed
            .map(|dialog| StatusItem::new(format!("▲ {}", dialog.title()), Role::Warning, 253));
        zoomed.into_iter().chain(question).collect()
    }
}
