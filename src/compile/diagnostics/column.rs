//! Places within a line of source, as character offsets from 0.

use similar::{Algorithm, DiffTag};
use unicode_width::UnicodeWidthChar;

use crate::cxx;

const GCC_TAB_STOP: usize = 8;
/// Aligning takes quadratic time at worst, and a longer line is not one that a person wrote.
const MOST_TOKENS: usize = 2000;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.offset + self.text.chars().count()
    }
}

/// The line's tokens, without its comments.
pub fn tokens<'a>(line: &'a str) -> Vec<Token<'a>> {
    let (mut byte, mut offset) = (0, 0);
    let in_characters = |token: cxx::Token<'a>| {
        offset += line[byte..token.offset].chars().count();
        byte = token.offset;
        Token {
            text: token.text,
            offset,
        }
    };
    cxx::tokens(line)
        .take(MOST_TOKENS)
        .map(in_characters)
        .collect()
}

/// The front end's echo has its spaces collapsed, its comments gone and its macros expanded, so
/// the two lines are aligned token by token. Within an expansion, the place is the macro's.
pub fn under_caret(line: &str, echo: &str, caret: usize) -> Option<usize> {
    let (source, echoed) = (tokens(line), tokens(echo));
    let Some(pointed) = echoed.iter().position(|token| token.end() > caret) else {
        return source.last().map(Token::end);
    };
    let texts = |tokens: &[Token]| {
        tokens
            .iter()
            .map(|token| token.text.to_owned())
            .collect::<Vec<_>>()
    };
    let changes = similar::capture_diff_slices(Algorithm::Myers, &texts(&echoed), &texts(&source));
    let (tag, from, to) = changes
        .iter()
        .map(|change| change.as_tag_tuple())
        .find(|(_, from, _)| from.contains(&pointed))?;
    let token = if tag == DiffTag::Equal {
        source.get(to.start + pointed - from.start)
    } else {
        let is_name = |token: &&Token| cxx::is_name(token.text);
        let argument = source
            .iter()
            .filter(is_name)
            .find(|token| token.text == echoed[pointed].text);
        let in_echo = |token: &&Token| echoed.iter().any(|other| other.text == token.text);
        let expanded = || {
            source
                .iter()
                .take(to.start + 1)
                .filter(is_name)
                .rfind(|token| !in_echo(token))
        };
        argument.or_else(expanded).or(source.get(to.start))
    };
    token.map(|token| token.offset)
}

/// The character that gcc shows in screen column `cell`, counted from 1.
pub fn in_cell(line: &str, cell: usize) -> usize {
    let mut width = 0;
    let before = line.chars().take_while(|&c| {
        width += if c == '\t' {
            GCC_TAB_STOP - width % GCC_TAB_STOP
        } else {
            c.width().unwrap_or(1)
        };
        width < cell
    });
    before.count()
}

/// The use of `name` that is closest to `near`.
pub fn of_name(line: &str, name: &str, near: usize) -> Option<usize> {
    let uses = tokens(line).into_iter().filter(|token| token.text == name);
    uses.map(|token| token.offset)
        .min_by_key(|offset| offset.abs_diff(near))
}
