//! Finding and replacing.

use std::ops::Range;

use regex::{Captures, Regex, RegexBuilder};
use unicode_segmentation::GraphemeCursor;

use super::{Direction, Document, Edit, EditKind, Editing, Selection};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchOptions {
    pub match_case: bool,
    pub whole_word: bool,
    pub regex: bool,
}

/// Why a pattern is not a regular expression, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(String);

#[derive(Clone, Debug)]
pub struct Query {
    regex: Regex,
    options: SearchOptions,
}

impl Query {
    pub fn new(pattern: &str, options: SearchOptions) -> Result<Self, PatternError> {
        let build = |pattern: &str| {
            let mut builder = RegexBuilder::new(pattern);
            builder.case_insensitive(!options.match_case);
            builder.multi_line(true).build().map_err(|error| {
                let report = error.to_string();
                let cause = report.lines().next_back().unwrap_or_default();
                PatternError(cause.trim_start_matches("error: ").into())
            })
        };
        let mut regex = match options.regex {
            true => build(pattern)?,
            false => build(&regex::escape(pattern))?,
        };
        if options.whole_word {
            regex = build(&format!(r"\b{{start-half}}(?:{regex})\b{{end-half}}"))?;
        }
        Ok(Self { regex, options })
    }

    /// The bytes of the first match in one line.
    pub fn find_in(&self, line: &str) -> Option<Range<usize>> {
        let mut ranges = self.regex.find_iter(line).map(|found| found.range());
        ranges.find(|range| !range.is_empty())
    }

    /// The bytes of each match in one line, and what they would become.
    pub fn replacements_in(
        &self,
        line: &str,
        replacement: &str,
    ) -> impl Iterator<Item = (Range<usize>, String)> {
        self.regex.captures_iter(line).filter_map(|found| {
            let bytes = Some(found.get(0)?.range()).filter(|it| !it.is_empty())?;
            Some((bytes, self.replacement(replacement, &found)))
        })
    }

    fn replacement(&self, written: &str, found: &Captures) -> String {
        match self.options.regex {
            true => expand(written, found),
            false => written.into(),
        }
    }

    pub fn find_all(&self, document: &Document) -> Matches {
        let haystack = SearchText::new(document);
        let found = self.regex.find_iter(&haystack.text);
        Matches(found.filter_map(|m| haystack.locate(m.range())).collect())
    }

    /// Replaces the match that is selected. Returns whether one was.
    pub fn replace_selected(&self, document: &mut Editing, replacement: &str) -> bool {
        let (haystack, selected) = (SearchText::new(document), document.selection().range());
        let start = haystack.byte(document.text().char_to_byte(selected.start));
        let captures = self.regex.captures_at(&haystack.text, start);
        let edit = captures.and_then(|found| self.edit(document, &haystack, &found, replacement));
        let edit = edit.filter(|edit| edit.range == selected);
        edit.map(|edit| document.replace(edit, EditKind::Single))
            .is_some()
    }

    /// Replaces every match as one step, and returns how many there were.
    pub fn replace_all(&self, document: &mut Editing, replacement: &str) -> usize {
        let haystack = SearchText::new(document);
        let found = self.regex.captures_iter(&haystack.text);
        let edit = |found| self.edit(document, &haystack, &found, replacement);
        let edits: Vec<_> = found.filter_map(edit).collect();
        let count = edits.len();
        document.apply(edits);
        count
    }

    fn edit(
        &self,
        document: &Document,
        haystack: &SearchText,
        found: &Captures,
        replacement: &str,
    ) -> Option<Edit> {
        let bytes = haystack.locate(found.get(0)?.range())?;
        let text = self.replacement(replacement, found);
        let text = text.replace('\n', document.line_ending().as_str());
        Some(Edit::new(characters(document, &bytes), text))
    }
}

