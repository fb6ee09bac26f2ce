//! Text: the rope, selections, undo, highlighting and saving.

mod diff;
mod document;
mod history;
mod lines;
mod position;
mod revisions;
mod settings;
mod token;

pub use document::{Document, Snapshot};
pub use history::{Edit, EditKind};
pub use lines::LineEnding;
pub use position::{Position, Selection};
pub use revisions::Revision;
pub use settings::EditorSettings;
pub use token::TokenKind;
