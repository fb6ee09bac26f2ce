use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_segmentation::UnicodeSegmentation;
use warpdeck::text::{
    Anchor, Clip, Cursors, Direction, Document, Edit, EditKind, Editing, EditorSettings, Language,
    Motion, Position, Query, SearchOptions, Selection, Wrap,
};

use super::{marked, marks, type_text};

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
    Motion::Rows(1),
    Motion::Rows(-2),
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
    (0..31u8, text(), select(MOTIONS), [0..60usize, 0..60]).prop_map(
        |(kind, text, motion, numbers)| Operation {
            kind,
            text,
            motion,
            numbers,
        },
    )
}

fn perform(whole: &mut Document, cursors: &mut Cursors, operation: &Operation) {
    let document = &mut Editing::new(whole, cursors);
    let (text, motion, [a, b]) = (&operation.text, operation.motion, operation.numbers);
    let settings = EditorSettings::default();
    let language = [Language::Cuda, Language::Python, Language::Make][a % 3];
    let wrap = Wrap {
        tab_width: settings.tab_width,
        columns: Some(b % 8).filter(|&columns| columns > 0),
    };
    let query = || {
        let options = SearchOptions {
            regex: true,
            match_case: true,
            ..SearchOptions::default()
        };
        Query::new(PATTERNS[a % PATTERNS.len()], options).unwrap()
    };
    match operation.kind {
        0 => text
            .chars()
            .for_each(|c| document.type_character(c, &settings, language)),
        1 => document.break_line(&settings, language),
        2 => document.tab(&settings, language),
        3 => document.delete(motion, &settings),
        4 => document.move_cursor(motion, Anchor::Follows, wrap),
        5 => document.move_cursor(motion, Anchor::Stays, wrap),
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
            whole.replace_text(text);
            assert_eq!(whole.text(), text);
        }
        17 => document.select(Selection::from(document.word_at(document.selection().head))),
        18 => drop(document.undo()),
        19 => drop(document.add_next_match()),
        20 => drop(document.select_all_matches()),
        21 => document.add_cursor(Direction::Forward, settings.tab_width),
        22..25 => document.select(document.selections().with(Selection::new(a, a + b % 3))),
        25 => document.select_column((a % 4, b % 9), (b % 4, a % 9), settings.tab_width),
        26 => document.suspect_paste(a, b % 2 == 0),
        27..30 => type_text(document, text),
        _ => drop(document.redo()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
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
        let mut views = [Cursors::default(), Cursors::default()];
        for operation in &operations {
            perform(&mut document, &mut views[usize::from(operation.numbers[1] > 50)], operation);
            let text = document.text().to_string();
            let starts: Vec<_> = text.grapheme_indices(true).map(|(start, _)| start).collect();
            for selection in views.iter().flat_map(|it| it.selections(&document).all().to_vec()) {
                let cursor = document.text().char_to_byte(selection.head);
                prop_assert!(cursor == text.len() || starts.contains(&cursor));
            }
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
    type_text(&mut document, "int  x;");
    (0..2).for_each(|_| document.delete(Motion::Left, &EditorSettings::default()));
    for expected in ["int  x;‸", "int‸", "⟦old‸"] {
        document.undo();
        assert_eq!(marks(&document), expected);
    }
}

#[test]
fn only_the_saved_text_is_clean() {
    let mut document = Document::new("");
    document.change(vec![Edit::new(0..0, "a")], EditKind::Typing);
    let saving = document.revision();
    document.apply(vec![Edit::new(1..1, "b")]);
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
