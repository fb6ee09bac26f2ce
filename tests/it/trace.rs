//! Traces of real programs: the subcommand against the hardware's counters, and what the panes get.

mod compare;
mod contents;
mod counters;
mod estimate;
mod merging;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use serde_json::{Value, json};
use warpdeck::compile::{BuildRequest, Target};
use warpdeck::emulator::trace::{
    Access, BlockTrace, Detail, ElementState, Ending, Event, Launch, Listed, Operation, Place,
    Provenance, Step, Totals, Touch, TraceOptions, TraceSettings,
};
use warpdeck::emulator::tracing::{Outcome, ReplayError};
use warpdeck::emulator::{CheckLevel, FindingKind};
use warpdeck::host::Cancel;
use warpdeck::host::Exit;

use crate::cpu_run::{data, stderr, stdout};
use crate::support::toolkit::{builder, warpdeck};
use crate::support::traced::TracedRun;

const SCENES: &str = "trace/scenes.cu";
const OPTIONS: TraceOptions = TraceOptions {
    settings: TraceSettings {
        detail_mb: 4,
        launches: 20,
        estimate_for: None,
    },
    check_level: CheckLevel::Basic,
    stop_after: None,
    detail: Detail::Blocks,
    listed: Listed::Kernels,
};
static GO_ON: AtomicBool = AtomicBool::new(false);

fn home() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

fn subcommand(file: &str, arguments: &[&str]) -> String {
    let mut command = warpdeck(home());
    let output = command
        .arg("trace")
        .arg(data(file))
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output).to_owned()
}

#[test]
fn the_table_has_notes_and_cures() {
    insta::assert_snapshot!(subcommand(
        "hardware/access_patterns.cu",
        &["--stop-after", "8"]
    ));
}

