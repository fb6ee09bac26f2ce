//! Compute Sanitizer's recorded logs, and the passes that make them.

use std::io::{BufReader, Write};
use std::process::Stdio;

use warpdeck::compile::Component;
use warpdeck::emulator::FindingKind::{self, *};
use warpdeck::host::Exit;
use warpdeck::run::sanitizer::Findings;

use super::{Machine, Pieces, recorded};
use crate::support::toolkit::install;

/// The logs give one finding, with this kind, line, kernel and x of block and thread.
#[track_caller]
fn check(
    logs: &str,
    expected: (FindingKind, Option<u32>, Option<&str>, Option<[u32; 2]>),
    words: &str,
) {
    let (program, tools) = logs.rsplit_once('.').unwrap();
    for seed in 0..8 {
        let mut findings = Findings::default();
        for tool in tools.split('+') {
            let log = Pieces::of(&format!("{program}.{tool}.txt"), seed);
            assert!(findings.read(BufReader::new(log)).unwrap());
        }
        let report = findings.report(Exit::SUCCESS).unwrap();
        let [found] = &report.findings[..] else {
            panic!("{report:#?}")
        };
        let who = found
            .block
            .zip(found.thread)
            .map(|(block, thread)| [block[0], thread[0]]);
        assert_eq!(
            (found.kind, found.line, found.kernel.as_deref(), who),
            expected
        );
        assert!(found.message.contains(words), "{}", found.message);
    }
}

#[test]
fn each_recorded_fault_is_one_finding_of_the_emulators_kind() {
    check(
        "faults.bounds.memcheck",
        (OutOfBounds, Some(8), Some("missing_guard"), Some([1, 62])),
        "wrote 4 bytes just past the end of a buffer of 504 bytes",
    );
    check(
        "faults.shared_bounds.memcheck",
        (OutOfBounds, Some(13), Some("shared_overrun"), Some([0, 63])),
        "outside its shared memory",
    );
    check(
        "faults.race.racecheck",
        (Race, Some(21), Some("missing_barrier"), None),
        "write it at faults.cu:20",
    );
    check(
        "faults.race.racecheck+hazards",
        (Race, Some(21), Some("missing_barrier"), Some([0, 32])),
        "One of them is thread (32,0,0)",
    );
    check(
        "faults.uninit.initcheck",
        (
            Uninitialized,
            Some(24),
            Some("reads_unwritten"),
            Some([0, 0]),
        ),
        "nothing had written",
    );
    check(
        "faults.misaligned.memcheck",
        (Misaligned, Some(26), Some("misaligned"), Some([0, 0])),
        "not a multiple",
    );
    check(
        "faults.assert.memcheck",
        (Assertion, None, Some("asserts"), Some([0, 3])),
        "failed an assertion",
    );
    check(
        "mistakes.null.memcheck",
        (OutOfBounds, Some(8), Some("add"), Some([0, 0])),
        "outside every buffer",
    );
    check(
        "mistakes.barrier.memcheck+synccheck",
        (
            BarrierDivergence,
            Some(15),
            Some("half_arrive"),
            Some([0, 0]),
        ),
        "barrier",
    );
    check(
        "mistakes.threads.memcheck+memcheck",
        (LaunchFailed, Some(24), Some("add"), None),
        "the kernel never ran",
    );
    check(
        "mistakes.leak.memcheck",
        (Leak, Some(22), None, None),
        "4096 bytes",
    );
}

#[test]
fn older_sanitizers_logs_give_the_same_findings() {
    // With no program to look in, 11.8's lines of the host are those that its calls return to.
    for (version, late) in [("11.8", 1), ("12.4", 0)] {
        let (add, half) = (Some("add"), if late == 1 { 0 } else { 16 });
        #[rustfmt::skip]
        let cases = [
            ("faults.bounds.memcheck", (OutOfBounds, Some(8), Some("missing_guard"), Some([1, 62])), "just past the end"),
            ("faults.shared_bounds.memcheck", (OutOfBounds, Some(13), Some("shared_overrun"), Some([0, 63])), "its shared"),
            ("faults.misaligned.memcheck", (Misaligned, Some(26), Some("misaligned"), Some([0, 0])), "not a multiple"),
            ("faults.assert.memcheck", (Assertion, Some(28), Some("asserts"), Some([0, 3])), "an assertion"),
            ("faults.race.racecheck", (Race, Some(21), Some("missing_barrier"), None), "faults.cu:20"),
            ("faults.race.racecheck+hazards", (Race, Some(21), Some("missing_barrier"), Some([0, 32])), "thread (32,0,0)"),
            ("faults.uninit.initcheck", (Uninitialized, Some(24), Some("reads_unwritten"), Some([0, 0])), "nothing had written"),
            ("mistakes.barrier.memcheck+synccheck", (BarrierDivergence, Some(15), Some("half_arrive"), Some([0, 0])), "barrier"),
            ("mistakes.null.memcheck", (OutOfBounds, Some(8), add, Some([0, 0])), "null pointer"),
            ("mistakes.barrier.memcheck", (Trap, Some(15), Some("half_arrive"), Some([0, half])), "Illegal"),
            ("mistakes.threads.memcheck", (LaunchFailed, Some(24 + late), add, None), "never ran"),
            ("mistakes.leak.memcheck", (Leak, Some(22 + late), None, None), "4096 bytes"),
        ];
        for (logs, expected, words) in cases {
            check(&format!("cuda-{version}/{logs}"), expected, words);
        }
    }
}

