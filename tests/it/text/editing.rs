use warpdeck::text::Direction::{Backward, Forward};
use warpdeck::text::Motion::*;
use warpdeck::text::{
    Anchor, Clip, Cursors, Document, Editing, EditorSettings, Language, Motion, Position, Wrap,
};

use super::{marked, marks, type_text};

/// Checks an operation, and that a CRLF file gives the same result in its own endings.
#[track_caller]
fn check(before: &str, operation: impl Fn(&mut Editing), after: &str) {
    let endings: &[&str] = match before.contains('\n') && !before.contains('\r') {
        true => &["\n", "\r\n"],
        false => &["\n"],
    };
    for ending in endings {
        let mut document = marked(&before.replace('\n', ending));
        operation(&mut document);
        assert_eq!(marks(&document), after.replace('\n', ending));
    }
}

fn settings() -> EditorSettings {
    EditorSettings::default()
}

fn moves(motions: &[Motion]) -> impl Fn(&mut Editing) {
    move |document| {
        for &motion in motions {
            document.move_cursor(motion, Anchor::Follows, Wrap::off(settings().tab_width));
        }
    }
}

fn types(text: &str) -> impl Fn(&mut Editing) {
    move |editing| type_text(editing, text)
}

fn deletes(motion: Motion) -> impl Fn(&mut Editing) {
    move |document| document.delete(motion, &settings())
}

#[test]
fn the_cursor_steps_over_whole_graphemes_and_line_endings() {
    check("‸e\u{301}👩‍🔬\nx", moves(&[Right; 3]), "e\u{301}👩‍🔬\n‸x");
    check("e\u{301}👩‍🔬\n‸x", moves(&[Left; 2]), "e\u{301}‸👩‍🔬\nx");
    check("a⟦bc‸d", moves(&[Left]), "a‸bcd");
    check("a\rx‸\n", deletes(Left), "a‸\r\n");
}

#[test]
fn word_moves_stop_at_punctuation_and_line_ends() {
    check("‸  a_1 += é\nb", moves(&[WordRight; 2]), "  a_1 +=‸ é\nb");
    check("a‸\n  b", moves(&[WordRight]), "a\n‸  b");
    check("a\n  x.size‸", moves(&[WordLeft; 5]), "a‸\n  x.size");
    check("foo(bar  ‸", deletes(WordLeft), "foo(‸");
}

#[test]
fn vertical_moves_keep_their_display_column() {
    let down = [Rows(1); 2];
    check("abcde‸f\nx\n\t漢字", moves(&down), "abcdef\nx\n\t‸漢字");
    check("\t漢‸\n\nabcdefgh", moves(&down), "\t漢\n\nabcdef‸gh");
    check("a‸b\ncd", moves(&[Rows(40)]), "ab\nc‸d");
    check("a‸b\ncd", moves(&down), "ab\ncd‸");
}

#[test]
fn home_alternates_between_the_code_and_the_margin() {
    check("  ab‸", moves(&[LineStart]), "  ‸ab");
    check("  ab‸", moves(&[LineStart; 2]), "‸  ab");
    check("‸ab\n", moves(&[LineEnd]), "ab‸\n");
}

#[test]
fn enter_and_closing_braces_indent() {
    check("\nf() {‸", types("\nx;\n\n}"), "\nf() {\n    x;\n\n}‸");
    check("  {‸}\n", types("\n"), "  {\n      ‸\n  }\n");
    check("  a, ‸ b\n", types("\n"), "  a,\n  ‸b\n");
    check("  ‸  a\n", types("\n"), "\n  ‸  a\n");
    check(
        "if (a &&\n    b) { // }\n  ‸",
        types("}"),
        "if (a &&\n    b) { // }\n}‸",
    );
}

#[test]
fn indentation_follows_the_file() {
    check("{\n\tif (a) {‸", types("\n"), "{\n\tif (a) {\n\t\t‸");
    check("{\n  a;\n‸", types("\tb\t"), "{\n  a;\n  b ‸");
    check("      ‸a", deletes(Left), "    ‸a");
    check("        ‸a", deletes(Left), "    ‸a");
}

