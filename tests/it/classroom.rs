//! Following an instructor: what is sent, what the student sees, and what a viewer cannot do.

use std::io::Write;

use warpdeck::app::scene::{Part, Problem, Stage};
use warpdeck::app::{Effect, Intent, Origin, Pane, Signal, follow, output, share};
use warpdeck::compile::{Diagnostic, Severity};
use warpdeck::host::Environment;
use warpdeck::host::transcript::Transcript;
use warpdeck::session::classroom::{Broadcast, ClassConnection};
use warpdeck::text::{AnnotationKind, Position};
use warpdeck::ui::scene;

use crate::support::class::{own_name, take_turn, teach};
use crate::support::ide::Ide;
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;

const LECTURE: &str = include_str!("../../samples/demos/indexing/squares.cu");

fn numbered_lines() -> String {
    (1..=200).map(|n| format!("int line_{n};\n")).collect()
}

/// A student's IDE, and the function that hands it parts as the worker would.
fn student(width: u16, height: u16) -> (Ide, impl Fn(&mut Ide, Vec<Part>)) {
    let mut ide = Ide::new(width, height);
    ide.send(Signal::Intended(Intent::Watch("teacher".to_owned())));
    let Some(&Effect::Follow(follow::Effect::Connect(attempt, _))) = ide
        .effects
        .iter()
        .find(|effect| matches!(effect, Effect::Follow(follow::Effect::Connect(..))))
    else {
        panic!("it did not connect")
    };
    (ide, move |ide: &mut Ide, parts: Vec<Part>| {
        ide.send(follow::Event::Received(attempt, parts));
    })
}

fn sharing(mut instructor: Ide) -> Ide {
    instructor.send(share::Event::Started("teacher".to_owned()));
    instructor
}

fn sent(instructor: &Ide) -> String {
    format!("{:?}", scene::compose(&instructor.state))
}

fn print(instructor: &mut Ide, text: &str) {
    let id = instructor
        .palette("Run on the CPU")
        .state
        .features
        .output
        .run
        .id;
    instructor.send(output::Event::Printed(
        id,
        Transcript::of(text.as_bytes(), 1000),
    ));
}

fn code(name: &str, text: &str) -> Part {
    Part::Code {
        name: name.to_owned(),
        text: text.to_owned(),
    }
}

#[test]
fn a_student_follows_scrolls_away_and_snaps_back() {
    let mut instructor = sharing(Ide::new(120, 40).with_file("a.cu", &numbered_lines()));
    let (mut ide, deliver) = student(80, 24);
    deliver(
        &mut ide,
        scene::compose(&instructor.keys("<ctrl+g>100\n").state),
    );
    ide.shows("line_100;")
        .shows("◉ teacher")
        .keys("<pageup><pageup>")
        .lacks("line_100;")
        .shows("not following");
    deliver(
        &mut ide,
        scene::compose(&instructor.keys("<ctrl+g>150\n// here\n").state),
    );
    ide.lacks("// here")
        .keys("f")
        .shows("// here")
        .draws_at_every_size();
    ide.keys("<tab><tab><tab>z")
        .draws_at_every_size()
        .keys("q")
        .lacks("teacher");
}

#[test]
fn only_what_is_on_screen_is_sent() {
    let mut instructor = Ide::new(80, 24)
        .with_file("answers.cu", "int secret;")
        .with_file("a.cu", "int shown;");
    let printed = format!("earlier secret\n{}latest\n", "filler\n".repeat(20));
    print(&mut instructor, &printed);
    instructor.send(share::Event::Started("teacher".to_owned()));
    let sent = sent(&instructor);
    assert!(sent.contains("int shown") && sent.contains("latest") && !sent.contains("secret"));
    let sent = format!("{:?}", scene::compose(&instructor.keys("<alt+2>").state));
    assert!(!sent.contains("latest"));
}

