//! The panes, and where each one lives.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

/// A region of the screen. It shows one of its panes, and the others as tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dock {
    Left,
    Main,
    Bottom,
    Side,
    /// Under the side dock.
    Corner,
    /// Over all the others, while its pane has the focus.
    Whole,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::EnumIter,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Pane {
    Editor,
    Files,
    Problems,
    Output,
    Search,
    Grid,
    Trace,
    Debug,
    Assembly,
    Fragments,
    Gpus,
    Class,
    Launches,
    Profile,
    Sweep,
    Compare,
    Doctor,
    Learn,
    Shell,
}

/// Whether a pane has a tab from the start, or only once it has been asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Always,
    OnDemand,
}

impl Pane {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    fn row(self) -> (&'static str, Dock, Presence) {
        match self {
            Self::Editor => ("Editor", Dock::Main, Presence::Always),
            Self::Problems => ("Problems", Dock::Bottom, Presence::Always),
            Self::Output => ("Output", Dock::Bottom, Presence::Always),
            Self::Files => ("Files", Dock::Left, Presence::OnDemand),
            Self::Search => ("Search", Dock::Bottom, Presence::OnDemand),
            Self::Grid => ("Grid", Dock::Side, Presence::Always),
            Self::Launches => ("Launches", Dock::Bottom, Presence::OnDemand),
            Self::Profile => ("Profile", Dock::Bottom, Presence::OnDemand),
            Self::Compare => ("Compare", Dock::Bottom, Presence::OnDemand),
            Self::Sweep => ("Sweep", Dock::Bottom, Presence::OnDemand),
            Self::Shell => ("Shell", Dock::Bottom, Presence::OnDemand),
            Self::Doctor => ("Doctor", Dock::Whole, Presence::OnDemand),
            Self::Trace => ("Trace", Dock::Side, Presence::OnDemand),
            Self::Debug => ("Debug", Dock::Side, Presence::OnDemand),
            Self::Assembly => ("Assembly", Dock::Side, Presence::OnDemand),
            Self::Fragments => ("Fragments", Dock::Side, Presence::OnDemand),
            Self::Learn => ("Learn", Dock::Side, Presence::OnDemand),
            Self::Gpus => ("GPUs", Dock::Corner, Presence::Always),
            Self::Class => ("Class", Dock::Whole, Presence::OnDemand),
        }
    }

    pub fn title(self) -> &'static str {
        self.row().0
    }

    /// Its dock on a wide screen.
    pub fn home(self) -> Dock {
        self.row().1
    }

    pub fn presence(self) -> Presence {
        self.row().2
    }
}
