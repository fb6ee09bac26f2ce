//! Finds and reads demos.

use super::{Host, Worker};
use crate::app::present::{Effect, Event};
use crate::demo::{self, Demo};
use crate::text::storage::list_files;

const SEARCH_DEPTH: usize = 3;

#[derive(Default)]
pub struct Present {}

impl Worker for Present {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        host.spawn(move |_| match effect {
            Effect::ListDemos(folder) => {
                let mut files = list_files(&folder, Some(SEARCH_DEPTH)).files;
                files.retain(|file| file.to_string_lossy().ends_with(demo::FILE_ENDING));
                Event::DemosListed(files)
            }
            Effect::ReadDemo { wanted, folder } => {
                let demo = demo::locate(&wanted, &folder)
                    .and_then(|file| Demo::read(&file.canonicalize()?));
                Event::DemoRead(demo.map_err(|error| format!("{error:#}")))
            }
        });
    }
}
