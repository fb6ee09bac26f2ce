//! What Python, pytest, PyTorch, CuPy and Triton really printed, in a folder `/tmp/lab`.

use std::fs;

use warpdeck::compile::read_printed;

use super::data;

/// Each row, and below it its notes in the user's files.
fn rows(recording: &str) -> String {
    let lab = tempfile::Builder::new().prefix("a lab").tempdir().unwrap();
    for name in ["helper.py", "test_it.py", "test_broken.py"] {
        fs::copy(data("data/printed").join(name), lab.path().join(name)).unwrap();
    }
    for entry in fs::read_dir(data("gpu/python")).unwrap().flatten() {
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        let broken = (text.replace("sum = 0;", "sum = zero;")).replace("exp(row", "exp(rov");
        fs::write(lab.path().join(entry.file_name()), broken).unwrap();
    }
    let folder = format!("{}/", lab.path().display());
    let text = fs::read_to_string(data("data/printed").join(recording)).unwrap();
    let text = text.replace("/tmp/lab/", &folder);
    let rows = read_printed(text.lines(), lab.path());
    let ranked = Vec::from_iter(text.lines().map(|line| format!("[rank0]: {line}\r")));
    assert_eq!(
        rows,
        read_printed(ranked.iter().map(|it| &**it), lab.path())
    );
    let mut lines = Vec::new();
    for row in rows {
        lines.push(format!("{:.90}", row.to_string().replace(&folder, "")));
        lines.extend(row.notes.iter().filter_map(|note| {
            let file = note.file.as_ref()?.strip_prefix(&lab).ok()?.display();
            Some(format!("  {file}:{}: {}", note.line?, note.message))
        }));
    }
    lines.join("\n")
}

#[test]
fn each_failed_test_is_a_row_at_the_innermost_of_the_users_lines() {
    for style in ["auto", "short", "native"] {
        let rows = rows(&format!("pytest_{style}.txt"));
        let starts = [
            "test_it.py:7: error: test_sum: ",
            "helper.py:9: error: test_parse: json.decoder.JSONDecodeError: Expecting property",
            "  test_it.py:12: called from ",
        ];
        let is_as_expected = rows.lines().count() == 3
            && (rows.lines().zip(starts)).all(|(row, start)| row.starts_with(start));
        assert!(
            is_as_expected && rows.contains("assert 2 == 3"),
            "{style}:\n{rows}"
        );
    }
    assert_eq!(
        rows("pytest_collection.txt"),
        "test_broken.py:1: error: ERROR collecting test_broken.py: SyntaxError: invalid syntax"
    );
}

#[test]
fn a_compilers_error_stands_in_place_of_the_traceback_that_passes_it_on() {
    let undefined = "error: identifier \"zero\" is undefined";
    assert_eq!(
        rows("extension.txt"),
        format!("extension.cu:18:15: {undefined}")
    );
    assert_eq!(rows("cupy.txt"), format!("with_cupy.py:7:15: {undefined}"));
    assert_eq!(
        rows("triton.txt"),
        "with_triton.py:11: error: NameError('rov is not defined')\n  with_triton.py:19: launched from here"
    );
}
