//! Putting a register's text.

use super::command::{Action, Command, Operator, Put, PutStyle, Target};
use super::state::Register;
use super::{Engine, Extent, Failed, Outcome, Place, Way, line};

impl Engine<'_> {
    pub(super) fn put_register(&mut self, put: Put, name: Option<char>, count: usize) -> Outcome {
        if name == Some('.') {
            let keys = self.vim.memory.inserted.clone();
            self.afford(count, keys.len())?;
            if put.way == Way::Forward {
                self.cursor.byte = line::next(&self.own_line(), self.cursor.byte);
            }
            self.begin_insert();
            self.retype(&keys.repeat(count));
            return self.leave_insert();
        }
        self.keep_for_undo(self.cursor.line + 1..self.cursor.line + 1);
        let register = self.register(name)?;
        self.put(&register, put, count)
    }

    fn put(&mut self, register: &Register, put: Put, count: usize) -> Outcome {
        self.afford(count, register.text().len() + register.width)?;
        self.forget_goal();
        match register.extent {
            Extent::Characters => self.put_characters(register, put, count),
            Extent::Lines => {
                let before = self.cursor.line + usize::from(put.way == Way::Forward);
                self.put_lines(before, &register.lines, put.style, count);
            }
            Extent::Block => self.put_block(register, put, count),
        }
        Ok(())
    }

    fn put_characters(&mut self, register: &Register, put: Put, count: usize) {
        let text = register.text().repeat(count);
        if text.is_empty() {
            return;
        }
        let mut start = self.cursor;
        if put.way == Way::Forward {
            start.byte = line::next(&self.own_line(), start.byte);
        }
        let end = self.splice(start..start, &text);
        self.move_marks(start.line + 1..start.line + 1, end.line - start.line);
        if put.style == PutStyle::Reindented {
            let mut lines = self.lines(start.line + 1..end.line + 1);
            self.fit_indentation(&mut lines);
            (start.line + 1..)
                .zip(lines)
                .for_each(|(number, text)| self.set_line(number, &text));
        }
        let last = Place::new(end.line, line::previous(&self.line(end.line), end.byte));
        self.mark_change(start, last);
        self.cursor = match put.style {
            PutStyle::CursorAfter => end,
            _ if end.line == start.line && self.vim.is_suspended() => end,
            _ if end.line == start.line => last,
            _ if text.starts_with('\n') => self.cursor,
            _ => start,
        };
    }

    pub(super) fn put_lines(
        &mut self,
        before: usize,
        lines: &[String],
        style: PutStyle,
        count: usize,
    ) {
        let mut lines: Vec<String> = (0..count).flat_map(|_| lines).cloned().collect();
        if style == PutStyle::Reindented {
            self.fit_indentation(&mut lines);
        }
        self.insert_lines(before, &lines);
        let last = before + lines.len().max(1) - 1;
        self.mark_change(
            Place::new(before, 0),
            Place::new(last, line::last(&self.line(last))),
        );
        if style == PutStyle::CursorAfter {
            self.cursor = self.within(Place::new(last + 1, 0));
        } else {
            self.cursor.line = before;
            self.go_to_text();
        }
    }

    /// Shifts lines together, so that the first is indented as the cursor's is.
    fn fit_indentation(&self, lines: &mut [String]) {
        let first = lines.iter().find(|it| !it.is_empty());
        let (from, to) = (
            first.map_or(0, |it| self.indent_of(it)),
            self.indent(self.cursor.line),
        );
        for text in lines.iter_mut().filter(|it| !it.is_empty()) {
            let indent = (self.indent_of(text) + to).saturating_sub(from);
            text.replace_range(..line::margin(text), &self.vim.options.blanks(0, indent));
        }
    }

    fn put_block(&mut self, register: &Register, put: Put, count: usize) {
        let (cells, first) = (self.cells(self.cursor), self.cursor.line);
        let cell = match put.way == Way::Forward && self.at(self.cursor).is_some() {
            true => cells.end,
            false => cells.start,
        };
        let lines = first..first + register.lines.len();
        self.keep_for_undo(first..lines.end.min(self.line_count()));
        let missing = lines.end.saturating_sub(self.line_count());
        self.insert_lines(self.line_count(), &vec![String::new(); missing]);
        let (mut start, mut end) = (self.cursor, self.cursor);
        for (number, row) in lines.zip(&register.lines) {
            let mut cut = self.cut(number, &(cell..cell));
            cut.before += &line::spaces(cell.saturating_sub(cut.width));
            if number == first {
                start.byte = cut.before.len();
            }
            let padding = line::spaces(register.width.saturating_sub(line::width(row, self.tab())));
            cut.before += &vec![row.as_str(); count].join(&padding);
            if !cut.after.is_empty() {
                cut.before += &padding;
            }
            end = Place::new(number, cut.before.len());
            self.set_line(number, &(cut.before + &cut.after));
        }
        self.mark_change(start, Place::new(end.line, end.byte.saturating_sub(1)));
        self.cursor = if put.style == PutStyle::CursorAfter {
            end
        } else {
            start
        };
    }

    /// Puts a register in place of the selection. `P` leaves the registers as they are.
    pub(super) fn put_over(&mut self, put: Put, command: &Command) -> Outcome {
        let selected = self.selected_region().ok_or(Failed)?;
        let register = self.register(command.register);
        let keeps_registers = put.way == Way::Backward && put.style == PutStyle::Plain;
        let deletion = Command {
            register: keeps_registers.then_some('_'),
            count: None,
            action: Action::Operate(Operator::Delete, Target::Selection, None),
        };
        self.operate(&deletion, None)?;
        let (start, emptied) = (selected.start, self.is_empty());
        if selected.extent == Extent::Lines {
            self.cursor.byte = 0;
        }
        let is_lines = register
            .as_ref()
            .ok()
            .is_none_or(|it| it.extent == Extent::Lines);
        if selected.extent == Extent::Characters && is_lines && !(emptied && register.is_err()) {
            let at = self.within(start);
            self.splice(at..at, "\n");
            self.move_marks(at.line + 1..at.line + 1, 1);
        }
        let (mut register, count) = (register?, command.times());
        self.afford(count, register.text().len())?;
        self.keep_on_text();
        match (selected.extent, register.extent) {
            (Extent::Lines, _) => self.put_lines(start.line, &register.lines, put.style, count),
            (Extent::Characters, Extent::Lines) => {
                self.put_lines(start.line + 1, &register.lines, put.style, count);
            }
            (Extent::Block, Extent::Lines) => {
                let before = match put.way {
                    Way::Forward => {
                        self.local.selection.map_or(start.line, |it| it.cursor.line) + 1
                    }
                    Way::Backward => start.line + usize::from(self.cursor.byte < start.byte),
                };
                self.put_lines(before, &register.lines, put.style, count);
            }
            (Extent::Block, Extent::Characters) if register.lines.len() == 1 => {
                let text = register.lines.remove(0).repeat(count);
                self.put_on_each(selected.lines(), start, &text, put.style);
            }
            _ => {
                let way = if self.cursor.byte < start.byte {
                    Way::Forward
                } else {
                    Way::Backward
                };
                self.put(&register, Put { way, ..put }, count)?;
            }
        }
        if emptied && self.line(self.last_line()).is_empty() && self.line_count() > 1 {
            self.delete_lines(self.last_line()..self.line_count());
            if self.cursor.line > self.last_line() {
                self.cursor = self.end_of(self.last_line());
            }
        }
        let ends = ['[', ']'].map(|name| self.local.marks.get(&name).copied());
        if let (Some(selection), [Some(start), Some(end)]) = (&mut self.local.selection, ends) {
            (selection.anchor, selection.cursor) = (start, end);
        }
        Ok(())
    }

    /// Puts text at one display column of each line that reaches it.
    fn put_on_each(
        &mut self,
        lines: std::ops::Range<usize>,
        start: Place,
        text: &str,
        style: PutStyle,
    ) {
        let cell = self.cells(start).start;
        for number in lines {
            let own = self.line(number);
            if line::width(&own, self.tab()) >= cell {
                let byte = line::byte_at_cell(&own, cell, self.tab());
                let end = self.splice_line(number, byte..byte, text);
                if number == start.line && !text.is_empty() {
                    self.cursor = end;
                    self.backward();
                    self.mark_change(start, self.cursor);
                    if style == PutStyle::CursorAfter {
                        self.cursor = end;
                    }
                }
            }
        }
    }
}
