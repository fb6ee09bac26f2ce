//! The lexemes of a text that are code, and the text without those that are not.

use super::lexer::{Kind, Lexeme, lexemes};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In bytes, from the start of the text.
    pub offset: usize,
    pub line: usize,
    /// Whether space or a comment comes before it.
    pub spaced: bool,
}

/// Leaves out space and comments. The end of a line is the token `\n`, unless a backslash joins it on.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut line, mut spaced) = (0, false);
    lexemes(text.as_bytes()).filter_map(move |Lexeme { kind, span, .. }| {
        let token = Token {
            offset: span.start,
            text: if kind == Kind::LineEnd {
                "\n"
            } else {
                &text[span]
            },
            line,
            spaced,
        };
        line += token.text.matches('\n').count();
        spaced = matches!(kind, Kind::Space | Kind::Comment);
        (!spaced).then_some(token)
    })
}

/// The text with a space in place of each lexeme that is `unwanted`. Every line keeps its number.
pub fn without(text: &str, unwanted: impl Fn(&Lexeme) -> bool) -> String {
    let mut kept = String::with_capacity(text.len());
    for lexeme in lexemes(text.as_bytes()) {
        let piece = &text[lexeme.span.clone()];
        if unwanted(&lexeme) {
            kept.push(' ');
            kept.extend(piece.matches('\n'));
        } else {
            kept.push_str(piece);
        }
    }
    kept
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

pub fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('.').unwrap_or(text);
    digits.starts_with(|first: char| first.is_ascii_digit())
}
