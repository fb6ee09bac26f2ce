//! Themes in the terminal's own colours, for terminals with 16 colours or none.

use ratatui::style::{Color, Style};

use super::{Role, SERIES, Theme};
use crate::text::TokenKind;

impl Theme {
    pub(super) fn sixteen_colours() -> Self {
        use Color::{Blue, Cyan, Green, LightBlue, LightMagenta, Magenta, Red, Yellow};
        let role = |role| match role {
            Role::Accent | Role::Key | Role::Info => without_colour(role).cyan(),
            Role::Error => without_colour(role).red(),
            Role::Warning => Style::new().yellow(),
            Role::Success => Style::new().green(),
            Role::Muted | Role::Dimmed | Role::Border | Role::LineNumber => {
                Style::new().dark_gray()
            }
            Role::Match => Style::new().black().on_yellow(),
            _ => without_colour(role),
        };
        let token = |kind| match kind {
            TokenKind::Comment => Style::new().dark_gray(),
            TokenKind::Keyword | TokenKind::Preprocessor => Style::new().magenta(),
            TokenKind::Type | TokenKind::RuntimeCall => Style::new().cyan(),
            TokenKind::Qualifier | TokenKind::Launch => Style::new().green().bold(),
            TokenKind::Builtin | TokenKind::Number => Style::new().yellow(),
            TokenKind::String => Style::new().green(),
            _ => Style::new(),
        };
        Self::new(
            role,
            token,
            [
                Cyan,
                Yellow,
                Magenta,
                Green,
                LightBlue,
                Red,
                Blue,
                LightMagenta,
            ],
        )
    }

    pub(super) fn monochrome() -> Self {
        let token = |kind| match kind {
            TokenKind::Keyword | TokenKind::Qualifier | TokenKind::Launch => Style::new().bold(),
            _ => Style::new(),
        };
        Self::new(without_colour, token, [Color::Reset; SERIES])
    }
}

fn without_colour(role: Role) -> Style {
    match role {
        Role::Text => Style::reset(),
        Role::Strong | Role::Accent | Role::Key | Role::Error => Style::new().bold(),
        Role::Selection | Role::FocusedTab => Style::new().reversed(),
        Role::Match | Role::MatchingBracket => Style::new().bold().underlined(),
        _ => Style::new(),
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self::monochrome()
    }
}
