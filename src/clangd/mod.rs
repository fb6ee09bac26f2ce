//! clangd, started at the first question, and clang-format.

mod convert;
mod flags;
mod rpc;
mod server;
mod uses;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use lsp_types::{self as lsp, request};
use ropey::Rope;
use serde::Deserialize;
use server::Server;
use uses::Search;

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
    /// Not every use can be reached.
    #[error("{0}")]
    Incomplete(String),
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
pub struct Use {
    pub path: PathBuf,
    pub at: Position,
    /// The code there, if it has been read.
    pub line: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Renaming {
    /// Each with the text that its replacements are for.
    pub files: BTreeMap<PathBuf, (Rope, Vec<Replacement>)>,
    /// Where the old name stands in code that clangd cannot read.
    pub unresolved: Vec<(PathBuf, Position)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Completions(Vec<Completion>),
    Text(Option<String>),
    Places(Vec<Use>),
    Renaming(Renaming),
}

/// A question about the first of `files`. clangd sees those in place of what is on disk.
#[derive(Debug)]
pub struct Query {
    pub question: Question,
    pub at: Position,
    /// The word there.
    pub word: String,
    pub files: Vec<(PathBuf, Snapshot)>,
    pub folder: PathBuf,
    pub settings: ClangdSettings,
}

#[derive(Default)]
pub struct Clangd {
    server: Option<Server>,
    flags: flags::Flags,
}

impl Query {
    fn text_of(&self, path: &Path) -> Option<&Rope> {
        let (_, snapshot) = self.files.iter().find(|(open, _)| open == path)?;
        Some(&snapshot.text)
    }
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
            self.flags.of(builder, query),
        );
        let mut server = match self
            .server
            .take()
            .filter(|server| server.started_with == wanted)
        {
            Some(server) => server,
            None => Server::start(wanted, query, &builder.environment)?,
        };
        let answer = ask(&mut server, query);
        if !matches!(answer, Err(Failure::Crashed | Failure::Hung)) {
            self.server = Some(server);
        }
        answer
    }
}

fn ask(server: &mut Server, query: &Query) -> Result<Answer, Failure> {
    server.synchronize(query);
    let (file, _) = query
        .files
        .first()
        .ok_or(Failure::Refused("there is no file".to_owned()))?;
    let place = convert::place(file, query.at);
    Ok(match &query.question {
        Question::Complete => {
            let found =
                server
                    .connection
                    .request::<request::Completion>(lsp::CompletionParams {
                        text_document_position: place,
                        context: None,
                        work_done_progress_params: Default::default(),
                        partial_result_params: Default::default(),
                    })?;
            Answer::Completions(found.map(convert::completions).unwrap_or_default())
        }
        Question::Signature => {
            let found = server.connection.request::<request::SignatureHelpRequest>(
                lsp::SignatureHelpParams {
                    text_document_position_params: place,
                    context: None,
                    work_done_progress_params: Default::default(),
                },
            )?;
            Answer::Text(found.and_then(convert::signature_text))
        }
        Question::Hover => {
            let found = server
                .connection
                .request::<request::HoverRequest>(lsp::HoverParams {
                    text_document_position_params: place,
                    work_done_progress_params: Default::default(),
                })?;
            Answer::Text(found.and_then(convert::hover_text))
        }
        Question::Definition => {
            for (file, _) in &query.files {
                server.wait_for_index(file)?;
            }
            let found = server.connection.request::<request::GotoDefinition>(
                lsp::GotoDefinitionParams {
                    text_document_position_params: place,
                    work_done_progress_params: Default::default(),
                    partial_result_params: Default::default(),
                },
            )?;
            let place = |it: lsp::Location| Use {
                path: convert::path(&it.uri),
                at: convert::position(it.range.start),
                line: String::new(),
            };
            Answer::Places(
                found
                    .into_iter()
                    .flat_map(convert::definitions)
                    .map(place)
                    .collect(),
            )
        }
        Question::References => Answer::Places(Search::run(server, query, file)?.uses(server)?),
        Question::Rename(name) => {
            Answer::Renaming(Search::run(server, query, file)?.rename(server, name)?)
        }
    })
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
