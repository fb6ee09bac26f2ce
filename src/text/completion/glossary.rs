//! CUDA's built-ins and common runtime calls, explained for someone new to them.

use super::vocabulary;
use crate::text::Document;
use crate::text::motion::is_word;

/// Names, a colon, and what they mean.
const GLOSSARY: &str = include_str!("glossary.txt");

impl Document {
    /// The name that `offset` is in or just after.
    pub fn name_at(&self, offset: usize) -> String {
        let from_start = self.text().chars_at(self.completion_prefix(offset).start);
        from_start.take_while(|&c| is_word(c)).collect()
    }

    /// What the name at `offset` means, if it is one of CUDA's. In `threadIdx.x` either half will do.
    pub fn explanation(&self, offset: usize) -> Option<String> {
        let word = self.name_at(offset);
        let mut before = self
            .text()
            .chars_at(self.completion_prefix(offset).start)
            .reversed();
        let owner = (matches!(&*word, "x" | "y" | "z") && before.next() == Some('.')).then(|| {
            let backwards: Vec<char> = before.take_while(|&c| is_word(c)).collect();
            backwards.into_iter().rev().collect()
        });
        let name = owner.unwrap_or(word);
        let brief = vocabulary()
            .find(|(known, _)| *known == name)
            .map(|(_, brief)| brief)
            .filter(|brief| !brief.is_empty());
        let mut entries = GLOSSARY.lines().filter_map(|line| line.split_once(": "));
        match (
            entries.find(|(names, _)| names.split(' ').any(|known| known == name)),
            brief,
        ) {
            (Some((_, meaning)), _) => {
                let parameters = brief
                    .filter(|brief| brief.starts_with('('))
                    .and_then(|brief| brief.split_inclusive(')').next());
                Some(format!(
                    "{name}{}: {meaning}",
                    parameters.unwrap_or_default()
                ))
            }
            (None, brief) => Some(format!("{name} {}", brief?)),
        }
    }
}
