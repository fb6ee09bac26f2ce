//! Settings: the site's file, then the user's, then the project's, each over the one before.

mod change;
mod file;
mod ownership;
mod sections;
mod trust;

use std::fmt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use change::{Change, prepare_user_file};
pub use ownership::Exposure;
pub use sections::{Glyphs, OutputSettings, SessionSettings, Settings, UiSettings};
pub use trust::{Trust, Withheld};

use crate::folders::Folders;
use crate::host::Environment;
use crate::run::{RunContext, StartIn};
use crate::theme;
use ownership::Keepers;

pub const PROJECT_FILE: &str = "warpdeck.toml";
const USER_FILE: &str = "settings.toml";
const SITE_FILE: &str = "/etc/warpdeck.toml";
/// Names the site's file where an administrator has no root, as in a course's module file.
const SITE_VARIABLE: &str = "WARPDECK_SITE";
const FORMAT_VERSION: i64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Site,
    User,
    Project,
}

impl Layer {
    fn path(self, folders: &Folders, project: &Path) -> PathBuf {
        match self {
            Self::Site => std::env::var_os(SITE_VARIABLE)
                .unwrap_or(SITE_FILE.into())
                .into(),
            Self::User => folders.config.join(USER_FILE),
            Self::Project => project.join(PROJECT_FILE),
        }
    }
}

pub fn is_settings_file(path: &Path) -> bool {
    path.ends_with(PROJECT_FILE) || path.ends_with(USER_FILE)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    /// From 1.
    pub line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsProblem {
    pub place: Place,
    pub message: String,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

impl fmt::Display for SettingsProblem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ignored: {}", self.place, self.message)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingTheme {
    pub name: String,
    pub problem: SettingsProblem,
}

/// One line of `[keys]`. The key map checks it, since the commands are not known here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyBinding {
    pub command: String,
    pub keys: Vec<String>,
    pub place: Place,
}

#[derive(Debug, Default)]
pub struct Loaded {
    pub settings: Settings,
    pub keys: Vec<KeyBinding>,
    pub problems: Vec<SettingsProblem>,
    /// Each is a problem only where it would be used.
    pub missing_themes: Vec<MissingTheme>,
    /// What waits for the user's consent. Under [`Trust::Implied`] each is a problem as well.
    pub withheld: Vec<Withheld>,
}

/// Reads all three layers. It cannot fail: whatever is wrong is left out and reported.
pub fn load(folders: &Folders, project: &Path, trust: Trust) -> Loaded {
    let mut loaded = Loaded::default();
    let mut merged = toml::Table::new();
    for layer in [Layer::Site, Layer::User, Layer::Project] {
        let path = layer.path(folders, project);
        let keepers = match layer {
            Layer::Site => Keepers::Staff,
            Layer::User | Layer::Project => Keepers::UserAndRoot,
        };
        let exposure = ownership::check(&path, keepers).err();
        let mut file = file::read(&path, &mut loaded.problems);
        (loaded.missing_themes).extend(file.check_themes(|| theme::names(folders)));
        if layer == Layer::Project {
            // A project may not rebind keys: any key could then run its program.
            loaded
                .problems
                .extend(file.keys.drain(..).map(|binding| SettingsProblem {
                    place: binding.place,
                    message: "keys can be bound only in your own settings".to_owned(),
                }));
        }
        if (exposure.is_some() || layer == Layer::Project && trust == Trust::IfAccepted)
            && let Some(withheld) = Withheld::of(&path, &file.sections, folders)
        {
            trust::keep_harmless(&mut file.sections);
            let withheld = Withheld {
                exposure,
                ..withheld
            };
            if trust == Trust::Implied {
                loaded.problems.push(withheld.problem());
            }
            loaded.withheld.push(withheld);
        }
        loaded.keys.append(&mut file.keys);
        merge(&mut merged, file.sections);
    }
    // Each layer has been checked by itself, and a merge of valid layers is valid.
    loaded.settings = merged.try_into().unwrap_or_default();
    let sm = loaded.settings.scheduler.sm;
    loaded.settings.build.nodes = (sm != 0).then(|| crate::geometry::Capability::from_sm(sm));
    loaded.settings.build.emulated = loaded.settings.emulator.arch;
    // A user cannot correct the site's file.
    let site = Layer::Site.path(folders, project);
    let places = loaded.problems.iter().map(|problem| &problem.place);
    loaded.settings.scheduler.mistake = places
        .filter(|place| place.file != site && file::is_under("[scheduler]", place))
        .find_map(|place| Some(format!("{}:{}", place.file.display(), place.line?)));
    loaded
}

fn merge(under: &mut toml::Table, over: toml::Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(toml::Value::Table(under)), toml::Value::Table(over)) => merge(under, over),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

impl Settings {
    pub fn run_context(&self, environment: Environment, start_in: StartIn) -> RunContext {
        RunContext {
            run: self.run.clone(),
            scheduler: self.scheduler.clone(),
            emulator: self.emulator.clone(),
            build: self.build.clone(),
            environment,
            start_in,
            arguments: Vec::new(),
            texts: Vec::new(),
        }
    }
}

/// The project that a folder is in: its git root, or a folder nearer by that has a project's file.
/// A home folder that is kept in git is no project, and nor is a root that someone else could make.
pub fn project_of(folder: &Path) -> &Path {
    let owner = |path: &Path| path.metadata().ok().map(|it| it.uid());
    let is_own = |root: &&Path| {
        owner(&root.join(".git")) == owner(folder) && dirs::home_dir().as_deref() != Some(root)
    };
    let root = folder.ancestors().find(|it| it.join(".git").exists());
    let root = root.filter(is_own).unwrap_or(folder);
    let is_project = |it: &&Path| *it == root || it.join(PROJECT_FILE).exists();
    folder.ancestors().find(is_project).unwrap_or(folder)
}
