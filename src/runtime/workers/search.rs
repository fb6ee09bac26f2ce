//! Reads the project's files for a search.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Host, Worker};
use crate::app::search::{Effect, Event, Hit, MOST_HITS, Order, Results};
use crate::host::Cancel;
use crate::runtime::lane::Lane;
use crate::text::storage::load;
use crate::text::{Position, Query};

const LARGEST_FILE: u64 = 4 << 20;
const LONGEST_SEARCH: Duration = Duration::from_secs(10);
/// How many bytes of a line are kept before a match's start, and after it.
const BEFORE: usize = 40;
const AFTER: usize = 200;

#[derive(Default)]
pub struct Search {
    lane: Lane,
    cancel: Cancel,
}

impl Worker for Search {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        std::mem::take(&mut self.cancel).cancel();
        if let Effect::Search(order) = effect {
            let (host, cancel) = (host.clone(), self.cancel.clone());
            self.lane
                .replace(move || host.send(Event::Finished(order.id, search(&order, &cancel))));
        }
    }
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
        if unsaved.contains_key(path) {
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
    let lines = text.lines().enumerate();
    let found =
        lines.filter_map(|(number, line)| Some(hit(path, number, line, query.find_in(line)?)));
    found.take(MOST_HITS + 1).collect()
}

fn hit(path: &Path, number: usize, line: &str, matched: Range<usize>) -> Hit {
    let indent = line.len() - line.trim_start().len();
    let near = line.ceil_char_boundary(matched.start.saturating_sub(BEFORE));
    let start = indent.max(near).min(matched.start);
    let end = line.floor_char_boundary(matched.start + AFTER);
    Hit {
        path: path.to_owned(),
        position: Position::new(number, line[..matched.start].chars().count()),
        excerpt: line[start..end].to_owned(),
        matched: matched.start - start..matched.end.min(end) - start,
    }
}
