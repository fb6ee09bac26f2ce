//! Enough of the preprocessor to read launches: conditionals, macros and local headers.
//!
//! Every token stays on its line, and a header lands on the line of its `#include`. A macro that
//! is a plain constant becomes a `const`, so that formulas still show its name.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::rc::Rc;

use super::{Headers, constant};
use crate::cxx::{Token, is_name, is_number, tokens};

const MAX_DEPTH: usize = 32;
/// Past this many tokens from macros, the rest are left unexpanded.
const MAX_EXPANDED: usize = 500_000;
const PREDEFINED: &str = "#define __CUDACC__ 1\n#define __NVCC__ 1\n#define __linux__ 1\n\
    #define __cplusplus 201703L\n";

#[derive(Clone)]
struct Word {
    text: Rc<str>,
    line: usize,
    spaced: bool,
}

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Word>,
    is_constant: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch of this `#if` has been taken yet.
    Waiting,
    Finished,
}

#[derive(Clone, Copy, PartialEq)]
enum Constants {
    Keep,
    Expand,
}

struct Preprocessor<'a> {
    headers: Headers<'a>,
    included: HashSet<String>,
    macros: HashMap<Rc<str>, Rc<Macro>>,
    ever_defined: HashSet<Rc<str>>,
    /// The macros being expanded, which do not expand again inside themselves.
    active: Vec<Rc<str>>,
    fuel: usize,
    constants: String,
    output: String,
    /// The line on which the output ends.
    line: usize,
}

pub fn preprocess(text: &str, headers: Headers) -> String {
    let mut preprocessor = Preprocessor {
        headers,
        included: HashSet::new(),
        macros: HashMap::new(),
        ever_defined: HashSet::new(),
        active: Vec::new(),
        fuel: MAX_EXPANDED,
        constants: String::new(),
        output: String::new(),
        line: 0,
    };
    preprocessor.file(PREDEFINED, Some(0));
    preprocessor.file(text, None);
    preprocessor.constants + &preprocessor.output
}

impl Preprocessor<'_> {
    fn file(&mut self, text: &str, on_line: Option<usize>) {
        let mut all = tokens(text.trim_start_matches('\u{feff}')).peekable();
        let (mut branches, mut code, mut parentheses) = (Vec::new(), Vec::new(), 0usize);
        while all.peek().is_some() {
            let line: Vec<Token> = all
                .by_ref()
                .take_while(|token| token.text != "\n")
                .collect();
            let words = line.iter().enumerate().map(|(place, token)| Word {
                text: token.text.into(),
                line: on_line.unwrap_or(token.line),
                spaced: token.spaced || place == 0,
            });
            if let [hash, directive, ..] = line[..]
                && hash.text == "#"
            {
                self.flush(&mut code);
                let rest: Vec<_> = words.skip(2).collect();
                self.directive(directive.text, &rest, &mut branches);
            } else if is_live(&branches) {
                code.extend(words);
                let count = |text| line.iter().filter(|token| token.text == text).count();
                parentheses = (parentheses + count("(")).saturating_sub(count(")"));
                // No macro's call is open here, so a large file need not be held as words.
                if parentheses == 0 && line.last().is_some_and(|token| token.text == ";") {
                    self.flush(&mut code);
                }
            }
        }
        self.flush(&mut code);
    }

    fn flush(&mut self, code: &mut Vec<Word>) {
        for word in self.expand(&std::mem::take(code), Constants::Keep) {
            self.output.extend(std::iter::repeat_n(
                '\n',
                word.line.saturating_sub(self.line),
            ));
            self.line = self.line.max(word.line);
            self.output.extend(word.spaced.then_some(' '));
            // A string literal can span lines, and what it says does not matter here.
            self.output.push_str(if word.text.contains('\n') {
                "\"\""
            } else {
                &word.text
            });
        }
    }

    fn directive(&mut self, directive: &str, rest: &[Word], branches: &mut Vec<Branch>) {
        match (directive, rest) {
            ("if" | "ifdef" | "ifndef", _) if !is_live(branches) => branches.push(Branch::Finished),
            ("if" | "ifdef" | "ifndef", _) => branches.push(self.branch(directive, rest)),
            ("elif" | "else", _) => match branches.pop() {
                Some(Branch::Waiting) => branches.push(self.branch(directive, rest)),
                Some(_) => branches.push(Branch::Finished),
                None => {}
            },
            ("endif", _) => drop(branches.pop()),
            _ if !is_live(branches) => {}
            ("define", [name, rest @ ..]) => self.define(&name.text, rest),
            ("undef", [name, ..]) => drop(self.macros.remove(&name.text)),
            ("include", [quoted]) => self.include(quoted),
            _ => {}
        }
    }

    fn branch(&mut self, directive: &str, rest: &[Word]) -> Branch {
        let taken = match (directive, rest) {
            ("else", _) => true,
            ("ifdef", [name, ..]) => self.macros.contains_key(&name.text),
            ("ifndef", [name, ..]) => !self.macros.contains_key(&name.text),
            _ => self.holds(rest),
        };
        if taken {
            Branch::Taken
        } else {
            Branch::Waiting
        }
    }

    fn holds(&mut self, condition: &[Word]) -> bool {
        let (mut words, mut asking) = (Vec::new(), false);
        for word in condition {
            let mut word = word.clone();
            if &*word.text == "defined" {
                asking = true;
                continue;
            }
            if asking && is_name(&word.text) {
                word.text = u8::from(self.macros.contains_key(&word.text))
                    .to_string()
                    .into();
                asking = false;
            }
            words.push(word);
        }
        let words = self.expand(&words, Constants::Expand);
        let texts = words.iter().map(|word| match &*word.text {
            name if is_name(name) && name != "true" => "0",
            other => other,
        });
        constant(&texts.collect::<Vec<_>>().join(" "))
            .is_ok_and(|it| it.value.is_ok_and(|value| value.is_true()))
    }

    fn include(&mut self, quoted: &Word) {
        let name = quoted.text.trim_matches('"');
        if self.included.len() < MAX_DEPTH
            && self.included.insert(name.to_owned())
            && let Some(text) = (self.headers)(name)
        {
            self.file(&text, Some(quoted.line));
        }
    }

    fn define(&mut self, name: &Rc<str>, rest: &[Word]) {
        let takes_arguments = rest
            .first()
            .is_some_and(|it| &*it.text == "(" && !it.spaced);
        let (parameters, body) = match arguments(rest).filter(|_| takes_arguments) {
            Some((lists, body)) => {
                let names = lists.iter().filter_map(|list| list.first());
                let name = |word: &Word| word.text.replace("...", "__VA_ARGS__").into();
                (Some(names.map(name).collect()), body)
            }
            None => (None, rest),
        };
        let is_first = self.ever_defined.insert(name.clone());
        let is_constant = is_first && parameters.is_none() && is_constant(body);
        if is_constant {
            let body: Vec<_> = body.iter().map(|word| &*word.text).collect();
            let _ = write!(self.constants, "const auto {name} = {};", body.join(" "));
        }
        let defined = Macro {
            parameters,
            body: body.to_vec(),
            is_constant,
        };
        self.macros.insert(name.clone(), Rc::new(defined));
    }

    fn expand(&mut self, mut words: &[Word], constants: Constants) -> Vec<Word> {
        let (mut output, mut after_macro) = (Vec::new(), false);
        while let [word, rest @ ..] = words {
            if let Some((body, rest)) = self.invoke(word, rest, constants) {
                self.fuel = self.fuel.saturating_sub(body.len() + 1);
                self.active.push(word.text.clone());
                output.extend(self.expand(&body, constants));
                self.active.pop();
                (words, after_macro) = (rest, true);
            } else {
                let mut word = word.clone();
                word.spaced |= after_macro;
                output.push(word);
                (words, after_macro) = (rest, false);
            }
        }
        output
    }

    /// If `name` is a macro to expand here: what it stands for, and the words after its arguments.
    fn invoke<'w>(
        &mut self,
        name: &Word,
        rest: &'w [Word],
        constants: Constants,
    ) -> Option<(Vec<Word>, &'w [Word])> {
        let found = self.macros.get(&name.text)?.clone();
        let kept = found.is_constant && constants == Constants::Keep;
        let exhausted = self.fuel == 0 || self.active.len() >= MAX_DEPTH;
        if kept || exhausted || self.active.contains(&name.text) {
            return None;
        }
        let (lists, rest) = match found.parameters {
            Some(_) => arguments(rest)?,
            None => (Vec::new(), rest),
        };
        // A blank entry counts the depth, and leaves the macro usable in its own arguments.
        self.active.push("".into());
        let lists: Vec<_> = lists.iter().map(|it| self.expand(it, constants)).collect();
        self.active.pop();
        Some((found.substitute(&lists, name.line), rest))
    }
}

