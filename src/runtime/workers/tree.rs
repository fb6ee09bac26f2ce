//! Reads folders for the file tree.

use std::path::Path;

use super::{Host, Worker};
use crate::app::tree::{Effect, Entry, Event, Kind};
use crate::runtime::lane::Lane;

const MOST_ENTRIES: usize = 10_000;

#[derive(Default)]
pub struct Tree {
    lane: Lane,
}

impl Worker for Tree {
    type Effect = Effect;

    fn perform(&mut self, Effect::List(folders): Effect, host: &Host) {
        let host = host.clone();
        self.lane.queue(move || {
            for folder in folders {
                let entries = list(&folder);
                host.send(Event::Listed(folder, entries));
            }
        });
    }
}

/// Leaves out hidden files and those that git ignores.
fn list(folder: &Path) -> Result<Vec<Entry>, String> {
    folder
        .read_dir()
        .map_err(|error| error.kind().to_string())?;
    let walk = ignore::WalkBuilder::new(folder).max_depth(Some(1)).build();
    let entry = |found: ignore::DirEntry| Entry {
        kind: if found.path().is_dir() {
            Kind::Folder
        } else {
            Kind::File
        },
        path: found.into_path(),
    };
    let inside = walk.flatten().filter(|found| found.depth() > 0);
    let mut entries: Vec<Entry> = inside.take(MOST_ENTRIES + 1).map(entry).collect();
    if entries.len() > MOST_ENTRIES {
        return Err(format!(
            "it has more than {MOST_ENTRIES} entries, the most that the tree shows"
        ));
    }
    entries.sort_by_cached_key(|entry| (entry.kind, entry.path.to_string_lossy().to_lowercase()));
    Ok(entries)
}
