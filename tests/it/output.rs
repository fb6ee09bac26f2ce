//! The Output pane: reading a program's output, and running real programs in it.

use std::time::Duration;

use nix::unistd::Pid;
use ratatui::style::Color;
use warpdeck::app::output::{self};
use warpdeck::app::{Effect, Signal};
use warpdeck::host::Exit;
use warpdeck::host::transcript::{Recorder, Transcript};
use warpdeck::run::Ended;

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

/// Whole or a byte at a time, `bytes` must read as these lines.
#[track_caller]
fn check(bytes: &[u8], expected: &[&str]) {
    let mut bytewise = Recorder::new(100);
    bytes.chunks(1).for_each(|byte| bytewise.feed(byte));
    for transcript in [Transcript::of(bytes, 100), bytewise.transcript()] {
        assert_eq!(
            transcript.lines().map(|line| line.text).collect::<Vec<_>>(),
            expected
        );
    }
}

/// An IDE whose program has printed `text` and exited.
fn after_run(text: &str, exit: Exit) -> Ide {
    let mut ide = Ide::new(80, 24).with_file("a.cu", "");
    let id = ide.palette("Run on the CPU").state.features.output.run.id;
    ide.send(output::Event::Printed(
        id,
        Transcript::of(text.as_bytes(), 1000),
    ));
    ide.send(output::Event::Ended(
        id,
        Ok(Box::new(Ended {
            exit,
            ending: Default::default(),
            elapsed: Duration::from_millis(250),
            observed: Default::default(),
        })),
    ));
    ide.keys("<alt+3>");
    ide
}

fn copied(ide: &Ide) -> &str {
    let copy = ide.effects.iter().rev().find_map(|effect| match effect {
        Effect::Copy(text) => Some(text),
        _ => None,
    });
    copy.unwrap()
}

#[test]
fn progress_bars_rewrite_their_lines() {
    check(b"10%\r100%\r\ndone\r\n", &["100%", "done"]);
    check(b"a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n", &["a 2", "b 1"]);
    check("é\tb\x08c".as_bytes(), &["é       c"]);
}

#[test]
fn a_printed_place_is_looked_for_by_enter_and_at_a_click() {
    let mut ide = after_run("漢 at k.cu:3\nlast\n", Exit::SUCCESS);
    let asked = |ide: &Ide| match ide.effects.last() {
        Some(Effect::Output(output::Effect::FindLinks(lines, byte, _))) => (lines.clone(), *byte),
        other => panic!("{other:?}"),
    };
    assert_eq!(asked(ide.keys("\n")).0[1..3], ["last", "漢 at k.cu:3"]);
    assert_eq!(
        asked(ide.click_on("k.cu:3")),
        (vec!["漢 at k.cu:3".to_owned()], Some(7))
    );
}

#[test]
fn other_sequences_are_dropped() {
    check(
        b"a\x1b]52;c;aGk=\x07b\x1b]0;title\x1b\\c\x1b[?1049h\x1b[6n\x1bPq#\x1b\\\x07d\xff",
        &["abcd\u{fffd}"],
    );
}

#[test]
fn a_sequence_that_never_ends_does_not_swallow_the_output() {
    let mut recorder = Recorder::new(100);
    recorder.feed(b"\x1b]");
    (0..1000).for_each(|_| recorder.feed(b"still here\n"));
    assert_eq!(
        recorder.transcript().lines().next_back().unwrap().text,
        "still here"
    );
}

#[test]
fn the_scrollback_is_bounded_and_keeps_the_newest_lines() {
    let text: String = (0..5000).map(|n| format!("{n}\n")).collect();
    let transcript = Transcript::of(text.as_bytes(), 1000);
    assert!((1000..1600).contains(&transcript.numbers().len()));
    assert!(
        transcript
            .numbers()
            .all(|number| transcript.line(number).unwrap().text == number.to_string())
    );
    assert_eq!(transcript.numbers().end, 5000);
}

