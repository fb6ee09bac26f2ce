//! Text: the rope, selections, undo, highlighting and saving.

mod annotations;
mod brackets;
mod columns;
mod completion;
mod diff;
mod document;
mod highlight;
mod history;
mod indent;
mod language;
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

pub use annotations::{Annotation, AnnotationKind, Layer};
pub use columns::{Glyph, Glyphs, Shape, Stop, printable};
pub use completion::Completion;
pub use document::{Document, Snapshot};
pub use highlight::{Grammar, Highlighter, Span};
pub use history::{Edit, EditKind};
pub use language::Language;
pub use line_edits::Direction;
pub use lines::LineEnding;
pub use motion::{Anchor, Motion};
pub use position::{Position, Selection};
pub use revisions::Revision;
pub use search::{Matches, PatternError, Query, SearchOptions};
pub use settings::EditorSettings;
pub use token::TokenKind;
pub use typing::Clip;
