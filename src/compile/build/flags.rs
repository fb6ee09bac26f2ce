//! Reading the user's flags, and writing ours so that they survive nvcc's shell.

use std::path::{Path, PathBuf};

use super::Define;

/// The values of an option, whether written `-Ia`, `-I a`, `-I=a,b` or `--include-path=a`.
fn values<'a>(flags: &'a [String], short: &str, long: &str) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        let value = match flag.strip_prefix(long).or_else(|| flag.strip_prefix(short)) {
            Some("") => flags.next(),
            value => value,
        };
        found.extend(
            value
                .into_iter()
                .flat_map(|list| list.trim_start_matches('=').split(',')),
        );
    }
    found
}

pub fn include_folders(flags: &[String], folder: &Path) -> Vec<PathBuf> {
    values(flags, "-I", "--include-path")
        .into_iter()
        .map(|path| folder.join(path))
        .collect()
}

/// The files that the flags bring into a build: objects, further sources and libraries.
pub fn inputs(flags: &[String], folder: &Path) -> Vec<PathBuf> {
    let named = flags.iter().filter_map(|flag| flag.rsplit('=').next());
    let mut paths: Vec<PathBuf> = named.map(|name| folder.join(name)).collect();
    for library_folder in values(flags, "-L", "--library-path") {
        for name in values(flags, "-l", "--library") {
            let library = |kind| {
                folder
                    .join(library_folder)
                    .join(format!("lib{name}.{kind}"))
            };
            paths.extend(["a", "so"].map(library));
        }
    }
    paths.retain(|path| path.is_file());
    paths
}

pub fn define(Define { name, value }: &Define) -> String {
    format!("-D{name}={}", escape(value))
}

/// nvcc splits a value at commas, then puts it between double quotes for a shell.
pub fn escape(value: &str) -> String {
    let escape = |text: &str, special: &str| -> String {
        text.chars()
            .flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    escape(&escape(value, "\\$`"), "\\,")
}
