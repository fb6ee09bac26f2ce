//! Which goal of a Makefile the user means, and what it builds.

use std::path::Path;
use std::process::Command;

use super::Reading;
use super::learn::{Script, learn};
use super::recipe::Product;
use super::rules::Rules;
use super::system::System;
use crate::compile::{Error, Target};

/// With this, each command knows the target that the outermost make is at.
const NAME_GOALS: &str = "--eval=export WARPDECK_GOAL_$(MAKELEVEL) = $@";
const ONLY_RULES: [&str; 4] = [
    "--print-data-base",
    "--eval=.PHONY: .warpdeck",
    "--eval=.warpdeck:",
    ".warpdeck",
];

pub fn command(system: &System) -> Result<Command, Error> {
    let mut make = system.command("make")?;
    make.args(&system.resolver.builder.settings.project_arguments);
    Ok(make)
}

/// The goal that the user named, or else the default one, or else the one that links their file.
pub fn read(system: &System) -> Result<Reading, Error> {
    let resolver = system.resolver;
    let noted = resolver.builder.settings.target.as_ref();
    let named = (resolver.request.program.as_ref()).or(noted.filter(|_| resolver.path.is_dir()));
    let mut failed = None;
    if let Some(name) = named
        && let Some(goal) = rules(system)?.goal_named(name)
    {
        let mut reading = watch(system, Some(&goal))?;
        let programs = reading.recipe.programs.iter_mut();
        let mut programs: Vec<_> = programs
            .filter(|it| it.product == Product::Program)
            .collect();
        if let [only] = &mut programs[..] {
            only.name.clone_from(name);
        }
        let is_whole = reading.failure.is_none() || !programs.is_empty();
        if is_whole && reading.recipe.programs.iter().any(|it| it.name == *name) {
            return Ok(reading);
        }
        failed = reading.failure.is_some().then_some(reading);
    }

    let default = watch(system, None)?;
    if let Some(failed) = failed {
        // The default goal may prepare the way for it, as by making a folder.
        let has_it = default
            .recipe
            .programs
            .iter()
            .any(|it| Some(&it.name) == named);
        return Ok(if has_it { default } else { failed });
    }
    // To build a folder is to run `make` there.
    let is_whole_build =
        resolver.path.is_dir() && matches!(resolver.request.target, Target::Gpu(_));
    if is_whole_build || !resolver.owners(&default.recipe).is_empty() {
        return Ok(default);
    }
    let goals = rules(system)?.goals_linking(resolver.path).into_iter();
    let Some(goal) = resolver.choose(goals.map(|goal| (goal.clone(), goal)).collect())? else {
        return Ok(default);
    };
    let mut reading = watch(system, Some(&goal))?;
    for program in &mut reading.recipe.programs {
        // The user chose the program. A goal that is more than that is not run in their folder.
        program.is_only_replayed |= program.name != goal && noted != Some(&goal);
    }
    Ok(reading)
}

fn watch(system: &System, goal: Option<&str>) -> Result<Reading, Error> {
    let commands = || {
        let mut make = command(system)?;
        make.args(["--keep-going", NAME_GOALS, "--"]).args(goal);
        system.override_inner_cmake(&mut make);
        Ok(vec![make])
    };
    let learned = learn(
        system,
        &Script {
            commands: &commands,
            builds: true,
        },
    )?;
    let mut reading = learned.reading;
    reading
        .failure
        .take_if(|_| learned.log.contains("*** No targets"));
    let recipe = &mut reading.recipe;
    // What a goal would have done after it failed is not known.
    let only_builds = reading.failure.is_none() && recipe.goals_that_run.is_empty();
    let count = recipe
        .programs
        .iter()
        .filter(|it| it.product == Product::Program)
        .count();
    for program in &mut recipe.programs {
        let is_alone = count == usize::from(program.product == Product::Program);
        // The whole goal may prepare the way, as by making a folder for the output.
        let lacks_folder = !program.output.parent().is_some_and(Path::is_dir);
        if only_builds && (is_alone || lacks_folder) {
            program.goal = goal.map(str::to_owned);
        }
        let mut own_goal = program.goal.iter();
        program.is_only_replayed =
            own_goal.any(|it| recipe.goals_that_run.contains(it)) || lacks_folder && !only_builds;
    }
    Ok(reading)
}

/// make reads its files and runs no goal's recipe.
fn rules(system: &System) -> Result<Rules, Error> {
    let commands = || {
        let mut make = command(system)?;
        make.args(ONLY_RULES);
        Ok(vec![make])
    };
    let learned = learn(
        system,
        &Script {
            commands: &commands,
            builds: false,
        },
    )?;
    Ok(Rules::parse(&learned.log, &system.root.folder))
}
