//! `warpdeck watch` and `warpdeck demo`.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use indicatif::ProgressBar;

use super::{open, say};
use crate::app::Intent;
use crate::demo;
use crate::folders::Folders;
use crate::runtime::rehearse;
use crate::session::classroom::ClassConnection;
use crate::settings::{self, Trust};
use crate::text::storage::{self, Expect, Format, LoadError};
use crate::ui::handout;
use crate::words::counted;

#[derive(clap::Args)]
pub struct WatchArgs {
    /// The instructor's user name on this server
    user: String,
}

#[derive(clap::Args)]
pub struct DemoArgs {
    /// A demo file, or the name of a built-in demo, which is first copied here. With none, lists those
    demo: Option<PathBuf>,
    /// Write every step's screen to one web page, in place of presenting
    #[arg(long, value_name = "PAGE.html", requires = "demo")]
    export: Option<PathBuf>,
}

pub fn watch(args: WatchArgs) -> anyhow::Result<ExitCode> {
    // A refusal is plainer here than behind a whole screen.
    ClassConnection::join(&args.user)?.next_part()?;
    open::with_intent(Intent::Watch(args.user))
}

pub fn present(args: DemoArgs) -> anyhow::Result<ExitCode> {
    let Some(wanted) = args.demo else {
        for built_in in demo::BUILT_IN {
            writeln!(io::stdout(), "{:<12} {}", built_in.name, built_in.summary)?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    if let Some(page) = args.export {
        return export(&wanted, &page).map(|()| ExitCode::SUCCESS);
    }
    let file = path::absolute(demo::locate(&wanted, ".".as_ref())?)?;
    demo::Demo::read(&file)?;
    // Only the session knows whether it holds unsaved changes to a built-in demo's copy.
    let is_built_in = demo::BuiltIn::named(&wanted, ".".as_ref()).is_some();
    open::with_intent(Intent::Demo(if is_built_in { wanted } else { file }.into()))
}

fn export(wanted: &Path, page: &Path) -> anyhow::Result<()> {
    let expect = match storage::load(page, None) {
        Err(LoadError::Missing) => Expect::NoFile,
        Ok(old) if old.text.contains(handout::SIGNATURE) => Expect::Content(old.digest),
        _ => bail!(
            "{} exists, and is not an exported demo: choose another name",
            page.display()
        ),
    };
    // Nobody will edit a built-in demo, so its copy need not stay.
    let scratch = tempfile::tempdir()?;
    let copy = demo::BuiltIn::named(wanted, ".".as_ref()).map(|it| it.copy(scratch.path(), &[]));
    let wanted = copy.transpose()?.unwrap_or(wanted.to_owned());
    let file = demo::locate(&wanted, ".".as_ref())?.canonicalize()?;
    let demo = demo::Demo::read(&file)?;
    let folder = settings::project_of(file.parent().unwrap_or(&file));
    // The IDE exports through here, so settings that it would ask about are not taken on trust.
    let loaded = settings::load(&Folders::of_user(), folder, Trust::IfAccepted);
    loaded.problems.iter().for_each(say);
    for withheld in &loaded.withheld {
        say(format!(
            "{} is partly ignored: `warpdeck --trust {}` accepts it",
            withheld.file.display(),
            folder.display()
        ));
    }
    let (title, progress) = (demo.name(), ProgressBar::new(demo.steps.len() as u64));
    let slides = rehearse(demo, folder, loaded.settings, |at, warnings| {
        for warning in warnings {
            progress.suspend(|| say(format!("step {}: {warning}", at + 1)));
        }
        progress.inc(1);
    });
    progress.finish_and_clear();
    let slides = slides?;
    let text = handout::page(&title, &slides);
    storage::save(page, &text, Format::default(), expect)
        .with_context(|| format!("cannot write {}", page.display()))?;
    let steps = counted(slides.len(), "step");
    Ok(writeln!(
        io::stdout(),
        "Wrote {}, with {steps}.",
        page.display()
    )?)
}
