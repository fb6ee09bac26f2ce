//! Graphs and kernels that launch kernels: beside what an H100 printed, and with each mistake's twin.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{data, on_cpu, stderr, stdout};
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::{path_with_nvcc, warpdeck};

const MISTAKES: &str = "graphs/mistakes.cu";

fn mistakes(subcommand: &str) -> Command {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cpu_run");
    fs::create_dir_all(&home).unwrap();
    let mut command = warpdeck(&home);
    command.arg(subcommand).arg(data(MISTAKES));
    command
}

fn json_of(command: &mut Command, arguments: &[&str]) -> Value {
    let output = command
        .args(["--json", "--"])
        .args(arguments)
        .output()
        .unwrap();
    serde_json::from_str(stdout(&output)).unwrap_or_else(|_| panic!("{}", stderr(&output)))
}

fn line_of(mark: &str) -> usize {
    let source = fs::read_to_string(data(MISTAKES)).unwrap();
    let mark = format!(" [{mark}]");
    source
        .lines()
        .position(|it| it.contains("// [") && it.contains(&mark))
        .unwrap()
        + 1
}

fn compare_with_recording(name: &str) {
    let recorded = fs::read_to_string(data(&format!("graphs/{name}.recorded.txt"))).unwrap();
    let parts = Vec::from_iter(recorded.split("# ").skip(1));
    assert!(!parts.is_empty());
    for part in parts {
        let (title, lines) = part.split_once('\n').unwrap();

        let mut run = on_cpu("run", &data(&format!("graphs/{name}.cu")));
        let output = run.args(["--", title]).output().unwrap();
        let ours = Vec::from_iter(stdout(&output).lines().skip(1));
        let wrong = ours.iter().zip(lines.lines()).filter(|(a, b)| *a != b);
        assert_eq!(Vec::from_iter(wrong), [], "{title}");
        assert_eq!(
            ours.len(),
            lines.lines().count(),
            "{title}: {}",
            stderr(&output)
        );
    }
}

/// The mistake is the only finding, and its twin has none.
#[track_caller]
fn check(mistake: &str, kind: &str, line: usize, words: &str) {
    let found = json_of(&mut mistakes("check"), &[mistake]);
    let [only] = &found["findings"].as_array().unwrap()[..] else {
        panic!("{mistake}: {found:#}");
    };
    assert!(
        only["kind"] == kind
            && only["line"] == line
            && only["message"].as_str().unwrap().contains(words),
        "{mistake}: {only:#}"
    );
    let clean = json!({"findings": [], "warnings": [], "exit_code": 0, "complete": true});
    assert_eq!(
        json_of(&mut mistakes("check"), &[mistake, "mended"]),
        clean,
        "{mistake}"
    );
}

#[test]
fn captures_keep_the_rules_recorded_on_a_gpu() {
    compare_with_recording("capture");
}

#[test]
fn nodes_keep_the_rules_recorded_on_a_gpu() {
    compare_with_recording("nodes");
}

#[test]
fn nested_launches_keep_the_rules_recorded_on_a_gpu() {
    compare_with_recording("nested");
}

#[test]
fn a_missing_edge_is_a_race_at_its_nodes_line() {
    let words = format!(
        "two nodes of the graph launched at mistakes.cu:{}",
        line_of("launch")
    );
    for mistake in ["edge", "fork", "unmade"] {
        check(mistake, "race", line_of(mistake), &words);
    }
}

#[test]
fn other_mistakes_with_graphs_are_found() {
    check(
        "early",
        "missing_sync",
        line_of("early"),
        "before the copy into it",
    );
    check(
        "freed",
        "use_after_free",
        line_of("freed"),
        "it uses a, which was freed at",
    );
    let words = format!("freed at mistakes.cu:{}", line_of("free_node"));
    check("freed_node", "use_after_free", line_of("fill"), &words);
    check(
        "wait",
        "call_failed",
        line_of("wait"),
        "while its stream is being captured",
    );
}

#[test]
fn the_launch_that_invalidates_a_capture_is_named() {
    let output = mistakes("check").args(["--", "default"]).output().unwrap();
    let words = format!(
        "invalidated by the call at mistakes.cu:{}",
        line_of("default")
    );
    assert!(stdout(&output).contains(&words), "{}", stdout(&output));
}

