//! The student's own copy of the instructor's code.

use std::path::PathBuf;

use super::{Command, Effect, Mirror};
use crate::app::{self, Buffer, Context, Location, Pane, Signal};

#[derive(Default)]
pub(super) struct Copying {
    /// The copy that is being opened.
    opening: Option<PathBuf>,
    /// Runs once the copy is on screen.
    waiting: Option<app::Command>,
}

impl Copying {
    /// Opens a copy of the code, and then runs `then`. A copy that is still the same will do.
    pub fn take(&mut self, mirror: &Mirror, then: Option<app::Command>, cx: &mut Context) {
        let Mirror { name, document, .. } = mirror;
        if name.is_empty() {
            return cx.inform("The instructor has shown no code yet.");
        }
        self.waiting = then;
        let is_same = |buffer: &&Buffer| buffer.document.text() == document.text();
        let path = cx
            .buffers
            .iter()
            .filter(is_same)
            .find_map(|it| it.path.clone());
        match path {
            Some(path) => self.open("Your copy is", path, cx),
            None => cx.effect(Effect::SaveCopy {
                folder: cx.folder.clone(),
                name: name.clone(),
                text: document.text().to_string(),
            }),
        }
    }

    pub fn open(&mut self, words: &str, path: PathBuf, cx: &mut Context) {
        let (name, back) = (cx.shorten(&path).display(), cx.keymap.hint(Command::Return));
        cx.inform(format!("{words} {name}. {back} goes back to the class."));
        self.opening = Some(path.clone());
        cx.signal(Signal::Open(Location {
            path,
            position: None,
        }));
    }

    pub fn resume(&mut self, cx: &mut Context) {
        let shown = cx.buffers.active().and_then(|buffer| buffer.path.as_ref());
        if cx.layout.focused() == Pane::Editor
            && self.opening.take_if(|path| Some(&*path) == shown).is_some()
            && let Some(command) = self.waiting.take()
        {
            cx.send(app::Event::Command(command));
        }
    }
}
