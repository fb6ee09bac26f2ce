//! Completing a word from the file's others.

use std::collections::HashSet;

use super::key::BACKSPACE;
use super::state::Completion;
use super::{Engine, Outcome, Way, line};

/// How many lines on each side of the cursor give Ctrl+N its words.
const COMPLETION_REACH: usize = 5000;

impl Engine<'_> {
    /// Ctrl+N and Ctrl+P: the file's words that begin as the one at the cursor does.
    pub(super) fn complete(&mut self, way: Way) -> Outcome {
        let mut completion = match self.insertion().completion.take() {
            Some(completion) => completion,
            None => self.completion(way),
        };
        let count = completion.words.len();
        if count == 1 {
            return self.complain("No word in this file begins like that.");
        }
        let next = (completion.shown + if way == Way::Forward { 1 } else { count - 1 }) % count;
        self.show_completion(&completion, next);
        completion.shown = next;
        self.inform(match next + 1 == count {
            true => "Back at what was typed.".into(),
            false => format!("Word {} of {}", next + 1, count - 1),
        });
        self.insertion().completion = Some(completion);
        Ok(())
    }

    fn completion(&self, way: Way) -> Completion {
        let (text, own) = (self.own_line(), self.cursor.line);
        let (before, after) = text.split_at(self.cursor.byte);
        let (before, typed) = before.split_at(before.trim_end_matches(line::is_word).len());
        let below = self.lines(own + 1..self.line_count().min(own + COMPLETION_REACH));
        let above = self.lines(own.saturating_sub(COMPLETION_REACH)..own);
        let others = below.iter().chain(&above).map(String::as_str);
        let texts = [after.trim_start_matches(line::is_word)]
            .into_iter()
            .chain(others)
            .chain([before]);
        let words = texts.flat_map(|text| text.split(|it| !line::is_word(it)));
        let mut words: Vec<_> = words
            .filter(|it| it.starts_with(typed) && *it != typed)
            .collect();
        let turn = |words: &mut Vec<&str>| {
            if way == Way::Backward {
                words.reverse();
            }
        };
        let mut seen = HashSet::new();
        turn(&mut words);
        words.retain(|word| seen.insert(*word));
        turn(&mut words);
        Completion {
            shown: words.len(),
            words: words.into_iter().chain([typed]).map(String::from).collect(),
        }
    }

    pub(super) fn show_completion(&mut self, completion: &Completion, index: usize) {
        let typed = completion.words.last().map_or(0, String::len);
        let ending = |index: usize| completion.words[index][typed..].chars();
        let erasures = ending(completion.shown).map(|_| BACKSPACE);
        self.retype(&erasures.chain(ending(index)).collect::<Vec<_>>());
    }
}
