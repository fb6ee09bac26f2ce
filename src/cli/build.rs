//! `warpdeck build`, and the building that other subcommands do first.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::interrupts;
use super::setup::{self, Consent};
use crate::folders::Folders;
use crate::gpu;
use crate::launcher::modules;
use crate::settings::{self, PROJECT_FILE, Settings, Trust};
use crate::toolchain::{
    Arch, Build, BuildRequest, Builder, Cancel, Define, Diagnostic, Environment, Error, Outcome,
    Target,
};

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

/// The arguments of every subcommand that builds something.
#[derive(clap::Args)]
pub struct Program {
    /// The source file, and any others that are linked with it
    #[arg(required = true, value_name = "PATH")]
    sources: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    #[command(flatten)]
    consent: Consent,
    #[arg(skip)]
    project: OnceCell<Box<Project>>,
    #[arg(skip)]
    environment: OnceCell<Environment>,
}

struct Project {
    folder: PathBuf,
    settings: Settings,
}

impl Project {
    /// The source's folder or, if only that has a project file, the working folder above it.
    fn of(source: &Path) -> Self {
        let source = std::path::absolute(source).unwrap_or_default();
        let beside = source.parent().unwrap_or(&source).to_owned();
        let here = std::env::current_dir()
            .ok()
            .filter(|here| source.starts_with(here));
        let has_file = |folder: &PathBuf| folder.join(PROJECT_FILE).exists();
        let folder = here
            .filter(|here| has_file(here) && !has_file(&beside))
            .unwrap_or(beside);
        let loaded = settings::load(&Folders::of_user(), &folder, Trust::Implied);
        for problem in &loaded.problems {
            let _ = writeln!(
                io::stderr(),
                "warpdeck: {}",
                printable(&problem.to_string())
            );
        }
        Self {
            folder,
            settings: loaded.settings,
        }
    }
}

impl Program {
    pub fn settings(&self) -> &Settings {
        &self.project().settings
    }

    /// Our variables, with the project's modules loaded: for whatever builds or runs.
    pub fn environment(&self) -> anyhow::Result<&Environment> {
        if let Some(environment) = self.environment.get() {
            return Ok(environment);
        }
        let loaded = modules::loaded(&Environment::current(), &self.settings().modules.load)?;
        Ok(self.environment.get_or_init(|| loaded))
    }

    /// This machine's GPUs, with the one to run on chosen.
    pub fn gpus(&self) -> gpu::Reading {
        let mut gpus = gpu::look()?;
        gpus.choose(&self.settings().gpu);
        gpus.in_use()?;
        Ok(gpus)
    }

    fn project(&self) -> &Project {
        self.project
            .get_or_init(|| Project::of(&self.sources[0]).into())
    }

    /// Builds it, offering to install whatever that needs.
    pub fn build(&self, target: Target) -> anyhow::Result<Build> {
        let mut request = BuildRequest::new(&self.sources[0], target);
        request.sources = self
            .sources
            .iter()
            .map(std::path::absolute)
            .collect::<Result<_, _>>()?;
        request.folder.clone_from(&self.project().folder);
        request.defines.clone_from(&self.defines);
        self.with_tools(|builder, cancel| builder.build(&request, cancel))
    }

    /// The one source file, for a subcommand that is about a file and not a program.
    pub fn only_file(&self) -> anyhow::Result<PathBuf> {
        match &self.sources[..] {
            [file] if !file.is_dir() => Ok(std::path::absolute(file)?),
            _ => anyhow::bail!("name one source file"),
        }
    }

    /// Does `work`, offering to install any part of the toolkit that it finds missing.
    pub fn with_tools<T>(
        &self,
        work: impl Fn(&Builder, &Cancel) -> Result<T, Error>,
    ) -> anyhow::Result<T> {
        let builder = Builder {
            settings: self.settings().build.clone(),
            environment: self.environment()?.clone(),
            folders: Folders::of_user(),
        };
        let mut offered = None;
        loop {
            match interrupts::cancellable(|cancel| work(&builder, cancel)) {
                Err(Error::Missing(part)) if offered.replace(part) != Some(part) => {
                    setup::offer(&builder.folders, &[part], self.consent)?;
                }
                done => return Ok(done?),
            }
        }
    }

    /// Builds it with the diagnostics on stderr. `None` means that it has errors.
    pub fn artifact(&self, target: Target) -> anyhow::Result<Option<PathBuf>> {
        let build = self.build(target)?;
        print_diagnostics(&mut io::stderr(), &build.diagnostics)?;
        Ok(build.artifact)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let arch = Arch::for_gpus(args.program.gpus().ok().as_ref());
    let build = args.program.build(Target::Gpu(arch))?;
    if args.verbose {
        write!(
            io::stderr(),
            "{}\n{}",
            printable(&build.command),
            printable(&build.log)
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
    let Some(mut program) = build.artifact else {
        return Ok(ExitCode::FAILURE);
    };
    if let Some(output) = args.output {
        let is_source = |source: &PathBuf| source.canonicalize().ok() == output.canonicalize().ok();
        anyhow::ensure!(
            !args.program.sources.iter().any(is_source),
            "-o names a source file"
        );
        std::fs::copy(&program, &output)
            .with_context(|| format!("cannot write {}", output.display()))?;
        program = output;
    }
    let how = if build.outcome == Outcome::Cached {
        "Up to date"
    } else {
        "Built"
    };
    writeln!(io::stderr(), "{how}: {}", program.display())?;
    Ok(ExitCode::SUCCESS)
}

/// Each as `file:line:column: severity: message`, with its notes and explanation indented below.
pub fn print_diagnostics(out: &mut dyn Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let here = std::env::current_dir().unwrap_or_default();
    let short = |path: &Path| path.strip_prefix(&here).unwrap_or(path).to_owned();
    for diagnostic in diagnostics {
        let file = diagnostic.file.as_deref().map(short);
        let mut lines = vec![
            Diagnostic {
                file,
                ..diagnostic.clone()
            }
            .to_string(),
        ];
        lines.extend(
            diagnostic
                .notes
                .iter()
                .map(|note| match (&note.file, note.line) {
                    (Some(file), Some(line)) => {
                        format!("    {} ({}:{line})", note.message, short(file).display())
                    }
                    _ => format!("    {}", note.message),
                }),
        );
        lines.extend(
            diagnostic
                .explanation
                .iter()
                .map(|explanation| format!("    {explanation}")),
        );
        writeln!(out, "{}", printable(&lines.join("\n")))?;
    }
    Ok(())
}

/// Compilers quote the source, and no escape sequence in it may reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{FFFD}",
    )
}
