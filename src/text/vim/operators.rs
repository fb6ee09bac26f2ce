//! Finding the text that an operator takes, and deleting, changing and yanking it.

use super::command::{Action, Command, Motion, Operator, Target};
use super::state::{Reach, Region, Register, Selected, Size};
use super::{Engine, Extent, Failed, Outcome, Place, ensure, line};

impl Engine<'_> {
    /// With a size, this is `.` repeating what was done to a selection.
    pub(super) fn operate(&mut self, command: &Command, size: Option<Size>) -> Outcome {
        let Action::Operate(operator, target, forced) = &command.action else {
            return Err(Failed);
        };
        let (operator, goal, origin) = (*operator, self.local.goal, self.cursor);
        let mut times = 1;
        let mut region = match target {
            Target::Selection => {
                times = command.times();
                self.take_selection(size)?
            }
            Target::Match(way) => {
                self.select_match(*way, command.times())?;
                self.take_selection(None)?
            }
            _ => self.pass_over(command, operator, target, *forced)?,
        };
        if !matches!(operator, Operator::Yank) {
            let size = size.or(self.vim.memory.size);
            self.remember(command, size.filter(|_| *target == Target::Selection));
        }
        let takes_lines = matches!(
            operator,
            Operator::Shift(_) | Operator::Reindent | Operator::Join(_) | Operator::Filter
        ) || matches!(operator, Operator::Format { .. } | Operator::Comment);
        if region.was_selected
            && region.extent == Extent::Characters
            && self.at(region.end).is_none()
        {
            region.inclusive = false;
            if !takes_lines && region.end.line < self.last_line() {
                region.end = Place::new(region.end.line + 1, 0);
            }
        }
        let keeps_column = region.extent == Extent::Lines;
        let is_empty = region.extent != Extent::Lines
            && region.start == region.end
            && (!region.inclusive || operator == Operator::Yank && self.at(region.end).is_none());
        let ended_at_line_start = self.pull_back_end(&mut region);
        self.cursor = region.start;
        self.forget_goal();
        let writes = matches!(
            operator,
            Operator::Delete | Operator::Change | Operator::Yank
        );
        ensure(!writes || Self::is_writable(command.register))?;
        match operator {
            Operator::Delete | Operator::Change if is_empty => {
                if operator == Operator::Change || !self.is_empty() {
                    self.keep_own_line();
                }
                if operator == Operator::Change {
                    self.begin_insert();
                }
            }
            Operator::Delete => {
                self.widen_deletion(&mut region, forced.is_some());
                self.delete(&region, command.register);
            }
            Operator::Change => self.change(&region, command.register),
            Operator::Yank => self.yank(&region, command.register),
            Operator::Shift(way) => self.shift(&region, way, times)?,
            Operator::Reindent => {
                self.reindent(region.lines());
                self.go_to_goal();
            }
            Operator::Case(case) => {
                // In Vim, a motion that stays at a line's start takes the line: on the first, a character.
                if is_empty && region.start.byte == 0 {
                    region.inclusive = true;
                    if region.start.line > 0 {
                        region.end = self.end_of(region.start.line);
                    }
                }
                self.change_case(&region, case);
            }
            Operator::Format { keeps_cursor } => {
                self.format(region.lines(), keeps_cursor.then_some(origin));
                if ended_at_line_start && !keeps_cursor && self.cursor.line < self.last_line() {
                    self.cursor.line += 1;
                    self.go_to_text();
                }
            }
            Operator::Comment => self.toggle_comment(region.lines()),
            Operator::Filter => {
                let range = match region.lines().len() - 1 {
                    _ if region.was_selected => "'<,'>".into(),
                    0 => ".".into(),
                    more => format!(".,.+{more}"),
                };
                self.open_prompt(':', range + "!", None);
            }
            Operator::Join(spacing) => {
                let lines = region.lines().len().max(2);
                ensure(region.start.line + lines <= self.line_count())?;
                self.join(lines, spacing);
            }
            Operator::Replace(with) if !is_empty => self.fill(&region, with),
            Operator::Replace(_) => {}
            Operator::Insert | Operator::Append => {
                self.insert_beside(&region, operator == Operator::Append, times);
            }
            Operator::Add { way, progressive } => self.add_in(&region, way, times, progressive),
        }
        let is_by_lines = region.extent == Extent::Lines && (keeps_column || !ended_at_line_start);
        if is_by_lines && matches!(operator, Operator::Delete | Operator::Shift(_)) {
            self.go_to_cell(goal);
        }
        Ok(())
    }

    /// Makes the motion, and returns what it passed.
    fn pass_over(
        &mut self,
        command: &Command,
        operator: Operator,
        target: &Target,
        forced: Option<Extent>,
    ) -> Outcome<Region> {
        let (from, count) = (self.cursor, command.count);
        let (start, reach) = match target {
            Target::Object(object) => self.object(*object, command.times())?,
            Target::Motion(motion) => (from, self.go(motion, count, Some(operator))?),
            _ => (from, self.go(&Motion::OwnLine, count, Some(operator))?),
        };
        if forced.is_some_and(|it| it != Extent::Lines)
            && *target == Target::Motion(Motion::OwnLine)
            && operator == Operator::Delete
        {
            self.go_to_text();
        }
        let is_jump = matches!(
            target,
            Target::Motion(
                Motion::Partner
                    | Motion::Sentence(_)
                    | Motion::Paragraph(_)
                    | Motion::Mark { .. }
                    | Motion::Search(..)
                    | Motion::SearchAgain { .. }
                    | Motion::SearchWord { .. }
            )
        );
        let (extent, inclusive) = match (forced, reach) {
            (Some(Extent::Block), _) => {
                let extent = Extent::Block;
                self.vim.selected = Some(Selected {
                    extent,
                    anchor: start,
                });
                let inclusive = reach == Reach::Inclusive;
                return Ok(Region {
                    inclusive,
                    ..self.take_selection(None)?
                });
            }
            (Some(Extent::Lines), _) | (None, Reach::Lines) => (Extent::Lines, false),
            (Some(_), Reach::Lines) => (Extent::Characters, false),
            (Some(_), _) => (Extent::Characters, reach != Reach::Inclusive),
            (None, _) => (Extent::Characters, reach == Reach::Inclusive),
        };
        Ok(Region {
            extent,
            start: start.min(self.cursor),
            end: start.max(self.cursor),
            inclusive,
            is_jump,
            is_exact: reach == Reach::Exact,
            ..Region::of_lines(0..1)
        })
    }

    /// An exclusive motion to the start of a line ends on the line before. If it also began in
    /// the indentation, it takes whole lines.
    fn pull_back_end(&self, region: &mut Region) -> bool {
        let pulls = region.extent == Extent::Characters
            && !(region.inclusive || region.was_selected || region.is_exact)
            && region.end.byte == 0
            && region.end.line > region.start.line;
        if pulls {
            let text = self.line(region.end.line - 1);
            region.end = Place::new(region.end.line - 1, line::last(&text));
            region.inclusive = !text.is_empty();
            if self.starts_in_margin(region) {
                region.extent = Extent::Lines;
            }
        }
        pulls
    }

    fn starts_in_margin(&self, region: &Region) -> bool {
        region.start.byte <= line::margin(&self.line(region.start.line))
    }

    /// A deletion over several lines that would leave only blanks takes those too.
    fn widen_deletion(&self, region: &mut Region, is_forced: bool) {
        let rest = self.end_after(region);
        if region.extent == Extent::Characters
            && !(region.was_selected || is_forced)
            && region.lines().len() > 1
            && line::is_white(&self.line(rest.line)[rest.byte..])
            && self.starts_in_margin(region)
        {
            region.extent = Extent::Lines;
        }
    }

    /// The place just past a region of characters.
    pub(super) fn end_after(&self, region: &Region) -> Place {
        let Place { line, byte } = self.within(region.end);
        match region.inclusive {
            true => Place::new(line, line::next(&self.line(line), byte)),
            false => Place::new(line, byte),
        }
    }

    fn text_of(&self, region: &Region) -> Register {
        let lines = match region.extent {
            Extent::Characters => self.between(region.start, self.end_after(region)),
            Extent::Lines => self.lines(region.lines()),
            Extent::Block => self.block_text(region),
        };
        Register {
            extent: region.extent,
            lines,
            width: region
                .cells
                .len()
                .saturating_sub(region.to_line_ends.into()),
        }
    }

    pub(super) fn yank(&mut self, region: &Region, register: Option<char>) {
        self.store_yank(register, self.text_of(region));
        match region.extent {
            Extent::Lines => {
                self.mark_change(
                    Place::new(region.start.line, 0),
                    self.end_of(region.end.line),
                );
            }
            _ => {
                let mut end = region.end;
                if !region.inclusive && region.extent == Extent::Characters {
                    self.retreat(&mut end);
                }
                self.mark_change(region.start, end);
            }
        }
    }

    pub(super) fn delete(&mut self, region: &Region, register: Option<char>) {
        let is_one_line = region.extent != Extent::Lines && region.lines().len() == 1;
        if self.is_empty() || is_one_line && self.own_line().is_empty() {
            return;
        }
        self.store_deletion(register, self.text_of(region), region.is_jump);
        self.remove(region);
    }

    pub(super) fn remove(&mut self, region: &Region) {
        let mut end = region.start;
        match region.extent {
            Extent::Block => {
                self.delete_block(region);
                end.line = region.end.line;
            }
            Extent::Lines => {
                self.delete_lines(region.lines());
                self.local.line_before = None;
                self.cursor.line = region.start.line.min(self.last_line());
                self.go_to_text();
            }
            Extent::Characters => {
                let (start, rest) = (region.start, self.end_after(region));
                self.splice(start..rest, "");
                if rest.line > start.line {
                    self.move_marks(start.line + 1..rest.line, 0);
                    self.join_marks(start, 0);
                }
            }
        }
        self.mark_change(region.start, end);
    }

    fn change(&mut self, region: &Region, register: Option<char>) {
        if self.is_empty() {
            self.keep_own_line();
            return self.begin_insert();
        }
        self.store_deletion(register, self.text_of(region), region.is_jump);
        if region.extent != Extent::Lines {
            self.remove(region);
            self.begin_insert();
            if region.extent == Extent::Block {
                self.spread_insertion(region.lines(), region.cells.start, false, None);
            }
            return;
        }
        let first = region.start.line;
        self.cursor.line += usize::from(region.end.line > first);
        self.delete_lines(first + 1..region.end.line + 1);
        self.cursor = region.start;
        let (text, indents) = (self.own_line(), self.vim.options.auto_indent);
        let kept = if indents { line::margin(&text) } else { 0 };
        self.cursor = self.splice_line(first, kept..text.len(), "");
        self.local.line_before.take_if(|_| region.end.line > first);
        self.begin_insert();
        self.vim.memory.insertion.auto_indented = indents;
    }
}
