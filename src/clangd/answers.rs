//! The few shapes of the Language Server Protocol that we read.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde::Deserialize;

use crate::text::{Completion, Position};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');

pub(super) fn uri(path: &Path) -> String {
    format!(
        "file://{}",
        percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED)
    )
}

pub(super) fn path(uri: &str) -> PathBuf {
    OsString::from_vec(percent_decode_str(uri.trim_start_matches("file://")).collect()).into()
}

/// `character` counts characters, since we ask for UTF-32.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    line: usize,
    character: usize,
}

impl From<Point> for Position {
    fn from(point: Point) -> Self {
        Self::new(point.line, point.character)
    }
}

#[derive(Deserialize)]
pub(super) struct Range {
    pub start: Point,
    pub end: Point,
}

#[derive(Deserialize)]
pub(super) struct Location {
    pub uri: String,
    pub range: Range,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

#[derive(Deserialize)]
pub(super) struct WorkspaceEdit {
    #[serde(default)]
    pub changes: BTreeMap<String, Vec<TextEdit>>,
}

#[derive(Deserialize)]
pub(super) struct Hover {
    pub contents: Markup,
}

#[derive(Deserialize)]
pub(super) struct Markup {
    pub value: String,
}

#[derive(Deserialize)]
pub(super) struct Completions {
    pub items: Vec<CompletionItem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CompletionItem {
    label: String,
    filter_text: Option<String>,
    detail: Option<String>,
}

impl From<CompletionItem> for Completion {
    fn from(item: CompletionItem) -> Self {
        let label = item.label.trim_start_matches([' ', '•']);
        let word = item.filter_text.unwrap_or_else(|| label.to_owned());
        let parameters = label
            .strip_prefix(&word)
            .filter(|rest| !rest.is_empty())
            .map(str::to_owned);
        Self {
            detail: parameters.or(item.detail).unwrap_or_default(),
            word,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Signatures {
    signatures: Vec<Signature>,
    #[serde(default)]
    active_signature: usize,
    #[serde(default)]
    active_parameter: usize,
}

#[derive(Deserialize)]
struct Signature {
    label: String,
    #[serde(default)]
    parameters: Vec<Parameter>,
}

#[derive(Deserialize)]
struct Parameter {
    /// Its first and past-the-end character in the signature.
    label: (usize, usize),
}

impl Signatures {
    /// The signature, with the parameter at the cursor in brackets.
    pub(super) fn text(&self) -> Option<String> {
        let signature = self.signatures.get(self.active_signature)?;
        let mut text: Vec<char> = signature.label.chars().collect();
        if let Some(&Parameter {
            label: (start, end),
        }) = signature.parameters.get(self.active_parameter)
            && start <= end
            && end <= text.len()
        {
            text.insert(end, ']');
            text.insert(start, '[');
        }
        Some(text.into_iter().collect())
    }
}
