//! Our own parsers, fed damaged copies of real input.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use warpdeck::app::scene::Part;
use warpdeck::app::{self, Event, Input, Intent, Signal, follow};
use warpdeck::compile::{Arch, BuildRequest, Target, assembly};
use warpdeck::demo::Demo;
use warpdeck::emulator::memory::Memory;
use warpdeck::emulator::{exec, ptx};
use warpdeck::folders::Folders;
use warpdeck::geometry::source::Outline;
use warpdeck::host::transcript::Transcript;
use warpdeck::host::{Cancel, Environment};
use warpdeck::samples;
use warpdeck::session::protocol::{
    self, Description, DetachReason, Hello, Opening, ToClient, ToSession,
};
use warpdeck::settings::{self, Trust};
use warpdeck::ui::scene;

use crate::support::fuzz::{self, check};
use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::builder;

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn encoded(messages: &[impl serde::Serialize]) -> Vec<Vec<u8>> {
    messages
        .iter()
        .map(|it| protocol::encode(it).unwrap())
        .collect()
}

#[test]
fn diagnostics() {
    let home = Home::new();
    let wrong = "#include <vector>\ntemplate <class T> __global__ void k(T* p) {\n\tp->x = 漢 + 1\n}\nvoid h();\n__global__ void g() { h(); int u; }\nint main() { k<<<1, 1>>>((int*)0); }\n";
    let sources = [
        wrong,
        "__global__ void k() { asm(\"wrong;\"); }\n",
        "void f();\nint main() { f(); }\n",
        "#include \"absent.h\"\n",
    ];
    let mut builder = builder(home.path());
    let request =
        |source: &str| BuildRequest::new(home.write("a.cu", source), Target::Gpu(Arch::Sm(80)));
    let logs = sources.map(|source| {
        builder
            .build(&request(source), &Cancel::default())
            .unwrap()
            .log
    });

    // A compiler that says whatever is in a file. Each round is a hundred damaged logs in one.
    let parrot = home.write(
        "bin/nvcc",
        format!("#!/bin/sh\ncat '{}/said'\nexit 1\n", home.path().display()),
    );
    std::fs::set_permissions(&parrot, PermissionsExt::from_mode(0o755)).unwrap();
    builder.settings.nvcc = Some(parrot);
    let mut rng = fuzz::generator();
    check(&logs, 5, |log| {
        home.write(
            "said",
            (0..100)
                .flat_map(|_| fuzz::damage(&mut rng, log))
                .collect::<Vec<u8>>(),
        );
        builder
            .build(&request(wrong), &Cancel::default())
            .unwrap()
            .diagnostics
            .len()
            > 1
    });
}

#[test]
fn ptx() {
    let home = Home::new();
    let source = home.write("a.cu", samples::find("histogram").unwrap().source);
    let build = builder(home.path()).build(
        &BuildRequest::new(&source, Target::Assembly(80.into())),
        &Cancel::default(),
    );
    let real = std::fs::read(build.unwrap().artifact.unwrap().with_extension("ptx")).unwrap();
    check(&[real], 400, |bytes| {
        let listed = !assembly::ptx_rows(&text(bytes), std::slice::from_ref(&source)).is_empty();
        ptx::parse(&text(bytes)).is_ok_and(|module| {
            exec::Program::link(&[Arc::new(module)], &Memory::new(1 << 20)).is_ok()
        }) && listed
    });
}

#[test]
fn index_expressions_and_launches() {
    let home = Home::new();
    let typed = [
        "blockIdx.x * blockDim.x + threadIdx.x",
        "(threadIdx.y % 3 << 2) / (blockIdx.x + 1) > 4 ? n - 1 : (size_t)threadIdx.x",
    ];
    check(&typed, 40, |bytes| {
        let index = format!("--index={}", text(bytes).replace('\0', ""));
        let code = home
            .output(&["grid", "--grid", "3", "--block", "8,4", "--n", "90", &index])
            .status
            .code();
        assert!(matches!(code, Some(0..=2)));
        code == Some(0)
    });
    check(
        &["vector_add", "transpose"].map(|name| samples::find(name).unwrap().source),
        40,
        |bytes| !Outline::read(&text(bytes)).launches().is_empty(),
    );
}

