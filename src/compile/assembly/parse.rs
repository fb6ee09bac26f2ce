//! Reads nvcc's PTX and nvdisasm's SASS into rows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Place, Row};

/// Recognises one file in the tools' output. PTX has quotes and other scripts as octal escapes, and
/// ptxas then turns some backslashes into slashes, so names are compared without either.
struct SourceName(String);

impl SourceName {
    fn of(path: &Path) -> Self {
        let escape = |byte: &u8| {
            if byte.is_ascii() && *byte != b'"' {
                char::from(*byte).to_string()
            } else {
                format!("{byte:03o}")
            }
        };
        Self(
            path.as_os_str()
                .as_encoded_bytes()
                .iter()
                .map(escape)
                .collect::<String>()
                .replace(['/', '\\'], ""),
        )
    }

    fn is(&self, written: &str) -> bool {
        written.replace(['/', '\\'], "") == self.0
    }
}

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn place_at(file: usize, line: &str) -> Option<Place> {
    let line = line.parse::<usize>().ok()?.checked_sub(1)?;
    Some(Place { file, line })
}

/// Inlined code keeps its own line only in the file that was asked for, or in its caller's file.
fn inlined(own: Option<Place>, caller: Option<Place>) -> Option<Place> {
    match own.zip(caller) {
        Some((own, caller)) if own.file != 0 && own.file != caller.file => Some(caller),
        _ => own.or(caller),
    }
}

pub fn ptx_rows(ptx: &str, files: &[PathBuf]) -> Vec<Row> {
    let names = Vec::from_iter(files.iter().map(|it| SourceName::of(it)));
    let files = ptx
        .lines()
        .filter_map(|line| line.trim().strip_prefix(".file")?.trim().split_once(' '));
    let ours: HashMap<&str, usize> = files
        .filter_map(|(number, rest)| {
            let path = rest.split('"').nth(1)?;
            Some((number, names.iter().position(|name| name.is(path))?))
        })
        .collect();
    let mut rows = Vec::new();
    let (mut declared, mut depth, mut line) = (None, 0_usize, None);
    // Our line for each place that has been named, which a later `inlined_at` refers to.
    let mut lines_of: HashMap<Vec<&str>, Option<Place>> = HashMap::new();
    for text in ptx
        .lines()
        .map(|text| text.split("//").next().unwrap_or_default().trim())
    {
        match text {
            "{" => {
                rows.extend(declared.take().map(Row::Function));
                depth += usize::from(!rows.is_empty());
            }
            "}" => depth = depth.saturating_sub(1),
            _ if text.starts_with(".section") => break,
            _ if depth == 0 => {
                declared = function_name(text)
                    .or(declared)
                    .filter(|_| !text.ends_with(';'))
            }
            _ if text.starts_with(".loc") && !text.starts_with(".local") => {
                let place: Vec<&str> = text[4..]
                    .split([' ', '\t', ','])
                    .filter(|word| !word.is_empty())
                    .take(3)
                    .collect();
                let caller = text
                    .split_once("inlined_at")
                    .map(|(_, caller)| caller.split_whitespace().collect::<Vec<_>>());
                let own = match place[..] {
                    [file, number, _] => ours.get(file).and_then(|file| place_at(*file, number)),
                    _ => None,
                };
                line = inlined(own, caller.and_then(|caller| *lines_of.get(&caller)?));
                lines_of.insert(place, line);
            }
            _ if text.is_empty() || text.starts_with('.') => {}
            _ if text.ends_with(':') => rows.push(Row::Label(text.to_owned())),
            _ => match rows.last_mut() {
                // A call spreads over several lines.
                Some(Row::Instruction(start, _)) if !start.ends_with([';', '{', '}']) => {
                    *start = format!("{start} {}", tidy(text))
                }
                _ => rows.push(Row::Instruction(tidy(text), line)),
            },
        }
        // Inline assembly opens and closes its own scopes, at either end of a line.
        if depth > 0 && text.len() > 1 {
            depth = (depth + text.matches('{').count()).saturating_sub(text.matches('}').count());
        }
    }
    rows
}

fn function_name(declaration: &str) -> Option<String> {
    let (_, rest) = declaration
        .split_once(".entry")
        .or(declaration.split_once(".func"))?;
    let after_result = rest
        .trim()
        .strip_prefix('(')
        .and_then(|result| result.split_once(')'))
        .map_or(rest, |(_, name)| name);
    Some(after_result.split('(').next()?.trim().to_owned())
}

pub fn sass_rows(sass: &str, files: &[PathBuf]) -> Vec<Row> {
    let names = Vec::from_iter(files.iter().map(|it| SourceName::of(it)));
    let mut rows = Vec::new();
    let (mut line, mut in_chain) = (None, false);
    for text in sass.lines().map(str::trim) {
        if let Some((path, rest)) = text
            .strip_prefix("//## File \"")
            .and_then(|place| place.split_once("\", line "))
        {
            // A chain of places runs from the innermost function outwards.
            let file = names.iter().position(|name| name.is(path));
            let here = file.and_then(|file| place_at(file, rest.split(' ').next()?));
            line = if in_chain { inlined(line, here) } else { here };
            in_chain = true;
        } else if let Some((_address, code)) = text
            .strip_prefix("/*")
            .and_then(|rest| rest.split_once("*/"))
        {
            in_chain = false;
            rows.push(Row::Instruction(
                tidy(code.trim_end_matches([';', ' '])),
                line,
            ));
        } else if let Some(symbol) = text
            .strip_prefix(".text.")
            .and_then(|label| label.strip_suffix(':'))
        {
            drop_padding(&mut rows);
            rows.push(Row::Function(symbol.to_owned()));
            line = None;
        } else if text.starts_with(['.', '$']) && text.ends_with(':') {
            rows.push(Row::Label(text.to_owned()));
        }
    }
    drop_padding(&mut rows);
    rows
}

/// A function ends with filler that never runs.
fn drop_padding(rows: &mut Vec<Row>) {
    let is_padding = |row: &mut Row| {
        matches!(row, Row::Label(_)) || matches!(row, Row::Instruction(text, _) if text == "NOP")
    };
    while rows.pop_if(is_padding).is_some() {}
}
