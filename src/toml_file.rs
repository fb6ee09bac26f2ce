//! TOML as people type and paste it.
//!
//! Whatever is rewritten keeps its length, so every span is a place in the user's own text.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::de::Error;

use crate::words::line_number;

/// Each costs a reading of the whole file.
const MOST_RESPELLINGS: usize = 500;
const FENCE: &str = "```";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Mistake {
    /// From 1.
    pub line: usize,
    pub message: String,
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    read(&mut plain(text), |text| toml::from_str(text))
}

/// With line feeds for old Macs' line ends, and blanks for the code fence of a chat or a README.
pub fn plain(text: &str) -> String {
    let mut lines: Vec<String> = (text.split("\r\n").map(|part| part.replace('\r', "\n")))
        .collect::<Vec<_>>()
        .join("\r\n")
        .split_inclusive('\n')
        .map(str::to_owned)
        .collect();
    let is_filled = |line: &String| !line.trim().is_empty();
    let ends = [
        lines.iter().position(is_filled),
        lines.iter().rposition(is_filled),
    ];
    for end in ends.into_iter().flatten() {
        let fence = lines[end].trim_end().len();
        if lines[end].trim_start().starts_with(FENCE) {
            lines[end].replace_range(..fence, &" ".repeat(fence));
        }
    }
    lines.concat()
}

/// Where `reader` refuses a key or a value that has one plain meaning, such as `"Grid"` or `"4"`,
/// that is respelled in `text` and read again. What it accepts is never touched.
pub fn read<T>(text: &mut String, reader: impl Fn(&str) -> Result<T, Error>) -> Result<T, Mistake> {
    let mut result = reader(text);
    for _ in 0..MOST_RESPELLINGS {
        let Some(span) = result.as_ref().err().and_then(Error::span) else {
            break;
        };
        let written = text.get(span.clone()).unwrap_or_default();
        let attempt = |spelling: String| {
            let mut other = text.clone();
            other.replace_range(span.clone(), &format!("{spelling:0$}", span.len()));
            let result = reader(&other);
            let next = result.as_ref().err().and_then(Error::span);
            (next.is_none_or(|it| !span.contains(&it.start))).then_some((other, result))
        };
        let better = respellings(written).find_map(attempt);
        match better {
            Some(better) => (*text, result) = better,
            None => break,
        }
    }
    result.map_err(|error| mistake(text, error.span(), error.message()))
}

fn respellings(written: &str) -> impl Iterator<Item = String> {
    let quoted = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    let inside = quoted('"').or(quoted('\'')).map(str::trim);
    let word = inside.unwrap_or(written).to_ascii_lowercase();
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_-+. ".contains(c);
    let is_bare = word.parse::<f64>().is_ok() || word.parse::<bool>().is_ok();
    let joined = word.replace(['-', ' '], "_");
    let spellings = match inside {
        _ if word.is_empty() || !word.chars().all(is_word) => Vec::new(),
        Some(_) if is_bare => vec![word],
        Some(_) => vec![format!("\"{word}\""), format!("\"{joined}\"")],
        None => vec![word, joined],
    };
    spellings.into_iter().filter(move |it| it != written)
}

/// A parser's complaint, or its cause where that is a character that looks like another.
pub fn mistake(text: &str, span: Option<Range<usize>>, complaint: &str) -> Mistake {
    let span = span.unwrap_or_default();
    let line = line_number(text, span.start);
    let whole = text.lines().nth(line - 1).unwrap_or_default();
    let is_toml = whole.parse::<toml::Table>().is_ok();
    // Typeset characters are at home in the rest of a line that is sound.
    let suspect = text.get(span).filter(|_| is_toml).unwrap_or(whole);
    let suspect = Some(suspect).filter(|it| !it.contains('\n'));
    let complaint = complaint.trim().replace('\n', "; ");
    let message = match suspect.and_then(look_alike) {
        Some(cause) => cause,
        None if whole.trim_start().starts_with(FENCE) => {
            format!("take out the code fence, {FENCE}, and the text around it")
        }
        None if !is_toml && whole.contains('\\') && complaint.contains("escape") => {
            "text with a \\ in it goes between single quotes".to_owned()
        }
        None => complaint,
    };
    Mistake { line, message }
}

/// What to do about the first character that a word processor or a web page has put in.
pub fn look_alike(text: &str) -> Option<String> {
    text.chars().find_map(|c| match c {
        '\u{a0}' | '\u{202f}' => Some("it has a non-breaking space".to_owned()),
        '\u{200b}' | '\u{feff}' => Some("it has an invisible zero-width space".to_owned()),
        '“' | '”' | '„' | '‘' | '’' | '−' => {
            Some(format!("type a plain character in place of {c}"))
        }
        '\u{3000}' | '\u{ff01}'..='\u{ff5e}' => Some(format!(
            "type plain characters in place of full-width ones such as {c}"
        )),
        _ => None,
    })
}
