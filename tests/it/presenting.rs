//! The projector layout, demos, and the first start's tour.

use std::path::Path;
use std::time::Duration;

use warpdeck::app::{Effect, Pane, output, present, workbench};
use warpdeck::demo::Demo;
use warpdeck::folders::Folders;
use warpdeck::host::Environment;
use warpdeck::theme::{self, ColourDepth};

use crate::support::ide::{Ide, PROJECT};
use crate::support::pty::Home;
use crate::support::toolkit;

const DEMO: &str = "[[step]]\nsource = \"a.cu\"\nlines = \"30-31\"\ncaption = \"First.\"\nview = \"code\"\n\n\
                    [[step]]\nlines = 5\ncaption = \"Second.\"\nview = \"output\"\n";

fn ide(width: u16, height: u16) -> Ide {
    Ide::new(width, height).with_file(
        "a.cu",
        &(1..=60)
            .map(|n| format!("int line_{n};\n"))
            .collect::<String>(),
    )
}

fn start_demo(ide: &mut Ide) {
    let demo = Demo::parse(DEMO, PROJECT.as_ref()).unwrap();
    ide.send(present::Event::DemoRead(Ok(demo)));
}

fn lit(ide: &Ide) -> Vec<String> {
    let screen = ide.screen();
    screen
        .lines()
        .filter_map(|line| {
            Some(
                line.strip_prefix('▌')?
                    .split_whitespace()
                    .nth(2)?
                    .to_owned(),
            )
        })
        .collect()
}

#[track_caller]
fn check_refused(text: &str, expected: &str) {
    let error = format!("{:#}", Demo::parse(text, Path::new("/")).unwrap_err());
    assert!(error.contains(expected), "{error}");
}

#[test]
fn one_key_leaves_the_code_and_one_pane_in_high_contrast() {
    let mut ide = ide(120, 40);
    let shown = |ide: &Ide| {
        ide.state
            .workspace
            .layout
            .slots()
            .iter()
            .map(|slot| slot.pane)
            .collect::<Vec<_>>()
    };
    assert_eq!(shown(ide.keys("<f10>")), [Pane::Grid, Pane::Editor]);
    let theme = |effect: &Effect| matches!(effect, Effect::Workbench(workbench::Effect::LoadTheme(name, _)) if name == "high-contrast");
    assert!(ide.effects.iter().any(theme));
    assert_eq!(
        shown(ide.keys("<alt+3>").resize(80, 24)),
        [Pane::Editor, Pane::Output]
    );
    assert_eq!(
        shown(ide.draws_at_every_size().resize(120, 40).keys("<f10>")).len(),
        3
    );
}

#[test]
fn the_selection_is_in_the_spotlight_and_keys_show_until_they_fade() {
    let mut ide = ide(80, 24);
    ide.keys("<f10><down><shift+down><shift+down>")
        .shows("Shift+Down ×2");
    assert_eq!(lit(&ide), ["line_2;", "line_3;"]);
    ide.keys("<ctrl+s>")
        .shows("Ctrl+S  Save")
        .pass(Duration::from_secs(3))
        .lacks("Ctrl+S");
}

#[test]
fn two_keys_go_through_a_demo_and_its_lines_follow_edits() {
    let mut ide = ide(80, 24);
    start_demo(&mut ide);
    assert_eq!(
        lit(ide.shows("1/2  First.").lacks("Output")),
        ["line_30;", "line_31;"]
    );
    ide.keys("<ctrl+home>\n\n<alt+pagedown>")
        .shows("2/2  Second.")
        .shows("Output");
    assert_eq!(
        lit(ide.draws_at_every_size().keys("<alt+pagedown>")),
        ["line_5;"]
    );
    assert_eq!(lit(ide.keys("<alt+pageup>")), ["line_30;", "line_31;"]);
    assert_eq!(lit(ide.keys("<down><down>")), ["line_32;"]);
    ide.palette("Demo: end").lacks("First.");
}