/// Fills in `$0` to `$9`, `\n` and `\t`. The regex crate's own expansion would read `$1_x` as
/// the name of a group, and put nothing there.
fn expand(replacement: &str, found: &Captures) -> String {
    let mut text = String::new();
    let mut rest = replacement.chars().peekable();
    while let Some(first) = rest.next() {
        let special = match (first, rest.peek()) {
            ('$', Some(&digit @ '0'..='9')) => {
                let group = found.get(digit as usize - '0' as usize);
                group.map_or("", |group| group.as_str())
            }
            ('$', Some('$')) => "$",
            ('\\', Some('n')) => "\n",
            ('\\', Some('t')) => "\t",
            ('\\', Some('\\')) => "\\",
            _ => {
                text.push(first);
                continue;
            }
        };
        text += special;
        rest.next();
    }
    text
}

fn characters(document: &Document, bytes: &Range<usize>) -> Range<usize> {
    document.text().byte_to_char(bytes.start)..document.text().byte_to_char(bytes.end)
}

/// The text with every CRLF as LF, so that a pattern finds the same in both kinds of file.
struct SearchText {
    text: String,
    /// The bytes of the document that were left out.
    returns: Vec<usize>,
    /// The bytes of `text` that followed them.
    newlines: Vec<usize>,
}

impl SearchText {
    fn new(document: &Document) -> Self {
        let mut text = String::from(document.text());
        let mut returns: Vec<usize> = text.match_indices('\r').map(|(at, _)| at).collect();
        returns.retain(|at| text[at + 1..].starts_with('\n'));
        if !returns.is_empty() {
            text = text.replace("\r\n", "\n");
        }
        let newlines = returns.iter().enumerate().map(|(n, at)| at - n).collect();
        Self {
            text,
            returns,
            newlines,
        }
    }

    fn byte(&self, document_byte: usize) -> usize {
        document_byte - self.returns.partition_point(|&at| at < document_byte)
    }

    /// The document's bytes for a match, unless it takes only part of a grapheme.
    fn locate(&self, found: Range<usize>) -> Option<Range<usize>> {
        let [start, end] = [found.start, found.end].map(|byte| {
            let whole = self.text.as_bytes().get(byte).is_none_or(u8::is_ascii)
                || GraphemeCursor::new(byte, self.text.len(), true).is_boundary(&self.text, 0)
                    != Ok(false);
            whole.then(|| byte + self.newlines.partition_point(|&at| at < byte))
        });
        Some(start?..end?)
    }
}

/// The matches in one revision of a document, as byte ranges in order.
#[derive(Clone, Debug, Default)]
pub struct Matches(Vec<Range<usize>>);

impl FromIterator<Range<usize>> for Matches {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(in_order: I) -> Self {
        Self(in_order.into_iter().collect())
    }
}

impl Matches {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn selections(&self, document: &Document) -> Vec<Selection> {
        self.0
            .iter()
            .map(|found| characters(document, found).into())
            .collect()
    }

    /// Those that touch a range of bytes.
    pub fn touching(&self, bytes: Range<usize>) -> &[Range<usize>] {
        let rest = &self.0[self.0.partition_point(|found| found.end <= bytes.start)..];
        &rest[..rest.partition_point(|found| found.start < bytes.end)]
    }

    /// How many start before a character offset.
    fn before(&self, document: &Document, offset: usize) -> usize {
        let byte = document.text().char_to_byte(offset);
        self.0.partition_point(|found| found.start < byte)
    }

    /// The index of the match that is selected.
    pub fn selected(&self, document: &Document, selection: Selection) -> Option<usize> {
        let selection = selection.range();
        let index = self.before(document, selection.start);
        (characters(document, self.0.get(index)?) == selection).then_some(index)
    }

    /// Selects the first match from `offset` on, going round the end. Returns whether there is one.
    pub fn select_from(&self, document: &mut Editing, offset: usize) -> bool {
        self.select(document, self.before(document, offset))
    }

    /// Selects the match after or before the selection, going round the end.
    pub fn select_next(&self, document: &mut Editing, direction: Direction) -> bool {
        let here = self.before(document, document.selection().range().start);
        let index = match direction {
            Direction::Forward => {
                here + usize::from(self.selected(document, document.selection()).is_some())
            }
            Direction::Backward => (here + self.count()).saturating_sub(1),
        };
        self.select(document, index)
    }

    fn select(&self, document: &mut Editing, index: usize) -> bool {
        let found = index.checked_rem(self.count()).map(|index| &self.0[index]);
        found
            .map(|found| document.select(Selection::from(characters(document, found))))
            .is_some()
    }
}
