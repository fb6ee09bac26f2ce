//! Marks and notes on lines, which follow their text as it is edited.

use std::collections::BTreeMap;

use super::Position;

/// The most pressing comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum AnnotationKind {
    /// The line that a debugged thread runs next.
    Stopped,
    Breakpoint,
    Error,
    Warning,
    /// What variables hold. It has no sign in the gutter.
    Value,
    Note,
    /// These three compare with git, and have a column of their own after the line's number.
    Added,
    Changed,
    /// Lines were removed just below this one.
    Removed,
}

impl AnnotationKind {
    pub fn is_problem(self) -> bool {
        matches!(self, Self::Error | Self::Warning)
    }

    pub fn is_change(self) -> bool {
        matches!(self, Self::Added | Self::Changed | Self::Removed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub line: usize,
    /// The character that it points at, if it is about less than the whole line.
    pub column: Option<usize>,
    pub kind: AnnotationKind,
    /// Shown beside the code, unless it is empty.
    pub message: String,
}

impl Annotation {
    /// A sign in the gutter, with no message.
    pub fn mark(line: usize, kind: AnnotationKind) -> Self {
        Self {
            line,
            column: None,
            kind,
            message: String::new(),
        }
    }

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
