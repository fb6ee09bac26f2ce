//! The page that stands in the editor's place while no file is open.

use std::path::PathBuf;

use crossterm::event::KeyCode;

use super::picking::describe_draft;
use super::{Event, StartFiles, shown};
use crate::app::commands::named;
use crate::app::{Context, PaneInput};
use crate::samples::{self, Sample};
use crate::text::storage::DraftInfo;

/// Of each kind of file, so that the samples stay within reach. The picker has the rest.
const MOST: usize = 8;
const PAGE: isize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Section {
    #[strum(to_string = "Unsaved drafts")]
    Drafts,
    #[strum(to_string = "In this folder")]
    Nearby,
    Recent,
    Samples,
}

#[derive(Clone)]
pub enum Target {
    Draft(DraftInfo),
    File(PathBuf),
    Sample(&'static Sample),
}

pub struct Entry {
    pub section: Section,
    pub label: String,
    pub detail: String,
    pub target: Target,
}

impl Target {
    /// What choosing it does.
    pub fn event(&self) -> Event {
        match self {
            Target::Draft(leftover) => Event::Recover(leftover.clone().into()),
            Target::File(path) => Event::Open(path.clone()),
            Target::Sample(sample) => Event::OpenSample(sample),
        }
    }
}

#[derive(Default)]
pub struct StartPage {
    pub entries: Vec<Entry>,
    pub selected: usize,
    /// How many of the folder's CUDA files there was no room for.
    pub unlisted: usize,
}

impl StartPage {
    pub(super) fn is_filled(&self) -> bool {
        !self.entries.is_empty()
    }

    pub(super) fn fill(
        &mut self,
        StartFiles {
            drafts,
            mut nearby,
            recent,
        }: StartFiles,
        cx: &Context,
    ) {
        let unlisted = nearby.len().saturating_sub(MOST);
        nearby.truncate(MOST);
        let file = |section, path: &PathBuf| Entry {
            section,
            label: shown(path, cx),
            detail: String::new(),
            target: Target::File(path.clone()),
        };
        let draft = |leftover| {
            let (label, detail) = describe_draft(&leftover, cx);
            Entry {
                section: Section::Drafts,
                label,
                detail,
                target: Target::Draft(leftover),
            }
        };
        let sample = |sample: &'static Sample| Entry {
            section: Section::Samples,
            label: sample.name.into(),
            detail: sample.summary.into(),
            target: Target::Sample(sample),
        };
        let recent = recent
            .iter()
            .filter(|path| !nearby.contains(path))
            .take(MOST);
        let entries = (drafts.into_iter().take(MOST).map(draft))
            .chain(nearby.iter().map(|path| file(Section::Nearby, path)))
            .chain(recent.map(|path| file(Section::Recent, path)))
            .chain(samples::ALL.iter().map(sample));
        *self = Self {
            entries: entries.collect(),
            selected: 0,
            unlisted,
        };
    }

    pub(in crate::app) fn input(&mut self, input: &PaneInput, cx: &mut Context) {
        let key = if let PaneInput::Key(key) = input {
            Some(key.code)
        } else {
            None
        };
        if let (Some(KeyCode::Char('v' | 'V')), Some(command)) = (key, named("vim_keys")) {
            cx.send(crate::app::Event::Command(command));
        }
        let wanted = match key {
            Some(KeyCode::Char('j')) => self.selected + 1,
            Some(KeyCode::Char('k')) => self.selected.saturating_sub(1),
            Some(KeyCode::Home) => 0,
            Some(KeyCode::End) => usize::MAX,
            _ => self.selected.saturating_add_signed(input.rows_moved(PAGE)),
        };
        self.selected = wanted.min(self.entries.len().saturating_sub(1));
        if let (Some(KeyCode::Enter), Some(entry)) = (key, self.entries.get(self.selected)) {
            cx.send(entry.target.event());
        }
    }
}
