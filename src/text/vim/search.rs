//! `/`, `?`, `n`, `*` and `gn`.

use std::ops::Range;
use std::rc::Rc;

use super::finder::Finder;
use super::line::{self, Class};
use super::pattern::{self, Pattern};
use super::state::{Input, Offset, Reach, Selected};
use super::{Engine, Extent, Failed, Outcome, Place, Vim, Way};
use crate::text::Document;

/// A count on a search goes round the file, so it needs an end of its own.
const MOST_SEARCHES: usize = 10_000;

impl Vim {
    /// The bytes of a line to show as matches: of the search being typed, or else of the last one.
    pub fn matches_in(&self, document: &Document, line: usize) -> Vec<Range<usize>> {
        let pattern = match &self.input {
            Input::Prompt(prompt) if prompt.preview.is_some() => &prompt.preview,
            _ if self.memory.highlighting && self.options.highlight_search => &self.memory.pattern,
            _ => &None,
        };
        let Some(pattern) = pattern else {
            return Vec::new();
        };
        let text = document.line(line);
        let all = std::iter::successors(pattern.find(&text, 0), |last| {
            let from = last.bytes.end.max(line::next(&text, last.bytes.start));
            pattern.find(&text, from).filter(|_| from < text.len())
        });
        all.map(|it| it.bytes).filter(|it| !it.is_empty()).collect()
    }
}

fn offset(text: &str) -> Offset {
    let number = |text: &str| match text {
        "+" => 1,
        "-" => -1,
        _ => text.parse::<i16>().map_or(0, isize::from),
    };
    match text.split_at_checked(1) {
        Some(("e", rest)) => Offset::End(number(rest)),
        Some(("s" | "b", rest)) => Offset::Start(number(rest)),
        Some(("+" | "-", _)) => Offset::Lines(number(text)),
        _ if text.starts_with(|it: char| it.is_ascii_digit()) => Offset::Lines(number(text)),
        _ => Offset::None,
    }
}

