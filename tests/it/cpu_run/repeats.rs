//! Repeated launches, which may be spared their work, and the progress of a long one.

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use serde_json::{Value, json};
use warpdeck::compile::{BuildRequest, Target};
use warpdeck::emulator::{CheckLevel, EmulatedRun, EmulatorSettings, Listing};
use warpdeck::host::Cancel;

use super::faults::findings;
use super::{data, on_cpu, stderr, stdout};
use crate::support::toolkit::builder;
use crate::support::wait_until;

const REPEATS: &str = "emulator/repeats.cu";

#[test]
fn a_repeat_sees_every_change_to_its_memory() {
    for subcommand in ["run", "check"] {
        let mut command = on_cpu(subcommand, &data(REPEATS));
        let output = command.args(["--", "results"]).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        let printed = stdout(&output).lines().next().unwrap();
        assert_eq!(printed, "0 1 11 11 12 12 20 640 5 2 15 16 16 1 7 7 3");
    }
}

#[test]
fn a_fault_that_first_appears_in_launch_500_is_found() {
    let source = std::fs::read_to_string(data(REPEATS)).unwrap();
    for (scene, kind, marker, count) in [
        ("bounds", "out_of_bounds", "SCATTERS", 1),
        ("places", "race", "SCATTERS", 11),
        ("values", "race", "AGREES", 11),
        ("unwritten", "uninitialized", "INCREMENTS", 1),
        ("always", "race", "CLASHES", 510),
    ] {
        let line = source.lines().position(|it| it.contains(marker)).unwrap() + 1;
        let found = findings(REPEATS, scene);
        let found = found.iter().filter(|it| it["kernel"].is_string());
        let found: Vec<Value> = found
            .map(|it| json!([it["kind"], it["line"], it["count"]]))
            .collect();
        assert_eq!(found, [json!([kind, line, count])], "{scene}");
    }
}

#[test]
fn the_parent_sees_how_far_a_launch_has_got() {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cpu_run");
    let request = BuildRequest::new(data(REPEATS), Target::Emulator);
    let build = builder(&home).build(&request, &Cancel::default()).unwrap();
    let settings = EmulatorSettings {
        workers: NonZeroUsize::new(1),
        ..EmulatorSettings::default()
    };
    let (run, before) = (
        EmulatedRun::new(&settings, CheckLevel::Basic, Listing::None).unwrap(),
        SystemTime::now(),
    );
    assert_eq!(run.progress(), None);
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpdeck"));
    command.args(run.command(&build.artifact.expect(&build.log)).get_args());
    let mut child = command.arg("endless").spawn().unwrap();
    let mut seen = None;
    wait_until("the launch is half done", || {
        seen = run.progress().filter(|it| it.blocks_done >= 50);
        seen.is_some()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    let seen = seen.unwrap();
    assert_eq!((seen.launch, &*seen.kernel, seen.blocks), (2, "stall", 100));
    assert!(seen.time_left.unwrap() <= before.elapsed().unwrap());
}
