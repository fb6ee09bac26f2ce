//! A student's way through the Learn pane.

use std::collections::BTreeSet;
use std::path::Path;

use warpdeck::app::learn::{Course, Event};
use warpdeck::app::{Effect, Pane};
use warpdeck::folders::Folders;
use warpdeck::host::Environment;
use warpdeck::lessons::{Pack, Progress};

use super::course_text;
use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

/// At an exercise, with no workers.
pub fn at(exercise: usize) -> Ide {
    let pack = Pack::open(None).unwrap();
    let (name, starter) = (
        pack.exercises[exercise].name.clone(),
        pack.exercises[exercise].starter.clone(),
    );
    let mut ide = Ide::new(80, 24).with_file(&format!("{name}.cu"), &starter);
    let course = Course::new(
        pack,
        Progress::default(),
        ide.state.workspace.folder.clone(),
    );
    ide.palette("learn")
        .send(Event::Loaded(Ok(course.into()), None));
    ide
}

fn live(home: &Path) -> Ide {
    let mut ide = Ide::new(80, 24).live(home, Environment::default(), &[]);
    ide.palette("learn");
    ide
}

#[test]
fn every_statement_shows_whole_under_the_code_at_80_by_24() {
    for exercise in 0..Pack::open(None).unwrap().exercises.len() {
        at(exercise).shows("Task:").lacks("↓ more").lacks("`");
    }
    insta::assert_snapshot!(at(3).panes());
}

#[test]
fn hints_come_one_at_a_time() {
    let mut ide = at(3);
    ide.lacks("Hint 1")
        .keys("<alt+y>")
        .shows("Hint 1 of 3: How many")
        .lacks("Hint 2");
    ide.keys("<alt+y><alt+y><alt+y>")
        .shows("Hint 3 of 3")
        .shows("↑ more")
        .draws_at_every_size();
    ide.keys("<pageup><pageup><pageup><pageup>")
        .shows("Threads come in blocks");
    ide.keys("l")
        .shows("› 4 · Many blocks")
        .draws_at_every_size();
    ide.click_on("Two dimensions").shows("7. Two dimensions");
}

#[test]
fn a_starter_never_replaces_work_and_the_course_resumes() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join("cuda-course/map.cu");
    let mut ide = live(home.path());
    ide.wait_for("0 of 21 passed")
        .keys("<down>\n")
        .wait_for("void square");
    assert_eq!(ide.state.workspace.layout.focused(), Pane::Editor);
    assert_eq!(
        std::fs::read_to_string(&file).unwrap(),
        course_text("map/starter.cu")
    );
    ide.keys("<alt+y>");
    drop(ide);
    std::fs::write(&file, "// my work\n").unwrap();
    let mut ide = live(home.path());
    ide.wait_for("// my work")
        .shows("2. One thread for each element");
    let course = ide.state.features.learn.course.as_ref().unwrap();
    assert_eq!(course.progress.hints["map"], 1);
}

#[test]
fn the_progress_of_a_student_who_finished_the_first_release_is_kept_whole() {
    let home = tempfile::tempdir().unwrap();
    let passed = "one_thread map guard blocks launch grid_stride grid_2d grid_3d shared_memory stencil \
        reduction warp_shuffle atomics scan transpose bank_conflicts matmul tiled_matmul";
    let mut stored = serde_json::json!({
        "version": 1,
        "folder": home.path().join("my work"),
        "current": "tiled_matmul",
        "passed": BTreeSet::from_iter(passed.split(' ')),
        "hints": {"scan": 2},
    });
    let file = Folders::under(home.path())
        .state
        .join("learn/cuda-course.json");
    super::write(home.path(), file.to_str().unwrap(), &stored.to_string());
    super::write(home.path(), "my work/scan.cu", "// mine");
    let mut ide = live(home.path());
    ide.wait_for("18 of 21 passed")
        .shows("18 ✓ ")
        .shows("›19 · Blur an image")
        .keys("\n")
        .wait_for("void blur");
    drop(ide);
    assert!(home.path().join("my work/blur.cu").exists());
    stored["current"] = "blur".into();
    let now: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(now, stored);
}

#[test]
fn a_stopped_check_says_nothing_more() {
    let mut ide = at(0);
    ide.keys("<f2>").shows("checking…");
    ide.keys("<shift+f2>").lacks("checking…");
    assert!(!ide.state.features.is_busy());
}

#[test]
fn the_keys_that_build_or_run_use_the_checker() {
    for key in ["<f4>", "<f5>", "<f7>", "<f9>"] {
        let mut ide = at(1);
        ide.keys(key).shows("checking…");
        let builds = |it: &Effect| matches!(it, Effect::Problems(_) | Effect::Gpus(_));
        let before = at(1).effects.iter().filter(|it| builds(it)).count();
        assert_eq!(ide.effects.iter().filter(|it| builds(it)).count(), before);
    }
    let mut ide = at(1);
    ide.keys("<alt+1>int main() {<f7>").shows("building…");
}

#[test]
fn a_failure_leads_to_the_picture_and_a_pass_is_kept() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let solution = course_text("solutions/map.cu");
    let wrong = solution.replace("in[i] * in[i]", "in[i] * in[i] + (i == 5)");
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\n",
    );
    home.write("cuda-course/map.cu", wrong);
    let mut pty = home.open(&["learn", "map"]);
    pty.wait_for("(i == 5)")
        .keys("<f2>")
        .wait_for("1 of 8 wrong")
        .keys("p")
        .wait_for("Wrong result (n = 8). out[5] should be");
    pty.wait_for("▣ out[5]").wait_for("◆ thread 5");
    pty.wait_for("◆t5").wait_for("■● written  colour: thread");
    pty.keys("<alt+4>").wait_for("square<<<1, 8>>>");
    pty.keys("<alt+1><ctrl+a>")
        .raw(&format!("\x1b[200~{solution}\x1b[201~"))
        .keys("<f2>");
    pty.wait_for("✓ Passed")
        .wait_for("1 of 21 passed")
        .keys("<f9>")
        .wait_for("1 block of 8 threads")
        .keys("<alt+shift+l>n")
        .wait_for("void add_ten");
    assert_eq!(home.read("cuda-course/map.cu"), solution);
    let list = String::from_utf8(home.output(&["learn", "list"]).stdout).unwrap();
    assert!(list.contains("1 of 21 passed"), "{list}");
}
