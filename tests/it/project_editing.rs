//! Editing in a project: changes against git, replacing in every file, and opening at a place.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use warpdeck::host::Environment;
use warpdeck::text::AnnotationKind::{self, Added, Changed, Removed};
use warpdeck::text::{Document, Hunk, Layer};

use crate::support::ide::Ide;
use crate::support::pty::Home;

fn home_with(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\nbuild_ahead = false\n",
    );
    for (name, text) in files {
        home.write(name, text);
    }
    home
}

fn shell(home: &Home, script: &str) {
    let output = home.command("sh", &["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

const COMMIT: &str = "git add .; git -c user.name=a -c user.email=a@b commit -qm a";

fn start(home: &Home, file: &str) -> Ide {
    let environment = Environment::default().with("PATH", "/usr/bin:/bin");
    let mut ide = Ide::new(100, 30).live(home.path(), environment, &[file]);
    ide.wait_until(|ide| !ide.state.features.files.is_opening());
    ide
}

fn marks(ide: &Ide) -> Vec<(usize, AnnotationKind)> {
    let document = &ide.state.workspace.buffers.active().unwrap().document;
    document
        .layer(Layer("git"))
        .iter()
        .map(|it| (it.line + 1, it.kind))
        .collect()
}

#[test]
fn changes_are_marked_visited_shown_and_reverted() {
    let home = home_with(&[("r/s/a b.txt", "1\n2\n3\n4\n5\n6\n")]);
    shell(&home, &format!("cd r; git init -q; {COMMIT}"));
    home.write("r/s/a b.txt", "\u{feff}1\r\ntwo\r\n3\r\n5\r\n6\r\n7\r\n");
    let mut ide = start(&home, "r/s/a b.txt");
    ide.wait_until(|it| marks(it) == [(2, Changed), (3, Removed), (6, Added)]);
    ide.palette("Git: revert")
        .shows("This line has not changed");
    ide.palette("Git: go to the previous")
        .shows("Change 3 of 3");
    ide.palette("Git: go to the next").palette("Git: show");
    ide.shows("- 2")
        .shows("+ two")
        .keys("r<down>")
        .palette("Git: revert");
    assert_eq!(ide.text(), "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n");
    ide.pass(Duration::from_secs(1))
        .wait_until(|it| marks(it) == [(7, Added)]);
    ide.keys("<ctrl+s>").wait_for("Saved");
    shell(&home, &format!("cd r; {COMMIT}"));
    ide.pass(Duration::from_secs(10))
        .keys("<down>")
        .wait_until(|it| marks(it).is_empty());
}

#[test]
fn no_program_that_a_repository_names_is_run() {
    let home = home_with(&[
        ("r/a.txt", "1\n"),
        ("r/.gitattributes", "* diff=x filter=x\n"),
    ]);
    let trap = home.write(
        "trap",
        format!("#!/bin/sh\ntouch {}/ran\n", home.path().display()),
    );
    fs::set_permissions(&trap, fs::Permissions::from_mode(0o755)).unwrap();
    let keys =
        "core.fsmonitor core.pager diff.external diff.x.textconv filter.x.smudge filter.x.clean";
    let configure = format!(
        "for key in {keys}; do git config $key {}; done",
        trap.display()
    );
    shell(
        &home,
        &format!("cd r; git init -q; {COMMIT}; {configure}; echo 2 > a.txt"),
    );
    start(&home, "r/a.txt").wait_until(|it| marks(it) == [(1, Changed)]);
    assert!(!home.path().join("ran").exists());
}

#[test]
fn reverting_every_hunk_gives_the_committed_lines() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || {
        (0..random.usize(..12))
            .map(|_| random.choice(['a', 'b', '\n', '\n']).unwrap())
            .collect::<String>()
    };
    for _ in 0..2000 {
        let (old, new) = (text(), text());
        let mut document = Document::new(&new);
        for hunk in Hunk::between(&old, &new).iter().rev() {
            document.apply(vec![hunk.reversal(&old, document.text())]);
        }
        let reverted = document.text().to_string();
        assert!(
            reverted.lines().eq(old.lines()),
            "{old:?} {new:?} {reverted:?}"
        );
    }
}

#[test]
fn a_replace_is_previewed_made_and_taken_back() {
    let closed = "\u{feff}d_in d_out\r\nd_keep\r\nd_last";
    let home = home_with(&[("a.txt", "d_a\n"), ("b.txt", closed), ("c.txt", "d_c\n")]);
    symlink("b.txt", home.path().join("link.txt")).unwrap();
    let mut ide = start(&home, "a.txt");
    ide.palette("Replace in every file").keys("<alt+x>d_(\\w+)");
    ide.pass(Duration::from_secs(1)).wait_for("5 found");
    ide.keys("<tab>$1\\n<backspace><backspace>_d")
        .shows("d_in→in_d d_out→out_d");
    ide.keys("\\n<down><down><ctrl+x>\n")
        .shows("Change 4 lines in 3 files?");
    home.write("c.txt", "d_c changed\n");
    ide.keys("y")
        .wait_for("Changed 3 lines in 2 files")
        .shows("c.txt: it has changed meanwhile");
    assert_eq!(ide.text(), "a_d\n\n");
    assert_eq!(
        home.read("b.txt"),
        "\u{feff}in_d\r\n out_d\r\n\r\nd_keep\r\nlast_d\r\n"
    );
    assert_eq!(
        [home.read("a.txt"), home.read("c.txt")],
        ["d_a\n", "d_c changed\n"]
    );
    ide.pass(Duration::from_secs(5))
        .keys("<esc>")
        .palette("Undo the last replace")
        .wait_for("Put back 3 lines");
    assert_eq!([ide.text(), home.read("b.txt")], ["d_a\n", closed]);
}

#[test]
fn a_file_opens_at_a_place_in_a_new_session_and_in_a_running_one() {
    let text = "some text\n".repeat(20);
    let home = home_with(&[("a.txt", &text), ("b:3", &text)]);
    let mut first = home.open(&["a.txt:12:5"]);
    first.wait_for("a.txt  12:5").keys("x");
    let places: [(&[&str], &str); 4] = [
        (&["+7", "a.txt"], "a.txt ●  7:1"),
        (&["a.txt:3:"], "a.txt ●  3:1"),
        (&["b:3"], "b:3  1:1"),
        (&["b:3:9"], "b:3  9:1"),
    ];
    for (arguments, footer) in places {
        home.open(arguments).wait_for(footer);
    }
}

#[test]
fn the_project_is_the_git_root_unless_a_nearer_folder_has_settings() {
    let files = ["r/top.txt", "r/x/a.txt", "r/y/b.txt", "r/y/warpdeck.toml"];
    let home = home_with(&files.map(|name| (name, "# needle\n")));
    shell(&home, "git init -q; git init -q r");
    let search = |file, found| {
        let mut terminal = home.open(&[file]);
        terminal
            .wait_for("needle")
            .palette("Search every file")
            .keys("needle")
            .wait_for(found);
    };
    search("r/x/a.txt", "4 found");
    search("r/y/b.txt", "2 found");
}
