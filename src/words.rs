//! Small pieces of messages.

use std::fmt::Display;

/// `1 byte`, `2 bytes`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The line that holds a byte of the text, from 1.
pub fn line_number(text: &str, offset: usize) -> usize {
    let before = text.bytes().take(offset);
    before.filter(|byte| *byte == b'\n').count() + 1
}

/// Keeps line breaks and tabs. Tools quote the source, and no escape in it may reach the terminal.
pub fn without_controls(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{FFFD}",
    )
}

/// A source with its lines as compilers count them: a lone CR ends one too.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
