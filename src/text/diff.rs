//! The small edits that turn one text into another, so that cursors and marks keep their places.

use std::time::{Duration, Instant};

use ropey::Rope;
use similar::{Algorithm, DiffTag};

use super::Edit;

/// After this the edits get coarser. They are still exact.
const PATIENCE: Duration = Duration::from_millis(50);

pub(super) fn edits(text: &Rope, new: &str) -> Vec<Edit> {
    let old = text.to_string();
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let deadline = Some(Instant::now() + PATIENCE);
    let hunks = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let mut edits = Vec::new();
    // Counted here, since the place that a hunk reports for its empty side is not reliable.
    let mut line = 0;
    for (tag, before, after) in hunks.iter().map(|hunk| hunk.as_tag_tuple()) {
        let (first, before, after) = (line, &old[before], &new[after]);
        line += before.len();
        if tag == DiffTag::Equal {
            continue;
        }
        let start = |line| text.line_to_char(line);
        if before.len() == after.len() {
            let pairs = (first..).zip(before.iter().zip(after));
            edits.extend(pairs.map(|(line, (old, new))| within_line(start(line), old, new)));
        } else {
            edits.push(Edit::new(start(first)..start(line), after.concat()));
        }
    }
    edits
}

fn within_line(start: usize, old: &str, new: &str) -> Edit {
    let same = |(a, b): &(char, char)| a == b;
    let bytes = |(a, _): (char, char)| a.len_utf8();
    let heads = old.chars().zip(new.chars());
    let head: usize = heads.take_while(same).map(bytes).sum();
    let start = start + old[..head].chars().count();
    let (old, new) = (&old[head..], &new[head..]);
    let tails = old.chars().rev().zip(new.chars().rev());
    let tail: usize = tails.take_while(same).map(bytes).sum();
    let removed = old[..old.len() - tail].chars().count();
    Edit::new(start..start + removed, &new[..new.len() - tail])
}
