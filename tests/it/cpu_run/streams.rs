//! Streams keep a GPU's order and no more, and a missing wait is found. Each mistake has a correct twin.

use std::fs;

use serde_json::{Value, json};

use super::{data, on_cpu, stderr, stdout};
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::{path_with_nvcc, warpdeck};

const WAITS: &str = "emulator/waits.cu";

fn verdict(arguments: &[&str]) -> Value {
    let mut check = on_cpu("check", &data(WAITS));
    let output = check
        .args(["--json", "--"])
        .args(arguments)
        .output()
        .unwrap();
    serde_json::from_str(stdout(&output)).unwrap_or_else(|_| panic!("{}", stderr(&output)))
}

fn printed(arguments: &[&str]) -> String {
    let output = on_cpu("run", &data(WAITS))
        .arg("--")
        .args(arguments)
        .output()
        .unwrap();
    stdout(&output).trim().to_owned()
}

#[track_caller]
fn check_clean(arguments: &[&str]) {
    let clean = json!({"findings": [], "warnings": [], "exit_code": 0, "complete": true});
    assert_eq!(verdict(arguments), clean, "{arguments:?}");
}

#[track_caller]
fn check_in(list: &str, mistake: &str, kind: &str, words: &str) {
    let source = fs::read_to_string(data(WAITS)).unwrap();
    let line = source
        .lines()
        .position(|it| it.ends_with(&format!(" [{mistake}]")));
    let found = verdict(&[mistake]);
    let [only] = &found[list].as_array().unwrap()[..] else {
        panic!("{mistake}: {found:#}");
    };
    assert!(
        only["kind"] == kind
            && only["line"] == line.unwrap() + 1
            && only["message"].as_str().unwrap().contains(words),
        "{mistake}: {only:#}"
    );
    check_clean(&[mistake, "with the wait"]);
}

#[test]
fn the_rules_are_those_recorded_on_a_gpu() {
    let home = tempfile::tempdir().unwrap();
    fs::copy(data("hardware/streams.cu"), home.path().join("streams.cu")).unwrap();
    for (flags, name) in [
        ("", "streams"),
        ("'--default-stream=per-thread'", "streams.per_thread"),
    ] {
        fs::write(
            home.path().join("warpdeck.toml"),
            format!("[build]\nflags = [{flags}]\n"),
        )
        .unwrap();
        let output = warpdeck(home.path())
            .args(["run", "streams.cu", "--on", "cpu"])
            .output()
            .unwrap();
        let recorded = fs::read_to_string(data(&format!("hardware/{name}.out"))).unwrap();
        let differing = stdout(&output)
            .lines()
            .zip(recorded.lines())
            .filter(|(ours, theirs)| ours != theirs);
        assert_eq!(Vec::from_iter(differing), [], "{name}");
        assert_eq!(stdout(&output), recorded, "{}", stderr(&output));
    }
}

#[test]
fn a_missing_wait_gives_the_stale_value() {
    for (mistake, stale, fresh) in [
        ("read_early", "0", "3"),
        ("managed", "0", "32"),
        ("two_streams", "1", "4"),
    ] {
        assert_eq!(
            [printed(&[mistake]), printed(&[mistake, "with the wait"])],
            [stale, fresh]
        );
    }
}

#[test]
fn the_hosts_early_use_is_found_at_its_line() {
    for (mistake, words) in [
        (
            "read_early",
            "read byte 19996 of pinned before the copy into it (waits.cu:",
        ),
        (
            "write_early",
            "wrote byte 36 of pinned before the copy from it",
        ),
        ("managed", "read *managed while count (waits.cu:"),
        ("repeated", "byte 124 of managed while fill"),
        ("table", "*pinned while through"),
        ("long_table", "*pinned while through"),
        ("registered", "byte 19996 of"),
        ("small_registered", "read byte 0 of"),
        ("freed_registered", "before the copy from it"),
        ("file", "read *pinned before the copy into it"),
        ("thread", "byte 4 of pinned"),
        ("double_buffer", "pinned before the copy"),
    ] {
        check_in("findings", mistake, "missing_sync", words);
    }
}

