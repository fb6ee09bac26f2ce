//! Many cursors.

use warpdeck::text::Direction::{Backward, Forward};
use warpdeck::text::{Anchor, Clip, Editing, EditorSettings, Language, Motion, NoCursor, Wrap};

use super::{marked, marks, type_text};

#[track_caller]
fn check(before: &str, operation: impl Fn(&mut Editing), after: &str) {
    let mut editing = marked(before);
    operation(&mut editing);
    assert_eq!(marks(&editing), after);
}

fn settings() -> EditorSettings {
    EditorSettings::default()
}

#[test]
fn matches_are_added_one_by_one_and_round_the_end() {
    let mut editing = marked("i if ‸i (i)");
    for expected in ["i if ⟦i‸ (i)", "i if ⟦i‸ (⟦i‸)", "⟦i‸ if ⟦i‸ (⟦i‸)"] {
        editing.add_next_match().unwrap();
        assert_eq!(marks(&editing), expected);
    }
    assert_eq!(editing.add_next_match(), Err(NoCursor::NoMoreMatches));
    check(
        "⟦d_‸a d_b",
        |it| it.select_all_matches().unwrap(),
        "⟦d_‸a ⟦d_‸b",
    );
    assert_eq!(
        marked("‸ ").select_all_matches(),
        Err(NoCursor::NothingToMatch)
    );
    assert_eq!(
        marked(&"a ".repeat(10_001)).select_all_matches(),
        Err(NoCursor::TooMany)
    );
}

#[test]
fn a_column_keeps_its_place_over_short_lines_and_shrinks_again() {
    let mut editing = marked("abcd‸e\nx\n\tyz");
    (0..3).for_each(|_| editing.add_cursor(Forward, settings().tab_width));
    assert_eq!(marks(&editing), "abcd‸e\nx‸\n\t‸yz");
    editing.add_cursor(Backward, settings().tab_width);
    assert_eq!(marks(&editing), "abcd‸e\nx‸\n\tyz");
}

#[test]
fn cursors_that_meet_become_one() {
    let wrap = Wrap::off(settings().tab_width);
    check(
        "a‸b‸c\nd‸",
        |it| it.move_cursor(Motion::LineStart, Anchor::Follows, wrap),
        "‸abc\n‸d",
    );
    check(
        "ab‸cd‸ e‸",
        |it| it.delete(Motion::WordLeft, &settings()),
        "‸ ‸",
    );
    check("a‸b‸c", |it| it.delete(Motion::Left, &settings()), "‸c");
}

#[test]
fn one_undo_takes_back_the_typing_at_all_of_them() {
    let mut editing = marked("⟦a‸ + ⟦a‸");
    type_text(&mut editing, "sum");
    assert_eq!(marks(&editing), "sum‸ + sum‸");
    editing.undo();
    assert_eq!(marks(&editing), "⟦a‸ + ⟦a‸");
    editing.redo();
    assert_eq!(marks(&editing), "sum‸ + sum‸");
}

#[test]
fn each_cursor_pastes_its_own_part_if_there_is_one_for_each() {
    let parts = marked("⟦a\nb‸ ⟦c‸").copy();
    assert_eq!(parts.text(), "a\nb\nc");
    check("1‸ 2‸", |it| it.paste(&parts), "1a\nb‸ 2c‸");
    check(
        "1‸ 2‸",
        |it| it.paste(&Clip::from_terminal("x\ry\r")),
        "1x‸ 2y‸",
    );
    check("1‸ 2‸", |it| it.paste(&Clip::from_terminal("x")), "1x‸ 2x‸");
    check("a‸\nb‸‸\n", |it| it.paste(&it.copy()), "a\na‸\nb\nb‸\n");
}

#[test]
fn line_commands_take_each_line_once() {
    check(
        "a‸a‸\nb\nc‸",
        |it| it.toggle_comment(Language::Cuda),
        "// a‸a‸\nb\n// c‸",
    );
    check("a‸\nb\nc‸", |it| it.duplicate_lines(), "a\na‸\nb\nc\nc‸");
    check("a‸\nb\nc‸\nd", |it| it.move_lines(Forward), "b\na‸\nd\nc‸");
    check("a‸\nb\nc‸\nd", |it| it.move_lines(Backward), "a‸\nb\nc‸\nd");
    check("a‸a‸\nb\nc‸\nd", |it| it.delete_lines(), "‸b\n‸d");
}
