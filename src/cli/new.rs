//! `warpdeck new`: starts a file from a sample.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow};

use crate::samples;

#[derive(clap::Args)]
pub struct Args {
    /// The sample to copy. Leave it out to list them
    sample: Option<String>,
    /// The file to write, or a folder to write it in [default: SAMPLE.cu]
    path: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some(name) = args.sample else {
        writeln!(io::stdout(), "{}", listing())?;
        return Ok(ExitCode::SUCCESS);
    };
    if let Some(project) = samples::Project::find(&name) {
        let folder = match args.path {
            Some(parent) if parent.is_dir() => parent.join(project.name),
            path => path.unwrap_or(project.name.into()),
        };
        (project.write_to(&folder))
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        writeln!(io::stdout(), "{}", folder.display())?;
        return Ok(ExitCode::SUCCESS);
    }
    let sample = samples::find(&name)
        .with_context(|| format!("no sample is called {name:?}. There are:\n{}", listing()))?;
    let path = match args.path {
        Some(folder) if folder.is_dir() => folder.join(sample.file_name()),
        Some(file) => file,
        None => sample.file_name().into(),
    };
    sample.write_to(&path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => anyhow!(
            "{} already exists. Give another name: warpdeck new {} NAME.cu",
            path.display(),
            sample.name
        ),
        _ => anyhow!("cannot write {}: {error}", path.display()),
    })?;
    writeln!(io::stdout(), "{}", path.display())?;
    Ok(ExitCode::SUCCESS)
}

fn listing() -> String {
    let files = samples::ALL.iter().map(|it| (it.name, it.summary));
    let rows: Vec<_> = files
        .chain(samples::PROJECTS.iter().map(|it| (it.name, it.summary)))
        .map(|(name, summary)| format!("{name:<17}{summary}"))
        .collect();
    rows.join("\n")
}
