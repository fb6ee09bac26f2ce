//! A step's edit: some text, and what takes its place.

use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::text::{Document, Hunk};
use crate::words::with_line_feeds;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub old: String,
    pub new: String,
}

/// Why a text cannot take an edit. It follows the file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("does not have the edit's old text")]
    Missing,
    #[error("has the edit's old text {0} times: add the lines around it to old and new")]
    Ambiguous(usize),
    #[error("has the edit's new text already: the file should be as it is before the edit")]
    Done,
}

/// Line ends, and the spaces before them, may differ.
fn places(part: &str, text: &str) -> Vec<Range<usize>> {
    let part = with_line_feeds(part);
    let line = |line: &str| match line.strip_suffix('\n') {
        Some(line) => regex::escape(line.trim_end()) + r"[ \t]*(?:\r\n?|\n)",
        None => regex::escape(line),
    };
    let pattern = String::from_iter(part.split_inclusive('\n').map(line));
    let pattern = Regex::new(&pattern).ok().filter(|_| !part.is_empty());
    pattern.map_or_else(Vec::new, |it| {
        it.find_iter(text).map(|found| found.range()).collect()
    })
}

impl Replacement {
    pub fn applied_to(&self, text: &str) -> Result<String, Misfit> {
        let (olds, news) = (places(&self.old, text), places(&self.new, text));
        let holds = |new: &Range<usize>, old: &Range<usize>| {
            new.start <= old.start && old.end <= new.end && new != old
        };
        match &olds[..] {
            [] if news.len() == 1 => Err(Misfit::Done),
            [] => Err(Misfit::Missing),
            [old] if news.iter().any(|new| holds(new, old)) => Err(Misfit::Done),
            [old] => Ok(put(&self.new, old.clone(), text)),
            several => Err(Misfit::Ambiguous(several.len())),
        }
    }

    /// The text as it was, if it has had this edit.
    pub fn taken_from(&self, text: &str) -> Option<String> {
        let is_done = self.applied_to(text) == Err(Misfit::Done);
        let place = places(&self.new, text).pop().filter(|_| is_done)?;
        Some(put(&self.old, place, text))
    }

    /// Edits of whole lines that lead from one text to the other, each with as few more lines as
    /// it takes to tell its place.
    pub fn between(from: &str, to: &str) -> Vec<Self> {
        let (from, to) = (with_line_feeds(from), with_line_feeds(to));
        let wanted = Vec::from_iter(to.split_inclusive('\n'));
        let mut lines = Vec::from_iter(from.split_inclusive('\n'));
        let mut edits = Vec::new();
        for Hunk { old, new } in Hunk::between(&from, &to) {
            // The hunks above have been made, so the two texts agree down to this one.
            let old = new.start..new.start + old.len();
            let mut next = lines.clone();
            next.splice(old.clone(), wanted[new.clone()].iter().copied());
            let (text, result) = (lines.concat(), next.concat());
            let widened = |more: usize| {
                let first = old.start.saturating_sub(more / 2);
                let below = more.div_ceil(2).min(lines.len() - old.end);
                Self {
                    old: lines[first..old.end + below].concat(),
                    new: next[first..new.end + below].concat(),
                }
            };
            let is_exact = |edit: &Self| edit.applied_to(&text).is_ok_and(|it| it == result);
            edits.extend((0..=2 * lines.len()).map(widened).find(is_exact));
            lines = next;
        }
        edits
    }
}

fn put(part: &str, place: Range<usize>, text: &str) -> String {
    let ending = Document::new(text).line_ending().as_str();
    let part = with_line_feeds(part).replace('\n', ending);
    [&text[..place.start], &part, &text[place.end..]].concat()
}
