//! Cuts C++ into lexemes. Every byte is in exactly one, whatever the text and its encoding.

use std::ops::Range;

/// Longest first. `<<<` and `>>>` are CUDA's.
const SIGNS: [&[u8]; 26] = [
    b"<<<", b">>>", b"<<=", b">>=", b"...", b"<<", b">>", b"++", b"--", b"->", b"&&", b"||", b"::",
    b"##", b"-=", b"+=", b"*=", b"/=", b"%=", b"&=", b"|=", b"^=", b"<=", b">=", b"!=", b"==",
];
const RAW_PREFIXES: [&[u8]; 5] = [b"R", b"LR", b"uR", b"UR", b"u8R"];
const LONGEST_RAW_DELIMITER: usize = 16;
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With a backslash that joins two lines, and a byte order mark.
    Space,
    Comment,
    LineEnd,
    Name,
    Number,
    /// A string or a character.
    Literal,
    Sign,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Whether it lies in a preprocessor directive, from the `#` to just before the line's end.
    pub in_directive: bool,
}

pub fn lexemes(text: &[u8]) -> impl Iterator<Item = Lexeme> {
    let (mut start, mut is_first, mut in_directive) = (0, true, false);
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let (kind, length) = next(rest);
        match kind {
            Kind::LineEnd => (is_first, in_directive) = (true, false),
            Kind::Space | Kind::Comment => {}
            _ => in_directive |= std::mem::take(&mut is_first) && rest[0] == b'#',
        }
        start += length;
        Some(Lexeme {
            kind,
            span: start - length..start,
            in_directive,
        })
    })
}

fn next(text: &[u8]) -> (Kind, usize) {
    let run = |fits: fn(&u8) -> bool| text.iter().take_while(|byte| fits(byte)).count();
    match text {
        [b'\r', b'\n', ..] => (Kind::LineEnd, 2),
        [b'\n' | b'\r', ..] => (Kind::LineEnd, 1),
        [b' ' | b'\t' | 0x0b | 0x0c, ..] => (Kind::Space, run(|it| b" \t\x0b\x0c".contains(it))),
        [b'\\', b'\r' | b'\n', ..] => (Kind::Space, escape(text)),
        _ if text.starts_with(BOM) => (Kind::Space, BOM.len()),
        [b'/', b'/', ..] => (Kind::Comment, quoted(text, None).unwrap_or_else(|end| end)),
        [b'/', b'*', ..] => (Kind::Comment, past(text, 2, b"*/")),
        [b'"', ..] => (
            Kind::Literal,
            quoted(text, Some(b'"')).unwrap_or_else(|end| end),
        ),
        // One with no partner is an apostrophe, as in `#error don't`.
        [b'\'', ..] => {
            quoted(text, Some(b'\'')).map_or((Kind::Sign, 1), |end| (Kind::Literal, end))
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(text)),
        [first, ..] if is_in_name(first) => {
            let length = run(is_in_name);
            raw_string(text, length).map_or((Kind::Name, length), |end| (Kind::Literal, end))
        }
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b';' | b',', ..] => (Kind::Sign, 1),
        _ => {
            let sign = SIGNS.iter().find(|sign| text.starts_with(sign));
            (Kind::Sign, sign.map_or(1, |sign| sign.len()))
        }
    }
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of a backslash and what it escapes.
fn escape(text: &[u8]) -> usize {
    match text {
        [_, b'\r', b'\n', ..] => 3,
        _ => text.len().min(2),
    }
}

/// The end of the closing quote, or else that of the line.
fn quoted(text: &[u8], quote: Option<u8>) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        at += match text[at..] {
            [] | [b'\n' | b'\r', ..] => return Err(at),
            [byte, ..] if Some(byte) == quote => return Ok(at + 1),
            [b'\\', b'\r' | b'\n', ..] => escape(&text[at..]),
            [b'\\', ..] if quote.is_some() => escape(&text[at..]),
            _ => 1,
        };
    }
}

/// The end of the first `closer` from `from` on, or else that of the text.
fn past(text: &[u8], from: usize, closer: &[u8]) -> usize {
    let found = text[from..]
        .windows(closer.len())
        .position(|it| it == closer);
    found.map_or(text.len(), |at| from + at + closer.len())
}

fn number(text: &[u8]) -> usize {
    let goes_on = |pair: &&[u8]| match pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] => true,
        [_, byte] => byte.is_ascii_alphanumeric() || b"_.'".contains(byte),
        _ => false,
    };
    1 + text.windows(2).take_while(goes_on).count()
}

fn raw_string(text: &[u8], prefix: usize) -> Option<usize> {
    let rest = text[prefix..].strip_prefix(b"\"")?;
    RAW_PREFIXES.contains(&&text[..prefix]).then_some(())?;
    let length = (rest.iter().take(LONGEST_RAW_DELIMITER + 1)).position(|byte| *byte == b'(')?;
    let closer = [b")", &rest[..length], b"\""].concat();
    Some(past(text, prefix + length + 2, &closer))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `expected` has the lexemes that are neither space nor comments, parted by `·`.
    #[track_caller]
    fn check(text: &str, expected: &str) {
        let code =
            lexemes(text.as_bytes()).filter(|it| !matches!(it.kind, Kind::Space | Kind::Comment));
        let code: Vec<_> = code.map(|it| &text[it.span]).collect();
        assert_eq!(code.join("·"), expected);
    }

    #[test]
    fn signs_and_numbers_are_taken_whole() {
        check(
            "k<<<n>>=1'000,1e-3f>>>(.5)",
            "k·<<<·n·>>=·1'000·,·1e-3f·>>>·(·.5·)",
        );
        check("\u{feff}größe::x...", "größe·::·x·...");
    }

    #[test]
    fn comments_and_literals_hide_what_they_hold() {
        check(
            "a /* \" */ \"//\\\"\" '\\'' // b \\\r\n c\rd",
            "a·\"//\\\"\"·'\\''·\r·d",
        );
        check("u8R\"x(a)\" )x\" R \"b\"", "u8R\"x(a)\" )x\"·R·\"b\"");
    }

    #[test]
    fn what_is_left_open_ends_where_a_compiler_ends_it() {
        check("\"a (\nb don't (\n/* c", "\"a (·\n·b·don·'·t·(·\n");
        check("\"a\\", "\"a\\");
    }

    #[test]
    fn a_directive_runs_to_its_last_line() {
        let text = "/**/ #define A \\\n b\nc # d";
        let outside = lexemes(text.as_bytes()).filter(|it| !it.in_directive);
        assert_eq!(
            outside.map(|it| &text[it.span]).collect::<String>(),
            "/**/ \nc # d"
        );
    }
}