#[test]
fn streams_that_share_bytes_in_no_order_race() {
    for (mistake, words) in [
        (
            "two_streams",
            "add in stream 2 read byte 0 of a, and fill (waits.cu:",
        ),
        (
            "default_copy",
            "the copy to host in the default stream read",
        ),
        ("interleaved", "wrote byte 16 of a"),
        ("constant", "byte 0 of factor"),
        ("early_free", "the free in stream 2 freed"),
    ] {
        check_in("findings", mistake, "race", words);
    }
}

#[test]
fn what_a_gpu_refuses_is_refused() {
    check_in(
        "findings",
        "elapsed",
        "call_failed",
        "the event is not ready",
    );
    check_in(
        "findings",
        "in_function",
        "launch_failed",
        "host function may make no CUDA call",
    );
    check_in(
        "findings",
        "bad_stream",
        "call_failed",
        "has been destroyed",
    );
}

#[test]
fn a_clock_around_a_launch_is_a_warning() {
    check_in(
        "warnings",
        "timer",
        "unwaited_timer",
        "only the launch call",
    );
    let output = on_cpu("check", &data(WAITS))
        .args(["--", "timer"])
        .output()
        .unwrap();
    assert!(output.status.success() && stdout(&output).contains(": warning: "));
    check_clean(&["timed_host"]);
}

#[test]
fn other_ways_of_keeping_order_work_and_are_clean() {
    for (program, result) in [
        ("shared_reads_and_atomics", ""),
        ("flag_to_host", "7"),
        ("flag_to_kernel", "7"),
        ("told_by_function", "7"),
        ("long_queue", "3000"),
    ] {
        assert_eq!(printed(&[program]), result, "{program}");
        check_clean(&[program]);
    }
}

#[test]
fn queued_work_is_still_checked_when_the_host_aborts() {
    assert_eq!(verdict(&["aborts"])["findings"][0]["kind"], "out_of_bounds");
}

#[test]
fn the_launches_pane_shows_the_streams_and_their_waits() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write("waits.cu", fs::read(data(WAITS)).unwrap());
    let mut ide = Pty::spawn(&home.command(BINARY, &["waits.cu"]), 120, 40);
    ide.wait_for("#include").keys("<alt+a>two_streams wait\n");
    ide.palette("Run on the CPU")
        .wait_for("shows its streams")
        .keys("<alt+7>");
    let screen = ide
        .wait_for("waits for a stream")
        .keys("<down><down><down><down>")
        .wait_for("›5")
        .screen();
    let row = |start| {
        screen
            .lines()
            .find(|it| it.contains(start))
            .unwrap_or_else(|| panic!("{screen}"))
    };
    assert!(
        row("4  add").contains("stream 2") && row("4  add").contains("after 3"),
        "{screen}"
    );
    assert!(
        row("5  copy to host").contains("after 4; host waits"),
        "{screen}"
    );
    assert!(row("2  memset").contains("host waits at 72"), "{screen}");
    assert!(row("┄ 4█").contains("stream 2"), "{screen}");
}

#[test]
fn a_mistake_is_found_far_back_in_a_long_pipeline() {
    for (mistake, kinds) in [
        ("none", &[][..]),
        ("race", &["race"]),
        ("missing_sync", &["missing_sync"]),
    ] {
        let mut check = on_cpu("check", &data("emulator/pieces.cu"));
        let output = check.args(["--json", "--", mistake]).output().unwrap();
        let found: Value = serde_json::from_str(stdout(&output)).unwrap();
        let findings = found["findings"].as_array().unwrap().iter();
        let mut all = Vec::from_iter(findings.map(|it| it["kind"].as_str().unwrap()));
        all.dedup();
        assert_eq!(
            (&all[..], &found["exit_code"]),
            (kinds, &json!(0)),
            "{found:#}"
        );
    }
}
