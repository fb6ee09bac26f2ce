//! "No findings" needs proof that the checking ran to its end.

use serde_json::Value;

use super::{Lab, check};
use crate::support::ide::Ide;
use crate::support::pty::BINARY;

#[test]
fn a_fault_past_the_counted_launches_is_found() {
    let lab = Lab::new();
    let output = lab.output("launches --on cpu --json", "late");
    let document: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(document["findings"][0]["kind"], "out_of_bounds");
    assert_eq!(document["launch_count"], 150);
    assert_eq!(output.status.code(), Some(1));
    check(&lab.output("profile --on cpu", "late"), 0, "out[4]");
}

#[test]
fn a_program_that_slips_away_gets_no_verdict() {
    let lab = Lab::new();
    check(&lab.output("check", "quick"), 0, "no findings");
    check(&lab.output("check", "vanish"), 2, "no verdict");
    check(
        &lab.output("check --json", "vanish"),
        2,
        "\"complete\": false",
    );
    check(
        &lab.output("launches", "vanish"),
        2,
        "not watched to its end",
    );
    lab.ide("vanish").keys("<f4>").wait_for("No verdict");
    check(&lab.output("check", "fork"), 1, "out[4]");
}

/// From no room at all to enough, so that each of the run's files is at some point the one that fails.
#[test]
#[ignore = "needs root, to mount"]
fn servers_a_full_temporary_folder_never_passes_for_clean() {
    let lab = Lab::new();
    check(&lab.output("check", "late"), 1, "out[4]");
    let mut codes = Vec::new();
    for pages in 0..8 {
        let script = format!(
            "mkdir -p t; mount -t tmpfs -o size=64k none t; head -c {} /dev/zero >t/filler; \
             TMPDIR=$PWD/t exec \"$0\" check lab/src/main.cu -- late",
            (16 - pages) * 4096
        );
        let mut full = lab
            .home
            .command("unshare", &["--mount", "sh", "-ec", &script, BINARY]);
        let output = full.output().unwrap();
        match output.status.code() {
            Some(1) => check(&output, 1, "out[4]"),
            _ => check(&output, 2, "TMPDIR"),
        }
        codes.extend(output.status.code());
    }
    assert_eq!((codes[0], codes[7]), (2, 1));
}

#[test]
fn json_is_one_document_on_failure_too() {
    let lab = Lab::new();
    lab.home
        .write("library.cu", "#include <npp.h>\nint main() {}\n");
    lab.home.write("broken.cu", "int main() { x }\n");
    let subcommands = ["build", "check", "trace", "launches", "profile"];
    let inputs = ["library.cu", "broken.cu", "missing.cu", "--no-such-flag"];
    let pairs = subcommands
        .iter()
        .flat_map(|it| inputs.map(|input| [*it, input]));
    for [first, second] in pairs.chain([["learn", "check"], ["gpus", "--no-such-flag"]]) {
        let output = lab.home.output(&[first, second, "--json"]);
        let document: Result<Value, _> = serde_json::from_slice(&output.stdout);
        let explains = |it: Value| it["error"].is_string() || it["diagnostics"][0].is_object();
        assert!(
            !output.status.success() && document.is_ok_and(explains),
            "{first} {second}: {output:?}"
        );
    }
}

#[test]
fn a_program_in_another_language_does_not_run_the_file_before() {
    for (name, text) in [("train.jl", "print(1)\n"), ("job", "#!/bin/sh\n")] {
        let mut ide = Ide::new(80, 24).with_file("a.cu", "").with_file(name, text);
        ide.effects.clear();
        for key in ["<f5>", "<f4>", "<f7>", "<f9>", "<f11>", "<f12>"] {
            ide.keys(key).shows(&format!("{name} is not CUDA or C++"));
            assert!(ide.effects.is_empty(), "{key}: {:?}", ide.effects);
        }
        lab_refuses(name, text);
    }
}

fn lab_refuses(name: &str, text: &str) {
    let lab = Lab::new();
    lab.home.write(&format!("lab/src/{name}"), text);
    lab.home.write(
        "lab/Makefile",
        "main: src/main.cu\n\tnvcc -o main src/main.cu\n",
    );
    check(
        &lab.home.output(&["run", &format!("lab/src/{name}")]),
        2,
        name,
    );
    assert!(lab.lines("runs").is_empty());
}
