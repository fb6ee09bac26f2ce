//! A block's shared arrays at one moment, with what is being read and written.

use ratatui::layout::{Rect, Size};
use ratatui::style::Style;

use super::sheet::{Picture, put};
use crate::app::trace::{BlockAnalysis, LoggedAccess};
use crate::emulator::trace::{Operation, Place, SharedArray};
use crate::theme::Role;
use crate::ui::lattice::{CellSize, Lattice, Tile};
use crate::ui::notes::Note;
use crate::ui::{Canvas, text};

const WRITTEN: &str = "■";
const READ: &str = "○";
pub(super) const OWN: &str = "◆";
const OWN_WRITTEN: &str = "▣";
const HELD: &str = "░";
pub(super) const EMPTY: &str = "·";
const GAP: u16 = 1;
const LONGEST_VALUE: usize = 7;

/// What is happening to an element. The later kinds hide the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    None,
    Read,
    Written,
    OwnRead,
    OwnWritten,
}

impl Use {
    pub fn look(self, canvas: &Canvas) -> Option<(&'static str, Style)> {
        Some(match self {
            Self::None => return None,
            Self::Read => (READ, canvas.style(Role::Info)),
            Self::Written => (WRITTEN, canvas.style(Role::Success)),
            Self::OwnRead => (OWN, canvas.style(Role::Warning).bold()),
            Self::OwnWritten => (OWN_WRITTEN, canvas.style(Role::Warning).bold()),
        })
    }
}

pub(super) fn legend() -> [Note; 2] {
    let uses = [
        (format!("{WRITTEN} written  "), Role::Success),
        (format!("{READ} read  "), Role::Info),
        (format!("{OWN_WRITTEN}{OWN} by this thread"), Role::Warning),
    ];
    [
        Note::new(70, uses),
        super::legend::legend(35, [(HELD, "holds a value"), (EMPTY, "not yet written")]),
    ]
}

pub(super) fn length(array: &SharedArray) -> usize {
    (array.bytes / array.element.bytes.max(1)) as usize
}

/// The use that these requests make of each element of an array. `own` is a thread to single out.
pub(super) fn uses<'a>(
    array: &SharedArray,
    requests: impl Iterator<Item = LoggedAccess<'a>>,
    own: Option<u32>,
) -> Vec<Use> {
    let mut uses = vec![Use::None; length(array)];
    for request in requests.filter(|it| it.access.place == Place::Shared) {
        let access = request.access;
        for (thread, lane) in request.threads() {
            let kind = match (access.operation, Some(thread) == own) {
                (Operation::Load, false) => Use::Read,
                (Operation::Load, true) => Use::OwnRead,
                (_, false) => Use::Written,
                (_, true) => Use::OwnWritten,
            };
            let first = access.addresses[lane].wrapping_sub(array.offset.into())
                / u64::from(array.element.bytes);
            let each = uses
                .iter_mut()
                .skip(first as usize)
                .take(access.size.div_ceil(array.element.bytes) as usize);
            each.for_each(|it| *it = kind.max(*it));
        }
    }
    uses
}

/// A value in a few cells, or None if it has not been written.
fn value(array: &SharedArray, element: usize, memory: &[Option<u8>]) -> Option<String> {
    let size = array.element.bytes as usize;
    let bytes = memory
        .iter()
        .skip(array.offset as usize + element * size)
        .take(size);
    let bytes: Vec<u8> = bytes.copied().collect::<Option<_>>()?;
    let exact = array.element.scalar.show(&bytes);
    Some(match array.element.scalar.number(&bytes) {
        _ if exact.len() <= LONGEST_VALUE => exact,
        Some(number) if (0.01..1000.0).contains(&number.abs()) => format!("≈{number:.2}"),
        Some(number) => format!("≈{number:.1e}"),
        None => exact.chars().take(LONGEST_VALUE - 1).chain(['…']).collect(),
    })
}

