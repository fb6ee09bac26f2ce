//! The Coalescing view: a warp's lanes against the 32-byte sectors that they hit.

use std::collections::BTreeMap;

use ratatui::layout::Rect;

use super::request::{RequestView, letter};
use super::sheet::{Picture, Sheet, note};
use super::words;
use crate::app::trace::{LoggedAccess, Memory};
use crate::emulator::trace::{Access, LINE_BYTES, Lanes, SECTOR_BYTES, each_lane};
use crate::theme::Role;
use crate::ui::notes::Note;
use crate::ui::text::counted;
use crate::ui::{Canvas, text};

const WORDS: usize = 8;
const WORD_BYTES: u64 = SECTOR_BYTES / WORDS as u64;
const BAR: u32 = 8;

/// Four bytes of a sector.
#[derive(Clone, Copy, Default)]
struct Word {
    lanes: Lanes,
    /// A bit for each byte that is used.
    bytes: u8,
}

/// By address.
type Sectors = BTreeMap<u64, [Word; WORDS]>;

fn sector_of(address: u64) -> u64 {
    address - address % SECTOR_BYTES
}

fn sectors(access: &Access) -> Sectors {
    let mut sectors = Sectors::new();
    for lane in each_lane(access.lanes) {
        for byte in (0..access.size).map(|it| access.addresses[lane].wrapping_add(it.into())) {
            let word = &mut sectors.entry(sector_of(byte)).or_default()
                [(byte % SECTOR_BYTES / WORD_BYTES) as usize];
            word.lanes |= 1 << lane;
            word.bytes |= 1 << (byte % WORD_BYTES);
        }
    }
    sectors
}

/// How a sector is drawn.
#[derive(Clone, Copy)]
struct Layout {
    /// The room for the name of its first element.
    name: u16,
    /// The cells that each word takes. From 3 up, it shows its lane's number.
    pitch: u16,
    is_framed: bool,
}

impl Layout {
    fn width(self) -> u16 {
        3 + self.name + self.pitch * WORDS as u16 + if self.pitch > 1 { 2 } else { 0 }
    }

    fn height(self) -> u16 {
        if self.is_framed { 3 } else { 1 }
    }

    fn across(self, area: Rect) -> u16 {
        (area.width
            + if self.pitch > 1 && !self.is_framed {
                4
            } else {
                1
            })
            / self.width()
    }

    fn capacity(self, area: Rect) -> usize {
        usize::from(self.across(area)) * usize::from(area.height / self.height())
    }
}

