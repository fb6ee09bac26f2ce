//! Random keys, clicks, pastes and resizes through the whole app, with every pane holding something.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEventKind};
use fastrand::Rng;
use warpdeck::app::commands::table;
use warpdeck::app::scene::Part;
use warpdeck::app::{Effect, Input, Intent, Key, Pane, Signal, editor, files, follow, share};
use warpdeck::host::Environment;
use warpdeck::samples;
use warpdeck::session::screen::Screen;
use warpdeck::session::terminal::Terminal;
use warpdeck::text::{Annotation, AnnotationKind, KeyStyle, Layer};
use warpdeck::ui::{echo, scene};

use crate::support::fuzz;
use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

const TYPED: &str = "abcdefghijklmnopqrstuvwxyz0123456789 (){}[]<>+-*,;=?\"漢é";
const PASTES: [&str; 5] = [
    "",
    "two\r\nlines\n",
    "\x1b[2J\u{202e}\0",
    "e\u{301}\u{200d}👩‍🔬\t",
    "k<<<dim3(0, 70000), 99999999999>>>();",
];
/// A run starts afresh after so many steps, before the random edits have erased every kernel.
const STEPS_A_RUN: u64 = 4000;

/// Random keys must not start programs, open sockets or write files.
fn is_harmless(effect: &Effect) -> bool {
    matches!(
        effect,
        Effect::Editor(editor::Effect::LoadGrammar(_) | editor::Effect::ListKernels(_))
            | Effect::Grid(_)
            | Effect::Assembly(_)
            | Effect::Files(files::Effect::ListStartFiles(_))
    )
}

fn filled(home: &Home, sample: &str) -> Ide {
    let name = format!("{sample}.cu");
    home.write(&name, samples::find(sample).unwrap().source);
    let mut ide = Ide::new(120, 40).live(
        home.path(),
        Environment::current().with("PATH", path_with_nvcc()),
        &[&name],
    );
    ide.state.workspace.settings.build.auto_check = false;
    ide.wait_for("#include")
        .keys("<alt+m>")
        .wait_for("PTX sm_")
        .keys("<f9>");
    ide.wait_until(|ide| {
        !ide.state.features.is_busy() && ide.state.workspace.layout.area(Pane::Trace).is_some()
    });
    ide.runs_only(is_harmless);
    ide
}

fn step(ide: &mut Ide, rng: &mut Rng, bound: &[Key]) {
    use MouseEventKind::{Down, Drag, ScrollDown, ScrollUp, Up};
    let plain = |code| Input::Key(Key::new(code, KeyModifiers::NONE));
    let size = ide.state.workspace.layout.size();
    match rng.u8(..100) {
        ..35 => ide.input(Input::Key(*rng.choice(bound).unwrap())),
        35..60 => ide.input(plain(KeyCode::Char(
            rng.choice(TYPED.chars().collect::<Vec<_>>()).unwrap(),
        ))),
        60..78 => ide.input(plain(
            rng.choice([
                KeyCode::Enter,
                KeyCode::Esc,
                KeyCode::Up,
                KeyCode::Down,
                KeyCode::Left,
                KeyCode::Right,
            ])
            .unwrap(),
        )),
        78..82 => ide.keys("<f6>"),
        82..90 => {
            let kind = rng.choice([
                Down(MouseButton::Left),
                Drag(MouseButton::Left),
                Up(MouseButton::Left),
                ScrollUp,
                ScrollDown,
            ]);
            ide.mouse(
                kind.unwrap(),
                rng.u16(..=size.width),
                rng.u16(..=size.height),
            )
        }
        90..93 => ide.input(Input::Paste(rng.choice(PASTES).unwrap().to_owned())),
        93..96 => ide.resize(rng.u16(1..=130), rng.u16(1..=30)),
        _ => ide
            .pass(Duration::from_millis(rng.u64(..1500)))
            .take_answers(),
    };
}

#[test]
fn no_input_makes_it_panic() {
    let (home, mut rng) = (Home::new(), fuzz::generator());
    // With no buffer left there would be little to test.
    let keys = table()
        .iter()
        .filter(|(_, spec)| spec.name != "close_file")
        .flat_map(|(_, spec)| spec.keys);
    let bound: Vec<Key> = keys.map(|key| key.parse().unwrap()).collect();
    let terminal = Terminal::of(&Environment::default().with("TERM", "xterm-256color"));
    for run in 0..fuzz::rounds(1) {
        let mut ide = filled(
            &home,
            ["reduction", "transpose", "vector_add", "indexing_3d"][run as usize % 4],
        );
        let (mut screen, mut last) = (Screen::default(), None);
        for count in 0..STEPS_A_RUN {
            step(&mut ide, &mut rng, &bound);
            if count % 4 == 0 {
                let frame = ide.frame();
                screen.update(&frame, terminal);
                assert_eq!(
                    frame.cells.area.as_size(),
                    ide.state.workspace.layout.size()
                );
                assert!(
                    frame
                        .cells
                        .content
                        .iter()
                        .all(|cell| !cell.symbol().contains(char::is_control))
                );
                // The echo must bear any change of state since the frame that it is drawn over.
                if let Some(last) = last
                    .replace(frame)
                    .filter(|it| it.cells.area.as_size() == ide.state.workspace.layout.size())
                {
                    echo::draw(&ide.state, last);
                }
                ide.effects.clear();
            }
        }
    }
}

