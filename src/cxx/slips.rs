//! Slips that a compiler describes badly, and that have one plain repair.

use std::ops::Range;

use super::tokens::{Token, tokens};

/// Bytes of a text, and what should stand there.
pub type Repair = (Range<usize>, String);

const DOUBLE_QUOTES: [char; 5] = ['“', '”', '„', '‟', '″'];
const SINGLE_QUOTES: [char; 6] = ['‘', '’', '‚', '‛', '′', '´'];

pub fn is_curly_quote(character: char) -> bool {
    DOUBLE_QUOTES.contains(&character) || SINGLE_QUOTES.contains(&character)
}

/// What was typed, before a word processor or a PDF made this of it. `rest` is the text after it.
fn plain(character: char, rest: &str) -> Option<String> {
    let text = match character {
        _ if DOUBLE_QUOTES.contains(&character) => "\"",
        _ if SINGLE_QUOTES.contains(&character) => "'",
        '–' | '—' if rest.trim_start().starts_with([')', ';', ']']) => "--",
        '–' | '—' | '−' | '‐' | '‑' | '‒' => "-",
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => " ",
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "",
        '\u{2028}' | '\u{2029}' => "\n",
        '…' => "...",
        '×' | '∗' => "*",
        '÷' | '⁄' | '∕' => "/",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '→' => "->",
        '‹' | '⟨' => "<",
        '›' | '⟩' => ">",
        '«' | '≪' => "<<",
        '»' | '≫' => ">>",
        '⋘' => "<<<",
        '⋙' => ">>>",
        'ˆ' => "^",
        '˜' | '∼' => "~",
        '∣' => "|",
        '\u{37e}' => ";",
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        'ﬃ' => "ffi",
        'ﬄ' => "ffl",
        // The full-width forms are in ASCII's order.
        '！'..='～' => return char::from_u32(u32::from(character) - 0xfee0).map(String::from),
        _ => return None,
    };
    Some(text.to_owned())
}

/// The length of the terminal's colour code that `text` starts with.
pub fn colour_code(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("\x1b[")?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    Some(text.len() - rest.strip_prefix('m')?.len())
}

/// The typographic characters and colour codes in code. Comments, and what stands between quotes,
/// are left alone.
pub fn pasted_characters(text: &str) -> Vec<Repair> {
    let mut repairs = Vec::new();
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    while let Some(token) = tokens(&text[at..]).next() {
        let start = at + token.offset;
        if let Some(length) = colour_code(&text[start..]) {
            at = start + length;
            repairs.push((start..at, String::new()));
            continue;
        }
        at = start + token.text.len();
        let is_literal = token.text.contains(['"', '\'']);
        if is_literal && token.text.len() > 1 && token.text.ends_with(['"', '\'']) {
            continue;
        }
        for (offset, character) in token.text.char_indices() {
            let place = start + offset..start + offset + character.len_utf8();
            let typed = plain(character, &text[place.end..]);
            let quote = typed
                .as_deref()
                .map_or(Some(character), |it| it.chars().next());
            repairs.extend(typed.map(|typed| (place.clone(), typed)));
            let Some(quote @ ('"' | '\'')) = quote else {
                continue;
            };
            at = place.end;
            if let Some(closer) = closing_quote(text, at, quote) {
                at = closer.end;
                repairs.extend((closer.len() > 1).then(|| (closer, quote.into())));
            }
            break;
        }
    }
    repairs
}

/// The next quote of this kind on the line, curly or not.
fn closing_quote(text: &str, from: usize, quote: char) -> Option<Range<usize>> {
    let mut rest = text[from..].lines().next()?.char_indices();
    while let Some((offset, character)) = rest.next() {
        let is_quote =
            character == quote || plain(character, "").is_some_and(|it| it.starts_with(quote));
        if is_quote {
            return Some(from + offset..from + offset + character.len_utf8());
        }
        if character == '\\' {
            rest.next();
        }
    }
    None
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    name: String,
    is_template: bool,
}

