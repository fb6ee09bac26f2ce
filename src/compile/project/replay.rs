//! Building a program again from its build system's commands, in our cache and for our target.

use std::fs;
use std::path::{Path, PathBuf};

use super::Resolver;
use super::recipe::{Product, Program, Unit};
use crate::compile::build::{Link, Stage, build_each};
use crate::compile::{Build, Builder, Error, Target, Toolkit};
use crate::folders::create_private;
use crate::host::Environment;

/// nvcc links these by itself, and the emulator stands in for them.
const RUNTIME: [&str; 3] = ["cudart", "cudart_static", "cudadevrt"];
/// The emulator has to find `main` and load the code at any address, whatever the project asks.
const LOADABLE: &str = "-Xcompiler=-fPIC,-fvisibility=default";

pub fn build(resolver: Resolver, program: &Program) -> Result<Build, Error> {
    if let Target::Check(_) | Target::Assembly(_) = resolver.request.target {
        return one_file(resolver, program);
    }
    let request = |unit: &Unit| {
        let mut request = unit.request(resolver.request);
        request.stage = Stage::Object;
        request.flags.push(LOADABLE.into());
        request
    };
    let requests = Vec::from_iter(program.units.iter().map(request));
    let mut parts = build_each(&requests, |it| {
        resolver.builder.build_in_room(it, resolver.cancel)
    })?;
    let objects: Option<Vec<_>> = parts.iter().map(|part| part.artifact.clone()).collect();
    let is_linked =
        program.product != Product::Library || resolver.request.target == Target::Emulator;
    if let Some(objects) = objects.filter(|_| is_linked) {
        parts.push(link(resolver, program, objects)?);
    }
    let whole = parts.into_iter().reduce(Build::followed_by);
    let whole = whole.map(|it| Build {
        artifact: it.artifact.filter(|_| is_linked),
        ..it
    });
    whole.ok_or_else(|| Error::NoProgram(resolver.path.to_owned()))
}

/// Compiles only the file that was named, with the flags that it has in the program.
fn one_file(resolver: Resolver, program: &Program) -> Result<Build, Error> {
    let mut units = program.units.iter();
    let unit = units.clone().find(|unit| unit.source == resolver.path);
    let unit = unit.or_else(|| units.find(|unit| unit.reads(resolver, resolver.path)));
    let mut request = unit
        .ok_or_else(|| Error::NoProgram(resolver.path.to_owned()))?
        .request(resolver.request);
    if let Target::Assembly(_) = request.target {
        request.sources.clone_from(&resolver.request.sources);
    }
    // Every file is read as CUDA here, and C's standards do not apply to that.
    let is_for_host = |flag: &str| flag.starts_with("-x=") || flag.starts_with("-Xcompiler=-std=");
    let standard = request.flags.iter().find_map(|flag| {
        let year = flag.strip_prefix("-Xcompiler=-std=")?.split_once("++")?.1;
        ["17", "20"]
            .contains(&year)
            .then(|| format!("-std=c++{year}"))
    });
    request.flags.retain(|flag| !is_for_host(flag));
    request.flags.extend(standard);
    resolver.builder.build_in_room(&request, resolver.cancel)
}

