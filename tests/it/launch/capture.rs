//! `warpdeck capture` on the CPU, and replaying what it saves.

use std::os::unix::fs::PermissionsExt;

use warpdeck::arrays::Array;

use super::{home, run_says, says};
use crate::support::pty::Home;

#[track_caller]
fn capture(home: &Home, more: &str, code: i32, phrase: &str) {
    let words = format!("capture program.cu -o x.launch.toml {more}");
    says(home, &Vec::from_iter(words.split(' ')), code, &[phrase]);
}

#[test]
fn tangled_memory_replays_from_the_source_with_edits_and_from_the_ptx() {
    let home = home();
    capture(
        &home,
        "--kernel walk --nth 2 -DBIAS=2",
        0,
        "saved x.launch.toml (2.5 MB",
    );
    let text = home.read("x.launch.toml");
    for phrase in [
        "kernel = \"lists::walk<int, 2>\"",
        "shift = [0.0, 0.1]",
        "is_on = true",
    ] {
        assert!(text.contains(phrase), "{text}");
    }
    assert!(!text.contains("unrelated"), "{text}");
    run_says(&home, 0, &["as expected"]);

    let source = home.read("program.cu");
    home.write(
        "program.cu",
        source.replace("low[i] + calls", "low[i] + calls + 64 * (i == 1)"),
    );
    run_says(
        &home,
        1,
        &["program.cu:31: error: low[5] is", "thread (1,0,0)"],
    );
    home.write(
        "program.cu",
        source.replace("first->next->next", "first->next"),
    );
    run_says(&home, 1, &["first[0].next is"]);

    let lacking = home.write("program.cu", format!("#include <gone.h>\n{source}"));
    run_says(&home, 1, &["gone.h"]);
    let file = std::fs::File::open(lacking).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    run_says(&home, 0, &["does not compile here", "as expected"]);

    std::fs::remove_file(home.path().join("program.cu")).unwrap();
    let home = home.with("PATH", "/nowhere");
    run_says(
        &home,
        0,
        &["program.cu is not there, so the PTX is run", "as expected"],
    );
}

#[test]
fn the_wanted_launch_is_saved_in_private_files() {
    let home = home();
    capture(&home, "-k add --nth 3", 0, "saved");
    let first =
        |name: &str| Array::read(&home.path().join(name), None).unwrap().bytes[..4].to_vec();
    assert_eq!(first("x.capture/sum.npy"), 2f32.to_le_bytes());
    assert_eq!(first("x.capture/sum.after.npy"), 3f32.to_le_bytes());
    let mode = |name: &str| {
        home.path()
            .join(name)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    let names = [
        "x.launch.toml",
        "x.capture",
        "x.capture/a.npy",
        "x.capture/kernel.ptx",
    ];
    assert_eq!(names.map(mode), [0o600, 0o700, 0o600, 0o600]);

    // The PTX's line table leads to the names, so their order does not matter.
    let text = home
        .read("x.launch.toml")
        .replace("source =", "#")
        .replace("n = 300000", "");
    home.write(
        "y.launch.toml",
        text.replace("[arguments]", "[arguments]\nn = 300000"),
    );
    says(&home, &["run", "y.launch.toml"], 0, &["sum is as expected"]);

    capture(&home, "-k touch", 0, "saved");
    assert!(!home.path().join("x.capture/sum.npy").exists());
    capture(
        &home,
        "-k add --nth 4",
        2,
        "the program ended after 3 runs of add",
    );
    capture(
        &home,
        "-k ad",
        2,
        "never launched ad, only add, walk, touch",
    );
    home.write("x.launch.toml", "mine");
    capture(
        &home,
        "-k add",
        2,
        "is not a capture, so it is left as it is",
    );
    assert_eq!(home.read("x.launch.toml"), "mine");
}

#[test]
fn the_size_limit_is_asked_about_before_it_is_passed() {
    let home = home();
    capture(
        &home,
        "-k add --limit-mb 1",
        2,
        "reaches 2.4 MB of memory, and the limit is 1 MB. --limit-mb 3",
    );
    assert!(!home.path().join("x.capture").exists());
    let words = "capture program.cu -k add --limit-mb 1 -o x.launch.toml".split(' ');
    let mut terminal = home.open(&Vec::from_iter(words));
    terminal
        .wait_for("[y/N]")
        .keys("y<enter>")
        .wait_for("saved x.launch.toml");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn a_launch_that_faults_is_saved_and_faults_again() {
    let home = home();
    home.write(
        "program.cu",
        home.read("program.cu").replace("i < n)", "i <= n)"),
    );
    capture(&home, "-k add", 0, "nothing is expected of it");
    run_says(
        &home,
        1,
        &["program.cu:43: error: thread (224,0,0) of block (1171,0,0) read sum[300000]"],
    );
}
