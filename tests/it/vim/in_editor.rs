//! Vim keys with the screen, the files and the other commands around them.

use std::time::Duration;

use warpdeck::app::{Access, Effect, Input, Signal};
use warpdeck::text::vim::{FileId, Vim, key};
use warpdeck::text::{Document, KeyStyle};

use super::oracle::type_keys;

use crate::support::ide::Ide;
use crate::support::pty::Home;

pub const SETTINGS: &str =
    "[editor]\nkeymap = \"vim\"\n[build]\nauto_check = false\nbuild_ahead = false\n";

fn with_vim(mut ide: Ide) -> Ide {
    ide.state.workspace.settings.editor.keymap = KeyStyle::Vim;
    ide.send(Signal::SettingsChanged);
    ide
}

fn editing(text: &str) -> Ide {
    with_vim(Ide::new(80, 24).with_file("a.cu", text))
}

fn home_with(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    home.write(".config/warpdeck/settings.toml", SETTINGS);
    for (name, text) in files {
        home.write(name, text);
    }
    home
}

fn live(home: &Home) -> Ide {
    let environment = warpdeck::host::Environment::default().with("PATH", "/usr/bin:/bin");
    let mut ide = with_vim(Ide::new(80, 24)).live(home.path(), environment, &["a.txt"]);
    ide.wait_until(|ide| !ide.state.features.files.is_opening());
    ide
}

fn has_exited(ide: &Ide) -> bool {
    ide.effects.iter().any(|it| matches!(it, Effect::Exit))
}

#[test]
fn the_footer_shows_the_mode_the_pending_keys_and_the_prompt() {
    let mut ide = editing("one two\nthree\n");
    ide.shows("NORMAL").lacks("^F Find");
    ide.keys("\"a2d")
        .shows("\"a2d")
        .keys("<esc>")
        .lacks("\"a2d");
    ide.keys("qqi").shows("INSERT").shows("recording @q");
    ide.keys("<esc>q<ctrl+v>j")
        .shows("VISUAL BLOCK")
        .lacks("cursors");
    ide.keys(":s/x").shows(":'<,'>s/x").draws_at_every_size();
    ide.keys("\n").shows("Pattern not found: x");
    ide.keys(":%s/e/E/gc\n")
        .shows("Replace with \"E\"?")
        .keys("yna");
    assert_eq!(ide.text(), "onE two\nthreE\n");
}

#[test]
fn the_ide_s_own_keys_work_in_every_mode() {
    for keys in ["", "i", "R", "v", "V", "<ctrl+v>", ":", "/a", "d"] {
        let mut ide = editing("one\n");
        ide.keys(keys)
            .keys("<f1>")
            .shows("Everywhere")
            .keys("<esc>");
        ide.palette("Vim keys").shows("Vim keys are off");
        ide.keys("<ctrl+a>j");
        assert_eq!(ide.text(), "j", "after {keys}");
    }
}

#[test]
fn alt_is_escape_and_then_the_key() {
    let mut ide = editing("one\ntwo\n");
    ide.keys("ia<alt+j>ib<alt+up>x<alt+shift+a>c<alt+3>hx");
    assert_eq!(ide.text(), "nec\nbtwo\n");
}

#[test]
fn nothing_is_typed_for_the_user() {
    let mut ide = editing("");
    ide.keys("i  if (a[\"x) {\nthreadI")
        .pass(Duration::from_secs(2));
    ide.keys("<tab>\n}<esc>");
    assert_eq!(ide.text(), "  if (a[\"x) {\n  threadI   \n  }\n");
    ide.keys(":set si\nggcGif (a) {\nb;\n}<esc>");
    assert_eq!(ide.text(), "  if (a) {\n      b;\n  }\n");
}

#[test]
fn a_file_keeps_its_line_endings_and_its_indentation() {
    let mut ide = editing("f() {\r\n\ta;\r\n}");
    ide.keys("jyyp>>Ax<esc>Jgg0");
    ide.input(Input::Paste("1\r  2".into()));
    assert_eq!(ide.text(), "f1\r\n  2() {\r\n\ta;\r\n\t\ta;x }\r\n");
    ide.keys("9u").lacks("●");
    assert_eq!(ide.text(), "f() {\r\n\ta;\r\n}");
}

#[test]
fn the_editor_s_own_edits_are_undone_too_and_move_the_marks() {
    let mut ide = editing("a\nb\n");
    ide.keys("jmaggx")
        .palette("Duplicate the lines")
        .keys("'ax");
    assert_eq!(ide.text(), "\n\n\n");
    assert_eq!(ide.keys("uu").text(), "\nb\n");
    assert_eq!(ide.keys("u<ctrl+r><ctrl+r>").text(), "\n\nb\n");
    ide.keys("G<shift+right>").shows("VISUAL").keys("U");
    assert_eq!(ide.text(), "\n\nB\n");
}

