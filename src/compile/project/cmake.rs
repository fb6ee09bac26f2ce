//! Configuring a CMake project in our cache, and reading the commands that it writes there.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::recipe::{Program, Recipe};
use super::step::Step;
use super::system::{Reading, System};
use crate::compile::build::architectures;
use crate::compile::{Arch, Error, Outcome, Target};

#[derive(Deserialize)]
struct CompileCommand {
    directory: PathBuf,
    command: String,
}

fn build_folder(system: &System) -> PathBuf {
    system.folder.join("cmake")
}

/// The goal follows.
pub fn build_command(system: &System) -> Result<Command, Error> {
    let mut cmake = system.command("cmake")?;
    cmake.arg("--build").arg(build_folder(system)).arg("--");
    Ok(cmake)
}

pub fn read(system: &System) -> Result<Reading, Error> {
    let configure = configure_command(system)?;
    let shown = system.show(&configure);
    let configured = system.conclude(shown, system.run(configure)?, &Program::default());
    if configured.outcome == Outcome::Failed {
        return Ok(Reading::Failed(configured));
    }
    let folder = build_folder(system);
    let json = fs::read(folder.join("compile_commands.json")).unwrap_or_default();
    let mut steps = Vec::new();
    for entry in serde_json::from_slice::<Vec<CompileCommand>>(&json).unwrap_or_default() {
        // This file has the commands as make reads them.
        steps.extend(system.steps(&entry.command.replace("$$", "$"), &entry.directory)?);
    }
    let targets = fs::read_to_string(folder.join("CMakeFiles/TargetDirectories.txt"));
    let targets = targets.unwrap_or_default();
    steps.extend(
        targets
            .lines()
            .flat_map(|target| link_steps(target.as_ref())),
    );
    let mut recipe = Recipe::of(&steps, &folder);
    for program in &mut recipe.programs {
        program.name = program.goal.clone().unwrap_or_default();
    }
    recipe.remarks = configured.diagnostics;
    Ok(Reading::Recipe(recipe))
}

/// `target` is `FOLDER/CMakeFiles/NAME.dir`.
fn link_steps(target: &Path) -> Vec<Step> {
    let script = fs::read_to_string(target.join("link.txt")).unwrap_or_default();
    let folder = target.ancestors().nth(2).unwrap_or(target);
    let commands = script.lines().filter_map(shlex::split);
    commands
        .filter_map(|words| Step::read(&words, folder))
        .map(|step| Step {
            goal: target
                .file_stem()
                .map(|name| name.to_string_lossy().into_owned()),
            ..step
        })
        .collect()
}

fn configure_command(system: &System) -> Result<Command, Error> {
    let settings = &system.job.builder.settings;
    let (folder, nvcc) = (build_folder(system), system.toolkit.nvcc());
    let mut cmake = system.command("cmake")?;
    // CMake keeps the first compilers and options that it is given.
    let tools = (cmake.get_program(), nvcc, &settings.host_compiler);
    let tools = format!("{tools:?} {:?}", settings.project_arguments);
    let (record, mend) = (
        system.folder.join("tools"),
        system.folder.join("mend.cmake"),
    );
    if fs::read_to_string(&record).ok().as_ref() != Some(&tools) {
        let _ = fs::remove_dir_all(&folder);
        fs::write(&record, tools).map_err(Error::io("write", &record))?;
    }
    fs::write(&mend, include_str!("mend.cmake")).map_err(Error::io("write", &mend))?;

    let mut list = system.job.builder.environment.command(nvcc);
    list.arg("--list-gpu-arch");
    let mut known = architectures(&system.run(list)?.output);
    known.sort_unstable();
    let gpu = match system.job.request.target {
        Target::Gpu(Arch::Sm(sm)) => known.iter().rfind(|known| **known <= sm),
        _ => None,
    };
    let architecture = gpu
        .or(known.first())
        .map(u32::to_string)
        .unwrap_or_default();
    let known: Vec<String> = known.iter().map(u32::to_string).collect();

    let mut values: Vec<(&str, OsString)> = vec![
        ("CMAKE_EXPORT_COMPILE_COMMANDS", "ON".into()),
        ("CMAKE_PROJECT_INCLUDE_BEFORE", mend.into()),
        ("CUDAToolkit_ROOT", system.toolkit.root().into()),
        ("WARPDECK_NVCC", nvcc.into()),
        ("WARPDECK_KNOWN", known.join(";").into()),
        ("WARPDECK_ARCHITECTURE", architecture.clone().into()),
    ];
    values.extend(gpu.map(|_| ("CMAKE_CUDA_ARCHITECTURES", architecture.into())));
    cmake.args(["-S", ".", "-B"]).arg(folder);
    cmake.args(["-G", "Unix Makefiles", "-Wno-dev", "-Wno-deprecated"]);
    for (name, value) in values {
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(value);
        cmake.arg(definition);
    }
    cmake.args(&settings.project_arguments).env("CUDACXX", nvcc);
    cmake.envs(
        settings
            .host_compiler
            .iter()
            .map(|host| ("CUDAHOSTCXX", host)),
    );
    Ok(cmake)
}
