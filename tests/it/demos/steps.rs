//! What steps put on the screen.

use warpdeck::app::viewport::{Frame, Viewport};
use warpdeck::settings::Settings;
use warpdeck::text::Document;

use super::{classroom, jump, panes, project, steady};

/// Each step has its texts, and looks the same after a jump as it did in turn.
#[track_caller]
fn check(name: &str, expected: &[&[&str]]) {
    let home = classroom();
    let mut presenter = project(&home, name);
    let (mut screens, count) = (Vec::new(), expected.len());
    for (step, texts) in (1..).zip(expected) {
        screens.push(steady(
            presenter.wait_for(&format!("\n {step}/{count} ")),
            texts,
        ));
        // The presenter moves about, which no later step may show.
        presenter.keys("<right><down><alt+pagedown>");
    }
    let (back, forth) = (
        (1..=count).rev().step_by(2),
        (1..count).rev().step_by(2).rev(),
    );
    for step in back.chain(forth) {
        jump(&mut presenter, step).wait_until(|it| panes(it) == screens[step - 1]);
    }
}

#[test]
fn the_race_is_shown_found_and_mended() {
    check(
        "race",
        &[
            &["▌  7   counts[choice] ="],
            &["64 votes were cast", "exit code 1"],
            &["▣▲▲▲"],
            &["thread 4 of block 0", "counts[choice] + 1   1 in all"],
            &["a race"],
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
            &["uint8 7×10", "image[56] went from unwritten to 255"],
            &["image[col * height + row]"],
            &["uint8 7×10", "image[47] went from unwritten to 255"],
        ],
    );
}

#[test]
fn a_comparison_with_the_code_before_an_edit_needs_no_earlier_step() {
    let home = classroom();
    let mut presenter = project(&home, "coalescing");
    let screen = steady(
        jump(&mut presenter, 8),
        &["Before: ", "32-way", "No bank conflict"],
    );
    assert!(!steady(jump(&mut presenter, 6), &["32-way"]).contains("Edit:"));
    jump(&mut presenter, 8).wait_until(|it| panes(it) == screen);
}

#[test]
fn a_spotlight_that_arrives_with_its_code_has_the_lines_above_it() {
    let (mut document, mut viewport) = (Document::default(), Viewport::default());
    let frame = |it: &Document| Frame::new((80, 22).into(), it, &Settings::default().editor);
    viewport.fit(&document, frame(&document));
    document.replace_text(&"line\n".repeat(60));
    viewport.centre(&(3..=4), &document, frame(&document));
    assert_eq!(viewport.top(), 0);
}

#[test]
fn a_step_names_what_the_program_lacks() {
    let home = classroom();
    home.write(
        "a.cu",
        include_str!("../../../samples/demos/indexing/squares.cu"),
    );
    let steps = [
        ("data", "buffer = \"in\"", "no buffer called in"),
        ("data", "element = 100", "no out[100]"),
        ("threads", "block = 4", "no such block"),
        ("values", "launch = 2", "no launch 2"),
        ("grid", "launch = \"cube\"", "no launch of cube"),
    ];
    let text = steps
        .map(|(view, key, _)| format!("[[step]]\nsource = \"a.cu\"\nview = \"{view}\"\n{key}\n"));
    home.write("demo.toml", text.concat());
    let mut presenter = project(&home, "demo.toml");
    for (_, _, expected) in steps {
        presenter.wait_for(expected).keys("<alt+pagedown>");
    }
}
