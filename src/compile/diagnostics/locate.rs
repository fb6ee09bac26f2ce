//! Moves a message to the line and column that the user has to change.

use std::sync::LazyLock;

use regex::Regex;

use super::parse::{Message, Pointer};
use super::{Diagnostic, Note, Texts, column};
use crate::cxx::{Kind, Lexeme, lexemes};

/// The bare name of the first thing that a message quotes: `f` in `'void ns::f<int>(int)'`.
static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[ (])["'`][^"'(<]*?([A-Za-z_]\w*)["'(<]"#).expect("a valid pattern")
});

pub fn place(
    Message {
        mut diagnostic,
        mut pointer,
    }: Message,
    texts: &mut Texts,
) -> Diagnostic {
    let subject = SUBJECT
        .captures(&diagnostic.message)
        .map(|found| found[1].to_owned());
    if diagnostic.message.contains("too much global constant data") {
        find_constant(&mut diagnostic, texts);
    } else if diagnostic.line.is_none() {
        find_by_name(&mut diagnostic, subject.as_deref(), texts);
    } else if move_out_of_library(&mut diagnostic, texts) {
        pointer = Pointer::None;
    }
    let (Some(file), Some(number)) = (&diagnostic.file, diagnostic.line) else {
        return diagnostic;
    };
    let lines = texts.lines(file);
    let index = (number as usize).saturating_sub(1);
    let Some(line) = lines.get(index) else {
        return diagnostic;
    };

    let named = |near| column::of_name(line, subject.as_deref()?, near);
    let start = column::tokens(line).first().map_or(0, |token| token.offset);
    let offset = match pointer {
        Pointer::Caret { echo, offset } => column::under_caret(line, &echo, offset),
        // gcc measures what nvcc rewrote, or the saved file, so a name is the better guide.
        Pointer::Cell(cell) => {
            let offset = column::in_cell(line, cell);
            named(offset).or(Some(offset))
        }
        Pointer::None => named(start),
    };
    let mut place = (index, offset.unwrap_or(start));
    if diagnostic.message.starts_with("expected a \";\"") && place.1 == start {
        place = end_of_code(&lines[..index]).unwrap_or(place);
    }
    diagnostic.line = u32::try_from(place.0 + 1).ok();
    diagnostic.column = u32::try_from(place.1 + 1).ok();
    diagnostic
}

/// ptxas and nvlink name a function or an instruction, and no line.
fn find_by_name(diagnostic: &mut Diagnostic, name: Option<&str>, texts: &Texts) {
    let Some(name) = name else { return };
    let mentions = |&(_, _, line): &(_, _, &str)| {
        line.contains(name) && (column::of_name(line, name, 0).is_some() || line.contains("asm"))
    };
    if let Some((file, number, _)) = texts.own_lines().find(mentions) {
        (diagnostic.file, diagnostic.line) = (Some(file.to_owned()), Some(number));
    }
}

/// ptxas names no variable, since it is their sum that is too large. The row goes to the last array.
fn find_constant(diagnostic: &mut Diagnostic, texts: &Texts) {
    let is_array = |line: &str| line.contains("__constant__") && line.contains('[');
    if let Some((file, number, _)) = texts.own_lines().filter(|(.., line)| is_array(line)).last() {
        (diagnostic.file, diagnostic.line) = (Some(file.to_owned()), Some(number));
    }
}

/// An error deep in a library's template belongs to the user's line that instantiated it.
fn move_out_of_library(diagnostic: &mut Diagnostic, texts: &Texts) -> bool {
    let is_own =
        |file: &Option<std::path::PathBuf>| file.as_deref().is_some_and(|file| texts.is_own(file));
    let is_cause = |note: &&Note| {
        is_own(&note.file)
            && ["instantiation", "required", "implicit generation"]
                .iter()
                .any(|word| note.message.contains(word))
    };
    if is_own(&diagnostic.file) {
        return false;
    }
    let Some(Note { file, line, .. }) = diagnostic.notes.iter().find(is_cause).cloned() else {
        return false;
    };
    let original = Note {
        file: std::mem::replace(&mut diagnostic.file, file),
        line: std::mem::replace(&mut diagnostic.line, line),
        message: "the compiler met it here".to_owned(),
    };
    diagnostic.notes.insert(0, original);
    true
}

/// A missing `;` is noticed at the next token. It belongs after the last one before that.
fn end_of_code(lines: &[String]) -> Option<(usize, usize)> {
    let text = lines.join("\n");
    let is_code = |it: &Lexeme| {
        !it.in_directive && !matches!(it.kind, Kind::Space | Kind::Comment | Kind::LineEnd)
    };
    let before = &text[..lexemes(text.as_bytes()).filter(is_code).last()?.span.end];
    let line = before.rsplit('\n').next()?;
    Some((before.matches('\n').count(), line.chars().count()))
}