#[test]
fn a_parent_races_with_its_child_only_where_cuda_gives_no_order() {
    for (mistake, words) in [
        ("reads_result", "read byte 20 of a, and fill"),
        ("no_barrier", "no __syncthreads() before it"),
        (
            "other_block",
            "thread (0,0,0) of block (1,0,0) wrote byte 128 of a",
        ),
        ("last_block", "Another block made the launch"),
        ("writes_later", "only what was done before its launch"),
        ("two_blocks", "each block has a default stream of its own"),
        ("cousins", "no event between them"),
        ("streams", "add in stream 2 read byte 0 of a, and middle"),
    ] {
        check(mistake, "race", line_of(mistake), words);
    }
}

#[test]
fn other_mistakes_with_children_are_found() {
    check(
        "local",
        "private_pointer",
        line_of("local"),
        "local memory in argument 2",
    );
    check(
        "shared",
        "private_pointer",
        line_of("shared"),
        "shared memory in argument 2",
    );
    check(
        "too_wide",
        "launch_failed",
        line_of("too_wide"),
        "never ran",
    );
    check("overrun", "out_of_bounds", line_of("put"), "wrote a[64]");
    check(
        "heap",
        "uninitialized",
        line_of("add"),
        "read from[0], which nothing has written",
    );
}

#[test]
fn nodes_and_children_are_traced_and_debugged() {
    let launches = |mistake| {
        let trace = json_of(&mut mistakes("trace"), &[mistake, "mended"]);
        let all = trace["launches"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| it["line"].as_u64().unwrap() as usize))
    };
    assert_eq!(launches("edge"), [line_of("edge"); 3]);
    assert_eq!(
        launches("reads_result")[1..],
        [line_of("child"), line_of("child") + 1]
    );

    let value = |mistake, mark, launch: &str, expression: &str| {
        let at = format!("mistakes.cu:{}", line_of(mark));
        let mut debug = mistakes("debug");
        debug.args(["--at", &at, "--launch", launch, "--print", expression]);
        json_of(&mut debug, &[mistake, "mended"])["values"][expression][0].clone()
    };
    assert_eq!(value("edge", "add", "3", "to[1]"), 10);
    assert_eq!(value("reads_result", "add", "3", "from[63]"), 3);
    assert_eq!(value("writes_later", "writes_later", "1", "a[7]"), 1);
}

#[test]
fn a_makefile_that_lacks_rdc_is_told_so() {
    let folder = tempfile::tempdir().unwrap();
    let run = |flags| {
        let rule = format!("nested: nested.cu\n\tnvcc {flags} nested.cu -o nested\n");
        fs::write(folder.path().join("Makefile"), rule).unwrap();
        on_cpu("run", folder.path()).output().unwrap()
    };
    let source = "#include <cstdio>
        __global__ void child() { printf(\"child\"); }
        __global__ void parent() { child<<<1, 1>>>(); }
        int main() { parent<<<1, 1>>>(); return cudaDeviceSynchronize(); }";
    fs::write(folder.path().join("nested.cu"), source).unwrap();
    let refused = run("");
    assert!(
        stderr(&refused).contains("needs -rdc=true"),
        "{}",
        stderr(&refused)
    );
    assert_eq!(stdout(&run("-rdc=true -lcudadevrt")), "child");
}

#[test]
fn launches_lists_children_and_the_graphs_of_nodes() {
    let graph = format!("graph at {}", line_of("launch"));
    for (arguments, rows) in [
        (
            "cousins mended",
            [
                ["5   └ fill", "fire and forget", "child of 4"],
                ["6  └ add", "created", "child of 3"],
            ],
        ),
        (
            "fork",
            [
                ["3  fill", "stream 1", &graph],
                ["4  add", "branch 1", &graph],
            ],
        ),
    ] {
        let home = Home::new().with("PATH", path_with_nvcc());
        home.write("mistakes.cu", fs::read(data(MISTAKES)).unwrap());
        let mut ide = Pty::spawn(&home.command(BINARY, &["mistakes.cu"]), 120, 40);
        ide.wait_for("#include")
            .keys(&format!("<alt+a>{arguments}\n"));
        ide.palette("Run on the CPU")
            .wait_for("Alt+7 shows")
            .keys("<alt+7>");
        let screen = ide
            .wait_for("waits for a stream")
            .keys("<down><down><down><down><down>")
            .wait_for("›6")
            .screen();
        for cells in rows {
            let is_row = |line: &str| cells.iter().all(|it| line.contains(it));
            assert!(screen.lines().any(is_row), "{cells:?}\n{screen}");
        }
    }
}
