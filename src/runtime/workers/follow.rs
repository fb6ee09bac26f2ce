//! Listens to a class, and saves copies of its code.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Host, Worker};
use crate::app::follow::{Attempt, Effect, Event};
use crate::folders::write_new;
use crate::session::classroom::ClassConnection;
use crate::text::Grammar;

/// A pause after each change, so that no sender can keep this session busy. The instructor's side
/// then skips to the newest.
const PACE: Duration = Duration::from_millis(2);
const LONGEST_STEM: usize = 60;
const SOURCE_ENDINGS: [&str; 6] = ["cu", "cuh", "cpp", "c", "h", "hpp"];

#[derive(Default)]
pub struct Follow {
    /// Set by whichever comes first: the connection's socket, or `None` to call it off.
    line: Arc<OnceLock<Option<UnixStream>>>,
}

impl Worker for Follow {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Connect(attempt, instructor) => {
                self.finish();
                self.line = Arc::default();
                let line = Arc::clone(&self.line);
                host.spawn(move |host| {
                    let Err(why) = listen(attempt, &instructor, &line, host);
                    Event::Lost(attempt, why.to_string())
                });
            }
            Effect::Disconnect => self.finish(),
            Effect::LoadGrammar(language) => {
                host.spawn(move |_| Event::GrammarLoaded(Grammar::load(language).into()));
            }
            Effect::SaveCopy { folder, name, text } => host.spawn(move |_| {
                let saved = save_copy(&folder, &name, &text);
                Event::CopySaved(
                    saved.map_err(|error| format!("Cannot save in {}: {error}", folder.display())),
                )
            }),
        }
    }

    fn finish(&mut self) {
        if let Some(socket) = self.line.get_or_init(|| None) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }
}

fn listen(
    attempt: Attempt,
    instructor: &str,
    line: &OnceLock<Option<UnixStream>>,
    host: &Host,
) -> anyhow::Result<std::convert::Infallible> {
    let mut seat = ClassConnection::join(instructor)?;
    anyhow::ensure!(line.set(Some(seat.socket()?)).is_ok(), "you left the class");
    loop {
        host.send(Event::Received(attempt, seat.next_parts()?));
        std::thread::sleep(PACE);
    }
}

/// The name comes from another user. It may choose letters, but not a folder, a hidden file, or a
/// kind of file that a shell, `make` or warpdeck would act on.
fn save_copy(folder: &Path, name: &str, text: &str) -> io::Result<PathBuf> {
    let (stem, ending) = name
        .rsplit_once('.')
        .filter(|(_, ending)| SOURCE_ENDINGS.contains(ending))
        .unwrap_or((name, "cu"));
    let words: Vec<&str> = stem
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let stem: String = if words.is_empty() {
        "class".to_owned()
    } else {
        words.join("-").chars().take(LONGEST_STEM).collect()
    };
    let mut path = folder.join(format!("{stem}.{ending}"));
    for number in 2.. {
        match write_new(&path, text) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                path.set_file_name(format!("{stem}-{number}.{ending}"))
            }
            written => return written.map(|()| path),
        }
    }
    Ok(path)
}
