//! The GPU pane: its pictures from made-up readings, and its polling through a fake driver.

use std::time::Duration;

use warpdeck::app::{Effect, Pane, Signal, gpus};
use warpdeck::gpu::*;

use crate::support::fake_gpus::FakeGpus;
use crate::support::ide::Ide;
use crate::support::pty::Home;

const SECOND: Duration = Duration::from_secs(1);
const RUN: u32 = 4242;

fn memory(used_mib: u64, total_mib: u64) -> Option<Memory> {
    Some(Memory {
        reserved: Bytes(0),
        used: Some(Bytes(used_mib << 20)),
        total: Bytes(total_mib << 20),
        source: Source::Nvml,
    })
}

/// The user "ada" is us, and her process is the run's. "?" cannot be identified.
fn gpu(index: u32, utilization: u32, holders: &[(&str, u64)]) -> Gpu {
    let process = |&(user, mib): &(&str, u64)| Process {
        pid: 31_337,
        memory: Some(Bytes(mib << 20)),
        owner: (user != "?").then(|| Owner {
            user: user.into(),
            is_you: user == "ada",
            command: "train".into(),
            group: Some(if user == "ada" { RUN } else { 1 }),
        }),
    };
    Gpu {
        index,
        name: "NVIDIA H100 80GB HBM3".into(),
        ordinal: Some(index),
        memory: memory(holders.iter().map(|(_, mib)| mib).sum(), 81_559),
        utilization_percent: Some(utilization),
        temperature_celsius: Some(30 + utilization / 3),
        power_watts: Some(70 + 5 * utilization),
        processes: Some(holders.iter().map(process).collect()),
        ..Gpu::default()
    }
}

fn eight(load: u32) -> Vec<Gpu> {
    let instance = MigInstance {
        uuid: "MIG-1".into(),
        profile: "1g.10gb".into(),
        memory: memory(512, 9984),
    };
    vec![
        gpu(0, 100, &[("grace", 70_000), ("edsger", 9000)]),
        gpu(1, load, &[("grace", 20_000), ("ada", 512)]),
        gpu(2, 0, &[]),
        Gpu {
            mig: Some(vec![instance; 2]),
            utilization_percent: None,
            ..gpu(3, 0, &[("?", 512)])
        },
        Gpu {
            ordinal: None,
            ..gpu(4, 40, &[("alan", 4000)])
        },
        Gpu {
            power_watts: None,
            temperature_celsius: None,
            ..gpu(5, 3, &[])
        },
        Gpu {
            index: 6,
            name: "Unknown GPU".into(),
            fault: Some("an administrator must reset it".into()),
            ..Gpu::default()
        },
        Gpu {
            compute_mode: Some(ComputeMode::Exclusive),
            ..gpu(7, 0, &[])
        },
    ]
}

fn read(ide: &mut Ide, gpus: Vec<Gpu>) -> &mut Ide {
    ide.send(gpus::Event::Read(Box::new(Ok(Snapshot {
        gpus,
        ..Snapshot::default()
    }))))
}

/// Zooms the pane to exactly this size, shows it a rising and falling load, and compares the picture.
#[track_caller]
fn check(name: &str, (width, height): (u16, u16), gpus: impl Fn(u32) -> Vec<Gpu>, keys: &str) {
    let mut ide = Ide::new(width, height + 2);
    ide.keys("<alt+5><alt+z>");
    assert_eq!(
        ide.state.workspace.layout.area(Pane::Gpus).unwrap().height,
        height
    );
    for load in [0, 0, 20, 60, 100, 100, 87] {
        read(ide.pass(3 * SECOND), gpus(load));
    }
    let panes = ide.keys(keys).draws_at_every_size().panes();
    insta::assert_snapshot!(name, panes.split_once('\n').unwrap().1);
}

#[test]
fn one_or_two_gpus_get_graphs() {
    let busy = |index, load: u32| {
        gpu(
            index,
            load,
            &[("grace", 9000), ("ada", u64::from(load) * 400)],
        )
    };
    check("one", (46, 12), |load| vec![busy(0, load)], "");
    check("one_in_five_rows", (80, 5), |load| vec![busy(0, load)], "");
    check(
        "two",
        (46, 12),
        |load| vec![busy(0, load), gpu(1, 0, &[])],
        "<down>",
    );
}

#[test]
fn eight_gpus_fit() {
    check("eight_beside_the_code", (46, 12), eight, "<up>");
    check("eight_under_the_code", (80, 9), eight, "<up>");
    check("eight_scrolled", (80, 5), eight, "<pagedown>");
    check("mig_in_full", (46, 12), eight, "<down>\n");
}

fn last_poll(ide: &Ide) -> Option<Duration> {
    let mut polls = ide.effects.iter().filter_map(|effect| match effect {
        Effect::Gpus(gpus::Effect::Poll(interval)) => Some(*interval),
        _ => None,
    });
    polls.next_back().flatten()
}

#[test]
fn it_polls_only_while_somebody_wants_the_figures() {
    let mut ide = Ide::new(80, 24);
    assert_eq!(
        last_poll(read(&mut ide, vec![gpu(0, 0, &[])])),
        None,
        "behind another tab"
    );
    assert_eq!(last_poll(ide.keys("<alt+5>")), Some(SECOND));
    ide.state.workspace.attached = false;
    assert_eq!(last_poll(ide.send(Signal::Detached)), None);
    assert_eq!(
        last_poll(ide.send(Signal::RunStarted(RUN))),
        Some(SECOND / 10)
    );
    assert_eq!(last_poll(ide.send(Signal::RunEnded)), None);
    ide.state.workspace.attached = true;
    assert_eq!(
        last_poll(ide.send(Signal::Attached(Vec::new()))),
        Some(SECOND)
    );
    ide.send(gpus::Event::Read(Box::new(Err(Unavailable::NoDriver))));
    assert_eq!(
        last_poll(ide.shows("no NVIDIA driver").draws_at_every_size()),
        None
    );
}

#[test]
fn a_runs_peak_counts_only_what_can_be_put_down_to_it() {
    let cases = [
        ("ada", Some("2.0 GiB, 90% util on GPU 0")),
        ("?", Some("+2.0 GiB, 90% util on all of GPU 0")),
        ("alan", None),
    ];
    for (user, expected) in cases {
        let mut ide = Ide::new(80, 24);
        ide.send(Signal::RunStarted(RUN));
        for (utilization, mib) in [(0, 0), (30, 2048), (90, 1024)] {
            read(
                &mut ide,
                vec![gpu(0, utilization, &[("grace", 9000), (user, mib)])],
            );
        }
        let peak = ide.send(Signal::RunEnded).state.features.gpus.last_run;
        assert_eq!(peak.map(|peak| peak.to_string()).as_deref(), expected);
    }
}

#[test]
fn the_editor_carries_on_while_the_driver_hangs() {
    let gpus = FakeGpus::new("cuda=1\nused=1024 util=12");
    let home = gpus
        .variables()
        .into_iter()
        .fold(Home::new(), |home, (name, value)| home.with(name, value));
    let mut pty = home.open(&["notes.txt"]);
    pty.wait_for("notes.txt")
        .keys("<alt+5>")
        .wait_for("12%")
        .keys("<alt+1>");
    gpus.describe("hang=1\nused=1024 util=12");
    pty.wait_for("driver is not answering")
        .keys("still here")
        .wait_for("still here");
    gpus.describe("cuda=1\nused=2048 util=99");
    pty.wait_for("99%").wait_for("2.0 / 79.6 GiB");
    assert_eq!(gpus.count("retain"), 0, "no context was ever opened");
}
