//! Machines as users really find them. Each case either works or says what is wrong.

use std::process::{Output, Stdio};

use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;
use crate::support::users::run_as;

const HELLO: &str = "#include <cstdio>\n__global__ void k() { printf(\"sum %d\\n\", 2 + 3); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }\n";

fn home() -> Home {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write("a.cu", HELLO);
    home
}

/// Runs a shell script, in which `$0` is warpdeck, with mounts of its own.
fn with_mounts(home: &Home, script: &str) -> std::process::Command {
    home.command("unshare", &["--mount", "sh", "-ec", script, BINARY])
}

#[track_caller]
fn check(output: Output, code: i32, said: &str) {
    let all = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert!(
        output.status.code() == Some(code) && all.contains(said) && !all.contains("panicked"),
        "{:?}: {all}",
        output.status
    );
}

#[test]
fn a_closed_pipe_ends_a_listing_quietly() {
    for args in [
        &["new"][..],
        &["gpus"],
        &["sessions"],
        &["demo"],
        &["grid", "--grid", "4", "--block", "64"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Home::new()
            .command(BINARY, args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(141), &b""[..]),
            "{args:?}"
        );
    }
}

#[test]
fn a_deleted_working_folder_is_named_and_full_paths_still_work() {
    let home = home();
    let in_gone_folder = |rest: &str| {
        home.command(
            "sh",
            &[
                "-c",
                &format!("mkdir gone; cd gone; rmdir ../gone; exec \"$0\" {rest}"),
                BINARY,
            ],
        )
    };
    Pty::spawn(&in_gone_folder(""), 80, 24).wait_for("current folder no longer exists");
    check(
        in_gone_folder("build a.cu").output().unwrap(),
        2,
        "current folder no longer exists",
    );
    Pty::spawn(&in_gone_folder("~/a.cu"), 80, 24).wait_for("__global__");
    check(
        in_gone_folder("run ~/a.cu --on cpu").output().unwrap(),
        0,
        "sum 5",
    );
}

#[test]
fn with_lang_c_the_screen_is_ascii() {
    let home = home().with("LANG", "C");
    let mut terminal = home.open(&["a.cu"]);
    terminal
        .wait_for("__global__")
        .keys("<alt+4>")
        .wait_for("k<<<1, 1>>>");
    assert!(terminal.bytes().is_ascii());
}

#[test]
fn two_instances_on_one_file_do_not_overwrite_each_other() {
    let home = Home::new();
    home.write("a.txt", "base\n");
    let [mut first, mut second] = [(); 2].map(|()| home.open(&["--new", "a.txt"]));
    second
        .wait_for("base")
        .keys("second ")
        .wait_for("second base");
    first
        .wait_for("base")
        .keys("<end> first<ctrl+s>")
        .wait_until(|_| home.read("a.txt").contains("first"));
    second.wait_for("differs");
    assert!(home.read("a.txt").contains("base first"));
}

#[test]
fn the_release_has_man_pages_and_completions_for_the_public_subcommands() {
    let home = Home::new();
    check(home.output(&["__extras", "share"]), 0, "");
    assert!(home.read("share/man/man1/warpdeck-run.1").contains("slurm"));
    let completions = home.read("share/bash-completion/completions/warpdeck.bash");
    assert!(completions.contains("doctor") && !completions.contains("emulate"));
}

#[test]
#[ignore = "needs root, to mount"]
fn servers_a_full_disk_keeps_the_old_file_and_the_text() {
    let home = home();
    let fill = "mkdir small; mount -t tmpfs -o size=64k none small; cp a.cu small; cd small; cat /dev/zero > filler 2>/dev/null || true";
    let script = format!(
        "{fill}; HOME=$PWD \"$0\" a.cu; cmp a.cu ../a.cu; echo the file is whole; sleep 60"
    );
    let mut terminal = Pty::spawn(&with_mounts(&home, &script), 80, 24);
    terminal
        .wait_for("__global__")
        .keys("// kept\n<ctrl+s>")
        .wait_for("disk is full")
        .wait_for("// kept");
    terminal.keys("<ctrl+q>n").wait_for("the file is whole");
    let script = format!(
        "{}; HOME=$PWD \"$0\" build a.cu",
        fill.replace("small", "tiny")
    );
    check(
        with_mounts(&home, &script).output().unwrap(),
        2,
        "No space left",
    );
}

#[test]
#[ignore = "needs root, to mount"]
fn servers_a_noexec_temporary_folder_does_not_matter() {
    let script = "mkdir t; mount -t tmpfs -o noexec none t; TMPDIR=$PWD/t \"$0\" run a.cu --on cpu";
    check(with_mounts(&home(), script).output().unwrap(), 0, "sum 5");
}

#[test]
#[ignore = "needs root, to mount and to act as another user"]
fn servers_a_read_only_or_missing_home_is_explained() {
    let home = home();
    let script = "mkdir h; mount -t tmpfs -o ro none h; HOME=$PWD/h \"$0\" run a.cu --on cpu";
    check(
        with_mounts(&home, script).output().unwrap(),
        2,
        "XDG_CACHE_HOME",
    );

    std::fs::set_permissions(
        home.path(),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    std::fs::copy(BINARY, home.path().join("warpdeck")).unwrap();
    let homeless = home.with("HOME", "/nonexistent");
    let mut terminal = Pty::spawn(
        &run_as("nobody", &homeless.command("./warpdeck", &["a.cu"])),
        80,
        24,
    );
    assert_eq!(
        terminal
            .wait_for("__global__")
            .keys("x")
            .wait_for("No draft")
            .keys("<ctrl+q>n")
            .exit_code(),
        0
    );
}
