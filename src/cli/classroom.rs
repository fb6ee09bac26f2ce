//! `warpdeck watch` and `warpdeck demo`.

use std::io::{self, Write};
use std::path::{self, PathBuf};
use std::process::ExitCode;

use super::open;
use crate::app::Intent;
use crate::demo;
use crate::session::classroom::ClassConnection;

#[derive(clap::Args)]
pub struct WatchArgs {
    /// The instructor's user name on this server
    user: String,
}

#[derive(clap::Args)]
pub struct DemoArgs {
    /// A demo file, or the name of a built-in demo, which is first copied here. With none, lists those
    demo: Option<PathBuf>,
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
    let file = path::absolute(demo::locate(&wanted, ".".as_ref())?)?;
    demo::Demo::read(&file)?;
    // Only the session knows whether it holds unsaved changes to a built-in demo's copy.
    let is_built_in = demo::BuiltIn::named(&wanted, ".".as_ref()).is_some();
    open::with_intent(Intent::Demo(if is_built_in { wanted } else { file }.into()))
}
