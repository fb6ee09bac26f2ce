//! Running a project's own build system.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::recipe::{self, Program, Recipe};
use super::root::Kind;
use super::shell::{self, Line};
use super::step::Step;
use super::{Resolver, Root, cmake, make, replay};
use crate::compile::build::shell_line;
use crate::compile::diagnostics::{self, Texts};
use crate::compile::{Build, Diagnostic, Error, Outcome, Severity, Target, Toolkit};
use crate::folders::create_private;
use crate::host::Environment;
use crate::host::process::{self, Finished};
use crate::text::storage::Stamp;

/// How many projects keep their folder in the cache.
const KEPT: usize = 12;
const LOCK_RETRY: Duration = Duration::from_millis(100);

/// A failure that comes from the machine that a project was written on, not from its code.
static OUTDATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)unsupported gpu architecture '\w+'|value '\w+' is not defined for option 'gpu-\w+'",
        r"|[^\s:]*nvcc: (no such file or directory|(command )?not found)",
    ))
    .expect("a valid pattern")
});

pub enum Reading {
    Recipe(Recipe),
    Failed(Build),
}

pub struct System<'a> {
    pub job: Resolver<'a>,
    pub root: &'a Root,
    pub toolkit: Toolkit,
    /// Ours, in the cache.
    pub folder: PathBuf,
    environment: Environment,
    /// Two builds in one folder would spoil each other's files.
    _lock: File,
}

impl<'a> System<'a> {
    pub fn open(job: Resolver<'a>, root: &'a Root) -> Result<Self, Error> {
        let toolkit = job.builder.toolkit()?;
        let folder = recipe::folder_for(&job.builder.folders, root);
        let lock = create_private(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .map_err(Error::io("write in", &folder))?;
        // Some file systems have no locks, and a build goes ahead without one.
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            job.cancel.check()?;
            std::thread::sleep(LOCK_RETRY);
        }
        forget_oldest(&folder);
        Ok(Self {
            environment: environment(job, &toolkit)?,
            job,
            root,
            toolkit,
            folder,
            _lock: lock,
        })
    }

    pub fn read(&self) -> Result<Reading, Error> {
        let reading = match self.root.kind {
            Kind::Make(makefile) => make::read(self, makefile),
            Kind::Cmake => cmake::read(self),
        }?;
        if let Reading::Recipe(recipe) = &reading {
            recipe.remember(&self.job.builder.folders, self.root);
        }
        Ok(reading)
    }

    pub fn build(&self, program: &Program, recipe: &Recipe) -> Result<Build, Error> {
        let request = self.job.request;
        // A build system would not notice that the flags had changed.
        let is_plain = request.flags.is_empty() && request.defines.is_empty();
        let mut build = match request.target {
            Target::Gpu(_) if is_plain && !program.is_run_by_goal => {
                self.build_or_replay(program)?
            }
            _ => replay::build(self.job, program)?,
        };
        build.diagnostics.extend(recipe.remarks.iter().cloned());
        Ok(build)
    }

    fn build_or_replay(&self, program: &Program) -> Result<Build, Error> {
        let before = Stamp::at(&program.output);
        let mut build = self.build_goal(program)?;
        let after = Stamp::at(&program.output);
        if build.outcome != Outcome::Failed && after.is_some() {
            build.artifact = Some(program.output.clone());
            if before == after {
                build.outcome = Outcome::Cached;
            }
            return Ok(build);
        }
        let why = match OUTDATED.find(&build.log) {
            _ if build.outcome != Outcome::Failed => format!("it left no {}", program.name),
            Some(found) => found.as_str().to_owned(),
            None => return Ok(build),
        };
        let mut build = replay::build(self.job, program)?;
        build.diagnostics.push(Diagnostic {
            file: Some(self.root.file()),
            explanation: Some(
                "Its commands were run again in warpdeck's cache, with this machine's nvcc and GPU."
                    .into(),
            ),
            ..Diagnostic::new(
                Severity::Warning,
                format!("this does not build here as it is written: {why}"),
            )
        });
        Ok(build)
    }

    /// For a Makefile whose commands we cannot follow: runs it, and looks for what it made.
    pub fn build_blindly(&self) -> Result<Option<Build>, Error> {
        if self.job.request.target == Target::Emulator {
            return Ok(None);
        }
        let mut build = self.build_goal(&Program::default())?;
        if build.outcome != Outcome::Failed {
            build.artifact = self.job.choose(make::executables(&self.root.folder))?;
        }
        Ok(Some(build))
    }

