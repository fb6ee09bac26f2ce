//! Writes one more step into a demo file, and leaves every other byte of it as it is.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::Context;
use toml::Value;

use super::{Demo, FORMAT_VERSION, Replacement, Screen, Step, load};
use crate::text::Document;
use crate::text::storage::{self, Expect, Format};
use crate::toml_file;

/// The presenter's screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shot {
    pub source: PathBuf,
    pub text: String,
    pub lines: RangeInclusive<usize>,
    pub caption: String,
    pub arguments: Vec<String>,
    pub screen: Screen,
}

/// What to do about a source whose file has been changed since the demo's steps were made for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfChanged {
    Ask,
    MakeAnEdit,
    KeepTheFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Addition {
    pub file: PathBuf,
    /// How many steps should come before it. It goes later if it would alter those that follow.
    pub after: usize,
    pub shot: Shot,
    /// Those of the demo, if it is being presented.
    pub originals: BTreeMap<PathBuf, String>,
    pub if_changed: IfChanged,
}

#[derive(Debug)]
pub struct Added {
    pub demo: Demo,
    pub at: usize,
    /// Whether the source's file holds the demo's original of it.
    pub is_on_disk: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the source has been changed")]
pub struct SourceChanged;

impl Addition {
    pub fn write(&self) -> anyhow::Result<Added> {
        let (file, source) = (&storage::real_path(&self.file), &self.shot.source);
        let (mut text, format, expect) = match file.try_exists()? {
            true => load(file).map(|it| (it.text, it.format, Expect::Content(it.digest)))?,
            false => (String::new(), Format::default(), Expect::NoFile),
        };
        if text.trim().is_empty() {
            text = format!("version = {FORMAT_VERSION}\n");
        }
        let on_disk = storage::load(source, None).ok().map(|it| it.text);
        let mut known = self.originals.clone();
        if known
            .get(source)
            .is_some_and(|it| Some(it) != on_disk.as_ref())
        {
            match self.if_changed {
                IfChanged::Ask => return Err(SourceChanged.into()),
                IfChanged::KeepTheFile => drop(known.remove(source)),
                IfChanged::MakeAnEdit => {}
            }
        }
        let (mut old, spans) = Demo::with_sources(&text, file, known)?;
        (old.originals.entry(source.clone())).or_insert_with(|| self.shot.text.clone());
        let with_step_at = |at: usize| {
            let text = inserted(&self.keys(&old, at)?, at, &text, &spans);
            let (demo, _) = Demo::with_sources(&text, file, old.originals.clone())?;
            anyhow::Ok((at, text, demo))
        };
        let last = old.steps.len();
        let (at, text, demo) = (self.after..last)
            .filter_map(|at| with_step_at(at).ok())
            .find(|(at, _, new)| (*at..last).all(|it| is_alike((&old, it), (new, it + 1))))
            .map_or_else(|| with_step_at(last), Ok)?;
        storage::save(file, &text, format, expect)?;
        let is_on_disk = demo.originals.get(source) == on_disk.as_ref();
        Ok(Added {
            demo,
            at,
            is_on_disk,
        })
    }

