//! The terminal client and the session behind it: leaving, rejoining and ending.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{FlowArg, tcflow};
use nix::unistd::Pid;
use serde_json::Value;
use warpdeck::folders::Folders;
use warpdeck::text::storage::SpareFolder;

use crate::support::pty::{BINARY, Home, Pty};
use crate::support::{is_alive, wait_until};

const RECORDS: &str = ".local/state/warpdeck/sessions";

fn home() -> Home {
    let home = Home::new();
    home.write("a.cu", "int saved;\n");
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\n",
    );
    home
}

fn with_unsaved_text(home: &Home) -> Pty {
    let mut terminal = home.open(&["a.cu"]);
    terminal
        .wait_for("int saved;")
        .keys("// unsaved\n")
        .wait_for("2:1");
    terminal
}

fn listing(home: &Home) -> String {
    String::from_utf8(home.output(&["sessions"]).stdout).unwrap()
}

/// The one session's record and process.
fn record(home: &Home) -> (std::path::PathBuf, Value, Pid) {
    let path = std::fs::read_dir(home.path().join(RECORDS))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let record: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let pid = Pid::from_raw(record["pid"].as_i64().unwrap() as i32);
    (path, record, pid)
}

#[track_caller]
fn check_restored(terminal: &mut Pty) {
    terminal.wait_until(|terminal| !terminal.terminal().alternate_screen());
    let screen = terminal.terminal();
    assert!(!screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn quitting_restores_the_terminal_and_leaves_nothing() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    let (_, record, session) = record(&home);
    assert_eq!(terminal.keys("<ctrl+q>n").exit_code(), 0);
    check_restored(&mut terminal);
    terminal.wait_until(|_| !is_alive(session));
    assert!(
        !std::path::Path::new(record["socket"].as_str().unwrap())
            .parent()
            .unwrap()
            .exists()
    );
    assert_eq!(listing(&home), "You have no sessions.\n");
}

#[test]
fn suspending_and_signals_restore_the_terminal() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    check_restored(terminal.palette("Suspend"));
    terminal.wait_until(|terminal| {
        terminal
            .signal(Signal::SIGCONT)
            .screen()
            .contains("// unsaved")
    });
    assert_eq!(terminal.signal(Signal::SIGTERM).exit_code(), 143);
    check_restored(&mut terminal);
}

#[test]
fn a_terminal_that_takes_no_output_holds_up_no_typing_and_then_shows_it_all() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    let tty = terminal.tty();
    tcflow(&tty, FlowArg::TCOOFF).unwrap();
    for letter in "größe_".chars() {
        terminal.raw(&letter.to_string());
        std::thread::sleep(Duration::from_millis(20));
    }
    terminal.keys("<ctrl+s>");
    terminal.wait_until(|_| home.read("a.cu") == "// unsaved\ngröße_int saved;\n");
    assert!(!terminal.screen().contains("größe"));
    tcflow(&tty, FlowArg::TCOON).unwrap();
    terminal.wait_for("größe_int saved;");
}

#[test]
fn a_word_takes_its_colour_when_typing_rests_in_it() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    let colour_of = |terminal: &Pty, word: &str| {
        let (screen, rows) = (terminal.terminal(), terminal.screen());
        let (row, text) = rows.lines().enumerate().find(|it| it.1.contains(word))?;
        let column = text[..text.find(word)?].chars().count();
        Some(screen.cell(row as u16, column as u16)?.fgcolor())
    };
    terminal.keys("<end> floa").wait_for("; floa");
    terminal.wait_until(|it| colour_of(it, "floa") != colour_of(it, "int"));
    terminal.keys("t");
    terminal.wait_until(|it| colour_of(it, "float") == colour_of(it, "int"));
}

#[test]
fn a_killed_client_is_rejoined_at_a_new_size_with_its_undo_history() {
    let home = home();
    with_unsaved_text(&home)
        .signal(Signal::SIGKILL)
        .wait_until(|_| listing(&home).contains("detached, 1 unsaved"));
    let mut terminal = Pty::spawn(&home.command(BINARY, &["./a.cu"]), 120, 40);
    terminal.wait_for("// unsaved").wait_until(|terminal| {
        terminal
            .screen()
            .lines()
            .nth(39)
            .is_some_and(|row| row.contains("F1 Help"))
    });
    terminal
        .keys("<ctrl+z><ctrl+z><ctrl+z>")
        .wait_until(|terminal| !terminal.screen().contains("unsaved"));
}

#[test]
fn detach_attach_and_take_over() {
    let home = home();
    assert_eq!(
        with_unsaved_text(&home)
            .keys("<alt+q>")
            .wait_for("`warpdeck attach` rejoins")
            .exit_code(),
        0
    );
    let mut second = home.open(&["attach"]);
    second.wait_for("// unsaved");
    home.open(&["attach"]).wait_for("// unsaved");
    assert_eq!(second.wait_for("moved to another terminal").exit_code(), 0);
}

#[test]
fn an_ended_session_leaves_its_drafts() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    let id = record(&home).2.to_string();
    assert!(home.output(&["sessions", "--end", &id]).status.success());
    terminal.wait_for("the session was ended");
    home.open(&["a.cu"]).wait_for("// unsaved");
}

#[test]
fn a_detached_idle_session_exits_and_leaves_its_drafts() {
    let home = home();
    home.write(
        ".config/warpdeck/settings.toml",
        "[session]\nidle_seconds = 1\n[build]\nauto_check = false\n",
    );
    let mut terminal = with_unsaved_text(&home);
    let session = record(&home).2;
    terminal.keys("<alt+q>").wait_until(|_| !is_alive(session));
    home.open(&["a.cu"]).wait_for("// unsaved");
}

