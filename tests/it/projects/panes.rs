//! The file tree and the search, with their real workers.

use std::time::Duration;

use warpdeck::host::Environment;
use warpdeck::text::Position;

use crate::support::ide::Ide;
use crate::support::pty::Home;

const PAUSE: Duration = Duration::from_millis(250);

fn open(home: &Home, file: &str) -> Ide {
    let mut ide = Ide::new(80, 24).live(home.path(), Environment::default(), &[file]);
    ide.wait_until(|ide| ide.state.workspace.buffers.active().is_some());
    ide
}

/// Searches, and asserts the place of each match.
#[track_caller]
fn check(ide: &mut Ide, keys: &str, count: &str, expected: &[&str]) {
    ide.keys(keys).pass(PAUSE).wait_for(count);
    let hits = &ide.state.features.search.results.hits;
    let places = hits.iter().take(expected.len() + 1).map(|hit| {
        let Position { line, column } = hit.position;
        format!(
            "{}:{line}:{column}",
            ide.state.workspace.shorten(&hit.path).display()
        )
    });
    assert_eq!(places.collect::<Vec<_>>(), expected);
}

#[test]
fn the_tree_opens_at_the_file_on_screen_and_opens_others() {
    let home = Home::new();
    for name in [
        "src/a.cu",
        "src/b.cu",
        "data/input.txt",
        "Makefile",
        ".hidden",
    ] {
        home.write(name, format!("text of {name}"));
    }
    let mut ide = open(&home, "src/a.cu");
    ide.keys("<alt+9>")
        .wait_for("b.cu")
        .shows("▸ data")
        .lacks("hidden")
        .lacks("input.txt");
    ide.keys("<down><enter>").wait_for("text of src/b.cu");
    ide.click_on("data")
        .wait_for("input.txt")
        .draws_at_every_size();
    ide.keys("<down><left><left>").lacks("input.txt");

    home.write("new.cu", "");
    ide.keys("r")
        .wait_for("new.cu")
        .keys("<alt+9>")
        .lacks("Makefile");
}

#[test]
fn the_search_reads_unsaved_text_and_files_as_they_are_really_saved() {
    let home = Home::new();
    home.write("a.cu", "int saved_tile;\n");
    home.write("sub/b c.cuh", "\u{feff}// é\r\n\t/* é */ int Tile;\r\n");
    home.write("program", "\0tile");
    let mut ide = open(&home, "a.cu");
    ide.keys("<ctrl+a>// tiles");
    check(
        &mut ide,
        "<ctrl+\\>/tile",
        "2 found",
        &["a.cu:0:3", "sub/b c.cuh:1:13"],
    );
    ide.draws_at_every_size();
    check(&mut ide, "<alt+w>", "1 found", &["sub/b c.cuh:1:13"]);
    ide.keys("<enter>").wait_for("2:14");
    check(&mut ide, "<ctrl+\\>/<alt+x>(", "unclosed group", &[]);
}

#[test]
fn the_search_stops_at_its_limits_and_says_so() {
    let home = Home::new();
    home.write("a.cu", "");
    home.write("huge.txt", vec![b'x'; 5 << 20]);
    home.write("many.txt", "x\n".repeat(1500));
    let mut ide = open(&home, "a.cu");
    ide.keys("<ctrl+\\>/x")
        .pass(PAUSE)
        .wait_for("stopped at 1000")
        .shows("(1 too large)");
}
