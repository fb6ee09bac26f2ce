//! Opening, saving and never losing text, with the real workers on a real folder.

mod killed_saves;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use nix::sys::signal::{self, Signal as Kill};
use nix::unistd::Pid;
use warpdeck::app::{Effect, Signal, files};
use warpdeck::folders::Folders;
use warpdeck::host::Environment;
use warpdeck::text::storage::{DraftInfo, Drafts};

use crate::support::ide::Ide;
use crate::support::pty::{BINARY, Home, Pty};

fn home_with(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    for (name, text) in files {
        home.write(name, text);
    }
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\nbuild_ahead = false\n",
    );
    home
}

fn start(home: &Home, files: &[&str]) -> Ide {
    let environment = Environment::default().with("HOME", home.path());
    let mut ide = Ide::new(80, 24).live(home.path(), environment, files);
    ide.wait_until(|ide| !ide.state.features.files.is_opening());
    ide
}

/// Opens a.cu, which holds `before`, types `keys` and expects the file to come to hold `after`.
#[track_caller]
fn check(before: &[u8], keys: &str, after: &[u8]) {
    let home = home_with(&[]);
    let path = home.write("a.cu", before);
    start(&home, &["a.cu"])
        .keys(keys)
        .wait_for("Saved a.cu")
        .wait_until(|_| fs::read(&path).unwrap() == after);
}

fn drafts(home: &Home) -> Vec<(DraftInfo, String)> {
    let drafts = Drafts::in_folder(&Folders::under(home.path()).state);
    let read = |leftover: DraftInfo| {
        drafts
            .read(&leftover.id)
            .map(|it| (leftover, it.draft.text.to_string()))
    };
    drafts.leftovers().into_iter().filter_map(read).collect()
}

fn has_exited(ide: &Ide) -> bool {
    ide.effects
        .iter()
        .any(|effect| matches!(effect, Effect::Exit))
}

/// Types in the real binary, and kills its session as soon as the draft holds `drafted`.
fn crash(home: &Home, args: &[&str], keys: &str, drafted: &str) {
    let mut pty = home.open(args);
    let writer = || {
        drafts(home)
            .into_iter()
            .find(|(_, text)| text == drafted)?
            .0
            .running
    };
    pty.wait_for(args.first().unwrap_or(&"Samples"))
        .keys(keys)
        .wait_until(|_| writer().is_some());
    signal::kill(Pid::from_raw(writer().unwrap() as i32), Kill::SIGKILL).unwrap();
    pty.wait_until(|_| writer().is_none());
}

#[test]
fn a_save_changes_only_what_was_edited() {
    check(b"a\r\nb\nc", "x<ctrl+s>", b"xa\r\nb\nc");
    check(
        b"\xEF\xBB\xBFa\r\n",
        "x\n<ctrl+s>",
        b"\xEF\xBB\xBFx\r\na\r\n",
    );
    check(b"\xFF\xFEa\0", "é<ctrl+s>", b"\xFF\xFE\xE9\0a\0");
}

#[test]
fn saves_in_quick_succession_do_not_conflict_with_each_other() {
    check(b"", "a<ctrl+s>b<ctrl+s>c<ctrl+s>", b"abc");
}

#[test]
fn the_start_page_offers_the_folder_recent_files_and_samples() {
    let home = home_with(&[
        ("add.cu", "// add"),
        ("lab 2/scan.cu", "// scan"),
        ("notes.txt", "// notes"),
    ]);
    start(&home, &["notes.txt"]);
    let mut ide = start(&home, &[]);
    ide.wait_for("Samples").draws_at_every_size();
    insta::assert_snapshot!(
        ide.screen()
            .lines()
            .skip(1)
            .take(15)
            .collect::<Vec<_>>()
            .join("\n")
    );
    ide.keys("<down>\n")
        .wait_for("// scan")
        .keys("<ctrl+w>")
        .wait_for("Samples");
    ide.click_on("add.cu").wait_for("// add");
}

