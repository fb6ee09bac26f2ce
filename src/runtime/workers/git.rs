//! Reads committed files from git, and compares buffers with them.

use std::path::Path;
use std::sync::Arc;

use super::{Host, Worker};
use crate::app::git::{Committed, Effect, Event};
use crate::host::{self, Environment};
use crate::runtime::Lane;
use crate::text::Hunk;

const LARGEST_FILE: usize = 4 << 20;

#[derive(Default)]
pub struct Git {
    lane: Lane,
}

impl Worker for Git {
    type Effect = Effect;

    fn perform(&mut self, Effect::Compare(id, snapshot, committed): Effect, host: &Host) {
        let host = host.clone();
        self.lane.queue(move || {
            let committed = match committed {
                _ if snapshot.text.len_bytes() > LARGEST_FILE => None,
                Committed::Known(text) => Some(text),
                Committed::ToRead(path, environment) => read(&path, &environment),
            };
            let hunks = committed
                .as_ref()
                .map(|it| Hunk::between(it, &snapshot.to_string()));
            host.send(Event::Compared(
                id,
                snapshot.revision,
                committed,
                hunks.unwrap_or_default(),
            ));
        });
    }
}

/// A repository's configuration may name programs. `cat-file blob` runs no filter, text converter
/// or hook, and with no protocol allowed a partial clone cannot fetch.
fn read(path: &Path, environment: &Environment) -> Option<Arc<str>> {
    let folder = path.parent()?;
    folder.ancestors().find(|it| it.join(".git").exists())?;
    let mut object = std::ffi::OsString::from("HEAD:./");
    object.push(path.file_name()?);
    let mut git = environment.command(environment.which("git")?);
    git.args(["-c", "core.fsmonitor=", "cat-file", "blob"])
        .arg(object);
    git.env("GIT_ALLOW_PROTOCOL", "none")
        .env("GIT_NO_LAZY_FETCH", "1");
    let bytes = host::ask(git.current_dir(folder)).ok()?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    // Git LFS commits only a pointer to the text.
    (!is_damaged && !text.starts_with("version https://git-lfs")).then(|| text.into())
}
