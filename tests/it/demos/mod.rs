//! Demos: their files, their steps on screen, recording them and exporting them.

mod edits;
mod export;
mod files;
mod recording;
mod steps;

use std::time::Duration;

use regex::Regex;
use warpdeck::app::{Intent, Signal};
use warpdeck::host::Environment;

use crate::support::ide::Ide;
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit;

/// In this process, where no program can run.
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

fn classroom() -> Home {
    let home = Home::new().with("PATH", toolkit::path_with_nvcc());
    // These would race the steps.
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\n",
    );
    home
}

/// The real binary, on a projector's screen.
fn project(home: &Home, demo: &str) -> Pty {
    let mut presenter = Pty::spawn(&home.command(BINARY, &["demo", demo]), 80, 24);
    presenter.wait_for(" 1/");
    presenter
}

fn jump(presenter: &mut Pty, step: usize) -> &mut Pty {
    presenter.palette("Demo: go to").wait_for("Go to step");
    let keys = format!("{}{}\n", "<pageup>".repeat(3), "<down>".repeat(step - 1));
    presenter.keys(&keys).wait_for(&format!("\n {step}/"))
}

/// The screen without the footer, or how long a run took.
fn panes(presenter: &Pty) -> String {
    let passing = Regex::new(r"─* ?[✓✗]? ?exit code \d+ after [\d.]+ s|(?m) +$").unwrap();
    let screen = presenter.screen();
    let rows = Vec::from_iter(screen.lines().take(23)).join("\n");
    passing.replace_all(&rows, "").into_owned()
}

/// Those, once they have these texts and have stopped changing.
fn steady(presenter: &mut Pty, texts: &[&str]) -> String {
    let mut last = String::new();
    presenter.wait_until(|it| {
        std::thread::sleep(Duration::from_millis(300));
        let is_whole = texts.iter().all(|text| it.screen().contains(text));
        // The projector shows the palette's key for a while.
        std::mem::replace(&mut last, panes(it)) == last && is_whole && !last.contains("Ctrl+P")
    });
    last
}
