//! The indentation of C and its kin, for `=` and for `smartindent`.

use std::ops::Range;

use super::{Engine, Place, line};

/// How far up the start of a statement or of a comment is looked for.
const REACH: usize = 200;

/// A line's code, without its comment.
fn code(text: &str) -> &str {
    let is_outside_strings = |&at: &usize| text[..at].matches('"').count().is_multiple_of(2);
    let closed = text
        .trim_end()
        .ends_with("*/")
        .then(|| text.rfind("/*"))
        .flatten();
    let starts = text.match_indices("//").map(|(at, _)| at).chain(closed);
    text[..starts
        .filter(is_outside_strings)
        .min()
        .unwrap_or(text.len())]
        .trim()
}

fn starts_with_word(code: &str, words: &[&str]) -> bool {
    let code = code.trim_start_matches(['}', ' ']);
    words.contains(
        &code
            .split(|it| !line::is_word(it))
            .next()
            .unwrap_or_default(),
    )
}

fn is_case(code: &str) -> bool {
    starts_with_word(code, &["case", "default"]) && code.contains(':')
}

fn is_access(code: &str) -> bool {
    matches!(code, "public:" | "private:" | "protected:")
}

impl Engine<'_> {
    pub(super) fn reindent(&mut self, lines: Range<usize>) {
        self.keep_for_undo(lines.clone());
        for number in lines.clone() {
            let is_white = line::is_white(&self.line(number));
            self.set_indent(number, if is_white { 0 } else { self.c_indent(number) });
        }

        self.mark_change(self.cursor, Place::new(lines.end - 1, 0));
    }

    /// The `/*` of the comment that a line starts inside.
    fn open_comment(&self, number: usize) -> Option<Place> {
        (number.saturating_sub(REACH)..number)
            .rev()
            .find_map(|above| {
                let text = self.line(above);
                let opened = text
                    .rfind("/*")
                    .filter(|&at| !text[..at].contains(['"']) && !text[..at].contains("//"));
                match (opened, text.rfind("*/")) {
                    (None, None) => None,
                    (open, close) => Some(
                        open.filter(|_| open > close)
                            .map(|at| Place::new(above, at)),
                    ),
                }
            })?
    }

    fn code_above(&self, number: usize) -> Option<usize> {
        (number.saturating_sub(REACH)..number).rev().find(|&above| {
            let text = self.line(above);
            let code = code(&text);
            !(code.is_empty()
                || code.starts_with('#')
                || self.open_comment(above + 1).is_some()
                || code.ends_with("*/"))
        })
    }

    /// The `(` that a line starts inside, within its own block.
    fn open_parenthesis(&self, number: usize) -> Option<Place> {
        let above = self.line(self.code_above(number)?);
        let is_open = !code(&above).ends_with(['{', '}']);
        let mut depth = 0;
        for above in (number.saturating_sub(20)..number)
            .rev()
            .filter(|_| is_open)
        {
            let text = self.line(above);
            let (code, margin) = (code(&text), line::margin(&text));
            for (at, found) in code.rmatch_indices(['(', ')', '{']) {
                match found {
                    ")" => depth += 1,
                    "(" if depth == 0 => return Some(Place::new(above, margin + at)),
                    "(" => depth -= 1,
                    _ if depth == 0 => return None,
                    _ => {}
                }
            }
        }
        None
    }

    /// The line on which the parentheses that a line starts inside were opened.
    fn heading(&self, mut number: usize) -> usize {
        while let Some(open) = self.open_parenthesis(number) {
            number = open.line;
        }
        number
    }

    pub(super) fn c_indent(&self, number: usize) -> usize {
        let (text, level) = (self.line(number), self.vim.options.shift_width);
        let own = code(&text);
        if let Some(open) = self.open_comment(number) {
            return self.cells(open).start
                + if text.trim_start().starts_with('*') {
                    1
                } else {
                    3
                };
        }
        if own.starts_with('#') {
            return 0;
        }
        if let Some(open) = self.open_parenthesis(number) {
            let closes = own.starts_with(')');
            return self.indent(self.heading(open.line)) + if closes { level } else { 2 * level };
        }
        let block = self.unmatched(Place::new(number, 0), '{', true);
        let outer = block.map(|open| self.indent(self.heading(open.line)));
        let base = outer.map_or(0, |outer| outer + level);
        let above = self
            .code_above(number)
            .filter(|&it| block.is_none_or(|open| open.line < it));
        match above {
            _ if own.starts_with('}') => outer.unwrap_or(0),
            _ if is_case(own) => base,
            Some(above) if !is_access(own) => self.indent_after(above, own, block).max(base),
            _ => base,
        }
    }

    /// The indentation of code that follows the line `above` in the same block.
    fn indent_after(&self, above: usize, own: &str, block: Option<Place>) -> usize {
        let (text, level) = (self.line(above), self.vim.options.shift_width);
        let previous = code(&text);
        let mut start = self.heading(above);
        if block.is_none() && previous.starts_with('}') {
            return 0;
        }
        if is_case(previous) && !previous.ends_with('}') || is_access(previous) {
            return self.indent(start) + level;
        }
        let controls = |line| {
            starts_with_word(
                code(&self.line(line)),
                &["if", "else", "for", "while", "do"],
            )
        };
        let is_unfinished = |line| !code(&self.line(line)).ends_with([';', '}', '{', ':', ',']);
        let leads_to = |line| {
            let above = self
                .code_above(line)
                .filter(|&it| block.is_none_or(|open| open.line < it));
            above
                .filter(|&it| is_unfinished(it))
                .map(|it| self.heading(it))
        };
        if is_unfinished(above) {
            let continues = !controls(start) && leads_to(start).is_some_and(|it| !controls(it));
            let is_deeper = block.is_some() && !own.starts_with('{') && !continues;
            return self.indent(start)
                + if is_deeper || previous.ends_with('=') {
                    level
                } else {
                    0
                };
        }
        if let Some(at) = text.find('}').filter(|_| previous.starts_with('}'))
            && let Some(open) = self.unmatched(Place::new(above, at), '{', true)
        {
            start = self.heading(open.line);
        }
        let wants_if = starts_with_word(own, &["else"]);
        while let Some(earlier) = leads_to(start)
            && !(wants_if
                && code(&self.line(start))
                    .split(|it| !line::is_word(it))
                    .any(|it| it == "if"))
        {
            start = earlier;
        }
        self.indent(start)
    }
}
