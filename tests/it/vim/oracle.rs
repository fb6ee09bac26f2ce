//! Giving the same keys to our engine and to Neovim.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use warpdeck::text::Document;
use warpdeck::text::vim::{FileId, Output, Vim, Window, key};

const HEIGHT: usize = 12;
/// Gives everything that Vim remembers between files a known value.
pub const PREAMBLE: &str = "ixy<Esc>qzlq@z0fy:s/x/a/<CR>/a<CR>vyyyix<Esc>:1<CR>";
/// Ends whatever mode or command the keys left open.
pub const ENDING: &str = "<Esc><Esc><Esc><Esc>";

const NAMED: [(&str, char); 11] = [
    ("Esc", key::ESC),
    ("CR", key::ENTER),
    ("Tab", key::TAB),
    ("BS", key::BACKSPACE),
    ("Del", key::DELETE),
    ("Left", key::LEFT),
    ("Right", key::RIGHT),
    ("Up", key::UP),
    ("Down", key::DOWN),
    ("Home", key::HOME),
    ("End", key::END),
];

#[derive(Clone, Debug)]
pub struct Case {
    pub lines: Vec<String>,
    /// For `:set`.
    pub options: &'static str,
    /// Commands in Vim's notation.
    pub commands: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub lines: Vec<String>,
    pub line: usize,
    pub byte: usize,
}

/// The keys that Vim's notation names, such as `ciw<C-r>a<Esc>`.
pub fn keys(mut notation: &str) -> Vec<char> {
    let mut keys = Vec::new();
    while let Some(first) = notation.chars().next() {
        let named = notation.strip_prefix('<').and_then(|rest| {
            let (name, rest) = rest.split_once('>')?;
            let key = match name.strip_prefix("C-") {
                Some(letter) => key::control(letter.parse().ok()?),
                None => NAMED.iter().find(|(known, _)| *known == name)?.1,
            };
            Some((key, rest))
        });
        let (key, rest) = named.unwrap_or((first, &notation[first.len_utf8()..]));
        keys.push(key);
        notation = rest;
    }
    keys
}

fn notation(text: &str) -> String {
    let one = |key: char| match NAMED.iter().find(|(_, known)| *known == key) {
        Some((name, _)) => format!("<{name}>"),
        None if key == '<' => "<lt>".into(),
        None if key < ' ' => format!("<C-{}>", (key as u8 + b'@') as char),
        None => key.into(),
    };
    keys(text).into_iter().map(one).collect()
}

/// Types each key as the editor does, with an engine of its own.
pub fn type_keys(vim: &mut Vim, file: FileId, document: &mut Document, notation: &str) -> Output {
    let mut all = Output::default();
    let mut keys = keys(notation).into_iter().peekable();
    while all.has_more || keys.peek().is_some() {
        let (top, height, wrap) = (all.top, HEIGHT, None);
        let mut engine = vim.on(
            (file, ""),
            document,
            all.cursor,
            Window { top, height, wrap },
        );
        match keys.next_if(|_| !all.has_more) {
            Some(key) => engine.press(key),
            None => engine.resume(),
        }
        let mut output = engine.finish();
        all.requests.append(&mut output.requests);
        all = Output {
            requests: all.requests,
            ..output
        };
    }
    all
}

pub fn ours(case: &Case) -> Ending {
    let mut vim = Vim::default();
    type_keys(&mut vim, FileId(0), &mut Document::new(""), PREAMBLE);
    vim.keep_files(|_| false);
    assert!(case.options.split(' ').all(|word| vim.options.set(word)));
    let text: String = case.lines.iter().flat_map(|line| [line, "\n"]).collect();
    let mut document = Document::new(&text);
    let keys = case.commands.concat() + ENDING;
    let cursor = type_keys(&mut vim, FileId(1), &mut document, &keys).cursor;
    let rope = document.text();
    let (text, line) = (rope.to_string(), rope.char_to_line(cursor));
    let lines = text.strip_suffix('\n').unwrap_or(&text).split('\n');
    Ending {
        lines: lines.map(|line| line.replace('\0', "\n")).collect(),
        line,
        byte: rope.char_to_byte(cursor) - rope.line_to_byte(line),
    }
}

fn program() -> Command {
    Command::new(std::env::var_os("NVIM_PROGRAM").unwrap_or("nvim".into()))
}

/// The 7 of 0.7.2.
pub fn minor_version() -> u32 {
    let output = program().arg("--version").output();
    let text = String::from_utf8(output.expect("nvim is installed").stdout).unwrap();
    text.split('.').nth(1).unwrap().parse().unwrap()
}

