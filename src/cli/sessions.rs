//! `warpdeck sessions` and `warpdeck attach`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::open;
use crate::folders::Folders;
use crate::session::client;
use crate::session::protocol::Opening;
use crate::session::registry::{self, Reach, Session};

#[derive(clap::Args)]
pub struct Args {
    /// End these sessions. Their unsaved text stays as drafts
    #[arg(long, value_name = "ID", num_args = 1..)]
    end: Vec<u32>,
    /// End all of your sessions on this host
    #[arg(long, conflicts_with = "end")]
    end_all: bool,
}

#[derive(clap::Args)]
pub struct AttachArgs {
    /// As `warpdeck sessions` lists it. The default is the newest detached session
    id: Option<u32>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sessions = registry::sessions(&Folders::of_user());
    let mut out = io::stdout().lock();
    let doomed: Vec<&Session> = match args {
        Args { end_all: true, .. } => sessions
            .iter()
            .filter(|session| !matches!(session.reach, Reach::OtherHost))
            .collect(),
        Args { end, .. } if !end.is_empty() => end
            .iter()
            .map(|id| find(&sessions, *id))
            .collect::<Result<_, _>>()?,
        _ => return list(&sessions, &mut out),
    };
    for session in doomed {
        let id = session.record.pid;
        if let Reach::OtherHost = session.reach {
            bail!(
                "session {id} is on {}; log in there to end it",
                session.record.host
            );
        }
        session
            .end()
            .with_context(|| format!("cannot end session {id}"))?;
        writeln!(out, "Ended session {id}.")?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn attach(args: AttachArgs) -> anyhow::Result<ExitCode> {
    client::require_terminal()?;
    let sessions = registry::sessions(&Folders::of_user());
    let session = match args.id {
        Some(id) => find(&sessions, id)?,
        None => sessions.iter().min_by_key(|session| session.distance()).context(
            "you have no session to rejoin. If one ended, open its file: unsaved text comes back from the draft",
        )?,
    };
    // A live session keeps the files it has. One that is started anew opens what the old one did.
    let files = session
        .record
        .files
        .iter()
        .filter(|_| !matches!(session.reach, Reach::Here(_)));
    let opening = Opening {
        folder: session.record.folder.clone().into(),
        files: files.map(Into::into).collect(),
    };
    open::show(open::connect(Some(session))?, opening, None)
}

fn find(sessions: &[Session], id: u32) -> anyhow::Result<&Session> {
    let found = sessions
        .iter()
        .filter(|session| session.record.pid == id)
        .min_by_key(|session| session.distance());
    found.with_context(|| format!("you have no session {id}; `warpdeck sessions` lists them"))
}

fn list(sessions: &[Session], out: &mut impl Write) -> anyhow::Result<ExitCode> {
    match sessions {
        [] => writeln!(out, "You have no sessions.")?,
        _ => writeln!(out, "{:<8} {:<16} {:<30} OPEN", "ID", "HOST", "STATE")?,
    }
    for session @ Session { record, .. } in sessions {
        let open = open_files(session).replace(char::is_control, "?");
        writeln!(
            out,
            "{:<8} {:<16} {:<30} {open}",
            record.pid,
            record.host,
            state(&session.reach)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn state(reach: &Reach) -> String {
    match reach {
        Reach::Here(session) => {
            let attachment = if session.attached {
                "attached"
            } else {
                "detached"
            };
            let running = if session.busy { ", running" } else { "" };
            let unsaved = (session.unsaved > 0).then(|| format!(", {} unsaved", session.unsaved));
            format!("{attachment}{running}{}", unsaved.unwrap_or_default())
        }
        Reach::OtherVersion => "from another version".to_owned(),
        Reach::Silent => "not answering".to_owned(),
        Reach::OtherHost => "on another host".to_owned(),
    }
}

fn open_files(Session { record, reach }: &Session) -> String {
    let files: Vec<&Path> = match reach {
        Reach::Here(session) => session.open.files.iter().map(Path::new).collect(),
        _ => record.files.iter().map(Path::new).collect(),
    };
    let names = files.iter().map(|file| {
        format!(
            " {}",
            file.strip_prefix(&record.folder).unwrap_or(file).display()
        )
    });
    format!("{}/{}", record.folder, names.collect::<String>())
}