#[test]
fn a_wrong_demo_names_its_line() {
    check_refused(
        "[[step]]\nsource = \"a.cu\"\nview = \"gird\"\n",
        "line 3: unknown variant `gird`",
    );
    check_refused(
        "[[step]]\nsource = \"a.cu\"\n\n[[step]]\nlines = \"9-7\"\n",
        "the step at line 4: lines = \"9-7\"",
    );
    check_refused("[[step]]\ncaption = \"x\"\n", "needs a source");
    check_refused("version = 2\n", "newer");
    check_refused("version = 2\n[[step]]\nzoom = 2\n", "newer");
    check_refused("", "at least one");
}

#[test]
fn a_changed_copy_of_a_built_in_demo_is_kept_and_the_demo_starts_afresh() {
    let home = Home::new();
    home.write("indexing-demo/squares.cu", "// my own version\n");
    let mut instructor = home.open(&["demo", "indexing"]);
    instructor
        .wait_for("if (i < n)")
        .wait_for("fresh copy, in indexing-demo-2/");
    // Changes that are not saved count too.
    instructor
        .keys("// unsaved\n")
        .wait_for("// unsaved")
        .palette("Start a demo")
        .wait_for("Which thread gets")
        .keys("indexing\n")
        .wait_for("fresh copy, in indexing-demo-3/");
    assert_eq!(home.read("indexing-demo/squares.cu"), "// my own version\n");
}

#[test]
fn a_theme_chosen_while_presenting_is_the_projectors() {
    let home = Home::new();
    let mut ide = Ide::new(80, 24).live(home.path(), Environment::default(), &[]);
    let folders = Folders::under(home.path());
    let [light, dark] =
        ["light", "dark"].map(|name| theme::load(name, ColourDepth::Palette, &folders).unwrap());
    ide.keys("<f10>")
        .palette("Choose a theme")
        .wait_for("The projector's theme")
        .keys("light\n");
    let settings = folders.config.join("settings.toml");
    let is_saved = || {
        std::fs::read_to_string(&settings)
            .is_ok_and(|it| it.contains("projector_theme = \"light\""))
    };
    ide.wait_until(|ide| ide.state.workspace.theme == light && is_saved());
    ide.keys("<f10>")
        .wait_until(|ide| ide.state.workspace.theme == dark);
}

#[test]
fn a_new_demo_clears_the_output_of_the_program_before() {
    let mut ide = ide(80, 24);
    let id = ide.palette("Run on the CPU").state.features.output.run.id;
    ide.send(output::Event::Ended(id, Err("it went wrong".to_owned())))
        .shows("it went wrong");
    start_demo(&mut ide);
    ide.keys("<alt+pagedown>")
        .shows("Output")
        .lacks("went wrong")
        .lacks("did not run");
}

#[test]
fn a_demos_pictures_are_those_of_its_captions_and_carry_no_notes() {
    let home = Home::new().with("PATH", toolkit::path_with_nvcc());
    let mut instructor = home.open(&["demo", "indexing"]);
    instructor
        .wait_for("if (i < n)")
        .keys(&"<alt+pagedown>".repeat(3));
    instructor
        .wait_for("Whole kernel")
        .wait_for("colour: block")
        .wait_for("wrote out[0]");
    let screen = instructor.terminal().contents();
    assert!(!screen.contains("lanes active"), "{screen}");
}

#[test]
fn only_the_first_start_shows_the_tour() {
    let home = Home::new();
    let start = || Ide::new(80, 24).live(home.path(), Environment::default(), &[]);
    start()
        .wait_for("F5     runs your program")
        .shows("Ctrl+\\ opens the menu");
    // The worker answers in order, so this comes after the tour would have.
    start()
        .palette("Choose a theme")
        .wait_for("high-contrast")
        .keys("<esc>")
        .lacks("runs your program");
}
