use std::time::Duration;

use crossterm::event::MouseButton::Left;
use crossterm::event::MouseEventKind::{Down, Drag, ScrollDown};
use crossterm::event::{KeyModifiers, MouseEvent};
use warpdeck::app::Input;

use super::{GUTTER, editor, marks, numbered};
use crate::support::ide::Ide;

#[track_caller]
fn check(before: &str, gesture: impl Fn(&mut Ide) -> &mut Ide, after: &str) {
    assert_eq!(marks(gesture(&mut editor(before))), after);
}

#[test]
fn a_click_lands_on_what_is_drawn_there() {
    check("\t漢字x", |ide| ide.click(GUTTER + 7, 0), "\t漢‸字x");
    check("ab\r\ncd", |ide| ide.click(40, 0), "ab‸\r\ncd");
    check("ab\ncd", |ide| ide.click(GUTTER, 8), "ab\ncd‸");
}

#[test]
fn quick_clicks_select_a_word_and_then_a_line() {
    const X: u16 = GUTTER + 3;
    check(
        "a bcd e\nf",
        |ide| ide.click(X, 0).click(X, 0),
        "a ⟦bcd‸ e\nf",
    );
    check(
        "a bcd e\nf",
        |ide| ide.click(X, 0).click(X, 0).click(X, 0),
        "⟦a bcd e\n‸f",
    );
    check(
        "a bcd",
        |ide| ide.click(X, 0).pass(Duration::from_secs(1)).click(X, 0),
        "a b‸cd",
    );
}

#[test]
fn dragging_selects_by_the_unit_of_the_click() {
    const X: u16 = GUTTER + 4;
    let text = "ab cd\nef gh\nij";
    check(
        text,
        |ide| ide.mouse(Down(Left), X, 0).mouse(Drag(Left), X, 1),
        "ab c⟦d\nef g‸h\nij",
    );
    check(
        text,
        |ide| {
            ide.click(X, 1)
                .mouse(Down(Left), X, 1)
                .mouse(Drag(Left), X, 0)
        },
        "ab ‸cd\nef gh⟦\nij",
    );
    check(
        text,
        |ide| ide.mouse(Down(Left), 1, 0).mouse(Drag(Left), 1, 1),
        "⟦ab cd\nef gh\n‸ij",
    );
}

#[test]
fn with_alt_a_click_adds_a_cursor_and_a_drag_selects_a_column() {
    let with_alt = |kind, column, row| {
        let modifiers = KeyModifiers::ALT;
        Input::Mouse(MouseEvent {
            kind,
            column: GUTTER + column,
            row,
            modifiers,
        })
    };
    check(
        "abc\nabc",
        |ide| ide.input(with_alt(Down(Left), 2, 1)),
        "‸abc\nab‸c",
    );
    check(
        "abcd\nabcd\nab",
        |ide| {
            ide.input(with_alt(Down(Left), 1, 0))
                .input(with_alt(Drag(Left), 3, 2))
        },
        "a⟦bc‸d\na⟦bc‸d\na⟦b‸",
    );
}

#[test]
fn dragging_at_an_edge_scrolls() {
    let mut ide = editor(&numbered(50));
    ide.mouse(Down(Left), GUTTER, 5)
        .mouse(Drag(Left), GUTTER, 11);
    ide.shows("line_12;").lacks("line_1;");
    ide.mouse(Drag(Left), GUTTER, 0).shows("line_1;");
}

#[test]
fn the_wheel_leaves_the_cursor_and_a_key_brings_it_back() {
    let mut ide = editor(&numbered(50));
    ide.mouse(ScrollDown, 20, 5)
        .shows("line_14;")
        .lacks("line_3;");
    assert_eq!(ide.frame().cursor, None);
    ide.keys("x").shows("xline_1;");
}
