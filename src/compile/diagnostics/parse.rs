//! The five forms of message in an nvcc log: its front end's, gcc's, ptxas's, nvlink's and ld's.
//! A project's log has make's and CMake's as well.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Diagnostic, Folder, Note, Severity, Texts};

/// A diagnostic as the tool gave it, with no column yet.
pub struct Message {
    pub diagnostic: Diagnostic,
    pub pointer: Pointer,
}

/// What the tool said about the place within the line.
pub enum Pointer {
    None,
    /// The front end's copy of the line after preprocessing, and a character offset into that.
    Caret {
        echo: String,
        offset: usize,
    },
    /// gcc's column: from 1, with tabs and wide characters expanded.
    Cell(usize),
}

type Reader = fn(&mut Parser, &Captures);

/// The first form that matches a line reads it.
static FORMS: LazyLock<Vec<(Regex, Reader)>> = LazyLock::new(|| {
    let forms: [(&str, Reader); 16] = [
        (
            r"^collect2: error: ld returned|Ptx assembly aborted|more undefined references to|#pragma once in main file|Resource usage is not shown|^ *\d* \|",
            |parser, _| parser.in_front_end = false,
        ),
        (
            r"^CMake (?<severity>Error|Warning)(?: (?:at|in) (?<file>.+?)(?::(?<line>\d+))?(?: \(\w+\))?)?: ?(?<text>.*)",
            |parser, found| {
                parser.message(found);
                parser.in_cmake = true;
            },
        ),
        (
            r"^(?<file>\S.*?):(?<line>\d+): \*\*\* (?<text>.*?)\.? +Stop\.$",
            |parser, found| parser.message(found),
        ),
        (
            r"^\S*make(?:\[\d+\])?: \*\*\* \[(?<file>.+?):(?<line>\d+): .*\] (?<text>.*)",
            |parser, found| parser.failed_command(found),
        ),
        (
            r"^\S*make(?:\[\d+\])?: \*\*\* (?<text>No .*?)\.(?: +Stop\.)?$",
            |parser, found| parser.message(found),
        ),
        (r"^\S*make(?:\[\d+\])?: \*\*\* ", |_, _| {}),
        (
            r"^(?:In file included| +) from (?<file>.+?):(?<line>\d+)(?::\d+)?[,:]$",
            |parser, found| parser.context(found, "included from here"),
        ),
        (
            r"^(?<file>\S.*?)\((?<line>\d+)\): (?:catastrophic |internal )?(?<severity>[eE]rror|[wW]arning|note|remark)(?: #[\w-]+)?: (?<text>.*)",
            |parser, found| parser.front_end(found),
        ),
        (r"^(?<file>.*)\((?<line>\d+)\): here$", |parser, found| {
            parser.place_last_note(found)
        }),
        (
            r"^(?<file>\S.*?):(?<line>\d+):(?<cell>\d+): (?:fatal )?(?<severity>error|warning|note): (?<text>.*)",
            |parser, found| parser.message(found),
        ),
        (
            r"^(?<file>\S.*?):(?<line>\d+):\d+: +(?<text>(?:recursively )?required .*)",
            |parser, found| parser.context(found, &found["text"]),
        ),
        (
            r"^(?:ptxas|nvlink|nvcc|fatbinary)\b.*?\b(?<severity>error|warning|fatal) *: (?<text>.*?)(?: in '[^']*\.o')?(?: \(target: \w+\))?$",
            |parser, found| parser.message(found),
        ),
        (
            r"^(?:\S*ld(?:\.\w+)?: )?(?:(?<file>\S.*?):(?<line>\d+)(?::\(\S+\))?|\S.*?\)|\S+): (?<text>undefined reference to .*|multiple definition of [^;]*)",
            |parser, found| parser.message(found),
        ),
        (
            r"^(?<file>\S.*?):(?<line>\d+): (?:fatal )?(?<severity>error|warning|note): (?<text>.*)",
            |parser, found| parser.message(found),
        ),
        (
            r"^\S*\bld(?:\.\w+)?: (?<text>(?:cannot|final link) .*)",
            |parser, found| parser.message(found),
        ),
        (
            r"^[\w<>+./-]+: (?:fatal )?(?<severity>error|warning): (?<text>.*)",
            |parser, found| parser.message(found),
        ),
    ];
    forms
        .into_iter()
        .map(|(form, read)| (Regex::new(form).expect("a valid pattern"), read))
        .collect()
});

static INSTANTIATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<text>.*) at line (?<line>\d+)(?: of (?<file>.+))?$").expect("a valid pattern")
});
static MANGLED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b_Z\w+").expect("a valid pattern"));