#[test]
fn a_file_that_merely_comes_next_is_not_shared() {
    let answers = "__global__ void secret(int* a) {}\nint main() { secret<<<7, 9>>>(0); }\n";
    let ide = Ide::new(160, 50)
        .with_file("secret.cu", answers)
        .with_file("a.cu", "int shown;");
    let mut instructor = sharing(ide);
    assert!(sent(&instructor).contains("int shown"));
    instructor
        .keys("<ctrl+w>")
        .shows("file not shared")
        .keys("// secret\n");
    print(&mut instructor, "secret output");
    for keys in ["", "<alt+2>", "<alt+4>"] {
        let sent = sent(instructor.keys(keys));
        assert!(!sent.contains("secret") && !sent.contains("Grid"), "{sent}");
    }
    let sent = sent(instructor.keys("<alt+shift+w><alt+3>").shows("◉ sharing"));
    assert!(sent.contains("void secret") && sent.contains("secret output"));
}

#[test]
fn the_output_and_problems_of_a_file_that_was_never_shown_stay_private() {
    let mut instructor = Ide::new(120, 40).with_file("secret.cu", "int x;");
    print(&mut instructor, "secret output");
    let mut instructor = sharing(instructor.with_file("a.cu", "int shown;"));
    assert!(!sent(instructor.shows("secret output")).contains("secret"));
    let row = |file: &str, message: &str| Diagnostic {
        file: Some(instructor.state.workspace.folder.join(file)),
        ..Diagnostic::new(Severity::Error, message)
    };
    let rows = vec![row("secret.cu", "its fault"), row("a.cu", "our fault")];
    instructor
        .send(Signal::Found(Origin::Run, rows))
        .keys("<alt+2>");
    let listed = sent(instructor.shows("its fault"));
    assert!(
        listed.contains("our fault") && !listed.contains("its fault") && !listed.contains("secret")
    );
    assert!(sent(instructor.keys("<alt+.><alt+2>")).contains("its fault"));
}

#[test]
fn sharing_pauses_when_the_terminal_goes_until_the_instructor_goes_on() {
    let _turn = take_turn();
    let (teacher, pupil) = (Home::new(), Home::new());
    let mut instructor = teach(&teacher, "int lecture;\n", "");
    let mut viewer = pupil.open(&["watch", &own_name()]);
    viewer.wait_for("int lecture;");
    instructor.signal(nix::sys::signal::Signal::SIGHUP);
    viewer.wait_for("is away: paused");

    teacher.write("grades.cu", "int grades;\n");
    let mut instructor = teacher.open(&["attach"]);
    instructor
        .wait_for("Sharing was paused")
        .keys("<ctrl+o>grades.cu\n")
        .wait_for("int grades;");
    let mut late = ClassConnection::join(&own_name()).unwrap();
    assert_eq!(late.next_parts().unwrap(), [Part::Paused]);
    instructor.keys("<alt+.>// back\n<alt+shift+w>");
    viewer.wait_for("// back").wait_for("◉");
    assert!(!String::from_utf8_lossy(&viewer.bytes()).contains("grades"));
}

#[test]
fn output_and_pictures_go_when_they_leave_the_instructors_screen() {
    let mut instructor = sharing(Ide::new(80, 24).with_file("a.cu", LECTURE));
    let (mut ide, deliver) = student(120, 40);
    print(&mut instructor, "the answer");
    deliver(&mut ide, scene::compose(&instructor.state));
    ide.shows("the answer").lacks("Grid");
    deliver(&mut ide, scene::compose(&instructor.keys("<alt+4>").state));
    ide.shows("Grid")
        .lacks("the answer")
        .keys("<tab><tab><tab>z");
    deliver(&mut ide, scene::compose(&instructor.keys("<alt+3>").state));
    ide.lacks("Grid").shows("the answer").shows("◉ teacher");
}

