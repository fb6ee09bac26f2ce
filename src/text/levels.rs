//! What a line says about the indentation of the next.

use std::borrow::Cow;

use super::Language;
use crate::cxx::{Kind, Lexeme, lexemes};

impl Language {
    /// The line without the comment and the blanks that end it.
    pub(super) fn code_of(self, line: &str) -> &str {
        // Where `#` starts a comment, `//` does not.
        let text = match self.comment() {
            "#" => Cow::Owned(line.replace('/', "+")),
            _ => Cow::Borrowed(line),
        };
        let is_code =
            |it: &Lexeme| self.comment() != "#" || !text[it.span.start..].starts_with('#');
        let code = lexemes(text.as_bytes()).take_while(is_code);
        let last = code
            .filter(|it| !matches!(it.kind, Kind::Space | Kind::Comment))
            .last();
        &line[..last.map_or(0, |it| it.span.end)]
    }

    /// Whether the lines after this one stand a level deeper.
    pub(super) fn opens_level(self, line: &str) -> bool {
        let code = self.code_of(line).trim_start();
        let last_word = code.rsplit([' ', ';']).next().unwrap_or_default();
        match self {
            Self::Cuda if code.starts_with("namespace") || code == "extern \"C\" {" => false,
            Self::Cuda if code.starts_with('#') => false,
            Self::Markdown => false,
            Self::Cuda if is_access_label(code) => true,
            Self::Python if code.ends_with(':') => true,
            Self::CMake if is_cmake_block(code) => true,
            Self::Shell if matches!(last_word, "then" | "do" | "else" | "in") => true,
            _ => code.ends_with(['(', '[', '{']),
        }
    }

    /// Whether the next line goes on with a statement or a comment of this one.
    pub(super) fn is_unfinished(self, line: &str) -> bool {
        let code = self.code_of(line).trim_start();
        match self {
            Self::Markdown | Self::Other => false,
            Self::Cuda if line.trim_end().ends_with("*/") => false,
            Self::Cuda if code.starts_with('#') => code.ends_with('\\'),
            Self::Cuda if code.is_empty() => line.trim_start().starts_with("/*"),
            Self::Cuda => !code.ends_with([';', '{', '}', ':', '(', '[']),
            _ if code.ends_with([',', '\\']) => true,
            _ => !self.opens_level(line) && code.matches('(').count() > code.matches(')').count(),
        }
    }
}

fn is_cmake_block(code: &str) -> bool {
    const OPENERS: [&str; 7] = [
        "if", "elseif", "else", "foreach", "while", "function", "macro",
    ];
    let command = code.split('(').next().unwrap_or_default().trim();
    code.ends_with(')') && OPENERS.iter().any(|it| it.eq_ignore_ascii_case(command))
}

pub(super) fn is_access_label(code: &str) -> bool {
    matches!(code.trim_start(), "public:" | "protected:" | "private:")
}
