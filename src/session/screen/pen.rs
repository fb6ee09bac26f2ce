//! A cell's colours and attributes, reduced to what the terminal has, and the SGR that sets them.

use std::fmt::Write;

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

use crate::theme::ColourDepth;

/// Each attribute with the codes that turn it on and off. Mosh drops the others.
const ATTRIBUTES: [(Modifier, u8, u8); 4] = [
    (Modifier::BOLD, 1, 22),
    (Modifier::ITALIC, 3, 23),
    (Modifier::UNDERLINED, 4, 24),
    (Modifier::REVERSED, 7, 27),
];

const NAMED: [Color; 16] = [
    Color::Black,
    Color::Red,
    Color::Green,
    Color::Yellow,
    Color::Blue,
    Color::Magenta,
    Color::Cyan,
    Color::Gray,
    Color::DarkGray,
    Color::LightRed,
    Color::LightGreen,
    Color::LightYellow,
    Color::LightBlue,
    Color::LightMagenta,
    Color::LightCyan,
    Color::White,
];

const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Colour {
    #[default]
    Default,
    Palette(u8),
    Rgb([u8; 3]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pen {
    foreground: Colour,
    background: Colour,
    attributes: Modifier,
}

impl Pen {
    pub(super) fn of(cell: &Cell, depth: ColourDepth) -> Self {
        Self {
            foreground: Colour::of(cell.fg, depth),
            background: Colour::of(cell.bg, depth),
            attributes: cell.modifier,
        }
    }

    pub(super) fn without_background(self) -> Self {
        Self {
            background: Colour::Default,
            ..self
        }
    }

    pub(super) fn has_background(self) -> bool {
        self.background != Colour::Default
    }

    /// Whether a space written with this pen shows nothing but its background.
    pub(super) fn leaves_blank(self) -> bool {
        !self
            .attributes
            .intersects(Modifier::UNDERLINED | Modifier::REVERSED)
    }

    /// The pen closest to `current` that draws the same space as this one.
    pub(super) fn for_space(self, current: Option<Self>) -> Self {
        match current {
            Some(current) if self.leaves_blank() && current.leaves_blank() => Self {
                background: self.background,
                ..current
            },
            _ => self,
        }
    }

    pub(super) fn write_change(self, current: Option<Self>, out: &mut String) {
        let start = out.len();
        out.push_str(if current.is_none() {
            "\x1b[0;"
        } else {
            "\x1b["
        });
        let current = current.unwrap_or_default();
        for (attribute, on, off) in ATTRIBUTES {
            if self.attributes.contains(attribute) != current.attributes.contains(attribute) {
                let _ = write!(
                    out,
                    "{};",
                    if self.attributes.contains(attribute) {
                        on
                    } else {
                        off
                    }
                );
            }
        }
        for (wanted, had, base) in [
            (self.foreground, current.foreground, 30),
            (self.background, current.background, 40),
        ] {
            if wanted != had {
                wanted.write(base, out);
            }
        }
        match out.pop() {
            Some(';') => out.push('m'),
            _ => out.truncate(start),
        }
    }
}

impl Colour {
    fn of(colour: Color, depth: ColourDepth) -> Self {
        match (colour, depth) {
            (Color::Reset, _) | (_, ColourDepth::None) => Self::Default,
            (Color::Indexed(index @ 16..), ColourDepth::Sixteen) => {
                Self::Palette(nearest_of_sixteen(rgb_of(index)))
            }
            (Color::Indexed(index), _) => Self::Palette(index),
            (Color::Rgb(r, g, b), ColourDepth::Sixteen) => {
                Self::Palette(nearest_of_sixteen([r, g, b]))
            }
            (Color::Rgb(r, g, b), _) => match nearest_in_palette([r, g, b]) {
                index if depth == ColourDepth::Palette || rgb_of(index) == [r, g, b] => {
                    Self::Palette(index)
                }
                _ => Self::Rgb([r, g, b]),
            },
            (named, _) => {
                Self::Palette(NAMED.iter().position(|each| *each == named).unwrap_or(7) as u8)
            }
        }
    }

    /// `base` is 30 for a foreground and 40 for a background.
    fn write(self, base: u8, out: &mut String) {
        let _ = match self {
            Self::Default => write!(out, "{};", base + 9),
            Self::Palette(index @ ..8) => write!(out, "{};", base + index),
            Self::Palette(index @ ..16) => write!(out, "{};", base + 52 + index),
            Self::Palette(index) => write!(out, "{};5;{index};", base + 8),
            Self::Rgb([r, g, b]) => write!(out, "{};2;{r};{g};{b};", base + 8),
        };
    }
}

/// The colour of an entry past the first sixteen, which are the terminal's own.
fn rgb_of(index: u8) -> [u8; 3] {
    match index {
        232.. => [8 + 10 * (index - 232); 3],
        _ => [36, 6, 1].map(|step| CUBE_LEVELS[usize::from(index.saturating_sub(16) / step % 6)]),
    }
}

fn nearest_in_palette(rgb: [u8; 3]) -> u8 {
    let [r, g, b] = rgb.map(|value| {
        if value < 48 {
            0
        } else {
            (value.max(75) - 35) / 40
        }
    });
    let cube = 16 + 36 * r + 6 * g + b;
    let mean = rgb.iter().map(|value| u32::from(*value)).sum::<u32>() / 3;
    let grey = 232 + (mean.saturating_sub(3) / 10).min(23) as u8;
    let distance = |index| {
        rgb_of(index)
            .iter()
            .zip(rgb)
            .map(|(a, b)| u32::from(a.abs_diff(b)).pow(2))
            .sum::<u32>()
    };
    if distance(grey) < distance(cube) {
        grey
    } else {
        cube
    }
}

fn nearest_of_sixteen(rgb: [u8; 3]) -> u8 {
    let brightest = rgb.into_iter().max().unwrap_or(0);
    let [r, g, b] = rgb.map(|value| u8::from(value > 64 && value > brightest / 3 * 2));
    r + 2 * g + 4 * b + if brightest > 220 { 8 } else { 0 }
}
