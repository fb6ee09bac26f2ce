//! Runs of tokens in which a bracket and all that it holds count as one item.

use std::ops::RangeInclusive;

use super::tokens::{is_name, tokens};

/// From 0.
pub type Lines = RangeInclusive<usize>;

/// A `<` with no `>` among so many items is a comparison.
const LONGEST_TEMPLATE: usize = 200;

pub struct Leaf<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
    /// How many leaves its item has: more than one for an opening bracket.
    span: usize,
}

/// Pairs the brackets. In text that is being typed, a `}` ends whatever was left open inside its
/// block, and the start of a kernel or of `main` ends every open block.
pub fn leaves(text: &str) -> Vec<Leaf<'_>> {
    let (mut leaves, mut open) = (Vec::<Leaf>::new(), Vec::<usize>::new());
    for token in tokens(text).filter(|token| token.text != "\n") {
        let here = leaves.len();
        let previous = leaves.last().map_or("", |leaf| leaf.text);
        match (previous, token.text) {
            // A namespace's braces stay unpaired, so what it holds is read as if it were outside.
            (_, "{") if open.is_empty() && opens_namespace(&leaves) => {}
            (_, "(" | "[" | "{") => open.push(here),
            (_, closer @ (")" | "]")) => {
                let pairs =
                    |at: &mut usize| matches!((leaves[*at].text, closer), ("(", ")") | ("[", "]"));
                if let Some(at) = open.pop_if(pairs) {
                    leaves[at].span = here + 1 - at;
                }
            }
            (_, "}") => {
                if let Some(at) =
                    std::iter::from_fn(|| open.pop()).find(|at| leaves[*at].text == "{")
                {
                    leaves[at].span = here + 1 - at;
                }
            }
            (_, "__global__") => end_blocks(&mut leaves, &mut open, here),
            ("int", "main") => end_blocks(&mut leaves, &mut open, here - 1),
            _ => {}
        }
        let (text, offset, line) = (token.text, token.offset, token.line);
        leaves.push(Leaf {
            text,
            offset,
            line,
            span: 1,
        });
    }
    let end = leaves.len();
    end_blocks(&mut leaves, &mut open, end);
    leaves
}

fn opens_namespace(before: &[Leaf]) -> bool {
    let heading = before.iter().rev().map(|leaf| leaf.text);
    let mut heading = heading.take_while(|&word| is_name(word) || word == "::" || word == "\"C\"");
    heading.any(|word| word == "namespace" || word == "\"C\"")
}

fn end_blocks(leaves: &mut [Leaf], open: &mut Vec<usize>, end: usize) {
    for at in open.drain(..) {
        if leaves[at].text == "{" {
            leaves[at].span = end - at;
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Stretch<'a> {
    source: &'a str,
    leaves: &'a [Leaf<'a>],
}

impl<'a> Stretch<'a> {
    pub fn new(source: &'a str, leaves: &'a [Leaf<'a>]) -> Self {
        Self { source, leaves }
    }

    pub fn is_empty(self) -> bool {
        self.leaves.is_empty()
    }

    pub fn filled(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }

    pub fn text(self) -> &'a str {
        let ends = self.leaves.first().zip(self.leaves.last());
        ends.map_or("", |(first, last)| {
            &self.source[first.offset..last.offset + last.text.len()]
        })
    }

    pub fn lines(self) -> Lines {
        let line = |leaf: Option<&Leaf>| leaf.map_or(0, |leaf| leaf.line);
        line(self.leaves.first())..=line(self.leaves.last())
    }

    /// The first token, which for a group is its opening bracket. Empty at the end.
    pub fn peek(self) -> &'a str {
        self.leaves.first().map_or("", |leaf| leaf.text)
    }

    pub fn peek_second(mut self) -> &'a str {
        self.take_item();
        self.peek()
    }

    /// Outside any group.
    pub fn has_item(self, text: &str) -> bool {
        self.items().any(|item| item.peek() == text)
    }

    pub fn has_token(self, text: &str) -> bool {
        self.leaves.iter().any(|leaf| leaf.text == text)
    }

    /// What has been taken from it to leave `rest`.
    pub fn before(self, rest: Self) -> Self {
        let leaves = &self.leaves[..self.leaves.len() - rest.leaves.len()];
        Self { leaves, ..self }
    }

    /// A group without its brackets.
    pub fn inside(self) -> Self {
        let leaves = match self.leaves {
            [_, inner @ .., last] if matches!(last.text, ")" | "]" | "}") => inner,
            [_, inner @ ..] => inner,
            [] => &[],
        };
        Self { leaves, ..self }
    }

    pub fn items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || self.take_item().filled())
    }

    /// The parts between separators, leaving out those in groups and among a template's arguments.
    pub fn split(mut self, separator: &'a str) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || self.filled().map(|_| self.take_until(separator)))
    }

    pub fn take_item(&mut self) -> Self {
        let span = self.leaves.first().map_or(0, |leaf| leaf.span);
        let (item, rest) = self.leaves.split_at(span.min(self.leaves.len()));
        self.leaves = rest;
        Self {
            leaves: item,
            ..*self
        }
    }

    /// Takes the next item if it is this token, or a group that opens with it.
    pub fn take(&mut self, text: &str) -> Option<Self> {
        (self.peek() == text).then(|| self.take_item())
    }

    /// Takes the separator too, but leaves it out of the result.
    pub fn take_until(&mut self, separator: &str) -> Self {
        let whole = *self;
        while !self.is_empty() && self.peek() != separator {
            if is_name(self.take_item().peek()) {
                self.take_angles();
            }
        }
        let part = whole.before(*self);
        self.take_item();
        part
    }

    /// Takes a template's `<...>`, and gives what it holds.
    pub fn take_angles(&mut self) -> Option<Self> {
        let mut rest = *self;
        rest.take("<")?;
        let (inner, mut depth) = (rest, 1usize);
        for _ in 0..LONGEST_TEMPLATE {
            let held = inner.before(rest);
            match rest.take_item().peek() {
                "<" => depth += 1,
                closer @ (">" | ">>" | ">>>") => depth = depth.checked_sub(closer.len())?,
                "" | ";" | "{" | "}" | "?" | "||" | "<<<" => return None,
                _ => {}
            }
            if depth == 0 {
                *self = rest;
                return Some(held);
            }
        }
        None
    }
}
