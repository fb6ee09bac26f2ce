//! Entering and leaving Insert and Replace mode.

use super::command::{Action, Command, Entry};
use super::key::{self, Key};
use super::state::{Input, Insertion};
use super::{Engine, Outcome, Place, Vim, Way, line};

impl Vim {
    /// Whether Ctrl+O has left Insert mode for one command.
    pub fn is_suspended(&self) -> bool {
        self.memory.suspended.is_some()
    }
}

impl Engine<'_> {
    pub(super) fn insertion(&mut self) -> &mut Insertion {
        &mut self.vim.memory.insertion
    }

    pub(super) fn enter(&mut self, entry: Entry, count: usize) {
        let text = self.own_line();
        match entry {
            Entry::Before | Entry::Replace => {}
            Entry::After => self.cursor.byte = line::next(&text, self.cursor.byte),
            Entry::TextStart => self.cursor.byte = line::margin(&text),
            Entry::LineStart => self.cursor.byte = 0,
            Entry::LineEnd => self.cursor.byte = text.len(),
            Entry::LastPlace => {
                let last = self.local.marks.get(&'^').copied();
                self.cursor = self.within(last.unwrap_or(self.cursor));
            }
            Entry::Open(way) => {
                let number = self.cursor.line + usize::from(way == Way::Forward);
                self.insert_lines(number, &[self.inherited_margin(&text)]);
                self.cursor = self.end_of(number);
                self.local.line_before = None;
                self.indent_smartly();
            }
        }
        self.begin_insert();
        let opens = matches!(entry, Entry::Open(_));
        let indents = self.vim.options.auto_indent;
        let insertion = self.insertion();
        insertion.replaces = entry == Entry::Replace;
        insertion.repeats = count - 1;
        insertion.opens_lines = opens;
        insertion.auto_indented = opens && indents;
        if opens {
            (insertion.start.byte, insertion.stop.byte) = (0, 0);
        }
    }

    pub(super) fn begin_insert(&mut self) {
        self.vim.input = Input::Insert;
        self.batch = 0..0;
        self.cursor = self.within(self.cursor);
        self.forget_goal();
        *self.insertion() = Insertion {
            start: self.cursor,
            stop: self.cursor,
            ..Insertion::default()
        };
    }

    /// The indentation for a new line beside this one.
    pub(super) fn inherited_margin(&self, text: &str) -> String {
        match self.vim.options.auto_indent {
            true => self.vim.options.blanks(0, self.indent_of(text)),
            false => String::new(),
        }
    }

    /// With `smartindent`, gives the cursor's line the indentation that its language calls for.
    pub(super) fn indent_smartly(&mut self) {
        if self.vim.options.smart_indent {
            let number = self.cursor.line;
            let after_colon = number > 0 && self.line(number - 1).trim_end().ends_with(':');
            let cells = match self.vim.options.is_c() {
                true => self.c_indent(number),
                false => {
                    self.indent(number) + usize::from(after_colon) * self.vim.options.shift_width
                }
            };
            self.indent_own_line(cells);
        }
    }

    /// Sets the indentation, and keeps the cursor with its text.
    pub(super) fn indent_own_line(&mut self, cells: usize) {
        let (number, old) = (self.cursor.line, self.own_line());
        let (column, indent) = (self.cells(self.cursor).start, self.indent(number));
        self.set_indent(number, cells);
        let (new, margin) = (self.own_line(), line::margin(&old));
        self.cursor.byte = match self.cursor.byte.checked_sub(margin) {
            Some(in_text) => line::margin(&new) + in_text,
            None => line::byte_at_cell(&new, (column + cells).saturating_sub(indent), self.tab()),
        };
        let Insertion {
            start,
            stop,
            stop_is_fixed,
            ..
        } = self.insertion();
        if start.line == number && start.byte > 0 {
            start.byte = (start.byte + line::margin(&new)).saturating_sub(margin);
        }
        if !*stop_is_fixed {
            *stop = *start;
        }
    }

    /// Types keys that were typed before.
    pub(super) fn retype(&mut self, keys: &[Key]) {
        for &key in keys {
            self.typed(key).ok();
        }
    }

    /// Notes a key for `.`. The first after a move of the cursor begins a change of its own.
    pub(super) fn note_typing(&mut self, key: Key) {
        if self.insertion().moved {
            let command = Command {
                register: None,
                count: None,
                action: Action::Insert(Entry::Before),
            };
            self.remember(&command, None);
            let start = self.cursor;
            let insertion = self.insertion();
            (insertion.moved, insertion.start) = (false, start);
            insertion.stop_is_fixed |=
                start.byte > insertion.stop.byte && !insertion.keys.is_empty();
            if !insertion.stop_is_fixed {
                insertion.stop = start;
            }
            insertion.keys.clear();
        }
        if !self.local.step_is_open {
            self.keep_own_line();
        }
        self.insertion().keys.push(key);
    }

    /// Ends the change that is being typed, because the cursor has left it.
    pub(super) fn interrupt_typing(&mut self) {
        if !self.insertion().moved {
            self.end_typing(self.local.cursor);
        }
        let insertion = self.insertion();
        (insertion.moved, insertion.repeats, insertion.completion) = (true, 0, None);
        insertion.replaced.clear();
        self.close_step();
    }

    fn end_typing(&mut self, end: Place) {
        let memory = &mut self.vim.memory;
        let (keys, start) = (memory.insertion.keys.clone(), memory.insertion.start);
        if let Some(repeat) = &mut memory.repeat {
            repeat.typed.clone_from(&keys);
        }
        memory.inserted = keys;
        memory.insertion.auto_indented = false;
        self.mark_change(start, end);
    }

    /// Moves the cursor in Insert mode.
    pub(super) fn move_typing(&mut self, go: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let from = self.cursor;
        go(self)?;
        if self.cursor.line != from.line {
            let to = std::mem::replace(&mut self.cursor, from);
            self.drop_unused_indent();
            self.cursor = to;
        }
        self.local.cursor = from;
        self.interrupt_typing();
        Ok(())
    }

    /// Takes back the indentation of a new line on which nothing was typed.
    fn drop_unused_indent(&mut self) {
        let (text, byte) = (self.own_line(), self.cursor.byte);
        if !std::mem::take(&mut self.insertion().auto_indented) {
            return;
        }
        let blanks = match line::is_white(&text[byte..]) {
            true => text.trim_end_matches(line::BLANKS).len()..text.len(),
            false => byte..byte + line::margin(&text[byte..]),
        };
        if !blanks.is_empty() {
            self.cursor = self.splice_line(self.cursor.line, blanks, "");
        }
    }

    /// Ends the typing, after doing it as often as its count says.
    fn finish_typing(&mut self) -> Outcome {
        self.vim.input = Input::Command;
        if !self.insertion().moved {
            let (keys, repeats) = (self.insertion().keys.clone(), self.insertion().repeats);
            let opening = self.insertion().opens_lines.then_some(key::ENTER);
            let again: Vec<Key> = opening.into_iter().chain(keys.iter().copied()).collect();
            self.spend(repeats * again.len())?;
            for _ in (0..repeats).take_while(|_| !again.is_empty()) {
                self.retype(&again);
            }
            self.insertion().keys = keys;
            self.refresh_goal();
            let end = self.cursor;
            self.drop_unused_indent();
            self.end_typing(end);
            // The column of an indentation that was taken back is still aimed for.
            self.local.goal_is_stale = self.cursor == end;
        } else {
            self.forget_goal();
        }
        self.local.marks.insert('^', self.cursor);
        Ok(())
    }

    pub(super) fn leave_insert(&mut self) -> Outcome {
        self.finish_typing()?;
        self.cursor.byte = line::previous(&self.own_line(), self.cursor.byte);
        if let Some(block) = self.insertion().block.take() {
            self.finish_block_insertion(block);
        }
        Ok(())
    }

    /// Ctrl+O.
    pub(super) fn suspend_insert(&mut self) -> Outcome {
        self.insertion().repeats = 0;
        let goal = self.local.goal;
        self.finish_typing()?;
        let at_end = self.at(self.cursor).is_none();
        if at_end {
            self.cursor.byte = line::last(&self.own_line());
            self.aim(goal);
        }
        self.vim.memory.suspended = Some(at_end.then_some(self.cursor.line));
        Ok(())
    }

    /// Goes back to Insert mode once the command after Ctrl+O is done.
    pub(super) fn return_to_insert(&mut self) {
        let is_done = matches!(self.vim.input, Input::Command) && self.vim.selected.is_none();
        let Some(ended) = self.vim.memory.suspended.take_if(|_| is_done) else {
            return;
        };
        self.refresh_goal();
        let (text, goal, replaces) = (self.own_line(), self.local.goal, self.insertion().replaces);
        let is_past = goal >= self.cells(self.cursor).end;
        self.begin_insert();
        if (ended == Some(self.cursor.line) || is_past) && self.cursor.byte == line::last(&text) {
            self.cursor.byte = text.len();
        }
        self.aim(goal);
        (self.insertion().moved, self.insertion().replaces) = (true, replaces);
    }
}
