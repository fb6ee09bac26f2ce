use crossterm::event::MouseButton::Left;
use crossterm::event::MouseEventKind::{Down, Drag, ScrollDown, Up};
use warpdeck::app::share;
use warpdeck::text::Position;
use warpdeck::ui::scene;

use super::{editor, marks, numbered};
use crate::support::ide::Ide;

fn window<'a>(ide: &'a mut Ide, letter: &str) -> &'a mut Ide {
    ide.keys("<ctrl+\\>w").keys(letter)
}

fn rule_column(ide: &Ide) -> Option<usize> {
    ide.screen().lines().nth(2)?.chars().position(|c| c == '│')
}

#[test]
fn two_views_of_a_file_share_the_text_and_nothing_else() {
    let mut ide = editor(&numbered(100));
    window(ide.keys("<ctrl+g>50\n"), "v").keys("<ctrl+home>new\n");
    insta::assert_snapshot!(ide.panes());
    ide.keys("<ctrl+]>x").shows("51 xline_50;").shows("1 new");
    // Undo is the document's, whichever view made the edit.
    ide.keys("<ctrl+z><ctrl+z><ctrl+z>");
    assert_eq!(ide.draws_at_every_size().text(), numbered(100));
}

#[test]
fn the_focus_goes_by_direction_and_a_closed_split_leaves_its_file_open() {
    let mut ide = editor("first");
    window(&mut ide, "v");
    let mut ide = ide.with_file("b.cu", "second");
    window(&mut ide, "s");
    let mut ide = ide.with_file("c.cu", "third");
    for (letter, text) in [
        ("k", "second"),
        ("h", "first"),
        ("h", "first"),
        ("l", "second"),
        ("j", "third"),
    ] {
        assert_eq!(window(&mut ide, letter).text(), text);
    }
    window(&mut ide, "c").lacks("third").shows("c.cu");
    window(&mut ide, "o")
        .lacks("first")
        .lacks("│")
        .shows("second");
    ide.click_on("c.cu").shows("third");
}

#[test]
fn closing_a_file_closes_its_splits() {
    let mut ide = editor("first");
    window(&mut ide, "v");
    let mut ide = ide.with_file("b.cu", "second");
    ide.keys("<ctrl+w>").shows("first").lacks("│").lacks("b.cu");
}

#[test]
fn a_jump_takes_the_split_that_shows_its_file() {
    let mut ide = editor(&numbered(100));
    let first = ide.state.workspace.buffers.active().unwrap().id;
    window(&mut ide, "v");
    let mut ide = ide.with_file("b.cu", "second");
    ide.state
        .workspace
        .buffers
        .jump_to(first, Position::new(70, 0));
    ide.keys("x").shows("xline_71;").shows("second");
}

#[test]
fn keys_and_the_mouse_size_them_down_to_a_least() {
    let mut ide = editor(&numbered(100));
    assert_eq!(rule_column(window(&mut ide, "v")), Some(30));
    assert_eq!(rule_column(window(&mut ide, ">")), Some(26));
    ide.mouse(Down(Left), 26, 4)
        .mouse(Drag(Left), 58, 4)
        .mouse(Up(Left), 58, 4);
    assert_eq!(rule_column(&ide), Some(43));
    assert_eq!(rule_column(window(&mut ide, "=")), Some(30));
    assert_eq!(rule_column(window(&mut ide, "v")), Some(20));
    window(&mut ide, "v").shows("no room");
    assert_eq!(rule_column(ide.resize(30, 12)), None);
    assert_eq!(rule_column(ide.resize(60, 12)), Some(20));
}

#[test]
fn the_wheel_scrolls_the_split_under_it_and_a_click_focuses_it() {
    let mut ide = editor(&numbered(100));
    window(&mut ide, "v").mouse(ScrollDown, 10, 5);
    ide.shows("4 line_4;").shows("1 line_1;").shows("1:1");
    assert!(marks(ide.click(7, 1)).contains("li‸ne_4;"));
}

#[test]
fn the_line_of_files_keeps_the_active_one_in_sight() {
    let ide = editor("").with_file("sub/add.cu", "");
    let mut ide = (1..=9).fold(ide, |ide, n| ide.with_file(&format!("kernel_{n}.cu"), ""));
    ide.keys("x")
        .shows("‹8  kernel_7.cu  kernel_8.cu  kernel_9.cu ●");
    ide.keys("<alt+.>")
        .shows(" project/add.cu  sub/add.cu ")
        .shows("8›");
}

#[test]
fn a_class_never_sees_a_split_of_a_file_that_is_not_shared() {
    let mut ide = editor("the_answers");
    window(&mut ide, "v");
    let mut ide = ide.with_file("lecture.cu", "lecture");
    ide.send(share::Event::Started("teacher".to_owned()));
    let mut seen = String::new();
    for keys in [
        "x",
        "<ctrl+]>",
        "<ctrl+a>",
        "<ctrl+]>",
        "<ctrl+alt+left>",
        "<ctrl+\\>wo",
        "y",
    ] {
        seen += &format!("{:?}", scene::compose(&ide.keys(keys).state));
    }
    ide.shows("file not shared");
    assert!(seen.contains("xlecture") && !seen.contains("answers") && !seen.contains("add.cu"));
}

#[test]
fn the_spotlight_covers_every_row_of_a_line_in_the_focused_split() {
    let mut ide = editor("before;\nthe first line that is wider than a split;\nafter;");
    window(ide.keys("<f10>"), "v").keys("<down><shift+end>");
    let screen = ide.screen();
    assert_eq!(
        (screen.matches("│▌").count(), screen.matches('▌').count()),
        (2, 2),
        "{screen}"
    );
}
