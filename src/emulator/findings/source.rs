//! Reads from the source what compiled code has lost: names, types, and whether a result is used.
//!
//! Each answer is a best effort on the text alone. Where there is none, a message is less specific.

use std::cell::RefCell;
use std::fs;
use std::sync::{Arc, LazyLock};
use std::thread::LocalKey;

use regex::{Regex, escape};

use super::SourceLine;
use crate::cxx::{self, Kind, Lexeme};
use crate::locks::lock;
use crate::words::with_line_feeds;

mod declarations;
mod evidence;

pub use declarations::{Declarations, Declared, returns_before, with_sole_name};
pub use evidence::{
    arguments, body_up_to, casts_to_void, fills_aggregate, is_count, is_floating, may_use_sizeof,
    pointee, statement,
};

/// A file with its comments, literals and directives blanked out, and where one line lies in it.
struct Code {
    text: Arc<str>,
    with_macros: Arc<str>,
    line: std::ops::Range<usize>,
}

/// What was compiled in place of these files, such as an editor's unsaved text.
pub type Texts = Vec<(std::ffi::OsString, String)>;
static TEXTS: std::sync::Mutex<Texts> = std::sync::Mutex::new(Vec::new());

pub fn use_texts(texts: Texts) {
    *lock(&TEXTS) = texts;
}

/// A launch file's own declarations of its kernel's parameters.
pub static PARAMETERS: std::sync::OnceLock<Vec<String>> = std::sync::OnceLock::new();

/// A file's text as it was compiled.
pub fn text_of(file: &std::path::Path) -> Option<String> {
    let texts = lock(&TEXTS);
    let unsaved = texts.iter().find(|(path, _)| *path == file);
    let saved = || Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned());
    unsaved.map(|(_, text)| text.clone()).or_else(saved)
}

/// What was made of the last few texts. Each kernel and each finding of a file asks for the same.
pub struct Readings<T>(RefCell<Vec<(String, T)>>);

impl<T: Clone> Readings<T> {
    const KEPT: usize = 8;

    pub const fn none() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    /// Leaks are worded at the program's exit, when the thread's `kept` is gone.
    pub fn of(kept: &'static LocalKey<Self>, text: &str, read: impl Fn() -> T) -> T {
        (kept.try_with(|it| it.recall(text, &read))).unwrap_or_else(|_| read())
    }

    fn recall(&self, text: &str, read: impl FnOnce() -> T) -> T {
        let mut all = self.0.borrow_mut();
        let known = all.iter().position(|it| it.0 == text);
        let latest = known.map_or_else(|| (text.to_owned(), read()), |at| all.remove(at));
        all.truncate(Self::KEPT - 1);
        all.insert(0, latest);
        all[0].1.clone()
    }
}

impl Code {
    fn around(at: &SourceLine) -> Option<Self> {
        Self::new(&text_of(&at.file)?, at.line)
    }

    fn new(text: &str, line: u32) -> Option<Self> {
        let is_prose = |it: &Lexeme| matches!(it.kind, Kind::Comment | Kind::Literal);
        // Not behind a lock, which a fork could copy while it is held.
        thread_local!(static BLANKED: Readings<[Arc<str>; 2]> = const { Readings::none() });
        let blank = || {
            let text = with_line_feeds(text);
            let code = cxx::without(&text, |it| is_prose(it) || it.in_directive);
            [code.into(), cxx::without(&text, is_prose).into()]
        };
        let [text, with_macros] = Readings::of(&BLANKED, text, blank);
        let mut lengths = text.split_inclusive('\n').map(str::len);
        let start: usize = lengths.by_ref().take((line as usize).checked_sub(1)?).sum();
        let line = start..start + lengths.next()?;
        Some(Self {
            text,
            with_macros,
            line,
        })
    }

    fn discards(&self, function: &str) -> Option<bool> {
        static CALL: LazyLock<Regex> = regex!(r"\b(cuda\w+)\s*(?:<[^<>()]*>)?\s*\(");
        static BEFORE_STATEMENT: LazyLock<Regex> =
            regex!(r"(?:[;{})]|\belse|\bdo|\b(?:case\s[^;?]+|default\s*):)$");
        static BEFORE_VALUE: LazyLock<Regex> = regex!(r"[;{}]\s*(?:\w+\s+)*(\w+)\s*=$");
        // The headers turn some calls into others, such as cudaEventCreate into ...WithFlags.
        let is_it = |name: &str| {
            function.starts_with(name) || (name, function) == ("cudaMallocHost", "cudaHostAlloc")
        };
        // Compilers differ on which line of a long call they name.
        let start = self.text[..self.line.start].rfind([';', '{', '}']);
        let start = start.unwrap_or(0);
        let mut calls = CALL.captures_iter(&self.text[start..self.line.end]);
        let call = calls.find(|call| is_it(&call[1]))?.get(0)?;
        let before = self.text[..start + call.start()].trim_end();
        Some(match BEFORE_VALUE.captures(before) {
            Some(assignment) => !self.reads(&assignment[1])?,
            // A cast, even to void, shows that the author has thought about it.
            None => BEFORE_STATEMENT.is_match(before) && !ends_in_cast(before),
        })
    }

    /// Whether `variable` ever stands anywhere but in a declaration or before an `=`.
    fn reads(&self, variable: &str) -> Option<bool> {
        let name = escape(variable);
        let uses = format!(r"(cudaError(?:_t)?\s+)?\b{name}\b(\s*=[^=])?");
        let uses = Regex::new(&uses).ok()?;
        // A macro may read it too.
        let mut uses = uses.captures_iter(&self.with_macros);
        Some(uses.any(|found| found.get(1).or(found.get(2)).is_none()))
    }

