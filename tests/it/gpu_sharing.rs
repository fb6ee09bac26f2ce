//! Choosing among shared GPUs, pinning one, meeting a full machine, and ending stray processes.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use warpdeck::app::{Effect, Signal, gpus, problems};
use warpdeck::gpu::*;

use crate::support::fake_gpus::FakeGpus;
use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::{toolkit, wait_until};

fn memory(used_gib: u64, total_gib: u64) -> Option<Memory> {
    Some(Memory {
        reserved: Bytes(0),
        used: Some(Bytes(used_gib << 30)),
        total: Bytes(total_gib << 30),
        source: Source::Nvml,
    })
}

/// A GPU of 80 GiB, of which the user grace holds some.
fn gpu(utilization: u32, used_gib: u64) -> Gpu {
    let owner = Some(Owner {
        user: "grace".into(),
        is_you: false,
        command: "train".into(),
        group: None,
    });
    let process = (used_gib > 0).then_some(Process {
        pid: 7,
        memory: Some(Bytes(used_gib << 30)),
        owner,
    });
    Gpu {
        memory: memory(used_gib, 80),
        utilization_percent: Some(utilization),
        processes: Some(process.into_iter().collect()),
        ..Gpu::default()
    }
}

fn machine(gpus: impl IntoIterator<Item = Gpu>) -> Snapshot {
    let number = |(gpu, index)| Gpu {
        index,
        ordinal: Some(index),
        uuid: format!("GPU-{index}"),
        ..gpu
    };
    Snapshot {
        gpus: gpus.into_iter().zip(0..).map(number).collect(),
        ..Snapshot::default()
    }
}

#[track_caller]
fn check(mut machine: Snapshot, settings: GpuSettings, named: Option<&str>, is_full: bool) {
    machine.choose(&settings);
    assert_eq!(
        (
            machine.device_to_name().as_deref(),
            machine.holders().is_some()
        ),
        (named, is_full)
    );
}

fn read(ide: &mut Ide, machine: Snapshot) -> &mut Ide {
    ide.send(gpus::Event::Read(Box::new(Ok(machine))))
}

fn builds(ide: &Ide) -> usize {
    ide.effects
        .iter()
        .filter(|effect| matches!(effect, Effect::Problems(problems::Effect::Build(_))))
        .count()
}

#[test]
fn the_freest_gpu_is_named_by_its_uuid() {
    let plain = GpuSettings::default;
    check(
        machine([gpu(100, 1), gpu(0, 70), gpu(5, 6), gpu(0, 2)]),
        plain(),
        Some("GPU-3"),
        false,
    );
    let mode = |mode, gpu| Gpu {
        compute_mode: Some(mode),
        ..gpu
    };
    check(
        machine([
            mode(ComputeMode::Exclusive, gpu(0, 1)),
            mode(ComputeMode::Prohibited, gpu(0, 0)),
            gpu(90, 60),
        ]),
        plain(),
        Some("GPU-2"),
        false,
    );
    check(
        machine([mode(ComputeMode::Exclusive, gpu(0, 1)), gpu(0, 80)]),
        plain(),
        Some("GPU-0"),
        true,
    );
    let instance = |uuid: &str, used| MigInstance {
        uuid: uuid.into(),
        profile: "1g.10gb".into(),
        memory: memory(used, 10),
    };
    let mig = Gpu {
        mig: Some(vec![instance("MIG-a", 9), instance("MIG-b", 0)]),
        utilization_percent: None,
        ..gpu(0, 9)
    };
    check(machine([mig, gpu(50, 0)]), plain(), Some("MIG-b"), false);
}

#[test]
fn a_pin_counts_where_its_gpu_is_and_a_set_variable_is_left_alone() {
    let pinned = |uuid: &str| GpuSettings {
        pin: Some(uuid.into()),
        ..GpuSettings::default()
    };
    let two = || machine([gpu(100, 80), gpu(0, 0)]);
    check(two(), pinned("GPU-0"), Some("GPU-0"), true);
    check(two(), pinned("GPU-elsewhere"), Some("GPU-1"), false);
    check(
        two(),
        GpuSettings {
            choose: false,
            ..GpuSettings::default()
        },
        None,
        true,
    );
    let mut restricted = two();
    restricted.restrict_to(Some("0".into()));
    check(restricted, pinned("GPU-1"), None, true);
}

#[test]
fn the_pane_shows_the_choice_pins_it_and_follows_a_new_logins_variable() {
    let mut ide = Ide::new(135, 40);
    let two = || machine([gpu(100, 40), gpu(0, 0)]);
    read(&mut ide, two())
        .shows("Runs on GPU 1: the freest")
        .keys("<alt+5><up>p");
    read(&mut ide, two())
        .keys("<alt+1>")
        .shows("Runs on GPU 0: pinned");
    let login = &mut ide.state.workspace.login;
    login.environment = login.environment.clone().with("CUDA_VISIBLE_DEVICES", "1");
    read(ide.send(Signal::Attached(Vec::new())), two())
        .shows("Runs on GPU 1: by CUDA_VISIBLE_DEVICES")
        .shows("hidden");
}