#[test]
fn a_killed_sessions_socket_is_cleared_away() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    let (path, record, session) = record(&home);
    kill(session, Signal::SIGKILL).unwrap();
    assert_eq!(terminal.wait_for("the session was killed").exit_code(), 2);
    check_restored(&mut terminal);
    terminal.wait_until(|_| listing(&home) == "You have no sessions.\n");
    assert!(!path.exists() && !std::path::Path::new(record["socket"].as_str().unwrap()).exists());
}

#[test]
fn a_session_of_another_version_is_ended_on_request_and_its_drafts_go_on() {
    let home = home();
    with_unsaved_text(&home).keys("<alt+q>").exit_code();
    let (path, mut record, old) = record(&home);
    record["protocol"] = 0.into();
    std::fs::write(path, record.to_string()).unwrap();
    home.open(&["a.cu"])
        .wait_for("another version")
        .keys("\n")
        .wait_for("// unsaved")
        .wait_until(|_| !is_alive(old));
}

#[test]
fn a_session_on_another_login_node_is_named_and_its_drafts_offered() {
    let home = home();
    let _terminal = with_unsaved_text(&home);
    let (path, mut record, _) = record(&home);
    home.output(&["sessions", "--end-all"]);
    record["host"] = "login2".into();
    std::fs::write(path, record.to_string()).unwrap();
    assert!(listing(&home).contains("login2"));
    home.open(&["a.cu"])
        .wait_for("on login2")
        .keys("y\n")
        .wait_for("// unsaved");
}

#[test]
fn with_no_terminal_or_a_dumb_one_it_says_so() {
    let output = home().output(&["a.cu"]);
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("needs a terminal")
    );
    home()
        .with("TERM", "dumb")
        .open(&["a.cu"])
        .wait_for("TERM=xterm-256color");
}

#[test]
fn with_no_home_it_still_edits_and_saves() {
    let home = home().with("HOME", "/proc/nobody");
    home.open(&["a.cu"])
        .wait_for("int saved;")
        .keys("x<ctrl+s>")
        .wait_until(|_| home.read("a.cu") == "xint saved;\n")
        .keys("<ctrl+q>")
        .exit_code();
}

#[test]
fn the_screen_follows_a_resized_terminal() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    terminal.resize(120, 40).wait_until(|terminal| {
        let screen = terminal.screen();
        screen
            .lines()
            .nth(39)
            .is_some_and(|row| row.contains("F1 Help"))
    });
}

#[test]
fn a_socket_that_is_cleaned_away_is_made_again() {
    let home = home();
    let mut terminal = with_unsaved_text(&home);
    let (_, record, session) = record(&home);
    let socket = std::path::Path::new(record["socket"].as_str().unwrap());
    assert_eq!(terminal.keys("<alt+q>").exit_code(), 0);
    std::fs::remove_file(socket).unwrap();
    wait_until("the socket is back", || socket.exists());
    std::fs::remove_dir_all(socket.parent().unwrap()).unwrap();
    wait_until("its folder is back", || socket.exists());

    // A client that comes before the session has noticed does not take it for dead.
    for args in [&["attach"], &["a.cu"]] {
        std::fs::remove_dir_all(socket.parent().unwrap()).unwrap();
        let mut terminal = home.open(args);
        terminal.wait_for("// unsaved").wait_for("2:1");
        assert_eq!(terminal.keys("<alt+q>").exit_code(), 0);
        assert_eq!(listing(&home).lines().count(), 2);
        assert!(listing(&home).contains(&session.to_string()));
    }
}

/// A home in which nothing can be written to the state folder, and the file that blocks it.
fn home_with_no_room() -> (Home, std::path::PathBuf) {
    let home = home();
    let settings = "[build]\nauto_check = false\n[session]\nidle_seconds = 1\n";
    home.write(".config/warpdeck/settings.toml", settings);
    let block = home.write(".local/state/warpdeck", "");
    (home, block)
}

fn only_session(home: &Home) -> Pid {
    let listed = listing(home);
    let id = listed.lines().nth(1).and_then(|row| row.split(' ').next());
    Pid::from_raw(id.expect(&listed).parse().unwrap())
}

#[test]
fn a_session_stays_until_its_text_is_stored() {
    let (home, block) = home_with_no_room();
    let mut terminal = with_unsaved_text(&home);
    terminal
        .wait_for("No draft")
        .signal(Signal::SIGHUP)
        .exit_code();
    let session = only_session(&home);
    kill(session, Signal::SIGHUP).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert!(is_alive(session));
    let mut terminal = home.open(&["attach"]);
    terminal
        .wait_for("// unsaved")
        .keys("// more<alt+q>")
        .exit_code();

    std::fs::remove_file(block).unwrap();
    wait_until("the session has gone", || !is_alive(session));
    let spare = SpareFolder::of(&Folders::under(home.path()).state);
    assert_eq!(spare.existing(), None);
    home.open(&["a.cu"])
        .wait_for("// more")
        .wait_for("Restored");
}

#[test]
fn with_no_room_in_the_home_the_text_outlives_a_session_that_is_ended() {
    let (home, _) = home_with_no_room();
    let _terminal = with_unsaved_text(&home);
    assert!(home.output(&["sessions", "--end-all"]).status.success());
    let mut terminal = home.open(&["a.cu"]);
    terminal
        .wait_for("// unsaved")
        .wait_for("No draft")
        .keys("<ctrl+q>n")
        .exit_code();
    let spare = SpareFolder::of(&Folders::under(home.path()).state);
    wait_until("nothing is left in /tmp", || spare.existing().is_none());
}
