use warpdeck::text::{Direction, Query, SearchOptions};

use super::{marked, marks};

const PLAIN: SearchOptions = SearchOptions {
    match_case: false,
    whole_word: false,
    regex: false,
};
const REGEX: SearchOptions = SearchOptions {
    regex: true,
    ..PLAIN
};

/// Checks that replacing all at once and one by one give `after`, with both line endings.
#[track_caller]
fn check(before: &str, options: SearchOptions, [pattern, replacement]: [&str; 2], after: &str) {
    let query = Query::new(pattern, options).unwrap();
    for ending in ["\n", "\r\n"] {
        let [before, after] = [before, after].map(|text| text.replace('\n', ending));
        let (mut at_once, mut one_by_one) = (marked(&before), marked(&before));
        for _ in 0..query.replace_all(&mut at_once, replacement) {
            let matches = query.find_all(&one_by_one);
            let from = one_by_one.selection().head;
            assert!(matches.select_from(&mut one_by_one, from));
            assert!(query.replace_selected(&mut one_by_one, replacement));
        }
        assert_eq!(at_once.text(), &after);
        assert_eq!(one_by_one.text(), &after);
    }
}

#[test]
fn plain_text_is_taken_literally() {
    check(
        "a[i] A[I] ai\n",
        PLAIN,
        ["a[i]", "$1\\n"],
        "$1\\n $1\\n ai\n",
    );
}

#[test]
fn case_and_whole_words() {
    let strict = SearchOptions {
        match_case: true,
        whole_word: true,
        ..PLAIN
    };
    check("n N int n_ (n)\n", strict, ["n", "m"], "m N int n_ (m)\n");
}

#[test]
fn regular_expressions_have_groups_and_lines() {
    check(
        "é\nd_a d_b\n",
        REGEX,
        [r"d_(\w)", "$1_dev$$"],
        "é\na_dev$ b_dev$\n",
    );
    check("a  \nb \n", REGEX, [" +$", ""], "a\nb\n");
    check("a\nb", REGEX, ["^", "# "], "# a\n# b");
    check("a,\nb;c\n", REGEX, [r",\n(.);", r"\t$1\n"], "a\tb\nc\n");
}

#[test]
fn half_a_grapheme_is_no_match() {
    check("e\u{301} e\n", PLAIN, ["e", "x"], "e\u{301} x\n");
}

#[test]
fn stepping_goes_round_the_ends() {
    let mut document = marked("x a‸ x");
    let matches = Query::new("x", PLAIN).unwrap().find_all(&document);
    for (direction, expected) in [
        (Direction::Forward, "x a ⟦x‸"),
        (Direction::Forward, "⟦x‸ a x"),
        (Direction::Backward, "x a ⟦x‸"),
    ] {
        matches.select_next(&mut document, direction);
        assert_eq!(marks(&document), expected);
    }
}

#[test]
fn a_bad_pattern_says_why_in_a_line() {
    let error = Query::new("a(", REGEX).unwrap_err();
    assert_eq!(error.to_string(), "unclosed group");
}