#[test]
fn a_full_machine_names_its_holders_and_can_be_waited_for() {
    let mut ide = Ide::new(80, 24).with_file("a.cu", "");
    let full = || machine([gpu(100, 80), gpu(90, 80)]);
    read(ide.keys("<f5>"), full())
        .shows("GPU 1: 80.0 / 80.0 GiB used, grace 80.0 GiB")
        .keys("<alt+?>")
        .shows("Run on the CPU");
    ide.keys("w").shows("Waiting for a GPU").effects.clear();
    ide.pass(Duration::from_secs(4));
    assert!(
        ide.effects
            .iter()
            .any(|effect| matches!(effect, Effect::Gpus(gpus::Effect::Poll(_))))
    );
    assert_eq!(builds(read(&mut ide, full())), 0);
    assert_eq!(
        builds(read(&mut ide, machine([gpu(100, 80), gpu(0, 0)])).lacks("Waiting")),
        1
    );
    read(ide.keys("<f5>"), full())
        .keys("<alt+?>c")
        .shows("Emulated on the CPU");
}

#[test]
fn presenting_hides_other_users() {
    let mut ide = Ide::new(120, 40).with_file("a.cu", "");
    read(ide.keys("<alt+5>"), machine([gpu(100, 80)]))
        .shows("grace")
        .keys("<f10>")
        .shows("80.0 GiB")
        .lacks("grace");
    read(ide.keys("<f5>"), machine([gpu(100, 80)]))
        .shows("No GPU has room")
        .lacks("grace")
        .lacks("train");
}

#[test]
fn the_program_gets_the_chosen_gpu() {
    let home = Home::new();
    home.write("a.cu", "#include <cstdio>\n#include <cstdlib>\nint main() { printf(\"[%s]\", getenv(\"CUDA_VISIBLE_DEVICES\")); }\n");
    let fake = FakeGpus::new("cuda=1\nused=70000 util=100\nused=0 util=0");
    let command = || {
        let mut command = toolkit::warpdeck(home.path());
        command
            .envs(fake.variables())
            .env_remove("CUDA_VISIBLE_DEVICES");
        command
    };
    let listed: serde_json::Value =
        serde_json::from_slice(&command().args(["gpus", "--json"]).output().unwrap().stdout)
            .unwrap();
    let printed = |command: &mut Command| {
        String::from_utf8(command.args(["run", "a.cu"]).output().unwrap().stdout).unwrap()
    };
    assert_eq!(
        printed(&mut command()),
        format!("[{}]", listed["gpus"][1]["uuid"].as_str().unwrap())
    );
    assert_eq!(printed(command().env("CUDA_VISIBLE_DEVICES", "0")), "[0]");

    fake.describe("cuda=1\nused=81500 util=100");
    let refused = command()
        .args(["run", "a.cu", "--on", "gpu"])
        .output()
        .unwrap();
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("--wait")
    );
    let mut waiting = command()
        .args(["run", "a.cu", "--wait"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = std::io::BufRead::lines(std::io::BufReader::new(waiting.stderr.take().unwrap()));
    assert!(said.any(|line| line.unwrap().contains("Waiting")));
    fake.describe("cuda=1\nused=0 util=0");
    assert!(
        waiting
            .wait_with_output()
            .unwrap()
            .stdout
            .starts_with(b"[GPU-")
    );
}

#[test]
fn ones_own_stray_process_is_ended_and_a_bystander_is_not() {
    let fake = FakeGpus::new("cuda=1");
    let driver = fake.variables()[0].1.join("libcuda.so.1");
    let mut stray = Command::new("sleep")
        .arg("100")
        .env("LD_PRELOAD", driver)
        .spawn()
        .unwrap();
    let mut bystander = Command::new("sleep").arg("100").spawn().unwrap();
    let maps = format!("/proc/{}/maps", stray.id());
    wait_until("it has loaded the driver", || {
        std::fs::read_to_string(&maps).unwrap().contains("nvidia")
    });
    fake.describe(&format!(
        "cuda=1\nused=600 util=0 pid={} held=600",
        stray.id()
    ));

    let home = fake
        .variables()
        .into_iter()
        .fold(Home::new(), |home, (name, value)| home.with(name, value));
    let mut terminal = home.open(&[]);
    terminal
        .wait_for("F1 Help")
        .keys("<alt+5>")
        .wait_for("(you)")
        .keys("k\n")
        .wait_for("End sleep (PID")
        .keys("y");
    assert_eq!(stray.wait().unwrap().signal(), Some(15));
    terminal.wait_for("Ended process");

    assert!(end_own_process(bystander.id()).is_err() && bystander.try_wait().unwrap().is_none());
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn what_the_driver_reserves_is_not_free() {
    let mut nearly_full = gpu(0, 79);
    let settings = GpuSettings {
        choose: false,
        ..GpuSettings::default()
    };
    check(
        machine([nearly_full.clone()]),
        settings.clone(),
        None,
        false,
    );
    nearly_full.memory.as_mut().unwrap().reserved = Bytes(479 << 20);
    check(machine([nearly_full]), settings, None, true);
}
