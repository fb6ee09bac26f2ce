//! Rows for what a command printed: its tracebacks, and the errors of the compilers that it ran.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::parse::{self, Message, Pointer};
use super::traceback::{self, Frame, Traceback};
use super::{Diagnostic, Note, Severity, Texts, drop_repeats, explain, locate};
use crate::host::python::is_installed;
use crate::text::Language;

/// Of the output's end.
const MOST_LINES: usize = 20_000;
const MOST_ROWS: usize = 200;
const LONGEST_MESSAGE: usize = 300;

/// torchrun names the process, and Python draws a margin for a group of exceptions.
static MARGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:\[rank\d+\]: ?)?(?: +\| )?").expect("a valid pattern"));

/// `folder` is where it ran.
pub fn read_printed<'a>(
    lines: impl DoubleEndedIterator<Item = &'a str>,
    folder: &Path,
) -> Vec<Diagnostic> {
    let bare = |line: &'a str| line[MARGIN.find(line).map_or(0, |it| it.end())..].trim_end();
    let mut lines = Vec::from_iter(lines.rev().take(MOST_LINES).map(bare));
    lines.reverse();
    let tracebacks = traceback::all(&lines, folder);
    let unmarked = lines.iter().map(|it| it.strip_prefix("E   ").unwrap_or(it));
    let log = Vec::from_iter(unmarked.map(without_exception)).join("\n");

    let mut messages = parse::messages(&log, &Texts::new(folder, [].into_iter()));
    messages.retain(|it| Language::of(it.diagnostic.file.as_deref()) == Language::Cuda);
    messages.retain(|it| it.diagnostic.line.is_some());
    let rows = messages.iter().map(|it| &it.diagnostic);
    let notes = rows.clone().flat_map(|it| &it.notes);
    let frames = tracebacks.iter().flat_map(|it| &it.frames);
    let files = (rows.flat_map(|it| &it.file))
        .chain(notes.flat_map(|it| &it.file))
        .chain(frames.map(|it| &it.file));
    let mut own: BTreeMap<PathBuf, Vec<u8>> = (files.filter(|it| is_users(it)))
        .map(|it| (it.clone(), Vec::new()))
        .collect();
    for (file, bytes) in &mut own {
        *bytes = std::fs::read(file).unwrap_or_default();
    }
    let mut texts = Texts::new(folder, own.iter().map(|(file, bytes)| (&**file, &**bytes)));

    let place = |message| compilers_row(message, &mut texts);
    let mut rows = Vec::from_iter(messages.into_iter().filter_map(place));
    let has_compilers_error = rows.iter().any(|it| it.severity == Severity::Error);
    let only_passes_on = |it: &Traceback| {
        let names = ["Error building extension", "CompileException", "NVRTCError"];
        has_compilers_error && names.iter().any(|name| it.words[0].contains(name))
    };
    // Those that only a library saw are the causes of one that follows.
    let last = tracebacks.len().saturating_sub(1);
    let tracebacks = tracebacks.iter().enumerate().filter(|(index, it)| {
        !only_passes_on(it) && (*index == last || it.frames.iter().any(|at| texts.is_own(&at.file)))
    });
    rows.extend(tracebacks.map(|(_, it)| tracebacks_row(it, &texts)));
    drop_repeats(&mut rows);
    rows.truncate(MOST_ROWS);
    rows
}

fn is_users(file: &Path) -> bool {
    !is_installed(file)
        && file.is_file()
        && !crate::emulator::ptx::is_library_header(&file.to_string_lossy())
}

/// CuPy puts its compiler's first line after the exception's name.
fn without_exception(line: &str) -> &str {
    line.split_once("CompileException: ")
        .map_or(line, |it| it.1)
}

/// A library's warnings are not the user's to mend.
fn compilers_row(mut message: Message, texts: &mut Texts) -> Option<Diagnostic> {
    let row = &mut message.diagnostic;
    // NVRTC compiled a string, under the name of a file that is gone.
    if let Pointer::Caret { echo, .. } = &message.pointer
        && !row.file.as_ref()?.exists()
        && let Some((file, line)) = line_that_reads(echo, texts)
    {
        (row.file, row.line) = (Some(file), Some(line));
    }
    let mut row = locate::place(message, texts);
    row.explanation = explain::explain_diagnostic(&row.message);
    (row.severity == Severity::Error || texts.is_own(row.file.as_ref()?)).then_some(row)
}

fn line_that_reads(code: &str, texts: &Texts) -> Option<(PathBuf, u32)> {
    let is_it = |(.., line): &(_, _, &str)| line.split_whitespace().eq(code.split_whitespace());
    let (file, number, _) = texts.own_lines().find(is_it)?;
    Some((file.to_owned(), number))
}

/// At the innermost of the user's lines, with the others as notes.
fn tracebacks_row(traceback: &Traceback, texts: &Texts) -> Diagnostic {
    let frames = &traceback.frames;
    let mut users = frames.iter().rev().filter(|it| texts.is_own(&it.file));
    let at = users.next().or(frames.last());
    let note = |frame: &Frame, words: &str| Note {
        file: Some(frame.file.clone()),
        line: Some(frame.line),
        message: match &frame.function {
            Some(function) if function != "<module>" => format!("{words} {function}"),
            _ => format!("{words} here"),
        },
    };
    let in_library = frames.last().filter(|it| !texts.is_own(&it.file));
    let mut notes = Vec::from_iter(in_library.map(|it| note(it, "raised by")));
    notes.extend(users.take(8).map(|it| note(it, "called from")));
    let mut place = at.map(|it| (it.file.clone(), it.line));
    let mut words = traceback.words[0];
    if let Some((code, cause)) = tritons_error(&traceback.words) {
        notes.splice(..notes.len().min(1), at.map(|it| note(it, "launched from")));
        (place, words) = (
            line_that_reads(code, texts).or(place),
            cause.unwrap_or(words),
        );
    }
    let test = traceback.test.map(|name| format!("{name}: "));
    let message = format!("{}{words:.LONGEST_MESSAGE$}", test.unwrap_or_default());
    let (file, line) = place.unzip();
    Diagnostic {
        file,
        line,
        notes,
        explanation: explain::explain_output(words).map(Into::into),
        ..Diagnostic::new(Severity::Error, message)
    }
}

/// Triton shows the kernel up to the wrong line, then a caret, and then the cause.
fn tritons_error<'a>(words: &[&'a str]) -> Option<(&'a str, Option<&'a str>)> {
    let caret = words.iter().position(|it| it.trim() == "^")?;
    let cause = words.get(caret + 1).filter(|it| !it.is_empty());
    (caret > 0 && words[0].contains("triton.compiler")).then(|| (words[caret - 1], cause.copied()))
}
