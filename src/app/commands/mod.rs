//! The command table. It gives the key map, the palette, the footer, the help and the docs.
//!
//! Each feature writes its own rows with [`commands!`]; [`table`] is all of them together.

mod key;
mod keyboard;
mod keymap;
pub mod menu;
mod sequence;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use key::Key;
pub use keyboard::Keyboard;
pub use keymap::{Continuation, Continuations, Keymap, Next};
pub use sequence::Stroke;

use crate::app::{Command, Pane};

/// Where a command's keys work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Global,
    /// Only while this pane has the focus. Such keys win over global ones.
    In(Pane),
}

/// Where a command is offered, besides the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// In the palette, and in the footer under this label. Higher ranks are kept when it is tight.
    Footer(&'static str, u8),
    Palette,
    /// Cursor moves and the like, which nobody would pick from a list.
    KeysOnly,
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// The key in the settings' `[keys]` section.
    pub name: &'static str,
    pub title: &'static str,
    pub scope: Scope,
    pub keys: &'static [&'static str],
    pub listing: Listing,
}

/// Declares a feature's `Command` enum and its rows of the table:
/// `Variant => "name", "Title", scope, ["key", ...], listing;`
macro_rules! commands {
    ($($variant:ident => $name:literal, $title:literal, $scope:expr, [$($key:literal),*], $listing:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Command { $($variant),* }

        #[allow(unused_imports, reason = "a feature need not use every scope and listing")]
        pub const COMMANDS: &[(Command, $crate::app::commands::Spec)] = {
            use $crate::app::commands::{Listing::*, Scope::*, Spec};
            &[$((
                Command::$variant,
                Spec { name: $name, title: $title, scope: $scope, keys: &[$($key),*], listing: $listing },
            )),*]
        };
    };
}
pub(crate) use commands;

pub fn table() -> &'static [(Command, Spec)] {
    static TABLE: LazyLock<Vec<(Command, Spec)>> = LazyLock::new(Command::rows);
    &TABLE
}

/// The command with this name in the settings.
pub fn named(name: &str) -> Option<Command> {
    let row = table().iter().find(|(_, spec)| spec.name == name);
    row.map(|(command, _)| *command)
}

impl Command {
    pub fn spec(self) -> &'static Spec {
        static SPECS: LazyLock<HashMap<Command, &Spec>> =
            LazyLock::new(|| table().iter().map(|(it, spec)| (*it, spec)).collect());
        SPECS[&self]
    }
}

impl Scope {
    /// The heading over this scope's keys in the help and the docs.
    pub fn heading(self) -> String {
        match self {
            Self::Global => "Everywhere".to_owned(),
            Self::In(pane) => format!("{} pane", pane.title()),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Global).chain(Pane::all().map(Self::In))
    }
}
