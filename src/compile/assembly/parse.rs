//! Reads nvcc's PTX and nvdisasm's SASS into rows.

use std::collections::HashMap;
use std::path::Path;

use super::Row;

/// Recognises one file in the tools' output. nvcc writes other scripts as octal escapes, and
/// ptxas then turns some backslashes into slashes, so names are compared without either.
struct SourceName(String);

impl SourceName {
    fn of(path: &Path) -> Self {
        let escape = |byte: &u8| {
            if byte.is_ascii() {
                char::from(*byte).to_string()
            } else {
                format!("{byte:o}")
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

fn from_zero(line: &str) -> Option<usize> {
    line.parse::<usize>().ok()?.checked_sub(1)
}

pub fn ptx_rows(ptx: &str, source: &Path) -> Vec<Row> {
    let source = SourceName::of(source);
    let files = ptx
        .lines()
        .filter_map(|line| line.trim().strip_prefix(".file")?.trim().split_once(' '));
    let ours: Vec<&str> = files
        .filter(|(_, rest)| rest.split('"').nth(1).is_some_and(|path| source.is(path)))
        .map(|(number, _)| number)
        .collect();
    let mut rows = Vec::new();
    let (mut declared, mut depth, mut line) = (None, 0_usize, None);
    // Our line for each place that has been named, which a later `inlined_at` refers to.
    let mut lines_of: HashMap<Vec<&str>, Option<usize>> = HashMap::new();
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
                line = match place[..] {
                    [file, number, _] if ours.contains(&file) => from_zero(number),
                    _ => caller.and_then(|caller| *lines_of.get(&caller)?),
                };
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

pub fn sass_rows(sass: &str, source: &Path) -> Vec<Row> {
    let source = SourceName::of(source);
    let mut rows = Vec::new();
    let (mut line, mut in_chain) = (None, false);
    for text in sass.lines().map(str::trim) {
        if let Some((path, rest)) = text
            .strip_prefix("//## File \"")
            .and_then(|place| place.split_once("\", line "))
        {
            // A chain of places runs from the innermost function outwards.
            let here = rest
                .split(' ')
                .next()
                .filter(|_| source.is(path))
                .and_then(from_zero);
            line = if in_chain { line.or(here) } else { here };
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
