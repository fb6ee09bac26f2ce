//! The README's picture: a screen that `tests/gpu/main_job.py` recorded on a real GPU.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use warpdeck::ui::svg;

use crate::support::generated;

const SCREEN: Rect = Rect::new(0, 0, 120, 40);

/// A theme uses only the cube and the greys of the 256, which are the same on every terminal.
fn colour(colour: vt100::Color) -> Color {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let [red, green, blue] = match colour {
        vt100::Color::Idx(index @ 232..) => [8 + 10 * (index - 232); 3],
        vt100::Color::Idx(index @ 16..) => {
            [36, 6, 1].map(|step| LEVELS[usize::from((index - 16) / step % 6)])
        }
        _ => return Color::Reset,
    };
    Color::Rgb(red, green, blue)
}

#[test]
fn the_picture_is_the_recorded_screen() {
    let recorded = include_str!("../data/screens/running.ansi");
    let mut terminal = vt100::Parser::new(SCREEN.height, SCREEN.width, 0);
    terminal.process(
        recorded
            .trim_end_matches('\n')
            .replace('\n', "\r\n")
            .as_bytes(),
    );
    let mut cells = Buffer::empty(SCREEN);
    for at in SCREEN.positions() {
        let (shown, cell) = (terminal.screen().cell(at.y, at.x).unwrap(), &mut cells[at]);
        if shown.has_contents() {
            cell.set_symbol(shown.contents());
        }
        (cell.fg, cell.bg) = (colour(shown.fgcolor()), colour(shown.bgcolor()));
        cell.modifier.set(Modifier::BOLD, shown.bold());
        cell.modifier.set(Modifier::REVERSED, shown.inverse());
    }
    generated::check("docs/pictures/ide.svg", &svg::picture(&cells));
}
