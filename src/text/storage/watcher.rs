//! Notices that a file was touched.
//!
//! It watches folders, because a watch on a file goes silent once the file is renamed over. It
//! also looks every few seconds, because a change made on another NFS client raises no event.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Stamp;

const POLL: Duration = Duration::from_secs(3);
/// Lets another editor finish its save, which may delete the file on the way.
const SETTLE: Duration = Duration::from_millis(100);

enum Message {
    Watch(Vec<PathBuf>),
    Activity(Vec<PathBuf>),
    Stop,
}

#[derive(Default)]
pub struct Watcher {
    thread: Option<Sender<Message>>,
}

impl Watcher {
    /// Watches these paths in place of those before. The first call's `report` hears of them all.
    pub fn watch(&mut self, paths: Vec<PathBuf>, report: impl Fn(&Path) + Send + 'static) {
        if paths.is_empty() {
            return self.stop();
        }
        let thread = self.thread.get_or_insert_with(|| {
            let (sender, messages) = mpsc::channel();
            let activity = sender.clone();
            thread::spawn(move || serve(&messages, &activity, report));
            sender
        });
        thread.send(Message::Watch(paths)).ok();
    }

    fn stop(&mut self) {
        if let Some(thread) = self.thread.take() {
            thread.send(Message::Stop).ok();
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.stop();
    }
}

fn serve(messages: &Receiver<Message>, activity: &Sender<Message>, report: impl Fn(&Path)) {
    // A path's first look is always reported: it may have changed between its load and its watch.
    let mut seen: BTreeMap<PathBuf, Option<Option<Stamp>>> = BTreeMap::new();
    let mut _subscription = None;
    loop {
        match messages.recv_timeout(POLL) {
            Ok(Message::Watch(paths)) => {
                _subscription = subscribe(&paths, activity.clone());
                seen = paths
                    .into_iter()
                    .map(|path| (path.clone(), seen.remove(&path).flatten()))
                    .collect();
            }
            Ok(Message::Activity(paths)) => {
                if paths.iter().all(|path| {
                    seen.get(path)
                        .is_none_or(|last| *last == Some(Stamp::at(path)))
                }) {
                    continue;
                }
                thread::sleep(SETTLE);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
        }
        for (path, last) in &mut seen {
            let stamp = Stamp::at(path);
            if last.replace(stamp) != Some(stamp) {
                report(path);
            }
        }
    }
}

/// `None` where the user's inotify limit is used up, which leaves the polling.
fn subscribe(paths: &[PathBuf], activity: Sender<Message>) -> Option<RecommendedWatcher> {
    let files: BTreeSet<PathBuf> = paths.iter().cloned().collect();
    let report = move |event: notify::Result<notify::Event>| {
        if let Ok(event) = event
            && !event.kind.is_access()
            && event.paths.iter().any(|path| files.contains(path))
        {
            activity.send(Message::Activity(event.paths)).ok();
        }
    };
    let mut watcher = notify::recommended_watcher(report).ok()?;
    for folder in paths
        .iter()
        .filter_map(|path| path.parent())
        .collect::<BTreeSet<&Path>>()
    {
        watcher.watch(folder, RecursiveMode::NonRecursive).ok();
    }
    Some(watcher)
}
