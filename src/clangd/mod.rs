//! clangd, started at the first question, and clang-format.

mod answers;
mod rpc;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use rpc::Connection;
use serde::Deserialize;
use serde_json::json;

use crate::compile::Builder;
use crate::host::Environment;
use crate::text::{Completion, Position, Snapshot};

/// Ubuntu and Debian put a version after each program's name.
const VERSIONS: std::ops::RangeInclusive<u32> = 16..=30;

/// The `[clangd]` section of the settings.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClangdSettings {
    pub enabled: bool,
    pub path: Option<PathBuf>,
    /// A clangd that is silent for this long is ended.
    pub patience_seconds: u16,
}

impl Default for ClangdSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            path: None,
            patience_seconds: 30,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error(
        "this needs clangd, which is not installed or is turned off. With no root, conda-forge's clang-tools and clangxx have it"
    )]
    Missing,
    #[error("clangd crashed. It starts again at the next question")]
    Crashed,
    #[error("clangd did not answer, and was ended. It starts again at the next question")]
    Hung,
    #[error("clangd: {0}")]
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Complete,
    Signature,
    Hover,
    Definition,
    References,
    Rename(String),
}

pub type Replacement = (Range<Position>, String);

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Completions(Vec<Completion>),
    Text(Option<String>),
    Places(Vec<(PathBuf, Position)>),
    Edits(BTreeMap<PathBuf, Vec<Replacement>>),
}

/// A question about the first of `files`. clangd sees those in place of what is on disk.
#[derive(Debug)]
pub struct Query {
    pub question: Question,
    pub at: Position,
    pub files: Vec<(PathBuf, Snapshot)>,
    pub folder: PathBuf,
    pub settings: ClangdSettings,
}

#[derive(Default)]
pub struct Clangd {
    server: Option<Server>,
}

struct Server {
    connection: Connection,
    started_with: (PathBuf, Vec<String>),
    sent: BTreeMap<PathBuf, ropey::Rope>,
}

fn find(name: &str, environment: &Environment) -> Option<PathBuf> {
    environment.which(name).or_else(|| {
        VERSIONS
            .rev()
            .find_map(|version| environment.which(format!("{name}-{version}")))
    })
}

impl Clangd {
    pub fn ask(&mut self, query: &Query, builder: &Builder) -> Result<Answer, Failure> {
        let program = match &query.settings.path {
            Some(path) => builder.environment.which(path),
            None => find("clangd", &builder.environment),
        };
        let wanted = (
            program
                .filter(|_| query.settings.enabled)
                .ok_or(Failure::Missing)?,
            flags(builder, query),
        );
        let mut server = match self
            .server
            .take()
            .filter(|server| server.started_with == wanted)
        {
            Some(server) => server,
            None => Server::start(wanted, query, &builder.environment)?,
        };
        let answer = server.ask(query);
        if !matches!(answer, Err(Failure::Crashed | Failure::Hung)) {
            self.server = Some(server);
        }
        answer
    }
}

/// What makes clang read a file as nvcc would.
fn flags(builder: &Builder, query: &Query) -> Vec<String> {
    let ours =
        "-xcuda -std=c++17 --cuda-host-only -nocudalib --no-cuda-version-check -ferror-limit=0";
    let mut flags: Vec<String> = ours.split(' ').map(str::to_owned).collect();
    if let Ok(toolkit) = builder.toolkit() {
        let root = toolkit.root().display();
        flags.extend([
            format!("--cuda-path={root}"),
            format!("-isystem{root}/include"),
            format!("-isystem{root}/include/cccl"),
        ]);
    }
    let file = query.files.first();
    let (folder, projects) = &file
        .and_then(|(path, _)| crate::compile::flags_of(builder, path))
        .unwrap_or((query.folder.clone(), Vec::new()));
    let users = &[&builder.settings.flags[..], projects].concat();
    flags.extend(
        crate::compile::include_folders(users, folder)
            .iter()
            .map(|folder| format!("-I{}", folder.display())),
    );
    flags.extend(
        users
            .iter()
            .filter(|flag| {
                flag.len() > 2
                    && ["-D", "-U", "-std="]
                        .iter()
                        .any(|start| flag.starts_with(start))
            })
            .cloned(),
    );
    flags
}

