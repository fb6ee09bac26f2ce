//! What the text around a line says about the cause of a fault.

use std::sync::LazyLock;

use regex::{Regex, escape};

use super::{Code, SourceLine, text_of};
use crate::cxx::stretch::{Stretch, leaves};
use crate::cxx::{included_names, is_name, tokens};

/// Where a project's headers usually are, from the folder of a file that includes them.
const HEADER_FOLDERS: [&str; 6] = [".", "include", "../include", "..", "common", "../common"];
const MOST_HEADERS: usize = 32;

impl Code {
    /// With the text of the user's headers added to `with_macros`, as far as they can be found.
    fn with_headers(at: &SourceLine) -> Option<Self> {
        let mut code = Self::around(at)?;
        let mut with_macros = code.with_macros.to_string();
        let (mut files, mut next) = (vec![at.file.clone()], 0);
        while let Some(file) = files.get(next).filter(|_| next < MOST_HEADERS).cloned() {
            let text = text_of(&file).unwrap_or_default();
            for span in included_names(text.as_bytes()) {
                let name = &text[span.start + 1..span.end - 1];
                let places = HEADER_FOLDERS.map(|folder| file.with_file_name(folder).join(name));
                let header = places
                    .iter()
                    .find(|it| it.is_file())
                    .and_then(|it| it.canonicalize().ok());
                files.extend(header.filter(|it| !files.contains(it)));
            }
            if let Some(header) = Self::new(&text, 1).filter(|_| next > 0) {
                with_macros.extend(["\n", &header.with_macros]);
            }
            next += 1;
        }
        code.with_macros = with_macros.into();
        Some(code)
    }

    /// The statements that the line is a part of.
    fn statement(&self) -> &str {
        let ends = [';', '{', '}'];
        let start = self.text[..self.line.start]
            .rfind(ends)
            .map_or(0, |at| at + 1);
        let last = self.text[..self.line.end].trim_end().len().max(start + 1) - 1;
        let rest = self.text.get(last..).and_then(|rest| rest.find(ends));
        &self.text[start..rest.map_or(self.line.end, |at| last + at + 1)]
    }

    /// The text, then the values that its names are given, as macros or as variables.
    fn expanded(&self, text: &str) -> String {
        static DEFINITION: LazyLock<Regex> =
            regex!(r"#\s*define\s+([[:word:]]+)((?:.*\\\n)*.*)|([[:word:]]+)\s*\*?=([^=;][^;,]*)");
        let mut all = text.to_owned();
        // A name may be defined by way of another.
        for _ in 0..2 {
            let names = tokens(&all).map(|it| it.text.to_owned());
            let names: Vec<_> = names.filter(|it| is_name(it)).collect();
            for (_, [name, value]) in DEFINITION
                .captures_iter(&self.with_macros)
                .map(|it| it.extract())
            {
                if names.iter().any(|it| it == name) {
                    all.extend([";", value]);
                }
            }
        }
        all
    }

    fn arguments(&self, function: &str) -> Option<Vec<String>> {
        let statement = self.statement();
        let lists = statement.match_indices(function).map(|(start, _)| {
            statement[start..]
                .trim_start_matches(char::is_alphanumeric)
                .trim_start()
        });
        let mut lists = lists.filter(|rest| rest.starts_with('('));
        let rest = lists.next().filter(|_| lists.next().is_none())?;
        let leaves = leaves(rest);
        let list = Stretch::new(rest, &leaves).take_item().inside();
        Some(list.split(",").map(|it| it.text().to_owned()).collect())
    }

    fn pointee(&self, name: &str) -> Option<String> {
        let pattern = format!(
            r"((?:unsigned |long )*[[:word:]]+)(?: const)?\s*(?:\**\s*[[:word:]]+\s*(?:\[[^\]]*\])?\s*(?:=[^,;()]*)?,\s*)*\*\s*(?:const |__restrict__ )?{}\s*[,;=)]",
            escape(name)
        );
        let pattern = Regex::new(&pattern).ok()?;
        let types = (pattern.captures_iter(&self.text[..self.line.end])).map(|it| it[1].to_owned());
        types.filter(|it| it != "return").last()
    }
}

/// The text of the statements on a line.
pub fn statement(at: &SourceLine) -> Option<String> {
    Some(Code::around(at)?.statement().to_owned())
}

/// Whether the statement casts a call to `void`, to decline its result.
pub fn casts_to_void(at: &SourceLine) -> bool {
    static CAST: LazyLock<Regex> = regex!(
        r"(?:\(\s*void\s*\)[\s(]*|static_cast\s*<\s*void\s*>\s*\(\s*)[[:word:]:.>-]+\s*[(<]"
    );
    statement(at).is_some_and(|it| CAST.is_match(&it))
}

