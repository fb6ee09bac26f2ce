//! The declarations of arrays, structures and constants, as seen from one kernel.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Code, SourceLine, extents, list};
use crate::geometry::source::whole_number;

/// How many times a constant may be defined by way of another.
const DEPTH: usize = 8;

static NAME: LazyLock<Regex> = regex!(r"(?-u:\b[A-Za-z_]\w*)");

pub struct Declarations(Code);

pub struct Declared {
    name: String,
    /// The words before the name.
    pub element: String,
    /// What stands in each pair of brackets.
    pub extents: Vec<String>,
}

impl Declarations {
    /// `heading` is the line at which the kernel's definition starts.
    pub fn around(heading: &SourceLine) -> Option<Self> {
        Code::around(heading).map(Self)
    }

    /// The kernel's own array or scalar of this name, or else the nearest that is not a local.
    pub fn variable(&self, name: &str) -> Option<Declared> {
        static STATEMENT: LazyLock<Regex> =
            regex!(r"[^;{}]*__(?:shared|device|constant|managed)__[^;{}]*");
        let body = self.0.body()?;
        let statements = STATEMENT.find_iter(&self.0.text).filter_map(|statement| {
            let mut declared = declarators(statement.as_str())?.into_iter();
            Some((statement.start(), declared.find(|it| it.name == name)?))
        });
        let nearest =
            statements.min_by_key(|(at, _)| (!body.contains(at), at.abs_diff(body.start)));
        Some(nearest?.1)
    }

    /// None unless it is a structure with nothing in it but fields.
    pub fn fields(&self, name: &str) -> Option<Vec<Declared>> {
        static STRUCTURE: LazyLock<Regex> =
            regex!(r"struct\s*([[:word:]]*)\s*\{([^{}()]*)\}\s*([[:word:]]*)");
        let mut all = STRUCTURE.captures_iter(&self.0.text);
        let found = all.find(|found| &found[1] == name || &found[3] == name)?;
        let statements = found[2].split(';').filter(|it| !it.trim().is_empty());
        let fields = statements
            .map(|it| declarators(it).filter(|_| !it.contains("static") && !it.contains(':')));
        Some(
            fields
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        )
    }

    /// The value of arithmetic on numbers, macros and constants of this file.
    pub fn constant(&self, expression: &str) -> Option<u32> {
        static DEFINITION: LazyLock<Regex> = regex!(
            r"#\s*define\s+([[:word:]]+)[ \t]+(.+)|const(?:expr)?\s[[:word:]\s]*?([[:word:]]+)\s*=([^;,]+)"
        );
        let mut text = expression.to_owned();
        for _ in 0..DEPTH {
            let meaning = |name: &Captures| {
                let mut all = DEFINITION
                    .captures_iter(&self.0.with_macros)
                    .map(|it| it.extract());
                let found = all.find(|(_, [defined, _])| *defined == &name[0]);
                found.map_or("?".into(), |(_, [_, value])| format!("({})", value.trim()))
            };
            text = NAME.replace_all(&text, meaning).into_owned();
        }
        number(&text)
    }
}

/// The values of expressions that hold one name between them, if it stands for `value`.
pub fn with_sole_name(expressions: &[String], value: u32) -> Option<Vec<u32>> {
    let mut names = expressions.iter().flat_map(|it| NAME.find_iter(it));
    let first = names.next()?.as_str();
    let evaluate = |it: &String| number(&NAME.replace_all(it, value.to_string()));
    let is_sole = names.all(|name| name.as_str() == first);
    is_sole.then(|| expressions.iter().map(evaluate).collect())?
}

/// Whether the kernel that starts at `heading` has a `return` that may come before this line.
pub fn returns_before(heading: &SourceLine, line: &SourceLine) -> Option<bool> {
    static RETURN: LazyLock<Regex> = regex!(r"(?-u:\b)return\s*;");
    let code = Code::around(heading)?;
    let mut body = code.body()?;
    if line.file == heading.file && line.line >= heading.line {
        body.end = (Code::around(line)?.line.end).clamp(body.start, body.end);
    }
    Some(RETURN.is_match(&code.text[body]))
}

impl Code {
    /// Between the braces of the function whose definition starts at the line.
    pub(super) fn body(&self) -> Option<Range<usize>> {
        let start = self.line.start + self.text[self.line.start..].find('{')? + 1;
        let mut depth = 1;
        let length = self.text[start..].find(|character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        })?;
        Some(start..start + length)
    }
}

fn number(text: &str) -> Option<u32> {
    whole_number(text).ok()?.try_into().ok()
}

/// Each name of a statement such as `float a[N], b`.
fn declarators(statement: &str) -> Option<Vec<Declared>> {
    static DECLARATOR: LazyLock<Regex> =
        regex!(r"(?s)^([^\[=]*?)([[:word:]]+)\s*((?:\[[^\]]*\]\s*)*)(?:=|$)");
    let mut base = None;
    // A shift in an extent would read as the start of a template's arguments.
    let items = list(&statement.replace("<<", "«").replace(">>", "»"));
    let each = items.iter().map(|item| {
        let item = item.replace('«', "<<").replace('»', ">>");
        let (_, [before, name, brackets]) = DECLARATOR.captures(item.trim())?.extract();
        let base = base.get_or_insert_with(|| before.replace('*', " "));
        Some(Declared {
            name: name.to_owned(),
            element: format!("{base}{}", "*".repeat(before.matches('*').count())),
            extents: extents(brackets),
        })
    });
    each.collect()
}