fn link(resolver: Resolver, program: &Program, mut inputs: Vec<PathBuf>) -> Result<Build, Error> {
    let toolkit = resolver.builder.toolkit()?;
    let mut libraries = program.libraries.clone();
    let mut folders = program.library_folders.clone();
    for file in &program.ready_made {
        let generated = program.units.first().and_then(|it| it.generated_file(file));
        let file = generated.as_ref().unwrap_or(file);
        match nvidia_library(file) {
            Some(name) => libraries.push(name.to_owned()),
            // What is neither there nor made is device code that was linked beforehand.
            None if file.exists() && !is_device_link(file) => inputs.push(file.clone()),
            None => continue,
        }
        folders.extend(file.parent().map(Path::to_owned));
    }
    libraries.retain(|name| !RUNTIME.contains(&name.as_str()));
    // A driver's stub is for linking, and must not be found at run time.
    let usable = |folder: &&PathBuf| folder.is_dir();
    let mut flags = Vec::new();
    for folder in folders.iter().filter(usable) {
        flags.push(format!("-L{}", folder.display()));
        if !folder.ends_with("stubs") {
            flags.push(format!("-Xlinker=-rpath=\"{}\"", folder.display()));
        }
    }
    flags.extend(libraries.iter().map(|name| format!("-l{name}")));
    let all_flags = || {
        program
            .units
            .iter()
            .flat_map(|unit| &unit.flags)
            .chain(&program.flags)
    };
    if all_flags().any(|flag| flag.contains("-fopenmp")) {
        flags.push("-Xcompiler=-fopenmp".into());
    }
    let is_relocatable = all_flags().any(|flag| flag == "-rdc=true");
    flags.extend(is_relocatable.then(|| "-rdc=true".into()));
    let builder = Builder {
        environment: linking_environment(resolver.builder, &toolkit)?,
        ..resolver.builder.clone()
    };
    let read = |unit: &Unit| builder.read_sources(&unit.request(resolver.request));
    let link = Link {
        name: program.output.file_name().unwrap_or_default().as_ref(),
        sources: program.units.iter().map(read).collect::<Result<_, _>>()?,
        inputs,
        flags,
    };
    builder.link(&link, resolver.request, resolver.cancel)
}

/// `cublas`, for `/any/where/libcublas.so.13`.
fn nvidia_library(file: &Path) -> Option<&str> {
    let name = file
        .file_name()?
        .to_str()?
        .strip_prefix("lib")?
        .split('.')
        .next()?;
    let starts = [
        "cuda", "cublas", "cufft", "curand", "cusolver", "cusparse", "culibos", "npp", "nvrtc",
    ];
    starts
        .iter()
        .any(|start| name.starts_with(start))
        .then_some(name)
}

/// Whether `nvcc -dlink` made it. The rebuild does that step itself.
fn is_device_link(file: &Path) -> bool {
    const MARK: &[u8] = b"__cudaRegisterLinkedBinary";
    file.extension() == Some("o".as_ref())
        && fs::read(file).is_ok_and(|bytes| bytes.windows(MARK.len()).any(|it| it == MARK))
}

/// A toolkit that pip installed has `libcudart.so.13`, no `libcudart.so`, and both in a folder
/// that its own nvcc does not search. This lets `-lcudart` work with it all the same.
pub fn linking_environment(builder: &Builder, toolkit: &Toolkit) -> Result<Environment, Error> {
    let environment = builder.environment.clone();
    let Some(libraries) = toolkit.library_folder() else {
        return Ok(environment);
    };
    let hash = blake3::hash(libraries.as_os_str().as_encoded_bytes());
    let links = builder
        .folders
        .cache
        .join("libraries")
        .join(&hash.to_hex()[..16]);
    create_private(&links).map_err(Error::no_cache(&links))?;
    for entry in fs::read_dir(&libraries).into_iter().flatten().flatten() {
        if let Some((name, _)) = entry.file_name().to_string_lossy().split_once(".so.") {
            // It fails where the link is there already.
            let _ = std::os::unix::fs::symlink(entry.path(), links.join(format!("{name}.so")));
        }
    }
    let both = [libraries, links];
    let environment = extended(environment, "LIBRARY_PATH", &both);
    let environment = extended(environment, "CMAKE_LIBRARY_PATH", &both);
    Ok(extended(environment, "LD_RUN_PATH", &both[..1]))
}

/// Adds folders to the end of a variable that lists some.
pub fn extended(environment: Environment, name: &str, more: &[PathBuf]) -> Environment {
    let old = environment.get(name).filter(|old| !old.is_empty());
    let old = old.into_iter().flat_map(std::env::split_paths);
    match std::env::join_paths(old.chain(more.iter().cloned())) {
        Ok(joined) => environment.with(name, joined),
        Err(_) => environment,
    }
}
