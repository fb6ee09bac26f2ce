//! A pack: `pack.toml`, and a folder for each exercise. The built-in course is one.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;

use super::Worth;
use super::declared::reads_back;
use crate::folders::{create_private, write_if_missing};
use crate::host::TimeLimit;
use crate::text::storage;
use crate::toml_file::{self, Mistake};
use crate::words::with_line_feeds;

const FORMAT_VERSION: u32 = 1;
const MANIFEST: &str = "pack.toml";
const DEFAULT_SECONDS: u16 = 20;

macro_rules! built_in {
    ($($name:literal)*) => {
        &[
            built_in!(@ "pack.toml"),
            $(
                built_in!(@ $name, "/exercise.toml"),
                built_in!(@ $name, "/starter.cu"),
                built_in!(@ $name, "/check.cu"),
            )*
        ]
    };
    (@ $($part:literal),*) => {
        (concat!($($part),*), include_str!(concat!("../../samples/course/", $($part),*)))
    };
}

const BUILT_IN: &[(&str, &str)] = built_in!(
    "one_thread" "map" "guard" "blocks" "launch" "grid_stride" "grid_2d" "grid_3d" "shared_memory"
    "stencil" "reduction" "warp_shuffle" "atomics" "scan" "transpose" "bank_conflicts" "matmul"
    "tiled_matmul" "blur" "find_bug" "streams"
);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pack {
    /// Names the student's folder and their progress.
    pub name: String,
    pub title: String,
    /// Never empty.
    pub exercises: Vec<Exercise>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exercise {
    pub name: String,
    pub title: String,
    pub statement: String,
    pub hints: Vec<String>,
    /// For all of its cases together.
    pub time_limit: TimeLimit,
    pub points: Worth,
    /// Whether host code may only move the data.
    pub forbids_host_work: bool,
    pub starter: String,
    /// The text of `check.cu`.
    pub check: String,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    name: String,
    title: String,
    exercises: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    title: String,
    statement: String,
    #[serde(default)]
    hints: Vec<String>,
    seconds: Option<std::num::NonZeroU16>,
    #[serde(default)]
    points: Worth,
    #[serde(default)]
    host_may_compute: bool,
}

/// Gives the text of a file of the pack.
type Reader<'a> = &'a dyn Fn(&str) -> anyhow::Result<String>;

impl Pack {
    /// The pack in a folder, or with none the built-in course.
    pub fn open(folder: Option<&Path>) -> anyhow::Result<Self> {
        let Some(folder) = folder else {
            return Self::read(&|name| {
                let file = BUILT_IN.iter().find(|(path, _)| *path == name);
                Ok(file.context("it is not built in")?.1.to_owned())
            });
        };
        let parent = folder.parent().filter(|_| folder.ends_with(MANIFEST));
        let folder = parent.unwrap_or(folder);
        Self::read(&|name| {
            let loaded = storage::load(&folder.join(name), None)?;
            // In a source, such a byte is nearly always in a comment.
            if let Some(flaw) = loaded.flaw.filter(|_| name.ends_with(".toml")) {
                bail!("{flaw}. Save the file as UTF-8");
            }
            Ok(with_line_feeds(&loaded.text))
        })
        .with_context(|| format!("cannot read the pack in {}", folder.display()))
    }

    fn read(reader: Reader) -> anyhow::Result<Self> {
        // The version comes first, since a newer pack may have keys that we do not know.
        let Versioned { version } = parse(reader, MANIFEST)?;
        ensure!(version <= FORMAT_VERSION, "it is for a newer warpdeck");
        let manifest: Manifest = parse(reader, MANIFEST)?;
        let names = &manifest.exercises;
        ensure!(!names.is_empty(), "{MANIFEST} lists no exercises");
        for name in names.iter().chain([&manifest.name]) {
            let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
            ensure!(
                !name.is_empty() && name.chars().all(is_plain),
                "{MANIFEST}: the name {name:?} may hold only letters, digits, - and _"
            );
        }
        for (index, name) in names.iter().enumerate() {
            let is_repeated = names[..index].iter().any(|other| is_same(other, name));
            ensure!(!is_repeated, "{MANIFEST} lists {name} twice");
        }
        let exercises = names.iter().map(|name| Exercise::read(name, reader));
        Ok(Self {
            exercises: exercises.collect::<anyhow::Result<_>>()?,
            name: manifest.name,
            title: manifest.title,
        })
    }

    /// The place of the exercise that a user means by a name, or by its number from 1.
    pub fn find(&self, wanted: &str) -> anyhow::Result<usize> {
        let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1);
        match self.named(wanted).or_else(by_number) {
            Some(index) if index < self.exercises.len() => Ok(index),
            _ => bail!("there is no exercise {wanted}; `warpdeck learn list` names them"),
        }
    }

    /// The place of the exercise that a file is named after.
    pub fn solved_by(&self, file: &Path) -> Option<usize> {
        self.named(file.file_stem()?.to_str()?)
    }

    pub(super) fn named(&self, name: &str) -> Option<usize> {
        self.exercises.iter().position(|it| is_same(&it.name, name))
    }
}

impl Exercise {
    fn read(name: &str, reader: Reader) -> anyhow::Result<Self> {
        let written: Written = parse(reader, &format!("{name}/exercise.toml"))?;
        let source = |file: &str| {
            let path = format!("{name}/{file}");
            reader(&path).context(path)
        };
        let seconds = written.seconds.map_or(DEFAULT_SECONDS, Into::into);
        let check = source("check.cu")?;
        Ok(Self {
            name: name.to_owned(),
            title: written.title,
            statement: written.statement,
            hints: written.hints,
            time_limit: TimeLimit::seconds(seconds.into()),
            starter: source("starter.cu")?,
            points: written.points,
            // What such a check does with the results cannot be told from the solution's work.
            forbids_host_work: !written.host_may_compute && !reads_back(&check),
            check,
        })
    }

    /// Where a student who works in `folder` keeps their solution.
    pub fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.cu", self.name))
    }

    /// Copies the starter into `folder`, unless a solution is there.
    pub fn hand_out(&self, folder: &Path) -> io::Result<()> {
        create_private(folder)?;
        write_if_missing(&self.file_in(folder), &self.starter)
    }
}

fn parse<T: serde::de::DeserializeOwned>(reader: Reader, file: &str) -> anyhow::Result<T> {
    let text = reader(file).with_context(|| file.to_owned())?;
    toml_file::parse(&text)
        .map_err(|Mistake { line, message }| anyhow::anyhow!("{file}:{line}: {message}"))
}

/// Students hand in `Grid-Stride.cu` for `grid_stride`.
fn is_same(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(['-', ' '], "_");
    plain(one) == plain(other)
}
