//! Demos: their files, their steps on screen, recording them and exporting them.

mod edits;
mod export;
mod files;
mod recording;
mod steps;

use warpdeck::app::{Intent, Signal};
use warpdeck::host::Environment;

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit;

/// An IDE with its real workers, and with no background checks to race the steps.
fn ide(home: &Home, files: &[&str]) -> Ide {
    let environment = Environment::current().with("PATH", toolkit::path_with_nvcc());
    let mut ide = Ide::new(80, 24).live(home.path(), environment, files);
    ide.state.workspace.settings.build.auto_check = false;
    ide.state.features.workbench.is_first_start = false;
    ide
}

fn present(home: &Home, demo: &str) -> Ide {
    let mut ide = ide(home, &[]);
    ide.send(Signal::Intended(Intent::Demo(demo.into())));
    settle(ide.wait_for(" 1/"));
    ide
}

fn settle(ide: &mut Ide) -> &mut Ide {
    ide.wait_until(|ide| !ide.state.is_preparing_step())
}

fn go_to(ide: &mut Ide, step: usize) -> &mut Ide {
    settle(ide.send(warpdeck::app::present::Event::StepPicked(step - 1)))
}
