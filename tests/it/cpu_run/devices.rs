//! The settings that say what the emulator is: several devices, and an sm_90.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::libraries::marked;
use super::{data, stderr, stdout};
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::{path_with_nvcc, warpdeck};

const TWO: &str = "devices = 2";

/// `warpdeck SUBCOMMAND FILE`, for a user who has this line under `[emulator]`.
fn with(setting: &str, subcommand: &str, file: &str) -> Command {
    let name = setting.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let folder = home.join(".config/warpdeck");
    fs::create_dir_all(&folder).unwrap();
    // Tests that share a home must never see half of the file.
    let draft = tempfile::NamedTempFile::new_in(&folder).unwrap();
    fs::write(
        &draft,
        format!("[run]\non = 'cpu'\n[emulator]\n{setting}\n"),
    )
    .unwrap();
    draft.persist(folder.join("settings.toml")).unwrap();
    let mut command = warpdeck(&home);
    command.arg(subcommand).arg(data(file));
    command
}

fn json_of(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", stderr(&output)))
}

#[test]
fn three_devices_keep_cudas_rules() {
    let output = with("devices = 3", "check", "devices/rules.cu")
        .output()
        .unwrap();
    assert_eq!(stdout(&output), "32 held\n", "{}", stderr(&output));
    assert!(output.status.success(), "{}", stderr(&output));
}

#[test]
fn a_program_that_finds_too_few_devices_is_led_to_the_setting() {
    let mut command = with("devices = 9", "run", "devices/mistakes.cu");
    let output = command.args(["--", "none"]).output().unwrap();
    let said = stderr(&output);
    assert!(
        said.contains("ignored: the emulator can have 1 to 8"),
        "{said}"
    );
    assert!(
        said.contains("mistakes.cu:17: warning") && said.contains("devices = 2"),
        "{said}"
    );
    assert!(output.status.success());
}

#[test]
fn a_mistake_with_two_devices_is_found_at_its_line() {
    let source = fs::read_to_string(data("devices/mistakes.cu")).unwrap();
    let mut messages = String::new();
    for (line, scene, kind) in marked(&source) {
        let report =
            json_of(with(TWO, "check", "devices/mistakes.cu").args(["--json", "--", scene]));
        let mut findings = report["findings"].as_array().unwrap().iter();
        let found = findings.find(|it| json!([it["kind"], it["line"]]) == json!([kind, line]));
        let found = found.unwrap_or_else(|| panic!("{scene}: {report}"));
        messages += &format!("{}\n", found["message"].as_str().unwrap());
    }
    insta::assert_snapshot!(messages);
    let clean = json_of(with(TWO, "check", "devices/mistakes.cu").args(["--json", "--", "none"]));
    assert_eq!(clean["findings"], json!([]));
}

#[test]
fn the_command_line_numbers_kernels_alone_and_names_their_devices() {
    let trace = json_of(with(TWO, "trace", "devices/halves.cu").arg("--json"));
    let launches = trace["launches"].as_array().unwrap().iter();
    let launches =
        Value::from_iter(launches.map(|it| json!([it["number"], it["kernel"], it["device"]])));
    assert_eq!(
        launches,
        json!([[1, "fill", 1], [2, "fill", 0], [3, "halve", 1]])
    );
    let mut debug = with(TWO, "debug", "devices/halves.cu");
    let values = json_of(debug.args(["--at", "halves.cu:8", "--print", "value", "--json"]));
    assert_eq!(
        json!([values["launch"], values["values"]["value"][1]]),
        json!([3, 170.0])
    );
}

#[test]
fn the_panes_show_devices_and_what_a_library_did() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write(
        ".config/warpdeck/settings.toml",
        format!("[emulator]\n{TWO}\n"),
    );
    home.write("halves.cu", fs::read(data("devices/halves.cu")).unwrap());
    let mut ide = Pty::spawn(&home.command(BINARY, &["halves.cu"]), 120, 40);
    ide.wait_for("#include").palette("Run on the CPU");
    ide.wait_for("shows its streams").keys("<alt+7>");
    ide.wait_for("device 0 default").wait_for("copy to peer");
    ide.keys("<f9>")
        .wait_for("device 1: halve")
        .keys("<down><down>");
    ide.wait_for("A = left (6 × 4, leading dimension 8)");
    // It wrote six of the eight elements of each column.
    ide.wait_for("■ ■ ■ ■ ■ ■ · ·").keys("d").wait_for("170");
    ide.keys("w")
        .wait_for("C[0] = 160 was written by cublasSgemm at halves.cu:23");
}

#[test]
fn an_sm_90_computes_what_an_h100_did() {
    let output = with("arch = 'sm_90'", "check", "hardware/sm90.cu")
        .output()
        .unwrap();
    let recorded = fs::read_to_string(data("hardware/sm90.out")).unwrap();
    // A warning about its `cudaMemset` follows.
    let printed = stdout(&output).lines().take(recorded.lines().count());
    assert_eq!(Vec::from_iter(printed), Vec::from_iter(recorded.lines()));
    assert!(output.status.success(), "{}", stderr(&output));
}

#[test]
fn what_an_sm_90_lacks_stops_with_its_name_and_line() {
    let source = fs::read_to_string(data("devices/hopper.cu")).unwrap();
    for (line, scene, name) in marked(&source) {
        let mut command = with(
            "arch = 'sm_90'\n[build]\nflags = ['-arch=sm_90a']",
            "check",
            "devices/hopper.cu",
        );
        let report = json_of(command.args(["--json", "--", scene]));
        let found = &report["findings"][0];
        assert_eq!(
            json!([found["kind"], found["line"]]),
            json!(["unsupported", line]),
            "{report}"
        );
        assert!(
            found["message"].as_str().unwrap().contains(name),
            "{report}"
        );
    }
}

#[test]
fn peers_and_pools_answer_as_on_one_gpu() {
    let output = with("devices = 1", "run", "hardware/peers.cu")
        .output()
        .unwrap();
    let recorded = fs::read_to_string(data("hardware/peers.out")).unwrap();
    assert_eq!(stdout(&output), recorded, "{}", stderr(&output));
}
