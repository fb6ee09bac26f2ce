//! The difference between a file and its buffer, to show before the user chooses one.

use std::time::Duration;

use similar::TextDiff;

use crate::app::files::DiffLine;

const CONTEXT: usize = 2;
const MOST_LINES: usize = 500;
const MOST_COLUMNS: usize = 400;
/// After this the diff is coarser, and still right.
const TIME_LIMIT: Duration = Duration::from_millis(500);

pub fn lines(disk: &str, mine: &str) -> Vec<DiffLine> {
    let diff = TextDiff::configure()
        .timeout(TIME_LIMIT)
        .diff_lines(disk, mine);
    let groups = diff.grouped_ops(CONTEXT);
    let mut all = groups.iter().flat_map(|group| {
        let start = group
            .first()
            .map(|op| DiffLine::At(op.new_range().start + 1));
        let changes = group
            .iter()
            .flat_map(|op| diff.iter_changes(op))
            .map(|change| {
                let text = change.value().trim_end_matches(['\r', '\n']);
                DiffLine::Line(change.tag(), text.chars().take(MOST_COLUMNS).collect())
            });
        start.into_iter().chain(changes)
    });
    let mut lines: Vec<_> = all.by_ref().take(MOST_LINES).collect();
    lines.extend(
        Some(all.count())
            .filter(|&rest| rest > 0)
            .map(DiffLine::More),
    );
    lines
}
