//! `:s`.

use std::ops::Range;

use super::address::{self, Addresses};
use super::finder::{Finder, Match};
use super::key::{self, Key};
use super::pattern::{self, Pattern};
use super::state::{Flags, Input, Substitution};
use super::{Engine, Failed, LINE_END, Outcome, Place, line};

impl Substitution {
    /// Where the next match now is.
    pub fn next_match(&self) -> Option<Range<Place>> {
        let now = |place: Place| match self.shift {
            Some((old, new)) if place.line == old.line => {
                Place::new(new.line, new.byte + place.byte - old.byte)
            }
            Some((old, new)) => Place::new(place.line - old.line + new.line, place.byte),
            None => place,
        };
        self.matches
            .front()
            .map(|(places, _)| now(places.start)..now(places.end))
    }
}

/// Fills in `&`, `\1` and the escapes of a replacement.
fn expand(replacement: &str, found: &Match) -> String {
    let (mut text, mut rest) = (String::new(), replacement.chars());
    // The case of the next character, and of all that follow. True is upper.
    let (mut next_case, mut case) = (None, None);
    while let Some(first) = rest.next() {
        let escaped = (first == '\\').then(|| rest.next()).flatten();
        let piece = match (first, escaped) {
            ('&', _) | (_, Some('0')) => found.text.clone(),
            (_, Some(digit @ '1'..='9')) => found
                .groups
                .get(digit as usize - '1' as usize)
                .cloned()
                .unwrap_or_default(),
            ('\r', _) | (_, Some('r')) => "\n".into(),
            (_, Some('n')) => "\0".into(),
            (_, Some('t')) => "\t".into(),
            (_, Some(letter @ ('u' | 'l' | 'U' | 'L' | 'e' | 'E'))) => {
                match letter {
                    'u' | 'l' => next_case = Some(letter == 'u'),
                    'U' | 'L' => case = Some(letter == 'U'),
                    _ => (next_case, case) = (None, None),
                }
                continue;
            }
            _ => escaped.unwrap_or(first).into(),
        };
        for character in piece.chars() {
            match next_case.take().or(case) {
                Some(true) => text.extend(character.to_uppercase()),
                Some(false) => text.extend(character.to_lowercase()),
                None => text.push(character),
            }
        }
    }
    text
}

/// Splits at the first such character that has no backslash before it.
fn split_at_bare(text: &str, wanted: char) -> Option<(&str, &str)> {
    let mut all = text.match_indices(wanted).map(|(at, _)| at);
    let at = all.find(|&at| !line::is_escaped(text, at))?;
    Some((&text[..at], &text[at + wanted.len_utf8()..]))
}

