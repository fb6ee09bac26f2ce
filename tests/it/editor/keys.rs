use std::time::Duration;

use warpdeck::app::{Access, Effect, Input};
use warpdeck::host::Environment;

use super::{editor, marks, numbered};
use crate::support::ide::Ide;

#[track_caller]
fn check(before: &str, keys: &str, after: &str) {
    assert_eq!(marks(editor(before).keys(keys)), after);
}

#[test]
fn typing_a_kernel_indents_it() {
    check(
        "",
        "f() {\nif (a) {\nb;\n}\n}",
        "f() {\n    if (a) {\n        b;\n    }\n}‸",
    );
}

#[test]
fn selecting_and_typing_over() {
    check("one two\nx", "<ctrl+right><shift+end>!", "one!‸\nx");
    check("one\ntwo", "<ctrl+a><esc>", "one\ntwo‸");
    check("one two", "<end><alt+backspace><home><ctrl+delete>", "‸ ");
}

#[test]
fn line_commands() {
    check("a\nb\n", "<alt+down><ctrl+d><ctrl+/>", "b\na\n// ‸a\n");
    check(
        "a\nb\n",
        "<ctrl+a><tab><tab><shift+tab>",
        "    ⟦a\n    b\n‸",
    );
    check("f(a[0]) ", "<right><alt+j>", "f(a[0]‸) ");
}

#[test]
fn a_makefile_takes_its_own_comments() {
    let mut ide = Ide::new(60, 12).with_file("Makefile", "all:\n");
    assert_eq!(ide.keys("<ctrl+/>").text(), "# all:\n");
}

#[test]
fn undo_and_redo() {
    check("", "int x;\ny<ctrl+z><ctrl+z><ctrl+y>", "int x;‸");
    editor("").keys("<ctrl+z>").shows("Nothing to undo");
}

#[test]
fn the_clipboard_holds_lines_and_spans() {
    check("ab\ncd\n", "<ctrl+x><down><ctrl+v>", "cd\nab\n‸");
    check("ab\n", "<shift+end><ctrl+c><end><ctrl+v>", "abab‸\n");
    let mut ide = editor("a\r\nb");
    ide.keys("<ctrl+v>").shows("your terminal's paste");
    ide.keys("<ctrl+a><ctrl+c>");
    assert!(matches!(ide.effects.last(), Some(Effect::Copy(text)) if text == "a\nb"));
}

#[test]
fn a_terminal_paste_is_one_step_and_keeps_its_indentation() {
    let mut ide = editor("    ");
    ide.keys("<end>").input(Input::Paste("{\r  a;\r}".into()));
    assert_eq!(ide.text(), "    {\n  a;\n}");
    assert_eq!(ide.keys("<ctrl+z>").text(), "    ");
}

/// As a terminal sends them, a gap apart.
fn send_keys(ide: &mut Ide, text: &str, gap: Duration) {
    for character in text.chars() {
        let key = match character {
            '\t' => "<tab>".to_owned(),
            _ => character.to_string(),
        };
        ide.keys(&key).pass(gap);
    }
}

#[test]
fn a_paste_with_no_brackets_comes_out_as_it_is() {
    for text in [
        "if (a) {\n    b;\n        c;\n}\n",
        "while (a) {\n\tb;\n}\n",
        "    first(line);\nsecond;\n",
        "for (;;) {\n  half(of, (a\n",
        "\tint a;\t// tabs\n\t\tb;\n",
    ] {
        let mut ide = editor("{\n    a;\n}\n");
        send_keys(ide.keys("<ctrl+end>"), text, Duration::ZERO);
        assert_eq!(ide.text(), format!("{{\n    a;\n}}\n{text}"));
    }
    let mut ide = editor("");
    ide.keys("    pasted();").pass(Duration::from_secs(1));
    assert_eq!(marks(ide.keys("\nf(")), "    pasted();\n    f(‸)");
}

#[test]
fn a_slow_typist_loses_no_key_to_the_completions() {
    let program = "int counter;\n#define A count\nvoid f() {\n\tcount\t= thread\n\t\t+ 1;\n}\n";
    for program in [program, warpdeck::samples::ALL[0].source] {
        let mut ide = editor("");
        send_keys(&mut ide, program, Duration::from_millis(600));
        assert_eq!(ide.text(), program);
    }
}

#[test]
fn cursors_come_from_matches_the_find_bar_and_columns() {
    check("n + nn + n", "<alt+x><alt+x>m", "m‸ + nn + m‸");
    check(
        "a1 b a2",
        "<ctrl+f><alt+x>a.<alt+shift+a><right>;",
        "a1;‸ b a2;‸",
    );
    check("a\nb\nc", "<alt+shift+down><end>;<esc>!", "a;\nb;!‸\nc");
    editor("a a a").keys("<alt+shift+a>").shows("3 cursors");
}

#[test]
fn a_read_only_buffer_says_why_and_stays_as_it_is() {
    let mut ide = editor("a\nb");
    ide.state.workspace.buffers.active_mut().unwrap().access =
        Access::ReadOnly("Not UTF-8.".into());
    for keys in [
        "x",
        "\n",
        "<delete>",
        "<ctrl+x>",
        "<ctrl+c><ctrl+v>",
        "<alt+r>a<tab>\n",
        "<alt+a>",
    ] {
        ide.keys(keys).shows("Not UTF-8.");
        assert_eq!(ide.text(), "a\nb");
    }
}

#[test]
fn pages_move_the_text_under_the_cursor() {
    let mut ide = editor(&numbered(100));
    let row = ide.keys("<down><down>").frame().cursor;
    ide.keys("<pagedown>").shows("line_11;").lacks("line_10;");
    assert_eq!(ide.frame().cursor, row);
    ide.keys("<ctrl+end>").shows("line_91;").shows("101:1");
    ide.keys("<ctrl+home>").shows("line_1;");
}

#[test]
fn going_to_a_line() {
    let mut ide = editor(&numbered(100));
    ide.keys("<ctrl+g>x\n").shows("Type a line number");
    ide.keys("<backspace>50:3\n")
        .shows("50:3")
        .shows("line_45;")
        .shows("line_55;");
    ide.keys("<ctrl+g>99999\n").shows("101:1");
}

#[test]
fn going_to_a_kernel() {
    let home = tempfile::tempdir().unwrap();
    let source = "// __global__ void ghost() {}\n__global__ void add() {}\nvoid host() {}\n__global__ void scale() {}\n";
    let ide = Ide::new(60, 12).live(home.path(), Environment::default(), &[]);
    let mut ide = ide.with_file("add.cu", source);
    ide.keys("<alt+k>")
        .wait_for("1 of 2")
        .keys("sc\n")
        .shows("4:1");
    assert_eq!(ide.text(), source);
}
