//! Learning a Makefile's commands from a dry run.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::recipe::{Program, Recipe};
use super::shell;
use super::step::Step;
use super::system::{Reading, System};
use crate::compile::diagnostics::Folder;
use crate::compile::{Error, is_source};
use crate::host::process::Finished;

/// Even a dry run remakes the files that a Makefile includes, unless their shell does nothing.
const LEAVE_DEPENDENCY_FILES: [&str; 2] = [
    "--eval=%.d %.dep %.deps %.depend: SHELL = /bin/true",
    "--eval=.depend .deps: SHELL = /bin/true",
];
const DATABASE: &str = "\n# Make data base";
const EXECUTABLE_DEPTH: usize = 3;

pub fn command(system: &System) -> Result<Command, Error> {
    let mut make = system.command("make")?;
    make.args(&system.job.builder.settings.project_arguments);
    Ok(make)
}

/// What the default goal makes or, if the program that is wanted is not there, any goal.
pub fn read(system: &System, makefile: &str) -> Result<Reading, Error> {
    let mut first = dry_run(system, makefile, &[])?;
    let (script, database) = without_databases(&first.output);
    let mut recipe = recipe_of(system, &script)?;
    if !first.status.success() && recipe.programs.is_empty() && !script.contains("No targets") {
        first.output = script;
        let shown = system.show(&command(system)?);
        return Ok(Reading::Failed(system.conclude(
            shown,
            first,
            &Program::default(),
        )));
    }
    let is_alone = recipe.programs.len() == 1;
    for program in &mut recipe.programs {
        // The default goal may prepare the way, as by making a folder for the output.
        let needs_default = is_alone || !program.output.parent().is_some_and(Path::is_dir);
        if needs_default && !script.lines().any(|line| runs(line, program)) {
            program.goal = None;
        }
    }

    let job = system.job;
    let is_missing = |name: &String| recipe.programs.iter().all(|it| it.name != *name);
    let wanted = job.request.program.as_ref();
    if job.owners(&recipe).is_empty() || wanted.is_some_and(is_missing) {
        // A pattern rule may know how to make a program of this very file.
        let stem = job
            .path
            .strip_prefix(&system.root.folder)
            .unwrap_or(job.path)
            .with_extension("");
        let stem = stem
            .to_str()
            .filter(|_| job.path.extension() == Some("cu".as_ref()));
        let others: Vec<&str> = goals(database).into_iter().chain(stem).collect();
        let (script, _) = without_databases(&dry_run(system, makefile, &others)?.output);
        let mut more = recipe_of(system, &script)?.programs;
        more.retain(|program| is_missing(&program.name));
        recipe.programs.extend(more);
    }
    Ok(Reading::Recipe(recipe))
}

fn dry_run(system: &System, makefile: &str, goals: &[&str]) -> Result<Finished, Error> {
    let mut make = command(system)?;
    make.args([
        "--dry-run",
        "--always-make",
        "--keep-going",
        "--print-data-base",
    ]);
    // --debug=basic names the target before its commands.
    make.args(["--print-directory", "--debug=basic", "--old-file", makefile]);
    make.args(LEAVE_DEPENDENCY_FILES).arg("--").args(goals);
    system.run(make)
}

fn recipe_of(system: &System, script: &str) -> Result<Recipe, Error> {
    let root = &system.root.folder;
    let script = script.replace("\\\n", " ");
    let (mut folder, mut goal) = (Folder::new(root), Goal::default());
    let (mut steps, mut lines) = (Vec::new(), Vec::new());
    for line in script.lines() {
        goal.follow(line);
        if !folder.follow_make(line) {
            let found = system.steps(line, folder.now())?.into_iter();
            steps.extend(found.map(|step| Step {
                goal: goal.name.clone(),
                ..step
            }));
            lines.push((goal.name.clone(), line));
        }
    }
    let mut recipe = Recipe::of(&steps, root);
    for program in &mut recipe.programs {
        let mut own = lines.iter().filter(|(goal, _)| *goal == program.goal);
        program.is_run_by_goal = own.any(|(_, line)| runs(line, program));
    }
    Ok(recipe)
}

