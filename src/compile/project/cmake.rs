//! Configuring a CMake project in our cache, and reading the commands that it writes there.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::Reading;
use super::learn::{Script, learn};
use super::recipe::{self, Program, Recipe};
use super::sandbox;
use super::step::{self, Step};
use super::system::System;
use crate::compile::build::require_room;
use crate::compile::diagnostics::{self, Texts};
use crate::compile::{Error, Outcome};

#[derive(Deserialize)]
struct CompileCommand {
    directory: PathBuf,
    command: String,
}

/// Where CMake builds for a GPU.
pub fn own_folder(system: &System) -> PathBuf {
    system.folder.join("cmake")
}

/// The goal follows.
pub fn build_command(system: &System, folder: &Path) -> Result<Command, Error> {
    let mut cmake = system.command("cmake")?;
    cmake.arg("--build").arg(folder).arg("--");
    Ok(cmake)
}

pub fn read(system: &System) -> Result<Reading, Error> {
    forget_other_tools(system)?;
    match system.resolver.is_plain_gpu_build() {
        true => configure(system),
        false => watch(system),
    }
}

/// The first step of the project's own build.
fn configure(system: &System) -> Result<Reading, Error> {
    let folder = own_folder(system);
    let configure = configure_command(system, &folder)?;
    let shown = system.show(&configure);
    let configured = system.conclude(shown, system.run(configure)?, &Program::default());
    if configured.outcome == Outcome::Failed {
        require_room(&system.folder, &configured.log)?;
        return Ok(Reading {
            failure: Some(configured),
            ..Reading::default()
        });
    }
    let mut recipe = targets_in(&folder);
    recipe.remarks = configured.diagnostics;
    // If this fails, checks while typing merely go without the project's flags.
    let _ = recipe.store(&recipe::goals_in(&system.folder).join("cmake"));
    Ok(Reading {
        recipe,
        failure: None,
    })
}

/// Even configuring may write beside the sources, so for a rebuild that too is done in the sandbox.
/// Then the chosen target is built there, for the sake of the files that it generates.
fn watch(system: &System) -> Result<Reading, Error> {
    let folder = sandbox::build_folder(system);
    if !folder.join("Makefile").exists() {
        sandbox::remove(&recipe::goals_in(&system.folder));
    }
    let configure = || Ok(vec![configure_command(system, &folder)?]);
    let configured = learn(
        system,
        &Script {
            commands: &configure,
            builds: false,
        },
    )?;
    if configured.reading.failure.is_some() {
        return Ok(configured.reading);
    }
    let targets = targets_in(&folder);
    let owners = system.resolver.owners(&targets);
    let target = match system.resolver.named_together(&targets, &owners) {
        Some(_) => owners.first().copied(),
        None => system.resolver.choose_program(owners)?,
    };
    let Some(target) = target else {
        return Ok(Reading::default());
    };
    let commands = || {
        let mut build = build_command(system, &folder)?;
        build.args(&target.goal);
        Ok(vec![configure_command(system, &folder)?, build])
    };
    let mut reading = learn(
        system,
        &Script {
            commands: &commands,
            builds: true,
        },
    )?
    .reading;
    let recipe = &mut reading.recipe;
    for program in recipe
        .programs
        .iter_mut()
        .filter(|it| it.output == target.output)
    {
        program.name.clone_from(&target.name);
    }
    // Sources that are named together may be of several targets.
    let others = targets
        .programs
        .iter()
        .filter(|it| it.output != target.output);
    let is_together = system.resolver.request.sources.len() > 1;
    recipe
        .programs
        .extend(others.filter(|_| is_together).cloned());
    let texts = Texts::new(&system.root.folder, std::iter::empty());
    recipe
        .remarks
        .extend(diagnostics::read(&configured.log, texts, Outcome::Built));
    Ok(reading)
}

fn targets_in(folder: &Path) -> Recipe {
    let json = fs::read(folder.join("compile_commands.json")).unwrap_or_default();
    let entries = serde_json::from_slice::<Vec<CompileCommand>>(&json).unwrap_or_default();
    // This file has the commands as make reads them.
    let read = |it: CompileCommand| step_of(&it.command.replace("$$", "$"), &it.directory);
    let mut steps: Vec<Step> = entries.into_iter().filter_map(read).collect();
    let targets = fs::read_to_string(folder.join("CMakeFiles/TargetDirectories.txt"));
    let targets = targets.unwrap_or_default();
    steps.extend(targets.lines().flat_map(|it| link_steps(it.as_ref())));
    let mut recipe = Recipe::of(&steps, folder);
    for program in &mut recipe.programs {
        program.name = program.goal.clone().unwrap_or_default();
    }
    recipe
}

fn step_of(command: &str, folder: &Path) -> Option<Step> {
    let read = |file: &Path| fs::read_to_string(file).ok();
    Step::read(
        &step::with_option_files(&shlex::split(command)?, folder, read),
        folder,
    )
}

/// `target` is `FOLDER/CMakeFiles/NAME.dir`.
fn link_steps(target: &Path) -> Vec<Step> {
    let script = fs::read_to_string(target.join("link.txt")).unwrap_or_default();
    let folder = target.ancestors().nth(2).unwrap_or(target);
    let steps = script.lines().filter_map(|line| step_of(line, folder));
    let goal = target
        .file_stem()
        .map(|name| name.to_string_lossy().into_owned());
    steps
        .map(|step| Step {
            goal: goal.clone(),
            ..step
        })
        .collect()
}

/// CMake keeps the first compilers and options that it is given.
fn forget_other_tools(system: &System) -> Result<(), Error> {
    let settings = &system.resolver.builder.settings;
    let cmake = system.command("cmake")?;
    let tools = (
        cmake.get_program(),
        system.toolkit.nvcc(),
        &settings.host_compiler,
    );
    let tools = format!("{tools:?} {:?}", settings.project_arguments);
    let record = system.folder.join("tools");
    if fs::read_to_string(&record).ok().as_ref() != Some(&tools) {
        sandbox::remove(&own_folder(system));
        sandbox::remove(&sandbox::build_folder(system));
        fs::write(&record, tools).map_err(Error::no_cache(&system.folder))?;
    }
    Ok(())
}

fn configure_command(system: &System, folder: &Path) -> Result<Command, Error> {
    let settings = &system.resolver.builder.settings;
    let mut values: Vec<(&str, OsString)> = vec![
        ("CMAKE_EXPORT_COMPILE_COMMANDS", "ON".into()),
        (
            "CMAKE_PROJECT_INCLUDE_BEFORE",
            system.cmake_overrides().into(),
        ),
        ("CUDAToolkit_ROOT", system.toolkit.root().into()),
    ];
    let gpu = system.gpu_architecture;
    values.extend(gpu.map(|sm| ("CMAKE_CUDA_ARCHITECTURES", sm.to_string().into())));
    let mut cmake = system.command("cmake")?;
    cmake
        .arg("-S")
        .arg(&system.root.folder)
        .arg("-B")
        .arg(folder);
    cmake.args([
        "-G",
        "Unix Makefiles",
        "-Wno-dev",
        "-Wno-deprecated",
        "--no-warn-unused-cli",
    ]);
    for (name, value) in values {
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(value);
        cmake.arg(definition);
    }
    cmake
        .args(&settings.project_arguments)
        .env("CUDACXX", system.toolkit.nvcc());
    cmake.envs(
        settings
            .host_compiler
            .iter()
            .map(|host| ("CUDAHOSTCXX", host)),
    );
    Ok(cmake)
}
