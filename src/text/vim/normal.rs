//! Carrying out a command of Normal or Visual mode.

use super::command::{Action, Case, Command, Entry, Motion, Operator, Target};
use super::key::{self, Key};
use super::state::{Input, Region, Repeat, Size};
use super::{Engine, Extent, Failed, LINE_END, Outcome, Place, Request, Way, ensure, line};

impl Engine<'_> {
    pub(super) fn run(&mut self, command: Command) -> Outcome {
        let (count, times) = (command.count, command.times());
        match &command.action {
            Action::Move(Motion::Search(way, None))
            | Action::Operate(_, Target::Motion(Motion::Search(way, None)), _) => {
                let sign = if *way == Way::Forward { '/' } else { '?' };
                self.open_prompt(sign, String::new(), Some(command));
            }
            Action::Move(Motion::Mark { name, .. }) if self.leave_for_mark(*name) => {}
            Action::Move(motion) => drop(self.go(motion, count, None)?),
            Action::Operate(..) => self.operate(&command, None)?,
            &Action::OperateOnLines(operator) | &Action::OperateToEnds(operator) => {
                self.operate_on_lines(operator, command)?;
            }
            Action::Select(object) => drop(self.object(*object, times)?),
            Action::SelectMatch(way) => self.select_match(*way, times)?,
            Action::SearchSelection(way) => self.search_selection(*way, times)?,
            Action::Visual(extent) => self.toggle_visual(*extent, count),
            Action::Reselect => self.reselect()?,
            Action::OtherEnd => self.other_end(),
            Action::OtherCorner => self.other_corner(),
            Action::Insert(entry) => {
                let again = if *entry == Entry::LastPlace {
                    Entry::Before
                } else {
                    *entry
                };
                let action = Action::Insert(again);
                self.remember(
                    &Command {
                        action,
                        ..command.clone()
                    },
                    None,
                );
                self.enter(*entry, times);
            }
            Action::ReplaceCharacters(with) => self.replace_characters(*with, &command)?,
            Action::ToggleCase => self.toggle_case(&command)?,
            Action::Join(spacing) => {
                let lines = times.max(2).min(self.line_count() - self.cursor.line);
                ensure(lines > 1 || times > 2)?;
                let count = Some(lines);
                self.remember(
                    &Command {
                        count,
                        ..command.clone()
                    },
                    None,
                );
                self.join(lines, *spacing);
            }
            Action::Put(put) if self.vim.selected.is_some() => self.put_over(*put, &command)?,
            Action::Put(put) => {
                self.remember(&command, None);
                self.put_register(*put, command.register, times)?;
            }
            Action::Add(way) => {
                self.remember(&command, None);
                self.add_at_cursor(*way, times)?;
            }
            Action::BlankLines(way) => {
                self.afford(times, 1)?;
                self.remember(&command, None);
                let above = *way == Way::Backward;
                let before = self.cursor.line + usize::from(!above);
                self.insert_lines(before, &vec![String::new(); times]);
                self.cursor.line += if above { times } else { 0 };
                self.forget_goal();
            }
            Action::Undo => self.travel(Way::Backward, times)?,
            Action::Redo => self.travel(Way::Forward, times)?,
            Action::UndoLine => self.undo_line()?,
            Action::Repeat => self.repeat(&command)?,
            Action::Record(name) => self.start_recording(*name)?,
            Action::StopRecording => self.stop_recording(),
            Action::Play(name) => self.play(*name, times)?,
            Action::PlayRecorded => self.play(self.vim.memory.recorded.ok_or(Failed)?, times)?,
            Action::Mark(name) => self.set_mark(*name, self.cursor)?,
            Action::Jump(way) => self.jump(*way, times)?,
            Action::Change(way) => self.go_to_change(*way, times)?,
            Action::Scroll(scroll) => self.scroll(*scroll, count)?,
            Action::CommandLine => self.open_command_line(count),
            Action::Ex("&&") => self.ex(&format!(".,.+{}&&", times - 1))?,
            Action::Ex(line) => self.ex(line)?,
            Action::Definition => {
                self.vim.memory.tags.push((self.file, self.cursor));
                self.requests.push(Request::Definition);
            }
            Action::Return => self.return_from_definition()?,
            Action::Request(request) => self.requests.push(request.clone()),
            Action::Escape => {
                ensure(self.vim.selected.is_some() || self.vim.memory.suspended.is_some())?;
                self.end_visual();
                self.forget_goal();
            }
        }
        Ok(())
    }

    fn operate_on_lines(&mut self, operator: Operator, command: Command) -> Outcome {
        let extent = self.vim.selected.map(|it| it.extent);
        match (&command.action, extent) {
            (Action::OperateToEnds(_), Some(Extent::Block)) => self.aim(LINE_END),
            (_, Some(Extent::Block)) if operator != Operator::Change => {}
            _ => self.set_extent(Extent::Lines),
        }
        let action = Action::Operate(operator, Target::Selection, None);
        self.operate(&Command { action, ..command }, None)
    }

    fn open_command_line(&mut self, count: Option<usize>) {
        let range = match (self.vim.selected, count) {
            (Some(selected), _) => {
                let start = match selected.extent {
                    Extent::Lines => Place::new(selected.anchor.line, 0),
                    _ => selected.anchor,
                };
                let corner = self
                    .selected_region()
                    .filter(|it| it.extent == Extent::Block);
                self.end_visual();
                self.cursor = corner.map_or(self.cursor.min(start), |it| it.start);
                self.forget_goal();
                "'<,'>".into()
            }
            (None, None) => String::new(),
            (None, Some(1)) => ".".into(),
            (None, Some(count)) => format!(".,.+{}", count - 1),
        };
        self.open_prompt(':', range, None);
    }

    /// Makes this the command that `.` repeats.
    pub(super) fn remember(&mut self, command: &Command, size: Option<Size>) {
        self.vim.memory.repeat = Some(Repeat {
            command: command.clone(),
            size,
            typed: Vec::new(),
        });
    }

    fn repeat(&mut self, dot: &Command) -> Outcome {
        let repeat = self.vim.memory.repeat.clone().ok_or(Failed)?;
        let mut command = repeat.command;
        // Each repeat takes the next of the numbered registers.
        command.register = match command.register {
            Some(digit @ '1'..='8') => Some((digit as u8 + 1) as char),
            own => own.or(dot.register),
        };
        match repeat.size {
            Some(size) => self.operate(&command, Some(size))?,
            None => self.run(Command {
                count: dot.count.or(command.count),
                ..command
            })?,
        }
        if matches!(self.vim.input, Input::Insert) {
            self.retype(&repeat.typed);
            self.leave_insert()?;
        }
        Ok(())
    }

    /// Where `count` characters from the cursor end, if the line has so many.
    fn after_characters(&self, count: usize) -> Option<usize> {
        let text = self.own_line();
        let step = |byte, _| (byte < text.len()).then(|| line::next(&text, byte));
        (0..count).try_fold(self.cursor.byte, step)
    }

    fn replace_characters(&mut self, with: Key, command: &Command) -> Outcome {
        let (count, Place { line, byte }) = (command.times(), self.cursor);
        let end = self.after_characters(count).ok_or(Failed)?;
        self.remember(command, None);
        match with {
            key::ENTER | key::CTRL_J => {
                self.splice_line(line, byte..end, "");
                self.begin_insert();
                self.retype(&[key::ENTER]);
                self.leave_insert()?;
            }
            key::TAB => {
                self.begin_insert();
                self.vim.memory.insertion.replaces = true;
                self.retype(&vec![key::TAB; count]);
                self.leave_insert()?;
            }
            _ => {
                let text = with.to_string().repeat(count);
                let start = self.cursor;
                self.cursor = self.splice_line(line, byte..end, &text);
                self.cursor.byte -= with.len_utf8();
                self.mark_change(start, self.cursor);
                self.note_changed_place(self.cursor, false);
                self.vim.memory.inserted = vec![with];
            }
        }
        self.remember(command, None);
        self.forget_goal();
        Ok(())
    }

    fn toggle_case(&mut self, command: &Command) -> Outcome {
        let (text, start) = (self.own_line(), self.cursor);
        ensure(!text.is_empty())?;
        self.remember(command, None);
        let end = self.after_characters(command.times()).unwrap_or(text.len());
        let region = Region {
            extent: Extent::Characters,
            start,
            end: Place::new(start.line, end),
            ..Region::of_lines(start.line..start.line + 1)
        };
        self.change_case(&region, Case::Toggle);
        self.cursor.byte = end + self.own_line().len() - text.len();
        self.keep_on_text();
        self.mark_change(start, self.cursor);
        self.forget_goal();
        Ok(())
    }
}
