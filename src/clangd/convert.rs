//! Between the protocol's types and ours.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use lsp_types::{self as lsp, HoverContents, ParameterLabel, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::text::{Completion, Position};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');

pub(super) fn uri(path: &Path) -> Uri {
    let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED);
    format!("file://{escaped}")
        .parse()
        .expect("every byte that a URI cannot hold is escaped")
}

pub(super) fn path(uri: &Uri) -> PathBuf {
    OsString::from_vec(percent_decode_str(uri.path().as_str()).collect()).into()
}

pub(super) fn document(path: &Path) -> lsp::TextDocumentIdentifier {
    lsp::TextDocumentIdentifier::new(uri(path))
}

/// Columns count characters on both sides, since we ask for UTF-32.
pub(super) fn place(path: &Path, at: Position) -> lsp::TextDocumentPositionParams {
    let at = lsp::Position::new(at.line as u32, at.column as u32);
    lsp::TextDocumentPositionParams::new(document(path), at)
}

pub(super) fn position(at: lsp::Position) -> Position {
    Position::new(at.line as usize, at.character as usize)
}

pub(super) fn completions(found: lsp::CompletionResponse) -> Vec<Completion> {
    let (lsp::CompletionResponse::Array(items)
    | lsp::CompletionResponse::List(lsp::CompletionList { items, .. })) = found;
    let completion = |item: lsp::CompletionItem| {
        let label = item.label.trim_start_matches([' ', '•']);
        let word = item.filter_text.unwrap_or_else(|| label.to_owned());
        let parameters = label.strip_prefix(&word).filter(|rest| !rest.is_empty());
        Completion {
            detail: parameters
                .map(str::to_owned)
                .or(item.detail)
                .unwrap_or_default(),
            word,
        }
    };
    items.into_iter().map(completion).collect()
}

pub(super) fn hover_text(hover: lsp::Hover) -> Option<String> {
    match hover.contents {
        HoverContents::Markup(markup) => Some(markup.value),
        HoverContents::Scalar(_) | HoverContents::Array(_) => None,
    }
}

pub(super) fn definitions(found: lsp::GotoDefinitionResponse) -> Vec<lsp::Location> {
    match found {
        lsp::GotoDefinitionResponse::Scalar(location) => vec![location],
        lsp::GotoDefinitionResponse::Array(locations) => locations,
        // Sent only to a client that asks for links.
        lsp::GotoDefinitionResponse::Link(_) => Vec::new(),
    }
}

/// The signature, with the parameter at the cursor in brackets.
pub(super) fn signature_text(help: lsp::SignatureHelp) -> Option<String> {
    let index = |active: Option<u32>| active.unwrap_or(0) as usize;
    let signature = help.signatures.get(index(help.active_signature))?;
    let mut text: Vec<char> = signature.label.chars().collect();
    let parameter = signature
        .parameters
        .iter()
        .flatten()
        .nth(index(help.active_parameter));
    if let Some(&ParameterLabel::LabelOffsets([start, end])) = parameter.map(|it| &it.label)
        && start <= end
        && end as usize <= text.len()
    {
        text.insert(end as usize, ']');
        text.insert(start as usize, '[');
    }
    Some(text.into_iter().collect())
}
