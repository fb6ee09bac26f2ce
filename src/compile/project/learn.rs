//! Learning what one goal builds, by running it in the sandbox, and remembering that.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Reading;
use super::inputs::{self, Change, Inputs};
use super::recipe::{self, Product, Program, Recipe};
use super::sandbox::{self, Call, Event, Journal, Programs, Sandbox};
use super::step::{self, Makes, Step};
use super::system::System;
use crate::compile::build::require_room;
use crate::compile::paths::below;
use crate::compile::{Build, Component, Diagnostic, Error, Severity};
use crate::folders::create_private;
use crate::host::process::Finished;
use crate::text::Language;
use crate::text::storage::write_private;

const FILE: &str = "run-v1.json";
/// A generator may need a generator.
const MOST_TRIES: usize = 5;
/// Bytes. A larger file that the build writes is no source.
const LARGEST_GENERATED: u64 = 64 << 20;
const IN_SANDBOX: &str = "This ran in a private copy of the project, with no network and with stubs \
    for what is compiled. If it needs either, build the project once first.";

/// One or more commands of a build system, which stop at the first to fail.
pub struct Script<'a> {
    pub commands: &'a dyn Fn() -> Result<Vec<Command>, Error>,
    /// Whether it is expected to compile. One that only answers a question is run once.
    pub builds: bool,
}

/// What is kept of a run, besides its recipe and the files that it generated.
#[derive(Default, Serialize, Deserialize)]
struct Run {
    log: String,
    /// With none, it has to be run again.
    inputs: Option<Inputs>,
    /// What had to be compiled for real, since the build runs it.
    needed: BTreeSet<PathBuf>,
    /// The build folders that a CMake within a Makefile made, which take long to make again.
    cmake_folders: Vec<PathBuf>,
}

pub struct Learned {
    pub reading: Reading,
    pub log: String,
}

pub fn learn(system: &System, script: &Script) -> Result<Learned, Error> {
    let shown: Vec<_> = (script.commands)()?
        .iter()
        .map(|it| system.show(it))
        .collect();
    let folder = recipe::goals_in(&system.folder).join(inputs::hash(&shown));
    let json = fs::read(folder.join(FILE)).unwrap_or_default();
    let mut run: Run = serde_json::from_slice(&json).unwrap_or_default();
    let change = run.inputs.as_ref().map(|it| it.change(&system.environment));
    if let (Some(Change::None), Some(recipe)) = (change, Recipe::load(&folder)) {
        let reading = Reading {
            recipe,
            failure: None,
        };
        return Ok(Learned {
            reading,
            log: run.log,
        });
    }
    if change != Some(Change::Code) {
        run = Run::default();
    }
    let _ = fs::remove_file(folder.join(FILE));

    let (mut programs, mut tries) = (Programs::LeftOut, 0);
    loop {
        let started = SystemTime::now();
        let sandbox = Sandbox::new(system, programs, &run.needed)?;
        let kept = std::mem::take(&mut run.cmake_folders);
        for real in &kept {
            sandbox.put_folder(&below(&folder.join("cmake"), real), real);
        }
        let finished = run_all(&sandbox, script)?;
        let succeeded = finished.status.success();
        let mut journal = sandbox.journal();
        let written = sandbox.written();
        let mut recipe = recipe_of(system, &sandbox, &journal, &written);
        // In a folder that lasts, one would make the next run skip its command.
        for stub in journal.stubs.iter().filter_map(|it| sandbox.own_file(it)) {
            let _ = fs::remove_file(stub);
        }
        let generators = generators(system, &journal, &mut recipe, succeeded);
        let makes_program = recipe
            .programs
            .iter()
            .any(|it| it.product == Product::Program);
        let is_fruitless =
            script.builds && !makes_program && (!succeeded || recipe.programs.is_empty());
        // One that was stopped at the time limit would be again.
        tries = if finished.status.code().is_some() {
            tries + 1
        } else {
            MOST_TRIES
        };
        if tries < MOST_TRIES && !generators.is_subset(&run.needed) {
            run.needed.extend(generators);
            // What a stub failed to generate would pass for up to date there.
            sandbox::remove(&sandbox::build_folder(system));
            continue;
        }
        if tries < MOST_TRIES && is_fruitless && programs == Programs::LeftOut {
            programs = if kept.is_empty() {
                Programs::Kept
            } else {
                programs
            };
            continue;
        }
        // A program that ran and generated no code is one of the user's after all.
        let is_code = |(real, _): &(PathBuf, _)| Language::of(Some(real)) == Language::Cuda;
        for program in &mut recipe.programs {
            if run.needed.contains(&program.output) && written.iter().any(is_code) {
                program.product = Product::Tool;
            }
        }
        if !succeeded {
            require_room(&system.folder, &finished.output)?;
            if !makes_program && system.lacks_cmake(&finished.output) {
                return Err(Error::Missing(Component::Cmake));
            }
        }
        recipe
            .remarks
            .extend(journal.refused.iter().map(|it| refusal(it)));
        if let Some(earlier) = run.inputs.as_ref().filter(|_| !kept.is_empty()) {
            earlier.add_to(&mut journal);
        }
        run.inputs = Inputs::of(&journal, &system.environment, started);
        // A failure may have had a cause that left no trace, such as the network.
        run.inputs.take_if(|_| !succeeded && !makes_program);
        run.log.clone_from(&finished.output);
        store(&folder, &sandbox, &written, &recipe, &mut run).map_err(Error::no_cache(&folder))?;
        recipe.use_generated(&folder);
        let failure = (!succeeded).then(|| failure_of(system, &shown, finished));
        let reading = Reading { recipe, failure };
        return Ok(Learned {
            reading,
            log: run.log,
        });
    }
}