#[test]
fn a_traced_run_is_checked_when_asked() {
    let kinds = |flags: &[&str]| {
        let json = subcommand(
            "hardware/faults.cu",
            &[flags, &["--json", "--", "race"]].concat(),
        );
        let document: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(document["launches"][0]["block"], json!([64, 1, 1]));
        Vec::from_iter(
            document["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["kind"].clone()),
        )
    };
    assert_eq!(kinds(&[]), [""; 0]);
    assert_eq!(kinds(&["--check"]), ["race"]);
}

struct Traced {
    tracing: TracedRun,
    launches: Vec<Launch>,
    outcome: Outcome,
    exit: Exit,
    printed: String,
}

fn trace(scene: &str, options: TraceOptions, heard: impl Fn(&TracedRun)) -> Traced {
    trace_file(SCENES, scene, options, heard)
}

fn trace_file(
    file: &str,
    scene: &str,
    options: TraceOptions,
    heard: impl Fn(&TracedRun),
) -> Traced {
    let request = BuildRequest::new(data(file), Target::Emulator);
    let build = builder(home()).build(&request, &Cancel::default()).unwrap();
    let printed = tempfile::NamedTempFile::new().unwrap();
    let run = TracedRun::start(
        &build.artifact.expect(&build.log),
        &[scene],
        options,
        |command| {
            command.stdout(printed.reopen().unwrap());
        },
    );
    let mut launches = Vec::new();
    let ended = run.wait(&mut |launch| {
        launches.push(launch);
        heard(&run);
    });
    let printed = fs::read_to_string(printed).unwrap();
    Traced {
        tracing: run,
        launches,
        outcome: ended.observed.measured.trace(),
        exit: ended.exit,
        printed,
    }
}

static SMALL: LazyLock<Vec<Launch>> = LazyLock::new(|| trace("small", OPTIONS, |_| {}).launches);

fn marked(mark: &str) -> u32 {
    let source = fs::read_to_string(data(SCENES)).unwrap();
    source
        .lines()
        .position(|line| line.ends_with(&format!("// {mark}")))
        .unwrap() as u32
        + 1
}

fn accesses(block: &BlockTrace) -> impl Iterator<Item = &Access> {
    block.steps.iter().filter_map(Step::access)
}

#[test]
fn a_launch_has_the_sources_names_and_types() {
    let launch = &SMALL[0];
    assert_eq!(launch.kernel, "mirror");
    assert_eq!(launch.launched_at.as_ref().unwrap().line, marked("launch"));
    let arguments = launch
        .arguments
        .iter()
        .map(|it| format!("{} {} = {}", it.type_name, it.name, it.value));
    let expected = [
        "const float* in = 64 × float",
        "float* out = 64 × float",
        "int n = 40",
        "float bias = 0.5",
    ];
    assert_eq!(Vec::from_iter(arguments), expected);
    let buffers = launch
        .buffers
        .iter()
        .map(|it| format!("{} {}", it.element.name, it.name));
    assert_eq!(
        Vec::from_iter(buffers),
        ["float in", "float out", "float gain"]
    );
    let shared = launch
        .shared
        .iter()
        .map(|it| format!("{} {}{:?}", it.element.name, it.name, it.dimensions));
    assert_eq!(
        Vec::from_iter(shared),
        ["float tile[4, 9]", "float square[8, 8]"]
    );
    assert_eq!(SMALL[1].buffers[0].element.bytes, 12);
}

#[test]
fn each_element_has_its_thread() {
    let out = &SMALL[0].buffers[1];
    let totals = Totals {
        covered: 64,
        untouched: 24,
        written: 40,
        ..Totals::default()
    };
    assert_eq!(out.totals, totals);
    assert_eq!(
        out.writers.at(39),
        Some(Touch {
            thread: 39,
            several: false
        })
    );
    assert_eq!(out.state(40), ElementState::Untouched);
    assert_eq!(SMALL[0].buffers[0].state(63), ElementState::Read);
    assert_eq!(
        SMALL[1].buffers[1].writers.at(1),
        Some(Touch {
            thread: 1,
            several: true
        })
    );

    let (overrun, out) = (&SMALL[2], &SMALL[2].buffers[0]);
    assert_eq!(
        (overrun.ending, overrun.findings[0].kind),
        (Ending::Faulted, FindingKind::OutOfBounds)
    );
    let strays = out
        .strays
        .iter()
        .map(|it| format!("{} by {}", out.label(it.element), it.thread));
    assert_eq!(Vec::from_iter(strays), ["out[62] by 62", "out[63] by 63"]);
    let refused = accesses(&overrun.blocks[0]).find(|it| it.refused).unwrap();
    assert_eq!(
        (refused.lanes, refused.place),
        (3 << 30, Place::Global(Some(0)))
    );
}

#[test]
fn a_block_has_its_steps_masks_and_values() {
    let (launch, block) = (&SMALL[0], &SMALL[0].blocks[1]);
    assert!(!block.cut_short && block.provenance == Provenance::Recorded);
    let store = launch.line_at(&data(SCENES), marked("store")).unwrap();
    let threads = block.lines[store].as_ref().unwrap();
    assert_eq!(
        (&threads.runs[6..10], threads.reached[0], threads.divergent),
        (&[1, 1, 0, 0][..], !0, 1)
    );
    let guarded = &launch.lines[store];
    assert_eq!((guarded.active_lanes, guarded.executions), (40, 2));
    assert!(guarded.notes().iter().all(|it| !it.text.contains("lanes")));

    let mut shared = vec![None; 512];
    accesses(block).for_each(|access| access.apply(&mut shared));
    assert_eq!(launch.shared[0].label(40), "tile[1][1]");
    assert_eq!(shared[40..44], 41f32.to_le_bytes().map(Some));
    let last = accesses(block).last().unwrap();
    assert_eq!(
        (last.operation, last.place, last.lanes),
        (Operation::Store, Place::Global(Some(1)), 0xff)
    );
    assert_eq!(
        launch.buffers[1]
            .element
            .scalar
            .show(last.value(2).unwrap()),
        "74.5"
    );
    let events = block.steps.iter().map(|it| &it.event);
    let events = events.filter(|it| !matches!(it, Event::Enter | Event::Access(_)));
    assert_eq!(
        Vec::from_iter(events),
        [&Event::Arrive, &Event::Release { warps: 1 }, &Event::Exit]
    );

    let atomic = accesses(&SMALL[1].blocks[0]).last().unwrap();
    assert_eq!(
        (
            atomic.previous_value(7).unwrap()[0],
            atomic.value(7).unwrap()[0]
        ),
        (3, 4)
    );
}

fn first_value(block: &BlockTrace) -> u32 {
    let store = accesses(block).find(|it| it.operation == Operation::Store);
    let value = store.unwrap().value(0).unwrap();
    u32::from_le_bytes(value.try_into().unwrap())
}

#[test]
fn a_replay_sees_the_memory_that_its_launch_saw() {
    let Traced {
        tracing,
        launches,
        printed,
        ..
    } = trace("random", OPTIONS, |_| {});
    let seed: u32 = printed.trim().parse().unwrap();
    for (round, block) in [(2, 127), (0, 100), (2, 127), (3, 99)] {
        let detail = tracing.block(&launches[round], block, &GO_ON).unwrap();
        assert_eq!(detail.provenance, Provenance::Replayed);
        assert_eq!(
            first_value(&detail),
            (seed + block as u32 * 256) << (round + 1)
        );
    }
    assert_eq!(
        tracing.block(&launches[6], 127, &GO_ON),
        Err(ReplayError::NotKept)
    );
    assert_eq!(
        tracing.block(&launches[0], 128, &GO_ON),
        Err(ReplayError::NeverRan)
    );

    let tickets = &launches[8];
    assert_eq!(
        tracing.block(tickets, 1999, &AtomicBool::new(true)),
        Err(ReplayError::Cancelled)
    );
    let detail = tracing.block(tickets, 1500, &GO_ON).unwrap();
    assert_eq!(
        (detail.provenance, first_value(&detail)),
        (Provenance::ReplayedWithOthers, 1500)
    );

    let steps = launches
        .iter()
        .flat_map(|it| &it.blocks)
        .flat_map(|it| &it.steps);
    assert!(steps.map(Step::bytes).sum::<usize>() < 2 << 20);
}

#[test]
fn the_chosen_launch_is_the_last_and_can_be_replayed() {
    let options = TraceOptions {
        stop_after: Some(6),
        ..OPTIONS
    };
    let Traced {
        tracing,
        launches,
        outcome,
        ..
    } = trace("random", options, |_| {});
    assert_eq!((outcome.launches, outcome.stopped), (7, true));
    assert!(tracing.block(&launches[6], 127, &GO_ON).is_ok());
}

#[test]
fn a_summary_that_is_cut_short_says_so() {
    let settings = TraceSettings {
        detail_mb: 0,
        launches: 1,
        estimate_for: None,
    };
    let launches = trace(
        "small",
        TraceOptions {
            settings,
            ..OPTIONS
        },
        |_| {},
    )
    .launches;
    let out = &launches[0].buffers[1];
    assert_eq!(
        (out.is_cut_short(), out.state(0)),
        (true, ElementState::Unknown)
    );
    assert_eq!(launches[0].counters, SMALL[0].counters);
}

#[test]
fn past_the_limit_only_new_kernels_are_listed() {
    let Traced {
        launches, outcome, ..
    } = trace("many", OPTIONS, |_| {});
    assert_eq!(
        (launches.len(), launches[20].number, outcome.launches),
        (21, 50, 51)
    );
}

#[test]
fn a_program_that_never_ends_is_heard_from_and_can_be_stopped() {
    let Traced { launches, exit, .. } = trace("endless", OPTIONS, TracedRun::stop);
    assert_eq!(exit, Exit::Signal(libc::SIGTERM));
    // The signal may come before the second launch, or during it.
    let endings = Vec::from_iter(launches.iter().map(|it| it.ending));
    assert!([Ending::Finished, Ending::Stopped].starts_with(&endings) && !endings.is_empty());
}