/// Whole commands, since random letters seldom make one.
const VIM_KEYS: [&str; 24] = [
    "<esc>",
    "dd",
    "ciw",
    "yyp",
    "o",
    "A",
    "u",
    ".",
    "J",
    "Vj",
    "<ctrl+v>jjI",
    "gg",
    "G",
    "gj",
    "zt",
    "%",
    "<ctrl+d>",
    "<ctrl+o>",
    "/in\n",
    ":vs\n",
    ":sp\n",
    "<ctrl+w>w",
    "<ctrl+w>c",
    ":%s/a/bb/\n",
];

fn editor_step(ide: &mut Ide, rng: &mut Rng, bound: &[Key]) {
    let is_vim = ide.state.workspace.settings.editor.keymap == KeyStyle::Vim;
    match rng.u8(..100) {
        ..40 => drop(ide.send(rng.choice(editor::COMMANDS).unwrap().0)),
        40..65 if is_vim => drop(ide.keys(rng.choice(VIM_KEYS).unwrap())),
        65 => drop(ide.keys(rng.choice(["<alt+.>", "<f10>"]).unwrap())),
        66..69 => {
            let kinds = [
                AnnotationKind::Note,
                AnnotationKind::Error,
                AnnotationKind::Value,
            ];
            let note = |line| Annotation {
                message: "32 sectors a request ".repeat(rng.usize(..9)),
                ..Annotation::mark(line, rng.choice(kinds).unwrap())
            };
            let notes = (0..60).step_by(3).map(note).collect();
            let document = &mut ide.state.workspace.buffers.active_mut().unwrap().document;
            document.annotate(Layer("stress"), document.revision(), notes);
        }
        _ => step(ide, rng, bound),
    }
}

/// No effect is run here, so a random `:!` starts nothing.
#[test]
fn splits_wrapping_cursors_and_vim_keys_bear_any_input_in_front_of_a_class() {
    let mut rng = fuzz::generator();
    let keys = editor::COMMANDS.iter().flat_map(|(_, spec)| spec.keys);
    let bound: Vec<Key> = keys.map(|key| key.parse().unwrap()).collect();
    let source = |name| samples::find(name).unwrap().source;
    let (mut most_splits, mut most_cursors, mut hidden) = (0, 0, 0);
    for run in 0..fuzz::rounds(4) {
        let mut ide = Ide::new(120, 40).with_file("answers.cu", source("reduction"));
        ide.send(editor::Command::SplitRight);
        let mut ide = ide.with_file("lecture.cu", source("transpose"));
        ide.send(share::Event::Started("teacher".to_owned()));
        if run % 2 == 1 {
            ide.send(editor::Command::ToggleVim);
        }
        let mut student = Ide::new(80, 24);
        student.send(Signal::Intended(Intent::Watch("teacher".to_owned())));
        let attempt = student.effects.iter().find_map(|effect| match effect {
            Effect::Follow(follow::Effect::Connect(attempt, _)) => Some(*attempt),
            _ => None,
        });
        for count in 0..STEPS_A_RUN / 8 {
            if ide.state.workspace.buffers.active().is_none() {
                break;
            }
            editor_step(&mut ide, &mut rng, &bound);
            ide.frame();
            let (buffers, share) = (&ide.state.workspace.buffers, &ide.state.features.share);
            let Some(active) = buffers.active() else {
                break;
            };
            assert_eq!(
                buffers.in_split(buffers.focused_split()).unwrap().id,
                active.id
            );
            assert!(
                buffers
                    .splits()
                    .ids()
                    .iter()
                    .all(|it| buffers.in_split(*it).is_some())
            );
            most_splits = most_splits.max(buffers.splits().ids().len());
            most_cursors =
                most_cursors.max(active.view.cursors.selections(&active.document).all().len());
            if count % 5 == 0 {
                let parts = scene::compose(&ide.state);
                if !share.covers_buffer(active.id) {
                    hidden += 1;
                    assert!(
                        !parts
                            .iter()
                            .any(|it| matches!(it, Part::Code { .. } | Part::Stage(_)))
                    );
                }
                let is_shown = buffers
                    .iter()
                    .any(|it| it.name() == "answers.cu" && share.covers_buffer(it.id));
                student.send(follow::Event::Received(attempt.unwrap(), parts));
                assert!(is_shown || !student.screen().contains("answers.cu"));
            }
            ide.state.workspace.dialogs.clear();
            ide.effects.clear();
        }
    }
    assert!(most_splits > 2 && most_cursors > 2 && hidden > 0);
}
