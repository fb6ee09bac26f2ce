//! The indentation that a file already uses.

use super::{Document, EditorSettings, lines};

/// How much of a file shows its habit.
const SAMPLED_CHARACTERS: usize = 20_000;

/// One level of indentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Indent {
    Tab,
    Spaces(usize),
}

impl Indent {
    pub fn of(document: &Document, settings: &EditorSettings) -> Self {
        Self::shown_by(document).unwrap_or(match settings.indent_with_tabs {
            true => Self::Tab,
            false => Self::Spaces(settings.indent_width.get().into()),
        })
    }

    /// The file's own habit, if it shows one.
    pub fn shown_by(document: &Document) -> Option<Self> {
        let (sample, _) = lines::around(document.text(), 0, SAMPLED_CHARACTERS);
        let code = sample.lines().filter(|line| !line.trim().is_empty());
        let mut tabs = 0;
        let mut steps = [0; 9];
        let mut opener: Option<&str> = None;
        // Only the line after a `{` or a `:` counts: others may be aligned with something above.
        for line in code {
            let indentation = lines::indentation(line);
            match opener.and_then(|outer| indentation.strip_prefix(outer)) {
                Some("\t") => tabs += 1,
                Some(step) if (2..steps.len()).contains(&step.len()) => steps[step.len()] += 1,
                _ => {}
            }
            opener = line.trim_end().ends_with(['{', ':']).then_some(indentation);
        }
        let width = (0..steps.len()).rev().max_by_key(|&width| steps[width]);
        match width.filter(|&width| steps[width] > tabs) {
            Some(width) => Some(Self::Spaces(width)),
            None => (tabs > 0).then_some(Self::Tab),
        }
    }

    /// What reaches the next level from a display column.
    pub fn step_from(self, cell: usize) -> String {
        match self {
            Self::Tab => "\t".into(),
            Self::Spaces(width) => " ".repeat(width - cell % width),
        }
    }

    /// How many characters to take from the end of `indentation` to reach the level before.
    pub fn step_back(self, indentation: &str, settings: &EditorSettings) -> usize {
        let width = match self {
            Self::Tab => settings.tab_width.get().into(),
            Self::Spaces(width) => width,
        };
        match indentation.len() - indentation.trim_end_matches(' ').len() {
            0 => indentation.len().min(1),
            spaces => (spaces - 1) % width + 1,
        }
    }
}
