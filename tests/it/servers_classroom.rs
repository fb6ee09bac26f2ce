//! Following, between real Unix users. `daemon` is in the group `daemon`, and `nobody` is not.

use std::os::unix::fs::chown;
use std::os::unix::net::UnixListener;

use nix::unistd::User;
use warpdeck::demo::{BUILT_IN, Demo, locate};

use crate::support::class::{take_turn, teach};
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;
use crate::support::users::run_as;

/// A home that belongs to `user`, with a copy of warpdeck that they may run.
fn home_of(user: &str) -> Home {
    let home = Home::new();
    std::fs::copy(BINARY, home.path().join("warpdeck")).unwrap();
    chown(
        home.path(),
        Some(User::from_name(user).unwrap().unwrap().uid.as_raw()),
        None,
    )
    .unwrap();
    home
}

fn watch(user: &str, home: &Home, instructor: &str) -> Pty {
    Pty::spawn(
        &run_as(user, &home.command("./warpdeck", &["watch", instructor])),
        132,
        43,
    )
}

#[test]
#[ignore = "needs root, to act as other users"]
fn the_group_follows_others_are_refused_and_nothing_comes_back() {
    let _turn = take_turn();
    let (teacher, member, outsider) = (Home::new(), home_of("daemon"), home_of("nobody"));
    let mut instructor = teach(&teacher, "int lesson;\n", "daemon");
    let mut refused = watch("nobody", &outsider, "root");
    assert_eq!(refused.wait_for("for the group daemon").exit_code(), 2);
    assert!(!refused.screen().contains("lesson"));

    let mut viewer = watch("daemon", &member, "root");
    viewer.wait_for("int lesson;");
    instructor.wait_for("1 watching").keys("// live\n");
    viewer.wait_for("// live").keys("xyz\n<ctrl+z><delete>");

    // A client's real messages, sent to the class's socket by someone who is let in.
    let key = crossterm::event::Event::Key(crossterm::event::KeyCode::Char('x').into());
    let message =
        warpdeck::session::protocol::encode(&warpdeck::session::protocol::ToSession::Input(key))
            .unwrap();
    let script = format!(
        "import glob,socket\nfor path in glob.glob('{}/socket'):\n s=socket.socket(socket.AF_UNIX); s.connect(path)\n \
         try: s.send(bytes({message:?}))\n except OSError: pass\n print(s.recv(16))",
        class_folder().display()
    );
    let sent = run_as("daemon", &member.command("python3", &["-c", &script]))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&sent.stdout).contains("warpdeck class"));

    instructor
        .keys("<ctrl+s>")
        .wait_until(|_| teacher.read("lecture.cu") == "// live\nint lesson;\n");
    assert_eq!(viewer.keys("<ctrl+q>").exit_code(), 0);
    instructor.wait_for("0 watching");
}

#[test]
#[ignore = "needs root, to act as other users"]
fn another_user_sees_each_step_of_each_built_in_demo() {
    let _turn = take_turn();
    let (teacher, student) = (
        Home::new().with("PATH", path_with_nvcc()),
        home_of("daemon"),
    );
    // Tabs and the footer are each side's own, and so is the key pressed, on the first row.
    let shared = |terminal: &Pty| {
        let screen = terminal.screen();
        let rows = screen
            .lines()
            .take(23)
            .skip(1)
            .filter(|it| !it.starts_with('─'));
        Vec::from_iter(rows.map(|it| it.trim_end().to_owned()))
    };
    for demo in BUILT_IN {
        let steps = Demo::read(&locate(demo.name.as_ref(), teacher.path()).unwrap())
            .unwrap()
            .steps;
        let mut instructor = Pty::spawn(&teacher.command(BINARY, &["demo", demo.name]), 80, 24);
        instructor
            .wait_for(" 1/")
            .palette("Share: let")
            .wait_for("Unix group");
        instructor
            .keys("\n")
            .wait_for("0 watching")
            .keys("<alt+pageup>");
        let mut viewer = watch("daemon", &student, "root");
        viewer.wait_for(" 1/").resize(80, 24);
        for number in 1..=steps.len() {
            instructor
                .wait_for(&format!("\n {number}/"))
                .wait_until(|it| {
                    let before = it.screen();
                    std::thread::sleep(std::time::Duration::from_millis(400));
                    let is_busy =
                        ["building", "running…", "^K Stop"].map(|word| before.contains(word));
                    it.screen() == before && !is_busy.contains(&true)
                });
            viewer.wait_until(|it| shared(it) == shared(&instructor));
            instructor.keys("<alt+pagedown>");
        }
        assert_eq!(viewer.keys("<ctrl+q>").exit_code(), 0);
        assert_eq!(instructor.keys("<ctrl+q>").exit_code(), 0);
    }
}

/// The newest, which is this test's own.
fn class_folder() -> std::path::PathBuf {
    let all = std::fs::read_dir("/tmp").unwrap().flatten();
    let classes = all.filter(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .starts_with("warpdeck-class-")
    });
    classes
        .max_by_key(|entry| entry.metadata().unwrap().modified().unwrap())
        .unwrap()
        .path()
}

#[test]
#[ignore = "needs root, to act as other users"]
fn a_socket_that_is_not_the_instructors_own_is_not_believed() {
    let _turn = take_turn();
    let folder = tempfile::Builder::new()
        .prefix("warpdeck-class-")
        .tempdir_in("/tmp")
        .unwrap();
    let _listening_as_root = UnixListener::bind(folder.path().join("socket")).unwrap();
    chown(
        folder.path(),
        Some(User::from_name("daemon").unwrap().unwrap().uid.as_raw()),
        None,
    )
    .unwrap();
    Home::new()
        .open(&["watch", "daemon"])
        .wait_for("daemon is not sharing");
}
