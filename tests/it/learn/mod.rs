//! The course, its checker, the subcommand and the pane.

mod cheats;
mod checker;
mod confined;
mod course;
mod failure;
mod grades;
mod hand_ins;
mod pane;
mod styles;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::toolkit::warpdeck;

fn in_course(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("samples/course")
        .join(path)
}

fn course_text(path: &str) -> String {
    fs::read_to_string(in_course(path)).unwrap()
}

fn write(home: &Path, name: &str, text: &str) {
    let path = home.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
fn grade(home: &Path, arguments: &[&str]) -> Value {
    graded_by(warpdeck(home), arguments)
}

/// What `warpdeck learn check --json` prints. Its exit code must agree with that.
#[track_caller]
fn graded_by(mut warpdeck: Command, arguments: &[&str]) -> Value {
    let output = warpdeck
        .args(["learn", "check", "--json"])
        .args(arguments)
        .output()
        .unwrap();
    let document: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let all_passed = document["results"]
        .as_array()
        .unwrap()
        .iter()
        .all(|it| it["passed"] == true);
    assert_eq!(output.status.code(), Some(i32::from(!all_passed)));
    document
}

/// `expected` is a pattern for `status line: message`.
#[track_caller]
fn check(graded: &Value, student: &str, expected: &str) {
    let results = graded["results"].as_array().unwrap();
    let row = results.iter().find(|it| it["student"] == student);
    let row = row.unwrap_or_else(|| panic!("{student} is not in {graded:#}"));
    let text = |key| row[key].as_str().unwrap();
    let line = row["line"]
        .as_u64()
        .map(|line| format!(" {line}"))
        .unwrap_or_default();
    let said = format!("{}{line}: {}", text("status"), text("message"));
    let pattern = regex::Regex::new(&format!("^{expected}")).unwrap();
    assert!(
        pattern.is_match(&said),
        "{student}, with seed {}: {said}",
        graded["seed"]
    );
    assert_eq!(row["passed"], row["status"] == "passed");
}
