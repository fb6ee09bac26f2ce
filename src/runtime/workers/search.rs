//! Reads the project's files for a search, and writes them for a replace.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Host, Worker};
use crate::app::search::{Effect, Event, FileChange, Hit, MOST_HITS, Order, Results};
use crate::host::Cancel;
use crate::runtime::lane::Lane;
use crate::text::storage::{Draft, Drafts, Expect, JournalledDisk, load, real_path};
use crate::text::{Document, Position, Query};

const LARGEST_FILE: u64 = 4 << 20;
const LONGEST_SEARCH: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Search {
    lane: Lane,
    cancel: Cancel,
    writing: Lane,
}

impl Worker for Search {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        std::mem::take(&mut self.cancel).cancel();
        let (host, cancel) = (host.clone(), self.cancel.clone());
        match effect {
            Effect::Search(order) => self
                .lane
                .replace(move || host.send(Event::Finished(order.id, search(&order, &cancel)))),
            Effect::Replace(changes, mut report) => self.writing.queue(move || {
                for change in changes {
                    let made = rewrite(&change, &Drafts::in_folder(&host.folders.state));
                    report.note(change, made);
                }
                host.send(Event::Replaced(report));
            }),
            Effect::Stop => {}
        }
    }

    fn finish(&mut self) {
        self.writing.finish();
    }
}

fn rewrite(change: &FileChange, drafts: &Drafts) -> Result<(), String> {
    let path = real_path(&change.path);
    let loaded = load(&path, None).map_err(|error| error.to_string())?;
    if let Some(flaw) = loaded.flaw {
        return Err(flaw.to_string());
    }
    let mut document = Document::new(&loaded.text);
    change.make(&mut document)?;
    let disk = JournalledDisk {
        drafts,
        id: drafts.id(0),
        draft: Draft {
            name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            path: Some(path.clone()),
            base: None,
            format: loaded.format,
            text: document.text().clone(),
        },
    };
    let saved = disk.save(&path, Expect::Content(loaded.digest));
    saved.map(drop).map_err(|error| error.to_string())
}

fn search(order: &Order, cancel: &Cancel) -> Results {
    let started = Instant::now();
    let mut results = Results::default();
    // Of buffers that share a name, the one used last counts.
    let unsaved: BTreeMap<_, _> = order
        .unsaved
        .iter()
        .rev()
        .map(|(path, text)| (&**path, text))
        .collect();
    for (path, text) in &unsaved {
        results
            .hits
            .extend(hits(&order.query, path, &text.to_string()));
    }
    let mut walk = ignore::WalkBuilder::new(&order.folder);
    for entry in walk
        .same_file_system(true)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
    {
        results.is_cut_short = started.elapsed() > LONGEST_SEARCH || cancel.check().is_err();
        if results.is_cut_short || results.hits.len() > MOST_HITS {
            break;
        }
        let path = entry.path();
        // A link's file is found under its own name.
        let is_twin = entry.path_is_symlink() && real_path(path).starts_with(&order.folder);
        if is_twin || unsaved.contains_key(path) {
            continue;
        }
        if path
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() > LARGEST_FILE)
        {
            results.skipped += 1;
        } else if let Ok(loaded) = load(path, None) {
            results.hits.extend(hits(&order.query, path, &loaded.text));
        }
    }
    results.is_cut_short |= results.hits.len() > MOST_HITS;
    results.hits.truncate(MOST_HITS);
    results.hits.sort_by(|a, b| a.path.cmp(&b.path));
    results
}

fn hits(query: &Query, path: &Path, text: &str) -> Vec<Hit> {
    let hit = |(number, line): (usize, &str)| {
        let column = line[..query.find_in(line)?.start].chars().count();
        Some(Hit {
            path: path.to_owned(),
            position: Position::new(number, column),
            line: line.to_owned(),
        })
    };
    text.lines()
        .enumerate()
        .filter_map(hit)
        .take(MOST_HITS + 1)
        .collect()
}
