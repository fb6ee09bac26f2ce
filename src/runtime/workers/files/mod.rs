//! Reads and writes the user's files, their drafts and the list of recent ones.

mod diff;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use nix::sys::signal::{SigSet, Signal};

use super::{Host, Worker};
use crate::app::BufferId;
use crate::app::files::{DraftChange, Effect, Event, Opened, Placement, Save, StartFiles};
use crate::locks::lock;
use crate::runtime::lane::Lane;
use crate::samples::Sample;
use crate::text::Position;
use crate::text::storage::{
    self, Draft, DraftId, DraftInfo, Drafts, FileId, JournalledDisk, Recent,
};

/// How far below the open folder the start page looks for CUDA files.
const START_DEPTH: usize = 3;

#[derive(Default)]
pub struct Files {
    /// The user's files, in the order asked: a read after a save sees that save.
    files: Lane,
    /// Our own files, which must not wait on a stalled project folder.
    state: Lane,
    drafts: Option<Arc<Drafts>>,
    /// Inherited drafts, each kept until that buffer's own has been written or removed.
    inherited: Arc<Mutex<BTreeMap<BufferId, DraftId>>>,
    watcher: storage::Watcher,
}

impl Worker for Files {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let state = &host.folders.state;
        let drafts = Arc::clone(
            self.drafts
                .get_or_insert_with(|| Drafts::in_folder(state).into()),
        );
        let recent = Recent::in_folder(state);
        match effect {
            Effect::Open(path, position, placement) => {
                let opened = path.clone();
                queue(&mut self.files, host, move || {
                    open(&opened, position, placement, "", &drafts)
                });
                self.files.queue(move || {
                    storage::real_path(&path)
                        .parent()
                        .map(storage::remove_litter);
                });
            }
            Effect::OpenSample(folder, sample) => queue(&mut self.files, host, move || {
                open(
                    &place_for(sample, &folder),
                    None,
                    Placement::OnScreen,
                    sample.source,
                    &drafts,
                )
            }),
            Effect::Save(request) => queue(&mut self.files, host, move || save(request, &drafts)),
            Effect::Read(id, why, path, encoding) => queue(&mut self.files, host, move || {
                Event::Read(id, why, storage::load(&path, encoding).into())
            }),
            Effect::Drafts(changes) => {
                let inherited = Arc::clone(&self.inherited);
                queue(&mut self.state, host, move || {
                    write_drafts(changes, &mut lock(&inherited), &drafts)
                })
            }
            Effect::Recover(id) => queue(&mut self.state, host, move || {
                Event::Recovered(drafts.read(&id).map(Box::new))
            }),
            Effect::ListDrafts => queue(&mut self.state, host, move || {
                Event::DraftsListed(abandoned(&drafts))
            }),
            // The list is a convenience, and a failure to keep it is not worth a message.
            Effect::Remember(path) => self.state.queue(move || drop(recent.add(&path))),
            Effect::List(folder) => host.spawn(move |_| {
                let listing = storage::list_files(&folder, None);
                Event::Listed(folder, listing)
            }),
            Effect::ListStartFiles(folder) => {
                host.spawn(move |_| start_files(&folder, &drafts, &recent))
            }
            Effect::Compare(id, disk, mine, why) => host.spawn(move |_| {
                Event::Compared(
                    id,
                    disk.digest,
                    why,
                    diff::lines(&disk.text, &mine.to_string()),
                )
            }),
            Effect::Watch(paths) => {
                let host = host.clone();
                self.watcher.watch(paths, move |path| {
                    host.send(Event::Touched(path.to_owned()))
                });
            }
        }
    }

    fn finish(&mut self) {
        self.state.finish();
        self.files.finish();
    }
}

fn queue(lane: &mut Lane, host: &Host, job: impl FnOnce() -> Event + Send + 'static) {
    let host = host.clone();
    lane.queue(move || {
        // A write past `ulimit -f` must fail like any other, and not end the process.
        SigSet::from(Signal::SIGXFSZ).thread_block().ok();
        host.send(job());
    });
}