#[test]
fn selected_lines_shift_and_comment() {
    check("a⟦b\n\nc\n‸d", types("\t"), "    a⟦b\n\n    c\n‸d");
    check(
        "⟦\ta\n  b\nc‸",
        |d| d.unindent_lines(&settings()),
        "⟦a\nb\nc‸",
    );
    let (code, commented) = ("  a⟦;\n\n    // b‸", "  // a⟦;\n\n  //   // b‸");
    check(code, |d| d.toggle_comment(Language::Cuda), commented);
    check(commented, |d| d.toggle_comment(Language::Cuda), code);
}

#[test]
fn lines_move_and_duplicate_without_touching_the_final_newline() {
    check("a\nb‸", |d| d.move_lines(Backward), "b‸\na");
    check("⟦a\nb‸\nc", |d| d.move_lines(Forward), "c\n⟦a\nb‸");
    check("a\nb‸\n", |d| d.move_lines(Forward), "a\nb‸\n");
    check("a\nb‸c", |d| d.duplicate_lines(), "a\nbc\nb‸c");
    check("⟦a\n‸b", |d| d.duplicate_lines(), "a\n⟦a\n‸b");
}

#[test]
fn pasting_changes_only_line_endings() {
    let paste = |d: &mut Editing| d.paste(&Clip::from_terminal("{\r\tx\r\n}"));
    check("  ‸\n", paste, "  {\n\tx\n}‸\n");
    let move_down = |d: &mut Editing| {
        let line = d.cut();
        d.set_cursor(Position::new(1, 1));
        d.paste(&line);
    };
    check("a‸\nb\ncd", move_down, "b\na\nc‸d");
}

#[test]
fn mixed_endings_stay_and_new_lines_take_the_commonest() {
    check("a\r\nb\nc\r\nd‸", types("\n"), "a\r\nb\nc\r\nd\r\n‸");
}

#[test]
fn brackets_in_comments_and_literals_do_not_count() {
    let jump = |d: &mut Editing| {
        if let Some([_, partner]) = d.matching_brackets(d.selection().head) {
            d.set_cursor(d.position(partner));
        }
    };
    let inside = "é, \")\\\"\", ')', 1'000, /* ) */ (b) // )\n";
    check(&format!("f‸({inside})"), jump, &format!("f({inside}‸)"));
    check(&format!("f({inside})‸"), jump, &format!("f‸({inside})"));
    check("‸{ ( }", jump, "{ ( ‸}");
    check("‸( {", jump, "‸( {");
}

#[test]
fn completion_prefers_near_words_then_cuda() {
    let first = |d: &mut Editing| d.complete(&d.completions(d.selection().head)[0]);
    check("thrice\nthrust thr‸", first, "thrice\nthrust thrust‸");
    check("thr‸", first, "threadIdx‸");
    check("syncthr‸", first, "__syncthreads‸");
    check("cudamallocm‸", first, "cudaMallocManaged‸");
}

#[test]
fn replacing_the_text_keeps_the_cursor_with_its_code() {
    let cursor_after = |text: &str, cursor: Position, new: &str| {
        let (mut document, mut cursors) = (Document::new(text), Cursors::default());
        Editing::new(&mut document, &mut cursors).set_cursor(cursor);
        document.replace_text(new);
        marks(&Editing::new(&mut document, &mut cursors))
    };
    let at = Position::new(1, 1);
    assert_eq!(
        cursor_after("a\nbc\n", at, "new\na\nbc\nd"),
        "new\na\nb‸c\nd"
    );
    assert_eq!(
        cursor_after("{\r\nbc\r\n}", at, "{\r\n    bc\r\n}"),
        "{\r\n    b‸c\r\n}"
    );
    assert_eq!(cursor_after("a\nb\nc", Position::new(2, 1), "x"), "x‸");
}
