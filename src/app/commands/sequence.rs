//! Keys pressed one after another, and the trie that finds what they run.

use std::str::FromStr;

use super::key::{Key, UnknownKey};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Whichever key the `leader` command has.
    Leader,
    Key(Key),
}

/// Written with spaces between its keys: `leader f o`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence(pub Vec<Stroke>);

impl Sequence {
    pub fn single(&self) -> Option<Key> {
        match self.0[..] {
            [Stroke::Key(key)] => Some(key),
            _ => None,
        }
    }

    pub fn is_in_menu(&self) -> bool {
        self.0.first() == Some(&Stroke::Leader)
    }

    /// Whether one is the start of the other, so that both cannot be bound.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }
}

impl FromStr for Sequence {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let stroke = |word: &str| match word.eq_ignore_ascii_case("leader") {
            true => Ok(Stroke::Leader),
            false => word.parse().map(Stroke::Key),
        };
        // One key may have spaces in it too, as in "Ctrl + G".
        match text.parse() {
            Ok(key) => Ok(Self(vec![Stroke::Key(key)])),
            Err(unknown) if text.split_whitespace().count() < 2 => Err(unknown),
            Err(_) => text
                .split_whitespace()
                .map(stroke)
                .collect::<Result<_, _>>()
                .map(Self),
        }
    }
}

#[derive(Debug)]
pub struct Trie<T> {
    /// What the keys that lead here stand for.
    pub values: Vec<T>,
    /// In the order that they were added.
    pub branches: Vec<(Stroke, Self)>,
}

impl<T> Default for Trie<T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            branches: Vec::new(),
        }
    }
}

impl<T> Trie<T> {
    pub fn insert(&mut self, strokes: &[Stroke], value: T) {
        let Some((first, rest)) = strokes.split_first() else {
            return self.values.push(value);
        };
        let found = self.branches.iter().position(|(own, _)| own == first);
        let at = found.unwrap_or_else(|| {
            self.branches.push((*first, Self::default()));
            self.branches.len() - 1
        });
        self.branches[at].1.insert(rest, value);
    }

    pub fn after(&self, stroke: Stroke) -> Option<&Self> {
        let found = self.branches.iter().find(|(own, _)| *own == stroke);
        found.map(|(_, branch)| branch)
    }
}