#[test]
fn a_sample_never_takes_the_name_of_another_file() {
    let home = home_with(&[("hello.cu", "mine")]);
    let mut ide = start(&home, &[]);
    ide.palette("Open a sample")
        .keys("hello\n")
        .wait_for("hello_2.cu ●");
    ide.send(Signal::SaveAll).wait_for("Saved hello_2.cu");
    assert_eq!(home.read("hello.cu"), "mine");
    assert_eq!(
        home.read("hello_2.cu"),
        warpdeck::samples::find("hello").unwrap().source
    );
}

#[test]
fn the_picker_finds_files_even_when_the_typing_outruns_the_listing() {
    let home = home_with(&[("a.cu", "first"), ("src/kernels/reduce.cu", "second")]);
    symlink("a.cu", home.path().join("link.cu")).unwrap();
    let mut ide = start(&home, &["a.cu"]);
    ide.keys("<ctrl+o>krnred\n").wait_for("second");
    ide.keys("<ctrl+o>")
        .wait_for("link.cu")
        .keys("link\n")
        .wait_for("first")
        .shows(" a.cu  reduce.cu");
    ide.keys("<ctrl+e>\n")
        .shows("second")
        .keys("<alt+.>")
        .shows("first");
    ide.keys("<ctrl+o>~/fresh.cu\n")
        .wait_for("fresh.cu is a new file");
}

#[test]
fn save_as_asks_before_it_replaces_a_file() {
    let home = home_with(&[("old.cu", "old")]);
    let mut ide = start(&home, &["old.cu"]);
    ide.keys("<ctrl+n>new<ctrl+s>old.cu\n")
        .wait_for("already exists")
        .keys("n");
    assert_eq!(home.read("old.cu"), "old");
    ide.keys("<alt+s>old.cu\n")
        .wait_for("already exists")
        .keys("y")
        .wait_for("Saved old.cu");
    assert_eq!(home.read("old.cu"), "new");
    assert_eq!(ide.state.workspace.buffers.iter().count(), 1);
}

#[test]
fn an_untitled_file_saved_with_no_ending_stays_a_program() {
    let home = home_with(&[]);
    let mut ide = start(&home, &[]);
    for (typed, saved) in [
        ("twice", "twice.cu"),
        ("notes.txt", "notes.txt"),
        ("Makefile", "Makefile"),
        (".gitignore", ".gitignore"),
    ] {
        ide.keys(&format!("<ctrl+n>x<ctrl+s>{typed}\n"))
            .wait_for(&format!("Saved {saved}."));
        assert_eq!(home.read(saved), "x");
    }
}

#[test]
fn quitting_saves_everything_or_discards_it_with_its_drafts() {
    let home = home_with(&[("a.cu", "a")]);
    let mut ide = start(&home, &["a.cu"]);
    ide.keys("1<ctrl+n>2<ctrl+q>")
        .shows("untitled.cu, a.cu")
        .keys("yb.cu\n")
        .wait_until(has_exited);
    assert_eq!(
        (home.read("a.cu"), home.read("b.cu")),
        ("1a".into(), "2".into())
    );
    drop(ide);

    start(&home, &["a.cu"])
        .keys("3<ctrl+s><ctrl+q>")
        .lacks("before quitting")
        .wait_until(has_exited);
    let mut ide = start(&home, &["a.cu"]);
    ide.keys("4")
        .wait_until(|_| drafts(&home).len() == 1)
        .keys("<ctrl+q>n")
        .wait_until(has_exited);
    drop(ide);
    assert_eq!((home.read("a.cu"), drafts(&home).len()), ("31a".into(), 0));
}

#[test]
fn a_failed_save_says_why_keeps_the_text_and_does_not_quit() {
    let home = home_with(&[("a.cu", "a")]);
    fs::set_permissions(home.path().join("a.cu"), Permissions::from_mode(0o444)).unwrap();
    let mut ide = start(&home, &["a.cu"]);
    ide.keys("x<ctrl+q>y")
        .wait_for("not saved: the file is read-only")
        .shows("a.cu ●");
    assert!(!has_exited(&ide));
    assert_eq!((ide.text(), home.read("a.cu")), ("xa".into(), "a".into()));
}

