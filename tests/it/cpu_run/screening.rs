//! A check's quick first run changes no result and hides no finding.

use serde_json::{Value, json};

use super::faults::findings;
use super::{data, on_cpu, stderr, stdout};

const SCREENING: &str = "emulator/screening.cu";

#[test]
fn a_launch_that_is_run_again_has_its_effect_once() {
    let mut command = on_cpu("check", &data(SCREENING));
    let output = command.args(["--", "results"]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(stdout(&output).lines().next(), Some("9744 2"));
}

#[test]
fn a_mistake_in_one_block_of_a_gang_is_found() {
    let source = std::fs::read_to_string(data(SCREENING)).unwrap();
    for (scene, kind, marker) in [
        ("overlap", "race", "OVERLAPS"),
        ("hasty", "race", "HASTY"),
        ("payload", "race", "PAYLOAD"),
        ("half_filled", "uninitialized", "HALF_FILLED"),
    ] {
        let line = source.lines().position(|it| it.contains(marker)).unwrap() + 1;
        let found = findings(SCREENING, scene);
        let found: Vec<Value> = found
            .iter()
            .map(|it| json!([it["kind"], it["line"]]))
            .collect();
        assert_eq!(found, [json!([kind, line])], "{scene}");
    }
}