impl<'a> Picture<'a> {
    pub fn coalescing(self) -> Sheet<'a> {
        let headed = match self.request(Memory::Global) {
            Ok(headed) => headed,
            Err(sheet) => return sheet,
        };
        let (request, sectors) = (headed.0, sectors(headed.0.access));
        let number = |address| sectors.range(..sector_of(address)).count();
        let groups = request.access.addresses.map(number);
        let view = RequestView {
            memory: Memory::Global,
            groups,
            verdict: verdict(request.access),
            own_place: format!("in sector {}", letter(groups[self.subject.lane()])),
            key: "A cell is 4 bytes; · is moved but not used.",
            drawing: Box::new(move |area, canvas| {
                self.draw_sectors(&request, &sectors, area, canvas)
            }),
        };
        self.request_sheet(headed, view)
    }

    fn draw_sectors(
        self,
        request: &LoggedAccess,
        sectors: &Sectors,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let name = |address: u64| words::element(self.launch, request.access.place, address);
        let names = sectors
            .keys()
            .map(|it| text::width(&name(*it)) as u16 + 1)
            .max()
            .unwrap_or(0);
        let layouts = [
            (0, 4, true),
            (0, 3, true),
            (names, 3, false),
            (0, 3, false),
            (names, 1, false),
            (0, 1, false),
        ];
        let layouts = layouts.map(|(name, pitch, is_framed)| Layout {
            name,
            pitch,
            is_framed,
        });
        let mut wanted = layouts
            .into_iter()
            .skip((!self.audience.large_cells).into());
        let layout = wanted
            .find(|it| it.capacity(area) >= sectors.len())
            .unwrap_or(layouts[5]);
        let (across, room) = (layout.across(area).max(1), layout.capacity(area).max(1));
        // The last place says how many did not fit.
        let shown = if room < sectors.len() {
            room - 1
        } else {
            sectors.len()
        };
        let place = |index: usize| {
            let (index, down) = (
                index as u16,
                (sectors.len().min(room) as u16).div_ceil(across),
            );
            let (column, row) = match layout.is_framed {
                true => (index % across, index / across),
                false => (index / down, index % down),
            };
            Rect::new(
                area.x + column * layout.width(),
                area.y + row * layout.height(),
                layout.width() - 1,
                layout.height(),
            )
        };
        for (index, (&address, words)) in sectors.iter().enumerate().take(shown) {
            let (cell, style) = (place(index), canvas.theme.series(index as u64));
            let x = match layout.is_framed {
                true => draw_frame(cell, canvas),
                false => cell.x,
            };
            let x = canvas.text(x, cell.y, &format!("{} ", letter(index)), style.bold());
            if layout.is_framed || layout.name > 0 {
                canvas.text(
                    x,
                    cell.y,
                    &format!("{} ", name(address)),
                    canvas.style(Role::Muted),
                );
            }
            for (number, word) in (0..).zip(words) {
                let x = cell.x + 2 + layout.name + number * layout.pitch;
                let at = Rect::new(x, cell.y + cell.height / 2, layout.pitch, 1);
                self.draw_word(request, *word, index, at, canvas);
            }
        }
        if shown < sectors.len() {
            let (at, more) = (place(shown), format!("+{} more", sectors.len() - shown));
            canvas.text(at.x, at.y, &more, canvas.style(Role::Warning));
        }
        (sectors.len().min(room) as u16).div_ceil(across) * layout.height()
    }

    fn draw_word(
        self,
        request: &LoggedAccess,
        word: Word,
        sector: usize,
        cell: Rect,
        canvas: &mut Canvas,
    ) {
        let text = match (word.lanes.count_ones(), cell.width) {
            (0, _) => "·".to_owned(),
            (_, 1) if self.is_own(word.lanes) => "▣".to_owned(),
            (_, 1) if word.bytes != 0b1111 => "▪".to_owned(),
            (_, 1) => "■".to_owned(),
            (1, _) => word.lanes.trailing_zeros().to_string(),
            (lanes, _) => format!("×{lanes}"),
        };
        let style = match word.lanes {
            0 => canvas.style(Role::Muted),
            _ => self.group_style(word.lanes, sector, canvas),
        };
        let width = usize::from(cell.width.max(2) - 1).max(text::width(&text));
        canvas.text(cell.x, cell.y, &format!("{text:>width$}"), style);
        self.pick_lane(request, word.lanes, cell, canvas);
    }
}

/// Gives the column where a caption starts.
fn draw_frame(cell: Rect, canvas: &mut Canvas) -> u16 {
    let (border, inner) = (canvas.style(Role::Border), usize::from(cell.width) - 2);
    for (row, [left, fill, right]) in (0..).zip([["╭", "─", "╮"], ["│", " ", "│"], ["╰", "─", "╯"]])
    {
        canvas.text(
            cell.x,
            cell.y + row,
            &format!("{left}{}{right}", fill.repeat(inner)),
            border,
        );
    }
    canvas.text(cell.x + 1, cell.y, " ", border)
}

fn verdict(access: &Access) -> Vec<Note> {
    let cost = Memory::Global.cost(access);
    let (sectors, ideal) = (cost.worst, cost.worst_ideal);
    let (used, moved) = (cost.bytes as u32, sectors * SECTOR_BYTES as u32);
    let taken = counted(sectors.into(), "sector");
    let (verdict, role) = match sectors > ideal {
        true => (format!("▲ {taken}, where {ideal} would do"), Role::Warning),
        false => (format!("✓ Coalesced: {taken} of 32 bytes"), Role::Success),
    };
    let full = (used * BAR).div_ceil(moved).min(BAR) as usize;
    let bar = format!("{}{} ", "█".repeat(full), "░".repeat(BAR as usize - full));
    let share = Note::new(
        88,
        [
            (bar, role),
            (format!("{used} of {moved} bytes used"), Role::Text),
        ],
    );
    let lines = counted(cost.cache_lines.into(), "cache line");
    let lines = note(82, format!("In {lines} of {LINE_BYTES} bytes"), Role::Text);
    vec![note(90, verdict, role), share, lines]
}