/// The `__global__` functions that a text declares.
pub fn kernels(text: &str) -> Vec<Kernel> {
    let words = Vec::from_iter(tokens(text).map(|it| it.text).filter(|it| *it != "\n"));
    let marks = (0..words.len()).filter(|&at| words[at] == "__global__");
    let kernels = marks.filter_map(|at| {
        let mut pairs = words[at..].windows(2);
        let name = pairs.find(|pair| pair[1] == "(" && !pair[0].ends_with("__"))?[0];
        let mut before = words[..at]
            .iter()
            .rev()
            .take_while(|it| !matches!(**it, ";" | "}" | "{"));
        Some(Kernel {
            name: name.to_owned(),
            is_template: before.any(|it| *it == "template"),
        })
    });
    kernels.collect()
}

/// Both runs of angle brackets, for each launch of these kernels that does not have three and three.
pub fn miscounted_chevrons(text: &str, kernels: &[Kernel]) -> Vec<[Repair; 2]> {
    let all = Vec::from_iter(tokens(text).filter(|it| it.text != "\n"));
    let launches = (0..all.len()).filter_map(|at| {
        let kernel = kernels.iter().find(|it| it.name == all[at].text)?;
        let mut rest = &all[at + 1..];
        if kernel.is_template && rest.first()?.text == "<" && !is_all(rest.get(1)?, '<') {
            rest = &rest[rest.iter().position(|it| is_all(it, '>'))? + 1..];
        }
        let opening = &rest[..rest.iter().take_while(|it| is_all(it, '<')).count()];
        let statement = &rest[..rest.iter().position(|it| it.text == ";")?];
        // The arguments are the statement's last parentheses.
        let mut depth = 0;
        let arguments = statement.iter().rposition(|it| {
            depth += i32::from(it.text == ")") - i32::from(it.text == "(");
            it.text == "(" && depth == 0
        })?;
        let length = statement[..arguments]
            .iter()
            .rev()
            .take_while(|it| is_all(it, '>'))
            .count();
        let closing = &statement[arguments - length..arguments];
        let (opening, closing) = (span(opening)?, span(closing)?);
        // nvcc takes `<< <` and `>> >`, which some editors make of them.
        let is_right = matches!(&text[opening.clone()], "<<<" | "<< <")
            && matches!(&text[closing.clone()], ">>>" | ">> >");
        (!is_right).then(|| [(opening, "<<<".into()), (closing, ">>>".into())])
    });
    launches.collect()
}

fn is_all(token: &Token, sign: char) -> bool {
    token.text.chars().all(|it| it == sign)
}

fn span(run: &[Token]) -> Option<Range<usize>> {
    Some(run.first()?.offset..run.last().map(|it| it.offset + it.text.len())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(text: &str, repairs: Vec<Repair>) -> String {
        let mut text = text.to_owned();
        for (place, plain) in repairs.into_iter().rev() {
            text.replace_range(place, &plain);
        }
        text
    }

    #[test]
    fn pasted_code_is_made_plain_and_prose_is_kept() {
        for (pasted, plain) in [
            (
                "f(“it’s // 1–2\\n”, ‘x’); // “a”",
                "f(\"it’s // 1–2\\n\", 'x'); // “a”",
            ),
            ("f(\"a”);\ng(“b\");", "f(\"a\");\ng(\"b\");"),
            ("ﬂoat\u{a0}x = a − b\u{200b}；i–;", "float x = a - b;i--;"),
            ("\u{feff}int größe;", "\u{feff}int größe;"),
        ] {
            assert_eq!(repaired(pasted, pasted_characters(pasted)), plain);
        }
    }

    #[test]
    fn launches_get_three_brackets_and_templates_keep_theirs() {
        let known = kernels("__global__ void k(int); template <int N> __global__ void t(int);");
        for (written, right) in [
            ("k<1, 2>(f(1));", "k<<<1, 2>>>(f(1));"),
            ("k<<<<n >> 1, 2>>>>(1);", "k<<<n >> 1, 2>>>(1);"),
            ("t<4><<1, 2>>>(1);", "t<4><<<1, 2>>>(1);"),
            (
                "t<4>(1); k << <1, 2 >> > (1); a << k;",
                "t<4>(1); k << <1, 2 >> > (1); a << k;",
            ),
        ] {
            assert_eq!(
                repaired(written, miscounted_chevrons(written, &known).concat()),
                right
            );
        }
    }
}
