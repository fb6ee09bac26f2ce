//! Finding a pattern's matches in the text.

use std::cell::RefCell;
use std::ops::Range;

use super::buffer::Stepped;
use super::pattern::{Found, Pattern};
use super::{Engine, Extent, Place, Way, line};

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

    pub fn in_line(&self, line: usize) -> impl Iterator<Item = Range<Place>> {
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

impl Engine<'_> {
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