#[test]
fn a_student_with_the_instructors_size_gets_the_same_picture_and_its_title() {
    let home = Home::new();
    for (width, height) in [(80, 24), (90, 27)] {
        let mut instructor =
            sharing(Ide::new(width, height).live(home.path(), Environment::default(), &[]));
        let (mut ide, deliver) = student(width, height);
        instructor.send(Signal::Intended(Intent::Demo("indexing".into())));
        instructor.wait_for("if (i < n)");
        // One caption has one row, and the other two.
        for _ in 0..2 {
            instructor.keys("<alt+pagedown>").wait_for("occupancy");
            deliver(&mut ide, scene::compose(&instructor.state));
            let picture = |ide: &Ide| ide.panes().split_once("<<<4, 32>>>").unwrap().1.to_owned();
            assert_eq!(picture(&ide), picture(&instructor));
        }
    }
}

#[test]
fn a_narrow_student_wraps_or_scrolls_sideways_no_more_than_the_cursor_needs() {
    let mut instructor =
        sharing(Ide::new(200, 40).with_file("a.cu", &format!("\n{}", "0123456789".repeat(11))));
    let (mut ide, deliver) = student(80, 24);
    deliver(
        &mut ide,
        scene::compose(&instructor.keys("<ctrl+end>").state),
    );
    ide.shows(&format!("0123\n     456789{}", "0123456789".repeat(3)));
    ide.state.workspace.settings.editor.wrap = false;
    deliver(&mut ide, scene::compose(&instructor.state));
    ide.shows(&format!("2‹6789{}", "0123456789".repeat(7)));
    deliver(
        &mut ide,
        scene::compose(&instructor.keys(&"<backspace>".repeat(40)).state),
    );
    ide.shows("2 0123456789").lacks("‹");
}

#[test]
fn a_problem_comes_with_its_advice() {
    let (mut ide, deliver) = student(80, 24);
    let problem = Problem {
        severity: Severity::Error,
        place: "a.cu:1".to_owned(),
        line: None,
        message: "expected a \";\"".to_owned(),
        explanation: Some("Look at the line before.".to_owned()),
    };
    let stage = Stage {
        pane: Some(Pane::Problems),
        ..Stage::default()
    };
    deliver(
        &mut ide,
        vec![
            code("a.cu", ""),
            Part::Stage(stage),
            Part::Problems(vec![problem]),
        ],
    );
    ide.shows("a.cu:1 expected")
        .shows("Look at the line before.");
}

#[test]
fn a_message_gives_way_to_esc_or_the_next_caption_and_help_starts_with_the_class() {
    let (mut ide, deliver) = student(80, 24);
    ide.keys("<f5>").shows("The instructor has shown no code");
    ide.keys("<esc>")
        .lacks("The instructor has")
        .shows("◉ teacher");
    let stage = Stage {
        caption: "The next step.".to_owned(),
        ..Stage::default()
    };
    deliver(ide.keys("<f5>"), vec![code("a.cu", ""), Part::Stage(stage)]);
    ide.shows("The next step.").keys("<f1>");
    for title in [
        "Follow the instructor",
        "Save a copy",
        "Zoom this part",
        "Stop watching",
    ] {
        ide.shows(title);
    }
}

#[test]
fn run_takes_one_copy_and_runs_it() {
    let home = Home::new();
    home.write("a.cu", "mine");
    let (mut ide, deliver) = student(80, 24);
    deliver(&mut ide, vec![code("a.cu", LECTURE)]);
    let mut ide = ide.live(home.path(), Environment::default(), &[]);
    ide.runs_only(|effect| !matches!(effect, Effect::Problems(_)));
    for _ in 0..2 {
        let before = ide.state.features.output.run.id;
        ide.keys("<f5>")
            .wait_until(|ide| ide.state.features.output.run.id != before);
        assert_eq!(ide.shows("a-2.cu").text(), LECTURE);
        ide.keys("<alt+0>").shows("teacher  a.cu").lacks("a-2.cu");
    }
    assert!(!home.path().join("a-3.cu").exists());
}

