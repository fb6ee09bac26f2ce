//! Reads outlines, and counts irregular launches, away from the keys.

use super::{Host, Worker};
use crate::app::grid::{Effect, Event};
use crate::cxx::excerpt;
use crate::geometry::ownership::Effort;
use crate::geometry::source::{MAX_BYTES, Outline, file_text};
use crate::host::guest::{give_way, return_freed_memory};
use crate::runtime::lane::Lane;

#[derive(Default)]
pub struct Grid {
    reading: Lane,
    counting: Lane,
}

impl Worker for Grid {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        let host = host.clone();
        match effect {
            Effect::Read(buffer, snapshot, path, line) => self.reading.replace(move || {
                give_way();
                let headers = |name: &str| file_text(&path.as_ref()?.parent()?.join(name));
                let outline = match snapshot.text.len_bytes() {
                    ..=MAX_BYTES => {
                        Outline::read_with(&excerpt::around(&snapshot.text, line), &headers)
                    }
                    _ => Outline::default(),
                };
                host.send(Event::Read((buffer, snapshot.revision), outline));
                return_freed_memory();
            }),
            Effect::Count(scene, subject, shape) => self.counting.replace(move || {
                give_way();
                if let Some(ownership) = subject.ownership(shape, Effort::Thorough) {
                    host.send(Event::Counted(scene, ownership.into()));
                }
            }),
        }
    }
}
