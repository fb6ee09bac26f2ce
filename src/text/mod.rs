//! Text: the rope, selections, undo, highlighting and saving.

mod brackets;
mod columns;
mod completion;
mod diff;
mod document;
mod highlight;
mod history;
mod indent;
mod line_edits;
mod lines;
mod motion;
mod position;
mod revisions;
mod search;
mod settings;
pub mod storage;
mod token;
mod typing;

pub use columns::{Glyph, Glyphs, Shape, Stop, printable};
pub use completion::Completion;
pub use document::{Document, Snapshot};
pub use highlight::{Grammar, Highlighter, Span};
pub use history::{Edit, EditKind};
pub use line_edits::Direction;
pub use lines::LineEnding;
pub use motion::{Anchor, Motion};
pub use position::{Position, Selection};
pub use revisions::Revision;
pub use search::{Matches, PatternError, Query, SearchOptions};
pub use settings::EditorSettings;
pub use token::TokenKind;
pub use typing::Clip;
