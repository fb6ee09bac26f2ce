//! Turns frames into as few bytes as will update a terminal, using only what survives Mosh and tmux.

mod ascii;
mod pen;
mod scroll;
mod writer;

use base64::Engine;
use ratatui::buffer::Buffer;

use super::terminal::Terminal;
use crate::settings::Glyphs;
use crate::ui::Frame;
use scroll::row;
use writer::{TerminalState, Writer};

/// Mosh cuts a longer copy short, and half a text is worse than none.
pub const LONGEST_COPY: usize = 16_376 / 4 * 3;

/// Asks whether the terminal has side margins. macOS Terminal prints a letter of this, so a whole
/// frame must follow. The second question ends the reply for clients that do not know the first.
const ASK_FOR_MARGINS: &str = "\x1b[H\x1b[?69$p\x1b[c";

/// What one terminal is showing.
#[derive(Default)]
pub struct Screen {
    shown: Option<(Terminal, Buffer)>,
    known: TerminalState,
}

impl Screen {
    /// The bytes that change the terminal to `frame`. There are none if it shows that already.
    pub fn update(&mut self, frame: &Frame, terminal: Terminal) -> String {
        let new = &frame.cells;
        let Some(old) = self.shown_like(frame, terminal) else {
            return self.start_afresh(frame, terminal);
        };
        let changed: Vec<u16> = (0..new.area.height)
            .filter(|&y| row(old, y) != row(new, y))
            .collect();
        let start = || Writer::new(terminal, self.known, frame.cursor);
        let mut plain = start();
        for &y in &changed {
            plain.paint_row(y, row(new, y), Some(row(old, y)));
        }
        let scrolled = scroll::find(old, new, plain.len()).map(|whole| {
            let part = terminal.has_side_margins.then(|| whole.narrowed(old, new));
            let scroll = part.flatten().unwrap_or(whole);
            let (mut writer, moved) = (start(), scroll.applied_to(old));
            writer.scroll(&scroll, new.area.width);
            writer.paint(new, |y| Some(row(&moved, y)));
            writer
        });
        let shortest = scrolled.filter(|scrolled| scrolled.len() < plain.len());
        self.finish(shortest.unwrap_or(plain), new, &changed)
    }

    /// As `update`, but leaves all other rows as they are.
    pub fn update_rows(&mut self, frame: &Frame, rows: &[u16], terminal: Terminal) -> String {
        let Some(old) = self.shown_like(frame, terminal) else {
            return self.start_afresh(frame, terminal);
        };
        let mut writer = Writer::new(terminal, self.known, frame.cursor);
        for &y in rows {
            writer.paint_row(y, row(&frame.cells, y), Some(row(old, y)));
        }
        self.finish(writer, &frame.cells, rows)
    }

    fn shown_like(&self, frame: &Frame, terminal: Terminal) -> Option<&Buffer> {
        let (was, old) = self.shown.as_ref()?;
        let was = Terminal {
            has_side_margins: terminal.has_side_margins,
            ..*was
        };
        (was == terminal && old.area == frame.cells.area).then_some(old)
    }

    fn start_afresh(&mut self, frame: &Frame, terminal: Terminal) -> String {
        let mut writer = Writer::new(terminal, TerminalState::default(), frame.cursor);
        if !terminal.has_side_margins {
            writer.raw(ASK_FOR_MARGINS);
        }
        writer.raw(match terminal.mouse {
            true => "\x1b[?1002h\x1b[?1006h",
            false => "\x1b[?1002l",
        });
        writer.paint(&frame.cells, |_| None);
        self.shown = Some((terminal, frame.cells.clone()));
        self.finish(writer, &frame.cells, &[])
    }

    fn finish(&mut self, mut writer: Writer, new: &Buffer, painted: &[u16]) -> String {
        if let Some((_, shown)) = &mut self.shown {
            for &y in painted {
                let (start, cells) = (shown.index_of(0, y), row(new, y));
                shown.content[start..][..cells.len()].clone_from_slice(cells);
            }
        }
        writer.place_cursor();
        let (bytes, known) = writer.finish();
        self.known = known;
        bytes
    }
}

/// The sequence that puts `text` on the clipboard of the user's own machine.
pub fn copy(text: &str) -> String {
    format!(
        "\x1b]52;c;{}\x07",
        base64::engine::general_purpose::STANDARD.encode(text)
    )
}

/// Cells as lines of text, for a subcommand that prints what a pane draws.
pub fn printed(cells: &Buffer, terminal: Terminal) -> String {
    let mut out = String::new();
    for y in 0..cells.area.height {
        let row = row(cells, y);
        let used = row
            .iter()
            .rposition(|cell| cell.symbol() != " ")
            .map_or(0, |last| last + 1);
        let paper = row.last().map(|cell| cell.bg);
        let mut current = pen::Pen::default();
        for (_, cell, width) in writer::glyphs(&row[..used]) {
            let mut wanted = pen::Pen::of(cell, terminal.colours);
            if Some(cell.bg) == paper {
                wanted = wanted.without_background();
            }
            if terminal.colours != crate::theme::ColourDepth::None {
                wanted.write_change(Some(current), &mut out);
                current = wanted;
            }
            push_symbol(&mut out, cell.symbol(), width, terminal.glyphs);
        }
        pen::Pen::default().write_change(Some(current), &mut out);
        out.push('\n');
    }
    out
}

/// The last gate before the terminal: whatever a view put in a cell, no control character passes.
fn push_symbol(out: &mut String, symbol: &str, width: usize, glyphs: Glyphs) {
    let unsafe_to_print = symbol.is_empty() || symbol.contains(char::is_control);
    if unsafe_to_print || glyphs == Glyphs::Ascii && !symbol.is_ascii() {
        out.extend(std::iter::repeat_n(ascii::stand_in(symbol), width));
    } else {
        out.push_str(symbol);
    }
}
