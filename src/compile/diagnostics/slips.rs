//! One row with a fix, in place of the many errors that one slip causes.

use std::path::Path;

use encoding_rs::Encoding;

use super::{Diagnostic, Fix, Severity, Texts};
use crate::cxx::slips::{self, Kernel};
use crate::words::{counted, line_number};

/// The row for the first of the user's files that is in UTF-16, which nvcc cannot read.
pub fn encoding_row(texts: &Texts) -> Option<Diagnostic> {
    let (file, start) = texts.starts().find(|(_, start)| {
        matches!(
            start,
            [0xff, 0xfe] | [0xfe, 0xff] | [1..0x80, 0] | [0, 1..0x80]
        )
    })?;
    let marked = Encoding::for_bom(&start).is_some();
    let name = match start {
        _ if marked => "UTF-16",
        [_, 0] => "UTF-16LE",
        _ => "UTF-16BE",
    };
    let message = format!("this file is saved as {name}, and nvcc reads only UTF-8");
    Some(Diagnostic {
        explanation: Some(format!(
            "Save it as UTF-8, or convert it with iconv -f {name} -t UTF-8."
        )),
        fix: marked.then_some(Fix::Utf8),
        ..Diagnostic::new(Severity::Error, message).at(file, 1)
    })
}

pub fn replace_errors(rows: &mut Vec<Diagnostic>, texts: &Texts) {
    let files = Vec::from_iter(texts.own_texts());
    let kernels: Vec<Kernel> = files
        .iter()
        .flat_map(|(_, text)| slips::kernels(text))
        .collect();
    for (file, text) in &files {
        if !rows.iter().any(|row| row.file.as_deref() == Some(file)) {
            continue;
        }
        let pasted = slips::pasted_characters(text);
        let places = Vec::from_iter(pasted.iter().map(|(place, _)| place.start));
        if let Some((place, plain)) = pasted.first() {
            let row = pasted_row(&text[place.clone()], plain, pasted.len() - 1);
            replace(rows, file, text, &places, row);
        }
        for [(opening, _), (closing, _)] in slips::miscounted_chevrons(text, &kernels) {
            let (left, right) = (&text[opening.clone()], &text[closing.clone()]);
            let row = Diagnostic {
                explanation: Some(
                    "Write kernel<<<blocks, threads>>>(...), with no space between the brackets."
                        .into(),
                ),
                fix: Some(Fix::Chevrons(kernels.clone())),
                ..Diagnostic::new(
                    Severity::Error,
                    format!("a launch takes three angle brackets, and this has {left} and {right}"),
                )
            };
            replace(rows, file, text, &[opening.start, closing.start], row);
        }
    }
}

fn pasted_row(found: &str, plain: &str, others: usize) -> Diagnostic {
    if slips::colour_code(found).is_some() {
        return Diagnostic {
            explanation: Some("The text was saved from a command's coloured output.".into()),
            fix: Some(Fix::PlainCharacters),
            ..Diagnostic::new(Severity::Error, "there is a terminal's colour code here")
        };
    }
    let character = found.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", u32::from(character));
    let (what, kind) = match plain {
        _ if slips::is_curly_quote(character) => {
            (format!("{found} stands for {plain}"), "curly quotes")
        }
        "" | "\n" => (
            format!("there is an invisible character here, {code}"),
            "typographic characters",
        ),
        " " => (
            format!("this is not a plain space, but {code}"),
            "typographic characters",
        ),
        _ => (
            format!("{found} ({code}) stands for {plain}"),
            "typographic characters",
        ),
    };
    let more = match others {
        0 => String::new(),
        _ => format!(
            ", and the file has {}",
            counted(others, "more such character")
        ),
    };
    Diagnostic {
        explanation: Some(format!(
            "These are {kind}, as pasted from slides or a PDF. C++ needs the plain ones."
        )),
        fix: Some(Fix::PlainCharacters),
        ..Diagnostic::new(Severity::Error, what + &more)
    }
}

/// Puts `row` at the first of these offsets, in place of the errors on their lines, if there are any.
fn replace(
    rows: &mut Vec<Diagnostic>,
    file: &Path,
    text: &str,
    offsets: &[usize],
    row: Diagnostic,
) {
    let (mut line, mut from) = (1, 0);
    let lines = Vec::from_iter(offsets.iter().map(|&offset| {
        line += line_number(&text[from..], offset - from) as u32 - 1;
        from = offset;
        line
    }));
    let is_caused = |it: &Diagnostic| {
        it.fix.is_none()
            && it.file.as_deref() == Some(file)
            && it.line.is_some_and(|it| lines.contains(&it))
    };
    let Some(first) = rows
        .iter()
        .position(|it| it.severity == Severity::Error && is_caused(it))
    else {
        return;
    };
    let before = text[..offsets[0]].rsplit('\n').next().unwrap_or_default();
    rows[first] = Diagnostic {
        column: Some(before.chars().count() as u32 + 1),
        ..row.at(file, lines[0])
    };
    rows.retain(|it| !is_caused(it));
}
