//! Moving through a block in both directions, and what is seen on the way.

use warpdeck::compile::{BuildRequest, Target};
use warpdeck::emulator::debug::Direction::{Backward, Forward};
use warpdeck::emulator::debug::{Breakpoint, Go, Position, Reason, Stride};
use warpdeck::emulator::trace::{Edit, TraceSettings, When};
use warpdeck::emulator::tracing::ReplayError;
use warpdeck::host::Cancel;

use super::{GO_ON, SCENES, Session, builder, data, home, line};

fn breakpoint(name: &str, condition: &str) -> Stride {
    let condition = Some(condition.to_owned()).filter(|it| !it.is_empty());
    let at = line(name);
    Stride::Breakpoints(vec![Breakpoint { at, condition }])
}

#[test]
fn steps_back_retrace_the_steps_forward() {
    let mut session = Session::of("steps");
    session.at = Position::start(1, 0, 1);
    let mut stops = vec![session.go(Go::Start)];
    loop {
        match session.go(Go::Step(Forward, Stride::Into)) {
            stop if stop.reason == Reason::End => break,
            stop => stops.push(stop),
        }
    }
    let lines = Vec::from_iter(stops.iter().map(|it| it.at.line));
    let start = [
        "index", "zero", "for", "body", "square", "return", "for", "one-line",
    ];
    assert_eq!(lines[..8], start.map(|it| line(it).line));
    assert_eq!(lines.last(), Some(&line("end").line));
    for expected in stops.iter().rev().skip(1) {
        let stop = session.go(Go::Step(Backward, Stride::Into));
        assert_eq!(
            (stop.position, &stop.variables),
            (expected.position, &expected.variables)
        );
    }
    assert_eq!(
        session.go(Go::Step(Backward, Stride::Into)).reason,
        Reason::Start
    );
}

#[test]
fn each_stride_works_in_both_directions() {
    let mut session = Session::of("steps");
    let stop = session.visit((1, 2, 3), "body", 2);
    assert_eq!((stop.hit, stop.hits), (2, Some(3)));
    assert_eq!(
        stop.present,
        [false, false, true, true, true, true, true, true]
    );
    let names = Vec::from_iter(stop.variables.iter().map(|it| &*it.name));
    assert_eq!(names, ["out", "n", "seen", "i", "sum", "k"]);
    for (direction, stride, name, hit) in [
        (Forward, Stride::Over, "for", 3),
        (Backward, Stride::Into, "return", 2),
        (Backward, Stride::Out, "body", 2),
        (Forward, Stride::Into, "square", 2),
        (Forward, Stride::Out, "for", 3),
        (Backward, Stride::Over, "body", 2),
        (Forward, Stride::Barrier, "barrier", 1),
        (Backward, Stride::Line(line("body")), "body", 3),
        (Forward, Stride::Line(line("odd")), "odd", 1),
        (Backward, Stride::Barrier, "barrier", 1),
    ] {
        let stop = session.go(Go::Step(direction, stride.clone()));
        assert_eq!(
            (stop.at, stop.hit),
            (line(name), hit),
            "{direction:?} {stride:?}"
        );
    }
    let stop = session.go(Go::Step(Forward, Stride::Line(line("never"))));
    assert_eq!((stop.at, stop.reason), (line("barrier"), Reason::NoHit));
}

#[test]
fn a_recursive_call_has_its_stack_and_each_frame_its_values() {
    let mut session = Session::of("steps");
    // Only thread 1 of block 0 gets there.
    let stop = session.visit((1, 3, 6), "base", 1);
    assert_eq!((stop.position.block, stop.position.thread), (0, 1));
    let stack = Vec::from_iter(stop.stack.iter().map(|it| (&*it.function, it.at.line)));
    let calls = [
        ("factorial", "base"),
        ("factorial", "recurse"),
        ("factorial", "recurse"),
        ("steps<int,5>", "call"),
    ];
    assert_eq!(
        stack,
        calls.map(|(function, name)| (function, line(name).line))
    );
    for (frame, n) in ["1", "2", "3", "30"].into_iter().enumerate() {
        session.frame = frame;
        assert_eq!(session.value("n"), n);
    }
}

