//! The Shell pane, with a real shell in the real binary, and the places that output names.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;
use nix::unistd::Pid;
use warpdeck::app::{Effect, Pane, share, shell};
use warpdeck::host::console::{Picture, Report, Run};
use warpdeck::host::links;
use warpdeck::ui::scene;

use crate::support::fake_gpus::FakeGpus;
use crate::support::ide::Ide;
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;
use crate::support::{is_alive, wait_until};

const LEADER: &str = "\x1c";

fn home() -> Home {
    let home = Home::new().with("SHELL", "/bin/bash");
    home.write(".bashrc", "PS1='ready> '\n");
    home.write("my notes.txt", "one\ntwo\nthree\n");
    home
}

fn open(home: &Home) -> Pty {
    let mut pty = home.open(&["my notes.txt"]);
    pty.wait_for("three")
        .raw(LEADER)
        .raw("s")
        .wait_for("ready>");
    pty
}

fn pid_in(home: &Home, name: &str) -> Pid {
    let read = || {
        std::fs::read_to_string(home.path().join(name))
            .ok()?
            .trim()
            .parse()
            .ok()
    };
    wait_until("the id is written", || read().is_some());
    Pid::from_raw(read().unwrap())
}

#[test]
fn every_key_but_the_leader_reaches_the_program_in_the_form_that_it_asks_for() {
    let home = home();
    let mut pty = open(&home);
    // Esc, Tab, Ctrl+C, Ctrl+Q, Ctrl+P, Alt+B, F5, Up, the leader twice, a paste and a click.
    let sent =
        "\x1b[27u\t\x03\x11\x10\x1bb\x1b[15~\x1b[A\x1c\x1c\x1b[200~a\nb\x03\x1b[201~\x1b[<0;3;14M";
    let wanted = "\x1b\t\x03\x11\x10\x1bb\x1b[15~\x1bOA\x1c\x1b[200~a\rb\x1b[201~\x1b[<0;3;3M";
    let modes = r"\e[?1h\e[?2004h\e[?1000h\e[?1006h\e[?1049h\e[31m";
    let count = wanted.len();
    pty.raw(&format!(
        "stty raw -echo; printf '{modes}%s' RED; head -c {count} > got; reset\r"
    ));
    let is_red = |pty: &mut Pty| {
        let terminal = pty.terminal();
        (11..23).any(|row| terminal.cell(row, 0).unwrap().fgcolor() == vt100::Color::Idx(1))
    };
    pty.wait_until(is_red).raw(sent).wait_for("ready>");
    assert_eq!(home.read("got"), wanted);
}

#[test]
fn it_follows_the_panes_size_scrolls_back_and_copies() {
    let home = home();
    let mut pty = open(&home);
    pty.raw("stty size; seq -f n%g 100\r").wait_for("n100");
    pty.raw("\x1c[gj").wait_for("12 80").raw("j\r");
    // n1 and its newline, in base64.
    pty.wait_until(|pty| String::from_utf8_lossy(&pty.bytes()).contains("]52;c;bjEK"));
    pty.wait_for("n100")
        .raw("\x1czstty size\r")
        .wait_for("22 80");
    pty.resize(100, 30)
        .wait_until(|pty| pty.screen().lines().last().unwrap().contains("Menu"));
    pty.raw("stty size\r").wait_for("28 100");
}

#[test]
fn a_job_survives_a_dropped_link_and_ends_only_with_a_quit_that_was_asked_about() {
    let home = home();
    let mut pty = open(&home);
    pty.raw("(setsid sleep 600 & echo $! > daemon); echo $$ > shell; echo kept $((6 * 7))\r");
    let processes = [pid_in(&home, "daemon"), pid_in(&home, "shell")];
    pty.wait_for("Shell ▶").signal(Signal::SIGKILL);
    let mut pty = home.open(&["my notes.txt"]);
    pty.wait_for("kept 42")
        .raw("\x1cq")
        .wait_for("Still running: sleep");
    pty.raw("n\x1cs")
        .raw(&format!("{BINARY}\r"))
        .wait_for("inside the IDE already");
    assert!(processes.iter().all(|it| is_alive(*it)));
    assert_eq!(pty.raw("\x1cqy").exit_code(), 0);
    wait_until("nothing is left", || {
        !processes.iter().any(|it| is_alive(*it))
    });
    assert!(home.read(".bash_history").contains("setsid sleep"));
}

#[test]
fn a_flood_leaves_the_editor_its_keys_and_exit_closes_the_pane() {
    let home = home();
    let mut pty = open(&home);
    // Until the flood has pushed the prompt off the screen.
    pty.raw("yes flood\r")
        .wait_until(|it| it.screen().contains("flood") && !it.screen().contains("ready>"));
    pty.raw("\x1cstyped ").wait_for("typed one");
    pty.raw("\x1cs\x03").wait_for("ready>").raw("exit\r");
    pty.wait_for("Output  Grid ─");
    pty.raw("on ").wait_for("typed on one");
}

