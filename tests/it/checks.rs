//! What `check` adds to a run: races, unwritten memory, divergent barriers and absent lanes.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::cpu_run::{data, on_cpu, stderr, stdout};

const MISTAKES: [&str; 2] = ["checks/mistakes.cu", "checks/subtle_mistakes.cu"];

pub fn findings(file: &str, argument: &str) -> Vec<Value> {
    let mut command = on_cpu("check", &data(file));
    let output = command.args(["--json", "--", argument]).output().unwrap();
    let document: Value =
        serde_json::from_str(stdout(&output)).unwrap_or_else(|_| panic!("{}", stderr(&output)));
    assert_eq!(document["exit_code"], 0, "{}", stderr(&output));
    document["findings"].as_array().unwrap().clone()
}

static FOUND: LazyLock<[Vec<Value>; 2]> = LazyLock::new(|| MISTAKES.map(|it| findings(it, "")));

#[track_caller]
fn check(kernel: &str, phrases: &[&str]) {
    let found = FOUND
        .iter()
        .flatten()
        .find(|it| it["kernel"] == kernel)
        .unwrap();
    let message = found["message"].as_str().unwrap();
    for phrase in phrases {
        assert!(message.contains(phrase), "{message}");
    }
}

#[test]
fn each_mistake_is_found_at_its_line_and_nothing_else_is() {
    for (file, all) in MISTAKES.iter().zip(&*FOUND) {
        let source = fs::read_to_string(data(file)).unwrap();
        let marks = (1..).zip(source.lines());
        let marks =
            marks.filter_map(|(number, line)| Some(json!([number, line.split_once(";  // ")?.1])));
        let found = all.iter().map(|it| json!([it["line"], it["kind"]]));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(marks), "{all:#?}");
    }
}

#[test]
fn a_race_gets_only_the_advice_that_its_evidence_supports() {
    check("half_masks", &["no mask held both"]);
    check("syncwarp_across_warps", &["different warps"]);
    check("after_grid_sync", &["grid.sync()"]);
    check("flag_for_one_warp", &["parts[63]", "__threadfence()"]);
    check("one_value_differs", &["out[5]", "different values"]);
    check("differs_in_a_late_block", &["block (40,0,0)"]);
    check(
        "exchanges_overlap",
        &["thread (63,0,0) of block (27,0,0) wrote keys[63]"],
    );
    for kernel in ["barrier_is_not_global", "scatter_collides"] {
        let found = FOUND.iter().flatten().find(|it| it["kernel"] == kernel);
        let message = found.unwrap()["message"].as_str().unwrap();
        assert!(
            !message.contains("fence") && !message.contains("atomic"),
            "{message}"
        );
    }
}

#[test]
fn a_shuffle_from_an_absent_lane_says_why_it_was_absent_and_where_the_value_went() {
    check(
        "exited_lane",
        &[
            "had exited",
            "thread (0,0,0) of block (0,0,0) used it on line 92",
        ],
    );
    check("outside_the_mask", &["lane 20, which is not in its mask"]);
    check("short_last_warp", &["a block of 48 threads"]);
}

#[test]
fn an_asynchronous_copy_lands_only_when_it_is_waited_for() {
    check("never_waits", &["read row[0] too soon", "on line 115"]);
    check("waits_for_too_few", &["read rows[1][0] too soon"]);
    let run = |file| on_cpu("run", &data(file)).output().unwrap();
    assert_eq!(stdout(&run(MISTAKES[1])), "-1\n");
    assert_eq!(stdout(&run("checks/subtle_correct.cu")), "cudaSuccess\n");
}

#[test]
fn memory_follows_the_data_and_no_launch_is_too_scattered_to_check() {
    let mut command = on_cpu("check", &data("checks/large.cu"));
    let output = command.output().unwrap();
    let (sizes, race) = stdout(&output).rsplit_once("small\n").unwrap();
    assert_eq!(sizes, "small\nsmall\n", "{}", stderr(&output));
    assert!(
        race.contains("large.cu:18: error: thread") && race.contains("wrote v[0]"),
        "{race}"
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
        &["thread (40,0,0) of block (0,0,0) read in[40]", "cudaMalloc"],
    );
    check(
        "local_half_zeroed",
        &["local array that it has not written"],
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
    for file in [
        "checks/correct.cu",
        "checks/subtle_correct.cu",
        "emulator/thrust.cu",
    ] {
        assert_eq!(findings(file, ""), Vec::<Value>::new(), "{file}");
    }
}
