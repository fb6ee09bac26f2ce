//! Highlighting of the lines on screen. Its cost and memory follow the screen, not the file.

mod grammar;

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use ropey::RopeSlice;

pub use grammar::{Grammar, Span};

use self::grammar::State;
use super::motion::is_word;
use super::{Document, Language, Revision, TokenKind, lines};

/// A line with more characters than this stays plain.
const LONGEST_LINE: usize = 2000;
/// How far above the screen the start of a comment or a string is looked for.
const LOOK_BACK_LINES: usize = 2000;
/// The look ends sooner, after this many lines that may open one.
const LOOK_BACK_OPENERS: usize = 8;
/// How far it goes where quotes must be counted.
const COUNTED_LINES: usize = 10_000;

/// The grammars that have been asked for. One that is still loading has no value.
#[derive(Debug, Default)]
pub struct Grammars(HashMap<Language, Option<Box<Grammar>>>);

impl Grammars {
    /// Returns whether the caller is to load it: the first time, for a language that has one.
    pub fn want(&mut self, language: Language) -> bool {
        let is_new = language != Language::Other && !self.0.contains_key(&language);
        is_new && self.0.insert(language, None).is_none()
    }

    pub fn loaded(&mut self, grammar: Box<Grammar>) {
        self.0.insert(grammar.language, Some(grammar));
    }

    pub fn highlight(
        &self,
        highlighter: &mut Highlighter,
        document: &Document,
        language: Language,
        lines: Range<usize>,
    ) {
        match self.0.get(&language) {
            Some(Some(grammar)) => highlighter.update(grammar, document, lines),
            _ => *highlighter = Highlighter::default(),
        }
    }
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    /// Most lines share one state, which makes it quick to copy and to compare.
    before: Arc<State>,
    after: Arc<State>,
    spans: Vec<Span>,
    /// Whether its spans were stretched over new letters, and it has not been parsed since.
    is_guessed: bool,
}

impl Line {
    fn parse(text: String, before: Arc<State>, grammar: &Grammar) -> Self {
        let mut after = State::clone(&before);
        let spans = grammar.parse(&text, &mut after);
        let after = if after == *before {
            Arc::clone(&before)
        } else {
            after.into()
        };
        Self {
            text,
            before,
            after,
            spans,
            is_guessed: false,
        }
    }

    /// Gives a new letter the colour of the word or the span that it was typed in.
    fn stretch(&mut self, text: &str, column: usize) -> Option<()> {
        let (byte, letter) = text.char_indices().nth(column).filter(|it| is_word(it.1))?;
        // A line that is too long to parse is held as empty.
        if text.len() != self.text.len() + letter.len_utf8() {
            return None;
        }
        let ends_word = text[..byte].ends_with(is_word);
        for Span { bytes, .. } in &mut self.spans {
            let moved = |is_after: bool| usize::from(is_after) * letter.len_utf8();
            bytes.start += moved(bytes.start >= byte);
            bytes.end += moved(bytes.end > byte || bytes.end == byte && ends_word);
        }
        self.text.insert(byte, letter);
        self.is_guessed = true;
        Some(())
    }
}

/// Holds the spans of one run of lines of one document.
#[derive(Clone, Debug, Default)]
pub struct Highlighter {
    language: Option<Language>,
    revision: Revision,
    first: usize,
    lines: Vec<Line>,
}