/// The outermost make's target, at each line of a dry run.
#[derive(Default)]
struct Goal {
    name: Option<String>,
    /// How many makes have come to their goals, and not yet ended.
    depth: usize,
    is_reading: bool,
}

impl Goal {
    fn follow(&mut self, line: &str) {
        if line.starts_with("Reading makefiles") {
            self.is_reading = true;
        } else if line.starts_with("Updating goal targets") {
            (self.is_reading, self.depth) = (false, self.depth + 1);
        } else if line.contains(": Leaving directory ") {
            self.depth = self.depth.saturating_sub(1);
        } else if let Some(quoted) = line.trim_start().strip_prefix("Must remake target ")
            && self.depth == 1
            && !self.is_reading
        {
            self.name = Some(
                quoted
                    .trim_end_matches('.')
                    .trim_matches(['`', '\''])
                    .into(),
            );
        }
    }
}

/// The commands that make printed, and the first make's rules.
fn without_databases(output: &str) -> (String, &str) {
    let mut parts = output.split(DATABASE);
    let mut script = parts.next().unwrap_or_default().to_owned();
    let mut outermost = "";
    // Each make that another starts prints its own, before its parent does.
    for part in parts {
        let (database, rest) = part
            .split_once("\n# Finished Make data base")
            .unwrap_or((part, ""));
        script.extend(["\n#", rest]);
        outermost = database;
    }
    let lines = script
        .lines()
        .filter(|line| !line.starts_with('#') || line.contains("ing directory "));
    (lines.flat_map(|line| [line, "\n"]).collect(), outermost)
}

/// The targets whose rules name a source or an object, and that are not objects themselves.
fn goals(database: &str) -> BTreeSet<&str> {
    let files = database.split_once("\n# Files").unwrap_or_default().1;
    let is_code = |name: &str| is_source(name.as_ref()) || name.ends_with(".o");
    let goal = |rule| {
        let mut lines = str::lines(rule).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (name, needs) = lines.next()?.split_once(':')?;
        let mut words = [needs]
            .into_iter()
            .chain(lines)
            .flat_map(str::split_whitespace);
        let is_part = is_code(name) || name.ends_with(".d") || name.starts_with('.');
        (!is_part && words.any(is_code)).then_some(name)
    };
    files.split("\n\n").filter_map(goal).collect()
}

fn runs(line: &str, program: &Program) -> bool {
    let call = format!("./{}", program.name);
    let calls = |text: &str| {
        let words = shlex::split(text).unwrap_or_default();
        words.contains(&call) && !Step::is_one(&words) && words[0] != "rm"
    };
    shell::commands(line, "".as_ref())
        .iter()
        .any(|command| calls(&command.text))
}

/// The compiled programs in a folder, by their paths from it.
pub fn executables(folder: &Path) -> Vec<(String, PathBuf)> {
    let is_program = |path: &Path| {
        let mut magic = [0; 4];
        let may_run = |it: std::fs::Metadata| it.is_file() && it.permissions().mode() & 0o100 != 0;
        path.metadata().is_ok_and(may_run)
            && !path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .contains(".so")
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut magic))
                .is_ok()
            && magic == *b"\x7fELF"
    };
    let named = |path: PathBuf| Some((path.strip_prefix(folder).ok()?.to_str()?.to_owned(), path));
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .hidden(true)
        .max_depth(Some(EXECUTABLE_DEPTH));
    let paths = walk.sort_by_file_name(Ord::cmp).build().flatten();
    let paths = paths.map(ignore::DirEntry::into_path);
    paths
        .filter(|path| is_program(path))
        .filter_map(named)
        .collect()
}
