//! The three panes: keys in, screen out.

use std::fs::File;
use std::sync::Arc;

use warpdeck::app::{Effect, Signal, problems, profile, sweep};
use warpdeck::compile::{Component, Target};
use warpdeck::emulator::Report;
use warpdeck::gpu::Unavailable;
use warpdeck::host::Exit;
use warpdeck::run::launches::{self, Unrecorded};
use warpdeck::run::ncu::read_table;
use warpdeck::run::profile::{Compared, Profiled};
use warpdeck::run::sweep::{Results, Stage, VariantState};

use super::recorded;
use crate::support::ide::Ide;

fn ide() -> Ide {
    let mut ide = Ide::new(80, 24).with_file("add.cu", include_str!("../../gpu/add.cu"));
    ide.state.workspace.gpus = Some(Err(Unavailable::NoDriver));
    ide
}

#[test]
fn launches_are_listed_drawn_by_stream_and_lead_to_the_grid() {
    let (recording, _) =
        launches::read(&recorded("streams"), launches::Depth::List, Exit::SUCCESS).unwrap();
    let mut ide = ide();
    ide.keys("<alt+7>").shows("F5 runs the program");
    ide.send(Signal::Recorded(Some(Ok(Arc::new(recording)))))
        .draws_at_every_size();
    ide.keys("t")
        .shows("copy to host")
        .draws_at_every_size()
        .keys("t<alt+z><down>");
    insta::assert_snapshot!(ide.panes());
    ide.keys("<alt+z>\n")
        .shows("<<<16, 256>>>")
        .lacks("GPU time");
    ide.keys("<alt+7>p");
    assert_eq!(
        ide.state.features.profile.choice.kernel.as_deref(),
        Some("twice")
    );

    ide.send(Signal::Recorded(Some(Err(Unrecorded::NoCupti))))
        .keys("<alt+7>")
        .shows("lacks CUPTI")
        .keys("i");
    assert!(matches!(
        ide.effects.last(),
        Some(Effect::Problems(problems::Effect::Plan(
            Component::Cupti,
            ..
        )))
    ));
}

#[test]
fn a_profile_turns_to_the_emulator_where_there_is_no_gpu_and_drops_a_late_answer() {
    let mut ide = ide();
    ide.keys("<alt+8>")
        .shows("F11 measures")
        .keys("<f11>")
        .send(Signal::GpusRead)
        .shows("No GPU is usable");
    let for_emulator = |effect: &Effect| matches!(effect, Effect::Problems(problems::Effect::Build(order)) if order.target == Target::Emulator);
    assert!(ide.effects.iter().any(for_emulator));
    let late = profile::Event::Counted(profile::RunId::default(), Err("too late".into()));
    ide.send(late)
        .lacks("too late")
        .keys("<shift+f11>")
        .lacks("Building");
}

#[test]
fn a_profile_fits_a_small_screen() {
    let profiles = read_table(File::open(recorded("ncu_add.csv")).unwrap()).unwrap();
    let mut before = profiles[0].clone();
    (before.duration_ns, before.memory_percent) = (Some(80_000.0), Some(50.0));
    let compared = vec![Compared {
        now: profiles[0].clone(),
        before: Some(before),
    }];
    let profiled = Profiled {
        printed: Vec::new(),
        no_gpu: None,
        counters: Ok(profiles),
        timings: None,
        report: Report::default(),
        exit: Exit::SUCCESS,
        output: String::new(),
    };
    let mut ide = ide();
    ide.keys("<alt+8>").send(profile::Event::Measured(
        Default::default(),
        Ok((profiled.into(), compared)),
    ));
    insta::assert_snapshot!(ide.draws_at_every_size().panes());
    ide.keys("<down>").lacks("less than last time");
}

#[test]
fn a_sweep_is_suggested_charted_and_saved() {
    let mut ide = ide();
    ide.keys("<f12>")
        .shows("BLOCK=32,64,128,256,512,1024")
        .keys(",2048\n")
        .send(Signal::GpusRead)
        .shows("building");
    let Some(Effect::Sweeper(sweep::Effect::Start(order))) = ide.effects.pop() else {
        panic!("no sweep")
    };
    let mut results = Results::new(order.plan, false);
    for (row, time) in results.rows.iter_mut().zip([320, 160, 80, 60, 62, 70, 0]) {
        row.standing = match time * 1000 {
            0 => {
                VariantState::Failed("2048 threads a block is over this GPU's limit of 1024".into())
            }
            time => VariantState::Timed(vec![time, time * 11 / 10, time * 95 / 100]),
        };
    }
    results.stage = Stage::Done;
    ide.send(sweep::Event::Ended(order.id, Ok(results.into())))
        .draws_at_every_size();
    insta::assert_snapshot!(ide.palette("Show Sweep").panes());
    ide.keys("s\n");
    let Some(Effect::Sweeper(sweep::Effect::Save(path, csv))) = ide.effects.pop() else {
        panic!("not saved")
    };
    assert!(path.ends_with("sweep.csv") && csv.contains("256,best,60000,"));
}
