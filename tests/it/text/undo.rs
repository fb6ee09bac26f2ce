use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_segmentation::UnicodeSegmentation;
use warpdeck::text::{
    Anchor, Clip, Direction, Document, EditorSettings, Language, Motion, Position, Query,
    SearchOptions, Selection,
};

use super::{marked, marks};

const PIECES: &[&str] = &[
    "a",
    "b1",
    " ",
    "    ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "{",
    "}",
    "(",
    ")",
    "//",
    "/*",
    "\"",
    "é",
    "\u{301}",
    "漢",
    "👩‍🔬",
    "🇳",
    "\u{1b}",
];
const MOTIONS: &[Motion] = &[
    Motion::Left,
    Motion::Right,
    Motion::WordLeft,
    Motion::WordRight,
    Motion::Lines(1),
    Motion::Lines(-2),
    Motion::LineStart,
    Motion::LineEnd,
    Motion::TextStart,
    Motion::TextEnd,
];
const PATTERNS: &[&str] = &["a", r"\s+", "^", "$", r"(.)\n", ".", r"\b"];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

/// One of every operation, with the arguments that any of them may need.
#[derive(Clone, Debug)]
struct Operation {
    kind: u8,
    text: String,
    motion: Motion,
    numbers: [usize; 2],
}

fn operation() -> impl Strategy<Value = Operation> {
    (0..20u8, text(), select(MOTIONS), [0..60usize, 0..60]).prop_map(
        |(kind, text, motion, numbers)| Operation {
            kind,
            text,
            motion,
            numbers,
        },
    )
}

fn perform(document: &mut Document, operation: &Operation) {
    let (text, motion, [a, b]) = (&operation.text, operation.motion, operation.numbers);
    let settings = EditorSettings::default();
    let query = || {
        let options = SearchOptions {
            regex: true,
            match_case: true,
            ..SearchOptions::default()
        };
        Query::new(PATTERNS[a % PATTERNS.len()], options).unwrap()
    };
    match operation.kind {
        0 => text.chars().for_each(|c| document.type_character(c)),
        1 => document.break_line(&settings),
        2 => document.tab(&settings),
        3 => document.delete(motion, &settings),
        4 => document.move_cursor(motion, Anchor::Follows, settings.tab_width),
        5 => document.move_cursor(motion, Anchor::Stays, settings.tab_width),
        6 => document.select(Selection::new(a, b)),
        7 => document.paste(&Clip::from_terminal(text)),
        8 => document.paste(&document.copy()),
        9 => drop(document.cut()),
        10 => document.unindent_lines(&settings),
        11 => document.toggle_comment(Language::Cuda),
        12 => document.duplicate_lines(),
        13 => document.move_lines(Direction::Forward),
        14 => document.move_lines(Direction::Backward),
        15 => drop(query().replace_all(document, "$1x")),
        16 => {
            document.replace_text(text);
            assert_eq!(document.text(), text);
        }
        17 => document.select(document.word_at(document.selection().head).into()),
        18 => drop(document.undo()),
        _ => drop(document.redo()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_undone_give_back_the_original_bytes(
        original in text(),
        operations in prop::collection::vec(operation(), 1..20),
    ) {
        let mut document = Document::new(&original);
        for operation in &operations {
            perform(&mut document, operation);
            let (text, cursor) = (document.text().to_string(), document.cursor_byte());
            let mut starts = text.grapheme_indices(true).map(|(start, _)| start);
            prop_assert!(cursor == text.len() || starts.any(|start| start == cursor));
            prop_assert!(document.is_modified() || text == original);
        }
        let edited = document.text().clone();
        let steps = (0..).take_while(|_| document.undo()).count();
        prop_assert_eq!(document.text(), &original);
        prop_assert!(!document.is_modified());
        (0..steps).for_each(|_| assert!(document.redo()));
        prop_assert_eq!(document.text(), &edited);
    }
}

#[test]
fn typing_is_undone_a_word_at_a_time() {
    let mut document = marked("⟦old‸");
    "int  x;".chars().for_each(|c| document.type_character(c));
    (0..2).for_each(|_| document.delete(Motion::Left, &EditorSettings::default()));
    for expected in ["int  x;‸", "int‸", "⟦old‸"] {
        document.undo();
        assert_eq!(marks(&document), expected);
    }
}

#[test]
fn only_the_saved_text_is_clean() {
    let mut document = Document::new("");
    document.type_character('a');
    let saving = document.revision();
    document.insert("b");
    document.mark_saved(saving);
    assert!(document.is_modified());
    document.undo();
    assert!(!document.is_modified());
    document.undo();
    assert!(document.is_modified());
    document.redo();
    assert!(!document.is_modified());
}

#[test]
fn positions_follow_edits_and_their_undoing() {
    let mut document = marked("‸a\nb = c;\n");
    let (since, c) = (document.revision(), Position::new(1, 4));
    document.insert("x\ny\n");
    let query = Query::new(" ", SearchOptions::default()).unwrap();
    query.replace_all(&mut document, "   ");
    assert_eq!(document.map_position(c, since), Position::new(3, 8));
    document.set_cursor(Position::new(3, 0));
    document.move_lines(Direction::Backward);
    assert_eq!(document.map_position(c, since), Position::new(2, 8));
    while document.undo() {}
    assert_eq!(document.map_position(c, since), c);
}
