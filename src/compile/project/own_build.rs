//! Building for a GPU with the project's own build system, which is the one thing that we run in
//! the user's folder, and falling back on a rebuild where that does not give the right program.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::Regex;

use super::inputs::hash;
use super::recipe::{Product, Program, Unit};
use super::root::Kind;
use super::sandbox::is_program;
use super::system::System;
use super::{cmake, make, replay};
use crate::compile::build::require_room;
use crate::compile::{Build, Component, Diagnostic, Error, Outcome, Severity, Target};
use crate::folders::create_private;
use crate::text::storage::Stamp;

const EXECUTABLE_DEPTH: usize = 3;

/// A failure that comes from the machine that a project was written on, not from its code.
static OUTDATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)unsupported gpu architecture '\w+'|value '\w+' is not defined for option 'gpu-\w+'",
        r"|[^\s:]*nvcc: (no such file or directory|(command )?not found)",
        r#"|CUDA_ARCHITECTURES is set to "native""#,
    ))
    .expect("a valid pattern")
});

pub fn build_or_replay(system: &System, program: &Program) -> Result<Build, Error> {
    let resolver = system.resolver;
    let is_library = program.product == Product::Library;
    if resolver.request.target == Target::Emulator
        && program.output.to_string_lossy().contains(".so")
        && is_library
    {
        return Err(Error::Refused(format!(
            "{} builds the library {}, and no program to run",
            system.root.file().display(),
            program.name
        )));
    }
    if !resolver.is_plain_gpu_build() || program.is_only_replayed {
        return replay::build(resolver, program);
    }
    let before = Stamp::at(&program.output);
    let mut build = build_goal(system, program)?;
    let after = Stamp::at(&program.output);
    if build.outcome != Outcome::Failed && before == after {
        build.outcome = Outcome::Cached;
    }
    let why = match (build.outcome, OUTDATED.find(&build.log)) {
        _ if is_library => return Ok(build),
        (Outcome::Failed, None) => return Ok(build),
        (Outcome::Failed, Some(found)) => found.as_str().to_owned(),
        _ if after.is_none() => format!("it left no {}", program.name),
        _ => match overlooked_change(system, program) {
            Some(what) => format!("its rules do not notice that {what} changed"),
            None => {
                build.artifact = Some(program.output.clone());
                return Ok(build);
            }
        },
    };
    let mut build = replay::build(resolver, program)?;
    build.diagnostics.push(Diagnostic {
        file: Some(system.root.file()),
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

fn overlooked_change(system: &System, program: &Program) -> Option<String> {
    let file = overlooked_input(system, program).map(|file| format!("{} has", file.display()));
    let unit = overlooked_flags(system, program);
    file.or(unit.map(|unit| format!("the flags of {} have", unit.source.display())))
}

/// A unit whose object is still the one that was made with other flags. Notes those of the rest.
fn overlooked_flags<'a>(system: &System, program: &'a Program) -> Option<&'a Unit> {
    let folder = system.folder.join("objects");
    // Without its note, an object is merely taken on trust.
    let _ = create_private(&folder);
    let is_overlooked = |unit: &&Unit| {
        let note = folder.join(hash(&(&unit.object, &unit.source)));
        let stamp = hash(&Stamp::at(&unit.object).or(Stamp::at(&program.output)));
        let (then, now) = (
            fs::read_to_string(&note),
            stamp.clone() + &hash(&unit.flags),
        );
        match then {
            Ok(then) if then.starts_with(&stamp) => then != now,
            _ => {
                let _ = fs::write(note, now);
                false
            }
        }
    };
    Vec::from_iter(program.units.iter().filter(is_overlooked)).pop()
}

/// A source, a header or a library that is newer than what was made of it, since no rule names it.
fn overlooked_input(system: &System, program: &Program) -> Option<PathBuf> {
    let builder = system.resolver.builder;
    let time = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let is_newer = |file: &Path, made: &Path| {
        let made = time(made).or(time(&program.output));
        // One from the future would always be.
        time(file).is_some_and(|it| Some(it) > made && it <= SystemTime::now())
    };
    let in_unit = program.units.iter().find_map(|unit| {
        let files = builder.files_read(&unit.request(system.resolver.request));
        files.into_iter().find(|file| is_newer(file, &unit.object))
    });
    in_unit.or_else(|| {
        let folders = program
            .library_folders
            .iter()
            .map(|it| format!("-L{}", it.display()));
        let names = program.libraries.iter().map(|name| format!("-l{name}"));
        let mut linked =
            builder.flag_inputs(&Vec::from_iter(folders.chain(names)), &system.root.folder);
        // A shared library is read when the program starts.
        linked.retain(|file| file.extension() == Some("a".as_ref()));
        linked.extend(program.ready_made.iter().cloned());
        linked
            .into_iter()
            .find(|file| is_newer(file, &program.output))
    })
}

/// For a Makefile in which no program was seen: runs it, and looks for what it made.
pub fn build_default_goal(system: &System) -> Result<Build, Error> {
    let mut build = build_goal(system, &Program::default())?;
    if build.outcome != Outcome::Failed {
        build.artifact = system.resolver.choose(executables(&system.root.folder))?;
    }
    Ok(build)
}

fn build_goal(system: &System, program: &Program) -> Result<Build, Error> {
    system.resolver.require_saved(system.root, |_| true)?;
    let mut command = match system.root.kind {
        Kind::Make(_) => make::command(system)?,
        Kind::Cmake => cmake::build_command(system, &cmake::own_folder(system))?,
    };
    command.args(&program.goal);
    // These come first, so that the project's own -g wins.
    let mut flags = OsString::from("-Xcompiler -g1 -Xptxas -v ");
    let is_debug = |flag: &String| flag == "-G" || flag == "--device-debug";
    if !program.units.iter().flat_map(|it| &it.flags).any(is_debug) {
        flags.push("-lineinfo ");
    }
    flags.push(
        system
            .environment
            .get("NVCC_PREPEND_FLAGS")
            .unwrap_or_default(),
    );
    command.env("NVCC_PREPEND_FLAGS", flags);
    let shown = system.show(&command);
    let finished = system.run(command)?;
    if !finished.status.success() && system.lacks_cmake(&finished.output) {
        return Err(Error::Missing(Component::Cmake));
    }
    if !finished.status.success() && system.root.kind == Kind::Cmake {
        require_room(&system.folder, &finished.output)?;
    }
    Ok(system.conclude(shown, finished, program))
}

/// The compiled programs in a folder, by their paths from it.
fn executables(folder: &Path) -> Vec<(String, PathBuf)> {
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
