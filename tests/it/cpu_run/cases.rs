//! Mistakes of the kinds that CUDA users report: each is found at its marked line, and explained.

use serde_json::Value;

use super::{data, on_cpu, stderr, stdout};

const CASES: &str = "cases/mistakes.cu";

/// `printed` is what an H100 printed, where that was recorded.
#[track_caller]
fn check(case: &str, printed: Option<&str>, kind: &str, words: &[&str]) {
    let source = std::fs::read_to_string(data(CASES)).unwrap();
    let line = source
        .lines()
        .position(|it| it.ends_with(&format!("// {case}")));
    let output = on_cpu("check", &data(CASES))
        .args(["--json", "--", case])
        .output()
        .unwrap();
    let document: Value = serde_json::from_str(stdout(&output)).unwrap();
    let [findings, warnings] = ["findings", "warnings"].map(|it| document[it].as_array().unwrap());
    let explains = |it: &Value| {
        let message = it["message"].as_str().unwrap();
        it["kind"] == kind
            && it["line"] == line.unwrap() + 1
            && words.iter().all(|it| message.contains(it))
    };
    assert!(
        findings.iter().chain(warnings).any(explains),
        "{case}: {document:#}"
    );
    let is_warning = warnings.iter().any(explains);
    assert_eq!(
        output.status.code(),
        Some((!is_warning).into()),
        "{case}: {document:#}"
    );
    if let Some(printed) = printed {
        let run = on_cpu("run", &data(CASES))
            .args(["--", case])
            .output()
            .unwrap();
        assert_eq!(stdout(&run).trim(), printed, "{case}: {}", stderr(&run));
    }
}

#[test]
fn missing_waits() {
    check(
        "early_read",
        Some("0"),
        "missing_sync",
        &["the host read *pinned before the copy into it"],
    );
    check(
        "managed",
        None,
        "missing_sync",
        &["the host read *total", "a kernel that writes it"],
    );
    check(
        "event",
        Some("0 ms"),
        "call_failed",
        &["not ready", "Wait for it first", "ignored"],
    );
    // What it prints is a time, which a busy machine can stretch.
    check(
        "timer",
        None,
        "unwaited_timer",
        &["no wait", "only the launch call"],
    );
}
