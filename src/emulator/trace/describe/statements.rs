//! What each line of a source file does, each time that it runs.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::cxx::{self, Token, is_name, is_number};
use crate::emulator::findings::source::Readings;

/// What some statements do. A count of zero also stands for one that the text does not give.
#[derive(Default)]
pub struct Operations {
    /// Whether they are in a loop, or in a function that a loop may call.
    pub may_repeat: bool,
    pub reads: Vec<Operand>,
    pub writes: Vec<Operand>,
    /// Each `+` and `-` outside subscripts, and each `*` and `/`.
    pub additions: u32,
    pub products: u32,
    /// Whether a call or a cast may hide more arithmetic.
    pub hides_arithmetic: bool,
    /// Atomics, barriers, shuffles and votes.
    pub intrinsics: u32,
    /// Whether a condition reads memory, and so for more threads than run the rest.
    pub tests_memory: bool,
}

impl Operations {
    fn add(&mut self, other: Self) {
        self.reads.extend(other.reads);
        self.writes.extend(other.writes);
        self.additions += other.additions;
        self.products += other.products;
        self.hides_arithmetic |= other.hides_arithmetic;
        self.intrinsics += other.intrinsics;
    }

    /// A statement follows on the same line as this condition.
    fn guard(&mut self) {
        self.tests_memory |= (self.reads.iter()).any(|it| !matches!(it, Operand::Variable(_)));
        self.hides_arithmetic |= self.additions + self.products > 0;
    }
}

/// Something that may be in memory.
#[derive(Clone)]
pub enum Operand {
    /// A whole element of the array with this name.
    Element(String),
    /// A field, or whatever a pointer or a macro leads to.
    Part,
    Variable(String),
}

/// By the line, from 1, on which the statements start.
type Lines = BTreeMap<u32, Operations>;

pub fn by_line(text: &str) -> Rc<Lines> {
    thread_local!(static READ: Readings<Rc<Lines>> = const { Readings::none() });
    Readings::of(&READ, text, || Rc::new(read(text)))
}

fn read(text: &str) -> Lines {
    let directives = cxx::lexemes(text.as_bytes()).filter(|it| it.in_directive);
    let directives: Vec<_> = directives.map(|it| it.span.start).collect();
    let is_code = |it: &Token| it.text != "\n" && directives.binary_search(&it.offset).is_err();
    let tokens: Vec<_> = cxx::tokens(text).filter(is_code).collect();
    let words: Vec<_> = tokens.iter().map(|it| it.text).collect();
    // For each open brace, and for the next statement: whether it may repeat.
    let (mut blocks, mut repeats) = (Vec::new(), false);
    let (mut all, mut start) = (BTreeMap::<_, Operations>::new(), 0);
    let mut follows_condition = false;
    while let Some(first) = tokens.get(start) {
        let own = &words[start..][..length(&words[start..])];
        repeats |= own.iter().any(|it| matches!(*it, "for" | "while" | "do"));
        let line = all.entry(first.line as u32 + 1).or_default();
        line.may_repeat |= repeats;
        if follows_condition && own != ["{"] {
            line.guard();
        }
        if !own.contains(&"for") {
            line.add(operations(own));
        }
        follows_condition = own
            .iter()
            .any(|it| matches!(*it, "if" | "while" | "switch"))
            || follows_condition && own == ["{"];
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

fn operations(words: &[&str]) -> Operations {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let ends_value = |it: &str| is_name(it) || is_number(it) || matches!(it, ")" | "]");
    let mut found = Operations::default();
    let mut subscripts = 0usize;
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
            "+" | "-" | "+=" | "-=" | "++" | "--" => {
                found.additions += u32::from(subscripts == 0);
                continue;
            }
            "*" | "/" | "*=" | "/=" => {
                found.products += u32::from(subscripts == 0);
                continue;
            }
            _ if !is_name(own) || matches!(before, "." | "->") => continue,
            "int" | "unsigned" if subscripts > 0 => {
                found.hides_arithmetic = true;
                continue;
            }
            "if" | "for" | "while" | "return" | "float" | "double" => continue,
            _ if word(end) == "(" => {
                found.hides_arithmetic = true;
                let is_intrinsic = own.starts_with("atomic") || own.contains("sync");
                found.intrinsics += u32::from(is_intrinsic);
                if own.contains(char::is_lowercase) {
                    continue;
                }
                end = past_brackets(words, end);
                Operand::Part
            }
            _ => {
                let mut operand = Operand::Variable(own.into());
                loop {
                    (operand, end) = match (word(end), &operand) {
                        ("[", Operand::Part) => (operand, past_brackets(words, end)),
                        ("[", _) => (Operand::Element(own.into()), past_brackets(words, end)),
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
            found.writes.push(operand.clone());
        }
        if word(end) != "=" {
            found.reads.push(operand);
        }
    }
    found
}