impl Server {
    fn start(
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
        let patience = Duration::from_secs(query.settings.patience_seconds.into());
        let mut connection = Connection::start(command, patience)
            .map_err(|error| Failure::Refused(error.to_string()))?;
        let capabilities = json!({
            "offsetEncoding": ["utf-32"],
            "general": { "positionEncodings": ["utf-32"] },
            "textDocument": { "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } } },
        });
        let options = json!({ "fallbackFlags": started_with.1 });
        let hello = json!({ "processId": null, "rootUri": answers::uri(&query.folder), "capabilities": capabilities, "initializationOptions": options });
        connection.request::<serde_json::Value>("initialize", hello)?;
        connection.notify("initialized", json!({}));
        Ok(Self {
            connection,
            started_with,
            sent: BTreeMap::new(),
        })
    }

    fn ask(&mut self, query: &Query) -> Result<Answer, Failure> {
        self.synchronize(&query.files);
        let (file, _) = query
            .files
            .first()
            .ok_or(Failure::Refused("there is no file".to_owned()))?;
        let mut params = json!({ "textDocument": { "uri": answers::uri(file) }, "position": { "line": query.at.line, "character": query.at.column } });
        if matches!(
            query.question,
            Question::Definition | Question::References | Question::Rename(_)
        ) {
            // An answer about each file shows that it has been read, and so is in the index.
            for (file, _) in &query.files {
                let about = json!({ "textDocument": { "uri": answers::uri(file) } });
                self.connection
                    .request::<serde_json::Value>("textDocument/documentSymbol", about)?;
            }
        }
        let places = |found: Option<Vec<answers::Location>>| {
            Answer::Places(
                found
                    .into_iter()
                    .flatten()
                    .map(|it| (answers::path(&it.uri), it.range.start.into()))
                    .collect(),
            )
        };
        let server = &mut self.connection;
        Ok(match &query.question {
            Question::Complete => {
                let found: answers::Completions =
                    server.request("textDocument/completion", params)?;
                Answer::Completions(found.items.into_iter().map(Into::into).collect())
            }
            Question::Signature => Answer::Text(
                server
                    .request::<Option<answers::Signatures>>("textDocument/signatureHelp", params)?
                    .and_then(|it| it.text()),
            ),
            Question::Hover => Answer::Text(
                server
                    .request::<Option<answers::Hover>>("textDocument/hover", params)?
                    .map(|it| it.contents.value),
            ),
            Question::Definition => places(server.request("textDocument/definition", params)?),
            Question::References => {
                params["context"] = json!({ "includeDeclaration": true });
                places(server.request("textDocument/references", params)?)
            }
            Question::Rename(name) => {
                params["newName"] = name.as_str().into();
                let edit: answers::WorkspaceEdit = server.request("textDocument/rename", params)?;
                let replacement = |edit: answers::TextEdit| {
                    (
                        edit.range.start.into()..edit.range.end.into(),
                        edit.new_text,
                    )
                };
                Answer::Edits(
                    edit.changes
                        .into_iter()
                        .map(|(uri, edits)| {
                            (
                                answers::path(&uri),
                                edits.into_iter().map(replacement).collect(),
                            )
                        })
                        .collect(),
                )
            }
        })
    }

    fn synchronize(&mut self, files: &[(PathBuf, Snapshot)]) {
        let mut before = std::mem::take(&mut self.sent);
        for (path, Snapshot { text, .. }) in files {
            let uri = answers::uri(path);
            match before.remove(path) {
                Some(old) if old == *text => {}
                Some(_) => self.connection.notify("textDocument/didChange", json!({ "textDocument": { "uri": uri }, "contentChanges": [{ "text": text.to_string() }] })),
                None => self.connection.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "languageId": "cuda", "text": text.to_string() } })),
            }
            self.sent.insert(path.clone(), text.clone());
        }
        for closed in before.keys() {
            self.connection.notify(
                "textDocument/didClose",
                json!({ "textDocument": { "uri": answers::uri(closed) } }),
            );
        }
    }
}

/// `text` as clang-format lays it out, in the style of the `.clang-format` above `path`, if any.
pub fn format(path: &Path, text: &str, environment: &Environment) -> anyhow::Result<String> {
    let program = find("clang-format", environment).context(
        "this needs clang-format. With no root, `pip install --user clang-format` installs it",
    )?;
    let mut input = tempfile::tempfile()?;
    input.write_all(text.as_bytes())?;
    std::io::Seek::rewind(&mut input)?;
    let output = environment
        .command(program)
        .args(["--fallback-style=Google", "--assume-filename"])
        .arg(path)
        .stdin(input)
        .output()?;
    ensure!(
        output.status.success(),
        "clang-format: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8(output.stdout)?)
}