#[test]
fn so_do_those_of_the_cuda_12_that_setup_installs() {
    #[rustfmt::skip]
    let cases = [
        ("faults.bounds.memcheck", (OutOfBounds, Some(8), Some("missing_guard"), Some([1, 62])), "just past the end"),
        ("faults.race.racecheck+hazards", (Race, Some(21), Some("missing_barrier"), Some([0, 32])), "faults.cu:20"),
        ("faults.uninit.initcheck", (Uninitialized, Some(24), Some("reads_unwritten"), Some([0, 0])), "nothing had written"),
        ("mistakes.threads.memcheck", (LaunchFailed, Some(24), Some("add"), None), "never ran"),
    ];
    for (logs, expected, words) in cases {
        check(&format!("cuda-12.9/{logs}"), expected, words);
    }
}

#[test]
fn a_fault_in_a_header_of_setups_toolkit_is_at_the_users_line() {
    let log = recorded("cuda-12.9/mistakes.barrier.synccheck.txt");
    let root = install(Component::Compiler);
    let log = std::fs::read_to_string(log).unwrap();
    let log = log.replace(" /cuda/", &format!(" {}/", root.display()));
    let mut findings = Findings::default();
    findings.read(log.as_bytes()).unwrap();
    let found = &findings.report(Exit::SUCCESS).unwrap().findings[0];
    assert_eq!((found.kind, found.line), (BarrierDivergence, Some(15)));
}

#[test]
fn a_launch_that_the_program_checked_is_only_a_note() {
    let mut findings = Findings::default();
    findings
        .read(BufReader::new(Pieces::of(
            "mistakes.threads_checked.memcheck.txt",
            0,
        )))
        .unwrap();
    let report = findings.report(Exit::Code(3)).unwrap();
    assert_eq!(
        (report.findings, report.noticed.unwrap().line),
        (vec![], Some(34))
    );
}

/// Prints its input, and writes as its log what `body` prints.
fn sanitizer(body: &str) -> String {
    let log =
        r#"log=$(printf %s "$6" | sed 's/%%/%/g'); [ -z "$CUDA_INJECTION64_PATH" ] || exit 9"#;
    format!("{log}\necho \"$2 read $(head -1)\"\n{{ {body}; }} >\"$log\"")
}

#[test]
fn every_tool_runs_with_the_same_input_and_a_tool_that_fails_is_no_clean_run() {
    let machine = Machine::new();
    let race = format!("cat {:?}", recorded("faults.race.racecheck.txt"));
    let clean = "echo '========= ERROR SUMMARY: 0 errors'";
    machine.fake_tool(
        "compute-sanitizer",
        &sanitizer(&format!(
            "if [ $2 = racecheck ]; then {race}; else {clean}; fi"
        )),
    );
    let mut command = machine.command("check add.cu --on gpu");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // It stays open, as under ssh with no terminal.
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"42\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let tools = [
        "memcheck",
        "racecheck",
        "racecheck",
        "initcheck",
        "synccheck",
    ];
    let expected = tools.map(|tool| format!("{tool} read 42\n")).concat()
        + "faults.cu:21: error: Threads read";
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(
        stdout.starts_with(&expected) && output.status.code() == Some(1),
        "{stdout}"
    );
    assert_eq!(
        machine.run("check add.cu --on gpu --json").json()["findings"][0]["kind"],
        "race"
    );

    for (body, code, said) in [
        (clean.to_owned(), 0, "no findings"),
        (
            format!("echo '========= Error: Device not supported.'; {clean}"),
            2,
            "could not check the program: Device not supported",
        ),
        ("true".to_owned(), 2, "memcheck did not finish"),
    ] {
        machine.fake_tool("compute-sanitizer", &sanitizer(&body));
        machine.run("check add.cu --on gpu").check(code, said);
    }
    let no_driver = "echo \"========= Error: couldn't find exit code.\"";
    machine.fake_tool("compute-sanitizer", &sanitizer(no_driver));
    let checked = machine.run("check add.cu --on gpu");
    assert!(
        !checked
            .check(2, "no NVIDIA driver")
            .stderr
            .contains("racecheck")
    );
    machine.gpus.describe(super::DRIVER);
    machine.run("check add.cu --on gpu").check(2, "--on cpu");
}

#[test]
fn a_call_in_the_log_is_judged_by_the_programs_code() {
    let machine = Machine::new();
    for name in ["dropped.cu", "dropped.cuh"] {
        let from = super::data("data/emulator").join(name);
        std::fs::copy(from, machine.home.path().join(name)).unwrap();
    }
    let call = |frames: &[(&str, u32)]| {
        let frames = (frames.iter()).map(|(name, line)| {
            format!("=========         Host Frame: {name} in dropped.cu:{line} [0x1]\n")
        });
        let headline = "========= Program hit cudaErrorMemoryAllocation (error 2) due to \
                        \"out of memory\" on CUDA API call to cudaMalloc.\n";
        format!("{headline}{}=========\n", String::from_iter(frames))
    };
    let log = [
        call(&[("returned_and_dropped()", 18), ("main", 28)]),
        call(&[("returned_and_used()", 19), ("main", 43)]),
        call(&[("main", 24)]),
        call(&[("main", 41)]),
    ];
    let script = format!(
        "cat <<'E'\n{}========= ERROR SUMMARY: 4 errors\nE\ntrue",
        log.concat()
    );
    machine.fake_tool("compute-sanitizer", &sanitizer(&script));
    let said = machine.run("check dropped.cu --on gpu").stdout;
    assert_eq!(
        crate::cpu_run::advice::ignored_lines(&said),
        [18, 24],
        "{said}"
    );
}