impl Engine<'_> {
    /// Returns the commands that follow a `|`. With no pattern, or as `:&`, it repeats the last.
    pub(super) fn substitute<'t>(
        &mut self,
        mut range: Addresses,
        rest: &'t str,
        repeats: bool,
    ) -> Outcome<&'t str> {
        let mut rest = rest.trim_start();
        let is_delimiter = |it: &char| !repeats && !it.is_alphanumeric() && !"\\\"|&".contains(*it);
        let delimiter = rest.chars().next().filter(is_delimiter);
        let source = match delimiter {
            Some(delimiter) => {
                let (source, after) = pattern::split(&rest[delimiter.len_utf8()..], delimiter);
                let after = after.unwrap_or_default();
                let (replacement, after) = split_at_bare(after, delimiter).unwrap_or((after, ""));
                rest = after;
                self.keep_replacement(replacement)?;
                source
            }
            None => match &self.vim.memory.substituted {
                Some(last) => last.source.clone(),
                None => return self.complain("There is no earlier :s to repeat."),
            },
        };
        let flags = self.flags(&mut rest);
        rest = rest.trim_start();
        self.take_count(&mut range, &mut rest)?;
        let others = match rest.trim_start().strip_prefix('|') {
            None if !rest.trim().is_empty() => {
                return self.complain(format!(":s cannot end with {rest}."));
            }
            others => others.unwrap_or_default(),
        };
        let pattern = match delimiter {
            Some(_) => self.use_pattern(&source, flags.ignore_case)?,
            None => self
                .compile(&source, flags.ignore_case)
                .or_else(|why| self.complain(why))?,
        };
        self.vim.memory.substituted = Some(pattern.clone());
        let mut substitution = self.substitution(&pattern, range.lines(), flags.every);
        let (found, is_global) = (substitution.matches.len(), self.visiting.is_some());
        if found == 0 && !flags.quiet && !is_global {
            return self.complain(format!("Pattern not found: {}", pattern.source));
        } else if flags.count_only {
            self.inform(format!("Matches: {found}"));
        } else if found > 0 {
            self.mark_jump();
            if flags.confirm && !is_global {
                self.ask_about(substitution);
                return Ok("");
            }
            let (lines, count) = (range.lines(), self.line_count());
            while self.replace_next(&mut substitution) {}
            let last = (lines.end + self.line_count()).saturating_sub(count + 1);
            self.mark_change(Place::new(lines.start, 0), Place::new(last, 0));
            let was_at_end = delimiter.is_none() && self.local.goal == LINE_END;
            self.end_substitution(&substitution);
            if was_at_end {
                self.aim(LINE_END);
                self.go_to_goal();
            }
        }
        Ok(others)
    }

    /// Keeps a replacement, in which `~` stands for the last.
    fn keep_replacement(&mut self, mut text: &str) -> Outcome {
        if text.starts_with(r"\=") {
            return self.complain("A replacement cannot be an expression here.");
        }
        let last = self.vim.memory.replacement.take().unwrap_or_default();
        let mut replacement = String::new();
        while let Some((before, after)) = split_at_bare(text, '~') {
            replacement.extend([before, &last]);
            text = after;
        }
        self.vim.memory.replacement = Some(replacement + text);
        Ok(())
    }

    fn flags(&mut self, rest: &mut &str) -> Flags {
        let kept = address::sign(rest, "&").map(|_| self.vim.memory.flags);
        let mut flags = kept.unwrap_or_default();
        while let Some(letter) = address::sign(rest, "gcneiI") {
            match letter {
                'g' => flags.every ^= true,
                'c' => flags.confirm ^= true,
                'n' => flags.count_only = true,
                'e' => flags.quiet ^= true,
                _ => flags.ignore_case = Some(letter == 'i'),
            }
        }
        self.vim.memory.flags = flags;
        flags
    }

    fn substitution(&self, pattern: &Pattern, lines: Range<usize>, every: bool) -> Substitution {
        let finder = Finder::new(self, pattern);
        let replacement = self.vim.memory.replacement.as_deref().unwrap_or_default();
        let mut substitution = Substitution::default();
        let (mut from, mut last_end) = (Place::new(lines.start, 0), None);
        while from.line < lines.end {
            let next_line = Place::new(from.line + 1, 0);
            let Some(found) = finder.find(from) else {
                from = next_line;
                continue;
            };
            let (start, mut end) = (found.places.start, found.places.end);
            from = match finder.after(&found.places) {
                _ if end.line > start.line => end,
                Some(next) if every => next,
                // An empty match may still follow at the end of the line, as of `$`.
                None if every
                    && start < end
                    && end.byte == self.line(end.line).len()
                    && from != end =>
                {
                    end
                }
                _ => next_line,
            };
            // The last line's break stays.
            end = end.min(self.end_of(self.last_line()));
            if start < end || last_end != Some(start) || found.places.end > end {
                substitution
                    .matches
                    .push_back((start..end, expand(replacement, &found)));
            }
            last_end = Some(end);
        }
        substitution
    }

    /// Returns whether a match was left.
    fn replace_next(&mut self, substitution: &mut Substitution) -> bool {
        let Some((now, (old, text))) = substitution
            .next_match()
            .zip(substitution.matches.pop_front())
        else {
            return false;
        };
        self.cursor = Place::new(now.start.line, 0);
        let end = self.splice(now.clone(), &text);
        self.move_marks(
            now.start.line + 1..now.end.line + 1,
            end.line - now.start.line,
        );
        substitution.shift = Some((old.end, end));
        substitution.made += 1;
        self.cursor.line = end.line;
        true
    }

    fn end_substitution(&mut self, substitution: &Substitution) {
        if self.visiting.is_some() {
            self.vim.memory.substituted_in_global = true;
            return;
        }
        self.go_to_text();
        if substitution.made > 2 {
            self.inform(format!("{} substitutions", substitution.made));
        }
    }

    fn ask_about(&mut self, substitution: Substitution) {
        if let Some(places) = substitution.next_match() {
            self.cursor = places.start;
            self.vim.input = Input::Confirm(substitution);
        }
        self.forget_goal();
    }

    pub(super) fn confirm_key(&mut self, key: Key) -> Outcome {
        let Input::Confirm(mut substitution) = std::mem::take(&mut self.vim.input) else {
            return Err(Failed);
        };
        match key {
            'y' | 'l' => drop(self.replace_next(&mut substitution)),
            'n' => drop(substitution.matches.pop_front()),
            'a' => while self.replace_next(&mut substitution) {},
            _ => {}
        }
        if !matches!(key, 'l' | 'q' | key::ESC | key::CTRL_C) {
            self.ask_about(substitution);
        }
        self.return_to_insert();
        Ok(())
    }
}
