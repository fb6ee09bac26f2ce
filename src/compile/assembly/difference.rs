//! What changed between two listings. One more value renumbers all that follow it, so the numbers
//! of registers and labels do not count.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::Row;

/// Past this the result is still true, but not the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    Added,
    Removed,
}

/// The new rows, with the removed ones where they were.
pub fn difference(old: &[Row], new: &[Row]) -> Vec<(Row, Change)> {
    let [old_keys, new_keys] = [old, new].map(|rows| Vec::from_iter(rows.iter().map(key)));
    let deadline = Some(Instant::now() + PATIENCE);
    let mut rows = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, deadline) {
        let (tag, was, is) = step.as_tag_tuple();
        let change = match tag {
            DiffTag::Equal => Change::Same,
            _ => {
                rows.extend(old[was].iter().map(|row| (unplaced(row), Change::Removed)));
                Change::Added
            }
        };
        rows.extend(new[is].iter().map(|row| (row.clone(), change)));
    }
    rows
}

/// Its line is one of a text that is gone.
fn unplaced(row: &Row) -> Row {
    match row {
        Row::Instruction(text, _) => Row::Instruction(text.clone(), None),
        other => other.clone(),
    }
}

fn key(row: &Row) -> String {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(%(?:rd|rs|fd|rq|r|f|p|h)|\bU?[RPB]|\$L__[A-Za-z]+|\.L_x_)[0-9_]+\b|\.reuse";
        Regex::new(pattern).expect("it is well formed")
    });
    match row {
        Row::Function(symbol) => symbol.clone(),
        Row::Label(text) | Row::Instruction(text, _) => NUMBERED.replace_all(text, "$1").into(),
    }
}
