//! The form: a list of settings, each changed by a prompt or a list. Choices go to the project's file.

use super::{Command, Effect, Event, ask_early, fill};
use crate::app::dialog::{Field, Item, Picker, Prompt};
use crate::app::workspace::Holding;
use crate::app::{Context, Signal};
use crate::geometry::Capability;
use crate::host::On;
use crate::host::modules::Family;
use crate::settings::{Change, Layer, Settings};

const PLACES: [(On, &str); 5] = [
    (On::Auto, "a GPU here, or else the CPU"),
    (On::Slurm, "a Slurm job"),
    (On::Sge, "a Grid Engine job"),
    (On::Gpu, "a GPU here"),
    (On::Cpu, "the CPU"),
];

const NOW: &str = "✓ now";
const RELEASE: &str = "Release the held GPU…";

/// A value that a row can take.
#[derive(Debug, Default)]
pub struct Offer {
    pub name: String,
    pub facts: Vec<String>,
}

impl Offer {
    pub fn plain(name: String) -> Self {
        Self {
            name,
            facts: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    On,
    Module(Family),
    OtherModules,
    TimeLimit,
    Partition,
    Account,
    Gpus,
    GpuType,
    Time,
    Flags,
    Sm,
    HoldIdle,
}

impl Row {
    const ALWAYS: [Self; 5] = [
        Self::On,
        Self::Module(Family::Cuda),
        Self::Module(Family::Gcc),
        Self::OtherModules,
        Self::TimeLimit,
    ];
    const FOR_JOBS: [Self; 8] = [
        Self::Partition,
        Self::Account,
        Self::Gpus,
        Self::GpuType,
        Self::Time,
        Self::Flags,
        Self::Sm,
        Self::HoldIdle,
    ];

    /// Its label, what an empty value means, and a hint for its prompt.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::On => ("Run on", "", ""),
            Self::Module(Family::Cuda) => ("CUDA module", "as logged in", ""),
            Self::Module(Family::Gcc) => ("gcc module", "as logged in", ""),
            Self::OtherModules => ("Other modules", "none", "Their names, with spaces between."),
            Self::TimeLimit => (
                "Stop a program after",
                "no limit",
                "Such as 2m. A wait in the queue does not count. Empty sets no limit.",
            ),
            Self::HoldIdle => (
                "Keep an idle GPU for",
                "",
                "A held GPU is released after this long with no run.",
            ),
            Self::Partition => ("Partition or queue", "the default", ""),
            Self::Account => (
                "Account or project",
                "the default",
                "Leave it empty for your default one.",
            ),
            Self::Gpus => (
                "Number of GPUs",
                "",
                "With 0, only your extra flags ask for GPUs.",
            ),
            Self::GpuType => (
                "GPU type",
                "any",
                "As the site names it, such as a100. Empty takes any.",
            ),
            Self::Time => ("Time", "", "Such as 10m or 1h30m. Short jobs start sooner."),
            Self::Flags => (
                "Extra flags",
                "none",
                "For the scheduler. Quote words as in a shell.",
            ),
            Self::Sm => (
                "Architecture",
                "any GPU",
                "Such as sm_90, which builds faster. Empty builds for any GPU.",
            ),
        }
    }

    fn text(self, settings: &Settings) -> String {
        let job = &settings.scheduler;
        match self {
            Self::On => PLACES
                .iter()
                .filter(|(on, _)| *on == settings.run.on)
                .map(|(_, words)| *words)
                .collect(),
            Self::Module(family) => settings
                .modules
                .load
                .iter()
                .find(|name| Family::of(name) == Some(family))
                .cloned()
                .unwrap_or_default(),
            Self::OtherModules => {
                let mut names = settings.modules.load.clone();
                names.retain(|name| Family::of(name).is_none());
                names.join(" ")
            }
            Self::TimeLimit => settings
                .run
                .time_limit
                .map(|it| it.to_string())
                .unwrap_or_default(),
            Self::HoldIdle => job.hold_idle.to_string(),
            Self::Partition => job.partition.clone(),
            Self::Account => job.account.clone(),
            Self::Gpus => job.gpus.to_string(),
            Self::GpuType => job.gpu_type.clone(),
            Self::Time => job.time.to_string(),
            Self::Flags => {
                shlex::try_join(job.flags.iter().map(String::as_str)).unwrap_or_default()
            }
            Self::Sm if job.sm == 0 => String::new(),
            Self::Sm => format!("sm_{}", job.sm),
        }
    }

    /// Takes `text` into the settings, and returns the same as a change to the file.
    fn apply(self, text: &str, settings: &mut Settings) -> Result<Change, String> {
        let (text, job) = (text.trim(), &mut settings.scheduler);
        let word = |setting: &mut String| {
            text.clone_into(setting);
            toml::Value::from(text)
        };
        let (key, value) = match self {
            Self::On => {
                settings.run.on = PLACES
                    .iter()
                    .find(|(_, words)| *words == text)
                    .ok_or("Pick one from the list.")?
                    .0;
                return Ok(
                    Change::new(Layer::Project, "run").set("on", settings.run.on.to_string())
                );
            }
            Self::TimeLimit => {
                let change = Change::new(Layer::Project, "run");
                settings.run.time_limit = (!text.is_empty()).then(|| text.parse()).transpose()?;
                return Ok(match settings.run.time_limit {
                    Some(limit) => change.set("time_limit", limit.to_string()),
                    None => change.unset("time_limit"),
                });
            }
            Self::Module(_) | Self::OtherModules => {
                let load = &mut settings.modules.load;
                match self {
                    Self::Module(family) => replace_module(load, family, text),
                    _ => replace_other_modules(load, text),
                }
                return Ok(Change::new(Layer::Project, "modules").set("load", load.clone()));
            }
            Self::Partition => ("partition", word(&mut job.partition)),
            Self::Account => ("account", word(&mut job.account)),
            Self::GpuType => ("gpu_type", word(&mut job.gpu_type)),
            Self::Gpus => {
                job.gpus = text.parse().map_err(|_| "Type a whole number.")?;
                ("gpus", job.gpus.into())
            }
            Self::Time => {
                job.time = text.parse()?;
                ("time", job.time.to_string().into())
            }
            Self::HoldIdle => {
                job.hold_idle = text.parse()?;
                ("hold_idle", job.hold_idle.to_string().into())
            }
            Self::Flags => {
                job.flags = shlex::split(text).ok_or("A quote is not closed.")?;
                ("flags", job.flags.clone().into())
            }
            Self::Sm => {
                job.sm = match text {
                    "" | "0" => 0,
                    _ => (text.parse().map(Capability::sm))
                        .map_err(|_| "Type one such as sm_90, or nothing.")?,
                };
                ("sm", job.sm.into())
            }
        };
        Ok(Change::new(Layer::Project, "scheduler").set(key, value))
    }
}

