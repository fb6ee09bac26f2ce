//! The two import rules of docs/architecture.md.

use std::path::{Path, PathBuf};

use regex::Regex;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern)
        .unwrap()
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect()
}

/// No file of the module at `path` may match `forbidden`.
#[track_caller]
fn check(path: &str, forbidden: &str) {
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let files = ignore::Walk::new(&module)
        .flatten()
        .map(ignore::DirEntry::into_path)
        .chain([module.with_extension("rs")]);
    let files: Vec<PathBuf> = files
        .filter(|file| file.is_file() && file.extension() == Some("rs".as_ref()))
        .collect();
    assert!(!files.is_empty(), "there is no module {path}");
    let forbidden = Regex::new(forbidden).unwrap();
    for file in files {
        assert_eq!(
            forbidden.find(&read(&file)).map(|found| found.as_str()),
            None,
            "in {}",
            file.display()
        );
    }
}

#[test]
fn imports_point_down() {
    let order = captures(r"(?m)^\| `(\w+)` \|", &read("docs/architecture.md"));
    assert_eq!(
        order.len(),
        captures(r"pub mod (\w+);", &read("src/lib.rs")).len(),
        "the table must list every module"
    );
    for (place, module) in order.iter().enumerate().skip(1) {
        check(
            &format!("src/{module}"),
            &format!(r"crate::(\{{[^}}]*)?\b({})\b", order[..place].join("|")),
        );
    }
}

#[test]
fn features_do_not_import_each_other() {
    let features = captures(r"(?m)^    (\w+): \w+, \[", &read("src/app/mod.rs"));
    assert!(features.len() > 10);
    for feature in &features {
        let others: Vec<&str> = features
            .iter()
            .filter(|other| *other != feature)
            .map(String::as_str)
            .collect();
        check(
            &format!("src/app/{feature}"),
            &format!(r"crate::app::(\{{[^}}]*)?\b({})\b", others.join("|")),
        );
    }
}
