//! How two texts differ: as small edits, which let cursors and marks keep their places, or as hunks.

use std::ops::Range;
use std::time::{Duration, Instant};

use ropey::Rope;
use similar::{Algorithm, DiffTag};

use super::{Edit, LineEnding};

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

/// A text with two sets of changes to it.
pub struct Merged {
    pub text: Rope,
    /// False if one of the second set was left out, for being in the way of the first.
    pub is_whole: bool,
}

impl Merged {
    pub fn of(base: &Rope, first: &Rope, second: &Rope) -> Self {
        let [mut all, mut others] = [first, second].map(|text| {
            let mut edits = edits(base, &text.to_string());
            edits.retain(|edit| base.slice(edit.range.clone()) != edit.text);
            edits
        });
        others.retain(|edit| !all.contains(edit));
        let meet =
            |a: &Range<usize>, b: &Range<usize>| a == b || a.start < b.end && b.start < a.end;
        let count = others.len();
        others.retain(|edit| !all.iter().any(|it| meet(&it.range, &edit.range)));
        let is_whole = others.len() == count;
        all.append(&mut others);
        all.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let mut text = base.clone();
        for edit in all.iter().rev() {
            text.remove(edit.range.clone());
            text.insert(edit.range.start, &edit.text);
        }
        Self { text, is_whole }
    }
}

/// Lines of an old text, and the lines that stand in their place in a new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    /// LF and CRLF count as the same, since git may turn one into the other.
    pub fn between(old: &str, new: &str) -> Vec<Self> {
        let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
        let deadline = Some(Instant::now() + PATIENCE * 4);
        let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        let mut hunks: Vec<Self> = Vec::new();
        let (mut old, mut new) = (0..0, 0..0);
        for (tag, before, after) in steps.iter().map(|step| step.as_tag_tuple()) {
            (old, new) = (
                old.end..old.end + before.len(),
                new.end..new.end + after.len(),
            );
            match hunks.last_mut() {
                _ if tag == DiffTag::Equal => {}
                Some(last) if last.new.end == new.start => {
                    (last.old.end, last.new.end) = (old.end, new.end)
                }
                _ => hunks.push(Self {
                    old: old.clone(),
                    new: new.clone(),
                }),
            }
        }
        hunks
    }

    /// The lines that show it. Of a removal, that is the line above, or else the first.
    pub fn marked(&self) -> Range<usize> {
        match self.new.is_empty() {
            true => self.new.start.max(1) - 1..self.new.start.max(1),
            false => self.new.clone(),
        }
    }

    /// The edit that brings the old lines back, with the text's own line ending.
    pub fn reversal(&self, old: &str, text: &Rope) -> Edit {
        let ending = LineEnding::prevailing(text).as_str();
        let lines = old
            .split_inclusive('\n')
            .skip(self.old.start)
            .take(self.old.len());
        let mut restored = lines
            .collect::<String>()
            .replace("\r\n", "\n")
            .replace('\n', ending);
        let range = text.line_to_char(self.new.start)..text.line_to_char(self.new.end);
        // The line above may be a last one, with no ending.
        if self.new.start == text.len_lines() {
            restored.insert_str(0, ending);
        }
        Edit::new(range, restored)
    }
}
