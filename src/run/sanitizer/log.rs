//! The sanitizer's log, as records: a headline, and the lines that are indented under it.

use std::io::{self, BufRead};
use std::sync::LazyLock;

use regex::Regex;

use crate::emulator::findings::SourceLine;
use crate::emulator::ptx::is_library_header;

const PREFIX: &str = "=========";

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

#[derive(Default)]
pub struct Record {
    pub headline: String,
    pub details: Vec<String>,
}

/// A function, and its line if the program has a line table.
#[derive(Clone)]
pub struct Frame {
    pub function: String,
    pub line: Option<SourceLine>,
}

impl Frame {
    fn of(text: &str) -> Self {
        static FRAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(.*?)(?:\+0x\w+)?(?: in (.+):(\d+))?(?: \[(?:0x\w+|\d+ hazards?)\].*)?$")
        });
        let parts = FRAME.captures(text);
        let part = |index| Some(parts.as_ref()?.get(index)?.as_str());
        let line = part(2).zip(part(3).and_then(|line| line.parse().ok()));
        let line = line.filter(|(file, _)| !is_library_header(file) && !file.ends_with(".stub.c"));
        Self {
            function: part(1).unwrap_or(text).to_owned(),
            line: line.map(|(file, line)| SourceLine {
                file: file.into(),
                line,
            }),
        }
    }

    /// Of a line such as `Write Thread (1,0,0) at f()+0x10 in a.cu:3`.
    pub fn after_at(text: &str) -> Option<Self> {
        let after = text.strip_prefix("at ");
        Some(Self::of(
            after.or_else(|| Some(text.split_once(" at ")?.1))?,
        ))
    }
}

impl Record {
    /// Innermost first, so the kernel is the last.
    pub fn device_frames(&self) -> Vec<Frame> {
        let frames = self.details.iter().filter_map(|line| {
            let frame = line.strip_prefix("at ");
            frame.or_else(|| line.strip_prefix("Device Frame:"))
        });
        frames.map(|frame| Frame::of(frame.trim())).collect()
    }

    pub fn host_frames(&self) -> Vec<Frame> {
        let frames = self
            .details
            .iter()
            .filter_map(|line| line.strip_prefix("Host Frame:"));
        frames.map(|frame| Frame::of(frame.trim())).collect()
    }

    /// The groups of the first line that matches.
    pub fn find<const N: usize>(&self, pattern: &Regex) -> Option<[&str; N]> {
        let mut lines = std::iter::once(&self.headline).chain(&self.details);
        lines.find_map(|line| Some(pattern.captures(line)?.extract().1))
    }
}

/// A number that may have its thousands marked.
pub fn number(text: &str) -> Option<u64> {
    text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

pub fn triple(text: &str) -> Option<[u32; 3]> {
    let numbers: Option<Vec<u32>> = text
        .split(',')
        .map(|part| part.trim().parse().ok())
        .collect();
    numbers?.try_into().ok()
}

/// Hands each record to `take`.
pub fn read(log: impl BufRead, mut take: impl FnMut(Record)) -> io::Result<()> {
    let mut open: Option<Record> = None;
    for line in log.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let Some(text) = line.trim_end().strip_prefix(PREFIX) else {
            continue;
        };
        match &mut open {
            Some(record) if text.starts_with("  ") => record.details.push(text.trim().to_owned()),
            _ => {
                let headline = text.trim().to_owned();
                let next = (!headline.is_empty()).then(|| Record {
                    headline,
                    details: Vec::new(),
                });
                std::mem::replace(&mut open, next)
                    .into_iter()
                    .for_each(&mut take);
            }
        }
    }
    open.into_iter().for_each(take);
    Ok(())
}
