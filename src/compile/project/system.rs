//! A project's folder in our cache, and the commands and variables of its build system.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::recipe::{self, Program};
use super::root::Kind;
use super::{Resolver, Root, replay};
use crate::compile::build::{architectures, shell_line};
use crate::compile::diagnostics::{self, Texts};
use crate::compile::{
    Arch, Build, Component, Coverage, Error, Outcome, PASCAL, Target, Toolkit, setup,
};
use crate::folders::{Folders, create_private};
use crate::host::Environment;
use crate::host::process::{self, Finished};

/// How many projects keep their folder in the cache.
const KEPT: usize = 12;
const TOOLCHAIN: &str = "CMAKE_TOOLCHAIN_FILE";
const LOCK_RETRY: Duration = Duration::from_millis(100);

pub struct System<'a> {
    pub resolver: Resolver<'a>,
    pub root: &'a Root,
    pub toolkit: Toolkit,
    /// Ours, in the cache.
    pub folder: PathBuf,
    pub environment: Environment,
    /// The newest that the toolkit has and that the GPU runs, if one is known.
    pub gpu_architecture: Option<u32>,
    /// Two builds in one folder would spoil each other's files.
    _lock: File,
}

impl<'a> System<'a> {
    pub fn open(resolver: Resolver<'a>, root: &'a Root) -> Result<Self, Error> {
        let toolkit = resolver.builder.toolkit()?;
        let folder = recipe::folder_for(&resolver.builder.folders, root);
        let lock = create_private(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .map_err(Error::no_cache(&folder))?;
        // Some file systems have no locks, and a build goes ahead without one.
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            resolver.cancel.check()?;
            std::thread::sleep(LOCK_RETRY);
        }
        forget_all_but(&resolver.builder.folders, KEPT);
        let mut system = Self {
            environment: environment(resolver, &toolkit)?,
            gpu_architecture: None,
            resolver,
            root,
            toolkit,
            folder: folder.canonicalize().unwrap_or(folder),
            _lock: lock,
        };
        system.prepare_for_cmake()?;
        Ok(system)
    }

    pub fn cmake_overrides(&self) -> PathBuf {
        let sm = self.gpu_architecture.unwrap_or_default();
        self.folder.join(format!("overrides-{sm}.cmake"))
    }

    /// Writes the overrides for this toolkit and GPU. A Makefile may start CMake too.
    fn prepare_for_cmake(&mut self) -> Result<(), Error> {
        let nvcc = self.toolkit.nvcc();
        let mut list = self.environment.command(nvcc);
        list.arg("--list-gpu-arch");
        let mut known = architectures(&self.run(list)?.output);
        known.sort_unstable();
        if let Target::Gpu(Arch::Sm(sm)) = self.resolver.request.target {
            self.gpu_architecture = known.iter().copied().rfind(|known| *known <= sm);
        }
        let architecture =
            (self.gpu_architecture).or(known.iter().copied().find(|sm| *sm >= PASCAL));
        let known: Vec<String> = known.iter().map(u32::to_string).collect();
        let text = format!(
            "set(WARPDECK_NVCC [==[{}]==])\nset(WARPDECK_KNOWN {})\nset(WARPDECK_ARCHITECTURE {})\n{}",
            nvcc.display(),
            known.join(" "),
            architecture.unwrap_or_default(),
            include_str!("overrides.cmake")
        );
        let file = self.cmake_overrides();
        if fs::read_to_string(&file).ok().as_ref() != Some(&text) {
            fs::write(&file, text).map_err(Error::no_cache(&self.folder))?;
        }
        Ok(())
    }

    /// Gives the overrides to a Makefile's CMake. Only for the sandbox, since CMake notes a
    /// toolchain file in its build folder.
    pub fn override_inner_cmake(&self, command: &mut Command) {
        if self.root.kind != Kind::Cmake && self.environment.get(TOOLCHAIN).is_none() {
            command.env(TOOLCHAIN, self.cmake_overrides());
        }
    }

    /// Whether a Makefile failed for want of CMake.
    pub fn lacks_cmake(&self, log: &str) -> bool {
        let complaints = [
            "cmake: No such file",
            "cmake: not found",
            "cmake: command not found",
        ];
        let is_named = |it: &&str| log.to_lowercase().contains(&it.to_lowercase());
        self.environment.which("cmake").is_none() && complaints.iter().any(is_named)
    }

    pub fn command(&self, tool: &'static str) -> Result<Command, Error> {
        let program = self.environment.which(tool).ok_or(match tool {
            "cmake" => Error::Missing(Component::Cmake),
            _ => Error::NoTool(tool),
        })?;
        let mut command = self.environment.command(program);
        // The parser reads English, and a make that started us has nothing to say to this one.
        command.current_dir(&self.root.folder).env("LC_ALL", "C");
        command.env_remove("MAKEFLAGS").env_remove("MAKELEVEL");
        Ok(command)
    }

    pub fn run(&self, command: Command) -> Result<Finished, Error> {
        Ok(process::run(
            command,
            self.resolver.request.priority,
            self.resolver.cancel,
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
        } = self.resolver;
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
            folder: None,
            coverage: Coverage::Whole,
            units: Vec::new(),
            elapsed: Duration::ZERO,
        }
    }
}

/// The user's variables, and what lets a build system find the toolkit wherever that is.
fn environment(resolver: Resolver, toolkit: &Toolkit) -> Result<Environment, Error> {
    let builder = resolver.builder;
    let mut environment = replay::linking_environment(builder, toolkit)?;
    let root = toolkit.root();
    if environment.which("nvcc").as_deref() != Some(toolkit.nvcc()) {
        let path = std::env::split_paths(environment.get("PATH").unwrap_or_default());
        let path = std::env::join_paths([root.join("bin")].into_iter().chain(path));
        environment = path
            .into_iter()
            .fold(environment, |it, path| it.with("PATH", path));
    }
    if environment.which("cmake").is_none()
        && let Some(root) = builder.installed(Component::Cmake)
    {
        let ours = setup::cmake_folder(&root);
        environment = replay::extended(environment, "PATH", &[ours.join("bin")]);
    }
    // Among the system's own headers, it would upset their order.
    if root != Path::new("/usr") {
        environment = replay::extended(environment, "CPATH", &[toolkit.include_folder()]);
    }
    let host = builder.settings.host_compiler.as_deref();
    let defaults = [
        ("CUDA_HOME", Some(root)),
        ("CUDA_PATH", Some(root)),
        ("NVCC_CCBIN", host),
        // CMake 4 refuses a project that asks for a version before this.
        ("CMAKE_POLICY_VERSION_MINIMUM", Some("3.5".as_ref())),
    ];
    for (name, value) in defaults {
        if let (None, Some(value)) = (environment.get(name), value) {
            environment = environment.with(name, OsStr::new(value));
        }
    }
    Ok(environment)
}

/// Removes the folders of all but the projects built last, and those being built now.
pub fn forget_all_but(folders: &Folders, kept: usize) {
    let all = folders.cache.join("projects").read_dir();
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
    for (_, folder) in folders.iter().rev().skip(kept) {
        let lock = File::options().write(true).open(folder.join("lock"));
        if !matches!(
            lock.as_ref().map(File::try_lock),
            Ok(Err(TryLockError::WouldBlock))
        ) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