fn failure_of(system: &System, commands: &[String], finished: Finished) -> Build {
    let mut build = system.conclude(commands.join(" && "), finished, &Program::default());
    for row in build
        .diagnostics
        .iter_mut()
        .filter(|it| it.message.contains(" after: "))
    {
        row.explanation.get_or_insert_with(|| IN_SANDBOX.into());
    }
    build
}

fn run_all(sandbox: &Sandbox, script: &Script) -> Result<Finished, Error> {
    let mut whole = Finished {
        status: Default::default(),
        output: String::new(),
    };
    for command in (script.commands)()? {
        if whole.status.success() {
            let finished = sandbox.run(command)?;
            whole.status = finished.status;
            whole.output += &finished.output;
        }
    }
    Ok(whole)
}

fn recipe_of(
    system: &System,
    sandbox: &Sandbox,
    journal: &Journal,
    written: &[(PathBuf, PathBuf)],
) -> Recipe {
    let commands = journal.events.iter().filter_map(|event| match event {
        Event::Command(call) => step_of(system, sandbox, call),
        Event::Ran(_) | Event::Launched(_) => None,
    });
    let mut steps: Vec<Step> = commands.collect();
    // What the build copied, moved or packed is known by the stubs in it.
    let mut copies = Vec::new();
    for (real, file) in written
        .iter()
        .filter(|(real, _)| !journal.stubs.contains(real))
    {
        let stubs = sandbox.stubs_in(&read_generated(file).unwrap_or_default());
        if !stubs.is_empty() && steps.iter().all(|it| it.output.as_ref() != Some(real)) {
            copies.push((real, stubs));
        }
    }
    for (real, stubs) in copies {
        let is_its = |step: &&mut Step| step.makes == Makes::Program && step.outputs() == stubs;
        match steps.iter_mut().find(is_its) {
            Some(link) if sandbox.own_file(&stubs[0]).is_none() => link.output = Some(real.clone()),
            Some(_) => {}
            None => steps.push(Step {
                makes: Makes::Library,
                output: Some(real.clone()),
                inputs: stubs,
                ..Step::default()
            }),
        }
    }
    let mut recipe = Recipe::of(&steps, &system.root.folder);
    for event in &journal.events {
        if let Event::Ran(call) | Event::Launched(call) = event {
            recipe.goals_that_run.extend(call.goal.clone());
        }
    }
    recipe
}

fn step_of(system: &System, sandbox: &Sandbox, call: &Call) -> Option<Step> {
    // Only what the build system itself has added to them: a rebuild has the rest too.
    let added = |name: &str, value: &str, separator: char| -> Vec<String> {
        let ours = system
            .environment
            .get(name)
            .unwrap_or_default()
            .to_string_lossy();
        let is_new = |it: &&str| !it.is_empty() && !ours.split(separator).any(|old| old == *it);
        value
            .split(separator)
            .filter(is_new)
            .map(str::to_owned)
            .collect()
    };
    let [headers, cxx_headers, libraries, before, after] = &call.variables;
    let mut words = call.words.clone();
    let folders = [
        ("CPATH", headers, "-I"),
        ("CPLUS_INCLUDE_PATH", cxx_headers, "-I"),
        ("LIBRARY_PATH", libraries, "-L"),
    ];
    for (name, value, option) in folders {
        words.extend(
            added(name, value, ':')
                .iter()
                .map(|it| format!("{option}{it}")),
        );
    }
    if words.first()?.ends_with("nvcc") {
        words.extend(added("NVCC_PREPEND_FLAGS", before, ' '));
        words.extend(added("NVCC_APPEND_FLAGS", after, ' '));
    }
    let read =
        |file: &Path| Some(sandbox.with_real_paths(&fs::read_to_string(sandbox.find(file)).ok()?));
    let words = step::with_option_files(&words, &call.folder, read);
    Some(Step {
        goal: call.goal.clone(),
        ..Step::read(&words, &call.folder)?
    })
}

