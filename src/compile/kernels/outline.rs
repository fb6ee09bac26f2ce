//! A file's declarations, and which of them are device code.

use std::ops::Range;

use crate::cxx::{Kind, lexemes};

const CLASS_KEYS: [&str; 3] = ["struct", "class", "union"];
/// These take brackets, and yet do not name a function.
const ATTRIBUTES: [&str; 7] = [
    "__launch_bounds__",
    "__maxnreg__",
    "__attribute__",
    "__align__",
    "alignas",
    "decltype",
    "__cluster_dims__",
];
const MAX_NESTING: usize = 32;

pub struct Word<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// The number of the directive that it lies in.
    pub directive: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Kernel,
    /// A function that the host cannot call.
    DeviceFunction,
    OtherFunction,
    Class,
    /// A variable, a prototype, an alias or the like.
    Declaration,
}

/// Its ranges are of [`Outline::words`].
pub struct Item<'a> {
    pub form: Form,
    /// Empty if it has none, and `operator` for any operator.
    pub name: &'a str,
    pub whole: Range<usize>,
    /// Between the braces of a function or a class.
    pub body: Range<usize>,
    pub is_member: bool,
}

pub struct Outline<'a> {
    pub words: Vec<Word<'a>>,
    pub items: Vec<Item<'a>>,
}

impl<'a> Outline<'a> {
    /// None if its brackets do not pair up.
    pub fn of(bytes: &'a [u8]) -> Option<Self> {
        let (mut words, mut lines) = (Vec::new(), 0);
        for lexeme in lexemes(bytes) {
            match lexeme.kind {
                Kind::LineEnd => lines += 1,
                Kind::Space | Kind::Comment => {}
                _ => words.push(Word {
                    text: str::from_utf8(&bytes[lexeme.span.clone()]).ok()?,
                    span: lexeme.span,
                    directive: lexeme.in_directive.then_some(lines),
                }),
            }
        }
        let (all, items) = (0..words.len(), Vec::new());
        let mut outline = Self { words, items };
        outline.read(all, false, 0)?;
        Some(outline)
    }

    /// Those that are in no directive.
    pub fn code(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> + Clone {
        let words = self.words[range].iter();
        words.filter(|it| it.directive.is_none()).map(|it| it.text)
    }

    /// Each directive's words.
    pub fn directives(&self) -> impl Iterator<Item = &[Word<'a>]> {
        let runs = self.words.chunk_by(|a, b| a.directive == b.directive);
        runs.filter(|it| it[0].directive.is_some())
    }

    fn closer(&self, opener: usize) -> Option<usize> {
        let mut depth = 0;
        (opener..self.words.len()).find(|&at| {
            match self.code(at..at + 1).next() {
                Some("(" | "[" | "{") => depth += 1,
                Some(")" | "]" | "}") => depth -= 1,
                _ => {}
            }
            depth == 0
        })
    }

    fn read(&mut self, scope: Range<usize>, is_member: bool, depth: usize) -> Option<()> {
        (depth < MAX_NESTING).then_some(())?;
        let (mut at, mut head) = (scope.start, Head::at(scope.start));
        while at < scope.end {
            let word = &self.words[at];
            let (text, mut end) = (word.text, at);
            match text {
                _ if word.directive.is_some() => {}
                ")" | "]" | "}" => return None,
                "(" | "[" => {
                    end = self.closer(at)?;
                    head.push(text);
                }
                "{" => {
                    end = self.closer(at)?;
                    let (body, form) = (at + 1..end, head.form());
                    if head.is_namespace() {
                        self.read(body, false, depth + 1)?;
                        head = Head::at(end + 1);
                    } else if matches!(form, Form::Class | Form::Declaration) {
                        if form == Form::Class {
                            self.read(body.clone(), true, depth + 1)?;
                            head.class_body = Some(body);
                        }
                        head.push(text);
                    } else {
                        self.items.push(head.item(form, end, body, is_member));
                        head = Head::at(end + 1);
                    }
                }
                ";" => {
                    let form = head
                        .class_body
                        .as_ref()
                        .map_or(Form::Declaration, |_| Form::Class);
                    let body = head.class_body.take().unwrap_or(at..at);
                    self.items.push(head.item(form, at, body, is_member));
                    head = Head::at(at + 1);
                }
                _ => head.push(text),
            }
            at = end + 1;
        }
        Some(())
    }
}

/// The start of a declaration, without what its brackets and its template heading hold.
struct Head<'a> {
    start: usize,
    words: Vec<&'a str>,
    open_angles: usize,
    class_body: Option<Range<usize>>,
}

impl<'a> Head<'a> {
    fn at(start: usize) -> Self {
        Self {
            start,
            words: Vec::new(),
            open_angles: 0,
            class_body: None,
        }
    }

    fn push(&mut self, word: &'a str) {
        let is_named = !self.has("=") && !self.has("operator");
        match word {
            "<" if is_named => self.open_angles += 1,
            ">" | ">>" | ">>>" if self.open_angles > 0 => {
                self.open_angles = self.open_angles.saturating_sub(word.len());
            }
            _ if self.open_angles > 0 => {}
            "(" if self.words.last().is_some_and(|it| ATTRIBUTES.contains(it)) => {
                self.words.truncate(self.words.len() - 1)
            }
            _ => self.words.push(word),
        }
    }

    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn is_namespace(&self) -> bool {
        self.has("namespace") || self.words == ["extern", "\"C\""]
    }

    /// What it is, if a brace follows.
    fn form(&self) -> Form {
        let is_function =
            self.has("(") && !self.has("{") && (!self.has("=") || self.has("operator"));
        let is_class = CLASS_KEYS.iter().any(|it| self.has(it));
        let is_for_host = ["__host__", "constexpr", "consteval", "auto"]
            .iter()
            .any(|it| self.has(it));
        match () {
            () if is_function && self.has("__global__") => Form::Kernel,
            () if is_function && self.has("__device__") && !is_for_host => Form::DeviceFunction,
            () if is_function => Form::OtherFunction,
            () if is_class && !self.has("enum") && !self.has("=") && !self.has("{") => Form::Class,
            () => Form::Declaration,
        }
    }

    fn item(&self, form: Form, last: usize, body: Range<usize>, is_member: bool) -> Item<'a> {
        let pairs = || self.words.windows(2);
        let name = match form {
            _ if self.has("operator") => Some("operator"),
            Form::Class if self.has("typedef") => self.words.last().copied(),
            Form::Class => pairs()
                .find(|it| CLASS_KEYS.contains(&it[0]))
                .map(|it| it[1]),
            _ => (pairs().find(|it| ["(", "=", "[", "{"].contains(&it[1])))
                .map(|it| it[0])
                .or(self.words.last().copied()),
        };
        Item {
            form,
            name: name.unwrap_or_default(),
            whole: self.start..last + 1,
            body,
            is_member,
        }
    }
}
