//! The simple commands in what a build system would hand to the shell.

use std::path::{Path, PathBuf};

use crate::compile::build::tidy;

/// One command, as it is written.
#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub folder: PathBuf,
    pub text: String,
}

/// The commands of one line of a recipe, each in the folder that `cd` has taken it to.
pub fn commands(script: &str, folder: &Path) -> Vec<Line> {
    let mut folder = folder.to_owned();
    let mut lines = Vec::new();
    for text in split(script) {
        match shlex::split(&text).as_deref() {
            Some([cd, to]) if cd == "cd" => folder = tidy(&folder.join(to)),
            _ => lines.push(Line {
                folder: folder.clone(),
                text,
            }),
        }
    }
    lines
}

/// Cuts at `;`, `&`, `|` and brackets, and leaves out redirections.
fn split(script: &str) -> Vec<String> {
    let mut commands = vec![String::new()];
    // The characters that will end the quotes and substitutions that are open.
    let mut closers = Vec::new();
    let mut redirected = false;
    let mut rest = script.chars().peekable();
    while let Some(c) = rest.next() {
        let mut piece = String::from(c);
        match (closers.last(), c) {
            (Some(&closer), _) if closer == c => drop(closers.pop()),
            (Some('\''), _) => {}
            (_, '\\') => piece.extend(rest.next()),
            (_, '$') if rest.peek() == Some(&'(') => {
                piece.extend(rest.next());
                closers.push(')');
            }
            (_, '`') => closers.push(c),
            (Some('"'), _) => {}
            (_, '"' | '\'') => closers.push(c),
            (None, ';' | '&' | '|' | '(' | ')') => {
                commands.push(String::new());
                redirected = false;
                continue;
            }
            (None, '<' | '>') => {
                redirected = true;
                if let Some(last) = commands.last_mut().filter(|last| last.ends_with(" 2")) {
                    last.pop();
                }
                rest.next_if_eq(&'&');
            }
            _ => {}
        }
        if let Some(last) = commands.last_mut().filter(|_| !redirected) {
            last.push_str(&piece);
        }
    }
    let trimmed = commands.iter().map(|text| text.trim().to_owned());
    trimmed.filter(|text| !text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(script: &str, expected: &[&str]) {
        let found = commands(script, "/p".as_ref());
        let shown = |line: &Line| format!("{}: {}", line.folder.display(), line.text);
        assert_eq!(found.iter().map(shown).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn commands_are_cut_only_outside_quotes() {
        check(
            "cd 'a b' && nvcc x.cu; ./a",
            &["/p/a b: nvcc x.cu", "/p/a b: ./a"],
        );
        check(
            r#"g++ -DA="x;\"y" 'p|q'"#,
            &[r#"/p: g++ -DA="x;\"y" 'p|q'"#],
        );
        check("g++ $(a | b) `c; d`", &["/p: g++ $(a | b) `c; d`"]);
        check(
            "nvcc a.cu 2>&1 | tee log",
            &["/p: nvcc a.cu", "/p: tee log"],
        );
        check("nvcc a.cu > log", &["/p: nvcc a.cu"]);
    }
}