#[test]
fn colours_are_kept_and_the_end_is_reported() {
    let mut ide = after_run(
        "\x1b[31mred\x1b[38;5;99m and\x1b[m plain\n",
        Exit::Signal(11),
    );
    ide.shows("red and plain")
        .shows("✗ SIGSEGV (a bad pointer in host code) after 0.25 s")
        .shows("Emulated on the CPU");
    let row = ide
        .screen()
        .lines()
        .position(|line| line.contains("red and"))
        .unwrap() as u16;
    assert_eq!(
        [1, 5, 9].map(|x| ide.frame().cells[(x, row)].fg),
        [Color::Indexed(1), Color::Indexed(99), Color::Reset]
    );
    ide.draws_at_every_size();
}

#[test]
fn a_known_error_in_the_output_is_explained() {
    after_run(
        "error: no kernel image is available for execution on the device\n",
        Exit::Code(1),
    )
    .shows("› ");
}

#[test]
fn old_output_is_scrolled_searched_and_copied() {
    let text: String = (0..300)
        .map(|n| format!("value {n} {}\n", "wide ".repeat(n % 30)))
        .collect();
    let mut ide = after_run(&text, Exit::SUCCESS);
    ide.shows("value 299")
        .keys("<home>")
        .shows("value 0")
        .shows("scrolled back")
        .keys("<end>")
        .shows("value 299");
    ide.keys("<pageup><pageup><pagedown><pagedown>")
        .lacks("scrolled back");
    ide.keys("<ctrl+f>VALUE 3\n")
        .shows("value 39")
        .keys(&"<f3>".repeat(9))
        .keys("<shift+down><ctrl+c>");
    assert_eq!(copied(&ide), "value 30 \nvalue 31 wide \n");
    assert_eq!(copied(ide.keys("<ctrl+c>")), text);
}

#[test]
fn with_no_usable_gpu_the_pane_says_so_before_the_build() {
    let mut ide = Ide::new(80, 24).with_file("a.cu", "");
    ide.keys("<f5>").state.workspace.gpus = Some(Err(warpdeck::gpu::Unavailable::NoDriver));
    ide.send(Signal::GpusRead)
        .shows("No GPU is usable: this machine has no NVIDIA driver")
        .shows("timings are not a GPU's");
}

const TALKER: &str = r#"
#include <csignal>
#include <cstdio>
#include <unistd.h>
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("[%s]", argv[i]);
  printf(" tty=%d number? ", isatty(1));
  fflush(stdout);
  int n = 0;
  if (scanf("%d", &n) != 1 || n) return n;
  signal(SIGTERM, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  if (fork() == 0) { FILE* f = fopen("child", "w"); fprintf(f, "%d", getpid()); fclose(f); }
  for (;;) printf("flood \033]0;title\007\n");
}
"#;

#[test]
fn a_real_program_takes_arguments_and_input_floods_and_is_stopped_whole() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write("my talk.cu", TALKER);
    let mut terminal = home.open(&["my talk.cu"]);
    terminal
        .wait_for("#include")
        .keys("<alt+a>'a b' $(id)\n")
        .palette("Run on the CPU");
    terminal
        .wait_for("[a b][$(id)] tty=1 number?")
        .keys("<alt+3>7\n")
        .wait_for("✗ exit code 7");

    terminal
        .palette("Run on the CPU")
        .wait_for("running")
        .keys("0\n")
        .wait_for("flood");
    terminal
        .keys("<esc>// typed meanwhile")
        .wait_for("// typed meanwhile");
    terminal
        .wait_until(|_| std::fs::read(home.path().join("child")).is_ok_and(|id| !id.is_empty()));
    terminal.keys("<ctrl+k>").wait_for("stopped after");
    let child = Pid::from_raw(home.read("child").parse().unwrap());
    terminal.wait_until(|_| !crate::support::is_alive(child));
    assert!(!terminal.bytes().windows(3).any(|bytes| bytes == b"\x1b]0"));
}
