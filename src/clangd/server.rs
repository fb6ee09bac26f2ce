//! One running clangd, and the texts that it has been shown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Initialized,
};
use lsp_types::request::{DocumentSymbolRequest, Request};
use lsp_types::{self as lsp};
use ropey::Rope;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rpc::Connection;
use super::{Failure, Query, convert};
use crate::host::Environment;
use crate::text::Position;

/// The protocol's own, with a capability that only clangd has.
enum Initialize {}

impl Request for Initialize {
    type Params = Value;
    type Result = Value;
    const METHOD: &'static str = lsp::request::Initialize::METHOD;
}

/// An extension of clangd's.
enum SymbolInfo {}

impl Request for SymbolInfo {
    type Params = lsp::TextDocumentPositionParams;
    type Result = Vec<Symbol>;
    const METHOD: &'static str = "textDocument/symbolInfo";
}

#[derive(Serialize, Deserialize)]
pub(super) struct Symbol {
    /// Clang's name for it across files.
    pub usr: Option<String>,
}

pub(super) struct Server {
    pub connection: Connection,
    pub started_with: (PathBuf, Vec<String>),
    open: BTreeMap<PathBuf, Rope>,
    /// What its index still holds of files that it no longer has open.
    pub closed: BTreeMap<PathBuf, Rope>,
    version: i32,
}

impl Server {
    pub(super) fn start(
        started_with: (PathBuf, Vec<String>),
        query: &Query,
        environment: &Environment,
    ) -> Result<Self, Failure> {
        let mut command = environment.command(&started_with.0);
        // No index is written beside the sources, and no file in the project configures it.
        command.args([
            "-j=1",
            "--background-index=false",
            "--enable-config=false",
            "--compile_args_from=lsp",
        ]);
        command.args([
            "--pch-storage=memory",
            "--header-insertion=never",
            "--clang-tidy=false",
            "--completion-parse=always",
        ]);
        command.args(["--rename-file-limit=0", "--limit-references=0"]);
        let timeout = Duration::from_secs(query.settings.patience_seconds.into());
        let mut connection = Connection::start(command, timeout)
            .map_err(|error| Failure::Refused(error.to_string()))?;
        let capabilities = json!({
            "offsetEncoding": ["utf-32"],
            "general": { "positionEncodings": ["utf-32"] },
            "textDocument": { "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } } },
        });
        connection.request::<Initialize>(json!({
            "processId": null,
            "rootUri": convert::uri(&query.folder),
            "capabilities": capabilities,
            "initializationOptions": { "fallbackFlags": started_with.1 },
        }))?;
        connection.notify::<Initialized>(lsp::InitializedParams {});
        Ok(Self {
            connection,
            started_with,
            open: BTreeMap::new(),
            closed: BTreeMap::new(),
            version: 0,
        })
    }

    /// Makes the query's files the ones that are open.
    pub(super) fn synchronize(&mut self, query: &Query) {
        let gone = self
            .open
            .keys()
            .filter(|path| query.text_of(path).is_none());
        for path in gone.cloned().collect::<Vec<_>>() {
            self.close(&path);
        }
        for (path, snapshot) in &query.files {
            self.open(path, &snapshot.text);
        }
    }

    pub(super) fn open(&mut self, path: &Path, text: &Rope) {
        self.closed.remove(path);
        self.version += 1;
        let (uri, version) = (convert::uri(path), self.version);
        match self.open.insert(path.to_owned(), text.clone()) {
            Some(old) if old == *text => {}
            Some(_) => {
                self.connection
                    .notify::<DidChangeTextDocument>(lsp::DidChangeTextDocumentParams {
                        text_document: lsp::VersionedTextDocumentIdentifier::new(uri, version),
                        content_changes: vec![lsp::TextDocumentContentChangeEvent {
                            range: None,
                            range_length: None,
                            text: text.to_string(),
                        }],
                    })
            }
            None => self
                .connection
                .notify::<DidOpenTextDocument>(lsp::DidOpenTextDocumentParams {
                    text_document: lsp::TextDocumentItem::new(
                        uri,
                        "cuda".to_owned(),
                        version,
                        text.to_string(),
                    ),
                }),
        }
    }

    /// Frees the file's syntax tree. Its symbols stay in the index.
    pub(super) fn close(&mut self, path: &Path) {
        self.closed.extend(self.open.remove_entry(path));
        let text_document = convert::document(path);
        self.connection
            .notify::<DidCloseTextDocument>(lsp::DidCloseTextDocumentParams { text_document });
    }

    /// An answer about a file shows that it has been read, and so is in the index.
    pub(super) fn wait_for_index(&mut self, path: &Path) -> Result<(), Failure> {
        self.connection
            .request::<DocumentSymbolRequest>(lsp::DocumentSymbolParams {
                text_document: convert::document(path),
                work_done_progress_params: Default::default(),
                partial_result_params: Default::default(),
            })?;
        Ok(())
    }

    /// What the name at this place in an open file stands for. Nothing if clangd cannot tell.
    pub(super) fn symbols(&mut self, path: &Path, at: Position) -> Result<Vec<Symbol>, Failure> {
        self.connection
            .request::<SymbolInfo>(convert::place(path, at))
    }
}