pub fn messages(log: &str, texts: &Texts) -> Vec<Message> {
    let mut parser = Parser {
        texts,
        folder: Folder::new(texts.folder()),
        messages: Vec::new(),
        context: Vec::new(),
        in_front_end: false,
        in_cmake: false,
        previous: "",
    };
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next() {
        parser.in_cmake &= line.is_empty() || line.starts_with(' ');
        if parser.in_cmake {
            parser.extend_message(line.trim());
        } else if parser.folder.follow_make(line) {
            continue;
        } else if parser.in_front_end
            && let Some(caret) = lines.next_if(|next| next.trim() == "^")
        {
            parser.caret(line, caret);
        } else if let Some((found, read)) = FORMS
            .iter()
            .find_map(|(form, read)| Some((form.captures(line)?, read)))
        {
            read(&mut parser, &found);
        } else if parser.in_front_end && line.starts_with(' ') {
            parser.continuation(line.trim());
        } else {
            parser.in_front_end = false;
        }
        parser.previous = line;
    }
    parser.messages
}

struct Parser<'a> {
    texts: &'a Texts,
    folder: Folder,
    messages: Vec<Message>,
    /// gcc gives the context of a message before the message.
    context: Vec<Note>,
    /// Indented lines belong to the front end's last message.
    in_front_end: bool,
    /// CMake gives a message's words on the indented lines after its place.
    in_cmake: bool,
    previous: &'a str,
}

impl Parser<'_> {
    fn note(&self, found: &Captures, message: &str) -> Note {
        let file = found
            .name("file")
            .map(|file| file.as_str())
            .filter(|file| !file.is_empty());
        let demangle = |found: &Captures| {
            cpp_demangle::Symbol::new(&found[0])
                .map_or(found[0].to_owned(), |symbol| symbol.to_string())
        };
        Note {
            file: file.map(|file| self.texts.resolve(file, self.folder.now())),
            line: found
                .name("line")
                .and_then(|line| line.as_str().parse().ok()),
            message: MANGLED.replace_all(message.trim(), demangle).into_owned(),
        }
    }

    fn context(&mut self, found: &Captures, message: &str) {
        self.in_front_end = false;
        self.context.push(self.note(found, message));
    }

    fn front_end(&mut self, found: &Captures) {
        self.message(found);
        self.in_front_end = true;
    }

    fn message(&mut self, found: &Captures) {
        self.in_front_end = false;
        let note = self.note(found, &found["text"]);
        let notes = std::mem::take(&mut self.context);
        let severity = match found.name("severity").map(|word| word.as_str()) {
            Some("warning" | "Warning") => Severity::Warning,
            Some("note" | "remark") => Severity::Note,
            _ => Severity::Error,
        };
        if let (Severity::Note, Some(last)) = (severity, self.messages.last_mut()) {
            return last.diagnostic.notes.push(note);
        }
        let cell = found
            .name("cell")
            .and_then(|cell| cell.as_str().parse().ok());
        let Note {
            file,
            line,
            message,
        } = note;
        self.messages.push(Message {
            diagnostic: Diagnostic {
                file,
                line,
                notes,
                ..Diagnostic::new(severity, message)
            },
            pointer: cell.map_or(Pointer::None, Pointer::Cell),
        });
    }

    /// A command of make's that failed with no message that we can read has its last line shown.
    fn failed_command(&mut self, found: &Captures) {
        let is_error = |message: &Message| message.diagnostic.severity == Severity::Error;
        if !self.messages.iter().any(is_error) {
            self.message(found);
            self.extend_message(&format!("after: {}", self.previous));
        }
    }

    fn extend_message(&mut self, words: &str) {
        if let Some(Message { diagnostic, .. }) = self.messages.last_mut() {
            diagnostic.message = format!("{} {words}", diagnostic.message).trim().to_owned();
        }
    }

    /// Only the first caret is the message's own; later ones are its notes'.
    fn caret(&mut self, echo: &str, caret: &str) {
        if let Some(Message {
            pointer: pointer @ Pointer::None,
            ..
        }) = self.messages.last_mut()
        {
            let offset = caret.find('^').unwrap_or_default();
            *pointer = Pointer::Caret {
                echo: echo.to_owned(),
                offset,
            };
        }
    }

    fn continuation(&mut self, text: &str) {
        let text = text
            .trim_start_matches("detected during")
            .trim_start_matches([':', ' ']);
        let note = match INSTANTIATION.captures(text) {
            Some(found) => self.note(&found, &found["text"]),
            None if text.is_empty() => return,
            None => Note {
                file: None,
                line: None,
                message: text.to_owned(),
            },
        };
        self.add_note(note);
    }

    /// Before CUDA 12.1, the place of an instantiation follows it on a line of its own.
    fn place_last_note(&mut self, found: &Captures) {
        let last = self
            .messages
            .last_mut()
            .and_then(|last| last.diagnostic.notes.pop());
        if let Some(last) = last {
            self.add_note(self.note(found, &last.message));
        }
    }

    /// A line with no file is in the file of the message.
    fn add_note(&mut self, mut note: Note) {
        let Some(Message { diagnostic, .. }) = self.messages.last_mut() else {
            return;
        };
        if note.line.is_some() && note.file.is_none() {
            note.file.clone_from(&diagnostic.file);
        }
        diagnostic.notes.push(note);
    }
}
