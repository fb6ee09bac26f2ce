//! Which files of a program have changed. It starts no process.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::SystemTime;

use super::recipe::Recipe;
use super::{Resolver, Root, loose};
use crate::compile::{BuildRequest, Builder};
use crate::host::Cancel;
use crate::host::python::{is_installed, is_script};
use crate::text::Language;
use crate::text::storage::{Stamp, Watcher, list_files};

const DEPTH: usize = 5;
/// Each is looked at every few seconds, for the sake of network file systems.
const MOST_FILES: usize = 2000;

/// Reports the files that change, until it is dropped.
pub struct FileWatch(Sender<Message>);

enum Message {
    Touched,
    Stop,
}

impl FileWatch {
    /// A file that was written after `since` counts as changed.
    pub fn start(
        builder: Builder,
        request: BuildRequest,
        since: SystemTime,
        report: impl Fn(Vec<PathBuf>) + Send + 'static,
    ) -> Self {
        let (sender, messages) = mpsc::channel();
        let touched = sender.clone();
        let mut changes = Changes {
            builder,
            request,
            stamps: BTreeMap::new(),
            looked: since,
        };
        std::thread::spawn(move || {
            let mut watcher = Watcher::default();
            loop {
                let changed = changes.look();
                if !changed.is_empty() {
                    report(changed);
                }
                let touched = touched.clone();
                watcher.watch(changes.paths(), move |_| {
                    drop(touched.send(Message::Touched))
                });
                let mut waiting = messages.iter().take(1).chain(messages.try_iter());
                if waiting.any(|message| matches!(message, Message::Stop)) {
                    return;
                }
            }
        });
        Self(sender)
    }
}

impl Drop for FileWatch {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

struct Changes {
    builder: Builder,
    request: BuildRequest,
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    looked: SystemTime,
}

impl Changes {
    /// What to keep an eye on: the files, and the folders in which new ones would appear.
    fn paths(&self) -> Vec<PathBuf> {
        let files = self.stamps.keys().map(PathBuf::as_path);
        let folders = files.clone().filter_map(Path::parent);
        let named = self.request.sources.iter().map(PathBuf::as_path);
        let all: BTreeSet<&Path> = files.chain(folders).chain(named).collect();
        all.into_iter().map(Path::to_owned).collect()
    }

    /// The files that were written, made or deleted since the last look.
    fn look(&mut self) -> Vec<PathBuf> {
        let since = std::mem::replace(&mut self.looked, SystemTime::now());
        let before = std::mem::take(&mut self.stamps);
        // One that is gone for now, as in the middle of a save, may come back.
        let files = self.files().into_iter().chain(before.keys().cloned());
        self.stamps = files.map(|file| (file.clone(), Stamp::at(&file))).collect();
        let is_recent = |file: &Path| {
            let modified = file.metadata().and_then(|it| it.modified());
            modified.is_ok_and(|modified| (since..=self.looked).contains(&modified))
        };
        let changed = self
            .stamps
            .iter()
            .filter(|(file, now)| match before.get(*file) {
                Some(then) => then != *now,
                None => is_recent(file),
            });
        changed.map(|(file, _)| file.clone()).collect()
    }

    fn files(&self) -> BTreeSet<PathBuf> {
        let Self {
            builder, request, ..
        } = self;
        let mut requests = vec![request.clone()];
        let mut files = BTreeSet::new();
        if let [path] = &request.sources[..] {
            let cancel = &Cancel::default();
            let resolver = Resolver {
                builder,
                request,
                cancel,
                path,
            };
            let root = Root::all_above(path).into_iter().next();
            let whole = root.as_ref().map(|root| &root.folder);
            if let Some(folder) = whole.or(path.is_dir().then_some(path)) {
                files.extend(code_under(folder, false));
            }
            if let Some(folder) = path.parent().filter(|_| is_script(path)) {
                files.extend(code_under(folder, true));
            }
            let recipe = root.map(|root| Recipe::remembered(&builder.folders, &root));
            let units = recipe
                .iter()
                .flat_map(|it| &it.programs)
                .flat_map(|it| &it.units);
            requests.extend(units.map(|unit| unit.request(request)));
            requests.extend(loose::resolve(resolver));
        }
        let sources = requests
            .iter()
            .filter_map(|it| builder.read_sources(it).ok());
        files.extend(
            sources
                .flat_map(|sources| sources.files)
                .map(|file| file.path),
        );
        // What CMake writes in our cache follows from the rest.
        files.retain(|file| !file.starts_with(&builder.folders.cache));
        files
    }
}

fn code_under(folder: &Path, with_python: bool) -> impl Iterator<Item = PathBuf> {
    let is_code = move |path: &PathBuf| {
        let is_python = with_python && is_script(path);
        (Language::of(Some(path)) == Language::Cuda || Root::is_build_file(path) || is_python)
            && !is_installed(path)
            && !path.iter().any(|part| part == "CMakeFiles")
    };
    let files = list_files(folder, Some(DEPTH)).files.into_iter();
    files
        .filter(is_code)
        .take(MOST_FILES)
        .map(|file| folder.join(file))
}
