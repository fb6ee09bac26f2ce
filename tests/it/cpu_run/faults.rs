//! Each mistake is found at its line, and explained.

use std::fs;
use std::process::Output;

use regex::Regex;
use serde_json::{Value, json};

use super::{data, on_cpu, stderr, stdout};

const MISTAKES: &str = "emulator/mistakes.cu";

pub fn findings(file: &str, argument: &str) -> Vec<Value> {
    let mut command = on_cpu("check", &data(file));
    let output = command.args(["--json", "--", argument]).output().unwrap();
    let document: Value =
        serde_json::from_str(stdout(&output)).unwrap_or_else(|_| panic!("{}", stderr(&output)));
    let findings = document["findings"].as_array().unwrap().clone();
    assert_eq!(output.status.code(), Some(findings.len().min(1) as i32));
    findings
}

fn marked_line(mistake: &str) -> usize {
    let source = fs::read_to_string(data(MISTAKES)).unwrap();
    let marks = |line: &str| line.contains(&format!(" [{mistake}]"));
    source.lines().position(marks).unwrap() + 1
}

#[track_caller]
fn check(mistake: &str, kind: &str, words: &str) {
    let found = findings(MISTAKES, mistake);
    let [only] = &found[..] else {
        panic!("{mistake}: {found:#?}");
    };
    let expected = json!([kind, data(MISTAKES), marked_line(mistake)]);
    assert_eq!(
        json!([only["kind"], only["file"], only["line"]]),
        expected,
        "{only:#}"
    );
    assert!(
        only["message"].as_str().unwrap().contains(words),
        "{only:#}"
    );
}

fn run(mistake: &str) -> Output {
    on_cpu("run", &data(MISTAKES))
        .args(["--", mistake])
        .output()
        .unwrap()
}

#[test]
fn faults_are_where_compute_sanitizer_puts_them() {
    let first =
        Regex::new(r"faults\.cu:(\d+)(?s:.*?)by thread \((\d+),0,0\) in block \((\d+),").unwrap();
    for (fault, kind) in [
        ("bounds", "out_of_bounds"),
        ("shared_bounds", "out_of_bounds"),
        ("misaligned", "misaligned"),
        ("assert", "assertion"),
    ] {
        let log = data(&format!("hardware/tools/faults.{fault}.memcheck.txt"));
        let log = fs::read_to_string(log).unwrap();
        let (_, numbers) = first.captures(&log).unwrap().extract();
        let [line, thread, block] = numbers.map(|number| number.parse::<u32>().unwrap());
        let found = findings("hardware/faults.cu", fault);
        let ours = found
            .iter()
            .map(|it| json!([it["kind"], it["line"], it["thread"], it["block"]]));
        let theirs = json!([kind, line, [thread, 0, 0], [block, 0, 0]]);
        assert_eq!(Vec::from_iter(ours), [theirs]);
    }
}

#[test]
fn a_plain_run_reports_an_overrun_on_stderr() {
    let output = on_cpu("run", &data("hardware/faults.cu")).output().unwrap();
    assert_eq!(stdout(&output), "cudaErrorIllegalAddress\n");
    let row = "faults.cu:8: error: thread (62,0,0) of block (1,0,0) wrote out[126]; out has 126 \
               elements. 2 threads did this. The launch has 128 threads, and nothing tests the \
               index. Is a bounds check missing?\n";
    assert!(stderr(&output).ends_with(row), "{}", stderr(&output));
}

#[test]
fn bad_accesses_use_the_sources_names() {
    check(
        "before",
        "out_of_bounds",
        "wrote values[-1]; values has 4 elements",
    );
    check(
        "constant",
        "out_of_bounds",
        "read weights[8]; weights has 8 elements",
    );
    check("tile", "out_of_bounds", "wrote tile[4][0]; tile has 4 by 8");
    check("dynamic", "out_of_bounds", "third value in <<< >>>");
    check("null", "out_of_bounds", "values, which is a null pointer");
    check(
        "freed",
        "use_after_free",
        "wrote values[2] after it was freed",
    );
    check(
        "host_pointer",
        "host_pointer",
        "values, which is a pointer to host",
    );
    check(
        "device_pointer",
        "device_pointer",
        "host code used d_values",
    );
}

