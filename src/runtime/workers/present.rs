//! Finds and reads demos.

use std::path::{Path, PathBuf};

use super::{Host, Worker};
use crate::app::present::{Effect, Event};
use crate::demo::{self, BuiltIn, Demo};
use crate::text::storage::list_files;

const SEARCH_DEPTH: usize = 3;

#[derive(Default)]
pub struct Present {}

impl Worker for Present {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        host.spawn(move |host| match effect {
            Effect::ListDemos(folder) => {
                let mut files = list_files(&folder, Some(SEARCH_DEPTH)).files;
                files.retain(|file| file.to_string_lossy().ends_with(demo::FILE_ENDING));
                Event::DemosListed(files)
            }
            Effect::ReadDemo {
                wanted,
                folder,
                unsaved,
            } => {
                let demo = read(wanted, &folder, &unsaved, host);
                Event::DemoRead(demo.map_err(|error| format!("{error:#}")))
            }
        });
    }
}

fn read(
    mut wanted: PathBuf,
    folder: &Path,
    unsaved: &[PathBuf],
    host: &Host,
) -> anyhow::Result<Demo> {
    if let Some(built_in) = BuiltIn::named(&wanted, folder) {
        wanted = built_in.copy(folder, unsaved)?;
        if wanted != built_in.home(folder) {
            host.send(Event::CopiedAgain(built_in.home(folder), wanted.clone()));
        }
    }
    Demo::read(&demo::locate(&wanted, folder)?.canonicalize()?)
}
