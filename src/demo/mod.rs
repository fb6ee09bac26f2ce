//! A prepared demo: a TOML file of steps, beside the sources that they show.

mod adding;
mod built_in;
mod replacement;
mod screen;

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

pub use adding::{Added, Addition, IfChanged, Shot, SourceChanged};
pub use built_in::{BUILT_IN, BuiltIn, locate};
pub use replacement::{Misfit, Replacement};
pub use screen::{Axes, Colour, Form, Launch, Level, Run, Screen, Stage, Texts, View};
use screen::{Edits, WrittenStep};

use crate::text::storage::{self, LoadError, Loaded};
use crate::toml_file;
use crate::words::line_number;

pub const FILE_ENDING: &str = "demo.toml";
const FORMAT_VERSION: u32 = 1;
const LARGEST_FILE: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub source: PathBuf,
    /// From 0, in the text that the edits so far have made.
    pub lines: Option<RangeInclusive<usize>>,
    pub caption: String,
    /// Its own.
    pub edits: Vec<Replacement>,
    /// None leaves those that the presenter gave.
    pub arguments: Option<Vec<String>>,
    /// With what it takes from the step before.
    pub screen: Screen,
    /// It says nothing of the screen, so the panes may stay as they are.
    pub keeps_panes: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Demo {
    pub file: PathBuf,
    pub title: Option<String>,
    /// Never empty.
    pub steps: Vec<Step>,
    /// The text of each source before any step's edit.
    pub originals: BTreeMap<PathBuf, String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: Option<u32>,
    title: Option<String>,
    #[serde(default)]
    step: Vec<Spanned<WrittenStep>>,
}

/// Where each step starts in its file.
type Spans = Vec<Range<usize>>;

pub fn is_demo_file(path: &Path) -> bool {
    (path.to_string_lossy().to_lowercase()).ends_with(FILE_ENDING)
}

impl Demo {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let read = || {
            Self::with_sources(&load(file)?.text, file, BTreeMap::new())?
                .0
                .filled()
        };
        read().with_context(|| file.display().to_string())
    }

    /// Sources are named from `folder`, and not read.
    pub fn parse(text: &str, folder: &Path) -> anyhow::Result<Self> {
        Self::of_text(text, &folder.join(FILE_ENDING))?.0.filled()
    }

    /// Its title, or else what its file or folder is called.
    pub fn name(&self) -> String {
        let name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
        let own = name(&self.file).map(|it| match is_demo_file(it.as_ref()) {
            true => it[..it.len() - FILE_ENDING.len()].to_owned(),
            false => it,
        });
        let own = own.map(|it| it.trim_end_matches(['.', '-', '_', ' ']).to_owned());
        (self.title.clone().or(own.filter(|it| !it.is_empty())))
            .or_else(|| name(self.file.parent()?))
            .unwrap_or_default()
    }

    /// Those that the first `steps` steps make to a source.
    pub fn edits(&self, source: &Path, steps: usize) -> impl Iterator<Item = &Replacement> {
        let own = (self.steps.iter().take(steps)).filter(move |it| it.source == source);
        own.flat_map(|it| &it.edits)
    }

    /// A source as the first `steps` steps leave it.
    pub fn text(&self, source: &Path, steps: usize) -> Option<String> {
        let original = self.originals.get(source)?.clone();
        (self.edits(source, steps)).try_fold(original, |text, it| it.applied_to(&text).ok())
    }

    fn filled(self) -> anyhow::Result<Self> {
        ensure!(!self.steps.is_empty(), "a demo needs at least one [[step]]");
        Ok(self)
    }

    fn of_text(text: &str, file: &Path) -> anyhow::Result<(Self, Spans)> {
        // The version comes first, since a newer demo may have keys that we do not know.
        let Versioned { version } = toml_file::parse(text)?;
        ensure!(
            version.unwrap_or(1) <= FORMAT_VERSION,
            "this demo is for a newer warpdeck"
        );
        let written: Written = toml_file::parse(text)?;
        let spans = Vec::from_iter(written.step.iter().map(Spanned::span));
        let has_arguments = (written.step.iter()).any(|it| it.get_ref().arguments.is_some());
        let mut steps: Vec<Step> = Vec::new();
        for (step, span) in written.step.into_iter().zip(&spans) {
            let step = resolve(step.into_inner(), file, &steps);
            let mut step = step.with_context(|| step_at(text, span))?;
            if has_arguments {
                step.arguments.get_or_insert_default();
            }
            steps.push(step);
        }
        let demo = Self {
            file: file.to_owned(),
            title: written.title,
            steps,
            originals: BTreeMap::new(),
        };
        Ok((demo, spans))
    }

    /// Reads the sources that are not `known`, and tries each edit on its own.
    fn with_sources(
        text: &str,
        file: &Path,
        known: BTreeMap<PathBuf, String>,
    ) -> anyhow::Result<(Self, Spans)> {
        let (mut demo, spans) = Self::of_text(text, file)?;
        let mut texts = BTreeMap::new();
        for (step, span) in demo.steps.iter_mut().zip(&spans) {
            let name = step.source.file_name().unwrap_or_default().to_owned();
            let (place, name) = (step_at(text, span), name.display());
            step.source = storage::real_path(&step.source);
            if !texts.contains_key(&step.source) {
                let own = || storage::load(&step.source, None).map(|it| it.text);
                let original = match known.get(&step.source).cloned().map_or_else(own, Ok) {
                    Err(LoadError::Missing) => {
                        bail!("{place}: there is no source {}", step.source.display())
                    }
                    read => read.with_context(|| format!("{place}: cannot read {name}"))?,
                };
                demo.originals.insert(step.source.clone(), original.clone());
                texts.insert(step.source.clone(), original);
            }
            for edit in &step.edits {
                match edit.applied_to(&texts[&step.source]) {
                    Ok(edited) => texts.insert(step.source.clone(), edited),
                    Err(misfit) => match toml_file::look_alike(&edit.old) {
                        Some(cause) => bail!("{place}: {name} {misfit}: {cause}"),
                        None => bail!("{place}: {name} {misfit}"),
                    },
                };
            }
        }
        Ok((demo, spans))
    }
}

