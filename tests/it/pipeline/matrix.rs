//! The folder, the arguments, the GPU and the time limit are the same whoever watches.

use super::{FREE_GPU, Lab};
use crate::support::pty::Pty;
use crate::support::wait_until;

const MAKEFILE: &str = "main: src/main.cu\n\tnvcc -o main src/main.cu\n";
const LIMIT: &str = "[run]\ntime_limit = \"1s\"\n";
const SWEEP: &str = "sweep --repeats 1 --warm-ups 0 --arg 1,2";

/// Each subcommand that runs a program, and whether it uses a GPU where there is one.
const SUBCOMMANDS: [(&str, bool); 8] = [
    ("run", true),
    ("run --on cpu", false),
    ("check", false),
    ("check --on gpu", true),
    ("trace", false),
    ("launches", true),
    ("profile", true),
    (SWEEP, true),
];

/// The same for the IDE's keys.
const KEYS: [(&str, bool); 6] = [
    ("<f5>", true),
    ("<f4>", false),
    ("<alt+shift+c>", true),
    ("<f9>", false),
    ("<f11>", true),
    ("<f12><ctrl+u>1,2\n", true),
];

impl Lab {
    /// The program must start like this, and then be stopped at the limit with all that it started.
    #[track_caller]
    fn check_run(&self, how: &str, folder: &str, uses_gpu: bool) {
        self.wait_for_processes(3);
        let place = if uses_gpu && self.gpus.is_some() {
            "gpu"
        } else {
            "cpu"
        };
        let folder = self.home.path().join(folder);
        let expected = format!("{} [hang] {place}", folder.components().as_path().display());
        assert_eq!(self.lines("runs")[0], expected, "{how}");
        wait_until("the limit has ended it", || self.survivors().is_empty());
    }

    fn check_subcommands(&self) {
        self.set(LIMIT);
        for (words, uses_gpu) in SUBCOMMANDS {
            if words.contains("--on gpu") && self.gpus.is_none() {
                continue;
            }
            self.forget();
            let output = self.output(words, "hang");
            let said =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(
                !output.status.success()
                    && said.contains("time limit")
                    && !said.contains("no findings"),
                "{words}: {}: {said}",
                output.status
            );
            assert_eq!(self.survivors(), [], "{words}");
            self.check_run(words, "", uses_gpu);
        }
    }

    fn check_keys(&self, folder: &str) {
        self.set(LIMIT);
        for (keys, uses_gpu) in KEYS {
            if keys == "<alt+shift+c>" && self.gpus.is_none() {
                continue;
            }
            self.forget();
            let mut ide = self.ide("hang");
            ide.keys(keys);
            self.check_run(keys, folder, uses_gpu);
            ide.wait_for("time limit");
            assert!(!ide.screen().contains("had no race"), "{keys}");
            self.home.output(&["sessions", "--end-all"]);
        }
    }

    fn with_makefile(self) -> Self {
        self.home.write("lab/Makefile", MAKEFILE);
        self
    }
}

#[test]
fn subcommands_on_the_cpu() {
    Lab::new().check_subcommands();
}

#[test]
fn subcommands_on_a_gpu_with_a_makefile() {
    Lab::with_gpu().with_makefile().check_subcommands();
}

#[test]
fn keys_on_the_cpu_with_a_makefile() {
    Lab::new().with_makefile().check_keys("lab");
}

#[test]
fn keys_on_a_gpu() {
    Lab::with_gpu().check_keys("lab/src");
}

#[test]
fn nothing_starts_on_a_full_gpu_unasked() {
    let lab = Lab::with_gpu();
    let gpus = lab.gpus.as_ref().unwrap();
    let fill = || gpus.describe("cuda=1\nused=81500 util=100");
    fill();
    for words in ["run", "check", "launches", "profile", SWEEP] {
        super::check(
            &lab.output(&format!("{words} --on gpu"), "hang"),
            2,
            "no GPU has room",
        );
    }
    for (keys, _) in KEYS.into_iter().filter(|(_, uses_gpu)| *uses_gpu) {
        fill();
        lab.forget();
        let mut ide: Pty = lab.ide("quick");
        ide.keys(keys).wait_for("No GPU has room");
        ide.keys("w").wait_for("Waiting for a GPU");
        assert!(lab.lines("runs").is_empty(), "{keys}");
        gpus.describe(FREE_GPU);
        ide.wait_until(|_| {
            lab.lines("runs")
                .first()
                .is_some_and(|it| it.ends_with("gpu"))
        });
        lab.home.output(&["sessions", "--end-all"]);
    }
}
