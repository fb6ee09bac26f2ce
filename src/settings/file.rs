//! Reads one settings file, and keeps every line of it that is right.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer, Error};

use super::{FORMAT_VERSION, KeyBinding, MissingTheme, Place, Settings, SettingsProblem};
use crate::toml_file::{self, Mistake};
use crate::words::line_number;

const LARGEST_FILE: u64 = 1 << 20;
/// After this many wrong lines the file is taken to be something else altogether.
const MOST_PROBLEMS: usize = 10;

#[derive(Default)]
pub(super) struct SettingsFile {
    pub sections: toml::Table,
    pub keys: Vec<KeyBinding>,
    /// The keys of `[ui]` that name a theme, and their lines.
    pub themes: Vec<(&'static str, Place)>,
}

/// The parts of a file that are not in [`Settings`].
#[derive(Deserialize)]
struct Extras {
    version: Option<Spanned<i64>>,
    #[serde(default)]
    keys: BTreeMap<String, Spanned<Keys>>,
    #[serde(default)]
    ui: Themes,
}

#[derive(Default, Deserialize)]
struct Themes {
    theme: Option<Spanned<String>>,
    projector_theme: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a key such as \"ctrl+r\", or a list of keys"
)]
enum Keys {
    One(String),
    Several(Vec<String>),
}

impl SettingsFile {
    /// Gives each theme its own spelling, and returns those that are not among the `known`.
    pub fn check_themes(&mut self, known: impl Fn() -> Vec<String>) -> Vec<MissingTheme> {
        let Some(toml::Value::Table(ui)) = self.sections.get_mut("ui") else {
            return Vec::new();
        };
        let check = |(key, place): (&str, Place)| {
            let (name, known) = (ui.get(key)?.as_str()?.to_owned(), known());
            let plain = |name: &str| name.trim().to_lowercase().replace([' ', '_'], "-");
            let same = known.iter().filter(|it| plain(it) == plain(&name));
            if let Some(found) = same.max_by_key(|it| **it == name) {
                ui.insert(key.to_owned(), found.as_str().into());
                return None;
            }
            let message = toml_file::look_alike(&name).unwrap_or_else(|| {
                let known = known.join(", ");
                format!("there is no theme \"{name}\"; choose one of {known}")
            });
            let problem = SettingsProblem { place, message };
            Some(MissingTheme { name, problem })
        };
        self.themes.drain(..).filter_map(check).collect()
    }
}

/// The file's text. A missing file is an empty one.
pub(super) fn text_of(path: &Path) -> io::Result<String> {
    match fs::metadata(path) {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(String::new())
        }
        Err(error) => Err(error),
        Ok(file) if !file.is_file() || file.len() > LARGEST_FILE => Err(io::Error::other(
            "a settings file is a plain file of at most 1 MB",
        )),
        Ok(_) => Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned()),
    }
}

pub(super) fn read(path: &Path, problems: &mut Vec<SettingsProblem>) -> SettingsFile {
    read_text(path, text_of(path), problems)
}

pub(super) fn read_text(
    path: &Path,
    text: io::Result<String>,
    problems: &mut Vec<SettingsProblem>,
) -> SettingsFile {
    let place = |line| Place {
        file: path.to_owned(),
        line,
    };
    let mut report = |line, message| {
        problems.push(SettingsProblem {
            place: place(line),
            message,
        })
    };
    let mut text = match text {
        Ok(text) => toml_file::plain(&text),
        Err(error) => {
            report(None, error.to_string());
            return SettingsFile::default();
        }
    };
    for _ in 0..MOST_PROBLEMS {
        match toml_file::read(&mut text, parse) {
            Ok((sections, extras)) => {
                let line = |span: std::ops::Range<usize>| Some(line_number(&text, span.start));
                if let Some(newer) = extras
                    .version
                    .filter(|version| *version.get_ref() > FORMAT_VERSION)
                {
                    report(
                        line(newer.span()),
                        "this version is from a newer warpdeck".to_owned(),
                    );
                }
                let keys = extras.keys.into_iter().map(|(command, keys)| KeyBinding {
                    command,
                    place: place(line(keys.span())),
                    keys: match keys.into_inner() {
                        Keys::One(key) => vec![key],
                        Keys::Several(keys) => keys,
                    },
                });
                let themes = [
                    ("theme", extras.ui.theme),
                    ("projector_theme", extras.ui.projector_theme),
                ];
                let themes = (themes.into_iter())
                    .filter_map(|(key, name)| Some((key, place(line(name?.span())))));
                return SettingsFile {
                    sections,
                    themes: themes.collect(),
                    keys: keys.collect(),
                };
            }
            Err(Mistake { line, message }) => {
                report(Some(line), message);
                match without(&text, line) {
                    rest if rest != text => text = rest,
                    _ => break,
                }
            }
        }
    }
    report(
        None,
        "the whole file, since too much of it is wrong".to_owned(),
    );
    SettingsFile::default()
}

/// Whether the last heading at or above a line is this one.
pub(super) fn is_under(heading: &str, place: &Place) -> bool {
    let text = toml_file::plain(&text_of(&place.file).unwrap_or_default()).to_lowercase();
    let above = text.lines().take(place.line.unwrap_or(0)).map(str::trim);
    let last = above.filter(|line| line.starts_with('[')).last();
    last.is_some_and(|line| line.starts_with(heading))
}

/// The text with each key and keyword as we would write it.
pub(super) fn respelled(text: &str) -> String {
    let mut text = toml_file::plain(text);
    let _ = toml_file::read(&mut text, parse);
    text
}

fn parse(text: &str) -> Result<(toml::Table, Extras), Error> {
    let mut table = DeTable::parse(text)?;
    let extras = Extras::deserialize(Deserializer::from(table.clone()))?;
    table.get_mut().remove("version");
    table.get_mut().remove("keys");
    Settings::deserialize(Deserializer::from(table.clone()))?;
    Ok((toml::Table::deserialize(Deserializer::from(table))?, extras))
}

/// The text with one line blanked. A wrong heading takes its section along, so that the
/// section's keys do not fall into the one above.
fn without(text: &str, wrong: usize) -> String {
    let mut in_wrong_section = false;
    let kept = text.lines().zip(1..).map(|(line, number)| {
        if line.trim_start().starts_with('[') {
            in_wrong_section = number == wrong;
        }
        if in_wrong_section || number == wrong {
            ""
        } else {
            line
        }
    });
    kept.flat_map(|line| [line, "\n"]).collect()
}
