//! `warpdeck [PATH...]`: opens the IDE, or rejoins the session that has these files.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::os::unix::net::UnixStream;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};

use crate::app::Intent;
use crate::folders::Folders;
use crate::session::client;
use crate::session::protocol::{DetachReason, Opening};
use crate::session::registry::{self, Reach, Session};
use crate::settings::{self, Trust};
use crate::text::Position;
use crate::words::without_controls;

#[derive(Default, clap::Args)]
pub struct Args {
    /// Files or a folder to open. FILE:LINE, FILE:LINE:COLUMN and +LINE FILE open at that place
    paths: Vec<PathBuf>,
    /// Start a new session, even if one has these files open
    #[arg(long)]
    new: bool,
    /// Hide the editor, and check or build again whenever your own editor saves
    #[arg(long)]
    no_editor: bool,
    /// Accept the settings that apply in the folder as they are now, print them, and exit
    #[arg(long, conflicts_with_all = ["new", "no_editor"])]
    trust: bool,
}

impl Args {
    pub(super) fn of_paths(paths: Vec<OsString>) -> Self {
        Self {
            paths: paths.into_iter().map(PathBuf::from).collect(),
            ..Self::default()
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let places = places(args.paths)?;
    let paths: Vec<_> = places.iter().map(|(path, _)| path.clone()).collect();
    let mut opening = opening(&paths)?;
    // A folder that was named is the project, wherever it is.
    if !paths.iter().any(|path| path.is_dir()) {
        opening.folder = settings::project_of(&opening.folder).to_owned();
    }
    if args.trust {
        return accept_settings(&opening.folder);
    }
    client::require_terminal()?;
    let files = places.into_iter().filter(|(path, _)| !path.is_dir());
    let files: Vec<_> = files
        .map(|(path, at)| (path.into_os_string(), at))
        .collect();
    let intent = match args.no_editor {
        true => Some(Intent::NoEditor),
        false => files
            .iter()
            .any(|(_, at)| at.is_some())
            .then_some(Intent::GoTo(files)),
    };
    match args.new {
        true => show(start_session()?, opening, intent),
        false => rejoin(opening, intent),
    }
}

/// Each path with the place in it that was asked for. A file that exists is taken by its name.
fn places(arguments: Vec<PathBuf>) -> anyhow::Result<Vec<(PathBuf, Option<Position>)>> {
    let at = |line: usize, column: usize| Position::new(line.max(1) - 1, column.max(1) - 1);
    let (mut places, mut wanted) = (Vec::new(), None);
    for argument in arguments {
        let text = argument
            .to_str()
            .filter(|_| argument.symlink_metadata().is_err());
        let text = text.unwrap_or_default();
        let line = match text.strip_prefix('+') {
            Some("") => Some(u32::MAX as usize),
            line => line.and_then(|line| line.parse().ok()),
        };
        if let Some(line) = line {
            wanted = Some(at(line, 1));
            continue;
        }
        // Compilers and grep end a place with a colon.
        let (path, position) = match numbered(text.strip_suffix(':').unwrap_or(text)) {
            Some((rest, last)) => match numbered(rest).filter(|_| !Path::new(rest).exists()) {
                Some((name, line)) => (name.into(), Some(at(line, last))),
                None => (rest.into(), Some(at(last, 1))),
            },
            None => (argument.clone(), None),
        };
        places.push((resolve(&path)?, wanted.take().or(position)));
    }
    match (wanted, places.first_mut()) {
        (Some(_), Some((_, first))) => *first = wanted,
        (Some(_), None) => bail!("+LINE needs a file, as in `warpdeck +12 add.cu`"),
        (None, _) => {}
    }
    Ok(places)
}

/// Splits `NAME:NUMBER`.
fn numbered(text: &str) -> Option<(&str, usize)> {
    let (name, number) = text.rsplit_once(':').filter(|(name, _)| !name.is_empty())?;
    Some((name, number.parse().ok()?))
}

fn accept_settings(project: &Path) -> anyhow::Result<ExitCode> {
    let folders = Folders::of_user();
    let withheld = settings::load(&folders, project, Trust::IfAccepted).withheld;
    if withheld.is_empty() {
        super::say(format!(
            "no settings wait to be accepted in {}",
            project.display()
        ));
    }
    for it in withheld {
        it.accept(&folders).context("cannot note the acceptance")?;
        let said = format!(
            "Accepted from {}, until they change:\n\n{}",
            it.file.display(),
            it.text
        );
        write!(io::stdout(), "{}", without_controls(&said))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Opens the IDE on the current folder for a subcommand such as `watch`.
pub fn with_intent(intent: Intent) -> anyhow::Result<ExitCode> {
    client::require_terminal()?;
    rejoin(opening(&[])?, Some(intent))
}

fn rejoin(opening: Opening, intent: Option<Intent>) -> anyhow::Result<ExitCode> {
    let sessions = registry::sessions(&Folders::of_user());
    let matching = sessions.iter().filter(|session| session.matches(&opening));
    show(
        connect(matching.min_by_key(|session| session.distance()))?,
        opening,
        intent,
    )
}

/// Attaches this terminal, and says afterwards whatever the user needs to know.
pub(super) fn show(
    session: UnixStream,
    opening: Opening,
    intent: Option<Intent>,
) -> anyhow::Result<ExitCode> {
    const DRAFTS: &str = "Unsaved text is kept as a draft, and comes back when you open the file";
    let message = match client::attach(session, opening, intent)? {
        Some(DetachReason::Quit) => return Ok(ExitCode::SUCCESS),
        Some(DetachReason::Detached) => "detached. `warpdeck attach` rejoins.".to_owned(),
        Some(DetachReason::Replaced) => {
            "the session moved to another terminal. `warpdeck attach` takes it back.".to_owned()
        }
        Some(DetachReason::Ended) => format!("the session was ended. {DRAFTS}."),
        Some(DetachReason::Crashed(why)) => bail!("a bug ended the session: {why}. {DRAFTS}"),
        None => bail!("the session was killed. {DRAFTS}"),
    };
    let _ = writeln!(io::stderr(), "warpdeck: {message}");
    Ok(ExitCode::SUCCESS)
}

/// Connects to `session` if that can be done, and starts a new one if not.
pub(super) fn connect(session: Option<&Session>) -> anyhow::Result<UnixStream> {
    let Some(session @ Session { record, reach }) = session else {
        return start_session();
    };
    let (host, id) = (&record.host, record.pid);
    match reach {
        Reach::Here(_) => return record.connect().or_else(|_| start_session()),
        Reach::OtherHost => confirm(&format!(
            "You have a session for this on {host}. Log in there to rejoin it, with its undo history and its program.\n\
             Open it here instead, with the drafts of its unsaved text?"
        ))?,
        Reach::Silent => confirm(&format!(
            "Session {id} has this open but does not answer.\nOpen it anew, with its drafts?"
        ))?,
        Reach::OtherVersion => {
            confirm(&format!(
                "Session {id} has this open, but another version of warpdeck started it.\n\
                 End it, along with any program that it runs, and go on from its drafts?"
            ))?;
            session
                .end()
                .with_context(|| format!("cannot end session {id}"))?;
        }
    }
    start_session()
}

fn start_session() -> anyhow::Result<UnixStream> {
    // SAFETY: a client starts its threads only once it has a session.
    unsafe { crate::runtime::start_session() }
}

fn confirm(question: &str) -> anyhow::Result<()> {
    write!(io::stderr(), "{question} [Y/n] ")?;
    let answer = io::stdin().lock().lines().next().transpose()?;
    match answer.as_deref().map(str::trim) {
        Some("" | "y" | "Y" | "yes") => Ok(()),
        _ => bail!("nothing was opened"),
    }
}

fn opening(paths: &[PathBuf]) -> anyhow::Result<Opening> {
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.is_dir());
    let folder = match (
        folders.as_slice(),
        files.first().and_then(|file| file.parent()),
    ) {
        ([folder], _) => folder.clone(),
        ([], Some(parent)) => parent.to_owned(),
        ([], None) => std::env::current_dir()?,
        _ => bail!("open one folder at a time"),
    };
    Ok(Opening {
        folder,
        files: files.into_iter().map(Into::into).collect(),
    })
}

/// One name for a file however it is reached. A link keeps its own name, and a file may be new.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    let through_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    Ok(if path.is_dir() {
        path.canonicalize()?
    } else {
        through_folder().unwrap_or(path)
    })
}
