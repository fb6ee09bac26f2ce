//! The keys of Insert and Replace mode.

use super::buffer::Stepped;
use super::command::{Motion, Put, PutStyle, Scroll, Word};
use super::key::*;
use super::line::{self, Class};
use super::state::Input;
use super::{Engine, Extent, Failed, LINE_END, Outcome, Place, Way, ensure};

/// The keys that type a text.
fn as_keys(text: &str) -> Vec<Key> {
    let quote = |key: Key| {
        let is_plain = !key.is_control() || matches!(key, TAB | CTRL_J);
        (!is_plain).then_some(CTRL_V).into_iter().chain([key])
    };
    text.chars().flat_map(quote).collect()
}

impl Engine<'_> {
    pub(super) fn insert_key(&mut self, key: Key) -> Outcome {
        if !matches!(key, CTRL_N | CTRL_P)
            && let Some(completion) = self.insertion().completion.take()
        {
            match key {
                CTRL_Y => return Ok(()),
                CTRL_E => {
                    self.show_completion(&completion, completion.words.len() - 1);
                    return Ok(());
                }
                _ => {}
            }
        }
        if self.insertion().prefix == Some(CTRL_V) && self.takes_code(key) {
            return Ok(());
        }
        match (self.insertion().prefix, key) {
            (Some(CTRL_V), _) => return self.typed(key),
            (Some(CTRL_R), CTRL_R | CTRL_O | CTRL_P) => return Ok(()),
            (Some(prefix), _) => {
                self.insertion().prefix = None;
                return match (prefix, key) {
                    (_, ESC | CTRL_C) => Ok(()),
                    (CTRL_R, name) => self.type_register(name),
                    (_, 'u') => {
                        self.close_step();
                        Ok(())
                    }
                    _ => Err(Failed),
                };
            }
            (None, _) => {}
        }
        match key {
            ESC => self.leave_insert(),
            CTRL_C => {
                (self.insertion().repeats, self.insertion().block) = (0, None);
                self.leave_insert()
            }
            CTRL_O => self.suspend_insert(),
            CTRL_R | CTRL_G => {
                self.insertion().prefix = Some(key);
                Ok(())
            }
            CTRL_A => self.type_register('.'),
            CTRL_E | CTRL_Y => self.copy_neighbour(key == CTRL_E),
            CTRL_N => self.complete(Way::Forward),
            CTRL_P => self.complete(Way::Backward),
            CTRL_W | CTRL_U => {
                self.close_step();
                self.insertion().stop_is_fixed = true;
                self.typed(key)
            }
            INSERT => {
                self.insertion().replaces ^= true;
                Ok(())
            }
            LEFT..=WORD_RIGHT => self.move_typing(|it| it.move_in_text(key)),
            _ => self.typed(key),
        }
    }

    /// After Ctrl+V, `065`, `x41` and `u0041` all type an A. Returns whether the key was used up.
    fn takes_code(&mut self, key: Key) -> bool {
        let code = &mut self.insertion().code;
        let (radix, length) = match code.chars().next().unwrap_or(key) {
            'x' | 'X' => (16, 3),
            'u' => (16, 5),
            'U' => (16, 9),
            'o' | 'O' => (8, 4),
            '0'..='9' => (10, 3),
            _ => return false,
        };
        let belongs = code.is_empty() || key.is_digit(radix);
        code.extend(belongs.then_some(key));
        if belongs && code.len() < length {
            return true;
        }
        let code = std::mem::take(code);
        let value = u32::from_str_radix(&code[usize::from(radix != 10)..], radix).ok();
        let value = value.map(|it| if length > 4 { it } else { it.min(255) });
        self.retype(value.and_then(char::from_u32).as_slice());
        belongs
    }

    fn move_in_text(&mut self, key: Key) -> Outcome {
        let motion = match key {
            LEFT => Motion::Left,
            UP => Motion::Line(Way::Backward),
            DOWN => Motion::Line(Way::Forward),
            HOME => Motion::LineStart,
            PAGE_UP => return self.scroll(Scroll::Page(Way::Backward), None),
            PAGE_DOWN => return self.scroll(Scroll::Page(Way::Forward), None),
            WORD_LEFT => Motion::WordStart(Way::Backward, Word::Small),
            WORD_RIGHT => Motion::WordStart(Way::Forward, Word::Small),
            END => {
                self.cursor = self.end_of(self.cursor.line);
                self.aim(LINE_END);
                return Ok(());
            }
            _ => {
                ensure(self.at(self.cursor).is_some())?;
                self.forward();
                self.forget_goal();
                return Ok(());
            }
        };
        self.go(&motion, None, None).map(drop)
    }

    /// A key that changes the text, and that `.` types again.
    pub(super) fn typed(&mut self, key: Key) -> Outcome {
        let prefix = self.insertion().prefix.take();
        if prefix == Some(CTRL_R) {
            self.note_typing(key);
            let (way, style) = (Way::Backward, PutStyle::CursorAfter);
            return self.put_register(Put { way, style }, Some(key), 1);
        }
        let is_literal = prefix == Some(CTRL_V);

        self.insertion().auto_indented &= key != DELETE;

        let start = self.insertion().stop;
        let erases = matches!(key, BACKSPACE | CTRL_H | CTRL_W | CTRL_U) && !is_literal;
        ensure(!erases || self.cursor != Place::default())?;
        self.note_typing(key);
        self.forget_goal();
        let level = self.vim.options.shift_width;
        match key {
            _ if is_literal && is_special(key) => {}
            CTRL_J if is_literal => self.type_text("\0"),
            _ if is_literal => self.type_text(&key.to_string()),
            _ if erases => self.erase(key, start),
            CTRL_V | CTRL_R => self.insertion().prefix = Some(key),
            ENTER | CTRL_J => self.break_line(),
            PASTED_BREAK => self.insert_as_it_is("\n"),
            TAB => self.type_tab(),
            DELETE => self.erase_ahead(),
            CTRL_T => self.indent_own_line((self.indent(self.cursor.line) / level + 1) * level),
            CTRL_D => {
                self.indent_own_line(
                    self.indent(self.cursor.line).saturating_sub(1) / level * level,
                );
            }
            _ if key.is_control() || is_special(key) => {}
            _ => {
                let begins_line = line::is_white(&self.own_line()[..self.cursor.byte]);
                self.type_text(key.encode_utf8(&mut [0; 4]));
                if begins_line && "{}#".contains(key) && self.vim.options.is_c() {
                    self.indent_smartly();
                }
            }
        }
        if matches!(key, CTRL_T | CTRL_D) && !line::is_white(&self.own_line()) {
            self.insertion().auto_indented = false;
        }
        Ok(())
    }

    /// Types one character, over another in Replace mode.
    fn type_text(&mut self, text: &str) {
        let (own, Place { line, byte }) = (self.own_line(), self.cursor);
        let mut end = byte;
        if self.insertion().replaces {
            end = line::next(&own, byte);
            let replaced = (end > byte).then(|| own[byte..end].to_owned());
            self.insertion().replaced.push(replaced);
        }
        self.cursor = self.splice_line(line, byte..end, text);
        self.insertion().auto_indented = false;
    }

    fn type_tab(&mut self) {
        let (text, options) = (self.own_line(), &self.vim.options);
        let in_margin = self.cursor.byte <= line::margin(&text);
        let step = if in_margin {
            options.shift_width
        } else {
            options.tab_stop
        };
        if !options.expand_tab && step == options.tab_stop {
            return self.type_text("\t");
        }
        let (column, expands) = (self.cells(self.cursor).start, options.expand_tab);
        let spaces = step - column % step;
        self.type_text(" ");
        self.cursor = self.splice(self.cursor..self.cursor, &line::spaces(spaces - 1));
        if self.insertion().replaces {
            self.insertion().replaced.extend(vec![None; spaces - 1]);
        } else if !expands {
            let blanks = self.vim.options.blanks(0, column + spaces);
            self.cursor = self.splice_line(self.cursor.line, 0..self.cursor.byte, &blanks);
        }
    }

    fn break_line(&mut self) {
        let (text, Place { line, byte }) = (self.own_line(), self.cursor);
        let (before, after) = text.split_at(byte);
        let indents = self.vim.options.auto_indent;
        let margin = self.inherited_margin(before);
        let dropped = if indents { line::margin(after) } else { 0 };
        let start = match self.insertion().auto_indented {
            true => before.trim_end_matches(line::BLANKS).len(),
            false => byte,
        };
        self.cursor = self.splice_line(line, start..byte + dropped, &format!("\n{margin}"));
        self.move_marks(line + 1..line + 1, 1);
        self.local.line_before = None;
        self.indent_smartly();
        let (added, insertion) = (self.cursor.byte + 1, self.insertion());
        insertion.auto_indented = indents;
        if insertion.replaces {
            insertion.replaced.push(Some(after[..dropped].into()));
            insertion.replaced.extend(vec![None; added - 1]);
        }
    }

    fn erase_ahead(&mut self) {
        let mut end = self.cursor;
        if self.step(&mut end) == Stepped::Nowhere {
            return;
        }

        self.splice(self.cursor..end, "");
        if end.line > self.cursor.line {
            self.join_marks(self.cursor, 0);
        }
    }

    /// Backspace, Ctrl+W and Ctrl+U. The last two stop once where the typing started.
    fn erase(&mut self, key: Key, start: Place) {
        let (text, Place { line, byte }) = (self.own_line(), self.cursor);
        let margin = line::margin(&text);
        if byte == 0 {
            return self.erase_line_break();
        }
        let before = &text[..byte];
        let mut padding = 0;
        let mut stop = match key {
            CTRL_U if self.vim.options.auto_indent && margin < byte => margin,
            CTRL_U => 0,
            CTRL_W => {
                let word = before.trim_end_matches(line::BLANKS);
                let class = line::at(word, line::last(word)).map(Class::of);
                let mut stop = word.len();
                while stop > 0 && line::at(word, line::previous(word, stop)).map(Class::of) == class
                {
                    stop = line::previous(word, stop);
                }
                stop
            }
            // In the indentation, a step back is a level.
            _ if byte <= margin => {
                let level = self.vim.options.shift_width;
                let column = (self.cells(self.cursor).start - 1) / level * level;
                let stop = line::byte_at_cell(&text, column, self.tab());
                padding = column - line::cells(&text, stop, self.tab()).start;
                stop
            }
            _ => line::previous(&text, byte),
        };
        if matches!(key, CTRL_W | CTRL_U)
            && start.line == line
            && (stop..byte).contains(&start.byte)
        {
            stop = start.byte;
        }
        while self.insertion().replaces && self.cursor.byte > stop {
            let end = self.cursor;
            self.backward();
            if let Some(replaced) = self.insertion().replaced.pop() {
                self.splice(self.cursor..end, &replaced.unwrap_or_default());
            }
        }
        if !self.insertion().replaces {
            self.cursor = self.splice_line(line, stop..byte, &line::spaces(padding));
        }
        let (cursor, insertion) = (self.cursor, self.insertion());
        insertion.auto_indented &= cursor.byte > 1;
        insertion.start = insertion.start.min(cursor);
        if insertion.stop.line == cursor.line {
            insertion.stop = insertion.stop.min(cursor);
        }
    }

    fn erase_line_break(&mut self) {
        let (end, seam) = (self.cursor, self.end_of(self.cursor.line - 1));
        let insertion = self.insertion();
        let was_typed = insertion.start.line < end.line;
        let restored = insertion.replaced.pop().flatten().unwrap_or_default();
        if was_typed || !insertion.replaces {
            self.splice(seam..end, &restored);
            self.join_marks(seam, 0);
        }
        self.cursor = seam;
        let insertion = self.insertion();
        (insertion.auto_indented, insertion.start) = (false, insertion.start.min(seam));
        if !insertion.stop_is_fixed {
            insertion.stop = insertion.start;
        }
    }

    fn type_register(&mut self, name: char) -> Outcome {
        let keys: Vec<Key> = match name {
            '.' => self.vim.memory.inserted.clone(),
            // Several lines are put as they are, and `.` reads the register again.
            '-' => vec![CTRL_R, name],
            _ if name.is_alphanumeric() || "+*".contains(name) => {
                match self.register(Some(name))? {
                    register if register.lines.len() > 1 => vec![CTRL_R, name],
                    register => as_keys(&register.text()),
                }
            }
            _ => as_keys(&self.register(Some(name))?.text()),
        };
        self.spend(keys.len())?;
        self.retype(&keys);
        Ok(())
    }

    /// Ctrl+E and Ctrl+Y: the character below or above the cursor.
    fn copy_neighbour(&mut self, below: bool) -> Outcome {
        let number = self
            .cursor
            .line
            .checked_add_signed(if below { 1 } else { -1 });
        let text = self.line(number.ok_or(Failed)?);
        let byte = line::byte_at_cell(&text, self.cells(self.cursor).start, self.tab());
        self.retype(&[CTRL_V, line::at(&text, byte).ok_or(Failed)?]);
        Ok(())
    }

    fn insert_as_it_is(&mut self, text: &str) {
        let start = self.cursor;
        self.cursor = self.splice(start..start, text);
        self.move_marks(
            start.line + 1..start.line + 1,
            self.cursor.line - start.line,
        );
        self.insertion().auto_indented = false;
        self.forget_goal();
    }

    /// Takes text that the terminal pasted. It goes in as it is, whatever the mode.
    pub fn paste(&mut self, text: &str) {
        self.vim.pending.clear();
        match self.vim.input {
            Input::Prompt(_) => self.type_in_prompt(text.lines().next().unwrap_or_default()),
            Input::Insert => {
                let quote = |key| {
                    if key == '\n' {
                        vec![PASTED_BREAK]
                    } else {
                        vec![CTRL_V, key]
                    }
                };
                text.chars()
                    .flat_map(quote)
                    .for_each(|key| self.note_typing(key));
                self.insert_as_it_is(text);
            }
            Input::Command => {
                self.close_step();
                match self.take_selection(None) {
                    Ok(mut region) => {
                        if region.extent == Extent::Lines {
                            (region.start.byte, region.end) = (0, self.end_of(region.end.line));
                            region.extent = Extent::Characters;
                        }
                        self.cursor = region.start;
                        self.remove(&region);
                    }
                    Err(_) => self.cursor.byte = line::next(&self.own_line(), self.cursor.byte),
                }
                self.insert_as_it_is(text);
                self.cursor.byte = line::previous(&self.own_line(), self.cursor.byte);
            }
            Input::Confirm(_) | Input::Shell(_) => {}
        }
        self.settle();
    }
}
