//! Finds, reads, extends and exports demos.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::{Host, Worker};
use crate::app::present::{Effect, Event};
use crate::demo::{self, BuiltIn, Demo, SourceChanged};
use crate::host::{Cancel, Environment, Priority, process};
use crate::runtime::stoppable::Stoppable;
use crate::text::storage::list_files;

const SEARCH_DEPTH: usize = 3;

#[derive(Default)]
pub struct Present {
    export: Stoppable,
}

impl Worker for Present {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::ListDemos(folder) => host.spawn(move |_| {
                let mut files = list_files(&folder, Some(SEARCH_DEPTH)).files;
                files.retain(|file| demo::is_demo_file(file));
                Event::DemosListed(files)
            }),
            Effect::ReadDemo {
                wanted,
                folder,
                unsaved,
            } => host.spawn(move |host| {
                Event::DemoRead(read(wanted, &folder, &unsaved, host).map_err(in_words))
            }),
            Effect::RereadDemo(file) => {
                host.spawn(move |_| Event::DemoReread(Demo::read(&file).map_err(in_words)))
            }
            Effect::AddStep(addition) => host.spawn(move |_| match addition.write() {
                Err(error) if error.is::<SourceChanged>() => Event::SourceChanged(addition),
                written => Event::StepAdded(written.map_err(in_words)),
            }),
            Effect::Export {
                demo,
                page,
                environment,
            } => self.export.start(host, move |_, cancel| {
                let result = export(&demo, &page, &environment, cancel);
                Event::Exported(page, result.map_err(in_words))
            }),
        }
    }

    fn finish(&mut self) {
        self.export.finish();
    }
}

fn in_words(error: anyhow::Error) -> String {
    format!("{error:#}")
}

/// In a process of its own, so that the presenter's panes stay as they are.
fn export(
    demo: &Path,
    page: &Path,
    environment: &Environment,
    cancel: &Cancel,
) -> anyhow::Result<()> {
    let mut command = environment.command("/proc/self/exe");
    command.arg("demo").arg(demo).arg("--export").arg(page);
    let finished = process::run(command, Priority::Normal, cancel)?;
    let why = finished.output.lines().last().unwrap_or_default();
    ensure!(
        finished.status.success(),
        "{}",
        why.trim_start_matches("warpdeck: ")
    );
    Ok(())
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
