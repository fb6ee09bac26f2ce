//! Completions for the word before the cursor: the file's own words, and CUDA's.

mod glossary;

use std::collections::HashSet;
use std::ops::Range;

use super::motion::is_word;
use super::{Document, Edit, EditKind, Editing, lines};

/// A name a line, then its parameters or what it is.
const VOCABULARY: &str = include_str!("vocabulary.txt");
/// How far from the cursor words are gathered, in characters.
const REACH: usize = 50_000;
const MOST: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub word: String,
    /// Empty for a word that only the file knows.
    pub detail: String,
}

fn vocabulary() -> impl Iterator<Item = (&'static str, &'static str)> {
    let entries = VOCABULARY.lines().filter(|line| !line.is_empty());
    entries.map(|line| line.split_once(' ').unwrap_or((line, "")))
}

/// How well a word fits what was typed; less is better.
fn rank(word: &str, typed: &str) -> Option<u8> {
    let fits = |part: &[u8]| part.eq_ignore_ascii_case(typed.as_bytes());
    if word.starts_with(typed) {
        return Some(0);
    }
    let at = word.as_bytes().windows(typed.len()).position(fits)?;
    Some(if at == 0 { 1 } else { 2 })
}

impl Document {
    /// The part of a word that lies before `head`.
    pub fn completion_prefix(&self, head: usize) -> Range<usize> {
        let before = self.text().chars_at(head).reversed();
        head - before.take_while(|&c| is_word(c)).count()..head
    }

    /// The words that hold the prefix, best first: those that start with it, and of those the
    /// nearest in the file.
    pub fn completions(&self, head: usize) -> Vec<Completion> {
        let (text, prefix) = (self.text(), self.completion_prefix(head));
        let typed = text.slice(prefix.clone()).to_string();
        let (window, start) = lines::around(text, prefix.start, REACH);
        let here = text.slice(start..prefix.start).len_bytes();
        let mut byte = 0;
        let mut nearby = Vec::new();
        for piece in window.split_inclusive(|c| !is_word(c)) {
            let word = piece.trim_end_matches(|c| !is_word(c));
            let is_name = word.len() > 2 && !word.starts_with(|c: char| c.is_ascii_digit());
            if is_name && byte != here && rank(word, &typed).is_some() {
                nearby.push((byte.abs_diff(here), word));
            }
            byte += piece.len();
        }
        nearby.sort_unstable();
        let words = nearby.into_iter().map(|(_, word)| word);
        let mut seen = HashSet::from([typed.as_str()]);
        let mut ranked: Vec<_> = words
            .chain(vocabulary().map(|(word, _)| word))
            .filter_map(|word| Some((rank(word, &typed)?, word)))
            .filter(|&(_, word)| seen.insert(word))
            .collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        let complete = |(_, word): (u8, &str)| Completion {
            word: word.into(),
            detail: vocabulary()
                .find(|entry| entry.0 == word)
                .map_or("", |e| e.1)
                .to_owned(),
        };
        ranked.into_iter().take(MOST).map(complete).collect()
    }
}

impl Editing<'_> {
    pub fn complete(&mut self, completion: &Completion) {
        self.replace_each(EditKind::Single, |editing, it| {
            Edit::new(editing.completion_prefix(it.head), &completion.word).into()
        });
    }
}
