//! A prepared demo: a TOML file of steps, beside the sources that they show.

mod built_in;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

pub use built_in::{BUILT_IN, BuiltIn, locate};

use crate::text::storage;
use crate::words::line_number;

pub const FILE_ENDING: &str = "demo.toml";
const FORMAT_VERSION: u32 = 1;

/// What stands beside the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// Nothing.
    Code,
    Problems,
    Output,
    Grid,
    Gpus,
    Threads,
    Data,
    Coalescing,
    Banks,
    Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub source: PathBuf,
    /// From 0.
    pub lines: Option<RangeInclusive<usize>>,
    pub caption: String,
    /// With none, the panes stay as they are.
    pub view: Option<View>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demo {
    /// Never empty.
    pub steps: Vec<Step>,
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
    #[serde(default)]
    step: Vec<Spanned<WrittenStep>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    source: Option<PathBuf>,
    lines: Option<toml::Value>,
    #[serde(default)]
    caption: String,
    view: Option<View>,
}

impl Demo {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let read = || {
            let demo = Self::parse(
                &storage::load(file, None)?.text,
                file.parent().unwrap_or(file),
            )?;
            match demo.steps.iter().find(|step| !step.source.is_file()) {
                Some(step) => bail!("there is no source {}", step.source.display()),
                None => Ok(demo),
            }
        };
        read().with_context(|| file.display().to_string())
    }

    /// Sources are named from `folder`.
    pub fn parse(text: &str, folder: &Path) -> anyhow::Result<Self> {
        // The version comes first, since a newer demo may have keys that we do not know.
        let Versioned { version } = from_toml(text)?;
        ensure!(
            version.unwrap_or(1) <= FORMAT_VERSION,
            "this demo is for a newer warpdeck"
        );
        let written: Written = from_toml(text)?;
        ensure!(
            !written.step.is_empty(),
            "a demo needs at least one [[step]]"
        );
        let mut steps: Vec<Step> = Vec::new();
        for step in written.step {
            let line = line_number(text, step.span().start);
            steps.push(
                step.into_inner()
                    .resolve(folder, steps.last())
                    .with_context(|| format!("the step at line {line}"))?,
            );
        }
        Ok(Self { steps })
    }
}

impl WrittenStep {
    fn resolve(self, folder: &Path, previous: Option<&Step>) -> anyhow::Result<Step> {
        let source = self
            .source
            .map(|name| folder.join(name))
            .or(previous.map(|step| step.source.clone()));
        let lines = self.lines.map(|lines| {
            line_range(&lines)
                .with_context(|| format!("lines = {lines} should be like 7 or \"7-9\""))
        });
        Ok(Step {
            source: source.context("the first step needs a source")?,
            lines: lines.transpose()?,
            caption: self
                .caption
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            view: self.view,
        })
    }
}

fn from_toml<T: DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = line_number(text, error.span().map_or(0, |span| span.start));
        anyhow!("line {line}: {}", error.message())
    })
}

fn line_range(written: &toml::Value) -> Option<RangeInclusive<usize>> {
    let text = written
        .as_str()
        .map_or_else(|| written.to_string(), str::to_owned);
    let (first, last) = text.split_once(['-', '–']).unwrap_or((&text, &text));
    let [first, last] =
        [first, last].map(|number| number.trim().parse::<u32>().ok()?.checked_sub(1));
    Some(first? as usize..=last? as usize).filter(|lines| !lines.is_empty())
}
