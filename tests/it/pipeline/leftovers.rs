//! Nothing that we start outlives its job.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use warpdeck::host::{Cancel, Priority, process};

use super::{Lab, check};
use crate::support::pty::{BINARY, Pty};
use crate::support::{is_alive, wait_until};

#[test]
fn children_end_with_the_program() {
    let lab = Lab::new();
    for words in ["run", "check", "trace", "launches", "profile"] {
        lab.forget();
        check(&lab.output(words, "litter"), 0, "");
        assert_eq!(lab.survivors(), [], "{words}");
    }
    for (key, end) in [("<f5>", "exit code 0"), ("<f9>", "launched no kernel")] {
        lab.forget();
        lab.ide("litter").keys(key).wait_for(end);
        assert_eq!(lab.survivors(), [], "{key}");
    }
}

#[test]
fn children_end_with_a_stop_and_with_our_own_death() {
    let lab = Lab::new();
    let mut ide = lab.ide("hang");
    ide.keys("<f5>");
    lab.wait_for_processes(3);
    ide.keys("<ctrl+k>").wait_for("stopped after");
    assert_eq!(lab.survivors(), []);
    for words in ["run", "trace", "run --watch"] {
        lab.forget();
        let mut warpdeck = lab
            .command(words, "hang")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        lab.wait_for_processes(3);
        warpdeck.kill().unwrap();
        warpdeck.wait().unwrap();
        wait_until("all have ended", || lab.survivors().is_empty());
    }
}

#[test]
fn a_child_may_finish_writing_after_the_program_has_ended() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = Command::new("sh");
    shell.current_dir(&folder);
    shell.args(["-c", "(sleep 0.1; echo whole >late) >/dev/null 2>&1 &"]);
    process::run(shell, Priority::Normal, &Cancel::default()).unwrap();
    assert_eq!(
        std::fs::read(folder.path().join("late")).unwrap(),
        b"whole\n"
    );
}

#[test]
fn a_watch_ends_with_its_terminal_or_its_pipe() {
    let lab = Lab::new();
    let mut terminal = Pty::spawn(&lab.command("run --watch", "hang"), 80, 24);
    lab.wait_for_processes(3);
    assert_eq!(terminal.signal(Signal::SIGHUP).exit_code(), 129);
    assert_eq!(lab.survivors(), []);

    // As over ssh with no terminal, where no signal comes.
    lab.forget();
    let mut watch = lab
        .command("run --watch", "hang")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(watch.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("Emulated")));
    lab.wait_for_processes(3);
    drop(said);
    wait_until("the watch has ended", || {
        watch.try_wait().unwrap().is_some()
    });
    assert_eq!(lab.survivors(), []);
}

/// Its compiler's stages are held up, each in a session of its own, until they are killed.
#[test]
fn a_cancelled_or_killed_build_leaves_no_compiler() {
    let lab = Lab::new();
    let script = "#!/bin/sh\ncase \"$*\" in *main.cu*) exec setsid -w sh -c 'echo $$ >>\"$NOTES/processes\"; exec sleep 600';; esac\nexec g++ \"$@\"\n";
    let compiler = lab.home.write("slow-g++", script);
    std::fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();
    lab.set(&format!("[build]\nhost_compiler = {compiler:?}\n"));
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        lab.forget();
        let mut build = lab
            .home
            .command(BINARY, &["build", "lab/src/main.cu"])
            .spawn()
            .unwrap();
        lab.wait_for_processes(1);
        kill(Pid::from_raw(build.id().cast_signed()), signal).unwrap();
        build.wait().unwrap();
        let stage = Pid::from_raw(lab.lines("processes")[0].parse().unwrap());
        wait_until("the stage has ended", || !is_alive(stage));
    }
}