impl Engine<'_> {
    pub(super) fn compile(
        &self,
        source: &str,
        ignore_case: Option<bool>,
    ) -> Result<Rc<Pattern>, String> {
        let (options, memory) = (&self.vim.options, &self.vim.memory);
        let source = match (source, &memory.pattern) {
            ("", Some(last)) => &last.source,
            ("", None) => return Err("There is no earlier pattern.".into()),
            _ => source,
        };
        let is_exact = options.smart_case && pattern::has_capital(source);
        let ignore_case = ignore_case.unwrap_or(options.ignore_case && !is_exact);
        Pattern::new(
            source,
            ignore_case,
            memory.replacement.as_deref().unwrap_or_default(),
        )
        .map(Rc::new)
    }

    /// Makes this the pattern that `n` finds. An empty one stands for the last.
    pub(super) fn use_pattern(
        &mut self,
        source: &str,
        ignore_case: Option<bool>,
    ) -> Outcome<Rc<Pattern>> {
        let pattern = self
            .compile(source, ignore_case)
            .or_else(|why| self.complain(why))?;
        self.vim.memory.pattern = Some(pattern.clone());
        self.vim.memory.highlighting = true;
        Ok(pattern)
    }

    pub(super) fn search(&mut self, way: Way, typed: &str, count: usize) -> Outcome<Reach> {
        let (source, rest) = pattern::split(typed, if way == Way::Forward { '/' } else { '?' });
        let offset = match (typed, self.vim.memory.search) {
            ("", Some((_, last))) => last,
            _ => offset(rest.unwrap_or_default()),
        };
        self.vim.memory.search = Some((way, offset));
        let pattern = self.use_pattern(&source, None)?;
        self.go_to_match(&pattern, way, offset, count)
    }

    pub(super) fn search_again(&mut self, reversed: bool, count: usize) -> Outcome<Reach> {
        let (way, offset) = self
            .vim
            .memory
            .search
            .unwrap_or((Way::Forward, Offset::None));
        let way = if reversed { way.reversed() } else { way };
        let (pattern, from) = (self.use_pattern("", None)?, self.cursor);
        let reach = self.go_to_match(&pattern, way, offset, count)?;
        // A match at the end of the line may leave the cursor where it was.
        let is_stuck = self.cursor == from && !self.vim.memory.went_round;
        match is_stuck && !matches!(offset, Offset::Lines(_)) {
            true => self.go_to_match(&pattern, way, offset, count + 1),
            false => Ok(reach),
        }
    }

    fn shifted(&self, mut place: Place, by: isize) -> Place {
        let step = if by < 0 { Self::retreat } else { Self::advance };
        for _ in 0..by.abs() {
            step(self, &mut place);
        }
        place
    }

    /// The last character of a match.
    fn last_of(&self, found: &Range<Place>) -> Place {
        let mut end = found.end;
        if !found.is_empty() {
            self.step_back(&mut end);
        }
        self.within(end)
    }

    fn go_to_match(
        &mut self,
        pattern: &Pattern,
        way: Way,
        offset: Offset,
        count: usize,
    ) -> Outcome<Reach> {
        self.forget_goal();
        let (to_end, by) = match offset {
            Offset::End(by) => (true, by),
            Offset::Start(by) => (false, by),
            _ => (false, 0),
        };
        let landing = |it: &Range<Place>| if to_end { self.last_of(it) } else { it.start };
        // The cursor cannot stand on the end of a line, so a match there is on its last character.
        let seen = |it: &Range<Place>| match landing(it) {
            place if way == Way::Forward && !to_end && self.at(place).is_none() => {
                Place::new(place.line, place.byte.saturating_sub(1))
            }
            place => place,
        };
        let finder = Finder::new(self, pattern);
        let found = (0..count.min(MOST_SEARCHES)).try_fold(
            (self.shifted(self.cursor, -by), false),
            |(from, went_round), _| {
                let (found, wrapped) = finder.next(from, way, seen)?;
                Some((landing(&found), went_round || wrapped))
            },
        );
        let Some((place, went_round)) = found else {
            return self.complain(format!("Pattern not found: {}", pattern.source));
        };
        self.vim.memory.went_round = went_round;
        if went_round {
            self.inform(match way {
                Way::Forward => "The search went on from the top.",
                Way::Backward => "The search went on from the bottom.",
            });
        }
        self.jump_to(match offset {
            Offset::Lines(by) => Place::new(place.line.saturating_add_signed(by), 0),
            _ => self.shifted(place, by),
        });
        self.keep_on_text();
        Ok(match offset {
            Offset::Lines(_) => Reach::Lines,
            Offset::End(_) => Reach::Inclusive,
            _ => Reach::Exclusive,
        })
    }

    /// The word under or after the cursor, or else the punctuation.
    pub(super) fn word_near_cursor(&self) -> Option<Range<usize>> {
        let (text, byte) = (self.own_line(), self.cursor.byte);
        let class = |at| line::at(&text, at).map_or(Class::Blank, Class::of);
        let places = || {
            std::iter::successors(Some(byte), |&at| {
                (at < text.len()).then(|| line::next(&text, at))
            })
        };
        let first = places().find(|&at| class(at).is_word());
        let first = first.or_else(|| places().find(|&at| class(at) != Class::Blank))?;
        let mut start = first;
        while start > 0 && class(line::previous(&text, start)) == class(first) {
            start = line::previous(&text, start);
        }
        Some(start..places().find(|&at| at > first && class(at) != class(first))?)
    }

    pub(super) fn search_word(&mut self, way: Way, whole: bool, count: usize) -> Outcome<Reach> {
        let Some(bytes) = self.word_near_cursor() else {
            return self.complain("There is no word under the cursor.");
        };
        let word = &self.own_line()[bytes.clone()];
        let escape = |it| {
            "/.*~[^$\\"
                .contains(it)
                .then_some('\\')
                .into_iter()
                .chain([it])
        };
        let source = match whole && word.starts_with(line::is_word) {
            true => format!(r"\<{word}\>"),
            false => word.chars().flat_map(escape).collect(),
        };
        self.jump_to(Place::new(self.cursor.line, bytes.start));
        let (context, previous) = (
            self.local.marks.get(&'\'').copied(),
            self.local.previous_context,
        );
        let reach = self.search_for(&source, Some(self.vim.options.ignore_case), way, count);
        self.local.marks.extend(context.map(|place| ('\'', place)));
        self.local.previous_context = previous;
        self.vim
            .memory
            .jumps
            .pop_if(|_| reach.is_ok() && self.visiting.is_none());
        self.vim.memory.jump = self.vim.memory.jumps.len();
        reach
    }

    /// `*` and `#` on a selection.
    pub(super) fn search_selection(&mut self, way: Way, count: usize) -> Outcome {
        let region = self.selected_region().ok_or(Failed)?;
        let row = |number| self.line(number)[self.bytes_in(&region, number)].replace('\\', r"\\");
        let source = format!(
            r"\V{}",
            region.lines().map(row).collect::<Vec<_>>().join(r"\n")
        );
        if source == r"\V" {
            self.end_visual();
            return Err(Failed);
        }
        // From the middle of the selection, the first match back is the selection itself.
        let is_inside = way == Way::Backward && self.cursor > region.start;
        self.end_visual();
        self.keep_on_text();
        self.forget_goal();
        self.search_for(&source, None, way, count + usize::from(is_inside))
            .map(drop)
    }

    fn search_for(
        &mut self,
        source: &str,
        ignore_case: Option<bool>,
        way: Way,
        count: usize,
    ) -> Outcome<Reach> {
        self.vim.memory.search = Some((way, Offset::None));
        self.vim.memory.searches.push(source.into());
        let pattern = self.use_pattern(source, ignore_case)?;
        self.go_to_match(&pattern, way, Offset::None, count)
    }

    /// `gn` and `gN`: selects the match at the cursor or the next, or grows the selection to it.
    pub(super) fn select_match(&mut self, way: Way, count: usize) -> Outcome {
        let pattern = self.use_pattern("", None)?;
        let (finder, cursor) = (Finder::new(self, &pattern), self.cursor);
        let far_end = |it: &Range<Place>| {
            if way == Way::Forward {
                self.last_of(it)
            } else {
                it.start
            }
        };
        let is_here = |it: &Range<Place>| (it.start..=self.last_of(it)).contains(&cursor);
        let here = finder.in_line(cursor.line).find(is_here);
        let here = here.filter(|it| self.vim.selected.is_none() || far_end(it) != cursor);
        let next = |from| Some(finder.next(from, way, far_end)?.0);
        let mut all = std::iter::successors(here.or_else(|| next(cursor)), |it| next(far_end(it)));
        let found = all.nth(count.min(MOST_SEARCHES) - 1).ok_or(Failed)?;
        let near_end = if way == Way::Forward {
            found.start
        } else {
            self.last_of(&found)
        };
        let cursor = far_end(&found);
        self.vim.selected = Some(Selected {
            extent: Extent::Characters,
            anchor: self.vim.selected.map_or(near_end, |it| it.anchor),
        });
        self.cursor = cursor;
        self.forget_goal();
        Ok(())
    }
}
