//! The list of completions. It opens on request or after a pause, never at a key's echo.

use std::time::Duration;

use super::editing::edit;
use super::{EditState, Event, Popup};
use crate::app::{Buffer, Context, Pane, Timer, Workspace};
use crate::text::{Completion, Language, TokenKind};

const TIMER: Timer = Timer("completion");
const PAUSE: Duration = Duration::from_millis(500);
/// How much of a word is typed before the list opens by itself.
const SHORTEST_PREFIX: usize = 3;

#[derive(Default)]
pub(super) struct Completions {
    popup: Option<Popup>,
    /// The buffer as it was when the list was made, or when the pause began.
    moment: Option<EditState>,
    /// What clangd offered for this word. It knows the types, so it replaces the guesses.
    offered: Vec<Completion>,
}

impl Completions {
    pub fn popup(&self) -> Option<&Popup> {
        self.popup.as_ref()
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    pub fn close_if_stale(&mut self, buffer: &Buffer, workspace: &Workspace) {
        if self.moment != Some(EditState::of(buffer)) || workspace.layout.focused() != Pane::Editor
        {
            self.close();
        }
    }

    fn open(&mut self, buffer: &Buffer, chosen: bool) {
        let (document, head) = (&buffer.document, buffer.selection().head);
        let typed = document
            .text()
            .slice(document.completion_prefix(head))
            .to_string();
        self.offered
            .retain(|item| item.word.to_lowercase().contains(&typed.to_lowercase()));
        let mut items = if self.offered.is_empty() {
            document.completions(head)
        } else {
            self.offered.clone()
        };
        // Unasked, it offers only what plainly continues the word.
        items.retain(|item| chosen || item.word.starts_with(&typed));
        self.popup = (!items.is_empty()).then_some(Popup {
            items,
            selected: 0,
            chosen,
        });
        self.moment = Some(EditState::of(buffer));
    }

    pub fn offer(&mut self, found: &[Completion], workspace: &mut Workspace) {
        let Some(buffer) = workspace.buffers.active().filter(|_| !found.is_empty()) else {
            return;
        };
        // A list that the user has begun to move in must not change under them.
        if self.popup.as_ref().is_none_or(|popup| popup.selected == 0) {
            self.offered = found.to_vec();
            self.open(
                buffer,
                self.popup.as_ref().is_some_and(|popup| popup.chosen),
            );
            workspace.notices.clear();
        }
    }

    pub fn ask(&mut self, workspace: &mut Workspace) {
        let Some(buffer) = workspace.buffers.active() else {
            return;
        };
        self.open(buffer, true);
        if self.popup.is_none() {
            workspace.inform("No completion fits this word.");
        }
    }

    /// Narrows or widens an open list to the word as it now is.
    pub fn refresh(&mut self, workspace: &Workspace) {
        if let Some((popup, buffer)) = self.popup.take().zip(workspace.buffers.active())
            && !buffer
                .document
                .completion_prefix(buffer.selection().head)
                .is_empty()
        {
            self.open(buffer, popup.chosen);
        } else {
            self.offered.clear();
        }
    }

    pub fn typed(&mut self, cx: &mut Context) {
        self.refresh(cx);
        if let Some(buffer) = cx.buffers.active()
            && self.popup.is_none()
            && cx.settings.editor.auto_complete
            && Language::of(buffer.path.as_deref()) == Language::Cuda
            && buffer
                .document
                .completion_prefix(buffer.selection().head)
                .len()
                >= SHORTEST_PREFIX
        {
            self.moment = Some(EditState::of(buffer));
            cx.after(TIMER, PAUSE, Event::Paused);
        }
    }

    pub fn paused(&mut self, workspace: &mut Workspace) {
        // The list would take a Tab that is meant for the text.
        if workspace
            .buffers
            .active_mut()
            .is_some_and(|it| it.edit().is_typing_tabs())
        {
            return;
        }
        let still =
            |buffer: &&Buffer| self.popup.is_none() && self.moment == Some(EditState::of(buffer));
        let Some(buffer) = workspace.buffers.active().filter(still) else {
            return;
        };
        let (document, line) = (&buffer.document, buffer.cursor().line);
        let byte = document.text().char_to_byte(buffer.selection().head)
            - document.text().line_to_byte(line);
        let kind = buffer
            .view
            .viewport
            .highlighter
            .kind_at(line, byte.saturating_sub(1));
        // In prose, or after a word that is already whole, a list would only be in the way.
        if !matches!(
            kind,
            TokenKind::Comment | TokenKind::String | TokenKind::Keyword | TokenKind::Type
        ) {
            self.open(buffer, false);
        }
    }

    pub fn step(&mut self, by: isize) {
        if let Some(popup) = &mut self.popup {
            popup.selected =
                (popup.selected as isize + by).rem_euclid(popup.items.len() as isize) as usize;
            popup.chosen = true;
        }
    }

    pub fn accept(&mut self, workspace: &mut Workspace) {
        self.accept_at(self.popup().map_or(0, |popup| popup.selected), workspace);
    }

    pub fn accept_at(&mut self, index: usize, workspace: &mut Workspace) {
        if let Some(item) = self.popup().and_then(|popup| popup.items.get(index)) {
            edit(workspace, |document, _| document.complete(item));
        }
        self.close();
    }
}
