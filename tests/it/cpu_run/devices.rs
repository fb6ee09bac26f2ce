//! The settings that say what the emulator is: several devices, and an sm_90.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{data, stderr, stdout};
use crate::support::toolkit::warpdeck;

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