/// Whether the statement sets a member or an element, which the address of its whole can reach.
pub fn fills_aggregate(at: &SourceLine) -> bool {
    static FILL: LazyLock<Regex> =
        regex!(r"(?:\]|\.[[:word:]]+)\s*=[^=]|\{[^;{}]*\([^;{}]*\}|=\s*\{");
    Code::with_headers(at).is_some_and(|code| FILL.is_match(&code.expanded(code.statement())))
}

/// Whether a size on this line may have been worked out with `sizeof`. It may if the text is gone.
pub fn may_use_sizeof(at: &SourceLine) -> bool {
    Code::with_headers(at).is_none_or(|code| code.expanded(code.statement()).contains("sizeof"))
}

/// Whether the file multiplies this very expression by a `sizeof`, and so takes it for a count.
pub fn is_count(at: &SourceLine, expression: &str) -> bool {
    let words: Vec<_> = tokens(expression).map(|it| escape(it.text)).collect();
    let count = format!(r"\(?{}\)?", words.join(r"\s*"));
    let pattern =
        format!(r"[=,(]\s*(?:{count}\s*\*\s*sizeof|sizeof\s*\([^()]*\)\s*\*\s*{count}\s*[,;)])");
    let found = Regex::new(&pattern).ok().zip(Code::around(at));
    found.is_some_and(|(pattern, code)| pattern.is_match(&code.with_macros))
}

/// Whether this expression, as seen from the line, is a floating-point number.
pub fn is_floating(at: &SourceLine, expression: &str) -> bool {
    static LITERAL: LazyLock<Regex> = regex!(
        r"^[-+(\s]*(?:(?:\d+\.\d*|\.\d+|\d+[eE])[-+\deE]*[fFlL]?|(?:FLT|DBL)_[A-Z]+|INFINITY|NAN)[)\s]*$"
    );
    let name = escape(expression.trim_start_matches('-'));
    let definition = format!(r"(?:([[:word:]]+)\s+{name}\s*[=,;)]|define\s+{name}[ \t]+(.*))");
    let is_named = || {
        let (definition, code) = (Regex::new(&definition).ok()?, Code::around(at)?);
        let above = code
            .with_macros
            .split_inclusive('\n')
            .take(at.line as usize);
        let above: String = above.collect();
        let (_, [what]) = definition.captures_iter(&above).last()?.extract();
        Some(matches!(what, "float" | "double") || LITERAL.is_match(what))
    };
    LITERAL.is_match(expression) || is_named() == Some(true)
}

/// The arguments of the line's one call of a function whose name starts thus.
pub fn arguments(at: &SourceLine, function: &str) -> Option<Vec<String>> {
    Code::around(at)?.arguments(function)
}

/// The type that a pointer, named as on this line, is declared to point to.
pub fn pointee(at: &SourceLine, pointer: &str) -> Option<String> {
    static NAME: LazyLock<Regex> =
        regex!(r"^(?:\(\s*void\s*\*\s*\)\s*)?(?:[[:word:]]+(?:\.|->))*([[:word:]]+)\s*(?:\+|$)");
    Code::around(at)?.pointee(&NAME.captures(pointer)?[1])
}

/// The text of a kernel from the start of its body to the end of a line in it.
pub fn body_up_to(heading: &SourceLine, line: &SourceLine) -> Option<String> {
    let code = Code::around(heading).filter(|_| heading.file == line.file)?;
    let (body, line) = (code.body()?, Code::around(line)?.line);
    let text = code.text.get(body.start..line.end.min(body.end));
    text.filter(|_| line.start < body.end).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_has_the_type_of_its_nearest_declaration() {
        for (text, expected) in [
            ("float *a = nullptr, *p;", "float"),
            ("void f(float* a, const int* __restrict__ p) {", "int"),
            (
                "char* p; { unsigned long long *p = 0; return *p;",
                "unsigned long long",
            ),
        ] {
            assert_eq!(Code::new(text, 1).unwrap().pointee("p").unwrap(), expected);
        }
    }

    #[test]
    fn a_call_is_read_from_any_of_its_lines() {
        for line in [2, 3] {
            let code = Code::new("f();\nOK(cudaMemset(a->p, g(1, 2),\n 1 << 4));\nh();", line);
            let arguments = code.unwrap().arguments("cudaMemset").unwrap();
            assert_eq!(arguments, ["a->p", "g(1, 2)", "1 << 4"]);
        }
    }
}
