//! Reads a `.tmTheme`. One that knows nothing of warpdeck still styles the whole screen.

use std::io::Cursor;

use ratatui::style::{Color, Modifier, Style};
use syntect::LoadingError;
use syntect::highlighting::{self as textmate, FontStyle, Highlighter, ThemeSet};
use syntect::parsing::Scope;

use super::{Role, Theme};
use crate::text::TokenKind;

/// The kinds of code whose colours a picture borrows when the theme names none of its own.
const SERIES_FALLBACK: [TokenKind; super::SERIES] = [
    TokenKind::Function,
    TokenKind::Number,
    TokenKind::String,
    TokenKind::Keyword,
    TokenKind::Type,
    TokenKind::Builtin,
    TokenKind::Qualifier,
    TokenKind::Plain,
];

pub(super) fn parse(bytes: &[u8]) -> Result<Theme, LoadingError> {
    let file = ThemeSet::load_from_reader(&mut Cursor::new(bytes))?;
    let source = Source {
        settings: &file.settings,
        scopes: Highlighter::new(&file),
    };
    let series = std::array::from_fn(|index| {
        let own = source.scope(&format!("warpdeck.series.{}", index + 1)).fg;
        own.or(source.token(SERIES_FALLBACK[index]).fg)
            .unwrap_or(source.ink(u8::MAX))
    });
    Ok(Theme::new(
        |role| source.role(role),
        |kind| source.token(kind),
        series,
    ))
}

struct Source<'a> {
    settings: &'a textmate::ThemeSettings,
    scopes: Highlighter<'a>,
}

impl Source<'_> {
    fn token(&self, kind: TokenKind) -> Style {
        self.scope(match kind {
            TokenKind::Plain => return Style::new(),
            TokenKind::Comment => "comment.line",
            TokenKind::Keyword => "keyword.control",
            TokenKind::Type => "storage.type",
            TokenKind::Qualifier => "storage.modifier.cuda",
            TokenKind::Builtin => "variable.language.cuda",
            TokenKind::RuntimeCall => "support.function.cuda",
            TokenKind::Function => "entity.name.function",
            TokenKind::Number => "constant.numeric",
            TokenKind::String => "string.quoted",
            TokenKind::Preprocessor => "keyword.control.import",
            TokenKind::Operator => "keyword.operator",
            TokenKind::Launch => "keyword.operator.launch.cuda",
        })
    }

    fn role(&self, role: Role) -> Style {
        let own = self.scope(&format!("warpdeck.{}", <&str>::from(role)));
        self.derived(role).patch(own)
    }

    fn derived(&self, role: Role) -> Style {
        let set = |colour: Option<textmate::Color>, strength| {
            colour.map_or(self.ink(strength), |colour| self.over_paper(colour))
        };
        let plain = Style::new();
        match role {
            Role::Text => plain.fg(self.ink(255)).bg(self.ink(0)),
            Role::Muted => plain.fg(self.ink(160)),
            Role::Dimmed => plain.fg(self.ink(128)),
            Role::Strong => plain.bold(),
            Role::Accent | Role::Info => self.token(TokenKind::Function),
            Role::Key => self.token(TokenKind::Function).bold(),
            Role::Error => plain.red(),
            Role::Warning => plain.yellow(),
            Role::Success => plain.green(),
            Role::Border => plain.fg(self.ink(70)),
            Role::LineNumber => plain.fg(set(self.settings.gutter_foreground, 110)),
            Role::CurrentLine => plain.bg(set(self.settings.line_highlight, 14)),
            Role::Selection => plain.bg(set(self.settings.selection, 64)),
            Role::Match => plain.black().on_yellow(),
            Role::MatchingBracket => plain.bold().underlined(),
            Role::Panel => plain.bg(self.ink(24)),
            Role::FocusedTab => plain.bold().reversed(),
        }
    }

    fn scope(&self, name: &str) -> Style {
        let Ok(scope) = Scope::new(name) else {
            return Style::new();
        };
        let found = self.scopes.style_mod_for_stack(&[scope]);
        let font = found.font_style.unwrap_or_default();
        let fonts = [
            (FontStyle::BOLD, Modifier::BOLD),
            (FontStyle::ITALIC, Modifier::ITALIC),
            (FontStyle::UNDERLINE, Modifier::UNDERLINED),
        ];
        Style {
            fg: found.foreground.map(|colour| self.over_paper(colour)),
            bg: found.background.map(|colour| self.over_paper(colour)),
            add_modifier: fonts
                .into_iter()
                .filter(|(bit, _)| font.contains(*bit))
                .map(|(_, ours)| ours)
                .collect(),
            ..Style::new()
        }
    }

    /// The foreground at `strength` out of 255, over the background.
    fn ink(&self, strength: u8) -> Color {
        self.over_paper(textmate::Color {
            a: strength,
            ..self.scopes.get_default().foreground
        })
    }

    /// Terminals have no transparency, so a colour is mixed with the background here.
    fn over_paper(&self, colour: textmate::Color) -> Color {
        let paper = self.scopes.get_default().background;
        let alpha = u32::from(colour.a);
        let mix = |over: u8, under: u8| {
            ((u32::from(over) * alpha + u32::from(under) * (255 - alpha)) / 255) as u8
        };
        Color::Rgb(
            mix(colour.r, paper.r),
            mix(colour.g, paper.g),
            mix(colour.b, paper.b),
        )
    }
}
