//! The man pages and shell completions of a release, written from the argument definitions.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    /// Laid out as `/usr/share` is
    folder: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = |name| {
        let folder = args.folder.join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    };
    clap_mangen::generate_to(public_command(), folder("man/man1")?)?;
    let shells = [
        (Shell::Bash, "bash-completion/completions"),
        (Shell::Zsh, "zsh/site-functions"),
        (Shell::Fish, "fish/vendor_completions.d"),
    ];
    for (shell, place) in shells {
        clap_complete::generate_to(shell, &mut public_command(), "warpdeck", folder(place)?)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The completion scripts would offer hidden subcommands too.
fn public_command() -> Command {
    let all = super::Cli::command();
    let public = all
        .get_subcommands()
        .filter(|subcommand| !subcommand.is_hide_set())
        .cloned();
    Command::new("warpdeck")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .args(all.get_arguments())
        .subcommands(public)
}