    fn parameters(&self, kernel: &str) -> Option<Vec<String>> {
        let heading = format!(r"\b{}\s*(?:<[^<>]*>)?\s*\(", escape(kernel));
        let heading = Regex::new(&heading).ok()?;
        let opening = heading.find_iter(&self.text[..self.line.end]).last()?;
        Some(list(&self.text[opening.end()..]))
    }

    fn declaration(&self, variable: &str) -> Option<Declaration> {
        let pattern = format!(
            r"([\w\s]+[\s*]+)(?:\w+\s*(?:\[[^\]]*\]\s*)+,\s*)*{}\s*((?:\[[^\]]*\]\s*)+)",
            escape(variable)
        );
        let pattern = Regex::new(&pattern).ok()?;
        let found = pattern.captures_iter(&self.text[..self.line.end]);
        let found = found.filter(|found| found[1].contains("__")).last()?;
        Some(Declaration {
            element: found[1].to_owned(),
            extents: extents(&found[2]),
        })
    }
}

/// Whether the parentheses that end `text` hold a type, and not the condition of a statement.
fn ends_in_cast(text: &str) -> bool {
    static CAST: LazyLock<Regex> = regex!(r"\(\s*(?:void|int|bool|cudaError_t)\s*\)$");
    CAST.is_match(text)
}

/// The items before the `)` that closes a list, given the text after its `(`.
pub fn list(text: &str) -> Vec<String> {
    let mut items = vec![String::new()];
    let mut depth = 0;
    for character in text.chars() {
        match character {
            ')' if depth == 0 => break,
            '(' | '<' | '[' => depth += 1,
            ')' | '>' | ']' => depth -= 1,
            ',' if depth == 0 => {
                items.push(String::new());
                continue;
            }
            _ => {}
        }
        items.last_mut().expect("never empty").push(character);
    }
    items
}

/// Whether the line itself calls `function`, and no text of the file looks at the result.
pub fn discards(at: &SourceLine, function: &str) -> bool {
    Code::around(at).and_then(|code| code.discards(function)) == Some(true)
}

/// The text of each of the `count` parameters of the kernel whose definition starts at this line.
pub fn parameters(at: Option<&SourceLine>, kernel: &str, count: usize) -> Option<Vec<String>> {
    let written = || Code::around(at?)?.parameters(kernel);
    let fits = |all: &Vec<String>| all.len() == count;
    (written().filter(fits)).or_else(|| PARAMETERS.get().cloned().filter(fits))
}

/// An array in shared, constant or global memory.
pub struct Declaration {
    /// The words before its name.
    pub element: String,
    pub extents: Vec<String>,
}

/// What stands in each pair of brackets.
pub fn extents(declarator: &str) -> Vec<String> {
    let each = declarator.split('[').skip(1);
    each.map(|it| it.trim().trim_end_matches(']').to_owned())
        .collect()
}

/// The nearest one above a line that uses it.
pub fn declaration(at: &SourceLine, variable: &str) -> Option<Declaration> {
    Code::around(at)?.declaration(variable)
}

/// What a line such as `cudaMalloc((void**)&d_a, bytes)` calls its allocation.
pub fn allocated_name(at: &SourceLine) -> Option<String> {
    static CALL: LazyLock<Regex> =
        regex!(r"\bcuda(?:Malloc\w*|HostAlloc)\s*\([^,&]*&\s*([\w.]+(?:->\w+)?)\s*\)*\s*,");
    let code = Code::around(at)?;
    let mut calls = CALL.captures_iter(&code.text[code.line]);
    let only = calls.next().filter(|_| calls.next().is_none())?;
    Some(only[1].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The call is on the line after the first line break.
    #[track_caller]
    fn check(text: &str, discarded: bool) {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let code = Code::new(&text, 2).unwrap();
            assert_eq!(code.discards("cudaFree") == Some(true), discarded, "{text}");
        }
    }

    #[test]
    fn a_result_that_nothing_reads_is_discarded() {
        check("f(); // check(\n  cudaFree(p);", true);
        check("{ if (p)\n cudaFree(p); }", true);
        check("{ cudaFree(\n p); }", true);
        check("switch (k) {\n case Kind::A: cudaFree(p); }", true);
        check("{ if (p) f();\n else cudaFree(p); }", true);
        check("{\n cudaError_t e = cudaFree(p); e = g(); }", true);
        check("{ cudaError_t e;\n e = cudaFree(p); puts(\"e\"); }", true);
    }

    #[test]
    fn any_use_of_the_result_counts() {
        check("{\n CHECK(cudaFree(p)); }", false);
        check("{ cudaCheck(\n cudaFree(p)); }", false);
        check("{\n if (cudaFree(p)) f(); }", false);
        check("{\n f(p ? ok : cudaFree(p)); }", false);
        check("{\n return cudaFree(p); }", false);
        check("{\n (void)cudaFree(p); }", false);
        check("{\n auto e = cudaFree(p);\n if (e == 1) f(); }", false);
        check("{\n *out = cudaFree(p); }", false);
        check("{\n FREE(p); }", false);
        check(
            "#define OK if (e) exit(1)\n{ int e = cudaFree(p); OK; }",
            false,
        );
    }
}
