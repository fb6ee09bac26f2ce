//! A prepared demo: a TOML file of steps, beside the sources that they show.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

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
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<u32>,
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
        let written: Written = toml::from_str(text).map_err(|error| {
            anyhow!(
                "line {}: {}",
                line_number(text, error.span().map_or(0, |span| span.start)),
                error.message()
            )
        })?;
        ensure!(
            written.version.unwrap_or(1) <= FORMAT_VERSION,
            "this demo is for a newer warpdeck"
        );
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

fn line_range(written: &toml::Value) -> Option<RangeInclusive<usize>> {
    let text = written
        .as_str()
        .map_or_else(|| written.to_string(), str::to_owned);
    let (first, last) = text.split_once(['-', '–']).unwrap_or((&text, &text));
    let [first, last] =
        [first, last].map(|number| number.trim().parse::<u32>().ok()?.checked_sub(1));
    Some(first? as usize..=last? as usize).filter(|lines| !lines.is_empty())
}

pub struct BuiltIn {
    pub name: &'static str,
    pub summary: &'static str,
    files: &'static [(&'static str, &'static str)],
}

macro_rules! built_in {
    ($name:literal, $summary:literal, [$($file:literal),*]) => {
        BuiltIn {
            name: $name,
            summary: $summary,
            files: &[$(($file, include_str!(concat!("../samples/demos/", $name, "/", $file)))),*],
        }
    };
}

pub const BUILT_IN: [BuiltIn; 3] = [
    built_in!(
        "indexing",
        "Which thread gets which element",
        ["demo.toml", "squares.cu"]
    ),
    built_in!(
        "coalescing",
        "Why a transpose is slow, and the cure",
        ["demo.toml", "naive.cu", "tiled.cu"]
    ),
    built_in!(
        "reduction",
        "A sum with a race, and its fix",
        ["demo.toml", "racy.cu", "fixed.cu"]
    ),
];

/// The demo file that `wanted` means from `folder`: a file, a folder that holds one, or a built-in
/// demo. That is copied into `folder` first, where it can be edited; files already there are kept.
pub fn locate(wanted: &Path, folder: &Path) -> anyhow::Result<PathBuf> {
    let path = folder.join(wanted);
    if let Some(file) = [path.clone(), path.join(FILE_ENDING)]
        .into_iter()
        .find(|file| file.is_file())
    {
        return Ok(file);
    }
    let built_in = BUILT_IN.iter().find(|demo| wanted == Path::new(demo.name));
    let built_in = built_in.with_context(|| {
        format!(
            "there is no demo {}; `warpdeck demo` lists the built-in ones",
            wanted.display()
        )
    })?;
    let home = folder.join(format!("{}-demo", built_in.name));
    let copy = |&(name, text): &(&str, &str)| match File::create_new(home.join(name)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(text.as_bytes()),
    };
    let copied = fs::create_dir_all(&home).and_then(|()| built_in.files.iter().try_for_each(copy));
    copied.with_context(|| format!("cannot copy the demo to {}", home.display()))?;
    Ok(home.join(FILE_ENDING))
}