impl Picture<'_> {
    /// The arrays after a moment, side by side if they fit. With little room, those in use come first.
    pub fn draw_arrays(
        self,
        analysis: &BlockAnalysis,
        moment: usize,
        requests: &[LoggedAccess],
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let size = self
            .launch
            .shared
            .iter()
            .map(|it| it.offset + it.bytes)
            .max()
            .unwrap_or(0);
        let memory = analysis.shared_after(moment, size as usize);
        let with_uses = |array| {
            (
                array,
                uses(array, requests.iter().copied(), Some(self.subject.thread)),
            )
        };
        let mut arrays: Vec<_> = self
            .launch
            .shared
            .iter()
            .filter(|it| length(it) > 0)
            .map(with_uses)
            .collect();
        let needs = arrays
            .iter()
            .map(|(it, _)| columns(it).min(32) as u16 * 9 / 8 + 4)
            .max()
            .unwrap_or(1);
        let across = usize::from((area.width + GAP) / needs.max(12)).clamp(1, arrays.len().max(1));
        let room = across * usize::from(area.height / 4).max(1);
        if arrays.len() > room {
            arrays.sort_by_key(|(_, uses)| uses.iter().all(|it| *it == Use::None));
            arrays.truncate(room);
        }
        let (pitch, mut top) = ((area.width + GAP) / across as u16, area.y);
        let bands = arrays.chunks(across);
        for (left, band) in (1..=bands.len() as u16).rev().zip(bands) {
            let rows = area.bottom().saturating_sub(top) / left;
            let used = band.iter().zip(0..).map(|((array, uses), place)| {
                let own = Rect::new(
                    area.x + place * pitch,
                    top,
                    pitch - GAP + u16::from(across > 1),
                    rows,
                );
                canvas.clipped(own, |canvas| {
                    self.draw_array(array, uses, &memory, own, canvas)
                })
            });
            top += used.max().unwrap_or(0).min(rows);
        }
        top - area.y
    }

    fn draw_array(
        self,
        array: &SharedArray,
        uses: &[Use],
        memory: &[Option<u8>],
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let extents: String = array
            .dimensions
            .iter()
            .map(|it| format!("[{it}]"))
            .collect();
        let body = put(
            &[
                (array.name.clone(), Role::Strong),
                (format!("{extents} shared"), Role::Muted),
            ],
            area,
            canvas,
        );
        let sample = (0..uses.len()).step_by(uses.len() / 256 + 1);
        let widest = sample
            .filter_map(|it| value(array, it, memory))
            .map(|it| text::width(&it))
            .max();
        let label = widest.unwrap_or(0).max(2) as u16 + 1;
        let is_flat = array.dimensions.len() < 2;
        let width = match is_flat {
            true => (1
                << (body.width.saturating_sub(5) / (label + 1))
                    .clamp(1, 32)
                    .ilog2())
            .min(uses.len() as u64),
            false => columns(array),
        };
        let focus = (0..uses.len())
            .min_by_key(|it| std::cmp::Reverse(uses[*it]))
            .unwrap_or(0) as u64;
        let fits = |pitch: u16| width * u64::from(pitch) + 4 <= body.width.into();
        let fits_values = is_flat || fits(label + 1);
        let has_labels = is_flat || body.width > 24;
        let lattice = Lattice {
            extent: [width, (uses.len() as u64).div_ceil(width), 1],
            focus: [focus % width, focus / width, 0],
            row_label: &|row| match (is_flat, has_labels) {
                (true, _) => (row * width).to_string(),
                (false, true) => row.to_string(),
                (false, false) => String::new(),
            },
            numbers_columns: !is_flat
                && (fits_values || u64::from(body.height) * width > uses.len() as u64),
        };

        let size = match fits_values {
            true => CellSize::Label(label),
            false if fits(2) => CellSize::SpacedGlyph,
            false => CellSize::Glyph,
        };
        let viewport = lattice.fit(Size::new(body.width, body.height), &[size], 1);
        lattice.draw(&viewport, body, canvas, |[column, row, _], cell, canvas| {
            let element = (row * width + column) as usize;
            let Some(used) = uses.get(element) else {
                return;
            };
            let value = value(array, element, memory);
            let (glyph, style, label) = match (used.look(canvas), value) {
                (Some((glyph, style)), value) => (
                    glyph,
                    style,
                    format!("{glyph}{}", value.as_deref().unwrap_or("?")),
                ),
                (None, Some(value)) => (HELD, canvas.style(Role::Muted), value),
                (None, None) => (EMPTY, canvas.style(Role::Muted), EMPTY.to_owned()),
            };
            Tile {
                glyph,
                label,
                style,
                ..Tile::default()
            }
            .draw(size, cell, canvas);
        });
        1 + viewport.height()
    }
}

/// The elements in a row, as declared.
fn columns(array: &SharedArray) -> u64 {
    array
        .dimensions
        .last()
        .map_or(1, |it| u64::from(*it).max(1))
}
