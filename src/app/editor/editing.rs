//! The commands that act on the text and the cursor.

use super::{Command, Editor};
use crate::app::{Access, Context, PaneInput, Workspace};
use crate::text::{
    Anchor, Clip, Direction, Editing, EditorSettings, Language, Motion, NoCursor, Selection, Wrap,
};

/// Acts on the active buffer in a way that leaves its text alone.
pub(super) fn with_document<T>(
    workspace: &mut Workspace,
    act: impl FnOnce(&mut Editing, &EditorSettings) -> T,
) -> Option<T> {
    let buffer = workspace.buffers.active_mut()?;
    Some(act(&mut buffer.edit(), &workspace.settings.editor))
}

/// Changes the active buffer, or says why it may not be changed.
pub(super) fn edit<T>(
    workspace: &mut Workspace,
    act: impl FnOnce(&mut Editing, &EditorSettings) -> T,
) -> Option<T> {
    if let Access::ReadOnly(reason) = &workspace.buffers.active()?.access {
        workspace.warn(reason.clone());
        return None;
    }
    with_document(workspace, act)
}

pub(super) fn language(workspace: &Workspace) -> Language {
    Language::of(workspace.buffers.active().and_then(|it| it.path.as_deref()))
}

fn motion(command: Command, page: isize) -> Option<(Motion, Anchor)> {
    use Command::*;
    let moves = [
        (Left, SelectLeft, Motion::Left),
        (Right, SelectRight, Motion::Right),
        (Up, SelectUp, Motion::Rows(-1)),
        (Down, SelectDown, Motion::Rows(1)),
        (WordLeft, SelectWordLeft, Motion::WordLeft),
        (WordRight, SelectWordRight, Motion::WordRight),
        (LineStart, SelectLineStart, Motion::LineStart),
        (LineEnd, SelectLineEnd, Motion::LineEnd),
        (PageUp, SelectPageUp, Motion::Rows(-page)),
        (PageDown, SelectPageDown, Motion::Rows(page)),
        (TextStart, SelectTextStart, Motion::TextStart),
        (TextEnd, SelectTextEnd, Motion::TextEnd),
    ];
    moves.into_iter().find_map(|(moves, selects, motion)| {
        let follows = (command == moves).then_some((motion, Anchor::Follows));
        follows.or((command == selects).then_some((motion, Anchor::Stays)))
    })
}

impl Editor {
    pub(super) fn text_command(&mut self, command: Command, cx: &mut Context) {
        let (frame, split) = (self.frame(cx), cx.buffers.focused_split());
        let rows = frame.map_or(0, |frame| frame.text.height);
        let wrap = frame.map_or(Wrap::off(cx.settings.editor.tab_width), |frame| frame.wrap);
        // A page keeps one line of the last in sight.
        let page = (rows as isize - 1).max(1);
        match command {
            Command::PageUp | Command::SelectPageUp => self.scroll(split, -page, 0, cx),
            Command::PageDown | Command::SelectPageDown => self.scroll(split, page, 0, cx),
            _ => {}
        }
        if let Some((motion, anchor)) = motion(command, page) {
            if matches!(command, Command::TextStart | Command::TextEnd) {
                cx.buffers.mark_jump();
            }
            with_document(cx, |document, _| document.move_cursor(motion, anchor, wrap));
            return;
        }
        match command {
            Command::SelectAll => select(cx, |it| Selection::new(0, it.text().len_chars())),
            Command::AddNextMatch => add_cursors(cx, |it| it.add_next_match()),
            Command::SelectAllMatches => add_cursors(cx, |it| it.select_all_matches()),
            Command::AddCursorAbove => add_to_column(Direction::Backward, cx),
            Command::AddCursorBelow => add_to_column(Direction::Forward, cx),
            Command::OneCursor | Command::Deselect => {
                select(cx, |it| Selection::caret(it.selection().head))
            }
            Command::Copy => self.copy(with_document(cx, |document, _| document.copy()), cx),
            Command::Cut => self.copy(edit(cx, |document, _| document.cut()), cx),
            Command::Paste => self.paste(cx),
            Command::Undo => step_in_history(cx, |it| it.undo(), "Nothing to undo."),
            Command::Redo => step_in_history(cx, |it| it.redo(), "Nothing to redo."),
            _ => {
                let (now, language) = (cx.now, language(cx));
                edit(cx, |document, settings| {
                    match command {
                        Command::NewLine => self.pace.note_key(now, document),
                        Command::Indent => self.pace.note_tab(now, document),
                        _ => document.end_paste(),
                    }
                    change(command, document, settings, language)
                });
            }
        }
    }

    fn copy(&mut self, clip: Option<Clip>, cx: &mut Context) {
        if let Some(clip) = clip {
            cx.copy(clip.text().to_owned());
            self.copied = Some(clip);
        }
    }

    fn paste(&mut self, cx: &mut Context) {
        if cx.clipboard.is_empty() {
            return cx.inform(
                "Nothing has been copied here. For text from outside, use your terminal's paste.",
            );
        }
        if self.search.bar().is_some() {
            return self
                .search
                .input(&PaneInput::Paste(cx.clipboard.clone()), cx);
        }
        let own = self.copied.clone().filter(|it| it.text() == cx.clipboard);
        let clip = own.unwrap_or_else(|| Clip::from_terminal(&cx.clipboard));
        edit(cx, |document, _| document.paste(&clip));
    }
}

fn select(workspace: &mut Workspace, selection: fn(&Editing) -> Selection) {
    with_document(workspace, |document, _| {
        document.select(selection(document))
    });
}

pub(super) fn add_cursors(
    workspace: &mut Workspace,
    add: impl FnOnce(&mut Editing) -> Result<(), NoCursor>,
) {
    if let Some(Err(refusal)) = with_document(workspace, |document, _| add(document)) {
        workspace.inform(refusal.to_string());
    }
}

fn add_to_column(direction: Direction, workspace: &mut Workspace) {
    with_document(workspace, |document, settings| {
        document.add_cursor(direction, settings.tab_width)
    });
}

fn step_in_history(workspace: &mut Workspace, step: fn(&mut Editing) -> bool, at_end: &str) {
    if edit(workspace, |document, _| step(document)) == Some(false) {
        workspace.inform(at_end);
    }
}

fn change(command: Command, document: &mut Editing, settings: &EditorSettings, language: Language) {
    match command {
        Command::NewLine => document.break_line(settings, language),
        Command::Indent => document.tab(settings, language),
        Command::Unindent => document.unindent_lines(settings),
        Command::Comment => document.toggle_comment(language),
        Command::Duplicate => document.duplicate_lines(),
        Command::DeleteLines => document.delete_lines(),
        Command::MoveLinesUp => document.move_lines(Direction::Backward),
        Command::MoveLinesDown => document.move_lines(Direction::Forward),
        Command::DeleteLeft => document.delete(Motion::Left, settings),
        Command::DeleteRight => document.delete(Motion::Right, settings),
        Command::DeleteWordLeft => document.delete(Motion::WordLeft, settings),
        Command::DeleteWordRight => document.delete(Motion::WordRight, settings),
        _ => {}
    }
}
