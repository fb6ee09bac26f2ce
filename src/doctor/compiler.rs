//! The toolkit, the host compiler, and a tiny kernel from source to result.

use super::{Check, Subject};
use crate::compile::HOST_NOTE;
use crate::compile::{Build, BuildRequest, Error, Release, Severity, Toolkit, explain_output};
use crate::gpu::{Snapshot, Version};
use crate::host::modules::{self, numbers};
use crate::host::{Cancel, Exit, TimeLimit, ask_text};
use crate::run::{Execution, Place, RunContext, StartIn};

/// A driver that hangs must not hold up the other checks for ever.
const PATIENCE: TimeLimit = TimeLimit::minutes(1);

pub fn checks(
    subject: &Subject,
    gpus: Option<&Snapshot>,
    cancel: &Cancel,
    report: &mut dyn FnMut(Check),
) {
    let (toolkit, version) = match toolkit(subject) {
        Ok(found) => found,
        Err(failure) => return report(failure),
    };
    report(Check::ok(
        "Toolkit",
        format!("CUDA {version}, {}", toolkit.nvcc().display()),
    ));
    versions(subject, &toolkit, version)
        .into_iter()
        .for_each(&mut *report);
    report(libraries(&toolkit));
    let on_gpu = Place::gpu_of(gpus);
    let built = build(subject, &on_gpu, cancel);
    report(
        built
            .as_ref()
            .map_or_else(Clone::clone, |build| host_compiler(subject, build)),
    );
    let Ok(built) = built else { return };
    report(match gpus.and_then(|gpus| gpus.in_use().ok()) {
        Some(gpu) => run(
            subject,
            on_gpu,
            built,
            &format!("GPU {}", gpu.index),
            cancel,
        ),
        None => {
            let on_cpu = Place::Cpu(subject.emulator.clone());
            let built = build(subject, &on_cpu, cancel);
            built.map_or_else(
                |failure| failure,
                |built| {
                    run(
                        subject,
                        on_cpu,
                        built,
                        "the CPU, as no GPU is usable here",
                        cancel,
                    )
                },
            )
        }
    });
}

fn load(module: &str) -> String {
    format!("`module load {module}`, or load = [\"{module}\"] under [modules]")
}

fn toolkit(subject: &Subject) -> Result<(Toolkit, Version), Check> {
    let failure = |message: String| {
        let platform = subject.builder.settings.platform();
        let fix = modules::newest_cuda(platform, &subject.builder.environment)
            .map_or("`warpdeck setup`".to_owned(), |module| load(&module));
        Check::failure("Toolkit", message, fix)
    };
    let toolkit = subject.builder.toolkit().map_err(|why| match why {
        Error::BadNvcc(_) => {
            Check::failure("Toolkit", why.to_string(), "remove `nvcc` under [build]")
        }
        _ => failure(why.to_string()),
    })?;
    let said = ask_text(
        subject
            .builder
            .environment
            .command(toolkit.nvcc())
            .arg("--version"),
    )
    .map_err(|why| failure(format!("nvcc does not run: {why:#}")))?;
    match said
        .split_once("release ")
        .map(|(_, rest)| numbers(rest))
        .as_deref()
    {
        Some(&[major, minor, ..]) => Ok((toolkit, Version { major, minor })),
        _ => Err(failure(format!(
            "{} names no CUDA release",
            toolkit.nvcc().display()
        ))),
    }
}

fn versions(subject: &Subject, toolkit: &Toolkit, version: Version) -> Option<Check> {
    let platform = subject.builder.settings.platform();
    if let Err(why) = platform.runs(version) {
        let ours = Release::for_platform(platform);
        let fix = match modules::newest_cuda(platform, &subject.builder.environment) {
            Some(module) => load(&module),
            None if platform.runs(ours.version()).is_err() => {
                "ask an administrator for a toolkit that fits, or a newer driver".to_owned()
            }
            None if toolkit.is_named() => {
                format!("`warpdeck setup` installs {ours}; name it as nvcc under [build]")
            }
            None => format!("`warpdeck setup` installs {ours}"),
        };
        return Some(Check::failure(
            "Versions",
            format!("CUDA {version} {why}"),
            fix,
        ));
    }
    let driver = platform.driver.filter(|driver| version > *driver)?;
    Some(Check::warning(
        "Versions",
        format!(
            "CUDA {version} is newer than the driver's {driver}, so a program must be built for this very GPU"
        ),
        "F5 does that; in a Makefile, give nvcc `-arch=native`",
    ))
}

