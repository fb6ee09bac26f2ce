//! Cutting, copying and pasting.

use super::{Edit, EditKind, Editing};

/// Text that was cut or copied, with LF line endings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clip {
    Span(String),
    /// Taken with nothing selected. It is pasted above the cursor's line.
    Line(String),
    /// Taken from several selections: all of it a part to a line, and each part.
    Parts(String, Vec<String>),
}

impl Clip {
    /// Text that a terminal pasted. Terminals send a line break as CR.
    pub fn from_terminal(text: &str) -> Self {
        Self::Span(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub fn text(&self) -> &str {
        let (Self::Span(text) | Self::Line(text) | Self::Parts(text, _)) = self;
        text
    }

    /// A part for each of several cursors, if it has just so many.
    fn shared_among(&self, cursors: usize) -> Option<Vec<String>> {
        let parts = match self {
            _ if cursors == 1 => return None,
            Self::Parts(_, parts) => parts.clone(),
            Self::Line(text) => text.split_inclusive('\n').map(str::to_owned).collect(),
            Self::Span(text) => text.lines().map(str::to_owned).collect::<Vec<_>>(),
        };
        (parts.len() == cursors).then_some(parts)
    }
}

impl Editing<'_> {
    fn selects_nothing(&self) -> bool {
        self.selections().all().iter().all(|it| it.is_empty())
    }

    /// The selections, or else the cursors' lines.
    pub fn copy(&self) -> Clip {
        if self.selects_nothing() {
            let lines = self.selected_lines().into_iter().flatten();
            return Clip::Line(lines.map(|line| format!("{}\n", self.line(line))).collect());
        }
        let parts = self
            .selections()
            .all()
            .iter()
            .map(|it| self.text().slice(it.range()));
        let parts: Vec<_> = parts
            .map(|it| it.to_string().replace("\r\n", "\n"))
            .collect();
        match self.selections().are_many() {
            true => Clip::Parts(parts.join("\n"), parts),
            false => Clip::Span(parts.concat()),
        }
    }

    pub fn cut(&mut self) -> Clip {
        let clip = self.copy();
        match clip {
            Clip::Line(_) => self.delete_lines(),
            Clip::Span(_) | Clip::Parts(..) => self.insert(""),
        }
        clip
    }

    /// Pastes with no change but to the line endings, which become the file's.
    pub fn paste(&mut self, clip: &Clip) {
        let ending = self.line_ending().as_str();
        let parts = clip.shared_among(self.selections().all().len());
        let mut parts = parts.into_iter().flatten();
        let mut next = || {
            parts
                .next()
                .as_deref()
                .unwrap_or(clip.text())
                .replace('\n', ending)
        };
        if matches!(clip, Clip::Line(_)) && self.selects_nothing() {
            let lines = self.selected_lines().into_iter().flatten();
            let starts = lines.map(|line| self.text().line_to_char(line));
            self.apply(starts.map(|at| Edit::new(at..at, next())).collect());
        } else {
            self.replace_each(EditKind::Single, |_, it| {
                Edit::new(it.range(), next()).into()
            });
        }
    }
}
