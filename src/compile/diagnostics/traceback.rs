//! Python's tracebacks, and pytest's own forms of them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::compile::paths::tidy;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^ +File "(.+)", line (\d+)(?:, in (.+))?$"#));
static PYTEST_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\S.*?\.py):(\d+):(?: in (.+)| \w*)?$"));
static PYTEST_HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^_+ ([^_ ].*|_\S.*) _+$"));
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Za-z_][\w.<>]*(?::|$)"));

pub struct Frame {
    pub file: PathBuf,
    pub line: u32,
    pub function: Option<String>,
}

#[derive(Default)]
pub struct Traceback<'a> {
    /// The outermost first.
    pub frames: Vec<Frame>,
    /// The exception, and the lines of its message.
    pub words: Vec<&'a str>,
    pub test: Option<&'a str>,
}

/// How many lines after an exception's first may be more of its message.
const MOST_WORDS: usize = 30;

/// `folder` is what relative names mean.
pub fn all<'a>(lines: &[&'a str], folder: &Path) -> Vec<Traceback<'a>> {
    let frame = |form: &Regex, line: &str| {
        let found = form.captures(line)?;
        Some(Frame {
            file: tidy(&folder.join(&found[1])),
            line: found[2].parse().ok()?,
            function: found.get(3).map(|it| it.as_str().to_owned()),
        })
    };
    let (mut all, mut open) = (Vec::new(), Traceback::default());
    for (index, &line) in lines.iter().enumerate() {
        let heading = PYTEST_HEADING.captures(line).and_then(|it| it.get(1));
        // pytest then shows what the test printed, or its summary.
        if heading.is_some() || line.starts_with("--") || line.starts_with("==") {
            all.push(std::mem::take(&mut open));
            open.test = heading.map(|it| it.as_str());
        } else if let Some(raised) = pytests_exception(line).filter(|_| open.test.is_some()) {
            match frame(&FRAME, &format!(" {raised}")).filter(|_| open.words.is_empty()) {
                Some(syntax_error) => open.frames.push(syntax_error),
                None => open.words.push(raised),
            }
        } else if line.starts_with("Traceback (most recent call last)") {
            open.frames.clear();
        } else if let Some(next) = frame(&FRAME, line) {
            open.frames.push(next);
        } else if let Some(next) = frame(&PYTEST_FRAME, line).filter(|_| open.test.is_some()) {
            open.frames.push(next);
        } else if open.test.is_some() && !is_native(&lines[..index]) {
            continue;
        } else if !open.frames.is_empty() && !line.starts_with(' ') {
            let test = open.test;
            if EXCEPTION.is_match(line) {
                open.words = lines[index..].iter().take(MOST_WORDS).copied().collect();
            }
            all.push(std::mem::take(&mut open));
            open.test = test;
        }
    }
    all.push(open);
    all.retain(|it| !it.frames.is_empty() && !it.words.is_empty());
    for traceback in &mut all {
        // A syntax error's own line comes before it.
        let raised = |it: &&str| EXCEPTION.is_match(it) && it.contains("Error:");
        let is_syntax = traceback
            .frames
            .last()
            .is_some_and(|it| it.function.is_none());
        if is_syntax
            && traceback
                .words
                .iter()
                .take(3)
                .any(|it| it.trim().starts_with('^'))
        {
            let first = traceback.words.iter().position(raised);
            traceback.words.drain(..first.unwrap_or(0));
        }
    }
    all
}

/// Whether these lines end in the frames of a traceback as Python itself prints it.
fn is_native(before: &[&str]) -> bool {
    let mut indented = before
        .iter()
        .rev()
        .take(4)
        .take_while(|it| it.starts_with(' '));
    indented.any(|it| FRAME.is_match(it))
}

/// pytest marks the lines of an exception with an `E`.
fn pytests_exception(line: &str) -> Option<&str> {
    line.strip_prefix("E  ").map(str::trim_start)
}