impl Highlighter {
    /// Makes `wanted` the lines held. Only those whose text or starting state is new are parsed.
    pub fn update(&mut self, grammar: &Grammar, document: &Document, wanted: Range<usize>) {
        if self.language.replace(grammar.language) != self.language {
            self.lines.clear();
        }
        let wanted = wanted.start..wanted.end.min(document.line_count());
        let is_current = self.revision == document.revision() && !self.has_guessed();
        if (is_current && self.held() == wanted) || wanted.is_empty() {
            return;
        }
        let mut state = self
            .known_state(document, wanted.start)
            .unwrap_or_else(|| state_before(grammar, document, wanted.start).into());
        let mut old = VecDeque::from(std::mem::take(&mut self.lines));
        (self.revision, self.first) = (document.revision(), wanted.start);
        let texts = document.text().lines_at(wanted.start).take(wanted.len());
        for text in texts.map(parsed_text) {
            let same = |line: &Line| !line.is_guessed && line.text == text && line.before == state;
            let kept = old
                .iter()
                .position(same)
                .and_then(|index| old.remove(index));
            let line = kept.unwrap_or_else(|| Line::parse(text.into_owned(), state, grammar));
            state = Arc::clone(&line.after);
            self.lines.push(line);
        }
    }

    /// As `update`, with no parsing, if all that is new is one typed letter. Returns whether it is.
    /// The colours may then be wrong until the next `update`.
    pub fn guess(&mut self, document: &Document, wanted: Range<usize>) -> bool {
        if self.held() != (wanted.start..wanted.end.min(document.line_count())) {
            return false;
        }
        if let Some(at) = document.one_insertion(self.revision)
            && self.held().contains(&at.line)
            && (self.lines[at.line - self.first].stretch(&document.line(at.line), at.column))
                .is_some()
        {
            self.revision = document.revision();
        }
        self.revision == document.revision() && self.has_guessed()
    }

    fn has_guessed(&self) -> bool {
        self.lines.iter().any(|line| line.is_guessed)
    }

    fn held(&self) -> Range<usize> {
        self.first..self.first + self.lines.len()
    }

    fn known_state(&self, document: &Document, line: usize) -> Option<Arc<State>> {
        let changed = document.first_changed_line(self.revision);
        let held = self.lines.get(line.checked_sub(self.first)?)?;
        let still_true = changed.is_none_or(|changed| changed >= line)
            && !self.lines[..line - self.first]
                .iter()
                .any(|it| it.is_guessed);
        still_true.then(|| held.before.clone())
    }

    /// In order; none for a line that is not held.
    pub fn spans(&self, line: usize) -> &[Span] {
        let held = line.checked_sub(self.first).and_then(|n| self.lines.get(n));
        held.map_or(&[], |line| &line.spans)
    }

    pub fn kind_at(&self, line: usize, byte: usize) -> TokenKind {
        let spans = self.spans(line);
        let span = spans.get(spans.partition_point(|span| span.bytes.end <= byte));
        let span = span.filter(|span| span.bytes.start <= byte);
        span.map_or(TokenKind::Plain, |span| span.kind)
    }
}

fn parsed_text(line: RopeSlice<'_>) -> Cow<'_, str> {
    let content = lines::without_ending(line);
    match content.len_chars() {
        ..=LONGEST_LINE => content.into(),
        _ => "".into(),
    }
}

/// Finds the state at the start of `line` from the few lines above it that can change the state.
fn state_before(grammar: &Grammar, document: &Document, line: usize) -> State {
    let (most_lines, most_openers) = match grammar.has_twin_quotes() {
        true => (COUNTED_LINES, usize::MAX),
        false => (LOOK_BACK_LINES, LOOK_BACK_OPENERS),
    };
    let above = document.text().lines_at(line).reversed();
    let above = above.take(most_lines);
    let above = above.filter(|text| text.len_chars() <= LONGEST_LINE);
    let (mut texts, mut openers) = (Vec::new(), 0);
    for text in above.map(Cow::from) {
        openers += usize::from(grammar.may_open(text.trim_end_matches(['\r', '\n'])));
        texts.push(text);
        if openers == most_openers {
            break;
        }
    }
    let mut state = grammar.start();
    let mut continued = false;
    for text in texts.iter().rev() {
        let text = text.trim_end_matches(['\r', '\n']);
        let matters = match state.is_inside() {
            true => continued || grammar.may_close(text),
            false => grammar.may_open(text),
        };
        if matters {
            grammar.parse(text, &mut state);
        }
        continued = text.ends_with('\\');
    }
    state
}
