//! `warpdeck build`.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::outputs::Output;
use super::program::{Program, print_diagnostics};
use crate::compile::{Arch, Error, Outcome, Target};
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Also print the nvcc command and the tools' own output, to stderr
    #[arg(short, long)]
    verbose: bool,
    /// Copy the program to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let arch = Arch::for_gpus(args.program.gpus().ok().as_ref());
    let build = match args.output {
        Some(_) => args.program.build(Target::Gpu(arch)),
        None => args.program.build_all(Target::Gpu(arch)),
    }?;
    if args.verbose {
        write!(
            io::stderr(),
            "{}\n{}",
            without_controls(&build.command),
            without_controls(&build.log)
        )?;
    }
    let program = match (build.artifact.as_deref(), &args.output) {
        (Some(program), Some(output)) => Some(copy(program, output)?),
        (None, Some(_)) if build.outcome != Outcome::Failed => {
            return Err(Error::NothingMade.into());
        }
        (program, _) => program,
    };
    if args.json {
        let document = serde_json::json!({
            "ok": build.outcome != Outcome::Failed,
            "cached": build.outcome == Outcome::Cached,
            "program": build.artifact.as_deref().map(Path::to_string_lossy),
            "command": build.command,
            "diagnostics": serde_json::to_value(&build.diagnostics)?,
        });
        super::json::print(&document)?;
    } else {
        print_diagnostics(&mut io::stdout(), &build.diagnostics)?;
    }
    let how = match build.outcome {
        Outcome::Failed => return Ok(ExitCode::FAILURE),
        Outcome::Cached => "Up to date",
        Outcome::Built => "Built",
    };
    match program {
        Some(program) => writeln!(io::stderr(), "{how}: {}", program.display())?,
        None => writeln!(io::stderr(), "{how}.")?,
    }
    Ok(ExitCode::SUCCESS)
}

fn copy<'a>(program: &Path, output: &'a Path) -> anyhow::Result<&'a Path> {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    // Copying what make built onto itself would empty it.
    if identity(output) != identity(program) {
        Output::Program(program).check(output)?;
        std::fs::copy(program, output)
            .with_context(|| format!("cannot write {}", output.display()))?;
    }
    Ok(output)
}