fn load(file: &Path) -> anyhow::Result<Loaded> {
    let loaded = storage::load(file, None)?;
    ensure!(
        loaded.text.len() <= LARGEST_FILE,
        "a demo file has at most 1 MB"
    );
    match loaded.flaw {
        Some(flaw) => bail!("{flaw}: save the file as UTF-8"),
        None => Ok(loaded),
    }
}

fn step_at(text: &str, span: &Range<usize>) -> String {
    let line = line_number(&toml_file::plain(text), span.start);
    format!("the step at line {line}")
}

fn resolve(written: WrittenStep, file: &Path, earlier: &[Step]) -> anyhow::Result<Step> {
    let (previous, own) = (earlier.last(), written.screen());
    let folder = file.parent().unwrap_or(file);
    let source = (written.source.map(|name| folder.join(name)))
        .or(previous.map(|step| step.source.clone()))
        .context("the first step needs a source")?;
    let lines = written.lines.map(|lines| {
        line_range(&lines).with_context(|| format!("lines = {lines} should be like 7 or \"7-9\""))
    });
    let edits = match written.edit {
        Some(Edits::One(edit)) => vec![edit],
        Some(Edits::Several(edits)) => edits,
        None => Vec::new(),
    };
    let same_program = previous.filter(|it| it.source == source);
    let arguments = match &written.arguments {
        Some(text) => Some(shlex::split(text).context("a quote in arguments is not closed")?),
        None => same_program.and_then(|it| it.arguments.clone()),
    };
    let keeps_panes = own == Screen::default()
        && edits.is_empty()
        && written.arguments.is_none()
        && same_program.is_some();
    let screen = match previous.filter(|_| own.view.is_none()) {
        Some(previous) => {
            let kept = kept_from(previous, &source, &own, lines.is_some());
            own.or(kept)
        }
        None => own,
    };
    if let Some(key) = screen.idle_key() {
        let view = screen.view.unwrap_or(View::Code);
        bail!("{key} means nothing to the view \"{view}\"");
    }
    let is_edited = !edits.is_empty() || earlier.iter().any(|it| !it.edits.is_empty());
    ensure!(
        is_edited || !screen.is_versus_before(),
        "versus = \"before\" needs an edit, in this step or an earlier one"
    );
    Ok(Step {
        source,
        lines: lines.transpose()?,
        caption: Vec::from_iter(written.caption.split_whitespace()).join(" "),
        edits,
        arguments,
        screen,
        keeps_panes,
    })
}

/// What a step that names no view takes from the one before: all that its own keys leave true.
fn kept_from(previous: &Step, source: &Path, own: &Screen, has_lines: bool) -> Screen {
    let mut kept = previous.screen.clone();
    if previous.source != source {
        return Screen {
            view: kept.view,
            run: kept.run,
            zoom: kept.zoom,
            ..Screen::default()
        };
    }
    if has_lines {
        (kept.moment, kept.request) = (None, None);
    }
    if own.element.is_some() {
        (kept.block, kept.thread) = (None, None);
    }
    if own.block.is_some() || own.thread.is_some() || own.buffer.is_some() {
        kept.element = None;
    }
    if own.buffer.is_some() {
        (kept.width, kept.shape) = (None, None);
    }
    if own.expression.is_some() {
        kept.row = None;
    }
    kept
}

fn line_range(written: &toml::Value) -> Option<RangeInclusive<usize>> {
    let text = screen::bare(written);
    let (first, last) = text.split_once(['-', '–']).unwrap_or((&text, &text));
    let [first, last] =
        [first, last].map(|number| number.trim().parse::<u32>().ok()?.checked_sub(1));
    Some(first? as usize..=last? as usize).filter(|lines| !lines.is_empty())
}
