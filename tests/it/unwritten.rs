//! Unwritten memory is followed through copies, and reported when it reaches the host.

use std::fs;

use crate::checks::findings;
use crate::cpu_run::data;

#[test]
fn unwritten_elements_are_found_at_the_copy_and_honest_gaps_are_not() {
    let source = fs::read_to_string(data("checks/unwritten.cu")).unwrap();
    let lines = (1..).zip(source.lines());
    let marks = lines.filter_map(|(number, line)| Some((number, line.split_once(";  // ")?.1)));
    let (marks, found) = (Vec::from_iter(marks), findings("checks/unwritten.cu", ""));
    assert_eq!(found.len(), marks.len(), "{found:#?}");
    for (finding, (line, phrase)) in found.iter().zip(marks) {
        let is_right = finding["kind"] == "uninitialized" && finding["line"] == line;
        let message = finding["message"].as_str().unwrap();
        assert!(is_right && message.contains(phrase), "{finding:#}");
    }
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.contains("768 threads for 1000"), "{message}");
}
