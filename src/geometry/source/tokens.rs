//! Splits C++ into tokens.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?sx)
        [\ \t\r\f]+ | \\\r?\n | //[^\n]* | /\*.*?\*/
        | R"\(.*?\)" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
        | \.?[0-9](?:[eEpP][+-]|[0-9A-Za-z_.'])* | [0-9A-Za-z_$[^\x00-\x7f]]+
        | <<< | >>> | <<=? | >>=? | \+\+ | -- | -> | && | \|\| | :: | \#\# | \.\.\.
        | [-+*/%&|^<>=!]= | ."#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In bytes, from the start of the text.
    pub offset: usize,
    pub line: usize,
    /// Whether space or a comment comes before it.
    pub spaced: bool,
}

/// Leaves out space and comments. The end of a line is a token, unless a backslash joins it on.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut line, mut spaced) = (0, false);
    TOKEN.find_iter(text).filter_map(move |found| {
        let token = Token {
            text: found.as_str(),
            offset: found.start(),
            line,
            spaced,
        };
        line += token.text.matches('\n').count();
        spaced = matches!(
            token.text.as_bytes(),
            [b' ' | b'\t' | b'\r' | b'\x0c' | b'\\', ..] | [b'/', b'/' | b'*', ..]
        );
        (!spaced).then_some(token)
    })
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

pub fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('.').unwrap_or(text);
    digits.starts_with(|first: char| first.is_ascii_digit())
}
