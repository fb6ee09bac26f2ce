use super::{editor, marks};

#[track_caller]
fn check(before: &str, keys: &str, shown: &str, after: &str) {
    let mut ide = editor(before);
    assert_eq!(marks(ide.keys(keys).shows(shown)), after);
}

#[test]
fn finding_as_you_type() {
    check("ab Ac ac", "<ctrl+f>ac", "1 of 2", "ab ⟦Ac‸ ac");
    check("ab Ac ac", "<ctrl+f>ac<backspace>", "1 of 3", "⟦a‸b Ac ac");
    check("ab Ac ac", "<ctrl+f>ac<alt+c>", "[x] case", "ab Ac ⟦ac‸");
    check("ab Ac ac", "<ctrl+f>a<up>", "3 of 3", "ab Ac ⟦a‸c");
    check("ab", "<ctrl+f>abc", "no match", "‸ab");
    check("ab", "<ctrl+f><alt+x>(", "unclosed group", "‸ab");
}

#[test]
fn the_selection_is_the_first_suggestion_and_the_search_outlives_the_bar() {
    check("i x i", "<shift+right><ctrl+f>\n", "2 of 2", "i x ⟦i‸");
    check(
        "a1 a2",
        "<ctrl+f><alt+x>a.<esc><f3><ctrl+f>",
        "Find    a.",
        "a1 ⟦a2‸",
    );
    check("a b", "<ctrl+f>b<esc>x<f3>", "No match for \"b\"", "a x‸");
}

#[test]
fn replacing_one_at_a_time_can_skip() {
    check(
        "n n n n",
        "<alt+r>n<tab>nn\n<down>\n",
        "6 of 6",
        "nn n nn ⟦n‸",
    );
    check("a\nb", "<alt+r><alt+x>$<tab>;\n\n", "Replace", "a;\nb;‸");
}

#[test]
fn replacing_all_is_one_step() {
    let keys = r"<ctrl+f><alt+x>d_(\w)<tab>$1_d<alt+a>";
    check("x d_a d_b", keys, "Replaced 2 matches", "x a_d‸ b_d");
    check(
        "x d_a d_b",
        &format!("{keys}<ctrl+z>"),
        "d_b",
        "x ⟦d_a‸ d_b",
    );
}

#[test]
fn the_bar() {
    let mut ide = editor("int n = 4;\nfor (int i = 0; i < n; i++) {}\n");
    ide.keys("<alt+r>n")
        .click_on("word")
        .click_on("Replace")
        .keys("count");
    insta::assert_snapshot!(ide.draws_at_every_size().panes());
}
