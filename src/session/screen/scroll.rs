//! Notices when rows have moved up or down, so that the terminal can move them itself.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use ratatui::buffer::{Buffer, Cell};

/// Rows are compared by their left part, where the editor is: panes beside it do not scroll.
const COMPARED_COLUMNS: usize = 48;
/// A smaller update is not worth the search.
const WORTH_BYTES: usize = 200;

pub(super) struct Scroll {
    pub rows: Range<u16>,
    /// Positive when the text moves up.
    pub by: i16,
}

impl Scroll {
    /// The row whose content `y` holds after the scroll. A row that scrolled in holds none.
    pub(super) fn source(&self, y: u16) -> Option<u16> {
        match self.rows.contains(&y) {
            true => y
                .checked_add_signed(self.by)
                .filter(|source| self.rows.contains(source)),
            false => Some(y),
        }
    }
}

pub(super) fn row(cells: &Buffer, y: u16) -> &[Cell] {
    let width = usize::from(cells.area.width);
    &cells.content[usize::from(y) * width..][..width]
}

/// The scroll that puts the most changed rows in their place.
pub(super) fn find(old: &Buffer, new: &Buffer, plain_bytes: usize) -> Option<Scroll> {
    if plain_bytes < WORTH_BYTES {
        return None;
    }
    let (old, new) = (fingerprints(old), fingerprints(new));
    let height = i16::try_from(new.len()).ok()?;
    let mended = |by: i16| {
        let (old, new) = (&old, &new);
        (0.max(-by)..height.min(height - by)).filter(move |&y| {
            new[y as usize] != old[y as usize] && new[y as usize] == old[(y + by) as usize]
        })
    };
    let by = (1 - height..height).max_by_key(|by| mended(*by).count())?;
    let (first, last) = (mended(by).next()?, mended(by).next_back()?);
    Some(Scroll {
        rows: first.min(first + by) as u16..last.max(last + by) as u16 + 1,
        by,
    })
}

fn fingerprints(cells: &Buffer) -> Vec<u64> {
    let fingerprint = |y| {
        let mut hasher = DefaultHasher::new();
        row(cells, y)
            .iter()
            .take(COMPARED_COLUMNS)
            .for_each(|cell| cell.symbol().hash(&mut hasher));
        hasher.finish()
    };
    (0..cells.area.height).map(fingerprint).collect()
}