/// gcc goes before CUDA, which at some sites exists only under a compiler.
fn replace_module(load: &mut Vec<String>, family: Family, name: &str) {
    let position = |family| {
        load.iter()
            .position(|name| Family::of(name) == Some(family))
    };
    let at = position(family)
        .or(position(Family::Cuda))
        .unwrap_or(load.len());
    load.retain(|old| Family::of(old) != Some(family));
    if !name.is_empty() {
        load.insert(at, name.to_owned());
    }
}

/// Those that stay keep their places, since one module may need another before it.
fn replace_other_modules(load: &mut Vec<String>, names: &str) {
    let is_named = |old: &str| names.split_whitespace().any(|name| name == old);
    load.retain(|old| Family::of(old).is_some() || is_named(old));
    for name in names.split_whitespace() {
        if !load.iter().any(|old| old == name) {
            load.push(name.to_owned());
        }
    }
}

pub fn show(selected: Option<Row>, cx: &mut Context) {
    let has_jobs = cx.settings.run.on.scheduler().is_some();
    let rows: Vec<Row> = Row::ALWAYS
        .into_iter()
        .chain(Row::FOR_JOBS.into_iter().filter(|_| has_jobs))
        .collect();
    let item = |&row: &Row| {
        let ((label, empty, _), text) = (row.words(), row.text(&cx.settings));
        Item::new(
            label,
            if text.is_empty() { empty } else { &text },
            Event::Edit(row),
        )
    };
    let mut items: Vec<Item> = rows.iter().map(item).collect();
    if has_jobs {
        items.push(match &cx.holding {
            Holding::Nothing => Item::new("Hold a GPU across runs…", "", Command::Hold),
            Holding::Waiting(_) => Item::new(RELEASE, "queued", Command::Release),
            Holding::Granted(held) => Item::new(RELEASE, &held.request, Command::Release),
        });
        items.push(Item::new("Batch jobs…", "", Command::Jobs));
    } else {
        let more = "its partition, GPUs and time show once Run on is a job";
        items.push(Item::new("A job's settings…", more, Event::Edit(Row::On)));
    }
    let mut picker = Picker::new("Cluster", items);
    picker.selected = rows
        .iter()
        .position(|row| Some(*row) == selected)
        .unwrap_or(0);
    cx.ask(picker);
}

pub fn edit(row: Row, cx: &mut Context) {
    let ((label, _, hint), environment) = (row.words(), cx.environment().clone());
    let listing = match (row, cx.settings.run.on.scheduler()) {
        (Row::On, _) => {
            let item = |(on, words): (On, &str)| {
                let mark = if on == cx.settings.run.on { NOW } else { "" };
                Item::new(words, mark, Event::Entered(row, words.to_owned()))
            };
            let picker = Picker::new(label, PLACES.map(item).into());
            return cx.ask(picker);
        }
        (Row::Module(family), _) => Effect::ListModules(family, environment),
        (Row::Partition, Some(scheduler)) => {
            Effect::ListPartitions(scheduler, cx.settings.scheduler.addressing(&environment))
        }
        _ => {
            let accept = move |text: &str| {
                row.apply(text, &mut Settings::default())
                    .map(|_| Event::Entered(row, text.to_owned()))
            };
            let field = Field::new(&row.text(&cx.settings));
            return cx.ask(Prompt::new(label, accept).with_field(field).with_hint(hint));
        }
    };
    cx.effect(listing);
    ask_early(
        Picker::new(label, Vec::new())
            .or_typed("", move |text| Event::Entered(row, text.to_owned())),
        cx,
    );
}

pub fn offer(row: Row, choices: Result<Vec<Offer>, String>, cx: &mut Context) {
    let ((label, empty, _), now) = (row.words(), row.text(&cx.settings));
    let choices = choices.unwrap_or_else(|why| {
        cx.warn(why);
        Vec::new()
    });
    let item = |Offer { name, mut facts }| {
        facts.extend((name == now).then(|| NOW.to_owned()));
        let shown = if name.is_empty() { empty } else { &name }.to_owned();
        Item::new(shown, facts.join(", "), Event::Entered(row, name))
    };
    let items = choices
        .into_iter()
        .chain([Offer::default()])
        .map(item)
        .collect();
    fill(
        label,
        items,
        "Enter takes the name as typed.".to_owned(),
        cx,
    );
}

pub fn enter(row: Row, text: &str, cx: &mut Context) {
    match row.apply(text, &mut cx.settings) {
        Ok(change) => {
            cx.signal(Signal::SettingsChanged);
            cx.signal(Signal::ChangeSettings(change));
        }
        Err(why) => cx.error(why),
    }
    show(Some(row), cx);
}
