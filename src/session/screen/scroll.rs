//! Notices when rows have moved up or down, so that the terminal can move them itself.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

/// Rows are compared in strips, since one pane scrolls and those beside it do not.
const STRIP_COLUMNS: usize = 36;
/// A smaller update is not worth the search.
const WORTH_BYTES: usize = 200;
/// No view draws this, so a cell that has it is always painted.
const UNKNOWN: &str = "?unknown";

pub(super) struct Scroll {
    pub area: Rect,
    /// Positive when the text moves up.
    pub by: i16,
}

impl Scroll {
    /// The row whose content `y` holds after the scroll. A row that scrolled in holds none.
    fn source(&self, y: u16) -> Option<u16> {
        let rows = self.area.top()..self.area.bottom();
        y.checked_add_signed(self.by).filter(|it| rows.contains(it))
    }

    /// What a terminal that showed `old` shows after the scroll.
    pub(super) fn applied_to(&self, old: &Buffer) -> Buffer {
        let mut cells = old.clone();
        for at in self.area.positions() {
            cells[at] = (self.source(at.y)).map_or(Cell::new(UNKNOWN), |y| old[(at.x, y)].clone());
        }
        cells
    }

    /// Keeps to the columns that gain by it.
    pub(super) fn narrowed(&self, old: &Buffer, new: &Buffer) -> Option<Self> {
        let rows = || self.area.top()..self.area.bottom();
        let gain = |x: u16| -> i32 {
            let is_right = |y, from| i32::from(old[(x, from)].symbol() == new[(x, y)].symbol());
            let gains = rows().filter_map(|y| Some(is_right(y, self.source(y)?) - is_right(y, y)));
            gains.sum()
        };
        let (mut best, mut start, mut sum) = ((0, 0..0), 0, 0);
        for x in 0..old.area.width {
            sum += gain(x);
            if sum < 0 {
                (start, sum) = (x + 1, 0);
            } else if sum > best.0 {
                best = (sum, start..x + 1);
            }
        }
        let Range { start, mut end } = best.1;
        let splits_a_glyph =
            |edge: u16| edge > 0 && rows().any(|y| old[(edge - 1, y)].symbol().width() > 1);
        while end < old.area.width && splits_a_glyph(end) {
            end += 1;
        }
        let area = Rect {
            x: start,
            width: end - start,
            ..self.area
        };
        (area.width > 1 && !splits_a_glyph(start)).then_some(Self { area, by: self.by })
    }
}

pub(super) fn row(cells: &Buffer, y: u16) -> &[Cell] {
    let width = usize::from(cells.area.width);
    &cells.content[usize::from(y) * width..][..width]
}

/// The scroll of whole rows that puts the most changed pieces of a strip in their place.
pub(super) fn find(old: &Buffer, new: &Buffer, plain_bytes: usize) -> Option<Scroll> {
    if plain_bytes < WORTH_BYTES {
        return None;
    }
    let strips = 0..usize::from(new.area.width).div_ceil(STRIP_COLUMNS);
    let found = strips.filter_map(|it| best_shift(&fingerprints(old, it), &fingerprints(new, it)));
    let (_, by, rows) = found.rev().max_by_key(|(mended, ..)| *mended)?;
    let area = Rect::new(0, rows.start, new.area.width, rows.end - rows.start);
    Some(Scroll { area, by })
}

/// How many rows it mends, the shift, and the rows that it covers.
fn best_shift(old: &[u64], new: &[u64]) -> Option<(usize, i16, Range<u16>)> {
    let height = i16::try_from(new.len()).ok()?;
    let mended = |by: i16| {
        (0.max(-by)..height.min(height - by)).filter(move |&y| {
            new[y as usize] != old[y as usize] && new[y as usize] == old[(y + by) as usize]
        })
    };
    let by = (1 - height..height).max_by_key(|by| mended(*by).count())?;
    let (first, last) = (mended(by).next()?, mended(by).next_back()?);
    let rows = first.min(first + by) as u16..last.max(last + by) as u16 + 1;
    Some((mended(by).count(), by, rows))
}

fn fingerprints(cells: &Buffer, strip: usize) -> Vec<u64> {
    let fingerprint = |y| {
        let cells = row(cells, y)
            .iter()
            .skip(strip * STRIP_COLUMNS)
            .take(STRIP_COLUMNS);
        cells.fold(0, |sum: u64, cell| {
            FixedState::default().hash_one((sum, cell.symbol()))
        })
    };
    (0..cells.area.height).map(fingerprint).collect()
}