#[test]
fn a_write_that_the_kernel_cuts_short_leaves_the_old_file() {
    let text = "// a line\n".repeat(500);
    let home = home_with(&[("a.cu", &text)]);
    let command = home.command("/bin/sh", &["-c", "ulimit -f 4; exec \"$0\" a.cu", BINARY]);
    let mut pty = Pty::spawn(&command, 80, 24);
    pty.wait_for("// a line")
        .keys("x")
        .wait_for("No draft of your edits can be kept");
    pty.keys("<ctrl+s>")
        .wait_for("a.cu was not saved: it is over your file size limit");
    assert_eq!(home.read("a.cu"), text);
}

#[test]
fn drafts_follow_steady_typing_and_a_hang_up_at_once() {
    let drafted = |ide: &Ide| {
        let is_draft = |effect: &&Effect| matches!(effect, Effect::Files(files::Effect::Drafts(_)));
        ide.effects.iter().filter(is_draft).count()
    };
    let mut ide = Ide::new(80, 24).with_file("a.cu", "");
    for _ in 0..5 {
        ide.keys("x").pass(Duration::from_millis(100));
    }
    assert_eq!(drafted(&ide), 1);
    assert_eq!(drafted(ide.keys("x").send(Signal::Detached)), 2);
}

#[test]
fn a_crash_loses_nothing_and_undo_gives_the_file_back() {
    let home = home_with(&[("a.cu", "saved")]);
    crash(&home, &["a.cu"], "un", "unsaved");
    let mut ide = start(&home, &["a.cu"]);
    assert_eq!(
        ide.shows("Restored unsaved edits to a.cu").text(),
        "unsaved"
    );
    assert_eq!(ide.keys("<ctrl+z>").text(), "saved");
    ide.wait_until(|_| drafts(&home).is_empty());
}

#[test]
fn a_draft_of_a_file_that_has_since_changed_is_shown_against_it() {
    let home = home_with(&[("a.cu", "old\n")]);
    crash(&home, &["a.cu"], "my_", "my_old\n");
    home.write("a.cu", "pulled\n");
    start(&home, &["a.cu"])
        .wait_for("- pulled")
        .shows("+ my_old")
        .keys("<esc>")
        .shows("changed on disk");
    assert_eq!(home.read("a.cu"), "pulled\n");
}

#[test]
fn an_untitled_draft_is_on_the_start_page() {
    let home = home_with(&[]);
    crash(&home, &[], "<ctrl+n>idea", "idea");
    let mut ide = start(&home, &[]);
    assert_eq!(
        ide.wait_for("Unsaved drafts")
            .keys("\n")
            .wait_for("Restored")
            .text(),
        "idea"
    );
}

#[test]
fn two_instances_on_one_file_both_keep_their_edits() {
    let home = home_with(&[("a.cu", "")]);
    let mut first = start(&home, &["a.cu"]);
    first.keys("one").wait_until(|_| drafts(&home).len() == 1);
    let mut second = start(&home, &["a.cu"]);
    second.shows("Another warpdeck").keys("two");
    drop((first, second));

    // As if they had run on another login node.
    for entry in fs::read_dir(Folders::under(home.path()).state.join("drafts")).unwrap() {
        let path = entry.unwrap().path();
        fs::write(
            &path,
            fs::read_to_string(&path)
                .unwrap()
                .replace("\"host\":\"", "\"host\":\"other-"),
        )
        .unwrap();
    }
    let mut third = start(&home, &["a.cu"]);
    let mut texts = [
        third.shows("from other-").text(),
        third.keys("<alt+.>").text(),
    ];
    texts.sort();
    assert_eq!(texts, ["one", "two"]);
}