#[test]
fn a_condition_is_tried_in_every_thread_block_and_launch() {
    let mut session = Session::of("steps");
    let mut run = |direction, name, condition| {
        let stop = session.go(Go::Step(direction, breakpoint(name, condition)));
        let Position {
            launch,
            block,
            thread,
            ..
        } = stop.position;
        (stop.reason, launch, block, thread, stop.hit)
    };
    let hit = |launch, block, thread, hit| (Reason::Breakpoint, launch, block, thread, hit);
    assert_eq!(run(Forward, "odd", "i == 19"), hit(1, 2, 3, 1));
    assert_eq!(run(Forward, "body", "sum > 20 && i > 28"), hit(1, 3, 6, 6));
    assert_eq!(run(Forward, "odd", "i == 19"), hit(2, 2, 3, 1));
    assert_eq!(run(Forward, "odd", "i == 19"), (Reason::NoHit, 2, 2, 3, 1));
    assert_eq!(
        run(Backward, "odd", "seen[0] == 15 && i == 29"),
        hit(1, 3, 5, 1)
    );
    assert_eq!(run(Backward, "fill", ""), hit(0, 0, 0, 1));
    let refusal = session.ask(Go::Step(Forward, breakpoint("odd", "j > 1")), &[]);
    let refusal = refusal.unwrap_err().to_string();
    assert!(
        refusal.contains("there is no `j`") && refusal.contains("sum, mode"),
        "{refusal}"
    );
}

#[test]
fn a_fault_and_a_printed_line_have_their_moments() {
    let mut session = Session::of("overrun");
    session.at = Position::start(0, 0, 35);
    let stop = session.go(Go::Finding(None));
    let Reason::Fault(words) = &stop.reason else {
        panic!("{:?}", stop.reason)
    };
    assert!(words.contains("in[32]"), "{words}");
    assert_eq!(
        (&stop.at, stop.present.iter().filter(|&&it| it).count()),
        (&line("read"), 8)
    );
    assert_eq!(session.value("in[i]"), "out of bounds");
    assert_eq!(session.value("value"), "unwritten");
    let stop = session.go(Go::Printed(2));
    assert_eq!((stop.at, session.value("k")), (line("print"), "1".into()));
}

#[test]
fn a_log_that_outgrows_its_room_is_made_again() {
    let settings = TraceSettings {
        detail_mb: 1,
        ..TraceSettings::default()
    };
    let mut session = Session::with("lengthy", settings);
    for hit in [1400, 3, 700] {
        session.visit((0, 0, 200), "long", hit);
        session.go(Go::Step(Backward, Stride::Line(line("long"))));
        let sum: u32 = (0..hit - 2).map(|k| k * 200 % 7).sum();
        assert_eq!(session.value("sum"), sum.to_string());
    }
}

#[test]
fn an_edited_kernel_runs_on_the_kept_memory() {
    let session = Session::of("history");
    let compiled = |old: &str, new: &str| {
        let text = std::fs::read_to_string(data(SCENES))
            .unwrap()
            .replace(old, new);
        let mut request = BuildRequest::new(data(SCENES), Target::DebugPtx);
        request.overlays.insert(data(SCENES), text.into());
        let build = builder(home()).build_exactly(&request, &Cancel::default());
        let ptx = std::fs::read_to_string(build.unwrap().artifact.unwrap()).unwrap();
        Edit {
            ptx: vec![ptx],
            ..Edit::default()
        }
    };
    let edit = compiled("data[only] = old + 1;", "data[9] = data[6] + old + 1;");
    let launch = session.run.0.retrace(2, &edit, &GO_ON).unwrap();
    let after = launch.buffers[0].contents.copy(When::After).unwrap();
    assert_eq!(after[36..40], 79f32.to_le_bytes());
    assert_eq!(launch.buffers[0].totals.written, 1);
    let edit = compiled("data, int only)", "data, long only)");
    assert_eq!(
        session.run.0.retrace(2, &edit, &GO_ON),
        Err(ReplayError::Unfit)
    );
}
