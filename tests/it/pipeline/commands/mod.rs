//! Python files and other commands: running them, their errors, extensions and captures.

mod captures;
mod extensions;
mod ide;
mod printed;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::check;
use crate::support::pty::{BINARY, Home};
use crate::support::toolkit::path_with_nvcc;

fn data(name: &str) -> PathBuf {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    tests.join(name)
}

fn home() -> Home {
    Home::new().with("PATH", path_with_nvcc())
}

/// A real one, which has no packages.
fn make_environment(home: &Home, name: &str) -> PathBuf {
    let mut python = home.command("python3", &["-m", "venv", "--without-pip", name]);
    assert!(python.status().unwrap().success());
    home.path().join(name)
}

fn write_program(home: &Home, name: &str, script: &str) {
    let path = home.write(name, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn with_no_gpu_a_script_keeps_its_arguments_and_code_and_is_told_what_is_not_watched() {
    let home = home();
    let script = "import os, sys\nprint(sys.argv[1:], repr(os.environ['CUDA_VISIBLE_DEVICES']))\nsys.exit(3)";
    home.write("my lab/Train.PY", script);
    let ran = home.output(&["run", "my lab/Train.PY", "--", "a b", "$HOME"]);
    assert_eq!(ran.stdout, b"['a b', '$HOME'] ''\n");
    check(&ran, 3, "a command's kernels are not emulated");
    let listed = home.output(&["launches", "my lab/Train.PY"]);
    check(&listed, 2, "[] ''");
    check(&listed, 2, "recorded only on a GPU");
    for words in ["check", "profile", "trace", "capture -k k -o k.launch.toml"] {
        let words = Vec::from_iter(words.split(' ').chain(["my lab/Train.PY"]));
        let refused = home.output(&words);
        check(&refused, 2, "can be watched only on a GPU");
        assert!(refused.stdout.is_empty(), "{words:?}");
    }
    check(&home.output(&["run", "gone.py"]), 2, "cannot read");
    check(
        &home.output(&["run", "my lab/Train.PY", "10"]),
        2,
        "go after --",
    );
}

#[test]
fn a_command_is_the_shells_and_its_arguments_stay_text() {
    let home = home();
    let ran = home.output(&[
        "run",
        "--command",
        "A=1; printf '<%s>' $A",
        "--",
        "b c",
        "`id`",
    ]);
    assert_eq!(ran.stdout, b"<1><b c><`id`>");
    check(&home.output(&["run", "--command", "exit 7"]), 7, "");
    check(&home.output(&["run", "--command", " "]), 2, "is empty");
    home.write("warpdeck.toml", "[run]\ntime_limit = '1s'");
    check(
        &home.output(&["run", "--command", "sleep 60"]),
        143,
        "limit",
    );
}

#[test]
fn the_interpreter_is_the_one_set_or_active_or_else_the_projects() {
    let home = home();
    let script = "import os, sys\nprint(os.path.basename(sys.prefix))";
    home.write("lab/tests/which.py", script);
    let [_, active, conda, _] =
        ["lab/.venv", "active", "conda", "lab/set"].map(|it| make_environment(&home, it));
    let prefix = |words: &[&str], variables: &[(&str, &Path)]| {
        let mut command = home.command(BINARY, words);
        command
            .envs(variables.iter().copied())
            .current_dir(home.path().join("lab"));
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    for words in [
        &["run", "tests/which.py"][..],
        &["run", "--command", "python tests/which.py"],
    ] {
        home.write("lab/warpdeck.toml", "");
        assert_eq!(prefix(words, &[]), ".venv\n");
        assert_eq!(prefix(words, &[("VIRTUAL_ENV", &active)]), "active\n");
        assert_eq!(prefix(words, &[("CONDA_PREFIX", &conda)]), "conda\n");
        let base = [
            ("CONDA_PREFIX", &*conda),
            ("CONDA_DEFAULT_ENV", "base".as_ref()),
        ];
        assert_eq!(prefix(words, &base), ".venv\n");
        home.write("lab/warpdeck.toml", "[build]\npython = 'set'");
        assert_eq!(prefix(words, &[("VIRTUAL_ENV", &active)]), "set\n");
    }
    home.write("warpdeck.toml", "[build]\npython = 'nowhere'");
    check(
        &home.output(&["run", "--command", "true"]),
        2,
        "names nowhere",
    );
}
