//! What steps put on the screen.

use regex::Regex;

use super::{go_to, present, settle};
use crate::support::ide::Ide;
use crate::support::pty::Home;

/// Without how long a run took.
fn panes(ide: &Ide) -> String {
    let time = Regex::new(r"─* ?[✓✗]? ?exit code \d+ after [\d.]+ s").unwrap();
    time.replace_all(&ide.panes(), "").into_owned()
}

#[track_caller]
fn check(name: &str, expected: &[&[&str]]) {
    let home = Home::new();
    let mut ide = present(&home, name);
    let mut screens = Vec::new();
    for texts in expected {
        for text in *texts {
            ide.shows(text);
        }
        assert_eq!(ide.state.workspace.notices, []);
        screens.push(panes(&ide));
        // The presenter moves about, which no later step may show.
        ide.keys("<right><down>");
        settle(ide.keys("<alt+pagedown>"));
    }
    ide.shows(&format!(" {0}/{0} ", expected.len()));
    let count = expected.len();
    for step in (1..=count)
        .rev()
        .step_by(2)
        .chain((1..count).rev().step_by(2).rev())
    {
        assert_eq!(
            panes(go_to(&mut ide, step)),
            screens[step - 1],
            "step {step}"
        );
    }
}

#[test]
fn the_race_is_shown_found_and_mended() {
    check(
        "race",
        &[
            &["▌  7   counts[choice] ="],
            &["64 votes were cast, and 8 were"],
            &["▣▲▲▲"],
            &["thread 4 of block 0", "counts[choice] + 1   1 in all"],
            &["a race", "atomicAdd, or"],
            &["▌  7   atomicAdd"],
            &["and 64 were counted", "no race"],
        ],
    );
}

#[test]
fn the_missing_wait_is_shown_found_and_mended() {
    check(
        "waiting",
        &[
            &["▌ 15   printf"],
            &["The answer is 0"],
            &["host waits at 18"],
            &["the host read *host before"],
            &["▌ 15   cudaStreamSynchronize", "host waits at 15"],
            &["The answer is 42"],
        ],
    );
}

#[test]
fn the_image_is_laid_out_and_drawn() {
    check(
        "image",
        &[
            &["▌  4   int col"],
            &["7 rows of 10"],
            &["col = 1 × 4 + 2 = 6", "row = 1 × 4 + 1 = 5"],
            &["▣56"],
            &["idle: col < width"],
            &["uint8 7×10"],
            &["image[col * height + row]"],
            &["uint8 7×10"],
        ],
    );
}

#[test]
fn a_comparison_with_the_code_before_an_edit_needs_no_earlier_step() {
    let home = Home::new();
    let mut ide = present(&home, "coalescing");
    let screen = panes(
        go_to(&mut ide, 8)
            .shows("Before: ")
            .shows("32-way")
            .shows("No bank conflict"),
    );
    go_to(&mut ide, 6).shows("32-way").lacks("Edit:");
    assert_eq!(panes(go_to(&mut ide, 8)), screen);
}

#[test]
fn a_step_names_what_the_program_lacks() {
    let home = Home::new();
    home.write(
        "a.cu",
        include_str!("../../../samples/demos/indexing/squares.cu"),
    );
    let steps = [
        ("data", "buffer = \"in\"", "no buffer called in"),
        ("data", "element = 100", "no out[100]"),
        ("threads", "block = 4", "the last is 3"),
        ("values", "launch = 2", "no launch 2"),
        ("grid", "launch = \"cube\"", "no launch of cube"),
    ];
    let text = steps
        .map(|(view, key, _)| format!("[[step]]\nsource = \"a.cu\"\nview = \"{view}\"\n{key}\n"));
    home.write("demo.toml", text.concat());
    let mut ide = present(&home, "demo.toml");
    for (_, _, expected) in steps {
        let notices = &ide.state.workspace.notices;
        assert!(
            notices.iter().any(|it| it.text.contains(expected)),
            "{notices:?}"
        );
        settle(ide.draws_at_every_size().keys("<alt+pagedown>"));
    }
}
