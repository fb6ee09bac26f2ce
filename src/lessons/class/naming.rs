//! Whose a file or a folder is, by the name that a course's site gave it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context;
use regex::Regex;
use yaml_rust::{Yaml, YamlLoader};

use super::Person;

/// Before the number in a name of Moodle's, as its grading worksheet has it.
pub const PARTICIPANT: &str = "Participant ";
pub const METADATA: &str = "submission_metadata.yml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    pub people: Vec<Person>,
    pub is_late: bool,
    /// The student's own name for the file. Empty for a folder.
    pub rest: String,
}

/// The submitters in a Gradescope export, by folder.
#[derive(Default)]
pub struct Submitters(HashMap<String, Vec<Person>>);

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is a constant")
}

/// `doejane_LATE_4711_98765_scan.cu`, with `anon_CODE` in place of the name and the id if so graded.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:(?<hidden>LATE)_)?(?<anon>anon_[A-Za-z0-9]{5})|(?<name>.+?)_(?:(?<late>LATE|late)_)?(?<id>\d+))_(?:\d+_(?<rest>.+)|text\.html|link\.html)$",
    )
});
/// `Jane Doe_4711_assignsubmission_file`, then `_` and the file's name unless it is a folder.
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<name>.+?)_(?<id>\d+)_assignsubmission_[a-z]+(?:_(?<rest>.*))?$")
});
/// What a second upload or download gets: `scan-1`, `scan (2)`.
static COPY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.+?)(?:-(\d+)| ?\((\d+)\))$"));

impl Submitters {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let text = String::from_utf8_lossy(&std::fs::read(file)?).into_owned();
        // The rest is whole autograders' output, in Ruby's dialect.
        let mut is_wanted = false;
        let wanted = text.trim_start_matches('\u{feff}').lines().map(|line| {
            if line.starts_with("  :") {
                is_wanted = line.starts_with("  :submitters:");
            }
            let is_folder = line.starts_with("submission_");
            if is_wanted || is_folder { line } else { "" }
        });
        let documents = YamlLoader::load_from_str(&Vec::from_iter(wanted).join("\n"))?;
        let folders = documents.first().and_then(Yaml::as_hash);
        let folders = folders.context("it lists no submissions")?.iter();
        let text = |value: &Yaml| match value {
            Yaml::String(text) | Yaml::Real(text) => text.clone(),
            Yaml::Integer(number) => number.to_string(),
            _ => String::new(),
        };
        let person = |it: &Yaml| Person {
            name: text(&it[":name"]),
            id: text(&it[":sid"]),
            email: text(&it[":email"]),
        };
        Ok(Self(HashMap::from_iter(folders.map(|(folder, it)| {
            let people = it[":submitters"].as_vec().into_iter().flatten();
            (text(folder), people.map(person).collect())
        }))))
    }

    /// None if no site names things so.
    pub fn owner(&self, name: &str, is_folder: bool) -> Option<Owner> {
        if let Some(people) = self.0.get(name).filter(|it| !it.is_empty()) {
            return Some(Owner {
                people: people.clone(),
                is_late: false,
                rest: String::new(),
            });
        }
        let found = MOODLE.captures(name);
        let is_moodle = found.is_some();
        let found = found.or_else(|| CANVAS.captures(name).filter(|_| !is_folder))?;
        let part = |name| found.name(name).map_or("", |it| it.as_str());
        let person = Person {
            name: [part("name"), part("anon")].concat(),
            id: [if is_moodle { PARTICIPANT } else { "" }, part("id")].concat(),
            email: String::new(),
        };
        Some(Owner {
            people: vec![person],
            is_late: !part("late").is_empty() || !part("hidden").is_empty(),
            rest: part("rest").to_owned(),
        })
    }
}

/// The name without the number of a later copy, and that number.
pub fn as_first_named(stem: &str) -> Option<(&str, u32)> {
    let found = COPY.captures(stem)?;
    let number = found.get(2).or(found.get(3))?.as_str().parse().ok()?;
    Some((found.get(1)?.as_str(), number))
}
