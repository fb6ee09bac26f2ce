//! The real recorder in a real program, and a recording from an H200.

use std::fs;

use serde_json::json;
use warpdeck::host::Exit;
use warpdeck::run::launches::{self, Kind};

use super::{Machine, recorded};
use crate::cpu_run::advice::{ignored_lines, marked};

const TOO_MANY: &str =
    "add: 3000 threads a block is over this GPU's limit of 1024: the kernel never ran.";

#[test]
fn what_fails_unnoticed_is_reported_at_its_line() {
    let machine = Machine::new();
    let run = |mistake: &str| machine.run(&format!("run mistakes.cu -- {mistake}"));
    run("threads").check(
        0,
        &format!("mistakes.cu:24: error: {TOO_MANY} The program ignored"),
    );
    run("template").check(0, "mistakes.cu:25: error: scale<float>: 2048 threads");
    run("shared").check(
        0,
        "mistakes.cu:26: error: add: 100000 bytes of shared memory",
    );
    run("malloc").check(0, "mistakes.cu:27: error: cudaMalloc of 1.13 PB failed");
    run("loop")
        .check(0, "gridDim.x is 0")
        .check(0, "(100000 times)");
    run("threads_checked").check(3, &format!("mistakes.cu:34: note: {TOO_MANY}\n"));
    for (noticed, printed) in [
        ("malloc_checked", "no room\n"),
        ("state", "an error\ncudaSuccess\n"),
    ] {
        let ran = run(noticed);
        assert_eq!((&*ran.stdout, &*ran.stderr), (printed, ""));
    }

    let many = machine.run("launches mistakes.cu --json -- many").json();
    assert_eq!(many["work"].as_array().unwrap().len(), 10_000);
    let total = json!({"kind": "kernel", "kernel": "add", "own": false, "count": 30_000, "duration_ns": 30_000_000, "bytes": null});
    assert_eq!(many["totals"], json!([total]));
    assert_eq!(
        (&many["work"][9_999]["line"], &many["work"][0]["block"]),
        (&json!(41), &json!([256, 1, 1]))
    );
    machine
        .run("launches mistakes.cu -- threads")
        .check(1, "<<<1, 3000>>>  mistakes.cu:24  never ran");

    assert_eq!(
        machine.run("run mistakes.cu --no-record -- threads").stderr,
        ""
    );
    let settings = machine.home.path().join("warpdeck.toml");
    fs::write(
        &settings,
        fs::read_to_string(&settings).unwrap() + "[launches]\nrecord = false",
    )
    .unwrap();
    assert_eq!(run("threads").stderr, "");
    let runs = fs::read_dir(machine.home.path().join(".cache/warpdeck/runs"));
    assert_eq!(runs.unwrap().count(), 0);
}

#[test]
fn optimised_host_code_keeps_its_lines_and_a_missing_cupti_is_named() {
    let machine = Machine::new();
    let settings = machine.home.path().join("warpdeck.toml");
    fs::write(
        &settings,
        fs::read_to_string(&settings)
            .unwrap()
            .replace("= [", "= [\"-O2\", "),
    )
    .unwrap();
    machine
        .run("run mistakes.cu -- threads")
        .check(0, "mistakes.cu:24: error: add: 3000");
    machine
        .run("run mistakes.cu -- template")
        .check(0, "mistakes.cu:25: error: scale<float>");

    machine.fake_tool("nothing", "");
    fs::remove_file(machine.home.path().join(".local/share/warpdeck")).unwrap();
    machine
        .run("run add.cu")
        .check(0, "would go unnoticed: this toolkit lacks CUPTI");
    machine
        .run("launches add.cu")
        .check(2, "warpdeck setup cupti --yes");
}

#[test]
fn a_recording_that_is_cut_anywhere_gives_the_work_before_the_cut() {
    let (whole, report) =
        launches::read(&recorded("streams"), launches::Depth::List, Exit::SUCCESS).unwrap();
    let totals: Vec<_> = whole
        .totals
        .iter()
        .map(|it| (it.label(), it.count, it.duration_ns))
        .collect();
    let expected = [
        ("copy to host", 4, 7488),
        ("copy to GPU", 4, 5984),
        ("twice", 4, 3967),
    ];
    assert_eq!(
        totals,
        expected.map(|(label, count, time)| (label.to_owned(), count, time))
    );
    assert_eq!(
        (whole.work.len(), whole.work[0].kind, whole.work[0].start_ns),
        (12, Kind::CopyToDevice, 0)
    );
    assert_eq!(report.findings, []);

    let (log, folder) = (
        fs::read(recorded("streams/run.log")).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    fs::copy(recorded("streams/run.sum"), folder.path().join("run.sum")).unwrap();
    for end in (0..log.len()).step_by(97) {
        fs::write(folder.path().join("run.log"), &log[..end]).unwrap();
        let (part, _) =
            launches::read(folder.path(), launches::Depth::List, Exit::SUCCESS).unwrap();
        assert!(part.work.iter().all(|work| whole.work.contains(work)));
        assert_eq!(part.totals, whole.totals);
    }
}

#[test]
fn older_cuptis_records_are_read_alike() {
    for (version, duration_ns) in [("11.8", 4128), ("12.4", 3712), ("12.9", 3648)] {
        let folder = recorded(&format!("cuda-{version}/add"));
        let (run, _) = launches::read(&folder, launches::Depth::List, Exit::SUCCESS).unwrap();
        let add = run.totals.iter().find(|it| it.label() == "add").unwrap();
        assert_eq!((run.work.len(), add.duration_ns), (4, duration_ns));
    }
}

#[test]
fn a_makefiles_program_is_recorded_and_swept() {
    let machine = Machine::new();
    let lab = machine.home.path().join("lab");
    fs::create_dir(&lab).unwrap();
    fs::copy(super::data("gpu/add.cu"), lab.join("add.cu")).unwrap();
    let link = format!("g++ add.o {} -o add", super::RUNTIME.display());
    let rules = format!("add: add.o\n\t{link}\nadd.o: add.cu\n\tnvcc -c add.cu\n");
    fs::write(lab.join("Makefile"), rules).unwrap();
    machine
        .run("run lab -- 0")
        .check(0, "add.cu:21: error: add: gridDim.x is 0");
    machine
        .run("sweep lab --arg 0,512 --repeats 1")
        .check(0, "Fastest: 512.");
}

#[test]
fn an_error_is_ignored_if_the_compiled_code_never_uses_it() {
    let machine = Machine::new();
    for name in ["dropped.cu", "dropped.cuh"] {
        fs::copy(
            super::data("data/emulator").join(name),
            machine.home.path().join(name),
        )
        .unwrap();
    }
    for flags in ["-DNDEBUG", "-DNDEBUG -O2"] {
        let output = machine
            .command("run dropped.cu")
            .env("NVCC_PREPEND_FLAGS", flags)
            .output();
        let said = String::from_utf8(output.unwrap().stderr).unwrap();
        assert_eq!(
            ignored_lines(&said),
            marked("emulator/dropped.cu", "lost"),
            "{flags}: {said}"
        );
    }
}

#[test]
fn a_grid_and_a_block_that_were_swapped_are_named() {
    let machine = Machine::new();
    let source = "__global__ void k() {}\nint main() { k<<<256, 4000>>>(); }";
    fs::write(machine.home.path().join("a.cu"), source).unwrap();
    machine
        .run("run a.cu")
        .check(0, "would be legal the other way round");
}