fn abandoned(drafts: &Drafts) -> Vec<DraftInfo> {
    let mut leftovers = drafts.leftovers();
    leftovers.retain(|leftover| leftover.running.is_none());
    leftovers
}

fn open(
    path: &Path,
    position: Option<Position>,
    placement: Placement,
    template: &'static str,
    drafts: &Drafts,
) -> Event {
    let path = storage::real_path(path);
    let (idle, running): (Vec<_>, Vec<_>) = drafts
        .leftovers()
        .into_iter()
        .partition(|it| it.running.is_none());
    let file = fs::metadata(&path).ok().as_ref().map(FileId::of);
    // A write in place tears the file under all of its names.
    let is_journal =
        |it: &&DraftInfo| it.other_host.is_none() && file.is_some() && it.overwrites == file;
    let saved_as = idle
        .iter()
        .filter(is_journal)
        .filter_map(|it| it.path.as_ref());
    let names: Vec<&PathBuf> = saved_as.chain([&path]).collect();
    let is_of_file = |it: &&DraftInfo| it.path.as_ref().is_some_and(|it| names.contains(&it));
    let mut found: Vec<_> = idle
        .iter()
        .filter(is_of_file)
        .filter_map(|it| drafts.read(&it.id))
        .collect();
    Event::Opened(Box::new(Opened {
        placement,
        is_torn: storage::check_interrupted_save(&path, &mut found, drafts),
        loaded: storage::load(
            &path,
            found
                .first()
                .and_then(|it| it.draft.format.chosen_encoding()),
        ),
        drafts: found,
        other_editor: running.iter().find(is_of_file).and_then(|it| it.running),
        untitled_drafts: idle.iter().filter(|it| it.path.is_none()).count(),
        path,
        position,
        template,
    }))
}

/// The first of `hello.cu`, `hello_2.cu`, ... that is free or holds the sample unchanged.
fn place_for(sample: &Sample, folder: &Path) -> PathBuf {
    let mut path = folder.join(sample.file_name());
    for number in 2.. {
        let is_free = fs::symlink_metadata(&path).is_err();
        if is_free || storage::load(&path, None).is_ok_and(|it| it.text == sample.source) {
            break;
        }
        path.set_file_name(format!("{}_{number}.cu", sample.name));
    }
    path
}

fn save(mut request: Box<Save>, drafts: &Drafts) -> Event {
    request.path = storage::real_path(&request.path);
    let name = request.path.file_name().unwrap_or_default();
    let disk = JournalledDisk {
        drafts,
        id: drafts.id(request.id.number()),
        draft: Draft {
            path: Some(request.path.clone()),
            name: name.to_string_lossy().into_owned(),
            base: None,
            format: request.format,
            text: request.snapshot.text.clone(),
        },
    };
    let result = disk.save(&request.path, request.expect);
    Event::Saved(request, result)
}

fn write_drafts(
    changes: Vec<DraftChange>,
    inherited: &mut BTreeMap<BufferId, DraftId>,
    drafts: &Drafts,
) -> Event {
    let apply = |DraftChange {
                     id,
                     draft,
                     replaces,
                 }| {
        inherited.extend(replaces.map(|draft| (id, draft)));
        let own = drafts.id(id.number());
        match draft {
            Some(draft) => drafts.write(&own, draft)?,
            None => drafts.remove(&own),
        }
        inherited.remove(&id).inspect(|old| drafts.remove(old));
        Ok(())
    };
    // Every change is tried, even after one has failed.
    let results: Vec<_> = changes.into_iter().map(apply).collect();
    Event::Drafted(results.into_iter().collect())
}

fn start_files(folder: &Path, drafts: &Drafts, recent: &Recent) -> Event {
    storage::remove_litter(folder);
    let files = storage::list_files(folder, Some(START_DEPTH))
        .files
        .into_iter();
    Event::StartFilesListed(Box::new(StartFiles {
        drafts: abandoned(drafts),
        nearby: files
            .filter(|it| storage::is_cuda(it))
            .map(|it| folder.join(it))
            .collect(),
        recent: recent
            .files()
            .into_iter()
            .filter(|it| it.is_file())
            .collect(),
    }))
}