#[test]
fn a_shell_that_cannot_start_leaves_its_last_words() {
    let home = home();
    home.write(".bashrc", "echo no such module; exit 3\n");
    let mut pty = home.open(&["my notes.txt"]);
    pty.wait_for("three")
        .raw("\x1cs")
        .wait_for("exit code 3")
        .wait_for("no such module");
}

#[test]
fn a_printed_place_opens_by_key_and_by_click_from_the_shells_own_folder() {
    let home = home();
    home.write("sub/deep.txt", "a\nb\ncdef\n");
    let mut pty = open(&home);
    pty.raw(
        "cd sub; clear; echo deep.txt:$((3)):2: first; echo ../my notes.txt:$((2)) gone.txt:1\r",
    );
    pty.wait_for("txt:2 gone").raw("\x1cj").wait_for("1 of 2");
    pty.raw("\x1b[B\r").wait_for("deep.txt  3:2");
    pty.raw("\x1b[<0;5;13M\x1b[<0;5;13m")
        .wait_for("notes.txt  2:1");
}

#[test]
fn each_tools_way_of_naming_a_place_is_read() {
    let home = Home::new();
    home.write("é k.cu", "");
    let whole = format!("{}:7", home.path().join("é k.cu").display());
    let folders = [home.path().to_owned()];
    for line in [
        "é k.cu(7): error: expected a \";\"",
        "./é k.cu:7:3: warning: unused",
        "  File \"é k.cu\", line 7, in <module>",
        "========= at add(float*)+0x70 in é k.cu:7",
        "[12:00:01] failed (é k.cu:7)",
        &whole,
    ] {
        let found = links::all(&[line.to_owned()], &folders);
        let places = Vec::from_iter(found.iter().map(|it| (it.path.clone(), it.line)));
        assert_eq!(places, [(home.path().join("é k.cu"), 7)], "{line}");
    }
}

#[test]
fn a_class_sees_the_shell_only_while_it_is_shown_on_purpose() {
    let mut ide = Ide::new(120, 40).with_file("a.cu", "");
    ide.send(share::Event::Started("teacher".to_owned()))
        .keys("<ctrl+\\>s");
    let started = ide.effects.iter().find_map(|effect| match effect {
        Effect::Shell(shell::Effect::Start(id, ..)) => Some(*id),
        _ => None,
    });
    let run = Run {
        at: (0, 0).into(),
        text: "hunter2".to_owned(),
        style: Default::default(),
    };
    let picture = Picture {
        runs: vec![run],
        ..Picture::default()
    };
    ide.send(shell::Event::Reported(
        started.unwrap(),
        Report::Picture(picture),
    ));
    let is_sent = |ide: &mut Ide| {
        format!("{:?}", scene::compose(&ide.shows("hunter2").state)).contains("hunter2")
    };
    assert!(!is_sent(ide.draws_at_every_size()));
    assert!(!is_sent(ide.keys("<ctrl+\\>iv")));
    assert!(is_sent(ide.keys("<ctrl+\\>it")));
    assert!(!is_sent(ide.keys("<ctrl+\\>vo<ctrl+\\>s")));
    assert_eq!(ide.state.workspace.layout.focused(), Pane::Shell);
}

/// CI has no GPU for cuda-gdb, so a script stands in for it. tests/gpu/shell.py runs the real one.
#[test]
fn the_shell_and_cuda_gdb_get_the_chosen_gpu_and_gdb_a_debug_build_and_the_cursors_line() {
    let gpus = FakeGpus::new("cuda=2\nused=70000 util=99\nused=0 util=0");
    let mut home = home();
    let tools = home.path().join("bin");
    let path = std::env::split_paths(&path_with_nvcc()).collect::<Vec<_>>();
    home = home.with(
        "PATH",
        std::env::join_paths([tools].into_iter().chain(path)).unwrap(),
    );
    for (name, value) in gpus.variables() {
        home = home.with(name, value);
    }
    let script = "#!/bin/bash\necho \"$CUDA_VISIBLE_DEVICES $*\" > words\ncp \"${@: -1}\" program\nread -p '(gdb)'\n";
    let stand_in = home.write("bin/cuda-gdb", script);
    std::fs::set_permissions(stand_in, PermissionsExt::from_mode(0o755)).unwrap();
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\n",
    );
    home.write("a b.cu", "__global__ void k(int* a) {\n  int kept_local = 1;\n  *a = kept_local;\n}\nint main() {}\n");
    let mut pty = Pty::spawn(&home.command(BINARY, &["a b.cu"]), 120, 40);
    pty.wait_for("Runs on GPU 1")
        .raw("\x1b[B\x1b[B\x1csecho $CUDA_VISIBLE_DEVICES > chosen\r");
    pty.wait_for("ready> echo").raw("\x1cdG").wait_for("(gdb)");
    let (words, chosen) = (home.read("words"), home.read("chosen"));
    assert!(
        chosen.starts_with("GPU-") && words.starts_with(chosen.trim()),
        "{words}"
    );
    assert!(
        words.contains("break -source 'a b.cu' -line 3 -ex run --args"),
        "{words}"
    );
    let program = std::fs::read(home.path().join("program")).unwrap();
    assert!(program.windows(11).any(|it| it == b".debug_info"));
    pty.raw("\r").wait_for("ready> echo");
}