#[test]
fn ignored_errors_are_explained() {
    check(
        "repeated",
        "launch_failed",
        "fill never ran: 3000 threads a block",
    );
    check("direction", "call_failed", "the wrong way round");
    check("too_long", "call_failed", "d_values, which has 32 bytes");
    check("freed_twice", "call_failed", "d_values was freed already");
    check("unsynchronized", "missing_sync", "cudaDeviceSynchronize");
    assert!(stderr(&run("repeated")).ends_with("(5 times)\n"));
}

#[test]
fn an_error_that_the_program_checks_is_no_finding() {
    assert_eq!(findings(MISTAKES, "handled"), [] as [Value; 0]);
    assert_eq!(findings(MISTAKES, "noticed"), [] as [Value; 0]);
    let output = run("noticed");
    let note = format!(
        ":{}: note: fill never ran: gridDim.x is 0",
        marked_line("noticed")
    );
    assert!(stderr(&output).contains(&note), "{}", stderr(&output));
    assert_eq!(output.status.code(), Some(7));
}

#[test]
fn only_check_reports_a_leak() {
    check("leak", "leak", "d_values (32 bytes) is never freed");
    assert!(!stderr(&run("leak")).contains("d_values"));
}

#[test]
fn what_is_unsupported_stops_with_its_name() {
    check(
        "interop",
        "unsupported",
        "cudaGraphicsUnregisterResource: run this on a GPU",
    );
    check("driver", "unsupported", "cuInit: run this on a GPU");
    check("texture", "unsupported", "txq");
    assert_eq!(run("interop").status.code(), Some(2));
}

#[test]
fn a_kernel_that_never_ends_is_located() {
    check("deadlock", "deadlock", "a deadlock");
    check("endless", "stopped", "count_for_ever was running this line");
    assert_eq!(run("endless").status.code(), Some(143));
}

#[test]
fn an_uncaught_exception_ends_the_program_as_in_cpp() {
    let output = run("exception");
    assert!(stderr(&output).contains("what():  nobody catches this"));
    assert_eq!(output.status.code(), Some(134));
}

#[test]
fn a_program_that_does_not_compile_is_not_called_clean() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("broken.cu");
    fs::write(&file, "int main() { return missing; }").unwrap();
    let output = on_cpu("check", &file).arg("--json").output().unwrap();
    let document: Value = serde_json::from_str(stdout(&output)).unwrap();
    assert!(document["error"].is_string() && document["findings"].is_null());
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn the_program_does_not_outlive_a_killed_parent() {
    let leftovers = tempfile::tempdir().unwrap();
    let mut command = on_cpu("run", &data(MISTAKES));
    command.env("TMPDIR", leftovers.path());
    let output = command.args(["--", "orphaned"]).output().unwrap();
    assert_eq!((output.status.code(), stdout(&output)), (Some(137), ""));
}

#[test]
fn findings_survive_a_kill() {
    check("killed", "launch_failed", "blockDim.x is 0");
}

#[test]
fn an_allocation_past_the_cap_is_out_of_memory() {
    let config = tempfile::tempdir().unwrap();
    let folder = config.path().join("warpdeck");
    fs::create_dir(&folder).unwrap();
    fs::write(
        folder.join("settings.toml"),
        "[emulator]\nmemory_mb = 1\nworkers = 1\n",
    )
    .unwrap();
    let mut command = on_cpu("run", &data(MISTAKES));
    command.env("XDG_CONFIG_HOME", config.path());
    let output = command.args(["--", "past_the_cap"]).output().unwrap();
    let row = format!(":{}: error: cudaMalloc failed", marked_line("past_the_cap"));
    assert!(stderr(&output).contains(&row), "{}", stderr(&output));
    assert!(!stderr(&run("past_the_cap")).contains("out of memory"));
}
