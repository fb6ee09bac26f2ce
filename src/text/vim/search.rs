//! `/`, `?`, `n`, `*` and `gn`.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::buffer::Stepped;
use super::line::{self, Class};
use super::pattern::{self, Found, Pattern};
use super::state::{Input, Offset, Reach, Selected};
use super::{Engine, Extent, Failed, Outcome, Place, Vim, Way};
use crate::text::Document;

/// A count on a search goes round the file, so it needs an end of its own.
const MOST_SEARCHES: usize = 10_000;

pub(super) struct Match {
    pub places: Range<Place>,
    pub text: String,
    pub groups: Vec<String>,
}

/// Finds a pattern in a text that does not change meanwhile.
pub(super) struct Finder<'a> {
    engine: &'a Engine<'a>,
    pattern: &'a Pattern,
    /// For a pattern that spans lines: all of the text, and where each line starts.
    whole: Option<(String, Vec<usize>)>,
    /// Where the last look in all of the text began, and what it found.
    last: RefCell<Option<(usize, Option<Found>)>>,
}

impl<'a> Finder<'a> {
    pub fn new(engine: &'a Engine<'a>, pattern: &'a Pattern) -> Self {
        let whole = pattern.spans_lines.then(|| {
            let text = engine.lines(0..engine.line_count()).join("\n") + "\n";
            let starts = text.match_indices('\n').map(|(at, _)| at + 1);
            let starts = [0].into_iter().chain(starts).collect();
            (text, starts)
        });
        let last = RefCell::default();
        Self {
            engine,
            pattern,
            whole,
            last,
        }
    }

    /// The first match that starts in a line, from a place on.
    pub fn find(&self, mut from: Place) -> Option<Match> {
        loop {
            let found = self.find_anywhere(from)?;
            if !self.pattern.in_selection || self.engine.was_selected(found.places.start) {
                return Some(found);
            }
            from = found.places.start;
            if self.engine.step(&mut from) > Stepped::ToLineEnd {
                return None;
            }
        }
    }

    fn find_anywhere(&self, from: Place) -> Option<Match> {
        let Some((text, starts)) = &self.whole else {
            let text = self.engine.line(from.line);
            let Found { bytes, groups } = self.pattern.find(&text, from.byte)?;
            let places = Place::new(from.line, bytes.start)..Place::new(from.line, bytes.end);
            let text = text[bytes].into();
            return Some(Match {
                places,
                text,
                groups,
            });
        };
        let at = starts[from.line] + from.byte;
        let mut last = self.last.borrow_mut();
        last.take_if(|(began, found)| {
            at < *began || found.as_ref().is_some_and(|it| it.bytes.start < at)
        });
        let (_, found) = last.get_or_insert_with(|| (at, self.pattern.find(text, at)));
        let Found { bytes, groups } = found
            .clone()
            .filter(|it| it.bytes.start < starts[from.line + 1])?;
        let place = |byte| {
            let line = starts.partition_point(|&start| start <= byte) - 1;
            Place::new(line, byte - starts[line])
        };
        let places = place(bytes.start)..place(bytes.end);
        Some(Match {
            places,
            text: text[bytes].into(),
            groups,
        })
    }

    /// Where to look for the match after this one, if its line has more.
    pub fn after(&self, found: &Range<Place>) -> Option<Place> {
        let text = self.engine.line(found.start.line);
        let byte = match found.is_empty() {
            true => line::next(&text, found.end.byte),
            false => found.end.byte,
        };
        (found.end.line == found.start.line && byte < text.len())
            .then_some(Place::new(found.end.line, byte))
    }

    fn in_line(&self, line: usize) -> impl Iterator<Item = Range<Place>> {
        let find = |from| Some(self.find(from)?.places);
        std::iter::successors(find(Place::new(line, 0)), move |last| {
            find(self.after(last)?)
        })
    }

    /// The nearest match whose `landing` lies beyond a place, and whether that took going round.
    pub fn next(
        &self,
        from: Place,
        way: Way,
        landing: impl Fn(&Range<Place>) -> Place,
    ) -> Option<(Range<Place>, bool)> {
        let (count, wraps) = (self.engine.line_count(), self.engine.vim.options.wrap_scan);
        (0..=count).find_map(|distance| {
            let (line, wrapped) = match way {
                Way::Forward => (
                    (from.line + distance) % count,
                    from.line + distance >= count,
                ),
                Way::Backward => ((from.line + count - distance) % count, distance > from.line),
            };
            let mut all = (wraps || !wrapped).then(|| self.in_line(line))?;
            let found = match way {
                Way::Forward => all.find(|it| distance > 0 || landing(it) > from),
                Way::Backward => all
                    .take_while(|it| distance > 0 || landing(it) < from)
                    .last(),
            };
            Some((found?, wrapped))
        })
    }
}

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
        drop(all);
        self.vim.selected = Some(Selected {
            extent: Extent::Characters,
            anchor: self.vim.selected.map_or(near_end, |it| it.anchor),
        });
        self.cursor = cursor;
        self.forget_goal();
        Ok(())
    }

    fn was_selected(&self, place: Place) -> bool {
        self.local.selection.is_some_and(|it| {
            let (start, end) = (it.anchor.min(it.cursor), it.anchor.max(it.cursor));
            let (one, other, own) = (self.cells(start), self.cells(end), self.cells(place).start);
            (start.line..=end.line).contains(&place.line)
                && match it.extent {
                    Extent::Characters => (start..=end).contains(&place),
                    Extent::Lines => true,
                    Extent::Block => {
                        own >= one.start.min(other.start)
                            && (own < one.end.max(other.end) || it.goal == super::LINE_END)
                    }
                }
        })
    }
}