#[test]
fn a_read_only_file_stays_as_it_is() {
    let mut ide = editing("a\nb\n");
    let buffer = ide.state.workspace.buffers.active_mut().unwrap();
    buffer.access = Access::ReadOnly("Read-only: no.".into());
    for keys in ["dd", "i", ":%s/a/b\n"] {
        ide.keys(keys).shows("Read-only: no.").shows("NORMAL");
    }
    ide.keys("j").shows("2:1");
    assert_eq!(ide.text(), "a\nb\n");
}

#[test]
fn huge_counts_and_endless_macros_are_stopped() {
    let mut ide = editing("abc\n");
    ide.keys("yy999999999p").shows("too much text");
    ide.keys("999999999ix<esc>").shows("Stopped").keys("u");
    ide.keys("qa:normal @a\nq@a").shows("too deeply");
    assert_eq!(ide.text(), "abc\n");
}

#[test]
fn no_keys_make_the_engine_panic() {
    let mut random = crate::support::fuzz::generator();
    let special = "\x1b\x1b\x1b\x1b\r\r\r\t\x01\x04\x05\x06\x0e\x0f\x12\x14\x15\x16\x16\x17é漢\u{301}vVggdcyiap.u:/s\\";
    let keys: Vec<char> = (' '..='~')
        .chain(special.chars())
        .chain(key::BACKSPACE..=key::INSERT)
        .collect();
    for _ in 0..crate::support::fuzz::rounds(300) {
        let mut document =
            Document::new("a(b) {\r\n\té\u{301} 漢 \"x\" 0x1f. Y\r\n\r\n  }\r/* 👩‍🔬 */");
        let typed: String = (0..80).map(|_| *random.choice(&keys).unwrap()).collect();
        let typing = || type_keys(&mut Vim::default(), FileId(0), &mut document, &typed);
        let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(typing));
        assert!(
            output.is_ok_and(|it| it.cursor <= document.text().len_chars()),
            "{typed:?}"
        );
    }
}

#[test]
fn writing_and_editing_other_files() {
    let home = home_with(&[("a.txt", "a\n"), ("b c.txt", "b\n")]);
    let mut ide = live(&home);
    ide.keys("mAix<esc>:w copy.txt\n")
        .wait_for("Wrote a copy")
        .shows("a.txt ●");
    // The keys after :e wait for the file.
    ide.keys(":w\n:vs b\\ c.txt\nAy<esc>:wq\n");
    ide.wait_for("Saved b c.txt");
    assert!(!has_exited(&ide) && !ide.state.workspace.buffers.splits().are_many());
    ide.keys(":b c.t\n'Add:e!\n").wait_for("Reloaded a.txt");
    ide.keys("dd:q\n")
        .shows("Save before quitting?")
        .keys("<esc>:q!\n");
    assert!(has_exited(&ide));
    assert_eq!(
        ["a.txt", "copy.txt", "b c.txt"].map(|it| home.read(it)),
        ["xa\n", "xa\n", "by\n"]
    );
}

#[test]
fn the_shell_filters_lines_and_a_failure_leaves_them() {
    let home = home_with(&[("a.txt", "c\nb\na\n")]);
    let mut ide = live(&home);
    ide.keys("!jsort\nAx<esc>")
        .wait_until(|it| it.text() == "bx\nc\na\n");
    ide.keys(":%!echo no >&2; false\n")
        .wait_for("The text is as it was. no");
    ide.keys(":$r !head -1 %\n")
        .wait_until(|it| it.text() == "bx\nc\na\nc\n");
    ide.keys(":!seq 101 103\n").wait_for("102").keys("<esc>");
    ide.keys(":%!sleep 100\n<ctrl+c>")
        .wait_for("The text is as it was");
    assert_eq!(ide.keys("u").text(), "bx\nc\na\n");
}

#[test]
fn keys_that_come_all_at_once_through_a_terminal() {
    let home = home_with(&[("a.txt", "one\ntwo\n")]);
    let mut terminal = home.open(&["a.txt"]);
    terminal.wait_for("NORMAL");
    terminal.raw("A1\x1bjI2\x1b\x1bOfoo\x1b0~\x1b[Abix\x1b:wq\r");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(home.read("a.txt"), "xone1\nFoo\n2two\n");
}

#[test]
fn the_start_page_offers_them_and_the_choice_is_kept() {
    let home = Home::new();
    let mut terminal = home.open(&[]);
    terminal
        .wait_for("V Vim keys")
        .keys("v")
        .wait_for("V no Vim keys");
    terminal.wait_until(|_| {
        let settings = std::fs::read_to_string(home.path().join(".config/warpdeck/settings.toml"));
        settings.is_ok_and(|text| text.contains("keymap = \"vim\""))
    });
}
