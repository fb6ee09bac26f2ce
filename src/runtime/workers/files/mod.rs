//! Reads and writes the user's files, their drafts and the list of recent ones.

mod diff;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nix::sys::signal::{SigSet, Signal};

use super::{Host, Worker};
use crate::app::files::{Contents, Effect, Event, Opened, Save, Survey};
use crate::runtime::lane::Lane;
use crate::samples::Sample;
use crate::text::Position;
use crate::text::storage::{self, Drafts, Leftover, Recent};

/// How far below the open folder the start page looks for CUDA files.
const SURVEY_DEPTH: usize = 3;

#[derive(Default)]
pub struct Files {
    /// The user's files, in the order asked: a read after a save sees that save.
    files: Lane,
    /// Our own files, which must not wait on a stalled project folder.
    state: Lane,
    drafts: Option<Arc<Drafts>>,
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
            Effect::Open(path, position) => queue(&mut self.files, host, move || {
                open(&path, position, "", &drafts)
            }),
            Effect::OpenSample(folder, sample) => queue(&mut self.files, host, move || {
                open(&place_for(sample, &folder), None, sample.source, &drafts)
            }),
            Effect::Save(request) => queue(&mut self.files, host, move || save(request)),
            Effect::Read(id, why, path, encoding) => queue(&mut self.files, host, move || {
                Event::Read(id, why, storage::load(&path, encoding).into())
            }),
            Effect::Drafts(changes) => queue(&mut self.state, host, move || {
                write_drafts(changes, &drafts)
            }),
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
            Effect::Survey(folder) => host.spawn(move |_| survey(&folder, &drafts, &recent)),
            Effect::Compare(id, disk, mine, then) => host.spawn(move |_| {
                Event::Compared(
                    id,
                    disk.digest,
                    then,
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

fn abandoned(drafts: &Drafts) -> Vec<Leftover> {
    let mut leftovers = drafts.leftovers();
    leftovers.retain(|leftover| leftover.running.is_none());
    leftovers
}

fn open(path: &Path, position: Option<Position>, template: &'static str, drafts: &Drafts) -> Event {
    let path = storage::real_path(path);
    let (idle, running): (Vec<_>, Vec<_>) = drafts
        .leftovers()
        .into_iter()
        .partition(|it| it.running.is_none());
    let is_of_file = |leftover: &&Leftover| leftover.path.as_ref() == Some(&path);
    let found: Vec<_> = idle
        .iter()
        .filter(is_of_file)
        .filter_map(|it| drafts.read(&it.id))
        .collect();
    Event::Opened(Box::new(Opened {
        loaded: storage::load(
            &path,
            found
                .first()
                .and_then(|it| it.draft.format.chosen_encoding()),
        ),
        drafts: found,
        rival: running.iter().find(is_of_file).and_then(|it| it.running),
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

fn save(mut request: Box<Save>) -> Event {
    request.path = storage::real_path(&request.path);
    let text = request.snapshot.to_string();
    let result = storage::save(&request.path, &text, request.format, request.expect);
    Event::Saved(request, result)
}

fn write_drafts(changes: Vec<Contents>, drafts: &Drafts) -> Event {
    let apply = |Contents {
                     id,
                     draft,
                     replaces,
                 }| {
        let own = drafts.id(id.number());
        match draft {
            Some(draft) => drafts.write(&own, draft)?,
            None => drafts.remove(&own),
        }
        replaces.inspect(|inherited| drafts.remove(inherited));
        Ok(())
    };
    // Every change is tried, even after one has failed.
    let results: Vec<_> = changes.into_iter().map(apply).collect();
    Event::Drafted(results.into_iter().collect())
}

fn survey(folder: &Path, drafts: &Drafts, recent: &Recent) -> Event {
    let files = storage::list_files(folder, Some(SURVEY_DEPTH))
        .files
        .into_iter();
    Event::Surveyed(Box::new(Survey {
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
