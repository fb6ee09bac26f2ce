//! What a line of code is worth showing for.

use crate::cxx::{self, Token};

const MOST_EXPRESSIONS: usize = 6;
/// A name after one of these is used, and after any other it is declared.
const BEFORE_A_USE: [&str; 4] = ["return", "else", "do", "case"];

/// The index of the bracket that closes the one at `open`.
fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&index| {
        match tokens[index].text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

/// The line's conditions, and the elements that it reads or writes, as they are written.
pub(super) fn expressions(line: &str) -> Vec<String> {
    let tokens: Vec<Token> = cxx::tokens(line).collect();
    let text = |index: usize| tokens.get(index).map_or("", |it| it.text);
    let mut found: Vec<String> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let before = text(index.wrapping_sub(1));
        let is_declared = cxx::is_name(before) && !BEFORE_A_USE.contains(&before);
        let is_whole =
            cxx::is_name(token.text) && !is_declared && ![".", "->", "::"].contains(&before);
        let span = match token.text {
            "if" | "while" if text(index + 1) == "(" => {
                closing(&tokens, index + 1).map(|end| index + 2..end)
            }
            _ if is_whole => {
                let (mut end, mut is_element) = (index + 1, false);
                loop {
                    match (text(end), closing(&tokens, end)) {
                        ("[", Some(close)) => (end, is_element) = (close + 1, true),
                        ("." | "->", _) if cxx::is_name(text(end + 1)) => end += 2,
                        _ => break is_element.then_some(index..end),
                    }
                }
            }
            _ => None,
        };
        if let Some([first, .., last] | [first @ last]) = span.and_then(|it| tokens.get(it)) {
            let expression = line[first.offset..last.offset + last.text.len()].to_owned();
            found.extend(Some(expression).filter(|it| !found.contains(it)));
        }
    }
    found.truncate(MOST_EXPRESSIONS);
    found
}

/// The names in a line, each with whether the line gives it a value.
pub(super) fn names(line: &str) -> Vec<(&str, bool)> {
    let tokens: Vec<&str> = cxx::tokens(line).map(|it| it.text).collect();
    let text = |index: usize| tokens.get(index).copied().unwrap_or_default();
    let own = (0..tokens.len())
        .filter(|&it| cxx::is_name(text(it)) && ![".", "->"].contains(&text(it.wrapping_sub(1))));
    let each = own.map(|index| {
        let (before, after) = (text(index.wrapping_sub(1)), text(index + 1));
        let is_assigned = after.ends_with('=') && !["==", "!=", "<=", ">="].contains(&after);
        let is_counted = [before, after].iter().any(|it| ["++", "--"].contains(it));
        let is_declared = cxx::is_name(before) && !BEFORE_A_USE.contains(&before);
        (text(index), is_assigned || is_counted || is_declared)
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_its_conditions_and_elements() {
        assert_eq!(
            expressions("if (t > f(2)) p[i].x = s[t - at[0]] + q.a[1] + p[i].x; // b[0]"),
            ["t > f(2)", "p[i].x", "s[t - at[0]]", "at[0]", "q.a[1]"]
        );
        assert_eq!(
            expressions("float row[4] = {in[0]}; while () a[1"),
            ["in[0]"]
        );
    }
}