/// The files of each host program that the build ran before it had finished compiling.
fn generators(
    system: &System,
    journal: &Journal,
    recipe: &mut Recipe,
    succeeded: bool,
) -> BTreeSet<PathBuf> {
    let is_command = |event: &Event| matches!(event, Event::Command(_));
    let last = journal
        .events
        .iter()
        .rposition(is_command)
        .filter(|_| succeeded);
    let mut files = BTreeSet::new();
    for event in &journal.events[..last.unwrap_or(journal.events.len())] {
        let Event::Ran(call) = event else { continue };
        let was_run =
            |it: &&mut Program| call.words.iter().any(|word| it.output == Path::new(word));
        for program in recipe.programs.iter_mut().filter(was_run) {
            if call.goal.is_none() {
                program.product = Product::Tool;
            }
            if !uses_gpu(system, program) {
                files.extend(program.parts.iter().cloned());
            }
        }
    }
    files
}

/// A generator in C may print such words, so they count only in CUDA's own files.
fn uses_gpu(system: &System, program: &Program) -> bool {
    let resolver = system.resolver;
    program.units.iter().any(|unit| {
        let request = unit.request(resolver.request);
        let Ok(sources) = resolver.builder.read_sources(&request) else {
            return false;
        };
        let is_cudas = |name: &str| {
            ["cuda", "cublas", "thrust/"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        let mut texts = sources
            .files
            .iter()
            .map(|it| String::from_utf8_lossy(&it.bytes));
        sources.outside_headers().any(is_cudas)
            || unit.source.extension() == Some("cu".as_ref())
                && texts.any(|text| text.contains("<<<") || text.contains("cudaMalloc"))
    })
}

fn refusal(program: &Path) -> Diagnostic {
    let message = format!(
        "{} was not started: it is static or setuid, and with no Landlock in this kernel nothing \
         would keep it from your files",
        program.display()
    );
    Diagnostic::new(Severity::Warning, message)
}

fn read_generated(file: &Path) -> Option<Vec<u8>> {
    (file.metadata().ok()?.len() <= LARGEST_GENERATED).then(|| fs::read(file).ok())?
}

fn store(
    folder: &Path,
    sandbox: &Sandbox,
    written: &[(PathBuf, PathBuf)],
    recipe: &Recipe,
    run: &mut Run,
) -> io::Result<()> {
    let generated = recipe::generated_in(folder);
    sandbox::remove(&generated);
    sandbox::remove(&folder.join("cmake"));
    create_private(&generated)?;
    let is_linked = |real: &PathBuf| {
        recipe
            .programs
            .iter()
            .any(|it| it.ready_made.contains(real))
    };
    for (real, file) in written {
        let is_cmakes = real.iter().any(|part| part == "CMakeFiles");
        let bytes = read_generated(file).filter(|_| !is_cmakes);
        let bytes = match bytes.map(String::from_utf8) {
            Some(Ok(text)) if !text.contains('\0') => sandbox.with_real_paths(&text).into_bytes(),
            Some(bytes) if is_linked(real) => {
                bytes.map_or_else(|it| it.into_bytes(), String::into_bytes)
            }
            _ => continue,
        };
        if sandbox.stubs_in(&bytes).is_empty() && read_generated(real).as_ref() != Some(&bytes) {
            let to = below(&generated, real);
            create_private(to.parent().unwrap_or(&generated))?;
            fs::write(to, bytes)?;
        }
    }
    let caches = written
        .iter()
        .filter(|(real, _)| real.ends_with("CMakeCache.txt"));
    for real in caches
        .filter_map(|(real, _)| real.parent())
        .filter(|it| !it.exists())
    {
        let to = below(&folder.join("cmake"), real);
        create_private(to.parent().unwrap_or(folder))?;
        if sandbox.take_folder(real, &to) {
            run.cmake_folders.push(real.to_owned());
        }
    }
    recipe.store(folder)?;
    write_private(&folder.join(FILE), &serde_json::to_vec(run)?)
}