#[test]
fn an_outside_change_reloads_a_clean_buffer_and_a_deletion_keeps_it() {
    let home = home_with(&[("a.cu", "one")]);
    let path = home.path().join("a.cu");
    let mut ide = start(&home, &["a.cu"]);
    for text in ["two", "three"] {
        fs::rename(home.write("new", text), &path).unwrap();
        ide.wait_until(|ide| ide.text() == text).lacks("a.cu ●");
    }
    fs::remove_file(&path).unwrap();
    ide.wait_for("deleted on disk").shows("a.cu ●");
    fs::rename(home.write("new", "four"), &path).unwrap();
    ide.wait_until(|ide| ide.text() == "four").lacks("a.cu ●");
}

#[test]
fn a_change_that_raises_no_event_is_found_by_polling() {
    let home = home_with(&[("a.cu", "one"), ("elsewhere/keep", "")]);
    let other_name = home.path().join("elsewhere/a.cu");
    fs::hard_link(home.path().join("a.cu"), &other_name).unwrap();
    let mut ide = start(&home, &["a.cu"]);
    for text in ["two", "three"] {
        fs::write(&other_name, text).unwrap();
        ide.wait_until(|ide| ide.text() == text);
    }
}

#[test]
fn an_outside_change_to_a_dirty_buffer_asks_with_a_diff() {
    let home = home_with(&[("a.cu", "one\ntwo\n")]);
    let mut ide = start(&home, &["a.cu"]);
    ide.keys("my ");
    home.write("a.cu", "one\ntwo\ntheirs\n");
    ide.wait_for("differs").draws_at_every_size();
    ide.keys("<alt+?>").draws_at_every_size();
    ide.shows("- one").shows("+ my one").shows("- theirs");

    ide.keys("<esc><ctrl+s>")
        .wait_for("[r] Reload")
        .keys("r")
        .wait_for("Reloaded");
    assert_eq!(ide.text(), "one\ntwo\ntheirs\n");
    assert_eq!(ide.keys("<ctrl+z>").text(), "my one\ntwo\n");
    home.write("a.cu", "again");
    ide.wait_for("differs")
        .keys("<alt+?>")
        .shows("- again")
        .keys("o")
        .wait_for("Saved a.cu");
    assert_eq!(home.read("a.cu"), "my one\ntwo\n");
}

#[test]
fn a_question_about_the_disk_takes_no_key_that_was_meant_for_the_text() {
    let home = home_with(&[("a.cu", "\n")]);
    let mut ide = start(&home, &["a.cu"]);
    ide.keys("f");
    home.write("a.cu", "theirs\n");
    ide.wait_for("differs").keys("o");
    ide.pass(Duration::from_secs(600)).keys("or");
    // Nor when a save has led to it.
    ide.keys("<ctrl+s>")
        .wait_until(|ide| ide.screen().contains("- theirs"));
    ide.keys("o").pass(Duration::from_secs(600));
    assert_eq!(
        (ide.text(), home.read("a.cu")),
        ("fooro\n".into(), "theirs\n".into())
    );
    ide.keys("<ctrl+s>")
        .wait_for("[o] Overwrite")
        .shows("+ fooro");
    ide.keys("o").wait_for("Saved a.cu").lacks("differs");
    assert_eq!(home.read("a.cu"), "fooro\n");
}

#[test]
fn invalid_bytes_lock_the_file_until_it_is_reopened_in_its_encoding() {
    let home = home_with(&[]);
    let path = home.write("a.cu", b"// caf\xE9");
    let mut ide = start(&home, &["a.cu"]);
    ide.shows("byte 0xE9 on line 1 is not valid UTF-8")
        .keys("x<alt+s>b.cu\n")
        .shows("Read-only");
    ide.palette("Reopen with encoding")
        .keys("latin\n")
        .wait_for("// café");
    ide.keys("<ctrl+z><ctrl+home>é<ctrl+s>").wait_for("Saved");
    assert_eq!(fs::read(path).unwrap(), b"\xE9// caf\xE9");
    assert!(!home.path().join("b.cu").exists());
}

#[test]
fn a_binary_file_is_refused_and_the_start_page_stays() {
    let home = home_with(&[("a.out", "\x7fELF\0")]);
    start(&home, &["a.out"])
        .shows("Cannot open a.out: it is a binary file")
        .wait_for("Samples");
}