    fn build_goal(&self, program: &Program) -> Result<Build, Error> {
        self.job.require_saved(self.root, |_| true)?;
        let mut command = match self.root.kind {
            Kind::Make(_) => make::command(self)?,
            Kind::Cmake => cmake::build_command(self)?,
        };
        command.args(&program.goal);
        // These come first, so that the project's own -g wins.
        let mut flags = OsString::from("-Xcompiler -g1 -Xptxas -v ");
        let is_debug = |flag: &String| flag == "-G" || flag == "--device-debug";
        if !program.units.iter().flat_map(|it| &it.flags).any(is_debug) {
            flags.push("-lineinfo ");
        }
        flags.push(
            self.environment
                .get("NVCC_PREPEND_FLAGS")
                .unwrap_or_default(),
        );
        command.env("NVCC_PREPEND_FLAGS", flags);
        let shown = self.show(&command);
        let finished = self.run(command)?;
        Ok(self.conclude(shown, finished, program))
    }

    pub fn command(&self, tool: &'static str) -> Result<Command, Error> {
        let program = self.environment.which(tool).ok_or(Error::NoTool(tool))?;
        let mut command = self.environment.command(program);
        // The parser reads English, and a make that started us has nothing to say to this one.
        command.current_dir(&self.root.folder).env("LC_ALL", "C");
        command.env_remove("MAKEFLAGS").env_remove("MAKELEVEL");
        Ok(command)
    }

    pub fn run(&self, command: Command) -> Result<Finished, Error> {
        Ok(process::run(
            command,
            self.job.request.priority,
            self.job.cancel,
        )?)
    }

    pub fn show(&self, command: &Command) -> String {
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        shell_line(&self.root.folder, words)
    }

    /// The build that a finished command amounts to, with no artifact yet.
    pub fn conclude(&self, command: String, finished: Finished, program: &Program) -> Build {
        let outcome = match finished.status.success() {
            true => Outcome::Built,
            false => Outcome::Failed,
        };
        let Resolver {
            builder, request, ..
        } = self.job;
        let read = |unit: &recipe::Unit| builder.read_sources(&unit.request(request)).ok();
        let sources: Vec<_> = program.units.iter().filter_map(read).collect();
        let files = sources.iter().flat_map(|sources| &sources.files);
        let texts = files.map(|file| (file.path.as_path(), &file.bytes[..]));
        let texts = Texts::new(&self.root.folder, texts);
        Build {
            outcome,
            artifact: None,
            diagnostics: diagnostics::read(&finished.output, texts, outcome),
            log: finished.output,
            command,
            cuda_version: None,
            project: Some(self.root.folder.clone()),
            elapsed: Duration::ZERO,
        }
    }

    /// The steps in one line for the shell.
    pub fn steps(&self, script: &str, folder: &Path) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        for line in shell::commands(script, folder) {
            let mut words = shlex::split(&line.text).unwrap_or_default();
            if Step::is_one(&words) && line.text.contains(['*', '?', '$', '`', '~']) {
                words = self.expand(&line)?;
            }
            steps.extend(Step::read(&words, &line.folder));
        }
        Ok(steps)
    }

    /// Has the shell fill in patterns, variables and `pkg-config` calls.
    fn expand(&self, line: &Line) -> Result<Vec<String>, Error> {
        let mut shell = self.command("sh")?;
        if line.folder.is_dir() {
            shell.current_dir(&line.folder);
        }
        shell.args([
            "-c",
            &format!(r"exec 2>/dev/null; printf '%s\0' {}", line.text),
        ]);
        let words = self.run(shell)?.output;
        Ok(words.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The user's variables, and what lets a build system find the toolkit wherever that is.
fn environment(job: Resolver, toolkit: &Toolkit) -> Result<Environment, Error> {
    let builder = job.builder;
    let mut environment = replay::linking_environment(builder, toolkit)?;
    let root = toolkit.root();
    if environment.which("nvcc").as_deref() != Some(toolkit.nvcc()) {
        let path = std::env::split_paths(environment.get("PATH").unwrap_or_default());
        let path = std::env::join_paths([root.join("bin")].into_iter().chain(path));
        environment = path
            .into_iter()
            .fold(environment, |it, path| it.with("PATH", path));
    }
    // Among the system's own headers, it would upset their order.
    if root != Path::new("/usr") {
        environment = replay::extended(environment, "CPATH", &[root.join("include")]);
    }
    let host = builder.settings.host_compiler.as_deref();
    let defaults = [
        ("CUDA_HOME", Some(root)),
        ("CUDA_PATH", Some(root)),
        ("NVCC_CCBIN", host),
    ];
    for (name, value) in defaults {
        if let (None, Some(value)) = (environment.get(name), value) {
            environment = environment.with(name, OsStr::new(value));
        }
    }
    Ok(environment)
}

fn forget_oldest(newest: &Path) {
    let all = newest.parent().and_then(|parent| parent.read_dir().ok());
    let used = |folder: PathBuf| {
        Some((
            folder.join("lock").metadata().ok()?.modified().ok()?,
            folder,
        ))
    };
    let folders = all
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut folders: Vec<_> = folders.filter_map(used).collect();
    folders.sort();
    for (_, folder) in folders.iter().rev().skip(KEPT) {
        let _ = fs::remove_dir_all(folder);
    }
}
