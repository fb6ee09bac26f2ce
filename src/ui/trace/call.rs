//! A library's call, in any view: its arguments, and the elements that it read and wrote.

use super::legend::{READ, UNTOUCHED, WRITTEN, legend};
use super::map::Focus;
use super::sheet::{Picture, Sheet, note};
use crate::app::trace::{Command, View};
use crate::emulator::trace::{Argument, ElementState};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::Note;

impl<'a> Picture<'a> {
    pub fn call(self) -> Sheet<'a> {
        let (launch, is_data) = (self.launch, self.scene.view == View::Data);
        let site = launch.launched_at.as_ref().map(|at| format!("  from {at}"));
        let mut notes = Vec::from_iter(self.element_note().filter(|_| is_data));
        let named = |it: &Argument| (format!("{} = {}  ", it.name, it.value), Role::Text);
        notes.push(Note::new(87, launch.arguments.iter().map(named)));
        let marks = [
            (WRITTEN[0], "written"),
            (READ[0], "read"),
            (UNTOUCHED, "untouched"),
        ];
        let has_matrix = (launch.arguments.iter()).any(|it| it.value.contains("leading dimension"));
        let turned = has_matrix.then_some(("a row here:", "a matrix's column"));
        notes.push(legend(88, marks.into_iter().chain(turned)));
        if launch.more_buffers {
            notes.push(note(
                94,
                "▲ It used more buffers than are listed.",
                Role::Warning,
            ));
        }
        if !is_data && self.scene.view != View::Launches {
            notes.push(note(95, "It has no threads to show.", Role::Info));
        }
        notes.extend(self.advice(70, &[(Command::Debug, "shows the numbers")]));
        let picture = move |area, canvas: &mut Canvas| {
            let focus = Focus {
                only: None,
                own: &[],
                selected: is_data.then_some((self.subject.buffer, self.subject.element)),
            };
            self.draw_maps(&self.every_buffer(), focus, area, canvas)
        };
        Sheet {
            title: vec![
                ("A library's call".into(), Role::Strong),
                (site.unwrap_or_default(), Role::Muted),
            ],
            picture: Box::new(picture),
            notes,
            extras: Vec::new(),
        }
    }

    fn element_note(self) -> Option<Note> {
        let (buffer, element) = (self.subject.selected_buffer()?, self.subject.element);
        let deed = match buffer.state(element) {
            ElementState::Unknown => "is past what was kept",
            ElementState::Untouched => "was not used",
            ElementState::Read => "was read",
            _ if buffer.readers.at(element).is_some() => "was read and written",
            _ => "was written",
        };
        let name = format!("▣ {} ", buffer.label(element.cast_signed()));
        Some(Note::new(
            93,
            [(name, Role::Strong), (deed.into(), Role::Text)],
        ))
    }
}
