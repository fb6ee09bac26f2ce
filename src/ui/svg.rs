//! Cells as an SVG picture, for slides and the docs.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use crate::words::{with_line_feeds, without_controls};

const CELL_WIDTH: usize = 9;
const CELL_HEIGHT: usize = 18;
const BASELINE: usize = 14;
const MARGIN: usize = 10;
const FONT: &str = "font-family=\"'DejaVu Sans Mono',Menlo,Consolas,monospace\" font-size=\"15\"";
/// For a theme that leaves these to the terminal.
const INK: &str = "#d4d4d4";
const PAPER: &str = "#141414";

/// Everything about a cell but its symbol.
#[derive(PartialEq)]
struct Look {
    ink: String,
    paper: String,
    modifier: Modifier,
}

impl Look {
    fn of(cell: &Cell) -> Self {
        let (mut ink, mut paper) = (colour(cell.fg, INK), colour(cell.bg, PAPER));
        if cell.modifier.contains(Modifier::REVERSED) {
            std::mem::swap(&mut ink, &mut paper);
        }
        let modifier = cell.modifier;
        Self {
            ink,
            paper,
            modifier,
        }
    }

    fn attributes(&self) -> String {
        let styles = [
            (Modifier::BOLD, " font-weight=\"bold\""),
            (Modifier::ITALIC, " font-style=\"italic\""),
            (Modifier::UNDERLINED, " text-decoration=\"underline\""),
        ];
        let set = styles
            .iter()
            .filter(|(flag, _)| self.modifier.contains(*flag));
        set.fold(format!("fill=\"{}\"", self.ink), |all, (_, one)| all + one)
    }
}

fn colour(colour: Color, default: &str) -> String {
    match colour {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        Color::Reset | Color::Indexed(_) => default.to_owned(),
        Color::DarkGray => "gray".to_owned(),
        Color::Blue | Color::LightBlue => "dodgerblue".to_owned(),
        named => named.to_string().to_lowercase().replace("light", ""),
    }
}

/// Every glyph is given its place, so that columns line up in whatever font the viewer has.
pub fn picture(cells: &Buffer) -> String {
    let (columns, rows) = (
        usize::from(cells.area.width),
        usize::from(cells.area.height),
    );
    let (width, height) = (
        columns * CELL_WIDTH + 2 * MARGIN,
        rows * CELL_HEIGHT + 2 * MARGIN,
    );
    let paper = cells
        .content
        .first()
        .map_or(PAPER.to_owned(), |it| colour(it.bg, PAPER));
    let (mut backgrounds, mut texts) = (String::new(), String::new());
    for (number, row) in cells.content.chunks(columns.max(1)).enumerate() {
        let (mut x, y) = (MARGIN, MARGIN + number * CELL_HEIGHT);
        for run in row.chunk_by(|a, b| a.style() == b.style()) {
            let (look, width) = (Look::of(&run[0]), run.len() * CELL_WIDTH);
            if look.paper != paper {
                let size = format!("width=\"{width}\" height=\"{CELL_HEIGHT}\"");
                writeln!(
                    backgrounds,
                    "<rect x=\"{x}\" y=\"{y}\" {size} fill=\"{}\"/>",
                    look.paper
                )
                .ok();
            }
            write_run(run, &look, (x, y + BASELINE), &mut texts);
            x += width;
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" {FONT}>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"6\" fill=\"{paper}\"/>\n\
         {backgrounds}{texts}</svg>\n"
    )
}

/// Text for between tags, in SVG or HTML.
pub(super) fn escaped(text: &str) -> String {
    without_controls(&with_line_feeds(text))
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn write_run(run: &[Cell], look: &Look, (left, y): (usize, usize), out: &mut String) {
    let placed = (left..)
        .step_by(CELL_WIDTH)
        .zip(run.iter().map(Cell::symbol));
    let placed: Vec<_> = placed.filter(|(_, symbol)| *symbol != " ").collect();
    // A list of places counts UTF-16 units, so only a symbol of one unit may stand before another.
    for part in placed.split_inclusive(|(_, symbol)| symbol.encode_utf16().count() > 1) {
        let places: Vec<_> = part.iter().map(|(x, _)| x.to_string()).collect();
        let symbols: String = part.iter().map(|(_, symbol)| *symbol).collect();
        let escaped = escaped(&symbols);
        let (places, attributes) = (places.join(" "), look.attributes());
        writeln!(
            out,
            "<text x=\"{places}\" y=\"{y}\" {attributes}>{escaped}</text>"
        )
        .ok();
    }
}
