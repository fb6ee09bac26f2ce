//! The places in files that a program's output names: `a.cu:12:5`, `a.cu(12)` and Python's
//! `"a.py", line 12`. Only files that exist count.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

const MOST_LINKS: usize = 200;
/// Each costs a few look-ups, perhaps on a file server, and a log may have a time on every line.
const MOST_TRIES: usize = 2000;
const MOST_WORDS_IN_A_NAME: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub path: PathBuf,
    /// From 1, as is the column.
    pub line: usize,
    pub column: Option<usize>,
    /// The rest of the line of output.
    pub context: String,
}

/// Each place once, in the order of `lines`. A relative path starts from one of `folders`.
pub fn all(lines: &[String], folders: &[PathBuf]) -> Vec<Link> {
    let mentions = lines.iter().flat_map(|line| mentions(line));
    let mut links: Vec<Link> = Vec::new();
    for (_, link) in mentions
        .take(MOST_TRIES)
        .filter_map(|it| it.resolve(folders))
    {
        if !(links.iter()).any(|old| (&old.path, old.line) == (&link.path, link.line)) {
            links.push(link);
        }
        if links.len() == MOST_LINKS {
            break;
        }
    }
    links
}

pub fn at(line: &str, byte: usize, folders: &[PathBuf]) -> Option<Link> {
    let mut found = mentions(line).filter_map(|it| it.resolve(folders));
    Some(found.find(|(bytes, _)| bytes.contains(&byte))?.1)
}

/// A line number, and so perhaps a path before it.
struct Mention<'a> {
    text: &'a str,
    number: Range<usize>,
    line: usize,
    column: Option<usize>,
}

fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?::|\(|", line )([0-9]+)(?:[:,]([0-9]+))?\)?"#).expect("it is well formed")
    });
    NUMBER.captures_iter(text).filter_map(move |found| {
        let number = found.get(0)?.range();
        let name = text[..number.start].rsplit(' ').next()?;
        name.contains(char::is_alphabetic).then_some(Mention {
            text,
            number,
            line: found[1].parse().ok()?,
            column: found.get(2).and_then(|it| it.as_str().parse().ok()),
        })
    })
}

impl Mention<'_> {
    /// A name may have spaces in it, so the longest that is a file wins.
    fn resolve(&self, folders: &[PathBuf]) -> Option<(Range<usize>, Link)> {
        let before = &self.text[..self.number.start];
        let breaks = before.rmatch_indices([' ', '"', '\'', '`', '(', '[', '<', '=', ':']);
        let starts = breaks.map(|(at, _)| at + 1).chain([0]);
        let starts = Vec::from_iter(starts.take(MOST_WORDS_IN_A_NAME));
        starts.into_iter().rev().find_map(|start| {
            let mut paths = folders.iter().map(|it| it.join(&before[start..]));
            let after = self.text[self.number.end..].trim_matches([':', ',', ' ', '\n']);
            let link = Link {
                path: paths.find(|path| path.is_file())?.components().collect(),
                line: self.line,
                column: self.column,
                context: match after {
                    "" => before[..start].trim().to_owned(),
                    _ => after.to_owned(),
                },
            };
            Some((start..self.number.end, link))
        })
    }
}
