//! A step's edit, and the user's own text under it.

use std::time::Duration;

use warpdeck::app::{Effect, Signal, files};

use super::{go_to, present};
use crate::support::ide::Ide;
use crate::support::pty::Home;

const SOURCE: &str = "int one;\nint bug;\nint three;\n\nint five;\n";
const FIXED: &str = "int one;\nint wait;\nint fix;\nint three;\n\nint five;\n";
const DEMO: &str = "[[step]]\nsource = \"a.cu\"\nlines = 3\nview = \"code\"\n\n\
                    [[step]]\nlines = 4\nedit = { old = \"int bug;\", new = \"int wait;\\nint fix;\" }\n\n\
                    [[step]]\nsource = \"b.h\"\nedit = { old = \"1\", new = \"2\" }\n\n\
                    [[step]]\nsource = \"a.cu\"\n";

fn started() -> (Home, Ide) {
    let home = Home::new();
    home.write("a.cu", SOURCE);
    home.write("b.h", "#define N 1\n");
    home.write("demo.toml", DEMO);
    let ide = present(&home, "demo.toml");
    (home, ide)
}

fn is_modified(ide: &Ide) -> bool {
    let mut buffers = ide.state.workspace.buffers.iter();
    buffers.any(|it| it.document.is_modified())
}

#[test]
fn going_back_takes_an_edit_out_and_a_jump_makes_all_those_before() {
    let (home, mut ide) = started();
    assert_eq!(go_to(&mut ide, 2).shows("▌  4 int three;").text(), FIXED);
    assert_eq!(go_to(&mut ide, 1).shows("▌  3 int three;").text(), SOURCE);
    assert!(!is_modified(&ide));
    assert_eq!(go_to(&mut ide, 4).lacks("●").text(), FIXED);
    let header = home.path().canonicalize().unwrap().join("b.h");
    let unsaved = ide.state.workspace.unsaved().find(|it| it.0 == header);
    assert_eq!(unsaved.unwrap().1.to_string(), "#define N 2\n");
    assert_eq!(ide.palette("Demo: end").text(), SOURCE);
    assert!(!is_modified(&ide));
}

#[test]
fn no_save_and_no_draft_holds_the_edit() {
    let (home, mut ide) = started();
    go_to(&mut ide, 2).runs_only(|it| !matches!(it, Effect::Files(_)));
    ide.send(Signal::SaveAll)
        .keys("<ctrl+s>")
        .shows("shows a demo's edit");
    ide.keys("<ctrl+end>// mine")
        .send(Signal::SaveAll)
        .pass(Duration::from_secs(1));
    let drafts = ide
        .send(Signal::Detached)
        .effects
        .iter()
        .flat_map(|effect| match effect {
            Effect::Files(files::Effect::Save(_)) => panic!("it was saved"),
            Effect::Files(files::Effect::Drafts(changes)) => &changes[..],
            _ => &[],
        });
    let drafts = drafts.filter_map(|it| Some(it.draft.as_ref()?.text.to_string()));
    assert_eq!(Vec::from_iter(drafts), [format!("{SOURCE}// mine")]);
    assert_eq!(home.read("a.cu"), SOURCE);
}

#[test]
fn quitting_asks_only_about_the_users_own_edits_and_saves_only_those() {
    let has_quit = |ide: &Ide| ide.effects.iter().any(|it| matches!(it, Effect::Exit));
    let (_home, mut ide) = started();
    assert!(has_quit(go_to(&mut ide, 4).keys("<ctrl+q>")));

    let (home, mut ide) = started();
    go_to(&mut ide, 4)
        .keys("<ctrl+end>// mine<ctrl+q>")
        .shows("Not saved: a.cu")
        .lacks("b.h");
    ide.keys("y").wait_until(has_quit);
    assert_eq!(home.read("a.cu"), format!("{SOURCE}// mine"));
    assert_eq!(home.read("b.h"), "#define N 1\n");
}

#[test]
fn what_the_presenter_types_stays_through_the_steps() {
    let (_home, mut ide) = started();
    ide.keys("<ctrl+home>// top\n");
    go_to(&mut ide, 2)
        .shows("▌  5 int three;")
        .keys("<ctrl+end>// end");
    assert_eq!(go_to(&mut ide, 1).text(), format!("// top\n{SOURCE}// end"));
    go_to(&mut ide, 2).keys("<up><end> // inside");
    go_to(&mut ide, 1).shows("Undo brings it back");
    assert_eq!(ide.text(), format!("// top\n{SOURCE}// end"));
    assert!(ide.keys("<ctrl+z>").text().contains("// inside"));
}

#[test]
fn a_fix_typed_ahead_of_its_step_is_that_steps() {
    let (_home, mut ide) = started();
    ide.keys("<up><end><backspace><backspace><backspace><backspace>wait;\nint fix;");
    assert_eq!(go_to(&mut ide, 2).lacks("left out").text(), FIXED);
    assert_eq!(go_to(&mut ide, 1).text(), SOURCE);
    assert!(!is_modified(&ide));
}
