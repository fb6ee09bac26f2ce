//! The program that a subcommand is about: its project, its settings, and building it.

use std::cell::OnceCell;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::interrupts;
use super::open::resolve;
use super::setup::{self, Consent};
use crate::compile::{Build, BuildRequest, Builder, Define, Diagnostic, Error, Root, Target};
use crate::folders::Folders;
use crate::gpu;
use crate::host::{Cancel, Environment, modules};
use crate::launch;
use crate::settings::{self, Change, Layer, PROJECT_FILE, Settings, Trust, Withheld};
use crate::words::without_controls;

/// The arguments of every subcommand that builds something.
#[derive(clap::Args)]
pub struct Program {
    /// A folder, a file of a project, or several sources to link
    #[arg(required = true, value_name = "PATH")]
    pub sources: Vec<PathBuf>,
    /// Which program, where the folder has several
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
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
    /// The nearest of these to have a project file: the path's own folder, its build system's, and
    /// the working folder above it.
    fn of(source: &Path) -> Self {
        let source = std::path::absolute(source).unwrap_or_default();
        let beside = source
            .parent()
            .filter(|_| !source.is_dir())
            .unwrap_or(&source)
            .to_owned();
        let root = Root::all_above(&source)
            .into_iter()
            .next()
            .map(|root| root.folder);
        let here = std::env::current_dir()
            .ok()
            .filter(|here| source.starts_with(here));
        let has_file = |folder: &PathBuf| folder.join(PROJECT_FILE).exists();
        let project = settings::project_of(&beside).to_owned();
        let candidates = [Some(beside.clone()), root.clone(), here, Some(project)];
        let folder = candidates.into_iter().flatten().find(has_file);
        let folder = folder.or(root).unwrap_or(beside);
        let load = || settings::load(&Folders::of_user(), &folder, Trust::Implied);
        let mut loaded = load();
        if can_ask() && !loaded.withheld.is_empty() {
            if let Err(error) = loaded.withheld.iter().try_for_each(ask_to_accept) {
                super::say(format!("cannot accept the settings: {error}"));
            }
            loaded = load();
        }
        for problem in &loaded.problems {
            super::say(problem);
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
            .get_or_init(|| Project::of(self.source()).into())
    }

    /// For a command line, that is the working folder.
    pub fn source(&self) -> &Path {
        self.sources.first().map_or(".".as_ref(), PathBuf::as_path)
    }

    /// The project's.
    pub fn folder(&self) -> &Path {
        &self.project().folder
    }

    pub fn defines(&self) -> &[Define] {
        &self.defines
    }

    pub fn request(&self, target: Target) -> io::Result<BuildRequest> {
        if self.sources.is_empty() {
            return Err(io::Error::other(
                "this needs a PATH, and takes no --command",
            ));
        }
        let mut request = BuildRequest::new(self.source(), target);
        request.sources = self
            .sources
            .iter()
            .map(|path| resolve(path))
            .collect::<Result<_, _>>()?;
        request.folder.clone_from(&self.project().folder);
        request.defines.clone_from(&self.defines);
        request.program.clone_from(&self.target);
        Ok(request)
    }

    pub fn builder(&self) -> anyhow::Result<Builder> {
        Ok(Builder {
            settings: self.settings().build.clone(),
            environment: self.environment()?.clone(),
            folders: Folders::of_user(),
        })
    }

    /// Builds it, and on a terminal asks which program is meant if that is not known.
    pub fn build(&self, target: Target) -> anyhow::Result<Build> {
        let mut request = self.request(target)?;
        let built = self.build_request(&request);
        let Some(names) = programs_to_choose_from(&built).filter(|_| can_ask()) else {
            return built;
        };
        let name = ask_which(names)?;
        let change = Change::new(Layer::Project, "build").set("target", name.as_str());
        match change.write(&Folders::of_user(), &self.project().folder) {
            Ok(()) => writeln!(
                io::stderr(),
                "warpdeck: noted in {PROJECT_FILE}; --target names another"
            ),
            Err(error) => writeln!(io::stderr(), "warpdeck: {error:#}"),
        }?;
        request.program = Some(name);
        self.build_request(&request)
    }

    /// Builds every program that the path is a part of.
    pub fn build_all(&self, target: Target) -> anyhow::Result<Build> {
        let mut request = self.request(target)?;
        let built = self.build_request(&request);
        let names = programs_to_choose_from(&built).unwrap_or_default().to_vec();
        let mut builds = Vec::new();
        for name in names {
            request.program = Some(name);
            builds.push(self.build_request(&request)?);
        }
        let all = builds.into_iter().reduce(Build::followed_by);
        all.map_or(built, |all| {
            Ok(Build {
                artifact: None,
                ..all
            })
        })
    }

    fn build_request(&self, request: &BuildRequest) -> anyhow::Result<Build> {
        self.with_tools(|builder, cancel| launch::build(builder, request, cancel))
    }

    /// The one source file, for a subcommand that is about a file and not a program.
    pub fn only_file(&self) -> anyhow::Result<PathBuf> {
        match &self.sources[..] {
            [file] if !file.is_dir() => Ok(resolve(file)?),
            _ => anyhow::bail!("name one source file"),
        }
    }

    /// Does `work`, offering to install any part of the toolkit that it finds missing.
    pub fn with_tools<T>(
        &self,
        work: impl Fn(&Builder, &Cancel) -> Result<T, Error>,
    ) -> anyhow::Result<T> {
        let builder = self.builder()?;
        let mut offered = None;
        loop {
            match interrupts::cancellable(|cancel| work(&builder, cancel)) {
                Err(Error::Missing(part)) if offered.replace(part) != Some(part) => {
                    setup::offer(&builder, part, self.consent)?;
                }
                done => return Ok(done?),
            }
        }
    }
}

fn programs_to_choose_from(built: &anyhow::Result<Build>) -> Option<&[String]> {
    match built.as_ref().err()?.downcast_ref()? {
        Error::WhichProgram(names) => Some(names),
        _ => None,
    }
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn read_answer() -> io::Result<String> {
    let line = io::stdin().lock().lines().next().transpose()?;
    Ok(line.unwrap_or_default())
}

fn ask_to_accept(withheld: &Withheld) -> io::Result<()> {
    let why = withheld.exposure.as_ref().map(|why| format!(", and {why}"));
    super::say(format!(
        "these settings in {} can run commands as you{}:\n\n{}",
        withheld.file.display(),
        why.unwrap_or_default(),
        withheld.text
    ));
    write!(io::stderr(), "Use them, until they change? [y/N] ")?;
    match read_answer()?.trim().to_lowercase().as_str() {
        "y" | "yes" => withheld.accept(&Folders::of_user()),
        _ => Ok(()),
    }
}

fn ask_which(names: &[String]) -> anyhow::Result<String> {
    for (number, name) in (1..).zip(names) {
        writeln!(io::stderr(), "{number:3}  {}", without_controls(name))?;
    }
    write!(io::stderr(), "Which program? ")?;
    let answer = read_answer()?;
    let is_meant = |(number, name): &(u32, &String)| {
        [&number.to_string(), *name]
            .iter()
            .any(|it| *it == answer.trim())
    };
    let (_, name) = (1..)
        .zip(names)
        .find(is_meant)
        .context("that is none of the programs")?;
    Ok(name.clone())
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
        writeln!(out, "{}", without_controls(&lines.join("\n")))?;
    }
    Ok(())
}
