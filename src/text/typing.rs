//! Edits at the cursor: typing, deleting, cutting and pasting.

use super::indent::Indent;
use super::motion::is_word;
use super::{Document, Edit, EditKind, EditorSettings, Motion, Selection, brackets, lines};

/// Text that was cut or copied, with LF line endings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clip {
    Span(String),
    /// Taken with nothing selected. It is pasted above the cursor's line.
    Line(String),
}

impl Clip {
    /// Text that a terminal pasted. Terminals send a line break as CR.
    pub fn from_terminal(text: &str) -> Self {
        Self::Span(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub fn text(&self) -> &str {
        let (Self::Span(text) | Self::Line(text)) = self;
        text
    }
}

impl Document {
    /// The text between the start of the line and the selection.
    fn before_selection(&self) -> String {
        let start = self.selection().range().start;
        self.text().slice(self.line_at(start).start..start).into()
    }

    /// Types a character. Undo takes typing back a word at a time.
    pub fn type_character(&mut self, character: char) {
        let range = self.selection().range();
        let previous = self.text().chars_at(range.start).prev();
        if character == ' ' && previous.is_some_and(|c| is_word(c) || c.is_ascii_punctuation()) {
            self.history.seal();
        }
        let closing = (character == '}').then(|| self.closing_brace()).flatten();
        let edit = closing.unwrap_or_else(|| Edit::new(range, character));
        self.replace(edit, EditKind::Typing);
    }

    /// A `}` that begins a line lines up with the statement that opened the block.
    fn closing_brace(&self) -> Option<Edit> {
        let (range, before) = (self.selection().range(), self.before_selection());
        if lines::indentation(&before) != before {
            return None;
        }
        let statement = brackets::block_heading(self.text(), range.start)?;
        let line = self.line(self.position(statement).line);
        let text = format!("{}}}", lines::indentation(&line));
        Some(Edit::new(range.start - before.len()..range.end, text))
    }

    /// Breaks the line and indents the new one: a level deeper, after an opening bracket.
    pub fn break_line(&mut self, settings: &EditorSettings) {
        let (range, before) = (self.selection().range(), self.before_selection());
        let margin = format!(
            "{}{}",
            self.line_ending().as_str(),
            lines::indentation(&before)
        );
        let code = before.trim_end_matches([' ', '\t']);
        let blanks = self.text().chars_at(range.end);
        let end = range.end + blanks.take_while(|c| matches!(c, ' ' | '\t')).count();
        // In the indentation, the line moves down whole.
        let end = if code.is_empty() { range.end } else { end };
        let start = range.start - (before.len() - code.len());
        let closer = code.chars().next_back().and_then(brackets::closer);
        let mut text = margin.clone();
        if closer.is_some() {
            text += &Indent::of(self, settings).step_from(0);
        }
        let cursor = Selection::caret(start + text.len());
        if closer.is_some() && closer == self.text().get_char(end) {
            text += &margin;
        }
        self.history.seal();
        self.change(vec![Edit::new(start..end, text)], EditKind::Typing, |_| {
            cursor
        });
    }

    /// Indents the selected lines, or else types up to the next level.
    pub fn tab(&mut self, settings: &EditorSettings) {
        if !self.selection().is_empty() {
            return self.indent_lines(settings);
        }
        let cell = self.cell(self.cursor(), settings.tab_width);
        let step = Indent::of(self, settings).step_from(cell);
        self.replace(Edit::new(self.selection().range(), step), EditKind::Typing);
    }

    /// Deletes the selection, or else as far as `motion` would go.
    /// In the indentation, a step left is a level.
    pub fn delete(&mut self, motion: Motion, settings: &EditorSettings) {
        let head = self.selection().head;
        if !self.selection().is_empty() {
            return self.insert("");
        }
        let before = self.before_selection();
        let in_margin = !before.is_empty() && lines::indentation(&before) == before;
        let target = match motion {
            Motion::Left if in_margin => {
                head - Indent::of(self, settings).step_back(&before, settings)
            }
            _ => self.target(motion, settings.tab_width),
        };
        let range = Selection::new(head, target).range();
        self.replace(Edit::new(range, ""), EditKind::Deleting);
    }

    /// The selection, or else the cursor's line.
    pub fn copy(&self) -> Clip {
        if self.selection().is_empty() {
            Clip::Line(format!("{}\n", self.line(self.cursor().line)))
        } else {
            Clip::Span(self.selected_text().replace("\r\n", "\n"))
        }
    }

    pub fn cut(&mut self) -> Clip {
        let clip = self.copy();
        match clip {
            Clip::Line(_) => self.delete_lines(),
            Clip::Span(_) => self.insert(""),
        }
        clip
    }

    /// Pastes with no change but to the line endings, which become the file's.
    pub fn paste(&mut self, clip: &Clip) {
        let text = clip.text().replace('\n', self.line_ending().as_str());
        match clip {
            Clip::Line(_) if self.selection().is_empty() => {
                let start = self.line_at(self.selection().head).start;
                self.apply(vec![Edit::new(start..start, text)]);
            }
            _ => self.insert(&text),
        }
    }
}
