//! Themes: the styles of code and of everything around it.

mod basic;
mod catalogue;
mod portable;
mod textmate;

use ratatui::style::{Color, Style};
use strum::{EnumCount, IntoEnumIterator};

pub use catalogue::{DEFAULT, HIGH_CONTRAST, load, names};
pub use portable::{Look, exact_colour};

use crate::text::TokenKind;

/// How many colours a terminal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ColourDepth {
    #[serde(rename = "none")]
    None,
    #[serde(rename = "16")]
    Sixteen,
    #[serde(rename = "256")]
    Palette,
    #[serde(rename = "truecolor")]
    True,
}

/// What a piece of the screen means. A theme file styles it as the scope `warpdeck.ROLE`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    strum::EnumIter,
    strum::EnumCount,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    /// The foreground and background that everything else is drawn over.
    Text,
    Muted,
    /// Code outside the spotlight.
    Dimmed,
    Strong,
    Accent,
    /// A key to press.
    Key,
    Error,
    Warning,
    Info,
    Success,
    Border,
    LineNumber,
    CurrentLine,
    Selection,
    /// A search hit.
    Match,
    MatchingBracket,
    /// The background of the footer, dialogs and pop-ups.
    Panel,
    /// The tab of the pane that has the focus.
    FocusedTab,
}

/// How many colours a picture can tell apart.
pub const SERIES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Theme {
    roles: [Style; Role::COUNT],
    tokens: Vec<Style>,
    series: [Color; SERIES],
}

impl Theme {
    fn new(
        role: impl Fn(Role) -> Style,
        token: impl Fn(TokenKind) -> Style,
        series: [Color; SERIES],
    ) -> Self {
        let mut roles = [Style::new(); Role::COUNT];
        Role::iter().for_each(|each| roles[each as usize] = role(each));
        Self {
            roles,
            tokens: TokenKind::iter().map(token).collect(),
            series,
        }
    }

    /// Most styles set only a foreground or only a background, so that they can be layered.
    pub fn style(&self, role: Role) -> Style {
        self.roles[role as usize]
    }

    pub fn token(&self, kind: TokenKind) -> Style {
        self.tokens[kind as usize]
    }

    /// The colour of the `index`th block, warp or stream in a picture. Neighbours differ.
    pub fn series(&self, index: u64) -> Style {
        Style::new().fg(self.series[(index % SERIES as u64) as usize])
    }
}
