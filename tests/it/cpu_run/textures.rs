//! Textures and surfaces on the CPU, beside what they gave on an H100.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::faults::findings;
use super::libraries::agree;
use super::{data, on_cpu, stderr, stdout};

fn sample() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/texture.cu")
}

/// It prints what the GPU did, and is clean.
fn check(subcommand: &str, name: &str) {
    let program = data(&format!("textures/{name}.cu"));
    let output = on_cpu(subcommand, &program).output().unwrap();
    let recorded = fs::read_to_string(program.with_extension("recorded.txt")).unwrap();
    let is_right = |ours, recorded| ours == recorded || name == "sampling" && agree(ours, recorded);
    let wrong: String = (stdout(&output).lines().zip(recorded.lines()))
        .filter(|(ours, recorded)| !is_right(*ours, *recorded))
        .map(|(ours, recorded)| format!("CPU: {ours}\nGPU: {recorded}\n"))
        .collect();
    assert!(
        wrong.is_empty() && output.status.success(),
        "{wrong}{}",
        stderr(&output)
    );
    assert_eq!(stdout(&output).lines().count(), recorded.lines().count());
}

#[test]
fn every_kind_of_read_gives_the_gpus_bits() {
    check("run", "sampling");
    check("check", "sampling");
}

#[test]
fn surfaces_end_as_the_gpus_do() {
    check("check", "surfaces");
}

#[test]
fn the_runtime_answers_as_the_gpus_does() {
    check("run", "api");
}

#[test]
fn graphs_hold_arrays_as_the_gpus_do() {
    check("run", "graphs");
}

#[test]
fn a_repeat_sees_each_change_to_its_texture() {
    check("run", "repeats");
    check("check", "repeats");
}

#[test]
fn a_mistake_is_found_at_its_line() {
    const PROGRAM: &str = "textures/mistakes.cu";
    assert_eq!(findings(PROGRAM, "none"), [] as [Value; 0]);
    let (source, mut messages) = (fs::read_to_string(data(PROGRAM)).unwrap(), String::new());
    for (line, text) in (1..).zip(source.lines()) {
        let marks = text
            .split_once(";  // ")
            .into_iter()
            .flat_map(|it| it.1.split(", "));
        for (mistake, kind) in marks.filter_map(|it| it.split_once(' ')) {
            let found = findings(PROGRAM, mistake);
            let places = Vec::from_iter(found.iter().map(|it| json!([it["kind"], it["line"]])));
            assert_eq!(places, [json!([kind, line])], "{mistake}: {found:#?}");
            messages += &format!("{mistake}: {}\n", found[0]["message"].as_str().unwrap());
        }
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn anisotropic_filtering_stops_with_its_name() {
    let mut command = on_cpu("run", &data("textures/mistakes.cu"));
    let output = command.args(["--", "anisotropic"]).output().unwrap();
    assert!(
        stderr(&output).contains("anisotropic filtering"),
        "{}",
        stderr(&output)
    );
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn the_debugger_shows_what_a_texture_gave() {
    let mut command = crate::support::toolkit::warpdeck(Path::new(env!("CARGO_TARGET_TMPDIR")));
    let output = command.arg("debug").arg(sample());
    let output = output
        .args(["--at", "texture.cu:22", "--print", "value", "--json"])
        .output()
        .unwrap();
    let document: Value =
        serde_json::from_str(stdout(&output)).unwrap_or_else(|_| panic!("{}", stderr(&output)));
    // Thread (5,3) reads at 0.875 and 0.375 of a picture that holds x * y.
    assert_eq!(
        document["values"]["value"][3 * 16 + 5],
        0.875 * 0.375,
        "{document}"
    );
}

#[test]
fn a_capture_says_why_it_cannot_hold_a_texture() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("enlarge.launch.toml");
    let mut command = on_cpu("capture", &sample());
    let output = command
        .args(["--kernel", "enlarge", "-o"])
        .arg(&saved)
        .output()
        .unwrap();
    assert!(
        stderr(&output).contains("enlarge uses a texture or a surface"),
        "{}",
        stderr(&output)
    );
    assert_eq!((output.status.code(), saved.exists()), (Some(2), false));
}
