//! The colours and attributes that a program sets.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colour {
    Palette(u8),
    Rgb([u8; 3]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pen {
    pub foreground: Option<Colour>,
    pub background: Option<Colour>,
    pub bold: bool,
    pub underlined: bool,
    pub reversed: bool,
}

impl Pen {
    pub(super) fn apply(&mut self, parameters: &vte::Params) {
        let mut groups = parameters.iter();
        while let Some([code, inside @ ..]) = groups.next() {
            // A colour's numbers follow either colons, in this group, or semicolons, in the next ones.
            let mut extended = || match *inside {
                [] => colour(groups.by_ref().map(|group| group[0])),
                [2, _colour_space, r, g, b] => colour([2, r, g, b].into_iter()),
                _ => colour(inside.iter().copied()),
            };
            let palette =
                |first: u16, offset: u16| Some(Colour::Palette((code - first + offset) as u8));
            match code {
                0 => *self = Self::default(),
                1 | 22 => self.bold = *code == 1,
                4 | 24 => self.underlined = *code == 4,
                7 | 27 => self.reversed = *code == 7,
                30..=37 => self.foreground = palette(30, 0),
                90..=97 => self.foreground = palette(90, 8),
                40..=47 => self.background = palette(40, 0),
                100..=107 => self.background = palette(100, 8),
                38 => self.foreground = extended(),
                48 => self.background = extended(),
                58 => _ = extended(),
                39 => self.foreground = None,
                49 => self.background = None,
                _ => {}
            }
        }
    }
}

fn colour(numbers: impl Iterator<Item = u16>) -> Option<Colour> {
    let mut numbers = numbers.map(|number| number.min(255) as u8);
    match numbers.next()? {
        5 => Some(Colour::Palette(numbers.next()?)),
        2 => Some(Colour::Rgb([
            numbers.next()?,
            numbers.next()?,
            numbers.next()?,
        ])),
        _ => None,
    }
}
