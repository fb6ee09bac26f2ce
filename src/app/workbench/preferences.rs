//! Keeps the settings, the key map and the theme in step with their files.

use super::{Effect, Event};
use crate::app::dialog::Choice;
use crate::app::{Context, Signal, Workspace};
use crate::settings::{Change, Layer, Loaded, MissingTheme, Withheld};
use crate::theme::{ColourDepth, Role};

#[derive(Default)]
pub(super) struct Preferences {
    /// The theme last asked for.
    theme: Option<(String, ColourDepth)>,
    /// The settings that have been asked about, so that "no" is taken for an answer.
    asked: Vec<Withheld>,
    missing_themes: Vec<MissingTheme>,
    pub awaits_theme: bool,
}

impl Preferences {
    pub(super) fn apply(&mut self, loaded: Loaded, cx: &mut Context) {
        let key_problems = cx.keymap.customise(&loaded.keys);
        (cx.settings, self.missing_themes) = (loaded.settings, loaded.missing_themes);
        for problem in loaded.problems.iter().chain(&key_problems) {
            cx.warn(problem.to_string());
        }
        for withheld in loaded.withheld {
            if !self.asked.contains(&withheld) {
                let question = trust_question(&withheld, cx);
                cx.ask(question);
                self.asked.push(withheld);
            }
        }
        cx.signal(Signal::SettingsChanged);
    }

    pub(super) fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Attached(_) | Signal::SettingsChanged => self.load_theme(cx),
            Signal::Saved(id) => {
                let path = cx
                    .buffers
                    .get(*id)
                    .and_then(|buffer| buffer.path.as_deref());
                if path.is_some_and(crate::settings::is_settings_file) {
                    let folder = cx.folder.clone();
                    cx.effect(Effect::LoadSettings(folder));
                }
            }
            Signal::ChangeSettings(change) => {
                let folder = cx.folder.clone();
                cx.effect(Effect::ChangeSettings(folder, change.clone()));
            }
            _ => {}
        }
    }

    fn load_theme(&mut self, cx: &mut Context) {
        let wanted = (theme_setting(cx).1.clone(), colours(cx));
        if self.theme.replace(wanted.clone()).as_ref() == Some(&wanted) {
            return;
        }
        let (name, depth) = wanted;
        let takes_themes = matches!(depth, ColourDepth::Palette | ColourDepth::True);
        match self.missing_themes.iter().rfind(|it| it.name == name) {
            Some(MissingTheme { problem, .. }) if takes_themes => {
                cx.warn(format!("{} ({})", problem.message, problem.place))
            }
            _ => {
                self.awaits_theme = true;
                cx.effect(Effect::LoadTheme(name, depth));
            }
        }
    }
}

/// The key and the value of the setting that names the theme in use.
fn theme_setting(workspace: &mut Workspace) -> (&'static str, &mut String) {
    let ui = &mut workspace.settings.ui;
    match workspace.presenting {
        true => ("projector_theme", &mut ui.projector_theme),
        false => ("theme", &mut ui.theme),
    }
}

fn colours(workspace: &Workspace) -> ColourDepth {
    workspace
        .settings
        .ui
        .colours
        .unwrap_or(workspace.login.colours)
}

pub(super) fn choose_theme(name: String, cx: &mut Context) {
    if matches!(colours(cx), ColourDepth::None | ColourDepth::Sixteen) {
        cx.inform(
            "Themes need 256 colours. If this terminal has them, set colours = \"256\" under [ui].",
        );
    }
    let (key, value) = theme_setting(cx);
    value.clone_from(&name);
    cx.signal(Signal::SettingsChanged);
    cx.signal(Signal::ChangeSettings(
        Change::new(Layer::User, "ui").set(key, name),
    ));
}

fn trust_question(withheld: &Withheld, workspace: &Workspace) -> Choice {
    let file = workspace.shorten(&withheld.file).display();
    let question = Choice::new(format!("Use the settings in {file}?"))
        .text("These settings can run commands as you. They are ignored until you accept them.");
    let warn = |question: Choice, why| {
        question.styled(
            Role::Warning,
            format!("Someone else may have written them: {why}."),
        )
    };
    let question = withheld.exposure.iter().fold(question, warn).text("");
    let question = withheld.text.lines().fold(question, |question, line| {
        question.styled(Role::Accent, line)
    });
    question
        .answer('y', "Use them", Event::Trusted(withheld.clone()))
        .dismiss('n', "Ignore them")
}
