//! What a terminal can show, judged mostly from the environment: Mosh and tmux answer no queries.

use crate::host::Environment;
use crate::settings::{Glyphs, UiSettings};
use crate::theme::ColourDepth;

const TRUECOLOR_TERMINALS: [&str; 6] =
    ["direct", "kitty", "alacritty", "foot", "wezterm", "ghostty"];

/// What erasing a cell leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Erase {
    CurrentBackground,
    /// As in GNU screen, so a coloured blank has to be written as a space.
    DefaultBackground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terminal {
    pub colours: ColourDepth,
    pub glyphs: Glyphs,
    pub erase: Erase,
    pub mouse: bool,
    /// It has said that it can scroll a part of its width.
    pub has_side_margins: bool,
}

impl Terminal {
    /// A text file.
    pub const PLAIN: Self = Self {
        colours: ColourDepth::None,
        glyphs: Glyphs::Unicode,
        erase: Erase::DefaultBackground,
        mouse: false,
        has_side_margins: false,
    };

    pub fn of(environment: &Environment) -> Self {
        let variable = |name| {
            environment
                .get(name)
                .and_then(|value| value.to_str())
                .filter(|value| !value.is_empty())
        };
        let term = variable("TERM").unwrap_or_default();
        let colours = if variable("NO_COLOR").is_some() || term.starts_with("vt") {
            ColourDepth::None
        } else if matches!(variable("COLORTERM"), Some("truecolor" | "24bit"))
            || TRUECOLOR_TERMINALS.iter().any(|name| term.contains(name))
        {
            ColourDepth::True
        } else if term.contains("256") || variable("TMUX").is_some() {
            ColourDepth::Palette
        } else {
            ColourDepth::Sixteen
        };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .find_map(variable)
            .unwrap_or_default();
        let unicode = locale
            .to_ascii_lowercase()
            .replace('-', "")
            .contains("utf8");
        let gnu_screen = term.starts_with("screen") && variable("TMUX").is_none();
        Self {
            colours,
            glyphs: if unicode {
                Glyphs::Unicode
            } else {
                Glyphs::Ascii
            },
            erase: if gnu_screen {
                Erase::DefaultBackground
            } else {
                Erase::CurrentBackground
            },
            mouse: true,
            has_side_margins: false,
        }
    }

    /// The same terminal, with the user's word taken over our guess.
    pub fn with(self, settings: &UiSettings) -> Self {
        Self {
            colours: settings.colours.unwrap_or(self.colours),
            glyphs: settings.glyphs.unwrap_or(self.glyphs),
            mouse: settings.mouse,
            ..self
        }
    }
}