/// Neovim pauses after some errors, so several run at once, each on many cases.
pub fn neovim(cases: &[Case]) -> Vec<Ending> {
    std::thread::scope(|scope| {
        let shares = cases.chunks(cases.len().div_ceil(24).max(50));
        let runs: Vec<_> = shares
            .map(|share| scope.spawn(|| one_neovim(share)))
            .collect();
        runs.into_iter()
            .flat_map(|run| run.join().unwrap())
            .collect()
    })
}

fn one_neovim(cases: &[Case]) -> Vec<Ending> {
    let folder = tempfile::tempdir().unwrap();
    let one = |case: &Case| {
        let keys = notation(&(case.commands.concat() + ENDING));
        json!({"lines": case.lines, "options": case.options, "keys": keys})
    };
    let cases: Vec<Value> = cases.iter().map(one).collect();
    let job = json!({"cases": cases, "preamble": PREAMBLE, "height": HEIGHT});
    std::fs::write(folder.path().join("cases.json"), job.to_string()).unwrap();
    std::fs::write(folder.path().join("run.lua"), include_str!("neovim.lua")).unwrap();
    let mut nvim = Command::new("timeout");
    nvim.arg("100").arg(program().get_program());
    nvim.args([
        "--headless",
        "-u",
        "NONE",
        "-i",
        "NONE",
        "-n",
        "-c",
        "luafile run.lua",
    ]);
    nvim.current_dir(&folder).env("HOME", folder.path());
    let quiet = nvim
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    assert!(quiet.status().unwrap().success(), "Neovim did not finish");
    let results = std::fs::read(folder.path().join("results.json")).unwrap();
    let results: Vec<Value> = serde_json::from_str(&String::from_utf8_lossy(&results)).unwrap();
    let ending = |result: Value| Ending {
        lines: serde_json::from_value(result["lines"].clone()).unwrap(),
        line: result["line"].as_u64().unwrap() as usize,
        byte: result["byte"].as_u64().unwrap() as usize,
    };
    results.into_iter().map(ending).collect()
}

/// The cases on which the two differ, each cut down to as few commands and lines as still do.
pub fn differences(cases: Vec<Case>, most: usize) -> (usize, Vec<String>) {
    let attempt = |case: &Case| std::panic::catch_unwind(|| ours(case)).ok();
    // Of the cases that share a number, only the first that differs.
    let differing = |cases: Vec<(usize, Case)>| {
        let theirs = neovim(
            &cases
                .iter()
                .map(|(_, case)| case.clone())
                .collect::<Vec<_>>(),
        );
        let mut last = None;
        cases
            .into_iter()
            .zip(theirs)
            .filter(move |((index, case), theirs)| {
                let differs = last != Some(*index) && attempt(case).as_ref() != Some(theirs);
                last = differs.then_some(*index).or(last);
                differs
            })
    };
    let mut found: Vec<_> = differing(cases.into_iter().enumerate().collect()).collect();
    let count = found.len();
    found.truncate(most);
    let mut shrinking: Vec<usize> = (0..found.len()).collect();
    while !shrinking.is_empty() {
        let smaller = |index: usize| {
            smaller(&found[index].0.1)
                .into_iter()
                .map(move |it| (index, it))
        };
        let candidates = shrinking.drain(..).flat_map(smaller).collect();
        for still in differing(candidates) {
            let index = still.0.0;
            shrinking.push(index);
            found[index] = still;
        }
    }
    let describe = |((_, case), theirs): &((usize, Case), Ending)| {
        let show = |it: &Ending| match it.lines == case.lines {
            true => format!("{}:{}", it.line, it.byte),
            false => format!("{}:{} {:?}", it.line, it.byte, it.lines),
        };
        let ours = attempt(case).map_or("a panic".into(), |it| show(&it));
        let (keys, options, lines) = (case.commands.join("·"), case.options, &case.lines);
        format!(
            "{keys}   {lines:?} {options}\n  nvim {}\n  ours {ours}",
            show(theirs)
        )
    };
    (count, found.iter().map(describe).collect())
}

/// The case with some commands or lines left out, the largest cuts first.
fn smaller(case: &Case) -> Vec<Case> {
    let cuts = |length: usize| {
        let tails = (1..length).map(move |start| start..length);
        tails.chain((0..length).filter(move |_| length > 1).map(|at| at..at + 1))
    };
    let middles = (2..case.commands.len()).rev().map(|end| 1..end);
    let fewer_commands = middles.chain(cuts(case.commands.len())).map(|cut| {
        let mut case = case.clone();
        case.commands.drain(cut);
        case
    });
    let heads = (2..case.lines.len()).rev().map(|end| 0..end);
    let line_cuts = heads
        .chain(cuts(case.lines.len()))
        .filter(|_| case.commands.len() < 5);
    let fewer_lines = line_cuts.take(16).map(|cut| {
        let mut case = case.clone();
        case.lines.drain(cut);
        case
    });
    fewer_commands.chain(fewer_lines).collect()
}
