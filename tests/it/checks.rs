//! What `check` adds to a run: races, reads of unwritten memory and divergent barriers.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::cpu_run::{data, on_cpu, stderr, stdout};

const MISTAKES: &str = "checks/mistakes.cu";

fn findings(file: &str, argument: &str) -> Vec<Value> {
    let mut command = on_cpu("check", &data(file));
    let output = command.args(["--json", "--", argument]).output().unwrap();
    let document: Value =
        serde_json::from_str(stdout(&output)).unwrap_or_else(|_| panic!("{}", stderr(&output)));
    assert_eq!(document["exit_code"], 0, "{}", stderr(&output));
    document["findings"].as_array().unwrap().clone()
}

static FOUND: LazyLock<Vec<Value>> = LazyLock::new(|| findings(MISTAKES, ""));

#[track_caller]
fn check(kernel: &str, phrases: &[&str]) {
    let found = FOUND.iter().find(|it| it["kernel"] == kernel).unwrap();
    let message = found["message"].as_str().unwrap();
    for phrase in phrases {
        assert!(message.contains(phrase), "{message}");
    }
}

#[test]
fn each_mistake_is_found_at_its_line_and_nothing_else_is() {
    let source = fs::read_to_string(data(MISTAKES)).unwrap();
    let marks = (1..).zip(source.lines());
    let marks =
        marks.filter_map(|(number, line)| Some(json!([number, line.split_once(";  // ")?.1])));
    let found = FOUND.iter().map(|it| json!([it["line"], it["kind"]]));
    assert_eq!(
        Vec::from_iter(found),
        Vec::from_iter(marks),
        "{:#?}",
        *FOUND
    );
}

#[test]
fn a_race_names_both_threads_both_lines_and_the_cure() {
    check(
        "missing_barrier",
        &[
            "read tile[",
            "on line 11",
            "wrote it on line 10",
            "__syncthreads() missing",
        ],
    );
    check(
        "missing_syncwarp",
        &[
            "thread (0,0,0) of block (0,0,0) read row[1]",
            "thread (1,0,0)",
            "__syncwarp()",
        ],
    );
    check("lost_update", &["total[0]", "atomicAdd"]);
    check("shift_in_place", &["Read into a variable"]);
    check(
        "forgot_the_block",
        &["block (0,0,0)", "block (1,0,0)", "an element of its own"],
    );
    check(
        "early_read_late_write",
        &["block (299,0,0) wrote data[0]", "Blocks run in any order"],
    );
    check("flag_without_fence", &["__threadfence()"]);
}

#[test]
fn an_unwritten_read_names_the_first_thread_and_element() {
    check(
        "half_copied",
        &["thread (40,0,0) of block (0,0,0) read in[40]", "cudaMemcpy"],
    );
    check(
        "shared_never_zeroed",
        &["atomically updated total, which nothing has written"],
    );
    check(
        "another_blocks_shared",
        &["thread (0,0,0) of block (1,0,0) read cells[31]"],
    );
}

#[test]
fn a_divergent_barrier_names_a_thread_on_each_side() {
    check(
        "barrier_in_an_if",
        &[
            "thread (0,0,0)",
            "thread (16,0,0) of block (0,0,0) never reached; 48",
        ],
    );
    check(
        "two_barriers",
        &["thread (32,0,0) of block (0,0,0) at another on line"],
    );
}

#[test]
fn the_hidden_faults_are_where_compute_sanitizer_puts_them() {
    let lines_in = |log: &str| {
        let log = fs::read_to_string(data(&format!("hardware/tools/faults.{log}.txt"))).unwrap();
        let number = |rest: &str| rest[..2].parse::<u32>().unwrap();
        Vec::from_iter(log.split("faults.cu:").skip(1).map(number))
    };
    let [race] = &findings("hardware/faults.cu", "race")[..] else {
        panic!()
    };
    let [write, read] = lines_in("race.racecheck")[..] else {
        panic!()
    };
    assert_eq!(json!([race["kind"], race["line"]]), json!(["race", read]));
    let message = race["message"].as_str().unwrap();
    assert!(
        message.contains(&format!("wrote it on line {write}")),
        "{message}"
    );

    let [found] = &findings("hardware/faults.cu", "uninit")[..] else {
        panic!()
    };
    assert_eq!(
        json!([
            found["kind"],
            found["line"],
            found["block"],
            found["thread"]
        ]),
        json!([
            "uninitialized",
            lines_in("uninit.initcheck")[0],
            [0, 0, 0],
            [0, 0, 0]
        ])
    );
}

#[test]
fn correct_programs_have_no_findings() {
    for file in ["checks/correct.cu", "emulator/thrust.cu"] {
        assert_eq!(findings(file, ""), Vec::<Value>::new(), "{file}");
    }
}
