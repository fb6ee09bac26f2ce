//! `warpdeck build`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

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
    if args.json {
        let document = serde_json::json!({
            "ok": build.outcome != Outcome::Failed,
            "cached": build.outcome == Outcome::Cached,
            "program": build.artifact.as_deref().map(Path::to_string_lossy),
            "command": build.command,
            "diagnostics": serde_json::to_value(&build.diagnostics)?,
        });
        writeln!(io::stdout(), "{document:#}")?;
    } else {
        print_diagnostics(&mut io::stdout(), &build.diagnostics)?;
    }
    let how = match build.outcome {
        Outcome::Failed => return Ok(ExitCode::FAILURE),
        Outcome::Cached => "Up to date",
        Outcome::Built => "Built",
    };
    let Some(mut program) = build.artifact else {
        anyhow::ensure!(args.output.is_none(), Error::NothingMade);
        writeln!(io::stderr(), "{how}.")?;
        return Ok(ExitCode::SUCCESS);
    };
    // Copying what make built onto itself would empty it.
    let is_elsewhere = |output: &PathBuf| output.canonicalize().ok() != program.canonicalize().ok();
    if let Some(output) = args.output.filter(is_elsewhere) {
        let is_source = |source: &PathBuf| source.canonicalize().ok() == output.canonicalize().ok();
        anyhow::ensure!(
            !args.program.sources.iter().any(is_source),
            "-o names a source file"
        );
        std::fs::copy(&program, &output)
            .with_context(|| format!("cannot write {}", output.display()))?;
        program = output;
    }
    writeln!(io::stderr(), "{how}: {}", program.display())?;
    Ok(ExitCode::SUCCESS)
}
