//! The line at the bottom, on which `:`, `/` and `?` are typed.

use super::command::{Action, Command, Motion, Target};
use super::finder::Finder;
use super::key::*;
use super::line::{self, Class};
use super::state::{Input, Prompt};
use super::{Engine, Failed, Outcome, Vim, Way, pattern};

const LONGEST_HISTORY: usize = 200;

impl Vim {
    /// The prompt's text, and the byte of it at which the cursor is.
    pub fn prompt(&self) -> Option<(String, usize)> {
        match &self.input {
            Input::Prompt(it) => Some((format!("{}{}", it.sign, it.text), it.cursor + 1)),
            Input::Confirm(asking) => {
                let with = spell(asking.matches.front()?.1.chars());
                let question =
                    format!("Replace with \"{with}\"? y yes, n no, a all, l last, q quit ");
                Some((question.clone(), question.len()))
            }
            _ => None,
        }
    }
}

impl Prompt {
    fn insert(&mut self, text: &str) {
        self.text.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    fn erase_to(&mut self, start: usize) {
        self.text.drain(start..self.cursor);
        self.cursor = start;
    }

    fn word_start(&self) -> usize {
        let before = self.text[..self.cursor].trim_end();
        let class = before.chars().next_back().map(Class::of);
        before
            .trim_end_matches(|it| Some(Class::of(it)) == class)
            .len()
    }

    /// Shows the next line of the history that begins with what was typed.
    fn recall(&mut self, history: &[String], way: Way) {
        let (at, typed) = self
            .recalled
            .take()
            .unwrap_or((history.len(), self.text.clone()));
        let fits = |&index: &usize| history[index].starts_with(&typed);
        let at = match way {
            Way::Backward => (0..at).rfind(fits).unwrap_or(at),
            Way::Forward => (at + 1..history.len()).find(fits).unwrap_or(history.len()),
        };
        self.text.clone_from(history.get(at).unwrap_or(&typed));
        (self.cursor, self.recalled) = (self.text.len(), Some((at, typed)));
    }
}

impl Engine<'_> {
    pub(super) fn open_prompt(&mut self, sign: char, text: String, command: Option<Command>) {
        self.keep_on_text();
        self.vim.input = Input::Prompt(Prompt {
            sign,
            cursor: text.len(),
            text,
            command,
            recalled: None,
            prefix: None,
            preview: None,
            top: self.window.top,
        });
    }

    pub(super) fn type_in_prompt(&mut self, text: &str) {
        if let Input::Prompt(prompt) = &mut self.vim.input {
            prompt.insert(text);
        }
    }

    pub(super) fn prompt_key(&mut self, key: Key) -> Outcome {
        let Input::Prompt(prompt) = &mut self.vim.input else {
            return Err(Failed);
        };
        let history = match prompt.sign {
            ':' => &self.vim.memory.commands,
            _ => &self.vim.memory.searches,
        };
        let recalled = prompt.recalled.take();
        match (prompt.prefix.take(), key) {
            (Some(CTRL_V), _) => prompt.insert(&key.to_string()),
            (Some(_), ESC) => {}
            (Some(_), CTRL_W) => {
                let word = self.word_near_cursor().unwrap_or_default();
                self.type_in_prompt(&self.own_line()[word]);
            }
            (Some(_), name) => {
                let lines = self.register(Some(name))?.lines;
                self.type_in_prompt(&lines.join("\r"));
            }
            (None, ENTER | CTRL_J) => return self.close_prompt(true),
            (None, ESC | CTRL_C) => return self.close_prompt(false),
            (None, BACKSPACE | CTRL_H | DELETE) if prompt.text.is_empty() => {
                return self.close_prompt(false);
            }
            (None, CTRL_R | CTRL_V) => prompt.prefix = Some(key),
            (None, DELETE) if prompt.cursor < prompt.text.len() => {
                prompt.text.remove(prompt.cursor);
            }
            (None, BACKSPACE | CTRL_H | DELETE) => {
                prompt.erase_to(line::previous(&prompt.text, prompt.cursor))
            }
            (None, CTRL_W) => prompt.erase_to(prompt.word_start()),
            (None, CTRL_U) => prompt.erase_to(0),
            (None, LEFT) => prompt.cursor = line::previous(&prompt.text, prompt.cursor),
            (None, RIGHT) => prompt.cursor = line::next(&prompt.text, prompt.cursor),
            (None, WORD_LEFT) => prompt.cursor = prompt.word_start(),
            (None, HOME | CTRL_B) => prompt.cursor = 0,
            (None, END | CTRL_E) => prompt.cursor = prompt.text.len(),
            (None, UP | CTRL_P | DOWN | CTRL_N) => {
                prompt.recalled = recalled;
                prompt.recall(
                    history,
                    if matches!(key, UP | CTRL_P) {
                        Way::Backward
                    } else {
                        Way::Forward
                    },
                );
            }
            (None, _) if is_special(key) => {}
            (None, _) => self.type_in_prompt(&key.to_string()),
        }
        if self.vim.queued.is_empty() {
            self.preview_search();
        }
        Ok(())
    }

    /// Shows where the search that is being typed would lead.
    fn preview_search(&mut self) {
        let Input::Prompt(
            prompt @ Prompt {
                sign: '/' | '?', ..
            },
        ) = &self.vim.input
        else {
            return;
        };
        let (source, _) = pattern::split(&prompt.text, prompt.sign);
        let pattern = self
            .compile(&source, None)
            .ok()
            .filter(|_| !source.is_empty());
        let way = if prompt.sign == '/' {
            Way::Forward
        } else {
            Way::Backward
        };
        let found = pattern
            .as_ref()
            .and_then(|it| Finder::new(self, it).next(self.cursor, way, |it| it.start));
        self.window.top = prompt.top;
        self.show_line(found.map_or(self.cursor.line, |(places, _)| places.start.line));
        if let Input::Prompt(prompt) = &mut self.vim.input {
            prompt.preview = pattern;
        }
    }

    fn close_prompt(&mut self, enters: bool) -> Outcome {
        let Input::Prompt(prompt) = std::mem::take(&mut self.vim.input) else {
            return Err(Failed);
        };
        self.window.top = prompt.top;
        let (text, is_command) = (prompt.text, prompt.command.is_none());
        let outcome = match prompt.command {
            _ if !enters => Ok(()),
            Some(mut command) => {
                if let Action::Move(Motion::Search(_, typed))
                | Action::Operate(_, Target::Motion(Motion::Search(_, typed)), _) =
                    &mut command.action
                {
                    *typed = Some(text.clone());
                }
                self.run(command)
            }
            None => self.ex(&text),
        };
        let memory = &mut self.vim.memory;
        let history = if is_command {
            &mut memory.commands
        } else {
            &mut memory.searches
        };
        if !text.is_empty() && enters {
            history.retain(|it| *it != text);
            history.push(text);
            history.drain(..history.len().saturating_sub(LONGEST_HISTORY));
        }
        self.return_to_insert();
        outcome
    }
}
