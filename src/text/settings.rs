//! The `[editor]` section of the settings.

use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum KeyStyle {
    Standard,
    Vim,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EditorSettings {
    /// Columns between tab stops.
    pub tab_width: NonZeroU8,
    /// Spaces in one level of indentation, where the file does not show its own habit.
    pub indent_width: NonZeroU8,
    /// Indent with tabs, where the file does not show its own habit.
    pub indent_with_tabs: bool,
    pub line_numbers: bool,
    /// Offer completions after a pause in typing, as well as on request.
    pub auto_complete: bool,
    /// Break long lines into rows, in place of scrolling sideways.
    pub wrap: bool,
    /// Type the closing bracket or quote along with the opening one.
    pub auto_close: bool,
    pub keymap: KeyStyle,
    /// What `:set` would take, such as "ignorecase smartcase".
    pub vim_options: String,
}

impl Default for EditorSettings {
    fn default() -> Self {
        const FOUR: NonZeroU8 = NonZeroU8::new(4).unwrap();
        Self {
            tab_width: FOUR,
            indent_width: FOUR,
            indent_with_tabs: false,
            line_numbers: true,
            auto_complete: true,
            wrap: true,
            auto_close: true,
            keymap: KeyStyle::Standard,
            vim_options: String::new(),
        }
    }
}