fn libraries(toolkit: &Toolkit) -> Check {
    match toolkit.include_folder().join("cublas_v2.h").exists() {
        true => Check::ok(
            "Libraries",
            "cuBLAS is there; a Makefile must name it with -lcublas",
        ),
        false if toolkit.is_ours() => {
            Check::note("Libraries", "cuBLAS is not installed").fix("`warpdeck setup cublas`")
        }
        false => Check::note("Libraries", "this toolkit has no cuBLAS")
            .fix("`module avail cuda`, and load a whole toolkit"),
    }
}

fn build(subject: &Subject, place: &Place, cancel: &Cancel) -> Result<Build, Check> {
    const TOPIC: &str = "Compiler";
    let source = subject.project.join("warpdeck-doctor.cu");
    let mut request = BuildRequest::new(&source, place.target());
    request
        .overlays
        .insert(source, include_str!("trial.cu").into());
    let build = subject.builder.build_exactly(&request, cancel);
    let build = build.map_err(|why| {
        Check::failure(
            TOPIC,
            why.to_string(),
            "mend the failures above, and run `warpdeck doctor` again",
        )
    })?;
    let Some(error) = build
        .diagnostics
        .iter()
        .find(|it| it.severity == Severity::Error)
    else {
        return Ok(build);
    };
    let lacks_gcc = subject.builder.environment.which("g++").is_none();
    let fix = match modules::newest_gcc(&subject.builder.environment).filter(|_| lacks_gcc) {
        Some(module) => load(&module),
        None if lacks_gcc => "an administrator runs `sudo apt install g++`".to_owned(),
        None => error.explanation.clone().unwrap_or_else(|| {
            "check `flags` under [build]; `warpdeck build -v FILE` shows all".to_owned()
        }),
    };
    Err(Check::failure(
        TOPIC,
        format!("a tiny kernel does not build: {}", error.message),
        fix,
    ))
}

fn host_compiler(subject: &Subject, build: &Build) -> Check {
    if let Some(note) = build
        .diagnostics
        .iter()
        .find(|it| it.message.starts_with(HOST_NOTE))
    {
        return Check::warning(
            "Compiler",
            &note.message,
            "outside warpdeck, name it to nvcc with `-ccbin`",
        );
    }
    let compiler = subject
        .builder
        .settings
        .host_compiler
        .as_deref()
        .unwrap_or("g++".as_ref());
    let version = ask_text(
        subject
            .builder
            .environment
            .command(compiler)
            .arg("-dumpversion"),
    )
    .unwrap_or_default();
    Check::ok(
        "Compiler",
        format!(
            "a tiny kernel builds with {} {}",
            compiler.display(),
            version.trim()
        ),
    )
}

fn run(subject: &Subject, place: Place, build: Build, place_name: &str, cancel: &Cancel) -> Check {
    let mut context = RunContext::bare(&subject.builder, StartIn::Folder(subject.project.clone()));
    context.run.time_limit = Some(PATIENCE);
    let request = context.request(place, build.artifact.unwrap_or_default(), None);
    let ran = Execution::capture(&request, &subject.builder.folders, cancel, &mut drop);
    let ran = ran.map_err(|error| error.to_string());
    match ran.and_then(|(ended, output)| match (ended.exit, output.trim()) {
        (Exit::SUCCESS, _) => Ok(()),
        (exit, "") => Err(exit.to_string()),
        (_, words) => Err(words.to_owned()),
    }) {
        Ok(()) => Check::ok(
            "Kernel",
            format!("it ran and gave the right result on {place_name}"),
        ),
        Err(why) => {
            let fix = explain_output(&why)
                .unwrap_or("show an administrator this report and `nvidia-smi`");
            Check::failure("Kernel", format!("it failed on {place_name}: {why}"), fix)
        }
    }
}
