//! Marks and notes on lines, which follow their text as it is edited.

use std::collections::BTreeMap;

use super::Position;

/// The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AnnotationKind {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub line: usize,
    /// The character that it points at, if it is about less than the whole line.
    pub column: Option<usize>,
    pub kind: AnnotationKind,
    pub message: String,
}

impl Annotation {
    pub(super) fn follow(&mut self, map: impl Fn(Position) -> Position) {
        let now = map(Position::new(self.line, self.column.unwrap_or(0)));
        self.line = now.line;
        self.column = self.column.and(Some(now.column));
    }
}

/// Names a set of annotations, so that its owner can replace it and leave the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layer(pub &'static str);

pub(super) type Layers = BTreeMap<Layer, Vec<Annotation>>;
