//! Runs builds and installations.

use std::time::SystemTime;

use super::{Host, Worker};
use crate::app::problems::{Effect, Event, Failure, Order, Watch};
use crate::compile::setup::{self, Plan};
use crate::compile::{Build, BuildRequest, Builder, Error, FileWatch, Target};
use crate::folders::Folders;
use crate::host::{Cancel, Environment, Priority};
use crate::launch::{self, KernelLaunch};
use crate::runtime::stoppable::Stoppable;

pub struct Problems {
    builds: Stoppable,
    installs: Stoppable,
    following: Option<FileWatch>,
    /// The first watch starts after the first frame, and must not miss a save between the two.
    unwatched_since: Option<SystemTime>,
}

impl Default for Problems {
    fn default() -> Self {
        Self {
            builds: Stoppable::default(),
            installs: Stoppable::default(),
            following: None,
            unwatched_since: Some(SystemTime::now()),
        }
    }
}

impl Worker for Problems {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        match effect {
            Effect::Build(order) => self.builds.start(host, |host, cancel| {
                Event::Finished(order.id, build(*order, &host.folders, cancel))
            }),
            Effect::Install(plan, environment) => self.installs.start(host, move |host, cancel| {
                let report = &mut |progress| host.send(Event::Progress(progress));
                let installed = setup::install(&plan, &environment, cancel, report);
                Event::Installed(installed.map_err(failure))
            }),
            Effect::Watch(watch) => {
                let since = self.unwatched_since.take().unwrap_or_else(SystemTime::now);
                self.following = watch.map(|watch| follow(*watch, since, host));
            }
            Effect::StopBuild => self.builds.stop(),
            Effect::StopInstall => self.installs.stop(),
            Effect::Plan(component, settings, environment) => host.spawn(move |host| {
                let builder = Builder {
                    settings: *settings,
                    environment,
                    folders: (*host.folders).clone(),
                };
                Event::Planned(component, Plan::new(&builder, &[component]))
            }),
        }
    }

    fn finish(&mut self) {
        self.builds.finish();
        self.installs.finish();
    }
}

fn follow(watch: Watch, since: SystemTime, host: &Host) -> FileWatch {
    let builder = Builder {
        settings: watch.settings,
        environment: Environment::default(),
        folders: (*host.folders).clone(),
    };
    let mut request = BuildRequest::new(watch.path, Target::Emulator);
    request.folder = watch.project;
    let host = host.clone();
    FileWatch::start(builder, request, since, move |mut files| {
        files.retain(|file| file.exists());
        host.send(Event::Changed(files));
    })
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Cancelled => Failure::Cancelled,
        Error::WhichProgram(names) => Failure::WhichProgram(names),
        Error::Unsaved(file) => Failure::Unsaved(file),
        other => Failure::Other(other.to_string()),
    }
}

fn build(order: Order, folders: &Folders, cancel: &Cancel) -> Result<Build, Failure> {
    let builder = Builder {
        settings: order.settings,
        environment: order.environment,
        folders: folders.clone(),
    };
    let mut request = BuildRequest::new(&order.file, order.target);
    request.folder = order.project;
    request.priority = order.priority;
    request.overlays = order
        .unsaved
        .into_iter()
        .map(|(path, text)| (path, String::from(&text.text).into()))
        .collect();
    match order
        .kernel_line
        .and_then(|line| KernelLaunch::if_alone(&builder, &request, line))
    {
        Some(KernelLaunch::Saved(path)) => request.sources = vec![path],
        Some(KernelLaunch::Guessed(draft)) => return Err(Failure::NoLaunch(draft)),
        None => {}
    }
    // A check goes through every source that includes a header, and a build takes one.
    if !matches!(order.target, Target::Check(_)) && !launch::is_launch_file(&request.sources[0]) {
        builder.go_to_source(&mut request, &order.open_sources);
    }
    launch::build(&builder, &request, cancel).map_err(|error| match error {
        Error::Missing(part) => {
            let plan = Plan::new(&builder, &[part]);
            let plan = match request.priority {
                Priority::Normal => plan.or_module(&builder),
                Priority::Background => plan,
            };
            Failure::Missing(part, Box::new(plan))
        }
        other => failure(other),
    })
}