    fn keys(&self, demo: &Demo, at: usize) -> anyhow::Result<Keys> {
        let shot = &self.shot;
        let previous = (demo.steps[..at].last()).filter(|it| it.source == shot.source);
        let mut keys = Vec::new();
        if previous.is_none() {
            let name = relative(&shot.source, demo.file.parent().unwrap_or(&demo.file));
            let name = name.to_str().context("the source's name is not UTF-8")?;
            keys.push(("source", name.into()));
        }
        keys.push(match (shot.lines.start() + 1, shot.lines.end() + 1) {
            (first, last) if first == last => ("lines", Value::Integer(first as i64)),
            (first, last) => ("lines", format!("{first}-{last}").into()),
        });
        keys.extend((!shot.caption.is_empty()).then(|| ("caption", shot.caption.as_str().into())));
        let arguments = previous.and_then(|it| it.arguments.as_deref());
        if arguments.unwrap_or_default() != shot.arguments {
            let line = shlex::try_join(shot.arguments.iter().map(String::as_str))?;
            keys.push(("arguments", line.into()));
        }
        keys.extend(shot.screen.keys());
        let before = demo.text(&shot.source, at).unwrap_or_default();
        let edits = Replacement::between(&before, &shot.text);
        Ok(Keys { keys, edits })
    }
}

struct Keys {
    keys: Vec<(&'static str, Value)>,
    edits: Vec<Replacement>,
}

/// Whether two demos' steps give the same screen.
fn is_alike(one: (&Demo, usize), other: (&Demo, usize)) -> bool {
    let shown = |(demo, at): (&Demo, usize)| {
        let step = demo.steps[at].clone();
        let texts = (demo.originals.keys()).map(|it| demo.text(it, at + 1));
        let step = Step {
            keeps_panes: false,
            arguments: step.arguments.filter(|it| !it.is_empty()),
            ..step
        };
        (step, Vec::from_iter(texts))
    };
    shown(one) == shown(other)
}

fn relative(path: &Path, folder: &Path) -> PathBuf {
    let climbs = std::iter::successors(Some(PathBuf::new()), |up| Some(up.join("..")));
    let mut ways = folder.ancestors().zip(climbs);
    ways.find_map(|(base, up)| Some(up.join(path.strip_prefix(base).ok()?)))
        .unwrap_or_else(|| path.to_owned())
}

/// The text with a step before the one numbered `at`, in the form that the others have.
fn inserted(step: &Keys, at: usize, text: &str, spans: &[Range<usize>]) -> String {
    let plain = toml_file::plain(text);
    let line_start = |offset: usize| plain[..offset].rfind('\n').map_or(0, |it| it + 1);
    let indent_at = |offset: usize| {
        let line = &plain[line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    };
    let pairs = (step.keys.iter()).map(|(key, value)| format!("{key} = {value}"));
    let quoted = |text: &str| Value::from(text).to_string();
    let edits = (step.edits.iter()).map(|it| (quoted(&it.old), quoted(&it.new)));
    let (place, addition) = match spans.last() {
        Some(last) if plain[last.start..].starts_with('{') => {
            let edits = edits.map(|(old, new)| format!("{{ old = {old}, new = {new} }}"));
            let edits = Vec::from_iter(edits).join(", ");
            let edits = (!edits.is_empty()).then(|| format!("edit = [{edits}]"));
            let table = format!("{{ {} }}", Vec::from_iter(pairs.chain(edits)).join(", "));
            let indent = indent_at(last.start);
            match spans.get(at) {
                Some(next) => (next.start, format!("{table},\n{indent}")),
                None => (last.end, format!(",\n{indent}{table}")),
            }
        }
        last => {
            let first_key = last.and_then(|it| Some(it.start + plain[it.start..].find('\n')? + 1));
            let [outer, inner] =
                [last.map(|it| it.start), first_key].map(|it| it.map_or("", indent_at));
            let mut table = format!("{outer}[[step]]\n");
            table.extend(pairs.map(|pair| format!("{inner}{pair}\n")));
            table.extend(edits.map(|(old, new)| {
                format!("{inner}[[step.edit]]\n{inner}old = {old}\n{inner}new = {new}\n")
            }));
            match spans.get(at) {
                Some(next) => {
                    // The comments right above a step are its own.
                    let start = line_start(next.start);
                    let above = plain[..start].split_inclusive('\n').rev();
                    let comments = above.take_while(|it| it.trim_start().starts_with('#'));
                    (start - comments.map(str::len).sum::<usize>(), table + "\n")
                }
                None => {
                    let end = plain.trim_end().len();
                    match plain[end..].find('\n') {
                        Some(rest) => (end + rest + 1, format!("\n{table}")),
                        None => (plain.len(), format!("\n\n{table}")),
                    }
                }
            }
        }
    };
    let addition = addition.replace('\n', Document::new(text).line_ending().as_str());
    [&text[..place], &addition, &text[place..]].concat()
}
