//! What each statement of a source file does, each time that it runs.

use crate::cxx::{self, Token, is_name, is_number};

/// A statement, or the heading of an `if` or a loop.
#[derive(Default)]
pub struct Statement<'a> {
    /// The line and the column of its first token, both from 1.
    pub start: (u32, u32),
    /// Whether it is in a loop, or in a function that a loop may call.
    pub may_repeat: bool,
    pub reads: Vec<Operand<'a>>,
    pub writes: Vec<Operand<'a>>,
    /// Its `+`, `-`, `*` and `/` outside subscripts. None if a call or a cast may hide more.
    pub operators: Option<u32>,
    /// Its atomics, barriers, shuffles and votes.
    pub intrinsics: u32,
}

/// Something that may be in memory.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// A whole element of the array with this name.
    Element(&'a str),
    /// A field, or whatever a pointer or a macro leads to.
    Part,
    Variable(&'a str),
}

/// In order.
pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let directives = cxx::lexemes(text.as_bytes()).filter(|it| it.in_directive);
    let directives: Vec<_> = directives.map(|it| it.span.start).collect();
    let is_code = |it: &Token| it.text != "\n" && directives.binary_search(&it.offset).is_err();
    let tokens: Vec<_> = cxx::tokens(text).filter(is_code).collect();
    let words: Vec<_> = tokens.iter().map(|it| it.text).collect();
    // For each open brace, and for the next statement: whether it may repeat.
    let (mut blocks, mut repeats) = (Vec::new(), false);
    let (mut all, mut start) = (Vec::new(), 0);
    while let Some(first) = tokens.get(start) {
        let own = &words[start..][..length(&words[start..])];
        repeats |= own.iter().any(|it| matches!(*it, "for" | "while" | "do"));
        let line_start = text[..first.offset].rfind('\n').map_or(0, |it| it + 1);
        all.push(Statement {
            start: (
                first.line as u32 + 1,
                (first.offset - line_start) as u32 + 1,
            ),
            may_repeat: repeats,
            ..operations(own)
        });
        match own[own.len() - 1] {
            "{" => {
                repeats |= own.contains(&"__device__");
                blocks.push(repeats);
            }
            "}" => drop(blocks.pop()),
            _ => {}
        }
        start += own.len();
        if matches!(own[own.len() - 1], ";" | "}") && words.get(start) != Some(&"else") {
            repeats = blocks.last().copied().unwrap_or_default();
        }
    }
    all
}

/// How many of these words the first statement takes.
fn length(words: &[&str]) -> usize {
    let is_keyword = |it: &str| matches!(it, "if" | "for" | "while" | "switch");
    let end = words
        .iter()
        .position(|&it| matches!(it, ";" | "{" | "}") || is_keyword(it));
    match end {
        Some(end) if is_keyword(words[end]) => past_brackets(words, end + 1).max(end + 1),
        Some(end) => end + 1,
        None => words.len(),
    }
}

/// The place after the bracket that closes the one at `from`, or `from` if none opens there.
fn past_brackets(words: &[&str], from: usize) -> usize {
    let mut depth = 0;
    for (at, &word) in words.iter().enumerate().skip(from) {
        match word {
            "(" | "[" => depth += 1,
            _ if depth == 0 => return at,
            ")" | "]" if depth == 1 => return at + 1,
            ")" | "]" => depth -= 1,
            _ => {}
        }
    }
    words.len()
}

fn operations<'a>(words: &[&'a str]) -> Statement<'a> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let ends_value = |it: &str| is_name(it) || is_number(it) || matches!(it, ")" | "]");
    let mut found = Statement::default();
    let (mut operators, mut is_plain, mut subscripts) = (0, true, 0usize);
    for (at, &own) in words.iter().enumerate() {
        let before = word(at.wrapping_sub(1));
        let follows_value = ends_value(before) && before != "return";
        let mut end = at + 1;
        let operand = match own {
            "[" if subscripts > 0 || before == "]" || is_name(before) => {
                subscripts += 1;
                continue;
            }
            "[" => {
                subscripts += 1;
                end = past_brackets(words, at);
                Operand::Part
            }
            "]" => {
                subscripts = subscripts.saturating_sub(1);
                continue;
            }
            "*" if !follows_value => {
                // Past a cast, an ampersand, a name and its subscripts.
                while matches!(word(end), "(" | "[" | "&") || is_name(word(end)) {
                    end = past_brackets(words, end).max(end + 1);
                }
                Operand::Part
            }
            "+" | "-" | "*" | "/" if !follows_value => continue,
            "+" | "-" | "*" | "/" | "+=" | "-=" | "*=" | "/=" | "++" | "--" => {
                operators += u32::from(subscripts == 0);
                continue;
            }
            _ if !is_name(own) || matches!(before, "." | "->") => continue,
            "int" | "unsigned" if subscripts > 0 => {
                is_plain = false;
                continue;
            }
            "if" | "for" | "while" | "return" | "float" | "double" => continue,
            _ if word(end) == "(" => {
                is_plain = false;
                let is_intrinsic = own.starts_with("atomic") || own.contains("sync");
                found.intrinsics += u32::from(is_intrinsic);
                if own.contains(char::is_lowercase) {
                    continue;
                }
                end = past_brackets(words, end);
                Operand::Part
            }
            _ => {
                let mut operand = Operand::Variable(own);
                loop {
                    (operand, end) = match (word(end), operand) {
                        ("[", Operand::Part) => (operand, past_brackets(words, end)),
                        ("[", _) => (Operand::Element(own), past_brackets(words, end)),
                        (".", Operand::Variable(_)) => (operand, end + 2),
                        ("." | "->", _) => (Operand::Part, end + 2),
                        _ => break operand,
                    };
                }
            }
        };
        let is_step = |it: &str| matches!(it, "++" | "--");
        let assigns = word(end).ends_with('=') && !matches!(word(end), "==" | "!=" | "<=" | ">=");
        if assigns || is_step(before) || is_step(word(end)) {
            found.writes.push(operand);
        }
        if word(end) != "=" {
            found.reads.push(operand);
        }
    }
    found.operators = is_plain.then_some(operators);
    found
}