#[test]
fn whatever_arrives_is_text() {
    let (mut ide, deliver) = student(120, 40);
    let far = Position::new(usize::MAX, usize::MAX);
    let stage = Stage {
        anchor: far,
        cursor: far,
        spotlight: Some((usize::MAX, 3)),
        caption: "\x1b[2J".repeat(500),
        pane: None,
        is_zoomed: true,
        marks: vec![(usize::MAX, AnnotationKind::Value, "\x1b[2J".to_owned())],
    };
    deliver(
        &mut ide,
        vec![
            code("\x1b]0;x\x07.cu", "a\x1b]52;c;aGk=\x07b"),
            Part::Stage(stage),
        ],
    );
    ide.shows("]52;c;").draws_at_every_size();
}

#[test]
fn a_copy_is_saved_in_the_students_folder_and_never_over_a_file() {
    let home = Home::new();
    home.write("add.cu", "mine");
    let mut ide = Ide::new(80, 24).live(home.path(), Environment::default(), &[]);
    for (name, saved) in [
        ("add.cu", "add-2.cu"),
        ("../../.bashrc", "bashrc.cu"),
        ("/etc/warpdeck.toml", "etc-warpdeck-toml.cu"),
        ("..", "class.cu"),
    ] {
        let effect = follow::Effect::SaveCopy {
            folder: home.path().to_owned(),
            name: name.to_owned(),
            text: "theirs".to_owned(),
        };
        ide.perform(effect)
            .wait_for(&format!("Saved your copy as {saved}"));
        assert_eq!(home.read(saved), "theirs");
    }
    assert_eq!(home.read("add.cu"), "mine");
}

#[test]
fn a_stalled_viewer_delays_nobody_and_catches_up_to_the_newest() {
    let _turn = take_turn();
    let broadcast = Broadcast::start(&share::Audience::Everyone, |_| {}).unwrap();
    let [mut stalled, mut awake] = [(); 2].map(|()| ClassConnection::join(&own_name()).unwrap());
    assert!(stalled.socket().unwrap().write_all(b"keys").is_err());
    let edition = |n: usize| code("a.cu", &format!("{n}{}", " ".repeat(100_000)));
    for n in 0..50 {
        broadcast.publish(vec![edition(n)]);
        assert!(awake.next_part().unwrap() == edition(n));
    }
    let behind = std::iter::repeat_with(|| stalled.next_part().unwrap())
        .take_while(|part| *part != edition(49));
    assert!(behind.count() < 10);
    drop(broadcast);
    assert_eq!(
        awake.next_part().unwrap_err().to_string(),
        "sharing has ended"
    );
}

#[test]
fn a_late_joiner_sees_code_picture_problems_and_output_in_their_own_size_and_theme() {
    let _turn = take_turn();
    let (teacher, pupil) = (Home::new().with("PATH", path_with_nvcc()), Home::new());
    let refused = pupil.output(&["watch", &own_name()]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("is not sharing"));

    let mut instructor = teach(&teacher, LECTURE, "");
    instructor.palette("Run on the CPU").wait_for("out[7] = 49");
    pupil.write(
        ".config/warpdeck/settings.toml",
        "[ui]\ntheme = \"light\"\n",
    );
    let mut viewer = Pty::spawn(&pupil.command(BINARY, &["watch", &own_name()]), 120, 40);
    viewer
        .wait_for("__global__ void square")
        .wait_for("out[7] = 49");
    instructor.keys("<alt+4>");
    viewer.wait_for("square<<<4, 32>>>").wait_for("warp");
    assert_eq!(
        viewer.terminal().cell(5, 119).unwrap().bgcolor(),
        vt100::Color::Idx(231)
    );

    instructor.wait_for("1 watching").keys("<alt+1>oops\n<f7>");
    viewer
        .wait_for("lecture.cu:1")
        .keys("s")
        .wait_for("Saved your copy");
    assert_eq!(pupil.read("lecture.cu"), format!("oops\n{LECTURE}"));
    instructor.palette("Stop sharing");
    viewer.keys("<alt+0>").wait_for("waiting for");
}
