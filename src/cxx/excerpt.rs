//! The part of a long source that bears on one place in it.
//!
//! Lexing all of such a file after each pause in typing would cost too much, so functions are told
//! by their layout: they start and end at the margin. Whatever is not told as one is kept.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use ropey::Rope;

use super::{is_name, tokens};

/// A smaller source is read whole.
pub const WHOLE_BYTES: usize = 256 << 10;
/// The functions within this many lines of the place are kept.
pub const NEAR_LINES: usize = 200;
/// How much more is kept, of what launches those and of what any of them calls.
const RELATED_BYTES: usize = 64 << 10;

struct Function {
    lines: Range<usize>,
    /// The hashes of the names that a `(` follows in its heading.
    names: Vec<u64>,
    /// The hashes of the kernels that it launches.
    launches: Vec<u64>,
    is_kept: bool,
}

fn hash(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

/// The name that ends `text`, before any template arguments.
fn last_name(text: &str) -> &str {
    let text = text.trim_end();
    let text = text
        .find('<')
        .filter(|_| text.ends_with('>'))
        .map_or(text, |at| &text[..at]);
    text.rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default()
}

fn names_before<'a>(line: &'a str, sign: &'a str) -> impl Iterator<Item = u64> + 'a {
    line.match_indices(sign)
        .map(|(at, _)| hash(last_name(&line[..at])))
}

/// Calls `visit` with each line and its number.
fn each_line(text: &Rope, mut visit: impl FnMut(usize, &str)) {
    let (mut number, mut begun) = (0, String::new());
    for piece in text.chunks().flat_map(|chunk| chunk.split_inclusive('\n')) {
        if !piece.ends_with('\n') {
            begun += piece;
            continue;
        }
        match begun.is_empty() {
            true => visit(number, piece),
            false => visit(number, &(std::mem::take(&mut begun) + piece)),
        }
        number += 1;
    }
    visit(number, &begun);
}

/// The functions in order, and the lines of the directives, which no function takes with it.
fn survey(text: &Rope) -> (Vec<Function>, Vec<usize>) {
    let (mut functions, mut directives) = (Vec::new(), Vec::new());
    let (mut open, mut in_body, mut is_joined) = (None::<Function>, false, false);
    each_line(text, |number, line| {
        let (line, code) = (line.trim_end(), line.trim_ascii());
        if is_joined || code.starts_with('#') {
            is_joined = line.ends_with('\\');
            return directives.push(number);
        }
        let at_margin = line.len() == code.len() && !code.is_empty();
        if !in_body
            && (code.is_empty()
                || code.starts_with("//")
                || code.ends_with("*/") && !code.contains('{'))
        {
            open = open
                .take()
                .filter(|it| !it.names.is_empty() && !code.ends_with("*/"));
            return;
        }
        let new = || Function {
            lines: number..number,
            names: Vec::new(),
            launches: Vec::new(),
            is_kept: false,
        };
        let Some(mut function) = open.take().or_else(|| at_margin.then(new)) else {
            return;
        };
        if code.contains("<<<") {
            function.launches.extend(names_before(code, "<<<"));
        }
        let ends = if in_body {
            line.starts_with('}')
        } else {
            let heading = code.split('{').next().unwrap_or(code);
            function.names.extend(names_before(heading, "("));
            in_body = heading.len() < code.len();
            if heading.contains(';')
                || heading.starts_with('}')
                || in_body && function.names.is_empty()
            {
                in_body = false;
                return;
            }
            in_body && code.matches('{').count() == code.matches('}').count()
        };
        if !ends {
            open = Some(function);
            return;
        }
        in_body = false;
        function.lines.end = number + 1;
        if !code.ends_with(';') {
            functions.push(function);
        }
    });
    (functions, directives)
}

fn lines_of(text: &Rope, lines: Range<usize>) -> Cow<'_, str> {
    text.slice(text.line_to_char(lines.start)..text.line_to_char(lines.end))
        .into()
}

/// Keeps what is near `line`, then what launches that, and then `main`, each with what it calls.
fn choose(functions: &mut [Function], text: &Rope, line: usize) {
    let all = 0..functions.len();
    let is_near =
        |it: &Function| it.lines.start <= line + NEAR_LINES && line < it.lines.end + NEAR_LINES;
    let near: Vec<_> = all.clone().filter(|&it| is_near(&functions[it])).collect();
    let kernels: Vec<_> = near
        .iter()
        .flat_map(|&it| functions[it].names.clone())
        .collect();
    let launchers = all.clone().filter(|&it| {
        functions[it]
            .launches
            .iter()
            .any(|name| kernels.contains(name))
    });
    let launchers: Vec<_> = launchers.collect();
    let mut named: Vec<_> = all
        .flat_map(|it| functions[it].names.iter().map(move |&name| (name, it)))
        .collect();
    named.sort_unstable();
    let called = |name: &str| {
        let name = hash(name);
        let rest = named[named.partition_point(|it| it.0 < name)..].iter();
        rest.take_while(move |it| it.0 == name).map(|it| it.1)
    };
    let mut room = RELATED_BYTES;
    for roots in [near, launchers, called("main").collect()] {
        let mut queue = VecDeque::from(roots);
        while let Some(function) = queue.pop_front().map(|it| &mut functions[it]) {
            if function.is_kept || room == 0 && !is_near(function) {
                continue;
            }
            let source = lines_of(text, function.lines.clone());
            function.is_kept = true;
            room = room.saturating_sub(if is_near(function) { 0 } else { source.len() });
            // These stand before a `(` in the headings of functions that have nothing else in common.
            let is_call = |word: &&str| is_name(word) && !word.starts_with("__");
            queue.extend(
                tokens(&source)
                    .map(|it| it.text)
                    .filter(is_call)
                    .flat_map(called),
            );
        }
    }
}

/// The source with empty lines in place of the functions that have no bearing on `line`.
pub fn around(text: &Rope, line: usize) -> String {
    if text.len_bytes() <= WHOLE_BYTES {
        return text.to_string();
    }
    let (mut functions, directives) = survey(text);
    choose(&mut functions, text, line);
    let mut dropped = functions.iter().filter(|it| !it.is_kept).peekable();
    let mut excerpt = String::new();
    each_line(text, |number, line| {
        dropped.next_if(|it| it.lines.end <= number);
        let is_dropped = dropped.peek().is_some_and(|it| it.lines.contains(&number));
        excerpt += if is_dropped && directives.binary_search(&number).is_err() {
            "\n"
        } else {
            line
        };
    });
    excerpt
}
