//! Vim's commands on files: `:w`, `:q`, `:e` and their kin.

use super::saving::ask_for_name;
use super::{AfterSave, Event, Files, ReadReason, path_reader};
use crate::app::{BufferId, Context};
use crate::text::storage::Expect;
use crate::text::vim::{ExRequest, Verb};

impl Files {
    pub(super) fn ex(&mut self, request: &ExRequest, cx: &mut Context) {
        let Some(buffer) = cx.buffers.active() else {
            return;
        };
        let (id, is_modified) = (buffer.id, buffer.document.is_modified());
        let named = path_reader(cx)(&request.argument).ok();
        match (request.verb, request.force) {
            (Verb::WriteQuit | Verb::Exit, _)
                if buffer.path.is_none() && named.is_none() && is_modified =>
            {
                ask_for_name(id, AfterSave::Quit, cx);
            }
            (Verb::Update, _) if !is_modified => {}
            (Verb::Exit, _) if !is_modified => self.quit(cx),
            (Verb::Write | Verb::Update | Verb::SaveAs, _) => self.write(id, request, cx),
            (Verb::WriteQuit | Verb::Exit, _) => {
                self.write(id, request, cx);
                self.quit(cx);
            }
            (Verb::WriteAll, _) => self.save_all(|_| true, cx),
            (Verb::WriteQuitAll, _) => self.save_all_and_quit(cx),
            (Verb::Quit | Verb::QuitAll, false) => self.quit(cx),
            (Verb::Quit, true) => {
                self.forget(id, cx);
                self.quit(cx);
            }
            (Verb::QuitAll, true) => self.discard_all_and_quit(cx),
            (Verb::DeleteBuffer, false) => self.close(id, cx),
            (Verb::DeleteBuffer, true) => self.forget(id, cx),
            (Verb::Edit, force) => match named {
                Some(path) => cx.send(Event::Open(path)),
                None if force => self.reread(id, ReadReason::Reload, cx),
                None => self.reread(id, ReadReason::Compare, cx),
            },
            _ => {}
        }
    }

    /// With another file's name, `:w` writes a copy, and `:saveas` goes on in that file.
    fn write(&mut self, id: BufferId, request: &ExRequest, cx: &mut Context) {
        let own = cx.buffers.get(id).and_then(|buffer| buffer.path.clone());
        let other = path_reader(cx)(&request.argument)
            .ok()
            .filter(|it| Some(it) != own.as_ref());
        let expect = if request.force {
            Expect::Anything
        } else {
            Expect::NoFile
        };
        match (own, other) {
            (Some(_), Some(path)) if request.verb != Verb::SaveAs => {
                self.save_to(id, path, expect, AfterSave::KeepName, cx);
            }
            (_, Some(path)) => self.save_to(id, path, expect, AfterSave::Stay, cx),
            (Some(own), None) if request.force => {
                self.save_to(id, own, expect, AfterSave::Stay, cx)
            }
            (_, None) => self.save(id, AfterSave::Stay, cx),
        }
    }
}
