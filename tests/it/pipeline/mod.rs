//! Every run goes one way: what runs, where, and who watches.

mod commands;
mod leftovers;
mod matrix;
mod outputs;
mod verdicts;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use nix::unistd::Pid;
use warpdeck::folders::Folders;

use crate::support::fake_gpus::FakeGpus;
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::{path_with_nvcc, toolkit};
use crate::support::{is_alive, wait_until};

const PROGRAM: &str = include_str!("../../data/pipeline.cu");
const FREE_GPU: &str = "cuda=1\nused=0 util=0";

/// A home with the program in `lab/src/main.cu`.
struct Lab {
    home: Home,
    gpus: Option<FakeGpus>,
}

impl Lab {
    fn new() -> Self {
        let home = Home::new().with("PATH", path_with_nvcc());
        home.write("lab/src/main.cu", PROGRAM);
        let notes = home.path().to_owned();
        Self {
            home: home.with("NOTES", notes),
            gpus: None,
        }
    }

    /// With CUPTI, and with tools that only start the program, since the real ones need a GPU.
    fn with_gpu() -> Self {
        let Self { mut home, .. } = Self::new();
        std::sync::LazyLock::force(&crate::inspect::RUNTIME);
        let installed = Folders::under(home.path()).data;
        std::fs::create_dir_all(installed.parent().unwrap()).unwrap();
        symlink(Folders::of_user().data, installed).unwrap();
        let (nvcc, libraries) = (toolkit().nvcc(), toolkit().root().join("lib"));
        let start = "while [ ! -f \"$1\" ]; do shift; done; exec \"$@\"";
        for (name, script) in [
            ("nvcc", &*format!("exec {nvcc:?} \"$@\" -L{libraries:?}")),
            ("ncu", start),
            ("compute-sanitizer", start),
        ] {
            let tool = home.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
            std::fs::set_permissions(tool, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let path = format!(
            "{}/bin:{}",
            home.path().display(),
            path_with_nvcc().display()
        );
        let gpus = FakeGpus::new(FREE_GPU);
        for (name, value) in gpus.variables() {
            home = home.with(name, value);
        }
        Self {
            home: home.with("PATH", path),
            gpus: Some(gpus),
        }
    }

    fn set(&self, settings: &str) {
        self.home.write(".config/warpdeck/settings.toml", settings);
    }

    /// `words` are a subcommand and its flags, and `task` is the program's argument.
    fn command(&self, words: &str, task: &str) -> Command {
        let mut command = self
            .home
            .command(BINARY, &words.split(' ').collect::<Vec<_>>());
        command.args(["lab/src/main.cu", "--", task]);
        command
    }

    fn output(&self, words: &str, task: &str) -> Output {
        self.command(words, task).output().unwrap()
    }

    fn ide(&self, task: &str) -> Pty {
        let mut ide = Pty::spawn(
            &self.home.command(BINARY, &["--new", "lab/src/main.cu"]),
            120,
            40,
        );
        ide.wait_for("#include")
            .keys("<alt+a>")
            .raw(task)
            .keys("\n");
        ide
    }

    fn lines(&self, name: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.home.path().join(name)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    fn forget(&self) {
        self.home.write("runs", "");
        self.home.write("processes", "");
    }

    #[track_caller]
    fn wait_for_processes(&self, count: usize) {
        wait_until("they have started", || {
            self.lines("processes").len() >= count
        });
    }

    /// Those that the program has noted, of which there must be some.
    #[track_caller]
    fn survivors(&self) -> Vec<Pid> {
        let noted = self.lines("processes");
        assert!(noted.len() >= 2, "the program did not start its children");
        let ids = noted.iter().map(|id| Pid::from_raw(id.parse().unwrap()));
        ids.filter(|id| is_alive(*id)).collect()
    }
}

#[track_caller]
fn check(output: &Output, code: i32, said: &str) {
    let all = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert!(
        output.status.code() == Some(code) && all.contains(said),
        "{}: {all}",
        output.status
    );
}