impl Macro {
    fn substitute(&self, arguments: &[Vec<Word>], line: usize) -> Vec<Word> {
        let word = |text: &str| Word {
            text: text.into(),
            line,
            spaced: true,
        };
        let (mut output, mut previous) = (Vec::<Word>::new(), "");
        for own in &self.body {
            let mut parameters = self.parameters.iter().flatten();
            let place = parameters.position(|name| *name == own.text);
            let mut piece = match place.and_then(|place| arguments.get(place..)) {
                _ if matches!(&*own.text, "#" | "##") => Vec::new(),
                _ if previous == "#" => vec![word("\"\"")],
                Some(rest) if &*own.text == "__VA_ARGS__" => rest.join(&word(",")),
                Some(rest) => rest.first().cloned().unwrap_or_default(),
                None => vec![word(&own.text)],
            };
            if let Some(first) = piece.first_mut() {
                first.spaced = true;
                if let Some(left) = output.pop_if(|_| previous == "##") {
                    first.text = format!("{}{}", left.text, first.text).into();
                }
            }
            output.append(&mut piece);
            previous = &own.text;
        }
        output
    }
}

fn is_live(branches: &[Branch]) -> bool {
    branches.last().is_none_or(|last| *last == Branch::Taken)
}

/// A number, or arithmetic on numbers that is all inside one pair of parentheses.
fn is_constant(body: &[Word]) -> bool {
    match body {
        [only] => is_number(&only.text),
        _ => {
            let is_plain =
                |word: &Word| is_number(&word.text) || "()+-*/<<>>".contains(&*word.text);
            body.iter().all(is_plain) && arguments(body).is_some_and(|(_, rest)| rest.is_empty())
        }
    }
}

/// Splits a leading `(a, b)` at its commas, and gives what follows it.
fn arguments(words: &[Word]) -> Option<(Vec<&[Word]>, &[Word])> {
    words.first().filter(|first| &*first.text == "(")?;
    let (mut lists, mut start, mut depth) = (Vec::new(), 1, 0);
    for (place, word) in words.iter().enumerate() {
        match (&*word.text, depth) {
            ("(", _) => depth += 1,
            (")" | ",", 1) => {
                lists.push(&words[start..place]);
                start = place + 1;
                if &*word.text == ")" {
                    return Some((lists, &words[start..]));
                }
            }
            (")", _) => depth -= 1,
            _ => {}
        }
    }
    None
}
