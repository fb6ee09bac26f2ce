//! Drawing for someone else's screen: cells record which style was meant, and not its colours.

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier, Style};
use serde::{Deserialize, Serialize};
use strum::EnumCount;

use super::{Role, SERIES, Theme};

/// One colour of a theme. The number counts through the roles, then the series, then the tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Swatch {
    ForegroundOf(u8),
    BackgroundOf(u8),
    /// A picture's own colour, which no theme changes.
    Exact([u8; 3]),
}

/// A colour that reaches a viewer as it is. Those with no red stand for swatches.
pub fn exact_colour([red, green, blue]: [u8; 3]) -> Color {
    Color::Rgb(red.max(1), green, blue)
}

/// A cell's style, in terms that any theme can fill in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    foreground: Option<Swatch>,
    background: Option<Swatch>,
    attributes: u16,
}

impl Swatch {
    fn colour(self) -> Color {
        match self {
            Self::ForegroundOf(number) => Color::Rgb(0, 0, number),
            Self::BackgroundOf(number) => Color::Rgb(0, 1, number),
            Self::Exact(colour) => exact_colour(colour),
        }
    }

    fn of(colour: Color) -> Option<Self> {
        match colour {
            Color::Rgb(0, 0, number) => Some(Self::ForegroundOf(number)),
            Color::Rgb(0, 1, number) => Some(Self::BackgroundOf(number)),
            Color::Rgb(red, green, blue) => Some(Self::Exact([red, green, blue])),
            _ => None,
        }
    }
}

impl Look {
    /// The look of a cell that was drawn with [`Theme::portable`].
    pub fn of(cell: &Cell) -> Self {
        Self {
            foreground: Swatch::of(cell.fg),
            background: Swatch::of(cell.bg),
            attributes: cell.modifier.bits(),
        }
    }
}

impl Theme {
    pub fn portable() -> Self {
        let foreground =
            |number: usize| Style::new().fg(Swatch::ForegroundOf(number as u8).colour());
        let role = |role: Role| {
            let background = Swatch::BackgroundOf(role as u8).colour();
            match role {
                Role::CurrentLine | Role::Selection | Role::Panel => Style::new().bg(background),
                Role::Text | Role::Match | Role::FocusedTab => {
                    foreground(role as usize).bg(background)
                }
                _ => foreground(role as usize),
            }
        };
        let series =
            std::array::from_fn(|index| Swatch::ForegroundOf((Role::COUNT + index) as u8).colour());
        Self::new(
            role,
            |kind| foreground(Role::COUNT + SERIES + kind as usize),
            series,
        )
    }

    pub fn resolve(&self, look: Look) -> Style {
        let [(fg, first), (bg, second)] =
            [look.foreground, look.background].map(|swatch| match swatch {
                Some(Swatch::ForegroundOf(number)) => {
                    (self.numbered(number).fg, self.numbered(number).add_modifier)
                }
                Some(Swatch::BackgroundOf(number)) => {
                    (self.numbered(number).bg, self.numbered(number).add_modifier)
                }
                Some(exact @ Swatch::Exact(_)) => (Some(exact.colour()), Modifier::empty()),
                None => (None, Modifier::empty()),
            });
        Style {
            fg,
            bg,
            add_modifier: first | second | Modifier::from_bits_truncate(look.attributes),
            ..Style::new()
        }
    }

    fn numbered(&self, number: u8) -> Style {
        let series = self.series.map(|colour| Style::new().fg(colour));
        self.roles
            .iter()
            .chain(&series)
            .chain(&self.tokens)
            .nth(number.into())
            .copied()
            .unwrap_or_default()
    }
}
