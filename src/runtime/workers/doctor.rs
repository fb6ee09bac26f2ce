//! Examines the machine, for the pane and for the subcommand.

use std::path::PathBuf;

use super::{Host, Worker};
use crate::app::doctor::{Effect, Event};
use crate::compile::Builder;
use crate::doctor::{self, Check, Subject, TerminalFeatures};
use crate::folders::Folders;
use crate::host::{Cancel, Environment};
use crate::session::terminal::Terminal;
use crate::settings::{self, Glyphs, Trust};
use crate::theme::ColourDepth;

#[derive(Default)]
pub struct Doctor {
    cancel: Cancel,
}

impl Worker for Doctor {
    type Effect = Effect;

    fn perform(&mut self, Effect::Examine(environment, project): Effect, host: &Host) {
        let cancel = self.cancel.clone();
        host.spawn(move |host| {
            let (folders, mut report) = (Folders::clone(&host.folders), |check| {
                host.send(Event::Checked(check))
            });
            examine(
                environment,
                folders,
                project,
                Trust::IfAccepted,
                &cancel,
                &mut report,
            );
            Event::Finished
        });
    }

    fn finish(&mut self) {
        self.cancel.cancel();
    }
}

pub fn examine(
    environment: Environment,
    folders: Folders,
    project: PathBuf,
    trust: Trust,
    cancel: &Cancel,
    report: &mut dyn FnMut(Check),
) {
    let loaded = settings::load(&folders, &project, trust);
    for problem in &loaded.problems {
        report(Check::warning(
            "Settings",
            problem.to_string(),
            "correct or remove that line",
        ));
    }
    let settings = loaded.settings;
    let terminal = Terminal::of(&environment).with(&settings.ui);
    let subject = Subject {
        terminal: TerminalFeatures {
            few_colours: terminal.colours == ColourDepth::Sixteen && settings.ui.colours.is_none(),
            unicode: terminal.glyphs == Glyphs::Unicode || settings.ui.glyphs.is_some(),
        },
        builder: Builder {
            settings: settings.build,
            environment,
            folders,
        },
        modules: settings.modules,
        run: settings.run,
        scheduler: settings.scheduler,
        emulator: settings.emulator,
        project,
    };
    doctor::examine(subject, cancel, report);
}
