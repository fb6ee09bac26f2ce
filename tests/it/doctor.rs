//! `warpdeck doctor` and its pane, with real nvcc and with faults that a fake driver injects.

use serde_json::Value;

use crate::support::fake_gpus::FakeGpus;
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

/// Each expected row is a topic, its health, and words from its message or its fix.
#[track_caller]
fn check(home: &Home, expected: &[[&str; 3]]) -> Option<i32> {
    let output = home.output(&["doctor", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    for [topic, health, words] in expected {
        let fits = |row: &Value| {
            row["topic"] == *topic && row["health"] == *health && row.to_string().contains(words)
        };
        assert!(
            report["checks"].as_array().unwrap().iter().any(fits),
            "no {topic} {health} {words:?} in {report:#}"
        );
    }
    for row in report["checks"].as_array().unwrap() {
        assert!(
            row["fix"].is_string() || row["health"] == "ok" || row["health"] == "note",
            "{row}"
        );
    }
    output.status.code()
}

fn with_gpus(home: Home, gpus: &FakeGpus) -> Home {
    gpus.variables()
        .into_iter()
        .fold(home, |home, (name, value)| home.with(name, value))
}

/// Whose doctor ends before it would build.
fn without_compiler() -> Home {
    let home = Home::new();
    home.write("warpdeck.toml", "[build]\nnvcc = '/nowhere'\n");
    home
}

#[test]
fn a_tiny_kernel_is_built_and_run() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let rows = [
        ["Toolkit", "ok", "CUDA 1"],
        ["Compiler", "ok", "g++"],
        ["Kernel", "ok", "right result"],
        ["Terminal", "ok", "UTF-8"],
    ];
    assert_eq!(check(&home, &rows), Some(0));
    let mut ide = home.open(&[]);
    ide.wait_for("Help")
        .palette("Doctor")
        .wait_for("nothing to mend")
        .wait_for("right result");
}

#[test]
fn a_dropped_architecture_and_an_old_driver_fail() {
    let gpus = FakeGpus::new("release=11040\nused=1");
    let home = with_gpus(Home::new().with("PATH", path_with_nvcc()), &gpus);
    home.write("warpdeck.toml", "[build]\nflags = ['-arch=sm_20']\n");
    let rows = [
        ["Versions", "failure", "supports CUDA 11.4"],
        ["Compiler", "failure", "sm_20"],
    ];
    assert_eq!(check(&home, &rows), Some(1));
}

#[test]
fn troubles_with_gpus_are_named() {
    let gpus =
        FakeGpus::new("driver\nused=81000\nused=1 mode=3 pid=4194300 held=100\nused=1 mig=2");
    let home = with_gpus(without_compiler(), &gpus);
    check(
        &home,
        &[
            ["GPU", "warning", "warpdeck gpus"],
            ["GPU", "warning", "-i 1 -c DEFAULT"],
            ["GPU", "note", "MIG"],
            ["Processes", "note", "--pid=host"],
        ],
    );
    let home = home.with("CUDA_VISIBLE_DEVICES", "");
    check(
        &home,
        &[["Driver", "failure", "unset CUDA_VISIBLE_DEVICES"]],
    );
    gpus.describe("init=18");
    check(&home, &[["Driver", "failure", "reboot"]]);
}

#[test]
fn troubles_with_the_login_are_named() {
    let home = without_compiler();
    let file = home.write("a file", "");
    home.write(
        ".config/warpdeck/settings.toml",
        "[run]\non = 'sge'\ntime_limit = '10'\n[modules]\nload = ['absent/1']\n",
    );
    let home = home
        .with("XDG_CACHE_HOME", file)
        .with("TERM", "xterm")
        .with("LANG", "C")
        .with("PATH", "/nowhere");
    let rows = [
        ["Settings", "warning", "with its unit"],
        ["Modules", "failure", "absent/1"],
        ["Scheduler", "failure", "not on PATH"],
        ["Cache", "failure", "XDG_CACHE_HOME"],
        ["Terminal", "warning", "xterm-256color"],
        ["Terminal", "warning", "LC_ALL"],
        ["Toolkit", "failure", "/nowhere"],
    ];
    assert_eq!(check(&home, &rows), Some(1));
}
