//! Launches, the sanitizer, profiles and sweeps, on recorded output and on a faked GPU.

mod launches;
mod panes;
mod profile;
mod sanitizer;
mod sweep;

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;
use warpdeck::compile::Component;
use warpdeck::folders::Folders;

use crate::support::fake_gpus::FakeGpus;
use crate::support::toolkit::{install, toolkit, warpdeck};

const DRIVER: &str = "cuda=1\n";
const GPU: &str = "used=0 util=0";

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(name)
}

fn recorded(name: &str) -> PathBuf {
    data("data/hardware/tools").join(name)
}

/// Hands out a recorded file in pieces of random sizes, as a pipe might.
struct Pieces(io::Cursor<Vec<u8>>, fastrand::Rng);

impl Pieces {
    fn of(name: &str, seed: u64) -> Self {
        Self(
            io::Cursor::new(fs::read(recorded(name)).unwrap()),
            fastrand::Rng::with_seed(seed),
        )
    }
}

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.1.usize(1..90).min(buffer.len());
        self.0.read(&mut buffer[..size])
    }
}

/// `fake_gpu.cpp`, compiled against the real CUPTI's headers, with the record that they document.
pub static RUNTIME: LazyLock<PathBuf> = LazyLock::new(|| {
    let (include, cupti) = (toolkit().include_folder(), install(Component::Cupti));
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libcudart.fake.so");
    let mut headers = [&include, &cupti.join("include")]
        .map(|it| it.join("cupti_activity.h"))
        .into_iter();
    let header = headers.find_map(|it| fs::read_to_string(it).ok()).unwrap();
    let (before, _) = header
        .split_once("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL = ")
        .unwrap();
    let named = before.rsplit_once("CUpti_ActivityKernel").unwrap().1;
    let mut compiler = Command::new("g++");
    compiler.arg(format!(
        "-DKernelRecord=CUpti_ActivityKernel{}",
        named.split('.').next().unwrap()
    ));
    compiler
        .args(["-shared", "-fPIC", "-w", "-o"])
        .arg(&library)
        .arg(data("data/launches/fake_gpu.cpp"));
    compiler
        .arg("-I")
        .arg(include)
        .arg("-I")
        .arg(cupti.join("include"));
    assert!(compiler.status().unwrap().success());
    library
});

/// Gives a home the GPU tests' programs and CUPTI, and has them linked with the fake runtime.
pub fn fake_the_runtime(home: &Path) {
    let flags = format!(
        "[build]\nflags = [\"-cudart=none\", \"--no-device-link\", {:?}]\n",
        *RUNTIME
    );
    fs::write(home.join("warpdeck.toml"), flags).unwrap();
    for name in ["mistakes.cu", "add.cu"] {
        fs::copy(data("gpu").join(name), home.join(name)).unwrap();
    }
    let installed = Folders::under(home).data;
    fs::create_dir_all(installed.parent().unwrap()).unwrap();
    symlink(Folders::of_user().data, installed).unwrap();
}

/// A home with the GPU tests' programs in it, on a machine whose GPU is faked.
struct Machine {
    home: TempDir,
    gpus: FakeGpus,
}

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Machine {
    fn new() -> Self {
        let home = tempfile::Builder::new()
            .prefix("a 100% home")
            .tempdir()
            .unwrap();
        fake_the_runtime(home.path());
        Self {
            home,
            gpus: FakeGpus::new(&format!("{DRIVER}{GPU}")),
        }
    }

    /// Puts a script in place of one of NVIDIA's tools. They are looked for beside nvcc first.
    fn fake_tool(&self, name: &str, script: &str) {
        let bin = self.home.path().join("bin");
        fs::create_dir_all(&bin).unwrap();
        let nvcc = format!(
            "exec {:?} \"$@\" -L{:?}",
            toolkit().nvcc(),
            toolkit().root().join("lib")
        );
        for (name, script) in [(name, script), ("nvcc", &nvcc)] {
            fs::write(bin.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
            fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    fn command(&self, words: &str) -> Command {
        let mut command = warpdeck(self.home.path());
        let path = crate::support::toolkit::path_with_nvcc();
        let path =
            std::iter::once(self.home.path().join("bin")).chain(std::env::split_paths(&path));
        command.env("PATH", std::env::join_paths(path).unwrap());
        command
            .args(shlex::split(words).unwrap())
            .envs(self.gpus.variables())
            .stdin(Stdio::null());
        command
    }

    fn run(&self, words: &str) -> Ran {
        let output = self.command(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    fn check(&self, code: i32, said: &str) -> &Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == code && all.contains(said),
            "exit code {}, and:\n{all}",
            self.code
        );
        self
    }

    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }
}