#[test]
fn the_attach_protocol() {
    use crossterm::event::{
        Event as Terminal, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
    };
    let mouse = MouseEvent {
        kind: MouseEventKind::Down(MouseButton::Left),
        column: 3,
        row: 3,
        modifiers: KeyModifiers::NONE,
    };
    let inputs = [
        Terminal::Key(KeyCode::F(6).into()),
        Terminal::Paste("a\r\nb".into()),
        Terminal::Mouse(mouse),
    ];
    let opening = Opening {
        folder: "/project".into(),
        files: vec!["/project/a.cu".into()],
    };
    let hello = Hello {
        size: (40, 10),
        environment: Environment::default().with("TERM", "xterm-256color"),
        opening: opening.clone(),
        intent: Some(Intent::NoEditor),
    };
    let mut messages = Vec::from(inputs.map(ToSession::Input));
    messages.push(ToSession::Attach(hello));
    let mut ide = Ide::new(40, 10).with_file("a.cu", "int x;\n");
    check(&encoded(&messages), 3000, |bytes| {
        match protocol::receive(bytes) {
            Ok(ToSession::Input(event)) => {
                Input::from_terminal(event).map(|input| ide.send(Event::Input(input)));
            }
            Ok(ToSession::Attach(hello)) => {
                ide.send(Signal::Attached(
                    hello.opening.files.into_iter().map(Into::into).collect(),
                ));
                hello
                    .intent
                    .map(|intent| ide.send(Signal::Intended(intent)));
            }
            _ => return false,
        }
        ide.effects.clear();
        true
    });
    let description = Description {
        open: opening,
        attached: true,
        unsaved: 1,
        busy: false,
    };
    let answers = [
        ToClient::Frame("\x1b[H漢".into()),
        ToClient::Description(description),
        ToClient::Bye(DetachReason::Crashed("why".into())),
    ];
    check(&encoded(&answers), 3000, |bytes| {
        protocol::receive::<ToClient>(bytes).is_ok()
    });
}

#[test]
fn the_watch_protocol() {
    let mut instructor = Ide::new(120, 40).with_file("a.cu", "int x;\n// 漢字\n");
    instructor.send(app::share::Event::Started("teacher".into()));
    let parts = scene::compose(
        &instructor
            .palette("Run on the CPU")
            .keys("<f10><shift+down><f10>")
            .state,
    );
    let mut viewer = Ide::new(100, 12);
    viewer.send(Signal::Intended(Intent::Watch("teacher".into())));
    let connection = viewer.effects.iter().find_map(|effect| match effect {
        app::Effect::Follow(follow::Effect::Connect(attempt, _)) => Some(*attempt),
        _ => None,
    });
    check(&encoded(&parts), 1000, |bytes| {
        let part = protocol::receive::<Part>(bytes);
        part.map(|part| {
            viewer
                .send(follow::Event::Received(connection.unwrap(), vec![part]))
                .frame()
        })
        .is_ok()
    });
}

#[test]
fn demos_settings_and_a_programs_output() {
    check(
        &[include_str!("../../samples/demos/reduction/demo.toml")],
        500,
        |bytes| Demo::parse(&text(bytes), Path::new("/")).is_ok(),
    );
    let home = Home::new();
    check(
        &[
            "[ui]\ntheme = \"light\"\n[editor]\ntab_width = 8\n[run]\ntime_limit = \"2m\"\n[keys]\nrun = [\"f5\"]\n",
        ],
        300,
        |bytes| {
            home.write("site/.config/warpdeck/settings.toml", bytes);
            settings::load(
                &Folders::under(&home.path().join("site")),
                home.path(),
                Trust::Implied,
            )
            .problems
            .is_empty()
        },
    );
    check(
        &["a\x1b[38;2;1;2;3mb\r\x1b[2K\x1b[3Ac\td\n\x1b[9G\x1b[48:5:7m漢\x08\x1b[1K\x1b[J"],
        2000,
        |bytes| {
            let transcript = Transcript::of(bytes, 10);
            assert!(
                transcript
                    .lines()
                    .all(|line| !line.text.contains(char::is_control))
            );
            !transcript.numbers().is_empty()
        },
    );
}

#[test]
fn lesson_packs() {
    let home = Home::new();
    let manifest = "version = 1\nname = \"mine\"\ntitle = \"Mine\"\nexercises = [\"one\"]\n";
    let files = [
        ("pack.toml", manifest),
        (
            "one/exercise.toml",
            include_str!("../../samples/course/transpose/exercise.toml"),
        ),
    ];
    home.write("one/starter.cu", "");
    home.write("one/check.cu", "");
    for (name, valid) in files {
        files
            .iter()
            .for_each(|(name, text)| drop(home.write(name, text)));
        check(&[valid], 200, |bytes| {
            home.write(name, bytes);
            warpdeck::lessons::Pack::open(Some(home.path())).is_ok()
        });
    }
}
